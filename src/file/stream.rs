//! Streamed arrays: the last block of a file, which grows by rows.

use std::fs;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::turns::{APPENDING, Locked, REPLACING};
use super::{File, Source};
use crate::block::{Block, Header};
use crate::ndarray::{ByteOrder, Form};
use crate::schema::ndarray::is_open_ended;
use crate::tree::Scalar;
use crate::{ErrorKind, Result, sys};

/// Rows whose bytes must be swapped are copied in pieces of about this size.
const SWAP_PIECE: u64 = 1 << 20;

impl File {
    /// Puts at `path` an array with no rows yet, each of which will have the form `row`. Once the
    /// file is saved, an [`Appender`] adds them. A file has at most one such array.
    pub fn set_streamed(&mut self, path: &str, row: &Form) -> Result<()> {
        let (tree, replaced) = (self.tree()?, self.node(path).ok());
        let is_streamed = |&node: &_| {
            let block = self.block_number(node).and_then(|number| self.block(number).ok());
            Some(node) != replaced && block.is_some_and(|outgoing| outgoing.block.is_streamed())
        };
        if let Some(other) = tree.descendants(tree.root()).into_iter().find(is_streamed) {
            let other = tree.path_of(other, true).unwrap_or_default();
            let cause = format_args!("a file has one streamed array, and {other} is that");
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        if row.packed_size() == 0 {
            return Err(ErrorKind::InvalidArgument.because("a streamed array's rows need bytes"));
        }
        let form = Form { shape: [&[1], &row.shape[..]].concat(), ..row.clone() };
        let node = self.add_packed(&form, Arc::new(Block::streamed()).into())?;
        let tree = self.tree_mut()?;
        let open_end = tree.add_scalar(Scalar::Str("*"));
        tree.set_path(node, "shape/0", open_end)?;
        self.set(path, node)
    }
}

/// Adds rows to the streamed array of a file on disk. While it is open, another appender and a
/// save onto the file fail.
#[derive(Debug)]
pub struct Appender {
    file: fs::File,
    path: PathBuf,
    row: Form,
    rows: u64,
    /// Where in the file the first row starts.
    start: u64,
    /// Where a checksum stands that the next rows would make wrong.
    checksum: Option<u64>,
}

impl Appender {
    /// Opens the array at `array` in the file at `path`. If the file ends inside a row, as after a
    /// crash, the next row takes that one's place.
    pub fn open(path: impl AsRef<Path>, array: &str) -> Result<Self> {
        let path = path.as_ref();
        Self::open_at(path, array).map_err(|error| error.at(path.display()))
    }

    fn open_at(path: &Path, name: &str) -> Result<Self> {
        let refuse = |cause| ErrorKind::InvalidArgument.because(format_args!("{name:?} {cause}"));
        // No save can replace the file between its opening and the lock that keeps saves away.
        let turn = Locked::at(path, REPLACING)?;
        let file = fs::File::options().read(true).write(true).open(path)?;
        APPENDING.take(&file);
        drop(turn);
        let source = Source::from_regular_file(&file, 0)?;
        let parsed = File::from_source(source.ok_or_else(|| refuse("is not in a regular file"))?);
        let (array, node) = (parsed.array(name)?, parsed.node(name)?);
        let (block, form) = (array.block?, array.form);
        if !block.is_streamed() || !is_open_ended(parsed.tree()?, node) {
            return Err(refuse("is not a streamed array"));
        }
        block.check()?;
        let row = Form { shape: form.shape[1..].into(), strides: None, offset: 0, ..form.clone() };
        if !form.layout().is_packed() || row.packed_size() == 0 || form.offset > block.data_size() {
            return Err(refuse("does not have packed rows"));
        }
        let header_end = block.offset().unwrap_or(0) + Header::WRITTEN_LEN as u64;
        let size = parsed.source().map_or(0, Source::len);
        Ok(Self {
            file,
            path: path.into(),
            row,
            rows: form.shape[0],
            start: size - block.data_size() + form.offset,
            checksum: block.header().has_checksum().then_some(header_end - 16),
        })
    }

    /// The type and shape of one row.
    pub fn row(&self) -> &Form {
        &self.row
    }

    /// How many rows the array has.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Adds whole rows, packed and in the host's byte order. After a failure, none of them is there.
    pub fn append(&mut self, rows: &[u8]) -> Result<()> {
        let (size, row_size) = (rows.len() as u64, self.row.packed_size());
        let end = self.start + self.rows * row_size;
        let outcome = if size % row_size == 0 {
            let written = self.write_at(rows, end).and_then(|()| self.expect_linked());
            written.inspect_err(|_| drop(self.file.set_len(end)))
        } else {
            let cause = format_args!("{size} bytes are not whole rows of {row_size}");
            Err(ErrorKind::InvalidArgument.because(cause))
        };
        outcome.map(|()| self.rows += size / row_size).map_err(|e| e.at(self.path.display()))
    }

    fn write_at(&mut self, rows: &[u8], mut position: u64) -> Result<()> {
        if let Some(checksum) = self.checksum {
            self.file.write_all_at(&[0; 16], checksum)?;
            self.checksum = None;
        }
        if self.row.byteorder == ByteOrder::HOST && self.row.datatype.fields().is_empty() {
            return Ok(self.file.write_all_at(rows, position)?);
        }
        let mut swapped = Vec::new();
        for piece in rows.chunks(SWAP_PIECE.next_multiple_of(self.row.datatype.size()) as usize) {
            piece.clone_into(&mut swapped);
            self.row.swap_bytes(&mut swapped);
            self.file.write_all_at(&swapped, position)?;
            position += piece.len() as u64;
        }
        Ok(())
    }

    /// Other programs know nothing of our lock.
    fn expect_linked(&self) -> Result<()> {
        let cause = "the file was replaced or deleted while rows were appended to it";
        let is_linked = self.file.metadata()?.nlink() > 0;
        is_linked.then_some(()).ok_or_else(|| ErrorKind::System(libc::ESTALE).because(cause))
    }

    /// Waits until the rows are on disk. Fails if the file was replaced or deleted meanwhile.
    pub fn finish(self) -> Result<()> {
        let finish = || {
            self.file.sync_data()?;
            sys::check_closing(&self.file)?;
            self.expect_linked()
        };
        finish().map_err(|error| error.at(self.path.display()))
    }
}
