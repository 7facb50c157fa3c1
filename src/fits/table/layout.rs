//! The columns that the header of either kind of table declares.

use std::ops::Range;

use super::binary::{BinaryTable, Code, Field, field_count, label, rows_of};
use super::coding::{Coding, Conversion, Meaning};
use super::decimal::Spelling;
use crate::fits::header::Header;
use crate::fits::structure::{Kind, Structure};
use crate::fits::value::{Value, unusable};
use crate::ndarray::{MAX_DIMENSIONS, element_count};
use crate::table::{Heading, column_keys};
use crate::{ErrorKind, Result};

/// One column, as its keywords describe it.
#[derive(Clone, Debug)]
pub(super) struct Declared {
    pub heading: Heading,
    pub coding: Coding,
    /// The axes of the value in one row. For a variable-length array, those after its first.
    pub shape: Vec<u64>,
    /// Its bytes within a row.
    pub place: Range<usize>,
    /// For a variable-length array, its descriptor.
    pub ragged: Option<Field>,
}

/// A table whose columns all lie within its data.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    /// That of an ASCII table has neither fields nor a heap.
    pub table: BinaryTable,
    pub columns: Vec<Declared>,
}

/// The name by which each column of `header` is known in the tree.
pub(super) fn keys(header: &Header) -> Result<Vec<String>> {
    let index = header.index();
    let name = |number| label(index.get(&format!("TTYPE{number}")[..]).map(|card| &card.value));
    let names = Vec::from_iter((1..=field_count(header)?).map(name));
    Ok(column_keys(&Vec::from_iter(names.iter().map(Option::as_deref))))
}

impl Layout {
    pub fn of(header: &Header, structure: &Structure) -> Result<Self> {
        let is_ascii = structure.kind == Kind::AsciiTable;
        let table = if is_ascii {
            let (rows, row_size) = rows_of(structure)?;
            BinaryTable { rows, row_size, heap: 0..0, fields: Vec::new() }
        } else {
            BinaryTable::of(header, structure)?
        };
        let (index, mut columns) = (header.index(), Vec::new());
        for (name, number) in keys(header)?.into_iter().zip(1..) {
            let get = |stem| index.get(&format!("{stem}{number}")[..]).map(|card| &card.value);
            let keywords = Keywords { number, get: &get };
            let (unit, description) = (label(get("TUNIT")), label(get("TCOMM")));
            let heading = Heading { name, unit, description, time: None };
            columns.push(match is_ascii {
                true => keywords.ascii(heading, table.row_size)?,
                false => keywords.binary(heading, &table.fields[number - 1])?,
            });
        }
        Ok(Self { table, columns })
    }
}

/// The keywords of the column with this number.
struct Keywords<'a> {
    number: usize,
    get: &'a dyn Fn(&'static str) -> Option<&'a Value>,
}

impl<'a> Keywords<'a> {
    fn unusable(&self, stem: &'static str, wanted: &str) -> crate::Error {
        unusable(&format!("{stem}{}", self.number), (self.get)(stem), wanted)
    }

    fn coding(&self, make: impl FnOnce(Meaning<'a>) -> Option<Coding>) -> Result<Coding> {
        let [scale, zero, null] = ["TSCAL", "TZERO", "TNULL"].map(self.get);
        make(Meaning { scale, zero, null }).ok_or_else(|| {
            ErrorKind::Schema
                .because(format_args!("TSCAL{0} or TZERO{0} is no number", self.number))
        })
    }

    /// `TDIMn`, slowest axis first.
    fn dimensions(&self) -> Option<Vec<u64>> {
        let text = label((self.get)("TDIM"))?;
        let axes = text.trim().strip_prefix('(')?.strip_suffix(')')?.rsplit(',');
        let axes = axes.map(|length| length.trim().parse().ok()).collect::<Option<Vec<u64>>>()?;
        (axes.len() < MAX_DIMENSIONS && !axes.contains(&0)).then_some(axes)
    }

    fn binary(&self, heading: Heading, field: &Field) -> Result<Declared> {
        let Field { code, repeat, .. } = *field;
        let (is_text, place) = (code == Code::Character, field.place.clone());
        if field.descriptor.is_some() {
            let mut coding = self.coding(|meaning| Coding::binary(code, 1, meaning))?;
            if is_text {
                // Each character is a value of its own, so a space is no padding.
                coding.conversion = Conversion::Same;
            }
            let axes = self.dimensions().filter(|_| !is_text);
            let shape = axes.map_or(Vec::new(), |axes| axes[1..].into());
            return Ok(Declared { heading, coding, shape, place, ragged: Some(field.clone()) });
        }
        // As in astropy, a `TDIMn` that asks for more elements than there are is ignored.
        let axes = self.dimensions().filter(|axes| element_count(axes) <= repeat);
        let is_single = repeat == 1 && !is_text && code != Code::Bit;
        let mut shape = axes.unwrap_or_else(|| if is_single { Vec::new() } else { vec![repeat] });
        let width = if is_text { shape.pop().unwrap_or(0) } else { 0 };
        let coding = self.coding(|meaning| Coding::binary(code, width as usize, meaning))?;
        Ok(Declared { heading, coding, shape, place, ragged: None })
    }

    fn ascii(&self, heading: Heading, row_size: usize) -> Result<Declared> {
        let form = label((self.get)("TFORM")).and_then(|form| Spelling::parse(&form));
        let (spelling, width) = form.ok_or_else(|| self.unusable("TFORM", "a format"))?;
        let start = match (self.get)("TBCOL") {
            Some(&Value::Integer(first @ 1..)) if first <= row_size as i128 => first as usize - 1,
            _ => return Err(self.unusable("TBCOL", "within a row")),
        };
        // Writers let the last field overhang its row.
        let width = width.min(row_size - start);
        let coding = self.coding(|meaning| Coding::ascii(spelling, width, meaning))?;
        Ok(Declared {
            heading,
            coding,
            shape: Vec::new(),
            place: start..start + width,
            ragged: None,
        })
    }
}
