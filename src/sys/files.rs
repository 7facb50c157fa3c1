//! What the kernel can do with open files beyond the standard library's reach.

use std::os::fd::{AsRawFd, IntoRawFd};
use std::{fs, io};

/// Locks that belong to an open file. Elsewhere they belong to the process.
#[cfg(target_os = "linux")]
const LOCK_COMMANDS: [libc::c_int; 3] = [libc::F_OFD_GETLK, libc::F_OFD_SETLK, libc::F_OFD_SETLKW];
#[cfg(not(target_os = "linux"))]
const LOCK_COMMANDS: [libc::c_int; 3] = [libc::F_GETLK, libc::F_SETLK, libc::F_SETLKW];

/// An advisory lock on one byte of a file, which need not reach that far. On a file system that
/// has no locks, it is always free.
#[derive(Clone, Copy, Debug)]
pub struct ByteLock(pub libc::off_t);

impl ByteLock {
    /// Whether it is held through another open file.
    pub fn is_held(self, file: &fs::File) -> bool {
        self.control(file, LOCK_COMMANDS[0], libc::F_WRLCK as _)
            .is_ok_and(|holder| holder != libc::F_UNLCK as libc::c_short)
    }

    /// Waits for it. It lasts until [`ByteLock::release`], or until `file` is closed.
    pub fn take(self, file: &fs::File) {
        let is_interrupted = |error: io::Error| error.kind() == io::ErrorKind::Interrupted;
        while self.control(file, LOCK_COMMANDS[2], libc::F_WRLCK as _).is_err_and(is_interrupted) {}
    }

    /// Gives it back, even if a forked child still has `file` open.
    pub fn release(self, file: &fs::File) {
        let _ = self.control(file, LOCK_COMMANDS[1], libc::F_UNLCK as _);
    }

    fn control(
        self,
        file: &fs::File,
        command: libc::c_int,
        kind: libc::c_short,
    ) -> io::Result<libc::c_short> {
        // SAFETY: `flock` has only integers, so zeros are a valid value.
        let mut lock: libc::flock = unsafe { std::mem::zeroed() };
        (lock.l_type, lock.l_whence) = (kind, libc::SEEK_SET as _);
        (lock.l_start, lock.l_len) = (self.0, 1);
        // SAFETY: the descriptor is open, and each of the commands takes a pointer to a `flock`.
        match unsafe { libc::fcntl(file.as_raw_fd(), command, &raw mut lock) } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(lock.l_type),
        }
    }
}

/// Gives the error that closing `file` would: NFS and FUSE report a full disk or quota only then.
/// They do so for each descriptor, so a duplicate is closed and `file` stays open.
pub fn check_closing(file: &fs::File) -> io::Result<()> {
    let duplicate = file.try_clone()?.into_raw_fd();
    // SAFETY: the descriptor was made above, and nothing else knows it.
    if unsafe { libc::close(duplicate) } == 0 {
        return Ok(());
    }
    Some(io::Error::last_os_error())
        .filter(|error| error.kind() != io::ErrorKind::Interrupted)
        .map_or(Ok(()), Err)
}

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use portable::*;

#[cfg(target_os = "linux")]
mod linux {
    use std::{fs, io};

    use rustix::fs::{AtFlags, FallocateFlags, StatxAttributes, StatxFlags};
    use rustix::io::Errno;

    /// Whether `file` is known to be mounted on its name.
    pub fn is_mount_point(file: &fs::File) -> bool {
        rustix::fs::statx(file, "", AtFlags::EMPTY_PATH, StatxFlags::empty())
            .is_ok_and(|status| status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
    }

    /// Has the disk set aside `size` bytes of `file` at `offset`. Fails only if it has no room.
    pub fn allocate(file: &fs::File, offset: u64, size: u64) -> io::Result<()> {
        match rustix::fs::fallocate(file, FallocateFlags::KEEP_SIZE, offset, size) {
            Err(error @ (Errno::NOSPC | Errno::DQUOT | Errno::FBIG)) => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Has the kernel copy up to `size` bytes at `offset` of `from` to where `to` stands, and says
    /// how many it did. The caller writes the rest itself, and so meets any error that matters.
    pub fn copy_range(from: &fs::File, mut offset: u64, to: &fs::File, size: usize) -> usize {
        rustix::fs::copy_file_range(from, Some(&mut offset), to, None, size).unwrap_or(0)
    }
}

#[cfg(not(target_os = "linux"))]
mod portable {
    use std::{fs, io};

    pub fn is_mount_point(_: &fs::File) -> bool {
        false
    }

    pub fn allocate(_: &fs::File, _offset: u64, _size: u64) -> io::Result<()> {
        Ok(())
    }

    pub fn copy_range(_from: &fs::File, _offset: u64, _to: &fs::File, _size: usize) -> usize {
        0
    }
}
