//! Giving containers other children, while the nodes that stay keep their spelling and comments.

use foldhash::HashSet;

use super::{Entry, Kind, NodeId, Style, Tree};

/// A container, and the items, or the keys and values in turn, that a read of it is to give.
pub(crate) type Filling = (NodeId, Vec<NodeId>);

fn pairs(children: &[NodeId]) -> impl Iterator<Item = Entry> {
    children.chunks_exact(2).map(|pair| (pair[0], pair[1]))
}

impl Tree {
    /// Whether a read of `container` gives just these children.
    pub(crate) fn has_children(&self, container: NodeId, children: &[NodeId]) -> bool {
        match self.kind(container) {
            Kind::Mapping => self.entries(container).iter().copied().eq(pairs(children)),
            _ => self.items(container) == children,
        }
    }

    /// Gives each container its children. A mapping keeps its `<<` unless that would bring in a key
    /// that it is not to have.
    pub(crate) fn graft(&mut self, fillings: &[Filling]) {
        let (mut merging, plain): (Vec<_>, Vec<_>) =
            fillings.iter().partition(|filling| self.is_merging(filling.0));
        plain.into_iter().for_each(|(container, children)| self.refill(*container, children));
        // An anchor stands before its aliases, so sources come first.
        merging.sort_by_key(|filling| filling.0);
        merging.iter().for_each(|(mapping, children)| self.override_merged(*mapping, children));
        // Writing one mapping out in full may change another that draws on it.
        while let wrong @ [_, ..] = &self.misread(&merging)[..] {
            wrong.iter().for_each(|(mapping, children)| self.refill(*mapping, children));
        }
    }

    fn misread<'a>(&self, fillings: &[&'a Filling]) -> Vec<&'a Filling> {
        let is_wrong = |(mapping, children): &&Filling| {
            let values = |entry: Entry| (self.text(entry.0).ok_or(entry.0), entry.1);
            let wanted: HashSet<_> = pairs(children).map(values).collect();
            self.is_merging(*mapping)
                && wanted != self.entries(*mapping).iter().copied().map(values).collect()
        };
        fillings.iter().copied().filter(is_wrong).collect()
    }

    /// Keeps a mapping's `<<`, and writes beside it the entries that this does not bring.
    fn override_merged(&mut self, mapping: NodeId, children: &[NodeId]) {
        if self.has_children(mapping, children) {
            return;
        }
        let (merges, own): (Vec<Entry>, Vec<_>) =
            self.own_entries(mapping).iter().partition(|entry| self.merges(entry));
        let own: HashSet<_> = own.into_iter().map(|entry| entry.0).collect();
        let mut written: Vec<_> = merges.into_iter().flat_map(<[_; 2]>::from).collect();
        self.refill(mapping, &written);
        for (key, value) in pairs(children) {
            if own.contains(&key) {
                written.extend([key, value]);
            } else if self.text(key).and_then(|key| self.get(mapping, key)) != Some(value) {
                written.extend([self.copy(key), value]);
            }
        }
        self.refill(mapping, &written);
    }

    /// Replaces all that is written in a container.
    pub(super) fn refill(&mut self, container: NodeId, children: &[NodeId]) {
        let former: Vec<_> = self.children(container).collect();
        // The brackets of an empty container are no choice of style.
        if former.is_empty() && children.iter().any(|&child| self.kind(child) != Kind::Scalar) {
            self.set_style(container, Style::Auto);
        }
        former.into_iter().for_each(|child| self.release(container, child));
        let is_mapping = self.kind(container) == Kind::Mapping;
        let is_merging = is_mapping && pairs(children).any(|entry| self.merges(&entry));
        if let Some(view) = self.view_mut(container) {
            *view = Default::default();
            view.merged = is_merging.then(Default::default);
        }
        self.fill(container, children);
        for (at, &child) in children.iter().enumerate() {
            self.adopt(container, if is_mapping { at / 2 } else { at }, child);
        }
        self.forget_merges(container);
    }
}
