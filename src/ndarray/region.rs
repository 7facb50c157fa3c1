//! Cuts an array into parts of bounded size, for passes whose memory does not grow with it.

use super::{Array, Slice, element_count};
use crate::{ErrorKind, Result};

/// How many more elements than its block has bytes an array may have, for a pass over them all.
const MAX_REPEATED_ELEMENTS: u64 = 1 << 32;

/// A box of elements that follow each other in row-major order.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub origin: Vec<u64>,
    pub shape: Vec<u64>,
}

/// Regions of at most `most` elements each, which make up `shape` in row-major order.
pub(crate) fn regions(shape: &[u64], most: u64) -> impl Iterator<Item = Region> + Send + use<> {
    let (shape, total, mut done) = (shape.to_vec(), element_count(shape), 0);
    std::iter::from_fn(move || {
        if done == total {
            return None;
        }
        let mut region = Region { origin: vec![0; shape.len()], shape: vec![1; shape.len()] };
        // From the last axis on: whole axes while they fit, then a run, then single indices.
        let mut inner = 1u64;
        for (axis, &length) in shape.iter().enumerate().rev() {
            region.origin[axis] = done / inner % length;
            region.shape[axis] = (most / inner).clamp(1, length - region.origin[axis]);
            inner = inner.saturating_mul(length);
        }
        done += element_count(&region.shape);
        Some(region)
    })
}

impl Array {
    /// Refuses a pass that would never end: by overlapping strides or elements of no size, a few
    /// bytes can stand for any number of elements.
    pub(crate) fn check_repeats(&self) -> Result<()> {
        let (shape, size) = (&self.form.shape, self.reader()?.block.data_size());
        if element_count(shape).saturating_sub(size) <= MAX_REPEATED_ELEMENTS {
            return Ok(());
        }
        Err(ErrorKind::OverLimit.because(format_args!(
            "shape {shape:?} over {size} bytes repeats more than {MAX_REPEATED_ELEMENTS} elements"
        )))
    }

    /// Views of at most `most` elements each, which make up the array in row-major order.
    pub fn parts(self, most: u64) -> impl Iterator<Item = Result<Self>> {
        regions(&self.form.shape, most).map(move |Region { origin, shape }| {
            let runs = origin.into_iter().zip(shape).map(|(start, count)| Slice::run(start, count));
            self.slice(&Vec::from_iter(runs))
        })
    }
}

#[test]
fn parts_of_any_size_make_up_the_array() {
    let array = Array::from_vec([3, 1, 4, 5], (0..60u8).collect()).unwrap();
    for most in 1..=61 {
        let parts = array.clone().parts(most).map(|part| part.unwrap().read::<u8>().unwrap());
        let parts: Vec<_> = parts.collect();
        assert!(parts.iter().all(|part| part.len() as u64 <= most));
        assert_eq!(parts.concat(), Vec::from_iter(0..60));
    }
}
