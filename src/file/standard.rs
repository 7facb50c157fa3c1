//! The version of the standard that a file follows. Python asdf knows a tag only under the
//! versions that list it, so new values get the tag of their file's.

use super::File;
use crate::ndarray::{Datatype, Number};
use crate::schema::ndarray::{OLD_TAG, TAG};
use crate::schema::{ROOT_TAG, TAG_PREFIX, integer};
use crate::tree::{NodeId, YAML_PREFIX};
use crate::version::is_before;
use crate::{ErrorKind, Result};

/// The version that new files declare, and the first with `float16`.
const LATEST: &str = "1.6.0";

/// The tags of values in earlier versions, and those that the latest has in their place.
const SUCCESSORS: [(&str, &str); 2] = [(OLD_TAG, TAG), (integer::OLD_TAG, integer::TAG)];

/// The same for the root, whose later tag most earlier versions have too.
const ROOT_SUCCESSOR: (&str, &str) = ("tag:stsci.edu:asdf/core/asdf-1.0.0", ROOT_TAG);

impl File {
    /// The version of the standard that the file follows.
    pub fn standard_version(&self) -> Result<&str> {
        let declared = self.framing()?.and_then(|framing| framing.standard_version.as_deref());
        Ok(declared.filter(|_| !self.is_upgraded).unwrap_or(LATEST))
    }

    fn is_before_latest(&self) -> Result<bool> {
        Ok(is_before(self.standard_version()?, [1, 6, 0]))
    }

    /// The tag that this file's arrays have.
    pub fn array_tag(&self) -> Result<&'static str> {
        Ok(if self.is_before_latest()? { OLD_TAG } else { TAG })
    }

    /// Gives a node the version of its core tag that this file's standard lists.
    pub(super) fn suit_tag(&mut self, node: NodeId) -> Result<()> {
        let tag = self.tree()?.tag(node);
        if let Some(&(old, new)) =
            SUCCESSORS.iter().find(|it| tag == Some(it.0) || tag == Some(it.1))
        {
            let suited = if self.is_before_latest()? { old } else { new };
            self.tree_mut()?.set_tag(node, Some(suited));
        }
        Ok(())
    }

    /// The tag for a new array of `datatype`. If the file's standard lacks that type, the file
    /// moves to the latest, unless it has tags that might then lose their meaning.
    pub fn admit(&mut self, datatype: &Datatype) -> Result<&'static str> {
        if self.array_tag()? == TAG || !datatype.contains(Number::Float16) {
            return self.array_tag();
        }
        let tree = self.tree()?;
        let is_core =
            |tag: &str| tag.strip_prefix(TAG_PREFIX).is_some_and(|t| t.starts_with("core/"));
        let mut tags = tree.descendants(tree.root()).into_iter().filter_map(|node| tree.tag(node));
        if let Some(tag) = tags.find(|tag| !is_core(tag) && !tag.starts_with(YAML_PREFIX)) {
            return Err(ErrorKind::InvalidArgument.because(format_args!(
                "standard {} has no float16, and the file's tag {tag} may not suit {LATEST}; \
                 use float32 or a new file",
                self.standard_version()?
            )));
        }
        let tree = self.tree_mut()?;
        for node in tree.nodes() {
            let mut successors = SUCCESSORS.iter().chain([&ROOT_SUCCESSOR]);
            if let Some((_, new)) = successors.find(|(old, _)| tree.tag(node) == Some(old)) {
                tree.set_tag(node, Some(new));
            }
        }
        self.is_upgraded = true;
        Ok(TAG)
    }
}
