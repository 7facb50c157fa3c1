//! Survives the `SIGBUS` that reading a mapped file raises when it was cut short or its disk fails.
//!
//! The handler acts only on a thread that is inside [`guarded`] or [`guard_until_told`], and only
//! on the mappings named there: it puts a page of zeros in place and marks the mapping, so that the
//! read ends and is then reported. Every other signal goes to whoever had it before.

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};
use std::sync::{Arc, OnceLock, Weak};
use std::{mem, ptr};

use super::Mapping;

struct Frame<'a> {
    mappings: &'a [&'a Mapping],
    outer: Guards,
}

/// The guards that a thread is inside, innermost first.
#[derive(Clone, Copy)]
pub(super) struct Guards(*const Frame<'static>);

// SAFETY: frames never change, and a thread that shares them ends within the call that made them.
unsafe impl Sync for Guards {}

/// What a thread keeps in one place, since each of its variables takes a call to find.
struct Current {
    guards: Cell<Guards>,
    count: Cell<u32>,
}

thread_local! {
    static CURRENT: Current =
        const { Current { guards: Cell::new(Guards(ptr::null())), count: Cell::new(0) } };
    /// Keeps the handler from being the first to touch `LOOSE`, which has a destructor.
    static HAS_LOOSE: Cell<bool> = const { Cell::new(false) };
    static LOOSE: RefCell<Loose> = const { RefCell::new([None, None]) };
}

/// Weak, so that they may stay for the next guard: counting references would hold up the read.
type Loose = [Option<Weak<Mapping>>; 2];

/// Guards these mappings on this thread until the next call: for reads by another language.
#[inline]
pub fn guard_until_told(mappings: [Option<&Arc<Mapping>>; 2]) {
    HAS_LOOSE.set(mappings.iter().any(Option::is_some));
    if HAS_LOOSE.get() {
        LOOSE.with_borrow_mut(|loose| {
            for (kept, wanted) in loose.iter_mut().zip(mappings) {
                if kept.as_ref().map(Weak::as_ptr) != wanted.map(Arc::as_ptr) {
                    *kept = wanted.map(Arc::downgrade);
                }
            }
        });
    }
}

/// The action that ours replaced, and the size of a page.
static PREVIOUS: OnceLock<(libc::sigaction, usize)> = OnceLock::new();

/// Runs `work`, which may read `mappings`. Ask each afterwards whether it has faulted.
#[inline(always)]
pub fn guarded<T>(mappings: &[&Mapping], work: impl FnOnce() -> T) -> T {
    guarded_and_counted(
        mappings,
        #[inline(always)]
        |_| work(),
    )
}

/// As [`guarded`]; `work` gets the number of this thread's calls.
#[inline(always)]
pub fn guarded_and_counted<T>(mappings: &[&Mapping], work: impl FnOnce(u32) -> T) -> T {
    struct Leave<'a>(&'a Current, Guards);
    impl Drop for Leave<'_> {
        #[inline(always)]
        fn drop(&mut self) {
            compiler_fence(SeqCst);
            self.0.guards.set(self.1);
        }
    }
    // SAFETY: the variable has no destructor, so it lasts as long as this thread.
    let current = unsafe { &*CURRENT.with(ptr::from_ref) };
    let frame = Frame { mappings, outer: current.guards.get() };
    let _leave = Leave(current, frame.outer);
    current.guards.set(Guards(ptr::from_ref(&frame).cast()));
    compiler_fence(SeqCst);
    work(current.count.replace(current.count.get().wrapping_add(1)))
}

impl Guards {
    pub fn of_this_thread() -> Self {
        CURRENT.with(|current| current.guards.get())
    }

    /// Puts a new thread inside these guards.
    ///
    /// # Safety
    /// The thread ends before the thread that they came from leaves any of them.
    pub unsafe fn inherit(&self) {
        CURRENT.with(|current| current.guards.set(*self));
    }
}

/// Installs the handler, once.
pub(super) fn install() {
    if PREVIOUS.get().is_some() {
        return;
    }
    // SAFETY: all zeros are a valid `sigaction`. The handler is installed only after `PREVIOUS`
    // is set, and the library is never unloaded.
    super::without_fork(|| unsafe {
        let (mut previous, mut ours): (libc::sigaction, libc::sigaction) = mem::zeroed();
        libc::sigaction(libc::SIGBUS, ptr::null(), &mut previous);
        if PREVIOUS.set((previous, super::page_size())).is_ok() {
            ours.sa_sigaction = handle as *const () as usize;
            ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | previous.sa_flags & KEPT_FLAGS;
            ours.sa_mask = previous.sa_mask;
            libc::sigaction(libc::SIGBUS, &ours, ptr::null_mut());
        }
    });
}

const KEPT_FLAGS: c_int = libc::SA_RESTART | libc::SA_NODEFER;

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let Some((previous, page)) = PREVIOUS.get() else { return };
    // SAFETY: the kernel passes a valid `info`. The frames are alive, as this thread is inside
    // them. `previous` holds a handler of the kind that its flags say.
    unsafe {
        let is_fault = (libc::BUS_ADRERR..=libc::BUS_OBJERR).contains(&(*info).si_code);
        let mut guards = Guards::of_this_thread();
        while is_fault && let Some(frame) = guards.0.as_ref() {
            if frame.mappings.iter().any(|mapping| mapping.mend((*info).si_addr(), *page)) {
                return;
            }
            guards = frame.outer;
        }
        let mend = |loose: &RefCell<Loose>| {
            let mends = |mapping: Arc<Mapping>| mapping.mend((*info).si_addr(), *page);
            loose
                .try_borrow()
                .is_ok_and(|loose| loose.iter().flatten().filter_map(Weak::upgrade).any(mends))
        };
        if is_fault && HAS_LOOSE.get() && LOOSE.try_with(mend) == Ok(true) {
            return;
        }
        match previous.sa_sigaction {
            libc::SIG_IGN if !is_fault => {}
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            handler => {
                if previous.sa_flags & libc::SA_RESETHAND != 0 {
                    libc::signal(signal, libc::SIG_DFL);
                }
                type Full = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
                match previous.sa_flags & libc::SA_SIGINFO {
                    0 => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
                    _ => mem::transmute::<usize, Full>(handler)(signal, info, context),
                }
            }
        }
    }
}
