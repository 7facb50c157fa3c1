//! Reading an array's elements, whole, by tile or one at a time.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use half::f16;
use smallvec::{SmallVec, smallvec};

use super::private::{Private, Reserved};
use crate::block::Block;
use crate::capi::core::datatype::{number_of, scalar_type_of};
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::heap::Malloced;
use crate::capi::pointers::{Out, Ref, null_argument, put, slice};
use crate::capi::types::asdf_ndarray_err_t::*;
use crate::capi::types::asdf_scalar_datatype_t::ASDF_DATATYPE_UNKNOWN;
use crate::capi::types::*;
use crate::ndarray::{Datatype, Element, Fit, Number, Reader, TileRead};
use crate::storage::Source;
use crate::{Error, ErrorKind, Result};

#[cold]
pub(crate) fn invalid(cause: &str) -> Error {
    ErrorKind::InvalidArgument.because(cause)
}

/// Runs `work` on the array that the struct now describes, and gives its status.
///
/// # Safety
/// The struct's pointers are null or valid.
#[inline(always)]
pub(crate) unsafe fn with_reader(
    ndarray: Ref<asdf_ndarray_t>,
    work: impl FnOnce(Reader<'_>) -> Result<Fit>,
) -> asdf_ndarray_err_t {
    static NO_BYTES: LazyLock<Block> = LazyLock::new(|| Block::new(Source::default()));
    let Some(ndarray) = required(ndarray, "ndarray") else { return ASDF_NDARRAY_ERR_INVAL };
    // SAFETY: the caller's promise is the one needed.
    guard(|| unsafe {
        ndarray.with_private(|private| {
            let read = || {
                let byteorder = ndarray.order()?;
                let datatype = &ndarray.datatype.to_datatype(byteorder)?;
                let block = match private {
                    Some(private) => private.array.block.as_deref().map_err(Error::clone)?,
                    None => &NO_BYTES,
                };
                work(Reader { datatype, byteorder, layout: ndarray.layout(datatype)?, block })
            };
            read().map_or_else(|error| failure(&error, private), Into::into)
        })
    })
}

/// The status of a failed read. Its reason is kept, and logged unless the status says as much.
#[cold]
pub(crate) fn failure(error: &Error, private: Option<&Private>) -> asdf_ndarray_err_t {
    let diagnostics = asdf_file_t::diagnostics_of(private.and_then(Private::file));
    match error.kind() {
        ErrorKind::InvalidArgument | ErrorKind::OverLimit => {
            diagnostics.record(error);
            ASDF_NDARRAY_ERR_INVAL
        }
        ErrorKind::Conversion => {
            diagnostics.note(error);
            ASDF_NDARRAY_ERR_CONVERSION
        }
        ErrorKind::OutOfMemory => {
            diagnostics.note(error);
            ASDF_NDARRAY_ERR_OOM
        }
        ErrorKind::OutOfBounds => {
            match private.map(|private| private.array.reader()?.check()) {
                Some(Err(overrun)) => diagnostics.record(&ErrorKind::Truncated.because(overrun)),
                _ => diagnostics.note(error),
            }
            ASDF_NDARRAY_ERR_OUT_OF_BOUNDS
        }
        _ => {
            diagnostics.record(error);
            ASDF_NDARRAY_ERR_OUT_OF_BOUNDS
        }
    }
}

/// The type to convert to; `None` for the array's own.
#[inline]
pub(crate) fn target(
    ndarray: Ref<asdf_ndarray_t>,
    wanted: Unchecked<asdf_scalar_datatype_t>,
) -> Result<Option<Number>> {
    if wanted == ASDF_DATATYPE_UNKNOWN.into()
        || ndarray.is_some_and(|ndarray| ndarray.datatype.r#type == wanted)
    {
        return Ok(None);
    }
    number_of(wanted).map(Some).ok_or_else(|| invalid("elements convert only to numbers"))
}

/// Has `fill` write `size` bytes to `*dst`, or to a new buffer if that is null.
///
/// # Safety
/// `*dst` is null or has room for them.
#[inline]
pub(crate) unsafe fn deliver(
    size: usize,
    dst: Option<&mut *mut c_void>,
    fill: impl FnOnce(&mut [u8]) -> Result<Fit>,
) -> Result<Fit> {
    let dst = dst.ok_or_else(|| invalid("dst is NULL"))?;
    if !dst.is_null() {
        // SAFETY: the caller vouches for the room, which is only written.
        return fill(unsafe { std::slice::from_raw_parts_mut(dst.cast(), size) });
    }
    let mut buffer = Malloced::new(size)?;
    let fit = fill(buffer.as_mut())?;
    *dst = buffer.hand_over();
    Ok(fit)
}

/// Reads the tile that `plan` describes into `*dst`.
///
/// # Safety
/// As for [`with_reader`] and [`deliver`].
#[inline(always)]
unsafe fn read(
    ndarray: Ref<asdf_ndarray_t>,
    wanted: Unchecked<asdf_scalar_datatype_t>,
    dst: Option<&mut *mut c_void>,
    plan: impl for<'a> FnOnce(Reader<'a>, Option<Number>) -> Result<TileRead<'a>>,
) -> asdf_ndarray_err_t {
    // SAFETY: the caller's promises are the ones needed.
    unsafe {
        with_reader(ndarray, |reader| {
            if dst.is_none() {
                return Err(null_argument("dst"));
            }
            // By reference: moving the plan costs a tenth of a small tile's time.
            let tile = &plan(reader, target(ndarray, wanted)?);
            let tile = tile.as_ref().map_err(Error::clone)?;
            deliver(tile.size(), dst, |out| tile.fill(out))
        })
    }
}

/// One value for each axis of the array.
///
/// # Safety
/// `values` is null or has that many.
#[inline]
pub(crate) unsafe fn per_axis<'a>(
    ndarray: Ref<asdf_ndarray_t>,
    values: *const u64,
) -> Result<&'a [u64]> {
    let values =
        ndarray.filter(|_| !values.is_null()).and_then(|ndarray| match ndarray.is_shapeless() {
            true => Some(&[0][..]),
            // SAFETY: the caller vouches for the count.
            false => unsafe { slice(values, ndarray.ndim as usize) },
        });
    values.ok_or_else(|| invalid("a list of indices is NULL"))
}

