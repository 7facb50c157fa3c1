//! Hashes blocks of a file while other threads are still writing them.
//!
//! The permuted copy is not written in order, so it has to be read back. One thread follows all
//! blocks, since a core hashes several streams in little more time than one.

use std::fs;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use md5_many::{Md5Many, Md5State};

use crate::progress::Meter;
use crate::{Result, parallel};

const CHUNK: u64 = 128 << 10;

/// The byte ranges to hash, and how far each has been written.
pub(super) struct Digests {
    streams: Vec<Range<u64>>,
    /// `None` once the work has failed.
    written: Mutex<Option<Vec<u64>>>,
    changed: Condvar,
}

impl Digests {
    pub fn new(streams: Vec<Range<u64>>) -> Self {
        let written = Some(streams.iter().map(|stream| stream.start).collect());
        Self { streams, written: Mutex::new(written), changed: Condvar::new() }
    }

    pub fn total_size(&self) -> u64 {
        self.streams.iter().map(|stream| stream.end - stream.start).sum()
    }

    /// Hears that the stream that starts at `range.start`, if one does, is written to `range.end`.
    pub fn written(&self, range: Range<u64>) {
        let stream = self.streams.iter().position(|stream| stream.start == range.start);
        if let Some((stream, written)) = stream.zip(self.lock().as_mut()) {
            written[stream] = range.end;
            self.changed.notify_one();
        }
    }

    /// Runs `write`, which must leave all streams complete, and gives their digests.
    pub fn during(
        &self,
        file: &fs::File,
        meter: &Meter,
        write: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<[u8; 16]>> {
        /// Lets the hashing end however the writing does.
        struct Ending<'a>(&'a Digests, Option<Vec<u64>>);
        impl Drop for Ending<'_> {
            fn drop(&mut self) {
                *self.0.lock() = self.1.take();
                self.0.changed.notify_one();
            }
        }
        let write = || {
            let mut ending = Ending(self, None);
            write().map(|()| ending.1 = Some(self.streams.iter().map(|it| it.end).collect()))
        };
        let (digests, outcome) = parallel::beside(|| self.follow(file, meter), write);
        outcome.and(digests)
    }

    fn follow(&self, file: &fs::File, meter: &Meter) -> Result<Vec<[u8; 16]>> {
        let hasher = Md5Many::new();
        let mut left = self.streams.clone();
        let mut states = vec![Md5State::new(); left.len()];
        let mut buffers = vec![Vec::new(); left.len()];
        while left.iter().any(|stream| !stream.is_empty()) {
            let Some(ready) = self.wait(&left) else { return Ok(Vec::new()) };
            for &stream in &ready {
                let Range { start, end } = &mut left[stream];
                buffers[stream].resize(CHUNK.min(*end - *start) as usize, 0);
                file.read_exact_at(&mut buffers[stream], *start)?;
                *start += buffers[stream].len() as u64;
            }
            let inputs: Vec<_> = ready.iter().map(|&stream| &buffers[stream][..]).collect();
            let mut active: Vec<_> = ready.iter().map(|&stream| states[stream]).collect();
            hasher.update_many(&mut active, &inputs);
            ready.into_iter().zip(active).for_each(|(stream, state)| states[stream] = state);
            meter.add(inputs.iter().map(|input| input.len() as u64).sum());
        }
        Ok(states.into_iter().map(|state| state.finalize()).collect())
    }

    /// The streams whose next chunk is written, once there are any; `None` if the work has failed.
    fn wait(&self, left: &[Range<u64>]) -> Option<Vec<usize>> {
        let mut written = self.lock();
        loop {
            let ends = written.as_ref()?;
            let is_ready = |&n: &usize| {
                !left[n].is_empty() && ends[n] >= left[n].end.min(left[n].start + CHUNK)
            };
            let ready: Vec<_> = (0..left.len()).filter(is_ready).collect();
            if !ready.is_empty() {
                return Some(ready);
            }
            written = self.changed.wait(written).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Vec<u64>>> {
        self.written.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
