//! Mipmaps of a plane whose rows arrive one by one.
//!
//! Levels pass on sums and counts, not means, so each pixel is the mean of its source pixels.

use multiversion::multiversion;

use super::statistics::{finite_part, mean};
use crate::Result;
use crate::room::filled;

/// Takes a finished row of means, and its level: 0 for factor 2, 1 for factor 4, and so on.
pub(super) type Emit<'a> = &'a mut dyn FnMut(usize, &[f64]) -> Result<()>;

/// The row that each level is gathering.
pub(super) struct Pyramid(Vec<Level>);

struct Level {
    sums: Vec<f64>,
    counts: Vec<f64>,
    /// How many rows of the level below it has had.
    rows: u8,
}

impl Pyramid {
    pub fn new(width: u64, levels: usize) -> Result<Self> {
        let level = |level: usize| {
            let zeros = || filled(0.0, width.div_ceil(2 << level) as usize);
            Ok(Level { sums: zeros()?, counts: zeros()?, rows: 0 })
        };
        (0..levels).map(level).collect::<Result<_>>().map(Self)
    }

    /// Takes the next source row.
    pub fn push(&mut self, row: &[f64], emit: Emit) -> Result<()> {
        let Some(first) = self.0.first_mut() else { return Ok(()) };
        add_pixels(row, &mut first.sums, &mut first.counts);
        first.rows += 1;
        self.carry(2, emit)
    }

    /// Gives the rows that the lower edge cuts short.
    pub fn finish(mut self, emit: Emit) -> Result<()> {
        self.carry(1, emit)
    }

    /// Finishes the row of each level that has had `enough`.
    fn carry(&mut self, enough: u8, emit: Emit) -> Result<()> {
        for number in 0..self.0.len() {
            let [level, above @ ..] = &mut self.0[number..] else { break };
            if level.rows < enough {
                continue;
            }
            if let Some(next) = above.first_mut() {
                add_pairs(&level.sums, &mut next.sums);
                add_pairs(&level.counts, &mut next.counts);
                next.rows += 1;
            }
            divide(&mut level.sums, &level.counts);
            emit(number, &level.sums)?;
            level.sums.fill(0.0);
            level.counts.fill(0.0);
            level.rows = 0;
        }
        Ok(())
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_pixels(row: &[f64], sums: &mut [f64], counts: &mut [f64]) {
    let (pairs, odd) = row.as_chunks();
    for ((&[left, right], sum), count) in pairs.iter().zip(&mut *sums).zip(&mut *counts) {
        let (left, right) = (finite_part(left), finite_part(right));
        *sum += left.0 + right.0;
        *count += left.1 + right.1;
    }
    if let &[last] = odd {
        sums[pairs.len()] += finite_part(last).0;
        counts[pairs.len()] += finite_part(last).1;
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_pairs(row: &[f64], sums: &mut [f64]) {
    let (pairs, odd) = row.as_chunks();
    for (&[left, right], sum) in pairs.iter().zip(&mut *sums) {
        *sum += left + right;
    }
    if let &[last] = odd {
        sums[pairs.len()] += last;
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn divide(sums: &mut [f64], counts: &[f64]) {
    for (sum, &count) in sums.iter_mut().zip(counts) {
        *sum = mean(*sum, count);
    }
}
