//! `asdf cube preview`.

use std::io;
use std::path::PathBuf;

use asdf::Result;
use asdf::cube::{Cube, Role, Scope, Selection};
use asdf::ndarray::Number;

use super::Input;
use crate::cli::streams::{self, about};
use crate::cli::target::{Format, Overwrite};

/// Write a channel as a grey PNG, scaled between two percentiles
///
/// It comes from the largest mipmap that fits --size. Row 0 is at the bottom, as astronomers show
/// images, and pixels that are not finite are transparent.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    cube: Input,
    /// The PNG file to write; - for standard output
    output: PathBuf,
    /// The channel
    #[arg(long, short = 'z', default_value_t = 0)]
    channel: u64,
    /// The Stokes parameter
    #[arg(long, default_value_t = 0)]
    stokes: u64,
    /// The most pixels on either side
    #[arg(long, default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    size: u32,
    /// The percentile that is black
    #[arg(long, value_name = "PERCENT", default_value_t = 0.5)]
    low: f64,
    /// The percentile that is white
    #[arg(long, value_name = "PERCENT", default_value_t = 99.5)]
    high: f64,
    #[command(flatten)]
    overwrite: Overwrite,
}

impl Args {
    pub fn run(self) -> Result<()> {
        streams::expect_apart(&self.cube.input, &self.output)?;
        let target = self.overwrite.allow(&self.output, Format::Png)?;
        let png = self.cube.read(|cube| self.draw(cube))?;
        streams::write_binary(target, |sink| sink.write(&png).map_err(about(&self.output)))
    }

    fn draw(&self, cube: &Cube) -> Result<Vec<u8>> {
        let channel = Scope::Channel { stokes: self.stokes, z: self.channel };
        let limits = cube.percentiles(channel, &[self.low, self.high])?;
        let (black, white, roles) = (limits[0], limits[1], cube.roles());
        let [.., height, width] = cube.extent();
        let factor = height.max(width).div_ceil(self.size.into()).next_power_of_two();
        let (height, width) = (height.div_ceil(factor), width.div_ceil(factor));
        let (origin, shape) = ([self.stokes, self.channel, 0, 0], [1, 1, height, width]);
        let [origin, shape] = [origin, shape].map(|axes| roles.for_array(axes));
        let selection = Selection::new(&origin, &shape);
        let values: Vec<f64> = cube.mipmap(factor, selection, Some(Number::Float64))?.to_vec()?;
        let shade = |&value: &f64| match (value - black) / (white - black) {
            _ if !value.is_finite() => [0, 0],
            level if level.is_nan() => [128, 255],
            level => [(255.0 * level).round() as u8, 255],
        };
        let is_transposed = roles.axis(Role::X) < roles.axis(Role::Y);
        let (down, across) = if is_transposed { (1, height) } else { (width, 1) };
        let places = (0..height).rev().flat_map(|y| (0..width).map(move |x| y * down + x * across));
        let mut pixels = Vec::new();
        pixels.try_reserve_exact(2 * values.len()).map_err(io::Error::from)?;
        pixels.extend(places.flat_map(|place| shade(&values[place as usize])));
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, width as u32, height as u32);
        encoder.set_color(png::ColorType::GrayscaleAlpha);
        (encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels)))
            .map_err(io::Error::from)?;
        Ok(png)
    }
}
