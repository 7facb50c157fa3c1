//! Writes a file whose arrays arrive in pieces, in memory that does not grow with them.

mod assembly;
mod spans;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use assembly::{Assembly, Drain, Yard};

use super::output::Output;
use super::{File, Replacement};
use crate::block::{Block, Hasher, Outgoing};
use crate::codec::Codec;
use crate::ndarray::{Array, Form, element_count};
use crate::schema::datatype::check_dimensions;
use crate::schema::ndarray as schema;
use crate::tree::NodeId;
use crate::{Error, ErrorKind, Result, interrupt};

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
        // Whatever can fail does so before a block is added, which would stay.
        self.admit(&form.datatype)?;
        self.tree_mut()?;
        let number = self.append_block(block)?;
        self.add_over(form, number)
    }

    /// Makes the node of an array in block `number`.
    pub(crate) fn add_over(&mut self, form: &Form, number: usize) -> Result<NodeId> {
        let tag = self.admit(&form.datatype)?;
        let tree = self.tree_mut()?;
        let node = schema::write_form(tree, form, number);
        tree.set_tag(node, Some(tag));
        Ok(node)
    }

    /// Starts to write the file to `path`, which changes only at [`PieceWriter::finish`]. Until
    /// the writer ends, this file refuses changes, since they would not be written.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("rows.asdf");
    /// use asdf::ndarray::{Form, Number};
    ///
    /// let mut file = asdf::File::new();
    /// file.set_pending("data", &Form::packed(Number::Uint8, [2, 3]), Some(asdf::Codec::Lz4))?;
    /// let (data, writer) = (file.array("data")?, file.save_in_pieces(&path)?);
    /// writer.write_tile(&data, &[0, 2], &[2, 1], &[3, 6])?;
    /// writer.write_tile(&data, &[0, 0], &[2, 2], &[1, 2, 4, 5])?;
    /// writer.finish()?;
    /// assert_eq!(asdf::File::open(&path)?.array("data")?.read::<u8>()?, [1, 2, 3, 4, 5, 6]);
    /// # Ok::<(), asdf::Error>(())
    /// ```
    pub fn save_in_pieces(&mut self, path: impl AsRef<Path>) -> Result<PieceWriter> {
        let path = path.as_ref();
        let mut begin = || {
            let output = Output::plan(self, Some(path))?;
            let replacement = self.begin_replacement(path)?;
            let pending = output.waiting().filter(|next| is_pending(next));
            let arrays = pending.map(Assembly::new).collect();
            let yard = Yard::new(replacement.folder()?);
            let mut work = Work { replacement, output, arrays, begun: 0, first_lacking: 0, yard };
            work.advance().map(|()| work)
        };
        let work = begin().map_err(|error| error.at(path.display()))?;
        let places = work.arrays.iter().enumerate().map(|(place, it)| (address(&it.block), place));
        let (places, lease) = (places.collect(), Arc::new(()));
        self.writer = Arc::downgrade(&lease);
        Ok(PieceWriter { path: path.into(), places, work: Mutex::new(Ok(work)), _lease: lease })
    }

    /// Fails while a [`PieceWriter`] is open.
    #[inline]
    pub(crate) fn expect_no_writer(&self) -> Result<()> {
        if self.writer.strong_count() == 0 {
            return Ok(());
        }
        Err(invalid(
            "the file has an open writer, which has written its tree: change it beforehand",
        ))
    }
}

fn is_pending(outgoing: &Outgoing) -> bool {
    outgoing.block.is_pending()
}

fn address(block: &Arc<Block>) -> usize {
    Arc::as_ptr(block).addr()
}

#[cold]
fn invalid(cause: impl std::fmt::Display) -> Error {
    ErrorKind::InvalidArgument.because(cause)
}

