//! Masks: the missing elements of an array.

use std::ffi::c_void;

use super::arrays::{bytes, derive, with_array};
use crate::capi::core::ndarray::read::{deliver, target};
use crate::capi::ffi::guard;
use crate::capi::pointers::{Out, Ref, null_argument};
use crate::capi::types::*;
use crate::ndarray::{Mask, Number};

/// Whether the array has a mask that `is_wanted` accepts.
///
/// # Safety
/// The struct's pointers are null or valid.
unsafe fn has(ndarray: Ref<asdf_ndarray_t>, is_wanted: fn(&Mask) -> bool) -> bool {
    // SAFETY: the caller's promise is the one needed.
    let mask_of = |ndarray: &asdf_ndarray_t| unsafe {
        ndarray.with_private(|own| {
            ndarray.to_array(own.filter(|own| own.array.mask.is_some())?).ok()?.mask
        })
    };
    guard(|| ndarray.and_then(mask_of).as_ref().is_some_and(is_wanted))
}

/// Whether the array has a mask of any kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_has_mask(ndarray: Ref<asdf_ndarray_t>) -> bool {
    // SAFETY: C vouches for its array.
    unsafe { has(ndarray, |_| true) }
}

/// Whether its mask is one value or NaN, so that working it out reads all elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_has_value_mask(ndarray: Ref<asdf_ndarray_t>) -> bool {
    // SAFETY: C vouches for its array.
    unsafe { has(ndarray, |mask| matches!(mask, Mask::Equal(_))) }
}

/// Gives a `bool8` array of the same shape that is true where an element is missing, or NULL if
/// the array has no mask. The caller releases it with `asdf_ndarray_destroy`.
///
/// A mask that is one value or NaN is worked out now, so take the mask of a view to get a part.
/// A mask that flags each field of a record apart is an array of records.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_mask(
    ndarray: Ref<asdf_ndarray_t>,
    out: Out<*mut asdf_ndarray_t>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array.
    unsafe { derive(ndarray, out, |array| array.mask_array()) }
}

/// As `asdf_ndarray_read_all`, with the `dst_t` element at `fill` in place of each missing one.
/// Missing elements never count as an overflow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_read_filled(
    ndarray: Ref<asdf_ndarray_t>,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    fill: *const c_void,
    dst: Option<&mut *mut c_void>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array, its element and its buffer.
    unsafe {
        with_array(ndarray, |array, _| {
            let to = target(ndarray, dst_t)?;
            let size = array.reader()?.all(to)?.size();
            let fill =
                bytes("fill", fill, to.map_or(array.form.datatype.size() as usize, Number::size))?;
            deliver(size, dst, |out| array.read_filled_into(to, fill, out))
        })
    }
}

/// Makes the view of an array whose missing elements are those where `mask`, broadcast to the
/// shape, is not zero. The view shares the data of both, and a set writes both. The caller
/// releases `*out` with `asdf_ndarray_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_with_mask(
    ndarray: Ref<asdf_ndarray_t>,
    mask: Ref<asdf_ndarray_t>,
    out: Out<*mut asdf_ndarray_t>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its arrays.
    unsafe {
        derive(ndarray, out, |array| {
            let flags =
                mask.and_then(|mask| mask.with_private(|own| own.map(|own| mask.to_array(own))));
            array.with_mask(flags.ok_or_else(|| null_argument("the mask's data"))??)
        })
    }
}
