//! Writes one block whose size is not known until its end.

use super::{Hasher, Header};
use crate::codec::{Codec, Encoded, HISTORY, Joiner, Piece};
use crate::storage::Sink;
use crate::{ErrorKind, Result, parallel};

/// Stored bytes are held back up to this size, which spares small blocks a patch of their header.
const HELD_BACK: usize = 256 << 10;

/// The most input that is gathered for the threads to compress.
const LARGEST_BATCH: usize = 64 << 20;

/// One block, written in pieces of any size, in memory that does not grow with it.
///
/// Every call takes the same sink, and nothing else may write to it before [`BlockWriter::finish`].
pub struct BlockWriter {
    body: Body,
    compressor: Option<(Codec, Joiner)>,
    /// Input that waits to be compressed, after `history` bytes that already were.
    pending: Vec<u8>,
    history: usize,
    /// How much input is gathered before the threads compress it.
    batch: usize,
}

impl BlockWriter {
    /// Starts a block. The sink must be able to patch.
    pub fn begin(sink: &mut dyn Sink, codec: Option<Codec>, checksum: bool) -> Result<Self> {
        if !sink.can_patch() {
            let cause = "a block can be written in pieces only to an output that can seek";
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        Self::new(codec, None, checksum)
    }

    /// Starts a streamed block, which must be the last thing in its file.
    pub fn begin_streamed(sink: &mut dyn Sink) -> Result<Self> {
        let mut writer = Self::new(None, None, false)?;
        writer.body.header.flags = Header::STREAMED;
        writer.body.release(sink)?;
        Ok(writer)
    }

    /// Starts a block on any sink. For one that cannot patch, all stored bytes are held back.
    pub(super) fn new(codec: Option<Codec>, size: Option<u64>, checksum: bool) -> Result<Self> {
        let header = Header::new(Codec::field(codec), 0, 0);
        let body = Body { header, hasher: Hasher::new(checksum), held: Vec::new(), offset: None };
        let joiner = codec.map(|codec| Joiner::new(codec, size)).transpose()?;
        let batch = codec
            .map_or(0, |codec| (4 * parallel::threads() * codec.piece_size()).min(LARGEST_BATCH));
        Ok(Self { body, compressor: codec.zip(joiner), pending: Vec::new(), history: 0, batch })
    }

    /// Appends `bytes` to the block's data.
    pub fn write(&mut self, sink: &mut dyn Sink, mut bytes: &[u8]) -> Result<()> {
        if self.compressor.is_none() {
            self.body.header.data_size += bytes.len() as u64;
            return self.body.write(sink, bytes);
        }
        while !bytes.is_empty() {
            if self.pending.len() == self.history + self.batch {
                self.compress_pending(sink, false)?;
            }
            let room = self.history + self.batch - self.pending.len();
            let (now, later) = bytes.split_at(room.min(bytes.len()));
            Sink::write(&mut self.pending, now)?;
            bytes = later;
        }
        Ok(())
    }

    /// Ends the block, and gives its header as it was written.
    pub fn finish(self, sink: &mut dyn Sink) -> Result<Header> {
        self.finish_padded(sink, |used| used)
    }

    /// Ends the block, with as much space as `allocate` gives for the used size.
    pub(super) fn finish_padded(
        mut self,
        sink: &mut dyn Sink,
        allocate: impl FnOnce(u64) -> u64,
    ) -> Result<Header> {
        self.compress_pending(sink, true)?;
        self.body.finish(sink, allocate)
    }

    /// Appends a piece that was compressed elsewhere.
    pub(super) fn push(&mut self, sink: &mut dyn Sink, encoded: &Encoded) -> Result<()> {
        self.body.header.data_size += encoded.piece.bytes().len() as u64;
        if let Some((_, joiner)) = &mut self.compressor {
            joiner.push(encoded, &mut |bytes| self.body.write(sink, bytes))?;
        }
        if encoded.piece.is_last {
            self.compressor = None;
        }
        Ok(())
    }

    fn compress_pending(&mut self, sink: &mut dyn Sink, is_end: bool) -> Result<()> {
        let Some((codec, _)) = self.compressor else { return Ok(()) };
        let mut pending = std::mem::take(&mut self.pending);
        let pieces = codec.cut(&pending, self.history, is_end);
        parallel::in_order(pieces, Piece::encode, |encoded| self.push(sink, &encoded))?;
        self.history = pending.len().min(HISTORY);
        pending.drain(..pending.len() - self.history);
        self.pending = pending;
        Ok(())
    }
}

/// The stored bytes of a block on their way to the sink, and the header that describes them.
struct Body {
    header: Header,
    hasher: Hasher,
    held: Vec<u8>,
    /// Where the header stands, once it was written.
    offset: Option<u64>,
}

impl Body {
    fn write(&mut self, sink: &mut dyn Sink, bytes: &[u8]) -> Result<()> {
        self.header.used_size += bytes.len() as u64;
        if self.offset.is_none() && sink.can_patch() && self.held.len() + bytes.len() > HELD_BACK {
            self.release(sink)?;
        }
        let out = if self.offset.is_some() { sink } else { &mut self.held };
        self.hasher.update_beside(bytes, || out.write(bytes))
    }

    /// Writes the header as it stands, and what was held back.
    fn release(&mut self, sink: &mut dyn Sink) -> Result<()> {
        self.offset = Some(sink.position());
        sink.write(&self.header.to_bytes())?;
        sink.write(&std::mem::take(&mut self.held))
    }

    fn finish(mut self, sink: &mut dyn Sink, allocate: impl FnOnce(u64) -> u64) -> Result<Header> {
        if self.header.is_streamed() {
            return Ok(Header { used_size: 0, data_size: 0, ..self.header });
        }
        self.header.allocated_size = allocate(self.header.used_size);
        self.header.checksum = self.hasher.finish();
        match self.offset {
            Some(offset) => sink.patch(offset, &self.header.to_bytes())?,
            None => self.release(sink)?,
        }
        pad(sink, &self.header)?;
        Ok(self.header)
    }
}

/// Writes zeros over the space that a block does not use.
pub(super) fn pad(sink: &mut dyn Sink, header: &Header) -> Result<()> {
    static ZEROS: [u8; 4096] = [0; 4096];
    let unused = header.allocated_size - header.used_size;
    (0..unused)
        .step_by(ZEROS.len())
        .try_for_each(|done| sink.write(&ZEROS[..(unused - done).min(ZEROS.len() as u64) as usize]))
}
