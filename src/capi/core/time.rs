//! `asdf/core/time.h`: instants.

use std::ffi::{c_char, c_int};
use std::ptr::null;

use chrono::{Datelike, NaiveDateTime, Timelike};
use strum::VariantArray;

use super::parts::{self, required_text};
use crate::capi::builtin::{self, Builtin, Deep, Descriptor};
use crate::capi::diagnostics::{Diagnostics, required};
use crate::capi::ffi::guard;
use crate::capi::heap::{Malloced, duplicate_c_text, free};
use crate::capi::pointers::{Out, Owned, Ref, Text};
use crate::capi::types::*;
use crate::capi::value::store::edit_tree;
use crate::schema::time::{Format, Location, Scale, Time};
use crate::tree::NodeId;
use crate::{ErrorKind, Result};

static DESCRIPTOR: Descriptor = Descriptor::of::<asdf_time_t>(&[
    c"tag:stsci.edu:asdf/time/time-1.4.0".as_ptr(),
    c"tag:stsci.edu:asdf/time/time-1.3.0".as_ptr(),
    c"tag:stsci.edu:asdf/time/time-1.2.0".as_ptr(),
    c"tag:stsci.edu:asdf/time/time-1.1.0".as_ptr(),
    c"tag:stsci.edu:asdf/time/time-1.0.0".as_ptr(),
    null(),
]);

/// `ASDF_TIME_TIMESTR_MAXLEN`: programs may write this much to the `value` of a time that was read.
const VALUE_ROOM: usize = 255;

fn format_of(format: Unchecked<asdf_time_format_t>) -> Option<Format> {
    Format::VARIANTS.iter().copied().find(|&known| known as c_int == format.raw())
}

fn info_of(calendar: NaiveDateTime) -> asdf_time_info_t {
    let mut info = asdf_time_info_t::default();
    let asdf_time_info_t { ts, tm } = &mut info;
    (ts.tv_sec, ts.tv_nsec) = (calendar.and_utc().timestamp() as _, calendar.nanosecond() as _);
    (tm.tm_year, tm.tm_zone) = (calendar.year() - 1900, c"GMT".as_ptr());
    [tm.tm_mon, tm.tm_mday, tm.tm_yday, tm.tm_wday] = [
        calendar.month0(),
        calendar.day(),
        calendar.ordinal0(),
        calendar.weekday().num_days_from_sunday(),
    ]
    .map(u32::cast_signed);
    [tm.tm_hour, tm.tm_min, tm.tm_sec] =
        [calendar.hour(), calendar.minute(), calendar.second()].map(u32::cast_signed);
    info
}

impl asdf_time_t {
    /// Fills a zeroed struct.
    pub(super) fn describe(&mut self, time: &Time) -> Result<()> {
        let (mut value, length) =
            (Malloced::zeroed(VALUE_ROOM)?, time.value.len().min(VALUE_ROOM - 1));
        value.as_mut()[..length].copy_from_slice(&time.value.as_bytes()[..length]);
        let Location { longitude, latitude, height } = time.location.unwrap_or_default();
        *self = Self {
            value: value.hand_over(),
            info: time.calendar().map(info_of).unwrap_or_default(),
            format: Unchecked::from_raw(time.base_format.unwrap_or(time.format) as c_int),
            scale: Unchecked::from_raw(time.scale.unwrap_or(Scale::Utc) as c_int),
            location: asdf_time_location_t { longitude, latitude, height },
        };
        Ok(())
    }

    /// # Safety
    /// `value` is null or terminated.
    pub(super) unsafe fn to_time(self) -> Result<Time> {
        let unknown =
            |what| ErrorKind::InvalidArgument.because(format_args!("the time's {what} is unknown"));
        let scale =
            *Scale::VARIANTS.get(self.scale.raw() as usize).ok_or_else(|| unknown("scale"))?;
        let asdf_time_location_t { longitude, latitude, height } = self.location;
        Ok(Time {
            // SAFETY: the caller's promise is the one needed.
            value: unsafe { required_text(self.value, "the time's value") }?,
            format: format_of(self.format).ok_or_else(|| unknown("format"))?,
            base_format: None,
            // UTC is the zero of the field, so it also stands for a scale that was left out.
            scale: Some(scale).filter(|&scale| scale != Scale::Utc),
            location: Some(Location { longitude, latitude, height })
                .filter(|&it| it != Location::default()),
        })
    }
}

