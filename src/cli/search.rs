//! `asdf search`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use asdf::log::printable;
use asdf::tree::{Label, NodeId, Tree, join_path};
use asdf::{Result, Scalar};
use regex_lite::{Regex, RegexBuilder};

use super::streams::{self, about, refusal};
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

/// The patterns for anything, the key, the value and the tag.
struct Tests([Option<Regex>; 4]);

impl Tests {
    fn pass(&self, tree: &Tree, node: NodeId, label: Option<&Label>) -> bool {
        let key = if let Some(Label::Key(key)) = label { Some(*key) } else { None };
        let all = [key, tree.text(node), tree.tag(node)];
        self.0.iter().zip([&all[..], &all[..1], &all[1..2], &all[2..]]).all(|(test, texts)| {
            test.as_ref().is_none_or(|test| texts.iter().flatten().any(|text| test.is_match(text)))
        })
    }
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
        let [any, key, value, tag] = [&self.pattern, &self.key, &self.value, &self.tag]
            .map(|it| self.compile(it.as_deref()));
        let tests = Tests([any?, key?, value?, tag?]);
        let found = many::for_each(&self.files, |path, name| self.search(&tests, path, name))?;
        Ok(if found.len() < self.files.len() { 2 } else { u8::from(!found.contains(&true)) }.into())
    }

    /// Prints what passes in one file, and says whether anything does.
    fn search(&self, tests: &Tests, path: &Path, name: Option<&str>) -> Result<bool> {
        let file = streams::open(path)?;
        let tree = file.tree().map_err(about(path))?;
        let prefix = name.map(|name| format!("{name}:")).unwrap_or_default();
        streams::print(|out| {
            let mut is_found = false;
            let mut consider = |node, labels: &[Label]| -> Result<()> {
                if tests.pass(tree, node, labels.last()) {
                    is_found = true;
                    let path = prefix.clone() + &join_path(labels);
                    if self.paths {
                        writeln!(out, "{}", printable(&path, &[]))?;
                    } else {
                        writeln!(out, "{}: {}", Scalar::Str(&path), summary::of_node(tree, node))?;
                    }
                }
                Ok(())
            };
            let mut labels = Vec::new();
            consider(tree.root(), &labels)?;
            for row in tree.outline(tree.root(), 0) {
                labels.truncate(row.depth);
                labels.push(row.label);
                consider(row.node, &labels)?;
            }
            Ok(is_found)
        })
    }

    fn compile(&self, pattern: Option<&str>) -> Result<Option<Regex>> {
        let compile = |pattern| {
            (RegexBuilder::new(pattern).case_insensitive(self.ignore_case).build())
                .map_err(|error| refusal(format_args!("the pattern {pattern:?}: {error}")))
        };
        pattern.map(compile).transpose()
    }
}
