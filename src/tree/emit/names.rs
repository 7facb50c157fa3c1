//! The names that a document gives things: anchors, and handles for tags.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::tree::tags::{
    ASDF_PREFIX, TagId, YAML_PREFIX, has_risky_comma, is_handle, is_tag_byte, is_uri_byte,
};
use crate::tree::{NodeId, Tree};
use crate::{ErrorKind, Result};

/// A unique name for each node that had an anchor or needs one.
pub(super) struct Anchors<'a> {
    tree: &'a Tree,
    /// With whether the anchor has been written.
    names: HashMap<NodeId, (Rc<str>, bool)>,
    /// Whether any anchor has no alias.
    has_unused: bool,
}

impl<'a> Anchors<'a> {
    pub fn new(tree: &'a Tree, top: NodeId) -> Self {
        let mut names = HashMap::default();
        let mut taken = HashSet::default();
        for &(node, span) in &tree.anchors {
            let name = tree.texts.get(span);
            if taken.insert(name) {
                names.insert(node, (name.into(), false));
            }
        }
        if tree.sharing {
            let numbered = (1u64..).map(|number| format!("id{number:03}"));
            let mut unused = numbered.filter(|name| !taken.contains(name.as_str()));
            tree.visit(top, |_, node, first| {
                // A scalar that never had an anchor is simply written again.
                if !first && (tree.text(node).is_none() || tree.anchor(node).is_some()) {
                    names
                        .entry(node)
                        .or_insert_with(|| (unused.next().unwrap_or_default().into(), false));
                }
            });
        }
        let has_unused = names.keys().any(|&node| !tree.node(node).shared);
        Anchors { tree, names, has_unused }
    }

    /// The name to write as an alias, if the node has been written already.
    #[inline]
    pub fn defined(&self, node: NodeId) -> Option<Rc<str>> {
        let (name, written) = self.tree.node(node).shared.then(|| self.names.get(&node))??;
        written.then(|| name.clone())
    }

    /// The name to write as the node's anchor.
    #[inline]
    pub fn define(&mut self, node: NodeId) -> Option<Rc<str>> {
        // This spares most nodes a look into the table.
        let may_have_one = self.tree.node(node).shared || self.has_unused;
        let (name, written) = may_have_one.then(|| self.names.get_mut(&node))??;
        *written = true;
        Some(name.clone())
    }
}

/// The `%TAG` handles of the output.
pub(super) struct Handles<'a> {
    prefixes: Vec<(String, &'a str)>,
    /// Each tag as it is written; empty until it first is.
    shortened: Vec<Vec<u8>>,
}

impl<'a> Handles<'a> {
    pub fn new(tree: &'a Tree, extra: &'a [(String, String)]) -> Result<Self> {
        let parsed = tree
            .handles
            .iter()
            .map(|&(handle, prefix)| (tree.texts.get(handle), tree.texts.get(prefix)));
        let extra = extra.iter().map(|(handle, prefix)| (handle.as_str(), prefix.as_str()));
        let mut prefixes = vec![("!".to_owned(), ASDF_PREFIX)];
        for (given, prefix) in parsed.chain(extra) {
            // libasdf takes `!name` for a handle, but Python would refuse the whole file.
            let handle = if is_handle(given) {
                given.to_owned()
            } else {
                format!("!{}!", given.trim_matches('!'))
            };
            if !is_handle(&handle) || given.is_empty() || prefix.is_empty() {
                return Err(ErrorKind::InvalidArgument
                    .because(format_args!("{given:?} for {prefix:?} is not a valid tag handle")));
            }
            match prefixes.iter_mut().find(|known| known.0 == handle) {
                Some(known) => known.1 = prefix,
                None => prefixes.push((handle, prefix)),
            }
        }
        Ok(Handles { prefixes, shortened: vec![Vec::new(); tree.tags.count()] })
    }

    pub fn write_directives(&self, out: &mut Vec<u8>) {
        for (handle, prefix) in &self.prefixes {
            out.extend(["%TAG ", handle, " "].concat().bytes());
            write_uri(out, prefix);
            out.push(b'\n');
        }
    }

    /// The shortest spelling of a tag.
    #[inline]
    pub fn shorten(&mut self, tree: &Tree, tag: TagId) -> &[u8] {
        if self.shortened[tag.index()].is_empty() {
            self.shortened[tag.index()] = self.spell(tree.texts.get(tree.tags.span(tag)));
        }
        &self.shortened[tag.index()]
    }

    fn spell(&self, tag: &str) -> Vec<u8> {
        if tag == "!" {
            return tag.into();
        }
        let declared = self.prefixes.iter().map(|(handle, prefix)| (handle.as_str(), *prefix));
        let standard =
            declared.clone().all(|(handle, _)| handle != "!!").then_some(("!!", YAML_PREFIX));
        let shortest = declared
            .chain(standard)
            .filter_map(|(handle, prefix)| Some((handle, tag.strip_prefix(prefix)?)))
            .filter(|(_, suffix)| !suffix.is_empty() && suffix.bytes().all(is_tag_byte))
            .min_by_key(|(_, suffix)| suffix.len());
        if let Some((handle, suffix)) = shortest {
            return [handle, suffix].concat().into();
        }
        let mut whole = b"!<".to_vec();
        write_uri(&mut whole, tag);
        whole.push(b'>');
        whole
    }
}

fn write_uri(out: &mut Vec<u8>, uri: &str) {
    let hides_commas = has_risky_comma(uri);
    for byte in uri.bytes() {
        if is_uri_byte(byte) && !(hides_commas && byte == b',') {
            out.push(byte);
        } else {
            out.extend(format!("%{byte:02X}").bytes());
        }
    }
}
