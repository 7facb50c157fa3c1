//! Which container a node belongs to, and where in it the node stands.

use std::iter;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use super::{Kind, NodeId, Tree};

impl Tree {
    /// The container that defines the node; `None` for the root and for detached nodes.
    ///
    /// A node whose definition was removed belongs to the first container that still has it.
    #[inline]
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        let home =
            self.homes.as_ref().filter(|_| self.node(node).shared).and_then(|homes| {
                homes.get_or_init(|| self.find_homes()).get(node.index()).copied()
            });
        let parent = home.filter(|&home| home != NodeId::NONE).unwrap_or(self.node(node).parent);
        (parent != NodeId::NONE && node != self.root).then_some(parent)
    }

    #[cold]
    fn find_homes(&self) -> Vec<NodeId> {
        let mut homes = vec![NodeId::NONE; self.nodes.len()];
        self.visit(self.root, |container, node, first| {
            if first {
                homes[node.index()] = container;
            }
        });
        homes
    }

    /// The position of `child` in `list`, searched outwards from where it was last seen.
    pub(super) fn position_in<T>(
        &self,
        list: &[T],
        child: NodeId,
        holds: impl Fn(&T) -> bool,
    ) -> Option<usize> {
        let hint = &self.node(child).position;
        let last = (hint.load(Relaxed) as usize).min(list.len().checked_sub(1)?);
        // The start is tried too, for lists that are emptied from the front.
        let near =
            (0..list.len()).flat_map(|step| [last.wrapping_sub(step), last + step + 1, step]);
        let found = near.into_iter().find(|&at| list.get(at).is_some_and(&holds))?;
        if found != last {
            hint.store(found as u32, Relaxed);
        }
        Some(found)
    }

    /// Records that `container` now holds `child`.
    pub(super) fn adopt(&mut self, container: NodeId, position: usize, child: NodeId) {
        let has_children = self.children(child).next().is_some();
        let above = |&node: &NodeId| Some(self.node(node).parent).filter(|&up| up != NodeId::NONE);
        let closes_cycle = child == container
            || has_children && iter::successors(Some(container), above).any(|node| node == child);
        if self.node(child).parent != NodeId::NONE || child == self.root || closes_cycle {
            self.share(child);
        } else {
            self.place(container, position, child);
        }
        if self.node(child).shared || self.homes.is_some() && has_children {
            self.homes = Some(OnceLock::new());
        }
        // What joins a list of merge sources is one itself.
        if self.node(container).merge_source && self.kind(container) == Kind::Sequence {
            self.node_mut(child).merge_source = true;
        }
    }

    #[inline]
    pub(super) fn place(&mut self, container: NodeId, position: usize, child: NodeId) {
        let node = self.node_mut(child);
        node.parent = container;
        *node.position.get_mut() = position as u32;
    }

    /// Whether the node may stand in more than one place.
    pub(crate) fn is_shared(&self, node: NodeId) -> bool {
        self.node(node).shared
    }

    pub(super) fn share(&mut self, node: NodeId) {
        self.node_mut(node).shared = true;
        self.sharing = true;
    }

    /// Records that `container` has let go of `child`.
    pub(super) fn release(&mut self, container: NodeId, child: NodeId) {
        if self.node(child).parent == container {
            self.node_mut(child).parent = NodeId::NONE;
        }
        if self.sharing && (self.node(child).shared || self.children(child).next().is_some()) {
            self.homes = Some(OnceLock::new());
        }
    }

    /// Makes `node` the top of the tree.
    pub fn set_root(&mut self, node: NodeId) {
        if self.node(node).parent != NodeId::NONE {
            self.share(node);
            self.node_mut(node).parent = NodeId::NONE;
        }
        self.release(NodeId::NONE, self.root);
        self.release(NodeId::NONE, node);
        self.root = node;
    }
}
