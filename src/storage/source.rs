//! A range of bytes, wherever they are. Every read of a file goes through here, and only here is
//! it checked that the bytes are still there and still the same.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fmt, fs};

use super::local::{Mapped, changed};
use super::reader::Fetched;
use super::{Bytes, Held, Revision, merge};
use crate::sys::{self, Buffer};
use crate::{Error, ErrorKind, Result, interrupt};

/// Bytes in memory, in a file, or behind a [`super::RangeReader`]. Clones and slices share them.
///
/// ```
/// use asdf::storage::Source;
///
/// let source = Source::from_bytes(b"header data".to_vec().into()).slice(7..11);
/// assert_eq!(source.read(0..source.len())?, "data");
/// # Ok::<(), asdf::Error>(())
/// ```
#[derive(Clone)]
pub struct Source {
    store: Arc<Store>,
    start: u64,
    len: u64,
    witness: Witness,
}

/// Bytes of a mapped file that are likely to change when a source's own do.
#[derive(Clone, Copy)]
pub(crate) struct Witness {
    pub offset: u64,
    pub bytes: [u8; 16],
    /// Whether they are a checksum, so that no other data would stand behind them.
    pub is_digest: bool,
}

impl Witness {
    const NONE: Self = Self { offset: u64::MAX, bytes: [0; 16], is_digest: false };

    #[inline(always)]
    fn stands_in(&self, mapped: &Mapped) -> bool {
        let rest = mapped.mapping.bytes().get(self.offset as usize..);
        rest.and_then(<[u8]>::first_chunk).is_none_or(|now| *now == self.bytes)
    }
}

pub(super) struct Store {
    pub medium: Medium,
    pub tenure: Tenure,
    pub is_revoked: AtomicBool,
    /// The regular file that the bytes are from, as it was then.
    pub revision: Option<Revision>,
    pub path: Option<PathBuf>,
}

pub(super) enum Medium {
    Memory(Bytes),
    Mapped(Box<Mapped>),
    Fetched(Fetched),
}

/// For how long bytes can be counted on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tenure {
    /// As long as the source.
    Owned,
    /// Until [`Source::revoke`], which their file calls when it is dropped.
    Lent,
    /// As long as their array, or a file that it is set in.
    Borrowed,
}

impl Store {
    pub fn new(medium: Medium) -> Self {
        Self { medium, tenure: Tenure::Owned, is_revoked: false.into(), revision: None, path: None }
    }

    #[inline(always)]
    fn bytes(&self) -> Option<&[u8]> {
        match &self.medium {
            Medium::Memory(bytes) => Some(bytes),
            Medium::Mapped(mapped) => Some(mapped.mapping.bytes()),
            Medium::Fetched(_) => None,
        }
    }
}

impl From<Store> for Source {
    fn from(store: Store) -> Self {
        let len = match &store.medium {
            Medium::Fetched(fetched) => fetched.reader.size(),
            _ => store.bytes().map_or(0, <[u8]>::len) as u64,
        };
        Self { store: store.into(), start: 0, len, witness: Witness::NONE }
    }
}

impl From<Bytes> for Source {
    fn from(bytes: Bytes) -> Self {
        Self::from_bytes(bytes)
    }
}

impl From<Vec<u8>> for Source {
    fn from(bytes: Vec<u8>) -> Self {
        Self::from_bytes(bytes.into())
    }
}

impl Default for Source {
    fn default() -> Self {
        Self::from_bytes(Bytes::new())
    }
}

/// After a read of this many bytes, the system is asked whether the file was written meanwhile.
const WORTH_ASKING: u64 = 1 << 20;

#[cold]
fn revoked() -> Error {
    let cause = "the memory or stream that the data was read from has been closed or overwritten";
    ErrorKind::InvalidArgument.because(cause)
}

impl Source {
    /// The number of bytes.
    #[inline(always)]
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// As much of `range` as there is.
    #[must_use]
    pub fn slice(&self, range: Range<u64>) -> Self {
        let end = range.end.min(self.len);
        let start = range.start.min(end);
        Self { store: self.store.clone(), start: self.start + start, len: end - start, ..*self }
    }

