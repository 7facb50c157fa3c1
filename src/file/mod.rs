//! An ASDF file: its tree, its blocks, and the arrays that join them.

mod arrays;
mod basis;
mod blocks;
mod copy;
mod explode;
mod external;
mod graft;
mod integer;
mod output;
mod pieces;
mod plan;
mod repack;
mod replaced;
mod save;
mod standard;
mod stream;
#[cfg(test)]
mod tests;
mod turns;
mod write;

use std::path::Path;

pub use arrays::Placement;
pub(crate) use graft::Borrowing;
pub(crate) use output::{Output, Room};
pub use pieces::PieceWriter;
pub use repack::{Arrays, MAX_INLINED_VALUES, Repack};
pub use save::Replacement;
pub use stream::Appender;
pub use turns::Turn;
pub(crate) use turns::expect_no_appender;
pub use write::{EmptyTree, WriteOptions};

use crate::block::{DecodeLimits, Directory};
use crate::framing::{Framing, line_number};
use crate::storage::Bytes;
pub use crate::storage::Source;
use crate::sys::Lazy;
use crate::tree::{Kind, NodeId, Scalar, Tree};
use crate::{ErrorKind, Result};

/// A file in use. Each part is parsed when it is first needed.
///
/// Any number of threads may read one file. Changes stay in memory until [`File::save`].
#[derive(Debug, Default)]
pub struct File {
    source: Option<Source>,
    framing: Lazy<Result<Framing>>,
    document: Lazy<Result<Document>>,
    directory: Lazy<Directory>,
    table: Lazy<Result<blocks::Table>>,
    loans: blocks::Loans,
    externals: external::Externals,
    /// The standard that it has moved to from the one that it began with.
    moved_to: Option<crate::schema::Standard>,
    /// Which blocks no array has named.
    naming: plan::Naming,
    replaced: replaced::Replaced,
    /// The arrays whose `source` names a file beside the output, and not beside the source.
    exploded: foldhash::HashSet<NodeId>,
    /// What a save onto the source's path may replace.
    basis: Option<basis::Basis>,
    /// Lives while a [`PieceWriter`] is open.
    writer: std::sync::Weak<()>,
    /// Where decompressed blocks are kept. Set it before the first use of a block.
    pub limits: DecodeLimits,
    /// How the file is written.
    pub options: WriteOptions,
}

#[derive(Debug)]
struct Document {
    tree: Tree,
    /// How many of its nodes came from the source.
    parsed_nodes: usize,
}

