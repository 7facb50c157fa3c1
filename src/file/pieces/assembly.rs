//! Puts the bytes of a pending block in order. Its checksum and its compressor need them so.
//!
//! Bytes that come early wait in pages of memory, as long as those last, and else on disk: at their
//! place in the output if that is known, or in a temporary file.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use super::spans::Spans;
use crate::block::{Block, BlockWriter, Hasher, Outgoing};
use crate::file::output::Room;
use crate::storage::{FileSink, Sink};
use crate::{Result, interrupt, sys};

/// Tests take less of both, so that small arrays go every way.
const PAGE: u64 = if cfg!(test) { 16 << 10 } else { 256 << 10 };
/// The pages that all arrays of a write may have, 64 MiB.
const MOST_PAGES: usize = if cfg!(test) { 12 } else { 256 };
/// Bytes that have waited go on in pieces of at most this size.
const STEP: u64 = 4 << 20;

/// What the arrays of one write share.
pub(super) struct Yard {
    /// Where the temporary file is made.
    folder: PathBuf,
    temporary: Option<fs::File>,
    /// How much of it has been given out.
    allotted: u64,
    pages: usize,
    buffer: Vec<u8>,
}

impl Yard {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, temporary: None, allotted: 0, pages: 0, buffer: Vec::new() }
    }

    fn temporary(&mut self) -> Result<&fs::File> {
        let file = self.temporary.take().map_or_else(|| sys::temporary_file(&self.folder), Ok)?;
        Ok(self.temporary.insert(file))
    }
}

/// Where a block's bytes go once they are in order.
pub(super) enum Drain {
    /// They have a place of their own.
    Placed(Room, Hasher),
    /// Through a compressor, to the end of the output.
    Encoded(Box<BlockWriter>),
}

/// One pending block.
pub(super) struct Assembly {
    pub block: Arc<Block>,
    /// `None` until the blocks before it have a known size, and once it is written.
    pub drain: Option<Drain>,
    pub given: Spans,
    /// The bytes before this have gone to the drain.
    drained: u64,
    /// The pages in memory, by their start. Any other page that has waiting bytes is on disk.
    pages: BTreeMap<u64, Vec<u8>>,
    /// The starts of pages in memory that have become whole.
    whole: Vec<u64>,
    /// Where its bytes lie in the temporary file, if they do.
    parked_at: Option<u64>,
}

impl Assembly {
    pub fn new(outgoing: &Outgoing) -> Self {
        Self {
            block: outgoing.block.clone(),
            drain: None,
            given: Spans::default(),
            drained: 0,
            pages: BTreeMap::new(),
            whole: Vec::new(),
            parked_at: None,
        }
    }

    /// How many bytes have not been given.
    pub fn lacking(&self) -> u64 {
        self.block.data_size() - self.given.total()
    }

    /// Whether the output must wait for it.
    pub fn is_encoding(&self) -> bool {
        matches!(self.drain, Some(Drain::Encoded(_)))
    }

    fn page_at(&self, offset: u64) -> Range<u64> {
        let start = offset - offset % PAGE;
        start..self.block.data_size().min(start + PAGE)
    }

    /// Takes bytes that were not given before. [`Assembly::settle`] follows one or more of these.
    pub fn put(
        &mut self,
        (sink, yard): (&mut FileSink, &mut Yard),
        mut offset: u64,
        mut bytes: &[u8],
    ) -> Result<()> {
        if self.drain.is_some() && bytes.len() as u64 >= PAGE && offset == self.given.prefix() {
            self.drain_until((sink, yard), offset)?;
            self.given.insert(offset..offset + bytes.len() as u64);
            return self.pass_on(sink, bytes, false);
        }
        while !bytes.is_empty() {
            let page = self.page_at(offset);
            let (part, rest) = bytes.split_at(bytes.len().min((page.end - offset) as usize));
            let mut held = self.pages.get_mut(&page.start);
            // A page waits in one place, so only one with nothing on disk can move into memory.
            if held.is_none()
                && yard.pages < MOST_PAGES
                && (part.len() as u64) < PAGE
                && !self.given.has_any_of(page.start.max(self.drained)..page.end)
            {
                yard.pages += 1;
                let zeros = vec![0; (page.end - page.start) as usize];
                held = Some(self.pages.entry(page.start).or_insert(zeros));
            }
            let span = self.given.insert(offset..offset + part.len() as u64);
            match held {
                Some(held) => {
                    held[(offset - page.start) as usize..][..part.len()].copy_from_slice(part);
                    let is_whole = span.start <= page.start && page.end <= span.end;
                    self.whole.extend(is_whole.then_some(page.start));
                }
                None => self.park((sink, yard), offset, part)?,
            }
            (offset, bytes) = (offset + part.len() as u64, rest);
        }
        Ok(())
    }

