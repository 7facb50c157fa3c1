//! Comments. Each hangs on an item or a key of a container, so it stays when the value changes and
//! goes when the entry does.

mod gather;

use foldhash::HashMap;

pub(super) use self::gather::Gatherer;
use super::{NodeId, Tree};

/// A container and one of its items or keys. With no child it is the container's end.
pub(super) type Spot = (NodeId, NodeId);

/// The `---` line.
pub(super) const START: Spot = (NodeId::NONE, NodeId(0));
/// The `...` line.
pub(super) const END: Spot = (NodeId::NONE, NodeId::NONE);

/// The comments at one spot, with their `#`.
#[derive(Clone, Debug, Default)]
pub(super) struct Note {
    /// Whole lines before it, each with its line feed.
    pub above: String,
    /// What ends its line.
    pub beside: String,
}

pub(super) type Comments = HashMap<Spot, Note>;

impl Tree {
    /// Moves the comments of the item `old` of a sequence to the item that replaces it.
    pub(crate) fn inherit_comments(&mut self, sequence: NodeId, old: NodeId, new: NodeId) {
        if let Some(note) = self.comments.remove(&(sequence, old)) {
            self.comments.insert((sequence, new), note);
        }
    }
}
