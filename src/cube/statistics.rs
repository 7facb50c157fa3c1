//! Sums, ranges and histograms of finite values.
//!
//! The order of additions is fixed by the data's shape alone, so a stored result and one that is
//! computed on the spot have the same bits.

use std::ops::Range;

use multiversion::multiversion;

use crate::{ErrorKind, Result};

const LANES: usize = 8;

/// What is known of a set of pixels. NaN, infinite and masked ones are only counted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistics {
    /// The least finite value, or NaN if there is none.
    pub minimum: f64,
    /// The greatest finite value, or NaN if there is none.
    pub maximum: f64,
    /// The sum of the finite values.
    pub sum: f64,
    /// The sum of their squares.
    pub sum_of_squares: f64,
    /// How many pixels are not finite.
    pub non_finite: u64,
    /// How many pixels there are in all.
    pub count: u64,
}

impl Statistics {
    pub(super) const EMPTY: Self = Self {
        minimum: f64::NAN,
        maximum: f64::NAN,
        sum: 0.0,
        sum_of_squares: 0.0,
        non_finite: 0,
        count: 0,
    };

    /// The names of the five values that are stored.
    pub(super) const FIELDS: [&str; 5] =
        ["minimum", "maximum", "sum", "sum_of_squares", "non_finite"];

    pub(super) fn of(values: &[f64]) -> Self {
        if values.len() >= LANES {
            return summarize(values);
        }
        // The profiles of a cube with few channels are not worth the lanes.
        let mut total = Self::EMPTY;
        for &value in values {
            let (sum, finite) = finite_part(value);
            let extreme = if is_finite(value) { value } else { f64::NAN };
            let (minimum, maximum, non_finite) = (extreme, extreme, (finite == 0.0).into());
            let sum_of_squares = sum * sum;
            total.add(&Self { minimum, maximum, sum, sum_of_squares, non_finite, count: 1 });
        }
        total
    }

    pub(super) fn add(&mut self, other: &Self) {
        // Not `f64::min`, which may give either of two zeros.
        if self.minimum.is_nan() || other.minimum < self.minimum {
            self.minimum = other.minimum;
        }
        if self.maximum.is_nan() || other.maximum > self.maximum {
            self.maximum = other.maximum;
        }
        self.sum += other.sum;
        self.sum_of_squares += other.sum_of_squares;
        self.non_finite += other.non_finite;
        self.count += other.count;
    }

    /// The bits of each of [`Statistics::FIELDS`].
    pub(super) fn to_fields(self) -> [u64; 5] {
        // The sign of a NaN that comes from an overflow depends on the processor.
        let bits = |value: f64| if value.is_nan() { f64::NAN } else { value }.to_bits();
        let Self { minimum, maximum, sum, sum_of_squares, non_finite, .. } = self;
        [bits(minimum), bits(maximum), bits(sum), bits(sum_of_squares), non_finite]
    }

    pub(super) fn from_fields(fields: [u64; 5], count: u64) -> Self {
        let [minimum, maximum, sum, sum_of_squares, _] = fields.map(f64::from_bits);
        Self { minimum, maximum, sum, sum_of_squares, non_finite: fields[4], count }
    }

    /// How many pixels are finite.
    pub fn finite(&self) -> u64 {
        self.count.saturating_sub(self.non_finite)
    }

    /// The mean of the finite values, or NaN if there are none.
    pub fn mean(&self) -> f64 {
        mean(self.sum, self.finite() as f64)
    }

    /// Their standard deviation, with no correction for the sample's size.
    pub fn standard_deviation(&self) -> f64 {
        let variance = mean(self.sum_of_squares, self.finite() as f64) - self.mean() * self.mean();
        if variance < 0.0 { 0.0 } else { variance.sqrt() }
    }
}

/// A mean whose NaN has the same bits on every processor.
#[inline(always)]
pub(super) fn mean(sum: f64, count: f64) -> f64 {
    let mean = sum / count;
    if mean.is_nan() { f64::NAN } else { mean }
}

type Lanes = [f64; LANES];

/// Passes the values in groups of a lane's worth, the last of them filled up with NaN.
fn in_lanes(values: &[f64], mut visit: impl FnMut(&[Lanes])) {
    let (whole, rest) = values.as_chunks();
    visit(whole);
    if !rest.is_empty() {
        let mut last = [f64::NAN; LANES];
        last[..rest.len()].copy_from_slice(rest);
        visit(&[last]);
    }
}

/// The least and the greatest finite value, with the sums left at zero.
pub(super) fn extremes(values: &[f64]) -> Statistics {
    let (mut low, mut high) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    in_lanes(values, |values| widen(values, &mut low, &mut high));
    let minimum = low.into_iter().fold(f64::INFINITY, |a, b| if b < a { b } else { a });
    let maximum = high.into_iter().fold(f64::NEG_INFINITY, |a, b| if b > a { b } else { a });
    if minimum > maximum {
        return Statistics::EMPTY;
    }
    Statistics { minimum, maximum, ..Statistics::EMPTY }
}

fn summarize(values: &[f64]) -> Statistics {
    let [mut sums, mut squares, mut counts] = [[0.0; LANES]; 3];
    in_lanes(values, |values| add_up(values, &mut sums, &mut squares, &mut counts));
    let total = |lanes: Lanes| lanes.iter().sum::<f64>();
    let (sum, sum_of_squares, count) = (total(sums), total(squares), values.len() as u64);
    let non_finite = count - total(counts) as u64;
    Statistics { sum, sum_of_squares, non_finite, count, ..extremes(values) }
}

