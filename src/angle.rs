//! Angles as astronomers type them.
//!
//! ```
//! use asdf::angle::Angle;
//!
//! assert_eq!(Angle::RightAscension.parse("12:30:00")?, 187.5);
//! assert_eq!(Angle::RightAscension.parse("187.5")?, 187.5);
//! assert_eq!(Angle::Latitude.parse("-0d30m")?, -0.5);
//! # Ok::<(), asdf::Error>(())
//! ```

use crate::{ErrorKind, Result};

const HOUR_MARKS: &str = "hʰ";
const DEGREE_MARKS: &str = "d°º";
/// What may follow the minutes, and the seconds. Word processors curl the quotes.
const LESSER_MARKS: [&str; 2] = [":mᵐ'′’", "sˢ\"″”'′’"];

/// What an angle measures, which decides its range and the unit of `12:30:00`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Angle {
    /// Sexagesimal fields are hours, unless they are marked as degrees.
    RightAscension,
    /// Any other longitude. Sexagesimal fields are degrees, unless they are marked as hours.
    Longitude,
    /// A declination or another latitude.
    Latitude,
}

impl Angle {
    /// The degrees that `text` stands for. A plain number is degrees. Fields may be parted by
    /// colons or spaces, or marked as in `12h30m00s`, `-5d30m` and `−5° 30′ 00″`.
    pub fn parse(self, text: &str) -> Result<f64> {
        let refusal = |cause: &str| ErrorKind::InvalidArgument.because(format!("{text:?} {cause}"));
        let (value, in_hours) = self.read(text).map_err(refusal)?;
        match self {
            Self::Latitude if in_hours => Err(refusal("is in hours, which a latitude cannot be")),
            Self::Latitude if value.abs() > 90.0 => Err(refusal("is not from -90 to 90 degrees")),
            _ if in_hours && !(0.0..=24.0).contains(&value) => {
                Err(refusal("is not from 0 to 24 hours; mark degrees as in 187d30m00s"))
            }
            _ if value.abs() > 360.0 => Err(refusal("is not from -360 to 360 degrees")),
            _ => Ok(if in_hours { value * 15.0 } else { value }),
        }
    }

    /// The value, and whether it is in hours.
    fn read(self, text: &str) -> Result<(f64, bool), &'static str> {
        const MALFORMED: &str = "is not an angle, such as 187.5, 12:30:00 or 12h30m00s";
        let text = text.trim().to_lowercase().replace(['−', '–'], "-");
        let text = text.replace("degrees", "d").replace("deg", "d");
        if let Ok(degrees) = text.parse::<f64>() {
            return if degrees.is_finite() { Ok((degrees, false)) } else { Err(MALFORMED) };
        }
        let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
        let mut rest = text.strip_prefix(['-', '+']).unwrap_or(&text).trim_start();
        let in_number = |letter: char| letter.is_ascii_digit() || letter == '.';
        let (mut value, mut in_hours) = (0.0, self == Self::RightAscension);
        for (place, divisor) in [1.0, 60.0, 3600.0].into_iter().enumerate() {
            let (digits, after) = rest.split_at(rest.find(|c| !in_number(c)).unwrap_or(rest.len()));
            let (marks, after) = after.split_at(after.find(in_number).unwrap_or(after.len()));
            let (field, marks) = (digits.parse::<f64>().map_err(|_| MALFORMED)?, marks.trim());
            let among = |allowed: &str| marks.chars().all(|mark| allowed.contains(mark));
            match place {
                0 if among(":") => {}
                0 if among(HOUR_MARKS) || among(DEGREE_MARKS) => in_hours = among(HOUR_MARKS),
                0 => return Err(MALFORMED),
                _ if !among(LESSER_MARKS[place - 1]) => return Err(MALFORMED),
                // Rounding in catalogues gives exactly 60.
                _ if field > 60.0 => return Err("has more than 60 minutes or seconds"),
                _ => {}
            }
            value += field / divisor;
            if after.is_empty() && marks != ":" {
                return Ok((sign * value, in_hours));
            }
            if digits.contains('.') || after.starts_with('.') {
                break;
            }
            rest = after;
        }
        Err(MALFORMED)
    }
}

#[cfg(test)]
mod tests {
    use super::Angle::{Latitude, Longitude, RightAscension};

    #[test]
    fn spellings_give_degrees() {
        for (angle, text, degrees) in [
            (RightAscension, "05:34:31.94", 83.633_083_333_333_32),
            (RightAscension, " 05 34 31.94 ", 83.633_083_333_333_32),
            (RightAscension, "5h 34m 31.94s", 83.633_083_333_333_32),
            (RightAscension, "12.5h", 187.5),
            (RightAscension, "187d30m", 187.5),
            (RightAscension, "187.5 deg", 187.5),
            (RightAscension, "1.875E+02", 187.5),
            (Longitude, "12:30", 12.5),
            (Latitude, "-00:30:00", -0.5),
            (Latitude, "−22° 00′ 52.2″", -22.0145),
            (Latitude, "+22d00'52.2''", 22.0145),
        ] {
            assert!((angle.parse(text).unwrap() - degrees).abs() < 1e-12, "{text}");
        }
    }

    #[test]
    fn what_is_no_angle_is_refused() {
        for text in ["", "nan", "1:", "25:00:00", "1:61", "1.5:30", "1:2:3:4", "1:2:3 PM", "1h2s"] {
            assert!(RightAscension.parse(text).is_err(), "{text}");
        }
        for text in ["91", "1h", "1:-2", "--1", "1,5", "22.5 S", "1 2 .5"] {
            assert!(Latitude.parse(text).is_err(), "{text}");
        }
    }
}
