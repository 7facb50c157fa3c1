//! The types of `asdf/file.h`.

use std::ffi::{c_char, c_void};

use crate::capi::types::{Unchecked, asdf_emitter_cfg_t, asdf_log_cfg_t, asdf_parser_cfg_t};

/// When a compressed block is decoded. Every mode gives the same bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdf_block_decomp_mode_t {
    /// The library chooses.
    ASDF_BLOCK_DECOMP_MODE_AUTO = 0,
    /// All of it, at the first access.
    ASDF_BLOCK_DECOMP_MODE_EAGER = 1,
    /// As late as possible, and never into a temporary file.
    ASDF_BLOCK_DECOMP_MODE_LAZY = 2,
}

/// How compressed blocks are decoded. Zero fields mean defaults.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_decomp_cfg_t {
    /// When to decode.
    pub mode: Unchecked<asdf_block_decomp_mode_t>,
    /// A block larger than this is decoded into a temporary file. 0 sets no limit.
    pub max_memory_bytes: usize,
    /// The same limit as a share of the machine's memory, from 0 to 1. The lesser one applies.
    pub max_memory_threshold: f64,
    /// A hint of how many bytes to decode at a time.
    pub chunk_size: usize,
    /// The folder for temporary files. NULL means `ASDF_TMPDIR`, `TMPDIR` or the system's.
    pub tmp_dir: *const c_char,
    /// Room for later versions; leave it zero.
    pub _reserved: [*mut c_void; 4],
}

/// The settings of a file, copied when it is opened. Zero fields mean defaults.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_config_t {
    /// Reading.
    pub parser: asdf_parser_cfg_t,
    /// Writing.
    pub emitter: asdf_emitter_cfg_t,
    /// Messages.
    pub log: asdf_log_cfg_t,
    /// Decompression.
    pub decomp: asdf_decomp_cfg_t,
    /// Room for later versions; leave it zero.
    pub _reserved: [*mut c_void; 4],
}
