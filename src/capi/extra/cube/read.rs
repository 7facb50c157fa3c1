//! Image cubes: reading pixels.

use std::ffi::c_void;

use super::{asdfx_cube_t, with_cube};
use crate::Result;
use crate::capi::core::ndarray::read::{deliver, invalid, target};
use crate::capi::pointers::slice;
use crate::capi::types::*;
use crate::cube::{Cube, Selection};
use crate::ndarray::Fit;

/// # Safety
/// `values` is null or has one value for each axis of the cube.
unsafe fn per_axis<'a>(cube: &Cube, values: *const u64) -> Result<&'a [u64]> {
    // SAFETY: the caller's promise is the one needed.
    unsafe { slice(values, cube.shape().len()) }.ok_or_else(|| invalid("a list of axes is NULL"))
}

/// Reads from the source, or from the mipmap of `factor`.
///
/// # Safety
/// As for [`per_axis`] and [`deliver`].
unsafe fn read_box(
    cube: &Cube,
    factor: Option<u64>,
    [origin, shape, step]: [*const u64; 3],
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: Option<&mut *mut c_void>,
) -> Result<Fit> {
    // SAFETY: the caller's promises are the ones needed.
    unsafe {
        let (origin, shape) = (per_axis(cube, origin)?, per_axis(cube, shape)?);
        let selection = Selection { origin, shape, step: slice(step, origin.len()) };
        let read = match factor {
            Some(factor) => cube.mipmap(factor, selection, target(None, dst_t)?)?,
            None => cube.region(selection, target(None, dst_t)?)?,
        };
        deliver(read.size(), dst, |out| read.fill(out))
    }
}

/// Reads all of `axes`, at `position` on the others.
///
/// # Safety
/// As for [`read_box`].
unsafe fn read_along(
    cube: &Cube,
    axes: &[u32],
    position: *const u64,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: Option<&mut *mut c_void>,
) -> Result<Fit> {
    let (lengths, mut origin, mut shape) = (cube.shape(), [0; 4], [1; 4]);
    // SAFETY: the caller's promise is the one needed.
    origin[..lengths.len()].copy_from_slice(unsafe { per_axis(cube, position) }?);
    if !axes.is_sorted_by(|a, b| a < b) {
        return Err(invalid("a slice's first axis must come before its second"));
    }
    for axis in axes.iter().map(|&axis| axis as usize) {
        let length = *lengths.get(axis).ok_or_else(|| invalid("the cube has no such axis"))?;
        (origin[axis], shape[axis]) = (0, length);
    }
    // SAFETY: the lists have room for any cube's axes, and the caller vouches for `dst`.
    unsafe { read_box(cube, None, [origin.as_ptr(), shape.as_ptr(), std::ptr::null()], dst_t, dst) }
}

/// Reads `shape` pixels from `origin` on, `step` apart, from whichever copy costs less.
///
/// Each list has a value for each of the cube's axes; `step` may be NULL for neighbours. The output
/// is row-major in the source's axis order, of type `dst_t`, or of the source's own type for
/// `ASDF_DATATYPE_SOURCE`. Masked pixels are NaN if that is a float type. If `*dst` is NULL it gets
/// a new buffer, which you `free`; otherwise it must have room.
///
/// # Safety
/// The lists and `*dst` have the sizes given above.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_cube_read_region(
    cube: Option<&asdfx_cube_t>,
    origin: *const u64,
    shape: *const u64,
    step: *const u64,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: Option<&mut *mut c_void>,
) -> asdf_ndarray_err_t {
    // SAFETY: the caller's promises are the ones needed.
    with_cube(cube, |cube| unsafe { read_box(cube, None, [origin, shape, step], dst_t, dst) })
}

/// Reads the whole plane of two axes, `row_axis < column_axis`, that goes through `position`.
///
/// `position` has a value for each axis; those of the two are ignored. `dst_t` and `dst` are as for
/// `asdfx_cube_read_region`.
///
/// # Safety
/// As for `asdfx_cube_read_region`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_cube_read_slice(
    cube: Option<&asdfx_cube_t>,
    row_axis: u32,
    column_axis: u32,
    position: *const u64,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: Option<&mut *mut c_void>,
) -> asdf_ndarray_err_t {
    let axes = [row_axis, column_axis];
    // SAFETY: the caller's promises are the ones needed.
    with_cube(cube, |cube| unsafe { read_along(cube, &axes, position, dst_t, dst) })
}

/// Reads the whole line along `axis` that goes through `position`, as `asdfx_cube_read_slice` does.
///
/// # Safety
/// As for `asdfx_cube_read_region`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_cube_read_profile(
    cube: Option<&asdfx_cube_t>,
    axis: u32,
    position: *const u64,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: Option<&mut *mut c_void>,
) -> asdf_ndarray_err_t {
    // SAFETY: the caller's promises are the ones needed.
    with_cube(cube, |cube| unsafe { read_along(cube, &[axis], position, dst_t, dst) })
}

/// As `asdfx_cube_read_region`, but reads a tile of the mipmap of `factor`, a power of two.
///
/// Its Y and X are the source's divided by `factor` and rounded up, and each pixel is the mean of
/// the finite source pixels under it, or NaN. `ASDF_DATATYPE_SOURCE` gives the `mipmap_datatype`.
///
/// # Safety
/// As for `asdfx_cube_read_region`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_cube_read_mipmap(
    cube: Option<&asdfx_cube_t>,
    factor: u64,
    origin: *const u64,
    shape: *const u64,
    step: *const u64,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: Option<&mut *mut c_void>,
) -> asdf_ndarray_err_t {
    let lists = [origin, shape, step];
    // SAFETY: the caller's promises are the ones needed.
    with_cube(cube, |cube| unsafe { read_box(cube, Some(factor), lists, dst_t, dst) })
}
