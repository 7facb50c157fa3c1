//! `TSCALn`, `TZEROn` and `TNULLn`: between a column's stored elements and its physical values.
//!
//! Both are big-endian here, so that most columns need no conversion at all.

use super::binary::Code;
use super::decimal::{self, Spelling};
use crate::fits::encoding::{Encoding, zero_of};
use crate::fits::value::Value;
use crate::ndarray::{Datatype, Number};

/// The keywords of one column that say what its stored elements mean.
#[derive(Clone, Copy, Default)]
pub(super) struct Meaning<'a> {
    pub scale: Option<&'a Value>,
    pub zero: Option<&'a Value>,
    pub null: Option<&'a Value>,
}

impl Meaning<'_> {
    /// `None` if the scale or the zero is no number.
    fn line(self) -> Option<Line> {
        let real = |value: Option<&Value>, default| match value {
            None | Some(Value::Undefined) => Some(default),
            Some(Value::Text(text)) if text.is_empty() => Some(default),
            Some(value) => value.real(),
        };
        Some(Line { scale: real(self.scale, 1.0)?, zero: real(self.zero, 0.0)? })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Line {
    scale: f64,
    zero: f64,
}

impl Line {
    const IDENTITY: Self = Self { scale: 1.0, zero: 0.0 };

    #[inline(always)]
    fn apply(self, number: f64) -> f64 {
        // Adding 0 would change the sign of -0.
        if self.zero == 0.0 { number * self.scale } else { number * self.scale + self.zero }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Conversion {
    Same,
    /// To an integer type that FITS lacks, by a change of the sign bit.
    Shift,
    /// To `float64` or `complex128`.
    Scale(Number, Line),
    Logical,
    Bits,
    /// Text ends at a zero byte, and spaces at its end are padding.
    Text,
    /// From the digits of an ASCII table, to an integer.
    Integer,
    /// The same, to `float64`.
    Real(Spelling, Line),
}

/// How the elements of a column are stored.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Coding {
    pub code: Code,
    /// The bytes of a stored element; for bits, of eight.
    pub width: usize,
    pub physical: Datatype,
    pub conversion: Conversion,
    /// What a missing element is stored as. For text, without the spaces around it.
    pub null: Option<Vec<u8>>,
}

impl Coding {
    /// The usual coding of a type other than `float16`.
    pub fn plain(physical: Number) -> Self {
        let (code, conversion) = match physical {
            Number::Bool8 => (Code::Logical, Conversion::Logical),
            _ if zero_of(physical) == 0 => (Code::Number(physical), Conversion::Same),
            _ => (Code::Number(Encoding::plain(physical).raw), Conversion::Shift),
        };
        Self { code, width: physical.size(), physical: physical.into(), conversion, null: None }
    }

    pub fn text(width: usize) -> Self {
        // numpy has no type for text without characters.
        let physical = Datatype::Ascii(width.max(1) as u64);
        Self { code: Code::Character, width, physical, conversion: Conversion::Text, null: None }
    }

    /// That of a binary table's field, whose strings have `width` characters.
    /// `None` if the scale or the zero is no number.
    pub fn binary(code: Code, width: usize, meaning: Meaning) -> Option<Self> {
        let raw = match code {
            Code::Character => return Some(Self::text(width)),
            Code::Logical => return Some(Self::plain(Number::Bool8)),
            Code::Bit => {
                return Some(Self {
                    code,
                    conversion: Conversion::Bits,
                    ..Self::plain(Number::Bool8)
                });
            }
            Code::Number(raw) => raw,
        };
        let line = meaning.line()?;
        let exact = [raw, Number::Int8, Number::Uint16, Number::Uint32, Number::Uint64];
        let exact = exact.into_iter().find(|&physical| {
            Self::plain(physical).code == code
                && line == Line { scale: 1.0, zero: zero_of(physical) as f64 }
        });
        let scaled = Self {
            physical: if raw.is_complex() { Number::Complex128 } else { Number::Float64 }.into(),
            conversion: Conversion::Scale(raw, line),
            ..Self::plain(raw)
        };
        let coding = exact.map_or(scaled, Self::plain);
        let null = match meaning.null {
            Some(&Value::Integer(null)) if raw.is_integer() => {
                // One that no stored number can equal is meant as a physical value.
                let shifted = exact.and_then(|exact| null.checked_sub(zero_of(exact)));
                let range = Encoding::plain(raw).raw_range();
                [Some(null), shifted].into_iter().flatten().find(|null| range.contains(null))
            }
            _ => None,
        };
        Some(null.map_or(coding.clone(), |null| coding.with_null(null)))
    }

    /// The same for an ASCII table.
    pub fn ascii(spelling: Spelling, width: usize, meaning: Meaning) -> Option<Self> {
        let null = super::binary::label(meaning.null);
        let null = null.map(|null| null.trim().bytes().take(width).collect());
        let (physical, conversion) = match spelling {
            Spelling::Text => return Some(Self { null, ..Self::text(width) }),
            Spelling::Integer if meaning.line()? == Line::IDENTITY => match width {
                ..=4 => (Number::Int16, Conversion::Integer),
                5..=9 => (Number::Int32, Conversion::Integer),
                _ => (Number::Int64, Conversion::Integer),
            },
            _ => (Number::Float64, Conversion::Real(spelling, meaning.line()?)),
        };
        Some(Self { physical: physical.into(), conversion, null, ..Self::text(width) })
    }

    /// The same coding of integers, with this stored number for a missing one.
    pub fn with_null(self, null: i128) -> Self {
        Self { null: Some(null.to_be_bytes()[16 - self.width..].into()), ..self }
    }

    /// The stored number of a missing integer.
    pub fn null_number(&self) -> Option<i64> {
        self.null.as_deref().map(stored_integer)
    }

    /// The bytes of a physical value.
    pub fn size(&self) -> usize {
        self.physical.size() as usize
    }

    /// Fills `out` with the physical values of the first elements of `stored`, and says whether
    /// they all have one.
    #[inline]
    pub fn decode(&self, stored: &[u8], out: &mut [u8]) -> bool {
        let elements = stored.chunks_exact(self.width.max(1));
        let pairs = elements.zip(out.chunks_exact_mut(self.size()));
        let mut is_valid = true;
        match self.conversion {
            Conversion::Same => out.copy_from_slice(&stored[..out.len()]),
            Conversion::Shift => {
                out.copy_from_slice(&stored[..out.len()]);
                out.iter_mut().step_by(self.width).for_each(|first| *first ^= 0x80);
            }
            Conversion::Scale(raw, line) => {
                let parts = stored.chunks_exact(raw.part_size()).zip(out.as_chunks_mut().0);
                for (index, (part, out)) in parts.enumerate() {
                    *out =
                        line_of_part(raw, line, index).apply(stored_real(raw, part)).to_be_bytes();
                }
            }
            // Older versions of astropy wrote 1 for true in the heap.
            Conversion::Logical => {
                pairs.for_each(|(byte, out)| out[0] = b"Tt\x01".contains(&byte[0]).into())
            }
            Conversion::Bits => {
                let bit = |index: usize| stored[index / 8] >> (7 - index % 8) & 1;
                out.iter_mut().enumerate().for_each(|(index, out)| *out = bit(index));
            }
            Conversion::Text => {
                out.fill(0);
                let pairs = stored.chunks_exact(self.size()).zip(out.chunks_exact_mut(self.size()));
                for (text, out) in pairs.map(|(text, out)| (unpadded(text), out)) {
                    out[..text.len()].copy_from_slice(text);
                }
            }
            Conversion::Integer => pairs.for_each(|(field, out)| {
                let value = if self.is_null(field) { Some(0) } else { decimal::integer(field) };
                is_valid &= value.is_some();
                out.copy_from_slice(&value.unwrap_or(0).to_be_bytes()[8 - out.len()..]);
            }),
            Conversion::Real(spelling, line) => pairs.for_each(|(field, out)| {
                let value = match spelling {
                    Spelling::Real(_) if self.is_null(field) => Some(f64::NAN),
                    Spelling::Real(decimals) => decimal::real(field, decimals),
                    _ if self.is_null(field) => Some(0.0),
                    _ => decimal::integer(field).map(|value| value as f64),
                };
                is_valid &= value.is_some();
                out.copy_from_slice(&line.apply(value.unwrap_or(0.0)).to_be_bytes());
            }),
        }
        is_valid
    }

    /// Whether an element can be missing without a `TNULLn`.
    pub fn has_own_null(&self) -> bool {
        matches!(self.conversion, Conversion::Logical | Conversion::Integer | Conversion::Real(..))
    }

    #[inline]
    pub fn is_null(&self, element: &[u8]) -> bool {
        let null = self.null.as_deref();
        match self.conversion {
            Conversion::Logical => element == [0],
            Conversion::Text => null == Some(element.trim_ascii()),
            Conversion::Integer | Conversion::Real(..) => {
                unpadded(element).is_empty() || null == Some(element.trim_ascii())
            }
            _ => null == Some(element),
        }
    }

    /// Fills `out` with 1 for each of the first elements of `stored` that is missing, or else 0.
    #[inline]
    pub fn flag(&self, stored: &[u8], out: &mut [u8]) {
        let pairs = stored.chunks_exact(self.width.max(1)).zip(out);
        pairs.for_each(|(element, flag)| *flag = self.is_null(element).into());
    }

    /// The stored numbers or logicals for `values`, if they read back as exactly these. `missing`
    /// has a flag for each value, or none at all.
    pub fn encode(&self, mut values: Vec<u8>, missing: &[u8]) -> Option<Vec<u8>> {
        let is_missing = |index: usize| missing.get(index).is_some_and(|&flag| flag != 0);
        match self.conversion {
            Conversion::Shift => values.iter_mut().step_by(self.width).for_each(|it| *it ^= 0x80),
            Conversion::Logical => {
                values.iter_mut().for_each(|it| *it = b"FT"[usize::from(*it != 0)])
            }
            Conversion::Scale(raw, line) => {
                let per_element = raw.size() / raw.part_size();
                let mut stored = Vec::with_capacity(values.len());
                for (index, &part) in values.as_chunks().0.iter().enumerate() {
                    let (line, value) = (line_of_part(raw, line, index), f64::from_be_bytes(part));
                    let start = stored.len();
                    push_real(raw, (value - line.zero) / line.scale, &mut stored);
                    let back = line.apply(stored_real(raw, &stored[start..]));
                    let is_same = back == value || back.is_nan() && value.is_nan();
                    (is_same || is_missing(index / per_element)).then_some(())?;
                }
                values = stored;
            }
            _ => {}
        }
        let null = match self.code {
            Code::Logical => Some(vec![0]),
            // With all bits set, a float is NaN.
            Code::Number(raw) if !raw.is_integer() => Some(vec![0xff; self.width]),
            _ => self.null.clone(),
        };
        if !missing.is_empty() || self.null.is_some() {
            for (index, element) in values.chunks_exact_mut(self.width).enumerate() {
                match is_missing(index) {
                    true => element.copy_from_slice(null.as_deref()?),
                    false if self.null.as_deref() == Some(element) => return None,
                    false => {}
                }
            }
        }
        Some(values)
    }
}

/// Text up to its first zero byte, without the spaces at its end.
#[inline]
pub(super) fn unpadded(text: &[u8]) -> &[u8] {
    let text = &text[..text.iter().position(|&byte| byte == 0).unwrap_or(text.len())];
    &text[..text.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1)]
}

/// The zero is added to the real part of a complex number only.
#[inline(always)]
fn line_of_part(raw: Number, line: Line, index: usize) -> Line {
    if raw.is_complex() && index % 2 == 1 { Line { zero: 0.0, ..line } } else { line }
}

/// One byte is unsigned, and more are signed.
#[inline(always)]
fn stored_integer(bytes: &[u8]) -> i64 {
    match *bytes {
        [a, b] => i16::from_be_bytes([a, b]).into(),
        [a, b, c, d] => i32::from_be_bytes([a, b, c, d]).into(),
        _ => bytes.iter().fold(0, |sum, &byte| sum << 8 | i64::from(byte)),
    }
}

#[inline(always)]
pub(in crate::fits) fn stored_real(raw: Number, part: &[u8]) -> f64 {
    match stored_integer(part) {
        number if raw.is_integer() => number as f64,
        bits if part.len() == 4 => f32::from_bits(bits as u32).into(),
        bits => f64::from_bits(bits as u64),
    }
}

fn push_real(raw: Number, number: f64, out: &mut Vec<u8>) {
    match raw.part_size() {
        size if raw.is_integer() => out.extend(&(number.round() as i64).to_be_bytes()[8 - size..]),
        4 => out.extend((number as f32).to_be_bytes()),
        _ => out.extend(number.to_be_bytes()),
    }
}
