//! Putting a tree together from a parser's calls, in document order.

use foldhash::HashMap;

use super::{Form, Kind, MAX_DEPTH, MAX_MERGED_ENTRIES, NodeId, Style, TagId, Tree};
use crate::{Error, ErrorKind, Result};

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
        }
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
    pub fn scalar(&mut self, properties: Properties<'_>, form: Form, text: &str) {
        self.may_merge |= text == "<<";
        let node = self.tree.add_text(form, text, properties.tag);
        self.define(node, properties.anchor);
    }

    pub fn alias(&mut self, name: &str) -> Result<()> {
        let unknown =
            || ErrorKind::Yaml.because(format_args!("the alias *{name} has no anchor before it"));
        let node = *self.anchors.get(name).ok_or_else(unknown)?;
        self.tree.share(node);
        self.children.push(node);
        Ok(())
    }

    #[inline]
    pub fn open(&mut self, properties: Properties<'_>, kind: Kind, style: Style) -> Result<()> {
        if self.outer.len() == MAX_DEPTH {
            return Err(too_deep());
        }
        let node = self.tree.add_container(kind, properties.tag, style);
        self.define(node, properties.anchor);
        self.outer.push(self.current);
        self.current =
            Open { node, start: self.children.len(), shift: u8::from(kind == Kind::Mapping) };
        Ok(())
    }

    #[inline]
    pub fn close(&mut self) {
        let Some(outer) = self.outer.pop() else { return };
        let Open { node, start, .. } = std::mem::replace(&mut self.current, outer);
        self.tree.fill(node, &self.children[start..]);
        self.children.truncate(start);
    }

    pub fn finish(self) -> Result<Tree> {
        let mut tree = self.tree;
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
        match tree.merge_all() {
            None => Ok(tree),
            Some(mapping) => Err(ErrorKind::OverLimit.because(format_args!(
                "merge keys bring in more than {MAX_MERGED_ENTRIES} entries, the last at {}",
                tree.path_of(mapping, true).unwrap_or_default().escape_debug()
            ))),
        }
    }
}
