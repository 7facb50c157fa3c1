//! Arrays and WCS known by an integer, for callers that cannot hold a pointer. A use takes no lock
//! and writes to no memory that threads share, yet a closed or made-up handle is only an error.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use arc_swap::ArcSwapOption;

use super::arrays::{room, status_of, with_array};
use crate::capi::core::ndarray::read::{invalid, target};
use crate::capi::diagnostics::noted;
use crate::capi::ffi::guard;
use crate::capi::pointers::{Out, Ref, null_argument, slice};
use crate::capi::types::*;
use crate::ndarray::{Array, Fit};
use crate::wcs::Wcs;
use crate::{ErrorKind, Result};

/// A handle's low bits are its slot, and the others tell the slot's uses apart.
const SLOT_BITS: usize = 28;
const SLOT_MASK: u64 = (1 << SLOT_BITS) - 1;

/// What a handle stands for.
pub enum Held {
    Array(Array),
    Wcs(Wcs),
}

type Slot = ArcSwapOption<(u64, Held)>;

/// Shelf `n` has the slots from `2^n` up to `2^(n+1)`, so that no slot ever moves.
static SHELVES: [OnceLock<Box<[Slot]>>; SLOT_BITS] = [const { OnceLock::new() }; SLOT_BITS];

/// How many slots have been used, and the closed handles whose slots are free.
static SUPPLY: Mutex<(u64, Vec<u64>)> = Mutex::new((0, Vec::new()));

fn supply() -> MutexGuard<'static, (u64, Vec<u64>)> {
    SUPPLY.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
fn slot(handle: u64) -> Option<&'static Slot> {
    let number = (handle & SLOT_MASK) as usize;
    let shelf = number.checked_ilog2()? as usize;
    SHELVES[shelf].get()?.get(number - (1 << shelf))
}

/// Lends `work` what `handle` stands for, if it is open.
#[inline]
pub fn with_held<T>(handle: u64, work: impl FnOnce(Option<&Held>) -> T) -> T {
    let entry = slot(handle).map(Slot::load);
    let entry = entry.as_ref().and_then(|entry| entry.as_deref());
    work(entry.filter(|entry| entry.0 == handle).map(|entry| &entry.1))
}

pub fn open(held: Held) -> Result<u64> {
    let (used, closed) = &mut *supply();
    let before = match closed.pop() {
        Some(closed) => closed,
        None if *used < SLOT_MASK => {
            *used += 1;
            let shelf = used.ilog2() as usize;
            SHELVES[shelf].get_or_init(|| (0..1 << shelf).map(|_| Slot::empty()).collect());
            *used
        }
        None => return Err(ErrorKind::OverLimit.because("too many handles are open")),
    };
    let handle = before + (1 << SLOT_BITS);
    slot(handle).inspect(|slot| slot.store(Some(Arc::new((handle, held)))));
    Ok(handle)
}

/// Gives a positive integer that stands for the array as it is now, until `asdfx_handle_close`.
/// It may outlive the array and the file, and means nothing in another process.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_handle_open(
    ndarray: Ref<asdf_ndarray_t>,
    handle: Out<u64>,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its array.
    unsafe {
        with_array(ndarray, |array, _| {
            let (handle, block) = (handle.ok_or_else(|| null_argument("handle"))?, array.block?);
            handle.write(open(Held::Array(Array::over(array.form, block.owned()?)))?);
            Ok(Fit::InRange)
        })
    }
}

/// Closes a handle; reads that are under way finish. A handle that is not open is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_handle_close(handle: u64) {
    guard(|| {
        let (_, closed) = &mut *supply();
        let is_open = |slot: &&Slot| slot.load().as_ref().is_some_and(|entry| entry.0 == handle);
        if let Some(slot) = slot(handle).filter(is_open) {
            slot.store(None);
            closed.push(handle);
        }
    })
}

/// As `asdf_ndarray_read_tile_ndim`, into exactly `size` bytes at `dst`. The result is
/// `ASDF_NDARRAY_ERR_INVAL` if the handle is not open, or `ndim` is not the array's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_handle_read_tile(
    handle: u64,
    ndim: u32,
    origin: *const u64,
    shape: *const u64,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: *mut c_void,
    size: usize,
) -> asdf_ndarray_err_t {
    // SAFETY: C vouches for its lists and its room.
    let read = |held: Option<&Held>| unsafe {
        let array = match held {
            Some(Held::Array(array)) if array.form.shape.len() == ndim as usize => array,
            _ => return Err(invalid("the handle is not that of an array with this many axes")),
        };
        let lists = slice(origin, ndim as usize).zip(slice(shape, ndim as usize));
        let (origin, shape) = lists.ok_or_else(|| null_argument("origin or shape"))?;
        array.reader()?.tile(origin, shape, target(None, dst_t)?)?.fill(room(dst, size)?)
    };
    guard(|| status_of(&noted(with_held(handle, read))))
}
