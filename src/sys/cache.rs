//! The kernel's cache of the pages of mapped files.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::Access;

/// The kernel cuts a request short at the largest that the disk takes, which is seldom less.
const REQUEST: usize = 256 << 10;

/// Starts reading the pages under `bytes`, and no others, without waiting for them.
pub fn will_need(bytes: &[u8]) {
    bytes.chunks(REQUEST).for_each(|chunk| super::hints::advise(chunk, libc::MADV_WILLNEED));
}

/// Whether [`super::is_resident`] is truthful about a file. To those who neither own it nor may write it,
/// Linux says that every page is in memory.
pub fn can_see_cache(path: &Path) -> bool {
    // SAFETY: `geteuid` has no preconditions.
    let user = unsafe { libc::geteuid() };
    path.metadata().is_ok_and(|metadata| metadata.uid() == user)
        || rustix::fs::access(path, Access::WRITE_OK).is_ok()
}
