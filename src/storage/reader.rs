//! Bytes that must be asked for: a remote object, a caller's callback, or computed values.

use std::ops::Range;

use super::cache::Shelf;
use super::{Bytes, Held, Source};
use crate::Result;
use crate::sys::Buffer;

/// An offset, and the buffer to fill from there.
pub type Request<'a> = (u64, &'a mut [u8]);

/// Gives ranges of a fixed run of bytes. Any number of threads may call it at once.
pub trait RangeReader: Send + Sync {
    /// How many bytes there are.
    fn size(&self) -> u64;

    /// Fills every buffer. The requests are in bounds, in order of offset, and do not overlap.
    ///
    /// A reader for which a call is slow serves them together.
    fn read_ranges(&self, requests: &mut [Request<'_>]) -> Result<()>;

    /// Whether a call is so slow that it pays to read whole pages, keep them, and guess at what
    /// will be needed next.
    fn is_slow(&self) -> bool {
        true
    }

    /// Fails if the bytes are known to be no longer what they were. It must be cheap.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// A text that differs between versions of a remote object.
    fn version(&self) -> Option<String> {
        None
    }

    /// Opens what lies at `path` from this object's folder, or gives `None` if it has no folder.
    /// No part of `path` is `.` or `..`.
    fn beside(&self, _path: &[&str]) -> Option<Result<Source>> {
        None
    }
}

/// What a slow reader is asked for at least, and the unit in which its bytes are kept.
pub const PAGE: u64 = 16 << 10;

/// A reader, and the pages that it has given.
pub(super) struct Fetched {
    pub reader: Box<dyn RangeReader>,
    pages: Option<Shelf>,
}

impl Fetched {
    pub fn new(reader: Box<dyn RangeReader>) -> Result<Self> {
        let count = reader.size().div_ceil(PAGE) as usize;
        Ok(Self { pages: reader.is_slow().then(|| Shelf::new(count)).transpose()?, reader })
    }

    pub fn is_slow(&self) -> bool {
        self.pages.is_some()
    }

    fn page(&self, offset: u64) -> Option<Bytes> {
        self.pages.as_ref()?.get((offset / PAGE) as usize)
    }

    /// Whether `range` can be had without asking a slow reader.
    pub fn has(&self, range: Range<u64>) -> bool {
        !self.is_slow() || page_starts(&range).all(|start| self.page(start).is_some())
    }

    /// Keeps the whole pages among `bytes`, which are those from `offset` on.
    pub fn keep(&self, offset: u64, bytes: &[u8]) {
        let Some(pages) = &self.pages else { return };
        let end = offset + bytes.len() as u64;
        for start in (offset.next_multiple_of(PAGE)..end).step_by(PAGE as usize) {
            let stop = (start + PAGE).min(self.reader.size());
            if let Some(page) = bytes.get((start - offset) as usize..(stop - offset) as usize) {
                pages.put((start / PAGE) as usize, Bytes::copy_from_slice(page));
            }
        }
    }

    /// Gives `ranges`, which are in order and apart, with one call for all that is not at hand.
    /// What is fetched is kept if `keeps`.
    pub fn hold(&self, ranges: &[Range<u64>], keeps: bool) -> Result<Held> {
        let (mut parts, mut missing) = (Vec::new(), Vec::<Range<u64>>::new());
        let mut ask = |range: Range<u64>| match missing.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => missing.push(range),
        };
        if self.is_slow() {
            let mut covered = 0;
            for start in ranges.iter().flat_map(page_starts) {
                if start >= covered {
                    covered = (start + PAGE).min(self.reader.size());
                    match self.page(start) {
                        Some(page) => parts.push((start, page)),
                        None => ask(start..covered),
                    }
                }
            }
        } else {
            ranges.iter().cloned().for_each(ask);
        }
        let size = |range: &Range<u64>| (range.end - range.start) as usize;
        let mut buffer = Buffer::zeroed(missing.iter().map(size).sum())?;
        let mut rest = buffer.as_mut();
        let mut requests: Vec<_> = (missing.iter())
            .map(|range| (range.start, rest.split_off_mut(..size(range)).unwrap_or_default()))
            .collect();
        if !requests.is_empty() {
            self.reader.read_ranges(&mut requests)?;
        }
        let mut fetched = Bytes::from_owner(buffer);
        for range in &missing {
            let bytes = fetched.split_to(size(range));
            if keeps {
                self.keep(range.start, &bytes);
            }
            parts.push((range.start, bytes));
        }
        parts.sort_by_key(|&(start, _)| start);
        Ok(Held(parts))
    }

    /// Fills `out` from `offset` on. Only small reads are kept.
    pub fn read_into(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        const LARGEST_KEPT: usize = 1 << 20;
        let range = offset..offset + out.len() as u64;
        if self.is_slow() && (out.len() <= LARGEST_KEPT || self.has(range.clone())) {
            self.hold(&[range], true)?.copy(offset, out);
            return Ok(());
        }
        self.reader.read_ranges(&mut [(offset, out)])
    }
}

fn page_starts(range: &Range<u64>) -> impl Iterator<Item = u64> + use<> {
    (range.start / PAGE * PAGE..range.end).step_by(PAGE as usize)
}
