//! Building a file out of the nodes of others, which stay as they are.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;

use super::File;
use crate::block::Block;
use crate::schema::TAG_PREFIX;
use crate::schema::ndarray::source;
use crate::storage::Bytes;
use crate::tree::{NodeId, Scalar, YAML_PREFIX};
use crate::{ErrorKind, Result};

impl File {
    /// The same source opened again, without the changes made here. Its nodes have the same numbers.
    pub fn reopen(&self) -> Self {
        let (limits, options) = (self.limits.clone(), self.options.clone());
        // Bytes that were lent stay lent to this file alone.
        Self {
            source: self.source.clone(),
            basis: self.basis.clone(),
            externals: self.externals.unopened(),
            limits,
            options,
            ..Self::default()
        }
    }

    /// Takes over, under the same numbers, the blocks of `other` that no array names, if an
    /// extension's value under `node` may name one. Only that extension could renumber them.
    pub(super) fn adopt_numbered_blocks(&mut self, other: &Self, node: NodeId) -> Result<()> {
        let tree = other.tree()?;
        let is_extension = |&node: &NodeId| {
            let is_known = |tag: &str| tag.starts_with(TAG_PREFIX) || tag.starts_with(YAML_PREFIX);
            tree.tag(node).is_some_and(|tag| !is_known(tag))
        };
        let nodes = tree.descendants(node);
        if !nodes.iter().any(is_extension) {
            return Ok(());
        }
        let mut unnamed: Vec<_> =
            other.blocks()?.map(|it| Some(it).filter(|it| it.block.data_size() > 0)).collect();
        tree.nodes().filter_map(|node| other.block_number(node)).for_each(|n| unnamed[n] = None);
        let may_name_one = |&node: &NodeId| match tree.scalar(node) {
            Some(Scalar::Int(number)) => unnamed.get(number as usize).is_some_and(Option::is_some),
            _ => false,
        };
        if !nodes.iter().any(may_name_one) {
            return Ok(());
        }
        for (number, outgoing) in unnamed.into_iter().enumerate() {
            let Some(outgoing) = outgoing else { continue };
            if self.number_of(&outgoing.block)? == Some(number) {
                continue;
            }
            if number < self.blocks()?.len() {
                return Err(ErrorKind::InvalidArgument.because(format_args!(
                    "{} may name block {number} of its file by number, which is taken here",
                    tree.path_of(node, true).unwrap_or_default()
                )));
            }
            while self.blocks()?.len() < number {
                self.append_block(Arc::new(Block::new(Bytes::new())).into())?;
            }
            self.adopt(&outgoing.block, outgoing.recode)?;
        }
        Ok(())
    }
}

/// The copies that one file has of the nodes of another.
pub(crate) struct Borrowing<'a> {
    from: &'a File,
    copies: HashMap<NodeId, NodeId>,
    tops: Vec<NodeId>,
}

impl<'a> Borrowing<'a> {
    pub fn new(from: &'a File) -> Self {
        Self { from, copies: HashMap::default(), tops: Vec::new() }
    }

    /// The copy of `node` in `file`. It is made, with all that is under it, unless it came with
    /// an earlier one.
    pub fn copy(&mut self, file: &mut File, node: NodeId) -> Result<NodeId> {
        if let Some(&copy) = self.copies.get(&node) {
            return Ok(copy);
        }
        let top = file.import(self.from, node)?;
        let (from, tree) = (self.from.tree()?, file.tree()?);
        // An import makes its nodes in this order.
        let copies = (top.index()..).map_while(|index| tree.node_at(index));
        for (original, copy) in from.descendants(node).into_iter().zip(copies) {
            if let Entry::Vacant(place) = self.copies.entry(original) {
                place.insert(copy);
            }
            if source(from, original).is_some() {
                self.copies.extend(from.get(original, "source").zip(tree.get(copy, "source")));
            }
        }
        self.tops.push(top);
        Ok(top)
    }

    /// Reserves the block numbers that `node` may rely on. Call it before adding any array.
    pub fn reserve(&self, file: &mut File, node: NodeId) -> Result<()> {
        file.adopt_numbered_blocks(self.from, node)
    }

    /// Has the history of `file`, which may have been replaced meanwhile, name the extensions.
    pub fn settle(&self, file: &mut File) -> Result<()> {
        self.tops.iter().try_for_each(|&top| file.settle_subtree(self.from, top))
    }
}
