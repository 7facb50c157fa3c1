//! `asdf cube stats`.

use std::io::Write;

use asdf::cube::{Cube, Scope};
use asdf::{ErrorKind, Result};
use serde_yaml::{Mapping, Value};

use super::Input;
use crate::cli::streams;

/// Print the statistics of a cube, a channel or a Z profile, as YAML
///
/// NaN, infinite and masked pixels are only counted.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    cube: Input,
    /// One channel instead of all
    #[arg(long, short = 'z', conflicts_with = "x")]
    channel: Option<u64>,
    /// The column of one Z profile
    #[arg(long, short, requires = "y")]
    x: Option<u64>,
    /// The row of one Z profile
    #[arg(long, short, requires = "x")]
    y: Option<u64>,
    /// The Stokes parameter
    #[arg(long, default_value_t = 0)]
    stokes: u64,
    /// Also print these percentiles, which come from the histogram, such as 0.5,50,99.5
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    percentiles: Vec<f64>,
    /// Also print the histogram
    #[arg(long)]
    histogram: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let report = self.cube.read(|cube| self.report(cube))?;
        let text =
            serde_yaml::to_string(&report).map_err(|error| ErrorKind::Yaml.because(error))?;
        streams::print(|out| Ok(out.write_all(text.as_bytes())?))
    }

    fn report(&self, cube: &Cube) -> Result<Mapping> {
        let stokes = self.stokes;
        let scope = match (self.channel, self.y.zip(self.x)) {
            (Some(z), _) => Scope::Channel { stokes, z },
            (_, Some((y, x))) => Scope::Profile { stokes, y, x },
            _ => Scope::Cube { stokes },
        };
        let found = cube.statistics(scope)?;
        let mut report: Vec<(&str, Value)> = vec![
            ("min", found.minimum.into()),
            ("max", found.maximum.into()),
            ("mean", found.mean().into()),
            ("stddev", found.standard_deviation().into()),
            ("sum", found.sum.into()),
            ("sum_of_squares", found.sum_of_squares.into()),
            ("finite", found.finite().into()),
            ("non_finite", found.non_finite.into()),
        ];
        if self.histogram || !self.percentiles.is_empty() {
            let histogram = cube.histogram(scope)?;
            let entry =
                |&percent: &f64| Ok((percent.into(), histogram.percentile(percent)?.into()));
            let percentiles: Mapping = self.percentiles.iter().map(entry).collect::<Result<_>>()?;
            if !percentiles.is_empty() {
                report.push(("percentiles", percentiles.into()));
            }
            if self.histogram {
                report.push(("bin_edges", histogram.edges().into()));
                report.push(("histogram", histogram.counts.into()));
            }
        }
        Ok(report.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}
