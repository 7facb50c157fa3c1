use std::sync::Barrier;

use asdf::ErrorKind;
use asdf::block::{self, Block, DecodeLimits, Header};
use asdf::codec::Codec;
use asdf::storage::Bytes;
use fastrand::Rng;

use crate::{ENCODERS, compress, compressed, data_file, outgoing, report, sample, scan, written};

const HEADER: usize = Header::WRITTEN_LEN;

fn three_blocks() -> Vec<u8> {
    written(&[b"first", b"other", b"third"].map(|data| outgoing(data, None)))
}

#[test]
fn every_sample_file_has_whole_blocks_that_match_their_checksums() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/reports");
    let mut count = 0;
    for entry in std::fs::read_dir(folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let Some(name) = name.strip_suffix(".asdf") else { continue };
        let blocks = report(name);
        assert_eq!(blocks.damage, None, "{name}");
        for block in blocks.list {
            assert_eq!(block.data().unwrap().len() as u64, block.data_size(), "{name}");
            assert!(block.verify().unwrap().is_valid, "{name}");
            count += 1;
        }
    }
    assert!(count > 80);
}

#[test]
fn the_index_is_read_but_not_trusted() {
    let offsets =
        |name| report(name).list.iter().map(|block| block.offset().unwrap()).collect::<Vec<_>>();
    let index =
        |name| block::read_index(&data_file(&format!("reports/{name}.asdf")).into(), 0).unwrap();
    for name in ["crlf", "index_text_in_data", "index_without_blocks"] {
        assert_eq!(index(name), Some(offsets(name)), "{name}");
    }
    let (stale, right) =
        (index("stale_index_one_block").unwrap(), offsets("stale_index_one_block"));
    assert!(stale.len() == right.len() && stale[0] < right[0]);
    assert_eq!(index("padded_blocks"), None);
    let flow = b"\xff#ASDF BLOCK INDEX\n%YAML 1.1\n--- [2043, 16340]\n...\n\0\0";
    assert_eq!(block::read_index(&flow.to_vec().into(), 0).unwrap(), Some(vec![2043, 16340]));
}

#[test]
fn a_cut_file_keeps_its_earlier_blocks() {
    let (file, step) = (three_blocks(), HEADER + 5);
    for len in 0..=file.len() {
        let blocks = scan(&file[..len]);
        assert_eq!(blocks.list.len(), (len + 5) / step);
        assert_eq!(blocks.list.iter().filter(|block| block.data().is_ok()).count(), len / step);
        // The start of a first header is all that there is to tell it from padding.
        let expected = (len % step != 0).then_some(ErrorKind::Truncated);
        assert_eq!(blocks.damage.map(|error| error.kind()), expected, "{len}");
    }
    let error = scan(&file[..2 * step - 1]).list[1].stored_data().unwrap_err();
    assert_eq!(
        error.to_string(),
        "block 1 at offset 59: the file ends after 4 of the block's 5 bytes"
    );
}

#[test]
fn a_damaged_magic_stops_the_walk_and_renumbers_nothing() {
    for number in 0..3 {
        for magic in [b"\xd3BLX", b"\0\0\0\0"] {
            let (mut file, offset) = (three_blocks(), number * (HEADER + 5));
            file[offset..offset + 4].copy_from_slice(magic);
            let blocks = scan(&file);
            let error = blocks.damage.unwrap();
            assert_eq!((blocks.list.len(), error.kind()), (number, ErrorKind::BlockMagic));
            assert!(error.to_string().starts_with(&format!("block {number} at offset {offset}: ")));
        }
    }
}

#[test]
fn headers_that_contradict_themselves_are_errors() {
    // The header size, the allocated size and the data size.
    for (at, value) in [(5, 47), (21, 4), (37, 6)] {
        let mut file = three_blocks();
        file[at] = value;
        let blocks = scan(&file);
        let error = blocks.damage.unwrap_or_else(|| blocks.list[0].check().unwrap_err());
        assert_eq!(error.kind(), ErrorKind::BlockHeader);
    }
}

#[test]
fn an_unknown_compressor_leaves_the_stored_bytes_readable() {
    let block = Block::precompressed(Bytes::from_static(b"abc"), 10, *b"what");
    assert_eq!(block.data().unwrap_err().kind(), ErrorKind::UnknownCompression);
    assert_eq!(block.stored_data().unwrap(), b"abc");
}

#[test]
fn a_range_decodes_only_the_chunks_that_it_needs() {
    let data = sample(&mut Rng::with_seed(1), 5 << 20);
    let mut stored = compress(&data, Codec::Lz4);
    let damaged_from = stored.len() - 5000;
    stored[damaged_from..].fill(0xff);
    let block = compressed(&stored, data.len(), Codec::Lz4);
    assert_eq!(block.chunk_size(), Some(4 << 20));
    assert_eq!(crate::read(&block, 100..200).unwrap(), &data[100..200]);
    assert_eq!(block.data().unwrap_err().kind(), ErrorKind::Compression);
    assert_eq!(crate::read(&block, 0..300).unwrap(), &data[..300]);
    assert_eq!(crate::read(&block, 0..data.len() + 1).unwrap_err().kind(), ErrorKind::OutOfBounds);
}

