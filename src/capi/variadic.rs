//! The three variadic exports. Their prototypes and documentation are in the headers.
//!
//! Stable Rust cannot define a variadic function, and a `cdylib` exports nothing that C defines.
//! So each export is a bare jump into `variadic.c`, which calls back here with a `va_list`.

use std::arch::naked_asm;
use std::ffi::{c_char, c_int, c_void};

use crate::capi::diagnostics::{Diagnostics, Failure, file_diagnostics, value_diagnostics};
use crate::capi::error::report;
use crate::capi::ffi::{c_str, guard, shown};
use crate::capi::log::{keeping_errno, message_level};
use crate::capi::types::asdf_error_code_t::*;
use crate::capi::types::*;

/// A `va_list *`.
type Rest = *mut c_void;

unsafe extern "C" {
    // Only the addresses of these three are used.
    fn asdf_shim_log();
    fn asdf_shim_file_error();
    fn asdf_shim_value_error();

    fn asdf_shim_next_string(rest: Rest) -> *const c_char;
    fn asdf_shim_format(format: *const c_char, rest: Rest) -> *mut c_char;
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("the variadic exports need this architecture's jump instruction");

macro_rules! export_as_jump {
    ($($export:ident => $shim:ident,)*) => {$(
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $export() {
            #[cfg(target_arch = "x86_64")]
            naked_asm!("jmp {}", sym $shim);
            #[cfg(target_arch = "aarch64")]
            naked_asm!("b {}", sym $shim);
        }
    )*};
}

export_as_jump! {
    asdf_file_log => asdf_shim_log,
    asdf_file_error_common => asdf_shim_file_error,
    asdf_value_error_common => asdf_shim_value_error,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn asdf_shim_on_log(
    file: *const asdf_file_t,
    level: Unchecked<asdf_log_level_t>,
    src_file: *const c_char,
    lineno: c_int,
    format: *const c_char,
    rest: Rest,
) {
    let Some(level) = message_level(level).filter(|_| !format.is_null()) else { return };
    // SAFETY: the C caller's pointers are null or valid, and its arguments match its format.
    let log = || unsafe {
        let Some(logger) = file_diagnostics(file).logger_for(level) else { return };
        let formatted = asdf_shim_format(format, rest);
        // Without memory for the text, its format still says what happened.
        let text = c_str(formatted).or(c_str(format)).unwrap_or_default();
        logger.send(level, c_str(src_file).unwrap_or_default(), lineno, text);
        libc::free(formatted.cast());
    };
    guard(|| keeping_errno(log));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn asdf_shim_on_file_error(
    file: *mut asdf_file_t,
    code: Unchecked<asdf_error_code_t>,
    src_file: *const c_char,
    lineno: c_int,
    rest: Rest,
) {
    // SAFETY: the C caller's pointers are null or valid, and its strings match its code.
    unsafe { report_common(file_diagnostics(file), code, src_file, lineno, rest) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn asdf_shim_on_value_error(
    value: *mut asdf_value_t,
    code: Unchecked<asdf_error_code_t>,
    src_file: *const c_char,
    lineno: c_int,
    rest: Rest,
) {
    // SAFETY: the C caller's pointers are null or valid, and its strings match its code.
    unsafe { report_common(value_diagnostics(value), code, src_file, lineno, rest) }
}

/// # Safety
/// `src_file` is null or a string, and `rest` holds as many strings as `code` takes.
unsafe fn report_common(
    diagnostics: &Diagnostics,
    code: Unchecked<asdf_error_code_t>,
    src_file: *const c_char,
    lineno: c_int,
    rest: Rest,
) {
    let code = code.get().unwrap_or(ASDF_ERR_UNKNOWN_STATE);
    // SAFETY: it is called once for each string that the code takes.
    let next = || unsafe { shown(asdf_shim_next_string(rest)) };
    let detail = match code {
        ASDF_ERR_INVALID_ARGUMENT => format!("{}: {}", next(), next()).into(),
        ASDF_ERR_UNKNOWN_COMPRESSION
        | ASDF_ERR_COMPRESSION_FAILED
        | ASDF_ERR_EXTENSION_NOT_FOUND
        | ASDF_ERR_OVER_LIMIT => next(),
        _ => "".into(),
    };
    // SAFETY: the caller vouches for `src_file`.
    unsafe { report(diagnostics, || Failure::standard(code, &detail), src_file, lineno) }
}
