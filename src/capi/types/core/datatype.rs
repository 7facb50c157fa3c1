//! The types of `asdf/core/datatype.h`.

use std::ffi::c_char;

use crate::capi::types::Unchecked;

/// The kind of an array element.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
#[allow(missing_docs)]
pub enum asdf_scalar_datatype_t {
    ASDF_DATATYPE_UNKNOWN = 0,
    ASDF_DATATYPE_INT8 = 1,
    ASDF_DATATYPE_UINT8 = 2,
    ASDF_DATATYPE_INT16 = 3,
    ASDF_DATATYPE_UINT16 = 4,
    ASDF_DATATYPE_INT32 = 5,
    ASDF_DATATYPE_UINT32 = 6,
    ASDF_DATATYPE_INT64 = 7,
    ASDF_DATATYPE_UINT64 = 8,
    ASDF_DATATYPE_FLOAT16 = 9,
    ASDF_DATATYPE_FLOAT32 = 10,
    ASDF_DATATYPE_FLOAT64 = 11,
    ASDF_DATATYPE_COMPLEX64 = 12,
    ASDF_DATATYPE_COMPLEX128 = 13,
    ASDF_DATATYPE_BOOL8 = 14,
    ASDF_DATATYPE_ASCII = 15,
    ASDF_DATATYPE_UCS4 = 16,
    ASDF_DATATYPE_STRUCTURED = 17,
}

/// The order of the bytes in a stored number.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdf_byteorder_t {
    /// Not a byte order.
    ASDF_BYTEORDER_INVALID = -1,
    /// None was chosen, which comes to little-endian.
    ASDF_BYTEORDER_DEFAULT = 0,
    /// Most significant byte first; the character `>`.
    ASDF_BYTEORDER_BIG = 62,
    /// Least significant byte first; the character `<`.
    ASDF_BYTEORDER_LITTLE = 60,
}

/// The type of an array element, or of one field of a record.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_datatype_t {
    /// Its kind.
    pub r#type: Unchecked<asdf_scalar_datatype_t>,
    /// Its size in bytes. Set it for strings (four bytes to a UCS-4 character); for other kinds
    /// `asdf_datatype_size` fills it in.
    pub size: u64,
    /// The name of a field, or NULL.
    pub name: *const c_char,
    /// The byte order of a field.
    pub byteorder: Unchecked<asdf_byteorder_t>,
    /// The number of axes of a field that is itself an array, or 0.
    pub ndim: u32,
    /// The length of each of those axes.
    pub shape: *const u64,
    /// The number of fields of a record, or 0.
    pub nfields: u32,
    /// Those fields, in stored order.
    pub fields: *const asdf_datatype_t,
}
