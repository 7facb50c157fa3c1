//! The cache, verified reads, and safe access to an array's bytes where they lie.

use std::ffi::c_int;

use crate::capi::core::ndarray::private::Reserved;
use crate::capi::core::ndarray::read::invalid;
use crate::capi::diagnostics::{Diagnostics, zero_or_failure};
use crate::capi::ffi::guard;
use crate::capi::pointers::{Ref, null_argument};
use crate::capi::types::*;
use crate::file::File;
use crate::ndarray::{Array, Mask};
use crate::storage::{self, Source};

/// The most bytes of decompressed and downloaded data that the process keeps for later reads. At
/// first it is the number in `ASDF_CACHE_BYTES`, or else 256 MiB.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_cache_limit() -> u64 {
    guard(storage::cache_limit)
}

/// Changes that limit, and drops what is over it.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_cache_limit_set(bytes: u64) {
    guard(|| storage::set_cache_limit(bytes));
}

/// The bytes that the cache holds now.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_cache_size() -> u64 {
    storage::cache_size()
}

/// Has the first read of each of the file's blocks check its checksum; if that is wrong, every
/// read of the block fails. Call it before getting any array or block. Returns 0 or -1.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_verify_reads(file: Ref<asdf_file_t>) -> c_int {
    let choose = |file: &mut File| {
        if file.has_used_blocks() {
            return Err(invalid("verified reads must be chosen before any array or block is got"));
        }
        file.limits.verifies = true;
        Ok(())
    };
    // SAFETY: a change has the file to itself, and only the core runs meanwhile.
    zero_or_failure(file, || unsafe { file.ok_or_else(|| null_argument("file"))?.edit(choose) })
}

/// # Safety
/// `_reserved` is zero or as this library left it.
#[inline]
unsafe fn array_of(ndarray: Ref<'_, asdf_ndarray_t>) -> Option<&Array> {
    // SAFETY: the caller's promise is the one needed.
    match unsafe { ndarray?.reserved() } {
        Reserved::Owner(private) => Some(&private.array),
        Reserved::Ticket(..) => None,
    }
}

/// The array, and its mask array if it has one.
#[inline]
fn with_mask(array: &Array) -> [Option<&Array>; 2] {
    [Some(array), if let Some(Mask::Where(mask)) = &array.mask { Some(mask) } else { None }]
}

#[inline]
fn sources(array: Option<&Array>) -> [Option<&Source>; 2] {
    array.map_or([None; 2], with_mask).map(|array| array?.block.as_ref().ok()?.direct())
}

/// Whether `asdfx_ndarray_bytes` can lend the blocks of the array and its mask at no cost. With
/// `may_decompress`, it first makes that so if they fit in half of the cache, which then counts them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_ndarray_is_at_hand(
    ndarray: Ref<asdf_ndarray_t>,
    may_decompress: bool,
) -> bool {
    let is_at_hand = |array: &Array| {
        array.block.as_ref().is_ok_and(|block| {
            block.direct().is_some() || may_decompress && block.pin_if_room() == Ok(true)
        })
    };
    // SAFETY: the struct is from this library, which alone writes `_reserved`.
    let array = unsafe { array_of(ndarray) };
    guard(|| array.is_some_and(|array| with_mask(array).into_iter().flatten().all(is_at_hand)))
}

/// Lets this thread read the lent bytes of the array and its mask without crashing if their file
/// is cut short, until `asdfx_access_end`. A thread has one such access at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_access_begin(ndarray: Ref<asdf_ndarray_t>) {
    // SAFETY: the struct is from this library, which alone writes `_reserved`.
    guard(|| Source::guard_until_told(sources(unsafe { array_of(ndarray) })));
}

/// Ends that access. Returns 0, or -1 if what was read is void: the file has changed or failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_access_end(ndarray: Ref<asdf_ndarray_t>) -> c_int {
    guard(|| {
        Source::guard_until_told([None; 2]);
        // SAFETY: the struct is from this library, which alone writes `_reserved`.
        let sources = sources(unsafe { array_of(ndarray) });
        let outcome = sources.into_iter().flatten().try_for_each(|source| source.guard(0, || ()));
        // It is not logged, since the file that says where its log goes may be closed.
        outcome.inspect_err(|error| Diagnostics::global().note(error)).map_or(-1, |()| 0)
    })
}
