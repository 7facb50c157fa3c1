//! Physical values, masks and offsets as bytes that are computed when they are read.

use std::ops::Range;
use std::sync::Arc;

use super::binary::Field;
use super::coding::{Coding, Conversion};
use super::stored::Stored;
use crate::storage::{RangeReader, Request, Source};
use crate::table::evict_behind;
use crate::{ErrorKind, Result, parallel};

/// What is made of stored elements.
#[derive(Clone)]
pub(super) enum Product {
    Values(Coding),
    /// A byte for each element, which is 1 if it is missing.
    Flags(Coding),
}

impl Product {
    /// The bytes that one element gives.
    pub fn size(&self) -> usize {
        if let Self::Values(coding) = self { coding.size() } else { 1 }
    }

    #[inline]
    fn make(&self, stored: &[u8], out: &mut [u8]) {
        match self {
            Self::Values(coding) => _ = coding.decode(stored, out),
            Self::Flags(coding) => coding.flag(stored, out),
        }
    }

    /// Fills `out` with the bytes from `offset` on of what the elements in `stored` give.
    fn make_part(&self, stored: &Source, offset: u64, out: &mut [u8]) -> Result<()> {
        let (Self::Values(coding) | Self::Flags(coding)) = self;
        let size = if coding.conversion == Conversion::Bits { 8 } else { self.size() as u64 };
        let (first, end) = (offset / size, (offset + out.len() as u64).div_ceil(size));
        let width = coding.width as u64;
        stored.slice(first * width..end * width).with_bytes(|stored| {
            let whole = ((end - first) * size) as usize;
            if whole == out.len() {
                self.make(stored, out);
            } else {
                let mut made = vec![0; whole];
                self.make(stored, &mut made);
                out.copy_from_slice(&made[(offset % size) as usize..][..out.len()]);
            }
            Ok(())
        })
    }
}

/// One field of a computed row.
pub(super) struct Part {
    pub product: Product,
    /// Its bytes in a stored row.
    pub from: Range<usize>,
    /// Its bytes in a computed row.
    pub to: Range<usize>,
}

/// A row of `parts` for each stored row.
pub(super) struct Rows {
    pub stored: Arc<Stored>,
    pub parts: Vec<Part>,
}

impl Rows {
    pub fn new(stored: &Arc<Stored>) -> Self {
        Self { stored: stored.clone(), parts: Vec::new() }
    }

    pub fn row_size(&self) -> usize {
        self.parts.last().map_or(0, |last| last.to.end)
    }

    /// Appends a field of `count` elements.
    pub fn push(&mut self, product: Product, from: Range<usize>, count: u64) {
        let start = self.row_size();
        let to = start..start + count as usize * product.size();
        self.parts.push(Part { product, from, to });
    }

    /// Fills `out` from `offset` on in one row. Rows can be too long to compute whole for that.
    fn within_row(&self, row: u64, offset: usize, out: &mut [u8]) -> Result<()> {
        let stored = self.stored.bytes_of(row..row + 1);
        for Part { product, from, to } in &self.parts {
            let (start, end) = (to.start.max(offset), to.end.min(offset + out.len()));
            if start < end {
                let cell = stored.slice(from.start as u64..from.end as u64);
                let out = &mut out[start - offset..end - offset];
                product.make_part(&cell, (start - to.start) as u64, out)?;
            }
        }
        Ok(())
    }

    fn whole_rows(&self, first: u64, out: &mut [u8]) -> Result<()> {
        let (stored, size) = (&self.stored, self.row_size());
        let rows = first..first + (out.len() / size) as u64;
        let batches = stored.batches(rows).zip(out.chunks_mut(stored.step() as usize * size));
        parallel::for_each(batches, |(rows, out)| {
            stored.each_row(rows.clone(), |number, row| {
                let out = &mut out[(number - rows.start) as usize * size..];
                for Part { product, from, to } in &self.parts {
                    product.make(&row[from.clone()], &mut out[to.clone()]);
                }
                Ok(())
            })?;
            stored.release(&rows);
            Ok(())
        })
    }
}

impl Computed for Rows {
    fn stored(&self) -> &Stored {
        &self.stored
    }

    fn size(&self) -> u64 {
        self.stored.layout.table.rows * self.row_size() as u64
    }