/// Reads all elements: packed, in row-major order and the host's byte order, as `dst_t`.
///
/// `ASDF_DATATYPE_SOURCE` keeps the array's own type, whatever it is. Masks are not applied. If
/// `*dst` is NULL it receives a buffer that the caller frees; otherwise it must have room.
///
/// `ASDF_NDARRAY_ERR_OVERFLOW` is not a failure: all elements are delivered, and those out of
/// range are clamped (integers) or infinite (floats). Any other error leaves `*dst` as it was. If
/// the block is missing or damaged, the result is `ASDF_NDARRAY_ERR_OUT_OF_BOUNDS` and the file's
/// error says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_all(
    ndarray: Ref<asdf_ndarray_t>,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: Option<&mut *mut c_void>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array and its buffer.
    unsafe { read(ndarray, dst_t, dst, |reader, to| reader.all(to)) }
}

/// As `asdf_ndarray_read_all`, for the tile of `shape` at `origin`; each has `ndim` values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_tile_ndim(
    ndarray: Ref<asdf_ndarray_t>,
    origin: *const u64,
    shape: *const u64,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: Option<&mut *mut c_void>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array, its lists and its buffer.
    unsafe {
        read(ndarray, dst_t, dst, |reader, to| {
            reader.tile(per_axis(ndarray, origin)?, per_axis(ndarray, shape)?, to)
        })
    }
}

