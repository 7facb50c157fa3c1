//! Setters that take a path.

use std::ffi::{c_char, c_void};

use super::asdf_file_t;
use crate::capi::extension;
use crate::capi::pointers::{Owned, Ref, Text};
use crate::capi::types::*;
use crate::capi::value::store::{Bytes, Given, at_path};
use crate::tree::Scalar;

/// Sets `path` to a value. Its handle is consumed, on failure too. A value that is already in a
/// container, or belongs to another file, is copied with its arrays.
///
/// Like all setters, it makes missing parents, replaces what was there, and gives
/// `ASDF_VALUE_ERR_READ_ONLY` for a read-only file.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_value(
    file: Ref<asdf_file_t>,
    path: Text,
    value: Owned<asdf_value_t>,
) -> asdf_value_err_t {
    at_path(file, path, Given(value.as_deref()))
}

/// Sets `path` to a `bool`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_bool(
    file: Ref<asdf_file_t>,
    path: Text,
    value: bool,
) -> asdf_value_err_t {
    at_path(file, path, value)
}

/// Sets `path` to an `int8_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_int8(file: Ref<asdf_file_t>, path: Text, value: i8) -> asdf_value_err_t {
    at_path(file, path, value)
}

/// Sets `path` to an `int16_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_int16(
    file: Ref<asdf_file_t>,
    path: Text,
    value: i16,
) -> asdf_value_err_t {
    at_path(file, path, value)
}

/// Sets `path` to an `int32_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_int32(
    file: Ref<asdf_file_t>,
    path: Text,
    value: i32,
) -> asdf_value_err_t {
    at_path(file, path, value)
}

/// Sets `path` to an `int64_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_int64(
    file: Ref<asdf_file_t>,
    path: Text,
    value: i64,
) -> asdf_value_err_t {
    at_path(file, path, value)
}

/// Sets `path` to a `uint8_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_uint8(
    file: Ref<asdf_file_t>,
    path: Text,
    value: u8,
) -> asdf_value_err_t {
    at_path(file, path, value)
}

/// Sets `path` to a `uint16_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_uint16(
    file: Ref<asdf_file_t>,
    path: Text,
    value: u16,
) -> asdf_value_err_t {
    at_path(file, path, value)
}

/// Sets `path` to a `uint32_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_uint32(
    file: Ref<asdf_file_t>,
    path: Text,
    value: u32,
) -> asdf_value_err_t {
    at_path(file, path, value)
}

/// Sets `path` to a `uint64_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_uint64(
    file: Ref<asdf_file_t>,
    path: Text,
    value: u64,
) -> asdf_value_err_t {
    at_path(file, path, value)
}

/// Sets `path` to a `float`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_float(
    file: Ref<asdf_file_t>,
    path: Text,
    value: f32,
) -> asdf_value_err_t {
    at_path(file, path, value)
}

/// Sets `path` to a `double`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_double(
    file: Ref<asdf_file_t>,
    path: Text,
    value: f64,
) -> asdf_value_err_t {
    at_path(file, path, value)
}

/// Sets `path` to null.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_null(file: Ref<asdf_file_t>, path: Text) -> asdf_value_err_t {
    at_path(file, path, Scalar::Null)
}

/// Sets `path` to a copy of `len` bytes of UTF-8 text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_set_string(
    file: Ref<asdf_file_t>,
    path: Text,
    value: *const c_char,
    len: usize,
) -> asdf_value_err_t {
    // SAFETY: C vouches for the bytes.
    at_path(file, path, unsafe { Bytes::counted(value, len) })
}

/// Sets `path` to a copy of terminated UTF-8 text.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_string0(
    file: Ref<asdf_file_t>,
    path: Text,
    value: Text,
) -> asdf_value_err_t {
    at_path(file, path, value)
}

/// Sets `path` to a mapping. Its handle is consumed, on failure too.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_mapping(
    file: Ref<asdf_file_t>,
    path: Text,
    value: Owned<asdf_mapping_t>,
) -> asdf_value_err_t {
    at_path(file, path, Given(value.as_deref()))
}

/// Sets `path` to a sequence. Its handle is consumed, on failure too.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_set_sequence(
    file: Ref<asdf_file_t>,
    path: Text,
    value: Owned<asdf_sequence_t>,
) -> asdf_value_err_t {
    at_path(file, path, Given(value.as_deref()))
}

/// Serializes `obj` with `ext` and sets `path` to the result. The object stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_set_extension_type(
    file: Ref<asdf_file_t>,
    path: Text,
    obj: *const c_void,
    ext: Ref<asdf_extension_t>,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its object and its descriptor.
    unsafe { extension::set(file, path, obj, ext) }
}
