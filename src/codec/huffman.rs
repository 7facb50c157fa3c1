//! Canonical Huffman codes, as deflate and bzip2 use them.

/// The code length of each symbol, none above `limit`; 0 for a symbol that does not occur.
///
/// At least two symbols get a code, since decoders expect a complete set.
pub fn lengths(counts: &[u32], limit: u8) -> Vec<u8> {
    let mut leaves: Vec<(u32, usize)> =
        counts.iter().copied().zip(0..).filter(|leaf| leaf.0 > 0).collect();
    let unused = (0..counts.len()).filter(|&symbol| counts[symbol] == 0).map(|symbol| (1, symbol));
    leaves.extend(unused.take(2usize.saturating_sub(leaves.len())));
    leaves.sort_unstable();
    loop {
        let depths = depths(leaves.iter().map(|leaf| leaf.0).collect());
        if depths.iter().all(|&depth| depth <= limit) {
            let mut lengths = vec![0; counts.len()];
            leaves.iter().zip(depths).for_each(|(leaf, depth)| lengths[leaf.1] = depth);
            return lengths;
        }
        // More even counts make a flatter tree.
        leaves.iter_mut().for_each(|leaf| leaf.0 = leaf.0 / 2 + 1);
    }
}

/// The depth of each leaf in the Huffman tree of ascending `weights`.
fn depths(mut weights: Vec<u32>) -> Vec<u8> {
    let leaves = weights.len();
    let root = 2 * leaves - 2;
    let mut parents = vec![root; root];
    // Inner nodes are made in ascending order too, so the lightest heads one of two queues.
    let (mut leaf, mut inner) = (0, leaves);
    for node in leaves..=root {
        let mut weight = 0;
        for _ in 0..2 {
            let is_leaf = leaf < leaves && (inner == node || weights[leaf] <= weights[inner]);
            let child = if is_leaf { &mut leaf } else { &mut inner };
            parents[*child] = node;
            weight += weights[*child];
            *child += 1;
        }
        weights.push(weight);
    }
    let mut depths = vec![0; root + 1];
    (0..root).rev().for_each(|node| depths[node] = depths[parents[node]] + 1);
    depths.truncate(leaves);
    depths
}

/// The code of each symbol, with its first bit highest. No length is above 20.
pub fn codes(lengths: &[u8]) -> Vec<u32> {
    let mut next = [0u32; 21];
    lengths.iter().for_each(|&length| next[usize::from(length)] += 1);
    next[1..].iter_mut().fold(0, |first, slot| (first + std::mem::replace(slot, first)) << 1);
    let code = |&length: &u8| {
        next[usize::from(length)] += 1;
        next[usize::from(length)] - 1
    };
    lengths.iter().map(code).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_those_of_the_deflate_specification() {
        assert_eq!(codes(&[3, 3, 3, 3, 3, 2, 4, 4]), [2, 3, 4, 5, 6, 0, 14, 15]);
    }

    #[test]
    fn lengths_are_complete_and_within_the_limit() {
        let fibonacci = std::iter::successors(Some((1, 1)), |&(a, b)| Some((b, a + b)));
        let steep: Vec<u32> = fibonacci.map(|pair| pair.0).take(30).collect();
        for counts in [&steep[..], &[0, 0, 0], &[0, 0, 9], &[5; 19]] {
            let lengths = lengths(counts, 7);
            let used = lengths.iter().filter(|&&length| length > 0);
            assert_eq!(used.map(|length| 128 >> length).sum::<u32>(), 128);
            assert!(
                counts
                    .iter()
                    .zip(lengths)
                    .all(|(&n, length)| length <= 7 && (n == 0 || length > 0))
            );
        }
    }
}
