//! `zlib`. Pieces are raw deflate data that end on a byte, so they join into one stream.

mod deflate;
mod matches;
mod restart;

use std::io::{Cursor, Read};

use adler32furious::Adler32;
pub use restart::{Restart, survey};
use sirocco::{Format, inflate};

use super::decode::{expect_size, too_long};
use super::encode::Output;
use super::{Codec, Encoded, HISTORY, Piece};
use crate::Result;
use crate::storage::Bytes;

/// Deflate with a 32 KiB window, at the highest level.
const HEADER: [u8; 2] = [0x78, 0xda];

fn format(stored: &[u8]) -> Format {
    if stored.starts_with(&[0x1f, 0x8b]) { Format::Gzip } else { Format::Zlib }
}

/// Decodes a whole stream, which must fill `out`.
pub fn decode(stored: &[u8], out: &mut [u8]) -> Result<()> {
    let declared = out.len();
    match inflate::Decoder::new(format(stored)).decompress(stored, out, true) {
        Ok(progress) if progress.done => expect_size(Codec::Zlib, progress.output.len(), declared),
        Ok(_) | Err(inflate::Error::BufferFull) => Err(too_long(Codec::Zlib, declared)),
        Err(error) => Err(Codec::Zlib.damaged(error)),
    }
}

pub fn reader(stored: Bytes) -> impl Read + Send {
    inflate::Reader::new(format(&stored), Cursor::new(stored))
}

pub fn encode(piece: &Piece) -> Vec<u8> {
    let history = piece.start.min(HISTORY);
    let input = &piece.input[piece.start - history..];
    deflate::encode(input, history, piece.is_last)
}

#[derive(Default)]
pub struct Joiner(Option<Adler32>);

impl Joiner {
    pub fn push(&mut self, encoded: &Encoded, out: Output) -> Result<()> {
        if self.0.is_none() {
            out(&HEADER)?;
        }
        let sum = self.0.get_or_insert(Adler32::new());
        sum.update(encoded.piece.bytes());
        out(&encoded.bytes)?;
        if encoded.piece.is_last { out(&sum.checksum().to_be_bytes()) } else { Ok(()) }
    }
}
