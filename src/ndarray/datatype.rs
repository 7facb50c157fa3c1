//! The types of array elements.

use super::layout::element_count;

/// The order of the bytes within a number or a `ucs4` character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ByteOrder {
    /// Most significant byte first.
    Big,
    /// Least significant byte first.
    Little,
}

impl ByteOrder {
    /// The order of this machine.
    pub const HOST: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };
}

/// A numeric element type. Its name in a file is the variant's in lower case.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[allow(missing_docs)]
pub enum Number {
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Int64,
    Uint64,
    Float16,
    Float32,
    Float64,
    Complex64,
    Complex128,
    Bool8,
}

impl Number {
    /// Bytes per element.
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 | Self::Bool8 => 1,
            Self::Int16 | Self::Uint16 | Self::Float16 => 2,
            Self::Int32 | Self::Uint32 | Self::Float32 => 4,
            Self::Int64 | Self::Uint64 | Self::Float64 | Self::Complex64 => 8,
            Self::Complex128 => 16,
        }
    }

    /// Whether it is a signed or unsigned integer.
    #[inline]
    pub const fn is_integer(self) -> bool {
        (self as u8) <= Self::Uint64 as u8
    }

    /// Whether an element is a pair of floats.
    #[inline]
    pub const fn is_complex(self) -> bool {
        matches!(self, Self::Complex64 | Self::Complex128)
    }

    /// Bytes per part: the unit of byte order and of C alignment.
    #[inline]
    pub const fn part_size(self) -> usize {
        if self.is_complex() { self.size() / 2 } else { self.size() }
    }

    /// The name that files use, such as `float32`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The type of an array's elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Datatype {
    /// A number or a boolean.
    Number(Number),
    /// Text of this many one-byte characters, padded with zeros.
    Ascii(u64),
    /// Text of this many four-byte characters, padded with zeros.
    Ucs4(u64),
    /// Fields packed with no padding.
    Record(Vec<Field>),
}

/// One field of a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The name, if it has one.
    pub name: Option<String>,
    /// The type of each of its elements.
    pub datatype: Datatype,
    /// The byte order of its elements.
    pub byteorder: ByteOrder,
    /// Its axes; none for a single element.
    pub shape: Vec<u64>,
}

impl Field {
    /// Bytes per record that the field takes, saturating.
    pub fn size(&self) -> u64 {
        self.datatype.size().saturating_mul(element_count(&self.shape))
    }
}

impl Datatype {
    /// The deepest that records may nest.
    pub const MAX_DEPTH: usize = 32;
    /// The most fields that a type may have, nested ones included.
    pub const MAX_FIELDS: usize = 100_000;

    /// Bytes per element, saturating.
    #[inline]
    pub fn size(&self) -> u64 {
        match self {
            Self::Number(number) => number.size() as u64,
            Self::Ascii(length) => *length,
            Self::Ucs4(length) => length.saturating_mul(4),
            Self::Record(fields) => fields.iter().map(Field::size).fold(0, u64::saturating_add),
        }
    }

    /// The same type with every field in the host's byte order, as reads deliver it.
    #[must_use]
    pub fn in_host_order(&self) -> Self {
        let Self::Record(fields) = self else { return self.clone() };
        let reorder = |field: &Field| Field {
            name: field.name.clone(),
            datatype: field.datatype.in_host_order(),
            byteorder: ByteOrder::HOST,
            shape: field.shape.clone(),
        };
        Self::Record(fields.iter().map(reorder).collect())
    }

    /// Whether `number` is this type or that of a field at any depth.
    pub fn contains(&self, number: Number) -> bool {
        match self {
            Self::Record(fields) => fields.iter().any(|field| field.datatype.contains(number)),
            other => *other == Self::Number(number),
        }
    }
}

impl From<Number> for Datatype {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}
