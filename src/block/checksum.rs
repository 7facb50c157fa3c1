//! MD5 checksums. One stream cannot be sped up, but a core hashes many in little more time.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use md5_many::{Md5Many, Md5State};

use super::Block;
use crate::progress::Meter;
use crate::storage::Source;
use crate::{ErrorKind, Progress, Result, interrupt, parallel, sys};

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
        let neighbours = self.origin.as_ref().and_then(|origin| origin.file.neighbours.get());
        match neighbours.zip(self.offset()) {
            Some((neighbours, offset)) => self.judge(neighbours.digest(offset, stored)?),
            None => self.verify_alone(),
        }
    }

    /// As [`Block::verify`], without hashing its neighbours too, and in little memory.
    pub(crate) fn verify_alone(&self) -> Result<Verification> {
        self.judge(digests(&[self.stored()?], 1)?[0])
    }

    /// Fails if the block has a checksum that its bytes do not match. The answer is remembered.
    pub fn expect_intact(&self) -> Result<()> {
        self.expect_valid(|| self.verify_alone())
    }

    /// As [`Block::expect_intact`], given the digest of the stored bytes.
    pub(crate) fn expect_digest(&self, computed: Digest) -> Result<()> {
        self.expect_valid(|| self.judge(computed))
    }

    fn expect_valid(&self, verify: impl FnOnce() -> Result<Verification>) -> Result<()> {
        let check = || {
            self.stored()?;
            self.ask_witness()?;
            if self.header().has_checksum() && !verify()?.is_valid {
                let cause = "its checksum does not match its bytes";
                return Err(self.locate(ErrorKind::Checksum.because(cause)));
            }
            Ok(())
        };
        self.intact.settle(check).copied()
    }

    /// Whether nothing is left to say against its bytes, so that a copy may get a checksum.
    pub(crate) fn is_trusted(&self) -> bool {
        let has_check = self.header().has_checksum() || self.witness.is_some();
        !self.is_doubted && (!has_check || self.intact.get() == Some(&Ok(())))
    }

    /// Fails if the block has a witness, and that finds damage.
    pub(crate) fn ask_witness(&self) -> Result<()> {
        self.witness.as_ref().map_or(Ok(()), |witness| witness())
    }

    /// Finishes a verification, given the digest of the stored bytes.
    fn judge(&self, computed: Digest) -> Result<Verification> {
        let expected = self.header().checksum;
        let is_valid = !self.header().has_checksum() || computed == expected;
        if !is_valid && self.header().is_compressed() {
            let mut decoded = Md5State::new();
            let outcome = self.visit_unverified(|bytes| {
                decoded.update(bytes);
                Ok(())
            });
            match outcome {
                Ok(()) if decoded.finalize() == expected => {
                    return Ok(Verification { is_valid: true, computed: expected });
                }
                Err(error) if !error.kind().is_fault_of_input() => return Err(error),
                // Bytes that do not decode are one more way not to match.
                _ => {}
            }
        }
        Ok(Verification { is_valid, computed })
    }
}

/// As [`Block::expect_intact`] on each of `blocks`, several at a time on each core.
pub(crate) fn expect_all_intact<'a>(
    blocks: impl Iterator<Item = &'a Arc<Block>>,
    progress: Progress,
) -> Result<()> {
    let mut seen = foldhash::HashSet::default();
    let is_open = |block: &&Arc<Block>| {
        block.header().has_checksum() && !block.is_trusted() && seen.insert(Arc::as_ptr(block))
    };
    let blocks: Vec<_> = blocks.filter(is_open).cloned().collect();
    if blocks.is_empty() {
        return Ok(());
    }
    let verdicts = verify_all_reporting(&blocks, progress);
    blocks.iter().zip(verdicts).try_for_each(|(block, verdict)| block.expect_valid(|| verdict))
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
    let nothing = Source::default();
    let stored: Vec<_> = blocks.iter().map(|block| block.stored().unwrap_or(&nothing)).collect();
    let meter = Meter::new(progress, stored.iter().map(|it| it.len()).sum());
    let digests = match digests_reporting(&stored, parallel::threads(), &|size| meter.add(size)) {
        Ok(digests) => digests,
        Err(error) => return vec![Err(error); blocks.len()],
    };
    let judge =
        |(block, digest): (&Arc<Block>, Digest)| block.stored().and_then(|_| block.judge(digest));
    let needs_decoding = |(block, digest): &(&Arc<Block>, Digest)| {
        block.header().is_compressed()
            && block.header().has_checksum()
            && block.header().checksum != *digest
    };
    let pairs = blocks.iter().zip(digests);
    if pairs.clone().filter(needs_decoding).count() < 2 {
        return pairs.map(judge).collect();
    }
    parallel::map(pairs, |pair| Ok(judge(pair))).unwrap_or_default()
}

/// The digest of each input, with the work cut to suit this many threads.
pub(super) fn digests(inputs: &[&Source], threads: usize) -> Result<Vec<Digest>> {
    digests_reporting(inputs, threads, &|_| {})
}

