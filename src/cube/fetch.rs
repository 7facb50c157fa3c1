//! What a read costs when its bytes are on disk, and asking for all of them at once.

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use smallvec::SmallVec;

use super::grid::Grid;
use crate::block::Block;
use crate::storage::{Bytes, Source};
use crate::sys::{self, DirectFile, SECTOR};

/// Starting another run costs a solid-state disk about as much as this many more bytes do.
const RUN_COST: u64 = 16 << 10;
/// Asking for this many runs is no slower than finding out whether they are in memory.
const FEW_RUNS: u64 = 3;
/// A read this large may well be in memory in part, and asking for it costs nothing in proportion.
const LARGE_READ: u64 = 1 << 20;
/// Reads of these sizes, in runs at least this long, are quicker past the page cache.
const DIRECT_READ: Range<u64> = 256 << 10..128 << 20;
const DIRECT_RUN: u64 = 32 << 10;
/// How many direct reads are remembered.
const RECENT_READS: usize = 64;

/// The byte ranges of a grid: runs of one size, with gaps that are not worth skipping closed.
struct Runs {
    start: u64,
    size: u64,
    /// The number, length and stride of each axis that leads from run to run, fastest first.
    axes: SmallVec<[(usize, u64, u64); 4]>,
    count: u64,
}

impl Runs {
    fn of(grid: &Grid) -> Self {
        let (start, size) = (grid.span().start as u64, grid.number.size() as u64);
        let mut runs = Self { start, size, axes: SmallVec::new(), count: 1 };
        for axis in grid.storage_order().into_iter().rev() {
            let (length, stride) = (grid.shape[axis], grid.strides[axis].unsigned_abs());
            if stride * (length - 1) == 0
                || runs.axes.is_empty() && stride <= runs.size + RUN_COST / 2
            {
                runs.size += stride * (length - 1);
            } else {
                runs.axes.push((axis, length, stride));
                runs.count = runs.count.saturating_mul(length);
            }
        }
        runs
    }

    fn total(&self) -> u64 {
        self.count.saturating_mul(self.size)
    }

    fn start_of(&self, mut number: u64) -> u64 {
        let mut start = self.start;
        for &(_, length, stride) in &self.axes {
            start += number % length * stride;
            number /= length;
        }
        start
    }

    fn get<'a>(&self, number: u64, block: &'a Source) -> &'a [u8] {
        // Only its address is used.
        &block.exposed().unwrap_or_default()[self.start_of(number) as usize..][..self.size as usize]
    }

    /// Whether each of three bytes, from the middle and the ends, is in memory.
    fn samples(&self, block: &Source) -> impl Iterator<Item = bool> {
        let places = [(self.count / 2, self.size / 2), (0, 0), (self.count - 1, self.size - 1)];
        places.into_iter().map(|(run, at)| sys::is_resident(&self.get(run, block)[at as usize]))
    }

    /// The same runs close together, each as far past a sector as before if the block is at `base`.
    fn compacted(&self, base: u64) -> Self {
        let (mut axes, mut extent) = (self.axes.clone(), self.size);
        for (_, length, stride) in &mut axes {
            *stride = (extent + SECTOR).next_multiple_of(SECTOR) + *stride % SECTOR;
            extent += *stride * (*length - 1);
        }
        Self { start: (base + self.start) % SECTOR, axes, ..*self }
    }
}

/// The cost of reading `grid` into row-major order, in bytes' worth.
pub(super) fn cost(grid: &Grid) -> u64 {
    let runs = Runs::of(grid);
    let transposing = if grid.is_row_major() { 0 } else { grid.count() * grid.number.size() };
    let is_plain = grid.block.direct().is_some() || !grid.block.header().is_compressed();
    let decoding = match (is_plain, grid.block.chunk_size()) {
        (true, _) => 0,
        (_, Some(chunk)) => runs.count.saturating_mul(chunk as u64).min(grid.block.data_size()),
        (_, None) => grid.span().end as u64,
    };
    (runs.count.saturating_mul(runs.size + RUN_COST))
        .saturating_add(transposing as u64)
        .saturating_add(decoding)
}

