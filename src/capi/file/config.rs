//! Turns an `asdf_config_t` into a file's settings.

use crate::block::DecodeLimits;
use crate::capi::diagnostics::Diagnostics;
use crate::capi::pointers::Text;
use crate::capi::types::asdf_block_decomp_mode_t::ASDF_BLOCK_DECOMP_MODE_LAZY;
use crate::capi::types::asdf_emitter_opt_t::{self, *};
use crate::capi::types::{asdf_decomp_cfg_t, asdf_emitter_cfg_t};
use crate::file::{EmptyTree, WriteOptions};
use crate::log::Level;

/// # Safety
/// The pointers in `config` are null or valid.
pub unsafe fn write_options(config: &asdf_emitter_cfg_t) -> WriteOptions {
    let has = |flag: asdf_emitter_opt_t| config.flags & flag as u64 != 0;
    let empty_tree =
        if has(ASDF_EMITTER_OPT_EMIT_EMPTY_TREE) && !has(ASDF_EMITTER_OPT_NO_EMIT_EMPTY_TREE) {
            EmptyTree::Tree
        } else if has(ASDF_EMITTER_OPT_EMIT_EMPTY) {
            EmptyTree::HeaderOnly
        } else {
            EmptyTree::Nothing
        };
    // SAFETY: the list ends with a null handle, and the walk stops there.
    let handle = |index| unsafe {
        let entry = config.tag_handles.as_ref().map(|_| *config.tag_handles.add(index))?;
        Some((Text::new(entry.handle).str()?.into(), Text::new(entry.prefix).str()?.into()))
    };
    WriteOptions {
        checksums: !has(ASDF_EMITTER_OPT_NO_BLOCK_CHECKSUM),
        index: !has(ASDF_EMITTER_OPT_NO_BLOCK_INDEX),
        sign: !has(ASDF_EMITTER_OPT_NO_EMIT_ASDF_LIBRARY),
        empty_tree,
        tag_handles: (0..).map_while(handle).collect(),
        ..WriteOptions::default()
    }
}

/// # Safety
/// The pointers in `config` are null or valid.
pub unsafe fn decode_limits(config: &asdf_decomp_cfg_t, diagnostics: &Diagnostics) -> DecodeLimits {
    let share = config.max_memory_threshold;
    let is_share = (0.0..=1.0).contains(&share);
    if !is_share {
        let cause =
            format_args!("decomp.max_memory_threshold is ignored: {share} is not from 0 to 1");
        diagnostics.log(Level::Warn, cause);
    }
    let by_share =
        (is_share && share > 0.0).then(|| (share * crate::sys::total_memory() as f64) as u64);
    let by_size = Some(config.max_memory_bytes as u64).filter(|&bytes| bytes > 0);
    let is_lazy = config.mode == ASDF_BLOCK_DECOMP_MODE_LAZY.into();
    DecodeLimits {
        max_memory: by_share.into_iter().chain(by_size).min().filter(|_| !is_lazy),
        // SAFETY: the caller vouches for the pointer.
        temp_dir: unsafe { Text::new(config.tmp_dir) }.path().map(Into::into),
        verifies: false,
    }
}
