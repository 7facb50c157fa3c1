//! Where the fields of a binary table lie: in each row, and in the heap.

use std::ops::Range;

use crate::fits::header::Header;
use crate::fits::structure::Structure;
use crate::fits::value::{Value, unusable};
use crate::ndarray::Number;
use crate::{ErrorKind, Result};

/// The most fields that the keywords of a table can number.
pub(in crate::fits) const MAX_FIELDS: usize = 999;

/// The letter in `TFORMn` of each type of number.
const LETTERS: [(u8, Number); 8] = [
    (b'B', Number::Uint8),
    (b'I', Number::Int16),
    (b'J', Number::Int32),
    (b'K', Number::Int64),
    (b'E', Number::Float32),
    (b'D', Number::Float64),
    (b'C', Number::Complex64),
    (b'M', Number::Complex128),
];

/// The type of a field's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::fits) enum Code {
    Logical,
    Bit,
    Character,
    /// Big-endian.
    Number(Number),
}

impl Code {
    fn of(letter: u8) -> Option<Self> {
        match letter {
            b'L' => Some(Self::Logical),
            b'X' => Some(Self::Bit),
            b'A' => Some(Self::Character),
            _ => LETTERS.iter().find(|entry| entry.0 == letter).map(|entry| Self::Number(entry.1)),
        }
    }

    /// Its letter in `TFORMn`.
    pub fn letter(self) -> char {
        let letters = (b'A'..=b'Z').filter(|&letter| Self::of(letter) == Some(self));
        letters.map(char::from).next().unwrap_or('?')
    }

    /// The bytes that `count` elements take, saturating.
    pub fn size(self, count: u64) -> u64 {
        match self {
            Self::Bit => count.div_ceil(8),
            Self::Logical | Self::Character => count,
            Self::Number(number) => count.saturating_mul(number.size() as u64),
        }
    }
}

/// What one `TFORMn` declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::fits) struct Field {
    /// `TTYPEn`, unless it is missing or empty.
    pub name: Option<String>,
    pub code: Code,
    /// The elements in each row. For a variable-length array, the descriptors: 0 or 1.
    pub repeat: u64,
    /// For a variable-length array, the bytes of a descriptor: 8 for `P` and 16 for `Q`.
    pub descriptor: Option<usize>,
    /// Its bytes within a row.
    pub place: Range<usize>,
}

impl Field {
    /// The field of `form` that starts `offset` bytes into a row.
    pub fn parse(form: &str, offset: usize) -> Option<Self> {
        let form = form.trim().to_ascii_uppercase();
        let (digits, letters) = form.split_at(form.find(|c: char| !c.is_ascii_digit())?);
        // Some writers spell text as in an ASCII table: `A10`.
        let width = letters.strip_prefix('A').and_then(|width| width.parse().ok());
        let repeat = if digits.is_empty() { width.unwrap_or(1) } else { digits.parse().ok()? };
        let (descriptor, code) = match *letters.as_bytes() {
            [b'P', letter, ..] if repeat <= 1 => (Some(8), Code::of(letter)?),
            [b'Q', letter, ..] if repeat <= 1 => (Some(16), Code::of(letter)?),
            [letter, ..] => (None, Code::of(letter)?),
            [] => return None,
        };
        let size = descriptor.map_or(code.size(repeat), |size| size as u64 * repeat);
        let place = offset..offset.checked_add(size.try_into().ok()?)?;
        Some(Self { name: None, code, repeat, descriptor, place })
    }

    /// Its bytes in `row`, which must be a whole row.
    pub fn cell<'a>(&self, row: &'a [u8]) -> &'a [u8] {
        &row[self.place.clone()]
    }
}

/// A variable-length array that lies within its heap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::fits) struct Span {
    /// Its elements.
    pub count: u64,
    /// Its bytes, counted from the start of the HDU's data.
    pub bytes: Range<u64>,
}