impl Builtin for asdf_time_t {
    const DESCRIPTOR: &'static Descriptor = &DESCRIPTOR;

    fn deserialize(&mut self, value: &asdf_value_t) -> Result<()> {
        parts::read(value, Time::read, |time| self.describe(time))
    }

    unsafe fn serialize(this: *const Self, file: &asdf_file_t) -> Result<NodeId> {
        // SAFETY: the caller vouches for the struct.
        let time = unsafe { (*this).to_time() }?;
        let standard = file.file()?.standard()?;
        // SAFETY: a set has the file to itself, and what is written is a copy of the struct.
        unsafe { edit_tree(file, |tree| time.write(tree, standard)) }?
    }
}

impl Deep for asdf_time_t {
    unsafe fn copy_from(&mut self, original: &Self, _: Ref<asdf_file_t>) -> Result<()> {
        // SAFETY: the caller vouches for the original.
        *self = Self { value: unsafe { duplicate_c_text(original.value) }?, ..*original };
        Ok(())
    }

    unsafe fn deinit(&mut self) {
        // SAFETY: the caller gives up the block.
        unsafe { free(self.value) }
    }
}

/// Fills `info` from `value`, `format` and `scale`. Returns 0, or -1 with `info` zeroed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_time_parse(time: Option<&mut asdf_time_t>) -> c_int {
    guard(|| {
        let Some(time) = required(time, "time") else { return -1 };
        // SAFETY: C vouches for its object.
        let info = unsafe { time.to_time() }.and_then(|time| time.calendar()).map(info_of);
        let info = info.inspect_err(|error| Diagnostics::global().note(error)).ok();
        time.info = info.unwrap_or_default();
        info.map_or(-1, |_| 0)
    })
}

/// The name of a format, such as `"mjd"`, or NULL if it has none. The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_time_format_string(format: Unchecked<asdf_time_format_t>) -> *const c_char {
    format_of(format).map_or(null(), |format| format.c_name().as_ptr())
}

/// Whether the value at `path` is a time.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_time(file: Ref<asdf_file_t>, path: Text) -> bool {
    builtin::is_at::<asdf_time_t>(file, path)
}

/// Whether the value is a time.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_time(value: Ref<asdf_value_t>) -> bool {
    builtin::is::<asdf_time_t>(value)
}

/// Reads a time at `path`. The caller releases it with `asdf_time_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_time(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*mut asdf_time_t>,
) -> asdf_value_err_t {
    builtin::get(file, path, out)
}

/// Reads the value as a time. The caller releases it with `asdf_time_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_time(
    value: Ref<asdf_value_t>,
    out: Out<*mut asdf_time_t>,
) -> asdf_value_err_t {
    builtin::value_as(value, out)
}

/// Sets `path` to a time. The struct stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_set_time(
    file: Ref<asdf_file_t>,
    path: Text,
    obj: *const asdf_time_t,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::set(file, path, obj) }
}

/// As `asdf_set_time`, into a detached value that the caller inserts or destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_of_time(
    file: Ref<asdf_file_t>,
    obj: *const asdf_time_t,
) -> Owned<asdf_value_t> {
    // SAFETY: C vouches for its object.
    unsafe { builtin::value_of(file, obj) }
}

/// A deep copy; NULL on failure. The caller releases it with `asdf_time_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_time_copy(
    file: Ref<asdf_file_t>,
    src: *const asdf_time_t,
) -> *mut asdf_time_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy(file, src) }
}

/// Makes a deep copy in `dst`, which the caller releases with `asdf_time_deinit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_time_copy_into(
    file: Ref<asdf_file_t>,
    src: *const asdf_time_t,
    dst: *mut asdf_time_t,
) -> bool {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy_into(file, src, dst) }
}

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_time_array_copy(
    file: Ref<asdf_file_t>,
    src: *mut *const asdf_time_t,
) -> *mut *mut asdf_time_t {
    // SAFETY: C vouches for its list.
    unsafe { builtin::array_copy(file, src) }
}

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_time_deinit(obj: *mut asdf_time_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::deinit(obj) }
}

/// As `asdf_time_deinit`, and then frees the struct. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_time_destroy(obj: *mut asdf_time_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::destroy(obj) }
}
