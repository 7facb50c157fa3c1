//! Copies a rectangle of elements out of storage, unchanged.

use multiversion::multiversion;

use super::layout::Axis;
use crate::sys::prefetch;

pub(super) const CACHE_LINE: usize = 64;
/// Of each run to come, this many bytes are asked for; the hardware follows longer ones itself.
const PREFETCHED_RUN: usize = 16 * CACHE_LINE;
/// The side of the squares in which a transposition goes.
const SQUARE: usize = 8;

/// A rectangle of elements. Its columns are neighbours in the output.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub start: isize,
    pub rows: Axis,
    pub columns: Axis,
}

impl Patch {
    /// Each row's number and position.
    #[inline(always)]
    pub fn row_starts(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.rows.length)
            .map(move |row| (row, (self.start + row as isize * self.rows.stride) as usize))
    }

    /// At most `height` by `width` elements from `(row, column)` on.
    #[inline(always)]
    pub fn part(mut self, row: usize, column: usize, height: usize, width: usize) -> Self {
        self.start += row as isize * self.rows.stride + column as isize * self.columns.stride;
        self.rows.length = height.min(self.rows.length - row);
        self.columns.length = width.min(self.columns.length - column);
        self
    }

    /// Asks for the runs that the patch will read, so that their cache misses overlap. Scattered
    /// elements gain nothing: the loop that picks them has as many misses under way as can be.
    #[inline(always)]
    pub fn prefetch(self, source: &[u8], item_size: usize) {
        let is_run = |axis: Axis| axis.length > 1 && axis.stride.unsigned_abs() <= CACHE_LINE;
        let (along, across) = match (self.columns, self.rows) {
            (along, across) | (across, along) if is_run(along) => (along, across),
            _ => return,
        };
        let reach = along.stride * (along.length as isize - 1);
        let last = (reach.unsigned_abs() + item_size).min(PREFETCHED_RUN) - 1;
        let starts = (0..across.length as isize)
            .map(|run| (self.start + reach.min(0) + run * across.stride) as usize);
        if last < CACHE_LINE {
            return starts.for_each(|start| {
                [start, start + last].into_iter().for_each(|at| prefetch(source, at))
            });
        }
        for start in starts {
            (0..=last / CACHE_LINE).for_each(|line| prefetch(source, start + line * CACHE_LINE));
            prefetch(source, start + last);
        }
    }

    /// Copies the elements into rows `pitch` bytes apart.
    #[inline(always)]
    pub fn gather(self, source: &[u8], item_size: usize, out: &mut [u8], pitch: usize) {
        if self.columns.stride != item_size as isize {
            return self.pick(source, item_size, out, pitch);
        }
        // A call to `memcpy` for each row would cost more than a small tile's bytes do.
        match self.columns.length * item_size {
            size @ 16..=32 => self.copy_ends::<16>(source, size, out, pitch),
            size @ 33..=64 => self.copy_ends::<32>(source, size, out, pitch),
            size @ 65..=128 => self.copy_ends::<64>(source, size, out, pitch),
            size => self.row_starts().for_each(|(row, start)| {
                out[row * pitch..][..size].copy_from_slice(&source[start..][..size]);
            }),
        }
    }

    /// Copies rows of `N` to `2 * N` bytes as their two ends, which may overlap.
    #[inline(always)]
    fn copy_ends<const N: usize>(self, source: &[u8], size: usize, out: &mut [u8], pitch: usize) {
        for (row, start) in self.row_starts() {
            let (from, to) = (&source[start..][..size], &mut out[row * pitch..][..size]);
            to[..N].copy_from_slice(&from[..N]);
            to[size - N..].copy_from_slice(&from[size - N..]);
        }
    }

    fn pick(self, source: &[u8], item_size: usize, out: &mut [u8], pitch: usize) {
        // A constant size turns each element's copy into one move.
        match item_size {
            1 => pick_sized::<1>(self, source, out, pitch),
            2 => pick_sized::<2>(self, source, out, pitch),
            4 => pick_sized::<4>(self, source, out, pitch),
            8 => pick_sized::<8>(self, source, out, pitch),
            16 => self.pick_each(source, 16, out, pitch),
            size => self.pick_each(source, size, out, pitch),
        }
    }

    #[inline(always)]
    fn pick_each(self, source: &[u8], size: usize, out: &mut [u8], pitch: usize) {
        let last = source.len() - size;
        for (row, mut position) in self.row_starts().filter(|_| self.columns.length > 0) {
            for element in out[row * pitch..][..self.columns.length * size].chunks_exact_mut(size) {
                // One comparison, where slicing alone would make two.
                assert!(position <= last);
                element.copy_from_slice(&source[position..position + size]);
                position = position.wrapping_add_signed(self.columns.stride);
            }
        }
    }
}

/// Transposes whole squares where the rows are neighbours in the source, and picks the rest.
#[multiversion(targets("x86_64+avx2"))]
fn pick_sized<const N: usize>(patch: Patch, source: &[u8], out: &mut [u8], pitch: usize) {
    let Patch { rows, columns, .. } = patch;
    if rows.stride != N as isize || rows.length < SQUARE {
        return patch.pick_each(source, N, out, pitch);
    }
    let (height, width) = (rows.length / SQUARE * SQUARE, columns.length / SQUARE * SQUARE);
    for row in (0..height).step_by(SQUARE) {
        for column in (0..width).step_by(SQUARE) {
            let first = patch.part(row, column, SQUARE, SQUARE).start;
            let mut square = [[[0; N]; SQUARE]; SQUARE];
            for (index, line) in square.iter_mut().enumerate() {
                let start = (first + index as isize * columns.stride) as usize;
                line.as_flattened_mut().copy_from_slice(&source[start..][..SQUARE * N]);
            }
            for (index, line) in crate::sys::transposed(square).iter().enumerate() {
                out[(row + index) * pitch + column * N..][..SQUARE * N]
                    .copy_from_slice(line.as_flattened());
            }
        }
    }
    patch.part(0, width, height, SQUARE).pick_each(source, N, &mut out[width * N..], pitch);
    if height < rows.length {
        patch.part(height, 0, SQUARE, columns.length).pick_each(
            source,
            N,
            &mut out[height * pitch..],
            pitch,
        );
    }
}
