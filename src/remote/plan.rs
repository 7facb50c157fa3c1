//! Turns the ranges that a read wants into the requests that fetch them soonest.

use std::mem;

use crate::storage::Request;

/// A gap up to this size is always fetched, which costs less than another request's headers and turn.
const NEAR: u64 = 32 << 10;
/// A gap up to this size is fetched if the request that it saves would wait for a connection. It
/// is about what one connection to an object store carries in half a round trip.
const WORTH_A_TURN: u64 = 1 << 20;
/// Less than this does not pay for another connection.
const SMALLEST_PART: u64 = 448 << 10;
/// Parts stay near this size, so that one slow connection does not hold up a long read.
const LARGEST_PART: u64 = 16 << 20;

/// The buffers that one request fills, in order. It also fetches the gaps between them.
pub(super) type Part<'a> = Vec<Request<'a>>;

/// Where the last buffer of `part` ends.
pub(super) fn end_of(part: &[Request<'_>]) -> u64 {
    part.last().map_or(0, |(offset, buffer)| offset + buffer.len() as u64)
}

/// Merges near requests, and splits long ones so that `connections` share the work.
pub(super) fn parts<'a>(requests: &'a mut [Request<'_>], connections: usize) -> Vec<Part<'a>> {
    let wanted = requests.iter_mut().filter(|(_, buffer)| !buffer.is_empty());
    let runs =
        merge(wanted.map(|(offset, buffer)| (*offset, &mut **buffer)).collect(), connections);
    let total: u64 = runs.iter().map(|run| end_of(run) - run[0].0).sum();
    let size = total.div_ceil(connections as u64).clamp(SMALLEST_PART, LARGEST_PART);
    runs.into_iter().flat_map(|run| split(run, size)).collect()
}

fn merge(wanted: Part<'_>, connections: usize) -> Vec<Part<'_>> {
    let gap_before = |index: usize| wanted[index].0 - end_of(&wanted[..index]);
    let mut cuts: Vec<usize> = (1..wanted.len()).filter(|&at| gap_before(at) > NEAR).collect();
    cuts.sort_by_key(|&at| std::cmp::Reverse(gap_before(at)));
    let needed = cuts.partition_point(|&at| gap_before(at) > WORTH_A_TURN);
    let count = needed.max(connections - 1);
    if let Some(&first_closed) = cuts.get(count) {
        // Of gaps that are alike, evenly spaced ones are left out, so that the parts are alike too.
        let among = |least: u64| cuts.partition_point(|&at| gap_before(at) >= least);
        let (first, end) = (among(gap_before(first_closed) + 1), among(gap_before(first_closed)));
        for number in first..count {
            cuts[number] = cuts[first + (number - first + 1) * (end - first) / (count - first + 1)];
        }
        cuts.truncate(count);
    }
    cuts.sort_unstable();
    let mut runs: Vec<Part<'_>> = Vec::new();
    for (index, request) in wanted.into_iter().enumerate() {
        match runs.last_mut() {
            Some(run) if cuts.binary_search(&index).is_err() => run.push(request),
            _ => runs.push(vec![request]),
        }
    }
    runs
}

/// Cuts `run` into equal parts of at least `size`, or leaves it whole.
fn split(run: Part<'_>, size: u64) -> Vec<Part<'_>> {
    let (start, length) = (run[0].0, end_of(&run) - run[0].0);
    // A little slack, lest rounding leave a connection idle.
    let count = ((length + size / 16) / size).max(1);
    let step = length.div_ceil(count);
    let mut parts: Vec<Part<'_>> = (0..count).map(|_| Vec::new()).collect();
    for (mut offset, mut rest) in run {
        while !rest.is_empty() {
            let room = step - (offset - start) % step;
            let taken = rest.len().min(room as usize);
            let (piece, after) = mem::take(&mut rest).split_at_mut(taken);
            parts[((offset - start) / step) as usize].push((offset, piece));
            (offset, rest) = (offset + taken as u64, after);
        }
    }
    parts.retain(|part| !part.is_empty());
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The spans that are fetched for `count` pieces of `length`, one every `stride`.
    fn spans(count: usize, length: usize, stride: u64) -> Vec<u64> {
        let mut bytes = vec![0; count * length];
        let mut requests: Vec<_> =
            (0..).map(|n| n * stride).zip(bytes.chunks_mut(length)).collect();
        parts(&mut requests, 16).iter().map(|part| end_of(part) - part[0].0).collect()
    }

    #[test]
    fn near_ranges_are_merged_and_long_ones_shared() {
        assert_eq!(spans(10, 100, 1000), [9100]);
        assert_eq!(spans(6, 100, 500_000), [100; 6]);
        assert_eq!(spans(40, 100, 5_000_000), [100; 40]);
        assert_eq!(spans(1000, 100, 100_000).len(), 16);
        assert!(spans(20, 100, 100_000).iter().sum::<u64>() < 500_000);
        assert_eq!(spans(1, 16 << 20, 0), [1 << 20; 16]);
    }

    #[test]
    fn every_byte_is_in_one_part_at_its_own_offset() {
        let mut random = fastrand::Rng::with_seed(12);
        for _ in 0..40 {
            let mut end = 0;
            let mut place = |_| {
                let [gap, length] =
                    [22, 19].map(|bits| random.u64(..1 << bits) >> random.u32(..12));
                end += gap + length;
                (end - length, vec![0u8; length as usize])
            };
            let mut buffers: Vec<_> = (0..20).map(&mut place).collect();
            let mut requests: Vec<_> =
                buffers.iter_mut().map(|(at, b)| (*at, &mut b[..])).collect();
            let mut reached = 0;
            for (offset, piece) in parts(&mut requests, random.usize(1..20)).into_iter().flatten() {
                assert!(offset >= reached);
                reached = offset + piece.len() as u64;
                (offset..).zip(piece).for_each(|(at, byte)| *byte += (at % 251) as u8 + 1);
            }
            for (offset, buffer) in buffers {
                assert!((offset..).zip(buffer).all(|(at, byte)| byte == (at % 251) as u8 + 1));
            }
        }
    }
}
