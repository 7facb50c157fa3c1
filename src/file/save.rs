//! Replaces a file all or nothing.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind::NotFound};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, PROC_SUPER_MAGIC, XattrFlags};
use tempfile::TempPath;

use super::Source;
use super::basis::{Basis, expect_known};
use super::turns::{Locked, REPLACING, expect_no_appender};
use crate::storage::FileSink;
use crate::{Error, ErrorKind, Result, interrupt, sys};

/// Output that takes the place of a path's file only at [`Replacement::commit`].
///
/// Until then it is a file with no name, so an error or a kill leaves nothing behind. Pipes and
/// devices are written directly.
#[derive(Debug)]
pub struct Replacement {
    sink: FileSink,
    pending: Option<Pending>,
    /// The only version that may be replaced, if the new contents are an edit of the target.
    basis: Option<Basis>,
}

#[derive(Debug)]
struct Pending {
    target: PathBuf,
    old: Option<fs::File>,
    /// Its name meanwhile, on file systems such as NFS whose files must have one.
    name: Option<TempPath>,
}

impl Replacement {
    /// Starts to replace or create `path`, following symbolic links. `source` is what is being
    /// read meanwhile. It fails, here or at the commit, if rows are being appended to the file.
    pub fn begin(path: &Path, source: Option<&Source>) -> Result<Self> {
        Self::begin_over(path, source, None)
    }

    pub(super) fn begin_over(
        path: &Path,
        source: Option<&Source>,
        basis: Option<Basis>,
    ) -> Result<Self> {
        // Opening it shows that we may write it, which a rename would not ask.
        let old = match fs::OpenOptions::new().write(true).open(path) {
            Err(error) if error.kind() == NotFound => None,
            old => Some(old?),
        };
        let is_special =
            old.as_ref().map(fs::File::metadata).transpose()?.is_some_and(|old| !old.is_file());
        if let Some(old) = old.as_ref().filter(|_| !is_special) {
            expect_no_appender(old)?;
            source.map_or(Ok(()), |source| source.expect_whole_of(&old.metadata()?))?;
            basis.as_ref().map_or(Ok(()), |basis| expect_known(old, *basis.revision()))?;
        }
        let (target, old) = match (follow_links(path).filter(|_| !is_special), old) {
            (None, Some(old)) => return Ok(Self { basis, ..Self::direct(old, source)? }),
            (target, old) => (target.unwrap_or_else(|| path.into()), old),
        };
        if old.as_ref().is_some_and(sys::is_mount_point) {
            return Err(mounted());
        }
        let mut options = fs::OpenOptions::new();
        // The old file's permissions may be narrower than the default.
        options.read(true).write(true).mode(if old.is_some() { 0o600 } else { 0o666 });
        // Only through /proc can an unnamed file be given a name.
        let unnamed = fs::metadata("/proc/self/fd")
            .and_then(|_| options.clone().custom_flags(libc::O_TMPFILE).open(folder(&target)));
        let (file, name) = match unnamed {
            Ok(file) => (file, None),
            Err(_) => {
                let (file, name) = beside(&target, |name| options.create_new(true).open(name))?;
                (file, Some(name))
            }
        };
        Ok(Self {
            sink: FileSink::draft(file),
            pending: Some(Pending { target, old, name }),
            basis,
        })
    }

    fn direct(file: fs::File, source: Option<&Source>) -> Result<Self> {
        let metadata = file.metadata()?;
        if metadata.is_file() {
            source.map_or(Ok(()), |source| source.release(&metadata))?;
            file.set_len(0)?;
        }
        Ok(Self { sink: FileSink::new(file)?, pending: None, basis: None })
    }

    /// Where the new contents go.
    pub fn sink(&mut self) -> &mut FileSink {
        &mut self.sink
    }

    /// The folder for temporary files of the output's size.
    pub(crate) fn folder(&self) -> Result<PathBuf> {
        let own = self.pending.as_ref().map(|pending| std::path::absolute(folder(&pending.target)));
        Ok(own.transpose()?.unwrap_or_else(std::env::temp_dir))
    }

