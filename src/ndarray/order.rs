//! Converts between an element's indices and its flat position.

use super::element_count;
use crate::{ErrorKind, Result};

/// The order in which elements are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The last axis is the fastest, as in C and numpy.
    RowMajor,
    /// The first axis is the fastest, as in Fortran and Julia.
    ColumnMajor,
}

impl Order {
    fn fastest_first(self, rank: usize) -> impl DoubleEndedIterator<Item = usize> {
        (0..rank).map(move |n| if self == Self::RowMajor { rank - 1 - n } else { n })
    }

    /// How many elements of `shape` come before the one at `indices`.
    pub fn position(self, shape: &[u64], indices: &[u64]) -> Result<u64> {
        let step = |position: u64, axis: usize| {
            let index = *indices.get(axis).filter(|&&index| index < shape[axis])?;
            position.checked_mul(shape[axis])?.checked_add(index)
        };
        let position = self.fastest_first(shape.len()).rev().try_fold(0, step);
        position.filter(|_| indices.len() == shape.len()).ok_or_else(|| {
            ErrorKind::OutOfBounds.because(format_args!("{indices:?} is outside shape {shape:?}"))
        })
    }

    /// The indices of the element of `shape` that has `position` others before it.
    pub fn indices(self, shape: &[u64], mut position: u64) -> Result<Vec<u64>> {
        if position >= element_count(shape) {
            let cause = format_args!("position {position} is outside shape {shape:?}");
            return Err(ErrorKind::OutOfBounds.because(cause));
        }
        let mut indices = vec![0; shape.len()];
        for axis in self.fastest_first(shape.len()) {
            (position, indices[axis]) = (position / shape[axis], position % shape[axis]);
        }
        Ok(indices)
    }
}