    fn fill(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let size = self.row_size();
        let (row, skipped) = (offset / size as u64, (offset % size as u64) as usize);
        let (head, rest) = out.split_at_mut(((size - skipped) % size).min(out.len()));
        let (whole, tail) = rest.split_at_mut(rest.len() / size * size);
        let first = offset.div_ceil(size as u64);
        self.within_row(row, skipped, head)?;
        self.whole_rows(first, whole)?;
        self.within_row(first + (whole.len() / size) as u64, 0, tail)
    }
}

/// The variable-length arrays of one column.
#[derive(Clone)]
pub(super) struct Arrays {
    pub stored: Arc<Stored>,
    pub field: Field,
    /// Their elements up to the end of each batch of rows.
    pub ends: Arc<[u64]>,
}

impl Arrays {
    /// Passes on each row of one batch: its number, its place among all elements, and its bytes.
    fn each_array(
        &self,
        batch: usize,
        mut take: impl FnMut(u64, Range<u64>, Range<u64>) -> Result<()>,
    ) -> Result<()> {
        let (table, step) = (&self.stored.layout.table, self.stored.step());
        let rows = batch as u64 * step..table.rows.min((batch as u64 + 1) * step);
        let mut start = batch.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.stored.each_row(rows.clone(), |number, row| {
            let span = table.span(&self.field, row)?;
            start += span.count;
            take(number, start - span.count..start, span.bytes)
        })?;
        self.stored.release(&rows);
        if start == self.ends[batch] {
            return Ok(());
        }
        Err(ErrorKind::Schema.because("the table changed while it was read"))
    }
}

/// The product of each array, one after the other.
pub(super) struct Joined(pub Arrays, pub Product);

impl Computed for Joined {
    fn stored(&self) -> &Stored {
        &self.0.stored
    }

    fn size(&self) -> u64 {
        self.0.ends.last().map_or(0, |count| count * self.1.size() as u64)
    }

    fn fill(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let (Self(arrays, product), end) = (self, offset + out.len() as u64);
        let size = product.size() as u64;
        let first = arrays.ends.partition_point(|&count| count * size <= offset);
        let last = arrays.ends.partition_point(|&count| count * size < end);
        for batch in first..=last {
            arrays.each_array(batch, |_, elements, bytes| {
                let (from, to) = (offset.max(elements.start * size), end.min(elements.end * size));
                if from >= to {
                    return Ok(());
                }
                let out = &mut out[(from - offset) as usize..(to - offset) as usize];
                evict_behind(&arrays.stored.data, bytes.clone());
                let stored = arrays.stored.data.slice(bytes);
                product.make_part(&stored, from - elements.start * size, out)
            })?;
        }
        Ok(())
    }
}

/// Where each array starts among the joined ones and where the last ends, as big-endian `int64`
/// in units of this many elements.
pub(super) struct Offsets(pub Arrays, pub u64);

impl Computed for Offsets {
    fn stored(&self) -> &Stored {
        &self.0.stored
    }

    fn size(&self) -> u64 {
        (self.0.stored.layout.table.rows + 1) * 8
    }

    fn fill(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let (Self(arrays, unit), step) = (self, self.0.stored.step());
        let wanted = offset / 8..(offset + out.len() as u64).div_ceil(8);
        let mut offsets = vec![[0; 8]; (wanted.end - wanted.start) as usize];
        // Row `n` ends at offset `n + 1`.
        for batch in wanted.start.saturating_sub(1) / step..(wanted.end - 1).div_ceil(step) {
            arrays.each_array(batch as usize, |row, elements, _| {
                if wanted.contains(&(row + 1)) {
                    offsets[(row + 1 - wanted.start) as usize] =
                        (elements.end / unit).to_be_bytes();
                }
                Ok(())
            })?;
        }
        out.copy_from_slice(&offsets.as_flattened()[(offset % 8) as usize..][..out.len()]);
        Ok(())
    }
}

pub(super) trait Computed: Send + Sync + Sized + 'static {
    fn stored(&self) -> &Stored;

    fn size(&self) -> u64;

    /// Fills `out`, which is in bounds and not empty.
    fn fill(&self, offset: u64, out: &mut [u8]) -> Result<()>;

    fn into_source(self) -> Result<Source> {
        Source::from_reader(Reader(self))
    }
}

struct Reader<T>(T);

impl<T: Computed> RangeReader for Reader<T> {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_ranges(&self, requests: &mut [Request<'_>]) -> Result<()> {
        let mut requests = requests.iter_mut().filter(|(_, out)| !out.is_empty());
        requests.try_for_each(|(offset, out)| self.0.fill(*offset, out))
    }

    fn is_slow(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        self.0.stored().data.guard(0, || ())
    }
}
