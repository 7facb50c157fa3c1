//! MD5 checksums. One stream cannot be sped up, but a core hashes many in little more time.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use md5_many::{Md5Many, Md5State};

use super::Block;
use crate::progress::Meter;
use crate::storage::Bytes;
use crate::{ErrorKind, Progress, Result, parallel};

pub(super) type Digest = [u8; 16];

/// Hashing fewer bytes takes less time than starting a thread does.
pub(super) const WORTH_A_THREAD: usize = 256 << 10;

/// The outcome of checking a block's checksum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verification {
    /// The checksum matches, or the block has none.
    pub is_valid: bool,
    /// The digest that matched, or else that of the stored bytes.
    pub computed: [u8; 16],
}

impl Block {
    /// Holds the checksum against the stored bytes, and then against the decoded ones, which
    /// Python asdf hashed before version 5.3.
    pub fn verify(&self) -> Result<Verification> {
        let stored = self.stored()?;
        self.judge(match &self.origin {
            Some(origin) => {
                let start = origin.offset + self.header.len();
                origin.file.neighbours.digest(start..start + stored.len())
            }
            None => md5_many::md5(stored),
        })
    }

    /// Finishes a verification, given the digest of the stored bytes.
    fn judge(&self, computed: Digest) -> Result<Verification> {
        let expected = self.header.checksum;
        let is_valid = !self.header.has_checksum() || computed == expected;
        if !is_valid && self.header.is_compressed() {
            let mut decoded = Md5State::new();
            let outcome = self.visit(|bytes| {
                decoded.update(bytes);
                Ok(())
            });
            match outcome {
                Ok(()) if decoded.finalize() == expected => {
                    return Ok(Verification { is_valid: true, computed: expected });
                }
                Err(error) if error.kind() == ErrorKind::OutOfMemory => return Err(error),
                // Bytes that do not decode are one more way not to match.
                _ => {}
            }
        }
        Ok(Verification { is_valid, computed })
    }
}

/// Verifies every block, several at a time on each core.
pub fn verify_all(blocks: &[Arc<Block>]) -> Vec<Result<Verification>> {
    verify_all_reporting(blocks, &|_, _| {})
}

/// As [`verify_all`]; `progress` gets the stored bytes hashed and in all.
pub fn verify_all_reporting(
    blocks: &[Arc<Block>],
    progress: Progress,
) -> Vec<Result<Verification>> {
    let stored: Vec<_> = blocks.iter().map(|block| block.stored().unwrap_or_default()).collect();
    let meter = Meter::new(progress, stored.iter().map(|it| it.len() as u64).sum());
    let digests = digests_reporting(&stored, parallel::threads(), &|bytes| meter.add(bytes));
    let judge =
        |(block, digest): (&Arc<Block>, Digest)| block.stored().and_then(|_| block.judge(digest));
    let needs_decoding = |(block, digest): &(&Arc<Block>, Digest)| {
        block.header.is_compressed()
            && block.header.has_checksum()
            && block.header.checksum != *digest
    };
    let pairs = blocks.iter().zip(digests);
    if pairs.clone().filter(needs_decoding).count() < 2 {
        return pairs.map(judge).collect();
    }
    parallel::map(pairs, |pair| Ok(judge(pair))).unwrap_or_default()
}

/// The digest of each input, with the work cut to suit this many threads.
pub(super) fn digests(inputs: &[&[u8]], threads: usize) -> Vec<Digest> {
    digests_reporting(inputs, threads, &|_| {})
}

/// As [`digests`]; `advance` hears of each further count of bytes that is done.
fn digests_reporting(
    inputs: &[&[u8]],
    threads: usize,
    advance: &(dyn Fn(u64) + Sync),
) -> Vec<Digest> {
    const STEP: usize = 128 << 20;
    let hasher = Md5Many::new();
    // Inputs of like size share a pass, and the longest passes start first.
    let mut order: Vec<usize> = (0..inputs.len()).collect();
    order.sort_by_key(|&index| Reverse(inputs[index].len()));
    let sorted: Vec<&[u8]> = order.iter().map(|&index| inputs[index]).collect();
    let mut sorted_digests = vec![[0; 16]; inputs.len()];
    if sorted.iter().map(|input| input.len()).sum::<usize>() < 2 * WORTH_A_THREAD {
        hasher.hash_many(&sorted, &mut sorted_digests);
    } else {
        let share = inputs.len().div_ceil(threads.max(1)).min(2 * hasher.lanes());
        let passes = sorted.chunks(share).zip(sorted_digests.chunks_mut(share));
        let _never_fails = parallel::for_each(passes, |(inputs, digests)| {
            // Only a pass in one go has a kernel for two inputs, which doubles its speed.
            if inputs[0].len() <= STEP || inputs.len() == 2 {
                hasher.hash_many(inputs, digests);
                advance(inputs.iter().map(|input| input.len() as u64).sum());
                return Ok(());
            }
            let (mut states, mut rests) = (vec![Md5State::new(); inputs.len()], inputs.to_vec());
            while !rests[0].is_empty() {
                let steps: Vec<_> =
                    rests.iter_mut().filter_map(|it| it.split_off(..it.len().min(STEP))).collect();
                hasher.update_many(&mut states, &steps);
                advance(steps.iter().map(|step| step.len() as u64).sum());
            }
            hasher.finalize_many(&states, digests);
            Ok(())
        });
    }
    let mut digests = vec![[0; 16]; inputs.len()];
    order.into_iter().zip(sorted_digests).for_each(|(index, digest)| digests[index] = digest);
    digests
}

/// Lets a loop that verifies a file's blocks one by one hash several in each pass.
pub(super) struct Neighbours {
    file: Bytes,
    /// The stored bytes of the blocks that are worth it, in order.
    spans: Vec<Range<usize>>,
    /// Digests that were computed ahead, by the start of their span. Each answers one call.
    ahead: Mutex<BTreeMap<usize, Digest>>,
}

impl Neighbours {
    const SMALLEST: usize = 1 << 10;
    const PER_PASS: usize = 8;
    const REACH: usize = 64;

    pub fn new(file: Bytes, spans: impl Iterator<Item = Range<usize>>) -> Self {
        let spans = spans.filter(|span| span.len() >= Self::SMALLEST).collect();
        Self { file, spans, ahead: Mutex::default() }
    }

    fn digest(&self, span: Range<usize>) -> Digest {
        let Ok(place) = self.spans.binary_search_by_key(&span.start, |span| span.start) else {
            return md5_many::md5(&self.file[span]);
        };
        let mut ahead = self.ahead();
        if let Some(digest) = ahead.remove(&span.start) {
            return digest;
        }
        // A much longer neighbour would keep the caller waiting.
        let like_size = span.len() / 4..=span.len() + span.len() / 4;
        let pass: Vec<_> = (self.spans[place..].iter().take(Self::REACH))
            .filter(|other| like_size.contains(&other.len()) && !ahead.contains_key(&other.start))
            .take(Self::PER_PASS)
            .collect();
        drop(ahead);
        let inputs: Vec<_> = pass.iter().map(|&span| &self.file[span.clone()]).collect();
        let threads = if span.len() < WORTH_A_THREAD { 1 } else { parallel::threads() };
        let digests = digests(&inputs, threads);
        self.ahead()
            .extend(pass.iter().map(|span| span.start).zip(digests.iter().copied()).skip(1));
        digests[0]
    }

    fn ahead(&self) -> MutexGuard<'_, BTreeMap<usize, Digest>> {
        self.ahead.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
