//! `core/asdf` and `core/extension_metadata`: what a file says about itself.

use super::history::HistoryEntry;
use super::software::Software;
use super::{Standard, Warnings, insert_scalar, invalid, items, list, optional, required, text};
use crate::Result;
use crate::tree::{Kind, NodeId, Scalar, Tree};

/// The tag of an [`ExtensionMetadata`] node.
pub const EXTENSION_TAG: &str = "tag:stsci.edu:asdf/core/extension_metadata-1.0.0";

/// An extension that was in use when a file was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExtensionMetadata {
    /// Its name in the software that wrote the file.
    pub class: String,
    /// The package that provides it.
    pub package: Option<Software>,
    /// A mapping with further properties, in the tree that is read or written.
    pub properties: Option<NodeId>,
}

impl ExtensionMetadata {
    /// Reads a node, whatever its tag.
    pub fn read(tree: &Tree, node: NodeId, warnings: &mut Warnings) -> Result<Self> {
        let class = text(tree, required(tree, node, "extension_class")?)?.into();
        let package = software_at(tree, node, "package", warnings);
        Ok(Self { class, package, properties: Some(node) })
    }

    /// Makes a tagged node.
    pub fn write(&self, tree: &mut Tree) -> NodeId {
        let node = tree.add_mapping();
        tree.set_tag(node, Some(EXTENSION_TAG));
        insert_scalar(tree, node, "extension_class", Scalar::Str(&self.class));
        if let Some(package) = &self.package {
            let package = package.write(tree);
            tree.insert(node, "package", package);
        }
        if let Some(properties) = self.properties {
            let properties = tree.copy(properties);
            tree.remove(properties, "extension_class");
            tree.remove(properties, "package");
            tree.update(node, properties);
        }
        node
    }
}

/// The standard's entries in the root of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    /// The software that wrote the file.
    pub library: Option<Software>,
    /// The extensions that it used, if the file has such a list.
    pub extensions: Option<Vec<ExtensionMetadata>>,
    /// The steps taken, if the file has such a list.
    pub entries: Option<Vec<HistoryEntry>>,
}

impl Metadata {
    /// Reads a node, whatever its tag. Parts that cannot be read are left out.
    pub fn read(tree: &Tree, node: NodeId, warnings: &mut Warnings) -> Result<Self> {
        if tree.kind(node) != Kind::Mapping {
            return Err(invalid(tree, node, "expected a mapping"));
        }
        let (extensions, entries) = match optional(tree, node, "history") {
            Some(history) if tree.kind(history) == Kind::Mapping => {
                (optional(tree, history, "extensions"), optional(tree, history, "entries"))
            }
            old_form => (None, old_form),
        };
        Ok(Self {
            library: software_at(tree, node, "asdf_library", warnings),
            extensions: each(tree, extensions, ExtensionMetadata::read, warnings),
            entries: each(tree, entries, HistoryEntry::read, warnings),
        })
    }

    /// Makes a tagged node for a file that follows `standard`.
    pub fn write(&self, tree: &mut Tree, standard: Standard) -> Result<NodeId> {
        let (node, history) = (tree.add_mapping(), tree.add_mapping());
        tree.set_tag(node, standard.tag("asdf").as_deref());
        if let Some(library) = &self.library {
            let library = library.write(tree);
            tree.insert(node, "asdf_library", library);
        }
        let extensions: Vec<_> = self.extensions.iter().flatten().map(|e| e.write(tree)).collect();
        let entries =
            self.entries.iter().flatten().map(|e| e.write(tree)).collect::<Result<_>>()?;
        for (key, nodes) in [("extensions", extensions), ("entries", entries)] {
            if !nodes.is_empty() {
                let nodes = list(tree, &nodes);
                tree.insert(history, key, nodes);
            }
        }
        // The first standards know only a list of entries.
        let history = match standard.tag("extension_metadata") {
            None => tree.remove(history, "entries"),
            Some(_) => Some(history).filter(|&history| tree.len(history) > 0),
        };
        if let Some(history) = history {
            tree.insert(node, "history", history);
        }
        super::extensions::follow_standard(tree, node, standard);
        Ok(node)
    }

    /// Moves what a node from [`Metadata::write`] holds to the top of the root, which keeps the rest.
    pub fn merge_into_root(tree: &mut Tree, node: NodeId) {
        let root = tree.root();
        if tree.get(node, "history").is_some() || tree.tag(root).is_none() {
            // The first version of the root knows only the list form of a history.
            let tag = tree.tag(node).map(String::from);
            tree.set_tag(root, tag.as_deref());
        }
        for key in ["history", "asdf_library"] {
            if let Some(value) = tree.remove(node, key) {
                let is_second = key == "history" && tree.get(root, "asdf_library").is_some();
                tree.insert_at(root, is_second.into(), key, value);
            }
        }
    }
}

fn software_at(tree: &Tree, node: NodeId, key: &str, warnings: &mut Warnings) -> Option<Software> {
    warnings.skip(Software::read(tree, optional(tree, node, key)?))
}

/// The items of a list that can be read.
fn each<T>(
    tree: &Tree,
    list: Option<NodeId>,
    read: fn(&Tree, NodeId, &mut Warnings) -> Result<T>,
    warnings: &mut Warnings,
) -> Option<Vec<T>> {
    let items = warnings.skip(items(tree, list?))?.iter().filter_map(|&item| {
        let item = read(tree, item, warnings);
        warnings.skip(item)
    });
    Some(items.collect())
}
