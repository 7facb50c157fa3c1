//! Which bytes of a block have been given.

use std::collections::BTreeMap;
use std::ops::Range;

/// Ranges that do not overlap. Neighbours are joined, so its size follows the number of gaps.
#[derive(Default)]
pub(super) struct Spans {
    /// The end of each, by its start.
    ends: BTreeMap<u64, u64>,
    total: u64,
}

impl Spans {
    /// How many bytes it has.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// Where its first gap starts.
    pub fn prefix(&self) -> u64 {
        self.ends.get(&0).copied().unwrap_or(0)
    }

    pub fn has_any_of(&self, range: Range<u64>) -> bool {
        let last = self.ends.range(..range.end).next_back();
        !range.is_empty() && last.is_some_and(|(_, &end)| end > range.start)
    }

    /// Adds `range`, none of which it has, and gives the span that this is now part of.
    pub fn insert(&mut self, range: Range<u64>) -> Range<u64> {
        self.total += range.end - range.start;
        let end = self.ends.remove(&range.end).unwrap_or(range.end);
        match self.ends.range_mut(..range.start).next_back() {
            Some((&start, before)) if *before == range.start => {
                *before = end;
                start..end
            }
            _ => {
                self.ends.insert(range.start, end);
                range.start..end
            }
        }
    }
}