/// As `asdf_ndarray_read_all`, for a rectangle: `x` runs along the last axis and `y` along the
/// one before. `plane_origin` has an index for each axis before those, or is NULL for zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_tile_2d(
    ndarray: Ref<asdf_ndarray_t>,
    x: u64,
    y: u64,
    width: u64,
    height: u64,
    plane_origin: *const u64,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: Option<&mut *mut c_void>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array, its list and its buffer.
    unsafe {
        read(ndarray, dst_t, dst, |reader, to| {
            let planes @ 1.. = reader.layout.shape.len().saturating_sub(2) else {
                return reader.tile(&[y, x], &[height, width], to);
            };
            let (mut origin, mut shape): (SmallVec<[_; 8]>, SmallVec<[_; 8]>) =
                (smallvec![0; planes], smallvec![1; planes]);
            slice(plane_origin, planes).inspect(|plane| origin.copy_from_slice(plane));
            origin.extend([y, x]);
            shape.extend([height, width]);
            reader.tile(&origin, &shape, to)
        })
    }
}

/// The indices of one element.
///
/// # Safety
/// As for [`per_axis`].
#[inline]
unsafe fn indices<'a>(ndarray: Ref<asdf_ndarray_t>, indices: *const u64) -> Result<&'a [u64]> {
    // SAFETY: the caller's promise is the one needed.
    unsafe { per_axis(ndarray.filter(|ndarray| !ndarray.is_shapeless()), indices) }
}

/// Reads the element at `indices`, as `dst_t`, into the caller's room at `dst`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_at(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    mut dst: *mut c_void,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array, its indices and its room.
    unsafe {
        read(ndarray, dst_t, (!dst.is_null()).then_some(&mut dst), |reader, to| {
            let origin = self::indices(ndarray, indices)?;
            reader.tile(origin, &[1; crate::ndarray::MAX_DIMENSIONS][..origin.len()], to)
        })
    }
}

/// # Safety
/// As for [`with_reader`] and [`per_axis`].
#[inline(always)]
unsafe fn element<T: Element>(
    ndarray: Ref<asdf_ndarray_t>,
    at: *const u64,
    err: Out<asdf_ndarray_err_t>,
) -> T {
    // SAFETY: the caller's promises are the ones needed.
    let (value, status) =
        match catch_unwind(AssertUnwindSafe(|| unsafe { element_at_hand(ndarray, at) }))
            .unwrap_or(None)
        {
            Some((value, fit)) => (value, fit.into()),
            // SAFETY: as above.
            None => unsafe { element_by_any_means(ndarray, at) },
        };
    put(err, status);
    value
}

/// The usual case, with no way to fail but to decline, so that it compiles to little.
#[inline(always)]
unsafe fn element_at_hand<T: Element>(
    ndarray: Ref<asdf_ndarray_t>,
    at: *const u64,
) -> Option<(T, Fit)> {
    let ndarray = ndarray.filter(|ndarray| {
        ndarray.datatype.ndim == 0 && !ndarray.shape.is_null() && !at.is_null()
    })?;
    let is_plain =
        ndarray.datatype.r#type == scalar_type_of(T::NUMBER) && ndarray.strides.is_null();
    // SAFETY: the caller's promises are the ones needed.
    unsafe {
        if is_plain { element_of(ndarray, T::NUMBER, at) } else { other_element(ndarray, at) }
    }
}

