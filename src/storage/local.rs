//! Files of this machine, and how to tell that one has changed while it is open.

use std::fs;
use std::io::ErrorKind::UnexpectedEof;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::{RangeReader, Request, Revision};
use crate::sys::{self, Mapping};
use crate::{Error, ErrorKind, Result};

#[cold]
pub(crate) fn changed() -> Error {
    ErrorKind::Changed.because("the file has changed since it was opened")
}

/// What a file was like when it was opened.
struct Stamp {
    revision: Revision,
    /// Its last bytes. They outlast an append, but hardly any other write.
    tail: [u8; 16],
}

impl Stamp {
    fn of(file: &fs::File, metadata: &fs::Metadata) -> Result<Self> {
        Ok(Self { revision: metadata.into(), tail: tail_at(file, metadata.len())? })
    }
}

fn tail_at(file: &fs::File, size: u64) -> Result<[u8; 16]> {
    let mut tail = [0; 16];
    read_at(file, &mut tail[..size.min(16) as usize], size.saturating_sub(16))?;
    Ok(tail)
}

pub(super) fn read_at(file: &fs::File, out: &mut [u8], offset: u64) -> Result<()> {
    (file.read_exact_at(out, offset))
        .map_err(|error| if error.kind() == UnexpectedEof { changed() } else { error.into() })
}

/// How to reach a mapped file again. A path spares a descriptor for each open file.
pub(super) enum Route {
    Path(PathBuf),
    Descriptor(fs::File),
    /// A temporary file, which nothing else can reach either.
    None,
}

/// A mapped file.
pub(super) struct Mapped {
    pub mapping: Arc<Mapping>,
    /// Where in the file the mapping starts.
    pub offset: u64,
    route: Route,
    stamp: Stamp,
    /// The tick of the clock in which the system was last asked about the file.
    asked: AtomicU64,
    has_changed: AtomicBool,
}

impl Mapped {
    /// Maps `file` from `offset` on, where it has at least 16 bytes.
    pub fn new(file: &fs::File, now: &fs::Metadata, offset: u64, route: Route) -> Result<Self> {
        let mapping = Mapping::new(file, offset, (now.len() - offset) as usize)?.into();
        let (stamp, asked) = (Stamp::of(file, now)?, sys::tick().into());
        Ok(Self { mapping, offset, route, stamp, asked, has_changed: false.into() })
    }

    /// Asks the system about the file, but only once in a few milliseconds.
    #[inline(always)]
    pub fn poll(&self) {
        let now = sys::tick();
        if self.asked.load(Relaxed) != now {
            self.asked.store(now, Relaxed);
            self.ask();
        }
    }

    /// As [`Mapped::poll`], kept out of its caller's code.
    #[cold]
    #[inline(never)]
    pub fn poll_apart(&self) {
        self.poll();
    }

    /// Asks the system whether the file was written.
    #[inline(never)]
    pub fn ask(&self) {
        let now = match &self.route {
            Route::Path(path) => path.metadata(),
            Route::Descriptor(file) => file.metadata(),
            Route::None => return,
        };
        if now.is_ok_and(|now| self.stamp.revision.is_outdated(&now)) && !self.mapping.is_detached()
        {
            self.has_changed.store(true, Relaxed);
        }
    }

    /// Whether the system has said that the file was written, or a page has failed.
    #[inline(always)]
    pub fn is_spoilt(&self) -> bool {
        self.has_changed.load(Relaxed) | self.mapping.has_faulted()
    }

    /// Whether the last bytes are as they were. It reads the mapping.
    #[inline(always)]
    pub fn has_its_tail(&self) -> bool {
        self.mapping.bytes().last_chunk() == Some(&self.stamp.tail)
    }

    /// The error for a read that found something amiss. Every later read fails too.
    #[cold]
    pub fn failure(&self) -> Error {
        self.ask();
        if self.mapping.has_faulted() && !self.has_changed.load(Relaxed) {
            let cause = "the file cannot be read: its device failed, or it was cut short";
            return ErrorKind::System(libc::EIO).because(cause);
        }
        self.has_changed.store(true, Relaxed);
        changed()
    }

    /// The file, opened with `flags` if it is known by its path and is still there.
    pub fn reopen(&self, flags: i32) -> Option<fs::File> {
        use std::os::unix::fs::OpenOptionsExt;
        let is_same = |now: fs::Metadata| self.stamp.revision.is_of(&now);
        let file = match &self.route {
            _ if self.mapping.is_detached() => None,
            // Opening something else, such as a pipe, could block.
            Route::Path(path) if path.metadata().is_ok_and(is_same) => {
                fs::File::options().read(true).custom_flags(flags).open(path).ok()
            }
            Route::Descriptor(file) if flags == 0 => file.try_clone().ok(),
            _ => None,
        };
        file.filter(|file| file.metadata().is_ok_and(is_same))
    }

    /// Makes the bytes independent of `target`, which is about to be written in place.
    pub fn release(&self, target: &fs::Metadata) -> Result<()> {
        if !self.stamp.revision.is_of(target) || self.mapping.is_detached() {
            return Ok(());
        }
        if target.len() < self.stamp.revision.size {
            let cause = "the open file was cut short from outside; write to it by path instead";
            return Err(ErrorKind::Truncated.because(cause));
        }
        self.ask();
        Ok(self.mapping.detach()?)
    }
}

/// A file that is read by system calls, as where it cannot be mapped.
pub(super) struct Unmapped {
    file: fs::File,
    offset: u64,
    stamp: Stamp,
}

impl Unmapped {
    pub fn new(file: fs::File, offset: u64) -> Result<Self> {
        Ok(Self { stamp: Stamp::of(&file, &file.metadata()?)?, file, offset })
    }
}

impl RangeReader for Unmapped {
    fn size(&self) -> u64 {
        self.stamp.revision.size.saturating_sub(self.offset)
    }

    fn read_ranges(&self, requests: &mut [Request<'_>]) -> Result<()> {
        let read = |(offset, out): &mut Request| read_at(&self.file, out, self.offset + *offset);
        requests.iter_mut().try_for_each(read)?;
        let now = self.file.metadata()?;
        let is_rewritten = self.stamp.revision.is_outdated(&now)
            || now.len() > self.stamp.revision.size
                && tail_at(&self.file, self.stamp.revision.size)? != self.stamp.tail;
        if is_rewritten { Err(changed()) } else { Ok(()) }
    }

    fn is_slow(&self) -> bool {
        false
    }
}
