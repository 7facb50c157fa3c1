//! Temporary copies of arrays that cannot be read piece by piece as they are stored: compressed
//! ones, and those whose rows are not rows in storage.

use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};
use std::{array, fs};

use super::grid::{Grid, Region};
use super::pixels::{Evict, Pixels, WINDOW, gather, zeros};
use crate::Result;
use crate::block::Block;
use crate::file::{File, Source};
use crate::ndarray::Array;
use crate::storage::Bytes;
use crate::sys::{in_temporary_file, temporary_file};

/// Finds the chunks of every compressed block now, since a later search would leave them resident.
pub(super) fn find_chunks(file: &File, source: &Array) -> Result<()> {
    for block in file.blocks()?.map(|outgoing| &outgoing.block).chain(&source.block) {
        // A block that is damaged says so again if it is used.
        let _ = block.check_passing(&|bytes| file.evict(bytes));
    }
    Ok(())
}

/// Makes the copies, and keeps the pages of the file and of them out of resident memory.
pub(super) struct Unpacker<'a> {
    file: &'a File,
    folder: PathBuf,
    memory: u64,
    copies: RwLock<Vec<Source>>,
}

impl<'a> Unpacker<'a> {
    /// Copies are unnamed files in `folder`, made with buffers of `memory` bytes.
    pub fn new(file: &'a File, folder: PathBuf, memory: u64) -> Self {
        Self { file, folder, memory, copies: RwLock::default() }
    }

    pub fn evict(&self, bytes: &[u8]) {
        self.file.evict(bytes);
        let copies = self.copies.read().unwrap_or_else(PoisonError::into_inner);
        copies.iter().for_each(|copy| copy.evict(bytes));
    }

    pub fn pixels<'e>(&self, pixels: &Pixels, evict: Evict<'e>) -> Result<Pixels<'e>> {
        let flags = pixels.flags.as_ref().map(|flags| self.grid(flags)).transpose()?;
        let (values, sentinel) = (self.grid(&pixels.values)?, pixels.sentinel);
        Ok(Pixels { values, flags, sentinel, evict: Some(evict) })
    }

    /// The same numbers, uncompressed and in row-major order.
    pub fn grid(&self, grid: &Grid) -> Result<Grid> {
        let mut grid = grid.clone();
        if grid.block.ready().is_none() && grid.block.data_size() <= WINDOW as u64 {
            grid.block.data()?;
        } else if grid.block.ready().is_none() {
            grid.block = Block::new(self.copy(|out| self.decode(&grid.block, out))?).into();
        }
        if grid.is_row_major() || grid.span().len() <= WINDOW {
            return Ok(grid);
        }
        Ok(Grid::packed(grid.number, grid.shape, self.copy(|out| self.reorder(&grid, out))?))
    }

    fn copy(&self, write: impl FnOnce(&fs::File) -> Result<()>) -> Result<Bytes> {
        let out = temporary_file(&self.folder)?;
        write(&out)?;
        let source = Source::from_regular_file(&out, 0)?;
        let bytes = source.as_ref().map(|source| source.bytes().clone()).unwrap_or_default();
        self.copies.write().unwrap_or_else(PoisonError::into_inner).extend(source);
        Ok(bytes)
    }

    fn decode(&self, block: &Block, mut out: &fs::File) -> Result<()> {
        let stored = block.stored()?;
        self.evict(stored);
        block.visit(|bytes| {
            self.evict(stored);
            out.write_all(bytes).map_err(in_temporary_file(&self.folder))
        })
    }

    /// Reads box after box in the order of storage, and transposes each in memory.
    fn reorder(&self, grid: &Grid, out: &fs::File) -> Result<()> {
        let (number, order) = (grid.number, grid.storage_order());
        let back = array::from_fn(|axis| order.iter().position(|&it| it == axis).unwrap_or(axis));
        let mut size = grid.shape;
        // Cutting the middle axes first keeps the runs long on both sides.
        while Region::whole(size).count() as u64 > (self.memory / 2 / number.size() as u64).max(1) {
            let is_middle = |axis: usize| size[axis] > 1 && axis != 3 && axis != order[3];
            let axis = (0..4).max_by_key(|&axis| (is_middle(axis), size[axis])).unwrap_or(0);
            size[axis] = size[axis].div_ceil(2);
        }
        for region in Region::whole(grid.shape).tiles(size) {
            let stored = grid.window(&region).permuted(order);
            let mut bytes = zeros(region.count() * number.size())?;
            gather(&stored, number, &mut bytes, Some(&|bytes| self.evict(bytes)))?;
            let mut rows = zeros(bytes.len())?;
            Grid::packed(number, stored.shape, bytes.into())
                .permuted(back)
                .read(number, &mut rows)?;
            write_box(out, 0, (&region, grid.shape), &rows)
                .map_err(in_temporary_file(&self.folder))?;
        }
        Ok(())
    }
}

/// Writes a region of the packed array that starts at `offset` of a file and has the given shape.
pub(super) fn write_box(
    out: &fs::File,
    offset: u64,
    (region, within): (&Region, [u64; 4]),
    mut bytes: &[u8],
) -> std::io::Result<()> {
    let size = (bytes.len() / region.count()) as u64;
    region.runs_in(within).try_for_each(|run| {
        let part = bytes.split_off(..((run.end - run.start) * size) as usize);
        out.write_all_at(part.unwrap_or_default(), offset + run.start * size)
    })
}
