//! Rice decoding (FITS 4.0, section 10.4.1).
//!
//! The first pixel is stored whole. Blocks of differences follow, each with its own split `k`: a
//! difference is its high part in unary, and then its low `k` bits.

use multiversion::multiversion;

/// Reads bits from the most significant on. Past the end of the bytes they are zero.
struct Bits<'a> {
    bytes: &'a [u8],
    /// The first byte that `held` does not count.
    next: usize,
    /// The coming bits, at the top.
    window: u64,
    held: u32,
}

impl Bits<'_> {
    /// Leaves at least 56 bits held, without a branch that depends on the data.
    #[inline(always)]
    fn refill(&mut self) {
        let word = match self.bytes.get(self.next..self.next + 8) {
            Some(word) => u64::from_be_bytes(word.try_into().unwrap_or_default()),
            None => last_word(self.bytes, self.next),
        };
        self.window |= word >> self.held;
        self.next += (63 - self.held as usize) / 8;
        self.held |= 56;
    }

    /// Takes up to 32 bits.
    #[inline(always)]
    fn take(&mut self, count: u32) -> u32 {
        self.refill();
        let bits = self.window >> 1 >> (63 - count);
        self.skip(count);
        bits as u32
    }

    #[inline(always)]
    fn skip(&mut self, count: u32) {
        self.window <<= count;
        self.held -= count;
    }

    fn is_past_the_end(&self) -> bool {
        8 * self.next - self.held as usize > 8 * self.bytes.len()
    }

    /// Takes a code of split `k`.
    #[inline(always)]
    fn code(&mut self, k: u32) -> Option<u32> {
        let zeros = self.window.leading_zeros();
        let length = zeros + k + 1;
        if length <= self.held {
            // These bits include the one that ends the unary part.
            let low = (self.window >> (64 - length)) as u32;
            self.skip(length);
            return Some((zeros.wrapping_sub(1) << k).wrapping_add(low));
        }
        let mut high = 0u32;
        loop {
            self.refill();
            let zeros = self.window.leading_zeros().min(self.held);
            high = high.wrapping_add(zeros);
            self.skip(zeros);
            if self.held > 0 {
                self.skip(1);
                return Some(high << k | self.take(k));
            }
            if self.is_past_the_end() {
                return None;
            }
        }
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|i| bytes.get(start + i).copied().unwrap_or(0)))
}

/// Fills `pixels`, which were stored with `BYTES` bytes each and in blocks of `block`. Single
/// bytes are unsigned. `None` if `bytes` are damaged or too few.
#[multiversion(targets("x86_64+bmi2+lzcnt"))]
pub(super) fn decode<const BYTES: u32>(
    bytes: &[u8],
    block: usize,
    pixels: &mut [i32],
) -> Option<()> {
    // The bits that give a block's mode, and the mode whose differences are stored whole.
    let (mode_bits, whole) = match BYTES {
        1 => (3, 7),
        2 => (4, 15),
        _ => (5, 26),
    };
    let mut bits = Bits { bytes, next: 0, window: 0, held: 0 };
    let mut last = bits.take(8 * BYTES);
    let mut step = |code: u32| {
        last = last.wrapping_add((code >> 1) ^ (code & 1).wrapping_neg());
        match BYTES {
            1 => i32::from(last as u8),
            2 => i32::from(last as i16),
            _ => last as i32,
        }
    };
    for pixels in pixels.chunks_mut(block) {
        match bits.take(mode_bits) {
            0 => pixels.fill(step(0)),
            mode if mode == whole => pixels.fill_with(|| step(bits.take(8 * BYTES))),
            mode if mode < whole => {
                let (fours, rest) = pixels.as_chunks_mut::<4>();
                for four in fours {
                    bits.refill();
                    for pixel in four {
                        *pixel = step(bits.code(mode - 1)?);
                    }
                }
                for pixel in rest {
                    *pixel = step(bits.code(mode - 1)?);
                }
            }
            _ => return None,
        }
    }
    (!bits.is_past_the_end()).then_some(())
}
