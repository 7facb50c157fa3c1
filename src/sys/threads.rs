//! Threads that borrow from their caller.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread;

use super::faults::Guards;

/// Runs `foreground` here while up to `count` threads each run `background`, and gives the results
/// of those that could be started.
///
/// `std::thread::scope` does this too, but it gives a C program's main thread a handle that is
/// never freed, which valgrind then counts as an error in that program.
pub fn with_threads<A: Send, B>(
    count: usize,
    background: &(impl Fn() -> A + Sync),
    foreground: impl FnOnce() -> B,
) -> (Vec<A>, B) {
    let mut threads = Vec::with_capacity(count);
    let guards = &Guards::of_this_thread();
    let background = move || {
        // SAFETY: the thread is joined before this function returns.
        unsafe { guards.inherit() };
        background()
    };
    let own = catch_unwind(AssertUnwindSafe(|| {
        // SAFETY: each thread is joined below, after a panic too, so its borrows outlast it.
        let start = |_| unsafe { thread::Builder::new().spawn_unchecked(background) }.ok();
        threads.extend((0..count).map_while(start));
        foreground()
    }));
    let others: Vec<_> = threads.into_iter().map(thread::JoinHandle::join).collect();
    let others: thread::Result<_> = others.into_iter().collect();
    own.and_then(|own| Ok((others?, own))).unwrap_or_else(|panic| resume_unwind(panic))
}
