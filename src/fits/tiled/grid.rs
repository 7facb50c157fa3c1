//! How an image is cut into tiles. Tiles are numbered, and filled, in row-major order.

/// Lengths are never zero, and their product fits 63 bits. The slowest axis is first.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub shape: Vec<u64>,
    /// That of a tile which the image's edge does not cut.
    pub tile: Vec<u64>,
}

/// Elements that are neighbours both in the image and in a tile.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub tile: u64,
    /// Where they start in the tile.
    pub offset: u64,
    pub length: u64,
}

impl Grid {
    /// The image's and a tile's length along each axis, fastest first.
    fn axes(&self) -> impl Iterator<Item = (u64, u64)> {
        self.shape.iter().copied().zip(self.tile.iter().copied()).rev()
    }

    pub fn tile_count(&self) -> u64 {
        self.axes().map(|(length, step)| length.div_ceil(step)).product()
    }

    /// The elements of one tile.
    pub fn tile_size(&self, mut tile: u64) -> u64 {
        let along = |(length, step): (u64, u64)| {
            let count = length.div_ceil(step);
            let start = tile % count * step;
            tile /= count;
            step.min(length - start)
        };
        self.axes().map(along).product()
    }

    /// The same tiles, with each element counted as `size` of them.
    pub fn in_bytes(&self, size: usize) -> Self {
        let mut grid = self.clone();
        for lengths in [&mut grid.shape, &mut grid.tile] {
            lengths.iter_mut().rev().take(1).for_each(|length| *length *= size as u64);
        }
        grid
    }

    /// The run from element number `index` of the image to the end of its row in its tile.
    pub fn run_at(&self, mut index: u64) -> Run {
        let mut run = Run { tile: 0, offset: 0, length: 0 };
        let (mut tile_stride, mut stride) = (1, 1);
        for (length, step) in self.axes() {
            let (number, within) = (index % length / step, index % length % step);
            let extent = step.min(length - number * step);
            if run.length == 0 {
                run.length = extent - within;
            }
            run.tile += number * tile_stride;
            run.offset += within * stride;
            tile_stride *= length.div_ceil(step);
            stride *= extent;
            index /= length;
        }
        run
    }
}
