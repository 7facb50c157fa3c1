//! `asdf search`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use asdf::log::printable;
use asdf::tree::{Patterns, Search};
use asdf::{Result, Scalar};

use super::streams::{self, about};
use super::{BAD_USAGE, complain, many, summary};

/// Find nodes by key, value or tag
///
/// Prints the path and value of each node that passes all the tests given, after the name of its
/// file if there are several. Patterns are regular expressions, and match anywhere unless anchored
/// with ^ and $. What an alias repeats is searched once; the data in blocks is not searched. Exits
/// with 0 if something is found, 1 if nothing is, and 2 on trouble.
#[derive(clap::Args)]
#[command(override_usage = "asdf search [OPTIONS] <FILE>... [PATTERN]")]
pub struct Args {
    /// The ASDF files; - for standard input. A last word that is no file is the PATTERN of --any
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The key, the value or the tag matches
    #[arg(short = 'e', long = "any", value_name = "PATTERN", allow_hyphen_values = true)]
    pattern: Option<String>,
    /// The key matches
    #[arg(short, long, value_name = "PATTERN")]
    key: Option<String>,
    /// The value is a scalar whose text matches
    #[arg(short, long, value_name = "PATTERN", allow_hyphen_values = true)]
    value: Option<String>,
    /// The tag, written in full, matches
    #[arg(short, long, value_name = "PATTERN")]
    tag: Option<String>,
    /// Do not tell upper from lower case in ASCII
    #[arg(short, long)]
    ignore_case: bool,
    /// Print only the paths
    #[arg(short = 'l', long)]
    paths: bool,
}

impl Args {
    pub fn run(mut self) -> Result<ExitCode> {
        let has_test =
            [&self.pattern, &self.key, &self.value, &self.tag].iter().any(|it| it.is_some());
        if self.pattern.is_none() {
            // With no other test, only an ASDF file that is there is too unlikely a pattern.
            let is_asdf =
                |last: &Path| last.is_file() && last.extension().is_some_and(|it| it == "asdf");
            let is_file = if has_test { many::is_file } else { is_asdf };
            self.pattern = many::take_text(&mut self.files, |last| !is_file(last));
        }
        if !has_test && self.pattern.is_none() {
            complain("error", "give a PATTERN after the files, or --any, --key, --value or --tag");
            return Ok(BAD_USAGE.into());
        }
        let [any, key, value, tag] =
            [&self.pattern, &self.key, &self.value, &self.tag].map(Option::as_deref);
        let tests = Search::new(Patterns { any, key, value, tag, ignore_case: self.ignore_case })?;
        let found = many::for_each(&self.files, |path, name| self.search(&tests, path, name))?;
        Ok(if found.len() < self.files.len() { 2 } else { u8::from(!found.contains(&true)) }.into())
    }

    /// Prints what passes in one file, and says whether anything does.
    fn search(&self, tests: &Search, path: &Path, name: Option<&str>) -> Result<bool> {
        let file = streams::open(path)?;
        let tree = file.tree().map_err(about(path))?;
        let prefix = name.map(|name| format!("{name}:")).unwrap_or_default();
        streams::print(|out| {
            let mut is_found = false;
            for (path, node) in tests.within(tree) {
                is_found = true;
                let path = prefix.clone() + &path;
                if self.paths {
                    writeln!(out, "{}", printable(&path, &[]))?;
                } else {
                    writeln!(out, "{}: {}", Scalar::Str(&path), summary::of_node(tree, node))?;
                }
            }
            Ok(is_found)
        })
    }
}
