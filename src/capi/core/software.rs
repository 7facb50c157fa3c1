//! `asdf/core/software.h`: the software that a file names.

use std::ptr::{null, null_mut};

use super::asdf::libasdf_software;
use super::parts::{optional_text, required_text};
use crate::Result;
use crate::capi::builtin::{self, Builtin, Deep, Descriptor};
use crate::capi::ffi::guard;
use crate::capi::heap::{duplicate_c_text, duplicate_text, free};
use crate::capi::pointers::{Out, Owned, Ref, Text};
use crate::capi::types::*;
use crate::capi::value::store::edit_tree;
use crate::capi::version;
use crate::file::File;
use crate::schema::software::Software;
use crate::tree::NodeId;

static DESCRIPTOR: Descriptor = Descriptor::of::<asdf_software_t>(&[
    c"tag:stsci.edu:asdf/core/software-1.0.0".as_ptr(),
    null(),
]);

impl asdf_software_t {
    /// Fills a zeroed struct.
    pub(super) fn describe(&mut self, software: &Software) -> Result<()> {
        let optional = |text: &Option<String>| text.as_ref().map_or(Ok(null_mut()), duplicate_text);
        self.name = duplicate_text(&software.name)?;
        self.version = version::parsed(software.version.as_bytes())?;
        self.author = optional(&software.author)?;
        self.homepage = optional(&software.homepage)?;
        Ok(())
    }

    /// # Safety
    /// The struct's pointers are null or valid.
    pub(super) unsafe fn to_software(self) -> Result<Software> {
        // SAFETY: the caller vouches for the pointers.
        unsafe {
            let version = self.version.as_ref().map_or(null(), |version| version.version);
            Ok(Software {
                name: required_text(self.name, "the software's name")?,
                version: required_text(version, "the software's version")?,
                author: optional_text(self.author)?,
                homepage: optional_text(self.homepage)?,
            })
        }
    }
}

impl Builtin for asdf_software_t {
    const DESCRIPTOR: &'static Descriptor = &DESCRIPTOR;

    fn deserialize(&mut self, value: &asdf_value_t) -> Result<()> {
        self.describe(&Software::read(value.file.file()?.tree()?, value.node)?)
    }

    unsafe fn serialize(this: *const Self, file: &asdf_file_t) -> Result<NodeId> {
        // SAFETY: the caller vouches for the struct.
        let software = unsafe { (*this).to_software() }?;
        // SAFETY: a set has the file to itself, and what is written is a copy of the struct.
        unsafe { edit_tree(file, |tree| software.write(tree)) }
    }
}

impl Deep for asdf_software_t {
    unsafe fn copy_from(&mut self, original: &Self, file: Ref<asdf_file_t>) -> Result<()> {
        // SAFETY: the caller vouches for the original.
        unsafe {
            self.name = duplicate_c_text(original.name)?;
            self.version = builtin::copy_of(original.version, file)?;
            self.author = duplicate_c_text(original.author)?;
            self.homepage = duplicate_c_text(original.homepage)?;
        }
        Ok(())
    }

    unsafe fn deinit(&mut self) {
        // SAFETY: the caller gives up these blocks.
        unsafe {
            [self.name, self.author, self.homepage].into_iter().for_each(|text| free(text));
            builtin::destroy(self.version.cast_mut());
        }
    }
}

/// The software that `file` is to name as its writer.
pub fn library_of(file: &File) -> Result<Software> {
    // SAFETY: a program that changes the symbol keeps it valid, and not during a call.
    file.options.library.clone().map_or_else(|| unsafe { libasdf_software.to_software() }, Ok)
}

/// Runs a write that names that software. A later one sees what `libasdf_software` holds by then.
pub fn with_library<T>(file: &mut File, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    let library = library_of(file)?;
    let chosen = file.options.library.replace(library);
    let outcome = write(file);
    file.options.library = chosen;
    outcome
}

fn set_library(handle: Ref<asdf_file_t>, choose: impl FnOnce(&File) -> Result<Software>) {
    let set = |file: &mut File| choose(file).map(|library| file.options.library = Some(library));
    guard(|| {
        // SAFETY: the call changes the file, so it has the file to itself.
        handle.and_then(|handle| handle.report(unsafe { handle.edit(set) }));
    })
}

/// Makes writes of `file` name a copy of `software` in `asdf_library`, in place of
/// `libasdf_software`. Without a name and a version it is refused, and the file's error is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_library_set(
    file: Ref<asdf_file_t>,
    software: Option<&asdf_software_t>,
) {
    // SAFETY: C vouches for its object.
    set_library(file, |_| unsafe { software.copied().unwrap_or_default().to_software() })
}

/// As `asdf_library_set`, for the version alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_library_set_version(
    file: Ref<asdf_file_t>,
    version: *const std::ffi::c_char,
) {
    set_library(file, |file| {
        // SAFETY: C vouches for its string.
        Ok(Software { version: unsafe { required_text(version, "version") }?, ..library_of(file)? })
    })
}

/// Whether the value at `path` is a software record.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_software(file: Ref<asdf_file_t>, path: Text) -> bool {
    builtin::is_at::<asdf_software_t>(file, path)
}

/// Whether the value is a software record.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_software(value: Ref<asdf_value_t>) -> bool {
    builtin::is::<asdf_software_t>(value)
}

/// Reads a software record at `path`. The caller releases it with `asdf_software_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_software(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*mut asdf_software_t>,
) -> asdf_value_err_t {
    builtin::get(file, path, out)
}

/// Reads the value as a software record. The caller releases it with `asdf_software_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_software(
    value: Ref<asdf_value_t>,
    out: Out<*mut asdf_software_t>,
) -> asdf_value_err_t {
    builtin::value_as(value, out)
}

/// Sets `path` to a software record. The struct stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_set_software(
    file: Ref<asdf_file_t>,
    path: Text,
    obj: *const asdf_software_t,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::set(file, path, obj) }
}

/// As `asdf_set_software`, into a detached value that the caller inserts or destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_of_software(
    file: Ref<asdf_file_t>,
    obj: *const asdf_software_t,
) -> Owned<asdf_value_t> {
    // SAFETY: C vouches for its object.
    unsafe { builtin::value_of(file, obj) }
}

/// A deep copy; NULL on failure. The caller releases it with `asdf_software_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_software_copy(
    file: Ref<asdf_file_t>,
    src: *const asdf_software_t,
) -> *mut asdf_software_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy(file, src) }
}

/// Makes a deep copy in `dst`, which the caller releases with `asdf_software_deinit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_software_copy_into(
    file: Ref<asdf_file_t>,
    src: *const asdf_software_t,
    dst: *mut asdf_software_t,
) -> bool {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy_into(file, src, dst) }
}

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_software_array_copy(
    file: Ref<asdf_file_t>,
    src: *mut *const asdf_software_t,
) -> *mut *mut asdf_software_t {
    // SAFETY: C vouches for its list.
    unsafe { builtin::array_copy(file, src) }
}

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_software_deinit(obj: *mut asdf_software_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::deinit(obj) }
}

/// As `asdf_software_deinit`, and then frees the struct. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_software_destroy(obj: *mut asdf_software_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::destroy(obj) }
}
