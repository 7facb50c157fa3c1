//! A clock that is cheap enough to read in every call.

/// A number that changes every few milliseconds.
#[inline(always)]
pub fn tick() -> u64 {
    let now = rustix::time::clock_gettime(rustix::time::ClockId::MonotonicCoarse);
    (now.tv_sec as u64) << 32 | now.tv_nsec as u64
}
