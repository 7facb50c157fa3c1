//! Where an array's elements lie in flat storage. All bounds are checked here, once a read.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Error, ErrorKind, Result};

/// The most axes that an array or a field may have, as in numpy.
pub const MAX_DIMENSIONS: usize = 64;

/// The number of elements of a shape, saturating. No axes means one element.
#[inline]
pub fn element_count(shape: &[u64]) -> u64 {
    shape.iter().fold(1, |count, &length| count.saturating_mul(length))
}

/// A shape, a byte offset and signed byte strides.
#[derive(Clone, Copy, Debug)]
pub struct Layout<'a> {
    /// The length of each axis, slowest first.
    pub shape: &'a [u64],
    /// Bytes between neighbours along each axis; `None` for packed row-major order.
    pub strides: Option<&'a [i64]>,
    /// The position of the element whose indices are all zero.
    pub offset: u64,
    /// Bytes per element.
    pub item_size: u64,
}

impl Layout<'_> {
    /// Each axis's length and stride, from the last axis to the first.
    #[inline]
    fn axes_from_last(&self) -> impl Iterator<Item = (u64, i64)> {
        let mut packed = self.item_size;
        self.shape.iter().enumerate().rev().map(move |(axis, &length)| {
            let stride = self.strides.map_or(packed as i64, |strides| strides[axis]);
            packed = packed.wrapping_mul(length);
            (length, stride)
        })
    }

    /// The strides, spelled out if they are implied.
    pub fn explicit_strides(&self) -> Vec<i64> {
        let mut strides: Vec<_> = self.axes_from_last().map(|(_, stride)| stride).collect();
        strides.reverse();
        strides
    }

    /// Whether the elements are packed in row-major order.
    pub fn is_packed(&self) -> bool {
        let packed = Layout { strides: None, ..*self };
        self.axes_from_last().eq(packed.axes_from_last())
    }

    /// The position after the last byte of any element; `None` if one lies before the storage
    /// or beyond 64 bits.
    #[inline(always)]
    fn end(&self) -> Option<u64> {
        let Some(strides) = self.strides else {
            let size = self.shape.iter().try_fold(self.item_size, |n, &len| n.checked_mul(len));
            return size?.checked_add(self.offset);
        };
        let (mut start, mut end) = (self.offset, self.offset.checked_add(self.item_size)?);
        for (&length, &stride) in self.shape.iter().zip(strides) {
            let reach = length.checked_sub(1)?.checked_mul(stride.unsigned_abs())?;
            if stride < 0 {
                start = start.checked_sub(reach)?;
            } else {
                end = end.checked_add(reach)?;
            }
        }
        (strides.len() == self.shape.len()).then_some(end)
    }

    /// Checks that every element lies within `storage_size` bytes.
    #[inline(always)]
    pub fn check(&self, storage_size: u64) -> Result<()> {
        if self.end().is_some_and(|end| end <= storage_size) || self.shape.contains(&0) {
            return Ok(());
        }
        Err(self.outside_storage(storage_size))
    }

    #[cold]
    fn outside_storage(&self, storage_size: u64) -> Error {
        let strides = self.strides.map(|s| format!(", strides {s:?}")).unwrap_or_default();
        ErrorKind::OutOfBounds.because(format_args!(
            "an array of shape {:?}{strides}, offset {} and {}-byte elements does not fit in its \
             block of {storage_size} bytes",
            self.shape, self.offset, self.item_size
        ))
    }

    #[cold]
    fn outside_shape(&self, origin: &[u64], shape: &[u64]) -> Error {
        ErrorKind::OutOfBounds.because(format_args!(
            "a tile of shape {shape:?} at {origin:?} does not fit in an array of shape {:?}",
            self.shape
        ))
    }

    /// The position of one element; `None` if [`Layout::check`] or the tile of it would fail.
    #[inline(always)]
    pub(super) fn position(&self, indices: &[u64], storage_size: u64) -> Option<usize> {
        if indices.len() != self.shape.len() {
            return None;
        }
        let Some(strides) = self.strides else {
            // One pass for both jobs: this is all the work of reading an element.
            let (mut flat, mut size) = (0, self.item_size);
            for (&length, &index) in self.shape.iter().zip(indices) {
                size = size.checked_mul(length).filter(|_| index < length)?;
                flat = flat * length + index;
            }
            let fits = size <= storage_size.checked_sub(self.offset)?;
            return fits.then(|| (self.offset + flat * self.item_size) as usize);
        };
        self.end().filter(|&end| end <= storage_size)?;
        let mut position = self.offset;
        for ((&length, &stride), &index) in self.shape.iter().zip(strides).zip(indices) {
            position =
                position.wrapping_add_signed(stride * (index < length).then_some(index)? as i64);
        }
        Some(position as usize)
    }

    /// The tile of `shape` at `origin`, in a layout that passed [`Layout::check`].
    #[inline(always)]
    pub(super) fn tile(&self, origin: &[u64], shape: &[u64]) -> Result<Tile> {
        let mut is_inside = origin.len() == self.shape.len() && shape.len() == origin.len();
        let mut tile = Tile { start: self.offset as isize, axes: SmallVec::new(), count: 1 };
        let wanted = origin.iter().rev().zip(shape.iter().rev());
        for ((length, stride), (&first, &taken)) in self.axes_from_last().zip(wanted) {
            is_inside &= first <= length && taken <= length - first;
            tile.start = tile.start.wrapping_add(stride.wrapping_mul(first as i64) as isize);
            tile.push(taken as usize, stride as isize);
        }
        if is_inside { Ok(tile) } else { Err(self.outside_shape(origin, shape)) }
    }
}

