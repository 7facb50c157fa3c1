//! An array's buffer or block, and how it is to be stored.

use std::ffi::{c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use super::private::{Private, Reserved, ticket};
use crate::Result;
use crate::block::Block;
use crate::capi::block::{asdf_block_t, lend_bytes};
use crate::capi::buffer::Buffer;
use crate::capi::diagnostics::{Diagnostics, recorded, required};
use crate::capi::ffi::guard;
use crate::capi::pointers::{Out, Ref, Text};
use crate::capi::types::asdf_array_storage_t::*;
use crate::capi::types::asdf_ndarray_err_t::*;
use crate::capi::types::*;
use crate::codec::Codec;
use crate::log::Level;

/// The struct's own buffer, made now if it has none; `None` if it needs no bytes.
///
/// # Safety
/// The struct's pointers are null or valid.
pub(crate) unsafe fn own_buffer(ndarray: &mut asdf_ndarray_t) -> Result<Option<Arc<Buffer>>> {
    // SAFETY: the caller's promise is the one needed.
    unsafe {
        let size = ndarray.packed_size();
        match ndarray.reserved() {
            Reserved::Owner(Private { buffer: Some(buffer), .. })
                if buffer.memory.as_ref().len() as u64 >= size =>
            {
                Ok(Some(buffer.clone()))
            }
            _ if size == 0 => {
                ndarray.replace_reserved(ticket(0, ndarray.choices()));
                Ok(None)
            }
            reserved => {
                let buffer = Buffer::zeroed(size)?;
                let private = match reserved {
                    Reserved::Owner(old) => old.with_buffer(buffer.clone())?,
                    Reserved::Ticket(_, choices) => Private::over(buffer.clone(), choices),
                };
                ndarray.replace_reserved(private.into_word());
                Ok(Some(buffer))
            }
        }
    }
}

/// Gives the array a zeroed buffer of `asdf_ndarray_nbytes` bytes; NULL if that is 0 or too many.
/// A repeat gives the same buffer, unless the array has outgrown it. An array that was read from
/// a file keeps its mask, its compressor, its `offset` and its `strides`.
///
/// The struct owns the buffer until a set moves it to a file; after that, this call makes a new
/// one. If it is never set, `asdf_ndarray_data_dealloc` frees it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_data_alloc(
    ndarray: Option<&mut asdf_ndarray_t>,
) -> *mut c_void {
    guard(|| {
        let ndarray = required(ndarray, "ndarray");
        // SAFETY: C vouches for its array.
        let buffer = ndarray.map_or(Ok(None), |ndarray| unsafe { own_buffer(ndarray) });
        recorded(None, buffer).flatten().map_or(null_mut(), |buffer| buffer.memory.pointer())
    })
}

/// As `asdf_ndarray_data_alloc`, but `file` owns the buffer from the start and frees it at
/// `asdf_close`. This suits a struct that is a local of a serializer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_data_alloc_temp(
    file: Ref<asdf_file_t>,
    ndarray: Option<&mut asdf_ndarray_t>,
) -> *mut c_void {
    // SAFETY: C vouches for its array.
    let allocate = || unsafe {
        let (file, ndarray) = required(file.zip(ndarray), "file or ndarray")?;
        let buffer = file.report(own_buffer(ndarray))??;
        file.report(file.file())?;
        file.hold(buffer.clone());
        ndarray.replace_reserved(ticket(buffer.ticket(), ndarray.choices()));
        Some(buffer.memory.pointer())
    };
    guard(|| allocate().unwrap_or(null_mut()))
}

/// As `asdf_ndarray_data_alloc`, and fills the buffer from `src`, which stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_data_copy(
    ndarray: Option<&mut asdf_ndarray_t>,
    src: *const c_void,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array and for that many bytes at `src`, which may be the array's
    // present ones: those are kept until they have been copied.
    guard(|| unsafe {
        let Some(ndarray) = required(ndarray.filter(|_| !src.is_null()), "ndarray or src") else {
            return ASDF_NDARRAY_ERR_INVAL;
        };
        let _present =
            ndarray.with_private(|private| private.map(|private| private.array.block.clone()));
        let Some(buffer) = recorded(None, own_buffer(ndarray)) else { return ASDF_NDARRAY_ERR_OOM };
        if let Some(buffer) = buffer {
            buffer.memory.pointer::<u8>().copy_from(src.cast(), ndarray.packed_size() as usize);
        }
        ASDF_NDARRAY_OK
    })
}

