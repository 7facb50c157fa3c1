//! Opening and closing, and a file's last error.

use std::ffi::{c_char, c_int, c_void};
use std::path::Path;
use std::ptr::{NonNull, null_mut};
use std::sync::{Arc, PoisonError};

use libc::FILE;

use super::{asdf_file_t, config, source_of_stream};
use crate::Result;
use crate::capi::diagnostics::Diagnostics;
use crate::capi::ffi::guard;
use crate::capi::heap;
use crate::capi::pointers::{Ref, Text};
use crate::capi::types::asdf_array_storage_t::*;
use crate::capi::types::asdf_config_t;
use crate::capi::types::asdf_error_code_t::{self, ASDF_ERR_INVALID_ARGUMENT};
use crate::file::{File, Source};
use crate::log::Level;

const DEFAULT_INLINE_WARNING_THRESHOLD: u64 = 1024;

/// # Safety
/// The pointers in `config` are null or valid.
pub(crate) unsafe fn create(
    source: Result<Option<Source>>,
    is_read_only: bool,
    config: Ref<asdf_config_t>,
) -> *mut asdf_file_t {
    let file = source.map(|source| source.map_or_else(File::new, File::from_source));
    // SAFETY: the pointers in `config` are null or valid.
    unsafe { hand_out(file, is_read_only, config) }
}

/// # Safety
/// The pointers in `config` are null or valid.
unsafe fn hand_out(
    file: Result<File>,
    is_read_only: bool,
    config: Ref<asdf_config_t>,
) -> *mut asdf_file_t {
    let diagnostics = Diagnostics::new(config.map(|config| &config.log));
    let config = config.copied().unwrap_or_default();
    let mut file = match file {
        Ok(file) => file,
        Err(error) => {
            Diagnostics::global().record_through(&diagnostics, &error);
            return null_mut();
        }
    };
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        file.options = config::write_options(&config.emitter);
        file.limits = config::decode_limits(&config.decomp, &diagnostics);
    }
    let storage = config.emitter.array_storage.get().unwrap_or(ASDF_ARRAY_STORAGE_DEFAULT);
    let is_external = storage == ASDF_ARRAY_STORAGE_EXTERNAL;
    if is_external {
        diagnostics.log(Level::Error, format_args!("arrays cannot be written to external blocks"));
    }
    let threshold = config.emitter.inline_ndarray_warning_thresh as u64;
    let handle = Arc::new_cyclic(|this| asdf_file_t {
        this: this.clone(),
        file: Some(file).into(),
        buffers: Default::default(),
        diagnostics,
        is_read_only,
        array_storage: if is_external { ASDF_ARRAY_STORAGE_DEFAULT } else { storage },
        inline_warning_threshold: if threshold > 0 {
            threshold
        } else {
            DEFAULT_INLINE_WARNING_THRESHOLD
        },
        has_reported_tree: false.into(),
    });
    Arc::into_raw(handle).cast_mut()
}

fn refuse(name: &str, value: Option<&[u8]>) -> *mut asdf_file_t {
    let value = String::from_utf8_lossy(value.unwrap_or(b"(null)"));
    Diagnostics::global().record_code(ASDF_ERR_INVALID_ARGUMENT, &format!("{name}: {value}"));
    null_mut()
}

/// The file at `path`, which is created if it is missing; a new one if it is empty.
fn open_or_create(path: &Path) -> Result<File> {
    if !path.try_exists()? {
        std::fs::File::options().append(true).create(true).open(path)?;
    }
    let source = Source::open(path)?;
    Ok(if source.is_empty() { File::starting_at(&source) } else { File::from_source(source) })
}

/// Opens the file at `filename`, which may be a pipe. Nothing is parsed until it is needed.
///
/// `mode` is `"r"` (read-only), `"rw"` (the tree may be changed; a missing file is created) or
/// `"w"` (a new, empty file; `filename` is ignored). Changes reach the disk only through
/// `asdf_write_to_file`. `config` may be NULL and is copied.
///
/// The caller closes the result with `asdf_close`. On failure it is NULL, and `asdf_error(NULL)`
/// says why and names the file. For a missing one it is the bare text of `strerror`, as in libasdf,
/// and the log has the name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_open_file_ex(
    filename: Text,
    mode: Text,
    config: Ref<asdf_config_t>,
) -> *mut asdf_file_t {
    guard(|| {
        let is_mode = |name: &str| mode.str().is_some_and(|mode| mode.eq_ignore_ascii_case(name));
        let file = match filename.path() {
            _ if is_mode("w") => Ok(File::new()),
            _ if !is_mode("r") && !is_mode("rw") => return refuse("mode", mode.bytes()),
            None => return refuse("filename", None),
            Some(path) if is_mode("r") => File::open(path),
            Some(path) => open_or_create(path).map_err(|error| error.at(path.display())),
        };
        // SAFETY: C vouches for its configuration.
        unsafe { hand_out(file, is_mode("r"), config) }
    })
}

/// Opens the rest of a stream, read-only. The stream stays the caller's, and may be closed at
/// once. `filename` may be NULL; external blocks are looked for beside it.
///
/// The caller closes the result with `asdf_close`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_open_fp_ex(
    fp: *mut FILE,
    filename: Text,
    config: Ref<asdf_config_t>,
) -> *mut asdf_file_t {
    guard(|| match NonNull::new(fp) {
        // SAFETY: C vouches for its stream and its configuration.
        Some(fp) => unsafe {
            create(source_of_stream(fp, filename.path()).map(Some), true, config)
        },
        None => refuse("fp", None),
    })
}

/// Opens `size` bytes at `buf`, which are borrowed until `asdf_close` and never written. The tree
/// may be changed. A NULL `buf` gives a new, empty file.
///
/// The caller closes the result with `asdf_close`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_open_mem_ex(
    buf: *const c_void,
    size: usize,
    config: Ref<asdf_config_t>,
) -> *mut asdf_file_t {
    // SAFETY: C vouches for its configuration, and for the bytes until the close, which
    // revokes the source.
    guard(|| unsafe {
        let bytes = NonNull::new(buf.cast_mut()).map(|start| heap::lent(start, size));
        create(Ok(bytes.map(Source::from_lent_bytes)), false, config)
    })
}

/// Closes a file without writing it; NULL is ignored. Strings from its tree become invalid.
///
/// Its values, iterators, blocks and arrays must still be destroyed, before or afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_close(file: *mut asdf_file_t) {
    guard(|| {
        if !file.is_null() {
            // SAFETY: this is the count that the open gave to C, which has the file to itself.
            unsafe {
                let file = Arc::from_raw(file);
                *file.file.get() = None;
                file.buffers.lock().unwrap_or_else(PoisonError::into_inner).clear();
            }
        }
    })
}

/// The message of the file's last error, or NULL. It belongs to the file and lasts until the next
/// error or the close. Success does not clear it. A NULL `file` gives the error of a failed open.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_error(file: Ref<asdf_file_t>) -> *const c_char {
    guard(|| asdf_file_t::diagnostics_of(file).message())
}

/// The code of the error that `asdf_error` describes.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_error_code(file: Ref<asdf_file_t>) -> asdf_error_code_t {
    guard(|| asdf_file_t::diagnostics_of(file).code())
}

/// The `errno` of that error if its code is `ASDF_ERR_SYSTEM`, or else 0.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_error_errno(file: Ref<asdf_file_t>) -> c_int {
    guard(|| asdf_file_t::diagnostics_of(file).errno())
}
