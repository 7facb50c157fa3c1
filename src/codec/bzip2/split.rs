//! Reads streams by finding their blocks and decoding several at once.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bzip2::bufread::MultiBzDecoder;

use super::decode::decode;
use super::{BLOCK_MARK, BLOCK_SIZE, CRC_BITS, END_MARK, HEADER, MARK_BITS};
use super::{bits, combine, crc_at};
use crate::codec::Codec;
use crate::storage::Bytes;
use crate::{Error, Result, interrupt, parallel};

/// Reads one stream, or several in a row.
///
/// A mark can also turn up by chance inside a block, and the oldest encoders randomised some
/// blocks. If anything is amiss, an ordinary decoder therefore takes over, and either goes on or
/// names the damage.
pub struct Reader {
    splitter: Splitter,
    /// Decoded blocks that are not yet read to their end.
    waiting: VecDeque<Cursor<Vec<u8>>>,
    position: u64,
    ordinary: Option<MultiBzDecoder<Cursor<Bytes>>>,
}

impl Reader {
    pub fn new(stored: Bytes) -> Self {
        let splitter = Splitter::new(stored);
        Self { splitter, waiting: VecDeque::new(), position: 0, ordinary: None }
    }

    fn read_blocks(&mut self, out: &mut [u8]) -> Result<usize> {
        let wanted = out.len();
        let mut out = Cursor::new(out);
        let mut pour = |block: &mut Cursor<Vec<u8>>| {
            let filled = out.position() as usize;
            let count = block.read(&mut out.get_mut()[filled..]).unwrap_or(0);
            out.set_position((filled + count) as u64);
            block.position() < block.get_ref().len() as u64
        };
        if !self.waiting.is_empty() {
            self.waiting.retain_mut(pour);
            return Ok(out.position() as usize);
        }
        let stored = self.splitter.stored.clone();
        let threads = parallel::threads();
        // Blocks of long runs decode to far more, so stop handing them out once there is enough.
        let decoded = AtomicUsize::new(0);
        let most = wanted.div_ceil(BLOCK_SIZE).next_multiple_of(threads);
        let mut blocks = self.splitter.by_ref().take(most);
        let blocks =
            std::iter::from_fn(|| (decoded.load(Relaxed) < wanted).then(|| blocks.next())?);
        let work = |block: Result<Range<usize>>| {
            let bytes = decode(&stored, block?).ok_or_else(amiss)?;
            decoded.fetch_add(bytes.len(), Relaxed);
            Ok(Cursor::new(bytes))
        };
        parallel::in_order(blocks, work, |mut block| {
            if pour(&mut block) {
                self.waiting.push_back(block);
            }
            Ok(())
        })?;
        Ok(out.position() as usize)
    }
}

impl Read for Reader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        // The caller can be interrupted only between two reads.
        let most = out.len().min(BLOCK_SIZE);
        if let Some(ordinary) = &mut self.ordinary {
            return ordinary.read(&mut out[..most]);
        }
        if let Ok(count) = self.read_blocks(out) {
            self.position += count as u64;
            return Ok(count);
        }
        interrupt::check().map_err(io::Error::other)?;
        self.waiting.clear();
        let stored = Cursor::new(self.splitter.stored.clone());
        let ordinary = self.ordinary.insert(MultiBzDecoder::new(stored));
        io::copy(&mut ordinary.take(self.position), &mut io::sink())?;
        ordinary.read(&mut out[..most])
    }
}

fn amiss() -> Error {
    Codec::Bzip2.damaged("a block cannot be decoded on its own")
}

/// Gives the bits of each block.
pub(super) struct Splitter {
    stored: Bytes,
    at: usize,
    /// The checksum of the stream so far; `None` between streams.
    crc: Option<u32>,
}

impl Splitter {
    pub fn new(stored: Bytes) -> Self {
        Self { stored, at: 0, crc: None }
    }
}

impl Iterator for Splitter {
    type Item = Result<Range<usize>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (stored, at) = (&self.stored, self.at);
            let Some(crc) = self.crc else {
                let [b'B', b'Z', b'h', b'1'..=b'9', ..] =
                    stored.get(at / 8..).filter(|rest| !rest.is_empty())?
                else {
                    break;
                };
                (self.at, self.crc) = (at + 8 * HEADER.len(), Some(0));
                continue;
            };
            let body = at + MARK_BITS + CRC_BITS;
            match bits(stored, at, MARK_BITS) {
                BLOCK_MARK => {
                    let Some(end) = next_mark(stored, body) else { break };
                    (self.at, self.crc) = (end, Some(combine(crc, crc_at(stored, at))));
                    return Some(Ok(at..end));
                }
                END_MARK if crc_at(stored, at) == crc && body <= 8 * stored.len() => {
                    (self.at, self.crc) = (body.next_multiple_of(8), None);
                }
                _ => break,
            }
        }
        Some(Err(amiss()))
    }
}

/// The first bit from `from` on at which a block or the end of the stream is marked.
fn next_mark(stored: &[u8], from: usize) -> Option<usize> {
    // For each byte value, the shifts at which it can be the second, or third, byte of a mark.
    const SHIFTS: [[u8; 256]; 2] = {
        let mut table = [[0; 256]; 2];
        let mut case = 0;
        while case < 16 {
            let shift = case / 2;
            let bytes = ([BLOCK_MARK, END_MARK][case % 2] << (16 - shift)).to_be_bytes();
            table[0][bytes[1] as usize] |= 1 << shift;
            table[1][bytes[2] as usize] |= 1 << shift;
            case += 1;
        }
        table
    };
    let first = from / 8;
    stored.get(first..)?.windows(3).enumerate().find_map(|(index, bytes)| {
        let shifts = SHIFTS[0][usize::from(bytes[1])] & SHIFTS[1][usize::from(bytes[2])];
        let start = 8 * (first + index);
        let is_mark = |&at: &usize| matches!(bits(stored, at, MARK_BITS), BLOCK_MARK | END_MARK);
        (shifts != 0).then(|| (start.max(from)..start + 8).find(is_mark))?
    })
}
