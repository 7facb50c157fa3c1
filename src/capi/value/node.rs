//! What every value can say of itself, and copying and destroying one.

use std::ffi::{CStr, CString, c_char};
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::asdf_value_t;
use super::read::Place;
use super::store::Item;
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::file::asdf_file_t;
use crate::capi::pointers::{Owned, Ref};
use crate::capi::types::Unchecked;
use crate::capi::types::asdf_value_type_t::{self, *};
use crate::tree::{Kind, Scalar};

/// Releases a handle; NULL is ignored. A node that is in the tree stays there.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_destroy(value: Owned<asdf_value_t>) {
    guard(|| drop(value))
}

/// A new handle, which the caller destroys: to the same node if that is in a container, or else
/// to a deep copy of it.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_copy(value: Ref<asdf_value_t>) -> Owned<asdf_value_t> {
    guard(|| {
        let value = required(value, "value")?;
        value.file.tree()?;
        let mut copy = value.view();
        if value.is_detached() {
            // SAFETY: a call that makes a node has the file to itself.
            copy.node = value.file.report(unsafe { value.into_node(&value.file) })?;
        }
        Some(copy.into())
    })
}

/// The file that the value belongs to. It is not the caller's to close through this pointer.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_file(value: Ref<asdf_value_t>) -> *mut asdf_file_t {
    required(value, "value").map_or(null_mut(), |value| Arc::as_ptr(&value.file).cast_mut())
}

/// A handle, which the caller destroys, to the container of the value; NULL if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_parent(value: Ref<asdf_value_t>) -> Owned<asdf_value_t> {
    guard(|| {
        let (tree, node) = value.node().ok()?;
        Some(asdf_value_t::new(&value?.file, tree.parent(node)?).into())
    })
}

/// The absolute path of the value, such as `/meta/list/2`; NULL if it is not in the tree. The
/// string belongs to the handle.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_path(value: Ref<asdf_value_t>) -> *const c_char {
    guard(|| {
        let Some(value) = required(value, "value") else { return null() };
        let spell =
            || CString::new(value.file.tree()?.path_of(value.node, value.quotes_keys)?).ok();
        value.path.get_or_init(spell).as_deref().map_or(null(), CStr::as_ptr)
    })
}

/// The value's tag in full, or NULL if it has none. The string lasts until `asdf_close`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_tag(value: Ref<asdf_value_t>) -> *const c_char {
    guard(|| {
        value.node().ok().and_then(|(tree, node)| tree.tag_c(node)).map_or(null(), CStr::as_ptr)
    })
}

/// The type of the value. An integer has the narrowest unsigned type that holds it, or the
/// narrowest signed one if it is negative, or none beyond 64 bits. Once an extension test has
/// found its tag registered, the handle reports `ASDF_VALUE_EXTENSION`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_get_type(value: Ref<asdf_value_t>) -> asdf_value_type_t {
    const UNSIGNED: [asdf_value_type_t; 4] =
        [ASDF_VALUE_UINT8, ASDF_VALUE_UINT16, ASDF_VALUE_UINT32, ASDF_VALUE_UINT64];
    const SIGNED: [asdf_value_type_t; 4] =
        [ASDF_VALUE_INT8, ASDF_VALUE_INT16, ASDF_VALUE_INT32, ASDF_VALUE_INT64];
    guard(|| {
        let Some((value, (tree, node))) = value.zip(value.node().ok()) else {
            return ASDF_VALUE_UNKNOWN;
        };
        if !value.extension.load(Relaxed).is_null() {
            return ASDF_VALUE_EXTENSION;
        }
        let known = value.made_as.or(tree.is_plain_decimal(node).then_some(ASDF_VALUE_DOUBLE));
        known.unwrap_or_else(|| match tree.scalar(node) {
            None if tree.kind(node) == Kind::Mapping => ASDF_VALUE_MAPPING,
            None => ASDF_VALUE_SEQUENCE,
            Some(Scalar::Null) => ASDF_VALUE_NULL,
            Some(Scalar::Bool(_)) => ASDF_VALUE_BOOL,
            Some(Scalar::Str(_)) => ASDF_VALUE_STRING,
            Some(Scalar::Float(_) | Scalar::Float32(_)) => ASDF_VALUE_DOUBLE,
            Some(Scalar::HugeInt(_)) => ASDF_VALUE_UNKNOWN,
            Some(Scalar::Int(value)) => {
                let (types, magnitude) =
                    if value < 0 { (SIGNED, !value << 1) } else { (UNSIGNED, value) };
                types[[8, 16, 32].into_iter().filter(|bits| magnitude >> bits != 0).count()]
            }
        })
    })
}

/// The name of a type, such as `"uint8"`. The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_type_string(r#type: Unchecked<asdf_value_type_t>) -> *const c_char {
    const NAMES: [&CStr; 18] = [
        c"<unknown>",
        c"sequence",
        c"mapping",
        c"scalar",
        c"string",
        c"bool",
        c"null",
        c"int8",
        c"int16",
        c"int32",
        c"int64",
        c"uint8",
        c"uint16",
        c"uint32",
        c"uint64",
        c"float",
        c"double",
        c"<extension>",
    ];
    NAMES[r#type.get().unwrap_or(ASDF_VALUE_UNKNOWN) as usize].as_ptr()
}
