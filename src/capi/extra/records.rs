//! Between records and the caller's own structs.

use std::ffi::{c_char, c_void};

use super::arrays::{bytes, reported, room, with_array};
use crate::capi::core::ndarray::data::own_buffer;
use crate::capi::core::ndarray::private::Reserved;
use crate::capi::core::ndarray::read::{invalid, target};
use crate::capi::pointers::{Ref, Text, null_argument, slice};
use crate::capi::types::*;
use crate::ndarray::{Member, Slice, element_count};
use crate::{ErrorKind, Result};

/// Where one field of a record goes in the caller's struct. `ASDFX_MEMBER` fills one in.
#[repr(C)]
pub struct asdfx_member_t {
    /// The field's name; `outer/inner` for a field of a field.
    pub name: *const c_char,
    /// The member's numeric type, or `ASDF_DATATYPE_SOURCE` for the field's own.
    pub r#type: Unchecked<asdf_scalar_datatype_t>,
    /// The member's `offsetof`.
    pub offset: usize,
    /// The member's `sizeof`, which must be what the field comes to. One for a single string may
    /// be larger, and is filled up with zeros.
    pub size: usize,
}

/// # Safety
/// `members` is null or has `count` items, whose names are null or terminated and last for `'a`.
unsafe fn members_of<'a>(members: *const asdfx_member_t, count: usize) -> Result<Vec<Member<'a>>> {
    let convert = |&asdfx_member_t { name, r#type, offset, size }| {
        // SAFETY: the name is null or terminated, and outlasts the result.
        let name = unsafe { Text::new(name) }.str();
        let name = name.ok_or_else(|| null_argument("a member's name"))?;
        Ok(Member { name, number: target(None, r#type)?, offset, size })
    };
    // SAFETY: the pointer is null or has that many items.
    let members = unsafe { slice(members, count) }.ok_or_else(|| null_argument("members"))?;
    members.iter().map(convert).collect()
}

/// Reads `count` rows from row `first` on into the structs at `dst`, each `struct_size` bytes.
///
/// Rows run along the first axis, and each gives one struct for each of its records. Only the
/// fields that `members` names are read, and other bytes of the structs stay as they are. Masks
/// are not applied. As in `asdf_ndarray_read_all`, an overflow is not a failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_read_records(
    ndarray: Ref<asdf_ndarray_t>,
    first: u64,
    count: u64,
    members: *const asdfx_member_t,
    member_count: usize,
    struct_size: usize,
    dst: *mut c_void,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array, its members and the room for that many structs.
    unsafe {
        with_array(ndarray, |mut array, _| {
            let members = members_of(members, member_count)?;
            array.mask = None;
            let array = if array.form.shape.is_empty() { array.reshape(&[1])? } else { array };
            let rows = array.slice(&[Slice::run(first, count)])?;
            let size = (element_count(&rows.form.shape) as usize).saturating_mul(struct_size);
            rows.read_records(&members, struct_size, room(dst, size)?)
        })
    }
}

/// Fills `count` rows from row `first` on from the structs at `src`, each `struct_size` bytes.
/// Use it for any struct with padding, since records are packed.
///
/// The rows go into the array's own buffer, which is made as by `asdf_ndarray_data_alloc` if it has
/// no data yet. An array that was read from a file, borrowed or set is refused. Fields that `members`
/// does not name stay as they are. A string ends at its first NUL, and is refused if it does not fit.
/// A number that does not fit is clamped, and the result is `ASDF_NDARRAY_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_write_records(
    ndarray: Option<&mut asdf_ndarray_t>,
    first: u64,
    count: u64,
    members: *const asdfx_member_t,
    member_count: usize,
    struct_size: usize,
    src: *const c_void,
) -> asdf_ndarray_err_t {
    // SAFETY: the struct's pointers and `members` are null or valid, and `src` has that many structs
    // outside the array's buffer. The buffer has all rows, and no other call uses the array.
    reported(None, || unsafe {
        let ndarray = ndarray.ok_or_else(|| null_argument("ndarray"))?;
        let (form, members) = (ndarray.form()?, members_of(members, member_count)?);
        let has_other_data = match ndarray.reserved() {
            Reserved::Owner(private) => private.buffer.is_none(),
            Reserved::Ticket(number, _) => number > 0,
        };
        if has_other_data {
            return Err(invalid("the array's data is not its own: call asdf_ndarray_data_alloc"));
        }
        if form.offset > 0 || !form.layout().is_packed() {
            return Err(invalid("records are written to an array with no offset and no strides"));
        }
        let (&rows, within) = form.shape.split_first().unwrap_or((&1, &[]));
        if first.checked_add(count).is_none_or(|end| end > rows) {
            let cause = format_args!("{count} rows from {first} on leave the array's {rows}");
            return Err(ErrorKind::OutOfBounds.because(cause));
        }
        let buffer = own_buffer(ndarray)?;
        let start = buffer.as_ref().map_or(std::ptr::null_mut(), |it| it.memory.pointer::<u8>());
        let (each, size) = (element_count(within), form.datatype.size());
        let out = start.wrapping_add((first * each * size) as usize).cast();
        let structs = bytes("src", src, ((count * each) as usize).saturating_mul(struct_size))?;
        form.pack_records(
            &members,
            struct_size,
            structs,
            room(out, (count * each * size) as usize)?,
        )
    })
}
