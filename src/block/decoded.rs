//! The decoded bytes of a compressed block, made in parts as they are asked for and then cached.
//!
//! No part is given out before the compressor's own check over it has passed. A stream is checked
//! at its end, so it is first decoded whole: zlib leaves places to restart from, and the others
//! leave their output, in the cache or in a temporary file.

use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::codec::{Decoder, Restart};
use crate::storage::{Bytes, Held, Shelf, Source, cache_limit};
use crate::sys::{self, Buffer, Lazy};
use crate::{Result, parallel};

/// A stream up to this size is always one part.
const SMALL_STREAM: u64 = 2 << 20;

/// How the blocks of a file are read.
#[derive(Clone, Debug, Default)]
pub struct DecodeLimits {
    /// A block that decodes to more bytes than this is never held in memory whole, but in an
    /// unlinked temporary file.
    pub max_memory: Option<u64>,
    /// The folder of that file; else `ASDF_TMPDIR`, else `TMPDIR`, else the system's.
    pub temp_dir: Option<PathBuf>,
    /// Whether the first read of each block checks its checksum, and all reads fail if it is wrong.
    pub verifies: bool,
}

impl DecodeLimits {
    /// The folder for temporary files.
    pub fn folder(&self) -> PathBuf {
        self.temp_dir.clone().unwrap_or_else(Source::spool_folder)
    }

    /// Room for all `size` bytes of a block.
    pub(super) fn buffer(&self, size: u64) -> Result<Buffer> {
        match self.max_memory {
            Some(most) if size > most => Buffer::on_disk(size as usize, &self.folder()),
            _ => Buffer::zeroed(size as usize),
        }
    }
}

pub(super) struct Decoded {
    pub decoder: Decoder,
    size: u64,
    parts: Lazy<Result<Parts>>,
    spilled: Lazy<Result<Source>>,
    has_made_a_part: AtomicBool,
}

struct Parts {
    /// Where each ends in the decoded bytes.
    ends: Vec<u64>,
    shelf: Shelf,
    /// Where each starts in a zlib stream.
    restarts: Option<Vec<Restart>>,
}

impl Parts {
    #[inline]
    fn index(&self, offset: u64) -> usize {
        self.ends.partition_point(|&end| end <= offset)
    }

    #[inline]
    fn range(&self, index: usize) -> Range<u64> {
        index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]
    }
}

