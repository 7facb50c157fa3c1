//! A clock that is cheap enough to read in every call.

/// A number that changes every few milliseconds.
#[inline(always)]
pub fn tick() -> u64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` is there to be written. (`rustix` finds the clock in a way that valgrind breaks.)
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_COARSE, &mut now) };
    (now.tv_sec as u64) << 32 | now.tv_nsec as u64
}
