//! `lz4` and `lz4f`.
//!
//! An `lz4` chunk is a big-endian length of what follows, a little-endian decoded length, and a
//! raw LZ4 block.

use std::io::{self, Cursor, Read};

use lz4_flex::block;
use lz4_flex::frame::FrameDecoder;

use super::Codec;
use super::chunks::{Chunk, walk};
use super::decode::expect_size;
use crate::Result;
use crate::storage::{Bytes, Source};

/// The decoded size of the chunks that are written.
pub const CHUNK_SIZE: usize = 4 << 20;

pub fn chunks(stored: &Source, size: usize) -> Result<Vec<Chunk>> {
    let mut chunks = Vec::new();
    walk(Codec::Lz4, stored, size, |range| {
        let (length, mut size) = (range.end - range.start, [0xff; 4]);
        if length >= 4 {
            stored.read_into(range.start, &mut size)?;
        }
        let size = u32::from_le_bytes(size) as usize;
        if size as u64 > length * Codec::Lz4.greatest_ratio() {
            let at = range.start - 4;
            return Err(Codec::Lz4.damaged(format_args!("the chunk at byte {at} is too short")));
        }
        if size > 0 {
            chunks.push(Chunk { stored: range.start + 4..range.end, part: 0, size });
        }
        Ok(size)
    })?;
    Ok(chunks)
}

/// Whether `stored` starts as the frame format does.
pub fn is_frame(stored: &Source) -> Result<bool> {
    stored.slice(0..4).with_bytes(|start| Ok(start == b"\x04\x22\x4d\x18"))
}

/// Decodes a raw LZ4 block, which must fill `out`.
pub fn decode(stored: &[u8], out: &mut [u8]) -> Result<()> {
    let held = block::decompress_into(stored, out).map_err(|error| Codec::Lz4.damaged(error))?;
    expect_size(Codec::Lz4, held, out.len())
}

/// One chunk, with its lengths; none for no input.
pub fn encode(input: &[u8]) -> Result<Vec<u8>> {
    if input.is_empty() {
        return Ok(Vec::new());
    }
    let mut out = crate::room::zeroed(8 + block::get_maximum_output_size(input.len()))?;
    let len = block::compress_into(input, &mut out[8..]).map_err(io::Error::other)?;
    out[..4].copy_from_slice(&(len as u32 + 4).to_be_bytes());
    out[4..8].copy_from_slice(&(input.len() as u32).to_le_bytes());
    out.truncate(8 + len);
    Ok(out)
}

/// Reads LZ4 frames, one after another.
pub struct FrameReader(FrameDecoder<Cursor<Bytes>>);

impl FrameReader {
    pub fn new(stored: Bytes) -> Self {
        Self(FrameDecoder::new(Cursor::new(stored)))
    }
}

impl Read for FrameReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let before = self.0.get_ref().position();
            let count = self.0.read(out)?;
            // The decoder gives nothing at the end of each frame.
            if count > 0 || self.0.get_ref().position() == before {
                return Ok(count);
            }
        }
    }
}
