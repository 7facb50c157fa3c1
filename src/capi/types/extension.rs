//! The types of `asdf/extension.h`.

use std::ffi::{c_char, c_void};

use crate::capi::types::{Unchecked, asdf_file_t, asdf_value_err_t, asdf_value_t, asdf_version_t};

/// A tag, split at its first `-`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_tag_t {
    /// The text before the `-`.
    pub name: *const c_char,
    /// The version after it, or NULL.
    pub version: *const asdf_version_t,
}

/// A program or library, as a file names it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_software_t {
    /// Its name.
    pub name: *const c_char,
    /// Its version.
    pub version: *const asdf_version_t,
    /// Who wrote it, or NULL.
    pub author: *const c_char,
    /// Its web address, or NULL.
    pub homepage: *const c_char,
}

/// Builds a new value of `file` from `obj`, which the library then owns. Returns NULL on failure.
pub type asdf_extension_serialize_t = Option<
    unsafe extern "C" fn(
        file: *mut asdf_file_t,
        obj: *const c_void,
        userdata: *const c_void,
    ) -> *mut asdf_value_t,
>;

/// Builds an object from the borrowed `value`, in memory from `malloc`, and stores it in `*out`.
pub type asdf_extension_deserialize_t = Option<
    unsafe extern "C" fn(
        value: *mut asdf_value_t,
        userdata: *const c_void,
        out: *mut *mut c_void,
    ) -> Unchecked<asdf_value_err_t>,
>;

/// Fills the zeroed `dst` with a deep copy of `src`. Returns false on failure.
pub type asdf_extension_copy_t = Option<
    unsafe extern "C" fn(file: *mut asdf_file_t, src: *const c_void, dst: *mut c_void) -> bool,
>;

/// Frees what `obj` owns, but not `obj` itself, which may be only partly filled.
pub type asdf_extension_deinit_t = Option<unsafe extern "C" fn(obj: *mut c_void)>;

/// The type of an unused slot of `asdf_extension_vtab_t`.
pub type asdf_extension_method_t = Option<unsafe extern "C" fn()>;

/// The functions of an extension type. Any may be NULL.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_extension_vtab_t {
    /// Object to value. Without it the type cannot be written.
    pub serialize: asdf_extension_serialize_t,
    /// Value to object. Without it the type cannot be read.
    pub deserialize: asdf_extension_deserialize_t,
    /// Without it, objects are copied byte for byte.
    pub copy: asdf_extension_copy_t,
    /// Without it, objects are taken to own nothing.
    pub deinit: asdf_extension_deinit_t,
    /// Room for later versions; leave it zero.
    pub _reserved: [asdf_extension_method_t; 4],
}

/// Ties tags to a C type. Once registered, it must last as long as the process.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_extension_t {
    /// The tags that it reads, ended by NULL. New values get the first.
    pub tags: *const *const c_char,
    /// The software that defines it.
    pub software: *mut asdf_software_t,
    /// Its functions.
    pub vtab: *const asdf_extension_vtab_t,
    /// The size of the C type in bytes.
    pub size: usize,
    /// Passed to `serialize` and `deserialize`.
    pub userdata: *mut c_void,
}
