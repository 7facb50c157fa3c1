//! The types of `asdf/version.h`.

use std::ffi::{c_char, c_uint};

/// A version such as `1.2.3rc1`, whole and in parts.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_version_t {
    /// The whole text.
    pub version: *const c_char,
    /// The first number, or 0.
    pub major: c_uint,
    /// The second number, or 0.
    pub minor: c_uint,
    /// The third number, or 0.
    pub patch: c_uint,
    /// What follows the numbers, or NULL.
    pub extra: *const c_char,
}
