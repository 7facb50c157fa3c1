//! Reads records into the caller's own structs.

use std::ffi::{c_char, c_void};

use super::arrays::{room, with_array};
use crate::Result;
use crate::capi::core::ndarray::read::target;
use crate::capi::pointers::{Ref, Text, null_argument, slice};
use crate::capi::types::*;
use crate::ndarray::{Member, Slice, element_count};

/// Where one field of a record goes in the caller's struct. `ASDFX_MEMBER` fills one in.
#[repr(C)]
pub struct asdfx_member_t {
    /// The field's name; `outer/inner` for a field of a field.
    pub name: *const c_char,
    /// The numeric type to convert to, or `ASDF_DATATYPE_SOURCE` for the field's own.
    pub r#type: Unchecked<asdf_scalar_datatype_t>,
    /// The member's `offsetof`.
    pub offset: usize,
    /// The member's `sizeof`, which must be what the field comes to. One for a single string may
    /// be larger, and is filled up with zeros.
    pub size: usize,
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
        let convert = |&asdfx_member_t { name, r#type, offset, size }| {
            let name = Text::new(name).str().ok_or_else(|| null_argument("a member's name"))?;
            Ok(Member { name, number: target(None, r#type)?, offset, size })
        };
        with_array(ndarray, |mut array, _| {
            let members = slice(members, member_count).ok_or_else(|| null_argument("members"))?;
            let members = members.iter().map(convert).collect::<Result<Vec<_>>>()?;
            array.mask = None;
            let array = if array.form.shape.is_empty() { array.reshape(&[1])? } else { array };
            let rows = array.slice(&[Slice::run(first, count)])?;
            let size = (element_count(&rows.form.shape) as usize).saturating_mul(struct_size);
            rows.read_records(&members, struct_size, room(dst, size)?)
        })
    }
}
