//! A file mapped for reading.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};
use std::{fs, io};

use memmap2::{Mmap, MmapOptions, UncheckedAdvice};

/// In a smaller file, what a page fault reads around itself is likely to be wanted.
const LARGE_FILE: usize = 4 << 20;
const HEAD: usize = 16 << 10;
const TAIL: usize = 1 << 10;

/// The bytes of a file from some offset on, at an address that never changes.
#[derive(Debug)]
pub struct Mapping {
    map: Mmap,
    is_detached: RwLock<bool>,
    has_faulted: AtomicBool,
}

impl Mapping {
    /// Maps `len` bytes of `file` from `offset` on. Read them inside [`super::guarded`].
    pub fn new(file: &fs::File, offset: u64, len: usize) -> io::Result<Self> {
        super::faults::install();
        // SAFETY: the pages stay mapped whatever happens to the file. If it is written in place
        // its bytes change, so they are only parsed and copied by code that accepts any bytes,
        // and `storage` then discards the result.
        let map = unsafe { MmapOptions::new().offset(offset).len(len).map(file) }?;
        // The tree and the block index come in together, and without a fault's read-around.
        if map.len() > LARGE_FILE {
            super::will_need(&map[..HEAD]);
            super::will_need(&map[map.len() - TAIL..]);
        }
        Ok(Self { map, is_detached: RwLock::new(false), has_faulted: false.into() })
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// Whether a page could not be read, and now holds zeros.
    #[inline(always)]
    pub fn has_faulted(&self) -> bool {
        self.has_faulted.load(Relaxed)
    }

    /// Puts zeros in place of the page at `address`, if that is one of these. For a signal handler.
    pub(super) fn mend(&self, address: *mut c_void, page: usize) -> bool {
        if !self.map.as_ptr_range().contains(&address.cast_const().cast()) {
            return false;
        }
        self.has_faulted.store(true, std::sync::atomic::Ordering::SeqCst);
        let start = address.wrapping_byte_sub(address.addr() % page);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
        // SAFETY: the page belongs to this mapping, and stays readable.
        unsafe { libc::mmap(start, page, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED }
    }

    /// Takes the pages under `range` out of the process's resident memory; the next read brings
    /// them back.
    pub fn evict(&self, Range { start, end }: Range<usize>) {
        /// A page fault also maps the neighbours that are in the cache, up to this far away.
        const REACH: usize = 2 << 20;
        let is_detached = self.is_detached.read().unwrap_or_else(PoisonError::into_inner);
        if start < self.map.len() && !*is_detached {
            let end = (end + REACH).min(self.map.len());
            let (advice, start) = (UncheckedAdvice::DontNeed, start.saturating_sub(REACH));
            // SAFETY: the range is in the mapping, and while the lock is held the file backs its
            // pages, so they come back with the same bytes.
            let _ = unsafe { self.map.unchecked_advise_range(advice, start, end - start) };
        }
    }

    /// Whether the pages are private copies.
    pub fn is_detached(&self) -> bool {
        *self.is_detached.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Swaps the pages for private copies, so that the file may then be overwritten.
    pub fn detach(&self) -> io::Result<()> {
        let mut is_detached = self.is_detached.write().unwrap_or_else(PoisonError::into_inner);
        let lead = self.map.as_ptr().addr() % super::page_size();
        let size = lead + self.map.len();
        let mut copy = MmapOptions::new().len(size).map_anon()?;
        super::guarded(&[self], || copy[lead..].copy_from_slice(&self.map));
        let target = self.map.as_ptr().wrapping_sub(lead);
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
        // SAFETY: both ranges are whole mappings of ours, and the move is atomic and leaves the
        // same bytes at `target`, so readers see no change.
        if unsafe { libc::mremap(copy.as_mut_ptr().cast(), size, size, flags, target) }
            == libc::MAP_FAILED
        {
            return Err(io::Error::last_os_error());
        }
        // Its pages have moved, and will be unmapped with `self`.
        std::mem::forget(copy);
        *is_detached = true;
        Ok(())
    }
}
