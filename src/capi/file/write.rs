//! Writing to a path, a stream or memory.

use std::ffi::{c_int, c_void};
use std::ptr::NonNull;

use libc::FILE;

use super::asdf_file_t;
use super::stdio::Stream;
use crate::capi::core::software::with_library;
use crate::capi::diagnostics::zero_or_failure;
use crate::capi::heap::Malloced;
use crate::capi::pointers::{Ref, Text, null_argument};
use crate::file::{File, expect_no_appender};
use crate::storage::Sink;
use crate::{ErrorKind, Result};

/// Runs a write, and gives its status.
fn write(handle: Ref<asdf_file_t>, write: impl FnOnce(&mut File) -> Result<()>) -> c_int {
    // SAFETY: a write has the file to itself, and only the core runs meanwhile.
    zero_or_failure(handle, || unsafe {
        handle.ok_or_else(|| null_argument("file"))?.edit(|file| with_library(file, write))
    })
}

/// Writes the file to `filename`, all or nothing: after a failure or a kill, a file that was there
/// is whole. It may be the file that was opened, whose handles stay valid. Symbolic links are
/// followed and permissions kept; a pipe or a device is written directly.
///
/// No other writer's work is undone: it fails with `ESTALE` if this file was opened from `filename`
/// and another has changed that since, and with `EWOULDBLOCK` while rows are appended to it.
///
/// Returns 0, or -1 with the file's error set.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_write_to_file(file: Ref<asdf_file_t>, filename: Text) -> c_int {
    write(file, |file| file.save(filename.path().ok_or_else(|| null_argument("filename"))?))
}

/// Writes the file to a stream, from its position, and flushes it. The stream stays the caller's.
/// If it leads to the file that was opened, that ends where the output does.
///
/// Returns 0, or -1 with the file's error set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_write_to_fp(file: Ref<asdf_file_t>, fp: *mut FILE) -> c_int {
    write(file, |file| {
        // SAFETY: C vouches for its stream.
        let mut stream =
            unsafe { Stream::new(NonNull::new(fp).ok_or_else(|| null_argument("fp"))?) };
        stream.file().map_or(Ok(()), expect_no_appender)?;
        let target = stream.metadata();
        target.as_ref().map_or(Ok(()), |target| file.release(target))?;
        file.write_to(&mut stream)?;
        stream.flush()?;
        let is_source = file.source().zip(target).is_some_and(|(source, it)| source.is_from(&it));
        if is_source {
            stream.truncate()?;
        }
        stream.metadata().inspect(|written| file.note_written(written));
        Ok(())
    })
}

/// Writes the file to memory.
///
/// If `*buf` is NULL, it receives a buffer that the caller frees, and `*size` the file's length.
/// A NUL follows the file there, which `*size` does not count.
/// Otherwise `*size` is the room at `*buf`; what the file leaves of it is zeroed.
///
/// Returns 0, or -1 with the file's error set, as when the room is too small.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_write_to_mem(
    file: Ref<asdf_file_t>,
    buf: Option<&mut *mut c_void>,
    size: *mut usize,
) -> c_int {
    write(file, |file| {
        let buf = buf.ok_or_else(|| null_argument("buf"))?;
        if buf.is_null() {
            let mut sink = Memory { bytes: Malloced::new(0)?, length: 0 };
            file.write_to(&mut sink)?;
            sink.bytes.resize(sink.length + 1)?;
            sink.bytes.as_mut()[sink.length] = 0;
            if !size.is_null() {
                // SAFETY: C vouches for the pointer.
                unsafe { size.write(sink.length) };
            }
            *buf = sink.bytes.hand_over();
            return Ok(());
        }
        // SAFETY: C vouches for the pointer.
        let room = *unsafe { size.as_ref() }.ok_or_else(|| null_argument("size"))?;
        let source = file.source().and_then(|source| Some(source.exposed()?.as_ptr_range()));
        let start = buf.cast::<u8>();
        let is_source = source
            .is_some_and(|s| s.start < start.wrapping_add(room) && start.cast_const() < s.end);
        let mut staged = None;
        if is_source {
            let mut copy = Malloced::new(room)?;
            fill(file, copy.as_mut())?;
            file.end_loans()?;
            staged = Some(copy);
        }
        // SAFETY: C vouches for the room, and the file no longer reads from it.
        let bytes = unsafe { std::slice::from_raw_parts_mut(start, room) };
        match staged {
            Some(staged) => bytes.copy_from_slice(staged.as_ref()),
            None => fill(file, bytes)?,
        }
        Ok(())
    })
}

/// Writes the file to `bytes`, and zeroes what it leaves of them.
fn fill(file: &mut File, bytes: &mut [u8]) -> Result<()> {
    let mut sink = Memory { bytes, length: 0 };
    file.write_to(&mut sink)?;
    sink.bytes[sink.length..].fill(0);
    Ok(())
}

/// Memory as a sink.
struct Memory<B> {
    bytes: B,
    length: usize,
}

trait Room: AsMut<[u8]> {
    /// Whether it is cut to the size of the output.
    const SHRINKS: bool;

    fn grow(&mut self, size: usize) -> Result<()>;
}

impl Room for Malloced {
    const SHRINKS: bool = true;

    fn grow(&mut self, size: usize) -> Result<()> {
        self.resize(size + size / 4)
    }
}

impl Room for &mut [u8] {
    const SHRINKS: bool = false;

    fn grow(&mut self, _: usize) -> Result<()> {
        Err(ErrorKind::OverLimit
            .because(format_args!("the file does not fit in {} bytes", self.len())))
    }
}

impl<B: Room> Sink for Memory<B> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let end = self.length + bytes.len();
        if end > self.bytes.as_mut().len() {
            self.bytes.grow(end)?;
        }
        self.patch(self.length as u64, bytes)?;
        self.length = end;
        Ok(())
    }

    fn position(&self) -> u64 {
        self.length as u64
    }

    fn can_patch(&self) -> bool {
        true
    }

    fn ends_with_output(&self) -> bool {
        B::SHRINKS
    }

    fn patch(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.bytes.as_mut()[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn reserve(&mut self, additional: u64) {
        let size = self.length.saturating_add(additional as usize).min(isize::MAX as usize);
        if size > self.bytes.as_mut().len() {
            // Only a hint: a write that does not fit will say so.
            let _ = self.bytes.grow(size);
        }
    }
}
