//! What every export needs at the boundary with C.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::capi::diagnostics::Diagnostics;
use crate::capi::types::*;

/// Runs the body of an export. A panic stops here, and the caller sees a failure.
#[inline]
pub fn guard<T: Fallback>(body: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| {
        report_panic();
        T::FALLBACK
    })
}

#[cold]
fn report_panic() {
    let code = asdf_error_code_t::ASDF_ERR_UNKNOWN_STATE;
    Diagnostics::global().record_code(code, "a call was abandoned because of a fault in libasdf");
}

/// A return type with a value that stands for failure.
pub trait Fallback {
    /// That value.
    const FALLBACK: Self;
}

impl<T> Fallback for *const T {
    const FALLBACK: Self = std::ptr::null();
}

impl<T> Fallback for *mut T {
    const FALLBACK: Self = std::ptr::null_mut();
}

impl<T> Fallback for Option<Box<T>> {
    const FALLBACK: Self = None;
}

macro_rules! fallbacks {
    ($($($type:ty),+ => $value:expr;)*) => {$($(
        impl Fallback for $type {
            const FALLBACK: Self = $value;
        }
    )+)*};
}

fallbacks! {
    () => ();
    bool => false;
    c_int => -1;
    i8, i16, i64, isize, u8, u16, u32, u64, usize => 0;
    f32, f64 => 0.0;
    asdf_value_err_t => Self::ASDF_VALUE_ERR_UNKNOWN;
    asdf_ndarray_err_t => Self::ASDF_NDARRAY_ERR_INVAL;
    asdf_array_storage_t => Self::ASDF_ARRAY_STORAGE_DEFAULT;
    asdf_error_code_t => Self::ASDF_ERR_NONE;
    asdf_event_type_t => Self::ASDF_NONE_EVENT;
    asdf_scalar_datatype_t => Self::ASDF_DATATYPE_UNKNOWN;
    asdf_value_type_t => Self::ASDF_VALUE_UNKNOWN;
    asdf_yaml_event_type_t => Self::ASDF_YAML_NONE_EVENT;
}

/// Borrows a C string, unless the pointer is null.
///
/// # Safety
/// `text` is null, or a terminated string that lasts for `'a`.
pub unsafe fn c_str<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the pointer is not null, and the caller vouches for the rest.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

/// A C string as text for a message.
///
/// # Safety
/// As for [`c_str`].
pub unsafe fn shown<'a>(text: *const c_char) -> Cow<'a, str> {
    // SAFETY: the caller's promise is the one needed.
    unsafe { c_str(text) }.unwrap_or(c"(null)").to_string_lossy()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_the_failure_value_and_an_error() {
        assert_eq!(guard::<c_int>(|| 7), 7);
        assert_eq!(guard::<c_int>(|| panic!("on purpose")), -1);
        assert_eq!(Diagnostics::global().code(), asdf_error_code_t::ASDF_ERR_UNKNOWN_STATE);
    }
}
