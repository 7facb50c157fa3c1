//! `bzp2`. A stream is a header, blocks that need not start on a byte, and an end mark with a
//! checksum of the blocks' checksums. Threads work on different blocks.

mod bwt;
mod decode;
mod encode;
mod runs;
mod split;

pub use encode::{Joiner, encode};
pub use runs::block_len;
pub use split::Reader;

/// A stream of blocks of up to 900 kB.
const HEADER: &[u8] = b"BZh9";
const BLOCK_MARK: u64 = 0x3141_5926_5359;
const END_MARK: u64 = 0x1772_4538_5090;
const MARK_BITS: usize = 48;
const CRC_BITS: usize = 32;

/// The most bytes in a block, counted after its runs are shortened.
const BLOCK_SIZE: usize = 900_000;

/// How many symbols in a row use the same Huffman table.
const GROUP: usize = 50;
const MOST_TABLES: usize = 6;

/// The `count` bits (1 to 56) from bit `at` on. Those past the end are zero.
#[inline(always)]
fn bits(bytes: &[u8], at: usize, count: usize) -> u64 {
    let rest = bytes.get(at / 8..).unwrap_or_default();
    let word = rest.first_chunk().copied();
    let word = word.unwrap_or_else(|| std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0)));
    u64::from_be_bytes(word) << (at % 8) >> (64 - count)
}

/// The checksum after the mark at bit `at`.
fn crc_at(bytes: &[u8], at: usize) -> u32 {
    bits(bytes, at + MARK_BITS, CRC_BITS) as u32
}

/// A stream's checksum after one more block.
fn combine(stream_crc: u32, block_crc: u32) -> u32 {
    stream_crc.rotate_left(1) ^ block_crc
}

/// The checksum of a block's data: CRC-32 with the bits of every byte in the other order.
fn crc(data: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    let mut reversed = [0; 1024];
    for piece in data.chunks(reversed.len()) {
        reversed.iter_mut().zip(piece).for_each(|(to, from)| *to = from.reverse_bits());
        hasher.update(&reversed[..piece.len()]);
    }
    hasher.finalize().reverse_bits()
}
