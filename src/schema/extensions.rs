//! `history/extensions`: the records of the extensions that a file's tags belong to. Python asdf
//! warns of a record whose extension it has not loaded, and it loads some for one standard only.

use foldhash::HashSet;

use super::history::child;
use super::{Standard, insert_scalar, optional};
use crate::tree::{Kind, NodeId, Scalar, Tree};

/// Each standard has an extension of its own, whose name is this and its version.
const CORE: &str = "asdf://asdf-format.org/core/extensions/core-";
/// From 1.6.0 on, times, units and tables have an extension apart from the core.
const ASTRONOMY: &str = "asdf://asdf-format.org/astronomy/extensions/";
const URI: &str = "extension_uri";

fn records(tree: &Tree, root: NodeId) -> &[NodeId] {
    tree.lookup(root, "history/extensions").map_or(&[], |list| tree.items(list))
}

/// Whether the tree says that it was written with extensions.
pub(crate) fn has_records(tree: &Tree) -> bool {
    !records(tree, tree.root()).is_empty()
}

fn uri(tree: &Tree, record: NodeId) -> Option<&str> {
    tree.text(tree.get(record, URI)?)
}

/// What tells one extension from another. Old records have only a class.
fn identity(tree: &Tree, record: NodeId) -> Option<&str> {
    uri(tree, record).or_else(|| tree.text(tree.get(record, "extension_class")?))
}

/// Makes the records under `root` name the standard's own extensions as `standard` has them.
pub(crate) fn follow_standard(tree: &mut Tree, root: NodeId, standard: Standard) {
    records(tree, root).to_vec().into_iter().for_each(|record| rename(tree, record, standard));
}

fn rename(tree: &mut Tree, record: NodeId, standard: Standard) {
    if let Some(name) = uri(tree, record).and_then(|uri| renamed(uri, standard)) {
        insert_scalar(tree, record, URI, Scalar::Str(&name));
    }
}

/// The extension that does the work of `uri` under `standard`, if that is another one.
fn renamed(uri: &str, standard: Standard) -> Option<String> {
    let is_core =
        uri.starts_with(CORE) || standard < Standard::LATEST && uri.starts_with(ASTRONOMY);
    is_core.then(|| [CORE, standard.text()].concat()).filter(|name| name != uri)
}

/// Copies the records of `from` that `tree` lacks. A record does not say which tags are its
/// extension's, so all come. The first standards have no place for them.
pub(crate) fn bring(tree: &mut Tree, standard: Standard, from: &Tree) {
    let own = records(tree, tree.root()).iter().filter_map(|&record| identity(tree, record));
    let mut known: HashSet<_> = own.map(String::from).collect();
    let is_new = |record: &&NodeId| {
        identity(from, **record)
            .is_some_and(|name| known.insert(renamed(name, standard).unwrap_or(name.into())))
    };
    let new: Vec<_> = records(from, from.root()).iter().filter(is_new).collect();
    if new.is_empty() || standard.tag("extension_metadata").is_none() {
        return;
    }
    let Some(list) = list_for_records(tree) else { return };
    for &record in new {
        let copy = tree.import(from, record);
        rename(tree, copy, standard);
        tree.push(list, copy);
    }
}

/// The list, made if it is missing; `None` if `history` holds something else.
fn list_for_records(tree: &mut Tree) -> Option<NodeId> {
    let root = tree.root();
    let old_form = optional(tree, root, "history").filter(|&it| tree.kind(it) == Kind::Sequence);
    if let Some(entries) = old_form {
        let history = tree.add_mapping();
        tree.insert(root, "history", history);
        tree.insert(history, "entries", entries);
    }
    let history = child(tree, root, "history", Tree::add_mapping).ok()?;
    child(tree, history, "extensions", Tree::add_sequence).ok()
}
