//! Following a path, and saying where and why it leads nowhere.

use super::path::{Step, Steps};
use super::{Kind, Label, NodeId, Tree};
use crate::{Error, ErrorKind, Result};

/// A key is suggested if at most this many edits, or a third of its letters, make it the one asked for.
const MOST_EDITS: usize = 3;

impl Tree {
    /// As [`Tree::lookup`], with an error that names the part that failed and the nearest key.
    pub fn find(&self, from: NodeId, path: &str) -> Result<NodeId> {
        self.lookup(from, path).ok_or_else(|| self.miss(from, path))
    }

    /// The container that holds what is at `path`, and what it is called there.
    pub fn locate<'a>(&self, from: NodeId, path: &'a str) -> Result<(NodeId, Label<'a>)> {
        self.find(from, path)?;
        let (mut node, mut place) = (from, None);
        for step in Steps(path).flatten() {
            let label = match self.kind(node) {
                Kind::Mapping => step.key().map(Label::Key),
                _ => self.position_of(self.items(node), step).map(Label::Index),
            };
            place = label.map(|label| (node, label));
            node = self.follow(node, step).unwrap_or(node);
        }
        place.ok_or_else(|| ErrorKind::InvalidArgument.because("the path names the whole tree"))
    }

    /// Takes a child out of a mapping or a sequence.
    pub fn remove_child(&mut self, container: NodeId, label: Label<'_>) -> Option<NodeId> {
        match label {
            Label::Key(key) => self.remove(container, key),
            Label::Index(index) => self.remove_item(container, index),
        }
    }

    /// Takes what is at `path` out of its container, and returns it.
    pub fn remove_path(&mut self, from: NodeId, path: &str) -> Result<NodeId> {
        let (container, label) = self.locate(from, path)?;
        self.remove_child(container, label).ok_or_else(|| self.miss(from, path))
    }

    /// The path with slashes for the dots in the key at which it fails, if that leads further.
    pub fn with_slashes(&self, from: NodeId, path: &str) -> Option<String> {
        let (mapping, Some(Step::Bare(key)), rest) = self.last_reached(from, path)? else {
            return None;
        };
        let inner = self.get(mapping, key.split_once('.')?.0)?;
        let before = &path[..path.len() - rest.len() - key.len()];
        (self.kind(inner) != Kind::Scalar).then(|| [before, &key.replace('.', "/"), rest].concat())
    }

    /// The node at which the path fails, the step that does unless it is malformed, and the rest.
    fn last_reached<'a>(
        &self,
        from: NodeId,
        path: &'a str,
    ) -> Option<(NodeId, Option<Step<'a>>, &'a str)> {
        let (mut node, mut steps) = (from, Steps(path));
        loop {
            let step = steps.next()?;
            match step.and_then(|step| self.follow(node, step)) {
                Some(child) => node = child,
                None => return Some((node, step, steps.0)),
            }
        }
    }

    #[cold]
    fn miss(&self, from: NodeId, path: &str) -> Error {
        let fail =
            |cause: &str| ErrorKind::NotFound.because(format_args!("nothing at {path:?}: {cause}"));
        let Some((node, Some(step), _)) = self.last_reached(from, path) else {
            return fail("the path is malformed");
        };
        let place =
            self.path_of(node, true).filter(|_| node != self.root).unwrap_or("the root".into());
        fail(&match (self.kind(node), step.key(), step.index()) {
            (Kind::Scalar, ..) => format!("{place} is a single value"),
            (Kind::Sequence, Some(key), None) => {
                format!("{place} is a list, which has no key {key:?}")
            }
            (Kind::Sequence, ..) if self.len(node) == 1 => format!("{place} has 1 item"),
            (Kind::Sequence, ..) => format!("{place} has {} items", self.len(node)),
            (_, None, _) => format!("{place} is a mapping, which has no indices"),
            (_, Some(key), _) => {
                let nearest = || self.nearest_key(node, key).map(String::from);
                let meant = self.with_slashes(from, path).or_else(nearest);
                let hint = meant.map(|meant| format!("; did you mean {meant:?}?"));
                format!("{place} has no key {key:?}{}", hint.unwrap_or_default())
            }
        })
    }

    fn nearest_key(&self, mapping: NodeId, wanted: &str) -> Option<&str> {
        let (most, wanted) = ((wanted.len() / 3).clamp(1, MOST_EDITS), wanted.to_lowercase());
        let keys = self.entries(mapping).iter().filter_map(|entry| self.text(entry.0));
        // The distance costs the product of the lengths, and nobody types a very long key.
        let likely =
            keys.filter(|key| key.len() <= 256 && key.len().abs_diff(wanted.len()) <= most);
        let distances = likely.map(|key| (strsim::osa_distance(&key.to_lowercase(), &wanted), key));
        Some(distances.filter(|found| found.0 <= most).min_by_key(|found| found.0)?.1)
    }
}
