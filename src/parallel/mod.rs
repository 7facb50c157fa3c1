//! Spreads work over threads that live for one call.
//!
//! A pool would be cheaper by some 50 µs a call, but its threads do not survive `fork()`.

mod in_order;

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;

pub use in_order::in_order;

use crate::Result;
use crate::interrupt::{self, with_threads};

thread_local! {

    static MOST_THREADS: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// How many threads a call may use: the cores at hand, capped by `ASDF_NUM_THREADS`.
///
/// It is 1 inside [`for_each`], so that nested work does not multiply the threads.
pub fn threads() -> usize {
    // Not a `OnceLock`, which a `fork()` could copy in its locked state.
    static CORES: AtomicUsize = AtomicUsize::new(0);
    if MOST_THREADS.get() == 1 {
        return 1;
    }
    if CORES.load(Relaxed) == 0 {
        CORES.store(thread::available_parallelism().map_or(1, usize::from), Relaxed);
    }
    let cap = std::env::var("ASDF_NUM_THREADS").ok().and_then(|text| text.trim().parse().ok());
    let cap = cap.filter(|&cap| cap > 0).unwrap_or(usize::MAX);
    CORES.load(Relaxed).min(cap).min(MOST_THREADS.get())
}

/// Runs `work` with [`threads`] capped, for a job whose memory grows with each of them.
pub fn at_most<T>(count: usize, work: impl FnOnce() -> T) -> T {
    struct Restore(usize);
    impl Drop for Restore {
        fn drop(&mut self) {
            MOST_THREADS.set(self.0);
        }
    }
    let _restore = Restore(MOST_THREADS.replace(count.clamp(1, MOST_THREADS.get())));
    work()
}

/// Runs `work` on every item, in order of starting, and stops at the first error.
pub fn for_each<I>(items: I, work: impl Fn(I::Item) -> Result<()> + Sync) -> Result<()>
where
    I: IntoIterator<IntoIter: Send>,
{
    let items = items.into_iter();
    let most = items.size_hint().1.unwrap_or(usize::MAX);
    for_each_among(if most > 1 { threads().min(most) } else { 1 }, items, work)
}

/// As [`for_each`], with `count` threads however few the cores: for work that mostly waits.
pub(crate) fn for_each_among<I: Iterator + Send>(
    count: usize,
    mut items: I,
    work: impl Fn(I::Item) -> Result<()> + Sync,
) -> Result<()> {
    let work = |item| interrupt::check().and_then(|()| work(item));
    if count <= 1 {
        return items.try_for_each(work);
    }
    let queue = Mutex::new(Ok(items));
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || lock().as_mut().ok()?.next();
    let drain = || {
        if let Err(error) = at_most(1, || std::iter::from_fn(next).try_for_each(work)) {
            *lock() = Err(error);
        }
    };
    with_threads(count - 1, &drain, drain);
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).map(drop)
}

/// Runs `work` on every item and gives the results in the items' order.
pub fn map<I, T: Send>(items: I, work: impl Fn(I::Item) -> Result<T> + Sync) -> Result<Vec<T>>
where
    I: IntoIterator<IntoIter: ExactSizeIterator + Send>,
{
    let items = items.into_iter();
    let mut results: Vec<Option<T>> = (0..items.len()).map(|_| None).collect();
    for_each(items.zip(&mut results), |(item, slot)| work(item).map(|done| *slot = Some(done)))?;
    Ok(results.into_iter().flatten().collect())
}

/// Runs `background` on another thread, if one may be used, while this one runs `foreground`.
pub fn beside<A: Send, B>(
    background: impl Fn() -> A + Sync,
    foreground: impl FnOnce() -> B,
) -> (A, B) {
    let (mut first, second) = with_threads(usize::from(threads() > 1), &background, foreground);
    (first.pop().unwrap_or_else(background), second)
}
