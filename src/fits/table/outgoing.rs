//! A column on its way to FITS: which coding holds its values exactly, and its stored bytes.

use super::BATCH;
use super::binary::Code;
use super::coding::{Coding, Conversion};
use super::digest::values_and_flags;
use crate::fits::encoding::Encoding;
use crate::ndarray::{Array, ByteOrder, Datatype, Form, Number, element_count};
use crate::table::{Column, Table};
use crate::{ErrorKind, Result, parallel};

pub(super) struct Outgoing {
    /// Of a ragged column, the values of all rows, each as a row of its own.
    pub flat: Column,
    pub ragged: Option<Ragged>,
    pub coding: Coding,
    /// The codings to try if that one fails, last first.
    fallbacks: Vec<Coding>,
    /// Whether some text has characters beyond ASCII.
    pub is_unicode: bool,
}

pub(super) struct Ragged {
    pub column: Column,
    /// The offset of its first row.
    pub start: u64,
    /// The most values that a row has.
    pub longest: u64,
}

/// Why a coding does not hold a batch of values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Misfit {
    Values,
    /// Text beyond ASCII takes this many bytes.
    Width(usize),
}

impl Ragged {
    fn of(column: &Column) -> Result<Self> {
        const STEP: u64 = BATCH / 8;
        let (rows, mut longest) = (column.length()?, 0);
        column.offsets.as_ref().map_or(Ok(()), Array::check_repeats)?;
        for first in (0..rows).step_by(STEP as usize) {
            let bounds = column.bounds(first, STEP.min(rows - first))?;
            longest = bounds.windows(2).map(|row| row[1] - row[0]).fold(longest, u64::max);
        }
        Ok(Self { column: column.clone(), start: column.bounds(0, 0)?[0], longest })
    }
}

/// The usual coding of a type; for a mask, then with a `TNULLn` near either end, then a wider one.
fn codings(number: Number, is_masked: bool) -> Vec<Coding> {
    let plain = Coding::plain(if number == Number::Float16 { Number::Float32 } else { number });
    if !number.is_integer() || !is_masked {
        return vec![plain];
    }
    let range = |number| Encoding::plain(number).raw_range().into_inner();
    let (low, high) = range(number);
    let ends = (0..3).flat_map(|step| [low + step, high - step]);
    let own = ends.map(|null| plain.clone().with_null(null));
    let mut wider = [Number::Int16, Number::Int32, Number::Int64].into_iter();
    let wider = wider.find(|wider| wider.size() > number.size());
    let wider = wider.map(|wider| Coding::plain(wider).with_null(range(wider).0));
    // Readers disagree on whether `TZEROn` applies to `TNULLn`, so no column gets both needlessly.
    let is_disputed = plain.conversion == Conversion::Shift && wider.is_some();
    [plain.clone()].into_iter().chain(own.filter(|_| !is_disputed)).chain(wider).collect()
}

impl Outgoing {
    /// `declared` is the coding that the header has for the column, which stays if it can.
    pub fn new(column: &Column, declared: Option<&Coding>) -> Result<Self> {
        // Damage shows as an edit, and the output would hide it.
        column.offsets.iter().chain([&column.values]).try_for_each(Array::expect_intact)?;
        let ragged = column.offsets.as_ref().map(|_| Ragged::of(column)).transpose()?;
        let values = column.rows(0, column.length()?)?;
        values.reader()?.check()?;
        values.check_repeats()?;
        let is_masked = values.mask.is_some();
        let mut codings = match values.form.datatype {
            _ if ragged.is_some() && column.is_text() && !column.has_ragged_strings() => {
                let cause = "FITS has no variable-length arrays of strings, only of characters";
                return Err(ErrorKind::Conversion.because(cause));
            }
            Datatype::Number(number) => codings(number, is_masked),
            Datatype::Ascii(width) | Datatype::Ucs4(width) => vec![Coding::text(width as usize)],
            Datatype::Record(_) => return Err(ErrorKind::Conversion.because("it holds records")),
        };
        let may_stay = |declared: &&Coding| match declared.code {
            Code::Character => false,
            Code::Bit if is_masked || ragged.is_some() => false,
            _ => declared.physical == codings[0].physical,
        };
        codings.splice(..0, declared.filter(may_stay).cloned());
        codings.reverse();
        let flat = Column { heading: column.heading.clone(), values, offsets: None };
        let coding = codings.pop().expect("each type has a coding");
        Ok(Self { flat, ragged, coding, fallbacks: codings, is_unicode: false })
    }

    /// The axes of one row of `flat`.
    pub fn shape(&self) -> &[u64] {
        &self.flat.values.form.shape[1..]
    }

    /// The repeat count in `TFORMn` for one row of `flat`.
    pub fn repeat(&self) -> u64 {
        let width = if self.flat.is_text() { self.coding.width } else { 1 };
        element_count(self.shape()).saturating_mul(width as u64)
    }

