//! The one writer of a file's parts: the head, each block in turn, and the index.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;

use foldhash::HashMap;

use super::File;
use crate::block::{self, BlockWriter, Header, Outgoing, Rules};
use crate::storage::{FileSink, Sink};
use crate::tree::NodeId;
use crate::{ErrorKind, Result};

/// A write, from its plan to its index. Every call takes the same sink.
pub(crate) struct Output {
    /// The header lines and the tree, until they are written.
    head: Vec<u8>,
    /// The `source` that arrays have in the output, where it differs from the tree's.
    sources: HashMap<NodeId, u64>,
    /// The blocks that were not begun.
    waiting: VecDeque<Outgoing>,
    /// Of those that were.
    offsets: Vec<u64>,
    rules: Rules,
    has_index: bool,
}

/// The space for a block whose bytes are put there later, by any thread and in any order.
#[derive(Clone, Debug)]
pub(crate) struct Room {
    pub header: Header,
    /// Where in the output its stored bytes go.
    pub data: Range<u64>,
}

impl Output {
    /// Plans a write of `file` to `target`, or to somewhere that has no folder.
    pub fn plan(file: &mut File, target: Option<&Path>) -> Result<Self> {
        let (head, plan) = file.draft(target)?;
        let options = &file.options;
        Ok(Self {
            head,
            sources: plan.sources,
            offsets: Vec::with_capacity(plan.blocks.len()),
            waiting: plan.blocks.into(),
            rules: Rules {
                checksums: options.checksums,
                checks_old: !options.ignore_checksums,
                may_stream: true,
            },
            has_index: options.index,
        })
    }

    /// The blocks that were not begun.
    pub fn waiting(&self) -> impl Iterator<Item = &Outgoing> {
        self.waiting.iter()
    }

    /// Whether new blocks get a checksum.
    pub fn has_checksums(&self) -> bool {
        self.rules.checksums
    }

    /// Has a streamed block written as an ordinary one.
    pub fn end_stream(&mut self) {
        self.rules.may_stream = false;
    }

    /// Writes the whole file, whose blocks all have their bytes.
    pub fn write_all(mut self, sink: &mut dyn Sink) -> Result<()> {
        self.write_until(sink, |_| false)?;
        self.finish(sink)
    }

    /// Writes on, up to the next block that `is_deferred`, and gives that. The caller then calls
    /// [`Output::leave_room`] or [`Output::begin_block`] for it.
    pub fn write_until(
        &mut self,
        sink: &mut dyn Sink,
        is_deferred: impl Fn(&Outgoing) -> bool,
    ) -> Result<Option<Outgoing>> {
        let count = self.waiting.iter().take_while(|&next| !is_deferred(next)).count();
        let ready: Vec<_> = self.waiting.drain(..count).collect();
        let deferred = self.waiting.pop_front();
        // Whatever follows a streamed block would be read as more of its rows.
        let may_stream = self.rules.may_stream && deferred.is_none();
        let rules = Rules { may_stream, ..self.rules };
        self.has_index &= !(may_stream && ready.last().is_some_and(|it| it.block.is_streamed()));
        self.offsets.extend(block::write_some(
            sink,
            &std::mem::take(&mut self.head),
            &ready,
            rules,
        )?);
        Ok(deferred)
    }

    /// Passes over the space of a deferred block with `header`. [`Room::seal`] completes it.
    pub fn leave_room(&mut self, sink: &mut FileSink, header: Header) -> Result<Room> {
        expect_seekable(sink)?;
        self.offsets.push(sink.position());
        let start = sink.position() + Header::WRITTEN_LEN as u64;
        let size = header.allocated_size.saturating_add(Header::WRITTEN_LEN as u64);
        sink.skip(size).map_err(|error| error.at(format_args!("a block needs {size} bytes")))?;
        Ok(Room { header, data: start..start + header.used_size })
    }

    /// Starts a deferred block whose size is not known. Nothing may be written until it ends.
    pub fn begin_block(&mut self, sink: &mut FileSink, block: &Outgoing) -> Result<BlockWriter> {
        expect_seekable(sink)?;
        self.offsets.push(sink.position());
        BlockWriter::begin(sink, block.recode.flatten(), self.rules.checksums)
    }

    /// Writes the head again, after changes to `file` that leave its length as it was.
    pub fn rewrite_head(&self, file: &File, sink: &mut dyn Sink) -> Result<()> {
        let head = file.head(Some(&self.sources))?;
        assert_eq!(self.offsets.first().map(|&end| end as usize), Some(head.len()));
        sink.patch(0, &head)
    }

    /// Ends the output, once every block was begun.
    pub fn finish(self, sink: &mut dyn Sink) -> Result<()> {
        if self.has_index { block::write_index(sink, &self.offsets) } else { Ok(()) }
    }
}

impl Room {
    /// Writes the header, now that the bytes and their `checksum` are known.
    pub fn seal(&self, sink: &mut dyn Sink, checksum: [u8; 16]) -> Result<()> {
        let header = Header { checksum, ..self.header };
        sink.patch(self.data.start - Header::WRITTEN_LEN as u64, &header.to_bytes())
    }
}

fn expect_seekable(sink: &FileSink) -> Result<()> {
    let cause = "an array can be written in pieces only to a regular file";
    sink.can_patch().then_some(()).ok_or_else(|| ErrorKind::InvalidArgument.because(cause))
}
