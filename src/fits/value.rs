//! The value field of a card.

use std::fmt;

use crate::{Error, ErrorKind};

/// The value of a keyword.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Undefined,
    Logical(bool),
    Integer(i128),
    Real(f64),
    Complex([f64; 2]),
    Text(String),
}

impl Value {
    /// The value and the comment in what follows `=`. A value of no known form is taken as text.
    pub fn parse(field: &str) -> (Self, &str) {
        if let Some((text, comment)) = parse_string(field) {
            return (Self::Text(text), comment);
        }
        let (token, comment) = field.split_once('/').unwrap_or((field, ""));
        let value = match token.trim_matches(' ') {
            "" => Some(Self::Undefined),
            "T" => Some(Self::Logical(true)),
            "F" => Some(Self::Logical(false)),
            token => parse_number(token).or_else(|| parse_complex(token)),
        };
        match value {
            Some(value) => (value, comment.trim_matches(' ')),
            None => (Self::Text(field.trim_matches(' ').into()), ""),
        }
    }

    /// The value of an integer or a real number.
    pub fn real(&self) -> Option<f64> {
        match *self {
            Self::Integer(value) => Some(value as f64),
            Self::Real(value) => Some(value),
            _ => None,
        }
    }

    /// Whether it is this whole number, in either spelling.
    pub fn is(&self, number: i128) -> bool {
        *self == Self::Integer(number) || *self == Self::Real(number as f64)
    }
}

/// The text between the quotes that start `field`, and the comment after them.
pub(super) fn parse_string(field: &str) -> Option<(String, &str)> {
    let mut rest = field.trim_start_matches(' ').strip_prefix('\'')?;
    let mut text = String::new();
    loop {
        let (before, after) = rest.split_once('\'')?;
        text.push_str(before);
        let tail = after.trim_matches(' ');
        if let Some(comment) = tail.strip_prefix('/').or(tail.is_empty().then_some("")) {
            text.truncate(text.trim_end_matches(' ').len());
            return Some((text, comment.trim_start_matches(' ')));
        }
        // Some writers forget to double a quote.
        text.push('\'');
        rest = after.strip_prefix('\'').unwrap_or(after);
    }
}

/// Also takes what old writers left: lower case, and spaces around a sign or an exponent letter.
fn parse_number(token: &str) -> Option<Value> {
    let is_digit = |character: char| character.is_ascii_digit() || character == '.';
    let mut number = String::new();
    for word in token.split(' ').filter(|word| !word.is_empty()) {
        let is_numeric = word.chars().all(|c| is_digit(c) || "+-EeDd".contains(c));
        if !is_numeric || number.ends_with(is_digit) && word.starts_with(is_digit) {
            return None;
        }
        number.push_str(word);
    }
    if number.contains(['.', 'E', 'e', 'D', 'd']) {
        number.replace(['D', 'd'], "E").parse().ok().map(Value::Real)
    } else {
        number.parse().ok().map(Value::Integer)
    }
}

fn parse_complex(token: &str) -> Option<Value> {
    let (real, imaginary) = token.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    Some(Value::Complex([parse_number(real)?.real()?, parse_number(imaginary)?.real()?]))
}

/// The shortest digits that read back as `value`, with the point that marks a real number.
fn spell_real(value: f64) -> String {
    let text = format!("{value:?}").to_ascii_uppercase();
    if text.contains('.') { text } else { text.replace('E', ".0E") }
}

/// The spelling in a card, however long.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::Undefined => String::new(),
            Self::Logical(value) => if *value { "T" } else { "F" }.into(),
            Self::Integer(value) => value.to_string(),
            Self::Real(value) => spell_real(*value),
            Self::Complex([re, im]) => format!("({}, {})", spell_real(*re), spell_real(*im)),
            Self::Text(text) => format!("'{}'", text.replace('\'', "''")),
        })
    }
}

/// The error for a keyword whose `value` is missing, or is not what is `wanted`.
pub(super) fn unusable(keyword: &str, value: Option<&Value>, wanted: &str) -> Error {
    ErrorKind::Schema.because(match value {
        Some(value) => format!("{keyword} must be {wanted}, not {}", printable(&value.to_string())),
        None => format!("{keyword} is missing"),
    })
}

/// Spells what a card cannot hold as Python does: `\n`, `\xe9`, `\u03b1`.
pub(super) fn printable(text: &str) -> String {
    let mut spelled = String::with_capacity(text.len());
    for character in text.chars() {
        match u32::from(character) {
            0x20..0x7f => spelled.push(character),
            0x09 | 0x0a | 0x0d => spelled.extend(character.escape_default()),
            code @ ..=0xff => spelled.push_str(&format!("\\x{code:02x}")),
            code @ ..=0xffff => spelled.push_str(&format!("\\u{code:04x}")),
            code => spelled.push_str(&format!("\\U{code:08x}")),
        }
    }
    spelled
}
