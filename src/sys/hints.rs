//! Hints to the kernel. None of them changes what memory holds.

pub const HUGE_PAGE: usize = 2 << 20;

/// Asks for huge pages under a fresh buffer: page faults otherwise cost more than filling it.
pub fn prefer_huge_pages(buffer: &[u8]) {
    if buffer.len() >= 2 * HUGE_PAGE {
        advise(buffer, libc::MADV_HUGEPAGE);
    }
}

pub(super) fn advise(bytes: &[u8], advice: libc::c_int) {
    let lead = bytes.as_ptr().addr() % super::page_size();
    let start = bytes.as_ptr().wrapping_sub(lead).cast_mut();
    // SAFETY: the pages under `bytes` are mapped, and no caller's advice changes their contents.
    unsafe { libc::madvise(start.cast(), lead + bytes.len(), advice) };
}

/// Maps the pages of a file under `bytes` in one call. A system call that is given unmapped pages
/// stops at each fault.
pub fn map_ahead(bytes: &[u8]) {
    if bytes.len() >= 256 << 10 {
        advise(bytes, libc::MADV_POPULATE_READ);
    }
}

/// Whether the page of `byte` has been touched and is in memory.
pub fn is_resident(byte: &u8) -> bool {
    let (address, mut state) = (std::ptr::from_ref(byte), 0);
    let page = address.wrapping_sub(address.addr() % super::page_size());
    // SAFETY: the page is mapped, and the answer for one page takes one byte.
    unsafe { libc::mincore(page.cast_mut().cast(), 1, &mut state) == 0 && state & 1 != 0 }
}

/// Has the allocator keep freed buffers of a few megabytes for the next use, since faulting them in
/// again costs more than filling them. This holds for the whole process, so only a program calls it.
pub fn keep_freed_buffers() {
    #[cfg(target_env = "gnu")]
    // SAFETY: `mallopt` has no preconditions.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 16 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 32 << 20);
    }
}
