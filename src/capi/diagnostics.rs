//! The last error and the log settings of a file or a parser.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char, c_int};
use std::panic::Location;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io, ptr};

use crate::capi::ffi::guard;
use crate::capi::log::Logger;
use crate::capi::pointers::{Ref, null_argument};
use crate::capi::types::asdf_error_code_t::{self, *};
use crate::capi::types::{asdf_file_t, asdf_log_cfg_t, asdf_value_t};
use crate::log::{Level, printable};
use crate::{Error, ErrorKind, Result};

thread_local! {
    /// The last error that this thread met, on any file.
    pub(crate) static LAST_ON_THREAD: RefCell<Option<Failure>> = const { RefCell::new(None) };
}

/// Where errors are kept and messages are sent.
pub struct Diagnostics {
    /// `None` in the process-wide slot, which has no opening at which to read the environment.
    logger: Option<Logger>,
    last: Mutex<Option<Failure>>,
    count: AtomicUsize,
}

impl Diagnostics {
    /// Copies the settings, and reads the environment for what they leave open.
    pub fn new(config: Option<&asdf_log_cfg_t>) -> Self {
        Self {
            logger: Some(Logger::new(config)),
            last: Mutex::new(None),
            count: AtomicUsize::new(0),
        }
    }

    /// The same settings, and no error yet.
    pub(crate) fn fresh(&self) -> Self {
        Self { logger: self.logger, last: Mutex::new(None), count: AtomicUsize::new(0) }
    }

    /// The process-wide slot, for errors that have no file.
    pub fn global() -> &'static Self {
        static GLOBAL: Diagnostics =
            Diagnostics { logger: None, last: Mutex::new(None), count: AtomicUsize::new(0) };
        &GLOBAL
    }

    /// Keeps and logs an error of the core, with its message as it stands.
    #[cold]
    #[track_caller]
    pub fn record(&self, error: &Error) {
        self.record_from(Failure::from(error), &Origin::caller());
    }

    /// Keeps and logs the code's standard text, completed by `detail`, which may be empty.
    /// `ASDF_ERR_INVALID_ARGUMENT` takes `"name: value"`; `ASDF_ERR_NONE` clears the error.
    #[cold]
    #[track_caller]
    pub fn record_code(&self, code: asdf_error_code_t, detail: &str) {
        self.record_from(Failure::standard(code, detail), &Origin::caller());
    }

    /// Keeps an error that its status already tells, and that programs may well expect. Only a
    /// log for debugging shows it.
    #[cold]
    #[track_caller]
    pub(crate) fn note(&self, failure: impl Into<Failure>) {
        self.keep(failure.into(), Level::Debug, &Origin::caller());
    }

    /// How many errors have been kept, to tell whether a callback has set one.
    pub(crate) fn count(&self) -> usize {
        self.count.load(Relaxed)
    }

    /// As [`Diagnostics::record`], but logged as `settings` would: for a file that failed to open.
    /// The log and the thread's last error name the file. So does the message that is kept, unless
    /// it is that of a missing file, which programs written for libasdf compare.
    #[cold]
    #[track_caller]
    pub fn record_through(&self, settings: &Self, error: &Error) {
        settings.record(error);
        let is_missing = error.kind() == ErrorKind::System(libc::ENOENT);
        let kept =
            if is_missing { Some(Failure::system(libc::ENOENT)) } else { settings.last().take() };
        *self.last() = kept.map(|failure| Failure { is_of_open: true, ..failure });
    }

    pub(crate) fn record_from(&self, failure: Failure, origin: &Origin) {
        let level = match failure.code {
            ASDF_ERR_NONE => return *self.last() = None,
            ASDF_ERR_OUT_OF_MEMORY | ASDF_ERR_YAML_PARSER_INIT_FAILED => Level::Fatal,
            ASDF_ERR_EXTENSION_NOT_FOUND => Level::Warn,
            _ => Level::Error,
        };
        self.keep(failure, level, origin);
    }

    fn keep(&self, failure: Failure, level: Level, origin: &Origin) {
        self.count.fetch_add(1, Relaxed);
        let message = Arc::clone(&failure.message);
        let _ = LAST_ON_THREAD.try_with(|last| last.replace(Some(failure.clone())));
        *self.last() = Some(failure);
        if let Some(logger) = self.logger_for(level) {
            logger.send(level, &origin.file, origin.line, &message);
        }
    }

    /// Logs a message, if it reaches the threshold.
    #[track_caller]
    pub fn log(&self, level: Level, message: fmt::Arguments<'_>) {
        if let Some(logger) = self.logger_for(level) {
            let origin = Origin::caller();
            logger.send(level, &origin.file, origin.line, &c_text(&message.to_string()));
        }
    }

    /// The logger, if it shows messages at `level`.
    pub(crate) fn logger_for(&self, level: Level) -> Option<Logger> {
        Some(self.logger.unwrap_or_else(|| Logger::new(None))).filter(|it| it.admits(level))
    }

    /// The text of the last error, or null. It lasts until the next error, and in any case until
    /// this thread next asks for a message, so another thread's error cannot free it mid-read.
    pub fn message(&self) -> *const c_char {
        thread_local!(static LENT: Cell<Option<Arc<CStr>>> = const { Cell::new(None) });
        let message = self.last().as_ref().map(|failure| Arc::clone(&failure.message));
        let text = message.as_deref().map_or(ptr::null(), CStr::as_ptr);
        // This fails only while the thread exits; the slot's own reference then has to do.
        let _ = LENT.try_with(|lent| lent.set(message));
        text
    }

    /// The code of the last error.
    pub fn code(&self) -> asdf_error_code_t {
        self.last().as_ref().map_or(ASDF_ERR_NONE, |failure| failure.code)
    }

    /// The `errno` of the last error if the system caused it, or else 0.
    pub fn errno(&self) -> c_int {
        self.last().as_ref().map_or(0, |failure| failure.errno)
    }

    fn last(&self) -> MutexGuard<'_, Option<Failure>> {
        self.last.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The value of `result`, or `None` once its error is recorded on `file` or the process-wide slot.
