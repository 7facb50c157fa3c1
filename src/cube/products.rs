//! The derived arrays that a cube can have, with the shape and type of each.

use super::grid::{Axes, PERMUTED, Region};
use super::statistics::Statistics;
use crate::ndarray::{Form, Number};

/// Mipmaps go on until neither side is longer than this.
const SMALLEST_MIPMAP: u64 = 128;

/// Which kinds of derived data to make. The default is all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parts {
    /// The copy whose Z axis is contiguous.
    pub permuted: bool,
    /// The mipmaps.
    pub mipmaps: bool,
    /// The statistics of each channel and of the cube.
    pub statistics: bool,
    /// The statistics of each Z profile.
    pub profile_statistics: bool,
    /// The histograms of each channel and of the cube. They bring `statistics` with them.
    pub histograms: bool,
}

impl Default for Parts {
    fn default() -> Self {
        Self {
            permuted: true,
            mipmaps: true,
            statistics: true,
            profile_statistics: true,
            histograms: true,
        }
    }
}

/// What each entry of an array of statistics covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Group {
    Cube,
    Channel,
    Profile,
}

/// One derived array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Product {
    Permuted,
    /// With its factor.
    Mipmap(u64),
    /// With its place in [`Statistics::FIELDS`].
    Statistic(Group, usize),
    Histogram(Group),
}

/// The shape and type of a cube, from which those of its products follow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outline {
    pub shape: Axes,
    pub number: Number,
}

impl Outline {
    pub fn bins(&self) -> usize {
        self.shape[2].saturating_mul(self.shape[3]).isqrt().max(2) as usize
    }

    /// The factor of the smallest mipmap; 1 if the cube needs none.
    pub fn top_factor(&self) -> u64 {
        self.shape[2].max(self.shape[3]).div_ceil(SMALLEST_MIPMAP).next_power_of_two()
    }

    /// The smaller float type, if it holds every value of the source's.
    pub fn mipmap_number(&self) -> Number {
        let is_small = self.number.size() < 4 || self.number == Number::Float32;
        if is_small { Number::Float32 } else { Number::Float64 }
    }

    pub fn mipmap_shape(&self, factor: u64) -> Axes {
        let [stokes, z, y, x] = self.shape;
        [stokes, z, y.div_ceil(factor), x.div_ceil(factor)]
    }

    /// The products that make up `parts`, in the order of their blocks.
    pub fn products(&self, parts: Parts) -> Vec<Product> {
        let has_profiles = self.shape[1] > 1;
        let fields =
            |group| (0..Statistics::FIELDS.len()).map(move |n| Product::Statistic(group, n));
        let mut products = Vec::new();
        for group in [Group::Cube, Group::Channel] {
            products.extend(fields(group).filter(|_| parts.statistics || parts.histograms));
            products.extend(parts.histograms.then_some(Product::Histogram(group)));
        }
        products
            .extend(fields(Group::Profile).filter(|_| parts.profile_statistics && has_profiles));
        let factors = (1..=self.top_factor().ilog2()).map(|level| Product::Mipmap(1 << level));
        products.extend(factors.filter(|_| parts.mipmaps));
        products.extend((parts.permuted && has_profiles).then_some(Product::Permuted));
        products
    }

    /// The type and shape of a product.
    pub fn form(&self, product: Product) -> Form {
        let [stokes, z, y, x] = self.shape;
        let shape_of = |group| match group {
            Group::Cube => vec![stokes],
            Group::Channel => vec![stokes, z],
            Group::Profile => vec![stokes, y, x],
        };
        match product {
            Product::Permuted => {
                Form::packed(self.number, Region::whole(self.shape).permuted(PERMUTED).shape)
            }
            Product::Mipmap(factor) => {
                Form::packed(self.mipmap_number(), self.mipmap_shape(factor))
            }
            Product::Statistic(group, 4) => Form::packed(Number::Int64, shape_of(group)),
            Product::Statistic(group, _) => Form::packed(Number::Float64, shape_of(group)),
            Product::Histogram(group) => {
                Form::packed(Number::Int64, [shape_of(group), vec![self.bins() as u64]].concat())
            }
        }
    }
}

impl Product {
    /// Its path under the entry of its cube.
    pub fn path(self) -> String {
        match self {
            Self::Permuted => "permuted".into(),
            Self::Mipmap(factor) => format!("mipmaps/factor_{factor}"),
            Self::Statistic(group, field) => format!("{group}/{}", Statistics::FIELDS[field]),
            Self::Histogram(group) => format!("{group}/histogram"),
        }
    }
}
