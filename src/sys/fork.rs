//! Locks that a child of `fork()` cannot wait on for ever, though their holder is not copied.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread;
use std::time::Duration;

use crate::Error;

/// Tells this process from those that it was forked from. Never zero.
static GENERATION: AtomicU32 = AtomicU32::new(1);

/// Held by [`without_fork`] and during a fork.
static GATE: Turn = Turn::new();

/// The right to do some work that other threads need too. It guards no data, so a child takes
/// over a turn that was held when it was forked.
#[derive(Debug, Default)]
pub struct Turn(AtomicU32);

impl Turn {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// Runs `work` while no other thread of this process has the turn.
    pub fn take<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Taken<'a>(&'a Turn);
        impl Drop for Taken<'_> {
            fn drop(&mut self) {
                self.0.0.store(0, Release);
            }
        }
        watch_forks();
        self.wait();
        let _taken = Taken(self);
        work()
    }

    fn wait(&self) {
        let own = GENERATION.load(Relaxed);
        let mut attempts = 0u64;
        while self.0.swap(own, Acquire) == own {
            attempts += 1;
            match attempts.checked_sub(20) {
                None => thread::yield_now(),
                Some(waits) => thread::sleep(Duration::from_micros((2 * waits).clamp(20, 1000))),
            }
        }
    }
}

/// Runs brief `work` on data of the whole process, which a child must not inherit half changed.
/// Calls must not nest.
pub fn without_fork<T>(work: impl FnOnce() -> T) -> T {
    GATE.take(work)
}

fn watch_forks() {
    static IS_WATCHING: AtomicBool = AtomicBool::new(false);
    extern "C" fn before() {
        GATE.wait();
    }
    extern "C" fn in_parent() {
        GATE.0.store(0, Release);
    }
    extern "C" fn in_child() {
        GENERATION.fetch_add(1, Relaxed);
    }
    if !IS_WATCHING.load(Relaxed) && !IS_WATCHING.swap(true, Relaxed) {
        // SAFETY: the handlers touch only atomics, and the library is never unloaded.
        unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
    }
}

/// A value that one thread makes while others wait. A failure to make it is not remembered.
#[derive(Debug)]
pub struct Lazy<T> {
    value: OnceLock<T>,
    turn: Turn,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Self { value: value.into(), turn: Turn::new() }
    }
}

impl<T> Lazy<T> {
    pub const fn new() -> Self {
        Self { value: OnceLock::new(), turn: Turn::new() }
    }

    #[inline(always)]
    pub fn get(&self) -> Option<&T> {
        self.value.get()
    }

    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.value.get_mut()
    }

    #[inline]
    pub fn get_or_make<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        self.get().map_or_else(|| self.make(make), Ok)
    }

    #[cold]
    fn make<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        self.turn.take(|| match self.get() {
            Some(value) => Ok(value),
            None => make().map(|value| without_fork(|| self.value.get_or_init(|| value))),
        })
    }
}

impl<T> Lazy<Result<T, Error>> {
    /// As [`Lazy::get_or_make`], but a fault of the input is remembered, since it would only recur.
    #[inline]
    pub fn settle(&self, make: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
        let attempt = || match make() {
            Err(error) if !error.kind().is_fault_of_input() => Err(error),
            outcome => Ok(outcome),
        };
        self.get_or_make(attempt)?.as_ref().map_err(Error::clone)
    }
}
