//! Safe wrappers around what the operating system and the processor offer.
#![allow(unsafe_code)]

mod cache;
mod cpu;
mod direct;
mod files;
mod fill_once;
mod hints;
mod mapping;
mod temporary;
mod threads;

pub use cache::{can_see_cache, will_need};
pub(crate) use cpu::{Shuffle, Streaming, prefetch, shuffle_records, transposed};
pub use direct::{DirectFile, SECTOR};
pub use files::{allocate, check_closing, copy_range};
pub(crate) use files::{ByteLock, is_mount_point};
pub use fill_once::FillOnce;
pub(crate) use hints::HUGE_PAGE;
pub use hints::{is_resident, keep_freed_buffers, map_ahead, prefer_huge_pages};
pub use mapping::Mapping;
pub(crate) use temporary::{in_temporary_file, temporary_file};
pub(crate) use threads::with_threads;

fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// The machine's physical memory in bytes.
pub fn total_memory() -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) as u64 * page_size() as u64 }
}
