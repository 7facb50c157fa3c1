//! Image cubes: statistics, histograms and mean spectra.

use super::{asdfx_cube_t, with_cube};
use crate::Result;
use crate::capi::core::ndarray::read::invalid;
use crate::capi::pointers::{Out, put, slice};
use crate::capi::types::*;
use crate::cube::{Cube, Scope};
use crate::ndarray::Fit;

/// In place of a channel's number: all channels together.
pub const ASDFX_CUBE_ALL_CHANNELS: i64 = -1;

/// Statistics of the finite pixels of a cube, a channel or a Z profile.
#[repr(C)]
pub struct asdfx_cube_stats_t {
    /// The least value, or NaN if no pixel is finite.
    pub min: f64,
    /// The greatest value, or NaN.
    pub max: f64,
    /// The sum.
    pub sum: f64,
    /// The sum of squares.
    pub sum_of_squares: f64,
    /// The mean, or NaN.
    pub mean: f64,
    /// The standard deviation, or NaN.
    pub stddev: f64,
    /// How many pixels are finite.
    pub finite: u64,
    /// How many are NaN, infinite or masked.
    pub non_finite: u64,
}

fn scope(stokes: u64, channel: i64) -> Scope {
    match channel {
        ASDFX_CUBE_ALL_CHANNELS => Scope::Cube { stokes },
        z => Scope::Channel { stokes, z: z as u64 },
    }
}

fn describe(cube: &Cube, scope: Scope, out: Out<asdfx_cube_stats_t>) -> Result<Fit> {
    let found = cube.statistics(scope)?;
    let stats = asdfx_cube_stats_t {
        min: found.minimum,
        max: found.maximum,
        sum: found.sum,
        sum_of_squares: found.sum_of_squares,
        mean: found.mean(),
        stddev: found.standard_deviation(),
        finite: found.finite(),
        non_finite: found.non_finite,
    };
    put(out, stats);
    Ok(Fit::InRange)
}

/// Copies `values` to `out`, if the caller wants them.
///
/// # Safety
/// `out` is null or has room for them.
unsafe fn put_all<T: Copy>(out: *mut T, values: &[T]) -> Fit {
    if !out.is_null() {
        // SAFETY: the caller vouches for the room, and `values` are our own.
        unsafe { out.copy_from_nonoverlapping(values.as_ptr(), values.len()) };
    }
    Fit::InRange
}

/// Gets the statistics of a channel, or of `ASDFX_CUBE_ALL_CHANNELS`, of one Stokes parameter.
///
/// Here and below, the index of an axis that the cube lacks is 0.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_cube_stats(
    cube: Option<&asdfx_cube_t>,
    stokes: u64,
    channel: i64,
    stats: Out<asdfx_cube_stats_t>,
) -> asdf_ndarray_err_t {
    with_cube(cube, |cube| describe(cube, scope(stokes, channel), stats))
}

/// Gets the statistics of the Z profile at one pixel.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_cube_profile_stats(
    cube: Option<&asdfx_cube_t>,
    stokes: u64,
    y: u64,
    x: u64,
    stats: Out<asdfx_cube_stats_t>,
) -> asdf_ndarray_err_t {
    with_cube(cube, |cube| describe(cube, Scope::Profile { stokes, y, x }, stats))
}

/// Gets the histogram of a channel, or of `ASDFX_CUBE_ALL_CHANNELS`, over its finite range.
///
/// `counts` receives `bins` values and `edges` one more. Either may be NULL.
///
/// # Safety
/// Both have that much room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_cube_histogram(
    cube: Option<&asdfx_cube_t>,
    stokes: u64,
    channel: i64,
    counts: *mut u64,
    edges: *mut f64,
) -> asdf_ndarray_err_t {
    with_cube(cube, |cube| {
        let histogram = cube.histogram(scope(stokes, channel))?;
        // SAFETY: the caller vouches for the room.
        unsafe {
            put_all(counts, &histogram.counts);
            Ok(put_all(edges, &histogram.edges()))
        }
    })
}

/// Puts into `values` what `find` makes of `percents`.
///
/// # Safety
/// Both lists have `count` values.
unsafe fn put_percentiles(
    cube: Option<&asdfx_cube_t>,
    (percents, values, count): (*const f64, *mut f64, usize),
    find: impl FnOnce(&Cube, &[f64]) -> Result<Vec<f64>>,
) -> asdf_ndarray_err_t {
    // SAFETY: the caller vouches for the lengths.
    with_cube(cube, |cube| unsafe {
        let percents = slice(percents, count).ok_or_else(|| invalid("percents is NULL"))?;
        Ok(put_all(values, &find(cube, percents)?))
    })
}

/// For each of `count` `percents`, from 0 to 100, puts that percentile into `values`.
///
/// They are those of `numpy.percentile` for the finite pixels, or NaN if there are none. The pixels
/// are read, usually once or twice.
///
/// # Safety
/// Both lists have `count` values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_cube_percentiles(
    cube: Option<&asdfx_cube_t>,
    stokes: u64,
    channel: i64,
    percents: *const f64,
    count: usize,
    values: *mut f64,
) -> asdf_ndarray_err_t {
    let find = |cube: &Cube, percents: &[f64]| cube.percentiles(scope(stokes, channel), percents);
    // SAFETY: the caller's promise is the one needed.
    unsafe { put_percentiles(cube, (percents, values, count), find) }
}

/// As `asdfx_cube_percentiles`, but from the histogram alone, so each is right to within a bin.
///
/// # Safety
/// Both lists have `count` values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_cube_estimate_percentiles(
    cube: Option<&asdfx_cube_t>,
    stokes: u64,
    channel: i64,
    percents: *const f64,
    count: usize,
    values: *mut f64,
) -> asdf_ndarray_err_t {
    let find = |cube: &Cube, percents: &[f64]| {
        let histogram = cube.histogram(scope(stokes, channel))?;
        percents.iter().map(|&percent| histogram.percentile(percent)).collect()
    };
    // SAFETY: the caller's promise is the one needed.
    unsafe { put_percentiles(cube, (percents, values, count), find) }
}

/// For each channel, puts into `spectrum` the mean of the finite pixels in a box, or NaN.
///
/// # Safety
/// `spectrum` has room for a value for each channel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_cube_mean_spectrum(
    cube: Option<&asdfx_cube_t>,
    stokes: u64,
    y: u64,
    x: u64,
    height: u64,
    width: u64,
    spectrum: *mut f64,
) -> asdf_ndarray_err_t {
    with_cube(cube, |cube| {
        let means = cube.mean_spectrum(stokes, [y, x], [height, width])?;
        // SAFETY: the caller vouches for the room.
        Ok(unsafe { put_all(spectrum, &means) })
    })
}
