//! `asdf/util.h`.

use std::ffi::c_void;

/// Frees a buffer that the library allocated for the caller. It is the same as `free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_free(buffer: *mut c_void) {
    // SAFETY: all such buffers come from `malloc`.
    unsafe { super::heap::free(buffer) }
}