/// A binary table whose fields fit its rows, and whose rows and heap fit its data.
///
/// Row `n` is the `row_size` bytes from `n * row_size` on. Offsets count from the start of the data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::fits) struct BinaryTable {
    pub rows: u64,
    pub row_size: usize,
    pub heap: Range<u64>,
    pub fields: Vec<Field>,
}

impl BinaryTable {
    pub fn of(header: &Header, structure: &Structure) -> Result<Self> {
        let (rows, row_size) = rows_of(structure)?;
        let index = header.index();
        let get = |keyword: &str| index.get(keyword).map(|card| &card.value);
        let (mut fields, mut offset) = (Vec::new(), 0);
        for number in 1..=field_count(header)? {
            let keyword = format!("TFORM{number}");
            let field = match get(&keyword) {
                Some(Value::Text(form)) => Field::parse(form, offset),
                _ => None,
            };
            let field = field.ok_or_else(|| unusable(&keyword, get(&keyword), "a format"))?;
            offset = field.place.end;
            if offset > row_size {
                let cause = format_args!("{keyword} ends at byte {offset} of rows of {row_size}");
                return Err(ErrorKind::Schema.because(cause));
            }
            fields.push(Field { name: label(get(&format!("TTYPE{number}"))), ..field });
        }
        let end = rows * row_size as u64;
        let start = match get("THEAP") {
            // Without a heap, writers leave any value here.
            _ if end == structure.size => Some(end),
            None | Some(Value::Integer(0)) => Some(end),
            Some(&Value::Integer(start)) => start.try_into().ok(),
            Some(_) => None,
        };
        let start = start.filter(|start| (end..=structure.size).contains(start));
        let start = start.ok_or_else(|| unusable("THEAP", get("THEAP"), "past the rows"))?;
        Ok(Self { rows, row_size, heap: start..structure.size, fields })
    }

    /// The first field of this name, in any case.
    pub fn field(&self, name: &str) -> Option<&Field> {
        let is_named = |own: &String| own.eq_ignore_ascii_case(name);
        self.fields.iter().find(|field| field.name.as_ref().is_some_and(is_named))
    }

    /// The variable-length array that `field` has in `row`, which must be a whole row.
    pub fn span(&self, field: &Field, row: &[u8]) -> Result<Span> {
        if field.descriptor.is_none() {
            return Err(ErrorKind::Schema.because("the column has no variable-length arrays"));
        }
        let cell = field.cell(row);
        let unsigned = |bytes: &[u8]| bytes.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let (count, offset) = cell.split_at(cell.len() / 2);
        let (count, offset) = (unsigned(count), unsigned(offset));
        // The offset of an empty array is undefined.
        let start = self.heap.start.saturating_add(if count == 0 { 0 } else { offset });
        let end = start.saturating_add(field.code.size(count));
        if end > self.heap.end {
            return Err(ErrorKind::Schema.because(format_args!(
                "an array of {count} elements at offset {offset} leaves the heap of {} bytes",
                self.heap.end - self.heap.start
            )));
        }
        Ok(Span { count, bytes: start..end })
    }
}

/// The number of rows of either kind of table, and the bytes of each.
pub(super) fn rows_of(structure: &Structure) -> Result<(u64, usize)> {
    match structure.shape[..] {
        [rows, row_size]
            if structure.raw == Number::Uint8
                && structure.size < u64::MAX
                && rows.saturating_mul(row_size) <= structure.size =>
        {
            Ok((rows, row_size as usize))
        }
        _ => Err(ErrorKind::Schema.because("a table must have BITPIX 8, NAXIS 2 and GCOUNT 1")),
    }
}

pub(super) fn field_count(header: &Header) -> Result<usize> {
    match header.get("TFIELDS") {
        Some(&Value::Integer(count)) if (0..=MAX_FIELDS as i128).contains(&count) => {
            Ok(count as usize)
        }
        other => Err(unusable("TFIELDS", other, "from 0 to 999")),
    }
}

/// A name or a unit, unless it is missing or empty.
pub(super) fn label(value: Option<&Value>) -> Option<String> {
    match value? {
        Value::Text(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
    .filter(|text| !text.is_empty())
}
