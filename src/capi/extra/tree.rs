//! Calls on the tree that libasdf lacks.

use std::ffi::c_char;
use std::ptr::null_mut;

use crate::ErrorKind;
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::heap::duplicate_text;
use crate::capi::pointers::{Owned, Ref, Text};
use crate::capi::types::*;
use crate::capi::value::read::status;
use crate::capi::value::store::{Bytes, edit_tree, emitted, given, refused, writable};
use crate::schema::located;
use crate::tree::{Kind, NodeId};

/// As `asdf_get_value`, but a miss sets the file's error, which says which part of the path failed
/// and suggests the nearest key. The caller destroys the handle.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_find_value(file: Ref<asdf_file_t>, path: Text) -> Owned<asdf_value_t> {
    guard(|| {
        let file = required(file, "file")?;
        find(file, file.tree()?.root(), path)
    })
}

/// As `asdfx_find_value`, for a path that starts at `value`.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_find_below(value: Ref<asdf_value_t>, path: Text) -> Owned<asdf_value_t> {
    guard(|| required(value, "value").and_then(|value| find(&value.file, value.node, path)))
}

fn find(file: &asdf_file_t, start: NodeId, path: Text) -> Owned<asdf_value_t> {
    let node = file.tree()?.find(start, file.text(path, "path")?);
    Some(asdf_value_t::new(file, node.map_err(|error| refused(file, error)).ok()?).into())
}

/// Gives back the `status` of a getter that was asked for `wanted`, such as `"uint8"`. If that is
/// a mismatch or an overflow, the file's error then says where the value is and what it holds.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_value_explain(
    value: Ref<asdf_value_t>,
    status: Unchecked<asdf_value_err_t>,
    wanted: Text,
) -> asdf_value_err_t {
    use asdf_value_err_t::*;
    let explain = || {
        let value = required(value, "value")?;
        let verb = match status.get()? {
            ASDF_VALUE_ERR_TYPE_MISMATCH => "is not of type",
            ASDF_VALUE_ERR_OVERFLOW => "does not fit in type",
            other => return Some(other),
        };
        let (tree, wanted) = (value.file.tree()?, value.file.text(wanted, "wanted")?);
        let held = match (tree.text(value.node), tree.kind(value.node)) {
            (Some(text), _) => format!("{:?}", String::from_iter(text.chars().take(64))),
            (None, Kind::Mapping) => "a mapping".into(),
            (None, _) => "a sequence".into(),
        };
        let error = ErrorKind::TypeMismatch.because(format_args!("{held} {verb} {wanted}"));
        value.file.diagnostics.note(&located(tree, value.node, error));
        status.get()
    };
    guard(|| explain().unwrap_or(ASDF_VALUE_ERR_UNKNOWN))
}

/// Takes what is at `path` out of its mapping or sequence. Handles to it stay valid, and are then
/// detached. The block of an array that leaves the tree is not written.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_remove(file: Ref<asdf_file_t>, path: Text) -> asdf_value_err_t {
    status(|| {
        let (file, path) = (writable(file)?, Bytes::from(path));
        let path = emitted(file, path.str())?;
        // SAFETY: C has the file to itself, and `path` is a copy.
        let removed = unsafe { edit_tree(file, |tree| tree.remove_path(tree.root(), path)) };
        removed.flatten().map(drop).map_err(|error| refused(file, error))
    })
}

/// Gives the value's node a tag, written in full, or takes its tag away if `tag` is NULL or empty.
/// Other handles that an extension test has been made on keep their answer.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_value_set_tag(value: Ref<asdf_value_t>, tag: Text) -> asdf_value_err_t {
    status(|| {
        let (value, text) = (given(value, "value")?, Bytes::from(tag));
        let tag = emitted(&value.file, tag.bytes().map(|_| text.str()).transpose())?;
        value.check_unlocked()?;
        value.set_extension(std::ptr::null());
        // SAFETY: C has the file to itself, and `tag` is a copy.
        emitted(&value.file, unsafe {
            edit_tree(&value.file, |tree| tree.set_tag(value.node, tag))
        })
    })
}

/// The value and all that it holds as a YAML document, from `%YAML` to `...`, with its tags, anchors
/// and comments. Arrays show as their descriptions. The caller frees the text; NULL on failure.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_value_yaml(value: Ref<asdf_value_t>) -> *mut c_char {
    let write = || {
        let (value, mut text) = (required(value, "value")?, Vec::new());
        let written = value.file.tree()?.emit_document(value.node, &Default::default(), &mut text);
        value.file.report(written.and_then(|()| duplicate_text(&text)))
    };
    guard(|| write().unwrap_or(null_mut()))
}

/// The warnings about versions in the file that are newer than this library, a line each. The
/// caller frees the text; NULL if there are none, or on failure.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_version_warnings(file: Ref<asdf_file_t>) -> *mut c_char {
    let join = || {
        let file = required(file, "file")?;
        let warnings = file.report(file.file().and_then(|file| file.version_warnings()))?;
        file.report((!warnings.is_empty()).then(|| duplicate_text(warnings.join("\n")))?)
    };
    guard(|| join().unwrap_or(null_mut()))
}
