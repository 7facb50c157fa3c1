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
use crate::Result;
use crate::storage::FileSink;

/// Output that takes the place of a path's file only at [`Replacement::commit`].
///
/// Until then it is a file with no name, so an error or a kill leaves nothing behind. Pipes and
/// devices are written directly.
#[derive(Debug)]
pub struct Replacement {
    sink: FileSink,
    pending: Option<Pending>,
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
    /// read meanwhile.
    pub fn begin(path: &Path, source: Option<&Source>) -> Result<Self> {
        // Opening it shows that we may write it, which a rename would not ask.
        let old = match fs::OpenOptions::new().write(true).open(path) {
            Err(error) if error.kind() == NotFound => None,
            old => Some(old?),
        };
        let is_special =
            old.as_ref().map(fs::File::metadata).transpose()?.is_some_and(|old| !old.is_file());
        let (target, old) = match (follow_links(path).filter(|_| !is_special), old) {
            (None, Some(old)) => return Self::direct(old, source),
            (target, old) => (target.unwrap_or_else(|| path.into()), old),
        };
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
        Ok(Self { sink: FileSink::new(file)?, pending: Some(Pending { target, old, name }) })
    }

    fn direct(file: fs::File, source: Option<&Source>) -> Result<Self> {
        let metadata = file.metadata()?;
        if metadata.is_file() {
            source.map_or(Ok(()), |source| source.release(&metadata))?;
            file.set_len(0)?;
        }
        Ok(Self { sink: FileSink::new(file)?, pending: None })
    }

    /// Where the new contents go.
    pub fn sink(&mut self) -> &mut FileSink {
        &mut self.sink
    }

    /// Puts the new contents in place. If they replace a file, they are on disk first.
    pub fn commit(mut self) -> Result<()> {
        let file = self.sink.flush()?;
        let Some(Pending { target, old, name }) = self.pending else { return Ok(()) };
        if let Some(old) = &old {
            copy_attributes(old, file)?;
            file.sync_all()?;
        }
        let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
        let link = |name: &Path| {
            Ok(rustix::fs::linkat(CWD, &unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
        };
        // A link cannot replace anything, so where it succeeds no rename is needed.
        if old.is_none() && name.is_none() && link(&target).is_ok() {
            return Ok(());
        }
        let name = name.map_or_else(|| beside(&target, link).map(|((), name)| name), Ok)?;
        Ok(name.persist(&target).map_err(|failure| failure.error)?)
    }
}

fn folder(path: &Path) -> &Path {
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

/// Copies the permissions; and the owner and extended attributes (ACLs too) as far as we may.
fn copy_attributes(old: &fs::File, new: &fs::File) -> Result<()> {
    const LARGEST_ATTRIBUTE: usize = 64 << 10;
    let metadata = old.metadata()?;
    let _ = fchown(new, None, Some(metadata.gid()));
    let _ = fchown(new, Some(metadata.uid()), None);
    let (mut names, mut value) = (vec![0; LARGEST_ATTRIBUTE], vec![0; LARGEST_ATTRIBUTE]);
    let size = rustix::fs::flistxattr(old, &mut names[..]).unwrap_or(0);
    for name in names[..size].split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        if let Ok(size) = rustix::fs::fgetxattr(old, name, &mut value[..]) {
            let _ = rustix::fs::fsetxattr(new, name, &value[..size], XattrFlags::empty());
        }
    }
    Ok(new.set_permissions(metadata.permissions())?)
}