    /// The stored bytes of one row of `flat`.
    pub fn cell_size(&self) -> u64 {
        self.coding.code.size(self.repeat())
    }

    fn may_fail(&self) -> bool {
        let Array { form, mask, .. } = &self.flat.values;
        match form.datatype {
            _ if form.packed_size() == 0 => false,
            Datatype::Number(number) if number.is_integer() => {
                mask.is_some() || self.coding.null.is_some()
            }
            Datatype::Ucs4(_) => true,
            _ => matches!(self.coding.conversion, Conversion::Scale(..)),
        }
    }

    /// Gives each of `columns`, whose `flat` are of one length, the first coding that holds its
    /// values. They share their passes, as they may share their rows.
    pub fn settle(mut columns: Vec<&mut Self>) -> Result<()> {
        columns.retain(|column| column.may_fail());
        while !columns.is_empty() {
            let table = Table::new(columns.iter().map(|column| column.flat.clone()).collect())?;
            let work = |(first, count)| {
                columns.iter().map(|column| column.misfit(first, count)).collect::<Result<Vec<_>>>()
            };
            let mut worst = vec![None; columns.len()];
            parallel::in_order(table.batches(BATCH), work, |misfits| {
                worst.iter_mut().zip(misfits).for_each(|(worst, next)| *worst = next.max(*worst));
                Ok(())
            })?;
            let mut open = Vec::new();
            for (column, misfit) in columns.into_iter().zip(worst) {
                let refuse = |cause| column.flat.locate(ErrorKind::Conversion.because(cause));
                match misfit {
                    None => {}
                    Some(Misfit::Width(_)) if column.ragged.is_some() => {
                        return Err(refuse("FITS characters are ASCII"));
                    }
                    Some(Misfit::Width(width)) => {
                        column.coding = Coding::text(width.max(column.coding.width));
                        column.is_unicode = true;
                    }
                    Some(Misfit::Values) => {
                        let cause = "the masked values need one for TNULLn, but the others use \
                                     those at both ends of the 64-bit range";
                        column.coding = column.fallbacks.pop().ok_or_else(|| refuse(cause))?;
                        open.push(column);
                    }
                }
            }
            columns = open;
        }
        Ok(())
    }

    fn misfit(&self, first: u64, count: u64) -> Result<Option<Misfit>> {
        if !self.flat.is_text() {
            return Ok(self.numbers(first, count)?.is_none().then_some(Misfit::Values));
        }
        let mut widest = None;
        self.flat.visit_text(first, count, |text| {
            widest = widest.max(text.filter(|text| !text.is_ascii()).map(str::len));
            Ok(())
        })?;
        Ok(widest.map(Misfit::Width))
    }

    fn numbers(&self, first: u64, count: u64) -> Result<Option<Vec<u8>>> {
        let rows = self.flat.rows(first, count)?;
        let (mut values, flags) = values_and_flags(&rows)?;
        if let Datatype::Number(wider) = self.coding.physical
            && self.coding.physical != rows.form.datatype
        {
            values = rows.reader()?.all(Some(wider))?.to_vec()?.0;
        }
        let form = Form::packed(self.coding.physical.clone(), []);
        Form { byteorder: ByteOrder::Big, ..form }.swap_bytes(&mut values);
        Ok(self.coding.encode(values, &flags))
    }

    /// The stored bytes of `count` rows of `flat` from `first` on.
    pub fn cells(&self, first: u64, count: u64) -> Result<Vec<u8>> {
        let changed =
            || self.flat.locate(ErrorKind::Schema.because("it changed while it was read"));
        let (width, mut cells) = (self.coding.width, Vec::new());
        match self.flat.values.form.datatype {
            _ if self.cell_size() == 0 => {}
            Datatype::Ascii(_) => cells = values_and_flags(&self.flat.rows(first, count)?)?.0,
            Datatype::Ucs4(_) => self.flat.visit_text(first, count, |text| {
                let text = Some(text.unwrap_or_default()).filter(|text| text.len() <= width);
                let end = cells.len() + width;
                cells.extend(text.ok_or_else(changed)?.as_bytes());
                cells.resize(end, 0);
                Ok(())
            })?,
            _ => cells = self.numbers(first, count)?.ok_or_else(changed)?,
        }
        if self.coding.code != Code::Bit {
            return Ok(cells);
        }
        let bytes = cells.chunks(self.repeat().max(1) as usize).flat_map(|row| row.chunks(8));
        let pack = |bits: &[u8]| {
            bits.iter()
                .zip((0..8).rev())
                .fold(0, |byte, (&bit, at)| byte | u8::from(bit != 0) << at)
        };
        Ok(bytes.map(pack).collect())
    }
}
