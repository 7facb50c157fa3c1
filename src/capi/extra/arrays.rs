//! What the additions that take or give an array have in common.

use std::ffi::c_void;

use crate::capi::builtin::allocated;
use crate::capi::core::ndarray::private::Private;
use crate::capi::core::ndarray::read::invalid;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Out, Ref, null_argument};
use crate::capi::types::asdf_ndarray_err_t::{self, *};
use crate::capi::types::{asdf_file_t, asdf_ndarray_t};
use crate::ndarray::{Array, Fit};
use crate::{Error, ErrorKind, Result};

/// The status of an outcome, whose error is not recorded.
#[inline]
pub fn status_of(outcome: &Result<Fit>) -> asdf_ndarray_err_t {
    use ErrorKind::*;
    match outcome.as_ref().map_err(Error::kind) {
        Ok(&fit) => fit.into(),
        Err(InvalidArgument | OverLimit | NotFound | Schema) => ASDF_NDARRAY_ERR_INVAL,
        Err(Conversion) => ASDF_NDARRAY_ERR_CONVERSION,
        Err(OutOfMemory) => ASDF_NDARRAY_ERR_OOM,
        Err(_) => ASDF_NDARRAY_ERR_OUT_OF_BOUNDS,
    }
}

/// Runs the body of an export. Its error is recorded on `file`, or in the process-wide slot.
pub fn reported(file: Ref<asdf_file_t>, body: impl FnOnce() -> Result<Fit>) -> asdf_ndarray_err_t {
    guard(|| {
        status_of(&body().inspect_err(|error| asdf_file_t::diagnostics_of(file).record(error)))
    })
}

/// As [`reported`], but only a place that is outside gives `OUT_OF_BOUNDS`.
pub fn reported_strictly(
    file: &asdf_file_t,
    body: impl FnOnce() -> Result<Fit>,
) -> asdf_ndarray_err_t {
    guard(|| match body().inspect_err(|error| file.diagnostics.record(error)) {
        Ok(fit) => fit.into(),
        Err(error) => match error.kind() {
            ErrorKind::OutOfBounds => ASDF_NDARRAY_ERR_OUT_OF_BOUNDS,
            ErrorKind::OutOfMemory => ASDF_NDARRAY_ERR_OOM,
            _ => ASDF_NDARRAY_ERR_INVAL,
        },
    })
}

/// Runs `work` on the array that the struct now describes, and gives its status.
///
/// # Safety
/// The struct's pointers are null or valid.
pub unsafe fn with_array(
    ndarray: Ref<asdf_ndarray_t>,
    work: impl FnOnce(Array, &Private) -> Result<Fit>,
) -> asdf_ndarray_err_t {
    let Some(ndarray) = ndarray else { return reported(None, || Err(null_argument("ndarray"))) };
    // SAFETY: the caller's promise is the one needed.
    guard(|| unsafe {
        ndarray.with_private(|private| {
            reported(private.and_then(Private::file), || {
                let private = private.ok_or_else(|| invalid("the array has no data"))?;
                work(ndarray.to_array(private)?, private)
            })
        })
    })
}

/// Gives C the array that `make` derives from `ndarray`, or NULL if it makes none.
///
/// # Safety
/// As for [`with_array`].
pub unsafe fn derive<Made: Into<Option<Array>>>(
    ndarray: Ref<asdf_ndarray_t>,
    out: Out<*mut asdf_ndarray_t>,
    make: impl FnOnce(Array) -> Result<Made>,
) -> asdf_ndarray_err_t {
    let out = out.map(|out| out.write(std::ptr::null_mut()));
    let work = |array, private: &Private| {
        let out = out.ok_or_else(|| null_argument("out"))?;
        if let Some(made) = make(array)?.into() {
            let made =
                Private { choices: private.choices, ..Private::new(made, private.origin.clone()) };
            *out = allocated(|view: &mut asdf_ndarray_t| view.describe(made))?;
        }
        Ok(Fit::InRange)
    };
    // SAFETY: the caller's promise is the one needed.
    unsafe { with_array(ndarray, work) }
}

/// Borrows the bytes of an argument called `name`.
///
/// # Safety
/// `data` is null or has `size` bytes.
pub unsafe fn bytes<'a>(name: &str, data: *const c_void, size: usize) -> Result<&'a [u8]> {
    // SAFETY: the caller's promise is the one needed.
    unsafe { crate::capi::pointers::slice(data.cast(), size) }.ok_or_else(|| null_argument(name))
}

/// Borrows the room for a result.
///
/// # Safety
/// `dst` is null or has room for `size` bytes.
#[inline]
pub unsafe fn room<'a>(dst: *mut c_void, size: usize) -> Result<&'a mut [u8]> {
    match size {
        0 => Ok(&mut []),
        _ if dst.is_null() => Err(null_argument("dst")),
        _ if size > isize::MAX as usize => Err(invalid("dst is larger than the address space")),
        // SAFETY: the caller vouches for the room, which is only written.
        _ => Ok(unsafe { std::slice::from_raw_parts_mut(dst.cast(), size) }),
    }
}
