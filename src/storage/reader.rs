//! Bytes that must be asked for: a remote object, a caller's callback, or computed values.

use crate::Result;

/// An offset, and the buffer to fill from there.
pub type Request<'a> = (u64, &'a mut [u8]);

/// Gives ranges of a fixed run of bytes. Any number of threads may call it at once.
pub trait RangeReader: Send + Sync {
    /// How many bytes there are.
    fn size(&self) -> u64;

    /// Fills every buffer. The requests are in bounds, in order of offset, and do not overlap.
    ///
    /// A reader for which a call is slow serves them together.
    fn read_ranges(&self, requests: &mut [Request<'_>]) -> Result<()>;
}
