//! Exact percentiles in bounded memory.
//!
//! Each pass over the pixels narrows the range of values that holds a wanted rank, until that
//! range has few enough values to keep and select from. A stored histogram gives the first ranges.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::Cube;
use super::grid::Region;
use super::planes::strips;
use super::products::{Group, Product};
use super::query::Scope;
use super::statistics::{Histogram, expect_percent};
use crate::room::{filled, reserve};
use crate::{ErrorKind, Result, parallel};

/// A pass keeps at most this many values.
const MOST_KEPT: u64 = 4 << 20;
/// Each thread of a pass counts in about this many bins.
const BINS: usize = 1 << 16;
/// A bin's share of them is never less, however many percentiles are wanted.
const FEWEST_BINS: usize = 256;

/// An integer that sorts as the value does. Both zeros have the same.
fn key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

fn value(key: u64) -> f64 {
    f64::from_bits(key ^ ((!key as i64 >> 63) as u64 | 1 << 63))
}

/// The `count` values whose keys are from `low` to `high`.
#[derive(Clone, Copy, PartialEq)]
struct Span {
    low: u64,
    high: u64,
    count: u64,
}

impl Span {
    const EMPTY: Self = Self { low: u64::MAX, high: 0, count: 0 };

    fn add(&mut self, other: Self) {
        (self.low, self.high) = (self.low.min(other.low), self.high.max(other.high));
        self.count += other.count;
    }
}

/// What a pass finds of one span: its keys, or else the spans of its bins.
struct Sieve {
    span: Span,
    keys: Vec<u64>,
    bins: Vec<Span>,
    shift: u32,
}

impl Sieve {
    fn new(span: Span, spans: usize) -> Result<Self> {
        let is_kept = span.count <= MOST_KEPT / spans as u64;
        let bins = (BINS / spans).max(FEWEST_BINS).next_power_of_two();
        let shift =
            (u64::BITS - (span.high - span.low).leading_zeros()).saturating_sub(bins.ilog2());
        let bins = filled(Span::EMPTY, if is_kept { 0 } else { bins })?;
        Ok(Self { span, keys: Vec::new(), bins, shift })
    }

    fn take(&mut self, row: &[f64]) -> Result<()> {
        let Span { low, high, .. } = self.span;
        let keys = row.iter().map(|&it| key(it)).filter(|key| key.wrapping_sub(low) <= high - low);
        if self.bins.is_empty() {
            reserve(&mut self.keys, row.len())?;
            self.keys.extend(keys);
        } else {
            for key in keys {
                let bin = &mut self.bins[((key - low) >> self.shift) as usize];
                bin.add(Span { low: key, high: key, count: 1 });
            }
        }
        Ok(())
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.bins.iter_mut().zip(other.bins).for_each(|(bin, more)| bin.add(more));
        reserve(&mut self.keys, other.keys.len())?;
        self.keys.extend(other.keys);
        Ok(())
    }

    fn count(&self) -> u64 {
        self.keys.len() as u64 + self.bins.iter().map(|bin| bin.count).sum::<u64>()
    }

    /// The narrower span that holds `rank` of this one, and the rank within that.
    fn narrow(&mut self, rank: u64) -> Option<(Span, u64)> {
        if !self.bins.is_empty() {
            return holder(self.bins.iter().copied(), rank);
        }
        let key = *self.keys.select_nth_unstable(rank as usize).1;
        Some((Span { low: key, high: key, count: 1 }, 0))
    }
}

/// Which of some spans in rising order holds `rank`, and the rank within it.
fn holder(mut spans: impl Iterator<Item = Span>, mut rank: u64) -> Option<(Span, u64)> {
    let found = spans.find(|span| rank.checked_sub(span.count).map(|rest| rank = rest).is_none());
    found.map(|span| (span, rank))
}

fn bins_of(histogram: &Histogram) -> Vec<Span> {
    let (edges, last) = (histogram.edges(), histogram.counts.len() - 1);
    let span = |(bin, &count): (usize, &u64)| {
        let (low, end) = (key(edges[bin]), key(edges[bin + 1]));
        Span { low, high: end.saturating_sub((bin < last).into()).max(low), count }
    };
    histogram.counts.iter().enumerate().map(span).collect()
}

