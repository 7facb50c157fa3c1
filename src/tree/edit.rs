//! Making nodes and changing containers. An edit of the wrong kind of node does nothing.

use std::sync::atomic::AtomicU32;

use super::keys::{KeyIndex, NARROW};
use super::pool::Run;
use super::{Body, Entry, Form, Kind, Node, NodeId, Scalar, Style, TagId, Tree};

impl Tree {
    #[inline]
    pub(super) fn add_node(&mut self, body: Body, tag: Option<TagId>, style: Style) -> NodeId {
        let id = u32::try_from(self.nodes.len()).expect("a tree has fewer than 2^32 nodes");
        self.nodes.push(Node {
            body,
            parent: NodeId::NONE,
            position: AtomicU32::new(0),
            tag,
            style,
            shared: false,
            merge_source: false,
        });
        NodeId(id)
    }

    #[inline]
    pub(super) fn add_text(&mut self, form: Form, text: &str, tag: Option<TagId>) -> NodeId {
        let span = self.texts.add(text);
        self.add_node(Body::Scalar(form, span), tag, Style::Auto)
    }

    #[inline]
    pub(super) fn add_container(&mut self, kind: Kind, tag: Option<TagId>, style: Style) -> NodeId {
        let body = match kind {
            Kind::Sequence => Body::Sequence(Run::default()),
            _ => Body::Mapping(Run::default(), None),
        };
        self.add_node(body, tag, style)
    }

    /// A detached scalar. A string is written in quotes if any reader might retype it.
    pub fn add_scalar(&mut self, value: Scalar<'_>) -> NodeId {
        let form = match value {
            Scalar::Str(_) => Form::String,
            Scalar::Float32(_) => Form::Float32,
            _ => Form::Plain,
        };
        value.with_text(|text| self.add_text(form, text, None))
    }

    /// A detached scalar without quotes, whose spelling decides its type.
    pub fn add_plain(&mut self, text: &str) -> NodeId {
        self.add_text(Form::Plain, text, None)
    }

    /// A detached, empty sequence.
    pub fn add_sequence(&mut self) -> NodeId {
        self.add_container(Kind::Sequence, None, Style::Auto)
    }

    /// A detached, empty mapping.
    pub fn add_mapping(&mut self) -> NodeId {
        self.add_container(Kind::Mapping, None, Style::Auto)
    }

    /// Sets or removes a node's tag, given in full. An empty tag is none.
    pub fn set_tag(&mut self, node: NodeId, tag: Option<&str>) {
        self.node_mut(node).tag = tag.filter(|tag| !tag.is_empty()).map(|tag| self.intern_tag(tag));
    }

    /// Chooses how a container is written.
    pub fn set_style(&mut self, node: NodeId, style: Style) {
        if self.kind(node) != Kind::Scalar {
            self.node_mut(node).style = style;
        }
    }

    /// Makes an empty mapping of a sequence. It keeps its tag, and its aliases follow.
    pub(crate) fn turn_into_mapping(&mut self, sequence: NodeId) {
        self.items(sequence).to_vec().into_iter().for_each(|item| self.release(sequence, item));
        let node = self.node_mut(sequence);
        (node.body, node.style) = (Body::Mapping(Run::default(), None), Style::Auto);
    }

    /// Gives a container all its items, or keys and values in turn. Sets no parents.
    #[inline]
    pub(super) fn fill(&mut self, container: NodeId, children: &[NodeId]) {
        match &mut self.nodes[container.index()].body {
            Body::Sequence(run) => *run = self.items.add(children.iter().copied()),
            Body::Mapping(run, _) => {
                *run = self.entries.add(children.chunks_exact(2).map(|pair| (pair[0], pair[1])));
                if children.len() > 2 * NARROW {
                    self.ensure_view(container);
                }
            }
            Body::Scalar(..) => {}
        }
    }

    /// Appends to a sequence.
    pub fn push(&mut self, sequence: NodeId, item: NodeId) {
        let position = self.items(sequence).len();
        let Body::Sequence(run) = &mut self.nodes[sequence.index()].body else { return };
        self.items.insert(run, position, item);
        self.adopt(sequence, position, item);
        self.forget_merges(sequence);
    }

    /// Replaces an item that the sequence has, and returns it.
    pub(super) fn replace_item(
        &mut self,
        sequence: NodeId,
        index: usize,
        item: NodeId,
    ) -> Option<NodeId> {
        let Body::Sequence(run) = self.node(sequence).body else { return None };
        let old = std::mem::replace(&mut self.items.get_mut(run)[index], item);
        self.inherit_comments(sequence, old, item);
        self.release(sequence, old);
        self.adopt(sequence, index, item);
        self.forget_merges(sequence);
        Some(old)
    }

    /// Takes an item out of a sequence.
    pub fn remove_item(&mut self, sequence: NodeId, index: usize) -> Option<NodeId> {
        let item = *self.items(sequence).get(index)?;
        if let Body::Sequence(run) = &mut self.nodes[sequence.index()].body {
            self.items.remove(run, index);
        }
        self.release(sequence, item);
        self.forget_merges(sequence);
        Some(item)
    }

    /// Replaces the value of `key` in place, or appends an entry whose key is a string.
    pub fn insert(&mut self, mapping: NodeId, key: &str, value: NodeId) {
        self.insert_at(mapping, usize::MAX, key, value);
    }

    /// As [`Tree::insert`], and returns the value that the key had.
    pub(crate) fn replace(&mut self, mapping: NodeId, key: &str, value: NodeId) -> Option<NodeId> {
        self.put(mapping, usize::MAX, key, Form::String, value)
    }

