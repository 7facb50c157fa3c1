//! Binary blocks: finding them in a file, their stored and decoded bytes, and writing them.

mod checksum;
mod decoded;
mod header;
mod index;
mod scan;
mod write;
mod writer;

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

pub use checksum::{Verification, verify_all, verify_all_reporting};
pub use decoded::DecodeLimits;
use decoded::Decoded;
pub use header::{Header, MAGIC};
pub use index::{INDEX_HEADER, read_index, write_index};
pub use scan::{Blocks, scan};
pub(crate) use write::write_some;
pub use write::{Outgoing, write_all};
pub use writer::BlockWriter;

use crate::codec::{Codec, Passed};
use crate::storage::Bytes;
use crate::{Error, ErrorKind, Result, parallel};

/// One block. It never changes, and any number of threads may read it.
pub struct Block {
    header: Header,
    /// Shorter than the header says if the file is cut off.
    stored: Bytes,
    /// Whether `stored` is the data, all of it.
    is_plain: bool,
    /// Whether the checksum is still to be computed, at the write.
    is_fresh: bool,
    /// The unused bytes that a rewrite keeps after the stored ones.
    padding: u64,
    origin: Option<Origin>,
    decoded: OnceLock<Result<Box<Decoded>>>,
    has_had_first_pass: AtomicBool,
}

/// Where in which file a block was found.
#[derive(Clone)]
struct Origin {
    number: usize,
    offset: usize,
    file: Arc<scan::Shared>,
}

impl Block {
    /// A block of plain bytes. Their owner may still fill them until the write.
    pub fn new(data: Bytes) -> Self {
        let size = data.len() as u64;
        Self::precompressed(data, size, [0; 4])
    }

    /// A block whose stored bytes are written untouched.
    pub fn precompressed(stored: Bytes, data_size: u64, compression: [u8; 4]) -> Self {
        let used_size = stored.len() as u64;
        let data_size = if compression == [0; 4] { used_size } else { data_size };
        Self {
            is_fresh: true,
            ..Self::with_header(Header::new(compression, used_size, data_size), stored)
        }
    }

    /// A stand-in for `size` bytes that will be given only while the file is written.
    pub(crate) fn pending(size: u64) -> Self {
        Self { is_fresh: true, ..Self::with_header(Header::new([0; 4], size, size), Bytes::new()) }
    }

    /// Whether it is such a stand-in. One for no bytes is an ordinary block.
    pub(crate) fn is_pending(&self) -> bool {
        self.is_fresh && self.stored.is_empty() && self.header.used_size > 0
    }

    /// An empty block that will run to the end of its file.
    pub(crate) fn streamed() -> Self {
        let header = Header { flags: Header::STREAMED, ..Header::new([0; 4], 0, 0) };
        Self::with_header(header, Bytes::new())
    }

    fn with_header(header: Header, stored: Bytes) -> Self {
        let has_its_size = [header.used_size, header.data_size] == [stored.len() as u64; 2];
        let is_plain = !header.is_compressed() && (header.is_streamed() || has_its_size);
        Self {
            header,
            stored,
            is_plain,
            is_fresh: false,
            padding: 0,
            origin: None,
            decoded: OnceLock::new(),
            has_had_first_pass: AtomicBool::new(false),
        }
    }

    /// A block with the same header and checksum, over a copy of the stored bytes.
    pub fn copied(&self) -> Result<Self> {
        let stored = self.stored()?;
        let mut copy = Vec::new();
        copy.try_reserve_exact(stored.len())
            .map_err(|error| ErrorKind::OutOfMemory.because(error))?;
        copy.extend_from_slice(stored);
        let (is_fresh, padding) = (self.is_fresh, self.padding);
        Ok(Self { is_fresh, padding, ..Self::with_header(self.header, copy.into()) })
    }

    /// The same block over the same stored bytes. What is decoded through it goes with it.
    pub(crate) fn twin(&self) -> Self {
        Self { origin: self.origin.clone(), ..Self::with_header(self.header, self.stored.clone()) }
    }

    /// The header as it was read. That of a new block has no checksum.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The offset of the magic, if the block is from a file.
    pub fn offset(&self) -> Option<u64> {
        self.origin.as_ref().map(|origin| origin.offset as u64)
    }

    /// Whether the block runs to the end of its file.
    pub fn is_streamed(&self) -> bool {
        self.header.is_streamed()
    }

    /// The compressor of the stored bytes.
    pub fn codec(&self) -> Result<Option<Codec>> {
        Codec::from_name(&self.header.compression).map_err(|error| self.locate(error))
    }

    /// The decoded size; for a streamed block, the bytes to the end of the file.
    pub fn data_size(&self) -> u64 {
        if self.is_streamed() { self.stored.len() as u64 } else { self.header.data_size }
    }

