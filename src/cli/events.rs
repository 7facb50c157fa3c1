//! `asdf events`.

use std::path::PathBuf;
use std::process::ExitCode;

use asdf::Result;
use asdf::event::{Events, Options};

use super::streams::{self, about};

/// Print the parts of a file as the parser meets them
#[derive(clap::Args)]
pub struct Args {
    /// The ASDF file; - for standard input
    file: PathBuf,
    /// Show the details of each event
    #[arg(short, long)]
    verbose: bool,
    /// Leave out the steps through the tree
    #[arg(long)]
    no_yaml: bool,
    /// With --verbose, print the text of the tree at its end
    #[arg(long)]
    cap_tree: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let is_file = !streams::is_standard(&self.file) && self.file.is_file();
        let index = is_file || streams::url(&self.file).is_some();
        let options = Options { index, yaml: !self.no_yaml, tree_text: self.cap_tree };
        let events = Events::new(&streams::source(&self.file)?, options);
        streams::print(|out| {
            for event in events {
                event.map_err(about(&self.file))?.print(out, self.verbose)?;
            }
            Ok(ExitCode::SUCCESS)
        })
    }
}
