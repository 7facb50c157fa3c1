//! Reads regions, mean spectra and mipmap tiles, each from the copy that costs least.

use std::array;

use bytemuck::cast_slice_mut;

use super::Cube;
use super::fetch::cost;
use super::grid::{Axes, Grid, PERMUTED, Region, padded};
use super::pixels::{PIECE, Pixels, zeros};
use super::products::Product;
use super::pyramid::Pyramid;
use super::statistics::Statistics;
use crate::ndarray::{Element, Fit, Number};
use crate::room::{collected, filled};
use crate::{ErrorKind, Result, parallel};

/// A mean spectrum asks for this many pixels at a time.
const SLAB: u64 = 16 << 20;

/// Pixels to read, with a value for each axis of the source. A slice or a profile is a selection
/// of length 1 along the other axes.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    /// The first pixel.
    pub origin: &'a [u64],
    /// How many pixels to take.
    pub shape: &'a [u64],
    /// How far apart they are; `None` for neighbours.
    pub step: Option<&'a [u64]>,
}

impl<'a> Selection<'a> {
    /// The box of `shape` at `origin`.
    pub fn new(origin: &'a [u64], shape: &'a [u64]) -> Self {
        Self { origin, shape, step: None }
    }
}

/// A read whose bounds are checked, and that only lacks its output.
#[derive(Debug)]
pub struct CubeRead<'a> {
    cube: &'a Cube,
    region: Region,
    /// `None` for the source itself.
    factor: Option<u64>,
    to: Number,
}

impl CubeRead<'_> {
    /// The size of the output in bytes.
    pub fn size(&self) -> usize {
        self.region.count().saturating_mul(self.to.size())
    }

    /// Writes the pixels to `out`: packed, in the source's axis order and the host's byte order.
    /// Masked pixels are NaN if the output is of floats.
    pub fn fill(&self, out: &mut [u8]) -> Result<Fit> {
        let Self { cube, region, factor, to } = self;
        if out.len() != self.size() {
            let cause =
                format_args!("the read has {} bytes, its buffer {}", self.size(), out.len());
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        let order = cube.roles.to_array();
        match *factor {
            _ if out.is_empty() => Ok(Fit::InRange),
            None => cube.fetch_cheaper(region).permuted(order).read(*to, out),
            Some(factor) => cube.mipmap_grid(factor, region)?.permuted(order).read(*to, out),
        }
    }

    /// Reads into a new vector of the type that was asked for.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        let mut out = zeros(self.size() / size_of::<T>())?;
        self.fill(cast_slice_mut(&mut out)).map(|_| out)
    }
}

