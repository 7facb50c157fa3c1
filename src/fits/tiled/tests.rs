//! Seeded properties of tiles. `capi-tests/test_fits_compressed.py` has astropy's and fpack's view.

use fastrand::Rng;

use super::grid::Grid;
use super::rice;
use crate::ndarray::{Order, element_count};

type Decode = fn(&[u8], usize, &mut [i32]) -> Option<()>;

/// Pixels whose differences take each of Rice's three modes, and long unary parts.
fn pixels(rng: &mut Rng) -> Vec<i32> {
    let mut pixels = Vec::new();
    for _ in 0..rng.usize(1..6) {
        let (level, spread) = (rng.i32(..) >> rng.u32(..32), rng.u32(1..33));
        pixels.extend((0..rng.usize(1..90)).map(|_| {
            let spike = if rng.u8(..40) == 0 { 6 } else { 0 };
            level.wrapping_add(rng.i32(..).unbounded_shr(spread.saturating_sub(spike)).max(0))
        }));
    }
    pixels
}

#[test]
fn rice_decodes_what_another_implementation_encodes() {
    let mut rng = Rng::with_seed(1);
    for round in 0..3000 {
        let (wide, block) = (pixels(&mut rng), [16, 32][round % 2]);
        let (count, mut bytes) = (wide.len(), Vec::new());
        let mut encoder = ricecomp::write::RCEncoder::new(&mut bytes);
        let (decode, expected): (Decode, Vec<i32>) = match round % 3 {
            0 => {
                let narrow: Vec<_> = wide.iter().map(|&pixel| pixel as i8).collect();
                encoder.encode_byte(&narrow, count, block).unwrap();
                (rice::decode::<1>, narrow.iter().map(|&pixel| (pixel as u8).into()).collect())
            }
            1 => {
                let narrow: Vec<_> = wide.iter().map(|&pixel| pixel as i16).collect();
                encoder.encode_short(&narrow, count, block).unwrap();
                (rice::decode::<2>, narrow.iter().map(|&pixel| pixel.into()).collect())
            }
            _ => {
                encoder.encode(&wide, count, block).unwrap();
                (rice::decode::<4>, wide)
            }
        };
        let mut decoded = vec![0; count];
        assert_eq!(decode(&bytes, block, &mut decoded), Some(()), "round {round}");
        assert_eq!(decoded, expected, "round {round}");
        let cut = &bytes[..rng.usize(..bytes.len())];
        assert_eq!(decode(cut, block, &mut decoded), None, "round {round}");
    }
}

#[test]
fn runs_fill_every_tile_once_and_in_order() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..300 {
        let shape: Vec<_> = (0..rng.usize(1..5)).map(|_| rng.u64(1..7)).collect();
        let tile: Vec<_> = shape.iter().map(|&length| rng.u64(1..=length)).collect();
        let counts: Vec<_> = shape.iter().zip(&tile).map(|(n, &step)| n.div_ceil(step)).collect();
        let grid = Grid { shape: shape.clone(), tile: tile.clone() };
        let (mut filled, mut index) = (vec![0; grid.tile_count() as usize], 0);
        while index < element_count(&shape) {
            let run = grid.run_at(index);
            let place = Order::RowMajor.indices(&shape, index + run.length - 1).unwrap();
            let owner: Vec<_> = place.iter().zip(&tile).map(|(at, step)| at / step).collect();
            assert_eq!(Order::RowMajor.indices(&counts, run.tile).unwrap(), owner);
            assert_eq!(run.offset, filled[run.tile as usize]);
            filled[run.tile as usize] += run.length;
            index += run.length;
        }
        assert!((0..).zip(filled).all(|(tile, size)| size == grid.tile_size(tile)));
    }
}
