use std::sync::Arc;

use asdf::block::{self, Block, BlockWriter, Header, Outgoing};
use asdf::codec::Codec;
use asdf::storage::{Bytes, Sink};
use asdf::{ErrorKind, Result};
use fastrand::Rng;

use crate::{ENCODERS, compress, compressed, md5, outgoing, report, sample, scan, written};

/// A sink that cannot seek, and is full at `capacity`.
struct Pipe {
    bytes: Vec<u8>,
    capacity: usize,
}

impl Sink for Pipe {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if self.bytes.len() + bytes.len() > self.capacity {
            return Err(ErrorKind::System(28).because("full"));
        }
        self.bytes.write(bytes)
    }

    fn position(&self) -> u64 {
        self.bytes.position()
    }
}

fn pipe(capacity: usize) -> Pipe {
    Pipe { bytes: Vec::new(), capacity }
}

fn as_stored(blocks: &[Arc<Block>]) -> Vec<Outgoing> {
    blocks.iter().cloned().map(Outgoing::from).collect()
}

fn any_codec(rng: &mut Rng) -> Option<Codec> {
    ENCODERS.get(rng.usize(..6)).copied()
}

#[test]
fn any_mix_of_blocks_comes_back_from_any_sink() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..12 {
        let (mut blocks, mut contents) = (Vec::new(), Vec::new());
        for _ in 0..rng.usize(..9) {
            let len = rng.usize(..100) << rng.u8(..14);
            let data = sample(rng, len);
            let block = Arc::new(match any_codec(rng).filter(|_| rng.bool()) {
                Some(codec) => compressed(&compress(&data, codec), len, codec),
                None => Block::new(Bytes::copy_from_slice(&data)),
            });
            let recode = Some(any_codec(rng)).filter(|_| rng.u8(..4) > 0);
            blocks.push(Outgoing { block, recode, allocated_size: Some(rng.u64(..9000)) });
            contents.push(data);
        }
        let (mut file, mut piped, checksums) =
            (b"tree\n".to_vec(), pipe(usize::MAX), rng.u8(..4) > 0);
        piped.write(&file).unwrap();
        let offsets = block::write_all(&mut file, &blocks, checksums).unwrap();
        assert_eq!(block::write_all(&mut piped, &blocks, checksums).unwrap(), offsets);
        assert!(piped.bytes == file);
        let read = scan(&file);
        assert_eq!((read.list.len(), read.damage), (blocks.len(), None));
        for (n, block) in read.list.iter().enumerate() {
            let (header, stored) = (block.header(), block.stored_data().unwrap());
            assert!(block.data().unwrap() == contents[n]);
            assert_eq!(block.offset(), Some(offsets[n]));
            assert_eq!(block.codec(), blocks[n].recode.map_or(blocks[n].block.codec(), Ok));
            assert_eq!(header.checksum, if checksums { md5(stored) } else { [0; 16] });
            assert_eq!(
                header.allocated_size,
                blocks[n].allocated_size.unwrap().max(header.used_size)
            );
        }
    }
}

#[test]
fn untouched_blocks_keep_their_bytes_checksums_and_padding() {
    for name in ["checksum_conventions", "padded_blocks", "blsc_many_chunks", "streamed_rows"] {
        let before = report(name).list;
        let file = written(&as_stored(&before));
        assert_eq!(written(&as_stored(&scan(&file).list)), file);
        let parts = |block: &Arc<Block>| (*block.header(), block.stored_data().unwrap().to_vec());
        assert!(scan(&file).list.iter().map(parts).eq(before.iter().map(parts)), "{name}");
    }
}

#[test]
fn an_absurd_last_allocation_is_not_written_out() {
    let mut file = written(&[outgoing(b"data", None)]);
    file[14..22].fill(0xff);
    assert!(written(&as_stored(&scan(&file).list)).len() < 200);
}

#[test]
fn a_streamed_block_that_is_not_last_becomes_ordinary() {
    let mut file = pipe(usize::MAX);
    let mut writer = BlockWriter::begin_streamed(&mut file).unwrap();
    writer.write(&mut file, b"some ").unwrap();
    writer.write(&mut file, b"rows").unwrap();
    assert_eq!(writer.finish(&mut file).unwrap(), *scan(&file.bytes).list[0].header());
    let streamed = scan(&file.bytes).list.remove(0);
    let [first, last] = &scan(&written(&as_stored(&[streamed.clone(), streamed]))).list[..] else {
        panic!("expected two blocks");
    };
    assert_eq!((first.is_streamed(), last.is_streamed()), (false, true));
    assert_eq!([first.data().unwrap(), last.data().unwrap()], [b"some rows"; 2]);
    assert_eq!(first.header().checksum, md5(b"some rows"));
}

#[test]
fn a_block_is_written_in_pieces_of_any_size() {
    let rng = &mut Rng::with_seed(2);
    let data = sample(rng, 40_000).repeat(240);
    for codec in ENCODERS.map(Some).into_iter().chain([None]) {
        for len in [0, 1000, if codec == Some(Codec::Bzip2) { 300_000 } else { data.len() }] {
            let (mut file, mut rest) = (Vec::new(), &data[..len]);
            let mut writer = BlockWriter::begin(&mut file, codec, true).unwrap();
            while !rest.is_empty() {
                let count = (rng.usize(..100) << rng.u8(..15)).min(rest.len());
                writer.write(&mut file, rest.split_off(..count).unwrap()).unwrap();
            }
            let header = writer.finish(&mut file).unwrap();
            let block = scan(&file).list.remove(0);
            assert_eq!(
                (*block.header(), header.checksum),
                (header, md5(&file[Header::WRITTEN_LEN..]))
            );
            assert!(block.data().unwrap() == &data[..len], "{codec:?} {len}");
        }
    }
    assert!(BlockWriter::begin(&mut pipe(100), None, true).is_err());
}

#[test]
fn errors_end_a_write() {
    let data = sample(&mut Rng::with_seed(3), 100_000);
    let blocks = vec![outgoing(&data, Some(Codec::Lz4)); 40];
    for capacity in [0, 100, 500_000] {
        let error = block::write_all(&mut pipe(capacity), &blocks, true).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::System(28));
    }
    let file = written(&blocks[..1]);
    let cut_off = Outgoing::from(scan(&file[..100]).list.remove(0));
    for (bad, kind) in [
        (cut_off, ErrorKind::Truncated),
        (outgoing(b"", Some(Codec::Blosc)), ErrorKind::UnknownCompression),
    ] {
        let mut sink = Vec::new();
        let error = block::write_all(&mut sink, &[blocks[0].clone(), bad], true).unwrap_err();
        assert_eq!((error.kind(), sink.len()), (kind, 0));
    }
}

#[test]
fn a_hundred_thousand_blocks_and_their_index() {
    let blocks: Vec<_> = (0..100_000u32).map(|n| outgoing(&n.to_le_bytes(), None)).collect();
    let mut file = Vec::new();
    let offsets = block::write_all(&mut file, &blocks, false).unwrap();
    let end = file.len();
    block::write_index(&mut file, &offsets).unwrap();
    assert!(file[end..].starts_with(b"#ASDF BLOCK INDEX\n%YAML 1.1\n---\n- 0\n- 58\n"));
    assert_eq!(block::read_index(&file.clone().into(), 0).unwrap(), Some(offsets));
    let read = scan(&file);
    assert_eq!((read.list.len(), read.damage), (100_000, None));
    assert_eq!(read.list[99_999].data().unwrap(), 99_999u32.to_le_bytes());
}
