//! Mappings.

use std::ffi::{c_char, c_int};

use super::container;
use super::read::status;
use super::store::{Bytes, Item, at_key, detached, edit_tree, emitted, given, giving};
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Owned, Ref, Text};
use crate::capi::types::*;
use crate::tree::{Kind, Scalar};

/// A new, detached mapping. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_create(file: Ref<asdf_file_t>) -> Owned<asdf_mapping_t> {
    detached(file, Kind::Mapping, None)
}

/// The same as `asdf_value_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_destroy(mapping: Owned<asdf_mapping_t>) {
    guard(|| drop(mapping))
}

/// The number of entries, merged ones included; -1 if it is not a mapping.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_size(mapping: Ref<asdf_mapping_t>) -> c_int {
    container::size(mapping, &[Kind::Mapping])
}

/// Chooses how the mapping is written.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_style(
    mapping: Ref<asdf_mapping_t>,
    style: Unchecked<asdf_yaml_node_style_t>,
) {
    container::set_style(mapping, Kind::Mapping, style)
}

/// A deep, detached copy. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_copy(mapping: Ref<asdf_mapping_t>) -> Owned<asdf_mapping_t> {
    detached(Some(&required(mapping, "mapping")?.file), mapping?, None)
}

/// A handle, which the caller destroys, to the value of `key`; NULL if there is none. The key is
/// not a path.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_get(mapping: Ref<asdf_mapping_t>, key: Text) -> Owned<asdf_value_t> {
    guard(|| {
        let (mapping, key) = (required(mapping, "mapping")?, mapping?.file.text(key, "key")?);
        let tree = mapping.file.tree()?;
        Some(mapping.child(tree, tree.get(mapping.node, key)?, key))
    })
}

/// Removes `key` and gives its value, which the caller inserts or destroys; NULL if there is none,
/// or if the file is read-only.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_pop(mapping: Ref<asdf_mapping_t>, key: Text) -> Owned<asdf_value_t> {
    guard(|| {
        required(mapping, "mapping")?.file.text(key, "key")?;
        let key = Bytes::from(key);
        container::pop(mapping?, Kind::Mapping, |tree, mapping| {
            tree.remove(mapping, key.str().ok()?)
        })
    })
}

/// Copies every entry of `update` into `mapping`. Both handles stay the caller's.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_update(
    mapping: Ref<asdf_mapping_t>,
    update: Ref<asdf_mapping_t>,
) -> asdf_value_err_t {
    status(|| {
        let (mapping, update) = (given(mapping, "mapping")?, given(update, "update")?);
        mapping.check_editable(Kind::Mapping)?;
        update.check_kind(Kind::Mapping)?;
        // SAFETY: C has the file to itself, and only node numbers pass between the steps.
        emitted(&mapping.file, unsafe {
            let merge = |copy| edit_tree(&mapping.file, |tree| tree.update(mapping.node, copy));
            update.into_node(&mapping.file).and_then(merge)
        })
    })
}

/// Sets `key` to a value. Its handle is consumed, on failure too. A value that is already in a
/// container, or belongs to another file, is copied with its arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_mapping_set(
    mapping: *mut asdf_mapping_t,
    key: Text,
    value: *mut asdf_value_t,
) -> asdf_value_err_t {
    // SAFETY: C passes live handles, and gives up the second.
    unsafe { giving(mapping, value, |mapping, value| at_key(mapping, key, value)) }
}

/// Sets `key` to a `bool`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_bool(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: bool,
) -> asdf_value_err_t {
    at_key(mapping, key, value)
}

/// Sets `key` to an `int8_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_int8(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: i8,
) -> asdf_value_err_t {
    at_key(mapping, key, value)
}

/// Sets `key` to an `int16_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_int16(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: i16,
) -> asdf_value_err_t {
    at_key(mapping, key, value)
}

/// Sets `key` to an `int32_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_int32(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: i32,
) -> asdf_value_err_t {
    at_key(mapping, key, value)
}

/// Sets `key` to an `int64_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_int64(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: i64,
) -> asdf_value_err_t {
    at_key(mapping, key, value)
}

/// Sets `key` to a `uint8_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_uint8(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: u8,
) -> asdf_value_err_t {
    at_key(mapping, key, value)
}

/// Sets `key` to a `uint16_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_uint16(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: u16,
) -> asdf_value_err_t {
    at_key(mapping, key, value)
}

/// Sets `key` to a `uint32_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_uint32(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: u32,
) -> asdf_value_err_t {
    at_key(mapping, key, value)
}

/// Sets `key` to a `uint64_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_uint64(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: u64,
) -> asdf_value_err_t {
    at_key(mapping, key, value)
}

/// Sets `key` to a `float`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_float(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: f32,
) -> asdf_value_err_t {
    at_key(mapping, key, value)
}

/// Sets `key` to a `double`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_double(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: f64,
) -> asdf_value_err_t {
    at_key(mapping, key, value)
}

/// Sets `key` to null.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_null(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
) -> asdf_value_err_t {
    at_key(mapping, key, Scalar::Null)
}

/// Sets `key` to a copy of `len` bytes of UTF-8 text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_mapping_set_string(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: *const c_char,
    len: usize,
) -> asdf_value_err_t {
    // SAFETY: C vouches for the bytes.
    at_key(mapping, key, unsafe { Bytes::counted(value, len) })
}

/// Sets `key` to a copy of terminated UTF-8 text.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_mapping_set_string0(
    mapping: Ref<asdf_mapping_t>,
    key: Text,
    value: Text,
) -> asdf_value_err_t {
    at_key(mapping, key, value)
}

/// Sets `key` to a mapping. Its handle is consumed, on failure too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_mapping_set_mapping(
    mapping: *mut asdf_mapping_t,
    key: Text,
    value: *mut asdf_mapping_t,
) -> asdf_value_err_t {
    // SAFETY: C passes live handles, and gives up the second.
    unsafe { giving(mapping, value, |mapping, value| at_key(mapping, key, value)) }
}

/// Sets `key` to a sequence. Its handle is consumed, on failure too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_mapping_set_sequence(
    mapping: *mut asdf_mapping_t,
    key: Text,
    value: *mut asdf_sequence_t,
) -> asdf_value_err_t {
    // SAFETY: C passes live handles, and gives up the second.
    unsafe { giving(mapping, value, |mapping, value| at_key(mapping, key, value)) }
}
