//! `blsc`: chunks in the format of Blosc 1.
//!
//! A chunk is a header, the offset of each of its blocks, and the blocks. A block is shuffled,
//! may be split by byte of the element, and is compressed by one of several codecs.

mod blosclz;
mod shuffle;

use super::chunks::{Chunk, walk};
use super::{Codec, lz4, zlib, zstd};
use crate::room::resize;
use crate::storage::Source;
use crate::{Error, ErrorKind, Result};

const HEADER_SIZE: usize = 16;
const LATEST_VERSION: u8 = 2;

const BYTE_SHUFFLED: u8 = 0x01;
const UNCOMPRESSED: u8 = 0x02;
const BIT_SHUFFLED: u8 = 0x04;
const NOT_SPLIT: u8 = 0x10;

struct Header {
    flags: u8,
    element_size: usize,
    size: usize,
    block_size: usize,
}

impl Header {
    fn parse(chunk: &[u8]) -> Result<Self> {
        let Some(&[version, _, flags, element_size, ..]) = chunk.first_chunk::<HEADER_SIZE>()
        else {
            return Err(damaged("a chunk has no header"));
        };
        let (size, block_size) = (word(chunk, 4)?, word(chunk, 8)?);
        if word(chunk, 12)? != chunk.len() {
            return Err(damaged("a chunk's two lengths differ"));
        }
        if version > LATEST_VERSION {
            return Err(unsupported(format_args!("format version {version}")));
        }
        let header = Self { flags, element_size: element_size.into(), size, block_size };
        let is_possible = match header.has(UNCOMPRESSED) {
            true => size == chunk.len() - HEADER_SIZE,
            false if size == 0 => true,
            false => {
                element_size > 0
                    && block_size > 0
                    && size.div_ceil(block_size) <= chunk.len() / 8
                    && size as u64 <= chunk.len() as u64 * Codec::Blosc.greatest_ratio()
            }
        };
        if is_possible { Ok(header) } else { Err(damaged("a chunk cannot hold its size")) }
    }

    fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Decodes the streams of the block at the start of `stored`, leaving them shuffled.
    fn decode_streams(&self, mut stored: &[u8], out: &mut [u8]) -> Result<()> {
        let is_split = !self.has(NOT_SPLIT)
            && out.len() == self.block_size
            && self.element_size <= 16
            && self.block_size / self.element_size >= 128;
        let count = if is_split { self.element_size } else { 1 };
        if !out.len().is_multiple_of(count) {
            return Err(damaged("a block does not hold whole elements"));
        }
        for out in out.chunks_mut(out.len() / count) {
            let stream;
            (stream, stored) = (word(stored, 0).ok())
                .and_then(|len| stored[4..].split_at_checked(len))
                .ok_or_else(cut_off)?;
            match self.flags >> 5 {
                _ if stream.len() == out.len() => out.copy_from_slice(stream),
                0 => blosclz::decode(stream, out).ok_or_else(|| damaged("bad BloscLZ stream"))?,
                1 => lz4::decode(stream, out)?,
                2 => return Err(unsupported("Snappy")),
                3 => zlib::decode(stream, out)?,
                4 => zstd::decode(stream, out)?,
                code => return Err(unsupported(format_args!("codec {code}"))),
            }
        }
        Ok(())
    }
}

/// The blocks of one bare chunk, or of several that each follow their length.
pub fn chunks(stored: &Source, size: usize) -> Result<Vec<Chunk>> {
    let mut blocks = Vec::new();
    let mut add = |range: std::ops::Range<u64>| {
        let header = stored.slice(range.clone()).with_bytes(Header::parse)?;
        let step = if header.has(UNCOMPRESSED) { header.size } else { header.block_size }.max(1);
        blocks.extend((0..header.size).step_by(step).enumerate().map(|(part, start)| Chunk {
            stored: range.clone(),
            part,
            size: step.min(header.size - start),
        }));
        Ok(header.size)
    };
    // A header repeats its chunk's length, which tells the two framings apart.
    let is_bare = stored.with_bytes(|stored| {
        let prefix = stored.first_chunk().map(|&length| u32::from_be_bytes(length) as usize);
        let is_prefixed = prefix.is_some_and(|n| word(stored, 16) == Ok(n) && n < stored.len());
        Ok(!is_prefixed && word(stored, 12) == Ok(stored.len()))
    })?;
    if is_bare { add(0..stored.len()).map(drop) } else { walk(Codec::Blosc, stored, size, add) }?;
    Ok(blocks)
}

/// Decodes one block of `chunk` into `out`, which has its size.
pub fn decode(chunk: &[u8], block: usize, out: &mut [u8]) -> Result<()> {
    let header = Header::parse(chunk)?;
    if header.has(UNCOMPRESSED) {
        out.copy_from_slice(&chunk[HEADER_SIZE..]);
        return Ok(());
    }
    let stored = chunk.get(word(chunk, HEADER_SIZE + 4 * block)?..).ok_or_else(cut_off)?;
    let unshuffle = if header.has(BYTE_SHUFFLED) && header.element_size > 1 {
        shuffle::restore_bytes
    } else if header.has(BIT_SHUFFLED) && (out.len() / header.element_size).is_multiple_of(8) {
        shuffle::restore_bits
    } else {
        return header.decode_streams(stored, out);
    };
    let mut shuffled = Vec::new();
    resize(&mut shuffled, out.len(), 0)?;
    header.decode_streams(stored, &mut shuffled)?;
    // What is left after the last whole element is stored as it is.
    let whole = out.len() - out.len() % header.element_size;
    out[whole..].copy_from_slice(&shuffled[whole..]);
    if whole > 0 {
        unshuffle(&mut shuffled[..whole], &mut out[..whole], header.element_size);
    }
    Ok(())
}

fn word(bytes: &[u8], at: usize) -> Result<usize> {
    let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_off)?;
    Ok(u32::from_le_bytes(*word) as usize)
}

fn damaged(cause: &str) -> Error {
    Codec::Blosc.damaged(cause)
}

fn cut_off() -> Error {
    damaged("a block runs past the end of its chunk")
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    ErrorKind::UnknownCompression.because(format_args!("blsc data with {what} is not supported"))
}
