//! Reads a tile whose block is not in one piece of memory: it is compressed, or far away.
//!
//! The tile is halved into slabs whose bytes can be held at once, and each slab is halved further
//! until every piece lies within one held part. Nothing is copied twice.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::layout::Tile;
use super::read::BYTES_PER_THREAD;
use super::transfer::Transfer;
use super::{Array, Layout, MAX_DIMENSIONS, Mask};
use crate::block::Block;
use crate::storage::{Held, PAGE, cache_limit};
use crate::{Result, interrupt, parallel};

/// The decoded bytes that a read holds at a time, for each of up to eight threads.
const HELD_PER_THREAD: u64 = 16 << 20;

/// The most bytes that are fetched on a guess.
const LARGEST_GUESS: u64 = 4 << 20;

pub(super) struct Piecewise<'a> {
    pub block: &'a Block,
    pub transfer: &'a Transfer,
    pub grain: u64,
}

impl Piecewise<'_> {
    /// Fills `out`, which starts with the tile's first element, and says whether any value was out
    /// of range.
    pub fn fill(&self, tile: &Tile, out: &mut [u8]) -> Result<bool> {
        let Transfer { source_size, out_size, .. } = *self.transfer;
        let runs = tile.runs(source_size, self.grain);
        let fits = |room: u64| runs.footprint(self.grain) <= room.max(4 * self.grain);
        let is_small = fits(BYTES_PER_THREAD as u64) && tile.count * out_size < BYTES_PER_THREAD;
        let threads = if is_small { 1 } else { parallel::threads() };
        if !fits(HELD_PER_THREAD * threads.min(8) as u64)
            && let Some([(first, _), (second, skipped)]) = tile.halves()
        {
            return Ok(
                self.fill(&first, out)? | self.fill(&second, &mut out[skipped * out_size..])?
            );
        }
        interrupt::check()?;
        let held = self.block.hold(runs.ranges().collect())?;
        let shares = (tile.count * source_size.max(out_size) / BYTES_PER_THREAD).min(threads);
        let Some(&slowest) = tile.axes.last().filter(|_| shares > 1) else {
            return Ok(self.gather(&held, tile, out));
        };
        let (step, is_beyond) = (slowest.length.div_ceil(shares), AtomicBool::new(false));
        let outs = out.chunks_mut(step * slowest.pitch * out_size);
        parallel::for_each((0..slowest.length).step_by(step).zip(outs), |(first, out)| {
            let share = tile.along(tile.axes.len() - 1, first..slowest.length.min(first + step));
            is_beyond.fetch_or(self.gather(&held, &share, out), Relaxed);
            Ok(())
        })?;
        Ok(is_beyond.into_inner())
    }

    fn gather(&self, held: &Held, tile: &Tile, out: &mut [u8]) -> bool {
        let Transfer { source_size, out_size, .. } = *self.transfer;
        let span = tile.span(source_size);
        let mut run = |bytes: &[u8]| {
            let tile = Tile { start: tile.start - span.start as isize, ..tile.clone() };
            self.transfer.run(bytes, &tile, &mut out[..tile.extent() * out_size])
        };
        if let Some(bytes) = held.get(span.start as u64..span.end as u64) {
            return run(bytes);
        }
        let Some([(first, _), (second, skipped)]) = tile.halves() else {
            let mut element = vec![0; source_size];
            held.copy(span.start as u64, &mut element);
            return run(&element);
        };
        self.gather(held, &first, out) | self.gather(held, &second, &mut out[skipped * out_size..])
    }
}

/// The bytes under a tile of `layout`, if it is in bounds and they are no more than `most`.
fn ranges(
    layout: Layout,
    (origin, shape): (&[u64], &[u64]),
    most: u64,
) -> Option<impl Iterator<Item = Range<u64>> + use<>> {
    layout.check(i64::MAX as u64).ok()?;
    let tile = layout.tile(origin, shape).ok().filter(|tile| tile.count > 0)?;
    let runs = tile.runs(layout.item_size as usize, PAGE);
    (runs.footprint(PAGE) <= most).then(|| runs.ranges())
}

fn whole(layout: Layout<'_>) -> (&[u64], &[u64]) {
    (&[0; MAX_DIMENSIONS][..layout.shape.len().min(MAX_DIMENSIONS)], layout.shape)
}

/// Has a small tile, or else a small array, fetched together with its block's header.
#[cold]
pub(super) fn anticipate(block: &Block, layout: Layout, tile: Option<(&[u64], &[u64])>) {
    if let Some(ranges) = ranges(layout, tile.unwrap_or(whole(layout)), LARGEST_GUESS) {
        // The read itself reports what is wrong.
        let _ = block.anticipate(ranges.collect());
    }
}

/// Fetches and decompresses what reading these arrays and their masks will need: each byte once,
/// and all blocks at the same time. Give it small views; it stops at half the cache's limit.
pub fn prefetch<'a>(arrays: impl IntoIterator<Item = &'a Array>) -> Result<()> {
    /// Waiting for a slow source takes no processor.
    const WAITERS: usize = 8;
    let (mut jobs, mut room) = (Vec::<(&Arc<Block>, Vec<_>)>::new(), cache_limit() / 2);
    let with_mask = |array: &'a Array| match &array.mask {
        Some(Mask::Where(mask)) => [Some(array), Some(&**mask)],
        _ => [Some(array), None],
    };
    for array in arrays.into_iter().flat_map(with_mask).flatten() {
        let (layout, block) = (array.form.layout(), array.block.as_ref().map_err(Clone::clone)?);
        let wanted = ranges(layout, whole(layout), room).filter(|_| block.direct().is_none());
        let Some(wanted) = wanted.map(Vec::from_iter) else { continue };
        room = room.saturating_sub(wanted.iter().map(|it| it.end - it.start + PAGE).sum());
        match jobs.iter_mut().find(|(known, _)| Arc::ptr_eq(known, block)) {
            Some((_, ranges)) => ranges.extend(wanted),
            None => jobs.push((block, wanted)),
        }
    }
    let is_slow = |block: &Block| block.is_unfound() || block.stored().is_ok_and(|it| it.is_slow());
    let threads = if jobs.iter().any(|job| is_slow(job.0)) { WAITERS } else { parallel::threads() };
    let share = cache_limit() / 2 / jobs.len().max(1) as u64;
    parallel::for_each_among(threads.min(jobs.len()), jobs.into_iter(), |(block, mut ranges)| {
        if block.is_unfound() {
            block.anticipate(ranges.clone())?;
        }
        block.check()?;
        let (size, grain) = (block.data_size(), block.grain()?);
        ranges.retain(|range| range.end <= size);
        // A few bytes of a compressed block bring a whole part along.
        let mut parts = foldhash::HashSet::default();
        ranges.retain(|range| {
            parts.extend(range.start / grain..range.end.div_ceil(grain));
            parts.len() as u64 * grain <= share.max(grain)
        });
        block.prefetch(ranges)
    })
}
