//! The YAML tree: an arena of small nodes that keeps all that a save must give back.
//!
//! An alias is a second reference to its anchor's [`NodeId`], so the tree is a graph and may have
//! cycles. Nodes are never freed, and an id stays valid as long as its tree.

#![forbid(unsafe_code)]

mod build;
mod comments;
mod copy;
mod draw;
mod edit;
mod emit;
mod event;
mod find;
mod graft;
mod keys;
mod libyaml;
mod merge;
mod miss;
mod named;
mod number;
mod outline;
mod parent;
mod parse;
mod path;
mod pool;
mod quote;
mod room;
mod scalar;
mod scan;
mod search;
mod tags;
mod text;
mod timestamp;

use std::ffi::CStr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32};

pub use draw::Ink;
pub use emit::EmitOptions;
pub use event::{Event, events, pull_events};
pub use find::Walk;
pub use outline::{Cut, Label, Outline, Row};
pub use path::{join_path, split_path};
pub(crate) use room::no_room;
pub use scalar::Scalar;
pub use search::{Patterns, Search};
pub(crate) use tags::{ASDF_PREFIX, YAML_PREFIX};
pub use timestamp::iso_timestamp;

use comments::Comments;
use keys::View;
use pool::{Pool, Run};
use tags::{TagId, Tags};
use text::{Span, Texts};

/// The deepest nesting of containers that is read or written.
pub const MAX_DEPTH: usize = 1000;
/// The most entries that the `<<` keys of one document may bring in, all told.
pub const MAX_MERGED_ENTRIES: usize = 4_000_000;
/// The most nulls that one [`Tree::set_path`] adds to reach an index.
pub const MAX_PADDING: usize = 1_000_000;
/// The most `%TAG` directives that a document may have.
pub const MAX_TAG_HANDLES: usize = 256;
/// The longest `%TAG` prefix, in bytes; each tag that uses it is stored in full.
pub const MAX_TAG_PREFIX: usize = 1024;
/// The longest YAML text that is parsed, in bytes.
pub const MAX_TREE_BYTES: usize = 1 << 31;

/// Readers give up on a key without `?` after 1024 characters.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// A node of a [`Tree`].
#[derive(Copy, Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);

impl NodeId {
    const NONE: NodeId = NodeId(u32::MAX);

    /// How many nodes were made before this one.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The three kinds of YAML node.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A single value.
    Scalar,
    /// Items in order.
    Sequence,
    /// Keys with their values, in order.
    Mapping,
}

/// How a container is written.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Style {
    /// As `Block`.
    Auto,
    /// In brackets or braces.
    Flow,
    /// A line for each child, unless it is empty or stands in a flow container.
    Block,
}

/// How a scalar was spelled or made, which decides its type and its quotes.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
enum Form {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// Literal or folded.
    Lines,
    /// A string from the program, quoted only if it has to be.
    String,
    Float32,
}

/// A key and its value.
type Entry = (NodeId, NodeId);

#[derive(Copy, Clone, Debug)]
enum Body {
    Scalar(Form, Span),
    Sequence(Run),
    /// Wide and merging mappings also have a place in `Tree::views`.
    Mapping(Run, Option<std::num::NonZeroU32>),
}

#[derive(Debug)]
struct Node {
    body: Body,
    parent: NodeId,
    /// Where the node was last seen in its parent; edits leave it to be found again.
    position: AtomicU32,
    tag: Option<TagId>,
    style: Style,
    /// Something besides `parent` may refer to it.
    shared: bool,
    /// A `<<` key draws on it.
    merge_source: bool,
}

/// A YAML document. Reads take no lock, so any number of threads may share one.
#[derive(Debug)]
pub struct Tree {
    root: NodeId,
    nodes: Vec<Node>,
    items: Pool<NodeId>,
    entries: Pool<Entry>,
    texts: Texts,
    tags: Tags,
    views: Vec<View>,
    /// The mappings that have, or had, a `<<` key.
    merging: Vec<NodeId>,
    /// Whether any of those has its merged list.
    any_merged: AtomicBool,
    comments: Comments,
    /// Anchor names in the order of their nodes.
    anchors: Vec<(NodeId, Span)>,
    /// The document's `%TAG` handles and prefixes.
    handles: Vec<(Span, Span)>,
    /// Whether any node is shared.
    sharing: bool,
    /// Each node's first container, once an edit may have cut a shared node from its parent.
    homes: Option<OnceLock<Vec<NodeId>>>,
    hasher: foldhash::fast::RandomState,
}

impl Default for Tree {
    fn default() -> Self {
        Self::new()
    }
}

impl Tree {
    /// A tree whose root is an empty mapping without a tag.
    pub fn new() -> Tree {
        let mut tree = Tree::rootless(0);
        tree.root = tree.add_mapping();
        tree
    }

