//! Writes one stream of blocks that were compressed apart. Python reads no second stream.

use std::io::Write;

use bzip2::Compression;
use bzip2::write::BzEncoder;

use super::{CRC_BITS, END_MARK, HEADER, MARK_BITS, StreamBuilder, bits};
use crate::Result;
use crate::codec::encode::Output;
use crate::codec::{Codec, Encoded};

/// What surely fits a block, counted after bzip2's first step of shortening runs.
const BLOCK_CAPACITY: usize = 899_900;

/// How many bytes from the start of `input` make one block.
pub fn block_len(input: &[u8]) -> usize {
    if input.len() <= BLOCK_CAPACITY / 5 * 4 {
        return input.len();
    }
    let (mut previous, mut run, mut used) = (0, 0u8, 0);
    let is_full = |&byte: &u8| {
        // A run of 4 to 255 equal bytes takes five.
        run = (run * u8::from(byte == previous)).wrapping_add(1).max(1);
        used += usize::from(run <= 4) + usize::from(run == 4);
        previous = byte;
        used > BLOCK_CAPACITY
    };
    input.iter().position(is_full).unwrap_or(input.len())
}

/// A stream of the one block that `input` makes; nothing for no input.
pub fn encode(input: &[u8]) -> Result<Vec<u8>> {
    if input.is_empty() {
        return Ok(Vec::new());
    }
    // The level sets only the size of the block and of the tables, which are costly to clear.
    let level = (input.len() / 75_000 + 1).min(9) as u32;
    let mut encoder = BzEncoder::new(Vec::new(), Compression::new(level));
    encoder.write_all(input)?;
    Ok(encoder.finish()?)
}

#[derive(Default)]
pub struct Joiner(StreamBuilder);

impl Joiner {
    pub fn push(&mut self, encoded: &Encoded, out: Output) -> Result<()> {
        let stream = &encoded.bytes;
        if !stream.is_empty() {
            let latest = 8 * stream.len() - MARK_BITS - CRC_BITS;
            let end = (latest - 7..=latest).find(|&at| bits(stream, at, MARK_BITS) == END_MARK);
            let end = end.ok_or_else(|| Codec::Bzip2.damaged("the encoder wrote no end mark"))?;
            self.0.add_block(stream, 8 * HEADER.len()..end);
        }
        if encoded.piece.is_last {
            self.0.end();
        }
        out(&self.0.bytes)?;
        self.0.bytes.clear();
        Ok(())
    }
}
