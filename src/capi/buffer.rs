//! Buffers that C fills, and the tickets by which a struct finds one that it has given away.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use crate::capi::heap::Malloced;
use crate::storage::Bytes;
use crate::sys::PagedOut;
use crate::{ErrorKind, Result};

static TICKETS: Mutex<BTreeMap<usize, Weak<Buffer>>> = Mutex::new(BTreeMap::new());

fn tickets() -> MutexGuard<'static, BTreeMap<usize, Weak<Buffer>>> {
    TICKETS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Zeroed bytes that never move.
#[derive(Debug)]
pub struct Buffer {
    /// It stands first, since it must be dropped before the memory is freed.
    paged_out: OnceLock<Option<PagedOut>>,
    pub memory: Malloced,
    ticket: OnceLock<usize>,
}

struct Shared(Arc<Buffer>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        self.0.memory.as_ref()
    }
}

impl Buffer {
    pub fn new(memory: Malloced) -> Arc<Self> {
        Arc::new(Self { paged_out: OnceLock::new(), memory, ticket: OnceLock::new() })
    }

    pub fn zeroed(size: u64) -> Result<Arc<Self>> {
        if size > isize::MAX as u64 {
            return Err(ErrorKind::OutOfMemory.because("the size is beyond the address space"));
        }
        Malloced::zeroed(size as usize).map(Self::new)
    }

    /// The bytes, which keep the buffer alive.
    pub fn bytes(self: &Arc<Self>) -> Bytes {
        Bytes::from_owner(Shared(self.clone()))
    }

    /// Has a temporary file in `folder` hold the bytes, at the same address.
    ///
    /// # Safety
    /// Nothing writes to them during the call.
    pub unsafe fn page_out(&self, folder: &Path) {
        let (start, size) = (self.memory.pointer(), self.memory.as_ref().len());
        // SAFETY: the memory is from `malloc`, is not being written, and is freed after `paged_out`.
        self.paged_out.get_or_init(|| unsafe { PagedOut::new(start, size, folder) });
    }

    /// A number, never zero and never reused, that finds the buffer while it lives.
    pub fn ticket(self: &Arc<Self>) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        *self.ticket.get_or_init(|| {
            let ticket = NEXT.fetch_add(1, Relaxed);
            tickets().insert(ticket, Arc::downgrade(self));
            ticket
        })
    }

    pub fn find(ticket: usize) -> Option<Arc<Self>> {
        tickets().get(&ticket)?.upgrade()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Some(ticket) = self.ticket.get() {
            let mut tickets = tickets();
            tickets.remove(ticket);
            if tickets.is_empty() {
                // An emptied map keeps its last node, which leak checkers would report.
                tickets.clear();
            }
        }
    }
}