    /// Checks cheaply that the block is whole, that its compressor is known, and that the stored
    /// bytes can hold [`Block::data_size`]. Call it before allocating that much.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.is_plain { Ok(()) } else { self.decoded().map(drop) }
    }

    /// As [`Block::check`], which touches every chunk, with a way to evict those behind it.
    pub(crate) fn check_passing(&self, passed: Passed) -> Result<()> {
        if self.is_plain { Ok(()) } else { self.decoded_passing(passed).map(drop) }
    }

    /// The bytes as they are in the file.
    pub fn stored(&self) -> Result<&[u8]> {
        let (held, used) = (self.stored.len(), self.header.used_size);
        if self.is_streamed() || held as u64 == used {
            return Ok(&self.stored);
        }
        if self.is_pending() {
            let cause = "an array was declared without data, which only a write in pieces gives";
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        let cause = format_args!("the file ends after {held} of the block's {used} bytes");
        Err(self.locate(ErrorKind::Truncated.because(cause)))
    }

    /// A share in as much of the stored bytes as the file holds.
    pub(crate) fn stored_bytes(&self) -> Bytes {
        self.stored.clone()
    }

    /// All decoded bytes, if they are at hand without any work.
    #[inline]
    pub fn ready(&self) -> Option<&[u8]> {
        if self.is_plain { Some(&self.stored) } else { self.decoded.get()?.as_ref().ok()?.all() }
    }

    /// All decoded bytes. They stay at this address for as long as the block lives.
    #[inline]
    pub fn data(&self) -> Result<&[u8]> {
        self.ready().map_or_else(|| self.decode_range(0..self.data_size() as usize), Ok)
    }

    /// Some decoded bytes. Only the chunks, or the start of the stream, that they need are
    /// decoded, and those are kept.
    #[inline]
    pub fn range(&self, range: Range<usize>) -> Result<&[u8]> {
        match self.ready().and_then(|data| data.get(range.clone())) {
            Some(bytes) => Ok(bytes),
            None => self.decode_range(range),
        }
    }

    /// The decoded size of the first chunk, if the block is made of independent chunks.
    pub fn chunk_size(&self) -> Option<usize> {
        if self.is_plain { None } else { self.decoded().ok()?.decoder.chunk_sizes()?.next() }
    }

    /// Whether a read of the whole block should use [`Block::decode_into`]. True only once, and
    /// only if nothing is decoded yet: a block that is read again is worth keeping.
    pub fn take_first_pass(&self) -> bool {
        self.decoded().is_ok_and(Decoded::is_untouched)
            && !self.has_had_first_pass.swap(true, Relaxed)
    }

    /// Decodes the whole block straight into `out`, which has its size, and keeps nothing.
    pub fn decode_into(&self, out: &mut [u8]) -> Result<()> {
        const PIECE: usize = 4 << 20;
        self.check()?;
        let (size, room) = (self.data_size(), out.len());
        if size != room as u64 {
            let cause = format_args!("a buffer of {room} bytes does not suit its {size}");
            return Err(self.locate(ErrorKind::InvalidArgument.because(cause)));
        }
        match self.ready() {
            Some(data) => {
                parallel::for_each(out.chunks_mut(PIECE).zip(data.chunks(PIECE)), |(to, from)| {
                    to.copy_from_slice(from);
                    Ok(())
                })
            }
            None => self.decoded()?.decoder.decode_into(out).map_err(|error| self.locate(error)),
        }
    }

    /// Passes all decoded bytes to `visit`, in order, in memory that does not grow with the block.
    pub fn visit(&self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        if let Some(data) = self.ready() {
            return visit(data);
        }
        let mut is_ours = true;
        let outcome =
            self.decoded()?.decoder.visit(|bytes| visit(bytes).inspect_err(|_| is_ours = false));
        outcome.map_err(|error| if is_ours { self.locate(error) } else { error })
    }

    fn decode_range(&self, range: Range<usize>) -> Result<&[u8]> {
        self.check()?;
        let size = self.data_size();
        if range.start > range.end || range.end as u64 > size {
            let cause = format_args!("bytes {range:?} are not within its {size}");
            return Err(self.locate(ErrorKind::OutOfBounds.because(cause)));
        }
        let limits = self.origin.as_ref().map(|origin| &origin.file.limits);
        self.decoded()?.range(range, limits).map_err(|error| self.locate(error))
    }

    /// The decoder of a block that is not plain, or what is wrong with the block.
    fn decoded(&self) -> Result<&Decoded> {
        self.decoded_passing(&|_| {})
    }

    fn decoded_passing(&self, passed: Passed) -> Result<&Decoded> {
        let open = || {
            self.stored()?;
            let Header { used_size, data_size, .. } = self.header;
            match self.codec()? {
                Some(_) if self.is_streamed() => {
                    Err(ErrorKind::BlockHeader.because("a streamed block cannot be compressed"))
                }
                Some(codec) => {
                    Decoded::new(codec, self.stored.clone(), data_size, passed).map(Box::new)
                }
                None => Err(ErrorKind::BlockHeader.because(format_args!(
                    "it is not compressed, but uses {used_size} bytes for {data_size} of data"
                ))),
            }
            .map_err(|error| self.locate(error))
        };
        self.decoded.get_or_init(open).as_deref().map_err(Error::clone)
    }

    #[cold]
    pub(crate) fn locate(&self, error: Error) -> Error {
        match &self.origin {
            Some(origin) => at_block(error, origin.number, origin.offset),
            None => error,
        }
    }
}

fn at_block(error: Error, number: usize, offset: usize) -> Error {
    error.at(format_args!("block {number} at offset {offset}"))
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut block = f.debug_struct("Block");
        block.field("offset", &self.offset()).field("header", &self.header).finish_non_exhaustive()
    }
}