/// Drops the struct's own hold on its data. It touches no file, and is harmless after a set,
/// after `asdf_close`, or twice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_data_dealloc(ndarray: Option<&mut asdf_ndarray_t>) {
    if let Some(ndarray) = ndarray {
        // SAFETY: C vouches for its array.
        guard(|| unsafe { ndarray.replace_reserved(null_mut()) })
    }
}

/// Lends the bytes that `pick` takes from the array's block, from the offset that it gives.
///
/// # Safety
/// The struct's pointers are null or valid.
unsafe fn lend(
    ndarray: Ref<asdf_ndarray_t>,
    size: Out<usize>,
    pick: impl FnOnce(&Block, usize) -> Result<(&[u8], usize)>,
) -> *const c_void {
    guard(|| {
        let Some(ndarray) = required(ndarray, "ndarray") else { return lend_bytes(None, 0, size) };
        // SAFETY: the caller's promise is the one needed.
        unsafe {
            ndarray.with_private(|private| {
                let bytes = private.and_then(|private| {
                    let reader = private.array.reader();
                    let picked = reader.and_then(|it| pick(it.block, ndarray.offset as usize));
                    recorded(private.file(), picked)
                });
                let (bytes, offset) = bytes.unzip();
                lend_bytes(bytes, offset.unwrap_or(0), size)
            })
        }
    })
}

/// The decompressed bytes of the array's block from `offset` on, in the stored byte order and
/// perhaps unaligned; strides are not applied. `size`, if not NULL, receives how many there are.
/// They belong to the array. NULL, with size 0, if there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_data(
    ndarray: Ref<asdf_ndarray_t>,
    size: Out<usize>,
) -> *const c_void {
    // SAFETY: C vouches for its array.
    unsafe { lend(ndarray, size, |block, offset| Ok((block.data()?, offset))) }
}

/// As `asdf_ndarray_data`, but a compressed block gives all its stored bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_data_raw(
    ndarray: Ref<asdf_ndarray_t>,
    size: Out<usize>,
) -> *const c_void {
    // SAFETY: C vouches for its array.
    unsafe {
        lend(ndarray, size, |block, offset| {
            Ok((block.stored_data()?, if block.header().is_compressed() { 0 } else { offset }))
        })
    }
}

/// The block of an array that was read from one in its file, or else NULL. The handle belongs to
/// the array: do not close it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_block(ndarray: Ref<asdf_ndarray_t>) -> *mut asdf_block_t {
    let find = || {
        // SAFETY: C vouches for its array.
        let Reserved::Owner(private) = (unsafe { required(ndarray, "ndarray")?.reserved() }) else {
            return None;
        };
        let origin = private.origin.as_ref()?;
        private
            .block_handle
            .get_or_init(|| asdf_block_t::view(&origin.file, origin.block_number?))
            .as_deref()
    };
    guard(|| find().map_or(null(), std::ptr::from_ref).cast_mut())
}

/// Chooses the compressor for the next set: `"zlib"`, `"bzp2"`, `"lz4"`, `"zstd"`, or NULL or
/// `""` for none. Any other name makes that set fail. Returns 0, or -1 for a NULL array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_compression_set(
    ndarray: Option<&mut asdf_ndarray_t>,
    compression: Text,
) -> c_int {
    guard(|| {
        let Some(ndarray) = required(ndarray, "ndarray") else { return -1 };
        let codec = Codec::from_name(compression.bytes().unwrap_or_default());
        // SAFETY: C vouches for its array.
        unsafe { ndarray.choose(|choices| choices.set_compressor(codec)) };
        0
    })
}

/// Where the array was read from or is to be stored: inline, or else in an internal block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_storage(
    ndarray: Ref<asdf_ndarray_t>,
) -> asdf_array_storage_t {
    // SAFETY: C vouches for its array.
    let storage = ndarray.map(|ndarray| unsafe { ndarray.choices() }.storage());
    storage
        .filter(|&storage| storage != ASDF_ARRAY_STORAGE_DEFAULT)
        .unwrap_or(ASDF_ARRAY_STORAGE_INTERNAL)
}

/// Chooses where the next set stores the array. External storage is logged and ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_ndarray_storage_set(
    ndarray: Option<&mut asdf_ndarray_t>,
    storage: Unchecked<asdf_array_storage_t>,
) {
    guard(|| match (ndarray, storage.get()) {
        (None, _) => {}
        (_, None | Some(ASDF_ARRAY_STORAGE_EXTERNAL)) => {
            Diagnostics::global()
                .log(Level::Error, format_args!("arrays are stored inline or in internal blocks"));
        }
        // SAFETY: C vouches for its array.
        (Some(ndarray), Some(storage)) => unsafe {
            ndarray.choose(|choices| choices.set_storage(storage))
        },
    })
}
