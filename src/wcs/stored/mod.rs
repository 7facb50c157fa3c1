//! Reads a gwcs from a tree. Tags are known by their names, whatever their versions.

mod compound;
mod curves;
mod frames;
mod leaves;
mod parameters;
mod selectors;
mod sky;

use foldhash::HashMap;

use super::{Frame, MAX_DEPTH, Needed, Transform, Wcs, compile_header};
use crate::fits::{has_coordinates, header_of};
use crate::schema::ndarray::is_array;
use crate::schema::{self, invalid, located, optional, required};
use crate::tree::{NodeId, Tree};
use crate::{Error, ErrorKind, File, Result};

const GWCS: &str = "tag:stsci.edu:gwcs/";
const TRANSFORM: &str = "tag:stsci.edu:asdf/transform/";

/// The node's tag without its version.
fn unversioned(tree: &Tree, node: NodeId) -> &str {
    let tag = tree.tag(node).unwrap_or_default();
    tag.rsplit_once('-').map_or(tag, |(name, _)| name)
}

fn is_wcs(tree: &Tree, node: NodeId) -> bool {
    unversioned(tree, node).strip_prefix(GWCS) == Some("wcs")
}

impl File {
    /// The WCS at `path`, such as `roman/meta/wcs`.
    pub fn wcs(&self, path: &str) -> Result<Wcs> {
        self.wcs_at(self.node(path)?)
    }

    /// The WCS that `node` describes: a gwcs, a mapping of FITS keywords, or an array with those.
    pub fn wcs_at(&self, node: NodeId) -> Result<Wcs> {
        let tree = self.tree()?;
        if !is_wcs(tree, node) {
            let header = if is_array(tree, node) { header_of(self, node)? } else { Some(node) };
            return match header.filter(|&header| has_coordinates(tree, header)) {
                Some(header) => compile_header(tree, header, Needed::All),
                None => Err(located(tree, node, ErrorKind::TypeMismatch.because("not a WCS"))),
            };
        }
        Reader {
            file: self,
            tree,
            read: HashMap::default(),
            depth: 0,
            numbers: 0,
            has_units: false,
        }
        .wcs(node)
    }

    /// The file's WCS, if it has just one gwcs, or none and a FITS header for `data`.
    pub fn only_wcs(&self) -> Result<Wcs> {
        match self.wcs_nodes()?[..] {
            [node] => self.wcs_at(node),
            [] => {
                let tree = self.tree()?;
                let data = tree.get(tree.root(), "data").map(|data| header_of(self, data));
                let header = data.transpose()?.flatten().filter(|&it| has_coordinates(tree, it));
                let missing = || ErrorKind::NotFound.because("the file has no WCS");
                self.wcs_at(header.ok_or_else(missing)?)
            }
            ref nodes => {
                let tree = self.tree()?;
                let paths = nodes.iter().take(5).filter_map(|&node| tree.path_of(node, true));
                let (count, paths) = (nodes.len(), paths.collect::<Vec<_>>().join(", "));
                let cause = format_args!("name one of the file's {count} WCS, such as {paths}");
                Err(ErrorKind::InvalidArgument.because(cause))
            }
        }
    }

    /// Every WCS of the tree, in document order.
    pub fn wcs_nodes(&self) -> Result<Vec<NodeId>> {
        let tree = self.tree()?;
        let mut nodes = tree.descendants(tree.root());
        nodes.retain(|&node| is_wcs(tree, node));
        Ok(nodes)
    }
}

/// Whether the stored inverses within a transform are wanted. Those within an inverse never are,
/// so two transforms may be each other's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Inverses {
    Read,
    Skip,
}

struct Reader<'a> {
    file: &'a File,
    tree: &'a Tree,
    /// So that an alias is read once. `None` marks a node that is being read.
    read: HashMap<(NodeId, Inverses), Option<Result<Transform>>>,
    depth: usize,
    /// How many have been read from arrays.
    numbers: u64,
    /// Whether a parameter of the transform at hand had a unit.
    has_units: bool,
}

