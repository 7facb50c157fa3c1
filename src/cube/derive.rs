//! Computes the derived arrays in two passes over the source, in bounded memory.
//!
//! The first goes through bands of rows that span all channels, the second through planes. A build
//! writes the results and a check compares them; they differ only in their [`Store`].

use super::Cube;
use super::grid::{Axes, Region, padded};
use super::pixels::Pixels;
use super::products::{Group, Outline, Product};
use super::statistics::Statistics;
use crate::progress::Meter;
use crate::room::collected;
use crate::{ErrorKind, Progress, Result, parallel};

/// The memory that a build or a check may use unless told otherwise.
pub const DEFAULT_MEMORY: u64 = 1 << 30;

/// What a thread needs whatever the cube: its buffers, and the pages that it has mapped.
const THREAD_MEMORY: u64 = 16 << 20;

/// A meter for the two passes over a cube and `more` bytes of other work.
pub(super) fn meter<'a>(progress: Progress<'a>, cube: &Cube, more: u64) -> Meter<'a> {
    let size = (cube.source.values.count() as u64).saturating_mul(cube.number().size() as u64);
    Meter::new(progress, size.saturating_mul(2).saturating_add(more))
}

/// Where the derived arrays go.
pub(super) trait Store: Sync {
    /// Takes a box of a product's elements, packed.
    fn put(&self, product: Product, region: &Region, bytes: &[u8]) -> Result<()>;

    /// Hears that the first `count` elements of a product have all been put.
    fn reached(&self, _product: Product, _count: u64) {}

    /// Does its share of any other work while the second pass is at `strip` of `strips`.
    fn accompany(&self, _strip: u64, _strips: u64) -> Result<()> {
        Ok(())
    }

    /// Hears that [`Store::accompany`] has returned for the strips before `strip`.
    fn accompanied(&self, _strip: u64, _strips: u64) {}

    /// How many threads it keeps busy itself during the second pass.
    fn own_threads(&self) -> usize {
        0
    }
}

/// How memory is shared out.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub threads: usize,
    /// The bytes of the one large buffer.
    pub buffer: u64,
}

impl Budget {
    /// Half goes to the large buffer, and most of the rest to the threads.
    pub fn new(memory: u64, [stokes, depth, _, width]: Axes) -> Result<Self> {
        // A thread holds a few rows and a few profiles as `f64`; each channel has its range.
        let per_thread = (width.max(depth)).saturating_mul(48);
        let least = stokes.saturating_mul(depth).saturating_mul(96).saturating_add(per_thread);
        let least = least.saturating_mul(4);
        if memory < least {
            return Err(ErrorKind::OverLimit.because(format_args!(
                "a cube of this shape needs a memory budget of at least {} KiB",
                least.div_ceil(1024)
            )));
        }
        let threads = (memory / 8 * 3 / (per_thread + THREAD_MEMORY)).max(2) as usize;
        Ok(Self { threads: threads.min(parallel::threads()), buffer: memory / 2 })
    }
}

/// One run of the two passes.
pub(super) struct Job<'a> {
    pub cube: &'a Cube,
    /// The cube's pixels, uncompressed and in row-major order.
    pub source: Pixels,
    pub products: &'a [Product],
    pub budget: Budget,
    pub store: &'a dyn Store,
    pub meter: &'a Meter<'a>,
}

impl Job<'_> {
    pub fn run(&self) -> Result<()> {
        let threads = self.budget.threads;
        let ranges = parallel::at_most(threads, || self.pass_over_bands())?;
        let threads = threads.saturating_sub(self.store.own_threads());
        parallel::at_most(threads, || self.pass_over_planes(&ranges))
    }

    pub fn outline(&self) -> Outline {
        self.cube.outline()
    }

    pub fn wants(&self, product: Product) -> bool {
        self.products.contains(&product)
    }

    pub fn wants_statistics(&self, group: Group) -> bool {
        (0..Statistics::FIELDS.len()).any(|field| self.wants(Product::Statistic(group, field)))
    }

    pub fn wants_histograms(&self) -> bool {
        self.products.iter().any(|product| matches!(product, Product::Histogram(_)))
    }

    /// Puts the box of `shape` at `origin`, given in the product's own axes, if it is wanted.
    pub fn put(&self, product: Product, origin: &[u64], shape: &[u64], bytes: &[u8]) -> Result<()> {
        let region = Region::new(padded(origin, 0), padded(shape, 1));
        if self.wants(product) { self.store.put(product, &region, bytes) } else { Ok(()) }
    }

    /// Puts statistics, given in row-major order, into the five arrays of their group.
    pub fn put_statistics<'s>(
        &self,
        group: Group,
        (origin, shape): (&[u64], &[u64]),
        statistics: impl Iterator<Item = &'s Statistics> + Clone,
    ) -> Result<()> {
        (0..Statistics::FIELDS.len()).try_for_each(|field| {
            let values = collected(statistics.clone().map(|each| each.to_fields()[field]))?;
            self.put(Product::Statistic(group, field), origin, shape, bytemuck::cast_slice(&values))
        })
    }

    pub fn report(&self, region: &Region) {
        self.meter.add((region.count() * self.outline().number.size()) as u64);
    }
}
