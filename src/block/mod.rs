//! Binary blocks: finding them in a file, their stored and decoded bytes, and writing them.

mod checksum;
mod decoded;
mod directory;
mod hasher;
mod header;
mod index;
mod read;
mod read_back;
mod scan;
mod write;
mod writer;

use std::fmt;
use std::sync::Arc;

pub(crate) use checksum::expect_all_intact;
pub use checksum::{Verification, verify_all, verify_all_reporting};
pub use decoded::DecodeLimits;
pub(crate) use directory::Directory;
pub use directory::{Blocks, scan};
pub(crate) use hasher::Hasher;
pub use header::{Header, MAGIC};
pub use index::{INDEX_HEADER, read_index, write_index};
pub use write::{Outgoing, write_all};
pub(crate) use write::{Rules, write_some};
pub use writer::BlockWriter;

use crate::codec::Codec;
use crate::storage::{Bytes, Source, Tenure};
use crate::sys::Lazy;
use crate::{Error, ErrorKind, Result};

/// One block: a header, and a range of some source. Any number of threads may read it.
pub struct Block {
    /// Missing only while a slow source has not been asked for the header.
    found: Lazy<Found>,
    /// Whether the checksum is still to be computed, at the write.
    is_fresh: bool,
    /// Whether its bytes are in doubt, so that no write may give them a checksum.
    is_doubted: bool,
    /// Whether reads check the checksum, for a block that has left the file that asked for that.
    verifies: bool,
    /// What stands for a checksum, if the bytes come from a format with checks of its own.
    witness: Option<Witness>,
    origin: Option<Origin>,
    reading: Lazy<Result<Box<read::Reading>>>,
    /// The stored bytes, once they were asked for at an address that their source does not give.
    fetched: Lazy<Box<Source>>,
    intact: Lazy<Result<()>>,
}

/// Fails if the bytes that a block is made from are damaged.
pub(crate) type Witness = Arc<dyn Fn() -> Result<()> + Send + Sync>;

#[derive(Clone)]
struct Found {
    header: Header,
    /// Shorter than the header says if the file is cut off.
    stored: Source,
    /// Whether `stored` is the data, all of it, and may be lent as it is.
    is_direct: bool,
    /// The unused bytes that a rewrite keeps after the stored ones.
    padding: u64,
    /// Of the magic, if it is from a file.
    offset: Option<u64>,
}

/// Which block of which file it is.
#[derive(Clone)]
struct Origin {
    number: usize,
    file: Arc<directory::Shared>,
}

impl Found {
    fn new(header: Header, stored: Source) -> Self {
        let has_its_size = [header.used_size, header.data_size] == [stored.len(); 2];
        let is_plain = !header.is_compressed() && (header.is_streamed() || has_its_size);
        Self { header, is_direct: is_plain && stored.can_lend(), stored, padding: 0, offset: None }
    }
}

impl Block {
    /// A block of plain bytes. Their owner may still fill them until the write.
    pub fn new(data: impl Into<Source>) -> Self {
        Self::precompressed(data, 0, [0; 4])
    }

    /// A block whose stored bytes are written untouched.
    pub fn precompressed(stored: impl Into<Source>, data_size: u64, compression: [u8; 4]) -> Self {
        let stored = stored.into();
        let data_size = if compression == [0; 4] { stored.len() } else { data_size };
        Self::fresh(Header::new(compression, stored.len(), data_size), stored)
    }

    /// The same block, for bytes that may be damaged: it is written without a new checksum.
    pub(crate) fn doubted(self) -> Self {
        Self { is_doubted: true, ..self }
    }

    /// The same block, which counts as intact only if `witness` agrees.
    pub(crate) fn witnessed(&self, witness: Witness) -> Self {
        Self { witness: Some(witness), ..self.moved_to(self.found().stored.clone()) }
    }

    /// A stand-in for `size` bytes that will be given only while the file is written.
    pub(crate) fn pending(size: u64) -> Self {
        Self::fresh(Header::new([0; 4], size, size), Source::default())
    }

    /// Whether it is such a stand-in. One for no bytes is an ordinary block.
    pub(crate) fn is_pending(&self) -> bool {
        self.is_fresh && self.found().stored.is_empty() && self.header().used_size > 0
    }

    /// An empty block that will run to the end of its file.
    pub(crate) fn streamed() -> Self {
        let header = Header { flags: Header::STREAMED, ..Header::new([0; 4], 0, 0) };
        Self::of(Found::new(header, Source::default()).into(), None)
    }

    fn fresh(header: Header, stored: Source) -> Self {
        Self { is_fresh: true, ..Self::of(Found::new(header, stored).into(), None) }
    }

    fn of(found: Lazy<Found>, origin: Option<Origin>) -> Self {
        let (witness, reading, fetched, intact) = Default::default();
        let (is_fresh, is_doubted, verifies) = (false, false, false);
        Self { found, is_fresh, is_doubted, verifies, witness, origin, reading, fetched, intact }
    }

