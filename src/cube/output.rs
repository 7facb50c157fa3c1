//! Where a build puts what it makes. Every block has its room in the output beforehand, so any
//! thread writes any part.

use std::fs;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use super::derive::Store;
use super::digests::Digests;
use super::grid::{Region, padded};
use super::products::Product;
use super::unpack::write_box;
use crate::Result;
use crate::block::Block;
use crate::file::Room;
use crate::ndarray::Array;
use crate::progress::Meter;

/// The source is copied in pieces of this size.
const COPY_PIECE: usize = 1 << 20;

/// A block that the build fills.
pub(super) struct Slot {
    /// A block of the source, to be copied, or a pending one for derived arrays.
    pub block: Arc<Block>,
    pub room: Room,
    pub is_copied: bool,
}

pub(super) struct Filling<'a> {
    file: &'a fs::File,
    slots: &'a [Slot],
    /// Each product's array, and where in the file its elements start.
    products: Vec<(Product, &'a Array, u64)>,
    digests: Digests,
}

impl<'a> Filling<'a> {
    pub fn new(file: &'a fs::File, slots: &'a [Slot], products: &'a [(Product, Array)]) -> Self {
        let place = |(product, array): &'a (Product, Array)| {
            let block = array.block.as_ref().ok()?;
            let slot = slots.iter().find(|slot| Arc::ptr_eq(&slot.block, block))?;
            Some((*product, array, slot.room.data.start + array.form.offset))
        };
        let digests = Digests::new(slots.iter().map(|slot| slot.room.data.clone()).collect());
        Self { file, slots, products: products.iter().filter_map(place).collect(), digests }
    }

    pub fn size_to_hash(&self) -> u64 {
        self.digests.total_size()
    }

    /// Has `derive` fill the slots, and gives the digest of each.
    pub fn fill(
        &self,
        meter: &Meter,
        derive: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<[u8; 16]>> {
        self.digests.during(self.file, meter, derive)
    }

    fn place(&self, product: Product) -> Option<(&Array, u64)> {
        self.products.iter().find(|it| it.0 == product).map(|&(_, array, start)| (array, start))
    }

    /// For each block that is copied, the bytes that go with `strips` of `count`.
    ///
    /// Those are the bytes that the strips have just had in the cache.
    fn shares(&self, strips: Range<u64>, count: u64) -> impl Iterator<Item = (&Slot, Range<u64>)> {
        self.slots.iter().filter(|slot| slot.is_copied).map(move |slot| {
            let Range { start, end } = slot.room.data;
            let edge = |strip: u64| {
                let exact = u128::from(end - start) * u128::from(strip) / u128::from(count);
                let edge = (start + exact as u64).next_multiple_of(COPY_PIECE as u64).min(end);
                if strip == 0 { start } else { edge }
            };
            (slot, edge(strips.start)..edge(strips.end))
        })
    }
}

impl Store for Filling<'_> {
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
                let piece = slot
                    .block
                    .stored()?
                    .slice(offset - slot.room.data.start..end - slot.room.data.start);
                piece.visit(|bytes| Ok(self.file.write_all_at(bytes, offset)?))?;
                piece.evict();
            }
        }
        Ok(())
    }

    fn accompanied(&self, strip: u64, strips: u64) {
        self.shares(0..strip, strips).for_each(|(_, share)| self.digests.written(share));
    }

    fn own_threads(&self) -> usize {
        self.place(Product::Permuted).is_some().into()
    }
}
