//! Getters on a handle.

use std::ffi::{c_char, c_void};

use super::read::{self, status};
use super::store::given;
use super::{has_type, node::asdf_value_copy};
use crate::capi::diagnostics::required;
use crate::capi::extension;
use crate::capi::pointers::{Out, Ref, put};
use crate::capi::types::asdf_value_err_t::*;
use crate::capi::types::asdf_value_type_t::*;
use crate::capi::types::*;
use crate::tree::{Kind, Tree};

fn recast(value: Ref<asdf_value_t>, kind: Kind, out: Out<*mut asdf_value_t>) -> asdf_value_err_t {
    status(|| {
        let value = given(value, "value")?;
        value.tree_if(kind).ok_or(ASDF_VALUE_ERR_TYPE_MISMATCH)?;
        put(out, std::ptr::from_ref(value).cast_mut());
        Ok(())
    })
}

/// Calls the `asdf_value_as_*` getter of `type`, with `out` pointing to what that one stores.
/// `ASDF_VALUE_UNKNOWN`, `ASDF_VALUE_MAPPING` and `ASDF_VALUE_SEQUENCE` store a new handle, which
/// the caller destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_as_type(
    value: Ref<asdf_value_t>,
    r#type: Unchecked<asdf_value_type_t>,
    out: *mut c_void,
) -> asdf_value_err_t {
    unsafe fn typed<'a, T>(out: *mut c_void) -> Out<'a, T> {
        // SAFETY: the caller passes null or room for a `T`.
        unsafe { out.cast::<std::mem::MaybeUninit<T>>().as_mut() }
    }
    // SAFETY: C passes null, or room for the type that it names.
    unsafe {
        match r#type.get().unwrap_or(ASDF_VALUE_EXTENSION) {
            _ if required(value, "value").is_none() => ASDF_VALUE_ERR_UNKNOWN,
            wanted @ (ASDF_VALUE_MAPPING | ASDF_VALUE_SEQUENCE | ASDF_VALUE_NULL
            | ASDF_VALUE_EXTENSION)
                if !has_type(value, wanted) =>
            {
                ASDF_VALUE_ERR_TYPE_MISMATCH
            }
            ASDF_VALUE_NULL | ASDF_VALUE_EXTENSION => ASDF_VALUE_OK,
            ASDF_VALUE_UNKNOWN | ASDF_VALUE_MAPPING | ASDF_VALUE_SEQUENCE => {
                put(typed(out), asdf_value_copy(value));
                ASDF_VALUE_OK
            }
            ASDF_VALUE_SCALAR => asdf_value_as_scalar0(value, typed(out)),
            ASDF_VALUE_STRING => asdf_value_as_string0(value, typed(out)),
            ASDF_VALUE_BOOL => asdf_value_as_bool(value, typed(out)),
            ASDF_VALUE_INT8 => asdf_value_as_int8(value, typed(out)),
            ASDF_VALUE_INT16 => asdf_value_as_int16(value, typed(out)),
            ASDF_VALUE_INT32 => asdf_value_as_int32(value, typed(out)),
            ASDF_VALUE_INT64 => asdf_value_as_int64(value, typed(out)),
            ASDF_VALUE_UINT8 => asdf_value_as_uint8(value, typed(out)),
            ASDF_VALUE_UINT16 => asdf_value_as_uint16(value, typed(out)),
            ASDF_VALUE_UINT32 => asdf_value_as_uint32(value, typed(out)),
            ASDF_VALUE_UINT64 => asdf_value_as_uint64(value, typed(out)),
            ASDF_VALUE_FLOAT => asdf_value_as_float(value, typed(out)),
            ASDF_VALUE_DOUBLE => asdf_value_as_double(value, typed(out)),
        }
    }
}

/// Gives the same handle as a mapping. It is still one handle, to be destroyed once.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_mapping(
    value: Ref<asdf_value_t>,
    out: Out<*mut asdf_mapping_t>,
) -> asdf_value_err_t {
    recast(value, Kind::Mapping, out)
}

