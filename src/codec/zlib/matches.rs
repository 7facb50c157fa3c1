//! Finds the repeats that deflate refers to.
//!
//! Arrays of numbers repeat every short string so often that zlib's highest level spends its time
//! on thousands of candidates, and faster encoders give up too early to come near its size. A
//! match can only beat the best so far if it agrees where that one ends, so this search looks up
//! those bytes, as many as eight of them, and meets few candidates.

use crate::codec::HISTORY;

const SHORTEST: usize = 3;
const LONGEST: usize = 258;

/// From further away, the shortest match costs more than its bytes do.
const SHORTEST_REACH: usize = 4096;

/// A byte (distance 0), or a repeat of earlier ones.
#[derive(Clone, Copy)]
pub struct Token {
    /// The byte, or the length of the repeat.
    pub value: u16,
    pub distance: u16,
}

impl Token {
    fn literal(byte: u8) -> Self {
        Self { value: byte.into(), distance: 0 }
    }

    /// How many bytes it stands for.
    pub fn len(self) -> usize {
        if self.distance == 0 { 1 } else { self.value.into() }
    }
}

#[derive(Clone, Copy)]
struct Match {
    len: usize,
    distance: usize,
}

/// Earlier places by their first `KEY` bytes, latest first.
///
/// Places are kept modulo 2^16, and may be stale: every candidate is compared before it counts.
struct Chains<const KEY: usize> {
    latest: Vec<u16>,
    earlier: Vec<u16>,
}

impl<const KEY: usize> Chains<KEY> {
    fn new(input_len: usize) -> Self {
        let window = input_len.next_power_of_two().min(HISTORY);
        Self { latest: vec![0; 2 * window], earlier: vec![0; window] }
    }

    #[inline(always)]
    fn slot(&self, word: u64) -> usize {
        let hash =
            (word << (64 - 8 * KEY) >> (64 - 8 * KEY)).wrapping_mul(0x9e37_79b1_85eb_ca87) >> 48;
        hash as usize & (self.latest.len() - 1)
    }

    #[inline(always)]
    fn insert(&mut self, at: usize, word: u64) {
        let (slot, link) = (self.slot(word), at & (self.earlier.len() - 1));
        self.earlier[link] = std::mem::replace(&mut self.latest[slot], at as u16);
    }

    /// How far back the latest candidate for `at` lies.
    #[inline(always)]
    fn nearest(&self, input: &[u8], at: usize) -> usize {
        (at as u16).wrapping_sub(self.latest[self.slot(word(input, at))]).into()
    }

    /// Whether that candidate has the same key and is within `reach`.
    #[inline(always)]
    fn agrees(&self, input: &[u8], at: usize, reach: usize) -> bool {
        let distance = self.nearest(input, at);
        let difference = word(input, at) ^ word(input, at.saturating_sub(distance));
        (difference << (64 - 8 * KEY) == 0) & (distance <= reach)
    }

    /// Tries up to `tries` candidates for a match at `at` that beats `best`, until it has `enough`.
    #[inline(always)]
    fn improve(
        &self,
        input: &[u8],
        at: usize,
        best: &mut Match,
        limit: usize,
        enough: usize,
        mut tries: u32,
    ) {
        'longer: while best.len < limit.min(enough) {
            let key_at = at + (best.len + 1).saturating_sub(KEY);
            let key = word(input, key_at);
            let (mut place, mut nearest) = (self.latest[self.slot(key)], 0);
            while tries > 0 {
                tries -= 1;
                let distance = usize::from((key_at as u16).wrapping_sub(place));
                if distance <= nearest || distance > at.min(HISTORY) {
                    break;
                }
                if (word(input, key_at - distance) ^ key) << (64 - 8 * KEY) == 0 {
                    let len = common_len(input, at, distance, limit);
                    if len > best.len {
                        *best = Match { len, distance };
                        continue 'longer;
                    }
                }
                (place, nearest) =
                    (self.earlier[usize::from(place) & (self.earlier.len() - 1)], distance);
            }
            break;
        }
    }
}

#[inline(always)]
fn word(input: &[u8], at: usize) -> u64 {
    input[at..at + 8].try_into().map_or(0, u64::from_le_bytes)
}

