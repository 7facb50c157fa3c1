//! Compresses blocks, and joins them into one stream: Python reads no second one.

use multiversion::multiversion;

use super::{BLOCK_MARK, CRC_BITS, END_MARK, GROUP, HEADER, MARK_BITS, MOST_TABLES};
use super::{bits, bwt, combine, crc, crc_at, runs};
use crate::Result;
use crate::codec::encode::Output;
use crate::codec::{Encoded, Piece, huffman};

const LONGEST_CODE: u8 = 17;

/// The block of a piece; nothing for an empty one.
pub fn encode(piece: Piece) -> Encoded {
    let mut out = Bits::default();
    if !piece.bytes().is_empty() {
        let (last, origin) = bwt::transform(&runs::shorten(piece.bytes()));
        out.put(BLOCK_MARK, MARK_BITS);
        out.put(crc(piece.bytes()).into(), CRC_BITS);
        out.put(origin as u64, 25);
        let mut is_used = [false; 256];
        last.iter().for_each(|&byte| is_used[usize::from(byte)] = true);
        let rows =
            is_used.chunks(16).map(|row| row.iter().fold(0, |map, &bit| map << 1 | u64::from(bit)));
        rows.clone().for_each(|row| out.put((row != 0).into(), 1));
        rows.filter(|&row| row != 0).for_each(|row| out.put(row, 16));
        out.symbols(&move_to_front(&last, &is_used));
    }
    let unused_bits = out.align();
    Encoded { piece, bytes: out.bytes, unused_bits }
}

/// Replaces each byte by one more than the number of others seen since it last was. Symbols 0
/// and 1 count repeats in base two, and the highest symbol ends the block.
#[multiversion(targets("x86_64+avx2"))]
fn move_to_front(last: &[u8], is_used: &[bool; 256]) -> Vec<u16> {
    let (mut ranks, mut used) = ([u8::MAX; 256], 0u16);
    for (rank, _) in ranks.iter_mut().zip(is_used).filter(|(_, is_used)| **is_used) {
        *rank = used as u8;
        used += 1;
    }
    let mut symbols = Vec::with_capacity(last.len() + 1);
    let put_repeats = |symbols: &mut Vec<u16>, mut repeats: u32| {
        while repeats > 0 {
            symbols.push((repeats - 1) as u16 & 1);
            repeats = (repeats - 1) / 2;
        }
    };
    let mut repeats = 0;
    for &byte in last {
        let rank = ranks[usize::from(byte)];
        if rank == 0 {
            repeats += 1;
            continue;
        }
        put_repeats(&mut symbols, std::mem::take(&mut repeats));
        symbols.push(u16::from(rank) + 1);
        // Touching every rank, without a branch, takes a few vector instructions.
        for other in &mut ranks {
            *other = if *other == rank { 0 } else { *other + u8::from(*other < rank) };
        }
    }
    put_repeats(&mut symbols, repeats);
    symbols.push(used + 1);
    symbols
}

/// The code lengths of a few tables, and the table for each group of symbols.
fn choose_tables(symbols: &[u16]) -> (Vec<Vec<u8>>, Vec<u8>) {
    // Ten bits hold a group's cost, so one addition counts it for all tables.
    const COST_BITS: usize = 10;
    let alphabet = symbols.last().map_or(0, |&end| usize::from(end) + 1);
    let count = (symbols.len() / 400 + 2).min(MOST_TABLES);
    let mut totals = vec![0; alphabet];
    symbols.iter().for_each(|&symbol| totals[usize::from(symbol)] += 1);
    // At first, each table favours one stretch of the alphabet, with an even share of the uses.
    let (mut tables, mut before) = (vec![vec![15; alphabet]; count], 0);
    for (symbol, total) in totals.into_iter().enumerate() {
        tables[(before + total / 2) * count / (symbols.len() + 1)][symbol] = 0;
        before += total;
    }
    let mut selectors = Vec::new();
    for _ in 0..if count == 2 { 1 } else { 4 } {
        let packed = |symbol: usize| {
            tables.iter().rfold(0, |all, table| all << COST_BITS | u64::from(table[symbol]))
        };
        let costs: Vec<u64> = (0..alphabet).map(packed).collect();
        // Every symbol needs a code in every table, so none is counted as absent.
        let mut counts = vec![vec![1; alphabet]; count];
        let choose = |group: &[u16]| {
            let all: u64 = group.iter().map(|&symbol| costs[usize::from(symbol)]).sum();
            let cost = |table: &usize| all >> (COST_BITS * table) & ((1 << COST_BITS) - 1);
            let best = (0..count).min_by_key(cost).unwrap_or(0);
            let counts = &mut counts[best][..];
            group.iter().for_each(|&symbol| counts[usize::from(symbol)] += 2);
            best as u8
        };
        selectors = symbols.chunks(GROUP).map(choose).collect();
        tables = counts.iter().map(|counts| huffman::lengths(counts, LONGEST_CODE)).collect();
    }
    (tables, selectors)
}

