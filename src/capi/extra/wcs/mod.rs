//! World coordinates: the handle, and what it says of itself.

mod convert;

use std::ffi::{CString, c_char};
use std::ptr;

use crate::Result;
use crate::capi::core::ndarray::read::invalid;
use crate::capi::diagnostics::{c_text, recorded, required};
use crate::capi::ffi::guard;
use crate::capi::pointers::{Owned, Ref, Text, null_argument};
use crate::capi::types::*;
use crate::wcs::{Axis, AxisKind, Wcs};

/// A world coordinate system. Any number of threads may use it at once.
pub struct asdfx_wcs_t {
    pub(crate) wcs: Wcs,
    info: asdfx_wcs_info_t,
    /// What `info` points to.
    _parts: (Vec<CString>, Vec<Vec<asdfx_wcs_axis_t>>, Vec<asdfx_wcs_frame_t>, Vec<u64>),
}

/// What an axis measures.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum asdfx_wcs_kind_t {
    /// None of the others, as a pixel axis.
    ASDFX_WCS_OTHER = 0,
    /// A celestial longitude, such as right ascension.
    ASDFX_WCS_LONGITUDE = 1,
    /// A celestial latitude.
    ASDFX_WCS_LATITUDE = 2,
    /// A wavelength, frequency, energy or velocity.
    ASDFX_WCS_SPECTRAL = 3,
    /// A time.
    ASDFX_WCS_TIME = 4,
    /// A Stokes parameter.
    ASDFX_WCS_STOKES = 5,
}

/// One axis of a frame. A text is empty, not NULL, where nothing is known.
#[repr(C)]
pub struct asdfx_wcs_axis_t {
    /// Such as "lon".
    pub name: *const c_char,
    /// Such as "deg".
    pub unit: *const c_char,
    /// An IVOA content descriptor such as "pos.eq.ra", or a text that starts with "custom:".
    pub physical_type: *const c_char,
    /// astropy's name for a celestial frame, such as "icrs", or for a time scale.
    pub system: *const c_char,
    /// The equinox of a celestial frame, or the time that a time axis counts from.
    pub epoch: *const c_char,
    /// What it measures.
    pub kind: asdfx_wcs_kind_t,
}

/// A named set of axes.
#[repr(C)]
pub struct asdfx_wcs_frame_t {
    /// Such as "detector".
    pub name: *const c_char,
    /// The number of axes.
    pub naxes: u32,
    /// The axes, in the order of the coordinates.
    pub axes: *const asdfx_wcs_axis_t,
}

/// What a WCS converts between.
#[repr(C)]
pub struct asdfx_wcs_info_t {
    /// The frame of pixel coordinates. They count from 0, x first, and are whole at a pixel's centre.
    pub pixel: *const asdfx_wcs_frame_t,
    /// The frame of world coordinates.
    pub world: *const asdfx_wcs_frame_t,
    /// The number of frames.
    pub nframes: u32,
    /// All frames, in order.
    pub frames: *const asdfx_wcs_frame_t,
    /// The lowest and the highest coordinate of each pixel axis in turn; NULL if there is no box.
    pub bounding_box: *const f64,
    /// The length of each pixel axis; NULL if they are not stored.
    pub pixel_shape: *const u64,
    /// For each world axis, a bit for each pixel axis that it depends on, the first lowest.
    pub dependence: *const u64,
}

impl asdfx_wcs_t {
    pub(crate) fn new(wcs: Wcs) -> Result<Box<Self>> {
        use asdfx_wcs_kind_t::*;
        let dependence = wcs.forward(false)?.dependence();
        let mut texts = Vec::new();
        let mut text = |text: &str| {
            texts.push(c_text(text));
            texts[texts.len() - 1].as_ptr()
        };
        let (mut all_axes, mut frames) = (Vec::new(), Vec::new());
        for frame in wcs.frames() {
            let describe = |axis: &Axis| asdfx_wcs_axis_t {
                name: text(&axis.name),
                unit: text(&axis.unit),
                physical_type: text(&axis.physical_type),
                system: text(&axis.system),
                epoch: text(&axis.epoch),
                kind: match axis.kind {
                    AxisKind::Other => ASDFX_WCS_OTHER,
                    AxisKind::Longitude => ASDFX_WCS_LONGITUDE,
                    AxisKind::Latitude => ASDFX_WCS_LATITUDE,
                    AxisKind::Spectral => ASDFX_WCS_SPECTRAL,
                    AxisKind::Time => ASDFX_WCS_TIME,
                    AxisKind::Stokes => ASDFX_WCS_STOKES,
                },
            };
            let axes: Vec<_> = frame.axes.iter().map(describe).collect();
            let (name, naxes) = (text(&frame.name), axes.len() as u32);
            frames.push(asdfx_wcs_frame_t { name, naxes, axes: axes.as_ptr() });
            all_axes.push(axes);
        }
        let [pixel, world] = wcs.ends().map(|end| &raw const frames[end]);
        let info = asdfx_wcs_info_t {
            pixel,
            world,
            nframes: frames.len() as u32,
            frames: frames.as_ptr(),
            bounding_box: wcs.bounding_box().map_or(ptr::null(), |limits| limits.as_ptr().cast()),
            pixel_shape: wcs.pixel_shape().map_or(ptr::null(), <[u64]>::as_ptr),
            dependence: dependence.as_ptr(),
        };
        Ok(Box::new(Self { wcs, info, _parts: (texts, all_axes, frames, dependence) }))
    }
}

/// Compiles the gwcs at `path`, or the file's only one if `path` is NULL. Close it with
/// `asdfx_wcs_close`, before or after the file.
///
/// Gives NULL if the WCS is malformed or uses a transform that is not supported; `asdf_error(file)`
/// then names it.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_wcs_open(file: Ref<asdf_file_t>, path: Text) -> Owned<asdfx_wcs_t> {
    let open = || {
        let file = file.ok_or_else(|| null_argument("file"))?.file()?;
        asdfx_wcs_t::new(match path.bytes() {
            Some(_) => file.wcs(path.str().ok_or_else(|| invalid("the path is not UTF-8"))?)?,
            None => file.only_wcs()?,
        })
    };
    guard(|| recorded(file, open()))
}

/// Gives a WCS of its own, whose pixel frame is the one named `from` and whose world frame is `to`.
/// They may be in either order. Gives NULL if there is no such frame or no way between them.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_wcs_between(
    wcs: Option<&asdfx_wcs_t>,
    from: Text,
    to: Text,
) -> Owned<asdfx_wcs_t> {
    let between = || {
        let names = from.str().zip(to.str());
        let (from, to) = names.ok_or_else(|| invalid("a frame's name is NULL or not UTF-8"))?;
        asdfx_wcs_t::new(wcs.ok_or_else(|| null_argument("wcs"))?.wcs.between(from, to)?)
    };
    guard(|| recorded(None, between()))
}

/// Frees a WCS. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_wcs_close(wcs: Owned<asdfx_wcs_t>) {
    guard(|| drop(wcs));
}

/// Describes the WCS. The result belongs to it.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_wcs_info(wcs: Option<&asdfx_wcs_t>) -> *const asdfx_wcs_info_t {
    required(wcs, "wcs").map_or(ptr::null(), |wcs| &wcs.info)
}
