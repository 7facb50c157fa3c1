//! Putting a tree together from a parser's calls, in document order.

use foldhash::HashMap;

use super::room::{no_room, probe};
use super::{Form, Kind, MAX_DEPTH, NodeId, Style, TagId, Tree};
use crate::{Error, ErrorKind, Result};

/// Memory is asked for ahead, for this many bytes of text at a time. A node counts as `NODE_BYTES`.
pub(super) const CREDIT: usize = 1 << 17;
const NODE_BYTES: usize = 32;
/// What an anchor, a tag or a wide mapping takes in a table that is growing.
const TABLE_BYTES: usize = 192;

/// What may stand before a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Properties<'a> {
    pub tag: Option<TagId>,
    pub anchor: Option<&'a str>,
}

impl Properties<'_> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.tag.is_none() && self.anchor.is_none()
    }

    /// Whichever of the two is not empty; `None` if neither is.
    #[inline]
    pub fn or(self, other: Self) -> Option<Self> {
        if self.is_empty() { Some(other) } else { other.is_empty().then_some(self) }
    }
}

/// A container whose end has not come yet.
#[derive(Clone, Copy)]
struct Open {
    node: NodeId,
    /// Where its children start in `Builder::children`.
    start: usize,
    /// 1 in a mapping, where two children make a position.
    shift: u8,
}

pub(super) struct Builder {
    pub tree: Tree,
    current: Open,
    outer: Vec<Open>,
    /// The children so far of all open containers.
    children: Vec<NodeId>,
    anchors: HashMap<Box<str>, NodeId>,
    /// Whether any scalar so far is `<<`.
    may_merge: bool,
    /// What may still be added before more memory is asked for.
    credit: usize,
}

#[cold]
pub(super) fn too_deep() -> Error {
    ErrorKind::OverLimit.because(format_args!("the tree is nested more than {MAX_DEPTH} deep"))
}

impl Builder {
    /// A builder for about `bytes` of YAML.
    pub fn new(bytes: usize) -> Self {
        Builder {
            tree: Tree::rootless(bytes),
            current: Open { node: NodeId::NONE, start: 0, shift: 0 },
            outer: Vec::with_capacity(16),
            children: Vec::with_capacity(64),
            anchors: HashMap::default(),
            may_merge: false,
            credit: CREDIT,
        }
    }

    /// Makes room for a node or a name with `bytes` of text.
    #[inline(always)]
    pub fn charge(&mut self, bytes: usize) -> Result<()> {
        match self.credit.checked_sub(NODE_BYTES + bytes) {
            Some(rest) => self.credit = rest,
            None => self.renew_credit(bytes)?,
        }
        Ok(())
    }

    #[cold]
    fn renew_credit(&mut self, bytes: usize) -> Result<()> {
        let (tree, nodes) = (&mut self.tree, CREDIT / NODE_BYTES + 1);
        tree.reserve(nodes, CREDIT + bytes)?;
        self.children.try_reserve(nodes).map_err(no_room)?;
        self.credit = CREDIT;
        let rows = tree.anchors.len() + tree.tags.count() + tree.views.len() + tree.comments.len();
        probe((rows + nodes) * TABLE_BYTES + bytes)
    }

    /// The innermost open container, and whether it is a mapping.
    #[inline]
    pub fn container(&self) -> (NodeId, bool) {
        (self.current.node, self.current.shift == 1)
    }

    /// The item, or the key, that the last child of the innermost container is or belongs to; and
    /// whether that child is the value.
    pub fn last_entry(&self) -> Option<(NodeId, bool)> {
        let last = self.children.len().checked_sub(self.current.start + 1)?;
        let is_value = last & usize::from(self.current.shift);
        Some((self.children[self.current.start + last - is_value], is_value == 1))
    }

    pub fn tag(&mut self, tag: &str) -> Result<TagId> {
        self.charge(tag.len())?;
        Ok(self.tree.intern_tag(tag))
    }

    pub fn handle(&mut self, handle: &str, prefix: &str) {
        let texts = &mut self.tree.texts;
        self.tree.handles.push((texts.add(handle), texts.add(prefix)));
    }

    #[inline]
    fn define(&mut self, node: NodeId, anchor: Option<&str>) {
        let position = (self.children.len() - self.current.start) >> self.current.shift;
        self.tree.place(self.current.node, position, node);
        self.children.push(node);
        if let Some(name) = anchor {
            self.name(node, name);
        }
    }

    fn name(&mut self, node: NodeId, name: &str) {
        self.tree.anchors.push((node, self.tree.texts.add(name)));
        self.anchors.insert(name.into(), node);
    }

    #[inline]
    pub fn scalar(&mut self, properties: Properties<'_>, form: Form, text: &str) -> Result<()> {
        self.charge(text.len() + properties.anchor.map_or(0, str::len))?;
        self.may_merge |= text == "<<";
        let node = self.tree.add_text(form, text, properties.tag);
        self.define(node, properties.anchor);
        Ok(())
    }

    pub fn alias(&mut self, name: &str) -> Result<()> {
        let unknown =
            || ErrorKind::Yaml.because(format_args!("the alias *{name} has no anchor before it"));
        let node = *self.anchors.get(name).ok_or_else(unknown)?;
        self.charge(0)?;
        self.tree.share(node);
        self.children.push(node);
        Ok(())
    }

    #[inline]
    pub fn open(&mut self, properties: Properties<'_>, kind: Kind, style: Style) -> Result<()> {
        if self.outer.len() == MAX_DEPTH {
            return Err(too_deep());
        }
        self.charge(properties.anchor.map_or(0, str::len))?;
        let node = self.tree.add_container(kind, properties.tag, style);
        self.define(node, properties.anchor);
        self.outer.push(self.current);
        self.current =
            Open { node, start: self.children.len(), shift: u8::from(kind == Kind::Mapping) };
        Ok(())
    }

    #[inline]
    pub fn close(&mut self) -> Result<()> {
        let Some(outer) = self.outer.pop() else { return Ok(()) };
        let Open { node, start, shift } = std::mem::replace(&mut self.current, outer);
        match self.children.len() - start {
            count if shift == 0 => self.tree.items.reserve(count)?,
            count => self.tree.entries.reserve(count / 2)?,
        }
        self.tree.fill(node, &self.children[start..]);
        self.children.truncate(start);
        Ok(())
    }

    pub fn finish(self) -> Result<Tree> {
        let mut tree = self.tree;
        drop((self.children, self.anchors));
        tree.check_room_to_work()?;
        if tree.nodes.is_empty() {
            tree.add_mapping();
        } else if matches!(tree.spelling(tree.root), Some((Form::Plain, _)))
            && tree.has_text(tree.root, "")
        {
            tree.node_mut(NodeId(0)).body = super::Body::Mapping(Default::default(), None);
        }
        if self.may_merge {
            for node in tree.nodes() {
                if tree.own_entries(node).iter().any(|entry| tree.is_merge_key(entry.0)) {
                    tree.start_merging(node);
                }
            }
        }
        tree.merge_all().map(|()| tree)
    }
}
