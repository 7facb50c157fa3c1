//! The Burrows-Wheeler transform: the last byte of each rotation of a block, in sorted order.

use std::ops::Range;

/// An entry is a sort key above the start of a rotation.
const INDEX_BITS: u32 = 20;
const KEY_BYTES: usize = 5;

fn index(entry: u64) -> usize {
    (entry & ((1 << INDEX_BITS) - 1)) as usize
}

/// The transform of a block that is not empty, and the row of the block itself.
///
/// Rotations are sorted by their first few bytes, which settles nearly all of them in measured
/// data. Ties are then sorted by the rank of what follows, twice as deep each round.
pub fn transform(block: &[u8]) -> (Vec<u8>, usize) {
    let len = block.len();
    let wrap = |at: usize| if at >= len { at - len } else { at };
    let (mut entries, buckets, mut depth) = bucket(block);
    let (mut ranks, mut ties) = (vec![0; len], Vec::new());
    for bucket in buckets {
        settle(&mut entries, bucket, &mut ranks, &mut ties);
    }
    while !ties.is_empty() && depth < len {
        for tie in std::mem::take(&mut ties) {
            for entry in &mut entries[tie.clone()] {
                let at = index(*entry);
                *entry = u64::from(ranks[wrap(at + depth)]) << INDEX_BITS | at as u64;
            }
            settle(&mut entries, tie, &mut ranks, &mut ties);
        }
        depth *= 2;
    }
    let last = entries.iter().map(|&entry| block[wrap(index(entry) + len - 1)]).collect();
    (last, ranks[0] as usize)
}

/// An entry for each rotation, in buckets by its first bytes and with the next ones as its key;
/// those buckets; and how many bytes the two cover.
fn bucket(block: &[u8]) -> (Vec<u64>, Vec<Range<usize>>, usize) {
    let lead_bytes = if block.len() < 1 << 16 { 1 } else { 2 };
    let mut ring = block.to_vec();
    ring.extend(block.iter().cycle().take(7));
    let words = || ring.windows(8).map(|bytes| bytes.try_into().map_or(0, u64::from_be_bytes));
    let lead = |word: u64| (word >> (64 - 8 * lead_bytes)) as usize;
    let mut next = vec![0u32; 1 << (8 * lead_bytes)];
    words().for_each(|word| next[lead(word)] += 1);
    let mut buckets = Vec::new();
    next.iter_mut().fold(0, |start, slot| {
        let end = start + std::mem::replace(slot, start);
        buckets.extend((start < end).then_some(start as usize..end as usize));
        end
    });
    let mut entries = vec![0; block.len()];
    for (word, at) in words().zip(0..) {
        let slot = &mut next[lead(word)];
        entries[*slot as usize] =
            word << (8 * lead_bytes) >> (64 - 8 * KEY_BYTES) << INDEX_BITS | at;
        *slot += 1;
    }
    (entries, buckets, lead_bytes + KEY_BYTES)
}

/// Sorts some rows by their keys, ranks them, and notes those that are still tied.
fn settle(
    entries: &mut [u64],
    rows: Range<usize>,
    ranks: &mut [u32],
    ties: &mut Vec<Range<usize>>,
) {
    let mut row = rows.start;
    let entries = &mut entries[rows];
    entries.sort_unstable();
    for equals in entries.chunk_by(|a, b| a >> INDEX_BITS == b >> INDEX_BITS) {
        equals.iter().for_each(|&entry| ranks[index(entry)] = row as u32);
        if equals.len() > 1 {
            ties.push(row..row + equals.len());
        }
        row += equals.len();
    }
}

/// Undoes [`transform`]; `origin` is a row of `last`.
///
/// Each row leads to the next, and each step misses the cache. So the chain is cut at regular
/// rows, and many stretches are followed side by side.
pub fn restore(last: &[u8], origin: usize) -> Vec<u8> {
    const LANES: usize = 16;
    const SPACING: usize = 1024;
    let links = links(last);
    let phase = origin % SPACING;
    let mut starts = (phase..last.len()).step_by(SPACING);
    // For each stretch: the lane that holds it, where, and the row that follows it.
    let mut stretches = vec![(0, 0..0, 0); starts.len()];
    let new_lane = |(number, row)| {
        let bytes = Vec::with_capacity(last.len() / LANES + 4 * SPACING);
        Lane { number, row, start: row, from: 0, bytes }
    };
    let mut lanes: Vec<Lane> = starts.by_ref().take(LANES).enumerate().map(new_lane).collect();
    let mut busy = lanes.len();
    while busy > 0 {
        for place in (0..busy).rev() {
            let lane = &mut lanes[place];
            let link = links[lane.row];
            lane.bytes.push(link as u8);
            lane.row = (link >> 8) as usize;
            if lane.row % SPACING == phase {
                stretches[lane.start / SPACING] =
                    (lane.number, lane.from..lane.bytes.len(), lane.row);
                if let Some(row) = starts.next() {
                    (lane.row, lane.start, lane.from) = (row, row, lane.bytes.len());
                } else {
                    busy -= 1;
                    lanes.swap(place, busy);
                }
            }
        }
    }
    lanes.sort_unstable_by_key(|lane| lane.number);
    let (mut block, mut row) = (Vec::with_capacity(last.len()), origin);
    // The chain of a periodic block comes round early, and is followed again.
    while block.len() < last.len() {
        let (lane, range, next) = stretches[row / SPACING].clone();
        block.extend_from_slice(&lanes[lane].bytes[range]);
        row = next;
    }
    block.truncate(last.len());
    block
}

struct Lane {
    number: usize,
    row: usize,
    /// The first row of the stretch being followed, and its place in `bytes`.
    start: usize,
    from: usize,
    bytes: Vec<u8>,
}

/// For each row, the row of the next rotation above its own first byte.
fn links(last: &[u8]) -> Vec<u32> {
    let mut next = [0u32; 256];
    last.iter().for_each(|&byte| next[usize::from(byte)] += 1);
    next.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
    let mut links = vec![0; last.len()];
    for (&byte, row) in last.iter().zip(0u32..) {
        let slot = &mut next[usize::from(byte)];
        links[*slot as usize] = row << 8 | u32::from(byte);
        *slot += 1;
    }
    links
}
