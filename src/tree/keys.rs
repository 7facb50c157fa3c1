//! Finding a mapping's entry by the text of its key.

use std::hash::BuildHasher;
use std::num::NonZeroU32;
use std::sync::OnceLock;

use hashbrown::HashTable;

use super::merge::Merged;
use super::{Body, Entry, NodeId, Tree};

/// Mappings with more entries than this are hashed.
pub(super) const NARROW: usize = 12;

/// What is worked out from a wide or merging mapping when it is first needed.
#[derive(Debug, Default)]
pub(super) struct View {
    pub index: OnceLock<KeyIndex>,
    /// Present if the mapping has a `<<` key.
    pub merged: Option<OnceLock<Box<Merged>>>,
    /// The values of its `<<` keys, strongest first.
    pub sources: OnceLock<Vec<NodeId>>,
}

/// The last entry with each key text, and that text's hash.
#[derive(Debug, Default)]
pub(super) struct KeyIndex(HashTable<(u32, Entry)>);

/// The table takes bits from both ends of a 64-bit hash.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

impl KeyIndex {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is memory for one more entry.
    pub fn has_room(&mut self) -> bool {
        self.0.try_reserve(1, |slot| widen(slot.0)).is_ok()
    }

    pub fn add(&mut self, hash: u32, entry: Entry) {
        self.0.insert_unique(widen(hash), (hash, entry), |slot| widen(slot.0));
    }

    pub fn remove(&mut self, hash: u32, key: NodeId) {
        if let Ok(slot) = self.0.find_entry(widen(hash), |(_, entry)| entry.0 == key) {
            slot.remove();
        }
    }
}

impl Tree {
    /// The value of the key with this text, merged ones too. Of repeated keys the last wins.
    #[inline]
    pub fn get(&self, mapping: NodeId, key: &str) -> Option<NodeId> {
        self.entry(mapping, key).map(|(_, value)| value)
    }

    /// The entry that reads see for `key`.
    #[inline(always)]
    pub(super) fn entry(&self, mapping: NodeId, key: &str) -> Option<Entry> {
        match self.view(mapping).and_then(|view| view.merged.as_ref()) {
            Some(merged) => self.merged_entry(mapping, merged.get().map(Box::as_ref), key),
            None => self.own_entry(mapping, key),
        }
    }

    /// The entry that the mapping itself has for `key`.
    #[inline(always)]
    pub(super) fn own_entry(&self, mapping: NodeId, key: &str) -> Option<Entry> {
        self.search(self.own_entries(mapping), self.view(mapping).map(|view| &view.index), key)
    }

    #[inline(always)]
    pub(super) fn search(
        &self,
        entries: &[Entry],
        index: Option<&OnceLock<KeyIndex>>,
        key: &str,
    ) -> Option<Entry> {
        let index = index.filter(|_| entries.len() > NARROW);
        match index.and_then(|index| index.get().or_else(|| self.build_index(index, entries))) {
            Some(index) => self.probe(index, self.hash_key(key), key),
            None => entries.iter().rfind(|entry| self.has_text(entry.0, key)).copied(),
        }
    }

    #[inline]
    fn probe(&self, index: &KeyIndex, hash: u32, key: &str) -> Option<Entry> {
        let same = |slot: &(u32, Entry)| slot.0 == hash && self.has_text(slot.1.0, key);
        index.0.find(widen(hash), same).map(|slot| slot.1)
    }

    /// Fills `slot`, if there is memory for it.
    #[cold]
    fn build_index<'a>(
        &self,
        slot: &'a OnceLock<KeyIndex>,
        entries: &[Entry],
    ) -> Option<&'a KeyIndex> {
        let mut index = KeyIndex::default();
        index.0.try_reserve(entries.len(), |slot| widen(slot.0)).ok()?;
        Some(slot.get_or_init(|| self.index_of(index, entries)))
    }

    fn index_of(&self, mut index: KeyIndex, entries: &[Entry]) -> KeyIndex {
        for &entry in entries.iter().rev() {
            let Some(key) = self.text(entry.0) else { continue };
            let hash = self.hash_key(key);
            if self.probe(&index, hash, key).is_none() {
                index.add(hash, entry);
            }
        }
        index
    }

    #[inline]
    pub(super) fn hash_key(&self, key: &str) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    #[inline(always)]
    pub(super) fn has_text(&self, node: NodeId, text: &str) -> bool {
        self.spelling(node).is_some_and(|(_, span)| self.texts.equals(span, text))
    }

    #[inline]
    fn view_slot(&self, mapping: NodeId) -> Option<usize> {
        match self.node(mapping).body {
            Body::Mapping(_, Some(view)) => Some(view.get() as usize - 1),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn view(&self, mapping: NodeId) -> Option<&View> {
        Some(&self.views[self.view_slot(mapping)?])
    }

    pub(super) fn view_mut(&mut self, mapping: NodeId) -> Option<&mut View> {
        self.view_slot(mapping).map(|slot| &mut self.views[slot])
    }

    /// Gives a mapping a view, unless it has one.
    pub(super) fn ensure_view(&mut self, mapping: NodeId) {
        if let Body::Mapping(_, view @ None) = &mut self.nodes[mapping.index()].body {
            self.views.push(View::default());
            *view = NonZeroU32::new(self.views.len() as u32);
        }
    }
}
