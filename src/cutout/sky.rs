//! Between right ascension and declination and the two axes of an image that lie on the sky.

use super::Window;
use crate::wcs::Wcs;
use crate::{Error, ErrorKind, Result};

/// The galactic north pole in ICRS, and the galactic longitude of the celestial pole, in degrees.
const GALACTIC_POLE: [f64; 3] = [192.859_477_894_776, 27.128_252_414_968, 122.931_925_255_419];
/// An inverse that misses by more pixels than this has been taken outside its range.
const LARGEST_MISS: f64 = 3.0;

/// The celestial part of an [`Image`](super::Image)'s WCS.
///
/// Positions are a right ascension and a declination in degrees, in the WCS's own equatorial frame,
/// or in ICRS if it is galactic. Pixels are a column and a row.
pub struct Sky {
    wcs: Wcs,
    shape: Vec<u64>,
    /// The WCS's pixel axes that lie on the sky, in rising order.
    pixel_axes: [usize; 2],
    /// Its longitude and latitude, and their degrees to a unit.
    world_axes: [(usize, f64); 2],
    is_galactic: bool,
    /// The middle pixel and its coordinates, which stand in for the axes that are not celestial.
    middle: [Vec<f64>; 2],
}

impl Sky {
    pub(super) fn new(wcs: Wcs, shape: &[u64], is_header: bool) -> Result<Self> {
        let refusal = |cause: &str| ErrorKind::InvalidArgument.because(cause);
        let axes = &wcs.world_frame().axes;
        let world_axes = wcs.world_frame().celestial_degrees();
        let world_axes = world_axes.ok_or_else(|| refusal("it has no sky coordinates"))?;
        let sky = world_axes.map(|(axis, _)| axis);
        let longitude = &axes[sky[0]];
        let is_galactic = longitude.system == "galactic";
        if !is_galactic && longitude.physical_type != "pos.eq.ra" {
            let name =
                if longitude.system.is_empty() { &longitude.name } else { &longitude.system };
            return Err(refusal(&format!(
                "its coordinates are {name}, not equatorial or galactic"
            )));
        }

        if axes.len() > wcs.pixel_frame().axes.len() {
            return Err(refusal(
                "it is that of a spectrum, in which a position is no single pixel",
            ));
        }

        let lengths = shape.iter().rev().chain(std::iter::repeat(&1));
        let mut pixel: Vec<_> =
            lengths.take(wcs.pixel_frame().axes.len()).map(|&n| (n as f64 - 1.0) / 2.0).collect();
        let (forward, mut world) = (wcs.forward(false)?, vec![0.0; axes.len()]);
        forward.point(&pixel, &mut world);
        let mut moving = Vec::new();
        for axis in 0..pixel.len() {
            let mut beside = world.clone();
            pixel[axis] += 0.5;
            forward.point(&pixel, &mut beside);
            pixel[axis] -= 0.5;
            let moves = pixel.len() == 2 || sky.iter().any(|&n| beside[n] != world[n]);
            moving
                .extend(Some(axis).filter(|_| if is_header { sky.contains(&axis) } else { moves }));
        }
        let pixel_axes = <[usize; 2]>::try_from(moving).ok().filter(|axes| axes[1] < shape.len());
        let pixel_axes = pixel_axes.filter(|_| !shape.contains(&0)).ok_or_else(|| {
            refusal(&format!("it does not put two axes of an image of shape {shape:?} on the sky"))
        })?;
        let (shape, middle) = (shape.into(), [pixel, world]);
        Ok(Self { wcs, shape, pixel_axes, world_axes, is_galactic, middle })
    }

    pub(super) fn wcs(&self) -> &Wcs {
        &self.wcs
    }

    pub(super) fn pixel_axes(&self) -> [usize; 2] {
        self.pixel_axes
    }

    /// The array's axes along which columns and rows are counted.
    pub fn axes(&self) -> [usize; 2] {
        self.pixel_axes.map(|axis| self.shape.len() - 1 - axis)
    }

    /// The image's width and height.
    pub fn size(&self) -> [u64; 2] {
        self.axes().map(|axis| self.shape[axis])
    }

