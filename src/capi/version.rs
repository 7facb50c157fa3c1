//! `asdf/version.h`: version texts in parts.

use std::ptr::{null, null_mut};

use crate::Result;
use crate::capi::builtin::{Deep, allocated, destroy};
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::heap::{duplicate_c_text, duplicate_text, free};
use crate::capi::pointers::{Ref, Text};
use crate::capi::types::{asdf_file_t, asdf_version_t};
use crate::version::Version;

impl Deep for asdf_version_t {
    unsafe fn copy_from(&mut self, original: &Self, _: Ref<asdf_file_t>) -> Result<()> {
        (self.major, self.minor, self.patch) = (original.major, original.minor, original.patch);
        // SAFETY: the caller vouches for the strings.
        unsafe {
            self.version = duplicate_c_text(original.version)?;
            self.extra = duplicate_c_text(original.extra)?;
        }
        Ok(())
    }

    unsafe fn deinit(&mut self) {
        // SAFETY: the caller gives up these blocks.
        unsafe {
            free(self.version);
            free(self.extra);
        }
    }
}

/// The parts of `text`, in memory from `malloc`.
pub fn parsed(text: &[u8]) -> Result<*mut asdf_version_t> {
    allocated(|version: &mut asdf_version_t| {
        let Version { numbers, extra } = Version::parse(text);
        [version.major, version.minor, version.patch] = numbers;
        version.version = duplicate_text(text)?;
        version.extra = extra.map(duplicate_text).transpose()?.map_or(null(), <*mut _>::cast_const);
        Ok(())
    })
}

/// Keeps the text, reads up to three numbers from its start and puts the rest in `extra`. Gives
/// NULL for NULL. The caller releases the result with `asdf_version_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_version_parse(version: Text) -> *mut asdf_version_t {
    guard(|| {
        required(version.bytes(), "version")
            .and_then(|text| parsed(text).ok())
            .unwrap_or(null_mut())
    })
}

/// A deep copy; NULL on failure. The caller releases it with `asdf_version_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_version_copy(version: *const asdf_version_t) -> *mut asdf_version_t {
    // SAFETY: C vouches for its object.
    unsafe { crate::capi::builtin::copy(None, version) }
}

/// Frees a version and its strings. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_version_destroy(version: *mut asdf_version_t) {
    // SAFETY: C vouches for its object.
    unsafe { destroy(version) }
}
