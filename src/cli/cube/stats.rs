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
    /// Also print these percentiles, as numpy gives them, such as 0.5,50,99.5
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    percentiles: Vec<f64>,
    /// Take the percentiles from the histogram, which may be stored; they are right to within a bin
    #[arg(long, requires = "percentiles")]
    estimate: bool,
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
        let histogram =
            (self.estimate || self.histogram).then(|| cube.histogram(scope)).transpose()?;
        if !self.percentiles.is_empty() {
            let values = match histogram.as_ref().filter(|_| self.estimate) {
                Some(histogram) => self
                    .percentiles
                    .iter()
                    .map(|&it| histogram.percentile(it))
                    .collect::<Result<_>>()?,
                None => cube.percentiles(scope, &self.percentiles)?,
            };
            let entries = self.percentiles.iter().zip(values).map(|(&p, v)| (p.into(), v.into()));
            report.push(("percentiles", Mapping::from_iter(entries).into()));
        }
        if let Some(histogram) = histogram.filter(|_| self.histogram) {
            report.push(("bin_edges", histogram.edges().into()));
            report.push(("histogram", histogram.counts.into()));
        }
        Ok(report.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}
