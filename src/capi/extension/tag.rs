//! Tags in parts.

use std::ptr::null_mut;

use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::heap::{duplicate, duplicate_text, free};
use crate::capi::pointers::Text;
use crate::capi::types::asdf_tag_t;
use crate::capi::version::{asdf_version_destroy, parsed};
use crate::version::split_tag;

/// Splits a tag at its first `-` into a name and a version. Gives NULL for NULL. The caller
/// releases the result with `asdf_tag_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_tag_parse(tag: Text) -> *mut asdf_tag_t {
    let parse = || {
        let (name, version) = split_tag(required(tag.bytes(), "tag")?);
        let made = duplicate(&[asdf_tag_t::default()]).ok()?;
        // SAFETY: the struct and all that it gets are ours until it is returned.
        unsafe {
            let fill = || {
                (*made).name = duplicate_text(name)?;
                (*made).version = version.map_or(Ok(null_mut()), parsed)?;
                Ok::<_, crate::Error>(made)
            };
            fill().inspect_err(|_| asdf_tag_destroy(made)).ok()
        }
    };
    guard(|| parse().unwrap_or(null_mut()))
}

/// Frees a tag and its parts. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_tag_destroy(tag: *mut asdf_tag_t) {
    // SAFETY: C gives up the struct and its parts.
    unsafe {
        if let Some(&asdf_tag_t { name, version }) = tag.as_ref() {
            free(name);
            asdf_version_destroy(version.cast_mut());
            free(tag);
        }
    }
}
