//! A file mapped for reading.

use std::{fs, io};

use memmap2::{Mmap, MmapOptions};

/// The bytes of a file from some offset on, at an address that never changes.
#[derive(Debug)]
pub struct Mapping(Mmap);

impl Mapping {
    /// Maps `file` from `offset` to its end.
    pub fn new(file: &fs::File, offset: u64) -> io::Result<Self> {
        // SAFETY: the bytes stay as they are unless the file is written in place. This library
        // replaces files instead, or calls `detach` first; the manual asks the same of others.
        unsafe { MmapOptions::new().offset(offset).map(file) }.map(Self)
    }

    /// Swaps the pages for private copies, so that the file may then be overwritten.
    pub fn detach(&self) -> io::Result<()> {
        let lead = self.0.as_ptr().addr() % super::page_size();
        let size = lead + self.0.len();
        let mut copy = MmapOptions::new().len(size).map_anon()?;
        copy[lead..].copy_from_slice(&self.0);
        let target = self.0.as_ptr().wrapping_sub(lead);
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
        Ok(())
    }
}

impl AsRef<[u8]> for Mapping {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
