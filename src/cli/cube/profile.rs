//! `asdf cube profile`.

use std::io::Write;

use asdf::cube::{Cube, Selection};
use asdf::ndarray::{Element, Number};
use asdf::{ErrorKind, Result};

use super::Input;
use crate::cli::streams;

/// Print a profile along one axis, or the mean spectrum of a box, as CSV
///
/// For example, `asdf cube profile cube.asdf -x 120 -y 80` prints that pixel's spectrum. A masked
/// pixel is NaN.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    cube: Input,
    /// The axis that the profile runs along
    #[arg(long, value_enum, default_value_t = Axis::Z)]
    axis: Axis,
    /// The column; needed unless the profile runs along X
    #[arg(long, short)]
    x: Option<u64>,
    /// The row; needed unless the profile runs along Y
    #[arg(long, short)]
    y: Option<u64>,
    /// The channel
    #[arg(long, short = 'z', default_value_t = 0)]
    channel: u64,
    /// The Stokes parameter
    #[arg(long, default_value_t = 0)]
    stokes: u64,
    /// Average the finite pixels of this many columns, from X on
    #[arg(long, conflicts_with = "axis")]
    width: Option<u64>,
    /// Average the finite pixels of this many rows, from Y on
    #[arg(long, conflicts_with = "axis")]
    height: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Axis {
    Stokes,
    Z,
    Y,
    X,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let needed = |index: Option<u64>, axis: Axis, option: &str| {
            let missing = || ErrorKind::InvalidArgument.because(format_args!("{option} is needed"));
            index.or((axis == self.axis).then_some(0)).ok_or_else(missing)
        };
        let (y, x) = (needed(self.y, Axis::Y, "-y ROW")?, needed(self.x, Axis::X, "-x COLUMN")?);
        let values = self.cube.read(|cube| self.values(cube, [self.stokes, self.channel, y, x]))?;
        streams::print(|out| {
            writeln!(out, "{},value", ["stokes", "channel", "y", "x"][self.axis as usize])?;
            Ok(values.iter().zip(0..).try_for_each(|(value, n)| writeln!(out, "{n},{value}"))?)
        })
    }

    fn values(&self, cube: &Cube, mut origin: [u64; 4]) -> Result<Vec<String>> {
        let (axis, mut shape) = (self.axis as usize, [1; 4]);
        (origin[axis], shape[axis]) = (0, cube.extent()[axis]);
        cube.expect_pixel(origin)?;
        if self.width.or(self.height).is_some() {
            let size = [self.height, self.width].map(|length| length.unwrap_or(1));
            return Ok(spelled(cube.mean_spectrum(origin[0], [origin[2], origin[3]], size)?));
        }
        let [origin, shape] = [origin, shape].map(|axes| cube.roles().for_array(axes));
        let selection = Selection::new(&origin, &shape);
        match cube.number() {
            Number::Float16 | Number::Float32 => read::<f32>(cube, selection),
            number if number == Number::Float64 || cube.is_masked() => read::<f64>(cube, selection),
            Number::Uint64 => read::<u64>(cube, selection),
            _ => read::<i64>(cube, selection),
        }
    }
}

fn read<T: Element + std::fmt::Debug>(cube: &Cube, selection: Selection) -> Result<Vec<String>> {
    Ok(spelled(cube.region(selection, Some(T::NUMBER))?.to_vec::<T>()?))
}

/// The fewest digits that give each value back, with an exponent if it is very large or small.
fn spelled<T: std::fmt::Debug>(values: Vec<T>) -> Vec<String> {
    values.iter().map(|value| format!("{value:?}")).collect()
}
