//! The YAML tree through its Rust interface. Expected values are PyYAML's.

mod checks;
mod comments;
mod editing;
mod properties;
mod reading;
mod writing;

use asdf::tree::{NodeId, Tree};

fn parse(text: &str) -> Tree {
    checks::parsers_agree(text.as_bytes());
    Tree::parse(text.as_bytes(), 1).unwrap()
}

fn at(tree: &Tree, path: &str) -> NodeId {
    tree.lookup(tree.root(), path).unwrap_or_else(|| panic!("nothing at {path}"))
}

fn text<'a>(tree: &'a Tree, path: &str) -> Option<&'a str> {
    tree.text(tree.lookup(tree.root(), path)?)
}

fn keys<'a>(tree: &'a Tree, path: &str) -> Vec<&'a str> {
    tree.entries(at(tree, path)).iter().map(|entry| tree.text(entry.0).unwrap()).collect()
}

/// The YAML of the root, without directives and markers.
fn body(tree: &Tree) -> String {
    let mut out = Vec::new();
    tree.emit_node(tree.root(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}
