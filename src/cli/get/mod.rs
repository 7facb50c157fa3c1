//! `asdf get`.

mod array;
mod json;
mod slice;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use asdf::log::printable;
use asdf::schema::ndarray::describes_array;
use asdf::tree::{NodeId, Tree};
use asdf::{Array, File, Result};

use self::slice::Selection;
use super::streams::{self, Out, about, refusal};

/// Print a value of the tree, or the elements of an array
///
/// The output is YAML unless --json is given. Masked elements are null, and records are mappings.
/// An array inside the mapping or list that is printed shows as its description.
#[derive(Clone, clap::Args)]
pub struct Args {
    /// The ASDF file; - for standard input
    file: PathBuf,
    /// Where in the tree, such as meta/exposure/type or history/entries/0. A slice may follow in
    /// brackets: 'data[0:2,::3]'
    #[arg(default_value = "/")]
    path: String,
    /// Part of an array, as in numpy: 0:2,::3 or ...,-1
    #[arg(short, long, allow_hyphen_values = true)]
    slice: Option<Selection>,
    /// One field of an array of records; repeat it for a field of that field
    #[arg(short, long, value_name = "NAME")]
    field: Vec<String>,
    /// Print JSON, which has no tags; NaN and the infinities become strings
    #[arg(short, long)]
    json: bool,
    /// Print a single value as bare text, without quotes or tag
    #[arg(short, long, conflicts_with = "json")]
    raw: bool,
    /// Print the description of an array, not its elements
    #[arg(short, long, conflicts_with_all = ["slice", "field"])]
    describe: bool,
}

/// How values are spelled.
#[derive(Clone, Copy, PartialEq)]
enum Format {
    Yaml,
    Json,
    Raw,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let file = streams::open(&self.file)?;
        let format = match (self.json, self.raw) {
            (true, _) => Format::Json,
            (_, true) => Format::Raw,
            _ => Format::Yaml,
        };
        let print = |out: &mut Out| match self.find(&file)? {
            (_, Some(array)) => array::print(out, array, format),
            (node, None) => print_node(out, file.tree()?, node, format),
        };
        streams::print(|out| print(out).map_err(about(&self.file)))?;
        Ok(ExitCode::SUCCESS)
    }

    /// The node, and the view of its array if elements are to be printed. Brackets at the end of
    /// the path are a slice unless a key has them.
    fn find(&self, file: &File) -> Result<(NodeId, Option<Array>)> {
        let (parent, key) = self.path.rsplit_once('/').unwrap_or(("", &self.path));
        let quoted = format!("{parent}/'{key}'");
        let whole = [&self.path, &quoted].into_iter().find(|path| file.node(path).is_ok());
        let suffix = self.path.strip_suffix(']').and_then(|path| path.rsplit_once('['));
        let (path, suffix) = match suffix {
            Some((path, slice)) if whole.is_none() => (path, Some(slice)),
            _ => (&whole.unwrap_or(&self.path)[..], None),
        };
        let (tree, node) = (file.tree()?, file.node(path)?);
        if self.describe || !describes_array(tree, node) {
            return match suffix {
                None if self.slice.is_none() && self.field.is_empty() => Ok((node, None)),
                Some(index) if !tree.items(node).is_empty() && index.parse::<i64>().is_ok() => {
                    let path = format!("{path}/{index}");
                    Self { path, ..self.clone() }.find(file)
                }
                _ => Err(refusal(format_args!("{path:?} is not an array"))),
            };
        }
        let mut array = file.array_at(node)?;
        array.reader()?.check()?;
        for name in &self.field {
            array = array.field(name)?;
        }
        let suffix = suffix.map(str::parse).transpose()?;
        for selection in suffix.iter().chain(&self.slice) {
            array = selection.apply(&array)?;
        }
        Ok((node, Some(array)))
    }
}

fn print_node(out: &mut Out, tree: &Tree, node: NodeId, format: Format) -> Result<()> {
    match (format, tree.text(node)) {
        (Format::Json, _) => json::print(out, tree, node),
        (Format::Raw, Some(text)) => print_raw(out, text),
        _ => {
            let mut text = Vec::new();
            tree.emit_node(node, &mut text)?;
            Ok(out.write_all(&text)?)
        }
    }
}

fn print_raw(out: &mut Out, text: &str) -> Result<()> {
    Ok(writeln!(out, "{}", printable(text, &['\n', '\t']))?)
}
