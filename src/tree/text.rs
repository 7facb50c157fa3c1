//! The arena of a tree's texts. Each ends in a NUL and never moves, so C may keep pointers to it.

use std::mem;

use super::room::no_room;
use crate::Result;

/// Chunks double up to this size.
const LARGEST_CHUNK: usize = 1 << 22;

/// A text in [`Texts`].
#[derive(Copy, Clone, Debug)]
pub(super) struct Span {
    chunk: u32,
    start: u32,
    /// `u32::MAX` for a text at least that long, which fills its chunk.
    len: u32,
}

/// No chunk is ever filled past the capacity that it was made with.
#[derive(Debug)]
pub(super) struct Texts {
    full: Vec<String>,
    open: String,
}

impl Texts {
    pub fn with_capacity(bytes: usize) -> Self {
        let mut open = String::new();
        // It is only a guess at what will be needed.
        _ = open.try_reserve_exact(bytes);
        Texts { full: Vec::new(), open }
    }

    /// Makes room for texts that have `bytes` in all, with their NULs.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        if self.open.capacity() - self.open.len() < bytes {
            let mut chunk = String::new();
            chunk.try_reserve_exact(self.next_capacity(bytes)).map_err(no_room)?;
            self.full.push(mem::replace(&mut self.open, chunk));
        }
        Ok(())
    }

    fn next_capacity(&self, needed: usize) -> usize {
        (self.open.capacity() * 2).min(LARGEST_CHUNK).max(needed)
    }

    #[inline]
    pub fn add(&mut self, text: &str) -> Span {
        if self.open.capacity() - self.open.len() <= text.len() {
            self.open_chunk(text.len() + 1);
        }
        let span = Span {
            chunk: self.full.len() as u32,
            start: self.open.len() as u32,
            len: u32::try_from(text.len()).unwrap_or(u32::MAX),
        };
        self.open.push_str(text);
        self.open.push('\0');
        span
    }

    #[cold]
    fn open_chunk(&mut self, needed: usize) {
        let capacity = self.next_capacity(needed);
        self.full.push(mem::replace(&mut self.open, String::with_capacity(capacity)));
    }

    #[inline]
    fn locate(&self, span: Span) -> (&str, usize, usize) {
        let chunk = self.full.get(span.chunk as usize).unwrap_or(&self.open);
        let start = span.start as usize;
        let end = if span.len == u32::MAX { chunk.len() - 1 } else { start + span.len as usize };
        (chunk, start, end)
    }

    #[inline]
    pub fn get(&self, span: Span) -> &str {
        let (chunk, start, end) = self.locate(span);
        &chunk[start..end]
    }

    #[inline]
    pub fn with_nul(&self, span: Span) -> &[u8] {
        let (chunk, start, end) = self.locate(span);
        &chunk.as_bytes()[start..end + 1]
    }

    /// Compares lengths first, which spares most calls a look at the text.
    #[inline(always)]
    pub fn equals(&self, span: Span, text: &str) -> bool {
        span.len as usize == text.len().min(u32::MAX as usize) && {
            let (chunk, start, end) = self.locate(span);
            chunk.as_bytes()[start..end] == *text.as_bytes()
        }
    }
}
