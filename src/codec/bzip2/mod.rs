//! `bzp2`. A stream is a header, blocks that need not start on a byte, and an end mark with a
//! checksum of the blocks' checksums. Threads work on blocks as streams of their own.

mod join;
mod split;

pub use join::{Joiner, block_len, encode};
pub use split::Reader;

/// A stream of blocks of up to 900 kB.
const HEADER: &[u8] = b"BZh9";
const BLOCK_MARK: u64 = 0x3141_5926_5359;
const END_MARK: u64 = 0x1772_4538_5090;
const MARK_BITS: usize = 48;
const CRC_BITS: usize = 32;

/// The `count` bits (1 to 56) from bit `at` on. Those past the end are zero.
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

/// Builds a stream of blocks taken from others.
struct StreamBuilder {
    bytes: Vec<u8>,
    /// The low `spare_bits` bits do not fill a byte yet.
    spare: u64,
    spare_bits: usize,
    crc: u32,
}

impl Default for StreamBuilder {
    fn default() -> Self {
        Self { bytes: HEADER.to_vec(), spare: 0, spare_bits: 0, crc: 0 }
    }
}

impl StreamBuilder {
    /// Appends the block that lies at these bits of `source`.
    fn add_block(&mut self, source: &[u8], block: std::ops::Range<usize>) {
        self.crc = combine(self.crc, crc_at(source, block.start));
        self.bytes.reserve(block.len() / 8 + 24);
        for at in block.clone().step_by(56) {
            let count = (block.end - at).min(56);
            self.put(bits(source, at, count), count);
        }
    }

    fn end(&mut self) {
        self.put(END_MARK, MARK_BITS);
        self.put(self.crc.into(), CRC_BITS);
        self.put(0, 7);
    }

    fn put(&mut self, value: u64, count: usize) {
        self.spare = self.spare << count | value;
        self.spare_bits += count;
        let len = self.bytes.len() + self.spare_bits / 8;
        self.bytes.extend((self.spare << (64 - self.spare_bits)).to_be_bytes());
        self.bytes.truncate(len);
        self.spare_bits %= 8;
    }
}
