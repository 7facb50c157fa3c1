//! The checksum of a block whose bytes pass by in order.

use md5_many::Md5State;

use super::checksum::{Digest, WORTH_A_THREAD};
use crate::parallel;

/// A checksum in the making, or none.
#[derive(Clone, Copy)]
pub(crate) struct Hasher(Option<Md5State>);

impl Hasher {
    pub fn new(is_wanted: bool) -> Self {
        Self(is_wanted.then(Md5State::new))
    }

    pub fn update(&mut self, bytes: &[u8]) {
        self.0.iter_mut().for_each(|state| state.update(bytes));
    }

    /// Takes `bytes` while `work` runs, on another thread if they are many.
    pub fn update_beside<T>(&mut self, bytes: &[u8], work: impl FnOnce() -> T) -> T {
        if self.0.is_none() || bytes.len() < WORTH_A_THREAD {
            self.update(bytes);
            return work();
        }
        let hash = || {
            let mut hasher = *self;
            hasher.update(bytes);
            hasher
        };
        let (after, outcome) = parallel::beside(hash, work);
        *self = after;
        outcome
    }

    /// The header's field.
    pub fn finish(self) -> Digest {
        self.0.map_or([0; 16], |state| state.finalize())
    }
}
