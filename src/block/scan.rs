//! Finds the blocks of a file by walking from header to header.

use memchr::memmem;

use super::directory::Shared;
use super::{Found, Header, INDEX_HEADER, MAGIC, at_block};
use crate::framing::{agrees, is_padding};
use crate::storage::{PAGE, Source, Witness};
use crate::{Error, ErrorKind, Result};

const HEADER: u64 = Header::WRITTEN_LEN as u64;

/// The blocks that a walk has found, and why it stopped early.
pub(super) struct Walk {
    pub found: Vec<Found>,
    pub damage: Option<Error>,
}

impl Walk {
    /// Finds up to `most` blocks. It fails only if the source cannot be read.
    pub fn over(shared: &Shared, most: usize) -> Result<Self> {
        let file = &shared.source;
        let mut walk = Self { found: Vec::new(), damage: None };
        let first = first_block(file, shared.from.min(file.len()))?;
        let mut next = first.map(|offset| Peek::at(file, offset)).transpose()?;
        let mut fetcher = HeaderFetcher { shared, has_asked_all: false };
        while let Some(bytes @ Peek { offset, .. }) = next {
            let header = match bytes.header() {
                Ok(header) => header,
                Err(error) => {
                    walk.damage = Some(at_block(error, walk.found.len(), offset));
                    break;
                }
            };
            walk.found.push(found(shared, offset, header, &bytes));
            let end = (offset + header.len() as u64).saturating_add(header.allocated_size);
            if header.is_streamed() || walk.found.len() == most || end >= file.len() {
                break;
            }
            fetcher.fetch(offset, end, most - walk.found.len())?;
            let bytes = Peek::at(file, end)?;
            next = (!is_tail(file, &bytes)?).then_some(bytes);
        }
        Ok(walk)
    }
}

fn found(shared: &Shared, offset: u64, header: Header, bytes: &Peek) -> Found {
    let (file, start) = (&shared.source, offset + header.len() as u64);
    // The last allocation may run past the end of the file, by any amount.
    let (used, padding) = match header.is_streamed() {
        true => (u64::MAX, 0),
        false => (header.used_size, (header.allocated_size - header.used_size).min(file.len())),
    };
    // The checksum; or the sizes; or, as an append changes those of a streamed block, its flags.
    let is_digest = header.has_checksum() && !header.is_streamed();
    let skipped = if is_digest {
        38
    } else if header.is_streamed() {
        0
    } else {
        22
    };
    let bytes = *bytes.bytes[skipped..].first_chunk().expect("it lies within the header");
    let witness = Witness { offset: offset + skipped as u64, bytes, is_digest };
    let stored = file.watched_slice(start..start.saturating_add(used), witness);
    let found = Found::new(header, stored);
    let is_direct = found.is_direct && !shared.limits.verifies;
    Found { padding, offset: Some(offset), is_direct, ..found }
}

/// The bytes that would be a header at some offset.
struct Peek {
    offset: u64,
    bytes: [u8; Header::WRITTEN_LEN],
    /// How many the file has from there on.
    available: u64,
}

impl Peek {
    fn at(file: &Source, offset: u64) -> Result<Self> {
        let (mut bytes, available) = ([0; Header::WRITTEN_LEN], file.len() - offset);
        file.read_into(offset, &mut bytes[..available.min(HEADER) as usize])?;
        Ok(Self { offset, bytes, available })
    }

    fn present(&self) -> &[u8] {
        &self.bytes[..self.available.min(HEADER) as usize]
    }

    fn header(&self) -> Result<Header> {
        let bytes = self.present();
        if agrees(bytes, MAGIC) {
            return Header::parse(bytes, self.available);
        }
        let found = bytes[..bytes.len().min(MAGIC.len())].escape_ascii();
        let cause = format_args!("found \"{found}\" instead of the block magic");
        Err(ErrorKind::BlockMagic.because(cause))
    }
}

