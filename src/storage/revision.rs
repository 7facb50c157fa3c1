//! The versions of a file on disk.

use std::fs;
use std::time::SystemTime;

use super::local::{Identity, identity};

/// What tells one version of a file from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revision {
    identity: Identity,
    size: u64,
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
}
