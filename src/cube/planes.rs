//! The second pass: strips of each plane in turn, for the mipmaps, statistics and histograms.

use bytemuck::cast_slice;

use super::derive::Job;
use super::grid::Region;
use super::products::{Group, Outline, Product};
use super::pyramid::Pyramid;
use super::read::store_means;
use super::statistics::{Histogram, Statistics};
use crate::room::resize;
use crate::{Result, parallel};

/// About this many pixels make a strip. Sums are added up strip by strip, so this number is part
/// of the layout: another would change their last bits.
const STRIP: u64 = 1 << 20;
/// A mipmap's rows are put once they have this many bytes.
const MIPMAP_BATCH: usize = 256 << 10;

/// Cuts whole planes into strips that no mipmap's pixel straddles.
pub(super) fn strips(
    outline: Outline,
    planes: Region,
) -> impl ExactSizeIterator<Item = Region> + Send {
    let width = outline.shape[3];
    planes.tiles([1, 1, STRIP.div_ceil(width).next_multiple_of(outline.top_factor()), width])
}

/// What some rows add up to.
pub(super) struct Tally {
    pub statistics: Statistics,
    pub histograms: Vec<Histogram>,
}

impl Tally {
    pub fn new(histograms: Vec<Histogram>) -> Self {
        Self { statistics: Statistics::EMPTY, histograms }
    }

    pub fn add_row(&mut self, row: &[f64]) {
        self.statistics.add(&Statistics::of(row));
        self.histograms.iter_mut().for_each(|histogram| histogram.count(row));
    }
}

/// The tally of a channel or a cube so far.
#[derive(Default)]
struct Total(Option<(Statistics, Option<Histogram>)>);

impl Total {
    fn add(&mut self, statistics: &Statistics, histogram: Option<&Histogram>) {
        let total = self.0.get_or_insert((Statistics::EMPTY, None));
        total.0.add(statistics);
        match (&mut total.1, histogram) {
            (Some(counts), Some(more)) => counts.add(more),
            (counts, more) => *counts = counts.take().or(more.cloned()),
        }
    }
}

impl Job<'_> {
    /// `ranges` has that of each channel.
    pub(super) fn pass_over_planes(&self, ranges: &[Statistics]) -> Result<()> {
        let (outline, [_, depth, height, _]) = (self.outline(), self.source.shape());
        let merged = |channels: &[Statistics]| {
            let mut range = Statistics::EMPTY;
            channels.iter().for_each(|channel| range.add(channel));
            range
        };
        let cube_ranges: Vec<_> = ranges.chunks(depth as usize).map(merged).collect();
        let strips = strips(outline, Region::whole(outline.shape));
        let count = strips.len() as u64;
        let work = |(strip, number): (Region, u64)| {
            let [stokes, z, ..] = strip.origin;
            let ranges = [&ranges[(stokes * depth + z) as usize], &cube_ranges[stokes as usize]];
            let histograms = ranges.into_iter().filter(|_| self.wants_histograms());
            let histograms = histograms.map(|range| Histogram::empty(range, outline.bins()));
            let tally = self.go_through(&strip, Tally::new(histograms.collect()))?;
            self.store.accompany(number, count)?;
            Ok((strip, number, tally))
        };
        let (mut channel, mut cube) = (Total::default(), Total::default());
        parallel::in_order(strips.zip(0..), work, |(strip, number, tally)| {
            let ([stokes, z, y, _], rows) = (strip.origin, strip.shape[2]);
            channel.add(&tally.statistics, tally.histograms.first());
            cube.add(&Statistics::EMPTY, tally.histograms.get(1));
            if y + rows == height {
                cube.add(&self.put_total(Group::Channel, &[stokes, z], &mut channel)?, None);
                if z + 1 == depth {
                    self.put_total(Group::Cube, &[stokes], &mut cube)?;
                }
            }
            for factor in self.factors() {
                let end = Region::new([stokes, z, (y + rows).div_ceil(factor), 0], [0; 4]);
                self.store
                    .reached(Product::Mipmap(factor), end.start_in(outline.mipmap_shape(factor)));
            }
            self.store.accompanied(number + 1, count);
            self.report(&strip);
            Ok(())
        })
    }

    /// The factors up to the largest that is wanted.
    fn factors(&self) -> impl Iterator<Item = u64> {
        let factor = |product: &Product| if let Product::Mipmap(it) = *product { it } else { 1 };
        (1..=self.products.iter().map(factor).max().unwrap_or(1).ilog2()).map(|level| 1 << level)
    }

    /// Puts a finished total, and starts it anew.
    fn put_total(&self, group: Group, place: &[u64], total: &mut Total) -> Result<Statistics> {
        let (statistics, histogram) = total.0.take().unwrap_or((Statistics::EMPTY, None));
        self.put_statistics(group, (place, &[]), [&statistics].into_iter())?;
        if let Some(Histogram { counts, .. }) = histogram {
            let (origin, shape) = ([place, &[0]].concat(), [counts.len() as u64]);
            self.put(Product::Histogram(group), &origin, &shape, cast_slice(&counts))?;
        }
        Ok(statistics)
    }

    /// Tallies a strip and puts its part of each mipmap.
    fn go_through(&self, strip: &Region, mut tally: Tally) -> Result<Tally> {
        let ([stokes, z, y, _], width) = (strip.origin, strip.shape[3]);
        let number = self.outline().mipmap_number();
        let tallies = self.wants_histograms()
            || self.wants_statistics(Group::Channel)
            || self.wants_statistics(Group::Cube);
        // For each level, the rows that wait and the number of the first.
        let mut batches: Vec<_> = self.factors().map(|factor| (Vec::new(), y / factor)).collect();
        if !tallies && batches.is_empty() {
            return Ok(tally);
        }
        let flush = |level: usize, (bytes, y): &mut (Vec<u8>, u64)| {
            let columns = width.div_ceil(2 << level);
            let rows = (bytes.len() / number.size()) as u64 / columns;
            if rows > 0 {
                self.put(
                    Product::Mipmap(2 << level),
                    &[stokes, z, *y, 0],
                    &[rows, columns],
                    bytes,
                )?;
            }
            bytes.clear();
            *y += rows;
            Ok(())
        };
        let mut pyramid = Pyramid::new(width, batches.len())?;
        let emit = &mut |level: usize, means: &[f64]| {
            let batch = &mut batches[level];
            let start = batch.0.len();
            resize(&mut batch.0, start + means.len() * number.size(), 0)?;
            store_means(means.iter().copied(), number, &mut batch.0[start..]);
            if batch.0.len() < MIPMAP_BATCH { Ok(()) } else { flush(level, batch) }
        };
        let pixels = self.source.window(strip);
        self.cube.fetch(&pixels);
        pixels.for_rows(|row| {
            if tallies {
                tally.add_row(row);
            }
            pyramid.push(row, emit)
        })?;
        pyramid.finish(emit)?;
        batches.iter_mut().enumerate().try_for_each(|(level, batch)| flush(level, batch))?;
        Ok(tally)
    }
}
