//! From the text of a time to a date and a time of day, as astropy reckons them.

use chrono::format::{Parsed, StrftimeItems, parse_and_remainder};
use chrono::{DateTime, NaiveDate, NaiveDateTime};

use super::scale::{DAY, Nanos, SECOND, Scale, midnight, utc_day_length};
use super::{Format, Time};
use crate::tree::{Scalar, iso_timestamp};

/// The Julian Date at the start of 1970.
const JD_1970: f64 = 2_440_587.5;

/// The scale that astropy assumes for a format. Those that count from an epoch always count in it.
pub fn own_scale(format: Format) -> Scale {
    use Format::*;
    match format {
        Gps | TaiSeconds | UnixTai => Scale::Tai,
        CxcSec | Byear | Jyear | ByearStr | JyearStr => Scale::Tt,
        _ => Scale::Utc,
    }
}

/// What a clock that keeps `wanted` shows at `time`.
pub fn reading(time: &Time, wanted: Scale) -> Option<NaiveDateTime> {
    let iso = iso_timestamp(time.value.trim());
    let text = iso.as_deref().unwrap_or(time.value.trim());
    let format = Format::guess(text).unwrap_or(time.format);
    let scale = time.scale.unwrap_or(own_scale(time.format));
    let nanos = match counted(text, format) {
        Some(count) => own_scale(format).convert(stretched(count, own_scale(format)), wanted),
        None => scale.convert(dated(text, format, scale)?, wanted),
    };
    let seconds = nanos.div_euclid(SECOND).try_into().ok()?;
    Some(DateTime::from_timestamp(seconds, nanos.rem_euclid(SECOND) as u32)?.naive_utc())
}

/// The value of a number, unless it is too large to be a time in any format.
pub fn number(text: &str) -> Option<f64> {
    let number = text.parse().ok().or(match Scalar::resolve(text) {
        Scalar::Int(number) => Some(number as f64),
        Scalar::Float(number) => Some(number),
        _ => None,
    });
    number.filter(|number: &f64| number.abs() < 1e15)
}

/// Reads a format that counts from an epoch in a scale of its own.
fn counted(text: &str, format: Format) -> Option<Nanos> {
    let epoch = match format {
        Format::Unix | Format::UnixTai => 0,
        Format::TaiSeconds => midnight(1958, 1, 1),
        Format::Utime => midnight(1979, 1, 1),
        Format::GalexSec => midnight(1980, 1, 6),
        Format::Gps => midnight(1980, 1, 6) + 19 * SECOND,
        Format::CxcSec => midnight(1998, 1, 1),
        Format::PlotDate => return Some(days(1_721_424.5 - JD_1970) + days(number(text)?)),
        _ => return None,
    };
    Some(epoch + seconds(number(text)?))
}

/// By way of the number's shortest digits, so that `.1` is a tenth to the nanosecond.
fn seconds(count: f64) -> Nanos {
    let digits = count.to_string();
    let fraction = digits.find('.').and_then(|dot| digits[dot..].parse::<f64>().ok());
    count as Nanos * SECOND + (fraction.unwrap_or(0.0).copysign(count) * 1e9).round() as Nanos
}

fn days(count: f64) -> Nanos {
    count as Nanos * DAY + (count.fract() * DAY as f64).round() as Nanos
}

/// Astropy spreads the fractions of a UTC day over its leap second too.
fn stretched(nanos: Nanos, scale: Scale) -> Nanos {
    let part = nanos.rem_euclid(DAY);
    let length = if scale == Scale::Utc { utc_day_length(nanos - part) } else { DAY };
    nanos - part + part * length / DAY
}

/// Reads a format that names a date in `scale`.
fn dated(text: &str, format: Format, scale: Scale) -> Option<Nanos> {
    use Format::*;
    let year = || number(if format.lettered(text).is_some() { &text[1..] } else { text });
    let (epoch, elapsed) = match format {
        Jd => (0.0, number(text)?),
        Mjd => (2_400_000.5, number(text)?),
        Jyear | JyearStr => (2_451_545.0, (year()? - 2000.0) * 365.25),
        Byear | ByearStr => (2_415_020.0, 0.31352 + (year()? - 1900.0) * 365.242_198_781),
        DecimalYear => return decimal_year(number(text)?, scale),
        Yday => return spelled(text, "%Y:%j", &[':']),
        Iso | Isot | Fits | Datetime | Datetime64 | Ymdhms => {
            return spelled(text, "%Y-%m-%d", &['T', 't', ' ']);
        }
        _ => return None,
    };
    Some(stretched(days(epoch - JD_1970) + days(elapsed), scale))
}

fn decimal_year(year: f64, scale: Scale) -> Option<Nanos> {
    // A year of UTC is as much longer as it has leap seconds.
    let even = if scale == Scale::Utc { Scale::Tai } else { scale };
    let start = |year: f64| {
        let day = NaiveDate::from_yo_opt(year as i32, 1)?.to_epoch_days();
        Some(scale.convert(Nanos::from(day) * DAY, even))
    };
    let (start, end) = (start(year.floor())?, start(year.floor() + 1.0)?);
    let elapsed = (end - start) as f64 * (year - year.floor());
    Some(even.convert(start + elapsed.round() as Nanos, scale))
}

/// Reads a date, and after a separator a time of day with or without seconds and a zone.
fn spelled(text: &str, date: &str, separators: &[char]) -> Option<Nanos> {
    let mut fields = Parsed::new();
    let mut take =
        |text, layout| parse_and_remainder(&mut fields, text, StrftimeItems::new(layout)).ok();
    let mut rest = take(text, date)?;
    let clock = rest.strip_prefix(separators);
    if let Some(clock) = clock {
        rest = take(clock, "%H:%M")?;
        if rest.starts_with(':') {
            rest = take(rest, ":%S%.f")?;
        }
    }
    if !rest.is_empty() && !take(rest, "%#z")?.is_empty() {
        return None;
    }
    let clock = clock.map_or(Ok(Default::default()), |_| fields.to_naive_time()).ok()?;
    let local = fields.to_naive_date().ok()?.and_time(clock).and_utc();
    let seconds = local.timestamp() - i64::from(fields.offset().unwrap_or(0));
    Some(Nanos::from(seconds) * SECOND + Nanos::from(local.timestamp_subsec_nanos()))
}
