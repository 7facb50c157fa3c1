//! `asdf from-fits` and `asdf to-fits`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use asdf::fits::{self, Input, Observer};
use asdf::storage::Sink;
use asdf::{Error, ErrorKind, Progress, Result};

use super::streams::{self, about, advise, or_device};
use super::target::{Format, Overwrite};
use super::{complain, progress};

/// Convert a FITS file to ASDF
///
/// The physical values of the first image go to `data`. Headers and further HDUs go under `fits`,
/// from where `to-fits` gives the file back byte for byte.
#[derive(clap::Args)]
pub struct FromArgs {
    /// The FITS file, which may be compressed with gzip or bzip2; - for standard input
    input: PathBuf,
    /// The ASDF file to write
    output: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

/// Convert an ASDF file to FITS
///
/// A file made by `from-fits` comes back whole, with any edits to its arrays and header values.
/// Of any other file, the array at `data` becomes a FITS image.
#[derive(clap::Args)]
pub struct ToArgs {
    /// The ASDF file; - for standard input
    input: PathBuf,
    /// The FITS file to write; - for standard output
    output: PathBuf,
    /// Export only the array at this path
    #[arg(long)]
    path: Option<String>,
    #[command(flatten)]
    overwrite: Overwrite,
}

impl FromArgs {
    pub fn run(self) -> Result<ExitCode> {
        let input = match streams::url(&self.input) {
            Some(_) => Input::from_source(streams::source(&self.input)?),
            None => Input::open(or_device(&self.input, "/dev/stdin")),
        };
        let input = input.map_err(about(&self.input))?;
        let output = (&*self.output, Format::Asdf, &self.overwrite);
        convert(&self.input, output, |sink, observer| fits::import(&input, sink, observer))
    }
}

impl ToArgs {
    pub fn run(self) -> Result<ExitCode> {
        let (file, path) = (streams::open(&self.input)?, self.path.as_deref());
        let output = (&*self.output, Format::Fits, &self.overwrite);
        let lacks_data = path.is_none() && file.node("data").is_err();
        convert(&self.input, output, |sink, observer| fits::export(&file, path, sink, observer))
            .map_err(advise(lacks_data, &[ErrorKind::NotFound], "--path names another array"))
    }
}

struct Report<'a> {
    progress: Progress<'a>,
    /// They wait until the progress bar has gone.
    notes: &'a mut Vec<String>,
}

impl Observer for Report<'_> {
    fn progress(&mut self, done: u64, total: u64) {
        (self.progress)(done, total);
    }

    fn note(&mut self, message: String) {
        self.notes.push(message);
    }
}

/// Puts what `write` makes of `input` at `output`, all or nothing.
fn convert(
    input: &Path,
    (output, format, overwrite): (&Path, Format, &Overwrite),
    write: impl FnOnce(&mut dyn Sink, &mut dyn Observer) -> Result<()>,
) -> Result<ExitCode> {
    streams::expect_apart(input, output)?;
    let target = overwrite.allow(output, format)?;
    asdf::sys::keep_freed_buffers();
    let locate = |error: Error| match error.kind() {
        ErrorKind::System(_) => {
            error.at(format_args!("{} to {}", streams::shown(input), output.display()))
        }
        _ => about(input)(error),
    };
    let mut notes = Vec::new();
    streams::write_binary(target, |sink| {
        progress::during("converting", |progress| {
            write(sink, &mut Report { progress, notes: &mut notes })
        })
        .map_err(locate)
    })?;
    notes.iter().for_each(|note| complain("warning", note));
    Ok(ExitCode::SUCCESS)
}
