//! From quantized integers back to floats, with the dither taken out (FITS 4.0, section 10.2).

use multiversion::multiversion;

use super::Keywords;
use crate::Result;
use crate::ndarray::Number;
use crate::room::zeroed;

/// With `SUBTRACTIVE_DITHER_2`, the integer of a pixel that was exactly zero.
const EXACT_ZERO: i32 = -2_147_483_646;

/// The standard's random numbers between 0 and 1, from Park and Miller's generator.
static RANDOM: [f32; 10_000] = {
    const MODULUS: u64 = (1 << 31) - 1;
    let (mut numbers, mut seed, mut index) = ([0.0; 10_000], 1, 0);
    while index < numbers.len() {
        seed = seed * 16_807 % MODULUS;
        numbers[index] = (seed as f64 / MODULUS as f64) as f32;
        index += 1;
    }
    numbers
};

/// `ZQUANTIZ` and `ZDITHER0`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dither {
    /// The random number that says where the first tile's numbers start.
    first: usize,
    keeps_zeros: bool,
}

impl Dither {
    pub fn of(keywords: &Keywords<'_>) -> Result<Option<Self>> {
        let keeps_zeros = match keywords.text("ZQUANTIZ")? {
            None | Some("NO_DITHER" | "NONE") => return Ok(None),
            Some("SUBTRACTIVE_DITHER_1") => false,
            Some("SUBTRACTIVE_DITHER_2") => true,
            Some(_) => return Err(keywords.unusable("ZQUANTIZ", "a method of the standard")),
        };
        let seed = keywords.integer("ZDITHER0")?.unwrap_or(1);
        let first = seed.wrapping_sub(1).rem_euclid(RANDOM.len() as i128) as usize;
        Ok(Some(Self { first, keeps_zeros }))
    }
}

/// How the floats of one tile became integers.
#[derive(Clone, Copy)]
pub(super) struct Quantized {
    pub scale: f64,
    pub zero: f64,
    pub blank: Option<i32>,
    pub dither: Option<Dither>,
}

impl Quantized {
    /// The floats of tile number `tile`, as big-endian `to`.
    pub fn restore(self, tile: u64, integers: &[i32], to: Number) -> Result<Vec<u8>> {
        let mut floats = zeroed(integers.len() * to.size())?;
        let (tile, out) = ((tile % RANDOM.len() as u64) as usize, &mut floats[..]);
        match to {
            Number::Float32 => restore(self, tile, integers, out, |it| (it as f32).to_be_bytes()),
            _ => restore(self, tile, integers, out, f64::to_be_bytes),
        }
        Ok(floats)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn restore<const SIZE: usize, F: Fn(f64) -> [u8; SIZE]>(
    quantized: Quantized,
    tile: usize,
    mut integers: &[i32],
    floats: &mut [u8],
    store: F,
) {
    let Quantized { scale, zero, blank, dither } = quantized;
    let (has_blank, blank) = (blank.is_some(), blank.unwrap_or(0));
    let finish = |integer: i32, value: f64| {
        store(if has_blank & (integer == blank) { f64::NAN } else { value })
    };
    let mut floats = floats.as_chunks_mut::<SIZE>().0;
    let Some(Dither { first, keeps_zeros }) = dither else {
        for (float, &integer) in floats.iter_mut().zip(integers) {
            *float = finish(integer, f64::from(integer) * scale + zero);
        }
        return;
    };
    // Each time that the random numbers run out, the next of them says where to start again.
    let mut chooser = first + tile;
    while !integers.is_empty() {
        let random = &RANDOM[(RANDOM[chooser % RANDOM.len()] * 500.0) as usize..];
        for ((float, &integer), &random) in floats.iter_mut().zip(integers).zip(random) {
            let value = (f64::from(integer) - f64::from(random) + 0.5) * scale + zero;
            let is_zero = keeps_zeros & (integer == EXACT_ZERO);
            *float = finish(integer, if is_zero { 0.0 } else { value });
        }
        let done = random.len().min(integers.len());
        (integers, floats, chooser) = (&integers[done..], &mut floats[done..], chooser + 1);
    }
}
