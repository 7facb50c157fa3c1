//! World coordinates: converting points.

use std::borrow::Cow;
use std::ffi::c_int;
use std::ops::Range;

use smallvec::SmallVec;

use super::asdfx_wcs_t;
use crate::Result;
use crate::capi::core::ndarray::read::invalid;
use crate::capi::diagnostics::{noted, zero_or_failure};
use crate::capi::extra::handles::{self, Held};
use crate::capi::ffi::guard;
use crate::capi::pointers::{Out, null_argument, slice};
use crate::wcs::{Program, Wcs};

fn wcs_of(wcs: Option<&asdfx_wcs_t>) -> Result<&Wcs> {
    Ok(&wcs.ok_or_else(|| null_argument("wcs"))?.wcs)
}

/// # Safety
/// `input` and `output` are null or have the program's numbers of values. They may overlap.
#[inline]
unsafe fn point(program: &Program, input: *const f64, output: *mut f64) -> Result<()> {
    // SAFETY: the caller's promise is the one needed.
    let input = unsafe { slice(input, program.inputs()) }.filter(|_| !output.is_null());
    let input: SmallVec<[f64; 8]> = input.ok_or_else(|| null_argument("coordinates"))?.into();
    // SAFETY: the caller vouches for the room, and the input is no longer borrowed.
    program.point(&input, unsafe { std::slice::from_raw_parts_mut(output, program.outputs()) });
    Ok(())
}

/// # Safety
/// The lists are null or have a column for each axis, and each is null or has `count` values.
unsafe fn points(
    program: &Program,
    count: usize,
    inputs: *const *const f64,
    outputs: *const *mut f64,
) -> Result<()> {
    if count == 0 {
        return Ok(());
    }
    // SAFETY: the caller's promise is the one needed.
    let lists = unsafe { slice(inputs, program.inputs()).zip(slice(outputs, program.outputs())) };
    let (inputs, outputs) = lists.ok_or_else(|| null_argument("coordinates"))?;
    if inputs.contains(&std::ptr::null()) || outputs.contains(&std::ptr::null_mut()) {
        return Err(null_argument("coordinates"));
    }
    if count > isize::MAX as usize / size_of::<f64>() {
        return Err(invalid("the columns are larger than the address space"));
    }
    let span = |column: *const f64| column..column.wrapping_add(count);
    let meets = |own: Range<*const f64>, others: &[*mut f64]| {
        others.iter().any(|&other| span(other).start < own.end && own.start < span(other).end)
    };
    if (0..outputs.len()).any(|axis| meets(span(outputs[axis]), &outputs[..axis])) {
        return Err(invalid("two columns of the result overlap"));
    }
    let read = |&column: &*const f64| {
        // SAFETY: the caller vouches for the values. Those that will be overwritten are copied.
        let values = unsafe { std::slice::from_raw_parts(column, count) };
        if meets(span(column), outputs) {
            Cow::Owned(values.to_vec())
        } else {
            Cow::Borrowed(values)
        }
    };
    let inputs: SmallVec<[_; 4]> = inputs.iter().map(read).collect();
    let inputs: SmallVec<[&[f64]; 4]> = inputs.iter().map(|column| &**column).collect();
    // SAFETY: the caller vouches for the room, which no other borrowed column overlaps.
    let write = |&column: &*mut f64| unsafe { std::slice::from_raw_parts_mut(column, count) };
    program.points(&inputs, &mut outputs.iter().map(write).collect::<SmallVec<[_; 4]>>())
}

/// Converts one point. Gives 0, or -1 with the cause in `asdfx_last_error`.
///
/// With `with_bounding_box`, a pixel outside the WCS's box gives NaN. A point that has no world
/// coordinates is NaN too, and is no error.
///
/// # Safety
/// `pixel` and `world` have a value for each axis of their frames. They may be the same memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_wcs_pixel_to_world(
    wcs: Option<&asdfx_wcs_t>,
    pixel: *const f64,
    world: *mut f64,
    with_bounding_box: bool,
) -> c_int {
    // SAFETY: the caller's promise is the one needed.
    zero_or_failure(None, || unsafe {
        point(wcs_of(wcs)?.forward(with_bounding_box)?, pixel, world)
    })
}

