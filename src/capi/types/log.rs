//! The types of `asdf/log.h`.

use std::ffi::{c_char, c_int, c_void};

use libc::FILE;

use crate::capi::types::Unchecked;

/// How much a message matters. As a threshold, the least that is shown.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdf_log_level_t {
    /// As a threshold: use `ASDF_LOG_LEVEL` from the environment, or else `ASDF_LOG_WARN`.
    ASDF_LOG_DEFAULT = 0,
    /// Each step taken.
    ASDF_LOG_TRACE = 1,
    /// Help in finding a fault.
    ASDF_LOG_DEBUG = 2,
    /// Normal progress.
    ASDF_LOG_INFO = 3,
    /// Something is odd, but the call goes on.
    ASDF_LOG_WARN = 4,
    /// A call failed.
    ASDF_LOG_ERROR = 5,
    /// The library cannot do its work.
    ASDF_LOG_FATAL = 6,
    /// As a threshold: show nothing.
    ASDF_LOG_NONE = 7,
}

/// The parts of the line `[WARN ] (libasdf)file.c:12: text`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdf_log_field_t {
    /// The level, in brackets.
    ASDF_LOG_FIELD_LEVEL = 1,
    /// The package, in parentheses.
    ASDF_LOG_FIELD_PACKAGE = 2,
    /// The source file.
    ASDF_LOG_FIELD_FILE = 4,
    /// The source line.
    ASDF_LOG_FIELD_LINE = 8,
    /// The text.
    ASDF_LOG_FIELD_MSG = 16,
}

/// A set of `asdf_log_field_t` bits.
pub type asdf_log_fields_t = u64;

/// One message. It and its strings last only until the handler returns.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_log_rec_t {
    /// From `ASDF_LOG_TRACE` to `ASDF_LOG_FATAL`.
    pub level: Unchecked<asdf_log_level_t>,
    /// The name of the package that logged it.
    pub package: *const c_char,
    /// The source file that logged it.
    pub file: *const c_char,
    /// The line in that file.
    pub lineno: c_int,
    /// The whole text, without a final newline.
    pub msg: *const c_char,
}

/// Receives each message that reaches the threshold, on the thread that logs it. It may call the
/// library, and log too.
pub type asdf_log_handler_t =
    Option<unsafe extern "C" fn(rec: *const asdf_log_rec_t, userdata: *mut c_void)>;

/// Where messages go, and which. Zero fields mean defaults.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_log_cfg_t {
    /// Where the default handler writes; NULL means `stderr`. Keep it open as long as the file.
    pub stream: *mut FILE,
    /// The threshold.
    pub level: Unchecked<asdf_log_level_t>,
    /// The parts of a line that the default handler writes; 0 means all.
    pub fields: asdf_log_fields_t,
    /// Never use colour, even on a terminal.
    pub no_color: bool,
    /// Replaces the default handler, unless NULL.
    pub handler: asdf_log_handler_t,
    /// The second argument of `handler`.
    pub handler_userdata: *mut c_void,
    /// Room for later versions; leave it zero.
    pub _reserved: [*mut c_void; 4],
}
