//! `asdf/event.h`: what an event is, and how long it lasts.

use std::ffi::{CString, c_char};
use std::ptr::{self, NonNull};

use libc::FILE;
use strum::VariantArray;

use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::pointers::Ref;
use crate::capi::types::{
    Unchecked, asdf_block_info_t, asdf_event_type_t, asdf_parser_t, asdf_tree_info_t,
};
use crate::event::{Event, NAMES};

/// An event as C holds it. It borrows nothing from its parser.
pub struct asdf_event_t {
    pub(super) event: Event,
    comment: Option<CString>,
}

impl From<Event> for asdf_event_t {
    fn from(event: Event) -> Self {
        let comment = match &event {
            Event::Comment(text) => text.split('\0').next().and_then(|it| CString::new(it).ok()),
            _ => None,
        };
        Self { event, comment }
    }
}

/// The next event, or NULL at the end or after an error; `asdf_parser_has_error` tells which.
///
/// The event belongs to the parser and lasts until the next call, or until the parser is destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_event_iterate(parser: Option<&mut asdf_parser_t>) -> *mut asdf_event_t {
    guard(|| {
        let Some(parser) = required(parser, "parser") else { return ptr::null_mut() };
        *parser.lent = parser.next_event();
        parser.lent.as_mut().as_mut().map_or(ptr::null_mut(), ptr::from_mut)
    })
}

/// Frees an event from `asdf_parser_parse`. NULL, and the event that `asdf_event_iterate` last gave
/// for `parser`, are ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_event_free(parser: Ref<asdf_parser_t>, event: *mut asdf_event_t) {
    guard(|| {
        let lent = parser.and_then(|parser| parser.lent.as_ref().as_ref());
        if !event.is_null() && !lent.is_some_and(|lent| ptr::eq(lent, event)) {
            // SAFETY: any other event is a box that `asdf_parser_parse` gave away.
            drop(unsafe { Box::from_raw(event) });
        }
    })
}

/// The event's type; `ASDF_NONE_EVENT` for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_event_type(event: Ref<asdf_event_t>) -> asdf_event_type_t {
    guard(|| asdf_event_type_t::VARIANTS[event.map_or(0, |held| held.event.number())])
}

/// The name of an enumerator, or `"ASDF_UNKNOWN_EVENT"`, as a static string.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_event_type_name(event_type: Unchecked<asdf_event_type_t>) -> *const c_char {
    guard(|| NAMES.get(event_type.raw() as usize).unwrap_or(&c"ASDF_UNKNOWN_EVENT").as_ptr())
}

/// The text of a comment after its `#`; NULL for other events. It belongs to the event.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_event_comment(event: Option<&asdf_event_t>) -> *const c_char {
    guard(|| event.and_then(|held| held.comment.as_ref()).map_or(ptr::null(), |text| text.as_ptr()))
}

/// The details of a tree's start or end; NULL for other events. They belong to the event.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_event_tree_info(event: Option<&asdf_event_t>) -> *const asdf_tree_info_t {
    guard(|| match event.map(|held| &held.event) {
        Some(Event::TreeStart(tree) | Event::TreeEnd(tree)) => tree,
        _ => ptr::null(),
    })
}

/// The details of a block; NULL for other events. They belong to the event.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_event_block_info(event: Option<&asdf_event_t>) -> *const asdf_block_info_t {
    guard(|| match event.map(|held| &held.event) {
        Some(Event::Block(block)) => block,
        _ => ptr::null(),
    })
}

/// Prints `Event: ` and the name of its type, then, if `verbose`, a line for each detail. Control
/// characters other than line feeds and tabs are escaped. `ferror` tells of a failed write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_event_print(
    event: Option<&asdf_event_t>,
    file: *mut FILE,
    verbose: bool,
) {
    guard(|| {
        let mut text = Vec::with_capacity(256);
        if let Some((held, file)) = event.zip(NonNull::new(file))
            && held.event.print(&mut text, verbose).is_ok()
        {
            // SAFETY: C vouches for its stream, and `text` has what is offered.
            unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), file.as_ptr()) };
        }
    })
}
