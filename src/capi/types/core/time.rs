//! The types of `asdf/core/time.h`.

use std::ffi::c_char;

use libc::{timespec, tm};

use crate::capi::types::Unchecked;

/// How the text of a time is to be read. The names are astropy's.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
#[allow(missing_docs)]
pub enum asdf_time_format_t {
    ASDF_TIME_FORMAT_ISO = 0,
    ASDF_TIME_FORMAT_YDAY = 1,
    ASDF_TIME_FORMAT_BYEAR = 2,
    ASDF_TIME_FORMAT_JYEAR = 3,
    ASDF_TIME_FORMAT_DECIMALYEAR = 4,
    ASDF_TIME_FORMAT_JD = 5,
    ASDF_TIME_FORMAT_MJD = 6,
    ASDF_TIME_FORMAT_GPS = 7,
    ASDF_TIME_FORMAT_UNIX = 8,
    ASDF_TIME_FORMAT_UTIME = 9,
    ASDF_TIME_FORMAT_TAI_SECONDS = 10,
    ASDF_TIME_FORMAT_CXCSEC = 11,
    ASDF_TIME_FORMAT_GALEXSEC = 12,
    ASDF_TIME_FORMAT_UNIX_TAI = 13,
    ASDF_TIME_FORMAT_RESERVED1 = 14,
    ASDF_TIME_FORMAT_BYEAR_STR = 15,
    ASDF_TIME_FORMAT_DATETIME = 16,
    ASDF_TIME_FORMAT_FITS = 17,
    ASDF_TIME_FORMAT_ISOT = 18,
    ASDF_TIME_FORMAT_JYEAR_STR = 19,
    ASDF_TIME_FORMAT_PLOT_DATE = 20,
    ASDF_TIME_FORMAT_YMDHMS = 21,
    ASDF_TIME_FORMAT_DATETIME64 = 22,
}

/// The time scale that a time is counted in.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
#[allow(missing_docs)]
pub enum asdf_time_scale_t {
    ASDF_TIME_SCALE_UTC = 0,
    ASDF_TIME_SCALE_TAI = 1,
    ASDF_TIME_SCALE_TCB = 2,
    ASDF_TIME_SCALE_TCG = 3,
    ASDF_TIME_SCALE_TDB = 4,
    ASDF_TIME_SCALE_TT = 5,
    ASDF_TIME_SCALE_UT1 = 6,
}

/// Where on Earth a time was measured. All zeros means nowhere in particular.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct asdf_time_location_t {
    /// Degrees east.
    pub longitude: f64,
    /// Degrees north.
    pub latitude: f64,
    /// Metres above the reference ellipsoid.
    pub height: f64,
}

/// The calendar reading of a time in its own scale, without leap seconds.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct asdf_time_info_t {
    /// Seconds and nanoseconds since the start of 1970.
    pub ts: timespec,
    /// The same instant as a date and a time of day.
    pub tm: tm,
}

impl Default for asdf_time_info_t {
    fn default() -> Self {
        // SAFETY: both structs hold only integers and a raw pointer, for which zero is valid.
        unsafe { std::mem::zeroed() }
    }
}

/// An instant.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct asdf_time_t {
    /// The text of the time, as the file has it.
    pub value: *mut c_char,
    /// Derived from the other fields by a read or by `asdf_time_parse`; never written.
    pub info: asdf_time_info_t,
    /// How to read `value`.
    pub format: Unchecked<asdf_time_format_t>,
    /// The scale of `value`.
    pub scale: Unchecked<asdf_time_scale_t>,
    /// Where it was measured.
    pub location: asdf_time_location_t,
}
