//! The types of `asdf/core/history_entry.h`.

use std::ffi::c_char;

use crate::capi::types::{asdf_software_t, asdf_time_t};

/// One step in the history of a file.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_history_entry_t {
    /// What was done.
    pub description: *const c_char,
    /// When, or NULL.
    pub time: *const asdf_time_t,
    /// With what: a list ended by NULL, or NULL.
    pub software: *mut *const asdf_software_t,
}
