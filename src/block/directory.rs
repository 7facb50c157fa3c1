//! The blocks of one file.
//!
//! A round trip to a slow source costs more than a tile does. So its first blocks can be named
//! before they are found, and a read asks for their headers and its own bytes together.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::checksum::Neighbours;
use super::scan::Walk;
use super::{Block, DecodeLimits, Found, Header, Origin, missing, read_index};
use crate::storage::Source;
use crate::sys::Lazy;
use crate::{Error, Result};

/// How many blocks of a slow source can be named early. Finding one walks over those before it.
const EARLY: usize = 64;

/// The blocks of a file.
#[derive(Clone, Debug, Default)]
pub struct Blocks {
    /// In the order of the file.
    pub list: Vec<Arc<Block>>,
    /// Why the walk stopped early, or that the last block is cut off.
    pub damage: Option<Error>,
}

/// Lists the blocks from offset `from` on. It fails only if the source cannot be read.
pub fn scan(file: &Source, from: u64, limits: &DecodeLimits) -> Result<Blocks> {
    Directory::new(file, from, limits).scan()
}

/// What the blocks of one file have in common.
pub(super) struct Shared {
    pub source: Source,
    /// Where the search for the first block starts.
    pub from: u64,
    pub limits: DecodeLimits,
    pub neighbours: Lazy<Neighbours>,
    listed: Lazy<Vec<u64>>,
}

pub(crate) struct Directory {
    shared: Arc<Shared>,
    early: Vec<Arc<Block>>,
}

impl Directory {
    pub fn new(source: &Source, from: u64, limits: &DecodeLimits) -> Self {
        let (source, limits, (neighbours, listed)) =
            (source.clone(), limits.clone(), Default::default());
        let shared = Arc::new(Shared { source, from, limits, neighbours, listed });
        let count = if shared.source.is_slow() { EARLY } else { 0 };
        let early = (0..count).map(|number| shared.block(number, Lazy::default())).collect();
        Self { shared, early }
    }

    /// Block `number`, if it can be named without a scan. It may turn out not to exist.
    pub fn early(&self, number: usize) -> Option<&Arc<Block>> {
        self.early.get(number)
    }

    pub fn scan(&self) -> Result<Blocks> {
        let Walk { found, damage } = Walk::over(&self.shared, usize::MAX)?;
        let checked = found.iter().filter(|it| it.header.has_checksum() && it.stored.can_lend());
        let checked = checked.filter_map(|found| Some((found.offset?, &found.stored)));
        if !found.is_empty() {
            self.shared.neighbours.get_or_make(|| Ok::<_, Error>(Neighbours::new(checked)))?;
        }
        let block = |(number, found): (usize, Found)| match self.early(number) {
            Some(early) => early.found.get_or_make(|| Ok(found)).map(|_| early.clone()),
            None => Ok(self.shared.block(number, found.into())),
        };
        let list = found.into_iter().enumerate().map(block).collect::<Result<Vec<_>>>()?;
        Ok(Blocks { damage: damage.or_else(|| list.last()?.stored().err()), list })
    }
}

impl Shared {
    fn block(self: &Arc<Self>, number: usize, found: Lazy<Found>) -> Arc<Block> {
        Block::of(found, Some(Origin { number, file: self.clone() })).into()
    }

    /// The offsets in the block index. They may be stale, and only say what to fetch.
    pub fn listed(&self) -> Result<&[u64]> {
        let read = || read_index(&self.source, self.from).map(Option::unwrap_or_default);
        self.listed.get_or_make(read).map(Vec::as_slice)
    }

    pub fn find(&self, number: usize) -> Result<Found> {
        let Walk { mut found, damage } = Walk::over(self, number + 1)?;
        let count = found.len();
        found
            .pop()
            .filter(|_| count > number)
            .ok_or_else(|| missing(number, count, damage.as_ref()))
    }
}

impl Block {
    /// Whether the header is still to be fetched.
    #[inline(always)]
    pub(crate) fn is_unfound(&self) -> bool {
        self.found.get().is_none()
    }

    /// Fetches the header of such a block together with `ranges` of its data, where the index says
    /// that they are. It is only a guess: the read goes by the headers.
    pub(crate) fn anticipate(&self, ranges: Vec<Range<u64>>) -> Result<()> {
        let Some(Origin { number, file }) = &self.origin else { return Ok(()) };
        let Some(offsets @ [first, ..]) = file.listed()?.get(..=*number) else { return Ok(()) };
        let header = |offset: u64| offset..offset.saturating_add(Header::WRITTEN_LEN as u64);
        // A file's blocks are mostly compressed alike.
        if !file.source.is_at_hand(header(*first)) || file.find(0)?.header.is_compressed() {
            return Ok(());
        }
        let start = header(offsets[*number]).end;
        let data =
            ranges.iter().map(|it| start.saturating_add(it.start)..start.saturating_add(it.end));
        file.source.prefetch(offsets.iter().copied().map(header).chain(data))
    }
}

impl fmt::Debug for Directory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Directory").finish_non_exhaustive()
    }
}
