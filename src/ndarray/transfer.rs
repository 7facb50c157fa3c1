//! Moves a tile from storage to a packed output on one thread: gather, swap, convert.
//!
//! The work goes in patches that stay in the first-level cache between those steps.

use super::convert::Kernel;
use super::gather::{CACHE_LINE, Patch};
use super::layout::{Axis, Tile};
use super::swap::Swap;
use crate::sys::{Streaming, prefetch};

const PATCH_BYTES: usize = 4096;
const STREAM_STEP: usize = 1024;
/// The bytes that a transposing patch takes from each source column.
const TRANSPOSE_RUN: usize = 2 * CACHE_LINE;

/// What happens to each element on its way out.
#[derive(Debug)]
pub(super) struct Transfer {
    pub source_size: usize,
    pub out_size: usize,
    pub swap: Swap,
    pub convert: Option<Kernel>,
}

impl Transfer {
    /// Fills `out` with the tile and says whether any value was out of range.
    #[inline(always)]
    pub fn run(&self, source: &[u8], tile: &Tile, out: &mut [u8]) -> bool {
        let single = |pitch| Axis { length: 1, stride: self.source_size as isize, pitch };
        let (rows, columns) = match tile.axes[..] {
            [] => (single(1), single(1)),
            [columns] => (single(columns.length), columns),
            [columns, rows] => (rows, columns),
            _ => return self.volume(source, tile, out),
        };
        let plane = Patch { start: tile.start, rows, columns };
        let is_small = out.len() <= PATCH_BYTES && rows.pitch == columns.length;
        if is_small && self.convert.is_none() && self.is_run(columns) {
            plane.prefetch(source, self.source_size);
            plane.gather(source, self.source_size, out, columns.length * self.out_size);
            if !self.swap.is_nothing() {
                self.swap.apply(out);
            }
            return false;
        }
        self.plane(source, plane, out)
    }

    /// As [`Transfer::run`], for an `out` that is far larger than the cache and not in it.
    pub fn run_past_cache(&self, source: &[u8], tile: &Tile, out: &mut [u8]) -> bool {
        let widest = self.source_size.max(self.out_size);
        if !matches!(tile.axes[..], [axis] if self.is_run(axis)) || widest > CACHE_LINE {
            return self.run(source, tile, out);
        }
        // In short steps, the loads, the conversion and the stores all overlap.
        let (mut swapped, mut converted, mut streaming) =
            ([0; STREAM_STEP], [0; STREAM_STEP], Streaming);
        let count = STREAM_STEP / widest;
        let source = &source[tile.start as usize..][..tile.count * self.source_size];
        let steps =
            source.chunks(count * self.source_size).zip(out.chunks_mut(count * self.out_size));
        steps.fold(false, |mut is_beyond, (mut elements, out)| {
            if self.source_size > self.out_size {
                (0..STREAM_STEP / CACHE_LINE)
                    .for_each(|line| prefetch(elements, 2 * STREAM_STEP + line * CACHE_LINE));
            }
            if !self.swap.is_nothing() {
                self.swap.copy(elements, &mut swapped[..elements.len()]);
                elements = &swapped[..elements.len()];
            }
            if let Some(convert) = self.convert {
                is_beyond |= convert(elements, &mut converted[..out.len()]);
                elements = &converted[..out.len()];
            }
            streaming.copy(elements, out);
            is_beyond
        })
    }

    /// Takes a tile of three or more axes plane by plane.
    fn volume(&self, source: &[u8], tile: &Tile, out: &mut [u8]) -> bool {
        let (columns, others) = (tile.axes[0], &tile.axes[1..]);
        // Rows are the axis that moves least in the source: the next one in a row-major array,
        // and the one to transpose with in any other.
        let nearest =
            (0..others.len()).min_by_key(|&axis| others[axis].stride.unsigned_abs()).unwrap_or(0);
        let plane = Patch { start: tile.start, rows: others[nearest], columns };
        self.planes(source, plane, [&others[..nearest], &others[nearest + 1..]], out)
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

    #[inline(always)]
    fn patch(&self, source: &[u8], patch: Patch, stage: &mut [u8], out: &mut [u8]) -> bool {
        let Patch { rows, columns, .. } = patch;
        let (out_pitch, out_row) = (rows.pitch * self.out_size, columns.length * self.out_size);
        let Some(convert) = self.convert else {
            self.load(source, patch, out, out_pitch);
            return false;
        };
        let row_size = columns.length * self.source_size;
        if stage.is_empty() {
            return patch.row_starts().fold(false, |is_beyond, (row, start)| {
                is_beyond
                    | convert(&source[start..][..row_size], &mut out[row * out_pitch..][..out_row])
            });
        }
        let stage = &mut stage[..rows.length * row_size];
        self.load(source, patch, stage, row_size);
        if out_pitch == out_row {
            return convert(stage, &mut out[..rows.length * out_row]);
        }
        stage.chunks_exact(row_size).enumerate().fold(false, |is_beyond, (row, elements)| {
            is_beyond | convert(elements, &mut out[row * out_pitch..][..out_row])
        })
    }

    /// Copies the patch in the host's byte order, into rows `pitch` bytes apart.
    #[inline(always)]
    fn load(&self, source: &[u8], patch: Patch, out: &mut [u8], pitch: usize) {
        let (height, size) = (patch.rows.length, patch.columns.length * self.source_size);
        if self.is_run(patch.columns) && size >= 4 * CACHE_LINE {
            for (row, start) in patch.row_starts() {
                self.swap.copy(&source[start..][..size], &mut out[row * pitch..][..size]);
            }
            return;
        }
        patch.gather(source, self.source_size, out, pitch);
        match pitch == size {
            _ if self.swap.is_nothing() => {}
            true => self.swap.apply(&mut out[..height * size]),
            false => (0..height).for_each(|row| self.swap.apply(&mut out[row * pitch..][..size])),
        }
    }
}
