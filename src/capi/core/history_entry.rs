//! `asdf/core/history_entry.h`: the steps in the making of a file.

use std::ffi::{c_char, c_int};
use std::ptr::null;

use super::parts::{self, optional_text, required_text};
use super::software::library_of;
use crate::Result;
use crate::capi::builtin::{self, Builtin, Deep, Descriptor};
use crate::capi::diagnostics::zero_or_failure;
use crate::capi::heap::{duplicate_c_text, duplicate_text, free};
use crate::capi::pointers::{Out, Owned, Ref, Text, null_argument, terminated};
use crate::capi::types::*;
use crate::capi::value::store::edit_tree;
use crate::schema::history::HistoryEntry;
use crate::tree::NodeId;

static DESCRIPTOR: Descriptor = Descriptor::of::<asdf_history_entry_t>(&[
    c"tag:stsci.edu:asdf/core/history_entry-1.0.0".as_ptr(),
    null(),
]);

impl asdf_history_entry_t {
    /// Fills a zeroed struct.
    pub(super) fn describe(&mut self, entry: &HistoryEntry) -> Result<()> {
        self.description = duplicate_text(&entry.description)?;
        if let Some(time) = &entry.time {
            self.time = builtin::allocated(|made: &mut asdf_time_t| made.describe(time))?;
        }
        if !entry.software.is_empty() {
            self.software = builtin::list_of(&entry.software, asdf_software_t::describe)?;
        }
        Ok(())
    }

    /// # Safety
    /// The struct's pointers are null or valid.
    pub(super) unsafe fn to_entry(self) -> Result<HistoryEntry> {
        // SAFETY: the caller vouches for the pointers.
        unsafe {
            let software = terminated(self.software).map(|software| (*software).to_software());
            Ok(HistoryEntry {
                description: optional_text(self.description)?.unwrap_or_default(),
                time: self.time.as_ref().map(|time| time.to_time()).transpose()?,
                software: software.collect::<Result<_>>()?,
            })
        }
    }
}

impl Builtin for asdf_history_entry_t {
    const DESCRIPTOR: &'static Descriptor = &DESCRIPTOR;

    fn deserialize(&mut self, value: &asdf_value_t) -> Result<()> {
        parts::read(value, HistoryEntry::read, |entry| self.describe(entry))
    }

    unsafe fn serialize(this: *const Self, file: &asdf_file_t) -> Result<NodeId> {
        // SAFETY: the caller vouches for the struct.
        let entry = unsafe { (*this).to_entry() }?;
        // SAFETY: a set has the file to itself, and what is written is a copy of the struct.
        unsafe { edit_tree(file, |tree| entry.write(tree)) }?
    }
}

impl Deep for asdf_history_entry_t {
    unsafe fn copy_from(&mut self, original: &Self, file: Ref<asdf_file_t>) -> Result<()> {
        // SAFETY: the caller vouches for the original.
        unsafe {
            self.description = duplicate_c_text(original.description)?;
            self.time = builtin::copy_of(original.time, file)?;
            self.software = builtin::copies_of(original.software, file)?;
        }
        Ok(())
    }

    unsafe fn deinit(&mut self) {
        // SAFETY: the caller gives up these blocks.
        unsafe {
            free(self.description);
            builtin::destroy(self.time.cast_mut());
            builtin::destroy_list(self.software);
        }
    }
}

/// Appends an entry to the file's history, with the software that `asdf_library` is to name. The
/// entries that are there stay as they are. A read-only file takes one too, for a write elsewhere.
///
/// Returns 0, or -1 with the file's error set, as when `history` holds something else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_history_entry_add(
    file: Ref<asdf_file_t>,
    description: *const c_char,
) -> c_int {
    let add = |file: &asdf_file_t| {
        // SAFETY: C vouches for its string.
        let description = unsafe { required_text(description, "description") }?;
        let software = vec![library_of(file.file()?)?];
        let (entry, standard) =
            (HistoryEntry { description, time: None, software }, file.file()?.standard()?);
        // SAFETY: C has the file to itself, and the entry borrows nothing from it.
        unsafe { edit_tree(file, |tree| entry.append_to(tree, standard)) }?
    };
    zero_or_failure(file, || add(file.ok_or_else(|| null_argument("file"))?))
}

/// Whether the value at `path` is a history entry.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_is_history_entry(file: Ref<asdf_file_t>, path: Text) -> bool {
    builtin::is_at::<asdf_history_entry_t>(file, path)
}

/// Whether the value is a history entry.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_is_history_entry(value: Ref<asdf_value_t>) -> bool {
    builtin::is::<asdf_history_entry_t>(value)
}

/// Reads a history entry at `path`. The caller releases it with `asdf_history_entry_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_get_history_entry(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*mut asdf_history_entry_t>,
) -> asdf_value_err_t {
    builtin::get(file, path, out)
}

/// Reads the value as a history entry. The caller releases it with `asdf_history_entry_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_value_as_history_entry(
    value: Ref<asdf_value_t>,
    out: Out<*mut asdf_history_entry_t>,
) -> asdf_value_err_t {
    builtin::value_as(value, out)
}

/// Sets `path` to a history entry. The struct stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_set_history_entry(
    file: Ref<asdf_file_t>,
    path: Text,
    obj: *const asdf_history_entry_t,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::set(file, path, obj) }
}

/// As `asdf_set_history_entry`, into a detached value that the caller inserts or destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_value_of_history_entry(
    file: Ref<asdf_file_t>,
    obj: *const asdf_history_entry_t,
) -> Owned<asdf_value_t> {
    // SAFETY: C vouches for its object.
    unsafe { builtin::value_of(file, obj) }
}

/// A deep copy; NULL on failure. The caller releases it with `asdf_history_entry_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_history_entry_copy(
    file: Ref<asdf_file_t>,
    src: *const asdf_history_entry_t,
) -> *mut asdf_history_entry_t {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy(file, src) }
}

/// Makes a deep copy in `dst`, which the caller releases with `asdf_history_entry_deinit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_history_entry_copy_into(
    file: Ref<asdf_file_t>,
    src: *const asdf_history_entry_t,
    dst: *mut asdf_history_entry_t,
) -> bool {
    // SAFETY: C vouches for its object.
    unsafe { builtin::copy_into(file, src, dst) }
}

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_history_entry_array_copy(
    file: Ref<asdf_file_t>,
    src: *mut *const asdf_history_entry_t,
) -> *mut *mut asdf_history_entry_t {
    // SAFETY: C vouches for its list.
    unsafe { builtin::array_copy(file, src) }
}

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_history_entry_deinit(obj: *mut asdf_history_entry_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::deinit(obj) }
}

/// As `asdf_history_entry_deinit`, and then frees the struct. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_history_entry_destroy(obj: *mut asdf_history_entry_t) {
    // SAFETY: C vouches for its object.
    unsafe { builtin::destroy(obj) }
}