/// Apart, so that the case above needs few registers.
#[inline(never)]
unsafe fn other_element<T: Element>(ndarray: &asdf_ndarray_t, at: *const u64) -> Option<(T, Fit)> {
    // SAFETY: the caller's promises are the ones needed.
    unsafe { element_of(ndarray, number_of(ndarray.datatype.r#type)?, at) }
}

#[inline(always)]
unsafe fn element_of<T: Element>(
    ndarray: &asdf_ndarray_t,
    number: Number,
    at: *const u64,
) -> Option<(T, Fit)> {
    // SAFETY: the caller vouches for the word, and for `ndim` values behind each pointer.
    let (private, layout, at) = unsafe {
        let Reserved::Owner(private) = ndarray.reserved() else { return None };
        let shape = slice(ndarray.shape, ndarray.ndim as usize)?;
        (private, ndarray.layout_of(shape, number.size() as u64), slice(at, shape.len())?)
    };
    let block = private.array.block.as_deref().ok()?;
    let datatype = &ManuallyDrop::new(Datatype::Number(number));
    Reader { datatype, byteorder: ndarray.known_order()?, layout, block }.element_at_hand(at)
}

#[cold]
#[inline(never)]
unsafe fn element_by_any_means<T: Element>(
    ndarray: Ref<asdf_ndarray_t>,
    at: *const u64,
) -> (T, asdf_ndarray_err_t) {
    let mut value = T::zeroed();
    // SAFETY: the caller's promises are those of `element`.
    let status = unsafe {
        with_reader(ndarray, |reader| {
            let fit;
            (value, fit) = reader.element(indices(ndarray, at)?)?;
            Ok(fit)
        })
    };
    (value, status)
}

impl From<Fit> for asdf_ndarray_err_t {
    #[inline]
    fn from(fit: Fit) -> Self {
        if fit == Fit::InRange { ASDF_NDARRAY_OK } else { ASDF_NDARRAY_ERR_OVERFLOW }
    }
}

/// As `asdf_ndarray_read_float32_at`, as a `_Float16`. That travels in the low bits of the same
/// register as a `float`, so the header declares the true type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_float16_at(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    err: Out<asdf_ndarray_err_t>,
) -> f32 {
    // SAFETY: C vouches for its array and its indices.
    f32::from_bits(unsafe { element::<f16>(ndarray, indices, err) }.to_bits().into())
}

/// The element at `indices` as an `int8_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_int8_at(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    err: Out<asdf_ndarray_err_t>,
) -> i8 {
    // SAFETY: C vouches for its array and its indices.
    unsafe { element(ndarray, indices, err) }
}

/// The element at `indices` as an `int16_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_int16_at(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    err: Out<asdf_ndarray_err_t>,
) -> i16 {
    // SAFETY: C vouches for its array and its indices.
    unsafe { element(ndarray, indices, err) }
}

/// The element at `indices` as an `int32_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_int32_at(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    err: Out<asdf_ndarray_err_t>,
) -> i32 {
    // SAFETY: C vouches for its array and its indices.
    unsafe { element(ndarray, indices, err) }
}

/// The element at `indices` as an `int64_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_int64_at(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    err: Out<asdf_ndarray_err_t>,
) -> i64 {
    // SAFETY: C vouches for its array and its indices.
    unsafe { element(ndarray, indices, err) }
}

/// The element at `indices` as a `uint8_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_uint8_at(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    err: Out<asdf_ndarray_err_t>,
) -> u8 {
    // SAFETY: C vouches for its array and its indices.
    unsafe { element(ndarray, indices, err) }
}

/// The element at `indices` as a `uint16_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_uint16_at(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    err: Out<asdf_ndarray_err_t>,
) -> u16 {
    // SAFETY: C vouches for its array and its indices.
    unsafe { element(ndarray, indices, err) }
}

/// The element at `indices` as a `uint32_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_uint32_at(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    err: Out<asdf_ndarray_err_t>,
) -> u32 {
    // SAFETY: C vouches for its array and its indices.
    unsafe { element(ndarray, indices, err) }
}

/// The element at `indices` as a `uint64_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_uint64_at(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    err: Out<asdf_ndarray_err_t>,
) -> u64 {
    // SAFETY: C vouches for its array and its indices.
    unsafe { element(ndarray, indices, err) }
}

/// The element at `indices` as a `float`: clamped on overflow, and 0 on any other error. `err` may
/// be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_float32_at(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    err: Out<asdf_ndarray_err_t>,
) -> f32 {
    // SAFETY: C vouches for its array and its indices.
    unsafe { element(ndarray, indices, err) }
}

/// The element at `indices` as a `double`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_read_float64_at(
    ndarray: Ref<asdf_ndarray_t>,
    indices: *const u64,
    err: Out<asdf_ndarray_err_t>,
) -> f64 {
    // SAFETY: C vouches for its array and its indices.
    unsafe { element(ndarray, indices, err) }
}
