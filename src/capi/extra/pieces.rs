//! Writes a file whose arrays arrive in pieces.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use super::arrays::bytes;
use crate::Result;
use crate::capi::core::ndarray::read::invalid;
use crate::capi::core::software::with_library;
use crate::capi::diagnostics::{recorded, zero_or_failure};
use crate::capi::ffi::guard;
use crate::capi::pointers::{Owned, Ref, Text, null_argument};
use crate::capi::types::*;
use crate::capi::value::read::status;
use crate::capi::value::store::{Bytes, emitted, writable};
use crate::file::{File, PieceWriter};
use crate::ndarray::Form;

/// A file that is being written. One thread at a time may use it.
pub struct asdfx_writer_t {
    file: Arc<asdf_file_t>,
    writer: PieceWriter,
}

/// Has `set` put at `path` an array that the struct only describes.
///
/// # Safety
/// The struct's pointers are null or valid.
pub(super) unsafe fn declare(
    file: Ref<asdf_file_t>,
    path: Text,
    ndarray: Ref<asdf_ndarray_t>,
    set: impl FnOnce(&mut File, &str, Form, &asdf_ndarray_t) -> Result<()>,
) -> asdf_value_err_t {
    status(|| {
        if let Some(locked) = file.filter(|file| file.is_read_only) {
            locked.diagnostics.record_code(asdf_error_code_t::ASDF_ERR_STREAM_READ_ONLY, "");
        }
        let (file, path) = (writable(file)?, Bytes::from(path));
        // SAFETY: the caller vouches for the struct. A set has the file to itself.
        let declare = || unsafe {
            let ndarray = ndarray.ok_or_else(|| null_argument("ndarray"))?;
            let form = ndarray.form()?;
            file.edit(|file| set(file, path.str()?, form, ndarray))
        };
        emitted(file, declare())
    })
}

/// Sets `path` to an array whose bytes a writer will be given; until then it cannot be read, and
/// no other call can write the file. Only the type, the shape, the byte order and the compressor
/// of `ndarray` are used, and it stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_set_pending(
    file: Ref<asdf_file_t>,
    path: Text,
    ndarray: Ref<asdf_ndarray_t>,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its array.
    unsafe {
        declare(file, path, ndarray, |file, path, form, ndarray| {
            file.set_pending(path, &form, ndarray.choices().compressor()?.flatten())
        })
    }
}

/// Starts to write `file` to `filename`, which changes only at `asdfx_writer_finish`. The file
/// must stay open meanwhile, and gets the writer's errors.
///
/// The caller ends the result with `asdfx_writer_finish` or `asdfx_writer_abort`. On failure it
/// is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_writer_open(
    file: Ref<asdf_file_t>,
    filename: Text,
) -> Owned<asdfx_writer_t> {
    let open = || {
        let (file, path) = (file.ok_or_else(|| null_argument("file"))?, filename.path());
        let begin =
            |file: &mut File| file.save_in_pieces(path.ok_or_else(|| null_argument("filename"))?);
        // SAFETY: a write has the file to itself, and only the core runs meanwhile.
        let writer = unsafe { file.edit(|file| with_library(file, begin)) }?;
        Ok(Box::new(asdfx_writer_t { file: file.share(), writer }))
    };
    guard(|| recorded(file, open()))
}

/// Gives the next `size` bytes to the first pending array that is not yet whole, in the order in
/// which they were set. The bytes are in row-major order and the array's byte order.
///
/// Returns 0 or -1. A piece that runs past the end of its array is refused and changes nothing;
/// after any other failure the file cannot be finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_writer_write(
    writer: Option<&mut asdfx_writer_t>,
    data: *const c_void,
    size: usize,
) -> c_int {
    let Some(asdfx_writer_t { file, writer }) = writer else {
        return zero_or_failure(None, || Err(null_argument("writer")));
    };
    zero_or_failure(Some(file), || {
        if file.file().is_err() {
            return Err(invalid("the file was closed before its writer had finished"));
        }
        // SAFETY: C vouches for its bytes.
        writer.write(unsafe { bytes("data", data, size) }?)
    })
}

/// The bytes that the current array lacks; 0 once all are whole.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_writer_remaining(writer: Option<&asdfx_writer_t>) -> u64 {
    writer.map_or(0, |writer| writer.writer.remaining())
}

/// Puts the file in place and releases the writer. Returns 0, or -1 if an array lacks bytes or a
/// write has failed; the path is then as it was.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_writer_finish(writer: Owned<asdfx_writer_t>) -> c_int {
    let file = writer.as_ref().map(|writer| writer.file.clone());
    zero_or_failure(file.as_deref(), || {
        writer.ok_or_else(|| null_argument("writer"))?.writer.finish()
    })
}

/// Releases the writer and leaves the path as it was. NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_writer_abort(writer: Owned<asdfx_writer_t>) {
    guard(|| drop(writer))
}