/// Asks for headers before the walk reaches them. Otherwise each would wait for the one before,
/// and a page fault would bring hundreds of kilobytes with it.
struct HeaderFetcher<'a> {
    shared: &'a Shared,
    has_asked_all: bool,
}

impl HeaderFetcher<'_> {
    const FAR: u64 = 1 << 20;
    /// How many headers a slow source is asked for at a time.
    const BATCH: usize = 256;

    /// Gets ready for the walk to go from `last` to `next`, and over at most `count` headers.
    fn fetch(&mut self, last: u64, next: u64, count: usize) -> Result<()> {
        let file = &self.shared.source;
        let header = |offset: u64| offset..offset.saturating_add(HEADER);
        let is_near =
            if file.is_slow() { file.is_at_hand(header(next)) } else { next - last < Self::FAR };
        if is_near {
            return Ok(());
        }
        let listed = self.shared.listed()?;
        let Ok(place) = listed.binary_search(&next) else {
            let is_dense = next - last < 4 * PAGE;
            return file.prefetch(Some(if is_dense {
                next..next + Self::FAR
            } else {
                header(next)
            }));
        };
        let count = match file.is_slow() {
            true => count.min(Self::BATCH),
            false if std::mem::replace(&mut self.has_asked_all, true) => 0,
            false => count,
        };
        file.prefetch(listed[place..].iter().take(count).copied().map(header))
    }
}

/// The first place from `from` on at which `find` succeeds, which looks at a few bytes at most.
fn search(
    file: &Source,
    mut from: u64,
    find: impl Fn(&[u8]) -> Option<usize>,
) -> Result<Option<u64>> {
    let mut step = 256;
    while from < file.len() {
        let window = file.slice(from..from + step + MAGIC.len() as u64);
        if let Some(at) = window.with_bytes(|bytes| Ok(find(bytes)))? {
            return Ok(Some(from + at as u64));
        }
        (from, step) = (from + step, (16 * step).min(file.piece_size()));
    }
    Ok(None)
}

fn after_padding(file: &Source, from: u64) -> Result<Option<u64>> {
    search(file, from, |bytes| bytes.iter().position(|&byte| !is_padding(byte)))
}

/// Where the first block starts, or should. Anything but the magic may stand before it.
fn first_block(file: &Source, from: u64) -> Result<Option<u64>> {
    let Some(filled) = after_padding(file, from)? else { return Ok(None) };
    let magic = search(file, filled, |bytes| memmem::find(bytes, MAGIC))?;
    // Taking a block with a damaged magic for a gap would give later blocks the wrong numbers.
    // The first byte that is not padding is in the magic, or at the latest in the header size.
    for offset in filled.saturating_sub(MAGIC.len() as u64 + 1).max(from)..=filled {
        if magic.is_none_or(|magic| offset + HEADER <= magic) && is_block(file, offset)? {
            return Ok(Some(offset));
        }
    }
    Ok(magic)
}

/// Whether all but the magic says that a block starts at `offset`.
fn is_block(file: &Source, offset: u64) -> Result<bool> {
    let bytes = Peek::at(file, offset)?;
    let Ok(header) = Header::parse(bytes.present(), bytes.available) else {
        return Ok(MAGIC.starts_with(bytes.present()));
    };
    let end = (offset + header.len() as u64).saturating_add(header.allocated_size);
    let goes_on =
        |rest: Peek| agrees(rest.present(), MAGIC) || agrees(rest.present(), INDEX_HEADER);
    Ok(end <= file.len() && goes_on(Peek::at(file, end)?))
}

/// Whether `next` is what may follow the last block: padding, then the index or nothing.
fn is_tail(file: &Source, next: &Peek) -> Result<bool> {
    if !next.present().first().is_some_and(|&byte| is_padding(byte)) {
        return Ok(agrees(next.present(), INDEX_HEADER));
    }
    let filled = after_padding(file, next.offset)?.unwrap_or(file.len());
    Ok(agrees(Peek::at(file, filled)?.present(), INDEX_HEADER))
}