/// Gives the same handle as a sequence. It is still one handle, to be destroyed once.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_sequence(
    value: Ref<asdf_value_t>,
    out: Out<*mut asdf_sequence_t>,
) -> asdf_value_err_t {
    recast(value, Kind::Sequence, out)
}

/// Deserializes the value with `ext`. Each call gives a new object, which is the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_as_extension_type(
    value: Ref<asdf_value_t>,
    ext: Option<&asdf_extension_t>,
    out: Out<*mut c_void>,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its descriptor.
    status(|| unsafe {
        extension::deserialize(
            required(value, "value").ok_or(ASDF_VALUE_ERR_TYPE_MISMATCH)?,
            ext,
            out,
        )
    })
}

/// Reads the value as a boolean. The integers 0 and 1 are accepted.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_bool(value: Ref<asdf_value_t>, out: Out<bool>) -> asdf_value_err_t {
    read::number(value, out)
}

/// Reads the value as an `int8_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_int8(value: Ref<asdf_value_t>, out: Out<i8>) -> asdf_value_err_t {
    read::number(value, out)
}

/// Reads the value as an `int16_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_int16(value: Ref<asdf_value_t>, out: Out<i16>) -> asdf_value_err_t {
    read::number(value, out)
}

/// Reads the value as an `int32_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_int32(value: Ref<asdf_value_t>, out: Out<i32>) -> asdf_value_err_t {
    read::number(value, out)
}

/// Reads the value as an `int64_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_int64(value: Ref<asdf_value_t>, out: Out<i64>) -> asdf_value_err_t {
    read::number(value, out)
}

/// Reads the value as a `uint8_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_uint8(value: Ref<asdf_value_t>, out: Out<u8>) -> asdf_value_err_t {
    read::number(value, out)
}

/// Reads the value as a `uint16_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_uint16(
    value: Ref<asdf_value_t>,
    out: Out<u16>,
) -> asdf_value_err_t {
    read::number(value, out)
}

/// Reads the value as a `uint32_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_uint32(
    value: Ref<asdf_value_t>,
    out: Out<u32>,
) -> asdf_value_err_t {
    read::number(value, out)
}

/// Reads the value as a `uint64_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_uint64(
    value: Ref<asdf_value_t>,
    out: Out<u64>,
) -> asdf_value_err_t {
    read::number(value, out)
}

/// Reads the value as a `float`. Integers are not accepted; a finite value beyond its range gives
/// `ASDF_VALUE_ERR_OVERFLOW`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_float(value: Ref<asdf_value_t>, out: Out<f32>) -> asdf_value_err_t {
    read::number(value, out)
}

/// Reads the value as a `double`. Integers are accepted.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_double(
    value: Ref<asdf_value_t>,
    out: Out<f64>,
) -> asdf_value_err_t {
    read::number(value, out)
}

/// Reads the value as a string, and its length. It belongs to the tree and lasts until
/// `asdf_close`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_string(
    value: Ref<asdf_value_t>,
    out: Out<*const c_char>,
    len: Out<usize>,
) -> asdf_value_err_t {
    read::text(value, Tree::as_str, out, len)
}

/// As `asdf_value_as_string`, without the length. The text is terminated.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_string0(
    value: Ref<asdf_value_t>,
    out: Out<*const c_char>,
) -> asdf_value_err_t {
    read::text(value, Tree::as_str, out, None)
}

/// Reads the text of the value, which may be any scalar, and its length. It belongs to the tree
/// and lasts until `asdf_close`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_scalar(
    value: Ref<asdf_value_t>,
    out: Out<*const c_char>,
    len: Out<usize>,
) -> asdf_value_err_t {
    read::text(value, Tree::text, out, len)
}

/// As `asdf_value_as_scalar`, without the length. The text is terminated.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_scalar0(
    value: Ref<asdf_value_t>,
    out: Out<*const c_char>,
) -> asdf_value_err_t {
    read::text(value, Tree::text, out, None)
}
