//! The `<<` key. It stays in its mapping as written, and reads see a cached, merged list.

use std::mem;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::{HashMap, HashSet};

use super::keys::KeyIndex;
use super::room::probe;
use super::{Entry, Form, Kind, MAX_MERGED_ENTRIES, NodeId, Tree};
use crate::{ErrorKind, Result};

/// How many entries are merged between checks for memory, and what each takes meanwhile.
const PROBE_EVERY: usize = 1 << 14;
const BYTES_PER_ENTRY: usize = 64;

/// A mapping's entries as Python has them: merged ones first, each key once.
#[derive(Debug)]
pub(super) struct Merged {
    pub entries: Vec<Entry>,
    pub index: OnceLock<KeyIndex>,
    /// Where each key stands in `entries`; made at the first edit.
    places: HashMap<NodeId, usize>,
    /// The mappings and entries that were looked at to make it.
    cost: usize,
}

impl Tree {
    /// Whether the mapping has a `<<` key.
    #[inline]
    pub(crate) fn is_merging(&self, mapping: NodeId) -> bool {
        self.view(mapping).is_some_and(|view| view.merged.is_some())
    }

    /// The merged list of a mapping that has a `<<` key.
    #[inline]
    pub(super) fn merged(&self, mapping: NodeId) -> Option<&Merged> {
        Some(self.view(mapping)?.merged.as_ref()?.get_or_init(|| self.merge(mapping)))
    }

    /// The entry for `key` in a mapping that merges. A list that an edit has dropped is not made
    /// again for one key, which would make edits and reads in turn quadratic.
    pub(super) fn merged_entry(
        &self,
        mapping: NodeId,
        merged: Option<&Merged>,
        key: &str,
    ) -> Option<Entry> {
        // The string '<<' and the merge key may stand side by side.
        match merged.or_else(|| self.merged((key == "<<").then_some(mapping)?)) {
            Some(merged) => self.search(&merged.entries, Some(&merged.index), key),
            None => self.own_entry(mapping, key).or_else(|| self.inherited_entry(mapping, key)),
        }
    }

    /// The entry for `key` in the strongest of the sources of `mapping`.
    fn inherited_entry(&self, mapping: NodeId, key: &str) -> Option<Entry> {
        self.contributors(mapping, true)[1..].iter().find_map(|&source| self.own_entry(source, key))
    }

    /// Brings the merged lists up to date once `entry` has replaced `old` or been appended.
    pub(super) fn merge_entry(
        &mut self,
        mapping: NodeId,
        key: &str,
        old: Option<Entry>,
        entry: Entry,
    ) {
        let hash = self.hash_key(key);
        let is_simple = !self.node(mapping).merge_source && key != "<<";
        let merged = self.view_mut(mapping).and_then(|view| view.merged.as_mut()?.get_mut());
        let Some(merged) = merged.filter(|_| is_simple) else { return self.forget_merges(mapping) };
        if merged.places.is_empty() {
            merged.places = merged.entries.iter().enumerate().map(|(at, it)| (it.0, at)).collect();
        }
        let place = old.and_then(|old| merged.places.remove(&old.0));
        merged.places.insert(entry.0, place.unwrap_or(merged.entries.len()));
        match place {
            Some(place) => merged.entries[place] = entry,
            None => merged.entries.push(entry),
        }
        if let Some(index) = merged.index.get_mut() {
            old.inspect(|old| index.remove(hash, old.0));
            index.add(hash, entry);
        }
    }

    /// Whether the node is `<<` as an instruction, not as a string.
    #[inline]
    pub(super) fn is_merge_key(&self, key: NodeId) -> bool {
        self.has_text(key, "<<")
            && match self.tag(key) {
                None => matches!(self.spelling(key), Some((Form::Plain, _))),
                Some(tag) => tag == "tag:yaml.org,2002:merge",
            }
    }

    /// Whether the entry brings in others, and is hidden from reads.
    pub(super) fn merges(&self, &(key, value): &Entry) -> bool {
        self.is_merge_key(key) && self.kind(value) != Kind::Scalar
    }

    /// The mappings and lists that a mapping merges, or the mappings of such a list; strongest first.
    fn sources(&self, node: NodeId) -> impl DoubleEndedIterator<Item = NodeId> {
        let find = || {
            let merges = self.own_entries(node).iter().rev().filter(|entry| self.merges(entry));
            merges.map(|entry| entry.1).collect()
        };
        let view = self.view(node).filter(|view| view.merged.is_some());
        let merged = view.map_or(&[][..], |view| view.sources.get_or_init(find));
        let listed = self.items(node).iter().filter(|&&item| self.kind(item) == Kind::Mapping);
        merged.iter().chain(listed).copied()
    }

