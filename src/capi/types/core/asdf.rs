//! The types of `asdf/core/asdf.h`.

use crate::capi::types::{asdf_extension_metadata_t, asdf_history_entry_t, asdf_software_t};

/// The `history` entry of a file.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_meta_history_t {
    /// The extensions used: a list ended by NULL, or NULL.
    pub extensions: *mut *const asdf_extension_metadata_t,
    /// The steps taken: a list ended by NULL, or NULL.
    pub entries: *mut *const asdf_history_entry_t,
}

/// What the root of a file says about the file itself.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_meta_t {
    /// The software that wrote it, or NULL.
    pub asdf_library: *mut asdf_software_t,
    /// Its history.
    pub history: asdf_meta_history_t,
}
