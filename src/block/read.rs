//! The decoded bytes of a block: lent where they lie, held in parts, copied out, or pinned whole.

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::decoded::Decoded;
use super::{Block, DecodeLimits, Header};
use crate::codec::Decoder;
use crate::storage::{Bytes, Charge, Held, PAGE, Source, cache_limit, merge};
use crate::sys::{Lazy, in_temporary_file};
use crate::{ErrorKind, Result, parallel};

/// The state of a block that needs more than lending its stored bytes.
pub(super) struct Reading {
    /// `None` if it is not compressed.
    decoded: Option<Decoded>,
    /// All decoded bytes, once they have an address.
    whole: Lazy<Source>,
    /// Its room in the cache, if nobody asked for it to be pinned.
    charge: Lazy<Charge>,
    has_had_first_pass: AtomicBool,
}

impl Block {
    /// Checks cheaply that the block is whole, that its compressor is known, and that the stored
    /// bytes can hold [`Block::data_size`]. Call it before allocating that much.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.direct().is_some() { Ok(()) } else { self.check_at_length() }
    }

    fn check_at_length(&self) -> Result<()> {
        if !self.try_found()?.is_direct {
            self.reading()?;
        }
        // Verifying decodes, so it cannot be part of getting ready to decode.
        if self.limits().verifies {
            self.expect_intact()?;
            if let (Reading { decoded: None, whole, .. }, stored) =
                (self.reading()?, self.stored()?)
                && stored.can_lend()
            {
                whole.get_or_make(|| Ok::<_, crate::Error>(stored.clone()))?;
            }
        }
        Ok(())
    }

    /// All decoded bytes, if they can be lent without any work.
    #[inline(always)]
    pub fn direct(&self) -> Option<&Source> {
        match self.found.get()? {
            found if found.is_direct => Some(&found.stored),
            _ => self.reading.get()?.as_ref().ok()?.whole.get(),
        }
    }

    /// All decoded bytes, which stay at this address and in memory for as long as the block lives.
    ///
    /// Those of a mapped file are lent as they lie, so a later change of the file shows in them.
    pub fn data(&self) -> Result<&[u8]> {
        self.check()?;
        let pin = || {
            let decoded = self.decoded()?;
            let whole = decoded.and_then(Decoded::cached_whole).map(Ok).unwrap_or_else(|| {
                let buffer = self.limits().buffer(self.data_size());
                let mut buffer = buffer.map_err(|error| self.locate(error))?;
                self.read_whole(buffer.as_mut()).map(|()| Bytes::from_owner(buffer))
            })?;
            decoded.inspect(|decoded| decoded.forget());
            Ok::<_, crate::Error>(whole.into())
        };
        let whole = self.direct().map_or_else(|| self.reading()?.whole.get_or_make(pin), Ok)?;
        whole.guard(0, || whole.exposed().unwrap_or_default())
    }

    /// Makes the block [`Block::direct`] if the cache has room to hold it whole for as long as it
    /// lives, and says whether it now is. A large block of a slow source stays where it is.
    pub(crate) fn pin_if_room(&self) -> Result<bool> {
        self.check()?;
        let stored = self.stored()?;
        let is_cheap = !stored.is_slow() || stored.len() <= 1 << 20;
        let charge = || is_cheap.then(|| Charge::new(self.data_size())).flatten().ok_or(());
        if self.direct().is_none() && self.reading()?.charge.get_or_make(charge).is_err() {
            return Ok(false);
        }
        self.data().map(|_| true)
    }

    /// `block` if it is [`Block::direct`], and else its data in a temporary file of `folder`.
    pub(crate) fn made_direct(block: &Arc<Self>, folder: &Path) -> Result<Arc<Self>> {
        block.check()?;
        if block.direct().is_some() {
            return Ok(block.clone());
        }
        let copy = Source::spooled(folder, |mut out| {
            block.visit(|bytes| out.write_all(bytes).map_err(in_temporary_file(folder)))
        })?;
        Ok(Self::new(copy).into())
    }

    /// As [`Block::data`], for the bytes as they are stored.
    pub fn stored_data(&self) -> Result<&[u8]> {
        let mut stored = self.stored()?;
        if !stored.can_lend() {
            let fetch = || stored.read(0..stored.len()).map(|it| Box::new(Source::from_bytes(it)));
            stored = self.fetched.get_or_make(fetch)?;
        }
        stored.guard(0, || stored.exposed().unwrap_or_default())
    }

    /// Fills `out` with the decoded bytes from `offset` on. Of a compressed block, only the parts
    /// that they need are decoded, and those are cached.
    pub fn read_into(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        const PIECE: usize = 32 << 20;
        self.check()?;
        let (size, end) = (self.data_size(), offset.saturating_add(out.len() as u64));
        if end > size {
            let cause = format_args!("bytes {offset}..{end} are not within its {size}");
            return Err(self.locate(ErrorKind::OutOfBounds.because(cause)));
        }
        if let Some(source) = self.plain()? {
            return source.read_into(offset, out);
        }
        out.chunks_mut(PIECE).zip((offset..).step_by(PIECE)).try_for_each(|(out, start)| {
            let range = start..start + out.len() as u64;
            self.hold(vec![range]).map(|held| held.copy(start, out))
        })
    }

    /// Decodes the whole block straight into `out`, which has its size, and keeps nothing.
    pub fn decode_into(&self, out: &mut [u8]) -> Result<()> {
        self.check()?;
        let (size, room) = (self.data_size(), out.len());
        if size != room as u64 {
            let cause = format_args!("a buffer of {room} bytes does not suit its {size}");
            return Err(self.locate(ErrorKind::InvalidArgument.because(cause)));
        }
        self.read_whole(out)
    }

    fn read_whole(&self, out: &mut [u8]) -> Result<()> {
        const PIECE: usize = 4 << 20;
        match (self.plain()?, self.decoded()?) {
            (Some(source), _) if source.can_lend() => {
                let pieces = out.chunks_mut(PIECE).enumerate();
                parallel::for_each(pieces, |(n, out)| source.read_into((n * PIECE) as u64, out))
            }
            (None, Some(decoded)) => decoded.decoder.decode_into(out).map_err(|e| self.locate(e)),
            _ => self.stored()?.read_into(0, out),
        }
    }

    /// Copies `range` straight to `out` if that is better than holding it first, and says so.
    pub(crate) fn read_past_cache(&self, range: Range<u64>, out: &mut [u8]) -> Result<bool> {
        let reading = self.reading()?;
        let Some(decoded) = &reading.decoded else {
            return self.stored()?.read_into(range.start, out).map(|()| true);
        };
        // A block that is read a second time is worth keeping, if it fits.
        let is_first = || decoded.is_untouched() && !reading.has_had_first_pass.swap(true, Relaxed);
        let size = self.data_size();
        if range.end - range.start < size || size <= cache_limit() / 2 && !is_first() {
            return Ok(false);
        }
        self.read_whole(out).map(|()| true)
    }

    /// Passes all decoded bytes to `visit`, in order, in memory that does not grow with the block.
    ///
    /// Damage may show only at the end, so an error voids all that was passed on.
    pub fn visit(&self, visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.check()?;
        self.visit_unverified(visit)
    }

    pub(super) fn visit_unverified(
        &self,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let (None, Some(decoded)) = (self.direct(), self.decoded()?) else {
            return self.direct().map_or_else(|| self.stored(), Ok)?.visit(visit);
        };
        let mut is_ours = true;
        let outcome = decoded.decoder.visit(|bytes| visit(bytes).inspect_err(|_| is_ours = false));
        outcome.map_err(|error| if is_ours { self.locate(error) } else { error })
    }

    /// The decoded size of the first chunk, if the block is made of independent chunks.
    pub fn chunk_size(&self) -> Option<usize> {
        self.decoded().ok()??.decoder.chunk_sizes()?.next()
    }

    /// How many decoded bytes come along with any one, in a block that is not [`Block::direct`].
    pub(crate) fn grain(&self) -> Result<u64> {
        const SYSTEM_CALL: u64 = 4 << 10;
        let part = self.decoded()?.map(|decoded| decoded.part_size(self.limits())).transpose();
        let part = part.map_err(|error| self.locate(error))?.flatten();
        Ok(part.unwrap_or(if self.stored()?.is_slow() { PAGE } else { SYSTEM_CALL }))
    }

    /// Lends the decoded bytes of `range`, if they lie in one cached part.
    #[inline]
    pub(crate) fn with_cached<T>(
        &self,
        range: Range<u64>,
        work: impl FnOnce(&[u8]) -> T,
    ) -> Option<T> {
        let decoded = self.reading.get()?.as_ref().ok()?.decoded.as_ref()?;
        self.found.get()?.stored.guard(0, || ()).ok()?;
        decoded.with_cached(range, work)
    }

    /// The decoded bytes of `ranges`, in a checked block that is not [`Block::direct`].
    pub(crate) fn hold(&self, mut ranges: Vec<Range<u64>>) -> Result<Held> {
        const LARGEST_KEPT: u64 = 8 << 20;
        merge(&mut ranges);
        let stored = self.stored()?;
        stored.guard(0, || ())?;
        match self.decoded()? {
            Some(decoded) => decoded.hold(ranges, self.limits()).map_err(|e| self.locate(e)),
            None => {
                let size: u64 = ranges.iter().map(|range| range.end - range.start).sum();
                stored.hold(ranges, size <= LARGEST_KEPT)
            }
        }
    }

    /// Brings the decoded bytes of `ranges` into the cache.
    pub(crate) fn prefetch(&self, ranges: Vec<Range<u64>>) -> Result<()> {
        self.check()?;
        match self.plain()? {
            Some(source) => source.prefetch(ranges),
            None => self.hold(ranges).map(drop),
        }
    }

    /// Takes `range` of the decoded bytes out of resident memory, if they are mapped.
    pub(crate) fn evict(&self, range: Range<usize>) {
        self.direct().inspect(|it| it.slice(range.start as u64..range.end as u64).evict());
    }

    /// The decoded bytes, unless they still have to be decoded.
    fn plain(&self) -> Result<Option<&Source>> {
        match self.direct() {
            None if self.decoded()?.is_none() => self.stored().map(Some),
            direct => Ok(direct),
        }
    }

    fn decoded(&self) -> Result<Option<&Decoded>> {
        if self.try_found()?.is_direct { Ok(None) } else { Ok(self.reading()?.decoded.as_ref()) }
    }

    /// That state, or what is wrong with the block.
    fn reading(&self) -> Result<&Reading> {
        let open = || {
            let (stored, codec) = (self.stored()?, self.codec()?);
            let Header { used_size, data_size, .. } = *self.header();
            let decoded = match codec {
                Some(_) if self.is_streamed() => {
                    Err(ErrorKind::BlockHeader.because("a streamed block cannot be compressed"))
                }
                Some(codec) => {
                    Decoder::new(codec, stored.clone(), data_size, || self.limits().folder())
                        .map(|decoder| Some(Decoded::new(decoder, data_size)))
                }
                None if self.is_streamed() || used_size == data_size => Ok(None),
                None => Err(ErrorKind::BlockHeader.because(format_args!(
                    "it is not compressed, but uses {used_size} bytes for {data_size} of data"
                ))),
            };
            let decoded = decoded.map_err(|error| self.locate(error))?;
            let (whole, charge, has_had_first_pass) = Default::default();
            Ok(Box::new(Reading { decoded, whole, charge, has_had_first_pass }))
        };
        self.reading.settle(open).map(Box::as_ref)
    }

    pub(super) fn limits(&self) -> &DecodeLimits {
        static DEFAULT: DecodeLimits =
            DecodeLimits { max_memory: None, temp_dir: None, verifies: false };
        static VERIFYING: DecodeLimits =
            DecodeLimits { max_memory: None, temp_dir: None, verifies: true };
        let own = if self.verifies { &VERIFYING } else { &DEFAULT };
        self.origin.as_ref().map_or(own, |origin| &origin.file.limits)
    }
}
