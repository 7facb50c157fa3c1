//! `asdf/error.h`: lets an extension record an error on a file.

use std::ffi::{c_char, c_int};

use crate::capi::diagnostics::{Diagnostics, Failure, Origin, file_diagnostics, value_diagnostics};
use crate::capi::ffi::{c_str, guard};
use crate::capi::types::asdf_error_code_t::ASDF_ERR_OUT_OF_MEMORY;
use crate::capi::types::{asdf_file_t, asdf_value_t};

/// Records an error that C code reports from `src_file`.
///
/// # Safety
/// `src_file` is null or a terminated string.
pub(crate) unsafe fn report(
    diagnostics: &Diagnostics,
    failure: impl FnOnce() -> Failure,
    src_file: *const c_char,
    line: c_int,
) {
    guard(|| {
        // SAFETY: the caller vouches for the string.
        let file = unsafe { c_str(src_file) }.unwrap_or_default().to_owned();
        diagnostics.record_from(failure(), &Origin { file, line });
    });
}

fn out_of_memory() -> Failure {
    Failure::standard(ASDF_ERR_OUT_OF_MEMORY, "")
}

/// Records and logs `ASDF_ERR_OUT_OF_MEMORY` on `file`, or in the process-wide slot if it is NULL.
/// `ASDF_ERROR_OOM` fills in the source position, which is not kept.
///
/// # Safety
/// Each pointer is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_file_error_oom(
    file: *mut asdf_file_t,
    src_file: *const c_char,
    lineno: c_int,
) {
    // SAFETY: each pointer is null or valid.
    unsafe { report(file_diagnostics(file), out_of_memory, src_file, lineno) }
}

/// Does as `asdf_file_error_oom`, on the file that `value` belongs to.
///
/// # Safety
/// Each pointer is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_error_oom(
    value: *mut asdf_value_t,
    src_file: *const c_char,
    lineno: c_int,
) {
    // SAFETY: each pointer is null or valid.
    unsafe { report(value_diagnostics(value), out_of_memory, src_file, lineno) }
}

/// Records and logs `ASDF_ERR_SYSTEM`, with `errnum` and its `strerror` text, on `file`, or in the
/// process-wide slot if it is NULL. `ASDF_ERROR_SYSTEM` fills in the source position, which is not
/// kept.
///
/// # Safety
/// Each pointer is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_file_error_system(
    file: *mut asdf_file_t,
    errnum: c_int,
    src_file: *const c_char,
    lineno: c_int,
) {
    // SAFETY: each pointer is null or valid.
    unsafe { report(file_diagnostics(file), || Failure::system(errnum), src_file, lineno) }
}

/// Does as `asdf_file_error_system`, on the file that `value` belongs to.
///
/// # Safety
/// Each pointer is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_error_system(
    value: *mut asdf_value_t,
    errnum: c_int,
    src_file: *const c_char,
    lineno: c_int,
) {
    // SAFETY: each pointer is null or valid.
    unsafe { report(value_diagnostics(value), || Failure::system(errnum), src_file, lineno) }
}