#[test]
fn no_range_of_a_stream_is_given_before_its_own_check_has_passed() {
    let rng = &mut Rng::with_seed(5);
    for (codec, len) in [
        (Codec::Zlib, 200_000),
        (Codec::Zlib, 2_500_000),
        (Codec::Bzip2, 60_000),
        (Codec::Zstd, 400_000),
    ] {
        let data = sample(rng, len);
        let stored = compress(&data, codec);
        for _ in 0..20 {
            let (mut flipped, start) = (stored.clone(), rng.usize(..len - 1000));
            flipped[rng.usize(..stored.len())] ^= 1 << rng.u8(..8);
            let part = crate::read(&compressed(&flipped, len, codec), start..start + 1000);
            match part {
                Ok(part) => assert!(part == data[start..start + 1000], "{codec:?}"),
                Err(error) => assert_eq!(error.kind(), ErrorKind::Compression),
            }
        }
    }
}

#[test]
fn threads_that_race_on_a_block_see_the_same_bytes() {
    let data = sample(&mut Rng::with_seed(2), 1_200_000);
    let small_chunks = data.chunks(7001).flat_map(|chunk| compress(chunk, Codec::Lz4)).collect();
    let others = ENCODERS.map(|codec| (codec, compress(&data, codec)));
    for (codec, stored) in others.into_iter().chain([(Codec::Lz4, small_chunks)]) {
        let (block, barrier) = (compressed(&stored, data.len(), codec), Barrier::new(6));
        let read = |seed| {
            let mut rng = Rng::with_seed(seed);
            barrier.wait();
            for reach in (1..=60).map(|step| step * data.len() / 60) {
                let start = rng.usize(..reach);
                let range = start..rng.usize(start..=reach.min(start + 30_000));
                assert!(crate::read(&block, range.clone()).unwrap() == data[range], "{codec:?}");
            }
            block.data().unwrap().as_ptr().addr()
        };
        let addresses = std::thread::scope(|scope| {
            [0, 1, 2, 3, 4, 5]
                .map(|seed| scope.spawn(move || read(seed)))
                .map(|it| it.join().unwrap())
        });
        assert_eq!(addresses, [block.data().unwrap().as_ptr().addr(); 6]);
        assert!(block.data().unwrap() == data);
    }
}

#[test]
fn decoding_into_a_buffer_keeps_nothing() {
    let data = sample(&mut Rng::with_seed(3), 100_000);
    for codec in ENCODERS {
        let block = compressed(&compress(&data, codec), data.len(), codec);
        let mut out = vec![0; data.len()];
        block.decode_into(&mut out).unwrap();
        assert!(out == data && block.direct().is_none());
        assert_eq!(
            block.decode_into(&mut out[1..]).unwrap_err().kind(),
            ErrorKind::InvalidArgument
        );
    }
}

#[test]
fn above_the_memory_limit_decoded_bytes_go_to_an_unlinked_file() {
    let data = sample(&mut Rng::with_seed(4), 10_000);
    let file = asdf::storage::Source::from(written(&[outgoing(&data, Some(Codec::Zlib))]));
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("later");
    let open = |limit| {
        let limits = DecodeLimits {
            max_memory: Some(limit),
            temp_dir: Some(folder.clone()),
            verifies: false,
        };
        block::scan(&file, 0, &limits).unwrap().list.remove(0)
    };
    assert_eq!(open(10_000).data().unwrap(), data);
    let block = open(9_999);
    assert!(block.data().unwrap_err().to_string().contains("later"));
    std::fs::create_dir(&folder).unwrap();
    assert_eq!(block.data().unwrap(), data);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn sizes_beyond_4_gib_do_not_wrap() {
    let chunk = compress(&[vec![0; (4 << 20) - 1], vec![7]].concat(), Codec::Lz4);
    let size = 1100 * (4 << 20);
    let block = compressed(&chunk.repeat(1100), size, Codec::Lz4);
    assert_eq!(crate::read(&block, size - 2..size).unwrap(), [0, 7]);

    // Zeroed memory that is never touched costs nothing.
    let (blocks, size) = (three_blocks(), 5usize << 30);
    let mut file = vec![0; HEADER + size + blocks.len()];
    file[..HEADER].copy_from_slice(&blocks[..HEADER]);
    file[14..38].copy_from_slice(&(size as u64).to_be_bytes().repeat(3));
    file[HEADER + size..].copy_from_slice(&blocks);
    let list = block::scan(&file.into(), 0, &DecodeLimits::default()).unwrap().list;
    assert_eq!((list[0].data().unwrap().len(), list[3].data().unwrap()), (size, &b"third"[..]));
}
