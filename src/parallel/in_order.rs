//! Parallel work whose results one thread takes in order, with few of them waiting at a time.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::{at_most, threads};
use crate::Result;
use crate::interrupt::{self, with_threads};

/// Runs `work` on every item, and `take` on each result: in order, and on the calling thread.
///
/// It stops at the first error. `work` runs only a few items a thread ahead of `take`.
pub fn in_order<I, T: Send>(
    items: I,
    work: impl Fn(I::Item) -> Result<T> + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()>
where
    I: IntoIterator<IntoIter: Send, Item: Send>,
{
    let work = |item| interrupt::check().and_then(|()| work(item));
    let mut take = |result| interrupt::check().and_then(|()| take(result));
    let mut items = items.into_iter().fuse();
    let first: Vec<_> = items.by_ref().take(threads()).collect();
    let count = first.len();
    let mut items = first.into_iter().chain(items);
    if count <= 1 {
        return items.try_for_each(|item| take(work(item)?));
    }
    let state = Mutex::new(State { items: Some(items), results: VecDeque::new(), taken: 0 });
    let line = Line { state, changed: Condvar::new(), window: 2 * count + 2, work };
    let lead = || {
        let outcome = catch_unwind(AssertUnwindSafe(|| at_most(1, || line.lead(take))));
        line.lock().items = None;
        line.changed.notify_all();
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    };
    with_threads(count - 1, &|| at_most(1, || line.help()), lead).1
}

struct Line<I, T, W> {
    state: Mutex<State<I, T>>,
    changed: Condvar,
    window: usize,
    work: W,
}

struct State<I, T> {
    /// `None` once nothing more is to be started.
    items: Option<I>,
    /// A slot for each item that was started and not yet taken.
    results: VecDeque<Option<thread::Result<Result<T>>>>,
    taken: usize,
}

type Locked<'a, I, T> = MutexGuard<'a, State<I, T>>;

impl<I: Iterator, T, W: Fn(I::Item) -> Result<T>> Line<I, T, W> {
    fn lock(&self) -> Locked<'_, I, T> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn help(&self) {
        let mut state = self.lock();
        while state.items.is_some() {
            state = self.work_or_wait(state);
        }
    }

    fn lead(&self, mut take: impl FnMut(T) -> Result<()>) -> Result<()> {
        let mut state = self.lock();
        while state.items.is_some() || !state.results.is_empty() {
            let Some(result) = state.results.front_mut().and_then(Option::take) else {
                state = self.work_or_wait(state);
                continue;
            };
            state.results.pop_front();
            state.taken += 1;
            drop(state);
            self.changed.notify_all();
            take(result.unwrap_or_else(|panic| resume_unwind(panic))?)?;
            state = self.lock();
        }
        Ok(())
    }

    fn work_or_wait<'a>(&'a self, mut state: Locked<'a, I, T>) -> Locked<'a, I, T> {
        let has_room = state.results.len() < self.window;
        let Some(items) = state.items.as_mut().filter(|_| has_room) else {
            return self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        };
        let Some(item) = items.next() else {
            state.items = None;
            return state;
        };
        let number = state.taken + state.results.len();
        state.results.push_back(None);
        drop(state);
        let result = catch_unwind(AssertUnwindSafe(|| (self.work)(item)));
        let mut state = self.lock();
        let slot = number - state.taken;
        state.results[slot] = Some(result);
        self.changed.notify_all();
        state
    }
}