/// Output with the first bit highest in each byte.
#[derive(Default)]
struct Bits {
    bytes: Vec<u8>,
    /// The low `spare_bits` bits do not fill a byte yet.
    spare: u64,
    spare_bits: usize,
}

impl Bits {
    /// Writes the tables, the choice of table for each group, and the symbols.
    fn symbols(&mut self, symbols: &[u16]) {
        let (tables, selectors) = choose_tables(symbols);
        self.bytes.reserve(symbols.len());
        self.put(tables.len() as u64, 3);
        self.put(selectors.len() as u64, 15);
        let mut recent: [u8; MOST_TABLES] = std::array::from_fn(|table| table as u8);
        for selector in &selectors {
            let rank = recent.iter().take_while(|&table| table != selector).count();
            recent[..=rank].rotate_right(1);
            self.put((2 << rank) - 2, rank + 1);
        }
        for table in &tables {
            let mut previous = table[0];
            self.put(previous.into(), 5);
            for &length in table {
                let step = if length > previous { 0b10 } else { 0b11 };
                (0..length.abs_diff(previous)).for_each(|_| self.put(step, 2));
                self.put(0, 1);
                previous = length;
            }
        }
        let codes: Vec<_> = tables.iter().map(|lengths| huffman::codes(lengths)).collect();
        for (group, table) in symbols.chunks(GROUP).zip(selectors.into_iter().map(usize::from)) {
            let (codes, lengths) = (&codes[table][..], &tables[table][..]);
            for three in group.chunks(3) {
                let (code, count) = three.iter().fold((0, 0), |(code, count), &symbol| {
                    let length = usize::from(lengths[usize::from(symbol)]);
                    (code << length | u64::from(codes[usize::from(symbol)]), count + length)
                });
                self.put(code, count);
            }
        }
    }

    /// Fills the last byte, and says with how many bits.
    fn align(&mut self) -> usize {
        let count = (8 - self.spare_bits) % 8;
        self.put(0, count);
        count
    }

    /// Appends up to 56 bits.
    #[inline(always)]
    fn put(&mut self, value: u64, count: usize) {
        let (spare, total) = (self.spare << count | value, self.spare_bits + count);
        let len = self.bytes.len() + total / 8;
        self.bytes.extend_from_slice(&spare.rotate_right(total as u32).to_be_bytes());
        self.bytes.truncate(len);
        (self.spare, self.spare_bits) = (spare, total % 8);
    }
}

pub struct Joiner {
    stream: Bits,
    crc: u32,
}

impl Default for Joiner {
    fn default() -> Self {
        Self { stream: Bits { bytes: HEADER.to_vec(), ..Bits::default() }, crc: 0 }
    }
}

impl Joiner {
    pub fn push(&mut self, encoded: &Encoded, out: Output) -> Result<()> {
        let (block, stream) = (&encoded.bytes[..], &mut self.stream);
        if !block.is_empty() {
            self.crc = combine(self.crc, crc_at(block, 0));
        }
        let end = 8 * block.len() - encoded.unused_bits;
        for at in (0..end).step_by(56) {
            let count = (end - at).min(56);
            stream.put(bits(block, at, count), count);
        }
        if encoded.piece.is_last {
            stream.put(END_MARK, MARK_BITS);
            stream.put(self.crc.into(), CRC_BITS);
            stream.align();
        }
        out(&stream.bytes)?;
        stream.bytes.clear();
        Ok(())
    }
}
