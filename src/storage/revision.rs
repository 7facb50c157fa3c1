//! The versions of a file on disk.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::SystemTime;

/// A file's device and inode.
fn identity(metadata: &fs::Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

/// What tells one version of a file from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revision {
    identity: (u64, u64),
    pub(super) size: u64,
    modified: Option<SystemTime>,
}

impl From<&fs::Metadata> for Revision {
    fn from(metadata: &fs::Metadata) -> Self {
        Self {
            identity: identity(metadata),
            size: metadata.len(),
            modified: metadata.modified().ok(),
        }
    }
}

impl Revision {
    /// Whether it is a version of the file that `metadata` describes.
    pub fn is_of(self, metadata: &fs::Metadata) -> bool {
        self.identity == identity(metadata)
    }

    /// Whether `now` shows a write other than an append. Another file at the path shows nothing.
    pub(super) fn is_outdated(self, now: &fs::Metadata) -> bool {
        self.is_of(now)
            && (now.len() < self.size
                || now.len() == self.size && now.modified().ok() != self.modified)
    }
}
