//! `asdf/yaml.h`: the details of a step through the tree.

use std::ffi::c_char;
use std::ptr;

use crate::capi::ffi::guard;
use crate::capi::pointers::{Out, put};
use crate::capi::types::asdf_event_t;
use crate::capi::types::asdf_yaml_event_type_t::{self, *};
use crate::event::{self, yaml_symbol};
use crate::tree::Event;

fn step(event: Option<&asdf_event_t>) -> Option<&Event> {
    if let event::Event::Yaml(step) = &event?.event { Some(step) } else { None }
}

fn lend(text: Option<&str>, length: Out<usize>) -> *const c_char {
    put(length, text.map_or(0, str::len));
    // An empty Rust string points nowhere, and C may look at its first byte.
    text.map_or(ptr::null(), |it| if it.is_empty() { c"".as_ptr() } else { it.as_ptr().cast() })
}

/// The kind of step; `ASDF_YAML_NONE_EVENT` unless the event is an `ASDF_YAML_EVENT`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_yaml_event_type(event: Option<&asdf_event_t>) -> asdf_yaml_event_type_t {
    guard(|| match step(event) {
        None => ASDF_YAML_NONE_EVENT,
        Some(Event::StreamStart) => ASDF_YAML_STREAM_START_EVENT,
        Some(Event::StreamEnd) => ASDF_YAML_STREAM_END_EVENT,
        Some(Event::DocumentStart) => ASDF_YAML_DOCUMENT_START_EVENT,
        Some(Event::DocumentEnd) => ASDF_YAML_DOCUMENT_END_EVENT,
        Some(Event::MappingStart { .. }) => ASDF_YAML_MAPPING_START_EVENT,
        Some(Event::MappingEnd) => ASDF_YAML_MAPPING_END_EVENT,
        Some(Event::SequenceStart { .. }) => ASDF_YAML_SEQUENCE_START_EVENT,
        Some(Event::SequenceEnd) => ASDF_YAML_SEQUENCE_END_EVENT,
        Some(Event::Scalar { .. }) => ASDF_YAML_SCALAR_EVENT,
        Some(Event::Alias { .. }) => ASDF_YAML_ALIAS_EVENT,
    })
}

/// The kind of step as a static string: `+STR`, `+DOC`, `+MAP`, `+SEQ`, the same with `-`, `=VAL`
/// or `=ALI`. It is `""` for other events.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_yaml_event_type_text(event: Option<&asdf_event_t>) -> *const c_char {
    guard(|| step(event).map_or(c"", yaml_symbol).as_ptr())
}

/// The text of a scalar, or else NULL. It belongs to the event and is not terminated: `lenp`
/// receives its length.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_yaml_event_scalar_value(
    event: Option<&asdf_event_t>,
    lenp: Out<usize>,
) -> *const c_char {
    guard(|| lend(step(event).and_then(Event::text), lenp))
}

/// The expanded tag of a step: `""` if it has none, and NULL for other events. It belongs to the
/// event and is not terminated: `lenp` receives its length.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_yaml_event_tag(
    event: Option<&asdf_event_t>,
    lenp: Out<usize>,
) -> *const c_char {
    guard(|| lend(step(event).map(|step| step.tag().unwrap_or_default()), lenp))
}
