//! `asdf cube`: what its commands share.

mod build;
mod preview;
mod profile;
mod stats;

use std::path::PathBuf;
use std::process::ExitCode;

use asdf::cube::{Cube, Roles};

use asdf::{Error, ErrorKind, File, Result};

use super::complain;
use super::streams::{self, about, advise};

/// Build and read image cubes: spectra, statistics and previews
///
/// A cube is an array of 2 to 4 axes: Stokes, Z (the channels), Y and X, in that order unless its
/// FITS header or --axes says otherwise. Indices count from 0. Every command works without derived
/// data; `build` makes them fast.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Build(build::BuildArgs),
    Check(build::CheckArgs),
    Stats(stats::Args),
    Profile(profile::Args),
    Preview(preview::Args),
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        match self.command {
            Command::Check(args) => return args.run(),
            Command::Build(args) => args.run(),
            Command::Stats(args) => args.run(),
            Command::Profile(args) => args.run(),
            Command::Preview(args) => args.run(),
        }
        .map(|()| ExitCode::SUCCESS)
    }
}

const DEFAULT_PATH: &str = "data";

/// Which cube a command is about.
#[derive(clap::Args)]
struct Input {
    /// The ASDF file; - for standard input
    input: PathBuf,
    /// The path of the array in the tree
    #[arg(long, default_value = DEFAULT_PATH)]
    path: String,
    /// The role of each axis, outermost first, such as z,stokes,y,x; a build remembers them
    #[arg(long, value_name = "ROLES")]
    axes: Option<Roles>,
}

impl Input {
    /// Names `--path` in the error that comes of a file with no array at the default one.
    fn other_path(&self, file: &File) -> impl Fn(Error) -> Error + use<> {
        let applies = self.path == DEFAULT_PATH && file.array(DEFAULT_PATH).is_err();
        advise(applies, &[ErrorKind::NotFound, ErrorKind::TypeMismatch], "--path names the cube")
    }

    /// Runs `work` on the cube, after a warning if its derived data cannot be used.
    fn read<T>(&self, work: impl FnOnce(&Cube) -> Result<T>) -> Result<T> {
        self.read_in(|_, cube| work(cube))
    }

    /// The same, for work that needs the cube's file too.
    fn read_in<T>(&self, work: impl FnOnce(&File, &Cube) -> Result<T>) -> Result<T> {
        let file = streams::open(&self.input)?;
        let cube = Cube::open_as(&file, &self.path, self.axes).map_err(self.other_path(&file));
        let cube = cube.map_err(about(&self.input))?;
        if let Some(reason) = cube.fallback_reason() {
            complain("warning", format_args!("{}: reading the source: {reason}", self.path));
        }
        work(&file, &cube).map_err(about(&self.input))
    }
}
