//! Image cubes: arrays of 2 to 4 axes (Stokes, Z, Y, X), and derived data that speeds up reading.
//!
//! [`build`] adds a permuted copy, mipmaps, statistics and histograms to a file. A [`Cube`] reads
//! from those while they match the source, and otherwise gets the same answers from the source.

mod bands;
mod build;
mod check;
mod derive;
mod digests;
mod entry;
mod fetch;
mod fingerprint;
mod grid;
mod output;
mod percentiles;
mod pixels;
mod planes;
mod products;
mod pyramid;
mod query;
mod read;
mod roles;
mod statistics;
mod unpack;

pub use build::{BuildOptions, build};
pub use check::{check, check_as};
pub use derive::DEFAULT_MEMORY;
pub use entry::LAYOUT_VERSION;
pub(crate) use entry::entries;
pub use products::Parts;
pub use query::Scope;
pub use read::{CubeRead, Selection};
pub use roles::{Role, Roles};
pub use statistics::{Histogram, Statistics};

use entry::Derived;
use fetch::Fetcher;
use pixels::Pixels;
use products::{Group, Outline, Product};

use crate::file::File;
use crate::ndarray::{Array, Number};
use crate::tree::NodeId;
use crate::{ErrorKind, Result};

/// A cube to read. It shares the blocks of its file, and any number of threads may use it.
pub struct Cube {
    /// Its axes are Stokes, Z, Y and X, whatever their order in the array.
    source: Pixels,
    shape: Vec<u64>,
    roles: Roles,
    derived: Derived,
    fallback_reason: Option<String>,
    fetcher: Fetcher,
}

impl Cube {
    /// Opens the array at `path`, with its derived data if it has any that is fresh.
    ///
    /// Its axes have the roles that a build was given, or else those of its FITS header, or else
    /// they are the last so many of Stokes, Z, Y and X.
    pub fn open(file: &File, path: &str) -> Result<Self> {
        Self::open_as(file, path, None)
    }

    /// As [`Cube::open`], with `roles` for its axes if any are given.
    pub fn open_as(file: &File, path: &str, roles: Option<Roles>) -> Result<Self> {
        let (tree, node, array) = (file.tree()?, file.node(path)?, file.array(path)?);
        let mut cube = Self::of(file, (node, &array), roles).map_err(|error| error.at(path))?;
        if let Some(entry) = entry::find(tree, node) {
            match Derived::read(file, entry, (node, &array), &cube) {
                Ok(derived) => cube.derived = derived,
                Err(reason) => cube.fallback_reason = Some(reason),
            }
        }
        Ok(cube)
    }

    fn of(file: &File, (node, array): (NodeId, &Array), roles: Option<Roles>) -> Result<Self> {
        let shape = &array.form.shape;
        if !(2..=4).contains(&shape.len()) || shape.contains(&0) {
            let cause = format_args!("a cube has 2 to 4 axes, none empty, not the shape {shape:?}");
            return Err(ErrorKind::TypeMismatch.because(cause));
        }
        let roles = match roles.or(entry::named_roles(file.tree()?, node, shape.len())) {
            Some(roles) => roles,
            None => Roles::from_header(file, node, shape.len())?,
        };
        if roles.as_slice().len() != shape.len() {
            let cause = format_args!("the axes {roles} do not suit the shape {shape:?}");
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        let source = Pixels::of(array)?.permuted(roles.to_cube());
        array.check_repeats()?;
        Ok(Self {
            source,
            shape: shape.clone(),
            roles,
            derived: Derived::default(),
            fallback_reason: None,
            fetcher: Fetcher::default(),
        })
    }

    fn outline(&self) -> Outline {
        Outline { shape: self.source.shape(), number: self.number() }
    }

    /// The length of each axis that the source has.
    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// What each of those axes is for.
    pub fn roles(&self) -> Roles {
        self.roles
    }

    /// The lengths along Stokes, Z, Y and X, with 1 for an axis that the source lacks.
    pub fn extent(&self) -> [u64; 4] {
        self.source.shape()
    }

    /// The type of the source's elements.
    pub fn number(&self) -> Number {
        self.source.values.number
    }

    /// The type of a mipmap's elements.
    pub fn mipmap_number(&self) -> Number {
        self.outline().mipmap_number()
    }

    /// The factor of the smallest mipmap that a build makes; 1 if it makes none.
    pub fn top_factor(&self) -> u64 {
        self.outline().top_factor()
    }

    /// How many bins a histogram has.
    pub fn bins(&self) -> usize {
        self.outline().bins()
    }

    /// Whether the source has a mask.
    pub fn is_masked(&self) -> bool {
        self.source.is_masked()
    }

    /// The derived data that is in use.
    pub fn parts(&self) -> Parts {
        let has = |product| self.derived.get(product).is_some();
        Parts {
            permuted: has(Product::Permuted),
            mipmaps: has(Product::Mipmap(2)),
            statistics: has(Product::Statistic(Group::Channel, 0)),
            profile_statistics: has(Product::Statistic(Group::Profile, 0)),
            histograms: has(Product::Histogram(Group::Channel)),
        }
    }

    /// Why the file's derived data for this cube is not used. `None` if it is, or there is none.
    pub fn fallback_reason(&self) -> Option<&str> {
        self.fallback_reason.as_deref()
    }

    fn fetch(&self, pixels: &Pixels) {
        pixels.grids().for_each(|grid| self.fetcher.fetch(grid));
    }
}

impl std::fmt::Debug for Cube {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut cube = f.debug_struct("Cube");
        cube.field("shape", &self.shape()).field("parts", &self.parts()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::file::Placement;

    #[test]
    fn a_source_that_was_set_in_memory_is_not_fresh() -> Result<()> {
        let mut file = File::open("tests/data/cube-layout-1.asdf")?;
        assert_eq!(Cube::open(&file, "data")?.parts(), Parts::default());
        let form = file.array("data")?.form;
        let zeros = vec![0; form.packed_size() as usize];
        file.set_array("data", &Array::new(form, zeros), Placement::Block)?;
        let cube = Cube::open(&file, "data")?;
        assert!(cube.fallback_reason().is_some_and(|reason| reason.contains("no checksum")));
        assert_eq!(cube.statistics(Scope::Cube { stokes: 0 })?.maximum, 0.0);
        Ok(())
    }
}
