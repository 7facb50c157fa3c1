//! The last error of a thread.

use std::ffi::{c_char, c_int};

use crate::capi::diagnostics::LAST_ON_THREAD;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Out, put};
use crate::capi::types::asdf_error_code_t;

/// The message of the last error that this thread met, on any file; NULL if there was none. It
/// lasts until the thread's next error. `code` and `errnum` may be NULL; they receive what
/// `asdf_error_code` and `asdf_error_errno` would give. Every call that fails sets it. A getter's
/// miss, mismatch or overflow is an answer and sets none; `asdfx_value_explain` words the last two.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_last_error(
    code: Out<asdf_error_code_t>,
    errnum: Out<c_int>,
) -> *const c_char {
    guard(|| {
        LAST_ON_THREAD.with_borrow(|last| {
            put(code, last.as_ref().map_or(asdf_error_code_t::ASDF_ERR_NONE, |last| last.code));
            put(errnum, last.as_ref().map_or(0, |last| last.errno));
            last.as_ref().map_or(std::ptr::null(), |last| last.in_full().as_ptr())
        })
    })
}
