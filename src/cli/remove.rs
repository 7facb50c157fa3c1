//! `asdf remove`.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::process::ExitCode;

use asdf::tree::{Label, split_path};
use asdf::{File, Result};

use super::set::{Harm, harm};
use super::streams::{self, refusal};

/// Take values out of the tree of a file
///
/// The file is replaced all or nothing. The blocks of arrays that go are dropped, and the others
/// are copied as they are stored.
#[derive(clap::Args)]
pub struct Args {
    /// The ASDF file; - to read standard input and write standard output
    file: PathBuf,
    /// Where in the tree, such as meta/exposure/type. Indices are those before any removal
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// Remove it even if that changes how an array is read
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        streams::edit(&self.file, |file| self.change(file))?;
        Ok(ExitCode::SUCCESS)
    }

    fn change(&self, file: &mut File) -> Result<()> {
        let mut places = Vec::new();
        for path in &self.paths {
            let (tree, steps) = (file.tree()?, split_path(path)?);
            places.push(tree.locate(tree.root(), path)?);
            if harm(tree, &steps) == Some(Harm::ChangesArray) && !self.force {
                return Err(refusal(format_args!(
                    "removing {path:?} would change an array; --force allows it"
                )));
            }
            file.options.sign &= steps[0] != "asdf_library";
        }
        // Later items go first, so that the indices of the others stay true.
        places.sort_by_key(|&(container, label)| match label {
            Label::Index(index) => (container, Reverse(index)),
            Label::Key(_) => (container, Reverse(0)),
        });
        places.dedup();
        let tree = file.tree_mut()?;
        places.into_iter().for_each(|(container, label)| _ = tree.remove_child(container, label));
        Ok(())
    }
}
