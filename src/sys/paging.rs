//! Moves memory into a temporary file, at an unchanged address.

use std::ffi::c_void;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Each takes two of the 65,530 mappings that a process may have by default.
const MOST: usize = 8192;
/// Fewer bytes are not worth one of them.
const SMALLEST: usize = 64 << 10;

static COUNT: AtomicUsize = AtomicUsize::new(0);

/// Pages that a file backs. They read and write as before, and are not resident until then.
/// Dropping it discards what they hold.
#[derive(Debug)]
pub struct PagedOut {
    address: usize,
    size: usize,
}

impl PagedOut {
    /// Moves the whole pages among `size` bytes at `start` to a file in `folder`, if that can be done.
    ///
    /// # Safety
    /// The bytes are from `malloc`, are not written during the call, and outlast the result.
    pub unsafe fn new(start: *mut u8, size: usize, folder: &Path) -> Option<Self> {
        let page = super::page_size();
        let lead = start.align_offset(page);
        let (start, size) = (start.wrapping_add(lead), size.saturating_sub(lead) / page * page);
        if size < SMALLEST || COUNT.load(Relaxed) >= MOST {
            return None;
        }
        let mut file = super::temporary_file(folder).ok()?;
        // SAFETY: the pages lie within the caller's bytes, which do not change meanwhile.
        file.write_all(unsafe { std::slice::from_raw_parts(start, size) }).ok()?;
        // SAFETY: the pages are the caller's alone, and the file has the bytes that they had.
        unsafe { map_over(start.cast(), size, 0, file.as_raw_fd()) }.then(|| {
            COUNT.fetch_add(1, Relaxed);
            Self { address: start.expose_provenance(), size }
        })
    }
}

impl Drop for PagedOut {
    fn drop(&mut self) {
        let start = std::ptr::with_exposed_provenance_mut(self.address);
        // SAFETY: the pages are still allocated and no longer read. `free` must get them back as
        // the plain memory that `malloc` gave.
        unsafe { map_over(start, self.size, libc::MAP_ANONYMOUS, -1) };
        COUNT.fetch_sub(1, Relaxed);
    }
}

/// # Safety
/// The `size` bytes at `start` are whole pages that the caller may replace.
unsafe fn map_over(start: *mut c_void, size: usize, flags: i32, descriptor: i32) -> bool {
    let (access, flags) =
        (libc::PROT_READ | libc::PROT_WRITE, flags | libc::MAP_PRIVATE | libc::MAP_FIXED);
    // SAFETY: only those pages change, and they stay readable and writable.
    unsafe { libc::mmap(start, size, access, flags, descriptor, 0) != libc::MAP_FAILED }
}
