//! Going through the rows of a table in memory that does not grow with their number.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Column, Table};
use crate::ndarray::{Array, Fit, Mask, Number, Slice};
use crate::storage::Source;
use crate::{ErrorKind, Result, parallel};

/// A pass lets go of a file's pages each time that it has gone this many bytes.
const WINDOW: u64 = 8 << 20;

/// Takes what lies before `read` out of resident memory, now and then. `read` itself stays, as the
/// other columns of the same rows may be wanted next.
pub(crate) fn evict_behind(source: &Source, read: Range<u64>) {
    if read.start / WINDOW != read.end / WINDOW {
        let reach = 2 * WINDOW.max(read.end - read.start);
        source.slice(read.start.saturating_sub(reach)..read.start).evict();
    }
}

impl Array {
    /// Says that a pass over rows has come to this view, so that earlier pages need not stay
    /// resident.
    pub fn evict_behind(&self) {
        let layout = self.form.layout();
        if let (Ok(block), Some(&rows)) = (&self.block, layout.shape.first())
            && let Some(source) = block.direct()
        {
            let size = rows.saturating_mul(layout.explicit_strides()[0].max(0) as u64);
            evict_behind(source, layout.offset..layout.offset.saturating_add(size));
        }
        if let Some(Mask::Where(mask)) = &self.mask {
            mask.evict_behind();
        }
    }
}

impl Table {
    /// The first row and the number of rows of each of the batches that make up the table. Their
    /// values come to about `size` bytes, if rows are that short.
    pub fn batches(&self, size: u64) -> impl Iterator<Item = (u64, u64)> + Send + use<> {
        let sizes = self.columns().iter().map(|column| column.values.form.packed_size());
        let (rows, total) = (self.rows(), sizes.fold(0, u64::saturating_add));
        let step = (size / (total / rows.max(1)).max(1)).max(1);
        (0..rows).step_by(step as usize).map(move |first| (first, step.min(rows - first)))
    }
}

impl Column {
    /// Fills `out` with the values of [`Column::rows`], as `to` or else as their own type. However
    /// long the table is, few pages of its file stay resident.
    pub fn read_into(
        &self,
        first: u64,
        count: u64,
        to: Option<Number>,
        out: &mut [u8],
    ) -> Result<Fit> {
        let view = Array { mask: None, ..self.rows(first, count)? };
        let (reader, length) = (view.reader()?, view.form.shape[0]);
        let whole = reader.all(to)?;
        if whole.size() != out.len() {
            let cause = format_args!("the rows have {} bytes, not {}", whole.size(), out.len());
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        let stride = reader.layout.explicit_strides()[0].unsigned_abs().max(1);
        let step = (WINDOW / stride).max(1);
        if reader.block.direct().is_none() || length <= step || out.is_empty() {
            view.evict_behind();
            return whole.fill(out);
        }
        let (size, is_beyond) = (out.len() / length as usize, AtomicBool::new(false));
        // A share for each thread, so that none evicts what another is reading.
        let share = length.div_ceil(parallel::threads() as u64);
        let shares = out.chunks_mut(share as usize * size).zip((0..).step_by(share as usize));
        parallel::for_each(shares, |(out, first)| {
            let pieces = out.chunks_mut(step as usize * size).zip((first..).step_by(step as usize));
            for (out, first) in pieces {
                let piece = view.slice(&[Slice::run(first, (out.len() / size) as u64)])?;
                is_beyond.fetch_or(piece.reader()?.all(to)?.fill(out)? == Fit::Overflow, Relaxed);
                piece.evict_behind();
            }
            Ok(())
        })?;
        Ok(if is_beyond.into_inner() { Fit::Overflow } else { Fit::InRange })
    }
}
