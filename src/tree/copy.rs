//! Deep copies, within a tree and between trees.

use foldhash::HashMap;

use super::comments::{Note, Spot};
use super::{Body, Kind, NodeId, Tree};

impl Tree {
    /// A detached, deep copy that keeps tags, styles, spellings, inner sharing and cycles.
    pub fn copy(&mut self, node: NodeId) -> NodeId {
        let originals = self.descendants(node);
        let first = self.nodes.len();
        for &original in &originals {
            let original = self.node(original);
            // Texts never change, so a copy shares them.
            let (body, tag, style) = (original.body, original.tag, original.style);
            match body {
                Body::Scalar(..) => self.add_node(body, tag, style),
                Body::Sequence(_) => self.add_container(Kind::Sequence, tag, style),
                Body::Mapping(..) => self.add_container(Kind::Mapping, tag, style),
            };
        }
        let (links, notes) = self.links(node, first);
        self.comments.extend(notes);
        self.link(first, &links)
    }

    /// As [`Tree::copy`], for a node of another tree. Anchors keep their names where those are free.
    pub fn import(&mut self, from: &Tree, node: NodeId) -> NodeId {
        let first = self.nodes.len();
        for original in from.descendants(node) {
            let tag = from.tag(original).map(|tag| self.intern_tag(tag));
            let copy = match from.spelling(original) {
                Some((form, span)) => self.add_text(form, from.texts.get(span), tag),
                None => self.add_container(from.kind(original), tag, from.style(original)),
            };
            if let Some(name) = from.anchor(original) {
                self.anchors.push((copy, self.texts.add(name)));
            }
        }
        let (links, notes) = from.links(node, first);
        self.comments.extend(notes);
        self.link(first, &links)
    }

    /// The references and the comments among the descendants of `top`, once these are numbered from `first`.
    fn links(&self, top: NodeId, first: usize) -> (Vec<Link>, Vec<(Spot, Note)>) {
        let (mut links, mut notes, mut copies) = (Vec::new(), Vec::new(), HashMap::default());
        let mut next = first as u32;
        self.visit(top, |container, node, defines| {
            let child = if defines { NodeId(next) } else { copies[&node] };
            next += u32::from(defines);
            if self.node(node).shared || node == top || self.kind(node) != Kind::Scalar {
                copies.insert(node, child);
            }
            let Some(&holder) = copies.get(&container) else { return };
            links.push(Link { container: holder, child, defines });
            notes.extend(
                self.comments.get(&(container, node)).map(|it| ((holder, child), it.clone())),
            );
        });
        for (&original, &copy) in copies.iter().filter(|_| !self.comments.is_empty()) {
            let note = self.comments.get(&(original, NodeId::NONE));
            notes.extend(note.map(|it| ((copy, NodeId::NONE), it.clone())));
        }
        links.sort_by_key(|link| link.container);
        (links, notes)
    }

    /// Joins the new nodes from `first` on, and returns their top.
    fn link(&mut self, first: usize, links: &[Link]) -> NodeId {
        let (mut children, mut merging) = (Vec::new(), Vec::new());
        for family in links.chunk_by(|one, other| one.container == other.container) {
            let container = family[0].container;
            let width = if self.kind(container) == Kind::Mapping { 2 } else { 1 };
            children.clear();
            for (at, link) in family.iter().enumerate() {
                children.push(link.child);
                if link.defines {
                    self.place(container, at / width, link.child);
                } else {
                    self.share(link.child);
                }
            }
            self.fill(container, &children);
            if self.own_entries(container).iter().any(|entry| self.is_merge_key(entry.0)) {
                merging.push(container);
            }
        }
        merging.into_iter().for_each(|mapping| self.start_merging(mapping));
        NodeId(first as u32)
    }
}

/// One place of a copied node in a copied container.
struct Link {
    container: NodeId,
    child: NodeId,
    /// False for an alias.
    defines: bool,
}
