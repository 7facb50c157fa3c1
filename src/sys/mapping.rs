//! A file mapped for reading.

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
}

impl Mapping {
    /// Maps `file` from `offset` to its end.
    pub fn new(file: &fs::File, offset: u64) -> io::Result<Self> {
        // SAFETY: the bytes stay as they are unless the file is written in place. This library
        // replaces files instead, or calls `detach` first; the manual asks the same of others.
        let map = unsafe { MmapOptions::new().offset(offset).map(file) }?;
        // The tree and the block index come in together, and without a fault's read-around.
        if map.len() > LARGE_FILE {
            super::will_need(&map[..HEAD]);
            super::will_need(&map[map.len() - TAIL..]);
        }
        Ok(Self { map, is_detached: RwLock::new(false) })
    }

    /// Takes the pages under `bytes` out of the process's resident memory; the next read brings
    /// them back. Does nothing if `bytes` lie elsewhere.
    pub fn evict(&self, bytes: &[u8]) {
        /// A page fault also maps the neighbours that are in the cache, up to this far away.
        const REACH: usize = 2 << 20;
        let start = bytes.as_ptr().addr().wrapping_sub(self.map.as_ptr().addr());
        let is_detached = self.is_detached.read().unwrap_or_else(PoisonError::into_inner);
        if start < self.map.len() && !*is_detached {
            let end = (start + bytes.len() + REACH).min(self.map.len());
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
        copy[lead..].copy_from_slice(&self.map);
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

impl AsRef<[u8]> for Mapping {
    fn as_ref(&self) -> &[u8] {
        &self.map
    }
}
