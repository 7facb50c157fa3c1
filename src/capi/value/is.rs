//! Type tests on a handle.

use super::asdf_value_t;
use super::read::{self, Place, fits};
use crate::capi::extension;
use crate::capi::ffi::guard;
use crate::capi::pointers::Ref;
use crate::capi::types::asdf_value_type_t::{self, *};
use crate::capi::types::{Unchecked, asdf_extension_t};
use crate::tree::{Kind, Scalar};

/// Whether there is a node, and it has a plain type.
#[inline]
pub fn has_type<'a>(place: impl Place<'a>, wanted: asdf_value_type_t) -> bool {
    read::is(place, |tree, node| match wanted {
        ASDF_VALUE_UNKNOWN | ASDF_VALUE_EXTENSION => false,
        ASDF_VALUE_SEQUENCE => tree.kind(node) == Kind::Sequence,
        ASDF_VALUE_MAPPING => tree.kind(node) == Kind::Mapping,
        ASDF_VALUE_SCALAR => tree.kind(node) == Kind::Scalar,
        ASDF_VALUE_STRING => matches!(tree.scalar(node), Some(Scalar::Str(_))),
        ASDF_VALUE_NULL => tree.scalar(node) == Some(Scalar::Null),
        ASDF_VALUE_BOOL => fits::<bool>(tree, node),
        ASDF_VALUE_INT8 => fits::<i8>(tree, node),
        ASDF_VALUE_INT16 => fits::<i16>(tree, node),
        ASDF_VALUE_INT32 => fits::<i32>(tree, node),
        ASDF_VALUE_INT64 => fits::<i64>(tree, node),
        ASDF_VALUE_UINT8 => fits::<u8>(tree, node),
        ASDF_VALUE_UINT16 => fits::<u16>(tree, node),
        ASDF_VALUE_UINT32 => fits::<u32>(tree, node),
        ASDF_VALUE_UINT64 => fits::<u64>(tree, node),
        ASDF_VALUE_FLOAT | ASDF_VALUE_DOUBLE => {
            matches!(tree.scalar(node), Some(Scalar::Float(_) | Scalar::Float32(_)))
        }
    })
}

/// Makes the `asdf_value_is_*` test of `type`. `ASDF_VALUE_EXTENSION` asks whether the value's tag
/// is registered.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_type(
    value: Ref<asdf_value_t>,
    r#type: Unchecked<asdf_value_type_t>,
) -> bool {
    match r#type.get() {
        Some(ASDF_VALUE_EXTENSION) => guard(|| value.and_then(asdf_value_t::extension).is_some()),
        wanted => wanted.is_some_and(|wanted| has_type(value, wanted)),
    }
}

/// Whether `ext` is the extension registered for the value's tag.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_extension_type(
    value: Ref<asdf_value_t>,
    ext: Option<&asdf_extension_t>,
) -> bool {
    guard(|| value.is_some_and(|value| extension::is(value, ext)))
}

/// Whether the value is a mapping or a sequence.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_container(value: Ref<asdf_value_t>) -> bool {
    read::is(value, |tree, node| tree.kind(node) != Kind::Scalar)
}

/// Whether the value is a mapping.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_mapping(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_MAPPING)
}

/// Whether the value is a sequence.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_sequence(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_SEQUENCE)
}

/// Whether the value is a scalar.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_scalar(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_SCALAR)
}

/// Whether the value is a string.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_string(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_STRING)
}

/// Whether the value is null.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_null(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_NULL)
}

/// Whether the value is a boolean, or the integer 0 or 1.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_bool(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_BOOL)
}

/// Whether the value is an integer that an `int8_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_int8(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_INT8)
}

/// Whether the value is an integer that an `int16_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_int16(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_INT16)
}

/// Whether the value is an integer that an `int32_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_int32(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_INT32)
}

/// Whether the value is an integer that an `int64_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_int64(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_INT64)
}

/// Whether the value is an integer that a `uint8_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_uint8(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_UINT8)
}

/// Whether the value is an integer that a `uint16_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_uint16(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_UINT16)
}

/// Whether the value is an integer that a `uint32_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_uint32(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_UINT32)
}

/// Whether the value is an integer that a `uint64_t` holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_uint64(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_UINT64)
}

/// Whether the value is a floating-point number.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_float(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_FLOAT)
}

/// Whether the value is a floating-point number.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_double(value: Ref<asdf_value_t>) -> bool {
    has_type(value, ASDF_VALUE_DOUBLE)
}

/// Whether the value is an integer of at most 64 bits.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_int(value: Ref<asdf_value_t>) -> bool {
    read::is(value, read::fits::<i128>)
}
