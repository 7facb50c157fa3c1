//! `asdf search`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use asdf::log::printable;
use asdf::tree::{Label, NodeId, Tree, join_path};
use asdf::{Result, Scalar};
use regex_lite::{Regex, RegexBuilder};

use super::streams::{self, about, refusal};
use super::summary;

/// Find nodes by key, value or tag
///
/// Prints the path and value of each node that passes all the tests given. Patterns are regular
/// expressions, and match anywhere unless anchored with ^ and $. What an alias repeats is searched
/// once; the data in blocks is not searched. Exits with 0 if something is found, 1 if nothing is,
/// and 2 on trouble.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("tests").required(true).multiple(true))]
pub struct Args {
    /// The ASDF file; - for standard input
    file: PathBuf,
    /// The key, the value or the tag matches
    #[arg(group = "tests")]
    pattern: Option<String>,
    /// The key matches
    #[arg(short, long, value_name = "PATTERN", group = "tests")]
    key: Option<String>,
    /// The value is a scalar whose text matches
    #[arg(short, long, value_name = "PATTERN", group = "tests", allow_hyphen_values = true)]
    value: Option<String>,
    /// The tag, written in full, matches
    #[arg(short, long, value_name = "PATTERN", group = "tests")]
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
    pub fn run(self) -> Result<ExitCode> {
        let [any, key, value, tag] = [&self.pattern, &self.key, &self.value, &self.tag]
            .map(|it| self.compile(it.as_deref()));
        let tests = Tests([any?, key?, value?, tag?]);
        let file = streams::open(&self.file)?;
        let tree = file.tree().map_err(about(&self.file))?;
        streams::print(|out| {
            let mut status = ExitCode::FAILURE;
            let mut consider = |node, labels: &[Label]| -> Result<()> {
                if tests.pass(tree, node, labels.last()) {
                    status = ExitCode::SUCCESS;
                    let path = join_path(labels);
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
            Ok(status)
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