    /// The name that a footprint gives the frame of positions.
    pub(super) fn frame_name(&self) -> &'static str {
        let system = &self.wcs.world_frame().axes[self.world_axes[0].0].system;
        if system.starts_with("fk4") { "FK4" } else { "ICRS" }
    }

    /// The position of a point of the image; NaN if it has none.
    pub(super) fn position(&self, pixel: [f64; 2]) -> [f64; 2] {
        let [mut point, mut world] = self.middle.clone();
        (point[self.pixel_axes[0]], point[self.pixel_axes[1]]) = pixel.into();
        let Ok(forward) = self.wcs.forward(false) else { return [f64::NAN; 2] };
        forward.point(&point, &mut world);
        let own = self.world_axes.map(|(axis, degrees)| world[axis] * degrees);
        let [ra, dec, longitude] = GALACTIC_POLE;
        if self.is_galactic { turned(own, [longitude, dec], ra) } else { own }
    }

    /// The pixel of the image that is nearest to `position`, or an error that says it is outside.
    pub fn pixel(&self, position: [f64; 2]) -> Result<[u64; 2]> {
        let (pixel, size) = (self.nearest(position)?, self.size());
        let inside = |n: usize| u64::try_from(pixel[n]).ok().filter(|&index| index < size[n]);
        inside(0).zip(inside(1)).map(Into::into).ok_or_else(|| self.outside(position, pixel))
    }

    /// The same for a pixel that may lie beyond the edges.
    pub(super) fn nearest(&self, position @ [ra, dec]: [f64; 2]) -> Result<[i64; 2]> {
        if !ra.is_finite() || !(-90.0..=90.0).contains(&dec) {
            let cause = format_args!("RA {ra}, Dec {dec} is no position in degrees");
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        let [pole @ .., longitude] = GALACTIC_POLE;
        let own = if self.is_galactic { turned(position, pole, longitude) } else { position };
        let [mut point, mut world] = self.middle.clone();
        for (&(axis, degrees), angle) in self.world_axes.iter().zip(own) {
            world[axis] = angle / degrees;
        }
        self.wcs.backward(false)?.point(&world, &mut point);
        let pixel @ [x, y] = self.pixel_axes.map(|axis| point[axis]);
        // Far away, a polynomial or a projection may fold back onto the image.
        let found = self.position(pixel);
        let steps = [[x + 1.0, y], [x, y + 1.0], [x - 1.0, y], [x, y - 1.0]];
        let step =
            steps.map(|it| separation(found, self.position(it))).into_iter().fold(0.0, f64::max);
        if separation(found, position) <= LARGEST_MISS * step {
            return Ok(pixel.map(|index| (index + 0.5).floor() as i64));
        }
        Err(self.outside(position, [i64::MAX; 2]))
    }

    /// The error for a position that is not on the image.
    pub(super) fn outside(&self, [ra, dec]: [f64; 2], [x, y]: [i64; 2]) -> Error {
        let [width, height] = self.size();
        let centre = self.position([width, height].map(|length| (length as f64 - 1.0) / 2.0));
        let is_near = x.unsigned_abs().max(y.unsigned_abs()) < 100 * width.max(height);
        let pixel = if is_near { format!(", at column {x}, row {y},") } else { String::new() };
        ErrorKind::OutOfBounds.because(format_args!(
            "RA {ra}, Dec {dec}{pixel} is outside the image, which has {width} x {height} pixels \
             around RA {:.5}, Dec {:.5}",
            centre[0], centre[1]
        ))
    }

    /// Whether the WCS holds for any of a window.
    pub(super) fn covers(&self, window: &Window) -> bool {
        self.bounds(window).iter().all(|[low, high]| low < high)
    }

    /// The part of a window that the WCS holds for: the least and greatest column, and row.
    pub(super) fn bounds(&self, window: &Window) -> [[f64; 2]; 2] {
        [0, 1].map(|n| bounds(&self.wcs, self.pixel_axes[n], window.origin[n], window.size[n]))
    }
}

/// The edges of `count` pixels from `first` on, within the bounding box of a pixel axis.
pub(super) fn bounds(wcs: &Wcs, axis: usize, first: u64, count: u64) -> [f64; 2] {
    let [low, high] = [first, first + count].map(|edge| edge as f64 - 0.5);
    let limits = wcs.bounding_box().and_then(|limits| limits.get(axis));
    limits.map_or([low, high], |limits| [low.max(limits[0]), high.min(limits[1])])
}

/// A point as seen from `centre`: its parts towards the east, the north and `centre` itself.
fn seen_from(centre: [f64; 2], point: [f64; 2]) -> [f64; 3] {
    let [(sin_gap, cos_gap), (sin_centre, cos_centre), (sin, cos)] =
        [point[0] - centre[0], centre[1], point[1]].map(|angle| angle.to_radians().sin_cos());
    let north = sin * cos_centre - cos * sin_centre * cos_gap;
    [cos * sin_gap, north, sin * sin_centre + cos * cos_centre * cos_gap]
}

/// The degrees between two positions.
pub(super) fn separation(from: [f64; 2], to: [f64; 2]) -> f64 {
    let [east, north, ahead] = seen_from(from, to);
    east.hypot(north).atan2(ahead).to_degrees()
}

/// The degrees from north through east at which `to` lies.
pub(super) fn bearing(from: [f64; 2], to: [f64; 2]) -> f64 {
    let [east, north, _] = seen_from(from, to);
    east.atan2(north).to_degrees().rem_euclid(360.0)
}

/// A point in the system whose pole is at `pole`, and in which the old pole has `longitude`.
fn turned(point: [f64; 2], pole: [f64; 2], longitude: f64) -> [f64; 2] {
    [(longitude - bearing(pole, point)).rem_euclid(360.0), 90.0 - separation(pole, point)]
}
