//! Reads tiles: decides which bytes of the block they need and how many threads to use.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::bytes_of_mut;

use super::layout::Tile;
use super::piecewise::{Piecewise, anticipate};
use super::swap::Swap;
use super::transfer::Transfer;
use super::{ByteOrder, Datatype, Element, Layout, MAX_DIMENSIONS, Number, convert, with_element};
use crate::block::Block;
use crate::storage::Source;
use crate::sys::HUGE_PAGE;
use crate::{ErrorKind, Result, parallel, sys};

/// A thread is started only for at least this many bytes of work.
pub(super) const BYTES_PER_THREAD: usize = 1 << 20;
/// Pieces a thread, so that one that is held up does not hold up the read.
const PIECES_PER_THREAD: usize = 2;
/// About the most work between two chances to be interrupted.
const LARGEST_PIECE: usize = 64 << 20;

/// Output larger than this would not stay in the cache anyway.
const LARGEST_CACHED: usize = 24 << 20;

/// Whether all values fitted the type that they were read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// All were in range.
    InRange,
    /// At least one was clamped, or became infinite.
    Overflow,
}

impl Fit {
    #[inline]
    fn new(is_beyond: bool) -> Self {
        if is_beyond { Self::Overflow } else { Self::InRange }
    }
}

/// An array's description joined to its block, all borrowed: making one costs nothing.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    /// The type of the stored elements.
    pub datatype: &'a Datatype,
    /// Their byte order; a record's fields have their own.
    pub byteorder: ByteOrder,
    /// Where they lie in the decoded block.
    pub layout: Layout<'a>,
    /// The block.
    pub block: &'a Block,
}

impl<'a> Reader<'a> {
    /// Checks that the block is whole and holds every element.
    #[inline(always)]
    pub fn check(&self) -> Result<()> {
        self.check_for(None)
    }

    /// As [`Reader::check`], before a read of the tile with this origin and shape, or of all.
    #[inline(always)]
    fn check_for(&self, tile: Option<(&[u64], &[u64])>) -> Result<()> {
        let size = match self.block.direct() {
            Some(source) => source.len(),
            None => {
                if self.block.is_unfound() {
                    anticipate(self.block, self.layout, tile);
                }
                self.block.check().map(|()| self.block.data_size())?
            }
        };
        self.layout.check(size).map_err(|error| self.block.locate(error))
    }

    /// Checks a read of the tile of `shape` at `origin`, as `to` or else as the array's own type.
    #[inline(always)]
    pub fn tile(&self, origin: &[u64], shape: &[u64], to: Option<Number>) -> Result<TileRead<'a>> {
        let source_size = self.layout.item_size as usize;
        let convert = match to {
            Some(to) => convert::kernel(self.datatype, to)?,
            None => None,
        };
        self.check_for(Some((origin, shape)))?;
        let tile = self.layout.tile(origin, shape)?;
        let out_size = to.map_or(source_size, Number::size);
        let size = tile.count.saturating_mul(out_size);
        if size > isize::MAX as usize {
            return Err(ErrorKind::OutOfMemory.because("the tile is larger than the address space"));
        }
        let swap = Swap::new(self.datatype, self.byteorder);
        let transfer = Transfer { source_size, out_size, swap, convert };
        Ok(TileRead { block: self.block, tile, transfer, size })
    }

    /// As [`Reader::tile`], for the whole array.
    pub fn all(&self, to: Option<Number>) -> Result<TileRead<'a>> {
        let shape = self.layout.shape;
        self.tile(&[0; MAX_DIMENSIONS][..shape.len().min(MAX_DIMENSIONS)], shape, to)
    }

    /// Reads the element at `indices`.
    pub fn element<T: Element>(&self, indices: &[u64]) -> Result<(T, Fit)> {
        self.element_at_hand(indices).map(Ok).unwrap_or_else(|| {
            let (mut value, shape) =
                (T::zeroed(), &[1; MAX_DIMENSIONS][..indices.len().min(MAX_DIMENSIONS)]);
            let fit = self.tile(indices, shape, Some(T::NUMBER))?.fill(bytes_of_mut(&mut value))?;
            Ok((value, fit))
        })
    }

    /// As [`Reader::element`], where nothing needs decoding and nothing is wrong.
    #[inline(always)]
    pub fn element_at_hand<T: Element>(&self, indices: &[u64]) -> Option<(T, Fit)> {
        let (number, source) =
            (convert::source_number(self.datatype, T::NUMBER)?, self.block.direct()?);
        let position = self.layout.position(indices, source.len())?;
        if number == T::NUMBER {
            return Some((in_host_order(source.peek(position)?, self.byteorder), Fit::InRange));
        }
        let (value, is_beyond) = with_element!(number, S => in_host_order(peek::<S>(source, position)?, self.byteorder).cast());
        Some((value, Fit::new(is_beyond)))
    }
}

/// One copy serves the conversions to all types.
#[inline(never)]
fn peek<S: Element>(source: &Source, position: usize) -> Option<S> {
    source.peek(position)
}

#[inline(always)]
fn in_host_order<S: Element>(mut value: S, byteorder: ByteOrder) -> S {
    if byteorder != ByteOrder::HOST {
        let bytes = bytes_of_mut(&mut value);
        bytes.reverse();
        // Each part of a complex number is swapped on its own.
        bytes.rotate_left(size_of::<S>() - S::NUMBER.part_size());
    }
    value
}