impl Cube {
    /// What `numpy.percentile` gives for the finite pixels as `f64`; NaN if there are none.
    ///
    /// It reads the pixels, usually once or twice. [`Histogram::percentile`] is an estimate that
    /// does not.
    pub fn percentiles(&self, scope: Scope, percents: &[f64]) -> Result<Vec<f64>> {
        percents.iter().try_for_each(|&percent| expect_percent(percent))?;
        let found = self.statistics(scope)?;
        let Some(last) = found.finite().checked_sub(1) else {
            return Ok(vec![f64::NAN; percents.len()]);
        };
        let position = |percent: f64| last as f64 * (percent / 100.0);
        let around = |&percent: &f64| [0, 1].map(|n| (position(percent) as u64 + n).min(last));
        let ranks: Vec<_> = percents.iter().flat_map(around).collect();

        let all = Span { low: key(found.minimum), high: key(found.maximum), count: last + 1 };
        let mut ranked = None;
        if self.derived.get(Product::Histogram(scope.place().0)).is_some() {
            ranked = self.select(scope, &bins_of(&self.histogram(scope)?), &ranks)?;
        }
        // Bins narrower than a float's last digit do not hold what their edges say.
        if ranked.is_none() && all.low <= all.high {
            ranked = self.select(scope, &[all], &ranks)?;
        }
        let ranked = ranked.ok_or_else(|| {
            ErrorKind::Schema.because("the pixels disagree with their statistics; check the cube")
        })?;
        let between = |(&percent, &[low, high]): (&f64, &[f64; 2])| {
            let (share, gap) = (position(percent).fract(), high - low);
            match share {
                _ if !gap.is_finite() => low * (1.0 - share) + high * share,
                ..0.5 => low + gap * share,
                _ => high - gap * (1.0 - share),
            }
        };
        Ok(percents.iter().zip(ranked.as_chunks().0).map(between).collect())
    }

    /// The values of `ranks`, or `None` if the pixels are not as `spans` say.
    fn select(&self, scope: Scope, spans: &[Span], ranks: &[u64]) -> Result<Option<Vec<f64>>> {
        let sought = ranks.iter().map(|&rank| holder(spans.iter().copied(), rank));
        let Some(mut sought) = sought.collect::<Option<Vec<_>>>() else { return Ok(None) };
        loop {
            let open = sought.iter().map(|&(span, _)| span).filter(|span| span.low < span.high);
            let open: BTreeMap<_, _> = open.map(|span| (span.low, span)).collect();
            if open.is_empty() {
                return Ok(Some(sought.iter().map(|(span, _)| value(span.low)).collect()));
            }
            for mut sieve in self.sift(scope, &Vec::from_iter(open.into_values()))? {
                let span = sieve.span;
                if sieve.count() != span.count {
                    return Ok(None);
                }
                for place in sought.iter_mut().filter(|place| place.0 == span) {
                    let Some(narrower) = sieve.narrow(place.1) else { return Ok(None) };
                    *place = narrower;
                }
            }
        }
    }

    /// One pass over the pixels.
    fn sift(&self, scope: Scope, spans: &[Span]) -> Result<Vec<Sieve>> {
        let fresh = || spans.iter().map(|&span| Sieve::new(span, spans.len())).collect();
        let (region, idle) = (self.region_of(scope)?, Mutex::new(Vec::<Vec<Sieve>>::new()));
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let is_profile = scope.place().0 == Group::Profile;
        let sift = |part: Region| {
            let spare = idle().pop();
            let mut sieves: Vec<Sieve> = spare.map_or_else(fresh, Ok)?;
            let mut take = |row: &[f64]| sieves.iter_mut().try_for_each(|sieve| sieve.take(row));
            if is_profile {
                take(self.fetch_cheaper(&part).floats(&mut Vec::new())?)?;
            } else {
                let pixels = self.source.window(&part);
                self.fetch(&pixels);
                pixels.for_rows(take)?;
            }
            idle().push(sieves);
            Ok(())
        };
        if is_profile {
            sift(region)?;
        } else {
            parallel::for_each(strips(self.outline(), region), sift)?;
        }
        let mut all: Vec<Sieve> = fresh()?;
        for sieves in idle().drain(..) {
            all.iter_mut().zip(sieves).try_for_each(|(sieve, more)| sieve.merge(more))?;
        }
        Ok(all)
    }
}
