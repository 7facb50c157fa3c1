//! A tree's distinct tags, each stored once.

use std::hash::BuildHasher;
use std::num::NonZeroU32;

use hashbrown::HashTable;

use super::text::Span;
use super::{MAX_TAG_HANDLES, MAX_TAG_PREFIX, NodeId, Tree};
use crate::{ErrorKind, Result};

/// What `!!` stands for.
pub(crate) const YAML_PREFIX: &str = "tag:yaml.org,2002:";

/// What all tags of the ASDF standard start with, and `!` stands for.
pub const ASDF_PREFIX: &str = "tag:stsci.edu:asdf/";

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub(super) struct TagId(NonZeroU32);

impl TagId {
    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Debug, Default)]
pub(super) struct Tags {
    spans: Vec<Span>,
    by_text: HashTable<(u64, TagId)>,
}

impl Tags {
    #[inline]
    pub fn span(&self, tag: TagId) -> Span {
        self.spans[tag.index()]
    }

    pub fn count(&self) -> usize {
        self.spans.len()
    }
}

impl Tree {
    /// The node's tag, unless its kind and its value say as much.
    pub(crate) fn telling_tag(&self, node: NodeId) -> Option<&str> {
        const IMPLIED: [&str; 7] = ["str", "int", "float", "bool", "null", "seq", "map"];
        let is_implied = |tag: &str| {
            tag == "!" || tag.strip_prefix(YAML_PREFIX).is_some_and(|it| IMPLIED.contains(&it))
        };
        self.tag(node).filter(|tag| !is_implied(tag))
    }

    /// Every tag that a node has, or has had.
    pub(crate) fn distinct_tags(&self) -> impl Iterator<Item = &str> {
        self.tags.spans.iter().map(|&span| self.texts.get(span))
    }

    pub(super) fn intern_tag(&mut self, tag: &str) -> TagId {
        let hash = self.hasher.hash_one(tag);
        let same = |known: &(u64, TagId)| self.texts.equals(self.tags.span(known.1), tag);
        if let Some(&(_, id)) = self.tags.by_text.find(hash, same) {
            return id;
        }
        let id = TagId(NonZeroU32::MIN.saturating_add(self.tags.count() as u32));
        self.tags.spans.push(self.texts.add(tag));
        self.tags.by_text.insert_unique(hash, (hash, id), |known| known.0);
        id
    }
}

/// Whether the byte may stand in the name of an anchor or a tag handle.
#[inline]
pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

/// Whether every reader takes the byte as it is in a shortened tag.
#[inline]
pub(super) fn is_tag_byte(byte: u8) -> bool {
    is_name_byte(byte)
        || matches!(
            byte,
            b'.' | b'/' | b':' | b';' | b'=' | b'?' | b'@' | b'~' | b'$' | b'&'..=b'+'
        )
}

/// Whether the byte may stand as it is in a whole tag or a `%TAG` prefix.
pub(super) fn is_uri_byte(byte: u8) -> bool {
    is_tag_byte(byte) || matches!(byte, b'!' | b',' | b'[' | b']')
}

/// Whether a comma in the URI could be taken for one that follows a shortened tag.
pub(super) fn has_risky_comma(uri: &str) -> bool {
    uri.split_once('!').is_some_and(|(_, rest)| rest.contains(','))
}

/// Whether the text is `!`, `!!` or `!name!`.
pub(super) fn is_handle(text: &str) -> bool {
    match text.as_bytes() {
        [b'!'] => true,
        [b'!', name @ .., b'!'] => name.iter().copied().all(is_name_byte),
        _ => false,
    }
}

/// Refuses the `count`th `%TAG` directive of a document if it is past the limits.
pub(super) fn check_directive(count: usize, prefix: &str) -> Result<()> {
    if count > MAX_TAG_HANDLES || prefix.len() > MAX_TAG_PREFIX {
        return Err(ErrorKind::OverLimit.because(format_args!(
            "a tree may have {MAX_TAG_HANDLES} %TAG prefixes of {MAX_TAG_PREFIX} bytes each"
        )));
    }
    Ok(())
}
