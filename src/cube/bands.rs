//! The first pass: bands of rows through all channels, each held in memory while it is transposed.
//!
//! It makes the permuted copy and the statistics of the profiles, and finds each channel's range.

use std::sync::{Mutex, PoisonError};

use super::derive::Job;
use super::grid::{Axes, Grid, PERMUTED, Region};
use super::pixels::{PIECE, Pixels, gather, zeros};
use super::products::{Group, Product};
use super::statistics::{Statistics, extremes};
use crate::ndarray::Number;
use crate::room::{filled, reserve, resize};
use crate::storage::Bytes;
use crate::{Result, parallel};

/// Longer runs than this, in the source and in the permuted copy, are no faster.
const LONG_RUN: u64 = 256 << 10;
/// A thread transposes about this many bytes at a time.
const COLUMNS_SIZE: u64 = 4 << 20;
/// It takes this many bytes of each row, if they fit: a cache line.
const COLUMNS_WIDTH: u64 = 64;

impl Job<'_> {
    /// Gives the range of each channel, if histograms are wanted.
    pub(super) fn pass_over_bands(&self) -> Result<Vec<Statistics>> {
        let shape = self.source.shape();
        let transposes = self.wants(Product::Permuted) || self.wants_statistics(Group::Profile);
        let ranges = Mutex::new(filled(Statistics::EMPTY, (shape[0] * shape[1]) as usize)?);
        let size = self.band_shape();
        let mut buffers = [Vec::new(), Vec::new()];
        let mut bands = Region::whole(shape).tiles(size).peekable();
        while let Some(band) = bands.next() {
            if !transposes && !self.wants_histograms() {
                self.report(&band);
                continue;
            }
            let pixels = self.source.window(&band);
            if band.origin == [0; 4] {
                self.cube.fetch(&pixels);
            }
            let (values, value_bytes) =
                self.load(&pixels.values, self.outline().number, &mut buffers[0])?;
            let flags =
                pixels.flags.as_ref().map(|it| self.load(it, Number::Bool8, &mut buffers[1]));
            let (flags, flag_bytes) = flags.transpose()?.unzip();
            let loaded = Pixels { values, flags, evicts: false, ..pixels };
            if let Some(next) = bands.peek() {
                self.cube.fetch(&self.source.window(next));
            }
            if self.wants_histograms() {
                widen(&loaded, &ranges, (band.origin[0] * shape[1]) as usize)?;
            }
            if transposes {
                self.transpose(&loaded, &band)?;
            }
            drop(loaded);
            // With no other owner left, the buffers come back without a copy.
            buffers = [value_bytes.into(), flag_bytes.unwrap_or_default().into()];
            self.report(&band);
            if bands.peek().is_none_or(|next| next.origin[0] > band.origin[0]) {
                let count = (band.origin[0] + 1) * shape[1..].iter().product::<u64>();
                self.store.reached(Product::Permuted, count);
            }
        }
        Ok(ranges.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// A band that fits the buffer, and is no larger than it takes to make the runs long.
    fn band_shape(&self) -> Axes {
        let ([_, depth, height, width], size) = (self.source.shape(), self.outline().number.size());
        let per_pixel = size as u64 + u64::from(self.source.flags.is_some());
        let profiles =
            self.budget.buffer / (depth * per_pixel + 2 * size_of::<Statistics>() as u64);
        let (shortest, widest) = match self.wants(Product::Permuted) {
            // Wider than this, a band would be so low that its runs in the copy are the shorter.
            true => (depth.min(width), (profiles * depth).isqrt().min(profiles)),
            false => (width, profiles),
        };
        let evenly = |length: u64, most: u64| length.div_ceil(length.div_ceil(most.max(1)));
        let columns = evenly(width, widest);
        let enough = LONG_RUN.div_ceil(shortest * size as u64).max(8 * PIECE / (depth * width));
        [1, depth, evenly(height, enough.min(profiles / columns)), columns]
    }

    /// Copies a band into `buffer`, which the grid and the bytes that are returned then share.
    fn load(&self, grid: &Grid, number: Number, buffer: &mut Vec<u8>) -> Result<(Grid, Bytes)> {
        let mut buffer = std::mem::take(buffer);
        // The first band is the largest.
        if buffer.is_empty() {
            buffer = zeros(grid.count() * number.size())?;
        }
        let mut rest = &mut buffer[..];
        let jobs = pieces(grid.shape, 8 * PIECE).map(|piece| {
            (piece, rest.split_off_mut(..piece.count() * number.size()).unwrap_or_default())
        });
        parallel::for_each(jobs, |(piece, out)| {
            gather(&grid.window(&piece), number, out, self.source.evicts).map(drop)
        })?;
        let bytes = Bytes::from(buffer);
        Ok((Grid::packed(number, grid.shape, bytes.clone()), bytes))
    }

    fn transpose(&self, loaded: &Pixels, band: &Region) -> Result<()> {
        let ([_, depth, height, width], number) = (band.shape, self.outline().number);
        let size = number.size() as u64;
        let profiles = (COLUMNS_SIZE / (depth * size + size_of::<Statistics>() as u64)).max(1);
        let columns = (profiles / height).max(COLUMNS_WIDTH / size).min(profiles);
        let rows = height.div_ceil(height.div_ceil(profiles / columns));
        let by_profile = loaded.permuted(PERMUTED);
        let wants_statistics = self.wants_statistics(Group::Profile);
        let table =
            filled(Statistics::EMPTY, if wants_statistics { height * width } else { 0 } as usize)?;
        let (table, spare_buffers) = (Mutex::new(table), Mutex::new(Vec::new()));
        let spare_buffers = || spare_buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let parts = Region::whole(by_profile.shape()).tiles([1, columns, rows, depth]);
        parallel::for_each(parts, |part| {
            let (pixels, [_, x, y, _]) = (by_profile.window(&part), part.origin);
            let mut buffer: Vec<u8> = spare_buffers().pop().unwrap_or_default();
            resize(&mut buffer, part.count() * number.size(), 0)?;
            pixels.values.read(number, &mut buffer)?;
            let origin = [band.origin[0], band.origin[3] + x, band.origin[2] + y, 0];
            self.put(Product::Permuted, &origin, &part.shape, &buffer)?;
            let bytes = Bytes::from(buffer);
            if wants_statistics {
                let values = Grid::packed(number, part.shape, bytes.clone());
                let mut found = Vec::new();
                reserve(&mut found, part.count() / depth as usize)?;
                Pixels { values, ..pixels }.for_rows(|profile| {
                    found.push(Statistics::of(profile));
                    Ok(())
                })?;
                let mut table = table.lock().unwrap_or_else(PoisonError::into_inner);
                for (statistics, n) in found.into_iter().zip(0..) {
                    let (x, y) = (x + n / part.shape[2], y + n % part.shape[2]);
                    table[(y * width + x) as usize] = statistics;
                }
            }
            spare_buffers().push(bytes.into());
            Ok(())
        })?;
        let table = table.into_inner().unwrap_or_else(PoisonError::into_inner);
        let [stokes, _, y, x] = band.origin;
        self.put_statistics(Group::Profile, (&[stokes, y, x], &[1, height, width]), table.iter())
    }
}

/// Cuts a band into pieces of about `count` pixels that follow each other in row-major order.
fn pieces(shape: Axes, count: u64) -> impl Iterator<Item = Region> + Send {
    let [_, _, height, width] = shape;
    Region::whole(shape).tiles([1, (count / (height * width)).max(1), count.div_ceil(width), width])
}

/// Widens the ranges, from the `first` on, by the channels of a band.
fn widen(band: &Pixels, ranges: &Mutex<Vec<Statistics>>, first: usize) -> Result<()> {
    parallel::for_each(pieces(band.shape(), 8 * PIECE), |piece| {
        let (pixels, mut buffer) = (band.window(&piece), Vec::new());
        for part in pieces(piece.shape, PIECE / 8) {
            let planes = pixels.window(&part).floats(&mut buffer)?;
            let planes = planes.chunks(planes.len() / part.shape[1] as usize);
            let found: Vec<_> = planes.map(extremes).collect();
            let mut ranges = ranges.lock().unwrap_or_else(PoisonError::into_inner);
            let ranges = &mut ranges[first + (piece.origin[1] + part.origin[1]) as usize..];
            ranges.iter_mut().zip(&found).for_each(|(range, more)| range.add(more));
        }
        Ok(())
    })
}
