//! `asdf set`.

use std::path::PathBuf;
use std::process::ExitCode;

use asdf::schema::TAG_PREFIX;
use asdf::schema::ndarray::{STORAGE_KEYS, describes_array};
use asdf::tree::{Kind, NodeId, Tree, split_path};
use asdf::{File, Result, Scalar};

use super::streams::{self, refusal};

/// Put a value into the tree of a file
///
/// Missing parents are made. The file is replaced all or nothing, and its blocks are copied as
/// they are stored. A single value without a tag keeps the tag of the one that it replaces.
#[derive(clap::Args)]
pub struct Args {
    /// The ASDF file; - to read standard input and write standard output
    file: PathBuf,
    /// Where in the tree, such as meta/exposure/type
    path: String,
    /// The value as YAML: 42, 1.5e-3, true, null, some text, '[1, 2]' or '{a: 1}'
    #[arg(allow_hyphen_values = true)]
    value: String,
    /// Take VALUE as literal text, not as YAML
    #[arg(short, long)]
    string: bool,
    /// Set it even if that drops an array or changes how one is read, or the path has dots
    /// that look like slips for slashes
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let hint = |error| refusal(format_args!("VALUE: {error} (--string takes it literally)"));
        let value = (!self.string).then(|| parse(&self.value)).transpose().map_err(hint)?;
        streams::edit(&self.file, |file| self.change(file, value))?;
        Ok(ExitCode::SUCCESS)
    }

    fn change(&self, file: &mut File, value: Option<Tree>) -> Result<()> {
        let steps = split_path(&self.path)?;
        file.options.sign = steps.first().is_none_or(|first| first != "asdf_library");
        let tree = file.tree_mut()?;
        if let Some(harm) = harm(tree, &steps).filter(|_| !self.force) {
            let path = &self.path;
            return Err(refusal(format_args!("setting {path:?} would {harm}; --force allows it")));
        }
        if let Some(meant) = tree.with_slashes(tree.root(), &self.path).filter(|_| !self.force) {
            return Err(refusal(format_args!(
                "slashes separate the parts of a path; did you mean {meant:?}? --force makes a key with dots"
            )));
        }
        let node = match value {
            Some(value) => tree.import(&value, value.root()),
            None => tree.add_scalar(Scalar::Str(&self.value)),
        };
        let nodes = tree.descendants(node);
        file.suit_tags(&nodes)?;
        file.set(&self.path, node)
    }
}

/// What a slip of the hand should not do.
#[derive(Clone, Copy, PartialEq, strum::Display)]
pub enum Harm {
    #[strum(to_string = "change an array")]
    ChangesArray,
    #[strum(to_string = "drop an array")]
    DropsArray,
    #[strum(to_string = "replace the whole tree")]
    ReplacesTree,
}

/// The harm in another value, or none, at the path of `steps`.
pub fn harm(tree: &Tree, steps: &[impl AsRef<str>]) -> Option<Harm> {
    let mut node = tree.root();
    for step in steps.iter().map(AsRef::as_ref) {
        let is_list = tree.kind(node) == Kind::Sequence;
        if describes_array(tree, node) && (is_list || STORAGE_KEYS.contains(&step)) {
            return Some(Harm::ChangesArray);
        }
        node = if is_list { tree.lookup(node, step)? } else { tree.get(node, step)? };
    }
    if steps.is_empty() {
        return Some(Harm::ReplacesTree);
    }
    tree.descendants(node).iter().any(|&it| describes_array(tree, it)).then_some(Harm::DropsArray)
}

fn parse(text: &str) -> Result<Tree> {
    let document = format!("%TAG ! {TAG_PREFIX}\n---\n{text}\n");
    let mut tree = Tree::parse(document.as_bytes(), 0).map_err(|error| {
        let message = error.to_string();
        refusal(message.split_once(": ").map_or(&message[..], |(_line, cause)| cause))
    })?;
    let root = tree.root();
    if tree.node_count() == 1 && tree.kind(root) == Kind::Mapping && !text.contains('{') {
        return Err(refusal("as YAML it is empty; write null for no value"));
    }
    let hashes = |text: &str| text.matches('#').count();
    if tree.text(root).is_some_and(|kept| hashes(kept) < hashes(text)) {
        return Err(refusal("in YAML, # starts a comment"));
    }
    if let Some(number) = respelled(&mut tree, root) {
        tree.set_root(number);
    }
    for container in tree.nodes() {
        for (index, item) in tree.items(container).to_vec().into_iter().enumerate() {
            if let Some(number) = respelled(&mut tree, item) {
                tree.set_path(container, &index.to_string(), number)?;
            }
        }
        for (key, value) in tree.entries(container).to_vec() {
            if let Some((number, key)) = respelled(&mut tree, value).zip(tree.text(key)) {
                tree.insert(container, &String::from(key), number);
            }
        }
    }
    Ok(tree)
}

/// A new node for a float such as `1e-8`, which Python would read as a string.
fn respelled(tree: &mut Tree, node: NodeId) -> Option<NodeId> {
    let Scalar::Float(number) = tree.scalar(node)? else { return None };
    (tree.as_str(node).is_some() && tree.tag(node).is_none())
        .then(|| tree.add_scalar(Scalar::Float(number)))
}
