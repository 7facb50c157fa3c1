//! How long work says how far it has come.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Is told how much is done and how much there is, in any one unit and from any thread.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// Adds up the work of any number of threads.
pub(crate) struct Meter<'a> {
    progress: Progress<'a>,
    done: AtomicU64,
    total: u64,
}

impl<'a> Meter<'a> {
    pub fn new(progress: Progress<'a>, total: u64) -> Self {
        Self { progress, done: 0.into(), total }
    }

    /// Reports that this much more is done. The total may be an estimate, and is never passed.
    pub fn add(&self, amount: u64) {
        let done = self.done.fetch_add(amount, Relaxed).saturating_add(amount);
        (self.progress)(done.min(self.total), self.total);
    }
}
