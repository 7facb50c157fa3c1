//! `core/history_entry`: one step in the making of a file.

use super::software::Software;
use super::time::Time;
use super::{Standard, Warnings, insert_scalar, invalid, list, optional, required, text};
use crate::Result;
use crate::tree::{Kind, NodeId, Scalar, Tree};

/// The tag of the node.
pub const TAG: &str = "tag:stsci.edu:asdf/core/history_entry-1.0.0";

/// One step in the history of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HistoryEntry {
    /// What was done.
    pub description: String,
    /// When. It is written as a date in UTC, which is all that the schema allows.
    pub time: Option<Time>,
    /// With what.
    pub software: Vec<Software>,
}

impl HistoryEntry {
    /// Reads a node, whatever its tag.
    pub fn read(tree: &Tree, node: NodeId, warnings: &mut Warnings) -> Result<Self> {
        let description = text(tree, required(tree, node, "description")?)?.into();
        let time = optional(tree, node, "time").map(|time| Time::read(tree, time, warnings));
        let software = optional(tree, node, "software");
        let software = match software {
            Some(list) if tree.kind(list) == Kind::Sequence => tree.items(list),
            _ => software.as_slice(),
        };
        let software =
            software.iter().filter_map(|&item| warnings.skip(Software::read(tree, item))).collect();
        Ok(Self { description, time: time.and_then(|time| warnings.skip(time)), software })
    }

    /// Makes a tagged node.
    pub fn write(&self, tree: &mut Tree) -> Result<NodeId> {
        let node = tree.add_mapping();
        tree.set_tag(node, Some(TAG));
        insert_scalar(tree, node, "description", Scalar::Str(&self.description));
        if let Some(time) = &self.time {
            let time = time.write_timestamp(tree)?;
            tree.insert(node, "time", time);
        }
        let software: Vec<_> = self.software.iter().map(|software| software.write(tree)).collect();
        let software = match software[..] {
            [] => return Ok(node),
            [only] => only,
            _ => list(tree, &software),
        };
        tree.insert(node, "software", software);
        Ok(node)
    }

    /// Appends the entry to the history at the root, which keeps its form and all that it holds.
    pub fn append_to(&self, tree: &mut Tree, standard: Standard) -> Result<()> {
        let (root, entry) = (tree.root(), self.write(tree)?);
        let is_old = standard.tag("extension_metadata").is_none()
            || tree.tag(root).is_some_and(|tag| tag.ends_with("/core/asdf-1.0.0"));
        let mut entries = child(
            tree,
            root,
            "history",
            if is_old { Tree::add_sequence } else { Tree::add_mapping },
        )?;
        if tree.kind(entries) != Kind::Sequence {
            entries = child(tree, entries, "entries", Tree::add_sequence)?;
        }
        super::items(tree, entries)?;
        tree.push(entries, entry);
        Ok(())
    }
}

/// The value of `key`. One that is missing is made, and goes first but for `asdf_library`.
pub(super) fn child(
    tree: &mut Tree,
    mapping: NodeId,
    key: &str,
    make: fn(&mut Tree) -> NodeId,
) -> Result<NodeId> {
    if tree.kind(mapping) != Kind::Mapping {
        return Err(invalid(tree, mapping, format_args!("expected a mapping to hold `{key}`")));
    }
    Ok(optional(tree, mapping, key).unwrap_or_else(|| {
        let (made, position) = (make(tree), tree.get(mapping, "asdf_library").is_some().into());
        tree.insert_at(mapping, position, key, made);
        made
    }))
}
