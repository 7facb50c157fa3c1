//! `asdf/log.h`: sends messages to a handler or a stream.

use std::ffi::{CStr, c_int, c_void};

use crate::capi::ffi::{guard, shown};
use crate::capi::types::asdf_log_field_t::*;
use crate::capi::types::asdf_log_level_t::*;
use crate::capi::types::*;
use crate::log::{Level, Line, Threshold, wants_colour};

unsafe extern "C" {
    static mut stderr: *mut libc::FILE;
}

/// The level of a message, or `None` if the number is not one that a message can have.
pub(crate) fn message_level(level: Unchecked<asdf_log_level_t>) -> Option<Level> {
    match level.get()? {
        ASDF_LOG_TRACE => Some(Level::Trace),
        ASDF_LOG_DEBUG => Some(Level::Debug),
        ASDF_LOG_INFO => Some(Level::Info),
        ASDF_LOG_WARN => Some(Level::Warn),
        ASDF_LOG_ERROR => Some(Level::Error),
        ASDF_LOG_FATAL => Some(Level::Fatal),
        ASDF_LOG_DEFAULT | ASDF_LOG_NONE => None,
    }
}

/// Runs `body` and puts `errno` back as it was.
pub(crate) fn keeping_errno(body: impl FnOnce()) {
    // SAFETY: the location is this thread's own, and valid for as long as the thread.
    let saved = unsafe { *libc::__errno_location() };
    body();
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = saved };
}

/// A caller's log settings, with the threshold worked out.
#[derive(Clone, Copy)]
pub(crate) struct Logger {
    config: asdf_log_cfg_t,
    threshold: Threshold,
}

// SAFETY: stdio locks its streams, and a handler is documented to be called from any thread that
// uses the file.
unsafe impl Send for Logger {}
// SAFETY: as above; nothing in a logger changes.
unsafe impl Sync for Logger {}

impl Logger {
    pub(crate) fn new(config: Option<&asdf_log_cfg_t>) -> Self {
        let config = config.copied().unwrap_or_default();
        let threshold = match config.level.get() {
            Some(ASDF_LOG_DEFAULT) => Threshold::from_env(),
            _ => Threshold(message_level(config.level)),
        };
        Self { config, threshold }
    }

    pub(crate) fn admits(&self, level: Level) -> bool {
        self.threshold.admits(level)
    }

    /// Hands a message to the handler, whatever its level.
    pub(crate) fn send(&self, level: Level, file: &CStr, lineno: c_int, text: &CStr) {
        let record = asdf_log_rec_t {
            level: Unchecked::from_raw(level as c_int),
            package: c"libasdf".as_ptr(),
            file: file.as_ptr(),
            lineno,
            msg: text.as_ptr(),
        };
        let default: unsafe extern "C" fn(_, _) = asdf_log_default_handler;
        let (handler, userdata) = match self.config.handler {
            Some(custom) if !std::ptr::fn_addr_eq(custom, default) => {
                (custom, self.config.handler_userdata)
            }
            _ => (default, (&raw const self.config).cast_mut().cast()),
        };
        // SAFETY: the record's strings outlive the call, and each handler gets its own data.
        keeping_errno(|| unsafe { handler(&record, userdata) });
    }
}

/// Writes a message as one line, and flushes the stream. A custom handler may call it to pass a
/// message on.
///
/// `userdata` is an `asdf_log_cfg_t *`, of which `stream`, `fields` and `no_color` are used, or
/// NULL for the defaults. Colour is used if `ASDF_LOG_COLOR` is `1` in the environment, or if it is
/// not `0` and the stream is a terminal. Control characters other than newline and tab are
/// written as escapes. Nothing is kept, and `errno` is unchanged.
///
/// # Safety
/// Each pointer is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_log_default_handler(
    rec: *const asdf_log_rec_t,
    userdata: *mut c_void,
) {
    // SAFETY: each pointer is null or valid, and so are those that they lead to.
    let write = || unsafe {
        let config = userdata.cast::<asdf_log_cfg_t>().as_ref().copied().unwrap_or_default();
        if let Some(record) = rec.as_ref() {
            write_line(record, &config);
        }
    };
    guard(|| keeping_errno(write));
}

/// # Safety
/// The record's strings and the stream are null or valid.
unsafe fn write_line(record: &asdf_log_rec_t, config: &asdf_log_cfg_t) {
    let Some(level) = message_level(record.level) else { return };
    let has = |field: asdf_log_field_t| config.fields == 0 || config.fields & field as u64 != 0;
    // SAFETY: the caller vouches for the strings.
    let [package, file, text] =
        [record.package, record.file, record.msg].map(|text| unsafe { shown(text) });
    let line = Line {
        level: has(ASDF_LOG_FIELD_LEVEL).then_some(level),
        package: has(ASDF_LOG_FIELD_PACKAGE).then_some(&package),
        file: has(ASDF_LOG_FIELD_FILE).then_some(&file),
        number: has(ASDF_LOG_FIELD_LINE).then_some(record.lineno),
        text: has(ASDF_LOG_FIELD_MSG).then_some(&text),
    };
    // SAFETY: the stream is open. One `fwrite` takes its lock once, so lines never interleave.
    unsafe {
        let stream = if config.stream.is_null() { stderr } else { config.stream };
        let colour = !config.no_color && wants_colour(libc::isatty(libc::fileno(stream)) == 1);
        let line = line.render(colour);
        libc::fwrite(line.as_ptr().cast(), 1, line.len(), stream);
        libc::fflush(stream);
    }
}
