//! Appends rows to a streamed array.

use std::ffi::{c_int, c_void};

use super::arrays::bytes;
use super::pieces::declare;
use crate::capi::core::ndarray::read::invalid;
use crate::capi::diagnostics::{recorded, required, zero_or_failure};
use crate::capi::ffi::guard;
use crate::capi::pointers::{Owned, Ref, Text, null_argument};
use crate::capi::types::*;
use crate::file::Appender;

/// A streamed array on disk that takes rows. One thread at a time may use it.
pub struct asdfx_stream_t {
    appender: Appender,
}

/// Sets `path` to a streamed array with no rows. `row` gives the type, shape and byte order of
/// each row, and stays the caller's; with no axes, a row is one element. Write the file, and then
/// add rows through `asdfx_stream_open`. A file has one such array, which is not compressed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_set_streamed(
    file: Ref<asdf_file_t>,
    path: Text,
    row: Ref<asdf_ndarray_t>,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its array.
    unsafe {
        declare(file, path, row, |file, path, mut form, row| {
            if row.choices().compressor()?.flatten().is_some() {
                return Err(invalid("a streamed array cannot be compressed"));
            }
            form.shape.truncate(row.ndim as usize);
            file.set_streamed(path, &form)
        })
    }
}

/// Opens the streamed array at `path` in the file at `filename`, to add rows. Only one stream may
/// be open on a file. If the file ends inside a row, the next row takes that one's place.
///
/// The caller closes the result with `asdfx_stream_close`. On failure it is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_stream_open(filename: Text, path: Text) -> Owned<asdfx_stream_t> {
    let open = || {
        let filename = filename.path().ok_or_else(|| null_argument("filename"))?;
        let appender = Appender::open(filename, path.named("path")?)?;
        Ok(Box::new(asdfx_stream_t { appender }))
    };
    guard(|| recorded(None, open()))
}

/// Adds the `size` bytes at `rows`: whole rows, packed and in the host's byte order. Returns 0, or
/// -1 with none of them added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_stream_append(
    stream: Option<&mut asdfx_stream_t>,
    rows: *const c_void,
    size: usize,
) -> c_int {
    zero_or_failure(None, || {
        // SAFETY: C vouches for its bytes.
        stream
            .ok_or_else(|| null_argument("stream"))?
            .appender
            .append(unsafe { bytes("rows", rows, size) }?)
    })
}

/// The number of rows that the array has.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_stream_rows(stream: Option<&asdfx_stream_t>) -> u64 {
    required(stream, "stream").map_or(0, |stream| stream.appender.rows())
}

/// The bytes of one row.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_stream_row_size(stream: Option<&asdfx_stream_t>) -> u64 {
    required(stream, "stream").map_or(0, |stream| stream.appender.row().packed_size())
}

/// Waits until the rows are on disk, and releases the stream; NULL is ignored. Returns 0, or -1
/// if they could not be stored, or the file was replaced or deleted meanwhile.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_stream_close(stream: Owned<asdfx_stream_t>) -> c_int {
    zero_or_failure(None, || stream.map_or(Ok(()), |stream| stream.appender.finish()))
}
