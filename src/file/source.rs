//! The bytes that a file is read from: mapped, read from a stream, or handed over.

use std::fs;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::mapped::{self, Identity, Mapped};
use crate::storage::Bytes;
use crate::{ErrorKind, Result};

/// Up to this size, reading a file is quicker than mapping it.
const LARGEST_READ: u64 = 64 << 10;

/// The bytes of a file, and where they came from.
#[derive(Clone, Debug)]
pub struct Source {
    bytes: Bytes,
    mapped: Option<Arc<Mapped>>,
    /// The regular file that they are from.
    identity: Option<Identity>,
    path: Option<PathBuf>,
    is_lent: bool,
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
        let source = if !metadata.is_file() {
            return Ok(None);
        } else if size <= LARGEST_READ {
            let mut bytes = vec![0; size as usize];
            file.read_exact_at(&mut bytes, offset)?;
            Self::from_bytes(bytes.into())
        } else {
            let mapped = mapped::map(file, &metadata, offset)?;
            Self { mapped: Some(mapped.clone()), ..Self::from_bytes(mapped.bytes()) }
        };
        Ok(Some(Self { identity: Some(mapped::identity(&metadata)), ..source }))
    }

    /// As [`Source::from_regular_file`], for a file that its owner may reuse once this is dropped.
    pub fn from_lent_file(file: &fs::File, offset: u64) -> Result<Option<Self>> {
        let lend = |source: Self| Self { is_lent: source.mapped.is_some(), ..source };
        Ok(Self::from_regular_file(file, offset)?.map(lend))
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
        Self { bytes, mapped: None, identity: None, path: None, is_lent: false }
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
        if let Some(mapped) = &self.mapped {
            mapped.mapping.evict(bytes);
        }
    }

    pub(crate) fn is_lent(&self) -> bool {
        self.is_lent
    }

    /// Whether the bytes are from the file that `metadata` describes.
    pub fn is_from(&self, metadata: &fs::Metadata) -> bool {
        self.identity == Some(mapped::identity(metadata))
    }

    /// Fails if the file is mapped and was written in place since. Replacing it does no harm.
    pub fn check_unchanged(&self) -> Result<()> {
        let Some((mapped, path)) = self.mapped.as_ref().zip(self.path()) else { return Ok(()) };
        if path.metadata().is_ok_and(|now| self.is_from(&now) && mapped.has_changed(&now)) {
            return Err(ErrorKind::Truncated.because("the file has changed since it was opened"));
        }
        Ok(())
    }

    /// Gets ready for `target` to be written in place, in case it is the file that is mapped.
    pub fn release(&self, target: &fs::Metadata) -> Result<()> {
        mapped::release(target, &[&self.bytes])
    }
}
