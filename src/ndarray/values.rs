//! Elements one by one, whatever their type: for showing and comparing them, not for sums.

use std::fmt;

use bytemuck::pod_read_unaligned;

use super::{Array, Datatype, Element, Number, element_count, with_element};
use crate::tree::Scalar;
use crate::{ErrorKind, Result};

/// An element that is no record.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A real number or a boolean; null for an element that is masked.
    Scalar(Scalar<'static>),
    /// A real and an imaginary part.
    Complex([f64; 2]),
    /// Text, without its padding.
    Text(String),
    /// Text with U+FFFD in place of each unit that is no character of its datatype.
    Garbled(String),
}

impl Value {
    /// The element that `bytes` hold in the host's byte order.
    #[inline]
    pub(crate) fn decode(datatype: &Datatype, bytes: &[u8]) -> Self {
        match *datatype {
            Datatype::Number(number) => with_element!(number, T => Self::number::<T>(bytes)),
            Datatype::Ucs4(_) => {
                let units = bytes.as_chunks().0.iter().map(|&unit| u32::from_ne_bytes(unit));
                Self::text(units.map(char::from_u32))
            }
            _ => Self::text(bytes.iter().map(|&byte| byte.is_ascii().then_some(byte.into()))),
        }
    }

    #[inline]
    fn number<T: Element>(bytes: &[u8]) -> Self {
        let value: T = pod_read_unaligned(bytes);
        Self::Scalar(match T::NUMBER {
            Number::Complex64 | Number::Complex128 => return Self::Complex(value.cast().0),
            Number::Bool8 => Scalar::Bool(bytes[0] != 0),
            Number::Float16 | Number::Float32 => Scalar::Float32(value.cast().0),
            Number::Float64 => Scalar::Float(value.cast().0),
            Number::Uint64 => Scalar::Int(value.cast::<u64>().0.into()),
            _ => Scalar::Int(value.cast::<i64>().0.into()),
        })
    }

    fn text(mut units: impl Iterator<Item = Option<char>> + Clone) -> Self {
        let mut text: String = units.clone().map(|unit| unit.unwrap_or('\u{fffd}')).collect();
        text.truncate(text.trim_end_matches('\0').len());
        if units.all(|unit| unit.is_some()) { Self::Text(text) } else { Self::Garbled(text) }
    }
}

/// The YAML spelling, on one line and without a tag.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Complex([real, imaginary]) => {
                let is_negative = imaginary.is_sign_negative() && !imaginary.is_nan();
                let sign = if is_negative { '-' } else { '+' };
                f.pad(&format!("({real:?}{sign}{:?}j)", imaginary.abs()).replace("NaN", "nan"))
            }
            Self::Text(text) | Self::Garbled(text) => Scalar::Str(text).fmt(f),
        }
    }
}

/// The elements of an array that holds no records, in memory and in row-major order.
#[derive(Debug)]
pub struct Values {
    datatype: Datatype,
    count: usize,
    bytes: Vec<u8>,
    /// A flag for each element, or none at all.
    missing: Vec<u8>,
}

impl Values {
    /// The number of elements.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The element at `position`, which must be less than [`Values::count`].
    #[inline]
    pub fn get(&self, position: usize) -> Value {
        let decode = |bytes| Value::decode(&self.datatype, bytes);
        self.stored(position).map_or(Value::Scalar(Scalar::Null), decode)
    }

    /// The bytes of that element, unless it is masked.
    #[inline]
    pub(crate) fn stored(&self, position: usize) -> Option<&[u8]> {
        let size = self.datatype.size() as usize;
        let is_there = self.missing.get(position).is_none_or(|&flag| flag == 0);
        is_there.then(|| &self.bytes[position * size..][..size])
    }

    /// Whether both have the same bytes and flags.
    pub(crate) fn is_identical(&self, other: &Self) -> bool {
        (&self.bytes, &self.missing) == (&other.bytes, &other.missing)
    }
}

impl Array {
    /// Reads all elements and their mask. Of records, read each [`Array::field`] instead.
    pub fn values(&self) -> Result<Values> {
        if matches!(self.form.datatype, Datatype::Record(_)) {
            return Err(ErrorKind::TypeMismatch.because("a record is not a single value"));
        }
        let bytes = self.read_bytes()?;
        let flags = self.mask_array()?.map(|mask| mask.read::<u8>()).transpose()?;
        let (datatype, count) = (self.form.datatype.clone(), element_count(&self.form.shape));
        Ok(Values { datatype, count: count as usize, bytes, missing: flags.unwrap_or_default() })
    }
}
