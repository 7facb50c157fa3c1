//! Many growable lists in one allocation, so that a container costs none of its own.

use super::room::grow;
use crate::Result;

/// One list in a [`Pool`].
#[derive(Copy, Clone, Debug, Default)]
pub(super) struct Run {
    start: u32,
    len: u32,
    capacity: u32,
}

impl Run {
    /// The most that its pool grows by when `count` values are inserted.
    #[inline]
    pub fn growth(self, count: usize) -> usize {
        let wanted = self.len as usize + count;
        if wanted <= self.capacity as usize { 0 } else { 2 * wanted + 4 }
    }
}

#[derive(Debug)]
pub(super) struct Pool<T>(Vec<T>);

impl<T: Copy> Pool<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        let mut values = Vec::new();
        // It is only a guess at what will be needed.
        _ = values.try_reserve_exact(capacity);
        Pool(values)
    }

    #[inline]
    pub fn reserve(&mut self, count: usize) -> Result<()> {
        grow(&mut self.0, count)
    }

    #[inline]
    pub fn add(&mut self, values: impl Iterator<Item = T>) -> Run {
        let start = self.end();
        self.0.extend(values);
        let len = self.end() - start;
        Run { start, len, capacity: len }
    }

    #[inline]
    fn end(&self) -> u32 {
        u32::try_from(self.0.len()).expect("a tree has fewer than 2^32 children")
    }

    #[inline]
    pub fn get(&self, run: Run) -> &[T] {
        &self.0[run.start as usize..][..run.len as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, run: Run) -> &mut [T] {
        &mut self.0[run.start as usize..][..run.len as usize]
    }

    /// Inserts at `position`, or at the end if that comes first.
    pub fn insert(&mut self, run: &mut Run, position: usize, value: T) {
        let len = run.len as usize;
        if run.len == run.capacity {
            let start = run.start as usize;
            if start + len != self.0.len() {
                run.start = self.end();
                self.0.extend_from_within(start..start + len);
            }
            self.0.resize(self.0.len() + len.max(4), value);
            run.capacity = self.end() - run.start;
        }
        run.len += 1;
        let list = self.get_mut(*run);
        list[len] = value;
        if position < len {
            list[position..].rotate_right(1);
        }
    }

    /// Moves the shorter side, so that emptying a list from either end takes linear time.
    pub fn remove(&mut self, run: &mut Run, position: usize) {
        let list = self.get_mut(*run);
        if position < list.len() / 2 {
            list.copy_within(..position, 1);
            run.start += 1;
            run.capacity -= 1;
        } else {
            list.copy_within(position + 1.., position);
        }
        run.len -= 1;
    }
}
