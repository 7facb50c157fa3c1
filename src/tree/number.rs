//! Reading and writing the numbers of YAML 1.1.

use super::Scalar;

/// The number that a plain scalar spells, if it spells one.
#[inline]
pub(super) fn parse(text: &str) -> Option<Scalar<'static>> {
    let (negative, body) = split_sign(text);
    let bytes = body.as_bytes();
    let (mut digits, mut value) = (0, 0u64);
    while let Some(digit @ b'0'..=b'9') = bytes.get(digits) {
        value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        digits += 1;
    }
    match bytes.get(digits) {
        None if digits == 1 || (2..=18).contains(&digits) && bytes[0] != b'0' => {
            Some(Scalar::Int(if negative { -i128::from(value) } else { i128::from(value) }))
        }
        // After a digit, the grammar of a float without `_` is Rust's.
        Some(b'.' | b'e' | b'E') if digits > 0 => {
            text.parse().ok().map(Scalar::Float).or_else(|| parse_rare(text))
        }
        _ => parse_rare(text),
    }
}

/// Whether the text is a float of the commonest form, digits around a dot. Telling that takes a
/// fraction of the time that converting it does.
#[inline]
pub(super) fn is_plain_decimal(text: &str) -> bool {
    let bytes = split_sign(text).1.as_bytes();
    let whole = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_digits =
        |digits: &[u8]| digits.iter().fold(true, |all, byte| all & byte.is_ascii_digit());
    whole > 0 && matches!(&bytes[whole..], [b'.', fraction @ ..] if is_digits(fraction))
}

#[inline]
pub(super) fn split_sign(text: &str) -> (bool, &str) {
    match text.as_bytes().first() {
        Some(sign @ (b'-' | b'+')) => (*sign == b'-', &text[1..]),
        _ => (false, text),
    }
}

fn parse_rare(text: &str) -> Option<Scalar<'static>> {
    let (negative, body) = split_sign(text);
    let float = |magnitude: f64| Scalar::Float(if negative { -magnitude } else { magnitude });
    let magnitude = match body.as_bytes() {
        b".inf" | b".Inf" | b".INF" => return Some(float(f64::INFINITY)),
        b".nan" | b".NaN" | b".NAN" if body == text => return Some(Scalar::Float(f64::NAN)),
        [b'0', b'x', ..] => Magnitude::of(&body[2..], 16)?,
        [b'0', b'b', ..] => Magnitude::of(&body[2..], 2)?,
        [b'0'..=b'9', ..] if body.contains(':') => match body.split_once('.') {
            Some((whole, fraction)) => {
                let whole = Magnitude::base_60(whole)?.rounded;
                let fraction = fraction.bytes().all(is_digit_or_gap).then_some(fraction)?;
                return Some(float(whole + decimal(&format!("0.{fraction}"))?));
            }
            None if body.starts_with('0') => return None,
            None => Magnitude::base_60(body)?,
        },
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] if body.contains(['.', 'e', 'E']) => {
            let (mantissa, exponent) = body.split_once(['e', 'E']).unwrap_or((body, ""));
            let digits = mantissa.bytes().all(|byte| byte == b'.' || is_digit_or_gap(byte));
            return (digits && !exponent.contains('_')).then(|| decimal(body))?.map(float);
        }
        [b'0', ..] => Magnitude::of(body, 8)?,
        [b'1'..=b'9', ..] => {
            Magnitude { exact: Magnitude::of(body, 10)?.exact, rounded: decimal(body)? }
        }
        _ => return None,
    };
    let sign = if negative { -1 } else { 1 };
    Some(match magnitude.exact.map(|exact| sign * exact) {
        Some(value) if (i64::MIN.into()..=u64::MAX.into()).contains(&value) => Scalar::Int(value),
        Some(value) => Scalar::HugeInt(value as f64),
        None => Scalar::HugeInt(sign as f64 * magnitude.rounded),
    })
}

pub(super) fn is_digit_or_gap(byte: u8) -> bool {
    byte.is_ascii_digit() || byte == b'_'
}

fn decimal(text: &str) -> Option<f64> {
    text.parse().or_else(|_| text.replace('_', "").parse()).ok()
}

/// An unsigned integer of any size.
#[derive(Clone, Copy)]
struct Magnitude {
    exact: Option<i128>,
    rounded: f64,
}

impl Magnitude {
    fn append(self, radix: u32, digit: u32) -> Self {
        let exact =
            self.exact.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit.into()));
        Magnitude { exact, rounded: self.rounded * f64::from(radix) + f64::from(digit) }
    }

    fn of(text: &str, radix: u32) -> Option<Self> {
        let mut digits = text.chars().filter(|&digit| digit != '_').peekable();
        digits.peek()?;
        let zero = Magnitude { exact: Some(0), rounded: 0.0 };
        digits.try_fold(zero, |value, digit| Some(value.append(radix, digit.to_digit(radix)?)))
    }

    fn base_60(text: &str) -> Option<Self> {
        let (first, rest) = text.split_once(':')?;
        rest.split(':').try_fold(Self::of(first, 10)?, |value, part| match part.as_bytes() {
            [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9'] => {
                Some(value.append(60, part.parse().ok()?))
            }
            _ => None,
        })
    }
}

/// Whether Python reads this float as a string: it wants a dot and a signed exponent, and no sign
/// before a leading dot.
pub(super) fn is_ambiguous_float(text: &str) -> bool {
    matches!(text.as_bytes(), [b'-' | b'+', b'.', b'0'..=b'9', ..])
        || memchr::memchr2(b'e', b'E', text.as_bytes())
            .is_some_and(|at| !text[..at].contains('.') || !text[at + 1..].starts_with(['-', '+']))
}

/// Lends the shortest text that reads back as `value`, laid out as Python does and always with a dot.
pub(super) fn with_float_text<F, R>(value: F, take: impl FnOnce(&str) -> R) -> R
where
    F: zmij::Float + Into<f64> + Copy,
{
    let wide: f64 = value.into();
    if !wide.is_finite() {
        return take(if wide.is_nan() {
            ".nan"
        } else if wide > 0.0 {
            ".inf"
        } else {
            "-.inf"
        });
    }
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format_finite(value);
    if wide == 0.0 || wide.abs() >= 1e-4 && !shortest.contains('e') {
        return take(shortest);
    }
    take(&lay_out(shortest))
}

/// Respells a number that is not zero: with an exponent below 1e-4 and from 1e16, else without.
fn lay_out(shortest: &str) -> String {
    let (negative, body) = split_sign(shortest);
    let (mantissa, exponent) = body.split_once('e').unwrap_or((body, "0"));
    let all_digits = mantissa.replace('.', "");
    let digits = all_digits.trim_start_matches('0');
    let whole = mantissa.find('.').unwrap_or(mantissa.len()) as i32;
    let exponent =
        exponent.parse().unwrap_or(0) + whole - 1 - (all_digits.len() - digits.len()) as i32;
    let sign = if negative { "-" } else { "" };
    match exponent {
        -4..0 => format!("{sign}0.{}{digits}", "0".repeat((-1 - exponent) as usize)),
        0..16 => {
            let width = exponent as usize + 1;
            let (whole, fraction) = digits.split_at(width.min(digits.len()));
            format!("{sign}{whole:0<width$}.{fraction:0<1}")
        }
        _ => format!("{sign}{}.{:0<1}e{exponent:+03}", &digits[..1], &digits[1..]),
    }
}
