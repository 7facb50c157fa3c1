//! Numbers along four axes, wherever they lie. Cutting and transposing make views, not copies.

use std::array;
use std::ops::Range;
use std::sync::Arc;

use crate::block::Block;
use crate::ndarray::{Array, ByteOrder, Datatype, Fit, Form, Layout, Number, Reader};
use crate::storage::Source;
use crate::{ErrorKind, Result};

/// A value for each of Stokes, Z, Y and X, or for those axes in another order.
pub(super) type Axes = [u64; 4];

/// Swaps Z and X: from the source's order to the permuted copy's, and back.
pub(super) const PERMUTED: [usize; 4] = [0, 3, 2, 1];

/// Puts `fill` in front of up to four values, for the axes that an array lacks.
pub(super) fn padded<T: Copy>(values: &[T], fill: T) -> [T; 4] {
    let mut axes = [fill; 4];
    axes[4 - values.len()..].copy_from_slice(values);
    axes
}

/// A box of pixels, or every few of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Region {
    pub origin: Axes,
    /// How many are taken along each axis.
    pub shape: Axes,
    pub step: Axes,
}

impl Region {
    pub fn new(origin: Axes, shape: Axes) -> Self {
        Self { origin, shape, step: [1; 4] }
    }

    pub fn whole(shape: Axes) -> Self {
        Self::new([0; 4], shape)
    }

    pub fn count(&self) -> usize {
        self.shape.iter().fold(1, |count, &length| count.saturating_mul(length as usize))
    }

    pub fn permuted(&self, order: [usize; 4]) -> Self {
        let reorder = |axes: Axes| order.map(|axis| axes[axis]);
        Self { origin: reorder(self.origin), shape: reorder(self.shape), step: reorder(self.step) }
    }

    /// Cuts a box without steps into boxes of at most `size`, in row-major order.
    pub fn tiles(self, size: Axes) -> impl ExactSizeIterator<Item = Self> + Clone + Send {
        let counts: Axes = array::from_fn(|axis| self.shape[axis].div_ceil(size[axis]));
        (0..Self::whole(counts).count()).map(move |number| {
            let (mut tile, mut rest) = (self, number as u64);
            for axis in (0..4).rev() {
                let skipped = rest % counts[axis] * size[axis];
                tile.origin[axis] += skipped;
                tile.shape[axis] = size[axis].min(self.shape[axis] - skipped);
                rest /= counts[axis];
            }
            tile
        })
    }

    /// The position of the first pixel in a packed array of shape `within`.
    pub fn start_in(&self, within: Axes) -> u64 {
        (0..4).fold(0, |position, axis| position * within[axis] + self.origin[axis])
    }

    /// The runs of neighbours that the box has in a packed array of shape `within`.
    pub fn runs_in(self, within: Axes) -> impl Iterator<Item = Range<u64>> {
        let cut = (0..4).rfind(|&axis| self.shape[axis] != within[axis]).unwrap_or(0);
        let size = array::from_fn(|axis| if axis < cut { 1 } else { self.shape[axis] });
        self.tiles(size).map(move |run| {
            let start = run.start_in(within);
            start..start + run.count() as u64
        })
    }
}

/// Numbers in a block that is known to hold them all.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub number: Number,
    pub byteorder: ByteOrder,
    pub shape: Axes,
    pub strides: [i64; 4],
    pub offset: u64,
    pub block: Arc<Block>,
}

impl Grid {
    /// The grid of an array of real numbers with up to four axes.
    pub fn of(array: &Array) -> Result<Self> {
        let form = &array.form;
        let number = match form.datatype {
            Datatype::Number(number) if !number.is_complex() => number,
            _ => return Err(ErrorKind::TypeMismatch.because("its elements are not real numbers")),
        };
        if form.shape.len() > 4 {
            return Err(ErrorKind::TypeMismatch.because("it has more than 4 axes"));
        }
        array.reader()?.check()?;
        Ok(Self {
            number,
            byteorder: form.byteorder,
            shape: padded(&form.shape, 1),
            strides: padded(&form.layout().explicit_strides(), 0),
            offset: form.offset,
            block: array.block.clone()?,
        })
    }

    /// Packed numbers in the host's byte order.
    pub fn packed(number: Number, shape: Axes, bytes: impl Into<Source>) -> Self {
        let stride = |axis: usize| shape[axis + 1..].iter().product::<u64>() * number.size() as u64;
        let (strides, block) = (array::from_fn(|axis| stride(axis) as i64), Block::new(bytes));
        Self { number, byteorder: ByteOrder::HOST, shape, strides, offset: 0, block: block.into() }
    }

    pub fn to_array(&self) -> Array {
        let (strides, packed) = (Some(self.strides.into()), Form::packed(self.number, self.shape));
        let form = Form { byteorder: self.byteorder, strides, offset: self.offset, ..packed };
        Array::over(form, self.block.clone())
    }

    pub fn count(&self) -> usize {
        Region::whole(self.shape).count()
    }

    /// The view of a region that is inside the grid and not empty.
    pub fn window(&self, region: &Region) -> Self {
        let mut window = Self { shape: region.shape, ..self.clone() };
        for axis in 0..4 {
            let skipped = self.strides[axis] * region.origin[axis] as i64;
            window.offset = window.offset.wrapping_add_signed(skipped);
            window.strides[axis] *=
                if region.shape[axis] > 1 { region.step[axis] as i64 } else { 0 };
        }
        window
    }

    /// The view whose axis `n` is this one's `order[n]`.
    pub fn permuted(&self, order: [usize; 4]) -> Self {
        let (shape, strides) = (order.map(|n| self.shape[n]), order.map(|n| self.strides[n]));
        Self { shape, strides, ..self.clone() }
    }

    /// The bytes from one end of an axis to the other.
    fn reach(&self, axis: usize) -> i64 {
        self.strides[axis] * (self.shape[axis] as i64 - 1)
    }

    /// The bytes of the block from the lowest element to the highest.
    pub fn span(&self) -> Range<usize> {
        let end = |side: fn(i64, i64) -> i64| {
            self.offset as i64 + (0..4).map(|axis| side(self.reach(axis), 0)).sum::<i64>()
        };
        end(i64::min) as usize..end(i64::max) as usize + self.number.size()
    }

    /// The axes from the slowest in storage to the fastest. Those that do not move come first.
    pub fn storage_order(&self) -> [usize; 4] {
        let mut order = [0, 1, 2, 3];
        order.sort_by_key(|&axis| match self.reach(axis) {
            0 => i128::MIN,
            _ => -i128::from(self.strides[axis].unsigned_abs()),
        });
        order
    }

    /// Whether reading in row-major order never turns back in storage, within one Stokes parameter.
    pub fn is_row_major(&self) -> bool {
        let moves = |&axis: &usize| axis > 0 && self.reach(axis) != 0;
        self.storage_order().into_iter().filter(moves).is_sorted()
    }

    /// Writes the elements to `out` as `to`, packed and in row-major order.
    pub fn read(&self, to: Number, out: &mut [u8]) -> Result<Fit> {
        let (strides, item_size) = (Some(&self.strides[..]), self.number.size() as u64);
        let layout = Layout { shape: &self.shape, strides, offset: self.offset, item_size };
        let (datatype, byteorder) = (&self.number.into(), self.byteorder);
        Reader { datatype, byteorder, layout, block: &self.block }.all(Some(to))?.fill(out)
    }
}
