//! A buffer that threads fill bit by bit while others read what is finished.

use std::alloc::{self, Layout};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::{Mutex, PoisonError};
use std::{fs, io, slice};

use memmap2::{MmapMut, MmapOptions};

use crate::{ErrorKind, Result};

/// Smaller buffers come from the heap, since a process may hold only so many mappings.
const SMALLEST_MAPPING: usize = 2 << 20;

/// Bytes at a fixed address, cut into parts that each fill from front to back.
///
/// A finished byte never changes, so reading takes no lock. Each part has a state `S` for
/// whoever fills it. The untouched pages of a large buffer cost no memory.
pub struct FillOnce<S> {
    memory: Memory,
    parts: Box<[Part<S>]>,
    unfinished_parts: AtomicUsize,
}

struct Part<S> {
    end: usize,
    /// The offset in the buffer up to which this part is finished. Grows only under `state`.
    filled: AtomicUsize,
    state: Mutex<S>,
}

impl<S> FillOnce<S> {
    /// A buffer with parts of these lengths and states: in memory, or in an unlinked file in `dir`.
    pub fn new(parts: impl Iterator<Item = (usize, S)>, dir: Option<&Path>) -> Result<Self> {
        let (mut len, mut unfinished) = (0usize, 0);
        let part = |(size, state)| {
            let filled = AtomicUsize::new(len);
            // A saturated length cannot be allocated.
            len = len.saturating_add(size);
            unfinished += usize::from(size > 0);
            Part { end: len, filled, state: Mutex::new(state) }
        };
        let parts = parts.map(part).collect();
        Ok(Self { memory: Memory::new(len, dir)?, parts, unfinished_parts: unfinished.into() })
    }

    /// The whole buffer, if it is finished.
    #[inline]
    pub fn all(&self) -> Option<&[u8]> {
        let is_finished = self.unfinished_parts.load(Acquire) == 0;
        // SAFETY: every part is finished, so nothing writes to the buffer any more.
        is_finished.then(|| unsafe { slice::from_raw_parts(self.memory.start, self.memory.len) })
    }

    /// The bytes of `range`, if it is in bounds and finished.
    pub fn get(&self, range: Range<usize>) -> Option<&[u8]> {
        let is_inside = range.start <= range.end && range.end <= self.memory.len;
        if !is_inside || self.missing(range.clone()).next().is_some() {
            return None;
        }
        // SAFETY: the range is in bounds and below the `filled` marks, where nothing writes.
        Some(unsafe { slice::from_raw_parts(self.memory.start.add(range.start), range.len()) })
    }

    /// The number of each part that has unfinished bytes within `range`.
    pub fn missing(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let Range { start, end } = range;
        let first = self.parts.partition_point(|part| part.end <= start);
        let last = first + self.parts[first..].partition_point(|part| part.end < end);
        let touched = if start < end { first..self.parts.len().min(last + 1) } else { 0..0 };
        touched.filter(move |&index| {
            let part = &self.parts[index];
            part.filled.load(Acquire) < part.end.min(end)
        })
    }

    /// Finishes a part up to offset `end` of the buffer, or to its own end if that comes first.
    /// `write` gets the bytes that are still missing, if there are any.
    pub fn fill(
        &self,
        part: usize,
        end: usize,
        write: impl FnOnce(&mut S, &mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let part = &self.parts[part];
        let mut state = part.state.lock().unwrap_or_else(PoisonError::into_inner);
        let (start, end) = (part.filled.load(Acquire), end.min(part.end));
        if start < end {
            // SAFETY: the bytes lie in this part, whose lock is held, and no reader passes `filled`.
            let bytes =
                unsafe { slice::from_raw_parts_mut(self.memory.start.add(start), end - start) };
            write(&mut state, bytes)?;
            part.filled.store(end, Release);
            if end == part.end {
                self.unfinished_parts.fetch_sub(1, AcqRel);
            }
        }
        Ok(())
    }
}

/// Zeroed bytes, aligned for any element type.
struct Memory {
    start: *mut u8,
    len: usize,
    owner: Owner,
}

enum Owner {
    Heap(Layout),
    Kernel { _mapping: MmapMut },
}

// SAFETY: `Memory` owns its bytes, and `FillOnce` keeps readers and writers apart.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

impl Memory {
    fn new(len: usize, dir: Option<&Path>) -> Result<Self> {
        let refused = || ErrorKind::OutOfMemory.because(format_args!("no memory for {len} bytes"));
        let mut mapping = match dir {
            Some(dir) if len > 0 => map_for_writing(&super::temporary_file(dir)?, len)
                .map_err(super::in_temporary_file(dir))?,
            _ if len >= SMALLEST_MAPPING => {
                let mapping = MmapOptions::new().len(len).no_reserve_swap().map_anon();
                mapping.inspect(|bytes| super::prefer_huge_pages(bytes)).map_err(|_| refused())?
            }
            _ => {
                let layout = Layout::from_size_align(len.max(1), 16).map_err(|_| refused())?;
                // SAFETY: the layout is not empty.
                let start = unsafe { alloc::alloc_zeroed(layout) };
                let memory =
                    (!start.is_null()).then(|| Self { start, len, owner: Owner::Heap(layout) });
                return memory.ok_or_else(refused);
            }
        };
        Ok(Self { start: mapping.as_mut_ptr(), len, owner: Owner::Kernel { _mapping: mapping } })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Owner::Heap(layout) = self.owner {
            // SAFETY: `start` was allocated with this layout.
            unsafe { alloc::dealloc(self.start, layout) };
        }
    }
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