/// Takes the bytes of a file's pending arrays: as tiles, in any order and from any number of
/// threads, or as pieces in order. Each byte is given once, in its array's byte order.
///
/// A piece or a tile that is refused changes nothing. After any other failure, every call fails.
/// Dropping the writer before [`PieceWriter::finish`] leaves the path as it was.
pub struct PieceWriter {
    path: PathBuf,
    /// The place of each pending block among the arrays, by its address.
    places: foldhash::HashMap<usize, usize>,
    /// The work, until a write fails.
    work: Mutex<Result<Work>>,
    /// The file refuses changes while this lives.
    _lease: Arc<()>,
}

struct Work {
    replacement: Replacement,
    output: Output,
    /// The pending blocks, in the order of the output.
    arrays: Vec<Assembly>,
    /// How many of them the output has reached.
    begun: usize,
    /// The first of them that is not whole.
    first_lacking: usize,
    yard: Yard,
}

impl Work {
    /// Writes on, until a compressed block lacks bytes: only it knows where the next one starts.
    fn advance(&mut self) -> Result<()> {
        let sink = self.replacement.sink();
        while !self.arrays[..self.begun].last().is_some_and(Assembly::is_encoding)
            && let Some(next) = self.output.write_until(sink, is_pending)?
        {
            let array = &mut self.arrays[self.begun];
            self.begun += 1;
            array.drain = Some(if next.recode.flatten().is_some() {
                Drain::Encoded(self.output.begin_block(sink, &next)?.into())
            } else {
                let room = self.output.leave_room(sink, *next.block.header())?;
                Drain::Placed(room, Hasher::new(self.output.has_checksums()))
            });
            array.settle((sink, &mut self.yard))?;
        }
        Ok(())
    }

    /// Gives an array `bytes` in runs of `size`, which start at `starts`.
    fn put(
        &mut self,
        place: usize,
        (starts, size): (impl Iterator<Item = u64>, usize),
        bytes: &[u8],
    ) -> Result<()> {
        interrupt::check()?;
        let (sink, array) = (self.replacement.sink(), &mut self.arrays[place]);
        for (start, run) in starts.zip(bytes.chunks(size)) {
            array.put((sink, &mut self.yard), start, run)?;
        }
        let was_encoding = array.is_encoding();
        array.settle((sink, &mut self.yard))?;
        if was_encoding && !array.is_encoding() {
            self.advance()?;
        }
        let rest = &self.arrays[self.first_lacking..];
        self.first_lacking += rest.iter().take_while(|array| array.lacking() == 0).count();
        Ok(())
    }

    fn remaining(&self) -> u64 {
        self.arrays.get(self.first_lacking).map_or(0, Assembly::lacking)
    }

    fn finish(mut self) -> Result<()> {
        if let lacking @ 1.. = self.remaining() {
            let cause = format_args!("an array still lacks {lacking} bytes, so nothing is written");
            return Err(invalid(cause));
        }
        self.output.finish(self.replacement.sink())?;
        self.replacement.commit()
    }
}

