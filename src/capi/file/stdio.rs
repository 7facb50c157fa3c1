//! A C `FILE *` as a source or a sink. It may have no descriptor, or be unable to seek.

use std::fs;
use std::io::{self, Read};
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd};
use std::path::Path;
use std::ptr::NonNull;

use libc::FILE;
use rustix::fs::OFlags;

use crate::Result;
use crate::file::Source;
use crate::storage::Sink;

/// An open stream that stays the caller's.
pub struct Stream {
    fp: *mut FILE,
    /// Its regular file and its position there at the start, if it has them.
    file: Option<(ManuallyDrop<fs::File>, u64)>,
    written: u64,
}

impl Stream {
    /// # Safety
    /// `fp` is open for as long as the result lives.
    pub unsafe fn new(fp: NonNull<FILE>) -> Self {
        let fp = fp.as_ptr();
        // SAFETY: the stream is open, so its descriptor is too; we never close that.
        let (file, start) = unsafe {
            let descriptor = libc::fileno(fp);
            (
                (descriptor >= 0).then(|| ManuallyDrop::new(fs::File::from_raw_fd(descriptor))),
                libc::ftello(fp),
            )
        };
        Self { fp, file: file.zip(u64::try_from(start).ok()), written: 0 }
    }

    /// The file behind the stream, if there is one.
    pub fn file(&self) -> Option<&fs::File> {
        self.file.as_ref().map(|(file, _)| &**file)
    }

    /// The metadata of the file behind the stream, if there is one.
    pub fn metadata(&self) -> Option<fs::Metadata> {
        self.file()?.metadata().ok()
    }

    /// Ends the file behind the stream after what was written and flushed.
    pub fn truncate(&self) -> Result<()> {
        match &self.file {
            Some((file, start)) if self.can_patch() => Ok(file.set_len(start + self.written)?),
            _ => Ok(()),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        // SAFETY: the stream is open.
        succeeded(unsafe { libc::fflush(self.fp) } == 0)
    }
}

fn succeeded(has_succeeded: bool) -> Result<()> {
    if has_succeeded { Ok(()) } else { Err(io::Error::last_os_error().into()) }
}

/// The rest of a stream, mapped if it is a regular file.
///
/// # Safety
/// `fp` is open.
pub unsafe fn source_of_stream(fp: NonNull<FILE>, name: Option<&Path>) -> Result<Source> {
    // SAFETY: the stream is used only during this call.
    let mut stream = unsafe { Stream::new(fp) };
    let place = stream.file.take();
    let place = place.as_ref().map(|(file, start)| (&**file, *start));
    let link = |(file, _): (&fs::File, _)| {
        fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).ok()
    };
    let own_name = place.filter(|_| name.is_none()).and_then(link);
    Source::from_lent_stream(&mut stream, place, name.or(own_name.as_deref()))
}

impl Read for Stream {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the stream is open, and `out` has room for what is asked.
        unsafe {
            let count = libc::fread(out.as_mut_ptr().cast(), 1, out.len(), self.fp);
            if count > 0 || libc::ferror(self.fp) == 0 {
                return Ok(count);
            }
            let error = io::Error::last_os_error();
            // The caller tries again after a signal.
            libc::clearerr(self.fp);
            Err(error)
        }
    }
}

impl Sink for Stream {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.written += bytes.len() as u64;
        // SAFETY: the stream is open, and `bytes` has what is offered.
        succeeded(
            unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), self.fp) } == bytes.len(),
        )
    }

    fn position(&self) -> u64 {
        self.written
    }

    fn can_patch(&self) -> bool {
        let appends = |file: &fs::File| {
            rustix::fs::fcntl_getfl(file).map_or(true, |f| f.contains(OFlags::APPEND))
        };
        self.metadata().is_some_and(|metadata| metadata.is_file())
            && self.file.as_ref().is_some_and(|(file, _)| !appends(file))
    }

    fn ends_with_output(&self) -> bool {
        let start = self.file.as_ref().map_or(0, |(_, start)| *start);
        !self.can_patch() || self.metadata().is_none_or(|old| old.len() <= start + self.written)
    }

    fn patch(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        use std::os::unix::fs::FileExt;
        self.flush()?;
        let (file, start) = self.file.as_ref().expect("`can_patch` was true");
        Ok(file.write_all_at(bytes, start + offset)?)
    }
}
