//! The bytes of a table, and what only a pass over them can tell.

use std::ops::Range;
use std::sync::Arc;

use super::coding::{Conversion, unpadded};
use super::layout::{Declared, Layout};
use crate::fits::scan::Hdu;
use crate::fits::trimmed;
use crate::fits::value::printable;
use crate::ndarray::element_count;
use crate::storage::Source;
use crate::table::evict_behind;
use crate::{ErrorKind, Result, parallel};

/// The bytes of rows that are worked on at a time.
const BATCH: usize = 256 << 10;
/// How many times its stored size, and how many bytes more, a table's values may come to.
/// Overlapping fields and arrays can stand for any amount.
const MOST_GROWTH: (u64, u64) = (64, 256 << 20);

pub(super) struct Stored {
    pub layout: Layout,
    pub data: Source,
}

/// What the elements of one column turn out to be.
#[derive(Clone, Debug, Default)]
pub(super) struct Findings {
    pub has_nulls: bool,
    /// Whether some text has other padding than zeros.
    pub has_padding: bool,
    /// For variable-length arrays: whether the length of one does not suit `TDIMn`.
    pub has_odd_length: bool,
    /// For variable-length arrays: their elements up to the end of each of [`Stored::batches`].
    pub ends: Vec<u64>,
}

impl Findings {
    pub fn elements(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }
}

impl Stored {
    pub fn of(hdu: &Hdu) -> Result<Arc<Self>> {
        Ok(Self { layout: Layout::of(&hdu.header, &hdu.structure)?, data: hdu.data.clone() }.into())
    }

    /// The rows of a batch.
    pub fn step(&self) -> u64 {
        (BATCH / self.layout.table.row_size.max(16)).max(1) as u64
    }

    /// `rows` in batches.
    pub fn batches(&self, rows: Range<u64>) -> impl Iterator<Item = Range<u64>> + Send + use<> {
        let (step, end) = (self.step(), rows.end);
        rows.step_by(step as usize).map(move |first| first..end.min(first + step))
    }

    pub fn bytes_of(&self, rows: Range<u64>) -> Source {
        let size = self.layout.table.row_size as u64;
        self.data.slice(rows.start * size..rows.end * size)
    }

    /// Lends `work` the bytes of each of `rows`.
    pub fn each_row(
        &self,
        rows: Range<u64>,
        mut work: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let size = self.layout.table.row_size;
        self.bytes_of(rows.clone()).with_bytes(|bytes| {
            rows.clone()
                .enumerate()
                .try_for_each(|(at, row)| work(row, &bytes[at * size..][..size]))
        })
    }

    /// Checks that every element has a value, and that the values come to a size within reason.
    /// Unless it is `thorough`, text is taken to have padding, and a `TNULLn` to be in use.
    pub fn survey(&self, is_thorough: bool) -> Result<Vec<Findings>> {
        let Layout { table, columns } = &self.layout;
        let mut size = self.checked_size()?;
        let is_text = |column: &Declared| column.coding.conversion == Conversion::Text;
        let is_open = |column: &Declared| {
            column.ragged.is_some()
                || column.coding.has_own_null()
                || is_thorough && (is_text(column) || column.coding.null.is_some())
        };
        let start = |column: &Declared| Findings {
            has_nulls: column.coding.null.is_some() && (!is_thorough || column.ragged.is_some()),
            has_padding: is_text(column) && (!is_thorough || column.coding.width == 0),
            ..Findings::default()
        };
        let mut all = Vec::from_iter(columns.iter().map(start));
        let open = Vec::from_iter((0..columns.len()).filter(|&place| is_open(&columns[place])));
        let look = |rows: Range<u64>| {
            let found = open.iter().map(|&place| self.look(&columns[place], rows.clone()));
            let found = found.collect::<Result<Vec<_>>>();
            self.release(&rows);
            found
        };
        let rows = 0..if open.is_empty() { 0 } else { table.rows };
        parallel::in_order(self.batches(rows), look, |found| {
            for (&place, found) in open.iter().zip(found) {
                let (all, each) = (&mut all[place], columns[place].coding.size() as u64);
                all.has_nulls |= found.has_nulls;
                all.has_padding |= found.has_padding;
                all.has_odd_length |= found.has_odd_length;
                all.ends
                    .extend(found.ends.first().map(|&more| all.elements().saturating_add(more)));
                size = size.saturating_add(found.elements().saturating_mul(each));
            }
            self.check_growth(size)
        })?;
        Ok(all)
    }

    /// Lets go of the pages that a pass has left behind, once it is at `rows`.
    pub fn release(&self, rows: &Range<u64>) {
        let size = self.layout.table.row_size as u64;
        evict_behind(&self.data, rows.start * size..rows.end * size);
    }

    /// The size of the values outside the heap, if that is within reason.
    pub fn checked_size(&self) -> Result<u64> {
        let cell = |column: &Declared| match column.ragged {
            Some(_) => size_of::<i64>() as u64,
            None => element_count(&column.shape).saturating_mul(column.coding.size() as u64).max(1),
        };
        let row = self.layout.columns.iter().map(cell).fold(0, u64::saturating_add);
        let size = row.saturating_mul(self.layout.table.rows);
        self.check_growth(size).map(|()| size)
    }

    fn check_growth(&self, size: u64) -> Result<()> {
        let (factor, allowance) = MOST_GROWTH;
        if size <= self.data.len().saturating_mul(factor).saturating_add(allowance) {
            return Ok(());
        }
        let cause = format_args!("its values come to over {factor} times its stored size");
        Err(ErrorKind::OverLimit.because(cause))
    }

    fn look(&self, column: &Declared, rows: Range<u64>) -> Result<Findings> {
        let (coding, count) = (&column.coding, element_count(&column.shape));
        let (mut found, mut total, mut value) = (Findings::default(), 0u64, [0; 8]);
        self.each_row(rows, |number, row| {
            let locate = |error: crate::Error| {
                error.at(format_args!("column {:?}, row {number}", column.heading.name))
            };
            if let Some(field) = &column.ragged {
                let span = self.layout.table.span(field, row).map_err(locate)?;
                total = total.saturating_add(span.count);
                self.check_growth(total)?;
                found.has_odd_length |= span.count % count != 0;
                if coding.has_own_null() && !found.has_nulls {
                    found.has_nulls = self.data.slice(span.bytes).with_bytes(has_undefined)?;
                }
                return Ok(());
            }
            let elements = row[column.place.clone()].chunks_exact(coding.width.max(1));
            for element in elements.take(count as usize) {
                found.has_nulls |= coding.is_null(element);
                if coding.conversion == Conversion::Text {
                    let padding = &element[unpadded(element).len()..];
                    found.has_padding |= padding.iter().any(|&byte| byte != 0);
                } else if !coding.decode(element, &mut value[..coding.size()]) {
                    let text = printable(trimmed(element).trim_start());
                    let cause = format_args!("{text:?} is no number, and no TNULLn says so");
                    return Err(locate(ErrorKind::Schema.because(cause)));
                }
            }
            Ok(())
        })?;
        found.ends.extend(column.ragged.as_ref().map(|_| total));
        Ok(found)
    }
}

/// Whether logicals in the heap have a null. Older versions of astropy wrote 0 and 1 there.
fn has_undefined(logicals: &[u8]) -> Result<bool> {
    Ok(logicals.contains(&0) && logicals.iter().any(|&byte| byte > 1))
}
