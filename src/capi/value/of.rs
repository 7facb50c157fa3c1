//! Makers of detached values.

use std::ffi::{c_char, c_void};

use super::store::{Bytes, detached};
use crate::capi::diagnostics::required;
use crate::capi::extension;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Owned, Ref, Text};
use crate::capi::types::asdf_value_type_t::*;
use crate::capi::types::*;
use crate::tree::Scalar;

/// A detached value that holds a `bool`. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_bool(file: Ref<asdf_file_t>, value: bool) -> Owned<asdf_value_t> {
    detached(file, value, Some(ASDF_VALUE_BOOL))
}

/// A detached value that holds an `int8_t`. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_int8(file: Ref<asdf_file_t>, value: i8) -> Owned<asdf_value_t> {
    detached(file, value, Some(ASDF_VALUE_INT8))
}

/// A detached value that holds an `int16_t`. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_int16(file: Ref<asdf_file_t>, value: i16) -> Owned<asdf_value_t> {
    detached(file, value, Some(ASDF_VALUE_INT16))
}

/// A detached value that holds an `int32_t`. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_int32(file: Ref<asdf_file_t>, value: i32) -> Owned<asdf_value_t> {
    detached(file, value, Some(ASDF_VALUE_INT32))
}

/// A detached value that holds an `int64_t`. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_int64(file: Ref<asdf_file_t>, value: i64) -> Owned<asdf_value_t> {
    detached(file, value, Some(ASDF_VALUE_INT64))
}

/// A detached value that holds a `uint8_t`. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_uint8(file: Ref<asdf_file_t>, value: u8) -> Owned<asdf_value_t> {
    detached(file, value, Some(ASDF_VALUE_UINT8))
}

/// A detached value that holds a `uint16_t`. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_uint16(file: Ref<asdf_file_t>, value: u16) -> Owned<asdf_value_t> {
    detached(file, value, Some(ASDF_VALUE_UINT16))
}

/// A detached value that holds a `uint32_t`. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_uint32(file: Ref<asdf_file_t>, value: u32) -> Owned<asdf_value_t> {
    detached(file, value, Some(ASDF_VALUE_UINT32))
}

/// A detached value that holds a `uint64_t`. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_uint64(file: Ref<asdf_file_t>, value: u64) -> Owned<asdf_value_t> {
    detached(file, value, Some(ASDF_VALUE_UINT64))
}

/// A detached value that holds a `float`. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_float(file: Ref<asdf_file_t>, value: f32) -> Owned<asdf_value_t> {
    detached(file, value, Some(ASDF_VALUE_FLOAT))
}

/// A detached value that holds a `double`. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_double(file: Ref<asdf_file_t>, value: f64) -> Owned<asdf_value_t> {
    detached(file, value, Some(ASDF_VALUE_DOUBLE))
}

/// A detached null. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_null(file: Ref<asdf_file_t>) -> Owned<asdf_value_t> {
    detached(file, Scalar::Null, None)
}

/// A detached copy of `len` bytes of UTF-8 text. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_of_string(
    file: Ref<asdf_file_t>,
    value: *const c_char,
    len: usize,
) -> Owned<asdf_value_t> {
    // SAFETY: C vouches for the bytes.
    detached(file, unsafe { Bytes::counted(value, len) }, None)
}

/// A detached copy of terminated UTF-8 text. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_string0(
    file: Ref<asdf_file_t>,
    value: Text,
) -> Owned<asdf_value_t> {
    detached(file, value, None)
}

/// Serializes `obj` with `ext` into a detached, tagged value. The caller inserts or destroys it.
/// The object stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_of_extension_type(
    file: Ref<asdf_file_t>,
    obj: *const c_void,
    ext: Option<&asdf_extension_t>,
) -> Owned<asdf_value_t> {
    // SAFETY: C vouches for its object and its descriptor.
    guard(|| unsafe { extension::serialize(required(file, "file")?, obj, required(ext, "ext")?) })
}

/// The same handle as a value. It is still one handle, to be inserted or destroyed once.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_mapping(mapping: *mut asdf_mapping_t) -> *mut asdf_value_t {
    mapping
}

/// The same handle as a value. It is still one handle, to be inserted or destroyed once.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_of_sequence(sequence: *mut asdf_sequence_t) -> *mut asdf_value_t {
    sequence
}
