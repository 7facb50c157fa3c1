//! Getters that take a path.

use std::ffi::{c_char, c_void};

use super::asdf_file_t;
use crate::capi::diagnostics::required;
use crate::capi::extension;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Out, Owned, Ref, Text};
use crate::capi::types::*;
use crate::capi::value::{find, read};
use crate::tree::{Kind, Tree};

/// A handle, which the caller destroys, to the value at `path`; NULL if there is none.
///
/// Components are separated by `/`. A bare integer is a key under a mapping and an index under a
/// sequence, from the end if it is negative; `[n]` is always an index, and a quoted component
/// always a key. If the tree cannot be read, every path misses and the file's error says why.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_value(file: Ref<asdf_file_t>, path: Text) -> Owned<asdf_value_t> {
    guard(|| read::value_at(file, path).ok().map(Box::new))
}

/// Gives a handle, which the caller destroys, to the mapping at `path`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_mapping(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<Owned<asdf_mapping_t>>,
) -> asdf_value_err_t {
    read::container(file, path, Kind::Mapping, out)
}

/// Gives a handle, which the caller destroys, to the sequence at `path`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_sequence(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<Owned<asdf_sequence_t>>,
) -> asdf_value_err_t {
    read::container(file, path, Kind::Sequence, out)
}

/// Reads the value at `path` as a boolean. The integers 0 and 1 are accepted.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_bool(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<bool>,
) -> asdf_value_err_t {
    read::number((file, path), out)
}

/// Reads the value at `path` as an `int8_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_int8(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<i8>,
) -> asdf_value_err_t {
    read::number((file, path), out)
}

/// Reads the value at `path` as an `int16_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_int16(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<i16>,
) -> asdf_value_err_t {
    read::number((file, path), out)
}

/// Reads the value at `path` as an `int32_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_int32(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<i32>,
) -> asdf_value_err_t {
    read::number((file, path), out)
}

/// Reads the value at `path` as an `int64_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_int64(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<i64>,
) -> asdf_value_err_t {
    read::number((file, path), out)
}

/// Reads the value at `path` as a `uint8_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_uint8(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<u8>,
) -> asdf_value_err_t {
    read::number((file, path), out)
}

/// Reads the value at `path` as a `uint16_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_uint16(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<u16>,
) -> asdf_value_err_t {
    read::number((file, path), out)
}

/// Reads the value at `path` as a `uint32_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_uint32(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<u32>,
) -> asdf_value_err_t {
    read::number((file, path), out)
}

/// Reads the value at `path` as a `uint64_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_uint64(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<u64>,
) -> asdf_value_err_t {
    read::number((file, path), out)
}

/// Reads the value at `path` as a `float`. Integers are not accepted; a finite value beyond its
/// range gives `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_float(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<f32>,
) -> asdf_value_err_t {
    read::number((file, path), out)
}

/// Reads the value at `path` as a `double`. Integers are accepted.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_double(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<f64>,
) -> asdf_value_err_t {
    read::number((file, path), out)
}

/// Reads the value at `path` as a string, and its length. It belongs to the tree and lasts until
/// `asdf_close`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_string(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*const c_char>,
    len: Out<usize>,
) -> asdf_value_err_t {
    read::text((file, path), Tree::as_str, out, len)
}

/// As `asdf_get_string`, without the length. The text is terminated.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_string0(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*const c_char>,
) -> asdf_value_err_t {
    read::text((file, path), Tree::as_str, out, None)
}

/// Reads the text of the value at `path`, which may be any scalar, and its length. It belongs to
/// the tree and lasts until `asdf_close`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_scalar(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*const c_char>,
    len: Out<usize>,
) -> asdf_value_err_t {
    read::text((file, path), Tree::text, out, len)
}

/// As `asdf_get_scalar`, without the length. The text is terminated.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_scalar0(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*const c_char>,
) -> asdf_value_err_t {
    read::text((file, path), Tree::text, out, None)
}

/// Deserializes the value at `path` with `ext`. The new object is the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_get_extension_type(
    file: Ref<asdf_file_t>,
    path: Text,
    ext: Ref<asdf_extension_t>,
    out: Out<*mut c_void>,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its descriptor.
    read::status(|| unsafe { extension::deserialize(&read::value_at(file, path)?, ext, out) })
}

/// As `asdf_value_find`, from the root. The caller destroys the result.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_file_find(
    file: Ref<asdf_file_t>,
    pred: asdf_value_pred_t,
) -> Owned<asdf_value_t> {
    asdf_file_find_ex(file, pred, false, None, -1)
}

/// As `asdf_value_find_ex`, from the root. The caller destroys the result.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_file_find_ex(
    file: Ref<asdf_file_t>,
    pred: asdf_value_pred_t,
    depth_first: bool,
    descend_pred: asdf_value_pred_t,
    max_depth: asdf_depth_t,
) -> Owned<asdf_value_t> {
    guard(|| {
        find(
            &asdf_value_t::new(required(file, "file")?, file?.tree()?.root()),
            pred,
            depth_first,
            descend_pred,
            max_depth,
        )
    })
}
