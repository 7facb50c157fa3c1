//! Gives any bytes of a compressed image by decoding the tiles that they lie in.

use std::ops::Range;

use arc_swap::ArcSwapOption;

use super::grid::Grid;
use super::{Store, Tiled};
use crate::fits::physical::{Batch, Conversion, SHARE};
use crate::storage::{Bytes, RangeReader, Request, Shelf, Source, cache_limit};
use crate::{Error, Result, parallel};

/// The most runs that are listed before they are filled.
const MOST_RUNS: usize = 64 << 10;
/// The bytes from which a read is large.
const PASS: usize = 1 << 20;

/// The bytes of an image in row-major order.
pub(in crate::fits) struct Tiles {
    tiled: Tiled,
    /// The table and its heap.
    data: Source,
    conversion: Conversion,
    /// That of the HDU, for messages.
    position: usize,
    /// In bytes of the result.
    grid: Grid,
    /// Tiles of which a read took only a part. The next read is likely to want the rest.
    kept: Shelf,
    /// The last such tile that is too large for the cache, and its number.
    oversized: ArcSwapOption<(u64, Bytes)>,
}

/// Bytes of a tile, and where they go.
struct Wanted<'a> {
    tile: u64,
    offset: usize,
    out: &'a mut [u8],
}

enum Origin<'a> {
    Kept(Bytes),
    /// Its row of the table, and its bytes in the heap.
    Stored(Vec<u8>, &'a Store, Range<u64>),
}

impl Tiles {
    pub fn new(
        tiled: Tiled,
        data: Source,
        conversion: Conversion,
        position: usize,
    ) -> Result<Self> {
        let grid = tiled.grid.in_bytes(conversion.number().size());
        let (kept, oversized) = (Shelf::new(grid.tile_count() as usize)?, Default::default());
        Ok(Self { tiled, data, conversion, position, grid, kept, oversized })
    }

    /// Tiles are counted from 1, as the rows of a FITS table are.
    fn locate(&self, tile: u64) -> impl Fn(Error) -> Error {
        let position = self.position;
        move |error| error.at(format_args!("HDU {position}: compressed tile {}", tile + 1))
    }

    fn row_of(&self, tile: u64) -> Range<u64> {
        let size = self.tiled.table.row_size as u64;
        tile * size..(tile + 1) * size
    }

    fn find(&self, tile: u64) -> Option<Bytes> {
        let oversized =
            || Some(self.oversized.load().as_ref().filter(|it| it.0 == tile)?.1.clone());
        self.kept.get(tile as usize).or_else(oversized)
    }

    /// Decodes a tile and keeps it. Threads that want it meanwhile wait.
    fn keep(&self, tile: u64, decode: impl FnOnce() -> Result<Bytes>) -> Result<Bytes> {
        self.kept.get_or_make(tile as usize, || {
            let bytes = self.find(tile).map_or_else(decode, Ok)?;
            if bytes.len() as u64 > cache_limit() / 2 {
                self.oversized.store(Some((tile, bytes.clone()).into()));
            }
            Ok(bytes)
        })
    }

    /// Where each of these tiles is to be had.
    fn origins(&self, tiles: Vec<u64>) -> Result<Vec<Origin<'_>>> {
        let tiles: Vec<_> = tiles.into_iter().map(|tile| (tile, self.find(tile))).collect();
        let rows = tiles.iter().filter(|it| it.1.is_none()).map(|it| self.row_of(it.0));
        let rows = Batch::fetch(&self.data, rows)?;
        let stored = |tile| {
            let row = rows.read(self.row_of(tile))?;
            let (store, span) = self.tiled.locate(&row).map_err(self.locate(tile))?;
            Ok(Origin::Stored(row, store, span))
        };
        let origin = |(tile, kept): (u64, Option<Bytes>)| {
            kept.map_or_else(|| stored(tile), |bytes| Ok(Origin::Kept(bytes)))
        };
        tiles.into_iter().map(origin).collect()
    }

    fn fill(&self, runs: &mut [Wanted<'_>]) -> Result<()> {
        // A large read is likely part of a pass, which does not come back to a tile that it ends.
        let is_pass = runs.iter().map(|run| run.out.len()).sum::<usize>() >= PASS;
        runs.sort_by_key(|run| run.tile);
        let by_tile: Vec<_> = runs.chunk_by_mut(|one, next| one.tile == next.tile).collect();
        let origins = self.origins(by_tile.iter().map(|runs| runs[0].tile).collect())?;
        let due = by_tile.iter().zip(&origins).filter_map(|(runs, origin)| match origin {
            Origin::Stored(.., span) => Some((runs[0].tile, span.clone())),
            Origin::Kept(_) => None,
        });
        let work: u64 = due.clone().map(|(tile, _)| self.grid.tile_size(tile)).sum();
        let spans = due.map(|(_, span)| span);
        let heap = Batch::fetch(&self.data, spans.clone())?;
        let touched = spans.reduce(|all, span| all.start.min(span.start)..all.end.max(span.end));

        let run = |(runs, origin): (&mut [Wanted<'_>], Origin<'_>)| {
            let tile = runs[0].tile;
            let bytes = match origin {
                Origin::Kept(bytes) => bytes,
                Origin::Stored(row, store, span) => {
                    let decode = || {
                        let raw = self.tiled.decode(tile, &row, store, &heap.read(span)?);
                        Ok(self.conversion.run(raw.map_err(self.locate(tile))?).into())
                    };
                    let wanted: u64 = runs.iter().map(|run| run.out.len() as u64).sum();
                    let is_whole = wanted == self.grid.tile_size(tile);
                    if is_whole { decode() } else { self.keep(tile, decode) }?
                }
            };
            for Wanted { offset, out, .. } in runs {
                out.copy_from_slice(&bytes[*offset..][..out.len()]);
                if is_pass && *offset + out.len() == bytes.len() {
                    self.kept.forget(tile as usize);
                }
            }
            Ok(())
        };
        let mut jobs = by_tile.into_iter().zip(origins);
        if work < SHARE as u64 / 2 {
            return jobs.try_for_each(run);
        }
        parallel::for_each(jobs, run)?;
        touched.inspect(|span| self.data.slice(span.clone()).evict());
        Ok(())
    }
}

impl RangeReader for Tiles {
    fn size(&self) -> u64 {
        self.grid.shape.iter().product()
    }

    fn read_ranges(&self, requests: &mut [Request<'_>]) -> Result<()> {
        let mut runs = Vec::new();
        for (offset, out) in requests {
            let (mut offset, mut rest) = (*offset, &mut **out);
            while !rest.is_empty() {
                let run = self.grid.run_at(offset);
                let out;
                (out, rest) = rest.split_at_mut(run.length.min(rest.len() as u64) as usize);
                offset += out.len() as u64;
                runs.push(Wanted { tile: run.tile, offset: run.offset as usize, out });
                if runs.len() == MOST_RUNS {
                    self.fill(&mut runs)?;
                    runs.clear();
                }
            }
        }
        self.fill(&mut runs)
    }

    fn is_slow(&self) -> bool {
        self.data.is_slow()
    }

    fn check(&self) -> Result<()> {
        self.data.guard(0, || ())
    }
}
