//! Writes tokens as deflate blocks (RFC 1951).

use super::matches::{Matcher, Token};
use crate::codec::huffman;

const TOKENS_PER_BLOCK: usize = 20_000;
const END_OF_BLOCK: usize = 256;
const LENGTH_SYMBOLS: usize = 286;
const DISTANCE_SYMBOLS: usize = 30;

/// The order in which a block's header gives the lengths of its own code.
const HEADER_ORDER: [usize; 19] =
    [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// Compresses `input[start..]`. The result ends on a byte, and ends the stream if `is_last`.
pub fn encode(input: &[u8], start: usize, is_last: bool) -> Vec<u8> {
    let mut out =
        Bits { bytes: Vec::with_capacity(input.len() - start + 256), spare: 0, spare_bits: 0 };
    let (mut matcher, mut tokens) = (Matcher::new(input, start), Vec::new());
    loop {
        let from = matcher.position();
        tokens.clear();
        matcher.tokenise(&mut tokens, TOKENS_PER_BLOCK);
        let is_done = matcher.position() == input.len();
        out.block(&tokens, &input[from..matcher.position()], is_done && is_last);
        if is_done {
            break;
        }
    }
    if is_last {
        out.align()
    } else {
        out.stored(&[], false)
    }
    out.bytes
}

/// A symbol, and the extra bits that follow its code.
#[derive(Clone, Copy)]
struct Symbol {
    number: usize,
    extra: u32,
    extra_bits: u32,
}

impl Symbol {
    fn plain(number: usize) -> Self {
        Self { number, extra: 0, extra_bits: 0 }
    }

    /// The symbol for `value` in a series from `first`, with `2^precision` of them to each doubling.
    #[inline(always)]
    fn ranged(first: usize, value: u32, precision: u32) -> Self {
        let extra_bits = (value | 1).ilog2().saturating_sub(precision);
        let number = first + ((extra_bits << precision) + (value >> extra_bits)) as usize;
        Self { number, extra: value & ((1 << extra_bits) - 1), extra_bits }
    }

    /// Passes on the symbols of a token. Those of distances are numbered after those of lengths.
    #[inline(always)]
    fn each_of(token: Token, mut take: impl FnMut(Self)) {
        if token.distance == 0 {
            return take(Self::plain(token.value.into()));
        }
        take(match token.value {
            258 => Self::plain(LENGTH_SYMBOLS - 1),
            len => Self::ranged(END_OF_BLOCK + 1, u32::from(len) - 3, 2),
        });
        take(Self::ranged(LENGTH_SYMBOLS, u32::from(token.distance) - 1, 1));
    }
}

/// The code and the length of each symbol, with the bits in the order they are written.
fn code_table(lengths: &[u8]) -> impl Iterator<Item = (u32, u32)> {
    let entry = |(code, &length): (u32, &u8)| {
        (code.reverse_bits().unbounded_shr(32 - u32::from(length)), length.into())
    };
    huffman::codes(lengths).into_iter().zip(lengths).map(entry)
}

/// The header of a block with these code lengths, as values and their numbers of bits.
fn header(lengths: &[u8], distances: &[u8]) -> Vec<(u32, u32)> {
    let used =
        |lengths: &[u8]| lengths.iter().rposition(|&length| length > 0).map_or(0, |last| last + 1);
    let (lengths, distances) = (&lengths[..used(lengths)], &distances[..used(distances)]);
    let mut symbols = Vec::new();
    for run in [lengths, distances].concat().chunk_by(u8::eq) {
        let (length, mut left) = (usize::from(run[0]), run.len() as u32);
        while left > 0 {
            let (number, least, extra_bits) = match (length, left) {
                (0, 11..) => (18, 11, 7),
                (0, 3..) => (17, 3, 3),
                (_, 3..) if left < run.len() as u32 => (16, 3, 2),
                _ => (length, 1, 0),
            };
            let extra = (left - least).min((1 << extra_bits) - 1);
            symbols.push(Symbol { number, extra, extra_bits });
            left -= least + extra;
        }
    }
    let mut counts = [0; HEADER_ORDER.len()];
    symbols.iter().for_each(|symbol| counts[symbol.number] += 1);
    let own_lengths = huffman::lengths(&counts, 7);
    let ordered = HEADER_ORDER.map(|symbol| own_lengths[symbol]);
    let ordered = &ordered[..used(&ordered).max(4)];
    let table: Vec<_> = code_table(&own_lengths).collect();
    let sizes = [(lengths.len() - 257, 5), (distances.len() - 1, 5), (ordered.len() - 4, 4)];
    (sizes.into_iter().map(|(size, bits)| (size as u32, bits)))
        .chain(ordered.iter().map(|&length| (length.into(), 3)))
        .chain(
            symbols
                .iter()
                .flat_map(|symbol| [table[symbol.number], (symbol.extra, symbol.extra_bits)]),
        )
        .collect()
}

/// The code lengths of a block that has no header of its own.
const FIXED_LENGTHS: [u8; 288] = {
    let (mut lengths, mut symbol) = ([8; 288], 144);
    while symbol < 280 {
        lengths[symbol] = if symbol < 256 { 9 } else { 7 };
        symbol += 1;
    }
    lengths
};

/// Output with the first bit lowest in each byte.
struct Bits {
    bytes: Vec<u8>,
    spare: u64,
    spare_bits: u32,
}

impl Bits {
    /// Writes `tokens`, which stand for `data`, in the shortest of the three kinds of block.
    fn block(&mut self, tokens: &[Token], data: &[u8], is_final: bool) {
        let (mut counts, mut extra_bits) = ([0; LENGTH_SYMBOLS + DISTANCE_SYMBOLS], 0);
        counts[END_OF_BLOCK] = 1;
        for &token in tokens {
            Symbol::each_of(token, |symbol| {
                counts[symbol.number] += 1;
                extra_bits += symbol.extra_bits;
            });
        }
        let cost = |lengths: &[u8], distances: &[u8], header: &[(u32, u32)]| {
            let codes = lengths[..LENGTH_SYMBOLS].iter().chain(distances).zip(counts);
            let codes = codes.map(|(&length, count)| u32::from(length) * count);
            codes.chain(header.iter().map(|field| field.1)).sum::<u32>() + extra_bits
        };
        let lengths = huffman::lengths(&counts[..LENGTH_SYMBOLS], 15);
        let distances = huffman::lengths(&counts[LENGTH_SYMBOLS..], 15);
        let header = header(&lengths, &distances);
        let fixed = (1, &FIXED_LENGTHS[..], &[5; DISTANCE_SYMBOLS][..], &[][..]);
        let own = (2, &lengths[..], &distances[..], &header[..]);
        let (kind, lengths, distances, header) =
            std::cmp::min_by_key(fixed, own, |&(_, lengths, distances, header)| {
                cost(lengths, distances, header)
            });
        if data.len() <= u16::MAX.into()
            && 8 * (data.len() as u32 + 5) < cost(lengths, distances, header)
        {
            return self.stored(data, is_final);
        }
        self.put(kind << 1 | u32::from(is_final), 3);
        header.iter().for_each(|&(value, bits)| self.put(value, bits));
        let table: Vec<_> =
            code_table(lengths).take(LENGTH_SYMBOLS).chain(code_table(distances)).collect();
        let mut put = |symbol: Symbol| {
            let (code, bits) = table[symbol.number];
            self.put(symbol.extra << bits | code, bits + symbol.extra_bits);
        };
        tokens.iter().for_each(|&token| Symbol::each_of(token, &mut put));
        put(Symbol::plain(END_OF_BLOCK));
    }

    fn stored(&mut self, data: &[u8], is_final: bool) {
        self.put(is_final.into(), 3);
        self.align();
        let len = data.len() as u16;
        self.bytes.extend([len, !len].map(u16::to_le_bytes).as_flattened());
        self.bytes.extend_from_slice(data);
    }

    fn align(&mut self) {
        self.put(0, (8 - self.spare_bits) % 8);
    }

    #[inline(always)]
    fn put(&mut self, value: u32, bits: u32) {
        let (spare, total) =
            (self.spare | u64::from(value) << self.spare_bits, self.spare_bits + bits);
        let len = self.bytes.len() + total as usize / 8;
        self.bytes.extend_from_slice(&spare.to_le_bytes());
        self.bytes.truncate(len);
        (self.spare, self.spare_bits) = (spare >> (total & !7), total % 8);
    }
}
