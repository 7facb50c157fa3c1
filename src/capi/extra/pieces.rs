//! Writes a file whose arrays arrive in pieces.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use super::arrays::bytes;
use crate::Result;
use crate::capi::core::ndarray::read::invalid;
use crate::capi::core::software::with_library;
use crate::capi::diagnostics::{recorded, required, zero_or_failure};
use crate::capi::ffi::guard;
use crate::capi::pointers::{Owned, Ref, Text, null_argument, slice};
use crate::capi::types::*;
use crate::capi::value::read::status;
use crate::capi::value::store::{Bytes, emitted, writable};
use crate::file::{File, PieceWriter};
use crate::ndarray::Form;

/// A file that is being written. Any number of threads may give it bytes at once.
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
/// must stay open meanwhile, refuses changes, and gets the writer's errors.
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

/// Has `give` pass the `size` bytes at `data` to the writer, and gives the status.
///
/// # Safety
/// `data` is null or has `size` bytes.
unsafe fn give(
    writer: Ref<asdfx_writer_t>,
    (data, size): (*const c_void, usize),
    give: impl FnOnce(&PieceWriter, &File, &[u8]) -> Result<()>,
) -> c_int {
    zero_or_failure(writer.map(|writer| &*writer.file), || {
        let asdfx_writer_t { file, writer } = writer.ok_or_else(|| null_argument("writer"))?;
        let closed = |_| invalid("the file was closed before its writer had finished");
        // SAFETY: `data` is null or has that many bytes, which are not used after the call.
        give(writer, file.file().map_err(closed)?, unsafe { bytes("data", data, size) }?)
    })
}

/// Gives the next `size` bytes to the first pending array that is not yet whole, in the order in
/// which they were set. The bytes are in row-major order and the array's byte order.
///
/// Returns 0 or -1. A piece that runs past the end of its array is refused and changes nothing;
/// after any other failure the file cannot be finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_writer_write(
    writer: Ref<asdfx_writer_t>,
    data: *const c_void,
    size: usize,
) -> c_int {
    // SAFETY: `data` is null or has `size` bytes.
    unsafe { give(writer, (data, size), |writer, _, bytes| writer.write(bytes)) }
}

/// Gives the pending array at `path` the tile of `shape` at `origin`, which have an item for each
/// axis. The `size` bytes at `data` are its elements, in row-major order and the array's byte order.
/// Tiles of any size, and of any of the arrays, may come in any order and from any threads at once.
///
/// Returns 0 or -1. A tile that leaves its array, overlaps an earlier one or has another size is
/// refused and changes nothing; after any other failure the file cannot be finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_writer_write_tile(
    writer: Ref<asdfx_writer_t>,
    path: Text,
    origin: *const u64,
    shape: *const u64,
    data: *const c_void,
    size: usize,
) -> c_int {
    // SAFETY: `data` is null or has `size` bytes; `origin` and `shape` are null or have an item for
    // each of the array's axes.
    unsafe {
        give(writer, (data, size), |writer, file, bytes| {
            let path = path.named("path")?;
            let array = file.array(path)?;
            let axes = |items, name| {
                slice(items, array.form.shape.len()).ok_or_else(|| null_argument(name))
            };
            let (origin, shape) = (axes(origin, "origin")?, axes(shape, "shape")?);
            writer.write_tile(&array, origin, shape, bytes).map_err(|error| error.at(path))
        })
    }
}

/// The bytes that the first array that is not whole lacks; 0 once all are.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_writer_remaining(writer: Option<&asdfx_writer_t>) -> u64 {
    guard(|| required(writer, "writer").map_or(0, |writer| writer.writer.remaining()))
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
