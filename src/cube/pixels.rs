//! A cube's values together with its mask, read as they are or with NaN for what is masked.

use bytemuck::{bytes_of, cast_slice_mut};

use super::grid::{Axes, Grid, Region};
use crate::Result;
use crate::ndarray::{Array, Element, Fit, Mask, Number, Numeric, with_element};

/// A read in bounded memory has at most this many bytes of a file mapped.
pub(super) const WINDOW: usize = 2 << 20;
/// The pixels that are worked on at a time: as `f64`, they stay in the second-level cache.
pub(super) const PIECE: u64 = 64 << 10;

/// Values, and which of them are missing.
#[derive(Clone)]
pub(super) struct Pixels {
    pub values: Grid,
    /// Not zero where a pixel is missing.
    pub flags: Option<Grid>,
    /// The value that stands for a missing pixel.
    pub sentinel: Option<Numeric>,
    /// Whether reads leave nothing resident.
    pub evicts: bool,
}

/// A vector of `count` zeros, or an error if there is no room.
pub(super) fn zeros<T: Element>(count: usize) -> Result<Vec<T>> {
    let zeros = crate::room::zeroed(count)?;
    crate::sys::prefer_huge_pages(bytemuck::cast_slice(&zeros));
    Ok(zeros)
}

impl Pixels {
    pub fn of(array: &Array) -> Result<Self> {
        let values = Grid::of(array)?;
        let (flags, sentinel) = match &array.mask {
            None => (None, None),
            Some(Mask::Equal(sentinel)) => (None, Some(*sentinel)),
            Some(Mask::Where(mask)) => {
                let flags = mask.broadcast(&array.form.shape).and_then(|it| Grid::of(&it));
                (Some(flags.map_err(|error| error.at("its mask"))?), None)
            }
        };
        Ok(Self { values, flags, sentinel, evicts: false })
    }

    pub fn shape(&self) -> Axes {
        self.values.shape
    }

    pub fn is_masked(&self) -> bool {
        self.flags.is_some() || self.sentinel.is_some()
    }

    pub fn grids(&self) -> impl Iterator<Item = &Grid> {
        [&self.values].into_iter().chain(&self.flags)
    }

    pub fn window(&self, region: &Region) -> Self {
        self.view(|grid| grid.window(region))
    }

    pub fn permuted(&self, order: [usize; 4]) -> Self {
        self.view(|grid| grid.permuted(order))
    }

    fn view(&self, view: impl Fn(&Grid) -> Grid) -> Self {
        Self { values: view(&self.values), flags: self.flags.as_ref().map(view), ..*self }
    }

    /// Writes the pixels to `out` as `to`. If that type has NaN, the masked ones get it.
    pub fn read(&self, to: Number, out: &mut [u8]) -> Result<Fit> {
        if !self.evicts {
            return self.read_at_once(to, out);
        }
        let is_wide = self.grids().any(|grid| grid.span().len() > WINDOW);
        let Some(axis) = (0..4).find(|&axis| is_wide && self.shape()[axis] > 1) else {
            let fit = self.read_at_once(to, out);
            self.grids().for_each(|grid| grid.block.evict(grid.span()));
            return fit;
        };
        let mut half = self.shape();
        half[axis] = half[axis].div_ceil(2);
        let outs = out.chunks_mut(Region::whole(half).count() * to.size());
        Region::whole(self.shape()).tiles(half).zip(outs).try_fold(
            Fit::InRange,
            |fit, (half, out)| {
                self.window(&half)
                    .read(to, out)
                    .map(|other| if fit == Fit::InRange { other } else { fit })
            },
        )
    }

    fn read_at_once(&self, to: Number, out: &mut [u8]) -> Result<Fit> {
        if !self.is_masked() || to.is_integer() || to == Number::Bool8 {
            return self.values.read(to, out);
        }
        let flags = self.flags.as_ref().map(|flags| Mask::Where(flags.to_array().into()));
        let array =
            Array { mask: flags.or(self.sentinel.map(Mask::Equal)), ..self.values.to_array() };
        let nan = with_element!(to, T => bytes_of(&f64::NAN.cast::<T>().0).to_vec());
        array.read_filled_into(Some(to), &nan, out)
    }

    /// The pixels as `f64`, in `buffer`.
    pub fn floats<'b>(&self, buffer: &'b mut Vec<f64>) -> Result<&'b [f64]> {
        let count = self.values.count();
        if buffer.len() < count {
            *buffer = zeros(count)?;
        }
        self.read(Number::Float64, cast_slice_mut(&mut buffer[..count]))?;
        Ok(&buffer[..count])
    }

    /// Passes each row to `visit`, in order.
    pub fn for_rows(&self, mut visit: impl FnMut(&[f64]) -> Result<()>) -> Result<()> {
        let (width, mut buffer) = (self.shape()[3], Vec::new());
        for piece in Region::whole(self.shape()).tiles([1, 1, PIECE.div_ceil(width), width]) {
            let rows = self.window(&piece).floats(&mut buffer)?;
            rows.chunks_exact(width as usize).try_for_each(&mut visit)?;
        }
        Ok(())
    }
}

/// Reads `grid` as `to`. If it `evicts`, it goes a window at a time and leaves nothing resident.
pub(super) fn gather(grid: &Grid, to: Number, out: &mut [u8], evicts: bool) -> Result<Fit> {
    Pixels { values: grid.clone(), flags: None, sentinel: None, evicts }.read(to, out)
}
