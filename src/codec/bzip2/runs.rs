//! The first step of bzip2: 4 to 255 equal bytes become four, and a count of the rest.

use super::BLOCK_SIZE;

const LONGEST_RUN: usize = 255;

/// Where the first four equal bytes in a row start.
fn find_run(bytes: &[u8]) -> Option<usize> {
    const STEP: usize = 32;
    let starts_run =
        |four: &[u8]| (four[0] == four[1]) & (four[1] == four[2]) & (four[2] == four[3]);
    let mut at = 0;
    // Without an early exit, the test of a whole step is vectorised.
    while let Some(step) = bytes[at..].first_chunk::<{ STEP + 3 }>()
        && !(0..STEP).fold(false, |found, start| found | starts_run(&step[start..start + 4]))
    {
        at += STEP;
    }
    bytes[at..].windows(4).position(starts_run).map(|found| at + found)
}

/// Cuts `input` into stretches that stay as they are, each with the rest of the run it ends in.
fn stretches(mut input: &[u8]) -> impl Iterator<Item = (&[u8], Option<usize>)> {
    std::iter::from_fn(move || {
        let Some(start) = find_run(input) else {
            return Some((std::mem::take(&mut input), None)).filter(|(rest, _)| !rest.is_empty());
        };
        let (kept, rest) = input.split_at(start + 4);
        let more =
            rest.iter().take(LONGEST_RUN - 4).take_while(|&&byte| byte == kept[start]).count();
        input = &rest[more..];
        Some((kept, Some(more)))
    })
}

/// How many bytes from the start of `input` make one block.
pub fn block_len(input: &[u8]) -> usize {
    // Looking through a window keeps the search for a run from passing over the whole input.
    let (mut len, mut room) = (0, BLOCK_SIZE - 20);
    while len < input.len() {
        let window = &input[len..input.len().min(len + 2 * BLOCK_SIZE)];
        for (kept, more) in stretches(window) {
            if kept.len() >= room {
                return len + room.saturating_sub(1);
            }
            len += kept.len() + more.unwrap_or(0);
            room -= kept.len() + usize::from(more.is_some());
        }
        // A run across the window's edge may take a few bytes more than were counted.
        room = room.saturating_sub(5);
    }
    len
}

pub fn shorten(input: &[u8]) -> Vec<u8> {
    let mut block = Vec::with_capacity(input.len().min(BLOCK_SIZE));
    for (kept, more) in stretches(input) {
        block.extend_from_slice(kept);
        block.extend(more.map(|more| more as u8));
    }
    block
}

/// Undoes [`shorten`]. `None` if the last run has no count.
pub fn expand(mut block: &[u8]) -> Option<Vec<u8>> {
    let mut data = Vec::with_capacity(block.len());
    while let Some(start) = find_run(block) {
        let (&more, kept) = block.split_off(..start + 5)?.split_last()?;
        data.extend_from_slice(kept);
        data.resize(data.len() + usize::from(more), kept[start]);
    }
    data.extend_from_slice(block);
    Some(data)
}