impl File {
    /// An empty file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Opens the file at `path`, which may be a pipe.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Source::open(path).map(Self::from_source).map_err(|error| error.at(path.display()))
    }

    /// Reads a file that is in memory.
    pub fn from_bytes(bytes: impl Into<Bytes>) -> Self {
        Self::from_source(Source::from_bytes(bytes.into()))
    }

    /// Reads a file from any source. Of a FITS file, that is the ASDF file in its `ASDF` HDU.
    pub fn from_source(source: Source) -> Self {
        let basis = basis::Basis::of(&source);
        Self { basis, loans: blocks::Loans::of(&source), source: Some(source), ..Self::default() }
            .unwrapped()
    }

    /// What the file was opened from; `None` for a new one.
    pub fn source(&self) -> Option<&Source> {
        self.source.as_ref()
    }

    /// The header lines of the source and the places of its parts; `None` for a new file.
    pub fn framing(&self) -> Result<Option<&Framing>> {
        self.source.as_ref().map(|source| self.framing.settle(|| Framing::read(source))).transpose()
    }

    #[inline]
    fn document(&self) -> Result<&Document> {
        self.document.settle(|| self.parse())
    }

    /// What `read` makes of the tree's text and the number of its first line, if there is a tree.
    fn read_tree<T>(&self, read: fn(&[u8], usize) -> Result<T>) -> Result<Option<T>> {
        let range = self.framing()?.and_then(|framing| framing.tree.clone());
        let Some((source, range)) = self.source.as_ref().zip(range) else { return Ok(None) };
        let head = source.slice(0..range.end as u64);
        head.with_bytes(|head| read(&head[range.start..], line_number(head, range.start))).map(Some)
    }

    fn parse(&self) -> Result<Document> {
        let Some(mut tree) = self.read_tree(Tree::parse)? else {
            let mut tree = Tree::new();
            tree.set_tag(tree.root(), self.standard()?.tag("asdf").as_deref());
            return Ok(Document { tree, parsed_nodes: 0 });
        };
        standard::check_tags(&tree)?;
        self.describe_hdus(&mut tree)?;
        Ok(Document { parsed_nodes: tree.node_count(), tree })
    }

    /// The tree.
    #[inline]
    pub fn tree(&self) -> Result<&Tree> {
        Ok(&self.document()?.tree)
    }

    /// The line on which each node that was read starts, by [`NodeId::index`]. It parses the tree
    /// again, so ask once.
    pub fn lines(&self) -> Result<Vec<usize>> {
        Ok(self.read_tree(Tree::lines)?.unwrap_or_default())
    }

    /// The tree, if it has been parsed without an error.
    #[inline(always)]
    pub(crate) fn parsed_tree(&self) -> Option<&Tree> {
        Some(&self.document.get()?.as_ref().ok()?.tree)
    }

    /// The tree, to change it. Take nodes from another file with [`File::import`].
    #[inline]
    pub fn tree_mut(&mut self) -> Result<&mut Tree> {
        self.expect_no_writer()?;
        self.document()?;
        Ok(&mut loaded(&mut self.document).tree)
    }

    /// The node at `path`, such as `meta/exposure/start_time`.
    pub fn node(&self, path: &str) -> Result<NodeId> {
        let tree = self.tree()?;
        tree.find(tree.root(), path)
    }

    /// The scalar at `path`.
    pub fn scalar(&self, path: &str) -> Result<Scalar<'_>> {
        let mismatch = || ErrorKind::TypeMismatch.because(format_args!("{path:?} is not a scalar"));
        self.tree()?.scalar(self.node(path)?).ok_or_else(mismatch)
    }

    /// Puts a node of this file at `path`, making the parents that are missing.
    ///
    /// A bare scalar takes over the tag of one that it replaces, as [`crate::schema::inherit_tag`] says.
    /// An untagged mapping that replaces the root takes over its tag, and its history if it has none.
    #[inline]
    pub fn set(&mut self, path: &str, node: NodeId) -> Result<()> {
        let tree = self.tree_mut()?;
        let root = tree.root();
        let old = tree.replace_path(root, path, node)?;
        if let Some(old) = old {
            crate::schema::inherit_tag(tree, old, node);
        }
        if tree.root() != root && tree.kind(node) == Kind::Mapping && tree.tag(node).is_none() {
            let tag = tree.tag(root).map(String::from);
            tree.set_tag(node, tag.as_deref());
            if tree.get(node, "history").is_none()
                && let Some(history) = tree.remove(root, "history")
            {
                tree.insert_at(node, 0, "history", history);
            }
        }
        old.into_iter().for_each(|old| self.note_replaced(old));
        Ok(())
    }

    /// Puts a scalar at `path`, making the parents that are missing.
    pub fn set_scalar(&mut self, path: &str, value: Scalar<'_>) -> Result<()> {
        let node = self.tree_mut()?.add_scalar(value);
        self.set(path, node)
    }
}

/// A part that was parsed once, or a copy of the reason why it could not be.
#[inline]
fn shared<T>(part: &Result<T>) -> Result<&T> {
    part.as_ref().map_err(Clone::clone)
}

#[inline]
fn loaded<T>(part: &mut Lazy<Result<T>>) -> &mut T {
    part.get_mut().and_then(|part| part.as_mut().ok()).expect("the caller has just loaded it")
}
