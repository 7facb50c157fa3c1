//! `zstd`. A block is written as one frame, since not every reader goes on to a second.

use std::io::{Cursor, Read, Write};

use zstd::stream::{read, write};

use super::encode::Output;
use super::{Codec, Encoded, Piece};
use crate::Result;
use crate::storage::Bytes;

const LEVEL: i32 = zstd::DEFAULT_COMPRESSION_LEVEL;

/// Decodes whole frames, which must fill `out`.
pub fn decode(stored: &[u8], out: &mut [u8]) -> Result<()> {
    let held = zstd::bulk::decompress_to_buffer(stored, out);
    let held = held.map_err(|error| Codec::Zstd.damaged(error))?;
    super::decode::expect_size(Codec::Zstd, held, out.len())
}

pub fn reader(stored: Bytes) -> Result<impl Read + Send> {
    /// The largest window that the format's own encoder writes; its decoder stops at 27.
    const WINDOW_LOG: u32 = 31;
    let mut decoder = read::Decoder::with_buffer(Cursor::new(stored))?;
    decoder.window_log_max(WINDOW_LOG)?;
    Ok(decoder)
}

/// Compresses a piece that is a whole block. Parts of a frame depend on each other, so other
/// pieces are left to the [`Joiner`].
pub fn encode(piece: &Piece) -> Result<Vec<u8>> {
    if piece.start > 0 || !piece.is_last {
        return Ok(Vec::new());
    }
    let mut compressor = zstd::bulk::Compressor::new(LEVEL)?;
    compressor.include_checksum(true)?;
    Ok(compressor.compress(piece.input)?)
}

pub struct Joiner {
    size: Option<u64>,
    encoder: Option<write::Encoder<'static, Vec<u8>>>,
}

impl Joiner {
    pub fn new(size: Option<u64>) -> Self {
        Self { size, encoder: None }
    }

    pub fn push(&mut self, encoded: &Encoded, out: Output) -> Result<()> {
        if !encoded.bytes.is_empty() {
            return out(&encoded.bytes);
        }
        let encoder = match &mut self.encoder {
            Some(encoder) => encoder,
            empty => {
                let encoder = empty.insert(write::Encoder::new(Vec::new(), LEVEL)?);
                encoder.set_pledged_src_size(self.size)?;
                encoder.include_checksum(true)?;
                encoder
            }
        };
        encoder.write_all(encoded.piece.bytes())?;
        if encoded.piece.is_last {
            encoder.do_finish()?;
        }
        out(encoder.get_ref())?;
        encoder.get_mut().clear();
        Ok(())
    }
}