/// Where the parts are to be had.
enum Place<'a> {
    Cache(&'a Parts),
    File(&'a Source),
}

impl Decoded {
    pub fn new(decoder: Decoder, size: u64) -> Self {
        let (parts, spilled) = Default::default();
        Self { decoder, size, parts, spilled, has_made_a_part: false.into() }
    }

    pub fn is_untouched(&self) -> bool {
        self.parts.get().is_none()
    }

    /// Lends the bytes of `range`, if they are in one part and that is in the cache.
    #[inline]
    pub fn with_cached<T>(&self, range: Range<u64>, work: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let parts = self.parts.get()?.as_ref().ok()?;
        let index = Some(parts.index(range.start))
            .filter(|&index| parts.ends.get(index).is_some_and(|&end| range.end <= end))?;
        let start = parts.range(index).start;
        let within = (range.start - start) as usize..(range.end - start) as usize;
        parts.shelf.with(index, |part| work(&part[within]))
    }

    /// All bytes, if they are one part and that is in the cache.
    pub fn cached_whole(&self) -> Option<Bytes> {
        self.parts.get()?.as_ref().ok().filter(|parts| parts.ends.len() == 1)?.shelf.get(0)
    }

    /// Drops the cached parts, once all bytes are to be had elsewhere.
    pub fn forget(&self) {
        self.parts.get().into_iter().flatten().for_each(|parts| parts.shelf.clear());
    }

    /// The usual size of a part; `None` if any range can be had on its own.
    pub fn part_size(&self, limits: &DecodeLimits) -> Result<Option<u64>> {
        Ok(match self.place(limits)? {
            Place::Cache(parts) => parts.ends.first().copied(),
            Place::File(_) => None,
        })
    }

    /// The parts that `ranges` touch. Those are in bounds, in order and apart.
    pub fn hold(&self, ranges: Vec<Range<u64>>, limits: &DecodeLimits) -> Result<Held> {
        let parts = match self.place(limits)? {
            Place::Cache(parts) => parts,
            Place::File(source) => return source.hold(ranges, false),
        };
        let touched = |range: &Range<u64>| parts.index(range.start)..=parts.index(range.end - 1);
        let mut indices: Vec<_> = ranges.iter().flat_map(touched).collect();
        indices.dedup();
        let mut held: Vec<_> = indices.iter().map(|&index| parts.shelf.get(index)).collect();
        let missing: Vec<_> =
            indices.iter().copied().zip(&mut held).filter(|(_, it)| it.is_none()).collect();
        let fetched = self.decoder.fetch(missing.iter().map(|&(index, _)| index))?;
        self.decoder.for_chunks(missing.into_iter(), |(index, slot)| {
            *slot = Some(parts.shelf.get_or_make(index, || self.make(parts, index, &fetched))?);
            self.has_made_a_part.store(true, Relaxed);
            Ok(())
        })?;
        let starts = indices.iter().map(|&index| parts.range(index).start);
        Ok(Held(starts.zip(held.into_iter().flatten()).collect()))
    }

    fn make(&self, parts: &Parts, index: usize, fetched: &Held) -> Result<Bytes> {
        let Range { start, end } = parts.range(index);
        if let Some(restarts) = &parts.restarts {
            return self.decoder.resume(&restarts[index], (end - start) as usize);
        }
        let mut buffer = Buffer::zeroed((end - start) as usize)?;
        if self.decoder.chunk_sizes().is_some() {
            self.decoder.decode_chunk(index, fetched, buffer.as_mut())?;
            self.decoder.evict_chunk(index);
        } else {
            self.decoder.decode_into(buffer.as_mut())?;
        }
        Ok(Bytes::from_owner(buffer))
    }

    fn place(&self, limits: &DecodeLimits) -> Result<Place<'_>> {
        let parts = self.parts.settle(|| self.cut())?;
        let is_whole = parts.restarts.is_none() && self.decoder.chunk_sizes().is_none();
        let room = (cache_limit() / 2).max(SMALL_STREAM).min(limits.max_memory.unwrap_or(u64::MAX));
        // A large stream that the cache has dropped once would be decoded again and again.
        let was_dropped = || {
            self.size > SMALL_STREAM
                && self.has_made_a_part.load(Relaxed)
                && parts.shelf.get(0).is_none()
        };
        if self.spilled.get().is_some() || is_whole && (self.size > room || was_dropped()) {
            return self.spilled.settle(|| self.spill(limits)).map(Place::File);
        }
        Ok(Place::Cache(parts))
    }

    fn cut(&self) -> Result<Parts> {
        // A restart takes about 50 kB, and a later read decodes up to a step.
        let step = (self.size / 256).next_power_of_two().clamp(SMALL_STREAM, 32 << 20);
        let restarts =
            if self.size > SMALL_STREAM { self.decoder.restarts(step as usize)? } else { None };
        let ends: Vec<u64> = match (self.decoder.chunk_sizes(), &restarts) {
            (Some(sizes), _) => {
                let add = |end: &mut u64, size| Some(*end + size as u64).inspect(|new| *end = *new);
                sizes.scan(0, add).collect()
            }
            (_, Some(all)) => (1..=all.len() as u64).map(|n| (n * step).min(self.size)).collect(),
            _ => vec![self.size],
        };
        Ok(Parts { shelf: Shelf::new(ends.len())?, ends, restarts })
    }

    fn spill(&self, limits: &DecodeLimits) -> Result<Source> {
        let folder = limits.folder();
        let mut file = sys::temporary_file(&folder)?;
        parallel::at_most(8, || {
            let write =
                |bytes: &[u8]| file.write_all(bytes).map_err(sys::in_temporary_file(&folder));
            self.decoder.visit(write)
        })?;
        Source::unmapped(file)
    }
}
