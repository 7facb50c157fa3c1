//! The bytes that a file is read from: mapped, read from a stream, or handed over.

use std::fs;
use std::io::Read;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::storage::Bytes;
use crate::sys::Mapping;
use crate::{ErrorKind, Result};

/// Up to this size, reading a file is quicker than mapping it.
const LARGEST_READ: u64 = 64 << 10;

/// The bytes of a file, and where they came from.
#[derive(Clone, Debug)]
pub struct Source {
    bytes: Bytes,
    /// The mapping behind `bytes`, and its file as it was then.
    mapped: Option<(Arc<Mapping>, fs::Metadata)>,
    path: Option<PathBuf>,
    is_lent: bool,
}

struct SharedMapping(Arc<Mapping>);

impl AsRef<[u8]> for SharedMapping {
    fn as_ref(&self) -> &[u8] {
        self.0.as_ref().as_ref()
    }
}

impl Source {
    /// Opens `path`.
    pub fn open(path: &Path) -> Result<Self> {
        let file = fs::File::open(path)?;
        let source = match Self::from_regular_file(&file, 0)? {
            Some(source) => source,
            None => Self::from_stream(file)?,
        };
        Ok(source.located_at(path))
    }

    /// Takes `file` from `offset` on; `None` if it is a pipe, a device or the like.
    pub fn from_regular_file(file: &fs::File, offset: u64) -> Result<Option<Self>> {
        let metadata = file.metadata()?;
        let size = metadata.len().saturating_sub(offset);
        if !metadata.is_file() {
            Ok(None)
        } else if size <= LARGEST_READ {
            let mut bytes = vec![0; size as usize];
            file.read_exact_at(&mut bytes, offset)?;
            Ok(Some(Self::from_bytes(bytes.into())))
        } else {
            let mapping = Arc::new(Mapping::new(file, offset)?);
            let bytes = Bytes::from_owner(SharedMapping(mapping.clone()));
            Ok(Some(Self { mapped: Some((mapping, metadata)), ..Self::from_bytes(bytes) }))
        }
    }

    /// Reads `stream` to its end, unless its start already shows that it is not ASDF.
    pub fn from_stream(mut stream: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        stream.by_ref().take(16).read_to_end(&mut bytes)?;
        if memchr::memmem::find(&bytes, b"#ASDF").is_some() {
            stream.read_to_end(&mut bytes)?;
        }
        Ok(Self::from_bytes(bytes.into()))
    }

    /// Takes bytes in memory.
    pub fn from_bytes(bytes: Bytes) -> Self {
        Self { bytes, mapped: None, path: None, is_lent: false }
    }

    /// Takes bytes whose owner wants them back when the file is dropped. Other files get copies.
    pub fn from_lent_bytes(bytes: Bytes) -> Self {
        Self { is_lent: true, ..Self::from_bytes(bytes) }
    }

    /// Says where the file lies, which is where its external blocks are looked for.
    #[must_use]
    pub fn located_at(self, path: &Path) -> Self {
        // Absolute, as the program may change its working directory.
        Self { path: std::path::absolute(path).ok(), ..self }
    }

    /// All bytes.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// Where the file lies, if that is known.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Takes `bytes` out of resident memory, if they are mapped from this source. They stay valid.
    pub fn evict(&self, bytes: &[u8]) {
        if let Some((mapping, _)) = &self.mapped {
            mapping.evict(bytes);
        }
    }

    pub(super) fn is_lent(&self) -> bool {
        self.is_lent
    }

    /// Gets ready for `target` to be written in place, in case it is the file that is mapped.
    pub fn release(&self, target: &fs::Metadata) -> Result<()> {
        match &self.mapped {
            Some((mapping, own)) if (own.dev(), own.ino()) == (target.dev(), target.ino()) => {
                if target.len() < own.len() {
                    let cause =
                        "the open file was cut short from outside; write to it by path instead";
                    return Err(ErrorKind::Truncated.because(cause));
                }
                Ok(mapping.detach()?)
            }
            _ => Ok(()),
        }
    }
}
