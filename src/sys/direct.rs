//! Reads many ranges of a file in one submission, past the page cache.
//!
//! The cache takes a cold read in single pages that lie anywhere in memory. Whole runs into huge
//! pages are several times quicker.

use std::fs;
use std::ops::Range;
use std::os::fd::AsRawFd;

use io_uring::{IoUring, opcode, types};
use memmap2::{Advice, MmapMut};

use super::hints::HUGE_PAGE;

/// What direct reads are aligned to, in the file and in memory.
pub const SECTOR: u64 = 4096;

/// A file that is open for direct reads.
#[derive(Debug)]
pub struct DirectFile(fs::File);

impl DirectFile {
    /// The flags to open it with.
    pub const FLAGS: i32 = libc::O_DIRECT;

    /// Takes a file that was opened with those.
    pub fn new(file: fs::File) -> Self {
        Self(file)
    }

    /// A buffer of at least `size` bytes with each range of the file at the place beside it.
    ///
    /// A range and its place are equally far past a [`SECTOR`], and the rest of their sectors is
    /// overwritten too. It gives `None` on any failure: the caller then reads in the usual way.
    pub fn read(&self, size: usize, runs: &[(Range<u64>, u64)]) -> Option<MmapMut> {
        let mut ring = IoUring::new(runs.len().try_into().ok()?).ok()?;
        let mut buffer =
            MmapMut::map_anon((size + SECTOR as usize).next_multiple_of(HUGE_PAGE)).ok()?;
        let _ = buffer.advise(Advice::HugePage);
        for (range, place) in runs {
            let lead = range.start % SECTOR;
            let needed = lead + range.end - range.start;
            let length = u32::try_from(needed.next_multiple_of(SECTOR)).ok()?;
            let into =
                buffer.get_mut(place.checked_sub(lead)? as usize..)?.get_mut(..length as usize)?;
            let read = opcode::Read::new(types::Fd(self.0.as_raw_fd()), into.as_mut_ptr(), length);
            let read = read.offset(range.start - lead).build().user_data(needed);
            // SAFETY: nothing starts before the submission below, and after it the buffer is
            // neither used nor freed until every read has ended.
            unsafe { ring.submission().push(&read) }.ok()?;
        }
        while ring.completion().len() < runs.len() {
            let outcome = ring.submit_and_wait(runs.len());
            if outcome.is_err_and(|error| error.kind() != std::io::ErrorKind::Interrupted) {
                if ring.submission().len() < runs.len() {
                    std::mem::forget(buffer);
                }
                return None;
            }
        }
        let is_whole =
            ring.completion().all(|read| i64::from(read.result()) >= read.user_data() as i64);
        is_whole.then_some(buffer)
    }
}
