//! Keeps the writers of one path from undoing each other's work: each waits its turn, or fails.

use std::fs;
use std::io::ErrorKind::NotFound;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use crate::storage::Revision;
use crate::sys::ByteLock;
use crate::{ErrorKind, Result};

/// Held for as long as an appender is open. The locks lie far past the end of any file, since some
/// file systems refuse reads of locked bytes.
pub(super) const APPENDING: ByteLock = ByteLock(libc::off_t::MAX - 1);
/// Held for the moment between the last look at a file and its replacement, or an appender's start.
pub(super) const REPLACING: ByteLock = ByteLock(libc::off_t::MAX - 3);
/// Held by a [`Turn`].
const EDITING: ByteLock = ByteLock(libc::off_t::MAX - 5);

/// A turn to read, change and save a file. Others who ask for one wait until it is dropped, so no
/// save of theirs fails because the file was replaced meanwhile.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("counter.asdf");
/// # asdf::File::new().save(&path)?;
/// let turn = asdf::file::Turn::wait(&path)?;
/// let mut file = asdf::File::open(&path)?;
/// file.set_scalar("runs", asdf::Scalar::Int(1))?;
/// file.save(&path)?;
/// drop(turn);
/// # Ok::<(), asdf::Error>(())
/// ```
#[derive(Debug)]
pub struct Turn {
    _held: Option<Locked>,
}

impl Turn {
    /// Waits for a turn at `path`. Fails if rows are being appended to the file.
    pub fn wait(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let held = Locked::at(path, EDITING).map_err(|error| error.at(path.display()))?;
        Ok(Self { _held: held })
    }
}

/// The file that a path names, with one of its locks.
#[derive(Debug)]
pub(super) struct Locked {
    pub file: fs::File,
    lock: ByteLock,
}

impl Locked {
    /// Waits for `lock` on the regular file at `path`, if there is one. Fails if it has an appender.
    pub fn at(path: &Path, lock: ByteLock) -> Result<Option<Self>> {
        while path.metadata().is_ok_and(|metadata| metadata.is_file()) {
            let file =
                match fs::File::options().write(true).custom_flags(libc::O_NONBLOCK).open(path) {
                    Err(error) if error.kind() == NotFound => break,
                    file => file?,
                };
            // Another program's lock on the whole file shows here too, and is not waited for.
            expect_no_appender(&file)?;
            lock.take(&file);
            let locked = Self { file, lock };
            // Whoever had the lock may have put another file in this one's place.
            let own = Revision::from(&locked.file.metadata()?);
            if path.metadata().is_ok_and(|now| own.is_of(&now)) {
                return expect_no_appender(&locked.file).map(|()| Some(locked));
            }
        }
        Ok(None)
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        self.lock.release(&self.file);
    }
}

/// Fails if an appender has `file` open: its later rows would be lost with the old contents.
pub(crate) fn expect_no_appender(file: &fs::File) -> Result<()> {
    if APPENDING.is_held(file) {
        let cause = "another writer is appending to the file, or has locked it";
        return Err(ErrorKind::System(libc::EWOULDBLOCK).because(cause));
    }
    Ok(())
}
