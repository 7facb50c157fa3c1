//! What `asdf info` and `asdf search` show.

use std::ffi::c_char;
use std::ptr::null_mut;

use super::flat::asdfx_flat_t;
use super::flatten::{deliver, list_of};
use crate::capi::diagnostics::recorded;
use crate::capi::ffi::guard;
use crate::capi::heap::duplicate_text;
use crate::capi::pointers::{Out, Ref, Text, null_argument};
use crate::capi::types::{asdf_file_t, asdf_value_err_t};
use crate::tree::{Ink, Patterns, Scalar, Search};

/// Draws the subtree at `path` as `asdf info` does, down to `depth` levels, or all if that is 0.
///
/// The caller frees the result with `asdf_free`. On failure it is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_info(file: Ref<asdf_file_t>, path: Text, depth: usize) -> *mut c_char {
    let draw = || {
        let file = file.ok_or_else(|| null_argument("file"))?.file()?;
        let (path, mut text) = (path.named("path")?, Vec::new());
        let name = if path.is_empty() { "root" } else { path };
        let levels = if depth == 0 { usize::MAX } else { depth };
        file.tree()?.draw(file.node(path)?, name, levels, Ink::default(), &mut text)?;
        duplicate_text(String::from_utf8_lossy(&text).as_ref())
    };
    guard(|| recorded(file, draw()).unwrap_or(null_mut()))
}

/// Lists the paths of the nodes that match, as `asdf search` finds them: as `asdfx_flatten` would
/// give a sequence of strings. Each pattern is a regular expression, or NULL to take any node;
/// `any` is for the key, the value or the tag.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_search(
    file: Ref<asdf_file_t>,
    any: Text,
    key: Text,
    value: Text,
    tag: Text,
    ignore_case: bool,
    out: Out<*mut asdfx_flat_t>,
) -> asdf_value_err_t {
    deliver(file, out, |file| {
        let texts = [any, key, value, tag].map(|text| text.bytes().map(String::from_utf8_lossy));
        let [any, key, value, tag] = texts.each_ref().map(Option::as_deref);
        let search = Search::new(Patterns { any, key, value, tag, ignore_case })?;
        let paths = search.within(file.tree()?);
        list_of(|tree| paths.map(|(path, _)| tree.add_scalar(Scalar::Str(&path))).collect())
            .map(Some)
    })
}
