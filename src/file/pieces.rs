//! Writes a file whose arrays arrive in pieces, in memory that does not grow with them.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{File, Replacement};
use crate::block::{self, Block, BlockWriter, Outgoing};
use crate::codec::Codec;
use crate::ndarray::Form;
use crate::schema::datatype::check_dimensions;
use crate::schema::ndarray as schema;
use crate::storage::Sink;
use crate::tree::NodeId;
use crate::{Error, ErrorKind, Result};

impl File {
    /// Puts at `path` an array whose bytes a [`PieceWriter`] will be given.
    pub fn set_pending(&mut self, path: &str, form: &Form, codec: Option<Codec>) -> Result<()> {
        let node = self.add_pending(form, codec)?;
        self.set(path, node)
    }

    /// As [`File::set_pending`], as a detached node.
    pub fn add_pending(&mut self, form: &Form, codec: Option<Codec>) -> Result<NodeId> {
        let recode = Some(Codec::for_writing(codec)?);
        let block = Arc::new(Block::pending(form.packed_size()));
        self.add_packed(form, Outgoing { recode, ..block.into() })
    }

    /// Makes the node of an array that fills a new block.
    pub(super) fn add_packed(&mut self, form: &Form, block: Outgoing) -> Result<NodeId> {
        check_dimensions(form.shape.len())?;
        form.layout().check(i64::MAX as u64)?;
        if form.offset > 0 || !form.layout().is_packed() {
            let cause = "an array that is written in pieces has no offset and no strides";
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        let tag = self.admit(&form.datatype)?;
        self.tree()?;
        let number = self.append_block(block)?;
        let tree = self.tree_mut()?;
        let node = schema::write_form(tree, form, number);
        tree.set_tag(node, Some(tag));
        Ok(node)
    }

    /// Starts to write the file to `path`, which changes only at [`PieceWriter::finish`].
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("rows.asdf");
    /// use asdf::ndarray::{Form, Number};
    ///
    /// let mut file = asdf::File::new();
    /// file.set_pending("data", &Form::packed(Number::Uint8, [2, 3]), Some(asdf::Codec::Lz4))?;
    /// let mut writer = file.save_in_pieces(&path)?;
    /// writer.write(&[1, 2, 3])?;
    /// writer.write(&[4, 5, 6])?;
    /// writer.finish()?;
    /// assert_eq!(asdf::File::open(&path)?.array("data")?.read::<u8>()?, [1, 2, 3, 4, 5, 6]);
    /// # Ok::<(), asdf::Error>(())
    /// ```
    pub fn save_in_pieces(&mut self, path: impl AsRef<Path>) -> Result<PieceWriter> {
        let path = path.as_ref();
        let mut begin = || {
            let (head, blocks) = self.prepare(Some(path))?;
            let has_index = self.has_index(&blocks);
            let mut output = Output {
                replacement: Replacement::begin(path, self.source())?,
                waiting: blocks.into(),
                open: None,
                offsets: Vec::new(),
                checksums: self.options.checksums,
                has_index,
            };
            output.replacement.sink().write(&head)?;
            output.advance().map(|()| output)
        };
        let output = begin().map_err(|error| error.at(path.display()))?;
        Ok(PieceWriter { path: path.into(), output: Ok(output) })
    }
}

/// Takes the bytes of a file's pending arrays, in the order in which those were added.
///
/// Dropping it before [`PieceWriter::finish`] leaves the path as it was.
pub struct PieceWriter {
    path: PathBuf,
    /// The output, until a write to it fails.
    output: Result<Output>,
}

struct Output {
    replacement: Replacement,
    /// The blocks that were not begun.
    waiting: VecDeque<Outgoing>,
    /// The block that takes the next piece, and the bytes that it lacks.
    open: Option<(BlockWriter, u64)>,
    offsets: Vec<u64>,
    checksums: bool,
    has_index: bool,
}

impl Output {
    /// Writes the blocks that have their bytes, up to the next one that is pending.
    fn advance(&mut self) -> Result<()> {
        let ready = self.waiting.iter().take_while(|next| !next.block.is_pending()).count();
        let ready: Vec<_> = self.waiting.drain(..ready).collect();
        let (sink, pending) = (self.replacement.sink(), self.waiting.pop_front());
        self.offsets.extend(block::write_some(sink, &ready, self.checksums, pending.is_none())?);
        if let Some(Outgoing { block, recode, .. }) = pending {
            self.offsets.push(sink.position());
            let writer = BlockWriter::begin(sink, recode.flatten(), self.checksums)?;
            self.open = Some((writer, block.data_size()));
        }
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let Some((mut writer, lacking)) = self.open.take() else { return Ok(()) };
        writer.write(self.replacement.sink(), bytes)?;
        match lacking - bytes.len() as u64 {
            0 => writer.finish(self.replacement.sink()).and_then(|_| self.advance()),
            lacking => {
                self.open = Some((writer, lacking));
                Ok(())
            }
        }
    }

    fn finish(mut self) -> Result<()> {
        if let Some((_, lacking)) = self.open {
            let cause = format_args!("an array still lacks {lacking} bytes, so nothing is written");
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        if self.has_index {
            block::write_index(self.replacement.sink(), &self.offsets)?;
        }
        self.replacement.commit()
    }
}

impl PieceWriter {
    /// The bytes that the current array lacks; 0 once all arrays are whole.
    pub fn remaining(&self) -> u64 {
        let open = self.output.as_ref().ok().and_then(|output| output.open.as_ref());
        open.map_or(0, |&(_, lacking)| lacking)
    }

    /// Gives the current array its next bytes, in row-major order and its form's byte order.
    ///
    /// A piece that runs past the array's end is refused and changes nothing. After any other
    /// failure, every call fails.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let (size, lacking) = (bytes.len() as u64, self.remaining());
        let output = self.output.as_mut().map_err(|error| error.clone())?;
        if size > lacking {
            let cause =
                format_args!("a piece has {size} bytes, but its array lacks only {lacking}");
            return Err(ErrorKind::InvalidArgument.because(cause).at(self.path.display()));
        }
        let outcome = output.write(bytes).map_err(|error| error.at(self.path.display()));
        outcome.inspect_err(|error| self.output = Err(error.clone()))
    }

    /// Puts the file in place, if every array is whole.
    pub fn finish(self) -> Result<()> {
        self.output?.finish().map_err(|error: Error| error.at(self.path.display()))
    }
}