impl Reader<'_> {
    fn wcs(&mut self, node: NodeId) -> Result<Wcs> {
        let tree = self.tree;
        let nodes = schema::items(tree, required(tree, node, "steps")?)?;
        let mut steps = Vec::new();
        for &step in &nodes[..nodes.len().saturating_sub(1)] {
            steps.push(self.transform(required(tree, step, "transform")?, Inverses::Read)?);
        }
        let mut frames = Vec::new();
        for (index, &step) in nodes.iter().enumerate().filter(|_| !steps.is_empty()) {
            let frame = frames::read(tree, required(tree, step, "frame")?)?;
            let axes = if index == 0 { steps[0].inputs() } else { steps[index - 1].outputs() };
            // Pipelines store frames on the way whose axes are not those of their transforms.
            let is_inner = index != 0 && index != steps.len();
            let is_plain = frame.axes.is_empty() || is_inner && frame.axes.len() != axes;
            frames.push(if is_plain { Frame::plain(&frame.name, axes) } else { frame });
        }
        let place = |error| located(tree, node, error);
        let mut wcs = Wcs::new(frames, steps).map_err(place)?;
        wcs.bounding_box =
            self.bounding_box(required(tree, nodes[0], "transform")?, &wcs.frames[0])?;
        if let Some(shape) = optional(tree, node, "pixel_shape") {
            let lengths = schema::items(tree, shape)?.iter().map(|&x| schema::integer(tree, x));
            wcs = wcs.with_pixel_shape(lengths.collect::<Result<_>>()?);
        }
        wcs.forward(true).map_err(place)?;
        Ok(wcs)
    }

    fn transform(&mut self, node: NodeId, inverses: Inverses) -> Result<Transform> {
        match self.read.get(&(node, inverses)) {
            Some(Some(known)) => return known.clone(),
            Some(None) => {
                return Err(invalid(self.tree, node, "a cycle: the transform holds itself"));
            }
            None if self.depth > MAX_DEPTH => {
                let cause = format_args!("transforms are nested over {MAX_DEPTH} deep");
                return Err(ErrorKind::OverLimit.because(cause));
            }
            None => self.read.insert((node, inverses), None),
        };
        self.depth += 1;
        let transform = self.with_stored_inverse(node, inverses);
        self.depth -= 1;
        self.read.insert((node, inverses), Some(transform.clone()));
        transform
    }

    fn with_stored_inverse(&mut self, node: NodeId, inverses: Inverses) -> Result<Transform> {
        let stored = optional(self.tree, node, "inverse").filter(|_| inverses == Inverses::Read);
        let inner = if stored.is_some() { Inverses::Skip } else { inverses };
        let tag = unversioned(self.tree, node);
        let transform = match tag.strip_prefix(TRANSFORM).or(tag.strip_prefix(GWCS)) {
            Some("regions_selector") => self.regions(node, inner)?,
            Some("label_mapper") => self.label_mapper(node)?,
            Some("fix_inputs") => self.fix_inputs(node)?,
            Some(name) if compound::NAMES.contains(&name) => self.compound(name, node, inner)?,
            _ => self.leaf(node)?,
        };
        Ok(match stored.map(|inverse| self.transform(inverse, Inverses::Skip)) {
            Some(Ok(inverse)) => transform.with_inverse(&inverse),
            Some(Err(error)) => transform.with_refused_inverse(error),
            None => transform,
        })
    }

    #[cold]
    fn unsupported(&self, node: NodeId, what: impl std::fmt::Display) -> Error {
        invalid(self.tree, node, format_args!("{what} is not supported"))
    }

    /// Names the place in an error that comes from outside the tree's reading.
    fn at<T>(&self, node: NodeId, result: Result<T>) -> Result<T> {
        result.map_err(|error| located(self.tree, node, error))
    }
}
