//! Image cubes: the handle.

mod read;
mod statistics;

use std::ffi::{CString, c_char};
use std::ptr;
use std::sync::Arc;

use super::arrays::reported_strictly;
use crate::Result;
use crate::capi::core::datatype::scalar_type_of;
use crate::capi::core::ndarray::read::invalid;
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Owned, Ref, Text};
use crate::capi::types::asdf_ndarray_err_t::*;
use crate::capi::types::*;
use crate::cube::{Cube, Role};
use crate::log::{Level, printable};
use crate::ndarray::Fit;

/// An image cube of an open file. Any number of threads may read it at once.
pub struct asdfx_cube_t {
    cube: Cube,
    info: asdfx_cube_info_t,
    /// What `info` points to.
    _reason: Option<CString>,
    file: Arc<asdf_file_t>,
}

/// What a cube is, and which derived data its reads use.
#[repr(C)]
pub struct asdfx_cube_info_t {
    /// The number of axes, from 2 to 4.
    pub ndim: u32,
    /// The length of each of the `ndim` axes, outermost first.
    pub shape: [u64; 4],
    /// The type of the source's elements.
    pub datatype: Unchecked<asdf_scalar_datatype_t>,
    /// The type of a mipmap's elements: float32, or float64 if that could not hold the source's.
    pub mipmap_datatype: Unchecked<asdf_scalar_datatype_t>,
    /// The factor of the smallest mipmap that a build stores; 1 if the cube is too small for any.
    pub top_factor: u64,
    /// The number of bins in a histogram.
    pub bins: u64,
    /// Whether the source has a mask.
    pub is_masked: bool,
    /// Whether a permuted copy is in use.
    pub has_permuted: bool,
    /// Whether stored mipmaps are in use.
    pub has_mipmaps: bool,
    /// Whether stored statistics of the channels and the cube are in use.
    pub has_statistics: bool,
    /// Whether stored statistics of the Z profiles are in use.
    pub has_profile_statistics: bool,
    /// Whether stored histograms are in use.
    pub has_histograms: bool,
    /// Why the file's derived data is not used. NULL if it is, or if there is none.
    pub fallback_reason: *const c_char,
    /// Which of the `ndim` axes is Stokes, Z, Y and X; -1 for one that the cube lacks.
    pub axes: [i32; 4],
}

impl asdfx_cube_t {
    fn open(file: &asdf_file_t, path: Text, axes: Text) -> Result<Self> {
        let path = path.str().ok_or_else(|| invalid("the cube's path is NULL or not UTF-8"))?;
        let roles = axes.bytes().map(|_| axes.named("axes")?.parse()).transpose()?;
        let cube = Cube::open_as(file.file()?, path, roles)?;
        let reason = cube.fallback_reason().and_then(|reason| {
            file.diagnostics.log(Level::Warn, format_args!("{path}: reading the source: {reason}"));
            CString::new(&*printable(reason, &[])).ok()
        });
        let (parts, mut shape) = (cube.parts(), [0; 4]);
        shape[..cube.shape().len()].copy_from_slice(cube.shape());
        let info = asdfx_cube_info_t {
            ndim: cube.shape().len() as u32,
            shape,
            datatype: scalar_type_of(cube.number()),
            mipmap_datatype: scalar_type_of(cube.mipmap_number()),
            top_factor: cube.top_factor(),
            bins: cube.bins() as u64,
            is_masked: cube.is_masked(),
            has_permuted: parts.permuted,
            has_mipmaps: parts.mipmaps,
            has_statistics: parts.statistics,
            has_profile_statistics: parts.profile_statistics,
            has_histograms: parts.histograms,
            fallback_reason: reason.as_ref().map_or(ptr::null(), |reason| reason.as_ptr()),
            axes: [Role::Stokes, Role::Z, Role::Y, Role::X]
                .map(|role| cube.roles().axis(role).map_or(-1, |axis| axis as i32)),
        };
        Ok(Self { cube, info, _reason: reason, file: file.share() })
    }
}

/// Runs `work` on the cube and gives its status. The cause of a failure is recorded on the file.
fn with_cube(
    handle: Ref<asdfx_cube_t>,
    work: impl FnOnce(&Cube) -> Result<Fit>,
) -> asdf_ndarray_err_t {
    let Some(handle) = required(handle, "cube") else { return ASDF_NDARRAY_ERR_INVAL };
    reported_strictly(&handle.file, || work(&handle.cube))
}

/// Opens the array at `path` as a cube, or gives NULL. Close it with `asdfx_cube_close`.
///
/// The array has 2 to 4 axes of real numbers. They have the roles that a build was given, or else
/// those of its FITS header, or else they are the last so many of Stokes, Z, Y and X.
///
/// Derived data from `asdf cube build` is used if it
/// still matches; if not, a warning says why, and reads get the same answers from the source.
/// `asdf_error(file)` has the cause when this or any other cube call fails.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_cube_open(file: Ref<asdf_file_t>, path: Text) -> Owned<asdfx_cube_t> {
    asdfx_cube_open_as(file, path, Text::NULL)
}

/// As `asdfx_cube_open`, with the roles of the axes named outermost first, as in `"z,stokes,y,x"`.
/// NULL names none.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_cube_open_as(
    file: Ref<asdf_file_t>,
    path: Text,
    axes: Text,
) -> Owned<asdfx_cube_t> {
    guard(|| required(file, "file")?.report(asdfx_cube_t::open(file?, path, axes)).map(Box::new))
}

/// Frees a cube, before or after its file is closed. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_cube_close(cube: Owned<asdfx_cube_t>) {
    guard(|| drop(cube));
}

/// Describes the cube. The result belongs to it.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_cube_info(cube: Option<&asdfx_cube_t>) -> *const asdfx_cube_info_t {
    required(cube, "cube").map_or(ptr::null(), |cube| &cube.info)
}