    /// As [`Source::slice`], whose reads fail once `witness` no longer stands. A block's header
    /// shows a rewrite at once, while the system is asked only now and then.
    pub(crate) fn watched_slice(&self, range: Range<u64>, witness: Witness) -> Self {
        let witness = Witness { offset: self.start + witness.offset, ..witness };
        Self { witness, ..self.slice(range) }
    }

    /// Whether the bytes have an address, so that [`Source::with_bytes`] copies nothing.
    #[inline(always)]
    pub fn can_lend(&self) -> bool {
        !matches!(self.store.medium, Medium::Fetched(_))
    }

    /// Whether each request takes long, so that requests are best made together.
    pub fn is_slow(&self) -> bool {
        matches!(&self.store.medium, Medium::Fetched(fetched) if fetched.is_slow())
    }

    /// The bytes where they lie, for a caller who answers for what becomes of them. Reading them
    /// outside [`Source::guard`] may crash if the file is cut short.
    #[inline(always)]
    pub(crate) fn exposed(&self) -> Option<&[u8]> {
        self.store.bytes()?.get(self.start as usize..(self.start + self.len) as usize)
    }

    /// As [`Source::exposed`], with a share in them.
    pub(crate) fn shared(&self) -> Option<Bytes> {
        struct Owner(Source);
        impl AsRef<[u8]> for Owner {
            fn as_ref(&self) -> &[u8] {
                self.0.exposed().unwrap_or_default()
            }
        }
        self.can_lend().then(|| Bytes::from_owner(Owner(self.clone())))
    }

    /// Runs `work`, which reads about `size` of these bytes where they lie. Fails instead of
    /// crashing or giving its result if they have been taken back, have changed or are unreadable.
    #[inline(always)]
    pub(crate) fn guard<T>(&self, size: u64, work: impl FnOnce() -> T) -> Result<T> {
        self.check_before()?;
        let Medium::Mapped(mapped) = &self.store.medium else { return Ok(work()) };
        sys::guarded(
            &[&mapped.mapping],
            #[inline(always)]
            || {
                let outcome = work();
                self.check_after(mapped, size).map(|()| outcome)
            },
        )
    }

    /// Begins a guard whose work is not ours to call. It lasts on this thread until the next call
    /// of this, which may name no sources; [`Source::guard`] then says whether the work stands.
    #[inline]
    pub(crate) fn guard_until_told(sources: [Option<&Self>; 2]) {
        sys::guard_until_told(sources.map(|source| Some(&source?.mapped()?.mapping)));
    }

    /// As [`Source::guard`], for work on all of several sources.
    pub(crate) fn guard_all<T>(sources: &[&Self], work: impl FnOnce() -> T) -> Result<T> {
        sources.iter().try_for_each(|source| source.check_before())?;
        let mapped = || sources.iter().filter_map(|source| Some((source, source.mapped()?)));
        let mut mappings: Vec<_> = mapped().map(|(_, mapped)| &*mapped.mapping).collect();
        mappings.dedup_by(|a, b| std::ptr::eq(*a, *b));
        sys::guarded(&mappings, || {
            let outcome = work();
            mapped().try_for_each(|(source, mapped)| source.check_after(mapped, source.len))?;
            Ok(outcome)
        })
    }

    #[inline(always)]
    fn check_before(&self) -> Result<()> {
        match &self.store.medium {
            _ if self.store.is_revoked.load(Relaxed) => Err(revoked()),
            Medium::Memory(_) => Ok(()),
            Medium::Mapped(mapped) => {
                mapped.poll();
                if mapped.is_spoilt() { Err(mapped.failure()) } else { Ok(()) }
            }
            Medium::Fetched(fetched) => fetched.reader.check(),
        }
    }

    #[inline(always)]
    fn check_after(&self, mapped: &Mapped, size: u64) -> Result<()> {
        if size >= WORTH_ASKING {
            mapped.ask();
        }
        if self.is_unchanged(mapped) { Ok(()) } else { Err(mapped.failure()) }
    }

    #[inline(always)]
    fn is_unchanged(&self, mapped: &Mapped) -> bool {
        let is_same = self.witness.stands_in(mapped) && mapped.has_its_tail();
        // A fault in the line above must be seen below.
        std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
        is_same && !mapped.is_spoilt()
    }