    /// Puts the new contents in place. If they replace a file, they are on disk first, and so is
    /// the change of name when this returns.
    pub fn commit(mut self) -> Result<()> {
        let file = self.sink.finish()?;
        if let Some(old) = self.pending.as_ref().and_then(|pending| pending.old.as_ref()) {
            copy_attributes(old, file)?;
            sync(file)?;
        }
        interrupt::check_now()?;
        let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
        let link = |name: &Path| {
            Ok(rustix::fs::linkat(CWD, &unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
        };
        let written = file.metadata()?;
        let mut known = self.basis.as_ref().map(Basis::revision);
        let expected = known.as_deref().copied();
        let mut remember = || known.iter_mut().for_each(|known| **known = (&written).into());
        let Some(Pending { target, old, name }) = self.pending else {
            remember();
            return Ok(());
        };
        // A link cannot replace anything, so where it succeeds no rename is needed. But programs
        // that watch the folder wait for a rename, or for a writer to close the name.
        let may_reopen = written.mode() & 0o200 != 0;
        if old.is_none() && name.is_none() && may_reopen && link(&target).is_ok() {
            remember();
            drop(fs::File::options().write(true).custom_flags(libc::O_NONBLOCK).open(&target));
            return Ok(());
        }
        let present = Locked::at(&target, REPLACING)?;
        if let Some((present, expected)) = present.as_ref().zip(expected) {
            expect_known(&present.file, expected)?;
        }
        let name = name.map_or_else(|| beside(&target, link).map(|((), name)| name), Ok)?;
        name.persist(&target).map_err(|failure| match failure.error.raw_os_error() {
            Some(libc::EBUSY) => mounted(),
            _ => failure.error.into(),
        })?;
        remember();
        let has_replaced = present.map(drop).is_some();
        // A folder that we may write but not read cannot be synced.
        if has_replaced && let Ok(folder) = fs::File::open(folder(&target)) {
            sync(&folder)
                .map_err(|error| error.at("it was replaced, but its folder is not synced"))?;
        }
        Ok(())
    }
}

fn mounted() -> Error {
    ErrorKind::System(libc::EBUSY).because(
        "the file is a mount point, as one that is bind-mounted into a container is, and cannot be \
         replaced; mount its folder instead, or save to another path",
    )
}

/// Waits until `file` is on disk, if its file system can tell.
fn sync(file: &fs::File) -> Result<()> {
    match file.sync_all() {
        Err(error) if matches!(error.raw_os_error(), Some(libc::EINVAL | libc::ENOTSUP)) => Ok(()),
        outcome => Ok(outcome?),
    }
}

pub(super) fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Runs `create` with a fresh, hidden name in the folder of `target`.
///
/// `tempfile` could choose it, but its generator leaves a block that valgrind reports in C programs.
fn beside<T>(
    target: &Path,
    create: impl FnOnce(&Path) -> io::Result<T>,
) -> io::Result<(T, TempPath)> {
    let name = folder(target)
        .join(format!(".asdf-{:016x}", RandomState::new().hash_one(std::process::id())));
    Ok((create(&name)?, TempPath::try_from_path(name)?))
}

/// Where `path` leads, though nothing may be there yet. `None` if it stands for an open
/// descriptor, as `/dev/stdout` does: a rename would not reach that.
pub(super) fn follow_links(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    // A loop of links has already failed to open.
    while let Ok(next) = path.read_link() {
        if rustix::fs::statfs(folder(&path)).is_ok_and(|system| system.f_type == PROC_SUPER_MAGIC) {
            return None;
        }
        path = folder(&path).join(next);
    }
    Some(path)
}

/// Copies the permissions, the owner and extended attributes (ACLs too), as far as we may.
pub(super) fn copy_attributes(old: &fs::File, new: &fs::File) -> Result<()> {
    const LARGEST_ATTRIBUTE: usize = 64 << 10;
    let metadata = old.metadata()?;
    // The folder's default ACL has given it one, which could let in more users.
    let _ = rustix::fs::fremovexattr(new, "system.posix_acl_access");
    let _ = fchown(new, None, Some(metadata.gid()));
    let _ = fchown(new, Some(metadata.uid()), None);
    let (mut names, mut value) = (vec![0; LARGEST_ATTRIBUTE], vec![0; LARGEST_ATTRIBUTE]);
    let size = rustix::fs::flistxattr(old, &mut names[..]).unwrap_or(0);
    for name in names[..size].split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        if let Ok(size) = rustix::fs::fgetxattr(old, name, &mut value[..]) {
            let _ = rustix::fs::fsetxattr(new, name, &value[..size], XattrFlags::empty());
        }
    }
    // A mount that refuses this, such as FAT or SMB, gives all its files the same ones.
    let _ = new.set_permissions(metadata.permissions());
    Ok(())
}