    /// As [`Tree::insert`], but a new entry goes at `position` among those written in the mapping.
    pub fn insert_at(&mut self, mapping: NodeId, position: usize, key: &str, value: NodeId) {
        self.put(mapping, position, key, Form::String, value);
    }

    /// Appends an entry whose key is a detached scalar of any type. It replaces no other.
    pub fn push_entry(&mut self, mapping: NodeId, key: NodeId, value: NodeId) {
        let position = self.own_entries(mapping).len();
        let Body::Mapping(run, _) = &mut self.nodes[mapping.index()].body else { return };
        self.entries.insert(run, position, (key, value));
        if position >= NARROW {
            self.ensure_view(mapping);
        }
        self.view_mut(mapping).map(|view| (view.index.take(), view.sources.take()));
        self.adopt(mapping, position, key);
        self.adopt(mapping, position, value);
        self.forget_merges(mapping);
    }

    /// Moves every entry of the detached mapping `from` into `mapping`; keys keep their types.
    pub fn update(&mut self, mapping: NodeId, from: NodeId) {
        for (key, value) in self.entries(from).to_vec() {
            if let Body::Scalar(form, _) = self.node(key).body {
                let key = self.text(key).unwrap_or_default().to_owned();
                self.release(from, value);
                self.put(mapping, usize::MAX, &key, form, value);
            }
        }
    }

    /// Sets `key`, spelling it in `form` if it is new, and returns the value that it had.
    pub(super) fn put(
        &mut self,
        mapping: NodeId,
        position: usize,
        key: &str,
        form: Form,
        value: NodeId,
    ) -> Option<NodeId> {
        let Body::Mapping(run, _) = self.node(mapping).body else { return None };
        let is_merging = self.is_merging(mapping);
        let mut replaced = is_merging.then(|| self.entry(mapping, key)).flatten();
        let own = self.locate_entry(mapping, key);
        let is_own = own.is_some();
        let (position, key_node) = match own {
            Some((position, (key_node, old))) => {
                self.entries.get_mut(run)[position].1 = value;
                self.update_index(mapping, key, |index, hash| index.remove(hash, key_node));
                self.release(mapping, old);
                replaced = Some((key_node, old));
                (position, key_node)
            }
            None => self.add_entry(mapping, position, key, form, value),
        };
        self.update_index(mapping, key, |index, hash| index.add(hash, (key_node, value)));
        self.adopt(mapping, position, value);
        if is_merging && (is_own || position + 1 == self.own_entries(mapping).len()) {
            self.merge_entry(mapping, key, replaced, (key_node, value));
        } else {
            self.forget_merges(mapping);
        }
        replaced.map(|entry| entry.1)
    }

    fn add_entry(
        &mut self,
        mapping: NodeId,
        position: usize,
        key: &str,
        form: Form,
        value: NodeId,
    ) -> (usize, NodeId) {
        let len = self.own_entries(mapping).len();
        let position = position.min(len);
        let key_node = match self.inherited_key(mapping, key) {
            // To override the merged key `1` it takes an integer, not the string '1'.
            Some(inherited) => self.copy(inherited),
            None => self.add_text(form, key, None),
        };
        if let Body::Mapping(run, _) = &mut self.nodes[mapping.index()].body {
            self.entries.insert(run, position, (key_node, value));
        }
        self.place(mapping, position, key_node);
        if len >= NARROW {
            self.ensure_view(mapping);
        }
        (position, key_node)
    }

    /// The merged key with this text, if it might be something else than a string.
    fn inherited_key(&self, mapping: NodeId, key: &str) -> Option<NodeId> {
        self.view(mapping)?.merged.as_ref().filter(|_| super::quote::might_be_retyped(key))?;
        self.entry(mapping, key).map(|entry| entry.0)
    }

    /// The position of the mapping's own, ordinary entry for `key`, and that entry.
    fn locate_entry(&self, mapping: NodeId, key: &str) -> Option<(usize, Entry)> {
        let entry = self.own_entry(mapping, key).filter(|entry| !self.merges(entry))?;
        let entries = self.own_entries(mapping);
        let position = if self.node(entry.0).shared {
            entries.iter().rposition(|other| *other == entry)
        } else {
            self.position_in(entries, entry.0, |other| *other == entry)
        };
        Some((position?, entry))
    }

    /// Keeps a mapping's index, if it has been built, in step with an edit of `key`.
    fn update_index(
        &mut self,
        mapping: NodeId,
        key: &str,
        update: impl FnOnce(&mut KeyIndex, u32),
    ) {
        let hash = self.hash_key(key);
        let Some(view) = self.view_mut(mapping) else { return };
        // The string '<<' and the merge key may stand side by side.
        if key == "<<" || view.index.get_mut().is_some_and(|index| !index.has_room()) {
            view.index.take();
            view.sources.take();
        } else if let Some(index) = view.index.get_mut() {
            update(index, hash);
        }
    }

    /// Takes `key` out of a mapping and returns its value. A merged key goes from this mapping alone.
    pub fn remove(&mut self, mapping: NodeId, key: &str) -> Option<NodeId> {
        let value = self.get(mapping, key)?;
        self.stop_inheriting(mapping, key);
        while let Some((position, (key_node, old))) = self.locate_entry(mapping, key) {
            let len = self.own_entries(mapping).len();
            if let Body::Mapping(run, _) = &mut self.nodes[mapping.index()].body {
                self.entries.remove(run, position);
            }
            // An index shorter than its mapping may hide an earlier entry with the same key.
            if let Some(view) = self.view_mut(mapping)
                && view.index.get().is_some_and(|index| index.len() != len)
            {
                view.index.take();
            }
            self.update_index(mapping, key, |index, hash| index.remove(hash, key_node));
            self.release(mapping, key_node);
            self.release(mapping, old);
        }
        self.forget_merges(mapping);
        Some(value)
    }
}
