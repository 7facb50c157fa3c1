//! Stamps at sky positions, and tiles that may leave their array.

use std::ffi::{c_char, c_void};

use super::arrays::{bytes, reported_strictly, with_array};
use crate::angle::Angle;
use crate::capi::core::ndarray::read::{deliver, invalid, target};
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Out, Ref, Text, null_argument, put, slice};
use crate::capi::types::asdf_ndarray_err_t::*;
use crate::capi::types::*;
use crate::cutout::{Cutter, Image};
use crate::ndarray::{Fit, Number, element_count};
use crate::{ErrorKind, Result};

/// A stamp to cut, and the pixels that it got.
#[repr(C)]
pub struct asdfx_stamp_t {
    /// The file to write.
    pub path: *const c_char,
    /// The right ascension in degrees.
    pub ra: f64,
    /// The declination in degrees.
    pub dec: f64,
    /// The columns that are wanted. Receives how many are on the image, or 0.
    pub width: u64,
    /// The same for the rows.
    pub height: u64,
    /// Receives the image's column at which the stamp starts, counted from 0.
    pub x: u64,
    /// Receives its row.
    pub y: u64,
}

/// # Safety
/// Each `path` is null or a terminated string.
unsafe fn cut(
    file: &asdf_file_t,
    [image, wcs]: [Text; 2],
    stamps: &mut [asdfx_stamp_t],
) -> Result<()> {
    if [image, wcs].iter().any(|path| path.bytes().is_some() && path.str().is_none()) {
        return Err(invalid("a path in the tree is not UTF-8"));
    }
    let cutter = Cutter::new(Image::find(file.file()?, image.str(), wcs.str())?)?;
    let (mut found, mut outside) = (Vec::new(), None);
    for stamp in stamps {
        // SAFETY: the caller's promise is the one needed.
        let path = unsafe { Text::new(stamp.path) }.path().ok_or_else(|| null_argument("path"))?;
        let window = match cutter.window([stamp.ra, stamp.dec], [stamp.width, stamp.height]) {
            Err(error) if error.kind() == ErrorKind::OutOfBounds => {
                outside.get_or_insert(error);
                None
            }
            window => Some(window?),
        };
        [[stamp.x, stamp.y], [stamp.width, stamp.height]] =
            window.map_or([[0; 2]; 2], |window| [window.origin, window.size]);
        found.extend(window.map(|window| (window, path)));
    }
    // Only a position may pass for being outside.
    cutter.save(&found, &|_, _| {}).map_err(|error| match error.kind() {
        ErrorKind::OutOfBounds => ErrorKind::Truncated.because(error),
        _ => error,
    })?;
    outside.map_or(Ok(()), Err)
}

/// Writes `count` stamps of the file's image, and fetches the bytes that they share once.
///
/// A stamp has every array of the image's shape, cut around the pixel nearest to its position and
/// trimmed at the edges, with the metadata and a WCS that fits. `image` and `wcs` are paths in the
/// tree, or NULL to have them found. `ASDF_NDARRAY_ERR_OUT_OF_BOUNDS` means that some stamps are
/// outside the image and have a `width` of 0; the others are written. `asdf_error(file)` has the
/// cause of any failure. Threads may share the file.
///
/// # Safety
/// `stamps` has `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_cutouts(
    file: Ref<asdf_file_t>,
    image: Text,
    wcs: Text,
    stamps: *mut asdfx_stamp_t,
    count: usize,
) -> asdf_ndarray_err_t {
    let Some(file) = required(file, "file") else { return ASDF_NDARRAY_ERR_INVAL };
    reported_strictly(file, || {
        // SAFETY: the pointer is not null, and the caller vouches for the items and their paths.
        let outcome = unsafe {
            match (stamps.is_null(), count) {
                (_, 0) => cut(file, [image, wcs], &mut []),
                (true, _) => Err(null_argument("stamps")),
                _ => cut(file, [image, wcs], std::slice::from_raw_parts_mut(stamps, count)),
            }
        };
        outcome.map(|()| Fit::InRange)
    })
}

/// Writes one square stamp to `path`, as `asdfx_cutouts` does.
///
/// # Safety
/// `path` is a terminated string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_cutout(
    file: Ref<asdf_file_t>,
    path: *const c_char,
    ra: f64,
    dec: f64,
    size: u64,
) -> asdf_ndarray_err_t {
    let mut stamp = asdfx_stamp_t { path, ra, dec, width: size, height: size, x: 0, y: 0 };
    // SAFETY: there is one item, and the caller vouches for its path.
    unsafe { asdfx_cutouts(file, Text::NULL, Text::NULL, &mut stamp, 1) }
}

/// Reads a right ascension, or else a declination, as degrees. `text` is degrees, or sexagesimal
/// as in `17:59:55.2` and `-28d30m`. Gives false if it is neither; `asdf_error(NULL)` says why.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_parse_angle(text: Text, is_ra: bool, degrees: Out<f64>) -> bool {
    guard(|| {
        let angle = if is_ra { Angle::RightAscension } else { Angle::Latitude };
        let text = text.str().ok_or_else(|| invalid("the angle is NULL or not UTF-8"));
        (text.and_then(|text| angle.parse(text)).map(|value| put(degrees, value)))
            .inspect_err(|error| asdf_file_t::diagnostics_of(None).record(error))
            .is_ok()
    })
}

/// As `asdf_ndarray_read_tile_ndim`, but the tile may lie partly or wholly outside the array, and
/// `origin` may be negative. Elements outside it, and masked ones, get the `dst_t` element at `fill`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_read_tile_filled(
    ndarray: Ref<asdf_ndarray_t>,
    origin: *const i64,
    shape: *const u64,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    fill: *const c_void,
    dst: Option<&mut *mut c_void>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array, a value for each axis, its element and its buffer.
    unsafe {
        with_array(ndarray, |array, _| {
            let (to, axes) = (target(ndarray, dst_t)?, array.form.shape.len());
            let origin = slice(origin, axes).ok_or_else(|| null_argument("origin"))?;
            let shape = slice(shape, axes).ok_or_else(|| null_argument("shape"))?;
            let fill =
                bytes("fill", fill, to.map_or(array.form.datatype.size() as usize, Number::size))?;
            let size = isize::try_from(element_count(shape).saturating_mul(fill.len() as u64))
                .map_err(|_| ErrorKind::OutOfMemory.because("the tile is too large"))?;
            deliver(size as usize, dst, |out| array.read_padded_into(origin, shape, to, fill, out))
        })
    }
}
