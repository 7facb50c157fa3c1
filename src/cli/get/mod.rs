//! `asdf get`.

mod array;
mod json;
mod slice;
mod table;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use asdf::log::printable;
use asdf::schema::ndarray::describes_array;
use asdf::table::Table;
use asdf::tree::{NodeId, Tree, split_path};
use asdf::{ErrorKind, File, Result};

use self::slice::Selection;
use super::streams::{self, Out, about, advise, refusal};

/// Print a value of the tree, the elements of an array, or a table
///
/// The output is YAML unless --json or --csv is given. Masked elements are null, and records are
/// mappings. An array inside the mapping or list that is printed shows as its description.
#[derive(clap::Args)]
pub struct Args {
    /// The ASDF file; - for standard input
    file: PathBuf,
    /// Where in the tree, such as meta/exposure/type or history/entries/0. A slice may follow in
    /// brackets: 'data[0:2,::3]'
    #[arg(default_value = "/")]
    path: String,
    /// Part of an array, as in numpy: 0:2,::3 or ...,-1. With --csv, the rows
    #[arg(short, long, visible_alias = "rows", allow_hyphen_values = true)]
    slice: Option<Selection>,
    /// One field of an array of records; repeat it for a field of that field. With --csv, the
    /// columns: ra,dec
    #[arg(short, long, visible_alias = "columns", alias = "column", value_name = "NAME")]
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
    /// Print a table as CSV, with the names of its columns in the first line
    #[arg(long, conflicts_with_all = ["json", "raw", "describe"])]
    csv: bool,
    /// Follow each $ref, into files in the same folder too
    #[arg(long)]
    resolve: bool,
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
        let misses = [ErrorKind::NotFound, ErrorKind::TypeMismatch, ErrorKind::InvalidArgument];
        let follow = |error| {
            let applies = !self.resolve && self.meets_reference(&file);
            advise(applies, &misses, "--resolve follows the $ref")(error)
        };
        let print = |out: &mut Out| self.print(out, &file, format).map_err(follow);
        streams::print(|out| print(out).map_err(about(&self.file)))?;
        Ok(ExitCode::SUCCESS)
    }

    /// Whether there is a `$ref` on the path or at its end.
    fn meets_reference(&self, file: &File) -> bool {
        let ends = self.path.match_indices(['/', '[']).map(|(end, _)| end).chain([self.path.len()]);
        let mut nodes = ends.filter_map(|end| file.node(&self.path[..end]).ok());
        file.tree().is_ok_and(|tree| nodes.any(|node| tree.get(node, "$ref").is_some()))
    }

    fn print(&self, out: &mut Out, file: &File, format: Format) -> Result<()> {
        let find = |path: &str| match self.resolve {
            true => file.resolved(path).and_then(|it| Ok((it.node(File::RESOLVED)?, Some(it)))),
            false => file.node(path).map(|node| (node, None)),
        };
        let (path, suffix, (node, resolved)) = self.split(find)?;
        let file = resolved.as_ref().unwrap_or(file);
        let tree = file.tree()?;
        let is_index = |index: &&str| !tree.items(node).is_empty() && index.parse::<i64>().is_ok();
        let is_array = !self.describe && describes_array(tree, node);
        if let Some(index) = suffix.filter(is_index).filter(|_| !is_array) {
            return self.print_at(out, (file, tree.find(node, index)?), (&path, None), format);
        }
        self.print_at(out, (file, node), (&path, suffix), format)
    }

    /// The path, the slice at its end, and what `find` gives for the path. Brackets are a slice
    /// unless a key has them.
    fn split<T>(&self, find: impl Fn(&str) -> Result<T>) -> Result<(String, Option<&str>, T)> {
        let (parent, key) = self.path.rsplit_once('/').unwrap_or(("", &self.path));
        let suffix = self.path.strip_suffix(']').and_then(|path| path.rsplit_once('['));
        let others = [(format!("{parent}/'{key}'"), None)].into_iter();
        let others = others.chain(suffix.map(|(path, slice)| (path.into(), Some(slice))));
        let mut outcome = find(&self.path).map(|found| (self.path.clone(), None, found));
        for (path, slice) in others {
            let Err(error) = &outcome else { break };
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidArgument) {
                match find(&path) {
                    Err(_) if slice.is_none() => {}
                    other => outcome = other.map(|found| (path, slice, found)),
                }
            }
        }
        outcome
    }

    fn print_at(
        &self,
        out: &mut Out,
        (file, node): (&File, NodeId),
        (path, suffix): (&str, Option<&str>),
        format: Format,
    ) -> Result<()> {
        let (tree, suffix) = (file.tree()?, suffix.map(str::parse).transpose()?);
        let selections = Vec::from_iter(suffix.into_iter().chain(self.slice.clone()));
        let is_array = !self.describe && describes_array(tree, node);
        let describe = |error: asdf::Error| {
            advise(true, &[error.kind()], "--describe prints what the tree says of it")(error)
        };
        let array = is_array.then(|| file.array_at(node)).transpose().map_err(describe)?;
        let array = array.filter(|array| !self.csv || array.form.datatype.fields().is_empty());
        let Some(mut array) = array else {
            return match selections.is_empty() && self.field.is_empty() {
                _ if self.csv => {
                    table::print(out, &Table::at(file, node)?, &self.field, &selections)
                }
                true => print_node(out, tree, node, format),
                false if Table::at(file, node).is_ok() => Err(refusal(format_args!(
                    "{path:?} is a table, not an array; --csv prints its rows and columns"
                ))),
                false => Err(refusal(format_args!("{path:?} is not an array"))),
            };
        };
        array.reader().and_then(|reader| reader.check()).map_err(describe)?;
        for name in self.field.iter().filter(|_| !self.csv) {
            array = array.field(name)?;
        }
        for selection in &selections {
            array = selection.apply(&array)?;
        }
        if !self.csv {
            return array::print(out, array, format);
        }
        let name = split_path(path)?.pop().unwrap_or_default();
        table::print(out, &table::of_array(array, &name)?, &self.field, &[])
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