    /// `mapping` and all that it draws on, once each: strongest first, or else in the order in
    /// which their keys appear.
    fn contributors(&self, mapping: NodeId, strongest_first: bool) -> Vec<NodeId> {
        let (mut order, mut seen) = (Vec::new(), HashSet::default());
        let mut stack = vec![(mapping, false)];
        while let Some((node, expanded)) = stack.pop() {
            if expanded {
                order.push(node);
            } else if seen.insert(node) {
                let sources = self.sources(node).map(|source| (source, false));
                if strongest_first {
                    order.push(node);
                    stack.extend(sources.rev());
                } else {
                    stack.push((node, true));
                    stack.extend(sources);
                }
            }
        }
        order
    }

    #[cold]
    fn merge(&self, mapping: NodeId) -> Box<Merged> {
        let ordinary = |node| self.own_entries(node).iter().filter(|entry| !self.merges(entry));
        // Keys that are containers have no text, and equal only themselves.
        let identity = |key| self.text(key).ok_or(key);
        self.any_merged.store(true, Relaxed);
        let mut cost = 0;
        let mut winners = HashMap::default();
        for node in self.contributors(mapping, true) {
            // A long key takes as long to hash as several short ones.
            let weight = |entry: &Entry| 1 + self.text(entry.0).map_or(0, str::len) / 256;
            cost +=
                self.items(node).len() + self.own_entries(node).iter().map(weight).sum::<usize>();
            for entry in ordinary(node).rev() {
                winners.entry(identity(entry.0)).or_insert(*entry);
            }
        }
        let mut entries = Vec::with_capacity(winners.len());
        let in_order = self.contributors(mapping, false).into_iter().flat_map(ordinary);
        entries.extend(in_order.filter_map(|entry| winners.remove(&identity(entry.0))));
        Box::new(Merged { entries, index: OnceLock::new(), places: HashMap::default(), cost })
    }

    /// Starts to merge for a mapping that has a `<<` key, once its sources are complete.
    pub(super) fn start_merging(&mut self, mapping: NodeId) {
        self.ensure_view(mapping);
        if let Some(view) = self.view_mut(mapping) {
            view.merged = Some(OnceLock::new());
        }
        self.merging.push(mapping);
        let mut sources: Vec<_> = self.sources(mapping).collect();
        while let Some(source) = sources.pop() {
            // A list that many mappings merge is gone through once.
            if !mem::replace(&mut self.node_mut(source).merge_source, true) {
                sources.extend(self.items(source));
            }
        }
    }

    /// Merges every mapping now, unless that goes over the limit.
    pub(super) fn merge_all(&self) -> Result<()> {
        let (mut cost, mut probed) = (0, 0);
        for &mapping in &self.merging {
            if cost >= probed {
                // No one list is longer than the tree.
                probe((self.nodes.len() + PROBE_EVERY.min(cost)) * BYTES_PER_ENTRY)?;
                probed = cost + PROBE_EVERY;
            }
            cost += self.merged(mapping).map_or(0, |merged| merged.cost);
            if cost > MAX_MERGED_ENTRIES {
                return Err(ErrorKind::OverLimit.because(format_args!(
                    "merge keys bring in more than {MAX_MERGED_ENTRIES} entries, the last at {}",
                    self.path_of(mapping, true).unwrap_or_default().escape_debug()
                )));
            }
        }
        Ok(())
    }

    /// Drops the merged lists that an edit of `container` has made stale.
    #[inline]
    pub(super) fn forget_merges(&mut self, container: NodeId) {
        if self.node(container).merge_source {
            if mem::take(self.any_merged.get_mut()) {
                (0..self.merging.len()).for_each(|at| self.forget_merged(self.merging[at]));
            }
        } else {
            self.forget_merged(container);
        }
    }

    fn forget_merged(&mut self, mapping: NodeId) {
        if let Some(merged) = self.view_mut(mapping).and_then(|view| view.merged.as_mut()) {
            merged.take();
        }
    }

    /// If `key` would show through from a source, makes all merged entries the mapping's own.
    pub(super) fn stop_inheriting(&mut self, mapping: NodeId, key: &str) {
        if !self.is_merging(mapping) || self.inherited_entry(mapping, key).is_none() {
            return;
        }
        let children: Vec<_> =
            self.entries(mapping).iter().flat_map(|&(key, value)| [key, value]).collect();
        self.refill(mapping, &children);
    }
}
