//! A second file with the same content, but for some arrays.

use foldhash::HashMap;

use super::repack::{set_storage, storage_of};
use super::{File, Placement};
use crate::Result;
use crate::ndarray::Array;
use crate::schema::insert_scalar;
use crate::schema::ndarray::{STORAGE_KEYS, Source, source};
use crate::tree::{NodeId, Scalar};

impl File {
    /// A copy in which the arrays at some nodes have other elements, and the node that stands there
    /// for each node of this file. Other blocks are shared, and only the new elements are read.
    pub(crate) fn copy_with(
        &self,
        replaced: &HashMap<NodeId, Array>,
    ) -> Result<(Self, HashMap<NodeId, NodeId>)> {
        let (mut copy, from) = (Self::from_bytes(self.head(None)?), self.tree()?);
        // Checking a part takes a pass over its whole block, so the parts get no checksum instead.
        copy.options.ignore_checksums = true;
        copy.adopt_numbered_blocks(self, from.root())?;
        let tree = copy.tree_mut()?;
        tree.reserve_copy(Some(from), from.root())?;
        let root = tree.import(from, from.root());
        tree.set_root(root);
        let nodes: Vec<_> =
            from.descendants(from.root()).into_iter().zip(tree.descendants(root)).collect();
        for &(original, node) in &nodes {
            match (replaced.get(&original), source(from, original)) {
                (Some(array), _) => copy.store_at(node, array)?,
                (None, Some(Source::External(_))) => {
                    copy.store_at(node, &self.array_at(original)?)?
                }
                (None, Some(Source::Internal(number))) => {
                    let outgoing = self.block(self.resolve(original, number)?)?;
                    let number = copy.adopt(&outgoing.block, outgoing.recode)?;
                    insert_scalar(copy.tree_mut()?, node, "source", Scalar::Int(number as i128));
                }
                (None, None) => {}
            }
        }
        // What is stored whole is checked as in any other write.
        copy.options.ignore_checksums = false;
        Ok((copy, nodes.into_iter().collect()))
    }

    /// Makes `node` describe `array`. Its tag, its aliases and its other keys stay.
    fn store_at(&mut self, node: NodeId, array: &Array) -> Result<()> {
        let fresh = self.add_array(array, Placement::Block)?;
        let tree = self.tree_mut()?;
        let storage = storage_of(tree, fresh);
        STORAGE_KEYS.iter().for_each(|key| _ = tree.remove(fresh, key));
        set_storage(tree, node, &storage);
        Ok(())
    }
}
