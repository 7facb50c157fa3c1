//! The standard's tagged types: from tree nodes to structs and back.

pub mod datatype;
pub(crate) mod extensions;
pub mod history;
mod inline;
pub mod integer;
pub mod metadata;
pub mod ndarray;
mod replace;
pub mod software;
mod standard;
pub mod time;

pub(crate) use inline::write_complex;
pub use replace::inherit_tag;
pub use standard::Standard;

use crate::tree::{Kind, NodeId, Scalar, Style, Tree};
use crate::{Error, ErrorKind, Result};

/// What all tags of the standard start with.
pub const TAG_PREFIX: &str = crate::tree::ASDF_PREFIX;

/// Whether `node` carries a 1.x version of the standard's tag `name`, such as `core/ndarray`.
pub fn has_tag(tree: &Tree, node: NodeId, name: &str) -> bool {
    let version = tree.tag(node).and_then(|tag| tag.strip_prefix(TAG_PREFIX)?.strip_prefix(name));
    version.is_some_and(|version| version.starts_with("-1."))
}

/// The error for a node that is not what its schema asks for.
#[cold]
pub fn invalid(tree: &Tree, node: NodeId, cause: impl std::fmt::Display) -> Error {
    located(tree, node, ErrorKind::Schema.because(cause))
}

/// Puts the path of `node`, if it has one, before the error's message.
#[cold]
pub fn located(tree: &Tree, node: NodeId, error: Error) -> Error {
    match tree.path_of(node, true) {
        Some(path) => error.at(path),
        None => error,
    }
}

/// The value at `key`, which the mapping must have.
pub fn required(tree: &Tree, mapping: NodeId, key: &str) -> Result<NodeId> {
    tree.get(mapping, key).ok_or_else(|| invalid(tree, mapping, format_args!("`{key}` is missing")))
}

/// The value at `key`, unless it is missing or null.
pub fn optional(tree: &Tree, mapping: NodeId, key: &str) -> Option<NodeId> {
    tree.get(mapping, key).filter(|&node| tree.scalar(node) != Some(Scalar::Null))
}

/// Why optional parts of a node were left out of what was read.
#[derive(Debug, Default)]
pub struct Warnings(pub Vec<Error>);

impl Warnings {
    /// The part, or else `None` and a warning.
    pub fn skip<T>(&mut self, part: Result<T>) -> Option<T> {
        part.map_err(|error| self.0.push(error)).ok()
    }
}

/// The node as a real number.
pub(crate) fn real(tree: &Tree, node: NodeId) -> Result<f64> {
    match tree.scalar(node) {
        Some(Scalar::Int(value)) => Ok(value as f64),
        Some(Scalar::Float(value)) => Ok(value),
        Some(Scalar::Float32(value)) => Ok(value.into()),
        _ => Err(invalid(tree, node, "expected a number")),
    }
}

/// The node as an integer that fits `T`.
pub fn integer<T: TryFrom<i128>>(tree: &Tree, node: NodeId) -> Result<T> {
    match tree.scalar(node) {
        Some(Scalar::Int(value)) => T::try_from(value)
            .map_err(|_| invalid(tree, node, format_args!("{value} is out of range"))),
        _ => Err(invalid(tree, node, "expected an integer")),
    }
}

/// The node's text, whatever type its spelling suggests: people leave `1.0` unquoted.
pub fn text(tree: &Tree, node: NodeId) -> Result<&str> {
    tree.text(node).ok_or_else(|| invalid(tree, node, "expected text"))
}

/// The items of a node that must be a sequence.
pub fn items(tree: &Tree, node: NodeId) -> Result<&[NodeId]> {
    match tree.kind(node) {
        Kind::Sequence => Ok(tree.items(node)),
        _ => Err(invalid(tree, node, "expected a list")),
    }
}

/// Sets `key` to a new scalar.
pub fn insert_scalar(tree: &mut Tree, mapping: NodeId, key: &str, value: Scalar<'_>) {
    let node = tree.add_scalar(value);
    tree.insert(mapping, key, node);
}

/// A new sequence of `items`.
fn list(tree: &mut Tree, items: &[NodeId]) -> NodeId {
    let list = tree.add_sequence();
    items.iter().for_each(|&item| tree.push(list, item));
    list
}

/// A new sequence of scalars in flow style.
pub fn flow_list<'a>(tree: &mut Tree, values: impl IntoIterator<Item = Scalar<'a>>) -> NodeId {
    let list = tree.add_sequence();
    tree.set_style(list, Style::Flow);
    for value in values {
        let item = tree.add_scalar(value);
        tree.push(list, item);
    }
    list
}

/// Sets `key` to a list of integers.
fn insert_integers<T: Copy + Into<i128>>(
    tree: &mut Tree,
    mapping: NodeId,
    key: &str,
    values: &[T],
) {
    let list = flow_list(tree, values.iter().map(|&value| Scalar::Int(value.into())));
    tree.insert(mapping, key, list);
}