#[inline]
#[track_caller]
pub(crate) fn recorded<T>(file: Ref<asdf_file_t>, result: Result<T>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(error) => {
            asdf_file_t::diagnostics_of(file).record(&error);
            None
        }
    }
}

/// `result`, once the process-wide slot has any error of it. Nothing is logged, since callers that
/// have only a handle may fail in a tight loop.
#[inline]
#[track_caller]
pub(crate) fn noted<T>(result: Result<T>) -> Result<T> {
    if let Err(error) = &result {
        Diagnostics::global().note(error);
    }
    result
}

/// The argument `name`; if it is null, the process-wide slot says so.
#[inline]
#[track_caller]
pub(crate) fn required<T>(argument: Option<T>, name: &str) -> Option<T> {
    if argument.is_none() {
        note_null(name);
    }
    argument
}

/// Only the thread's last error hears of a null file after a failed open. That is why it is null,
/// and a program that goes on to ask `asdf_error` of it expects that cause.
#[cold]
#[track_caller]
fn note_null(name: &str) {
    let (global, error) = (Diagnostics::global(), null_argument(name));
    if name == "file" && global.last().as_ref().is_some_and(|last| last.is_of_open) {
        global.fresh().note(&error);
    } else {
        global.note(&error);
    }
}

/// Runs the body of an export that returns 0, or -1 with an error recorded.
pub(crate) fn zero_or_failure(file: Ref<asdf_file_t>, body: impl FnOnce() -> Result<()>) -> c_int {
    guard(|| recorded(file, body()).map_or(-1, |()| 0))
}

/// The diagnostics of a file, or the process-wide ones for null.
///
/// # Safety
/// `file` is null or a handle that lasts for `'a`.
pub(crate) unsafe fn file_diagnostics<'a>(file: *const asdf_file_t) -> &'a Diagnostics {
    // SAFETY: the caller's promise is the one needed.
    asdf_file_t::diagnostics_of(unsafe { file.as_ref() })
}

/// As [`file_diagnostics`], for a value's file.
pub(crate) unsafe fn value_diagnostics<'a>(value: *const asdf_value_t) -> &'a Diagnostics {
    // SAFETY: the caller's promise is the one needed.
    asdf_file_t::diagnostics_of(unsafe { value.as_ref() }.map(|value| &*value.file))
}

/// The place in the source, ours or a C caller's, that a message comes from.
pub(crate) struct Origin {
    pub file: CString,
    pub line: c_int,
}

impl Origin {
    #[track_caller]
    fn caller() -> Self {
        let place = Location::caller();
        Self { file: c_text(place.file()), line: place.line() as c_int }
    }
}

/// An error as C sees it.
#[derive(Clone)]
pub(crate) struct Failure {
    pub code: asdf_error_code_t,
    pub errno: c_int,
    pub message: Arc<CStr>,
    /// The whole story, where `message` must be a standard text.
    cause: Option<Arc<CStr>>,
    is_of_open: bool,
}

