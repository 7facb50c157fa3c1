//! The types of `asdf/emitter.h`.

use std::ffi::c_void;

use crate::capi::types::{Unchecked, asdf_yaml_tag_handle_t};

/// Bits for the `flags` of `asdf_emitter_cfg_t`.
#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdf_emitter_opt_t {
    /// No change from the defaults.
    ASDF_EMITTER_OPT_DEFAULT = 1,
    /// Write the header lines even if the file has no content.
    ASDF_EMITTER_OPT_EMIT_EMPTY = 2,
    /// Write zeros in place of block checksums.
    ASDF_EMITTER_OPT_NO_BLOCK_CHECKSUM = 4,
    /// Leave out the block index.
    ASDF_EMITTER_OPT_NO_BLOCK_INDEX = 8,
    /// Write the tree even if it is empty.
    ASDF_EMITTER_OPT_EMIT_EMPTY_TREE = 16,
    /// Leave out the tree if it is empty.
    ASDF_EMITTER_OPT_NO_EMIT_EMPTY_TREE = 32,
    /// Leave out the `asdf_library` entry.
    ASDF_EMITTER_OPT_NO_EMIT_ASDF_LIBRARY = 64,
    /// Not an option: it makes the type 64 bits wide.
    ASDF_EMITTER_OPT_LAST = 0x4000000000000000,
}

/// A set of `asdf_emitter_opt_t` bits.
pub type asdf_emitter_optflags_t = u64;

/// Where an array's elements are written.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdf_array_storage_t {
    /// No preference, which comes to a block.
    ASDF_ARRAY_STORAGE_DEFAULT = 0,
    /// As YAML, in the tree.
    ASDF_ARRAY_STORAGE_INLINE = 1,
    /// In a binary block of the same file.
    ASDF_ARRAY_STORAGE_INTERNAL = 2,
    /// In another file. Asking for this logs an error and changes nothing.
    ASDF_ARRAY_STORAGE_EXTERNAL = 3,
}

/// How a file is written. Zero fields mean defaults.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_emitter_cfg_t {
    /// Any of the `ASDF_EMITTER_OPT_*` bits.
    pub flags: asdf_emitter_optflags_t,
    /// Further tag shorthands, ended by an entry whose `handle` is NULL. May be NULL.
    pub tag_handles: *mut asdf_yaml_tag_handle_t,
    /// Warn when an inline array has more elements than this. 0 means 1024.
    pub inline_ndarray_warning_thresh: usize,
    /// If not zero, overrides the choice made for each array.
    pub array_storage: Unchecked<asdf_array_storage_t>,
    /// Room for later versions; leave it zero.
    pub _reserved: [*mut c_void; 4],
}
