//! Finds the blocks of a file by walking from header to header.

use std::sync::Arc;

use memchr::memmem;

use super::checksum::Neighbours;
use super::{Block, DecodeLimits, Header, INDEX_HEADER, MAGIC, Origin, at_block, read_index};
use crate::framing::{agrees, is_padding};
use crate::storage::Bytes;
use crate::{Error, ErrorKind, Result, sys};

/// The blocks of a file.
#[derive(Clone, Debug, Default)]
pub struct Blocks {
    /// In the order of the file.
    pub list: Vec<Arc<Block>>,
    /// Why the walk stopped early, or that the last block is cut off.
    pub damage: Option<Error>,
}

/// What the blocks of one file have in common.
pub(super) struct Shared {
    pub limits: DecodeLimits,
    pub neighbours: Neighbours,
}

/// Lists the blocks from offset `from` on. The block index may be stale, and only says what to
/// fetch from disk.
pub fn scan(file: &Bytes, from: usize, limits: &DecodeLimits) -> Blocks {
    let mut found = Vec::new();
    let mut damage = None;
    let mut next = first_block(file, from.min(file.len()));
    let mut fetcher = HeaderFetcher { file, listed: None };
    while let Some(offset) = next {
        match header_at(file, offset) {
            Ok(header) => {
                let start = offset + header.len();
                let used = if header.is_streamed() { u64::MAX } else { header.used_size };
                found.push((offset, header, start..advance(file, start, used)));
                next = end_of(file, offset, &header).inspect(|&end| fetcher.fetch(start, end));
                next = next.filter(|&end| !is_tail(&file[end..]));
            }
            Err(error) => (damage, next) = (Some(at_block(error, found.len(), offset)), None),
        }
    }
    if found.is_empty() {
        return Blocks { list: Vec::new(), damage };
    }
    let checked = found.iter().filter(|(_, header, _)| header.has_checksum());
    let neighbours = Neighbours::new(file.clone(), checked.map(|(.., stored)| stored.clone()));
    let shared = Arc::new(Shared { limits: limits.clone(), neighbours });
    let list: Vec<_> = (found.into_iter().enumerate())
        .map(|(number, (offset, header, stored))| {
            // The last allocation may run past the end of the file, by any amount.
            let unused =
                if header.is_streamed() { 0 } else { header.allocated_size - header.used_size };
            let padding = unused.min(file.len() as u64);
            let origin = Some(Origin { number, offset, file: shared.clone() });
            Arc::new(Block { padding, origin, ..Block::with_header(header, file.slice(stored)) })
        })
        .collect();
    Blocks { damage: damage.or_else(|| list.last()?.stored().err()), list }
}

/// Brings in headers that lie far apart. Left to page faults, each would wait for the one before,
/// and bring hundreds of kilobytes with it.
struct HeaderFetcher<'a> {
    file: &'a [u8],
    /// The offsets in the block index, once they have all been asked for.
    listed: Option<Vec<u64>>,
}

impl HeaderFetcher<'_> {
    const FAR: usize = 1 << 20;

    /// Gets ready for the walk to go from `start` to the header at `next`.
    fn fetch(&mut self, start: usize, next: usize) {
        let file = self.file;
        let ask = |offset: u64| {
            let rest = file.get(offset as usize..).unwrap_or_default();
            sys::will_need(&rest[..rest.len().min(Header::WRITTEN_LEN)]);
        };
        if next - start < Self::FAR {
            return;
        }
        let listed = self.listed.get_or_insert_with(|| {
            let listed = read_index(file, next).unwrap_or_default();
            listed.iter().copied().filter(|&offset| offset >= next as u64).for_each(ask);
            listed
        });
        if listed.binary_search(&(next as u64)).is_err() {
            ask(next as u64);
        }
    }
}

/// Where the first block starts, or should. Anything but the magic may stand before it.
fn first_block(file: &[u8], from: usize) -> Option<usize> {
    let gap = &file[from..];
    let magic = memmem::find(gap, MAGIC).map(|at| from + at);
    // Taking a block with a damaged magic for a gap would give later blocks the wrong numbers.
    let is_block = |&offset: &usize| match Header::parse(&file[offset..]) {
        Ok(header) => {
            (offset + header.len()).checked_add(header.allocated_size as usize).is_some_and(|end| {
                file.get(end..)
                    .is_some_and(|rest| agrees(rest, MAGIC) || agrees(rest, INDEX_HEADER))
            })
        }
        Err(_) => offset < file.len() && MAGIC.starts_with(&file[offset..]),
    };
    // The first byte that is not padding is in the magic, or at the latest in the header size.
    let filled = from + gap.iter().position(|&byte| !is_padding(byte))?;
    let suspects = filled.saturating_sub(MAGIC.len() + 1).max(from)..=filled;
    let is_early =
        |&offset: &usize| magic.is_none_or(|magic| offset + Header::WRITTEN_LEN <= magic);
    suspects.filter(is_early).find(is_block).or(magic)
}

fn header_at(file: &[u8], offset: usize) -> Result<Header> {
    let rest = &file[offset..];
    if agrees(rest, MAGIC) {
        return Header::parse(rest);
    }
    let found = rest[..rest.len().min(MAGIC.len())].escape_ascii();
    Err(ErrorKind::BlockMagic.because(format_args!("found \"{found}\" instead of the block magic")))
}

/// Where the space of the block at `offset` ends; `None` for a streamed block.
fn end_of(file: &[u8], offset: usize, header: &Header) -> Option<usize> {
    (!header.is_streamed()).then(|| advance(file, offset + header.len(), header.allocated_size))
}

/// The offset `count` bytes on, or the end of the file.
fn advance(file: &[u8], offset: usize, count: u64) -> usize {
    offset + count.min((file.len() - offset) as u64) as usize
}

/// Whether `rest` is what may follow the last block: padding, then the index or nothing.
fn is_tail(rest: &[u8]) -> bool {
    let padding = rest.iter().take_while(|&&byte| is_padding(byte)).count();
    agrees(&rest[padding..], INDEX_HEADER)
}
