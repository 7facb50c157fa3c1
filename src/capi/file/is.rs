//! Type tests that take a path.

use super::asdf_file_t;
use crate::capi::extension;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Ref, Text};
use crate::capi::types::asdf_extension_t;
use crate::capi::types::asdf_value_type_t::*;
use crate::capi::value::{has_type, read};

/// Whether the value at `path` is a mapping.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_mapping(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_MAPPING)
}

/// Whether the value at `path` is a sequence.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_sequence(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_SEQUENCE)
}

/// Whether the value at `path` is a scalar.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_scalar(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_SCALAR)
}

/// Whether the value at `path` is a string.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_string(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_STRING)
}

/// Whether the value at `path` is null.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_null(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_NULL)
}

/// Whether the value at `path` is a boolean, or the integer 0 or 1.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_bool(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_BOOL)
}

/// Whether the value at `path` is an integer that an `int8_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_int8(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_INT8)
}

/// Whether the value at `path` is an integer that an `int16_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_int16(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_INT16)
}

/// Whether the value at `path` is an integer that an `int32_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_int32(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_INT32)
}

/// Whether the value at `path` is an integer that an `int64_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_int64(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_INT64)
}

/// Whether the value at `path` is an integer that a `uint8_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_uint8(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_UINT8)
}

/// Whether the value at `path` is an integer that a `uint16_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_uint16(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_UINT16)
}

/// Whether the value at `path` is an integer that a `uint32_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_uint32(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_UINT32)
}

/// Whether the value at `path` is an integer that a `uint64_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_uint64(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_UINT64)
}

/// Whether the value at `path` is a floating-point number.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_float(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_FLOAT)
}

/// Whether the value at `path` is a floating-point number.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_double(file: Ref<asdf_file_t>, path: Text) -> bool {
    has_type((file, path), ASDF_VALUE_DOUBLE)
}

/// Whether the value at `path` is an integer of at most 64 bits.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_int(file: Ref<asdf_file_t>, path: Text) -> bool {
    read::is((file, path), read::fits::<i128>)
}

/// Whether `ext` is the extension registered for the tag of the value at `path`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_extension_type(
    file: Ref<asdf_file_t>,
    path: Text,
    ext: Ref<asdf_extension_t>,
) -> bool {
    guard(|| read::value_at(file, path).is_ok_and(|value| extension::is(&value, ext)))
}
