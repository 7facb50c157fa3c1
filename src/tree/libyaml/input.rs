//! Giving libyaml its text in pieces. It makes four bytes of each character that it is given, and
//! aborts if it cannot have the memory for those or for a long scalar.

use std::cell::Cell;
use std::io::{self, BufRead, Read};

use crate::tree::room::probe;

const PIECE: usize = 1 << 14;

pub(super) struct Input<'a> {
    rest: &'a str,
    /// The bytes that were given since the caller last had a token, and set this to zero.
    unused: &'a Cell<usize>,
}

impl<'a> Input<'a> {
    pub fn new(text: &'a str, unused: &'a Cell<usize>) -> Self {
        Input { rest: text, unused }
    }
}

impl BufRead for Input<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        // A string that grows is held twice over while it doubles.
        probe(3 * self.unused.get()).map_err(|_| io::ErrorKind::OutOfMemory)?;
        let end = (PIECE..self.rest.len()).find(|&end| self.rest.is_char_boundary(end));
        Ok(&self.rest.as_bytes()[..end.unwrap_or(self.rest.len())])
    }

    fn consume(&mut self, count: usize) {
        self.rest = &self.rest[count..];
        self.unused.set(self.unused.get() + count);
    }
}

impl Read for Input<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(out)?;
        self.consume(count);
        Ok(count)
    }
}
