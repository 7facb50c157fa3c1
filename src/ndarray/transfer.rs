//! Moves a tile from storage to a packed output on one thread: gather, swap, convert.
//!
//! The work goes in patches that stay in the first-level cache between those steps.

use super::convert::Kernel;
use super::layout::{Axis, Tile};
use super::swap::Swap;
use crate::sys::prefetch;

const PATCH_BYTES: usize = 4096;
const CACHE_LINE: usize = 64;
/// The bytes that a transposing patch takes from each source column.
const TRANSPOSE_RUN: usize = 2 * CACHE_LINE;
/// Of each row to come, this many bytes are asked for; the hardware follows longer runs itself.
const PREFETCHED_RUN: usize = 16 * CACHE_LINE;

/// What happens to each element on its way out.
#[derive(Debug)]
pub(super) struct Transfer {
    pub source_size: usize,
    pub out_size: usize,
    pub swap: Swap,
    pub convert: Option<Kernel>,
}

/// A rectangle of elements. Its columns are neighbours in the output.
#[derive(Clone, Copy)]
struct Patch {
    start: isize,
    rows: Axis,
    columns: Axis,
}

impl Patch {
    #[inline]
    fn row_starts(self) -> impl Iterator<Item = usize> {
        (0..self.rows.length as isize)
            .map(move |row| (self.start + row * self.rows.stride) as usize)
    }

    /// At most `height` by `width` elements from `(row, column)` on.
    #[inline]
    fn part(mut self, row: usize, column: usize, height: usize, width: usize) -> Self {
        self.start += row as isize * self.rows.stride + column as isize * self.columns.stride;
        self.rows.length = height.min(self.rows.length - row);
        self.columns.length = width.min(self.columns.length - column);
        self
    }

    /// Asks for the runs that the patch will read, so that their cache misses overlap.
    #[inline]
    fn prefetch(self, source: &[u8], item_size: usize) {
        let is_by_row = self.columns.stride.unsigned_abs() <= CACHE_LINE;
        let (along, across) =
            if is_by_row { (self.columns, self.rows) } else { (self.rows, self.columns) };
        let reach = along.stride * (along.length as isize - 1);
        let is_dense = along.stride.unsigned_abs() <= CACHE_LINE;
        let run = if is_dense { (reach.unsigned_abs() + item_size).min(PREFETCHED_RUN) } else { 1 };
        let mut first = self.start + if is_dense { reach.min(0) } else { 0 };
        for _ in 0..across.length {
            let mut line = 0;
            while line < run {
                prefetch(source, first as usize + line);
                line += CACHE_LINE;
            }
            prefetch(source, first as usize + run - 1);
            first += across.stride;
        }
    }
}

impl Transfer {
    /// Fills `out` with the tile and says whether any value was out of range.
    #[inline]
    pub fn run(&self, source: &[u8], tile: &Tile, out: &mut [u8]) -> bool {
        let single = Axis { length: 1, stride: self.source_size as isize, pitch: 1 };
        let Some((&columns, others)) = tile.axes.split_first() else {
            return self.plane(
                source,
                Patch { start: tile.start, rows: single, columns: single },
                out,
            );
        };
        // Rows are the axis that moves least in the source: the next one in a row-major array,
        // and the one to transpose with in any other.
        let nearest = (0..others.len()).min_by_key(|&axis| others[axis].stride.unsigned_abs());
        let (before, rest) = others.split_at(nearest.unwrap_or(0));
        let no_rows = Axis { pitch: columns.length, ..single };
        let (&rows, after) = rest.split_first().unwrap_or((&no_rows, &[]));
        self.planes(source, Patch { start: tile.start, rows, columns }, [before, after], out)
    }

    /// Repeats `plane` along the remaining axes.
    fn planes(&self, source: &[u8], plane: Patch, axes: [&[Axis]; 2], out: &mut [u8]) -> bool {
        let (axis, rest) = match axes {
            [[], []] => return self.plane(source, plane, out),
            [[before @ .., axis], []] => (axis, [before, &[]]),
            [before, [after @ .., axis]] => (axis, [before, after]),
        };
        (0..axis.length).fold(false, |is_beyond, index| {
            let plane = Patch { start: plane.start + index as isize * axis.stride, ..plane };
            is_beyond
                | self.planes(source, plane, rest, &mut out[index * axis.pitch * self.out_size..])
        })
    }

