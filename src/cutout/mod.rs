//! Stamps of an image at sky positions.
//!
//! A stamp is the file again, with every array of the image's shape cut to a window, and with the
//! WCS, the FITS headers and the footprint made true of that window.
//!
//! ```no_run
//! use asdf::File;
//! use asdf::cutout::{Cutter, Image};
//!
//! let file = File::open("r0001_cal.asdf")?;
//! let cutter = Cutter::new(Image::find(&file, None, None)?)?;
//! let window = cutter.window([269.98, 65.99], [65, 65])?;
//! cutter.save(&[(window, "stamp.asdf".as_ref())], &|_, _| {})?;
//! # Ok::<(), asdf::Error>(())
//! ```

mod image;
mod metadata;
mod shift;
mod sky;

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use foldhash::{HashMap, HashSet};
pub use image::Image;
pub use sky::Sky;

use crate::file::File;
use crate::ndarray::{self, Array, Slice};
use crate::progress::Meter;
use crate::schema::ndarray::is_array;
use crate::storage::cache_limit;
use crate::tree::NodeId;
use crate::wcs::Wcs;
use crate::{ErrorKind, Progress, Result, cube, fits, interrupt, parallel};

/// The pixels that a stamp has of its image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    /// The right ascension and the declination that it was asked for at, in degrees.
    pub position: [f64; 2],
    /// Its first column and row, counted from 0.
    pub origin: [u64; 2],
    /// Its width and height, after any trimming.
    pub size: [u64; 2],
}

/// Cuts any number of stamps from one image. Threads may share it.
pub struct Cutter<'a> {
    image: Image<'a>,
    sky: Sky,
    /// Those of the image's shape.
    arrays: Vec<(NodeId, Array)>,
    /// Each stored gwcs of these arrays.
    systems: Vec<(NodeId, Wcs)>,
    /// Their FITS headers.
    headers: HashSet<NodeId>,
    /// The entries that `asdf cube build` made for them.
    derived: Vec<NodeId>,
}

impl<'a> Cutter<'a> {
    /// Finds what is to be cut. No pixel is read yet.
    pub fn new(image: Image<'a>) -> Result<Self> {
        let (file, sky) = (image.file, image.sky()?);
        let (tree, shape) = (file.tree()?, image.shape());
        let tail = &shape[sky.axes()[1]..];
        let nodes = tree.descendants(tree.root());
        let derived: Vec<_> = cube::entries(tree).collect();
        // A lookup table or a mipmap may have the image's shape too.
        let owners = image.systems.iter().copied().chain(derived.iter().map(|entry| entry.0));
        let apart: HashSet<_> = owners.flat_map(|owner| tree.descendants(owner)).collect();
        let mut arrays = Vec::new();
        for node in nodes.into_iter().filter(|&it| is_array(tree, it) && !apart.contains(&it)) {
            let array = file.array_at(node)?;
            if array.form.shape.ends_with(tail) {
                arrays.push((node, array));
            }
        }
        let is_cut = |node| arrays.iter().any(|array| array.0 == node);
        if !is_cut(image.node) {
            return Err(
                ErrorKind::InvalidArgument.because("the image is part of a WCS or a mipmap")
            );
        }
        let derived = derived.iter().filter(|entry| is_cut(entry.1)).map(|entry| entry.0).collect();
        let systems = image.stored_systems(arrays.iter().map(|array| array.0), &sky)?;
        let headers = image.headers(arrays.iter().map(|array| array.0))?;
        Ok(Self { image, sky, arrays, systems, headers, derived })
    }

    /// The window of `size`, a width and a height, whose pixel `size / 2` is the one nearest to
    /// `position`. It is trimmed at the image's edges. If nothing is left, the error's kind is
    /// [`ErrorKind::OutOfBounds`].
    pub fn window(&self, position: [f64; 2], size: [u64; 2]) -> Result<Window> {
        if size.contains(&0) {
            return Err(ErrorKind::InvalidArgument.because("a stamp needs a size of at least 1"));
        }
        let (centre, lengths) = (self.sky.nearest(position)?, self.sky.size());
        let mut window = Window { position, origin: [0; 2], size };
        for axis in 0..2 {
            let first = i128::from(centre[axis]) - i128::from(size[axis] / 2);
            let [first, end] = [first, first + i128::from(size[axis])]
                .map(|edge| edge.clamp(0, lengths[axis].into()) as u64);
            (window.origin[axis], window.size[axis]) = (first, end - first);
        }
        if window.size.contains(&0) {
            return Err(self.sky.outside(position, centre));
        }
        if !self.sky.covers(&window) {
            let [ra, dec] = position;
            let cause = format_args!("RA {ra}, Dec {dec} is outside the WCS's bounding box");
            return Err(ErrorKind::OutOfBounds.because(cause));
        }
        Ok(window)
    }