impl Failure {
    /// The code's standard text, completed by `detail`. Programs compare these texts.
    pub(crate) fn standard(code: asdf_error_code_t, detail: &str) -> Self {
        let with_detail = |text: &str| match detail {
            "" => text.to_owned(),
            _ => format!("{text}: {detail}"),
        };
        let message = match code {
            ASDF_ERR_NONE => String::new(),
            ASDF_ERR_UNKNOWN_STATE => with_detail("unknown parser state"),
            ASDF_ERR_STREAM_INIT_FAILED => with_detail("failed to initialize stream"),
            ASDF_ERR_STREAM_READ_ONLY => with_detail("cannot write to a read-only stream or file"),
            ASDF_ERR_INVALID_ASDF_HEADER => with_detail("invalid ASDF header"),
            ASDF_ERR_UNEXPECTED_EOF => with_detail("unexpected end of file"),
            ASDF_ERR_INVALID_BLOCK_HEADER => with_detail("invalid block header"),
            ASDF_ERR_BLOCK_MAGIC_MISMATCH => with_detail("block magic mismatch"),
            ASDF_ERR_YAML_PARSER_INIT_FAILED => with_detail("YAML parser initialization failed"),
            ASDF_ERR_YAML_PARSE_FAILED => with_detail("YAML parsing failed"),
            ASDF_ERR_OUT_OF_MEMORY => with_detail("out of memory"),
            ASDF_ERR_SYSTEM => with_detail("system error"),
            ASDF_ERR_INVALID_ARGUMENT => format!("invalid argument for {detail}"),
            ASDF_ERR_UNKNOWN_COMPRESSION => with_detail("unknown compression type"),
            ASDF_ERR_COMPRESSION_FAILED => with_detail("compression error"),
            ASDF_ERR_EXTENSION_NOT_FOUND => {
                format!("no serializer registered for the {detail} extension")
            }
            ASDF_ERR_OVER_LIMIT => with_detail("over limit"),
        };
        Self { code, errno: 0, message: c_text(&message).into(), cause: None, is_of_open: false }
    }

    /// The message that says most.
    pub(crate) fn in_full(&self) -> &Arc<CStr> {
        self.cause.as_ref().unwrap_or(&self.message)
    }

    /// A system error, with the text of `strerror`.
    pub(crate) fn system(errno: c_int) -> Self {
        let error = Error::from(io::Error::from_raw_os_error(errno));
        Self { code: ASDF_ERR_SYSTEM, errno, ..Self::from(&error) }
    }
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        let code = match error.kind() {
            ErrorKind::System(_) => ASDF_ERR_SYSTEM,
            // Programs compare the texts of these two.
            ErrorKind::Empty => return Self::standard(ASDF_ERR_UNEXPECTED_EOF, ""),
            ErrorKind::NotAsdf => {
                let cause = Some(c_text(&error.to_string()).into());
                return Self { cause, ..Self::standard(ASDF_ERR_INVALID_ASDF_HEADER, "") };
            }
            ErrorKind::Header | ErrorKind::UnknownVersion => ASDF_ERR_INVALID_ASDF_HEADER,
            ErrorKind::Truncated | ErrorKind::Changed => ASDF_ERR_UNEXPECTED_EOF,
            ErrorKind::BlockHeader | ErrorKind::Checksum => ASDF_ERR_INVALID_BLOCK_HEADER,
            ErrorKind::BlockMagic => ASDF_ERR_BLOCK_MAGIC_MISMATCH,
            ErrorKind::Yaml | ErrorKind::Schema => ASDF_ERR_YAML_PARSE_FAILED,
            ErrorKind::UnknownCompression => ASDF_ERR_UNKNOWN_COMPRESSION,
            ErrorKind::Compression => ASDF_ERR_COMPRESSION_FAILED,
            ErrorKind::OverLimit => ASDF_ERR_OVER_LIMIT,
            ErrorKind::OutOfMemory => ASDF_ERR_OUT_OF_MEMORY,
            ErrorKind::InvalidArgument
            | ErrorKind::NotFound
            | ErrorKind::TypeMismatch
            | ErrorKind::OutOfBounds
            | ErrorKind::Conversion => ASDF_ERR_INVALID_ARGUMENT,
        };
        let errno = if let ErrorKind::System(errno) = error.kind() { errno } else { 0 };
        Self {
            code,
            errno,
            message: c_text(&error.to_string()).into(),
            cause: None,
            is_of_open: false,
        }
    }
}

/// A message for C. Callers print it as it is, so it holds no control character, NUL included.
pub(crate) fn c_text(message: &str) -> CString {
    CString::new(&*printable(message, &[])).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capi::types::asdf_log_level_t::ASDF_LOG_NONE;

    #[test]
    fn a_lent_message_is_escaped_and_outlasts_an_error_on_another_thread() {
        let quiet = asdf_log_cfg_t { level: ASDF_LOG_NONE.into(), ..Default::default() };
        let diagnostics = Diagnostics::new(Some(&quiet));
        assert!(diagnostics.message().is_null());

        diagnostics.record(&ErrorKind::System(libc::EIO).because("key \x1b[2J"));
        assert_eq!((diagnostics.code(), diagnostics.errno()), (ASDF_ERR_SYSTEM, libc::EIO));
        let message = diagnostics.message();
        std::thread::scope(|scope| {
            scope.spawn(|| diagnostics.record_code(ASDF_ERR_OVER_LIMIT, "depth"));
        });
        // SAFETY: this thread has not asked for another message.
        assert_eq!(unsafe { CStr::from_ptr(message) }, cr"key \u{1b}[2J");
        assert_eq!((diagnostics.code(), diagnostics.errno()), (ASDF_ERR_OVER_LIMIT, 0));
    }
}