    fn plane(&self, source: &[u8], plane: Patch, out: &mut [u8]) -> bool {
        let Patch { rows, columns, .. } = plane;
        let (height, width) = self.patch_shape(plane);
        let is_staged = self.convert.is_some() && !(self.is_run(columns) && self.swap.is_nothing());
        let stage: &mut [u8] = if is_staged { &mut [0; PATCH_BYTES] } else { &mut [] };
        let mut is_beyond = false;
        let (mut row, mut column) = (0, 0);
        let mut patch = plane.part(0, 0, height, width);
        patch.prefetch(source, self.source_size);
        loop {
            let out = &mut out[(row * rows.pitch + column) * self.out_size..];
            (row, column) = if column + width < columns.length {
                (row, column + width)
            } else {
                (row + height, 0)
            };
            let next = (row < rows.length).then(|| plane.part(row, column, height, width));
            if let Some(next) = next {
                next.prefetch(source, self.source_size);
            }
            is_beyond |= self.patch(source, patch, stage, out);
            let Some(next) = next else { return is_beyond };
            patch = next;
        }
    }

    #[inline]
    fn is_run(&self, axis: Axis) -> bool {
        axis.stride == self.source_size as isize
    }

    #[inline]
    fn patch_shape(&self, Patch { rows, columns, .. }: Patch) -> (usize, usize) {
        let fit = |size: usize, room: usize| (room / size).max(1);
        let row_size = columns.length.saturating_mul(self.source_size);
        if rows.length.saturating_mul(row_size) <= PATCH_BYTES {
            (rows.length, columns.length)
        } else if rows.length > 1 && rows.stride.unsigned_abs() < columns.stride.unsigned_abs() {
            let height = fit(self.source_size, TRANSPOSE_RUN).min(rows.length);
            (height, fit(height * self.source_size, PATCH_BYTES))
        } else if row_size <= PATCH_BYTES || self.is_run(columns) && self.swap.is_nothing() {
            (fit(row_size, PATCH_BYTES), columns.length)
        } else {
            (1, fit(self.source_size, PATCH_BYTES))
        }
    }

    #[inline]
    fn patch(&self, source: &[u8], patch: Patch, stage: &mut [u8], out: &mut [u8]) -> bool {
        let Patch { rows, columns, .. } = patch;
        let out_pitch = rows.pitch * self.out_size;
        // Where the rows touch in the output, they are swapped and converted as one.
        let (runs, run) = if rows.pitch == columns.length {
            (1, rows.length * columns.length)
        } else {
            (rows.length, columns.length)
        };
        let Some(convert) = self.convert else {
            self.gather(source, patch, out, out_pitch);
            (0..runs)
                .for_each(|n| self.swap.apply(&mut out[n * out_pitch..][..run * self.out_size]));
            return false;
        };
        let row_size = columns.length * self.source_size;
        if stage.is_empty() {
            return patch.row_starts().enumerate().fold(false, |is_beyond, (row, start)| {
                let out = &mut out[row * out_pitch..][..columns.length * self.out_size];
                is_beyond | convert(&source[start..][..row_size], out)
            });
        }
        let stage = &mut stage[..rows.length * row_size];
        self.gather(source, patch, stage, row_size);
        self.swap.apply(stage);
        (0..runs).fold(false, |is_beyond, n| {
            let out = &mut out[n * out_pitch..][..run * self.out_size];
            is_beyond | convert(&stage[n * row_size..][..run * self.source_size], out)
        })
    }

    /// Copies the patch's elements unchanged, into rows `pitch` bytes apart.
    #[inline]
    fn gather(&self, source: &[u8], patch: Patch, out: &mut [u8], pitch: usize) {
        if self.is_run(patch.columns) {
            let size = patch.columns.length * self.source_size;
            for (row, start) in patch.row_starts().enumerate() {
                out[row * pitch..][..size].copy_from_slice(&source[start..][..size]);
            }
            return;
        }
        // A constant size turns each element's copy into one move.
        match self.source_size {
            1 => pick(1, source, patch, out, pitch),
            2 => pick(2, source, patch, out, pitch),
            4 => pick(4, source, patch, out, pitch),
            8 => pick(8, source, patch, out, pitch),
            16 => pick(16, source, patch, out, pitch),
            size => pick(size, source, patch, out, pitch),
        }
    }
}

#[inline(always)]
fn pick(size: usize, source: &[u8], patch: Patch, out: &mut [u8], pitch: usize) {
    let last = source.len() - size;
    for (row, mut position) in patch.row_starts().enumerate() {
        for element in out[row * pitch..][..patch.columns.length * size].chunks_exact_mut(size) {
            // One comparison, where slicing alone would make two.
            assert!(position <= last);
            element.copy_from_slice(&source[position..position + size]);
            position = position.wrapping_add_signed(patch.columns.stride);
        }
    }
}
