//! Many growable lists in one allocation, so that a container costs none of its own.

/// One list in a [`Pool`].
#[derive(Copy, Clone, Debug, Default)]
pub(super) struct Run {
    start: u32,
    len: u32,
    capacity: u32,
}

#[derive(Debug)]
pub(super) struct Pool<T>(Vec<T>);

impl<T: Copy> Pool<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Pool(Vec::with_capacity(capacity))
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
