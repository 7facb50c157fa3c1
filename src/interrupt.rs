//! Stops long work early, as on Ctrl-C.
//!
//! A thread sets a question, which its loops ask now and then through [`check`]. The threads that
//! work for it never ask, since the question may need the caller's own thread; they share the answer.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::{Error, ErrorKind, Result, sys};

/// The time between two questions. Shorter work is never asked about.
const PERIOD: Duration = Duration::from_millis(50);

const KIND: ErrorKind = ErrorKind::System(libc::ECANCELED);

#[derive(Clone)]
struct Watch {
    is_stopped: Arc<AtomicBool>,
    /// `None` on a thread that works for another.
    question: Option<Rc<Question>>,
}

struct Question {
    should_stop: Box<dyn Fn() -> bool>,
    due: Cell<Instant>,
}

thread_local! {
    /// Spares threads that are not watched the cost of `WATCH`, which has a destructor.
    static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
    static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

fn set(watch: Option<Watch>) {
    IS_WATCHED.set(watch.is_some());
    WATCH.set(watch);
}

#[inline]
fn current() -> Option<Watch> {
    IS_WATCHED.get().then(|| WATCH.with_borrow(Clone::clone))?
}

/// Has this thread's reads and writes call `should_stop` some twenty times a second, until
/// [`unwatch`]. Once it has returned true they fail with `ECANCELED`, and a save leaves its path as
/// it was.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("never.asdf");
/// asdf::interrupt::watch(|| true);
/// std::thread::sleep(std::time::Duration::from_millis(60));
/// assert!(asdf::interrupt::check().is_err_and(|error| asdf::interrupt::is_cause_of(&error)));
/// asdf::interrupt::unwatch();
/// asdf::File::new().save(&path)?;
/// # Ok::<(), asdf::Error>(())
/// ```
pub fn watch(should_stop: impl Fn() -> bool + 'static) {
    let question =
        Question { should_stop: Box::new(should_stop), due: Cell::new(Instant::now() + PERIOD) };
    set(Some(Watch { is_stopped: Arc::default(), question: Some(question.into()) }));
}

/// Ends this thread's [`watch`].
pub fn unwatch() {
    set(None);
}

/// Fails if the work is to stop. Call it for each piece of some megabytes.
#[inline]
pub fn check() -> Result<()> {
    current().map_or(Ok(()), |watch| watch.check(false))
}

/// As [`check`], but asks at once: for the last moment at which work can be undone.
pub fn check_now() -> Result<()> {
    current().map_or(Ok(()), |watch| watch.check(true))
}

/// Whether anyone could stop this thread's work, which is then worth doing in steps.
pub(crate) fn is_watched() -> bool {
    IS_WATCHED.get()
}

/// Whether `error` only says that work was stopped. Such an error must not be kept for later calls.
pub fn is_cause_of(error: &Error) -> bool {
    error.kind() == KIND
}

impl Watch {
    fn check(&self, is_urgent: bool) -> Result<()> {
        if let Some(question) = self.question.as_ref().filter(|_| !self.is_stopped.load(Relaxed))
            && (is_urgent || Instant::now() >= question.due.get())
        {
            // The question may itself use the library, with a watch of its own.
            set(None);
            self.is_stopped.store((question.should_stop)(), Relaxed);
            set(Some(self.clone()));
            question.due.set(Instant::now() + PERIOD);
        }
        if self.is_stopped.load(Relaxed) { Err(KIND.because("interrupted")) } else { Ok(()) }
    }
}

/// As [`sys::with_threads`], with threads that stop when this one is told to.
pub(crate) fn with_threads<A: Send, B>(
    count: usize,
    background: &(impl Fn() -> A + Sync),
    foreground: impl FnOnce() -> B,
) -> (Vec<A>, B) {
    let Some(Watch { is_stopped, .. }) = current() else {
        return sys::with_threads(count, background, foreground);
    };
    let crew = Crew::default();
    let background = || {
        set(Some(Watch { is_stopped: is_stopped.clone(), question: None }));
        let _shift = crew.start();
        background()
    };
    sys::with_threads(count, &background, || {
        let result = foreground();
        crew.wait(count);
        result
    })
}

/// Lets a thread go on asking while it waits for others.
#[derive(Default)]
struct Crew {
    /// How many threads have started, and how many of those have ended.
    counts: Mutex<(usize, usize)>,
    ended: Condvar,
}

struct Shift<'a>(&'a Crew);

impl Crew {
    fn counts(&self) -> std::sync::MutexGuard<'_, (usize, usize)> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start(&self) -> Shift<'_> {
        self.counts().0 += 1;
        Shift(self)
    }

    /// Waits for `count` threads, or for those that could be started.
    fn wait(&self, count: usize) {
        while check().is_ok() {
            let waited = self.ended.wait_timeout_while(self.counts(), PERIOD, |it| it.1 < count);
            let (started, ended) = *waited.unwrap_or_else(PoisonError::into_inner).0;
            if started == ended {
                return;
            }
        }
    }
}

impl Drop for Shift<'_> {
    fn drop(&mut self) {
        self.0.counts().1 += 1;
        self.0.ended.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parallel;

    fn until_stopped() -> Result<()> {
        loop {
            check()?;
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    #[test]
    fn workers_stop_with_their_caller_which_alone_is_asked() {
        let caller = std::thread::current().id();
        let stops = |work: &dyn Fn() -> Result<()>| {
            watch(move || std::thread::current().id() == caller || unreachable!());
            assert!(is_cause_of(&work().unwrap_err()));
            unwatch();
        };
        stops(&|| parallel::for_each(0.., |_| Ok(())));
        stops(&|| parallel::in_order(0.., Ok, |_: u64| Ok(())));
        stops(&|| parallel::for_each_among(3, 0..3, |_| until_stopped()));
        stops(&|| with_threads(1, &until_stopped, || ()).0.remove(0));
        assert_eq!(check_now(), Ok(()));
    }
}