    /// The `T` at `offset`, if it has an address and nothing is wrong. Even the clock would cost
    /// as much as the read, so behind a checksum it is looked at only once in 256 calls.
    #[inline(always)]
    pub(crate) fn peek<T: bytemuck::Pod>(&self, offset: usize) -> Option<T> {
        let start = self.start as usize + offset;
        let load = |bytes: &[u8]| {
            bytes.get(start..start.wrapping_add(size_of::<T>())).map(bytemuck::pod_read_unaligned)
        };
        match &self.store.medium {
            _ if self.store.is_revoked.load(Relaxed) => None,
            Medium::Mapped(mapped) => sys::guarded_and_counted(
                &[&mapped.mapping],
                #[inline(always)]
                |count| {
                    if count % 256 == 0 || !self.witness.is_digest {
                        mapped.poll_apart();
                    }
                    load(mapped.mapping.bytes()).filter(|_| self.is_unchanged(mapped))
                },
            ),
            Medium::Memory(bytes) => load(bytes),
            Medium::Fetched(_) => None,
        }
    }

    /// Fails if a read would: the bytes have been taken back, or their file was written in place.
    /// A file that was replaced, deleted or appended to has not changed.
    pub fn check(&self) -> Result<()> {
        self.mapped().inspect(|mapped| mapped.ask());
        self.guard(0, || ())
    }

    /// Lends all bytes to `work`, after fetching them if they have no address.
    pub fn with_bytes<T>(&self, work: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        if self.can_lend() {
            self.guard(self.len, || work(self.exposed().unwrap_or_default()))?
        } else {
            work(&self.read(0..self.len)?)
        }
    }

    /// Fills `out` with the bytes from `offset` on.
    pub fn read_into(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let size = out.len() as u64;
        self.expect(offset..offset.saturating_add(size))?;
        self.guard(size, || match (&self.store.medium, self.exposed()) {
            (Medium::Fetched(fetched), _) if size > 0 => {
                fetched.read_into(self.start + offset, out)
            }
            (_, bytes) => {
                bytes.inspect(|bytes| out.copy_from_slice(&bytes[offset as usize..][..out.len()]));
                Ok(())
            }
        })?
    }

    /// A copy of `range`.
    pub fn read(&self, range: Range<u64>) -> Result<Bytes> {
        self.expect(range.clone())?;
        let mut buffer = Buffer::zeroed((range.end - range.start) as usize)?;
        self.read_into(range.start, buffer.as_mut())?;
        Ok(Bytes::from_owner(buffer))
    }

    fn expect(&self, range: Range<u64>) -> Result<()> {
        if range.start <= range.end && range.end <= self.len {
            return Ok(());
        }
        let cause = format_args!("bytes {range:?} are not among the {} that there are", self.len);
        Err(ErrorKind::Truncated.because(cause))
    }

    /// How many bytes a pass over all of them takes at a time.
    pub(crate) fn piece_size(&self) -> u64 {
        if self.is_slow() { 32 << 20 } else { 4 << 20 }
    }

    /// Passes all bytes to `visit`, in order, in memory that does not grow with them. If the file
    /// changes meanwhile, the last piece may be wrong: the error then voids it.
    pub fn visit(&self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let step = self.piece_size();
        (0..self.len).step_by(step as usize).try_for_each(|start| {
            interrupt::check()?;
            let piece = self.slice(start..start + step);
            piece.mapped().and(piece.exposed()).inspect(|bytes| sys::map_ahead(bytes));
            piece.with_bytes(&mut visit)?;
            if self.len > step {
                piece.evict();
            }
            Ok(())
        })
    }

    /// The bytes of `ranges`, fetched together. Those that have an address are not copied, and
    /// must be read under [`Source::guard`]. With `keeps`, fetched ones go to the cache too.
    pub(crate) fn hold(&self, mut ranges: Vec<Range<u64>>, keeps: bool) -> Result<Held> {
        self.check_before()?;
        let Medium::Fetched(fetched) = &self.store.medium else {
            return Ok(Held(self.shared().map(|bytes| (0, bytes)).into_iter().collect()));
        };
        let within = |offset: u64| self.start + offset.min(self.len);
        ranges.iter_mut().for_each(|range| *range = within(range.start)..within(range.end));
        merge(&mut ranges);
        let mut held = fetched.hold(&ranges, keeps)?;
        for (start, part) in &mut held.0 {
            *part = part.slice(self.start.saturating_sub(*start) as usize..);
            *start = start.saturating_sub(self.start);
        }
        Ok(held)
    }

