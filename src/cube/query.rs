//! Statistics and histograms: stored ones if there are any, or else the same from the source.

use bytemuck::cast_slice_mut;

use super::Cube;
use super::grid::{Region, padded};
use super::planes::{Tally, strips};
use super::products::{Group, Product};
use super::statistics::{Histogram, Statistics};
use crate::{ErrorKind, Result, parallel};

/// The pixels that statistics cover. Stokes parameters are never mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Scope {
    /// All channels.
    Cube { stokes: u64 },
    /// One channel.
    Channel { stokes: u64, z: u64 },
    /// One pixel of every channel.
    Profile { stokes: u64, y: u64, x: u64 },
}

impl Scope {
    /// The kind of array that has its results, and its place there.
    pub(super) fn place(self) -> (Group, Vec<u64>) {
        match self {
            Self::Cube { stokes } => (Group::Cube, vec![stokes]),
            Self::Channel { stokes, z } => (Group::Channel, vec![stokes, z]),
            Self::Profile { stokes, y, x } => (Group::Profile, vec![stokes, y, x]),
        }
    }

    fn region(self, extent: [u64; 4]) -> Region {
        let [_, depth, height, width] = extent;
        match self {
            Self::Cube { stokes } => Region::new([stokes, 0, 0, 0], [1, depth, height, width]),
            Self::Channel { stokes, z } => Region::new([stokes, z, 0, 0], [1, 1, height, width]),
            Self::Profile { stokes, y, x } => Region::new([stokes, 0, y, x], [1, depth, 1, 1]),
        }
    }
}

impl Cube {
    /// Checks indices along Stokes, Z, Y and X. The error names the one that is out of range.
    pub fn expect_pixel(&self, indices: [u64; 4]) -> Result<()> {
        let Some(axis) = (0..4).find(|&axis| indices[axis] >= self.extent()[axis]) else {
            return Ok(());
        };
        let name = ["Stokes parameter", "channel", "row", "column"][axis];
        let (index, length) = (indices[axis], self.extent()[axis]);
        let cause =
            format_args!("there is no {name} {index}: the cube has {length}, counted from 0");
        Err(ErrorKind::OutOfBounds.because(cause))
    }

    pub(super) fn region_of(&self, scope: Scope) -> Result<Region> {
        let region = scope.region(self.extent());
        self.expect_pixel(region.origin).map(|()| region)
    }

    /// The range, the sums and the counts of some pixels.
    pub fn statistics(&self, scope: Scope) -> Result<Statistics> {
        let (region, (group, place)) = (self.region_of(scope)?, scope.place());
        let stored = (0..5).map(|field| self.derived.get(Product::Statistic(group, field)));
        if let Some(stored) = stored.collect::<Option<Vec<_>>>() {
            let cell = Region::new(padded(&place, 0), [1; 4]);
            let cells: Vec<_> = stored.iter().map(|grid| grid.window(&cell)).collect();
            cells.iter().for_each(|cell| self.fetcher.fetch(cell));
            let mut fields = [0; 5];
            for (cell, field) in cells.iter().zip(&mut fields) {
                cell.read(cell.number, bytemuck::bytes_of_mut(field))?;
            }
            return Ok(Statistics::from_fields(fields, region.count() as u64));
        }
        if group == Group::Profile {
            return Ok(Statistics::of(self.fetch_cheaper(&region).floats(&mut Vec::new())?));
        }
        let [mut total, mut channel] = [Statistics::EMPTY; 2];
        self.survey(region, &[], |strip, tally| {
            channel.add(&tally.statistics);
            if strip.origin[2] + strip.shape[2] == region.shape[2] {
                total.add(&std::mem::replace(&mut channel, Statistics::EMPTY));
            }
        })?;
        Ok(total)
    }

    /// The histogram of some pixels.
    pub fn histogram(&self, scope: Scope) -> Result<Histogram> {
        let (region, (group, mut place)) = (self.region_of(scope)?, scope.place());
        let mut histogram = Histogram::empty(&self.statistics(scope)?, self.bins());
        if let Some(stored) = self.derived.get(Product::Histogram(group)) {
            place.push(0);
            let row = stored.window(&Region::new(padded(&place, 0), [1, 1, 1, stored.shape[3]]));
            self.fetcher.fetch(&row);
            row.read(row.number, cast_slice_mut(&mut histogram.counts))?;
        } else if group == Group::Profile {
            histogram.count(self.fetch_cheaper(&region).floats(&mut Vec::new())?);
        } else {
            let empty = [histogram.clone()];
            self.survey(region, &empty, |_, tally| histogram.add(&tally.histograms[0]))?;
        }
        Ok(histogram)
    }

    /// Tallies whole planes of the source strip by strip, and passes on the results in order.
    fn survey(
        &self,
        planes: Region,
        histograms: &[Histogram],
        mut take: impl FnMut(Region, Tally),
    ) -> Result<()> {
        let tally = |strip| {
            let pixels = self.source.window(&strip);
            self.fetch(&pixels);
            let mut tally = Tally::new(histograms.to_vec());
            pixels.for_rows(|row| {
                tally.add_row(row);
                Ok(())
            })?;
            Ok((strip, tally))
        };
        parallel::in_order(strips(self.outline(), planes), tally, |(strip, tally)| {
            take(strip, tally);
            Ok(())
        })
    }
}
