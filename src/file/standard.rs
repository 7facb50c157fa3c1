//! The version of the standard that a file follows, and keeping its tags in step with it.

use super::File;
use crate::ndarray::{Datatype, Number};
use crate::schema::extensions;
use crate::schema::metadata::Metadata;
use crate::schema::ndarray::{OLD_TAG, TAG, stated_datatype};
use crate::schema::{Standard, TAG_PREFIX, time};
use crate::tree::{NodeId, Tree, YAML_PREFIX};
use crate::{ErrorKind, Result, version};

/// Refuses a tree with a core tag of an unknown major version, and warns of newer minor ones.
pub(super) fn check_tags(tree: &Tree) -> Result<Vec<String>> {
    let check = |tag: &str| {
        let (own, newest) = Standard::core_versions(tag)?;
        let name = &tag[TAG_PREFIX.len()..tag.len() - own.len() - 1];
        let locate = |error| match tree.nodes().find(|&node| tree.tag(node) == Some(tag)) {
            Some(node) => crate::schema::located(tree, node, error),
            None => error,
        };
        version::check(format_args!("the tag {name}"), own, newest).map_err(locate).transpose()
    };
    tree.distinct_tags().filter_map(check).collect()
}

impl File {
    /// The version of the standard that the file follows. One that declares none follows 1.0.0.
    pub fn standard_version(&self) -> Result<&str> {
        Ok(match (self.moved_to, self.framing()?) {
            (Some(standard), _) => standard.text(),
            (None, Some(framing)) => framing.standard_version.as_deref().unwrap_or("1.0.0"),
            (None, None) => Standard::LATEST.text(),
        })
    }

    /// The same, to ask it for tags.
    pub fn standard(&self) -> Result<Standard> {
        self.standard_version().map(Standard::of)
    }

    /// The version of the file format, which a save keeps.
    pub fn format_version(&self) -> Result<&str> {
        Ok(self.framing()?.map_or(version::FORMAT, |framing| &framing.format_version))
    }

    /// What a user should be told of versions in the file that are newer than this library.
    pub fn version_warnings(&self) -> Result<Vec<String>> {
        let header = self.framing()?.map(|framing| framing.check_versions()).transpose()?;
        Ok(header.into_iter().flatten().chain(check_tags(self.tree()?)?).collect())
    }

