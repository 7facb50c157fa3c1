//! Hashes several encoded blocks together, once they are written. Hashed on their way out, they
//! would go one after another, while a core takes several in little more time than one.

use super::checksum::digests;
use super::{Block, Header, Outgoing};
use crate::storage::Sink;
use crate::{Result, parallel, sys};

/// Whether that is the quicker way for `encoded`.
pub(super) fn is_quicker<'a>(encoded: impl Iterator<Item = &'a Outgoing>) -> bool {
    const SMALLEST_TOTAL: u64 = 4 << 20;
    let sizes = encoded.map(|outgoing| outgoing.block.data_size());
    let (total, largest) = sizes.fold((0, 0), |(total, largest): (u64, u64), size| {
        (total.saturating_add(size), largest.max(size))
    });
    // More might have left the page cache by then.
    total >= SMALLEST_TOTAL && total / 3 >= largest && total <= sys::total_memory() / 8
}

/// Gives the blocks that were `written`, as offset and header, their checksums. In the same pass,
/// it fails if one of `originals` does not match its own.
pub(super) fn seal(
    sink: &mut dyn Sink,
    written: &[(u64, Header)],
    originals: &[&Block],
) -> Result<()> {
    let output = sink.read_back()?;
    let stored = |&(offset, header): &(u64, Header)| {
        let start = offset + Header::WRITTEN_LEN as u64;
        output.slice(start..start + header.used_size)
    };
    let new: Vec<_> = written.iter().map(stored).collect();
    let inputs = new.iter().map(Ok).chain(originals.iter().map(|block| block.stored()));
    let digests = digests(&inputs.collect::<Result<Vec<_>>>()?, parallel::threads())?;
    let (new, old) = digests.split_at(written.len());
    parallel::for_each(originals.iter().zip(old), |(block, &digest)| block.expect_digest(digest))?;
    written.iter().zip(new).try_for_each(|(&(offset, header), &checksum)| {
        sink.patch(offset, &Header { checksum, ..header }.to_bytes())
    })
}
