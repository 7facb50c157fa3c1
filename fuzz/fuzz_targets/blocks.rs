//! The input is a file. Its blocks are found, decoded every way, verified and written again.
#![no_main]

use asdf::block::{self, Block, DecodeLimits, Outgoing};
use asdf::framing::Framing;
use asdf::storage::Source;

/// A few bytes can rightly decode to more than the fuzzer has time for.
const LARGEST: u64 = 4 << 20;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let file = Source::from(input.to_vec());
    let from = Framing::read(&file).map_or(0, |framing| framing.blocks_from as u64);
    block::read_index(&file, from).unwrap();
    let mut blocks = block::scan(&file, from, &DecodeLimits::default()).unwrap().list;
    blocks.retain(|block| block.data_size() <= LARGEST && block.stored().is_ok());
    for (block, verification) in blocks.iter().zip(block::verify_all(&blocks)) {
        assert_eq!(block.verify(), verification);
        decode_every_way(block);
    }

    let mut copy = Vec::new();
    let outgoing: Vec<_> = blocks.iter().cloned().map(Outgoing::from).collect();
    block::write_all(&mut copy, &outgoing, true).unwrap();
    let again = block::scan(&copy.into(), 0, &DecodeLimits::default()).unwrap();
    assert_eq!(again.damage, None);
    let stored = again.list.iter().map(|block| block.stored_data());
    assert!(stored.eq(blocks.iter().map(|block| block.stored_data())));
});

fn decode_every_way(block: &Block) {
    if block.check().is_err() {
        return assert!(block.data().is_err());
    }
    let mut whole = vec![0; block.data_size() as usize];
    let is_sound = block.decode_into(&mut whole).is_ok();
    let middle = whole.len() / 4..whole.len() / 2;
    let mut part = vec![0; middle.len()];
    let (outcome, data) = (block.read_into(middle.start as u64, &mut part), block.data());
    if is_sound && let Ok(data) = data {
        assert!(data == whole && outcome.is_ok() && part == whole[middle]);
    }
}
