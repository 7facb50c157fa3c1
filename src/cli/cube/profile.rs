//! `asdf cube profile`.

use std::fmt::Debug;

use asdf::cube::{Cube, Role, Selection};
use asdf::cutout::Image;
use asdf::ndarray::{Element, Number};
use asdf::wcs::{AxisKind, Unit};
use asdf::{File, Result};

use super::Input;
use crate::cli::csv::Writer;
use crate::cli::cutout::Position;
use crate::cli::cutout::UNFOUND;
use crate::cli::streams::{self, advise, refusal};

/// Print a profile along one axis, or the mean spectrum of a box, as CSV
///
/// For example, `asdf cube profile cube.asdf -x 120 -y 80` prints that pixel's spectrum, and --ra
/// with --dec that of the pixel nearest to a sky position. A masked pixel is NaN.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    cube: Input,
    /// The axis that the profile runs along
    #[arg(long, value_enum, default_value_t = Axis::Z)]
    axis: Axis,
    /// The column; needed unless the profile runs along X
    #[arg(long, short, conflicts_with = "ra")]
    x: Option<u64>,
    /// The row; needed unless the profile runs along Y
    #[arg(long, short, conflicts_with = "ra")]
    y: Option<u64>,
    #[command(flatten)]
    position: Position,
    /// The channel
    #[arg(long, short = 'z', default_value_t = 0)]
    channel: u64,
    /// The Stokes parameter
    #[arg(long, default_value_t = 0)]
    stokes: u64,
    /// Average the finite pixels of this many columns, from X on or around the sky position
    #[arg(long, conflicts_with = "axis")]
    width: Option<u64>,
    /// Average the finite pixels of this many rows, from Y on or around the sky position
    #[arg(long, conflicts_with = "axis")]
    height: Option<u64>,
    /// Add a column of the spectral coordinate, in the WCS's unit or in one such as GHz or km/s
    #[arg(long, value_name = "UNIT", num_args = 0..=1, require_equals = true)]
    spectral: Option<Option<String>>,
    /// The path of the cube's gwcs or FITS header [default: the nearest]
    #[arg(long, value_name = "PATH")]
    wcs: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Axis {
    Stokes,
    Z,
    Y,
    X,
}

/// The heading and the values of the spectral coordinate.
type Spectral = (String, Vec<f64>);

impl Args {
    pub fn run(self) -> Result<()> {
        self.cube.read_in(|file, cube| {
            let (axis, mut shape) = (self.axis as usize, [1; 4]);
            let mut origin = self.origin(file, cube)?;
            (origin[axis], shape[axis]) = (0, cube.extent()[axis]);
            cube.expect_pixel(origin)?;
            let spectral = self.spectral.as_ref();
            let spectral =
                spectral.map(|unit| self.coordinates(file, cube, origin, unit.as_deref()));
            let spectral = spectral.transpose()?;
            if self.width.or(self.height).is_some() {
                let means = cube.mean_spectrum(origin[0], [origin[2], origin[3]], self.size())?;
                return self.print(&means, spectral);
            }
            let [origin, shape] = [origin, shape].map(|axes| cube.roles().for_array(axes));
            let pixels = (cube, Selection::new(&origin, &shape));
            match cube.number() {
                Number::Float16 | Number::Float32 => self.print(&read::<f32>(pixels)?, spectral),
                number if number == Number::Float64 || cube.is_masked() => {
                    self.print(&read::<f64>(pixels)?, spectral)
                }
                Number::Uint64 => self.print(&read::<u64>(pixels)?, spectral),
                _ => self.print(&read::<i64>(pixels)?, spectral),
            }
        })
    }

    fn size(&self) -> [u64; 2] {
        [self.height, self.width].map(|length| length.unwrap_or(1))
    }