    /// A tree without nodes, with room for what `bytes` of YAML usually hold.
    fn rootless(bytes: usize) -> Tree {
        // Nothing is known of the text yet, so a huge one must not reserve much.
        let bytes = bytes.min(1 << 22);
        let mut nodes = Vec::new();
        _ = nodes.try_reserve_exact(bytes / 10 + 8);
        Tree {
            root: NodeId(0),
            nodes,
            items: Pool::with_capacity(bytes / 32),
            entries: Pool::with_capacity(bytes / 20),
            texts: Texts::with_capacity(bytes + if bytes < 1 << 13 { 256 } else { build::CREDIT }),
            tags: Tags::default(),
            views: Vec::new(),
            merging: Vec::new(),
            any_merged: AtomicBool::new(false),
            comments: Comments::default(),
            anchors: Vec::new(),
            handles: Vec::new(),
            sharing: false,
            homes: None,
            hasher: Default::default(),
        }
    }

    #[inline]
    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    #[inline]
    fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }

    /// The top node.
    #[inline]
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// How many nodes have been made, reachable or not.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Every node ever made, reachable or not.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// The node with this [`NodeId::index`].
    pub fn node_at(&self, index: usize) -> Option<NodeId> {
        (index < self.nodes.len()).then_some(NodeId(index as u32))
    }

    /// Whether the node is a scalar, a sequence or a mapping.
    #[inline]
    pub fn kind(&self, node: NodeId) -> Kind {
        match self.node(node).body {
            Body::Scalar(..) => Kind::Scalar,
            Body::Sequence(_) => Kind::Sequence,
            Body::Mapping(..) => Kind::Mapping,
        }
    }

    /// How a container was written or is to be; `Auto` for scalars.
    pub fn style(&self, node: NodeId) -> Style {
        self.node(node).style
    }

    /// The node's tag, expanded.
    #[inline]
    pub fn tag(&self, node: NodeId) -> Option<&str> {
        Some(self.texts.get(self.tags.span(self.node(node).tag?)))
    }

    /// The tag for C. It does not move until the tree drops.
    pub fn tag_c(&self, node: NodeId) -> Option<&CStr> {
        CStr::from_bytes_until_nul(self.texts.with_nul(self.tags.span(self.node(node).tag?))).ok()
    }

    /// The name of the anchor that the node was read with.
    pub fn anchor(&self, node: NodeId) -> Option<&str> {
        let found = self.anchors.binary_search_by_key(&node, |anchor| anchor.0).ok()?;
        Some(self.texts.get(self.anchors[found].1))
    }

    #[inline]
    fn spelling(&self, node: NodeId) -> Option<(Form, Span)> {
        match self.node(node).body {
            Body::Scalar(form, span) => Some((form, span)),
            _ => None,
        }
    }

    /// The text of any scalar. A NUL follows it in memory, and it does not move until the tree drops.
    #[inline]
    pub fn text(&self, node: NodeId) -> Option<&str> {
        Some(self.texts.get(self.spelling(node)?.1))
    }

    /// The bytes of [`Tree::text`] and the NUL after them.
    #[inline]
    pub fn text_with_nul(&self, node: NodeId) -> Option<&[u8]> {
        Some(self.texts.with_nul(self.spelling(node)?.1))
    }

    /// The number of items, or of entries with `<<` merged; 0 for a scalar.
    #[inline]
    pub fn len(&self, node: NodeId) -> usize {
        self.items(node).len() + self.entries(node).len()
    }

    /// The items of a sequence; empty for other nodes.
    #[inline]
    pub fn items(&self, node: NodeId) -> &[NodeId] {
        match self.node(node).body {
            Body::Sequence(run) => self.items.get(run),
            _ => &[],
        }
    }

    /// The keys and values of a mapping, with `<<` merged; empty for other nodes.
    #[inline]
    pub fn entries(&self, node: NodeId) -> &[(NodeId, NodeId)] {
        self.merged(node).map_or_else(|| self.own_entries(node), |merged| &merged.entries)
    }

    /// The entries of a mapping as they are written.
    #[inline]
    fn own_entries(&self, node: NodeId) -> &[Entry] {
        match self.node(node).body {
            Body::Mapping(run, _) => self.entries.get(run),
            _ => &[],
        }
    }

    /// The child with this place among [`Tree::children`].
    #[inline]
    fn child(&self, node: NodeId, at: usize) -> Option<NodeId> {
        match self.node(node).body {
            Body::Sequence(run) => self.items.get(run).get(at).copied(),
            Body::Mapping(run, _) => self
                .entries
                .get(run)
                .get(at / 2)
                .map(|entry| if at & 1 == 0 { entry.0 } else { entry.1 }),
            Body::Scalar(..) => None,
        }
    }

    /// Items, or keys and values in turn, as they are written.
    fn children(&self, node: NodeId) -> impl DoubleEndedIterator<Item = NodeId> {
        let entries = self.own_entries(node).iter().flat_map(|&(key, value)| [key, value]);
        self.items(node).iter().copied().chain(entries)
    }
}
