//! Tests of the binary half of the format: framing, blocks and compressors.

mod checksums;
mod codecs;
mod framing;
mod reading;
mod writing;

use std::sync::Arc;

use asdf::block::{self, Block, Blocks, DecodeLimits, Outgoing};
use asdf::codec::Codec;
use asdf::framing::Framing;
use asdf::storage::{Bytes, Source};
use fastrand::Rng;
use md5::{Digest, Md5};

const ENCODERS: [Codec; 4] = [Codec::Zlib, Codec::Bzip2, Codec::Lz4, Codec::Zstd];

fn data_file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The blocks of a file in `tests/data/reports`.
fn report(name: &str) -> Blocks {
    let file = Source::from(data_file(&format!("reports/{name}.asdf")));
    let from = Framing::read(&file).unwrap().blocks_from as u64;
    block::scan(&file, from, &DecodeLimits::default()).unwrap()
}

/// The blocks of bytes that have no header or tree.
fn scan(bytes: &[u8]) -> Blocks {
    block::scan(&bytes.to_vec().into(), 0, &DecodeLimits::default()).unwrap()
}

fn read(block: &Block, range: std::ops::Range<usize>) -> asdf::Result<Vec<u8>> {
    let mut out = vec![0; range.len()];
    block.read_into(range.start as u64, &mut out).map(|()| out)
}

/// By another implementation than the library's.
fn md5(bytes: &[u8]) -> [u8; 16] {
    Md5::digest(bytes).into()
}

/// Stretches of noise, of runs and of repeats.
fn sample(rng: &mut Rng, len: usize) -> Vec<u8> {
    let mut data = Vec::with_capacity(len);
    while data.len() < len {
        let count = rng.usize(1..600);
        match rng.u8(..4) {
            0 => data.resize(data.len() + count, rng.u8(..)),
            1 if data.len() > count => {
                let from = rng.usize(data.len().saturating_sub(40_000)..data.len() - count);
                data.extend_from_within(from..from + count);
            }
            _ => data.extend((0..count).map(|_| rng.u8(..40))),
        }
    }
    data.truncate(len);
    data
}

fn outgoing(data: &[u8], codec: Option<Codec>) -> Outgoing {
    let block = Arc::new(Block::new(Bytes::copy_from_slice(data)));
    Outgoing { block, recode: Some(codec), allocated_size: None }
}

fn written(blocks: &[Outgoing]) -> Vec<u8> {
    let mut file = Vec::new();
    block::write_all(&mut file, blocks, true).unwrap();
    file
}

/// The stored bytes that the library makes of `data`.
fn compress(data: &[u8], codec: Codec) -> Vec<u8> {
    written(&[outgoing(data, Some(codec))]).split_off(block::Header::WRITTEN_LEN)
}

fn compressed(stored: &[u8], size: usize, codec: Codec) -> Block {
    Block::precompressed(Bytes::copy_from_slice(stored), size as u64, Codec::field(Some(codec)))
}
