//! Some ranges of a source or a block, in memory.

use std::ops::Range;

use super::Bytes;

/// Parts and their offsets, in order and without overlap.
#[derive(Debug, Default)]
pub(crate) struct Held(pub Vec<(u64, Bytes)>);

impl Held {
    fn from(&self, offset: u64) -> &[(u64, Bytes)] {
        &self.0[self.0.partition_point(|(start, part)| start + part.len() as u64 <= offset)..]
    }

    /// The bytes of `range`, if they lie in one part.
    pub fn get(&self, range: Range<u64>) -> Option<&[u8]> {
        let (start, part) = self.from(range.start).first()?;
        part.get(range.start.checked_sub(*start)? as usize..(range.end - start) as usize)
    }

    /// Fills `out` with the bytes from `offset` on, which must all be here.
    pub fn copy(&self, mut offset: u64, mut out: &mut [u8]) {
        let mut parts = self.from(offset).iter();
        while !out.is_empty() {
            let (start, part) = parts.next().expect("the bytes were asked for");
            let part = &part[(offset - start) as usize..];
            let now = out.split_off_mut(..part.len().min(out.len())).unwrap_or_default();
            now.copy_from_slice(&part[..now.len()]);
            offset += now.len() as u64;
        }
    }
}

/// Sorts `ranges`, joins those that touch, and drops the empty ones.
pub(crate) fn merge(ranges: &mut Vec<Range<u64>>) {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
}
