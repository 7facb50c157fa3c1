//! One column: what it is called and measured in, and the values of its rows.

use crate::ndarray::{Array, Datatype, Slice, element_count};
use crate::{Error, ErrorKind, Result};

/// All that describes a column but its values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Heading {
    /// A part of a compound column, such as a sky coordinate, is called `whole.part`.
    pub name: String,
    /// The unit as the file spells it.
    pub unit: Option<String>,
    /// Free text.
    pub description: Option<String>,
    /// For a column of times, how to read them.
    pub time: Option<TimeFormat>,
}

/// How the values of a column stand for instants.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TimeFormat {
    /// Such as `mjd`. Text such as `2020-01-31T12:00:00` needs none.
    pub format: Option<String>,
    /// Such as `tdb`; `None` stands for the format's own scale.
    pub scale: Option<String>,
}

/// A column of a [`Table`](super::Table). Clones share the bytes.
#[derive(Clone, Debug)]
pub struct Column {
    /// Its name, unit and description.
    pub heading: Heading,
    /// The values, with their mask. The first axis counts the rows, unless the column is ragged.
    pub values: Array,
    /// In a ragged column, row `n` has the values from `offsets[n]` up to `offsets[n + 1]`.
    pub offsets: Option<Array>,
}

impl Column {
    /// A column with a row for each index of the first axis of `values`.
    pub fn new(name: impl Into<String>, values: Array) -> Self {
        Self { heading: Heading { name: name.into(), ..Heading::default() }, values, offsets: None }
    }

    /// Puts the column's name before an error's message.
    pub fn locate(&self, error: Error) -> Error {
        error.at(format_args!("column {:?}", self.heading.name))
    }

    /// The number of rows.
    pub fn length(&self) -> Result<u64> {
        let refuse = |cause| Err(self.locate(ErrorKind::Schema.because(cause)));
        let Some(&length) = self.values.form.shape.first() else {
            return refuse("it is a single value, not an array");
        };
        let Some(offsets) = &self.offsets else { return Ok(length) };
        match (&offsets.form.datatype, &offsets.form.shape[..]) {
            (Datatype::Number(number), &[count]) if number.is_integer() && count > 0 => {
                Ok(count - 1)
            }
            _ => refuse("`offsets` must be a list of integers, one more than there are rows"),
        }
    }

    /// Whether the values are text.
    pub fn is_text(&self) -> bool {
        matches!(self.values.form.datatype, Datatype::Ascii(_) | Datatype::Ucs4(_))
    }

    /// Whether it is ragged and has single characters, so that each row spells one string.
    pub fn has_ragged_strings(&self) -> bool {
        let form = &self.values.form;
        self.offsets.is_some()
            && form.shape.len() == 1
            && matches!(form.datatype, Datatype::Ascii(1) | Datatype::Ucs4(1))
    }

    fn check_rows(&self, first: u64, count: u64) -> Result<()> {
        let length = self.length()?;
        if first.checked_add(count).is_some_and(|end| end <= length) {
            return Ok(());
        }
        let cause = format_args!("{count} rows from row {first} on leave its {length} rows");
        Err(self.locate(ErrorKind::OutOfBounds.because(cause)))
    }

    /// Where each of `count` rows from `first` on starts along the first axis of `values`, and
    /// where the last one ends.
    pub fn bounds(&self, first: u64, count: u64) -> Result<Vec<u64>> {
        self.check_rows(first, count)?;
        let Some(offsets) = &self.offsets else { return Ok((first..=first + count).collect()) };
        let bounds = offsets.read_tile::<i64>(&[first], &[count + 1]);
        let bounds = bounds.map_err(|error| self.locate(error))?;
        let held = self.values.form.shape[0];
        if bounds[0] < 0 || !bounds.is_sorted() || bounds[count as usize] as u64 > held {
            let cause = format_args!("`offsets` must rise, and stay within the {held} values");
            return Err(self.locate(ErrorKind::Schema.because(cause)));
        }
        Ok(bytemuck::cast_vec(bounds))
    }

    /// The view of the values of `count` rows from `first` on. Those of a ragged column follow
    /// each other.
    pub fn rows(&self, first: u64, count: u64) -> Result<Array> {
        self.check_rows(first, count)?;
        if self.offsets.is_none() {
            return self.values.slice(&[Slice::run(first, count)]);
        }
        let (start, end) = (self.bounds(first, 0)?[0], self.bounds(first + count, 0)?[0]);
        let falling = || self.locate(ErrorKind::Schema.because("`offsets` must rise"));
        self.values.slice(&[Slice::run(start, end.checked_sub(start).ok_or_else(falling)?)])
    }

    /// The view of one row: an array without axes if the column has a single value in each.
    pub fn row(&self, index: u64) -> Result<Array> {
        let row = self.rows(index, 1)?;
        if self.offsets.is_some() { Ok(row) } else { row.reshape(&row.form.shape[1..]) }
    }

    /// Passes on each string of `count` rows from `first` on, or `None` for one that is masked.
    ///
    /// `ascii` bytes are taken as UTF-8, and what is no character becomes U+FFFD.
    pub fn visit_text(
        &self,
        first: u64,
        count: u64,
        mut take: impl FnMut(Option<&str>) -> Result<()>,
    ) -> Result<()> {
        if !self.is_text() {
            return Err(self.locate(ErrorKind::Conversion.because("it does not hold text")));
        }
        let part = self.rows(first, count)?;
        part.check_repeats()?;
        let (bytes, size) = (part.read_bytes()?, part.form.datatype.size() as usize);
        let missing = part.mask_array()?.map(|mask| mask.read::<u8>()).transpose()?;
        let mut string = |start: usize, end: usize| {
            let flags = missing.as_ref().map_or(&[][..], |flags| &flags[start..end]);
            if flags.first().is_some_and(|&flag| flag != 0) {
                return take(None);
            }
            take(Some(&decode(&part.form.datatype, &bytes[start * size..end * size])))
        };
        if !self.has_ragged_strings() {
            return (0..element_count(&part.form.shape) as usize)
                .try_for_each(|n| string(n, n + 1));
        }
        let bounds = self.bounds(first, count)?;
        let at = |bound: u64| (bound - bounds[0]) as usize;
        bounds.windows(2).try_for_each(|row| string(at(row[0]), at(row[1])))
    }
}

/// Text in the host's byte order, without its padding.
fn decode<'a>(datatype: &Datatype, bytes: &'a [u8]) -> std::borrow::Cow<'a, str> {
    if let Datatype::Ascii(_) = datatype {
        let end = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        return String::from_utf8_lossy(&bytes[..end]);
    }
    let units = bytes.as_chunks().0.iter().map(|&unit| char::from_u32(u32::from_ne_bytes(unit)));
    let mut text: String = units.map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
    text.truncate(text.trim_end_matches('\0').len());
    text.into()
}
