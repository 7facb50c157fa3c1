//! Zeroed bytes whose size the input chose, so that a lack of room is an error.

use std::os::fd::AsRawFd;
use std::path::Path;
use std::{fs, io};

use memmap2::{MmapMut, MmapOptions};

use crate::{ErrorKind, Result};

/// Smaller buffers come from the heap, since a process may hold only so many mappings.
const SMALLEST_MAPPING: usize = 1 << 20;

/// Bytes that never move, aligned for any element type.
pub enum Buffer {
    Heap(Vec<u128>, usize),
    Mapped(MmapMut),
}

impl Buffer {
    /// In memory. A large one goes back to the system when it is dropped.
    pub fn zeroed(len: usize) -> Result<Self> {
        let refused = || ErrorKind::OutOfMemory.because(format_args!("no memory for {len} bytes"));
        if len < SMALLEST_MAPPING {
            let words = bytemuck::allocation::try_zeroed_vec(len.div_ceil(size_of::<u128>()));
            return Ok(Self::Heap(words.map_err(|()| refused())?, len));
        }
        let mapping = MmapOptions::new().len(len).no_reserve_swap().map_anon();
        let mapping = mapping.map_err(|_| refused())?;
        super::prefer_huge_pages(&mapping);
        Ok(Self::Mapped(mapping))
    }

    /// In a file of `folder` that has no name.
    pub fn on_disk(len: usize, folder: &Path) -> Result<Self> {
        let mapping = map_for_writing(&super::temporary_file(folder)?, len);
        mapping.map(Self::Mapped).map_err(super::in_temporary_file(folder))
    }
}

impl AsRef<[u8]> for Buffer {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Heap(words, len) => &bytemuck::cast_slice(words)[..*len],
            Self::Mapped(mapping) => mapping,
        }
    }
}

impl AsMut<[u8]> for Buffer {
    fn as_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Heap(words, len) => &mut bytemuck::cast_slice_mut(words)[..*len],
            Self::Mapped(mapping) => mapping,
        }
    }
}

/// Whether `len` more bytes could be had now. Asking `malloc` would make it give its heap back to
/// the system afterwards, and the next file would fault all of that in again.
pub fn has_room_for(len: usize) -> bool {
    MmapMut::map_anon(len).is_ok()
}

/// Maps `len` bytes of a temporary file.
fn map_for_writing(file: &fs::File, len: usize) -> io::Result<MmapMut> {
    // With the space claimed now, a full disk is an error here and not a SIGBUS later.
    // SAFETY: the descriptor is open.
    match unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, len as libc::off_t) } {
        // SAFETY: the file has no name, so no one else can change it.
        0 => unsafe { MmapOptions::new().len(len).map_mut(file) },
        errno => Err(io::Error::from_raw_os_error(errno)),
    }
}
