//! What needs the processor's own instructions. Each architecture has its arm here.

/// Starts loading the cache line of `bytes[index]`. An index past the end is harmless.
#[inline(always)]
pub fn prefetch(bytes: &[u8], index: usize) {
    let address = bytes.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly));
    }
}

/// Copies whole cache lines without loading the ones that they replace. The copy is complete, for
/// other threads too, when this is dropped.
pub struct Streaming;

impl Streaming {
    /// Copies `from` to `out`, which has its length.
    #[inline]
    pub fn copy(&mut self, from: &[u8], out: &mut [u8]) {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{__m128i, _mm_stream_si128};
            let (head, middle, tail) = bytemuck::pod_align_to_mut::<u8, __m128i>(out);
            let (from_head, from) = from.split_at(head.len());
            let (from_middle, from_tail) = from.as_chunks::<16>();
            head.copy_from_slice(from_head);
            for (out, &from) in middle.iter_mut().zip(from_middle) {
                // SAFETY: `out` is an aligned reference, and dropping `self` orders the store.
                unsafe { _mm_stream_si128(out, bytemuck::cast(from)) };
            }
            tail.copy_from_slice(from_tail);
        }
        // Other processors notice on their own that whole lines are being replaced.
        #[cfg(not(target_arch = "x86_64"))]
        out.copy_from_slice(from);
    }
}

impl Drop for Streaming {
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a fence has no preconditions.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}

/// Transposes a square of `N`-byte elements, in vector registers for the common sizes.
#[inline(always)]
pub fn transposed<const N: usize>(square: [[[u8; N]; 8]; 8]) -> [[[u8; N]; 8]; 8] {
    #[cfg(target_arch = "x86_64")]
    if matches!(N, 2 | 4 | 8) {
        use std::arch::x86_64::*;
        // Interleaving the two halves of a list three times transposes a square of side 8.
        let lanes = N / 2;
        let mut vectors = [bytemuck::Zeroable::zeroed(); 32];
        let bytes = square.as_flattened().as_flattened();
        bytemuck::cast_slice_mut::<__m128i, u8>(&mut vectors[..8 * lanes]).copy_from_slice(bytes);
        for _ in 0..3 {
            let before = vectors;
            for index in 0..4 * lanes {
                let (a, b) = (before[index], before[index + 4 * lanes]);
                // SAFETY: every x86-64 processor has SSE2.
                (vectors[2 * index], vectors[2 * index + 1]) = unsafe {
                    match N {
                        2 => (_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b)),
                        4 => (_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b)),
                        _ => (_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(a, b)),
                    }
                };
            }
        }
        let mut out = square;
        out.as_flattened_mut()
            .as_flattened_mut()
            .copy_from_slice(bytemuck::cast_slice(&vectors[..8 * lanes]));
        return out;
    }
    std::array::from_fn(|row| std::array::from_fn(|column| square[column][row]))
}

/// A rearrangement of the 16 bytes at an offset in a record.
#[derive(Debug)]
pub struct Shuffle {
    pub offset: usize,
    /// For each byte of the output, which of the 16 it takes.
    pub order: [u8; 16],
}

/// Copies records of `size` bytes through `shuffles`, each of which may overwrite the end of the
/// one before. Returns how many bytes are done: the last few records are left to the caller.
pub fn shuffle_records(shuffles: &[Shuffle], size: usize, from: &[u8], out: &mut [u8]) -> usize {
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "ssse3"))]
    fn run(shuffles: &[Shuffle], size: usize, from: &[u8], out: &mut [u8]) -> usize {
        let done = from.len().saturating_sub(16) / size * size;
        for record in (0..done).step_by(size) {
            for &Shuffle { offset, order } in shuffles {
                let at = record + offset;
                let bytes = bytemuck::pod_read_unaligned(&from[at..at + 16]);
                #[cfg(target_arch = "x86_64")]
                let shuffled = std::arch::x86_64::_mm_shuffle_epi8(bytes, bytemuck::cast(order));
                #[cfg(target_arch = "aarch64")]
                // SAFETY: every aarch64 processor that runs Linux has NEON.
                let shuffled =
                    unsafe { std::arch::aarch64::vqtbl1q_u8(bytes, bytemuck::cast(order)) };
                out[at..at + 16].copy_from_slice(bytemuck::bytes_of(&shuffled));
            }
        }
        done
    }
    #[cfg(target_arch = "x86_64")]
    return if is_x86_feature_detected!("ssse3") {
        // SAFETY: the processor has the feature that `run` is compiled for.
        unsafe { run(shuffles, size, from, out) }
    } else {
        0
    };
    #[cfg(not(target_arch = "x86_64"))]
    run(shuffles, size, from, out)
}
