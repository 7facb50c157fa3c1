//! Encoding in three steps: cut into pieces, compress each on any thread, join them in order.

use super::{Codec, bzip2, lz4, zlib, zstd};
use crate::{Error, ErrorKind, Result};

/// How many bytes before a piece its compressor can refer to.
pub(crate) const HISTORY: usize = 32 << 10;

/// Takes the stored bytes as they are made.
pub(super) type Output<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Input that one thread compresses.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    codec: Codec,
    /// The piece, after as much of the earlier input as is at hand.
    pub(super) input: &'a [u8],
    pub(super) start: usize,
    /// Nothing follows in this block.
    pub is_last: bool,
}

/// A compressed piece.
pub(crate) struct Encoded<'a> {
    pub piece: Piece<'a>,
    pub(super) bytes: Vec<u8>,
    /// How many bits of the last byte are not part of it.
    pub(super) unused_bits: usize,
}

impl Codec {
    /// The usual size of a piece.
    pub(crate) fn piece_size(self) -> usize {
        match self {
            Self::Lz4 => lz4::CHUNK_SIZE,
            _ => 1 << 20,
        }
    }

    /// Cuts `input[start..]` into at least one piece. `is_end` says that it ends the block.
    pub(crate) fn cut(
        self,
        input: &[u8],
        start: usize,
        is_end: bool,
    ) -> impl Iterator<Item = Piece<'_>> {
        let mut next = Some(start);
        std::iter::from_fn(move || {
            let start = next?;
            let len = match self {
                Self::Bzip2 => bzip2::block_len(&input[start..]),
                _ => self.piece_size().min(input.len() - start),
            };
            next = Some(start + len).filter(|&end| end < input.len());
            let is_last = is_end && next.is_none();
            Some(Piece { codec: self, input: &input[..start + len], start, is_last })
        })
    }

    /// Fails for a compressor that can only be read.
    pub(crate) fn expect_encoder(self) -> Result<()> {
        if self.can_encode() { Ok(()) } else { Err(self.read_only()) }
    }

    fn read_only(self) -> Error {
        let name = self.name();
        ErrorKind::UnknownCompression.because(format_args!("{name} can be read but not written"))
    }
}

impl<'a> Piece<'a> {
    /// The bytes to compress.
    pub fn bytes(&self) -> &'a [u8] {
        &self.input[self.start..]
    }

    /// Compresses the piece.
    pub fn encode(self) -> Result<Encoded<'a>> {
        let bytes = match self.codec {
            Codec::Zlib => zlib::encode(&self),
            Codec::Bzip2 => return Ok(bzip2::encode(self)),
            Codec::Lz4 => lz4::encode(self.bytes())?,
            Codec::Zstd => zstd::encode(&self)?,
            codec => return Err(codec.read_only()),
        };
        Ok(Encoded { piece: self, bytes, unused_bits: 0 })
    }
}

/// Makes one block's stored bytes of its compressed pieces.
pub(crate) enum Joiner {
    Zlib(zlib::Joiner),
    Bzip2(bzip2::Joiner),
    Lz4,
    Zstd(zstd::Joiner),
}

impl Joiner {
    /// Starts a block, of `size` decoded bytes if that is known.
    pub fn new(codec: Codec, size: Option<u64>) -> Result<Self> {
        Ok(match codec {
            Codec::Zlib => Self::Zlib(zlib::Joiner::default()),
            Codec::Bzip2 => Self::Bzip2(bzip2::Joiner::default()),
            Codec::Lz4 => Self::Lz4,
            Codec::Zstd => Self::Zstd(zstd::Joiner::new(size)),
            _ => return Err(codec.read_only()),
        })
    }

    /// Adds the next piece. The last one ends the stored bytes.
    pub fn push(&mut self, encoded: &Encoded, out: Output) -> Result<()> {
        match self {
            Self::Zlib(joiner) => joiner.push(encoded, out),
            Self::Bzip2(joiner) => joiner.push(encoded, out),
            Self::Lz4 => out(&encoded.bytes),
            Self::Zstd(joiner) => joiner.push(encoded, out),
        }
    }
}
