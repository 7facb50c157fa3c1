//! Which array of a file is its image, and which WCS belongs to an array.

use std::cmp::Reverse;
use std::iter::successors;

use foldhash::HashSet;

use super::Sky;
use crate::file::File;
use crate::fits::{has_coordinates, header_beside, header_of, imported_images};
use crate::ndarray::element_count;
use crate::schema::located;
use crate::schema::ndarray::is_array;
use crate::tree::{NodeId, Tree};
use crate::wcs::{Needed, Wcs, compile_header};
use crate::{ErrorKind, Result};

/// Where missions keep the science image.
const USUAL_IMAGES: [&str; 2] = ["roman/data", "data"];
/// Where they keep its WCS, from a mapping that holds the image.
const USUAL_SYSTEMS: [&str; 2] = ["wcs", "meta/wcs"];

/// An array of a file, and the stored gwcs or FITS header that gives its pixels coordinates.
pub struct Image<'a> {
    pub(super) file: &'a File,
    pub(super) node: NodeId,
    pub(super) wcs: NodeId,
    shape: Vec<u64>,
    /// Every stored gwcs of the file.
    pub(super) systems: Vec<NodeId>,
}

impl<'a> Image<'a> {
    /// The array at the path `image` and the WCS at the path `wcs`.
    ///
    /// Unless named, the image is `roman/data`, `data`, or else the first array of the file's
    /// largest shape. Its WCS is the nearest `wcs` or `meta/wcs`, its FITS header, or else the
    /// file's only gwcs.
    pub fn find(file: &'a File, image: Option<&str>, wcs: Option<&str>) -> Result<Self> {
        let (tree, systems) = (file.tree()?, file.wcs_nodes()?);
        let not_an_array =
            |path| ErrorKind::TypeMismatch.because(format!("{path:?} is not an array"));
        let node = match image {
            Some(path) => array_in(tree, file.node(path)?).ok_or_else(|| not_an_array(path))?,
            None => find_image(file, &systems)?,
        };
        let wcs = match wcs {
            Some(path) => {
                let named = file.node(path)?;
                header_of(file, named)?.filter(|_| is_array(tree, named)).unwrap_or(named)
            }
            None => find_wcs(file, node, &systems).map_err(|error| located(tree, node, error))?,
        };
        Ok(Self { file, node, wcs, shape: file.array_at(node)?.form.shape, systems })
    }

    /// The length of each axis, outermost first.
    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// The WCS. Its first pixel axis is the array's last.
    pub fn wcs(&self) -> Result<Wcs> {
        self.file.wcs_at(self.wcs)
    }

    /// The part of the WCS that maps two of the array's axes to the sky.
    pub fn sky(&self) -> Result<Sky> {
        let tree = self.file.tree()?;
        let is_header = !self.systems.contains(&self.wcs) && has_coordinates(tree, self.wcs);
        let wcs =
            if is_header { compile_header(tree, self.wcs, Needed::Celestial) } else { self.wcs() };
        Sky::new(wcs?, &self.shape, is_header).map_err(|error| located(tree, self.wcs, error))
    }

    /// Each gwcs that describes the pixels of `arrays`: their own, and those that stand beside the
    /// image's and suit its shape.
    pub(super) fn stored_systems(
        &self,
        arrays: impl Iterator<Item = NodeId>,
        sky: &Sky,
    ) -> Result<Vec<(NodeId, Wcs)>> {
        let tree = self.file.tree()?;
        let own: HashSet<_> =
            arrays.filter_map(|it| nearest_wcs(tree, it, &self.systems)).collect();
        let mut found = Vec::new();
        for &node in &self.systems {
            if node == self.wcs {
                found.push((node, sky.wcs().clone()));
            } else if own.contains(&node) || tree.parent(node) == tree.parent(self.wcs) {
                let wcs = self.file.wcs_at(node)?;
                let ([x, y], size) = (sky.pixel_axes(), sky.size());
                if y < wcs.pixel_frame().axes.len()
                    && wcs
                        .pixel_shape()
                        .is_none_or(|it| [it.get(x), it.get(y)] == size.each_ref().map(Some))
                {
                    found.push((node, wcs));
                }
            }
        }
        Ok(found)
    }

    /// The FITS headers of `arrays`, each once.
    pub(super) fn headers(&self, arrays: impl Iterator<Item = NodeId>) -> Result<HashSet<NodeId>> {
        let (tree, imported) = (self.file.tree()?, imported_images(self.file)?);
        let header = |array| {
            let own = imported.iter().find(|image| image.0 == array).map(|image| image.1);
            own.or_else(|| header_beside(tree, array))
        };
        let named = Some(self.wcs).filter(|wcs| !self.systems.contains(wcs));
        Ok(arrays.filter_map(header).chain(named).collect())
    }
}

/// The array at `node`, or that of the quantity there.
fn array_in(tree: &Tree, node: NodeId) -> Option<NodeId> {
    [Some(node), tree.get(node, "value")].into_iter().flatten().find(|&it| is_array(tree, it))
}

fn find_image(file: &File, systems: &[NodeId]) -> Result<NodeId> {
    let tree = file.tree()?;
    let usual = |path: &&str| array_in(tree, tree.lookup(tree.root(), path)?);
    if let Some(node) = USUAL_IMAGES.iter().find_map(usual) {
        return Ok(node);
    }
    let apart: HashSet<_> = systems.iter().flat_map(|&wcs| tree.descendants(wcs)).collect();
    let nodes = tree.descendants(tree.root()).into_iter();
    let arrays = nodes.filter(|&node| is_array(tree, node) && !apart.contains(&node));
    let plane = |node| {
        let shape = file.array_at(node).ok()?.form.shape;
        Some((node, element_count(shape.last_chunk::<2>()?)))
    };
    let largest = arrays.filter_map(plane).min_by_key(|&(_, pixels)| Reverse(pixels));
    largest.map(|(node, _)| node).ok_or_else(|| ErrorKind::NotFound.because("it has no image"))
}

fn nearest_wcs(tree: &Tree, array: NodeId, systems: &[NodeId]) -> Option<NodeId> {
    let holders = successors(tree.parent(array), |&node| tree.parent(node));
    let places = holders.flat_map(|holder| USUAL_SYSTEMS.map(|path| tree.lookup(holder, path)));
    places.flatten().find(|node| systems.contains(node))
}

fn find_wcs(file: &File, array: NodeId, systems: &[NodeId]) -> Result<NodeId> {
    let tree = file.tree()?;
    let header = header_of(file, array)?.filter(|&header| has_coordinates(tree, header));
    match (nearest_wcs(tree, array, systems).or(header), systems) {
        (Some(node), _) | (None, &[node]) => Ok(node),
        (None, []) => {
            Err(ErrorKind::NotFound.because("no gwcs or FITS header gives it coordinates"))
        }
        (None, _) => {
            let paths = systems.iter().take(8).filter_map(|&node| tree.path_of(node, true));
            let paths = Vec::from_iter(paths).join(", ");
            Err(ErrorKind::InvalidArgument
                .because(format_args!("name its WCS, such as one of {paths}")))
        }
    }
}
