//! `asdf/extension_util.h`: typed properties of a mapping, for deserializers.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use crate::capi::diagnostics::required;
use crate::capi::extension;
use crate::capi::ffi::shown;
use crate::capi::pointers::{Ref, Text};
use crate::capi::types::asdf_value_err_t::*;
use crate::capi::types::asdf_value_type_t::*;
use crate::capi::types::*;
use crate::capi::value::read::status;
use crate::capi::value::{asdf_mapping_get, asdf_value_as_type, asdf_value_type_string, has_type};
use crate::log::Level;

/// # Safety
/// `out` is null, or has room for `wanted`.
unsafe fn property(
    mapping: Ref<asdf_mapping_t>,
    name: Text,
    wanted: Unchecked<asdf_value_type_t>,
    tag: Text,
    out: *mut c_void,
    miss: Level,
) -> asdf_value_err_t {
    status(|| {
        let owner = required(mapping, "mapping").ok_or(ASDF_VALUE_ERR_NOT_FOUND)?;
        let complain = |level, problem: std::fmt::Arguments<'_>| {
            if owner.file.diagnostics.logger_for(level).is_some() {
                let path = owner
                    .file
                    .tree()
                    .and_then(|tree| tree.path_of(owner.node, true))
                    .unwrap_or_default();
                let name = name.str().unwrap_or_default();
                owner
                    .file
                    .diagnostics
                    .log(level, format_args!("property {name} of {path} {problem}"));
            }
        };
        let Some(value) = asdf_mapping_get(mapping, name) else {
            complain(miss, format_args!("is missing"));
            return Err(ASDF_VALUE_ERR_NOT_FOUND);
        };
        // SAFETY: the caller vouches for `out`, and registered descriptors stay valid.
        let outcome = unsafe {
            match wanted.get() {
                Some(ASDF_VALUE_EXTENSION) => {
                    let found = extension::asdf_extension_get(None, tag);
                    extension::deserialize(
                        &value,
                        found.as_ref(),
                        out.cast::<MaybeUninit<_>>().as_mut(),
                    )
                }
                // These getters take more than the test of the same name does.
                Some(ASDF_VALUE_UNKNOWN | ASDF_VALUE_DOUBLE | ASDF_VALUE_STRING) => {
                    Err(asdf_value_as_type(Some(&value), wanted, out))
                }
                Some(plain) if has_type(Some(&*value), plain) => {
                    Err(asdf_value_as_type(Some(&value), wanted, out))
                }
                _ => Err(ASDF_VALUE_ERR_TYPE_MISMATCH),
            }
        };
        if outcome == Err(ASDF_VALUE_ERR_TYPE_MISMATCH) {
            // SAFETY: the name of a type is a static string.
            let type_name = unsafe { shown(asdf_value_type_string(wanted)) };
            complain(
                Level::Warn,
                format_args!("is not of type {}", tag.str().unwrap_or(&type_name)),
            );
        }
        outcome
    })
}

/// Reads the entry `name` as `asdf_value_as_type` does, and warns if it is missing or has another
/// type. With `ASDF_VALUE_EXTENSION` it is deserialized by the extension of `tag`. A handle or an
/// object that is stored in `out` is the caller's; a string belongs to the tree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_get_required_property(
    mapping: Ref<asdf_mapping_t>,
    name: Text,
    r#type: Unchecked<asdf_value_type_t>,
    tag: Text,
    out: *mut c_void,
) -> asdf_value_err_t {
    // SAFETY: C vouches for `out`.
    unsafe { property(mapping, name, r#type, tag, out, Level::Warn) }
}

/// As `asdf_get_required_property`, but a missing entry is logged only for debugging.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_get_optional_property(
    mapping: Ref<asdf_mapping_t>,
    name: Text,
    r#type: Unchecked<asdf_value_type_t>,
    tag: Text,
    out: *mut c_void,
) -> asdf_value_err_t {
    // SAFETY: C vouches for `out`.
    unsafe { property(mapping, name, r#type, tag, out, Level::Debug) }
}