impl PieceWriter {
    fn lock(&self) -> MutexGuard<'_, Result<Work>> {
        self.work.lock().unwrap_or_else(|poisoned| {
            let mut work = poisoned.into_inner();
            *work = Err(invalid("an earlier call on the writer broke off"));
            work
        })
    }

    /// The bytes that the first array that is not whole lacks; 0 once all are whole.
    pub fn remaining(&self) -> u64 {
        self.lock().as_ref().map_or(0, Work::remaining)
    }

    /// Gives the first array that is not whole its next bytes, in row-major order. The arrays come
    /// in the order in which they were added. A piece that runs past the array's end is refused.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let mut locked = self.lock();
        let work = locked.as_ref().map_err(Error::clone)?;
        let (place, size, lacking) = (work.first_lacking, bytes.len(), work.remaining());
        if size as u64 > lacking {
            let cause =
                format_args!("a piece has {size} bytes, but its array lacks only {lacking}");
            return Err(invalid(cause).at(self.path.display()));
        }
        let start = work.arrays.get(place).map(|array| array.given.prefix());
        self.put(&mut locked, place, (start.into_iter(), size), bytes)
    }

    /// Gives `array`, which is one of the file's pending ones, the tile of `shape` at `origin`.
    /// `bytes` are its elements in row-major order. A tile that overlaps an earlier one is refused.
    pub fn write_tile(
        &self,
        array: &Array,
        origin: &[u64],
        shape: &[u64],
        bytes: &[u8],
    ) -> Result<()> {
        let find = || {
            let place = array.block.as_ref().ok().and_then(|it| self.places.get(&address(it)));
            let place = place.ok_or_else(|| invalid("the array is not pending in this write"))?;
            array.form.layout().check(array.reader()?.block.data_size())?;
            Ok((*place, runs(&array.form, origin, shape, bytes.len())?))
        };
        let (place, runs) = find().map_err(|error: Error| error.at(self.path.display()))?;
        self.put(&mut self.lock(), place, runs, bytes)
    }

    fn put(
        &self,
        locked: &mut Result<Work>,
        place: usize,
        (starts, size): (impl Iterator<Item = u64> + Clone, usize),
        bytes: &[u8],
    ) -> Result<()> {
        let work = locked.as_mut().map_err(|error| error.clone())?;
        if bytes.is_empty() {
            return Ok(());
        }
        let given = &work.arrays[place].given;
        if starts.clone().any(|start| given.has_any_of(start..start + size as u64)) {
            let cause = "some of these elements have been given before";
            return Err(invalid(cause).at(self.path.display()));
        }
        let outcome =
            work.put(place, (starts, size), bytes).map_err(|it| it.at(self.path.display()));
        outcome.inspect_err(|error| *locked = Err(error.clone()))
    }

    /// Puts the file in place, if every array is whole.
    pub fn finish(self) -> Result<()> {
        let work = std::mem::replace(&mut *self.lock(), Err(invalid("the writer has finished")));
        work?.finish().map_err(|error| error.at(self.path.display()))
    }
}

/// Where the runs of neighbouring bytes of a tile start, and the size of each. The tile must have
/// `size` bytes in all.
fn runs<'a>(
    form: &Form,
    origin: &[u64],
    shape: &'a [u64],
    size: usize,
) -> Result<(impl Iterator<Item = u64> + Clone + use<'a>, usize)> {
    let (layout, own) = (form.layout(), &form.shape);
    if !layout.is_packed() {
        return Err(invalid("tiles are written to a whole array, not to a view of it"));
    }
    let fits =
        |axis: usize| origin[axis].checked_add(shape[axis]).is_some_and(|end| end <= own[axis]);
    if origin.len() != own.len() || shape.len() != own.len() || !(0..own.len()).all(fits) {
        let cause = format_args!("a tile of {shape:?} at {origin:?} leaves an array of {own:?}");
        return Err(ErrorKind::OutOfBounds.because(cause));
    }
    let needed = element_count(shape) * layout.item_size;
    if needed != size as u64 {
        return Err(invalid(format_args!("a tile of {shape:?} has {needed} bytes, not {size}")));
    }
    // A run ends with the last axis that the tile cuts.
    let cut = (0..own.len()).rposition(|axis| shape[axis] != own[axis]).unwrap_or(0);
    let strides = layout.explicit_strides();
    let corner = origin.iter().zip(&strides).map(|(&index, &stride)| index * stride as u64);
    let corner = form.offset + corner.sum::<u64>();
    let start = move |mut number: u64| {
        let step = |(&length, &stride): (&u64, &i64)| {
            let index = number % length;
            number /= length;
            index * stride as u64
        };
        corner + shape[..cut].iter().zip(&strides).rev().map(step).sum::<u64>()
    };
    let run_size = element_count(&shape[cut..]) * layout.item_size;
    Ok(((0..element_count(&shape[..cut])).map(start), run_size as usize))
}