    /// The tag that this file's arrays have.
    pub fn array_tag(&self) -> Result<&'static str> {
        Ok(if self.standard()? < Standard::LATEST { OLD_TAG } else { TAG })
    }

    /// The tag for a new value of the type `name`, such as `quantity` or `table`. If the file's
    /// standard lacks that type, the file moves to the latest, unless it has tags that might then
    /// lose their meaning. Ask before making the value's parts, so that they suit it too.
    pub fn tag_for(&mut self, name: &str) -> Result<String> {
        if let Some(tag) = self.standard()?.tag(name) {
            return Ok(tag);
        }
        let unknown =
            || ErrorKind::InvalidArgument.because(format_args!("no type is named {name:?}"));
        let tag = Standard::LATEST.tag(name).ok_or_else(unknown)?;
        self.upgrade(name, "use a new file").map(|()| tag)
    }

    /// As [`File::tag_for`], for a new array of `datatype`.
    pub fn admit(&mut self, datatype: &Datatype) -> Result<&'static str> {
        if self.array_tag()? == OLD_TAG && datatype.contains(Number::Float16) {
            self.upgrade("float16", "use float32 or a new file")?;
        }
        self.array_tag()
    }

    /// Makes a detached node of what a file says about itself.
    pub(crate) fn add_metadata(&mut self, metadata: &Metadata) -> Result<NodeId> {
        if metadata.extensions.iter().flatten().next().is_some() {
            self.tag_for("extension_metadata")?;
        }
        let standard = self.standard()?;
        metadata.write(self.tree_mut()?, standard)
    }

    /// Moves the file to the latest standard, since its own lacks `wanted`.
    fn upgrade(&mut self, wanted: &str, advice: &str) -> Result<()> {
        let (tree, latest) = (self.tree()?, Standard::LATEST);
        // Outside the standard's own names, only an extension knows which versions its tags suit.
        let may_not_suit = |tag: &&str| match Standard::type_of(tag) {
            Some(name) => latest.tag(name).is_none(),
            None => is_foreign(tag),
        };
        let mut tags = tree.descendants(tree.root()).into_iter().filter_map(|node| tree.tag(node));
        if let Some(tag) = tags.find(may_not_suit) {
            return Err(ErrorKind::InvalidArgument.because(format_args!(
                "standard {} has no {wanted}, and the file's tag {tag} may not suit {}; {advice}",
                self.standard_version()?,
                latest.text()
            )));
        }
        let tree = self.tree_mut()?;
        // Detached nodes too: they may be about to go in.
        tree.nodes().for_each(|node| suit(tree, node, latest));
        extensions::follow_standard(tree, tree.root(), latest);
        self.moved_to = Some(latest);
        Ok(())
    }

    /// Gets ready to take a copy of `node`: moves to a standard that has all that it holds.
    pub(super) fn admit_subtree(&mut self, other: &Self, node: NodeId) -> Result<()> {
        let from = other.tree()?;
        let nodes = from.descendants(node);
        // Extensions ask for a least standard. If this file cannot move, their tags still come.
        if other.standard()? > self.standard()?
            && extensions::has_records(from)
            && nodes.iter().filter_map(|&node| from.tag(node)).any(is_unlisted)
        {
            _ = self.upgrade("such extension", "use a new file");
        }
        nodes.into_iter().try_for_each(|node| self.admit_node(Some(from), node))
    }

    /// Moves to a standard that has the type of `node`, which is in `from` or else in this file.
    fn admit_node(&mut self, from: Option<&Tree>, node: NodeId) -> Result<()> {
        if let Some(datatype) = stated_datatype(from.unwrap_or(self.tree()?), node) {
            self.admit(&datatype)?;
        }
        let (standard, from) = (self.standard()?, from.unwrap_or(self.tree()?));
        match from.tag(node).filter(|tag| !standard.has(tag)).and_then(Standard::type_of) {
            Some("time") if !time::can_retag(from, node, standard) => {
                self.upgrade("such time", "use a new file")
            }
            Some(name) if Standard::LATEST.tag(name).is_some() => self.tag_for(name).map(drop),
            _ => Ok(()),
        }
    }

    /// Gives new nodes this file's versions of the standard's tags. If its standard lacks one of
    /// their types, the file moves as [`File::tag_for`] says.
    pub fn suit_tags(&mut self, nodes: &[NodeId]) -> Result<()> {
        nodes.iter().try_for_each(|&node| self.admit_node(None, node))?;
        let (standard, tree) = (self.standard()?, self.tree_mut()?);
        nodes.iter().for_each(|&node| suit(tree, node, standard));
        Ok(())
    }

    /// Gives the `copy` of a node of `other` this file's versions of the standard's tags, and
    /// brings the records of the extensions that its other tags may belong to.
    pub(super) fn settle_subtree(&mut self, other: &Self, copy: NodeId) -> Result<()> {
        let (standard, from) = (self.standard()?, other.tree()?);
        let tree = self.tree_mut()?;
        let nodes = tree.descendants(copy);
        nodes.iter().for_each(|&node| suit(tree, node, standard));
        // Under another standard, the standard's own types belong to other extensions.
        let needs_record = if other.standard()? == standard { is_foreign } else { is_unlisted };
        if tree.tag(copy).and_then(Standard::type_of) == Some("asdf") {
            extensions::follow_standard(tree, copy, standard);
        } else if nodes.iter().filter_map(|&node| tree.tag(node)).any(needs_record) {
            extensions::bring(tree, standard, from);
        }
        Ok(())
    }
}

/// Whether it takes an extension to understand the tag.
fn is_foreign(tag: &str) -> bool {
    let is_core = tag.strip_prefix(TAG_PREFIX).is_some_and(|name| name.starts_with("core/"));
    !is_core && tag != "!" && !tag.starts_with(YAML_PREFIX)
}

/// Whether the tag is an extension's, and no version of the standard lists it.
fn is_unlisted(tag: &str) -> bool {
    is_foreign(tag) && Standard::type_of(tag).is_none()
}

/// Gives a node the version of its tag that `standard` lists, if it lists one.
fn suit(tree: &mut Tree, node: NodeId, standard: Standard) {
    let name = tree.tag(node).filter(|tag| !standard.has(tag)).and_then(Standard::type_of);
    if let Some(tag) = name.and_then(|name| standard.tag(name)) {
        if name == Some("time") {
            time::suit_location(tree, node, standard);
        }
        tree.set_tag(node, Some(&tag));
    }
}