/// Asks the kernel for the bytes that a read will need, unless they are in memory.
#[derive(Debug, Default)]
pub(super) struct Fetcher {
    can_see_cache: OnceLock<bool>,
    /// The parts of the file that were last read past the cache.
    recent: Mutex<Vec<Range<u64>>>,
}

impl Fetcher {
    /// Starts bringing the grid's bytes into the page cache.
    pub fn fetch(&self, grid: &Grid) {
        if let Some(block) = plain_bytes(grid) {
            self.ask(&Runs::of(grid), block);
        }
    }

    /// As [`Fetcher::fetch`], but may read the bytes into a buffer and point the grid at that.
    pub fn fetch_or_load(&self, grid: &mut Grid) {
        let Some(block) = plain_bytes(grid) else { return };
        let runs = Runs::of(grid);
        match self.load(grid, &runs, block) {
            Some(loaded) => *grid = loaded,
            None => self.ask(&runs, block),
        }
    }

    fn ask(&self, runs: &Runs, block: &Source) {
        let total = runs.total();
        let is_worth_a_look =
            runs.count > FEW_RUNS && total < LARGE_READ && self.can_see_cache(block);
        if is_worth_a_look && runs.samples(block).all(|is_resident| is_resident) {
            return;
        }
        // More than this would push the first bytes out of the cache before they are read.
        let room = if total < LARGE_READ { total } else { sys::total_memory() / 4 };
        for number in 0..runs.count.min(room.div_ceil(runs.size)) {
            sys::will_need(&runs.get(number, block)[..runs.size.min(room) as usize]);
        }
    }

    /// Reads long runs that are all on disk past the cache. A second read of the same part of the
    /// file shows that it is worth keeping, and goes through the cache.
    fn load(&self, grid: &Grid, runs: &Runs, block: &Source) -> Option<Grid> {
        let suits = runs.size >= DIRECT_RUN && DIRECT_READ.contains(&runs.total());
        if !suits
            || grid.strides.iter().any(|&stride| stride < 0)
            || runs.samples(block).any(|is_resident| is_resident)
        {
            return None;
        }
        let ((file, base), span) = (block.local_file(DirectFile::FLAGS)?, grid.span());
        self.note_first_read(base + span.start as u64..base + span.end as u64)?;
        let file = DirectFile::new(file);
        let places = runs.compacted(base);
        let place = |number| {
            let start = base + runs.start_of(number);
            (start..start + runs.size, places.start_of(number))
        };
        let end = places.start_of(runs.count - 1) + runs.size;
        let buffer = file.read(end as usize, &(0..runs.count).map(place).collect::<Vec<_>>())?;
        block.check().ok()?;
        let block = Block::new(Bytes::from_owner(buffer)).into();
        let mut loaded = Grid { offset: places.start, block, ..*grid };
        places.axes.iter().for_each(|&(axis, _, stride)| loaded.strides[axis] = stride as i64);
        Some(loaded)
    }

    /// `None` if a recent direct read overlaps `span`.
    fn note_first_read(&self, span: Range<u64>) -> Option<()> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if recent.iter().any(|other| other.start < span.end && span.start < other.end) {
            return None;
        }
        recent.truncate(RECENT_READS - 1);
        recent.insert(0, span);
        Some(())
    }

    fn can_see_cache(&self, block: &Source) -> bool {
        *self.can_see_cache.get_or_init(|| block.path().is_none_or(sys::can_see_cache))
    }
}

/// The grid's block, if it lies in memory or in a mapped file as it is stored.
fn plain_bytes(grid: &Grid) -> Option<&Source> {
    grid.block
        .direct()
        .filter(|it| !grid.block.header().is_compressed() && it.guard(0, || ()).is_ok())
}