    /// A block with the same header and checksum over `stored`, which has the same bytes.
    pub(crate) fn moved_to(&self, stored: Source) -> Self {
        let (found, verifies) = (Found::new(*self.header(), stored), self.limits().verifies);
        let is_direct = found.is_direct && !verifies;
        let found = Found { padding: self.found().padding, is_direct, ..found };
        Self {
            verifies,
            is_fresh: self.is_fresh,
            is_doubted: self.is_doubted,
            witness: self.witness.clone(),
            ..Self::of(found.into(), None)
        }
    }

    /// This block if its bytes last as long as it does, and else a copy of it.
    pub(crate) fn owned(self: &Arc<Self>) -> Result<Arc<Self>> {
        if self.tenure() == Tenure::Owned {
            return Ok(self.clone());
        }
        let stored = self.stored()?;
        let copy: Bytes = stored.read(0..stored.len())?;
        Ok(self.moved_to(copy.into()).into())
    }

    /// For how long its bytes can be counted on.
    pub(crate) fn tenure(&self) -> Tenure {
        self.found.get().map_or(Tenure::Owned, |found| found.stored.tenure())
    }

    #[inline]
    fn try_found(&self) -> Result<&Found> {
        self.found.get_or_make(|| {
            let origin = self.origin.as_ref().expect("only a block of a file is found late");
            origin.file.find(origin.number)
        })
    }

    /// If the header cannot be had, an empty one stands in, and [`Block::check`] says why.
    #[inline]
    fn found(&self) -> &Found {
        static EMPTY: Lazy<Found> = Lazy::new();
        let empty = || Ok(Found::new(Header::new([0; 4], 0, 0), Source::default()));
        self.try_found().or_else(|_| EMPTY.get_or_make::<Error>(empty)).expect("it cannot fail")
    }

    /// The header as it was read. That of a new block has no checksum.
    pub fn header(&self) -> &Header {
        &self.found().header
    }

    /// The offset of the magic, if the block is from a file.
    pub fn offset(&self) -> Option<u64> {
        self.found().offset
    }

    /// Whether the block runs to the end of its file.
    pub fn is_streamed(&self) -> bool {
        self.header().is_streamed()
    }

    /// The compressor of the stored bytes.
    pub fn codec(&self) -> Result<Option<Codec>> {
        Codec::from_name(&self.try_found()?.header.compression).map_err(|error| self.locate(error))
    }

    /// The decoded size; for a streamed block, the bytes to the end of the file.
    #[inline]
    pub fn data_size(&self) -> u64 {
        let Found { header, stored, .. } = self.found();
        if header.is_streamed() { stored.len() } else { header.data_size }
    }

    /// The bytes as they are in the file.
    pub fn stored(&self) -> Result<&Source> {
        let Found { header, stored, .. } = self.try_found()?;
        let (held, used) = (stored.len(), header.used_size);
        if header.is_streamed() || held == used {
            return Ok(stored);
        }
        if self.is_pending() {
            let cause = "an array was declared without data, as a pending or a Dask array is; only a \
                         write in pieces, or a save from Python, gives it any";
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        let cause = format_args!("the file ends after {held} of the block's {used} bytes");
        Err(self.locate(ErrorKind::Truncated.because(cause)))
    }

    #[cold]
    pub(crate) fn locate(&self, error: Error) -> Error {
        match self.origin.as_ref().zip(self.found.get().and_then(|found| found.offset)) {
            Some((origin, offset)) => at_block(error, origin.number, offset),
            None => error,
        }
    }
}

fn at_block(error: Error, number: usize, offset: u64) -> Error {
    error.at(format_args!("block {number} at offset {offset}"))
}

/// The error for a block `name` that is not among the `count` that were found.
pub(crate) fn missing(name: impl fmt::Display, count: usize, damage: Option<&Error>) -> Error {
    match damage {
        Some(damage) => damage.clone().at(format_args!("block {name} cannot be reached")),
        None => ErrorKind::Truncated
            .because(format_args!("there is no block {name}: the file has {count}")),
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (offset, header) = self.found.get().map(|it| (it.offset, it.header)).unzip();
        let mut block = f.debug_struct("Block");
        block.field("offset", &offset.flatten()).field("header", &header).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_copy_of_a_lent_block_keeps_its_bytes_checksum_and_padding() {
        let written = |blocks: Vec<Arc<Block>>| {
            let (blocks, mut out) =
                (Vec::from_iter(blocks.into_iter().map(Outgoing::from)), Vec::new());
            write_all(&mut out, &blocks, true).map(|_| out).unwrap()
        };
        for name in ["checksum_conventions", "padded_blocks", "blsc_many_chunks", "streamed_rows"] {
            let path = format!("{}/tests/data/reports/{name}.asdf", env!("CARGO_MANIFEST_DIR"));
            let source = Source::from_lent_bytes(std::fs::read(path).unwrap().into());
            let lent = scan(&source, 0, &DecodeLimits::default()).unwrap().list;
            assert!(!lent.is_empty(), "{name}");
            let copies = lent.iter().map(|block| block.owned().unwrap()).collect();
            let wanted = written(lent);
            source.revoke();
            assert_eq!(written(copies), wanted, "{name}");
        }
    }
}
