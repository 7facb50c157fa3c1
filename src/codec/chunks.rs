//! Finding the chunks of stored bytes, where a big-endian 32-bit length stands before each.

use std::ops::Range;

use super::Codec;
use crate::Result;
use crate::storage::{PAGE, Source};

/// Bytes that decode without any others.
pub(super) struct Chunk {
    pub stored: Range<u64>,
    /// Which of the Blosc blocks in `stored` is meant.
    pub part: usize,
    pub size: usize,
}

/// Passes the range of each chunk to `add`, which gives its decoded size. All decode to `size`.
pub(super) fn walk(
    codec: Codec,
    stored: &Source,
    size: usize,
    mut add: impl FnMut(Range<u64>) -> Result<usize>,
) -> Result<()> {
    const RESIDENT: u64 = 8 << 20;
    let mut scout = Scout { stored, left: size as u64, usual: 0, guesses: Vec::new() };
    let (mut at, mut evicted) = (0, 0);
    while at < stored.len() {
        scout.fetch(at)?;
        let mut length = [0; 4];
        if at + 4 <= stored.len() {
            stored.read_into(at, &mut length)?;
        }
        let end = at + 4 + u64::from(u32::from_be_bytes(length));
        if end > stored.len() {
            return Err(codec.damaged(format_args!("the chunk at byte {at} runs past the end")));
        }
        scout.usual = add(at + 4..end)? as u64;
        scout.left = scout.left.saturating_sub(scout.usual);
        at = end;
        if at - evicted >= RESIDENT {
            stored.slice(evicted..at).evict();
            evicted = at;
        }
    }
    Ok(())
}

/// Spares a slow source a round trip for each chunk. Chunks are of nearly one size, so it fetches
/// the places where the next ones should start. A wrong guess costs only another round.
struct Scout<'a> {
    stored: &'a Source,
    /// The decoded bytes of the chunks still to come, and those of the last one.
    left: u64,
    usual: u64,
    guesses: Vec<u64>,
}

impl Scout<'_> {
    /// The lengths that start a chunk.
    const LEAD: u64 = 8;
    /// The most bytes and places to ask for in a round.
    const BYTES: u64 = 2 << 20;
    const PLACES: u64 = 32;

    fn fetch(&mut self, at: u64) -> Result<()> {
        if self.usual == 0 || self.stored.is_at_hand(at..at + Self::LEAD) {
            return Ok(());
        }
        let rest = u128::from(self.stored.len() - at);
        let step = (rest * u128::from(self.usual) / u128::from(self.left.max(self.usual))) as u64;
        let miss = self.guesses.iter().map(|guess| guess.abs_diff(at)).min().unwrap_or(0);
        let margin = if miss < step / 2 { (2 * miss).min(step / 16) } else { 0 }.max(PAGE);
        if step <= 4 * margin {
            return self.stored.prefetch(Some(at..at + Self::BYTES));
        }
        let count = (Self::BYTES / (2 * margin)).clamp(2, Self::PLACES);
        let guesses = (1..count).map(|number| at + number * step);
        self.guesses = guesses.take_while(|&guess| guess + margin < self.stored.len()).collect();
        let around = self.guesses.iter().map(|guess| guess - margin..guess + margin);
        self.stored.prefetch(around.chain(Some(at..at + Self::LEAD)))
    }
}
