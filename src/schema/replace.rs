//! What a value takes over from the one that it replaces.

use super::time::Format;
use super::{has_tag, inline};
use crate::tree::{NodeId, Scalar, Tree, YAML_PREFIX};

/// Gives the bare scalar `new` the tag of the scalar `old`, since schemas ask for tags.
///
/// A null takes none, and nor does a value that is no time or complex number take the tag of one.
/// YAML's own tags, such as `!!binary`, speak only of the old spelling.
#[inline]
pub fn inherit_tag(tree: &mut Tree, old: NodeId, new: NodeId) {
    let Some(tag) = tree.tag(old).filter(|_| tree.text(old).is_some()) else { return };
    let Some(text) = tree.text(new).filter(|_| tree.tag(new).is_none()) else { return };
    let is_unfit = tree.scalar(new) == Some(Scalar::Null)
        || has_tag(tree, old, "time/time") && Format::guess(text).is_none()
        || has_tag(tree, old, "core/complex") && inline::parse_complex(text).is_none();
    // A tag on a shared scalar would show in its other places too.
    if !is_unfit && tag != "!" && !tag.starts_with(YAML_PREFIX) && !tree.is_shared(new) {
        let tag = tag.to_owned();
        tree.set_tag(new, Some(&tag));
    }
}
