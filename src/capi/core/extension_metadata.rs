//! `asdf/core/extension_metadata.h`: the extensions that a file was written with.

use std::ptr::{self, null};

use super::parts::{self, required_text};
use crate::Result;
use crate::capi::builtin::{self, Builtin, Deep, Descriptor};
use crate::capi::heap::{duplicate_c_text, duplicate_text, free};
use crate::capi::pointers::{Out, Owned, Ref, Text};
use crate::capi::types::*;
use crate::capi::value::store::Item;
use crate::schema::metadata::ExtensionMetadata;
use crate::tree::NodeId;

static DESCRIPTOR: Descriptor = Descriptor::of::<asdf_extension_metadata_t>(&[
    c"tag:stsci.edu:asdf/core/extension_metadata-1.0.0".as_ptr(),
    null(),
]);

impl asdf_extension_metadata_t {
    /// Fills a zeroed struct with what was read from `file`.
    pub(super) fn describe(&mut self, read: &ExtensionMetadata, file: &asdf_file_t) -> Result<()> {
        self.extension_class = duplicate_text(&read.class)?;
        if let Some(package) = &read.package {
            self.package = builtin::allocated(|made: &mut asdf_software_t| made.describe(package))?;
        }
        if let Some(node) = read.properties {
            self.metadata = Box::into_raw(asdf_value_t::new(file, node).into());
        }
        Ok(())
    }

    /// The record for a write to `file`.
    ///
    /// # Safety
    /// The struct's pointers are null or valid.
    pub(super) unsafe fn to_metadata(self, file: &asdf_file_t) -> Result<ExtensionMetadata> {
        // SAFETY: the caller vouches for the pointers.
        unsafe {
            Ok(ExtensionMetadata {
                class: required_text(self.extension_class, "extension_class")?,
                package: self.package.as_ref().map(|package| package.to_software()).transpose()?,
                properties: self.metadata.as_ref().map(|it| it.into_node(file)).transpose()?,
            })
        }
    }
}

impl Builtin for asdf_extension_metadata_t {
    const DESCRIPTOR: &'static Descriptor = &DESCRIPTOR;

    fn deserialize(&mut self, value: &asdf_value_t) -> Result<()> {
        parts::read(value, ExtensionMetadata::read, |read| self.describe(read, &value.file))
    }

    unsafe fn serialize(this: *const Self, file: &asdf_file_t) -> Result<NodeId> {
        // SAFETY: the caller vouches for the struct.
        let metadata = unsafe { (*this).to_metadata(file) }?;
        // SAFETY: C has the file to itself, and `metadata` borrows nothing from it.
        unsafe {
            file.edit(|file| {
                file.tag_for("extension_metadata")?;
                Ok(metadata.write(file.tree_mut()?))
            })
        }
    }
}

impl Deep for asdf_extension_metadata_t {
    unsafe fn copy_from(&mut self, original: &Self, file: Ref<asdf_file_t>) -> Result<()> {
        // SAFETY: the caller vouches for the original.
        let mapping = unsafe {
            self.extension_class = duplicate_c_text(original.extension_class)?;
            self.package = builtin::copy_of(original.package, file)?;
            original.metadata.as_ref()
        };
        let Some(mapping) = mapping else { return Ok(()) };
        let file = file.unwrap_or(&mapping.file);
        // Other threads may be reading the tree, so a node of it gets only another view.
        let is_in_tree = ptr::eq(file, &*mapping.file) && !mapping.is_detached();
        // SAFETY: a call that makes a node has the file to itself.
        let node = if is_in_tree { mapping.node } else { unsafe { mapping.into_node(file) }? };
        self.metadata = Box::into_raw(asdf_value_t::new(file, node).into());
        Ok(())
    }

    unsafe fn deinit(&mut self) {
        // SAFETY: the caller gives up these blocks and the handle.
        unsafe {
            free(self.extension_class);
            builtin::destroy(self.package.cast_mut());
            if !self.metadata.is_null() {
                drop(Box::from_raw(self.metadata));
            }
        }
    }
}

/// Whether the value at `path` is an extension's record.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_extension_metadata(file: Ref<asdf_file_t>, path: Text) -> bool {
    builtin::is_at::<asdf_extension_metadata_t>(file, path)
}

/// Whether the value is an extension's record.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_extension_metadata(value: Ref<asdf_value_t>) -> bool {
    builtin::is::<asdf_extension_metadata_t>(value)
}

/// Reads an extension's record at `path`. The caller releases it with `asdf_extension_metadata_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_extension_metadata(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*mut asdf_extension_metadata_t>,
) -> asdf_value_err_t {
    builtin::get(file, path, out)
}

/// Reads the value as an extension's record. The caller releases it with `asdf_extension_metadata_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_extension_metadata(
    value: Ref<asdf_value_t>,
    out: Out<*mut asdf_extension_metadata_t>,
) -> asdf_value_err_t {
    builtin::value_as(value, out)
}

/// Sets `path` to an extension's record. The struct stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_set_extension_metadata(
    file: Ref<asdf_file_t>,
    path: Text,
    obj: *const asdf_extension_metadata_t,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::set(file, path, obj) }
}

/// As `asdf_set_extension_metadata`, into a detached value that the caller inserts or destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_of_extension_metadata(
    file: Ref<asdf_file_t>,
    obj: *const asdf_extension_metadata_t,
) -> Owned<asdf_value_t> {
    // SAFETY: C vouches for its object.
    unsafe { builtin::value_of(file, obj) }
}

/// A deep copy for use with `file`; NULL on failure. If `metadata` is in the tree of `file`, the
/// copy's is a view of the same node. The caller releases it with `asdf_extension_metadata_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_extension_metadata_copy(
    file: Ref<asdf_file_t>,
    src: *const asdf_extension_metadata_t,
) -> *mut asdf_extension_metadata_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy(file, src) }
}

/// Makes a deep copy in `dst`, which the caller releases with `asdf_extension_metadata_deinit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_extension_metadata_copy_into(
    file: Ref<asdf_file_t>,
    src: *const asdf_extension_metadata_t,
    dst: *mut asdf_extension_metadata_t,
) -> bool {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy_into(file, src, dst) }
}

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_extension_metadata_array_copy(
    file: Ref<asdf_file_t>,
    src: *mut *const asdf_extension_metadata_t,
) -> *mut *mut asdf_extension_metadata_t {
    // SAFETY: C vouches for its list.
    unsafe { builtin::array_copy(file, src) }
}

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_extension_metadata_deinit(obj: *mut asdf_extension_metadata_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::deinit(obj) }
}

/// As `asdf_extension_metadata_deinit`, and then frees the struct. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_extension_metadata_destroy(obj: *mut asdf_extension_metadata_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::destroy(obj) }
}
