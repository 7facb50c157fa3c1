//! The numbers of an ASCII table, which are spelled as Fortran does.

use smallvec::SmallVec;

/// What a field of an ASCII table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    Text,
    Integer,
    /// If a number has no point, this many of its digits stand after one.
    Real(u16),
}

impl Spelling {
    /// The spelling and the width that a `TFORMn` such as `E15.7` declares.
    pub fn parse(form: &str) -> Option<(Self, usize)> {
        let (letter, sizes) = form.trim().split_at_checked(1)?;
        let (width, decimals) = sizes.split_once('.').unwrap_or((sizes, "0"));
        let spelling = match &letter.to_ascii_uppercase()[..] {
            "A" => Self::Text,
            "I" => Self::Integer,
            "F" | "E" | "D" => Self::Real(decimals.parse().ok()?),
            _ => return None,
        };
        Some((spelling, width.parse().ok().filter(|&width| width > 0)?))
    }
}

pub(super) fn integer(field: &[u8]) -> Option<i64> {
    str::from_utf8(field.trim_ascii()).ok()?.parse().ok()
}

pub(super) fn real(field: &[u8], decimals: u16) -> Option<f64> {
    let mut text = SmallVec::<[u8; 32]>::new();
    for &byte in field.iter().filter(|&&byte| byte != b' ') {
        // An exponent of three digits has no room for its letter.
        if b"+-".contains(&byte) && text.last().is_some_and(|&last| last != b'E') {
            text.push(b'E');
        }
        text.push(if b"Dde".contains(&byte) { b'E' } else { byte });
    }
    let text = str::from_utf8(&text).ok()?;
    if decimals == 0 || text.contains('.') || !text.ends_with(|c: char| c.is_ascii_digit()) {
        return text.parse().ok();
    }
    let (digits, exponent) = text.split_once('E').unwrap_or((text, "0"));
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - i64::from(decimals);
    format!("{digits}E{exponent}").parse().ok()
}

#[test]
fn reads_what_fortran_writes() {
    let cases = [(" -1.5D+02", -150.0), ("1.25-101", 1.25e-101), ("  1234", 12.34), ("+5e 1", 0.5)];
    for (field, value) in cases {
        assert_eq!(real(field.as_bytes(), 2), Some(value), "{field}");
    }
    assert!(real(b" NaN", 2).is_some_and(f64::is_nan));
    assert_eq!([real(b"1.2.3", 2), real(b"***", 0)], [None, None]);
}
