//! Memory that crosses the boundary: blocks from `malloc`, and bytes that C only lends.

use std::ffi::{c_char, c_void};
use std::ptr::{NonNull, null_mut};

use crate::capi::ffi::c_str;
use crate::storage::Bytes;
use crate::{Error, ErrorKind, Result, sys};

/// A block from `malloc` that is freed unless it is handed to C.
#[derive(Debug)]
pub struct Malloced {
    start: NonNull<u8>,
    size: usize,
}

// SAFETY: it is plain memory with one owner, like a `Box<[u8]>`.
unsafe impl Send for Malloced {}
// SAFETY: as above.
unsafe impl Sync for Malloced {}

#[cold]
fn no_room(size: usize) -> Error {
    ErrorKind::OutOfMemory.because(format_args!("out of memory for {size} bytes"))
}

impl Malloced {
    /// A block to be filled. Even an empty one has an address, which `free` accepts.
    #[inline]
    pub fn new(size: usize) -> Result<Self> {
        // `malloc` maps a block this large afresh. Aligned, it has huge pages at its ends too.
        const ALWAYS_MAPPED: usize = 32 << 20;
        match size.checked_next_multiple_of(sys::HUGE_PAGE).filter(|_| size >= ALWAYS_MAPPED) {
            Some(whole) => {
                // SAFETY: the alignment is a power of two, and the size a multiple of it.
                let mut block =
                    Self::adopt(unsafe { libc::aligned_alloc(sys::HUGE_PAGE, whole) }, whole)?;
                block.size = size;
                Ok(block)
            }
            // SAFETY: `malloc` has no preconditions.
            None => Self::adopt(unsafe { libc::malloc(size.max(1)) }, size),
        }
    }

    /// A block of zeros.
    pub fn zeroed(size: usize) -> Result<Self> {
        // SAFETY: `calloc` has no preconditions.
        Self::adopt(unsafe { libc::calloc(size.max(1), 1) }, size)
    }

    #[inline]
    fn adopt(start: *mut c_void, size: usize) -> Result<Self> {
        let block = Self { start: NonNull::new(start.cast()).ok_or_else(|| no_room(size))?, size };
        sys::prefer_huge_pages(block.as_ref());
        Ok(block)
    }

    /// Changes the size and keeps the contents.
    pub fn resize(&mut self, size: usize) -> Result<()> {
        // SAFETY: the block is from `malloc`; it stays valid if the call fails.
        let moved = Self::adopt(unsafe { libc::realloc(self.pointer(), size.max(1)) }, size)?;
        std::mem::forget(std::mem::replace(self, moved));
        Ok(())
    }

    /// The address, through which C may write while no call of ours is reading.
    pub fn pointer<T>(&self) -> *mut T {
        self.start.as_ptr().cast()
    }

    /// Leaves the freeing to C.
    #[inline]
    pub fn hand_over<T>(self) -> *mut T {
        std::mem::ManuallyDrop::new(self).pointer()
    }
}

impl AsRef<[u8]> for Malloced {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the block has `size` bytes. Those not yet written are never read.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.size) }
    }
}

impl AsMut<[u8]> for Malloced {
    fn as_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for `as_ref`, and `self` is the only way to the block.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.size) }
    }
}

impl Drop for Malloced {
    fn drop(&mut self) {
        // SAFETY: the block is from `malloc` and was not handed over.
        unsafe { free(self.start.as_ptr()) }
    }
}

/// A copy of `items` from `malloc`.
pub fn duplicate<T: Copy>(items: &[T]) -> Result<*mut T> {
    let copy = Malloced::new(size_of_val(items))?.hand_over::<T>();
    // SAFETY: the new block has room for the items, and `malloc` aligns it for any type.
    unsafe { copy.copy_from_nonoverlapping(items.as_ptr(), items.len()) };
    Ok(copy)
}

/// A terminated copy of `text` from `malloc`.
pub fn duplicate_text(text: impl AsRef<[u8]>) -> Result<*mut c_char> {
    let text = text.as_ref();
    let mut copy = Malloced::zeroed(text.len() + 1)?;
    copy.as_mut()[..text.len()].copy_from_slice(text);
    Ok(copy.hand_over())
}

/// As [`duplicate_text`], for a string of C's. Null stays null.
///
/// # Safety
/// `text` is null or terminated.
pub unsafe fn duplicate_c_text(text: *const c_char) -> Result<*mut c_char> {
    // SAFETY: the caller's promise is the one needed.
    unsafe { c_str(text) }.map_or(Ok(null_mut()), |text| duplicate_text(text.to_bytes()))
}

/// Frees a block.
///
/// # Safety
/// `block` is null or from `malloc`, and is not used again.
pub unsafe fn free<T>(block: *const T) {
    // SAFETY: the caller's promise is the one needed.
    unsafe { libc::free(block.cast_mut().cast()) }
}

/// Bytes that C lends.
///
/// # Safety
/// `start` points to `size` bytes, which stay valid for as long as the result is read.
pub unsafe fn lent(start: NonNull<c_void>, size: usize) -> Bytes {
    struct Loan(NonNull<u8>, usize);
    // SAFETY: the bytes are only read, which any thread may do.
    unsafe impl Send for Loan {}
    impl AsRef<[u8]> for Loan {
        fn as_ref(&self) -> &[u8] {
            // SAFETY: the caller of `lent` vouches for it.
            unsafe { std::slice::from_raw_parts(self.0.as_ptr(), self.1) }
        }
    }
    Bytes::from_owner(Loan(start.cast(), size))
}
