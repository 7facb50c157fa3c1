use std::io::{Read, Write};

use asdf::ErrorKind;
use asdf::codec::Codec;
use bzip2::Compression;
use fastrand::Rng;

use crate::{ENCODERS, compress, compressed, data_file, sample};

fn bzip2(data: &[u8], level: u32) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), Compression::new(level));
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

fn lz4_frame(data: &[u8]) -> Vec<u8> {
    let mut encoder = lz4_flex::frame::FrameEncoder::new(Vec::new());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

/// Decodes without the library, and as Python does: one stream, with nothing after it.
fn decode_elsewhere(mut stored: &[u8], codec: Codec) -> Vec<u8> {
    let mut data = Vec::new();
    match codec {
        Codec::Zlib => return miniz_oxide::inflate::decompress_to_vec_zlib(stored).unwrap(),
        Codec::Bzip2 => {
            bzip2::bufread::BzDecoder::new(&mut stored).read_to_end(&mut data).unwrap();
        }
        Codec::Zstd => {
            let decoder = zstd::Decoder::with_buffer(&mut stored).unwrap();
            decoder.single_frame().read_to_end(&mut data).unwrap();
        }
        _ => {
            while let Some((&len, rest)) = stored.split_first_chunk() {
                let chunk;
                (chunk, stored) = rest.split_at(u32::from_be_bytes(len) as usize);
                data.extend(lz4_flex::block::decompress_size_prepended(chunk).unwrap());
            }
        }
    }
    assert!(stored.is_empty());
    data
}

/// Each Blosc chunk that C-Blosc made, with its length before it, and what it holds.
fn blosc_chunks() -> Vec<(Vec<u8>, Vec<u8>)> {
    let (file, sample) = (data_file("blosc/chunks.bin"), data_file("blosc/sample.bin"));
    let mut rest = &file[..];
    let next = || {
        let chunk = rest.split_off(..4 + u32::from_be_bytes(*rest.first_chunk()?) as usize)?;
        let element_size = usize::from(chunk[7]);
        Some((chunk.to_vec(), sample[..sample.len() / element_size * element_size].to_vec()))
    };
    std::iter::from_fn(next).collect()
}

/// A small block of every compressor: its stored bytes and its data.
fn small_blocks(rng: &mut Rng) -> Vec<(Codec, Vec<u8>, Vec<u8>)> {
    let data = sample(rng, 3000);
    let mut blocks: Vec<_> =
        ENCODERS.map(|codec| (codec, compress(&data, codec), data.clone())).into();
    blocks.push((Codec::Lz4Frame, lz4_frame(&data), data));
    let blosc = blosc_chunks().into_iter().step_by(13);
    blocks.extend(blosc.map(|(stored, data)| (Codec::Blosc, stored, data)));
    blocks
}

#[test]
fn names() {
    for codec in Codec::ALL {
        assert_eq!(Codec::from_name(&Codec::field(Some(codec))), Ok(Some(codec)));
    }
    assert_eq!((Codec::from_name(b""), Codec::from_name(&[0; 4])), (Ok(None), Ok(None)));
    let error = Codec::from_name(b"z\x1b").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownCompression);
    assert!(error.to_string().ends_with("z\\x1b"));
}

#[test]
fn other_decoders_read_what_is_written() {
    let rng = &mut Rng::with_seed(1);
    for codec in ENCODERS {
        let several_pieces = if codec == Codec::Lz4 { 8 << 20 } else { 2 << 20 };
        for len in [0, 1, 2, 5, 1000, 80_000, several_pieces, several_pieces + 1] {
            let data = sample(rng, len);
            let stored = compress(&data, codec);
            assert!(decode_elsewhere(&stored, codec) == data, "{codec:?} {len}");
            assert!(compressed(&stored, len, codec).data().unwrap() == data, "{codec:?} {len}");
        }
    }
}

#[test]
fn short_inputs_of_every_texture_pass_between_us_and_other_implementations() {
    let rng = &mut Rng::with_seed(8);
    for _ in 0..400 {
        let (highest, longest_run) = (u8::MAX >> rng.u8(..8), 1 << rng.u8(..10));
        let (period, len) = (rng.usize(1..=2 << rng.clone().u8(..12)), rng.usize(..6000));
        let runs = std::iter::repeat_with(|| vec![rng.u8(..=highest); rng.usize(1..=longest_run)]);
        let pattern: Vec<u8> = runs.flatten().take(period).collect();
        let data = pattern.repeat(len.div_ceil(period));
        for codec in [Codec::Zlib, Codec::Bzip2] {
            assert!(decode_elsewhere(&compress(&data, codec), codec) == data, "{codec:?}");
        }
        assert!(compressed(&bzip2(&data, 1), data.len(), Codec::Bzip2).data().unwrap() == data);
    }
}

#[test]
fn bzip2_blocks_hold_runs_of_every_length() {
    // Runs of four grow in bzip2's first step; long ones shrink and are cut at 255.
    for (run, len) in [(4, 1_500_000), (255, 3_000_000), (256, 300_000), (259, 300_000)] {
        let rng = &mut Rng::with_seed(2);
        let runs = std::iter::repeat_with(|| std::iter::repeat_n(rng.u8(..), run));
        let data: Vec<u8> = runs.flatten().take(len).collect();
        assert!(decode_elsewhere(&compress(&data, Codec::Bzip2), Codec::Bzip2) == data, "{run}");
    }
}

