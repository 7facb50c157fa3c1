//! Arrays over the caller's memory and the other way round, as bindings to other languages need.

use std::ffi::{c_int, c_void};
use std::ptr::NonNull;

use super::arrays::{reported, room, with_array};
use crate::block::Block;
use crate::capi::core::ndarray::private::Private;
use crate::capi::core::ndarray::read::{invalid, target};
use crate::capi::diagnostics::zero_or_failure;
use crate::capi::heap;
use crate::capi::pointers::{Out, Ref, null_argument, put};
use crate::capi::types::*;
use crate::ndarray::{Array, Fit};
use crate::storage::Source;

/// Makes the `size` bytes at `data` the array's data, without a copy. Its fields say how they are
/// laid out; without `strides`, the elements must end where the bytes do. The bytes must last until the array, its views and each file that one of them was
/// set in are released. `asdf_ndarray_data_dealloc` releases the struct's hold on them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_borrow(
    ndarray: Option<&mut asdf_ndarray_t>,
    data: *const c_void,
    size: usize,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array, and for the bytes as long as they are read.
    reported(None, || unsafe {
        let ndarray = ndarray.ok_or_else(|| null_argument("ndarray"))?;
        let start = NonNull::new(data.cast_mut()).or((size == 0).then(NonNull::dangling));
        let bytes = heap::lent(start.ok_or_else(|| null_argument("data"))?, size);
        let block = Block::new(Source::from_borrowed_bytes(bytes));
        let array = Array::over(ndarray.form()?, block.into());
        array.reader()?.check()?;
        let needed = array.form.offset.saturating_add(array.form.packed_size());
        if array.form.strides.is_none() && needed != size as u64 {
            let hint =
                "; records are packed, so give padded structs to asdfx_ndarray_write_records";
            let hint = if array.form.datatype.fields().is_empty() { "" } else { hint };
            return Err(invalid(&format!(
                "the array has {needed} bytes, but data has {size}{hint}"
            )));
        }
        let private = Private { choices: ndarray.choices(), ..Private::new(array, None) };
        ndarray.replace_reserved(private.into_word());
        Ok(Fit::InRange)
    })
}

/// Checks that the array's block holds all its elements, and lends the whole block: `offset` and
/// `strides` count from `*data`. The bytes belong to the array. Without `decompress`, `*data` is
/// NULL for a block that would have to be decompressed first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_bytes(
    ndarray: Ref<asdf_ndarray_t>,
    decompress: bool,
    data: Out<*const c_void>,
    size: Out<usize>,
) -> asdf_ndarray_err_t {
    let lend = |array: Array, _: &Private| {
        let reader = array.reader()?;
        reader.check()?;
        let is_lent = decompress || reader.block.direct().is_some();
        let bytes = is_lent.then(|| reader.block.data()).transpose()?;
        put(data, bytes.map_or(std::ptr::null(), |bytes| bytes.as_ptr().cast()));
        put(size, bytes.map_or(0, <[u8]>::len));
        Ok(Fit::InRange)
    };
    // SAFETY: C vouches for its array.
    unsafe { with_array(ndarray, lend) }
}

/// Returns 0, or -1 if the file is mapped into memory and has since been written in place, which
/// makes reading it unsafe. A file that was replaced, as this library does it, or deleted is safe.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_check_unchanged(file: Ref<asdf_file_t>) -> c_int {
    zero_or_failure(file, || {
        let source = file.ok_or_else(|| null_argument("file"))?.file()?.source();
        source.map_or(Ok(()), Source::check)
    })
}

/// As `asdf_ndarray_read_all`, into exactly `size` bytes at `dst`. Any other size is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_read_into(
    ndarray: Ref<asdf_ndarray_t>,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: *mut c_void,
    size: usize,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array and its room.
    unsafe {
        with_array(ndarray, |array, _| {
            array.reader()?.all(target(ndarray, dst_t)?)?.fill(room(dst, size)?)
        })
    }
}
