//! `asdf/core/asdf.h`: what the root of a file says about the file, and this library's own name.
#![allow(non_upper_case_globals)]

use std::ptr::null;

use super::parts;
use crate::Result;
use crate::capi::builtin::{self, Builtin, Deep, Descriptor};
use crate::capi::pointers::{Out, Owned, Ref, Text, terminated};
use crate::capi::types::*;
use crate::capi::value::read::{Place, status};
use crate::capi::value::store::{edit_tree, emitted, writable};
use crate::schema::metadata::Metadata;
use crate::schema::software::Software;
use crate::tree::{Kind, NodeId};

const fn number(text: &str) -> u32 {
    match u32::from_str_radix(text, 10) {
        Ok(number) => number,
        Err(_) => panic!("Cargo gives a number"),
    }
}

/// The version of this library.
#[unsafe(no_mangle)]
pub static mut libasdf_version: asdf_version_t = asdf_version_t {
    version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
    major: number(env!("CARGO_PKG_VERSION_MAJOR")),
    minor: number(env!("CARGO_PKG_VERSION_MINOR")),
    patch: number(env!("CARGO_PKG_VERSION_PATCH")),
    extra: null(),
};

/// This library, as written files name it in `asdf_library`.
#[unsafe(no_mangle)]
pub static mut libasdf_software: asdf_software_t = asdf_software_t {
    name: Software::LIBRARY_NAME.as_ptr(),
    version: &raw const libasdf_version,
    author: Software::LIBRARY_AUTHOR.as_ptr(),
    homepage: Software::LIBRARY_HOMEPAGE.as_ptr(),
};

static DESCRIPTOR: Descriptor = Descriptor::of::<asdf_meta_t>(&[
    c"tag:stsci.edu:asdf/core/asdf-1.1.0".as_ptr(),
    c"tag:stsci.edu:asdf/core/asdf-1.0.0".as_ptr(),
    null(),
]);

impl Builtin for asdf_meta_t {
    const DESCRIPTOR: &'static Descriptor = &DESCRIPTOR;

    fn deserialize(&mut self, value: &asdf_value_t) -> Result<()> {
        parts::read(value, Metadata::read, |read| {
            if let Some(library) = &read.library {
                self.asdf_library =
                    builtin::allocated(|made: &mut asdf_software_t| made.describe(library))?;
            }
            if let Some(extensions) = &read.extensions {
                let describe = |made: &mut asdf_extension_metadata_t, read: &_| {
                    made.describe(read, &value.file)
                };
                self.history.extensions = builtin::list_of(extensions, describe)?;
            }
            if let Some(entries) = &read.entries {
                self.history.entries = builtin::list_of(entries, asdf_history_entry_t::describe)?;
            }
            Ok(())
        })
    }

    unsafe fn serialize(this: *const Self, file: &asdf_file_t) -> Result<NodeId> {
        // SAFETY: the caller vouches for the struct.
        let metadata = unsafe {
            let Self { asdf_library, history } = *this;
            let extensions = terminated(history.extensions).map(|it| (*it).to_metadata(file));
            let entries = terminated(history.entries).map(|it| (*it).to_entry());
            Metadata {
                library: asdf_library.as_ref().map(|it| it.to_software()).transpose()?,
                extensions: Some(extensions.collect::<Result<_>>()?),
                entries: Some(entries.collect::<Result<_>>()?),
            }
        };
        // SAFETY: C has the file to itself, and `metadata` borrows nothing from it.
        unsafe { file.edit(|file| file.add_metadata(&metadata)) }
    }
}

impl Deep for asdf_meta_t {
    unsafe fn copy_from(&mut self, original: &Self, file: Ref<asdf_file_t>) -> Result<()> {
        // SAFETY: the caller vouches for the original.
        unsafe {
            self.asdf_library = builtin::copy_of(original.asdf_library, file)?;
            self.history.extensions = builtin::copies_of(original.history.extensions, file)?;
            self.history.entries = builtin::copies_of(original.history.entries, file)?;
        }
        Ok(())
    }

    unsafe fn deinit(&mut self) {
        // SAFETY: the caller gives up these blocks.
        unsafe {
            builtin::destroy(self.asdf_library);
            builtin::destroy_list(self.history.extensions);
            builtin::destroy_list(self.history.entries);
        }
    }
}

/// Whether the value at `path` is a file's metadata.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_meta(file: Ref<asdf_file_t>, path: Text) -> bool {
    builtin::is_at::<asdf_meta_t>(file, path)
}

/// Whether the value is a file's metadata.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_meta(value: Ref<asdf_value_t>) -> bool {
    builtin::is::<asdf_meta_t>(value)
}

/// Reads a file's metadata at `path`. The caller releases it with `asdf_meta_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_meta(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*mut asdf_meta_t>,
) -> asdf_value_err_t {
    builtin::get(file, path, out)
}

/// Reads the value as a file's metadata. The caller releases it with `asdf_meta_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_meta(
    value: Ref<asdf_value_t>,
    out: Out<*mut asdf_meta_t>,
) -> asdf_value_err_t {
    builtin::value_as(value, out)
}

/// Sets `path` to a file's metadata. The struct stays the caller's. At the root, only
/// `asdf_library` and `history` are replaced, each if the struct has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_set_meta(
    file: Ref<asdf_file_t>,
    path: Text,
    obj: *const asdf_meta_t,
) -> asdf_value_err_t {
    let is_root =
        |(tree, node): (&crate::Tree, _)| node == tree.root() && tree.kind(node) == Kind::Mapping;
    // SAFETY: C vouches for its object.
    status(|| unsafe {
        if obj.is_null() || !(file, path).node().is_ok_and(is_root) {
            return Err(builtin::set(file, path, obj));
        }
        let file = writable(file)?;
        let node = emitted(file, asdf_meta_t::serialize(obj, file))?;
        emitted(file, edit_tree(file, |tree| Metadata::merge_into_root(tree, node)))
    })
}

/// As `asdf_set_meta`, into a detached value that the caller inserts or destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_of_meta(
    file: Ref<asdf_file_t>,
    obj: *const asdf_meta_t,
) -> Owned<asdf_value_t> {
    // SAFETY: C vouches for its object.
    unsafe { builtin::value_of(file, obj) }
}

/// A deep copy; NULL on failure. The caller releases it with `asdf_meta_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_meta_copy(
    file: Ref<asdf_file_t>,
    src: *const asdf_meta_t,
) -> *mut asdf_meta_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy(file, src) }
}

/// Makes a deep copy in `dst`, which the caller releases with `asdf_meta_deinit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_meta_copy_into(
    file: Ref<asdf_file_t>,
    src: *const asdf_meta_t,
    dst: *mut asdf_meta_t,
) -> bool {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy_into(file, src, dst) }
}

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_meta_array_copy(
    file: Ref<asdf_file_t>,
    src: *mut *const asdf_meta_t,
) -> *mut *mut asdf_meta_t {
    // SAFETY: C vouches for its list.
    unsafe { builtin::array_copy(file, src) }
}

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_meta_deinit(obj: *mut asdf_meta_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::deinit(obj) }
}

/// As `asdf_meta_deinit`, and then frees the struct. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_meta_destroy(obj: *mut asdf_meta_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::destroy(obj) }
}
