//! The types of `asdf/yaml.h`.

use std::ffi::c_char;

/// How a mapping or sequence is laid out when written.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdf_yaml_node_style_t {
    /// The library chooses.
    ASDF_YAML_NODE_STYLE_AUTO = 0,
    /// In brackets or braces, with commas.
    ASDF_YAML_NODE_STYLE_FLOW = 1,
    /// One item to a line.
    ASDF_YAML_NODE_STYLE_BLOCK = 2,
}

/// The kind of step that an `ASDF_YAML_EVENT` stands for.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
#[allow(missing_docs)]
pub enum asdf_yaml_event_type_t {
    ASDF_YAML_NONE_EVENT = 0,
    ASDF_YAML_STREAM_START_EVENT = 1,
    ASDF_YAML_STREAM_END_EVENT = 2,
    ASDF_YAML_DOCUMENT_START_EVENT = 3,
    ASDF_YAML_DOCUMENT_END_EVENT = 4,
    ASDF_YAML_MAPPING_START_EVENT = 5,
    ASDF_YAML_MAPPING_END_EVENT = 6,
    ASDF_YAML_SEQUENCE_START_EVENT = 7,
    ASDF_YAML_SEQUENCE_END_EVENT = 8,
    ASDF_YAML_SCALAR_EVENT = 9,
    ASDF_YAML_ALIAS_EVENT = 10,
}

/// A `%TAG` directive: a shorthand for the start of a tag.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_yaml_tag_handle_t {
    /// The shorthand, such as `!` or `!wcs!`.
    pub handle: *const c_char,
    /// The text that it stands for.
    pub prefix: *const c_char,
}