/// As [`digests`]; `advance` hears of each further count of bytes that is done.
fn digests_reporting(
    inputs: &[&Source],
    threads: usize,
    advance: &(dyn Fn(u64) + Sync),
) -> Result<Vec<Digest>> {
    let hasher = Md5Many::new();
    // Inputs of like size share a pass, and the longest passes start first.
    let mut order: Vec<usize> = (0..inputs.len()).collect();
    order.sort_by_key(|&index| Reverse(inputs[index].len()));
    let sorted: Vec<&Source> = order.iter().map(|&index| inputs[index]).collect();
    let mut sorted_digests = vec![[0; 16]; inputs.len()];
    if sorted.iter().map(|input| input.len()).sum::<u64>() < 2 * WORTH_A_THREAD as u64 {
        hash_together(&hasher, &sorted, &mut sorted_digests, advance)?;
    } else {
        let share = inputs.len().div_ceil(threads.max(1)).min(2 * hasher.lanes());
        let passes = sorted.chunks(share).zip(sorted_digests.chunks_mut(share));
        parallel::for_each(passes, |(inputs, out)| hash_together(&hasher, inputs, out, advance))?;
    }
    let mut digests = vec![[0; 16]; inputs.len()];
    order.into_iter().zip(sorted_digests).for_each(|(index, digest)| digests[index] = digest);
    Ok(digests)
}

/// Hashes `inputs`, of which the first is the longest, in one pass.
fn hash_together(
    hasher: &Md5Many,
    inputs: &[&Source],
    digests: &mut [Digest],
    advance: &(dyn Fn(u64) + Sync),
) -> Result<()> {
    const IN_ONE_GO: u64 = 128 << 20;
    /// The bytes of all inputs that a longer pass has in memory at a time.
    const RESIDENT: u64 = 16 << 20;
    let Some(longest) = inputs.first().map(|input| input.len()) else { return Ok(()) };
    let can_lend = inputs.iter().all(|input| input.can_lend());
    // Only a pass in one go has a kernel for two inputs, which doubles its speed.
    if can_lend && inputs.len() > 1 && (longest <= IN_ONE_GO || inputs.len() == 2) {
        Source::guard_all(inputs, || hasher.hash_many(&exposed(inputs), digests))?;
        advance(inputs.iter().map(|input| input.len()).sum());
        return Ok(());
    }
    let mut states = vec![Md5State::new(); inputs.len()];
    let step = (RESIDENT / inputs.len() as u64).next_multiple_of(64 << 10);
    for start in (0..longest).step_by(step as usize) {
        interrupt::check()?;
        let piece = |input: &&Source| match input.slice(start..start + step) {
            piece if piece.can_lend() => Ok(piece),
            piece => piece.read(0..piece.len()).map(Source::from_bytes),
        };
        let pieces = inputs.iter().map(piece).collect::<Result<Vec<_>>>()?;
        let pieces: Vec<_> = pieces.iter().collect();
        Source::guard_all(&pieces, || match (&mut states[..], &exposed(&pieces)[..]) {
            ([state], [piece]) => state.update(piece),
            (states, pieces) => hasher.update_many(states, pieces),
        })?;
        pieces.iter().filter(|_| longest > step).for_each(|piece| piece.evict());
        advance(pieces.iter().map(|piece| piece.len()).sum());
    }
    hasher.finalize_many(&states, digests);
    Ok(())
}

fn exposed<'a>(sources: &[&'a Source]) -> Vec<&'a [u8]> {
    sources.iter().map(|source| source.exposed().unwrap_or_default()).collect()
}

/// Lets a loop that verifies a file's blocks one by one hash several in each pass.
pub(super) struct Neighbours {
    /// The offset and the stored bytes of the blocks that are worth it, in order.
    blocks: Vec<(u64, Source)>,
    /// Digests that were computed ahead, by the offset of their block. Each answers one call.
    ahead: Mutex<BTreeMap<u64, Digest>>,
}

impl Neighbours {
    const SMALLEST: u64 = 1 << 10;
    const PER_PASS: usize = 8;
    const REACH: usize = 64;

    pub fn new<'a>(blocks: impl Iterator<Item = (u64, &'a Source)>) -> Self {
        let worthwhile = blocks.filter(|(_, stored)| stored.len() >= Self::SMALLEST);
        let blocks = worthwhile.map(|(offset, stored)| (offset, stored.clone())).collect();
        Self { blocks, ahead: Mutex::default() }
    }

    fn digest(&self, offset: u64, stored: &Source) -> Result<Digest> {
        let Ok(place) = self.blocks.binary_search_by_key(&offset, |block| block.0) else {
            return Ok(digests(&[stored], 1)?[0]);
        };
        if let Some(digest) = self.with_ahead(|ahead| ahead.remove(&offset)) {
            return stored.check().map(|()| digest);
        }
        // A much longer neighbour would keep the caller waiting.
        let like_size = stored.len() / 4..=stored.len() + stored.len() / 4;
        let (offsets, inputs): (Vec<_>, Vec<_>) = self.with_ahead(|ahead| {
            let near = self.blocks[place..].iter().take(Self::REACH).map(|(at, it)| (*at, it));
            let is_due = |(at, it): &(u64, &Source)| {
                *at == offset || like_size.contains(&it.len()) && !ahead.contains_key(at)
            };
            near.filter(is_due).take(Self::PER_PASS).unzip()
        });
        let threads = if stored.len() < WORTH_A_THREAD as u64 { 1 } else { parallel::threads() };
        let digests = digests(&inputs, threads)?;
        self.with_ahead(|ahead| ahead.extend(offsets.into_iter().zip(digests.clone()).skip(1)));
        Ok(digests[0])
    }

    fn with_ahead<T>(&self, work: impl FnOnce(&mut BTreeMap<u64, Digest>) -> T) -> T {
        sys::without_fork(|| work(&mut self.ahead.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}
