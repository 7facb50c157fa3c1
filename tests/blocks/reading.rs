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
    let index = |name| block::read_index(&data_file(&format!("reports/{name}.asdf")), 0);
    for name in ["crlf", "index_text_in_data", "index_without_blocks"] {
        assert_eq!(index(name), Some(offsets(name)), "{name}");
    }
    let (stale, right) =
        (index("stale_index_one_block").unwrap(), offsets("stale_index_one_block"));
    assert!(stale.len() == right.len() && stale[0] < right[0]);
    assert_eq!(index("padded_blocks"), None);
    let flow = b"\xff#ASDF BLOCK INDEX\n%YAML 1.1\n--- [2043, 16340]\n...\n\0\0";
    assert_eq!(block::read_index(flow, 0), Some(vec![2043, 16340]));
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
    let error = scan(&file[..2 * step - 1]).list[1].stored().unwrap_err();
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
    assert_eq!(block.stored().unwrap(), b"abc");
}

#[test]
fn a_range_decodes_only_what_it_needs() {
    let data = sample(&mut Rng::with_seed(1), 5 << 20);
    for (codec, len) in [(Codec::Lz4, 5 << 20), (Codec::Zlib, 1 << 20), (Codec::Zstd, 1 << 20)] {
        let mut stored = compress(&data[..len], codec);
        let damaged_from = stored.len() - 5000;
        stored[damaged_from..].fill(0xff);
        let block = compressed(&stored, len, codec);
        assert_eq!(block.chunk_size(), (codec == Codec::Lz4).then_some(4 << 20));
        assert_eq!(block.range(100..200).unwrap(), &data[100..200]);
        assert_eq!(block.data().unwrap_err().kind(), ErrorKind::Compression);
        assert_eq!(block.range(0..300).unwrap(), &data[..300]);
        assert_eq!(block.range(0..len + 1).unwrap_err().kind(), ErrorKind::OutOfBounds);
    }
}

#[test]
fn threads_that_race_on_a_block_see_the_same_bytes_at_the_same_address() {
    let data = sample(&mut Rng::with_seed(2), 1_200_000);
    let small_chunks = data.chunks(7001).flat_map(|chunk| compress(chunk, Codec::Lz4)).collect();
    let others = ENCODERS.map(|codec| (codec, compress(&data, codec)));
    for (codec, stored) in others.into_iter().chain([(Codec::Lz4, small_chunks)]) {
        let (block, barrier) = (compressed(&stored, data.len(), codec), Barrier::new(6));
        let read = |seed| {
            let mut rng = Rng::with_seed(seed);
            barrier.wait();
            let base = block.range(0..1).unwrap().as_ptr();
            for reach in (1..=60).map(|step| step * data.len() / 60) {
                let start = rng.usize(..reach);
                let range = start..rng.usize(start..=reach.min(start + 30_000));
                assert!(block.range(range.clone()).unwrap() == &data[range], "{codec:?}");
            }
            assert_eq!(block.data().unwrap().as_ptr(), base);
        };
        std::thread::scope(|scope| (0..6).for_each(|seed| drop(scope.spawn(move || read(seed)))));
        assert!(block.ready().unwrap() == data);
    }
}

#[test]
fn decoding_into_a_buffer_keeps_nothing() {
    let data = sample(&mut Rng::with_seed(3), 100_000);
    for codec in ENCODERS {
        let block = compressed(&compress(&data, codec), data.len(), codec);
        let mut out = vec![0; data.len()];
        block.decode_into(&mut out).unwrap();
        assert!(out == data && block.ready().is_none());
        assert_eq!(
            block.decode_into(&mut out[1..]).unwrap_err().kind(),
            ErrorKind::InvalidArgument
        );
    }
}

#[test]
fn above_the_memory_limit_decoded_bytes_go_to_an_unlinked_file() {
    let data = sample(&mut Rng::with_seed(4), 10_000);
    let file = Bytes::from(written(&[outgoing(&data, Some(Codec::Zlib))]));
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("later");
    let open = |limit| {
        let limits = DecodeLimits { max_memory: Some(limit), temp_dir: Some(folder.clone()) };
        block::scan(&file, 0, &limits).list.remove(0)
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
    assert_eq!(block.range(size - 2..size).unwrap(), [0, 7]);

    // Zeroed memory that is never touched costs nothing.
    let (blocks, size) = (three_blocks(), 5usize << 30);
    let mut file = vec![0; HEADER + size + blocks.len()];
    file[..HEADER].copy_from_slice(&blocks[..HEADER]);
    file[14..38].copy_from_slice(&(size as u64).to_be_bytes().repeat(3));
    file[HEADER + size..].copy_from_slice(&blocks);
    let list = block::scan(&file.into(), 0, &DecodeLimits::default()).list;
    assert_eq!((list[0].data().unwrap().len(), list[3].data().unwrap()), (size, &b"third"[..]));
}