    /// Passes on what is now in order, frees the pages that are whole, and ends the block if it is.
    pub fn settle(&mut self, (sink, yard): (&mut FileSink, &mut Yard)) -> Result<()> {
        let (prefix, is_whole) = (self.given.prefix(), self.lacking() == 0);
        if self.drain.is_some() {
            self.drain_until((sink, yard), if is_whole { prefix } else { prefix - prefix % PAGE })?;
        }
        for start in std::mem::take(&mut self.whole) {
            if let Some(page) = self.pages.remove(&start) {
                yard.pages -= 1;
                self.park((sink, yard), start, &page)?;
            }
        }
        match self.drain.take_if(|_| is_whole) {
            Some(Drain::Placed(room, hasher)) => room.seal(sink, hasher.finish()),
            Some(Drain::Encoded(writer)) => writer.finish(sink).map(drop),
            None => Ok(()),
        }
    }

    /// Puts bytes on disk to wait.
    fn park(
        &mut self,
        (sink, yard): (&mut FileSink, &mut Yard),
        offset: u64,
        bytes: &[u8],
    ) -> Result<()> {
        let start = match (self.parked_at, &self.drain) {
            (Some(start), _) => start,
            (None, Some(Drain::Placed(room, _))) => {
                return sink.patch(room.data.start + offset, bytes);
            }
            (None, _) => {
                let start = *self.parked_at.insert(yard.allotted);
                yard.allotted = start.saturating_add(self.block.data_size());
                start
            }
        };
        let written = yard.temporary()?.write_all_at(bytes, start.saturating_add(offset));
        written.map_err(sys::in_temporary_file(&yard.folder))
    }

    /// Passes on the waiting bytes before `end`, which have all been given.
    fn drain_until(&mut self, (sink, yard): (&mut FileSink, &mut Yard), end: u64) -> Result<()> {
        let mut buffer = std::mem::take(&mut yard.buffer);
        while self.drained < end {
            interrupt::check()?;
            let (from, page) = (self.drained, self.page_at(self.drained));
            // A piece that went straight on may have passed over pages.
            self.free_pages_before(page.start, yard);
            if let Some(held) = self.pages.remove(&page.start) {
                let part = (from - page.start) as usize..(end.min(page.end) - page.start) as usize;
                self.pass_on(sink, &held[part], false)?;
                self.pages.insert(page.start, held);
                continue;
            }
            let next_held = self.pages.keys().next().copied().unwrap_or(u64::MAX);
            buffer.resize((end.min(next_held).min(from + STEP) - from) as usize, 0);
            match (self.parked_at, &self.drain) {
                (None, Some(Drain::Placed(room, _))) => {
                    sink.flush()?.read_exact_at(&mut buffer, room.data.start + from)?;
                }
                (start, _) => {
                    let start = start.expect("bytes that wait on disk were parked");
                    let read = yard.temporary()?.read_exact_at(&mut buffer, start + from);
                    read.map_err(sys::in_temporary_file(&yard.folder))?;
                }
            }
            self.pass_on(sink, &buffer, self.parked_at.is_none())?;
        }
        yard.buffer = buffer;
        let is_done = self.drained == self.block.data_size();
        self.free_pages_before(
            if is_done { u64::MAX } else { self.page_at(self.drained).start },
            yard,
        );
        Ok(())
    }

    fn free_pages_before(&mut self, start: u64, yard: &mut Yard) {
        while let Some(page) = self.pages.first_entry().filter(|page| *page.key() < start) {
            page.remove();
            yard.pages -= 1;
        }
    }

    /// Gives the drain the next bytes. With `is_in_place`, the output has them already.
    fn pass_on(&mut self, sink: &mut FileSink, bytes: &[u8], is_in_place: bool) -> Result<()> {
        let offset = self.drained;
        self.drained += bytes.len() as u64;
        match self.drain.as_mut().expect("only a block that was begun is drained") {
            Drain::Placed(_, hasher) if is_in_place => {
                hasher.update(bytes);
                Ok(())
            }
            Drain::Placed(room, hasher) => {
                hasher.update_beside(bytes, || sink.patch(room.data.start + offset, bytes))
            }
            Drain::Encoded(writer) => writer.write(sink, bytes),
        }
    }
}
