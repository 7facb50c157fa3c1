//! Views of an array, and the two orders of its elements.

use std::ffi::c_void;

use super::arrays::{derive, reported, with_array};
use crate::Result;
use crate::capi::core::ndarray::read::{deliver, invalid, per_axis, target};
use crate::capi::pointers::{Out, Ref, Text, null_argument, slice};
use crate::capi::types::*;
use crate::ndarray::{Array, Fit, Order, Slice};

/// The indices `start`, `start + step` and so on along one axis.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct asdfx_slice_t {
    /// The first index.
    pub start: u64,
    /// The number of indices.
    pub count: u64,
    /// The distance between them; negative to go backwards, never 0.
    pub step: i64,
}

/// The order in which elements are counted.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum asdfx_order_t {
    /// The last axis is the fastest, as in C and numpy.
    ASDFX_ROW_MAJOR = 0,
    /// The first axis is the fastest, as in Fortran and Julia.
    ASDFX_COLUMN_MAJOR = 1,
}

fn order_of(order: Unchecked<asdfx_order_t>) -> Result<Order> {
    let order = order.get().ok_or_else(|| invalid("the order is unknown"))?;
    Ok(if order == asdfx_order_t::ASDFX_ROW_MAJOR { Order::RowMajor } else { Order::ColumnMajor })
}

/// Makes the view that takes one of the `count` slices of each leading axis, and all of the others.
///
/// A view shares the array's data and follows its mask. The caller releases `*out` with
/// `asdf_ndarray_destroy`, before or after the array. After a failure `*out` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_slice(
    ndarray: Ref<asdf_ndarray_t>,
    slices: *const asdfx_slice_t,
    count: u32,
    out: Out<*mut asdf_ndarray_t>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array and its list.
    unsafe {
        derive(ndarray, out, |array| {
            let slices =
                slice(slices, count as usize).ok_or_else(|| null_argument("slices"))?.iter();
            let slices =
                slices.map(|&asdfx_slice_t { start, count, step }| Slice { start, count, step });
            array.slice(&slices.collect::<Vec<_>>())
        })
    }
}

/// As `asdfx_ndarray_slice`, for the view whose axis `n` is the array's `axes[n]`. A NULL `axes`
/// reverses them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_transpose(
    ndarray: Ref<asdf_ndarray_t>,
    axes: *const u32,
    out: Out<*mut asdf_ndarray_t>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array and its list.
    unsafe {
        derive(ndarray, out, |array| match slice(axes, array.form.shape.len()) {
            Some(axes) => {
                array.transpose(&axes.iter().map(|&axis| axis as usize).collect::<Vec<_>>())
            }
            None => array.reversed_axes(),
        })
    }
}

/// As `asdfx_ndarray_slice`, for the same elements in row-major order under another shape. The
/// result is `ASDF_NDARRAY_ERR_INVAL` if that would take a copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_reshape(
    ndarray: Ref<asdf_ndarray_t>,
    shape: *const u64,
    ndim: u32,
    out: Out<*mut asdf_ndarray_t>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array and its list.
    unsafe {
        derive(ndarray, out, |array| {
            array.reshape(slice(shape, ndim as usize).ok_or_else(|| null_argument("shape"))?)
        })
    }
}

/// As `asdfx_ndarray_slice`, for one field of each record. Its own axes follow the array's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_field(
    ndarray: Ref<asdf_ndarray_t>,
    name: Text,
    out: Out<*mut asdf_ndarray_t>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array.
    unsafe { derive(ndarray, out, |array| array.field(name.named("name")?)) }
}

/// As `asdfx_ndarray_field`, by the field's place among `datatype.fields`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_field_at(
    ndarray: Ref<asdf_ndarray_t>,
    index: u32,
    out: Out<*mut asdf_ndarray_t>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array.
    unsafe { derive(ndarray, out, |array| array.field_at(index as usize)) }
}

/// Gives the number of elements that come, in `order`, before the one at `indices`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_position(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    order: Unchecked<asdfx_order_t>,
    position: Out<u64>,
) -> asdf_ndarray_err_t {
    reported(None, || {
        // SAFETY: C vouches for its array and its list.
        let (shape, indices) = unsafe {
            (ndarray.ok_or_else(|| null_argument("ndarray"))?.shape()?, per_axis(ndarray, indices)?)
        };
        position
            .ok_or_else(|| null_argument("position"))?
            .write(order_of(order)?.position(shape, indices)?);
        Ok(Fit::InRange)
    })
}

/// The reverse of `asdfx_ndarray_position`. `indices` has room for `ndim` values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_indices(
    ndarray: Ref<asdf_ndarray_t>,
    position: u64,
    order: Unchecked<asdfx_order_t>,
    indices: *mut u64,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array, and for room for an index on each axis.
    reported(None, || unsafe {
        let found = order_of(order)?
            .indices(ndarray.ok_or_else(|| null_argument("ndarray"))?.shape()?, position)?;
        per_axis(ndarray, indices)?;
        indices.copy_from(found.as_ptr(), found.len());
        Ok(Fit::InRange)
    })
}

/// As `asdf_ndarray_read_tile_ndim`, but the first axis is the fastest in `*dst`. `origin` and
/// `shape` list the axes in the array's own order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_read_tile_column_major(
    ndarray: Ref<asdf_ndarray_t>,
    origin: *const u64,
    shape: *const u64,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: Option<&mut *mut c_void>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array, its lists and its buffer.
    unsafe {
        with_array(ndarray, |array, _| {
            let axes = per_axis(ndarray, origin)?.iter().zip(per_axis(ndarray, shape)?);
            let slices: Vec<_> = axes.map(|(&start, &count)| Slice::run(start, count)).collect();
            let tile = Array { mask: None, ..array }.slice(&slices)?.reversed_axes()?;
            let read = tile.reader()?.all(target(ndarray, dst_t)?)?;
            deliver(read.size(), dst, |out| read.fill(out))
        })
    }
}
