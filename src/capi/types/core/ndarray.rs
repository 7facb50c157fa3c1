//! The types of `asdf/core/ndarray.h`.

use std::ffi::c_void;

use crate::capi::types::{Unchecked, asdf_byteorder_t, asdf_datatype_t};

/// The result of reading from an array.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdf_ndarray_err_t {
    /// Success.
    ASDF_NDARRAY_OK = 0,
    /// The tile leaves the array, or the array leaves its block.
    ASDF_NDARRAY_ERR_OUT_OF_BOUNDS = 1,
    /// Memory could not be had.
    ASDF_NDARRAY_ERR_OOM = 2,
    /// An argument is unusable, or the data cannot be read.
    ASDF_NDARRAY_ERR_INVAL = 3,
    /// Some elements did not fit and were clamped. The output is complete, and yours to free.
    ASDF_NDARRAY_ERR_OVERFLOW = 4,
    /// There is no conversion between the two types.
    ASDF_NDARRAY_ERR_CONVERSION = 5,
}

/// An array. Each read uses the fields as they then stand. To write a new array, start from a
/// zeroed struct.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_ndarray_t {
    /// The number of the block that holds the data.
    pub source: usize,
    /// The number of axes.
    pub ndim: u32,
    /// The length of each axis, outermost first.
    pub shape: *const u64,
    /// The type of an element.
    pub datatype: asdf_datatype_t,
    /// The byte order of the stored elements.
    pub byteorder: Unchecked<asdf_byteorder_t>,
    /// The bytes from the start of the decompressed block to the first element.
    pub offset: u64,
    /// The bytes from one element to the next along each axis, or NULL for packed row-major order.
    pub strides: *const i64,
    /// The link to the data. It belongs to the library; start it as NULL.
    pub _reserved: *mut c_void,
}
