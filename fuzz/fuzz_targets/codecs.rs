//! Holds the compressors against other implementations. The first byte says what the rest is.
#![no_main]

use std::io::{Read, Write};
use std::sync::Arc;

use asdf::block::{self, Block, Header, Outgoing};
use asdf::codec::Codec;
use asdf::storage::Bytes;
use bzip2::bufread::MultiBzDecoder;

/// A few bytes can rightly decode to more than the fuzzer has time for.
const LARGEST: usize = 1 << 20;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    match *input {
        [0, ref data @ ..] => {
            let stored = encode(data, Codec::Zlib);
            assert!(miniz_oxide::inflate::decompress_to_vec_zlib(&stored).unwrap() == data);
        }
        [1, ref data @ ..] => assert!(bunzip2(&encode(data, Codec::Bzip2)).unwrap() == data),
        [2, low, high, change, ref data @ ..] => {
            // Checksums keep random bytes from getting far, so start from a sound stream.
            let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
            encoder.write_all(data).unwrap();
            let mut stored = encoder.finish().unwrap().repeat(2);
            let at = usize::from(u16::from_le_bytes([low, high])) % stored.len();
            stored[at] ^= change;
            let ours = decode(&stored, 2 * data.len(), Codec::Bzip2);
            assert!(ours == bunzip2(&stored).filter(|theirs| theirs.len() == 2 * data.len()));
        }
        [3, ref stored @ ..] => drop(decode(stored, 1000, Codec::Bzip2)),
        [4, a, b, c, d, ref stored @ ..] => {
            drop(decode(stored, u32::from_le_bytes([a, b, c, d]) as usize, Codec::Lz4));
        }
        [_, ref stored @ ..] if stored.len() >= 16 => {
            // A bare Blosc chunk, mended so that the sizes agree.
            let mut stored = stored.to_vec();
            let len = stored.len() as u32;
            stored[12..16].copy_from_slice(&len.to_le_bytes());
            let size = u32::from_le_bytes(stored[4..8].try_into().unwrap());
            decode(&stored, size as usize, Codec::Blosc);
        }
        _ => {}
    }
});

fn encode(data: &[u8], codec: Codec) -> Vec<u8> {
    let block = Arc::new(Block::new(Bytes::copy_from_slice(data)));
    let mut file = Vec::new();
    let outgoing = Outgoing { block, recode: Some(Some(codec)), allocated_size: None };
    block::write_all(&mut file, &[outgoing], false).unwrap();
    file.split_off(Header::WRITTEN_LEN)
}

fn decode(stored: &[u8], size: usize, codec: Codec) -> Option<Vec<u8>> {
    let (stored, size) = (Bytes::copy_from_slice(stored), size.min(LARGEST) as u64);
    Block::precompressed(stored, size, Codec::field(Some(codec))).data().ok().map(<[u8]>::to_vec)
}

fn bunzip2(stored: &[u8]) -> Option<Vec<u8>> {
    let mut data = Vec::new();
    MultiBzDecoder::new(stored).read_to_end(&mut data).ok().map(|_| data)
}