// These two vectorise only as functions of their own, with their results behind references.
#[multiversion(targets("x86_64+avx2"))]
fn widen(values: &[Lanes], low: &mut Lanes, high: &mut Lanes) {
    for values in values {
        for lane in 0..LANES {
            // An infinity becomes NaN, which fails every comparison.
            let value = values[lane] + values[lane] * 0.0;
            low[lane] = if value < low[lane] { value } else { low[lane] };
            high[lane] = if value > high[lane] { value } else { high[lane] };
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_up(values: &[Lanes], sums: &mut Lanes, squares: &mut Lanes, counts: &mut Lanes) {
    for values in values {
        for lane in 0..LANES {
            let (value, one) = finite_part(values[lane]);
            sums[lane] += value;
            squares[lane] += value * value;
            counts[lane] += one;
        }
    }
}

/// `f64::is_finite` vectorises to a comparison that Valgrind gets wrong for NaN.
#[inline(always)]
fn is_finite(value: f64) -> bool {
    value * 0.0 == 0.0
}

/// What a pixel adds to a sum, and to a count.
#[inline(always)]
pub(super) fn finite_part(value: f64) -> (f64, f64) {
    let mask = u64::from(is_finite(value)).wrapping_neg();
    (f64::from_bits(value.to_bits() & mask), f64::from_bits(1f64.to_bits() & mask))
}

/// Counts of the finite values in bins of equal width, as `numpy.histogram` makes them of `f64`.
#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    /// The least value, or NaN if there is none.
    pub minimum: f64,
    /// The greatest value, or NaN if there is none.
    pub maximum: f64,
    /// How many values each bin holds. A bin has its lower edge; the last has the upper one too.
    pub counts: Vec<u64>,
}

impl Histogram {
    pub(super) fn empty(range: &Statistics, bins: usize) -> Self {
        Self { minimum: range.minimum, maximum: range.maximum, counts: vec![0; bins] }
    }

    /// From the first edge to the last. Like numpy, it widens a range that has no width.
    pub fn range(&self) -> Range<f64> {
        match (self.minimum, self.maximum) {
            (low, high) if low < high => low..high,
            (only, _) if only.is_finite() => only - 0.5..only + 0.5,
            _ => 0.0..1.0,
        }
    }

    /// The first edge and the width of a bin, both times the third value, which keeps the range's
    /// width from overflowing.
    fn spacing(&self) -> (f64, f64, f64) {
        let Range { start, end } = self.range();
        let shrink = if (end - start).is_finite() { 1.0 } else { 0.5 };
        (start * shrink, (end * shrink - start * shrink) / self.counts.len() as f64, shrink)
    }

    /// The edges of the bins, one more than there are bins.
    pub fn edges(&self) -> Vec<f64> {
        let (start, width, shrink) = self.spacing();
        let lower = (0..self.counts.len()).map(|bin| (bin as f64 * width + start) / shrink);
        lower.chain([self.range().end]).collect()
    }

    /// Counts values that lie in the range or are not finite.
    pub(super) fn count(&mut self, values: &[f64]) {
        count(self.spacing(), values, &mut self.counts);
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.counts.iter_mut().zip(&other.counts).for_each(|(count, more)| *count += more);
    }

    /// An estimate, to within a bin, of the value that `percent` of the finite values lie below;
    /// NaN if there are none. One bright source can make a bin wider than all the noise.
    pub fn percentile(&self, percent: f64) -> Result<f64> {
        expect_percent(percent)?;
        let counts = self.counts.iter().map(|&count| count as f64);
        let mut wanted = counts.clone().sum::<f64>() * (percent / 100.0);
        for (count, edges) in counts.zip(self.edges().windows(2)) {
            if count > 0.0 && wanted <= count {
                let value = edges[0] * (1.0 - wanted / count) + edges[1] * (wanted / count);
                return Ok(value.max(self.minimum).min(self.maximum));
            }
            wanted -= count;
        }
        Ok(self.maximum)
    }
}

pub(super) fn expect_percent(percent: f64) -> Result<()> {
    if (0.0..=100.0).contains(&percent) {
        return Ok(());
    }
    let cause = format_args!("a percentile must be from 0 to 100, not {percent}");
    Err(ErrorKind::InvalidArgument.because(cause))
}

#[multiversion(targets("x86_64+avx2"))]
fn count((start, width, shrink): (f64, f64, f64), values: &[f64], counts: &mut [u64]) {
    /// Adding this rounds a small number to an integer, and leaves that in the low bits.
    const ROUNDER: f64 = (1u64 << 52) as f64;
    const BATCH: usize = 256;
    let (scale, last) = (1.0 / width, (counts.len() - 1) as f64);
    let mut bins = [0; BATCH];
    for batch in values.chunks(BATCH) {
        for (bin, &value) in bins.iter_mut().zip(batch) {
            let value = value * shrink;
            // The nearest edge is found roughly; which side of it the value lies on, exactly.
            let nearest = (value - start) * scale + ROUNDER - ROUNDER;
            let index = nearest - if value < nearest * width + start { 1.0 } else { 0.0 };
            let index = if index > 0.0 { index } else { 0.0 };
            let index = if index < last { index } else { last };
            *bin =
                (index + ROUNDER).to_bits() ^ if is_finite(value) { ROUNDER.to_bits() } else { 0 };
        }
        for &bin in &bins[..batch.len()] {
            if let Some(count) = counts.get_mut(bin as usize) {
                *count += 1;
            }
        }
    }
}