#[test]
fn output_is_within_five_percent_of_the_highest_levels() {
    let rng = &mut Rng::with_seed(3);
    let periodic = sample(rng, 20_000).repeat(60);
    let sparse = (0..3_000_000).map(|_| u8::from(rng.u16(..) < 20)).collect();
    let counting = (0..100_000u32).flat_map(u32::to_le_bytes).collect();
    let faint = (0..50_000).flat_map(|_| [rng.u8(..4) + rng.u8(..4), 0]).collect();
    for data in [sample(rng, 1_200_000), periodic, sparse, counting, faint] {
        let zlib = miniz_oxide::deflate::compress_to_vec_zlib(&data, 9);
        for (codec, reference) in [(Codec::Zlib, zlib), (Codec::Bzip2, bzip2(&data, 9))] {
            let (ours, theirs) = (compress(&data, codec).len(), reference.len());
            assert!(ours * 100 <= theirs * 105, "{codec:?}: {ours} against {theirs}");
        }
    }
}

#[test]
fn streams_of_other_encoders_are_read_whole_and_in_steps() {
    let data = sample(&mut Rng::with_seed(4), 500_000);
    let (head, tail) = data.split_at(170_001);
    let zstd = |data| zstd::encode_all(data, 1).unwrap();
    for (codec, stored) in [
        (Codec::Zlib, miniz_oxide::deflate::compress_to_vec_zlib(&data, 6)),
        (
            Codec::Zlib,
            sirocco::compress(sirocco::Format::Gzip, sirocco::deflate::Level::DEFAULT, &data),
        ),
        (Codec::Bzip2, bzip2(&data, 1)),
        (Codec::Bzip2, [bzip2(head, 1), bzip2(&[], 9), bzip2(tail, 2)].concat()),
        (Codec::Zstd, [zstd(head), zstd(tail)].concat()),
        (Codec::Lz4Frame, [lz4_frame(head), lz4_frame(tail)].concat()),
    ] {
        assert!(compressed(&stored, data.len(), codec).data().unwrap() == data, "{codec:?}");
        let block = compressed(&stored, data.len(), codec);
        for start in (0..data.len()).step_by(50_000) {
            assert!(
                crate::read(&block, start..start + 50_000).unwrap() == data[start..start + 50_000]
            );
        }
    }
}

#[test]
fn a_bzip2_mark_inside_a_block_is_not_a_boundary() {
    // A block lists its byte values as bits, so these three rows of 16 spell the block mark.
    let rows = [0x3141u16, 0x5926, 0x5359];
    let values: Vec<u8> =
        (0..48).filter(|&v| rows[usize::from(v / 16)] << (v % 16) >= 0x8000).collect();
    let data = values.repeat(50);
    let ordinary = sample(&mut Rng::with_seed(5), 150_000);
    let stored = [bzip2(&ordinary, 1), bzip2(&data, 1)].concat();
    let expected = [ordinary, data].concat();
    let block = compressed(&stored, expected.len(), Codec::Bzip2);
    assert_eq!(crate::read(&block, 0..10).unwrap(), &expected[..10]);
    assert!(block.data().unwrap() == expected);
}

#[test]
fn blosc_is_read_in_every_mode_and_both_framings() {
    let chunks = blosc_chunks();
    assert_eq!(chunks.len(), 72);
    for (number, (stored, data)) in chunks.iter().enumerate() {
        assert!(
            compressed(&stored[4..], data.len(), Codec::Blosc).data().unwrap() == data,
            "{number}"
        );
    }
    let (stored, data): (Vec<_>, Vec<_>) = chunks.into_iter().unzip();
    let (stored, data) = (stored.concat(), data.concat());
    assert!(compressed(&stored, data.len(), Codec::Blosc).data().unwrap() == data);
}

#[test]
fn a_wrong_size_is_an_error() {
    for (codec, stored, data) in small_blocks(&mut Rng::with_seed(6)) {
        for size in [0, 1, data.len() - 1, data.len() + 1, 2 * data.len()] {
            let block = compressed(&stored, size, codec);
            assert_eq!(
                block.data().unwrap_err().kind(),
                ErrorKind::Compression,
                "{codec:?} {size}"
            );
            assert!(block.data().is_err() && block.direct().is_none());
            assert!(block.decode_into(&mut vec![0; size]).is_err());
            assert!(block.visit(|_| Ok(())).is_err());
        }
        assert!(compressed(&stored, 1 << 50, codec).check().is_err());
    }
}

#[test]
fn damage_never_panics_or_passes_for_data() {
    let rng = &mut Rng::with_seed(7);
    for (codec, stored, data) in small_blocks(rng) {
        let has_own_checksum = matches!(codec, Codec::Zlib | Codec::Bzip2 | Codec::Zstd);
        for _ in 0..100 {
            let cut = compressed(&stored[..rng.usize(..stored.len())], data.len(), codec);
            assert!(cut.data().ok().is_none_or(|read| read == data), "{codec:?}");
            let mut changed = stored.clone();
            changed[rng.usize(..stored.len())] ^= rng.u8(1..);
            if let Ok(read) = compressed(&changed, data.len(), codec).data() {
                assert!(read == data || !has_own_checksum, "{codec:?}");
            }
        }
    }
}
