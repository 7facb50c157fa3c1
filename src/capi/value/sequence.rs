//! Sequences.

use std::ffi::{c_char, c_int};

use super::container;
use super::store::{Bytes, at_end, detached, giving, sequence_of};
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Owned, Ref, Text, slice};
use crate::capi::types::*;
use crate::tree::{Kind, NodeId, Scalar, Tree};

/// The position that `index` stands for; a negative one counts from the end.
fn position(tree: &Tree, sequence: NodeId, index: c_int) -> Option<usize> {
    let length = tree.items(sequence).len();
    usize::try_from(index)
        .ok()
        .or(length.checked_add_signed(index as isize))
        .filter(|&at| at < length)
}

/// # Safety
/// `items` is null or has `size` items, which last for `'a`.
unsafe fn copies<'a, T: Copy + 'a>(
    items: *const T,
    size: c_int,
) -> Option<impl Iterator<Item = T>> {
    // SAFETY: the caller's promise is the one needed.
    Some(unsafe { slice::<'a, T>(items, size.max(0) as usize) }?.iter().copied())
}

/// A new, detached sequence. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_create(file: Ref<asdf_file_t>) -> Owned<asdf_sequence_t> {
    detached(file, Kind::Sequence, None)
}

/// The same as `asdf_value_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_destroy(sequence: Owned<asdf_sequence_t>) {
    guard(|| drop(sequence))
}

/// The number of items; -1 if it is not a sequence.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_size(sequence: Ref<asdf_sequence_t>) -> c_int {
    container::size(sequence, &[Kind::Sequence])
}

/// Chooses how the sequence is written.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_set_style(
    sequence: Ref<asdf_sequence_t>,
    style: Unchecked<asdf_yaml_node_style_t>,
) {
    container::set_style(sequence, Kind::Sequence, style)
}

/// A handle, which the caller destroys, to the item at `index`, counted from the end if it is
/// negative; NULL if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_get(
    sequence: Ref<asdf_sequence_t>,
    index: c_int,
) -> Owned<asdf_value_t> {
    guard(|| {
        let (sequence, tree) = (required(sequence, "sequence")?, sequence?.file.tree()?);
        let index = position(tree, sequence.node, index)?;
        Some(sequence.child(tree, tree.items(sequence.node)[index], index))
    })
}

/// Removes the item at `index` and gives it; the caller inserts or destroys it. NULL if there is
/// none, or if the file is read-only.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_pop(
    sequence: Ref<asdf_sequence_t>,
    index: c_int,
) -> Owned<asdf_value_t> {
    guard(|| {
        container::pop(required(sequence, "sequence")?, Kind::Sequence, |tree, list| {
            tree.remove_item(list, position(tree, list, index)?)
        })
    })
}

/// Appends a value. Its handle is consumed, on failure too. A value that is already in a
/// container, or belongs to another file, is copied with its arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_append(
    sequence: *mut asdf_sequence_t,
    value: *mut asdf_value_t,
) -> asdf_value_err_t {
    // SAFETY: C passes live handles, and gives up the second.
    unsafe { giving(sequence, value, |sequence, value| at_end(sequence, value)) }
}

/// Appends a `bool`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_bool(
    sequence: Ref<asdf_sequence_t>,
    value: bool,
) -> asdf_value_err_t {
    at_end(sequence, value)
}

/// Appends an `int8_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_int8(
    sequence: Ref<asdf_sequence_t>,
    value: i8,
) -> asdf_value_err_t {
    at_end(sequence, value)
}

/// Appends an `int16_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_int16(
    sequence: Ref<asdf_sequence_t>,
    value: i16,
) -> asdf_value_err_t {
    at_end(sequence, value)
}

/// Appends an `int32_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_int32(
    sequence: Ref<asdf_sequence_t>,
    value: i32,
) -> asdf_value_err_t {
    at_end(sequence, value)
}

/// Appends an `int64_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_int64(
    sequence: Ref<asdf_sequence_t>,
    value: i64,
) -> asdf_value_err_t {
    at_end(sequence, value)
}

/// Appends a `uint8_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_uint8(
    sequence: Ref<asdf_sequence_t>,
    value: u8,
) -> asdf_value_err_t {
    at_end(sequence, value)
}

/// Appends a `uint16_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_uint16(
    sequence: Ref<asdf_sequence_t>,
    value: u16,
) -> asdf_value_err_t {
    at_end(sequence, value)
}

/// Appends a `uint32_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_uint32(
    sequence: Ref<asdf_sequence_t>,
    value: u32,
) -> asdf_value_err_t {
    at_end(sequence, value)
}

/// Appends a `uint64_t`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_uint64(
    sequence: Ref<asdf_sequence_t>,
    value: u64,
) -> asdf_value_err_t {
    at_end(sequence, value)
}

/// Appends a `float`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_float(
    sequence: Ref<asdf_sequence_t>,
    value: f32,
) -> asdf_value_err_t {
    at_end(sequence, value)
}