    /// The stamp of a window, as a file in memory.
    pub fn cut(&self, window: &Window) -> Result<File> {
        self.fetch(std::iter::once(window))?;
        self.stamp(window, None)
    }

    /// Writes stamps, each all or nothing. Bytes that several of them need are fetched once.
    /// `progress` counts stamps.
    pub fn save(&self, stamps: &[(Window, &Path)], progress: Progress) -> Result<()> {
        self.expect_apart(stamps)?;
        let mut stamps: Vec<_> = stamps.iter().collect();
        stamps.sort_by_key(|(window, _)| window.origin[1]);
        let meter = Meter::new(progress, stamps.len() as u64);
        let mut rest = &stamps[..];
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(self.batch_size(rest.iter().map(|(window, _)| window)));
            self.fetch(batch.iter().map(|(window, _)| window))?;
            parallel::for_each(batch, |(window, path)| {
                interrupt::check()?;
                self.stamp(window, Some(path))?.save(path).map(|()| meter.add(1))
            })?;
        }
        Ok(())
    }

    /// How many of `windows`, which rise by row, the cache can hold together. Pages and compressed
    /// chunks bring whole rows along, so rows are what counts.
    fn batch_size<'w>(&self, windows: impl Iterator<Item = &'w Window>) -> usize {
        let bytes = self.arrays.iter().map(|(_, array)| array.form.packed_size());
        let per_row = bytes.fold(0, u64::saturating_add) / self.sky.size()[1];
        let (most, mut first, mut rows) = (cache_limit() / 8 / per_row.max(1), None, 0);
        let fits = |&&Window { origin: [_, y], size: [_, height], .. }: &&Window| {
            rows += height;
            y + height - *first.get_or_insert(y) <= most && rows <= 2 * most
        };
        windows.take_while(fits).count().max(1)
    }

    /// Fails if a stamp would replace another, or the image.
    fn expect_apart(&self, stamps: &[(Window, &Path)]) -> Result<()> {
        let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
        let own = self.image.file.source().and_then(|source| identity(source.path()?));
        let mut seen = HashSet::default();
        for &(_, path) in stamps {
            let refusal = |cause| Err(ErrorKind::InvalidArgument.because(cause).at(path.display()));
            if own.is_some() && identity(path) == own {
                return refusal("the stamp would replace its image");
            } else if !seen.insert(path) {
                return refusal("two stamps have this name");
            }
        }
        Ok(())
    }

    /// The view of each array that a window selects.
    fn views(&self, window: &Window) -> impl Iterator<Item = Result<(NodeId, Array)>> {
        self.arrays.iter().map(move |(node, array)| {
            let shape = &array.form.shape;
            let mut slices: Vec<_> = shape.iter().map(|&length| Slice::run(0, length)).collect();
            for (n, from_last) in self.sky.pixel_axes().into_iter().enumerate() {
                slices[shape.len() - 1 - from_last] = Slice::run(window.origin[n], window.size[n]);
            }
            Ok((*node, array.slice(&slices)?))
        })
    }

    fn fetch<'w>(&self, windows: impl Iterator<Item = &'w Window>) -> Result<()> {
        let views = windows.flat_map(|window| self.views(window));
        let views = views.map(|view| view.map(|(_, array)| array)).collect::<Result<Vec<_>>>()?;
        ndarray::prefetch(&views)
    }

    fn stamp(&self, window: &Window, path: Option<&Path>) -> Result<File> {
        let views = self.views(window).collect::<Result<HashMap<_, _>>>()?;
        let (mut stamp, nodes) = self.image.file.copy_with(&views)?;
        let standard = stamp.standard()?;
        let change = metadata::Change { sky: &self.sky, window };
        for header in &self.headers {
            let header = fits::without_tiles(&mut stamp, nodes[header])?;
            change.header(stamp.tree_mut()?, header);
        }
        let (from, tree) = (self.image.file.tree()?, stamp.tree_mut()?);
        for (key, entry) in from.entries(from.root()) {
            if let Some(key) = from.text(*key).filter(|_| self.derived.contains(entry)) {
                tree.remove(tree.root(), key);
            }
        }
        for (node, wcs) in &self.systems {
            shift::gwcs(tree, nodes[node], wcs, (self.sky.pixel_axes(), window), standard)?;
        }
        let owners = self.systems.iter().filter_map(|(node, _)| from.parent(*node));
        let owners: HashSet<_> = owners.map(|owner| nodes[&owner]).collect();
        owners.iter().for_each(|&owner| change.beside_wcs(tree, owner));
        let owner = from.parent(self.image.wcs).map(|owner| nodes[&owner]);
        change.record(tree, owner, path, standard)?;
        Ok(stamp)
    }
}