impl Cube {
    /// Checks a read of the source's pixels, as `to` or else as their own type.
    pub fn region(&self, selection: Selection, to: Option<Number>) -> Result<CubeRead<'_>> {
        let region = self.locate(selection, self.extent())?;
        Ok(CubeRead { cube: self, region, factor: None, to: to.unwrap_or(self.number()) })
    }

    /// Checks a read of the mipmap of `factor`, a power of two, in that mipmap's own pixels.
    pub fn mipmap(
        &self,
        factor: u64,
        selection: Selection,
        to: Option<Number>,
    ) -> Result<CubeRead<'_>> {
        if !factor.is_power_of_two() {
            let cause = format_args!("a mipmap's factor must be a power of two, not {factor}");
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        let region = self.locate(selection, self.outline().mipmap_shape(factor))?;
        let to = to.unwrap_or(self.mipmap_number());
        Ok(CubeRead { cube: self, region, factor: Some(factor), to })
    }

    /// For each channel, the mean of the finite pixels in a box, or NaN if it has none.
    pub fn mean_spectrum(&self, stokes: u64, [y, x]: [u64; 2], size: [u64; 2]) -> Result<Vec<f64>> {
        let ([height, width], channels) = (size, self.extent()[1]);
        let region = Region::new([stokes, 0, y, x], [1, channels, height, width]);
        inside(&region, self.extent(), 4)?;
        // Slabs are square where they can be, so that either copy has long runs in them.
        let area = (SLAB / channels).clamp(1, PIECE);
        let columns = width.clamp(1, area.isqrt().max(area / height.max(1)));
        let mut totals = filled(Statistics::EMPTY, channels as usize)?;
        for slab in region.tiles([1, channels, area / columns, columns]) {
            let (pixels, [.., rows, columns]) = (self.fetch_cheaper(&slab), slab.shape);
            // Enough channels at a time to use whole cache lines of the permuted copy.
            let depth = (PIECE / (rows * columns)).max(16);
            let pieces = Region::whole(slab.shape).tiles([1, depth, rows, columns]);
            parallel::for_each(
                pieces.zip(totals.chunks_mut(depth as usize)),
                |(piece, totals)| {
                    let mut buffer = Vec::new();
                    let planes = pixels.window(&piece).floats(&mut buffer)?;
                    for (total, plane) in
                        totals.iter_mut().zip(planes.chunks((rows * columns) as usize))
                    {
                        total.add(&Statistics::of(plane));
                    }
                    Ok(())
                },
            )?;
        }
        collected(totals.iter().map(Statistics::mean))
    }

    fn locate(&self, Selection { origin, shape, step }: Selection, within: Axes) -> Result<Region> {
        let dimensions = self.shape.len();
        let step = step.unwrap_or(&[1; 4][..dimensions]);
        if [origin.len(), shape.len(), step.len()] != [dimensions; 3] || step.contains(&0) {
            return Err(ErrorKind::InvalidArgument.because(format_args!(
                "a read needs an origin, a length and a step above 0 for each of {dimensions} axes"
            )));
        }
        let (origin, shape, step) = (padded(origin, 0), padded(shape, 1), padded(step, 1));
        let region = Region { origin, shape, step };
        inside(&region, self.roles.to_array().map(|role| within[role]), dimensions)?;
        Ok(region.permuted(self.roles.to_cube()))
    }

    /// The pixels of a region in the copy where they cost least. Their bytes are on the way.
    pub(super) fn fetch_cheaper(&self, region: &Region) -> Pixels {
        let mut pixels = self.source.window(region);
        if let Some(permuted) = self.derived.get(Product::Permuted) {
            let other = permuted.permuted(PERMUTED).window(region);
            if cost(&other) < cost(&pixels.values) {
                pixels.values = other;
            }
        }
        pixels.flags.iter().for_each(|flags| self.fetcher.fetch(flags));
        self.fetcher.fetch_or_load(&mut pixels.values);
        pixels
    }

    fn mipmap_grid(&self, factor: u64, region: &Region) -> Result<Grid> {
        if let Some(stored) = self.derived.get(Product::Mipmap(factor)) {
            let mut tile = stored.window(region);
            self.fetcher.fetch_or_load(&mut tile);
            return Ok(tile);
        }
        let (number, width) = (self.mipmap_number(), region.shape[3]);
        let mut bytes = zeros::<u8>(region.count().saturating_mul(number.size()))?;
        let under = |part: Region| self.source.window(&self.under(factor, region, &part));
        for plane in Region::whole(region.shape).tiles([1, 1, u64::MAX, u64::MAX]) {
            self.fetch(&under(plane));
        }
        let rows = Region::whole(region.shape).tiles([1, 1, 1, width]);
        parallel::for_each(
            rows.zip(bytes.chunks_mut(width as usize * number.size())),
            |(row, out)| {
                let (pixels, levels) = (under(row), factor.ilog2() as usize);
                let mut pyramid = Pyramid::new(pixels.shape()[3], levels)?;
                let mut store = |means: &[f64]| {
                    let means = means.iter().step_by(region.step[3] as usize);
                    let is_kept = |mean: f64| levels > 0 || mean.is_finite();
                    store_means(
                        means.map(|&it| if is_kept(it) { it } else { f64::NAN }),
                        number,
                        out,
                    );
                    Ok(())
                };
                if levels == 0 {
                    return pixels.for_rows(store);
                }
                let emit = &mut |level, means: &[f64]| {
                    if level + 1 == levels { store(means) } else { Ok(()) }
                };
                pixels.for_rows(|row| pyramid.push(row, emit))?;
                pyramid.finish(emit)
            },
        )?;
        Ok(Grid::packed(number, region.shape, bytes))
    }

    /// The source pixels under `part` of a mipmap's `region`, with those that it steps over.
    fn under(&self, factor: u64, region: &Region, part: &Region) -> Region {
        let first = |axis: usize| region.origin[axis] + part.origin[axis] * region.step[axis];
        let mut under = Region::new(array::from_fn(first), part.shape);
        for axis in [2, 3] {
            let end = first(axis) + (part.shape[axis] - 1) * region.step[axis] + 1;
            under.origin[axis] *= factor;
            under.shape[axis] = (end * factor).min(self.extent()[axis]) - under.origin[axis];
        }
        under
    }
}

/// Writes means as `number`, which is a mipmap's type.
pub(super) fn store_means(means: impl Iterator<Item = f64>, number: Number, out: &mut [u8]) {
    if number == Number::Float32 {
        out.as_chunks_mut()
            .0
            .iter_mut()
            .zip(means)
            .for_each(|(to, mean)| *to = (mean as f32).to_ne_bytes());
    } else {
        out.as_chunks_mut().0.iter_mut().zip(means).for_each(|(to, mean)| *to = mean.to_ne_bytes());
    }
}

/// Checks that `region` lies `within` a shape. The message shows the last `dimensions` axes.
pub(super) fn inside(region: &Region, within: Axes, dimensions: usize) -> Result<()> {
    let Region { origin, shape, step } = region;
    let fits = |axis: usize| match shape[axis].checked_sub(1) {
        Some(gaps) => gaps.saturating_mul(step[axis]).saturating_add(origin[axis]) < within[axis],
        None => origin[axis] <= within[axis],
    };
    if (0..4).all(fits) {
        return Ok(());
    }
    let [origin, shape, within] = [origin, shape, &within].map(|axes| &axes[4 - dimensions..]);
    Err(ErrorKind::OutOfBounds.because(format_args!(
        "a region of shape {shape:?} at {origin:?} does not fit in a cube of shape {within:?}"
    )))
}
