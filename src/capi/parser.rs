//! `asdf/parser.h`: a source of events, and its last error.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::NonNull;

use libc::FILE;

use crate::Result;
use crate::capi::diagnostics::{Diagnostics, required};
use crate::capi::ffi::guard;
use crate::capi::file::source_of_stream;
use crate::capi::heap;
use crate::capi::pointers::{Owned, Text, null_argument};
use crate::capi::types::asdf_error_code_t::{self, ASDF_ERR_INVALID_ARGUMENT, ASDF_ERR_NONE};
use crate::capi::types::asdf_parser_opt_t::{self, *};
use crate::capi::types::{asdf_event_t, asdf_parser_cfg_t};
use crate::event::{Events, Options};
use crate::file::Source;

/// A parser as C holds it.
pub struct asdf_parser_t {
    options: Options,
    events: Option<Events>,
    /// The event that `asdf_event_iterate` gave last. C points to it between calls, so it lies
    /// outside the struct that those calls borrow.
    pub(super) lent: Box<Option<asdf_event_t>>,
    diagnostics: Diagnostics,
}

impl asdf_parser_t {
    pub(super) fn next_event(&mut self) -> Option<asdf_event_t> {
        let Some(events) = &mut self.events else {
            if self.diagnostics.code() == ASDF_ERR_NONE {
                self.diagnostics.record_code(ASDF_ERR_INVALID_ARGUMENT, "parser: it has no input");
            }
            return None;
        };
        events.next()?.inspect_err(|error| self.diagnostics.record(error)).ok().map(Into::into)
    }
}

/// Starts the parser on what `open` gives: a source, and whether it can seek.
fn set_input(
    parser: Option<&mut asdf_parser_t>,
    open: impl FnOnce() -> Result<(Source, bool)>,
) -> c_int {
    guard(|| {
        let Some(parser) = required(parser, "parser") else { return 1 };
        parser.diagnostics.record_code(ASDF_ERR_NONE, "");
        parser.events = (open().inspect_err(|error| parser.diagnostics.record(error)).ok())
            .map(|(source, index)| Events::new(&source, Options { index, ..parser.options }));
        parser.events.is_none().into()
    })
}

fn given<T>(input: Option<T>) -> Result<T> {
    input.ok_or_else(|| null_argument("input"))
}

/// A parser that has no input yet. `config` may be NULL and is copied.
///
/// The caller frees the result with `asdf_parser_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_parser_create(
    config: Option<&asdf_parser_cfg_t>,
) -> Owned<asdf_parser_t> {
    guard(|| {
        let config = config.copied().unwrap_or_default();
        let has = |option: asdf_parser_opt_t| config.flags & option as u64 != 0;
        Some(Box::new(asdf_parser_t {
            options: Options {
                yaml: has(ASDF_PARSER_OPT_EMIT_YAML_EVENTS),
                tree_text: has(ASDF_PARSER_OPT_BUFFER_TREE),
                ..Options::default()
            },
            events: None,
            lent: Box::new(None),
            // SAFETY: C vouches for its configuration.
            diagnostics: Diagnostics::new(unsafe { config.log.as_ref() }),
        }))
    })
}

/// Frees a parser and the event that `asdf_event_iterate` gave last; NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_parser_destroy(parser: Owned<asdf_parser_t>) {
    guard(|| drop(parser))
}

/// Starts on the file at `filename`, which may be a pipe. Returns 0, or 1 if it cannot be read.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_parser_set_input_file(
    parser: Option<&mut asdf_parser_t>,
    filename: Text,
) -> c_int {
    set_input(parser, || {
        let path = given(filename.path())?;
        Ok((Source::open(path).map_err(|error| error.at(path.display()))?, path.is_file()))
    })
}

/// Starts on the rest of a stream, which stays the caller's. `filename` may be NULL. Returns 0, or
/// 1 if the stream cannot be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_parser_set_input_fp(
    parser: Option<&mut asdf_parser_t>,
    fp: *mut FILE,
    filename: Text,
) -> c_int {
    set_input(parser, || {
        let stream = given(NonNull::new(fp))?;
        // SAFETY: C vouches for its stream.
        unsafe {
            let can_seek = libc::ftello(fp) >= 0;
            Ok((source_of_stream(stream, filename.path())?, can_seek))
        }
    })
}

/// Starts on `size` bytes at `buf`, which are borrowed until the parser is destroyed. Returns 0, or
/// 1 if `buf` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_parser_set_input_mem(
    parser: Option<&mut asdf_parser_t>,
    buf: *const c_void,
    size: usize,
) -> c_int {
    set_input(parser, || {
        let start = given(NonNull::new(buf.cast_mut()))?;
        // SAFETY: C vouches for the bytes, and no event refers to them.
        Ok((Source::from_lent_bytes(unsafe { heap::lent(start, size) }), true))
    })
}

/// The next event, or NULL at the end or after an error; `asdf_parser_has_error` tells which.
///
/// The caller frees the event with `asdf_event_free`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_parser_parse(parser: Option<&mut asdf_parser_t>) -> Owned<asdf_event_t> {
    guard(|| required(parser, "parser")?.next_event().map(Box::new))
}

/// Whether an error has stopped the parser.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_parser_has_error(parser: Option<&asdf_parser_t>) -> bool {
    asdf_parser_error_code(parser) != ASDF_ERR_NONE
}

/// The message of that error, or `""`. It belongs to the parser.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_parser_get_error(parser: Option<&asdf_parser_t>) -> *const c_char {
    guard(|| {
        let message = parser.map(|parser| parser.diagnostics.message());
        message.filter(|message| !message.is_null()).unwrap_or(c"".as_ptr())
    })
}

/// The code of that error, or `ASDF_ERR_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_parser_error_code(parser: Option<&asdf_parser_t>) -> asdf_error_code_t {
    guard(|| parser.map_or(ASDF_ERR_NONE, |parser| parser.diagnostics.code()))
}

/// The `errno` of that error if its code is `ASDF_ERR_SYSTEM`, or else 0.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_parser_error_errno(parser: Option<&asdf_parser_t>) -> c_int {
    guard(|| parser.map_or(0, |parser| parser.diagnostics.errno()))
}
