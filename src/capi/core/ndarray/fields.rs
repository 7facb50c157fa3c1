//! The public fields of an array, as the core's types. Callers change them between calls.

use super::private::Private;
use crate::capi::core::datatype::{byteorder_of, known_byteorder};
use crate::capi::ffi::guard;
use crate::capi::heap::duplicate;
use crate::capi::pointers::slice;
use crate::capi::types::asdf_ndarray_t;
use crate::ndarray::{Array, ByteOrder, Datatype, Form, Layout, Mask, element_count};
use crate::schema::datatype::check_dimensions;
use crate::{ErrorKind, Result};

/// The unsafe methods all need the struct's pointers to be null or valid.
impl asdf_ndarray_t {
    /// With no axes, a `shape` that is not NULL means one element, and NULL means none.
    #[inline]
    pub(super) fn is_shapeless(&self) -> bool {
        self.ndim == 0 && self.shape.is_null()
    }

    #[inline(always)]
    pub(crate) unsafe fn shape(&self) -> Result<&[u64]> {
        check_dimensions(self.ndim as usize)?;
        let shape = if self.is_shapeless() {
            Some(&[0][..])
        } else {
            // SAFETY: the caller vouches for the pointer and its count.

            unsafe { slice(self.shape, self.ndim as usize) }
        };
        shape.ok_or_else(|| ErrorKind::InvalidArgument.because("the array's shape is NULL"))
    }

    #[inline]
    pub(super) fn order(&self) -> Result<ByteOrder> {
        byteorder_of(self.byteorder, ByteOrder::Little)
    }

    #[inline(always)]
    pub(super) fn known_order(&self) -> Option<ByteOrder> {
        known_byteorder(self.byteorder, ByteOrder::Little)
    }

    #[inline(always)]
    pub(super) unsafe fn layout(&self, datatype: &Datatype) -> Result<Layout<'_>> {
        // SAFETY: the caller's promise is the one needed.
        unsafe { Ok(self.layout_of(self.shape()?, datatype.size())) }
    }

    #[inline(always)]
    pub(super) unsafe fn layout_of<'a>(&'a self, shape: &'a [u64], item_size: u64) -> Layout<'a> {
        // SAFETY: the caller vouches for the pointer and its count.
        let strides = unsafe { slice(self.strides, self.ndim as usize) };
        Layout {
            shape,
            strides: strides.filter(|strides| !strides.is_empty()),
            offset: self.offset,
            item_size,
        }
    }

    pub(crate) unsafe fn form(&self) -> Result<Form> {
        let byteorder = self.order()?;
        // SAFETY: the caller's promise is the one needed.
        let datatype = unsafe { self.datatype.to_datatype(byteorder) }?;
        // SAFETY: as above.
        let Layout { shape, strides, offset, .. } = unsafe { self.layout(&datatype) }?;
        Ok(Form {
            datatype,
            byteorder,
            shape: shape.into(),
            strides: strides.map(Into::into),
            offset,
        })
    }

    /// The array that the struct now describes over the bytes of `private`.
    pub(crate) unsafe fn to_array(self, private: &Private) -> Result<Array> {
        // SAFETY: the caller's promise is the one needed.
        let (form, read) = (unsafe { self.form() }?, &private.array);
        // A mask belongs to the elements that it was stored with.
        let place =
            |form: &Form| (form.shape.clone(), form.layout().explicit_strides(), form.offset);
        let mask = read
            .mask
            .clone()
            .filter(|mask| matches!(mask, Mask::Equal(_)) || place(&form) == place(&read.form));
        Ok(Array { form, mask, ..read.clone() })
    }

    /// Fills a zeroed struct from an array, which it then owns.
    pub(crate) fn describe(&mut self, private: Private) -> Result<()> {
        self.source = private.origin.as_ref().and_then(|origin| origin.block_number).unwrap_or(0);
        let Form { datatype, byteorder, shape, strides, offset } = &private.array.form;
        (self.byteorder, self.offset) = ((*byteorder).into(), *offset);
        (self.shape, self.ndim) = (duplicate(shape)?, shape.len() as u32);
        if let Some(strides) = strides {
            self.strides = duplicate(strides)?;
        }
        self.datatype.describe(datatype, *byteorder)?;
        self._reserved = private.into_word();
        Ok(())
    }

    pub(super) unsafe fn packed_size(&self) -> u64 {
        // SAFETY: the caller's promise is the one needed.
        unsafe { self.shape().map_or(0, element_count).saturating_mul(self.datatype.measure(0)) }
    }
}

/// The number of elements, saturating at `UINT64_MAX`. With `ndim` 0 it is 0 if `shape` is NULL,
/// and otherwise 1, as for an array read with `shape: []`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_size(ndarray: Option<&asdf_ndarray_t>) -> u64 {
    // SAFETY: C vouches for its array.
    guard(|| ndarray.and_then(|ndarray| unsafe { ndarray.shape() }.ok()).map_or(0, element_count))
}

/// The size in bytes of all elements when packed, saturating at `UINT64_MAX`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_nbytes(ndarray: Option<&asdf_ndarray_t>) -> u64 {
    // SAFETY: C vouches for its array.
    guard(|| ndarray.map_or(0, |ndarray| unsafe { ndarray.packed_size() }))
}
