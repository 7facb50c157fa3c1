//! Safe wrappers around what the operating system and the processor offer.
#![allow(unsafe_code)]

mod buffer;
mod cache;
mod clock;
mod cpu;
mod direct;
mod faults;
mod files;
mod fork;
mod hints;
mod mapping;
mod paging;
mod temporary;
mod threads;

pub(crate) use buffer::{Buffer, has_room_for};
pub use cache::{can_see_cache, will_need};
pub(crate) use clock::tick;
pub(crate) use cpu::{Shuffle, Streaming, prefetch, shuffle_records, transposed};
pub use direct::{DirectFile, SECTOR};
pub(crate) use faults::{guard_until_told, guarded, guarded_and_counted};
pub use files::check_closing;
pub(crate) use files::{ByteLock, allocate, copy_range, is_mount_point};
pub(crate) use fork::{Lazy, Turn, without_fork};
pub(crate) use hints::HUGE_PAGE;
pub use hints::{is_resident, keep_freed_buffers, map_ahead, prefer_huge_pages};
pub(crate) use mapping::Mapping;
pub(crate) use paging::PagedOut;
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