/// One axis of a [`Tile`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub length: usize,
    /// Bytes between neighbours in the storage.
    pub stride: isize,
    /// Elements between neighbours in the packed output.
    pub pitch: usize,
}

/// A box of elements, reduced to the fewest and longest axes.
#[derive(Clone, Debug)]
pub(super) struct Tile {
    /// The position of the first element.
    pub start: isize,
    /// Fastest in the output first. None has length 1, but for the first of a part of a tile.
    pub axes: SmallVec<[Axis; 4]>,
    /// The number of elements, saturating.
    pub count: usize,
}

impl Tile {
    /// Adds a slower axis, joined to the last one if it only continues it.
    #[inline(always)]
    fn push(&mut self, length: usize, stride: isize) {
        match self.axes.last_mut() {
            _ if length == 1 => {}
            Some(last) if last.stride.wrapping_mul(last.length as isize) == stride => {
                last.length = last.length.saturating_mul(length);
            }
            _ => self.axes.push(Axis { length, stride, pitch: self.count }),
        }
        self.count = self.count.saturating_mul(length);
    }

    /// The bytes between the lowest and the highest element of a tile that has any.
    pub fn span(&self, item_size: usize) -> Range<usize> {
        let reaches = self.axes.iter().map(|axis| axis.stride * (axis.length as isize - 1));
        let (back, ahead) =
            reaches.fold((0, 0), |(b, a), reach| (b + reach.min(0), a + reach.max(0)));
        (self.start + back) as usize..(self.start + ahead) as usize + item_size
    }

    /// Cuts the slowest axis every `step` indices. The pieces' outputs follow each other.
    pub fn cut(&self, step: usize) -> impl Iterator<Item = Tile> + Send {
        let (slowest, others) = self.axes.split_last().expect("only tiles with axes are cut");
        (0..slowest.length).step_by(step).map(move |first| {
            let start = self.start + slowest.stride * first as isize;
            let mut piece = Tile { start, axes: others.into(), count: slowest.pitch };
            piece.push(step.min(slowest.length - first), slowest.stride);
            piece
        })
    }

    /// The part at `indices` of one axis. Its elements keep their distances in the output.
    pub fn along(&self, axis: usize, indices: Range<usize>) -> Self {
        let (mut part, Axis { length, stride, .. }) = (self.clone(), self.axes[axis]);
        part.start += stride * indices.start as isize;
        part.count = self.count / length * indices.len();
        part.axes[axis].length = indices.len();
        if indices.len() == 1 && axis > 0 {
            part.axes.remove(axis);
        }
        part
    }

    /// The two halves along the axis that is slowest in storage, each with the place of its first
    /// element in the output. `None` for a single element.
    pub fn halves(&self) -> Option<[(Self, usize); 2]> {
        let long = self.axes.iter().enumerate().filter(|(_, axis)| axis.length > 1);
        let (number, axis) = long.max_by_key(|(_, axis)| axis.stride.unsigned_abs())?;
        let middle = axis.length / 2;
        let half = |indices: Range<usize>| (self.along(number, indices.clone()), indices.start);
        Some([0..middle, middle..axis.length].map(half).map(|(half, at)| (half, at * axis.pitch)))
    }

    /// The elements of output from its first to its last.
    pub fn extent(&self) -> usize {
        1 + self.axes.iter().map(|axis| (axis.length - 1) * axis.pitch).sum::<usize>()
    }

    /// The bytes under a tile that has elements, with gaps of up to `gap` closed.
    pub fn runs(&self, item_size: usize, gap: u64) -> Runs {
        let step = |axis: &Axis| (axis.stride.unsigned_abs() as u64, axis.length as u64);
        let mut axes: SmallVec<[_; 4]> = self.axes.iter().map(step).collect();
        axes.sort_unstable();
        let (start, mut size) = (self.span(item_size).start as u64, item_size as u64);
        while let Some(&(stride, length)) = axes.first().filter(|axis| axis.0 <= size + gap) {
            size += stride * (length - 1);
            axes.remove(0);
        }
        Runs { start, size, axes }
    }
}

/// Ranges of bytes that have one size.
pub(super) struct Runs {
    start: u64,
    size: u64,
    /// The stride and the length of each axis that leads from run to run.
    axes: SmallVec<[(u64, u64); 4]>,
}

impl Runs {
    fn count(&self) -> u64 {
        self.axes.iter().fold(1, |count, &(_, length)| count.saturating_mul(length))
    }

    /// About how many bytes it takes to hold them, if those come `grain` at a time.
    pub fn footprint(&self, grain: u64) -> u64 {
        self.count().saturating_mul(self.size + grain)
    }

    pub fn ranges(self) -> impl Iterator<Item = Range<u64>> {
        (0..self.count()).map(move |mut number| {
            let mut start = self.start;
            for &(stride, length) in &self.axes {
                start += number % length * stride;
                number /= length;
            }
            start..start + self.size
        })
    }
}
