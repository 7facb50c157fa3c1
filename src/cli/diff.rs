//! `asdf diff`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use asdf::diff::{self, Change, Difference, Tolerance};
use asdf::log::printable;
use asdf::tree::Tree;
use asdf::{Result, Scalar};
use serde_yaml::{Mapping, Value};

use super::streams::{self, Out, about, refusal};
use super::{progress, summary};

/// Compare two files: their trees and the values of their arrays
///
/// Compression, byte order, strides, block or inline storage, key order and aliases make no
/// difference, and neither does asdf_library. NaN equals NaN; a masked element equals only a masked
/// one. The differences are printed as a YAML list. Exits with 0 if there are none, 1 if there are
/// some, and 2 on trouble.
#[derive(clap::Args)]
pub struct Args {
    /// The first ASDF file; - for standard input
    a: PathBuf,
    /// The second
    b: PathBuf,
    /// Leave out what is at PATH, in which * stands for any key or index; may be repeated
    #[arg(short, long, value_name = "PATH")]
    ignore: Vec<String>,
    /// Let real and complex numbers differ by this part of the second file's, on top of --atol
    #[arg(long, value_name = "R", default_value_t = 0.0, value_parser = tolerance)]
    rtol: f64,
    /// Let real and complex numbers differ by this much
    #[arg(long, value_name = "A", default_value_t = 0.0, value_parser = tolerance)]
    atol: f64,
    /// Compare asdf_library too, which names the program that wrote each file
    #[arg(long)]
    library: bool,
    /// Print nothing, and stop at the first difference
    #[arg(short, long)]
    quiet: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let (a, b) = (streams::open(&self.a)?, streams::open(&self.b)?);
        let trees = [a.tree().map_err(about(&self.a))?, b.tree().map_err(about(&self.b))?];
        let ignored = self.ignore.iter().map(String::as_str);
        let ignored: Vec<_> = ignored.chain((!self.library).then_some("asdf_library")).collect();

        // They wait until the progress bar has gone.
        let mut found = Vec::new();
        let outcome = progress::during("comparing", |progress| {
            let tolerance = Tolerance { relative: self.rtol, absolute: self.atol };
            diff::compare_within([&a, &b], &ignored, tolerance, progress, |difference| {
                found.push(difference);
                !self.quiet
            })
        });
        let status = if found.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
        if !self.quiet {
            streams::print_if_read(|out| {
                found.into_iter().try_for_each(|it| report(out, trees, it))
            })?;
        }
        outcome.map(|()| status)
    }
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&number: &f64| number >= 0.0).ok_or("expected a number, 0 or more")
}

/// Prints one item of the list.
fn report(out: &mut Out, trees: [&Tree; 2], Difference { path, change }: Difference) -> Result<()> {
    let mut facts = Mapping::new();
    let mut state = |name: &str, value: Value| _ = facts.insert(name.into(), value);
    state("path", printable(&path, &[]).into());
    // The files' own text follows the facts. serde_yaml would leave a string such as `no` bare.
    let (what, sides) = match &change {
        Change::Value(nodes) => {
            let what = match nodes {
                [None, _] => "added",
                [_, None] => "removed",
                _ => "value",
            };
            (what, [0, 1].map(|side| nodes[side].map(|node| summary::of_node(trees[side], node))))
        }
        Change::Tag(nodes) => {
            let tags = [0, 1].map(|side| trees[side].tag(nodes[side]));
            ("tag", tags.map(|tag| Some(tag.map_or(Scalar::Null, Scalar::Str).to_string())))
        }
        Change::Form(forms) => {
            let what = if forms[0].shape == forms[1].shape { "datatype" } else { "shape" };
            (what, forms.each_ref().map(|form| Some(summary::of_form(form))))
        }
        Change::Elements { values, .. } => {
            ("elements", values.each_ref().map(|it| Some(it.to_string())))
        }
    };
    state("change", what.into());
    let mut details = Vec::new();
    if let Change::Elements { count, total, first, field, .. } = &change {
        state("count", (*count).into());
        state("of", (*total).into());
        details.push(("first", format!("{first:?}")));
        details.extend((!field.is_empty()).then(|| ("field", Scalar::Str(field).to_string())));
    }
    details.extend(["a", "b"].into_iter().zip(sides).filter_map(|(name, it)| Some((name, it?))));
    serde_yaml::to_string(&[facts])
        .map_err(refusal)
        .and_then(|it| Ok(out.write_all(it.as_bytes())?))?;
    details.iter().try_for_each(|(name, value)| Ok(writeln!(out, "  {name}: {value}")?))
}
