//! `asdf/extension.h`: runs extensions' callbacks. No borrow of a file spans one.

mod registry;
mod tag;

use std::ffi::c_void;
use std::ptr::{self, null_mut};

pub(crate) use registry::{asdf_extension_get, find};

use crate::ErrorKind;
use crate::capi::diagnostics::required;
use crate::capi::pointers::{Out, Owned, Ref, Text};
use crate::capi::types::asdf_error_code_t::ASDF_ERR_EXTENSION_NOT_FOUND;
use crate::capi::types::asdf_value_err_t::*;
use crate::capi::types::*;
use crate::capi::value::read::{Outcome, status};
use crate::capi::value::store::{Given, Item, at_path, edit_tree, writable};
use crate::schema::invalid;
use crate::tree::Tree;

/// Whether `extension` is the one for the value's tag.
pub(crate) fn is(value: &asdf_value_t, extension: Ref<asdf_extension_t>) -> bool {
    value.extension().is_some_and(|found| extension.is_some_and(|wanted| ptr::eq(found, wanted)))
}

/// # Safety
/// The pointers in `extension` are null or valid.
pub(crate) unsafe fn deserialize(
    value: &asdf_value_t,
    extension: Ref<asdf_extension_t>,
    out: Out<*mut c_void>,
) -> Outcome<()> {
    let extension = required(extension, "ext")
        .filter(|_| is(value, extension))
        .ok_or(ASDF_VALUE_ERR_TYPE_MISMATCH)?;
    // SAFETY: the caller vouches for the table and its callbacks.
    unsafe {
        let vtab = extension.vtab.as_ref().copied().unwrap_or_default();
        let deserialize = vtab.deserialize.ok_or(ASDF_VALUE_ERR_PARSE_FAILURE)?;
        // The callback gets the caller's own pointer: some fill an object that is already there.
        let mut unwanted = null_mut();
        let out = out.map_or(&raw mut unwanted, |out| out.as_mut_ptr());
        let (diagnostics, before) = (&value.file.diagnostics, value.file.diagnostics.count());
        match deserialize(&mut value.plain(), extension.userdata, out).get() {
            Some(ASDF_VALUE_OK) => {}
            failure => {
                if diagnostics.count() == before
                    && let Some(tree) = value.file.tree()
                {
                    let error = invalid(tree, value.node, "its extension cannot read it");
                    diagnostics.note(&error);
                }
                return Err(failure.unwrap_or(ASDF_VALUE_ERR_UNKNOWN));
            }
        }
        if !unwanted.is_null() {
            vtab.deinit.inspect(|deinit| deinit(unwanted));
            crate::capi::heap::free(unwanted);
        }
    }
    Ok(())
}

/// # Safety
/// The pointers in `extension` are null or valid, and `object` is of its type. The caller has the
/// file to itself.
pub(crate) unsafe fn serialize(
    file: &asdf_file_t,
    object: *const c_void,
    extension: &asdf_extension_t,
) -> Owned<asdf_value_t> {
    // SAFETY: the caller vouches for the descriptor.
    let (tag, vtab) = unsafe { (registry::tags(extension).next(), extension.vtab.as_ref()) };
    let Some((tag, serialize)) = tag.as_ref().zip(vtab.and_then(|vtab| vtab.serialize)) else {
        file.diagnostics
            .record_code(ASDF_ERR_EXTENSION_NOT_FOUND, tag.as_deref().unwrap_or("(untagged)"));
        return None;
    };
    // SAFETY: the caller vouches for the callback, which gives null or a handle that is now ours.
    let made = unsafe {
        let before = file.diagnostics.count();
        let made = serialize(ptr::from_ref(file).cast_mut(), object, extension.userdata);
        if made.is_null() && file.diagnostics.count() == before {
            let cause = format_args!("the serializer of {tag} gave no value");
            file.diagnostics.note(&ErrorKind::InvalidArgument.because(cause));
        }
        Box::from_raw(ptr::NonNull::new(made)?.as_ptr())
    };
    let retag = |tree: &mut Tree, node| {
        // A built-in type picks the version of its tag that suits the file.
        let own = tree.tag(node).and_then(|tag| crate::capi::builtin::find(tag.as_bytes()));
        if own != Some(ptr::from_ref(extension)) {
            tree.set_tag(node, Some(tag));
        }
        node
    };
    // SAFETY: the caller has the file to itself, and the callback has returned.
    let node = file.report(unsafe {
        Given(Some(&made))
            .into_node(file)
            .and_then(|node| edit_tree(file, |tree| retag(tree, node)))
    })?;
    let value = asdf_value_t::new(file, node);
    value.set_extension(extension);
    Some(value.into())
}

/// # Safety
/// As for [`serialize`].
pub(crate) unsafe fn set(
    file: Ref<asdf_file_t>,
    path: Text,
    object: *const c_void,
    extension: Ref<asdf_extension_t>,
) -> asdf_value_err_t {
    status(|| {
        // Checked first, so that an array keeps its buffer when the file cannot take it.
        let writable = writable(file)?;
        // SAFETY: the caller's promise is the one needed.
        let value = required(extension, "ext")
            .and_then(|extension| unsafe { serialize(writable, object, extension) });
        Err(at_path(file, path, Given(Some(value.as_deref().ok_or(ASDF_VALUE_ERR_EMIT_FAILURE)?))))
    })
}
