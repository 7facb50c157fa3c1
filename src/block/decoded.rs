//! The decoded bytes of a compressed block, made as they are asked for and then kept.

use std::env;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use crate::codec::{Codec, Decoder, Passed, Stream};
use crate::storage::Bytes;
use crate::sys::FillOnce;
use crate::{ErrorKind, Result};

/// A stream is decoded to a multiple of this, so that most small reads find their bytes ready.
const STEP: usize = 64 << 10;

/// Where decoded bytes are kept.
#[derive(Clone, Debug, Default)]
pub struct DecodeLimits {
    /// A block that decodes to more bytes than this is kept in an unlinked temporary file.
    pub max_memory: Option<u64>,
    /// The folder of that file; else `ASDF_TMPDIR`, else `TMPDIR`, else the system's.
    pub temp_dir: Option<PathBuf>,
}

impl DecodeLimits {
    /// The folder for temporary files.
    pub fn folder(&self) -> PathBuf {
        let named = |name| env::var_os(name).filter(|dir| !dir.is_empty()).map(PathBuf::from);
        self.temp_dir.clone().or_else(|| named("ASDF_TMPDIR")).unwrap_or_else(env::temp_dir)
    }

    /// The folder to keep `size` bytes in, if they may not stay in memory.
    fn folder_for(&self, size: u64) -> Option<PathBuf> {
        (size > self.max_memory?).then(|| self.folder())
    }
}

/// Has a part for each chunk, or a single one with the stream that fills it.
type Buffer = FillOnce<Option<Box<Stream>>>;

pub(super) struct Decoded {
    pub decoder: Decoder,
    size: u64,
    buffer: OnceLock<Buffer>,
}

impl Decoded {
    pub fn new(codec: Codec, stored: Bytes, size: u64, passed: Passed) -> Result<Self> {
        let decoder = Decoder::new(codec, stored, size, passed)?;
        Ok(Self { decoder, size, buffer: OnceLock::new() })
    }

    pub fn is_untouched(&self) -> bool {
        self.buffer.get().is_none()
    }

    #[inline]
    pub fn all(&self) -> Option<&[u8]> {
        self.buffer.get()?.all()
    }

    /// The bytes of a range that is in bounds.
    pub fn range(&self, range: Range<usize>, limits: Option<&DecodeLimits>) -> Result<&[u8]> {
        let buffer = self.buffer(limits)?;
        if let Some(bytes) = buffer.get(range.clone()) {
            return Ok(bytes);
        }
        let is_stream = self.decoder.chunk_sizes().is_none();
        let end = if is_stream { range.end.next_multiple_of(STEP) } else { usize::MAX };
        let missing: Vec<usize> = buffer.missing(range.clone()).collect();
        self.decoder.for_chunks(missing.into_iter(), |part| {
            buffer.fill(part, end, |stream, out| match stream {
                Some(stream) => stream.read(out),
                None => self.decoder.decode_chunk(part, out),
            })
        })?;
        buffer
            .get(range)
            .ok_or_else(|| ErrorKind::OutOfBounds.because("the range leaves the block"))
    }

    fn buffer(&self, limits: Option<&DecodeLimits>) -> Result<&Buffer> {
        if let Some(buffer) = self.buffer.get() {
            return Ok(buffer);
        }
        let folder = limits.and_then(|limits| limits.folder_for(self.size));
        let buffer = match self.decoder.chunk_sizes() {
            Some(sizes) => Buffer::new(sizes.map(|size| (size, None)), folder.as_deref()),
            None => {
                let whole = (self.size as usize, Some(Box::new(self.decoder.stream())));
                Buffer::new([whole].into_iter(), folder.as_deref())
            }
        }?;
        // Made outside the cell, so that a lack of space is not remembered.
        Ok(self.buffer.get_or_init(|| buffer))
    }
}
