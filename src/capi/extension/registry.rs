//! The process-wide table of extensions. It only grows, so lookups take no lock.

use std::ptr::null;
use std::sync::OnceLock;

use crate::capi::builtin;
use crate::capi::diagnostics::{Diagnostics, required};
use crate::capi::ffi::guard;
use crate::capi::pointers::{Ref, Text, terminated};
use crate::capi::types::{asdf_extension_t, asdf_file_t};
use crate::log::Level;

struct Entry {
    tag: String,
    /// The address of the descriptor, which is only ever handed back.
    extension: usize,
    next: Link,
}

type Link = OnceLock<Box<Entry>>;

static REGISTERED: Link = Link::new();

/// The tag as files have it: with `tag:` in front, unless it is a URI such as `asdf://…`.
fn in_full(tag: &[u8]) -> String {
    let tag = String::from_utf8_lossy(tag);
    if tag.starts_with("tag:") || tag.contains("://") { tag.into() } else { format!("tag:{tag}") }
}

/// The tags of `extension`, as files have them.
///
/// # Safety
/// Its list of tags is null or valid.
pub unsafe fn tags(extension: &asdf_extension_t) -> impl Iterator<Item = String> {
    // SAFETY: the caller vouches for the list and its strings.
    unsafe { terminated(extension.tags).filter_map(|tag| Text::new(tag).bytes()).map(in_full) }
}

/// The extension for a tag as files have it.
pub fn find(tag: &[u8]) -> Option<*const asdf_extension_t> {
    builtin::find(tag).or_else(|| {
        let mut entries = std::iter::successors(REGISTERED.get(), |entry| entry.next.get());
        let entry = entries.find(|entry| entry.tag.as_bytes() == tag)?;
        Some(std::ptr::with_exposed_provenance(entry.extension))
    })
}

/// Adds `tag`, unless it is taken.
fn add(tag: &str, extension: &asdf_extension_t) -> bool {
    let extension = std::ptr::from_ref(extension).expose_provenance();
    let mut link = &REGISTERED;
    loop {
        let mut is_added = false;
        let entry = link.get_or_init(|| {
            is_added = true;
            Box::new(Entry { tag: tag.into(), extension, next: Link::new() })
        });
        if entry.tag == tag {
            return is_added;
        }
        link = &entry.next;
    }
}

/// Registers an extension for all its tags; `ASDF_REGISTER_EXTENSION` calls this at load time.
///
/// The descriptor is borrowed for the rest of the process. A tag that is taken keeps its first
/// extension, with a warning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_extension_register(ext: Ref<asdf_extension_t>) {
    guard(|| {
        let Some(ext) = ext else { return };
        // SAFETY: C vouches for its descriptor.
        for tag in unsafe { tags(ext) } {
            if builtin::find(tag.as_bytes()).is_some() || !add(&tag, ext) {
                Diagnostics::global()
                    .log(Level::Warn, format_args!("an extension is already registered for {tag}"));
            }
        }
    })
}

/// The extension registered for `tag`, or NULL. It is not the caller's to free. `file` is unused.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_extension_get(file: Ref<asdf_file_t>, tag: Text) -> *const asdf_extension_t {
    let _ = file;
    guard(|| {
        required(tag.bytes(), "tag").and_then(|tag| find(in_full(tag).as_bytes())).unwrap_or(null())
    })
}
