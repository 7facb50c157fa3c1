use asdf::block::{self, Header, Verification};
use asdf::codec::Codec;
use fastrand::Rng;

use crate::{md5, outgoing, report, sample, scan, written};

#[test]
fn every_convention_is_accepted() {
    let blocks = report("checksum_conventions").list;
    let digests = [blocks[0].data(), blocks[1].stored_data(), blocks[2].stored_data()]
        .map(|bytes| md5(bytes.unwrap()));
    let expected = digests.map(|computed| Ok(Verification { is_valid: true, computed }));
    assert_eq!(block::verify_all(&blocks), expected);
    assert!(!blocks[2].header().has_checksum());
}

#[test]
fn blocks_of_mixed_sizes_get_their_own_digests_in_any_order() {
    let rng = &mut Rng::with_seed(1);
    for count in [1, 2, 3, 7, 17, 70] {
        let new = |_| {
            let (len, codec) =
                (rng.usize(1..200) << rng.u8(..10), rng.bool().then_some(Codec::Lz4));
            outgoing(&sample(rng, len), codec)
        };
        let mut file = written(&(0..count).map(new).collect::<Vec<_>>());
        let damaged = rng.usize(..count);
        let offset = scan(&file).list[damaged].offset().unwrap() as usize;
        file[offset + Header::WRITTEN_LEN] ^= 1;
        let blocks = scan(&file).list;
        let expected: Vec<_> = (blocks.iter().enumerate())
            .map(|(n, block)| {
                Ok(Verification { is_valid: n != damaged, computed: md5(block.stored_data()?) })
            })
            .collect();
        assert_eq!(block::verify_all(&blocks), expected);
        for n in (0..count).chain((0..count).map(|_| rng.usize(..count))) {
            assert_eq!(blocks[n].verify(), expected[n]);
        }
    }
}
