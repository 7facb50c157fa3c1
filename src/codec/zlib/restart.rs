//! Places within a stream from which decoding can start again.

use sirocco::inflate::{self, Decoder};

use super::format;
use crate::Result;
use crate::codec::decode::{expect_size, too_long};
use crate::codec::{Codec, HISTORY};
use crate::storage::{Bytes, Source};
use crate::sys::Buffer;

/// A decoder as it was at some point, and the output that it can still refer to.
pub struct Restart {
    decoder: Box<Decoder>,
    history: Box<[u8]>,
    consumed: u64,
}

/// Decodes and checks the stream of `size` bytes, and keeps a restart for every `step` of them.
pub fn survey(stored: &Source, size: usize, step: usize) -> Result<Vec<Restart>> {
    let mut decoder = Box::new(Decoder::new(stored.with_bytes(|bytes| Ok(format(bytes)))?));
    let (mut restarts, mut consumed) = (Vec::new(), 0);
    let mut buffer = Buffer::zeroed(HISTORY + step + 1)?;
    for start in (0..size).step_by(step) {
        crate::interrupt::check()?;
        let (kept, is_last) = (start.min(HISTORY), size - start <= step);
        let history = buffer.as_ref()[..kept].into();
        restarts.push(Restart { decoder: decoder.clone(), history, consumed });
        // One spare byte shows a stream that goes on.
        let room = &mut buffer.as_mut()[..kept + if is_last { size - start + 1 } else { step }];
        let (used, made, is_done) = advance(&mut decoder, stored, consumed, room)?;
        match (is_done, is_last) {
            (true, _) => expect_size(Codec::Zlib, start + made, size)?,
            (false, true) => return Err(too_long(Codec::Zlib, size)),
            (false, false) => drop(decoder.make_room(room)),
        }
        consumed += used;
    }
    Ok(restarts)
}

/// Fills the rest of `buffer`, and gives the bytes read and written, and whether the stream ended.
fn advance(
    decoder: &mut Decoder,
    stored: &Source,
    consumed: u64,
    buffer: &mut [u8],
) -> Result<(u64, usize, bool)> {
    let progress = stored.slice(consumed..u64::MAX).with_bytes(|input| {
        let damaged = |error: inflate::Error| Codec::Zlib.damaged(error);
        let progress = decoder.decompress(input, buffer, true).map_err(damaged)?;
        Ok((progress.consumed as u64, progress.output.len(), progress.done))
    })?;
    stored.slice(consumed..consumed + progress.0).evict();
    Ok(progress)
}

impl Restart {
    /// The next `size` bytes of the stream.
    pub fn resume(&self, stored: &Source, size: usize) -> Result<Bytes> {
        let kept = self.history.len();
        let mut buffer = Buffer::zeroed(kept + size)?;
        buffer.as_mut()[..kept].copy_from_slice(&self.history);
        let mut decoder = self.decoder.clone();
        let (_, made, _) = advance(&mut decoder, stored, self.consumed, buffer.as_mut())?;
        expect_size(Codec::Zlib, made, size).map(|()| Bytes::from_owner(buffer).slice(kept..))
    }
}
