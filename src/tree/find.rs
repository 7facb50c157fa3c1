//! Going through a tree without recursion, in spite of cycles and shared nodes.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::{Kind, NodeId, Tree};

impl Tree {
    /// `from` and all that is written under it, keys and merge sources too, once each and in
    /// document order.
    pub fn descendants(&self, from: NodeId) -> Vec<NodeId> {
        let mut nodes = Vec::new();
        self.visit(from, |_, node, first| nodes.extend(first.then_some(node)));
        nodes
    }

    /// Calls `each(container, node, is_first_occurrence)` wherever a node or its alias is written.
    pub(super) fn visit(&self, from: NodeId, mut each: impl FnMut(NodeId, NodeId, bool)) {
        let mut seen = HashSet::default();
        each(NodeId::NONE, from, true);
        let (mut outer, mut container, mut at) = (Vec::new(), from, 0);
        loop {
            let Some(node) = self.child(container, at) else {
                let Some(next) = outer.pop() else { return };
                (container, at) = next;
                continue;
            };
            at += 1;
            let first = node != from && (!self.node(node).shared || seen.insert(node));
            each(container, node, first);
            if first && self.kind(node) != Kind::Scalar {
                outer.push((container, at));
                (container, at) = (node, 0);
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Frame {
    container: NodeId,
    depth: u64,
    next_child: usize,
}

/// A search through the values under a node. It holds no borrow, so the tree may change between steps.
#[derive(Debug)]
pub struct Walk {
    root: Option<NodeId>,
    depth_first: bool,
    max_depth: Option<u64>,
    /// The container that was returned last, to be entered at the next step.
    pending: Option<Frame>,
    frames: VecDeque<Frame>,
    /// The least depth at which each container was entered.
    entered: HashMap<NodeId, u64>,
}

impl Walk {
    /// The root has depth 0. A container deeper than `max_depth` is skipped whole, while the scalars
    /// of every entered container are returned.
    pub fn new(root: NodeId, depth_first: bool, max_depth: Option<u64>) -> Walk {
        let (frames, entered) = Default::default();
        Walk { root: Some(root), depth_first, max_depth, pending: None, frames, entered }
    }

    /// The next node, the root first. A shared container is returned at each place, and entered once.
    pub fn next(&mut self, tree: &Tree) -> Option<NodeId> {
        if let Some(root) = self.root.take() {
            self.pending = Some(Frame { container: root, depth: 0, next_child: 0 });
            return Some(root);
        }
        if let Some(frame) = self.pending.take() {
            self.enter(frame);
        }
        loop {
            let current = if self.depth_first { self.frames.len().checked_sub(1)? } else { 0 };
            let frame = self.frames.get_mut(current)?;
            let item = tree.items(frame.container).get(frame.next_child);
            let value =
                || tree.entries(frame.container).get(frame.next_child).map(|entry| &entry.1);
            let Some(&child) = item.or_else(value) else {
                self.frames.remove(current);
                continue;
            };
            frame.next_child += 1;
            if tree.kind(child) == Kind::Scalar {
                return Some(child);
            }
            let depth = frame.depth + 1;
            if self.max_depth.is_none_or(|max| depth <= max) {
                self.pending = Some(Frame { container: child, depth, next_child: 0 });
                return Some(child);
            }
        }
    }

    fn enter(&mut self, frame: Frame) {
        // Under a limit, a shallower way in reaches nodes that the first one could not.
        let depth = if self.max_depth.is_some() { frame.depth } else { 0 };
        let least = self.entered.entry(frame.container).or_insert(u64::MAX);
        if depth < *least {
            *least = depth;
            self.frames.push_back(frame);
        }
    }

    /// Does not enter the node that was just returned.
    pub fn skip_children(&mut self) {
        self.pending = None;
    }
}