/// Appends a `double`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_double(
    sequence: Ref<asdf_sequence_t>,
    value: f64,
) -> asdf_value_err_t {
    at_end(sequence, value)
}

/// Appends null.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_null(sequence: Ref<asdf_sequence_t>) -> asdf_value_err_t {
    at_end(sequence, Scalar::Null)
}

/// Appends a copy of `len` bytes of UTF-8 text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_append_string(
    sequence: Ref<asdf_sequence_t>,
    value: *const c_char,
    len: usize,
) -> asdf_value_err_t {
    // SAFETY: C vouches for the bytes.
    at_end(sequence, unsafe { Bytes::counted(value, len) })
}

/// Appends a copy of terminated UTF-8 text.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_append_string0(
    sequence: Ref<asdf_sequence_t>,
    value: Text,
) -> asdf_value_err_t {
    at_end(sequence, value)
}

/// Appends a mapping. Its handle is consumed, on failure too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_append_mapping(
    sequence: *mut asdf_sequence_t,
    value: *mut asdf_mapping_t,
) -> asdf_value_err_t {
    // SAFETY: C passes live handles, and gives up the second.
    unsafe { giving(sequence, value, |sequence, value| at_end(sequence, value)) }
}

/// Appends a sequence. Its handle is consumed, on failure too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_append_sequence(
    sequence: *mut asdf_sequence_t,
    value: *mut asdf_sequence_t,
) -> asdf_value_err_t {
    // SAFETY: C passes live handles, and gives up the second.
    unsafe { giving(sequence, value, |sequence, value| at_end(sequence, value)) }
}

/// A detached sequence of `size` `bool` values. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_bool(
    file: Ref<asdf_file_t>,
    items: *const bool,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the items.
    sequence_of(file, unsafe { copies(items, size) })
}

/// A detached sequence of `size` `int8_t` values. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_int8(
    file: Ref<asdf_file_t>,
    items: *const i8,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the items.
    sequence_of(file, unsafe { copies(items, size) })
}

/// A detached sequence of `size` `int16_t` values. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_int16(
    file: Ref<asdf_file_t>,
    items: *const i16,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the items.
    sequence_of(file, unsafe { copies(items, size) })
}

/// A detached sequence of `size` `int32_t` values. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_int32(
    file: Ref<asdf_file_t>,
    items: *const i32,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the items.
    sequence_of(file, unsafe { copies(items, size) })
}

/// A detached sequence of `size` `int64_t` values. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_int64(
    file: Ref<asdf_file_t>,
    items: *const i64,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the items.
    sequence_of(file, unsafe { copies(items, size) })
}

/// A detached sequence of `size` `uint8_t` values. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_uint8(
    file: Ref<asdf_file_t>,
    items: *const u8,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the items.
    sequence_of(file, unsafe { copies(items, size) })
}

/// A detached sequence of `size` `uint16_t` values. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_uint16(
    file: Ref<asdf_file_t>,
    items: *const u16,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the items.
    sequence_of(file, unsafe { copies(items, size) })
}

/// A detached sequence of `size` `uint32_t` values. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_uint32(
    file: Ref<asdf_file_t>,
    items: *const u32,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the items.
    sequence_of(file, unsafe { copies(items, size) })
}

/// A detached sequence of `size` `uint64_t` values. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_uint64(
    file: Ref<asdf_file_t>,
    items: *const u64,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the items.
    sequence_of(file, unsafe { copies(items, size) })
}

/// A detached sequence of `size` `float` values. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_float(
    file: Ref<asdf_file_t>,
    items: *const f32,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the items.
    sequence_of(file, unsafe { copies(items, size) })
}

/// A detached sequence of `size` `double` values. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_double(
    file: Ref<asdf_file_t>,
    items: *const f64,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the items.
    sequence_of(file, unsafe { copies(items, size) })
}

/// A detached sequence of `size` nulls. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_sequence_of_null(
    file: Ref<asdf_file_t>,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    sequence_of(file, Some((0..size).map(|_| Scalar::Null)))
}

/// A detached sequence of copies of `size` strings, whose lengths are in `lens`. The caller
/// inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_string(
    file: Ref<asdf_file_t>,
    items: *const *const c_char,
    lens: *const usize,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the lists and the strings.
    unsafe {
        sequence_of(
            file,
            Some(
                copies(items, size)?
                    .zip(copies(lens, size)?)
                    .map(|(text, len)| Bytes::counted(text, len)),
            ),
        )
    }
}

/// A detached sequence of copies of `size` terminated strings. The caller inserts or destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_sequence_of_string0(
    file: Ref<asdf_file_t>,
    items: *const *const c_char,
    size: c_int,
) -> Owned<asdf_sequence_t> {
    // SAFETY: C vouches for the list and the strings.
    unsafe { sequence_of(file, Some(copies(items, size)?.map(|text| Text::new(text)))) }
}
