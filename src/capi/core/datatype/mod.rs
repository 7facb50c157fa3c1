//! `asdf/core/datatype.h`: the type of an array's elements.

mod convert;

use std::ffi::{CStr, c_char};
use std::ptr::null;

pub(crate) use convert::{byteorder_of, known_byteorder, number_of, scalar_type_of};
use strum::VariantArray;

use crate::Result;
use crate::capi::builtin::{self, Builtin, Deep, Descriptor};
use crate::capi::ffi::guard;
use crate::capi::heap::free;
use crate::capi::pointers::{Out, Owned, Ref, Text};
use crate::capi::types::asdf_scalar_datatype_t::*;
use crate::capi::types::*;
use crate::capi::value::store::edit_tree;
use crate::ndarray::ByteOrder;
use crate::schema;
use crate::tree::NodeId;

static DATATYPE: Descriptor = Descriptor::of::<asdf_datatype_t>(&[
    c"tag:stsci.edu:asdf/core/datatype-1.0.0".as_ptr(),
    null(),
]);

impl Builtin for asdf_datatype_t {
    const DESCRIPTOR: &'static Descriptor = &DATATYPE;

    fn deserialize(&mut self, value: &asdf_value_t) -> Result<()> {
        let datatype =
            schema::datatype::read(value.file.file()?.tree()?, value.node, ByteOrder::Little)?;
        self.describe(&datatype, ByteOrder::Little)
    }

    unsafe fn serialize(this: *const Self, file: &asdf_file_t) -> Result<NodeId> {
        // SAFETY: the caller vouches for the struct.
        let datatype =
            unsafe { (*this).to_datatype(byteorder_of((*this).byteorder, ByteOrder::Little)?) }?;
        // SAFETY: a set has the file to itself, and what is written is a copy of the struct.
        unsafe { edit_tree(file, |tree| schema::datatype::write(tree, &datatype)) }
    }
}

impl Deep for asdf_datatype_t {
    unsafe fn copy_from(&mut self, original: &Self, _: Ref<asdf_file_t>) -> Result<()> {
        // SAFETY: the caller vouches for the original.
        unsafe { self.duplicate(original, 0) }
    }

    unsafe fn deinit(&mut self) {
        // SAFETY: the caller gives up these blocks, and the fields are `nfields` of this type.
        unsafe {
            for index in 0..if self.fields.is_null() { 0 } else { self.nfields as usize } {
                (*self.fields.cast_mut().add(index)).deinit();
            }
            free(self.name);
            free(self.shape);
            free(self.fields);
        }
    }
}

const NAMES: [&CStr; 18] = [
    c"<unknown>",
    c"int8",
    c"uint8",
    c"int16",
    c"uint16",
    c"int32",
    c"uint32",
    c"int64",
    c"uint64",
    c"float16",
    c"float32",
    c"float64",
    c"complex64",
    c"complex128",
    c"bool8",
    c"ascii",
    c"ucs4",
    c"<structured>",
];

/// The numeric or boolean type with this name, such as `"float32"`; else `ASDF_DATATYPE_UNKNOWN`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_scalar_datatype_from_string(name: Text) -> asdf_scalar_datatype_t {
    let is_named = |&&variant: &&asdf_scalar_datatype_t| {
        number_of(variant.into()).is_some_and(|number| name.str() == Some(number.name()))
    };
    asdf_scalar_datatype_t::VARIANTS.iter().find(is_named).copied().unwrap_or(ASDF_DATATYPE_UNKNOWN)
}

/// The name of a type. The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_scalar_datatype_to_string(
    datatype: Unchecked<asdf_scalar_datatype_t>,
) -> *const c_char {
    NAMES[datatype.get().unwrap_or(ASDF_DATATYPE_UNKNOWN) as usize].as_ptr()
}

/// The size in bytes of one element, or of a whole field with its shape, saturating at
/// `UINT64_MAX`. If the struct's `size` is 0, the result is computed and stored there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_datatype_size(datatype: *mut asdf_datatype_t) -> u64 {
    // SAFETY: C vouches for its struct, which is written only if it lacks a size.
    guard(|| unsafe {
        let Some(&described) = datatype.as_ref() else { return 0 };
        if described.size == 0
            && let size @ 1.. = described.measure(0)
        {
            (*datatype).size = size;
        }
        (*datatype).size
    })
}

/// Whether the value at `path` is a datatype.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_datatype(file: Ref<asdf_file_t>, path: Text) -> bool {
    builtin::is_at::<asdf_datatype_t>(file, path)
}

/// Whether the value is a datatype.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_datatype(value: Ref<asdf_value_t>) -> bool {
    builtin::is::<asdf_datatype_t>(value)
}

/// Reads a datatype at `path`. The caller releases it with `asdf_datatype_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_datatype(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*mut asdf_datatype_t>,
) -> asdf_value_err_t {
    builtin::get(file, path, out)
}

/// Reads the value as a datatype. The caller releases it with `asdf_datatype_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_datatype(
    value: Ref<asdf_value_t>,
    out: Out<*mut asdf_datatype_t>,
) -> asdf_value_err_t {
    builtin::value_as(value, out)
}

/// Sets `path` to a datatype. The struct stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_set_datatype(
    file: Ref<asdf_file_t>,
    path: Text,
    obj: *const asdf_datatype_t,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::set(file, path, obj) }
}

/// As `asdf_set_datatype`, into a detached value that the caller inserts or destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_of_datatype(
    file: Ref<asdf_file_t>,
    obj: *const asdf_datatype_t,
) -> Owned<asdf_value_t> {
    // SAFETY: C vouches for its object.
    unsafe { builtin::value_of(file, obj) }
}

/// A deep copy; NULL on failure. The caller releases it with `asdf_datatype_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_datatype_copy(
    file: Ref<asdf_file_t>,
    src: *const asdf_datatype_t,
) -> *mut asdf_datatype_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy(file, src) }
}

/// Makes a deep copy in `dst`, which the caller releases with `asdf_datatype_deinit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_datatype_copy_into(
    file: Ref<asdf_file_t>,
    src: *const asdf_datatype_t,
    dst: *mut asdf_datatype_t,
) -> bool {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy_into(file, src, dst) }
}

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_datatype_array_copy(
    file: Ref<asdf_file_t>,
    src: *mut *const asdf_datatype_t,
) -> *mut *mut asdf_datatype_t {
    // SAFETY: C vouches for its list.
    unsafe { builtin::array_copy(file, src) }
}

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_datatype_deinit(obj: *mut asdf_datatype_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::deinit(obj) }
}

/// As `asdf_datatype_deinit`, and then frees the struct. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_datatype_destroy(obj: *mut asdf_datatype_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::destroy(obj) }
}
