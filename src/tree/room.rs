//! Asking for memory before it is needed, so that a lack of it is an error and not an abort.

use super::{Body, NodeId, Tree};
use crate::{Error, ErrorKind, Result};

/// What a walk through a tree, or an index of its keys, takes for each node.
const WORK_PER_NODE: usize = 24;
/// What a copy takes for each node while it is made.
const WORK_PER_COPY: usize = 96;
/// The same for the comments at one spot, but for their text.
const WORK_PER_NOTE: usize = 256;

#[cold]
pub(crate) fn no_room<E>(_: E) -> Error {
    ErrorKind::OutOfMemory.because("out of memory for the tree")
}

/// As `try_reserve`, which is a call even when there is room.
#[inline(always)]
pub(super) fn grow<T>(values: &mut Vec<T>, count: usize) -> Result<()> {
    #[cold]
    fn reallocate<T>(values: &mut Vec<T>, count: usize) -> Result<()> {
        values.try_reserve(count).map_err(no_room)
    }
    if values.capacity() - values.len() < count { reallocate(values, count) } else { Ok(()) }
}

/// Checks that `bytes` could be had now, for allocations that have no way to fail.
pub(super) fn probe(bytes: usize) -> Result<()> {
    // A process that lacks so little could not even word the error.
    if bytes < 1 << 16 {
        return Ok(());
    }
    if crate::sys::has_room_for(bytes) { Ok(()) } else { Err(no_room(())) }
}

impl Tree {
    /// Makes room for `nodes` more nodes, whose texts and tags have `bytes` in all.
    #[inline]
    pub(crate) fn reserve(&mut self, nodes: usize, bytes: usize) -> Result<()> {
        grow(&mut self.nodes, nodes)?;
        self.texts.reserve(bytes + nodes)
    }

    /// Makes room for `count` more items or entries in `container`, with keys of `bytes` in all.
    #[inline]
    pub(crate) fn reserve_in(
        &mut self,
        container: NodeId,
        count: usize,
        bytes: usize,
    ) -> Result<()> {
        match self.node(container).body {
            Body::Sequence(run) => self.items.reserve(run.growth(count))?,
            Body::Mapping(run, _) => self.entries.reserve(run.growth(count))?,
            Body::Scalar(..) => {}
        }
        self.reserve(count, bytes)
    }

    /// Makes room for a copy of `node`, which is in `from` or else in this tree.
    pub(crate) fn reserve_copy(&mut self, from: Option<&Tree>, node: NodeId) -> Result<()> {
        let (source, mut count, mut bytes) = (from.unwrap_or(self), 0, 0);
        let (mut notes, mut note_bytes) = (0, 0);
        source.visit(node, |container, node, first| {
            count += 1;
            // A copy within a tree shares its texts.
            if first && from.is_some() {
                let texts = [source.text(node), source.anchor(node)];
                bytes += texts.into_iter().flatten().map(|text| text.len() + 1).sum::<usize>();
            }
            for spot in [(container, node), (node, NodeId::NONE)] {
                if let Some(note) = source.comments.get(&spot) {
                    notes += 1;
                    note_bytes += WORK_PER_NOTE + note.above.len() + note.beside.len();
                }
            }
        });
        self.comments.try_reserve(notes).map_err(no_room)?;
        self.items.reserve(count)?;
        self.entries.reserve(count / 2)?;
        self.reserve(count, bytes)?;
        probe(count * WORK_PER_COPY + note_bytes)
    }

    /// Checks that there is room to walk and search the tree, which are calls that cannot fail.
    pub(crate) fn check_room_to_work(&self) -> Result<()> {
        probe(self.nodes.len() * WORK_PER_NODE)
    }
}
