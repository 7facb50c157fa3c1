//! The last error of a thread.

use std::ffi::{c_char, c_int};

use crate::Result;
use crate::capi::diagnostics::LAST_ON_THREAD;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Out, Ref, put};
use crate::capi::types::{asdf_error_code_t, asdf_file_t};

/// The message of the last error that this thread met, on any file; NULL if there was none. It
/// lasts until the thread's next error. `code` and `errnum` may be NULL; they receive what
/// `asdf_error_code` and `asdf_error_errno` would give. An `asdfx_` call that fails sets it,
/// unless it is `asdfx_handle_read_tile` or its result is an `asdf_value_err_t` that says it all.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_last_error(
    code: Out<asdf_error_code_t>,
    errnum: Out<c_int>,
) -> *const c_char {
    guard(|| {
        LAST_ON_THREAD.with_borrow(|last| {
            put(code, last.as_ref().map_or(asdf_error_code_t::ASDF_ERR_NONE, |last| last.code));
            put(errnum, last.as_ref().map_or(0, |last| last.errno));
            last.as_ref().map_or(std::ptr::null(), |last| last.message.as_ptr())
        })
    })
}

/// The value of `body`, or `None` once its error is recorded on `file` or the process-wide slot.
pub(super) fn recorded<T>(file: Ref<asdf_file_t>, body: impl FnOnce() -> Result<T>) -> Option<T> {
    body().inspect_err(|error| asdf_file_t::diagnostics_of(file).record(error)).ok()
}

/// Runs the body of an export that returns 0, or -1 with an error recorded.
pub(super) fn zero_or_failure(file: Ref<asdf_file_t>, body: impl FnOnce() -> Result<()>) -> c_int {
    guard(|| recorded(file, body).map_or(-1, |()| 0))
}
