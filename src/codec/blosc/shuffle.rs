//! Undoes Blosc's shuffles. Input and output hold the same, non-zero number of whole elements.

/// `shuffled` holds the first byte of every element, then the second, and so on.
pub fn restore_bytes(shuffled: &mut [u8], out: &mut [u8], element_size: usize) {
    match element_size {
        2 => interleave::<2>(shuffled, out),
        4 => interleave::<4>(shuffled, out),
        8 => interleave::<8>(shuffled, out),
        _ => {
            for (byte, plane) in shuffled.chunks_exact(out.len() / element_size).enumerate() {
                for (element, &value) in out.chunks_exact_mut(element_size).zip(plane) {
                    element[byte] = value;
                }
            }
        }
    }
}

/// With the size known, the compiler vectorises the loop.
fn interleave<const SIZE: usize>(shuffled: &[u8], out: &mut [u8]) {
    let elements = out.as_chunks_mut::<SIZE>().0;
    let count = elements.len();
    let planes: [&[u8]; SIZE] = std::array::from_fn(|byte| &shuffled[byte * count..][..count]);
    for (index, element) in elements.iter_mut().enumerate() {
        *element = std::array::from_fn(|byte| planes[byte][index]);
    }
}

/// `shuffled` holds the lowest bit of every element, then the next, and so on. The number of
/// elements is a multiple of eight.
pub fn restore_bits(shuffled: &mut [u8], out: &mut [u8], element_size: usize) {
    let count = out.len() / element_size;
    for (bit_planes, byte_plane) in
        shuffled.chunks_exact_mut(count).zip(out.chunks_exact_mut(count))
    {
        interleave::<8>(bit_planes, byte_plane);
        for (bytes, bits) in bit_planes.as_chunks_mut().0.iter_mut().zip(byte_plane.as_chunks().0) {
            *bytes = transpose(u64::from_le_bytes(*bits)).to_le_bytes();
        }
    }
    restore_bytes(shuffled, out, element_size);
}

/// Transposes 8 x 8 bits, by swapping ever larger squares across the diagonal.
fn transpose(mut square: u64) -> u64 {
    for (distance, mask) in
        [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)]
    {
        let difference = (square ^ (square >> distance)) & mask;
        square ^= difference ^ (difference << distance);
    }
    square
}
