//! Where bytes go to.

use std::fs;
use std::io::{Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;

use super::Source;
use crate::progress::Meter;
use crate::{ErrorKind, Result, interrupt, sys};

/// One system call writes at most this much, so that the work can be interrupted.
const LARGEST_WRITE: usize = 16 << 20;

/// Asking the disk for less space beforehand costs more than it saves.
const WORTH_ALLOCATING: u64 = 1 << 20;

/// The destination of a write. Offsets count from the first byte written.
pub trait Sink {
    /// Appends `bytes`.
    fn write(&mut self, bytes: &[u8]) -> Result<()>;

    /// How many bytes have been written.
    fn position(&self) -> u64;

    /// Whether [`Sink::patch`] works. If so, a block's header can follow its data in time.
    fn can_patch(&self) -> bool {
        false
    }

    /// Overwrites bytes that were written before.
    fn patch(&mut self, _offset: u64, _bytes: &[u8]) -> Result<()> {
        Err(ErrorKind::InvalidArgument.because("the output cannot seek"))
    }

    /// Appends up to `size` bytes at `offset` of `file` if it has a quicker way than
    /// [`Sink::write`], and says how many.
    fn copy_from(&mut self, _file: &fs::File, _offset: u64, _size: usize) -> Result<usize> {
        Ok(0)
    }

    /// Whether the output is discarded if the write fails, and [`Sink::read_back`] works.
    fn is_draft(&self) -> bool {
        false
    }

    /// What has been written, to be read before anything more is.
    fn read_back(&mut self) -> Result<Source> {
        Err(ErrorKind::InvalidArgument.because("the output cannot be read"))
    }

    /// Whether nothing will follow the output, as a streamed block needs.
    fn ends_with_output(&self) -> bool {
        true
    }

    /// Says that about `additional` more bytes will follow.
    fn reserve(&mut self, _additional: u64) {}

    /// Says that this many more bytes of the blocks to write, as they came, have been dealt with.
    fn advance(&mut self, _bytes: usize) {}
}

impl Sink for Vec<u8> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.try_reserve(bytes.len()).map_err(|error| ErrorKind::OutOfMemory.because(error))?;
        self.extend_from_slice(bytes);
        Ok(())
    }

    fn position(&self) -> u64 {
        self.len() as u64
    }

    fn can_patch(&self) -> bool {
        true
    }

    fn patch(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        self[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }
}

/// An empty file, a pipe or a device as a [`Sink`]. Small writes are gathered until `flush`.
#[derive(Debug)]
pub struct FileSink {
    out: std::io::BufWriter<fs::File>,
    position: u64,
    is_regular: bool,
    is_draft: bool,
}

impl FileSink {
    /// Writes to `file`, which stands at its start.
    pub fn new(file: fs::File) -> Result<Self> {
        Ok(Self { is_regular: file.metadata()?.is_file(), ..Self::sequential(file) })
    }

    /// Writes to a new, regular `file`, which can be read too and is discarded after a failure.
    pub(crate) fn draft(file: fs::File) -> Self {
        Self { is_regular: true, is_draft: true, ..Self::sequential(file) }
    }

    /// Writes to `file` from wherever it stands, and never goes back: it may be appending.
    pub fn sequential(file: fs::File) -> Self {
        Self {
            out: std::io::BufWriter::with_capacity(64 << 10, file),
            position: 0,
            is_regular: false,
            is_draft: false,
        }
    }

    /// Passes on what was gathered, and lends the file.
    pub fn flush(&mut self) -> Result<&fs::File> {
        self.out.flush()?;
        Ok(self.out.get_ref())
    }

    /// Passes over `size` bytes of a regular file, which [`Sink::patch`] can fill.
    pub(crate) fn skip(&mut self, size: u64) -> Result<()> {
        let (start, end) = (self.position, self.position.saturating_add(size));
        let mut file = self.flush()?;
        // A full disk shows now, and scattered writes do not scatter the file.
        if size >= WORTH_ALLOCATING {
            sys::allocate(file, start, size)?;
        }
        file.set_len(end)?;
        self.position = file.seek(SeekFrom::Start(end))?;
        Ok(())
    }

    /// As [`FileSink::flush`], at the end: it also reports what shows only when a file is closed.
    pub fn finish(&mut self) -> Result<&fs::File> {
        let file = self.flush()?;
        sys::check_closing(file)?;
        Ok(file)
    }
}

impl Sink for FileSink {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        for piece in bytes.chunks(LARGEST_WRITE) {
            interrupt::check()?;
            self.out.write_all(piece)?;
        }
        self.position += bytes.len() as u64;
        Ok(())
    }

    fn position(&self) -> u64 {
        self.position
    }

    fn can_patch(&self) -> bool {
        self.is_regular
    }

    fn patch(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        Ok(self.flush()?.write_all_at(bytes, offset)?)
    }

    fn copy_from(&mut self, file: &fs::File, offset: u64, size: usize) -> Result<usize> {
        let copied = sys::copy_range(file, offset, self.flush()?, size);
        self.position += copied as u64;
        Ok(copied)
    }

    fn is_draft(&self) -> bool {
        self.is_draft
    }

    fn read_back(&mut self) -> Result<Source> {
        Ok(Source::from_regular_file(self.flush()?, 0)?.unwrap_or_default())
    }

    fn reserve(&mut self, additional: u64) {
        if self.is_draft && additional >= WORTH_ALLOCATING {
            // Writes into space that is set aside are a fifth quicker. They report a full disk.
            let _ = sys::allocate(self.out.get_ref(), self.position, additional);
        }
    }
}

/// A sink that tells `meter` of each [`Sink::advance`].
pub(crate) struct Watched<'a> {
    pub sink: &'a mut dyn Sink,
    pub meter: Meter<'a>,
}

impl Sink for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.sink.write(bytes)
    }

    fn position(&self) -> u64 {
        self.sink.position()
    }

    fn can_patch(&self) -> bool {
        self.sink.can_patch()
    }

    fn patch(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.sink.patch(offset, bytes)
    }

    fn copy_from(&mut self, file: &fs::File, offset: u64, size: usize) -> Result<usize> {
        self.sink.copy_from(file, offset, size)
    }

    fn is_draft(&self) -> bool {
        self.sink.is_draft()
    }

    fn read_back(&mut self) -> Result<Source> {
        self.sink.read_back()
    }

    fn ends_with_output(&self) -> bool {
        self.sink.ends_with_output()
    }

    fn reserve(&mut self, additional: u64) {
        self.sink.reserve(additional);
    }

    fn advance(&mut self, bytes: usize) {
        self.meter.add(bytes as u64);
    }
}