/// The inverse of `asdfx_wcs_pixel_to_world`: the stored one, else the analytic one, else a
/// numerical one for two celestial axes. It fails if there is none of them.
///
/// With `with_bounding_box`, a pixel coordinate outside the box is NaN.
///
/// # Safety
/// As for `asdfx_wcs_pixel_to_world`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_wcs_world_to_pixel(
    wcs: Option<&asdfx_wcs_t>,
    world: *const f64,
    pixel: *mut f64,
    with_bounding_box: bool,
) -> c_int {
    // SAFETY: the caller's promise is the one needed.
    zero_or_failure(None, || unsafe {
        point(wcs_of(wcs)?.backward(with_bounding_box)?, world, pixel)
    })
}

/// As `asdfx_wcs_pixel_to_world` for `count` points, with vector instructions and threads.
///
/// # Safety
/// `pixel` and `world` have a column of `count` values for each axis of their frames. A column of
/// the result may be one of the input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_wcs_pixels_to_world(
    wcs: Option<&asdfx_wcs_t>,
    count: usize,
    pixel: *const *const f64,
    world: *const *mut f64,
    with_bounding_box: bool,
) -> c_int {
    // SAFETY: the caller's promise is the one needed.
    zero_or_failure(None, || unsafe {
        points(wcs_of(wcs)?.forward(with_bounding_box)?, count, pixel, world)
    })
}

/// As `asdfx_wcs_world_to_pixel` for `count` points.
///
/// # Safety
/// As for `asdfx_wcs_pixels_to_world`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_wcs_world_to_pixels(
    wcs: Option<&asdfx_wcs_t>,
    count: usize,
    world: *const *const f64,
    pixel: *const *mut f64,
    with_bounding_box: bool,
) -> c_int {
    // SAFETY: the caller's promise is the one needed.
    zero_or_failure(None, || unsafe {
        points(wcs_of(wcs)?.backward(with_bounding_box)?, count, world, pixel)
    })
}

/// Gives a positive integer that stands for the WCS until `asdfx_handle_close`, and may outlive it.
/// The result is 0, or -1 with the cause in `asdfx_last_error`.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_wcs_handle_open(wcs: Option<&asdfx_wcs_t>, handle: Out<u64>) -> c_int {
    zero_or_failure(None, || {
        let handle = handle.ok_or_else(|| null_argument("handle"))?;
        handle.write(handles::open(Held::Wcs(wcs_of(wcs)?.clone()))?);
        Ok(())
    })
}

/// Converts one point with the WCS of a handle, from world to pixel if `to_pixel`. Gives 0, or -1 if
/// the handle is not that of a WCS, the counts are not those of its axes, or it has no inverse.
///
/// # Safety
/// `input` and `output` have `ninput` and `noutput` values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_wcs_handle_convert(
    handle: u64,
    to_pixel: bool,
    input: *const f64,
    ninput: usize,
    output: *mut f64,
    noutput: usize,
    with_bounding_box: bool,
) -> c_int {
    let convert = |held: Option<&Held>| {
        let Some(Held::Wcs(wcs)) = held else {
            return Err(
                crate::ErrorKind::InvalidArgument.because("the handle is not that of a WCS")
            );
        };
        let program = if to_pixel { Wcs::backward } else { Wcs::forward }(wcs, with_bounding_box)?;
        let (inputs, outputs) = (program.inputs(), program.outputs());
        if (inputs, outputs) != (ninput, noutput) {
            return Err(crate::ErrorKind::InvalidArgument.because(format_args!(
                "the WCS makes {outputs} coordinates of {inputs}, not {noutput} of {ninput}"
            )));
        }
        // SAFETY: the caller vouches for its counts, which are the program's.
        unsafe { point(program, input, output) }
    };
    guard(|| noted(handles::with_held(handle, convert)).map_or(-1, |()| 0))
}