#[inline(always)]
fn common_len(input: &[u8], at: usize, distance: usize, limit: usize) -> usize {
    let mut len = 0;
    while len < limit {
        let difference = word(input, at + len) ^ word(input, at + len - distance);
        len += difference.trailing_zeros() as usize / 8;
        if difference != 0 {
            break;
        }
    }
    len.min(limit)
}

/// Turns input into tokens.
pub struct Matcher {
    /// With a word of padding after `end`.
    input: Vec<u8>,
    end: usize,
    at: usize,
    /// The places before this one are in the tables.
    indexed: usize,
    by_three: Chains<3>,
    by_four: Chains<4>,
    by_eight: Chains<8>,
}

impl Matcher {
    /// A matcher for `input[start..]`, which may refer to the bytes before it.
    pub fn new(input: &[u8], start: usize) -> Self {
        let end = input.len();
        let (by_three, by_four, by_eight) =
            (Chains::new(end.min(2 * SHORTEST_REACH)), Chains::new(end), Chains::new(end));
        Self {
            input: [input, &[0; 8]].concat(),
            end,
            at: start,
            indexed: 0,
            by_three,
            by_four,
            by_eight,
        }
    }

    /// How far the input is tokenised.
    pub fn position(&self) -> usize {
        self.at
    }

    /// Appends tokens until there are about `count`, or the input ends.
    pub fn tokenise(&mut self, tokens: &mut Vec<Token>, count: usize) {
        let (mut at, mut literals) = (self.at, 0);
        while at < self.end && tokens.len() < count {
            // In noise, a glance with one predictable branch replaces the search.
            if literals >= 3 && !self.is_promising(at) {
                // The longer it lasts, the fewer places get even that. Odd steps meet every byte
                // of an element in turn.
                let step = ((literals / 16).min(7) | 1).min(self.end - at);
                tokens.extend(self.input[at..at + step].iter().copied().map(Token::literal));
                (at, literals) = (at + step, literals + step);
                continue;
            }
            let mut best = self.longest(at, SHORTEST - 1);
            // A longer match at the next byte is worth a literal.
            while best.distance != 0
                && let next = self.longest(at + 1, best.len)
                && next.distance != 0
            {
                tokens.push(Token::literal(self.input[at]));
                (at, best) = (at + 1, next);
            }
            let value = if best.distance == 0 { self.input[at].into() } else { best.len as u16 };
            let token = Token { value, distance: best.distance as u16 };
            tokens.push(token);
            at += token.len();
            literals = if best.distance == 0 { literals + 1 } else { 0 };
        }
        self.at = at;
    }

    #[inline(always)]
    fn index_until(&mut self, at: usize) {
        let input = &self.input[..];
        for place in self.indexed..at {
            let word = word(input, place);
            self.by_three.insert(place, word);
            self.by_four.insert(place, word);
            self.by_eight.insert(place, word);
        }
        self.indexed = at;
    }

    /// Whether the latest candidates for a match at `at` agree with it.
    #[inline(always)]
    fn is_promising(&mut self, at: usize) -> bool {
        self.index_until(at);
        let input = &self.input[..];
        self.by_three.agrees(input, at, SHORTEST_REACH) | self.by_four.agrees(input, at, HISTORY)
    }

    /// The best match at `at` that is longer than `to_beat`; its distance is 0 if there is none.
    #[inline(always)]
    fn longest(&mut self, at: usize, to_beat: usize) -> Match {
        self.index_until(at);
        let input = &self.input[..];
        let limit = LONGEST.min(self.end - at);
        let mut best = Match { len: to_beat, distance: 0 };
        // The nearest candidate comes first: it is the cheapest, and the only one to find a run.
        let distance = self.by_three.nearest(input, at);
        if to_beat < limit && (1..=at.min(SHORTEST_REACH)).contains(&distance) {
            let len = common_len(input, at, distance, limit);
            if len > to_beat {
                best = Match { len, distance };
            }
        }
        self.by_eight.improve(input, at, &mut best, limit, LONGEST, 32);
        self.by_four.improve(input, at, &mut best, limit, 7, 12);
        best
    }
}
