//! Temporary copies of arrays that cannot be read piece by piece as they are stored: compressed
//! ones, and those whose rows are not rows in storage.

use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::{array, fs};

use super::grid::{Grid, Region};
use super::pixels::{Pixels, WINDOW, gather, zeros};
use crate::Result;
use crate::block::Block;
use crate::storage::Source;
use crate::sys::in_temporary_file;

/// Makes the copies, as unnamed files in `folder`, with buffers of `memory` bytes.
pub(super) struct Unpacker {
    pub folder: PathBuf,
    pub memory: u64,
}

impl Unpacker {
    /// The same pixels, whose reads leave nothing resident.
    pub fn pixels(&self, pixels: &Pixels) -> Result<Pixels> {
        let flags = pixels.flags.as_ref().map(|flags| self.grid(flags)).transpose()?;
        let (values, sentinel) = (self.grid(&pixels.values)?, pixels.sentinel);
        Ok(Pixels { values, flags, sentinel, evicts: true })
    }

    /// The same numbers, uncompressed and in row-major order.
    pub fn grid(&self, grid: &Grid) -> Result<Grid> {
        let mut grid = grid.clone();
        if grid.block.data_size() <= WINDOW as u64 {
            grid.block.data()?;
        } else {
            grid.block = Block::made_direct(&grid.block, &self.folder)?;
        }
        if grid.is_row_major() || grid.span().len() <= WINDOW {
            return Ok(grid);
        }
        let copy = Source::spooled(&self.folder, |out| self.reorder(&grid, out))?;
        Ok(Grid::packed(grid.number, grid.shape, copy))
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
            gather(&stored, number, &mut bytes, true)?;
            let mut rows = zeros(bytes.len())?;
            Grid::packed(number, stored.shape, bytes).permuted(back).read(number, &mut rows)?;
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
