//! Stopping long calls.

use std::ffi::c_void;

use crate::capi::ffi::guard;
use crate::interrupt;

/// Says whether the call that is running is to stop.
pub type asdfx_should_stop_t = Option<unsafe extern "C" fn(data: *mut c_void) -> bool>;

/// Has this thread's long reads and writes call `should_stop(data)` some twenty times a second,
/// always on this thread. Once it has returned true they fail with `ECANCELED`, and a write leaves
/// its path as it was, until this is called again. NULL ends it. `should_stop` must not use the file
/// that is being read or written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_interrupt_set(should_stop: asdfx_should_stop_t, data: *mut c_void) {
    guard(|| match should_stop {
        // SAFETY: C vouches for its function and its data until it sets others.
        Some(should_stop) => interrupt::watch(move || unsafe { should_stop(data) }),
        None => interrupt::unwatch(),
    })
}
