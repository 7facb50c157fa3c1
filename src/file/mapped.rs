//! The files that are mapped, so that one can be let go of before it is written in place.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::SystemTime;

use crate::storage::Bytes;
use crate::sys::Mapping;
use crate::{ErrorKind, Result};

/// A block outlives the file that it came from, and may be written through another.
static ALL: Mutex<Vec<(Identity, Weak<Mapped>)>> = Mutex::new(Vec::new());

/// A file's device and inode.
pub(super) type Identity = (u64, u64);

pub(super) fn identity(metadata: &fs::Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

#[derive(Debug)]
pub(super) struct Mapped {
    pub mapping: Mapping,
    file_size: u64,
    modified: Option<SystemTime>,
}

struct Shared(Arc<Mapped>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        self.0.mapping.as_ref()
    }
}

/// Maps `file`, which `metadata` describes, from `offset` to its end.
pub(super) fn map(file: &fs::File, metadata: &fs::Metadata, offset: u64) -> Result<Arc<Mapped>> {
    let (mapping, file_size) = (Mapping::new(file, offset)?, metadata.len());
    let mapped = Arc::new(Mapped { mapping, file_size, modified: metadata.modified().ok() });
    let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
    if all.len() == all.capacity() {
        all.retain(|(_, known)| known.strong_count() > 0);
    }
    all.push((identity(metadata), Arc::downgrade(&mapped)));
    Ok(mapped)
}

impl Mapped {
    /// Whether the mapping shows other bytes than at first, going by its file's `metadata`.
    pub fn has_changed(&self, metadata: &fs::Metadata) -> bool {
        let is_same = (metadata.len(), metadata.modified().ok()) == (self.file_size, self.modified);
        !is_same && !self.mapping.is_detached()
    }

    /// The bytes, which keep the mapping alive.
    pub fn bytes(self: &Arc<Self>) -> Bytes {
        Bytes::from_owner(Shared(self.clone()))
    }
}

/// Makes the `needed` bytes independent of `target`, which is about to be written in place.
pub(super) fn release(target: &fs::Metadata, needed: &[&[u8]]) -> Result<()> {
    let all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
    let of_target = all.iter().filter(|(known, _)| *known == identity(target));
    let of_target: Vec<_> = of_target.filter_map(|(_, mapped)| mapped.upgrade()).collect();
    drop(all);
    for mapped in of_target.iter().filter(|mapped| !mapped.mapping.is_detached()) {
        let range = mapped.mapping.as_ref().as_ptr_range();
        if !needed.iter().any(|bytes| range.contains(&bytes.as_ptr())) {
            continue;
        }
        if target.len() < mapped.file_size {
            let cause = "the open file was cut short from outside; write to it by path instead";
            return Err(ErrorKind::Truncated.because(cause));
        }
        mapped.mapping.detach()?;
    }
    Ok(())
}
