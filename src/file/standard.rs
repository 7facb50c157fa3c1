//! The version of the standard that a file follows. Python asdf knows a tag only under the
//! versions that list it, so new arrays get the tag of their file's.

use super::File;
use crate::ndarray::{Datatype, Number};
use crate::schema::ndarray::{OLD_TAG, TAG};
use crate::schema::{ROOT_TAG, TAG_PREFIX};
use crate::version::is_before;
use crate::{ErrorKind, Result};

/// The version that new files declare, and the first with `float16`.
const LATEST: &str = "1.6.0";

/// The core tags of earlier versions that the latest has replaced, and their successors.
const SUCCESSORS: [(&str, &str); 3] = [
    (OLD_TAG, TAG),
    ("tag:stsci.edu:asdf/core/asdf-1.0.0", ROOT_TAG),
    ("tag:stsci.edu:asdf/core/integer-1.0.0", "tag:stsci.edu:asdf/core/integer-1.1.0"),
];

impl File {
    /// The version of the standard that the file follows.
    pub fn standard_version(&self) -> Result<&str> {
        let declared = self.framing()?.and_then(|framing| framing.standard_version.as_deref());
        Ok(declared.filter(|_| !self.is_upgraded).unwrap_or(LATEST))
    }

    /// The tag that this file's arrays have.
    pub fn array_tag(&self) -> Result<&'static str> {
        Ok(if is_before(self.standard_version()?, [1, 6, 0]) { OLD_TAG } else { TAG })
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
        if let Some(tag) = tags.find(|tag| !is_core(tag) && !tag.starts_with("tag:yaml.org")) {
            return Err(ErrorKind::InvalidArgument.because(format_args!(
                "standard {} has no float16, and the file's tag {tag} may not suit {LATEST}; \
                 use float32 or a new file",
                self.standard_version()?
            )));
        }
        let tree = self.tree_mut()?;
        for node in tree.nodes() {
            if let Some((_, new)) = SUCCESSORS.iter().find(|(old, _)| tree.tag(node) == Some(old)) {
                tree.set_tag(node, Some(new));
            }
        }
        self.is_upgraded = true;
        Ok(TAG)
    }
}