    fn image<'a>(&self, file: &'a File) -> Result<Image<'a>> {
        Image::find(file, Some(&self.cube.path), self.wcs.as_deref()).map_err(advise(
            self.wcs.is_none(),
            UNFOUND,
            "--wcs names its WCS",
        ))
    }

    /// The first pixel, along Stokes, Z, Y and X.
    fn origin(&self, file: &File, cube: &Cube) -> Result<[u64; 4]> {
        let Some(position) = self.position.degrees() else {
            let needed = |index: Option<u64>, axis: Axis, option: &str| {
                let missing = || refusal(format_args!("{option} is needed, or --ra and --dec"));
                index.or((axis == self.axis).then_some(0)).ok_or_else(missing)
            };
            let (y, x) =
                (needed(self.y, Axis::Y, "-y ROW")?, needed(self.x, Axis::X, "-x COLUMN")?);
            return Ok([self.stokes, self.channel, y, x]);
        };
        let sky = self.image(file)?.sky()?;
        let mut origin = [self.stokes, self.channel, 0, 0];
        for (axis, index) in sky.axes().into_iter().zip(sky.pixel(position)?) {
            let role @ (Role::Y | Role::X) = cube.roles().as_slice()[axis] else {
                return Err(refusal("the cube's Y and X are not the axes on the sky; see --axes"));
            };
            let first = index.checked_sub(self.size()[role as usize - 2] / 2);
            origin[role as usize] =
                first.ok_or_else(|| refusal("the box does not fit in the cube"))?;
        }
        Ok(origin)
    }

    /// The spectral coordinate at each point of the profile.
    fn coordinates(
        &self,
        file: &File,
        cube: &Cube,
        origin: [u64; 4],
        unit: Option<&str>,
    ) -> Result<Spectral> {
        let wcs = self.image(file)?.wcs()?;
        let axes = &wcs.world_frame().axes;
        let spectral = axes.iter().position(|axis| axis.kind == AxisKind::Spectral);
        let spectral = spectral.ok_or_else(|| refusal("its WCS has no spectral axis"))?;
        let (name, own) = (&axes[spectral].name, &axes[spectral].unit);
        let unit = unit.unwrap_or(own);
        let factor = (Unit::parse(unit).factor_to(Unit::parse(own))).ok_or_else(|| {
            refusal(format_args!("the spectral axis is in {own}, which does not convert to {unit}"))
        })?;
        let (forward, count) = (wcs.forward(false)?, cube.extent()[self.axis as usize]);
        let (mut place, mut world, mut values) = (origin, vec![0.0; axes.len()], Vec::new());
        values.try_reserve_exact(count as usize).map_err(std::io::Error::from)?;
        for index in 0..count {
            place[self.axis as usize] = index;
            let indices = cube.roles().for_array(place).into_iter().rev().map(|it| it as f64);
            let pixel = indices.chain(std::iter::repeat(0.0)).take(wcs.pixel_frame().axes.len());
            forward.point(&Vec::from_iter(pixel), &mut world);
            values.push(world[spectral] / factor);
        }
        let name = if name.is_empty() { "spectral" } else { name };
        Ok((if unit.is_empty() { name.into() } else { format!("{name} [{unit}]") }, values))
    }

    /// Values have the fewest digits that give them back.
    fn print<T: Debug>(&self, values: &[T], spectral: Option<Spectral>) -> Result<()> {
        let (heading, coordinates) = spectral.unzip();
        let index = ["stokes", "channel", "y", "x"][self.axis as usize];
        streams::print(|out| {
            let mut table = Writer::new(
                out,
                [Some(index), heading.as_deref(), Some("value")].iter().flatten(),
            )?;
            for (index, value) in values.iter().enumerate() {
                table.number(index)?;
                coordinates.iter().try_for_each(|coordinates| table.float(coordinates[index]))?;
                table.number(format_args!("{value:?}"))?;
                table.end_row()?;
            }
            table.finish()
        })
    }
}

fn read<T: Element>((cube, selection): (&Cube, Selection)) -> Result<Vec<T>> {
    cube.region(selection, Some(T::NUMBER))?.to_vec()
}
