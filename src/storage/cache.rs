//! Bytes that were decoded or fetched, kept up to a limit for the whole process.
//!
//! Finding a part takes no lock. Over the limit, parts go oldest first, but one that was used since
//! it was last considered gets another round.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use arc_swap::ArcSwapOption;

use super::Bytes;
use crate::sys::{Lazy, Turn, without_fork};
use crate::{ErrorKind, Result};

/// What keeping a part costs besides its bytes.
const OVERHEAD: u64 = 256;
/// Slots are made this many at a time, since few parts of a large object may ever be read.
const GROUP: usize = 1024;

const UNSET: u64 = u64::MAX;

static LIMIT: AtomicU64 = AtomicU64::new(UNSET);
static USED: AtomicU64 = AtomicU64::new(0);
/// How much of `USED` cannot be dropped.
static CHARGED: AtomicU64 = AtomicU64::new(0);
static QUEUE: Mutex<VecDeque<(Weak<Slots>, usize)>> = Mutex::new(VecDeque::new());

/// The most bytes of decompressed and downloaded data that the process keeps for later reads.
///
/// At first it is the number in `ASDF_CACHE_BYTES`, or else 256 MiB.
pub fn cache_limit() -> u64 {
    if LIMIT.load(Relaxed) == UNSET {
        let given = std::env::var("ASDF_CACHE_BYTES").ok().and_then(|it| it.trim().parse().ok());
        let _ = LIMIT.compare_exchange(UNSET, given.unwrap_or(256 << 20), Relaxed, Relaxed);
    }
    LIMIT.load(Relaxed)
}

/// Changes that limit, and drops what is over it.
pub fn set_cache_limit(bytes: u64) {
    LIMIT.store(bytes.min(UNSET - 1), Relaxed);
    trim(None);
}

/// The bytes that the cache holds now.
pub fn cache_size() -> u64 {
    USED.load(Relaxed)
}

/// Room in the cache for bytes that stay until this is dropped.
pub(crate) struct Charge(u64);

impl Charge {
    /// `None` if such bytes would then fill over half of the cache.
    pub fn new(size: u64) -> Option<Self> {
        let add = |held: u64| held.checked_add(size).filter(|&all| all <= cache_limit() / 2);
        CHARGED.fetch_update(Relaxed, Relaxed, add).ok()?;
        USED.fetch_add(size, Relaxed);
        trim(None);
        Some(Self(size))
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        CHARGED.fetch_sub(self.0, Relaxed);
        USED.fetch_sub(self.0, Relaxed);
    }
}

struct Part {
    bytes: Bytes,
    is_used: AtomicBool,
}

impl Drop for Part {
    fn drop(&mut self) {
        USED.fetch_sub(self.bytes.len() as u64 + OVERHEAD, Relaxed);
    }
}

#[derive(Default)]
struct Slot {
    part: ArcSwapOption<Part>,
    turn: Turn,
}

struct Slots {
    groups: Vec<Lazy<Box<[Slot]>>>,
    count: usize,
}

impl Slots {
    #[inline]
    fn get(&self, index: usize) -> Option<&Slot> {
        self.groups.get(index / GROUP)?.get()?.get(index % GROUP)
    }

    fn make(&self, index: usize) -> &Slot {
        let size = GROUP.min(self.count - index / GROUP * GROUP);
        let new =
            || Ok::<_, std::convert::Infallible>((0..size).map(|_| Slot::default()).collect());
        let Ok(group) = self.groups[index / GROUP].get_or_make(new);
        &group[index % GROUP]
    }
}

/// The numbered parts of one block or object. They leave the cache when this is dropped.
pub(crate) struct Shelf(Arc<Slots>);

impl Shelf {
    pub fn new(count: usize) -> Result<Self> {
        /// A server may claim any size. This many pages are 64 TiB.
        const MOST: usize = 1 << 32;
        if count > MOST {
            return Err(ErrorKind::OverLimit.because("an object may have at most 64 TiB"));
        }
        let mut groups = Vec::new();
        let room = groups.try_reserve_exact(count.div_ceil(GROUP));
        room.map_err(|error| ErrorKind::OutOfMemory.because(error))?;
        groups.resize_with(count.div_ceil(GROUP), Lazy::default);
        Ok(Self(Arc::new(Slots { groups, count })))
    }

    /// Lends a part, if it is here.
    #[inline]
    pub fn with<T>(&self, index: usize, work: impl FnOnce(&Bytes) -> T) -> Option<T> {
        let part = self.0.get(index)?.part.load();
        let part = part.as_deref()?;
        // Threads that only read the flag share its cache line.
        if !part.is_used.load(Relaxed) {
            part.is_used.store(true, Relaxed);
        }
        Some(work(&part.bytes))
    }

    pub fn get(&self, index: usize) -> Option<Bytes> {
        self.with(index, Bytes::clone)
    }

    /// A part, made now if it is not here. Threads that want it meanwhile wait.
    pub fn get_or_make(&self, index: usize, make: impl FnOnce() -> Result<Bytes>) -> Result<Bytes> {
        self.0.make(index).turn.take(|| match self.get(index) {
            Some(bytes) => Ok(bytes),
            None => make().inspect(|bytes| self.put(index, bytes.clone())),
        })
    }

    /// Drops every part.
    pub fn clear(&self) {
        let slots = self.0.groups.iter().filter_map(Lazy::get).flatten();
        slots.for_each(|slot| slot.part.store(None));
    }

    /// Drops a part that is not likely to be needed again.
    pub fn forget(&self, index: usize) {
        self.0.get(index).inspect(|slot| slot.part.store(None));
    }

    pub fn put(&self, index: usize, bytes: Bytes) {
        USED.fetch_add(bytes.len() as u64 + OVERHEAD, Relaxed);
        let part = Arc::new(Part { bytes, is_used: true.into() });
        if self.0.make(index).part.swap(Some(part)).is_none() {
            trim(Some((Arc::downgrade(&self.0), index)));
        }
    }
}

/// Lists a new part, and drops parts until the cache is within its limit.
fn trim(mut new: Option<(Weak<Slots>, usize)>) {
    // Parts that are in use all the time get only so many rounds.
    let (mut rounds, limit) = (None, cache_limit());
    loop {
        let oldest = without_fork(|| {
            let mut queue = QUEUE.lock().unwrap_or_else(PoisonError::into_inner);
            if new.is_some() && queue.len() == queue.capacity() {
                queue.retain(|(slots, _)| slots.strong_count() > 0);
                let live = queue.len();
                queue.reserve(live);
            }
            queue.extend(new.take());
            rounds.get_or_insert(queue.len());
            (cache_size() > limit).then(|| queue.pop_front()).flatten()
        });
        let Some((owner, index)) = oldest else { return };
        let slots = owner.upgrade();
        let Some(slot) = slots.as_ref().and_then(|slots| slots.get(index)) else { continue };
        let is_used = slot.part.load().as_ref().is_some_and(|it| it.is_used.swap(false, Relaxed));
        match &mut rounds {
            Some(left @ 1..) if is_used => (*left, new) = (*left - 1, Some((owner, index))),
            _ => slot.part.store(None),
        }
    }
}
