//! The types of `asdf/parser.h`.

use std::ffi::c_void;

use crate::capi::types::asdf_log_cfg_t;

/// Bits for the `flags` of `asdf_parser_cfg_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdf_parser_opt_t {
    /// Report each step through the tree as an `ASDF_YAML_EVENT`.
    ASDF_PARSER_OPT_EMIT_YAML_EVENTS = 1,
    /// Keep the text of the tree, for `asdf_event_print` to show.
    ASDF_PARSER_OPT_BUFFER_TREE = 2,
}

/// A set of `asdf_parser_opt_t` bits.
pub type asdf_parser_optflags_t = u64;

/// How a parser works. Zero fields mean defaults.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_parser_cfg_t {
    /// Any of the `ASDF_PARSER_OPT_*` bits.
    pub flags: asdf_parser_optflags_t,
    /// Where the parser's messages go. May be NULL.
    pub log: *mut asdf_log_cfg_t,
    /// Room for later versions; leave it zero.
    pub _reserved: [*mut c_void; 4],
}
