//! Hints to the kernel and the processor. None of them changes what memory holds.

const HUGE_PAGE: usize = 2 << 20;

/// Asks for huge pages under a fresh buffer: page faults otherwise cost more than filling it.
pub fn prefer_huge_pages(buffer: &[u8]) {
    if buffer.len() >= 2 * HUGE_PAGE {
        advise(buffer, libc::MADV_HUGEPAGE);
    }
}

fn advise(bytes: &[u8], advice: libc::c_int) {
    let lead = bytes.as_ptr().addr() % super::page_size();
    let start = bytes.as_ptr().wrapping_sub(lead).cast_mut();
    // SAFETY: the pages under `bytes` are mapped, and no caller's advice changes their contents.
    unsafe { libc::madvise(start.cast(), lead + bytes.len(), advice) };
}

/// Starts loading the cache line of `bytes[index]`. An index past the end is harmless.
#[inline(always)]
pub fn prefetch(bytes: &[u8], index: usize) {
    let address = bytes.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly));
    }
}

/// Maps the pages of a file under `bytes` in one call. A system call that is given unmapped pages
/// stops at each fault.
pub fn map_ahead(bytes: &[u8]) {
    if bytes.len() >= 256 << 10 {
        advise(bytes, libc::MADV_POPULATE_READ);
    }
}
