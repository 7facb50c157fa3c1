//! The types of scalars, by the rules of YAML 1.1.

use std::fmt;

use super::tags::YAML_PREFIX;
use super::{Form, NodeId, Tree, iso_timestamp, number, quote};

/// The value of a scalar.
#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Scalar<'a> {
    /// `null`, `~` or nothing.
    Null,
    /// `true`, `no`, `On` and the like.
    Bool(bool),
    /// An integer in `i64::MIN..=u64::MAX`.
    Int(i128),
    /// An integer beyond 64 bits, as the nearest double.
    HugeInt(f64),
    /// A real number. One too large for a double is infinite.
    Float(f64),
    /// A number that is written with the digits of single precision. Parsing never makes one.
    Float32(f32),
    /// Anything else.
    Str(&'a str),
}

impl Scalar<'_> {
    /// The value of a plain scalar that has no tag.
    #[inline]
    pub fn resolve(plain: &str) -> Scalar<'_> {
        if let Some(b'0'..=b'9' | b'-' | b'+' | b'.') = plain.as_bytes().first() {
            return number::parse(plain).unwrap_or(Scalar::Str(plain));
        }
        match plain {
            "" | "~" | "null" | "Null" | "NULL" => Scalar::Null,
            "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => {
                Scalar::Bool(true)
            }
            "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => {
                Scalar::Bool(false)
            }
            _ => Scalar::Str(plain),
        }
    }

    /// Writes the YAML spelling that suits a place between brackets or braces.
    pub fn write_in_flow(self, out: &mut impl std::io::Write) -> std::io::Result<()> {
        let Scalar::Str(text) = self else {
            return self.with_text(|text| out.write_all(text.as_bytes()));
        };
        let mut spelled = Vec::new();
        quote::write(&mut spelled, text, Form::String, true);
        out.write_all(&spelled)
    }

    /// Lends the text of the value, without quotes.
    #[inline]
    pub(super) fn with_text<R>(self, take: impl FnOnce(&str) -> R) -> R {
        match self {
            Scalar::Null => take("null"),
            Scalar::Bool(value) => take(if value { "true" } else { "false" }),
            Scalar::Int(value) => take(itoa::Buffer::new().format(value)),
            Scalar::HugeInt(value) if value.is_finite() => take(&format!("{value:.0}")),
            Scalar::HugeInt(value) | Scalar::Float(value) => number::with_float_text(value, take),
            Scalar::Float32(value) => number::with_float_text(value, take),
            Scalar::Str(text) => take(text),
        }
    }
}

/// The YAML spelling, on one line.
impl fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Scalar::Str(text) = self else { return self.with_text(|text| f.pad(text)) };
        let mut spelled = Vec::new();
        quote::write(&mut spelled, text, Form::String, false);
        f.pad(&String::from_utf8_lossy(&spelled))
    }
}

impl Tree {
    /// The value of a scalar. A tag such as `!!str` or `!!int` gives its type. Otherwise quotes make
    /// a string, and the spelling of a plain scalar decides.
    #[inline]
    pub fn scalar(&self, node: NodeId) -> Option<Scalar<'_>> {
        let (form, span) = self.spelling(node)?;
        let text = self.texts.get(span);
        Some(match (form, self.node(node).tag) {
            (Form::Plain, None) => Scalar::resolve(text),
            (Form::Plain | Form::Float32, _) | (_, Some(_)) => unusual(text, form, self.tag(node)),
            _ => Scalar::Str(text),
        })
    }

    /// The text of an unquoted date, or date and time, such as `2026-01-31 12:00:00`.
    pub fn as_timestamp(&self, node: NodeId) -> Option<&str> {
        let (form, span) = self.spelling(node)?;
        let is_unquoted = match self.tag(node) {
            None => form == Form::Plain,
            Some(tag) => tag == "!" || yaml_type(tag) == Some("timestamp"),
        };
        Some(self.texts.get(span)).filter(|text| is_unquoted && iso_timestamp(text).is_some())
    }

    /// A detached timestamp; `None` if `text` is not one.
    pub fn add_timestamp(&mut self, text: &str) -> Option<NodeId> {
        iso_timestamp(text).map(|_| self.add_text(Form::Plain, text, None))
    }

    /// The text of a string, or of a float that Python takes for one, such as `1e-08` or `-.5`.
    #[inline]
    pub fn as_str(&self, node: NodeId) -> Option<&str> {
        if self.is_plain_decimal(node) {
            return None;
        }
        match self.scalar(node)? {
            Scalar::Str(text) => Some(text),
            Scalar::Float(_) if self.tag(node).and_then(yaml_type) != Some("float") => {
                self.text(node).filter(|text| number::is_ambiguous_float(text))
            }
            _ => None,
        }
    }

    /// A quick way to know that most floats are floats; false says nothing.
    #[inline]
    pub(crate) fn is_plain_decimal(&self, node: NodeId) -> bool {
        matches!(self.spelling(node), Some((Form::Plain, span))
            if self.node(node).tag.is_none() && number::is_plain_decimal(self.texts.get(span)))
    }
}

fn yaml_type(tag: &str) -> Option<&str> {
    tag.strip_prefix(YAML_PREFIX)
}

/// The value of a scalar that has a tag or single precision.
fn unusual<'a>(text: &'a str, form: Form, tag: Option<&str>) -> Scalar<'a> {
    // Python writes `! 'text'` for what has to be quoted yet is no string.
    let is_typed = matches!(tag.and_then(yaml_type), Some("int" | "float" | "bool" | "null"));
    if !matches!(form, Form::Plain | Form::Float32) && tag != Some("!") && !is_typed {
        return Scalar::Str(text);
    }
    match (
        tag.and_then(yaml_type),
        Scalar::resolve(if is_typed { text.trim_ascii() } else { text }),
    ) {
        (Some("str"), _) => Scalar::Str(text),
        (Some("null"), _) => Scalar::Null,
        (_, Scalar::Float(value)) if form == Form::Float32 => {
            Scalar::Float32(text.parse().unwrap_or(value as f32))
        }
        (Some("float"), Scalar::Int(value)) => Scalar::Float(text.parse().unwrap_or(value as f64)),
        (Some("float"), Scalar::HugeInt(value)) => Scalar::Float(value),
        (Some("float"), Scalar::Str(_)) => text.parse().map_or(Scalar::Str(text), Scalar::Float),
        (Some("bool"), Scalar::Str(_)) => match Scalar::resolve(&text.to_ascii_lowercase()) {
            Scalar::Bool(value) => Scalar::Bool(value),
            _ => Scalar::Str(text),
        },
        (_, value) => value,
    }
}
