//! The file that a build writes. Every block has its place beforehand, so any thread writes any part.

use std::fs;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use rustix::fs::FallocateFlags;
use rustix::io::Errno;

use super::derive::Store;
use super::digests::Digests;
use super::grid::{Region, padded};
use super::products::Product;
use super::unpack::write_box;
use crate::Result;
use crate::block::{self, Block, Header, Outgoing};
use crate::ndarray::Array;
use crate::progress::Meter;

/// The blocks of the input are copied in pieces of this size.
const COPY_PIECE: usize = 1 << 20;

/// A block of the output.
struct Slot {
    /// The block of the input, or an empty one that stands for derived arrays.
    block: Arc<Block>,
    header: Header,
    /// Where its stored bytes go.
    data: Range<u64>,
    is_copied: bool,
    needs_digest: bool,
}

pub(super) struct Output<'a> {
    file: &'a fs::File,
    slots: Vec<Slot>,
    /// Each product's array, and where in the file its elements start.
    products: Vec<(Product, &'a Array, u64)>,
    /// The end of the last block.
    end: u64,
    digests: Digests,
}

impl<'a> Output<'a> {
    /// Lays out `blocks` from `start` on. Those of `products` are to be computed, and those in
    /// `to_hash` need a checksum.
    pub fn new(
        file: &'a fs::File,
        (start, blocks): (u64, &[Outgoing]),
        products: &'a [(Product, Array)],
        to_hash: &[Arc<Block>],
    ) -> Result<Self> {
        let (mut slots, mut placed, mut end) = (Vec::new(), Vec::new(), start);
        for (number, outgoing) in blocks.iter().enumerate() {
            let (block, start) = (&outgoing.block, end + Header::WRITTEN_LEN as u64);
            let is_in_block =
                |array: &Array| array.block.as_ref().is_ok_and(|it| Arc::ptr_eq(it, block));
            let mut derived_size = None;
            for (product, array) in products.iter().filter(|(_, array)| is_in_block(array)) {
                placed.push((*product, array, start + array.form.offset));
                derived_size = derived_size.max(Some(array.form.offset + array.form.packed_size()));
            }
            let needs_digest =
                derived_size.is_some() || to_hash.iter().any(|it| Arc::ptr_eq(it, block));
            let header = match derived_size {
                Some(size) => Header::new([0; 4], size, size),
                None => outgoing.copied_header(number + 1 == blocks.len() && !needs_digest)?,
            };
            let size = derived_size.unwrap_or(block.stored()?.len());
            end = start + header.allocated_size.max(size);
            let (block, is_copied) = (block.clone(), derived_size.is_none());
            slots.push(Slot { block, header, data: start..start + size, is_copied, needs_digest });
        }
        // A full disk shows now, and the scattered writes do not scatter the file.
        match rustix::fs::fallocate(file, FallocateFlags::empty(), 0, end) {
            Err(error @ (Errno::NOSPC | Errno::DQUOT | Errno::FBIG)) => {
                let error = crate::Error::from(std::io::Error::from(error));
                return Err(error.at(format_args!("it needs {end} bytes")));
            }
            _ => file.set_len(end)?,
        }
        let streams = slots.iter().filter(|slot| slot.needs_digest).map(|slot| slot.data.clone());
        let digests = Digests::new(streams.collect());
        Ok(Self { file, slots, products: placed, end, digests })
    }

    pub fn size_to_hash(&self) -> u64 {
        self.digests.total_size()
    }

    /// Has `derive` fill the blocks, writes their headers and the index, and gives each block's
    /// header.
    pub fn fill(
        &self,
        meter: &Meter,
        derive: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<(Arc<Block>, Header)>> {
        let mut digests = self.digests.during(self.file, meter, derive)?.into_iter();
        let (mut headers, mut offsets) = (Vec::new(), Vec::new());
        for slot in &self.slots {
            let digest = if slot.needs_digest { digests.next() } else { None };
            let header = Header { checksum: digest.unwrap_or(slot.header.checksum), ..slot.header };
            let offset = slot.data.start - Header::WRITTEN_LEN as u64;
            self.file.write_all_at(&header.to_bytes(), offset)?;
            headers.push((slot.block.clone(), header));
            offsets.push(offset);
        }
        if self.slots.last().is_some_and(|last| !last.header.is_streamed()) {
            let mut index = Vec::new();
            block::write_index(&mut index, &offsets)?;
            self.file.write_all_at(&index, self.end)?;
        }
        Ok(headers)
    }

    fn place(&self, product: Product) -> Option<(&Array, u64)> {
        self.products.iter().find(|it| it.0 == product).map(|&(_, array, start)| (array, start))
    }

    /// For each block that is copied, the bytes that go with `strips` of `count`.
    ///
    /// In the source's own block, those are the bytes that the strips have just had in the cache.
    fn shares(&self, strips: Range<u64>, count: u64) -> impl Iterator<Item = (&Slot, Range<u64>)> {
        self.slots.iter().filter(|slot| slot.is_copied).map(move |slot| {
            let Range { start, end } = slot.data;
            let edge = |strip: u64| {
                let exact = u128::from(end - start) * u128::from(strip) / u128::from(count);
                let edge = (start + exact as u64).next_multiple_of(COPY_PIECE as u64).min(end);
                if strip == 0 { start } else { edge }
            };
            (slot, edge(strips.start)..edge(strips.end))
        })
    }
}

impl Store for Output<'_> {
    fn put(&self, product: Product, region: &Region, bytes: &[u8]) -> Result<()> {
        let Some((array, start)) = self.place(product) else { return Ok(()) };
        Ok(write_box(self.file, start, (region, padded(&array.form.shape, 1)), bytes)?)
    }

    fn reached(&self, product: Product, count: u64) {
        if let Some((array, start)) = self.place(product) {
            self.digests.written(start..start + count * array.form.datatype.size());
        }
    }

    fn accompany(&self, strip: u64, strips: u64) -> Result<()> {
        for (slot, share) in self.shares(strip..strip + 1, strips) {
            for offset in share.clone().step_by(COPY_PIECE) {
                let end = share.end.min(offset + COPY_PIECE as u64);
                let piece =
                    slot.block.stored()?.slice(offset - slot.data.start..end - slot.data.start);
                piece.visit(|bytes| Ok(self.file.write_all_at(bytes, offset)?))?;
                piece.evict();
            }
        }
        Ok(())
    }

    fn accompanied(&self, strip: u64, strips: u64) {
        let shares = self.shares(0..strip, strips).filter(|(slot, _)| slot.needs_digest);
        shares.for_each(|(_, share)| self.digests.written(share));
    }

    fn own_threads(&self) -> usize {
        self.place(Product::Permuted).is_some().into()
    }
}
