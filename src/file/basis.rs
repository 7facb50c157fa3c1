//! The version of a file on disk that edits build on. A save must not replace any other.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{File, Replacement, Source};
use crate::storage::Revision;
use crate::{ErrorKind, Result};

/// The path that a file was opened from, and the version that it read or last saved there. Clones
/// share it.
#[derive(Clone, Debug)]
pub(super) struct Basis(Arc<(PathBuf, Mutex<Revision>)>);

impl Basis {
    pub fn of(source: &Source) -> Option<Self> {
        Some(Self(Arc::new((source.path()?.into(), source.revision()?.into()))))
    }

    /// Whether `target` is the path, by whatever links.
    fn is_at(&self, target: &Path) -> bool {
        // Most other targets do not exist, which is quicker to find out than their whole name.
        let own = &self.0.0;
        target == own
            || target.exists()
                && target.canonicalize().is_ok_and(|target| own.canonicalize().ok() == Some(target))
    }

    /// The version. Hold it from the check to the end of a replacement.
    pub fn revision(&self) -> MutexGuard<'_, Revision> {
        self.0.1.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Fails unless `present` is the version that was `known`.
pub(super) fn expect_known(present: &fs::File, known: Revision) -> Result<()> {
    if known == Revision::from(&present.metadata()?) {
        return Ok(());
    }
    Err(ErrorKind::System(libc::ESTALE).because(
        "another writer has changed the file since it was opened, and this save would undo that; \
         open it again, or save to another path",
    ))
}

impl File {
    /// An empty file whose saves onto the path of `source`, which is empty, undo no other's.
    pub(crate) fn starting_at(source: &Source) -> Self {
        Self { basis: Basis::of(source), ..Self::default() }
    }

    /// Starts to replace `path` with this file.
    pub(crate) fn begin_replacement(&self, path: &Path) -> Result<Replacement> {
        let basis = self.basis.as_ref().filter(|basis| basis.is_at(path));
        Replacement::begin_over(path, self.source(), basis.cloned())
    }

    /// Hears that this file was written into `target` in place.
    pub(crate) fn note_written(&self, target: &fs::Metadata) {
        if let Some(mut known) = self.basis.as_ref().map(Basis::revision)
            && known.is_of(target)
        {
            *known = target.into();
        }
    }
}
