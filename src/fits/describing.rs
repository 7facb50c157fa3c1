//! Which FITS header describes an array of the tree.

use super::entry::{Entry, data_of, layout};
use crate::Result;
use crate::file::File;
use crate::tree::{Kind, NodeId, Tree};

/// The value of a keyword, which some writers spell in lower case.
pub(crate) fn keyword(tree: &Tree, header: NodeId, name: &str) -> Option<NodeId> {
    tree.get(header, name).or_else(|| tree.get(header, &name.to_ascii_lowercase()))
}

/// Whether `node` is a mapping of FITS keywords that give its axes coordinates.
pub(crate) fn has_coordinates(tree: &Tree, node: NodeId) -> bool {
    tree.kind(node) == Kind::Mapping
        && ["CTYPE1", "CTYPE2", "CTYPE3", "CRPIX1", "CRVAL1", "CDELT1", "CD1_1"]
            .iter()
            .any(|name| keyword(tree, node, name).is_some())
}

/// Each imported image that has a header, and that header.
pub(crate) fn imported_images(file: &File) -> Result<Vec<(NodeId, NodeId)>> {
    images_among(file, |_| true)
}

/// Telling an image from a table opens its array, so only those that are wanted are looked at.
fn images_among(file: &File, is_wanted: impl Fn(&NodeId) -> bool) -> Result<Vec<(NodeId, NodeId)>> {
    let tree = file.tree()?;
    let hdus = layout(tree)?.and_then(|fits| tree.get(fits, "hdus"));
    let image =
        |item| Entry::of_data(file, data_of(file, item).ok()?.filter(&is_wanted)?).ok()?.data;
    let pair = |&item| Some((image(item)?, tree.get(item, "header")?));
    Ok(hdus.map_or(&[][..], |hdus| tree.items(hdus)).iter().filter_map(pair).collect())
}

/// The header of the array at `node`: that of its HDU, or one beside it, as in a sunpy map.
pub(crate) fn header_of(file: &File, node: NodeId) -> Result<Option<NodeId>> {
    let imported = images_among(file, |&image| image == node)?.into_iter().next();
    let tree = file.tree()?;
    Ok(imported.map(|(_, header)| header).or_else(|| header_beside(tree, node)))
}

/// The keywords under `header` or `meta` in the mapping that holds `node`.
pub(crate) fn header_beside(tree: &Tree, node: NodeId) -> Option<NodeId> {
    let parent = tree.parent(node)?;
    let mut beside = ["header", "meta"].into_iter().filter_map(|key| tree.get(parent, key));
    beside.find(|&header| has_coordinates(tree, header))
}
