//! Decodes one block on its own.

use std::ops::Range;

use super::{BLOCK_SIZE, CRC_BITS, GROUP, MARK_BITS, MOST_TABLES, bits, bwt, crc, crc_at, runs};
use crate::codec::huffman;

const LONGEST_CODE: usize = 20;

/// Codes up to this length are decoded by one lookup.
const QUICK_BITS: usize = 11;

/// The data of the block at these bits. `None` unless it is sound and ends just there.
pub fn decode(stored: &[u8], block: Range<usize>) -> Option<Vec<u8>> {
    let mut input = Input { stored, at: block.start + MARK_BITS + CRC_BITS };
    // The first of these bits marks a randomised block, whose origin then seems out of bounds.
    let origin = input.take(25);
    let rows = input.take(16);
    let mut used = Vec::new();
    for row in (0..16).filter(|row| rows << row & 0x8000 != 0) {
        let map = input.take(16);
        used.extend((0..16).filter(|bit| map << bit & 0x8000 != 0).map(|bit| 16 * row + bit as u8));
    }
    let table_count = Some(input.take(3)).filter(|count| (2..=MOST_TABLES).contains(count))?;
    let selectors = input.selectors(table_count)?;
    let tables = (0..table_count).map(|_| Table::new(&input.lengths(used.len() + 2)?));
    let tables = tables.collect::<Option<Vec<_>>>()?;
    let last =
        input.last_column(selectors.iter().map(|&table| &tables[usize::from(table)]), &used)?;
    if input.at != block.end || origin >= last.len() {
        return None;
    }
    runs::expand(&bwt::restore(&last, origin))
        .filter(|data| crc(data) == crc_at(stored, block.start))
}

struct Input<'a> {
    stored: &'a [u8],
    at: usize,
}

impl Input<'_> {
    fn take(&mut self, count: usize) -> usize {
        self.at += count;
        bits(self.stored, self.at - count, count) as usize
    }

    /// The table of each group of symbols.
    fn selectors(&mut self, table_count: usize) -> Option<Vec<u8>> {
        let mut recent: [u8; MOST_TABLES] = std::array::from_fn(|table| table as u8);
        let count = self.take(15);
        let selector = |_| {
            let rank = (0..table_count).find(|_| self.take(1) == 0)?;
            recent[..=rank].rotate_right(1);
            Some(recent[0])
        };
        (0..count).map(selector).collect()
    }

    /// The code lengths of one table, each given as steps from the one before.
    fn lengths(&mut self, count: usize) -> Option<Vec<u8>> {
        let mut length = self.take(5);
        let next = |_| {
            while (1..=LONGEST_CODE).contains(&length) {
                if self.take(1) == 0 {
                    return Some(length as u8);
                }
                length = length + 1 - 2 * self.take(1);
            }
            None
        };
        (0..count).map(next).collect()
    }

    /// Decodes the symbols, and undoes their move-to-front coding.
    fn last_column<'t>(
        &mut self,
        tables: impl Iterator<Item = &'t Table>,
        used: &[u8],
    ) -> Option<Vec<u8>> {
        let mut recent = Recent::new(used);
        let mut last = Vec::with_capacity(BLOCK_SIZE.min(8 * self.stored.len()));
        let (mut at, mut repeats, mut weight) = (self.at, 0, 1);
        for table in tables {
            for _ in 0..GROUP {
                let (symbol, length) = table.decode(bits(self.stored, at, LONGEST_CODE) as u32)?;
                at += length;
                if symbol < 2 {
                    repeats += weight << symbol;
                    weight *= 2;
                    if last.len() + repeats > BLOCK_SIZE {
                        return None;
                    }
                    continue;
                }
                if repeats > 0 {
                    last.resize(last.len() + repeats, recent.front as u8);
                    (repeats, weight) = (0, 1);
                }
                if symbol > used.len() {
                    self.at = at;
                    return Some(last).filter(|last| last.len() <= BLOCK_SIZE);
                }
                last.push(recent.promote(symbol - 1));
            }
        }
        None
    }
}

/// Byte values, the most recently used first. The first sixteen stay in registers.
struct Recent {
    front: u128,
    back: [u8; 240],
}

impl Recent {
    fn new(used: &[u8]) -> Self {
        let value = |rank| used.get(rank).copied().unwrap_or(0);
        let front = u128::from_le_bytes(std::array::from_fn(value));
        Self { front, back: std::array::from_fn(|rank| value(rank + 16)) }
    }

    /// Moves the value of this rank to the front, and gives it.
    #[inline(always)]
    fn promote(&mut self, rank: usize) -> u8 {
        let (byte, kept) = match rank.checked_sub(16) {
            None => ((self.front >> (8 * rank)) as u8, !0xff << (8 * rank)),
            Some(rank) => {
                let byte = self.back[rank];
                self.back.copy_within(..rank, 1);
                self.back[0] = (self.front >> 120) as u8;
                (byte, 0)
            }
        };
        self.front = self.front & kept | (self.front << 8 | u128::from(byte)) & !kept;
        byte
    }
}

struct Table {
    /// By the next bits: the symbol above five bits of length, or 0 for a longer code.
    quick: Box<[u16; 1 << QUICK_BITS]>,
    /// The longer codes, padded to the longest and ascending, each with such an entry.
    slow: Vec<(u32, u16)>,
}

impl Table {
    /// `None` if the lengths ask for more codes than there are.
    fn new(lengths: &[u8]) -> Option<Self> {
        let mut table = Self { quick: Box::new([0; 1 << QUICK_BITS]), slow: Vec::new() };
        for ((code, &length), symbol) in
            huffman::codes(lengths).into_iter().zip(lengths).zip(0u16..)
        {
            if code >> length != 0 {
                return None;
            }
            let (entry, length) = (symbol << 5 | u16::from(length), usize::from(length));
            match QUICK_BITS.checked_sub(length) {
                Some(free) => table.quick[(code as usize) << free..][..1 << free].fill(entry),
                None => table.slow.push((code << (LONGEST_CODE - length), entry)),
            }
        }
        table.slow.sort_unstable();
        Some(table)
    }

    /// The symbol that starts the next [`LONGEST_CODE`] bits, and the length of its code.
    #[inline(always)]
    fn decode(&self, next: u32) -> Option<(usize, usize)> {
        let mut entry = self.quick[next as usize >> (LONGEST_CODE - QUICK_BITS)];
        if entry == 0 {
            entry = self.slow[self.slow.partition_point(|slow| slow.0 <= next).checked_sub(1)?].1;
        }
        Some((usize::from(entry >> 5), usize::from(entry & 31)))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::super::split::Splitter;
    use super::*;

    /// The reader would hide a failure here, by turning to the ordinary decoder.
    #[test]
    fn the_blocks_of_another_encoder_decode_on_their_own() {
        let mut rng = fastrand::Rng::with_seed(1);
        let skewed = (0..250_000).map(|_| rng.u8(..) >> rng.u8(..8) >> rng.u8(..8)).collect();
        for data in [skewed, vec![7], vec![0; 1000], b"abc".repeat(5000)] {
            let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
            encoder.write_all(&data).unwrap();
            let stored = encoder.finish().unwrap();
            let blocks = Splitter::new(stored.clone().into());
            assert!(blocks.flat_map(|block| decode(&stored, block.unwrap()).unwrap()).eq(data));
        }
    }
}
