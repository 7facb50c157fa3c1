//! Computes a cube's derived data again, and compares it with what the file holds.

use std::sync::{Mutex, PoisonError};

use super::derive::{Budget, Job, Store, meter};
use super::entry;
use super::grid::{Grid, Region};
use super::pixels::{gather, zeros};
use super::products::Product;
use super::unpack::Unpacker;
use super::{Cube, Roles};
use crate::file::File;
use crate::{ErrorKind, Progress, Result};

/// Says what is wrong with the derived data of the array at `path`: nothing, if the list is empty.
///
/// It uses at most `memory` bytes. An array without derived data is an error.
pub fn check(file: &File, path: &str, memory: u64, progress: Progress) -> Result<Vec<String>> {
    check_as(file, path, None, memory, progress)
}

/// As [`check`], with `roles` for the axes if any are given.
pub fn check_as(
    file: &File,
    path: &str,
    roles: Option<Roles>,
    memory: u64,
    progress: Progress,
) -> Result<Vec<String>> {
    let cube = Cube::open_as(file, path, roles)?;
    if entry::find(file.tree()?, file.node(path)?).is_none() {
        return Err(ErrorKind::NotFound.because(format_args!("{path} has no derived data")));
    }
    if let Some(reason) = cube.fallback_reason() {
        return Ok(vec![reason.into()]);
    }
    let budget = Budget::new(memory, cube.extent())?;
    let unpacker = Unpacker { folder: file.limits.folder(), memory: budget.buffer };
    let (products, stored): (Vec<_>, Vec<_>) = cube.derived.0.iter().cloned().unzip();
    let stored = stored.iter().map(|grid| unpacker.grid(grid)).collect::<Result<_>>()?;
    let wrong = Mutex::new(vec![0; products.len()]);
    let comparison = Comparison { cube: &cube, products: &products, stored, wrong };
    let (source, meter) = (unpacker.pixels(&cube.source)?, &meter(progress, &cube, 0));
    Job { cube: &cube, source, products: &products, budget, store: &comparison, meter }.run()?;

    let wrong = comparison.wrong.into_inner().unwrap_or_else(PoisonError::into_inner);
    let faults = cube.derived.0.iter().zip(wrong).filter(|(_, wrong)| *wrong > 0);
    let describe = |((product, grid), wrong): (&(Product, Grid), usize)| {
        format!("{}: {wrong} of {} values differ from the source's", product.path(), grid.count())
    };
    Ok(faults.map(describe).collect())
}

struct Comparison<'a> {
    cube: &'a Cube,
    products: &'a [Product],
    stored: Vec<Grid>,
    /// How many elements of each product differ.
    wrong: Mutex<Vec<usize>>,
}

impl Store for Comparison<'_> {
    fn put(&self, product: Product, region: &Region, bytes: &[u8]) -> Result<()> {
        let Some(index) = self.products.iter().position(|&it| it == product) else { return Ok(()) };
        let (grid, mut stored) = (self.stored[index].window(region), zeros(bytes.len())?);
        self.cube.fetcher.fetch(&grid);
        gather(&grid, grid.number, &mut stored, true)?;
        if stored != bytes {
            let size = grid.number.size();
            let wrong = stored.chunks(size).zip(bytes.chunks(size)).filter(|(a, b)| a != b).count();
            self.wrong.lock().unwrap_or_else(PoisonError::into_inner)[index] += wrong;
        }
        Ok(())
    }
}
