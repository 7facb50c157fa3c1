//! `asdf cube build` and `asdf cube check`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use asdf::cube::{self, BuildOptions, Parts};
use asdf::log::printable;
use asdf::{Error, ErrorKind, File, Result};

use super::Input;
use crate::cli::progress;
use crate::cli::streams::{self, about, advise};
use crate::cli::target::{Format, Overwrite};

/// Add a permuted copy, mipmaps, statistics and histograms to a file
///
/// They are plain arrays under the key `derived`, and replace any that the cube already has.
/// Everything else in the file is carried over. The output appears only once it is whole.
#[derive(clap::Args)]
pub struct BuildArgs {
    #[command(flatten)]
    cube: Input,
    /// The ASDF file to write, which may be the input
    output: PathBuf,
    #[command(flatten)]
    budget: Budget,
    /// Leave out the copy with Z contiguous, which is as large as the cube
    #[arg(long)]
    no_permuted: bool,
    /// Leave out the mipmaps
    #[arg(long)]
    no_mipmaps: bool,
    /// Leave out all statistics, and with them the histograms
    #[arg(long)]
    no_stats: bool,
    /// Leave out the statistics of each Z profile
    #[arg(long)]
    no_profile_stats: bool,
    /// Leave out the histograms
    #[arg(long)]
    no_histograms: bool,
    #[command(flatten)]
    overwrite: Overwrite,
}

/// Compute a cube's derived data again and compare it with the file's
///
/// Exits with 0 if all of it is right, and with 1 if any is stale or wrong, or there is none.
#[derive(clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    cube: Input,
    #[command(flatten)]
    budget: Budget,
}

#[derive(clap::Args)]
struct Budget {
    /// The most memory to use, such as 256MiB
    #[arg(long, value_name = "SIZE", default_value = "1GiB", value_parser = size)]
    memory: u64,
}

fn size(text: &str) -> Result<u64, parse_size::Error> {
    parse_size::parse_size(text)
}

/// Names the option that would help a build or a check. With an array that can be read, the one
/// limit left is the budget.
fn advice(cube: &Input, file: &File) -> impl Fn(Error) -> Error + use<> {
    let (is_readable, path) = (file.array(&cube.path).is_ok(), cube.other_path(file));
    let more = advise(is_readable, &[ErrorKind::OverLimit], "--memory raises it");
    let less = advise(is_readable, &[ErrorKind::OutOfMemory], "--memory sets how much is used");
    move |error| path(more(less(error)))
}

impl BuildArgs {
    pub fn run(self) -> Result<()> {
        let Self { cube: Input { input, path, axes }, output, budget: Budget { memory }, .. } =
            &self;
        if streams::is_standard(output) {
            return Err(ErrorKind::InvalidArgument.because("a cube cannot be built into a pipe"));
        }
        let parts = Parts {
            permuted: !self.no_permuted,
            mipmaps: !self.no_mipmaps,
            statistics: !self.no_stats,
            profile_statistics: !self.no_stats && !self.no_profile_stats,
            histograms: !self.no_stats && !self.no_histograms,
        };
        let (file, options) =
            (streams::open(input)?, BuildOptions { parts, memory: *memory, roles: *axes });
        let output = self.overwrite.allow(output, Format::Asdf)?.path();
        let advice = advice(&self.cube, &file);
        progress::during("building", |progress| cube::build(file, path, output, options, progress))
            .map_err(advice)
            .map_err(|error| match error.kind() {
                ErrorKind::System(_) => error,
                _ => about(input)(error),
            })
    }
}

impl CheckArgs {
    pub fn run(self) -> Result<ExitCode> {
        let (Input { input, path, axes }, memory) = (&self.cube, self.budget.memory);
        let file = streams::open(input)?;
        let check = |progress: asdf::Progress| cube::check_as(&file, path, *axes, memory, progress);
        let faults = progress::during("checking", check).map_err(advice(&self.cube, &file));
        let faults = faults.map_err(about(input))?;
        let verdict = ["the derived data matches the source".to_owned()];
        let printed = streams::print(|out| {
            for line in if faults.is_empty() { &verdict[..] } else { &faults } {
                writeln!(out, "{}", printable(&format!("{path}: {line}"), &[]))?;
            }
            Ok(ExitCode::SUCCESS)
        });
        if faults.is_empty() { printed } else { Ok(ExitCode::FAILURE) }
    }
}