/// A read whose types and bounds are checked, and that only lacks its output.
#[derive(Debug)]
pub struct TileRead<'a> {
    block: &'a Block,
    tile: Tile,
    transfer: Transfer,
    size: usize,
}

impl TileRead<'_> {
    /// The size of the output in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Writes the elements to `out`, packed, in row-major order and the host's byte order.
    #[inline(always)]
    pub fn fill(&self, out: &mut [u8]) -> Result<Fit> {
        match self.block.direct() {
            Some(source)
                if out.len() == self.size
                    && self.size > 0
                    && self.work() < 2 * BYTES_PER_THREAD =>
            {
                let bytes = || source.exposed().unwrap_or_default();
                source.guard(0, || Fit::new(self.transfer.run(bytes(), &self.tile, out)))
            }
            _ => self.fill_at_length(out),
        }
    }

    fn fill_at_length(&self, out: &mut [u8]) -> Result<Fit> {
        if out.len() != self.size {
            let cause = format_args!("the tile has {} bytes, its buffer {}", self.size, out.len());
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        match self.block.direct() {
            _ if out.is_empty() => Ok(Fit::InRange),
            Some(source) => source.guard(self.work() as u64, || self.fill_shares(source, out))?,
            None => self.fill_piecewise(out).map(Fit::new),
        }
    }

    /// Reads into a new vector of `T`, which must be the type asked for or `u8`.
    pub fn to_vec<T: Element>(&self) -> Result<(Vec<T>, Fit)> {
        let mut out =
            bytemuck::allocation::try_zeroed_vec(self.size / size_of::<T>()).map_err(|()| {
                ErrorKind::OutOfMemory.because(format_args!("no room for {} bytes", self.size))
            })?;
        let bytes = bytemuck::cast_slice_mut(&mut out);
        sys::prefer_huge_pages(bytes);
        let fit = self.fill(bytes)?;
        Ok((out, fit))
    }

    /// The bytes that the read moves through the cache, roughly.
    #[inline]
    fn work(&self) -> usize {
        self.size.max(self.tile.count.saturating_mul(self.transfer.source_size))
    }

    /// Says whether any value was out of range.
    fn fill_piecewise(&self, out: &mut [u8]) -> Result<bool> {
        let (block, transfer) = (self.block, &self.transfer);
        let Transfer { source_size, swap, convert, .. } = transfer;
        let span = self.tile.span(*source_size);
        let range = span.start as u64..span.end as u64;
        let from_cache = |bytes: &[u8]| {
            let tile = Tile { start: self.tile.start - span.start as isize, ..self.tile.clone() };
            transfer.run(bytes, &tile, out)
        };
        if self.work() < 2 * BYTES_PER_THREAD
            && let Some(is_beyond) = block.with_cached(range.clone(), from_cache)
        {
            return Ok(is_beyond);
        }
        let is_one_run =
            matches!(self.tile.axes[..], [axis] if axis.stride == *source_size as isize);
        if is_one_run && convert.is_none() && block.read_past_cache(range, out)? {
            if !swap.is_nothing() {
                // Small enough pieces that a record's fields are swapped within the cache.
                let piece = (256usize << 10).next_multiple_of(*source_size);
                parallel::for_each(out.chunks_mut(piece), |piece| {
                    swap.apply(piece);
                    Ok(())
                })?;
            }
            return Ok(false);
        }
        Piecewise { block, transfer, grain: block.grain()? }.fill(&self.tile, out)
    }

    /// The tile in as many pieces as are worth a thread's while.
    fn shares(&self) -> Vec<Tile> {
        let worthwhile = self.work() / BYTES_PER_THREAD;
        let threads = if worthwhile > 1 { parallel::threads() } else { 1 };
        let wanted = if threads > 1 { worthwhile.min(threads * PIECES_PER_THREAD) } else { 1 };
        let fewest = self.work() / LARGEST_PIECE;
        let (wanted, mut pieces) = (wanted.max(fewest), vec![self.tile.clone()]);
        while pieces.len() < wanted.min(threads).max(fewest)
            && let Some(slowest) = pieces[0].axes.last()
        {
            let mut step = slowest.length.div_ceil(wanted.div_ceil(pieces.len()));
            // Two threads that meet in a fresh huge page would both clear it.
            let page = (HUGE_PAGE / (slowest.pitch * self.transfer.out_size)).max(1);
            if step > 2 * page {
                step = step.next_multiple_of(page);
            }
            pieces = pieces.iter().flat_map(|piece| piece.cut(step)).collect();
            if step > 1 {
                break;
            }
        }
        pieces
    }

    fn fill_shares(&self, source: &Source, mut out: &mut [u8]) -> Result<Fit> {
        let (bytes, pieces) = (source.exposed().unwrap_or_default(), self.shares());
        let is_beyond = AtomicBool::new(false);
        // A fresh page comes zeroed in the cache, but an old one would be loaded only to be replaced.
        let skips_cache = out.len() >= LARGEST_CACHED && sys::is_resident(&out[out.len() / 2]);
        let run = if skips_cache { Transfer::run_past_cache } else { Transfer::run };
        let jobs = pieces.into_iter().map(|piece| {
            let part = out.split_off_mut(..piece.count * self.transfer.out_size);
            (piece, part.expect("the pieces make up the tile"))
        });
        parallel::for_each(jobs, |(piece, out)| {
            if run(&self.transfer, bytes, &piece, out) {
                is_beyond.store(true, Relaxed);
            }
            Ok(())
        })?;
        Ok(Fit::new(is_beyond.into_inner()))
    }
}
