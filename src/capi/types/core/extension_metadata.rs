//! The types of `asdf/core/extension_metadata.h`.

use std::ffi::c_char;

use crate::capi::types::{asdf_mapping_t, asdf_software_t};

/// An extension that was in use when a file was written.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_extension_metadata_t {
    /// The name of the extension in the software that wrote the file.
    pub extension_class: *const c_char,
    /// The package that provides it, or NULL.
    pub package: *const asdf_software_t,
    /// Further properties, or NULL.
    pub metadata: *mut asdf_mapping_t,
}