    /// Says that `ranges` will be read soon. A slow reader is asked for them in one call.
    pub fn prefetch(&self, ranges: impl IntoIterator<Item = Range<u64>>) -> Result<()> {
        if self.is_slow() {
            self.hold(ranges.into_iter().collect(), true)?;
        } else if self.mapped().is_some() {
            ranges.into_iter().for_each(|range| {
                self.slice(range).exposed().inspect(|bytes| sys::will_need(bytes));
            });
        }
        Ok(())
    }

    /// Whether reading `range` would not wait for a slow reader.
    pub(crate) fn is_at_hand(&self, range: Range<u64>) -> bool {
        let Self { start, len, .. } = self.slice(range);
        !matches!(&self.store.medium, Medium::Fetched(it) if !it.has(start..start + len))
    }

    /// Hands over bytes from `offset` on that a slow reader has already got. Only whole pages of
    /// [`super::PAGE`] bytes are kept, and the last one.
    pub fn preload(&self, offset: u64, bytes: &[u8]) {
        if let Medium::Fetched(fetched) = &self.store.medium {
            fetched.keep(self.start + offset, bytes);
        }
    }

    /// Takes the bytes out of resident memory, if they are mapped. They stay valid.
    pub fn evict(&self) {
        let range = self.start as usize..(self.start + self.len) as usize;
        self.mapped().inspect(|mapped| mapped.mapping.evict(range));
    }

    #[inline(always)]
    fn mapped(&self) -> Option<&Mapped> {
        if let Medium::Mapped(mapped) = &self.store.medium { Some(mapped) } else { None }
    }

    /// Where the file lies, if that is known. Its external blocks are looked for there.
    pub fn path(&self) -> Option<&Path> {
        self.store.path.as_deref()
    }

    /// What gives the bytes, if they have no address.
    pub(crate) fn reader(&self) -> Option<&dyn super::RangeReader> {
        if let Medium::Fetched(it) = &self.store.medium { Some(&*it.reader) } else { None }
    }

    /// Whether the bytes are from the file that `metadata` describes.
    pub fn is_from(&self, metadata: &fs::Metadata) -> bool {
        self.store.revision.is_some_and(|revision| revision.is_of(metadata))
    }

    /// The version of the file that was opened.
    pub(crate) fn revision(&self) -> Option<Revision> {
        self.store.revision
    }

    /// The mapped file, opened again with `flags`, and the offset of these bytes in it. Call
    /// [`Source::check`] after reading from it.
    pub(crate) fn local_file(&self, flags: i32) -> Option<(fs::File, u64)> {
        let mapped = self.mapped()?;
        Some((mapped.reopen(flags)?, mapped.offset + self.start))
    }

    /// Fails if these bytes are only a part of `target`, whose other parts a save would lose.
    pub(crate) fn expect_whole_of(&self, target: &fs::Metadata) -> Result<()> {
        if self.start == 0 || !self.is_from(target) {
            return Ok(());
        }
        Err(ErrorKind::InvalidArgument.because(
            "an ASDF file cannot replace the FITS file that it is read from; save it to another \
             path, or edit it between `asdf from-fits` and `asdf to-fits`",
        ))
    }

    /// Gets ready for `target` to be written in place, in case these bytes are from it.
    pub fn release(&self, target: &fs::Metadata) -> Result<()> {
        match &self.store.medium {
            Medium::Mapped(mapped) => mapped.release(target),
            Medium::Fetched(_) if self.is_from(target) => {
                Err(changed().at("it cannot be written in place here; write to it by path instead"))
            }
            _ => Ok(()),
        }
    }

    /// Whether the bytes take memory that no file backs and no caller has lent.
    pub(crate) fn is_own_memory(&self) -> bool {
        matches!(self.store.medium, Medium::Memory(_)) && self.tenure() == Tenure::Owned
    }

    pub(crate) fn tenure(&self) -> Tenure {
        self.store.tenure
    }

    /// Gives lent bytes back: every read of them fails from now on.
    pub(crate) fn revoke(&self) {
        self.store.is_revoked.store(self.store.tenure == Tenure::Lent, Relaxed);
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut source = f.debug_struct("Source");
        source.field("start", &self.start).field("len", &self.len).finish_non_exhaustive()
    }
}
