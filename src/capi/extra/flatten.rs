//! Turns a subtree into a flat list.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::arrays::reported;
use super::flat::asdfx_kind_t::{self, *};
use super::flat::{asdfx_flat_t, asdfx_item_t};
use crate::capi::builtin::allocated;
use crate::capi::core::ndarray::read::invalid;
use crate::capi::diagnostics::recorded;
use crate::capi::ffi::guard;
use crate::capi::heap::Malloced;
use crate::capi::pointers::{Out, Ref, Text, null_argument};
use crate::capi::types::asdf_value_err_t::*;
use crate::capi::types::*;
use crate::capi::value::read::status;
use crate::ndarray::{Fit, Numeric};
use crate::schema::{has_tag, ndarray};
use crate::tree::{Kind, NodeId, Scalar, Tree, YAML_PREFIX, iso_timestamp, no_room, split_path};
use crate::{ErrorKind, File, Result};

/// A shorter scalar is repeated wherever an alias names it.
const WORTH_AN_ALIAS: usize = 64;

struct Flattening<'a> {
    file: &'a File,
    tree: &'a Tree,
    /// The node of each item, also of those still to be made.
    nodes: Vec<NodeId>,
    items: Vec<asdfx_item_t>,
    text: Vec<u8>,
    places: HashMap<NodeId, usize>,
    tags: HashMap<&'a str, u32>,
}

fn item(kind: asdfx_kind_t, integer: i64, size: usize) -> asdfx_item_t {
    asdfx_item_t { kind: kind.into(), integer, size: size as u64, ..Default::default() }
}

impl<'a> Flattening<'a> {
    fn run(file: &'a File, top: NodeId) -> Result<Self> {
        let (items, places, tags) = Default::default();
        let mut this =
            Self { file, tree: file.tree()?, nodes: vec![top], items, text: vec![0], places, tags };
        while let Some(&node) = this.nodes.get(this.items.len()) {
            this.make_room(node)?;
            let item = this.item_of(node)?;
            this.items.push(item);
        }
        Ok(this)
    }

    /// So that a tree too large for memory is an error.
    fn make_room(&mut self, node: NodeId) -> Result<()> {
        let length = |text: Option<&str>| text.map_or(0, str::len);
        let bytes = length(self.tree.text(node)) + length(self.tree.tag(node));
        self.items.try_reserve(1).map_err(no_room)?;
        self.places.try_reserve(1).map_err(no_room)?;
        self.nodes.try_reserve(2 * self.tree.len(node)).map_err(no_room)?;
        self.text.try_reserve(bytes + 16).map_err(no_room)
    }

    fn item_of(&mut self, node: NodeId) -> Result<asdfx_item_t> {
        let tree = self.tree;
        if tree.text(node).is_none_or(|text| text.len() >= WORTH_AN_ALIAS) {
            match self.places.entry(node) {
                Entry::Occupied(first) => {
                    return Ok(item(ASDFX_KIND_ALIAS, *first.get() as i64, 0));
                }
                Entry::Vacant(place) => place.insert(self.items.len()),
            };
        }
        if let Some(scalar) = tree.scalar(node) {
            return self.scalar(node, scalar);
        }
        if ndarray::is_array(tree, node) {
            return Ok(item(ASDFX_KIND_NDARRAY, node.index() as i64, 0));
        }
        if let Some(digits) = self.file.large_integer(node)? {
            return Ok(self.text(ASDFX_KIND_BIG_INTEGER, &digits));
        }
        let first = self.nodes.len();
        self.nodes.extend(tree.items(node));
        self.nodes.extend(tree.entries(node).iter().flat_map(|&(key, value)| [key, value]));
        let kind =
            if tree.kind(node) == Kind::Mapping { ASDFX_KIND_MAPPING } else { ASDFX_KIND_SEQUENCE };
        let tag = if node == tree.root() { 0 } else { self.tag(node)? };
        Ok(asdfx_item_t { tag, ..item(kind, first as i64, self.nodes.len() - first) })
    }

    fn scalar(&mut self, node: NodeId, scalar: Scalar<'_>) -> Result<asdfx_item_t> {
        let (tree, text) = (self.tree, self.tree.text(node).unwrap_or_default());
        let float = |real| asdfx_item_t { real, ..item(ASDFX_KIND_FLOAT, 0, 0) };
        if has_tag(tree, node, "core/complex")
            && let Numeric::Complex([real, imaginary]) = ndarray::read_sentinel(tree, node)?
        {
            return Ok(asdfx_item_t { real, imaginary, ..item(ASDFX_KIND_COMPLEX, 0, 0) });
        }
        let tag = self.tag(node)?;
        if let Some(iso) = tree.as_timestamp(node).filter(|_| tag == 0).and_then(iso_timestamp) {
            return Ok(self.text(ASDFX_KIND_TIMESTAMP, &iso));
        }
        Ok(match scalar {
            Scalar::Null if tag == 0 => item(ASDFX_KIND_NULL, 0, 0),
            Scalar::Bool(value) if tag == 0 => item(ASDFX_KIND_BOOL, value.into(), 0),
            Scalar::Int(value) if tag == 0 => match value.try_into() {
                Ok(value) => item(ASDFX_KIND_INTEGER, value, 0),
                Err(_) => self.text(ASDFX_KIND_BIG_INTEGER, &value.to_string()),
            },
            Scalar::HugeInt(value) if tag == 0 => {
                self.text(ASDFX_KIND_BIG_INTEGER, &digits(text, value))
            }
            Scalar::Float(value) if tag == 0 && tree.as_str(node).is_none() => float(value),
            Scalar::Float32(value) if tag == 0 => float(value.into()),
            _ => asdfx_item_t { tag, ..self.text(ASDFX_KIND_STRING, text) },
        })
    }

    fn text(&mut self, kind: asdfx_kind_t, text: &str) -> asdfx_item_t {
        let offset = self.text.len() as i64;
        self.text.extend(text.as_bytes());
        item(kind, offset, text.len())
    }

    /// The offset of the node's tag, unless the item's kind says all that the tag does.
    fn tag(&mut self, node: NodeId) -> Result<u32> {
        let is_timestamp = |tag: &str| tag.strip_prefix(YAML_PREFIX) == Some("timestamp");
        let Some(tag) = self.tree.telling_tag(node).filter(|tag| !is_timestamp(tag)) else {
            return Ok(0);
        };
        let next = u32::try_from(self.text.len())
            .map_err(|_| ErrorKind::OverLimit.because("the subtree has over 4 GiB of text"))?;
        let offset = *self.tags.entry(tag).or_insert(next);
        if offset == next {
            self.text.extend(tag.bytes().chain([0]));
        }
        Ok(offset)
    }

    /// One block from `malloc`: the struct, the items, their nodes and the text.
    fn hand_over(&self) -> Result<*mut asdfx_flat_t> {
        let (count, text_size) = (self.items.len(), self.text.len());
        let size = size_of::<asdfx_flat_t>() + size_of_val(&self.items[..]) + 4 * count + text_size;
        let flat = Malloced::new(size)?.hand_over::<asdfx_flat_t>();
        // SAFETY: the block has room for the four parts, and none needs a wider alignment than
        // the one before it.
        unsafe {
            let items = flat.add(1).cast::<asdfx_item_t>();
            let nodes = items.add(count).cast::<u32>();
            let text = nodes.add(count).cast::<u8>();
            for (place, node) in self.nodes.iter().enumerate() {
                nodes.add(place).write(node.index() as u32);
            }
            items.copy_from(self.items.as_ptr(), count);
            text.copy_from(self.text.as_ptr(), text_size);
            flat.write(asdfx_flat_t { items, count, text: text.cast(), text_size });
        }
        Ok(flat)
    }
}

/// An integer beyond 64 bits, without the spellings that only YAML has.
fn digits(text: &str, rounded: f64) -> String {
    let (sign, body) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    match body.replace('_', "") {
        body if body.contains(':') => format!("{rounded:.0}"),
        body if body.starts_with('0') && !body.contains(['x', 'b']) => format!("{sign}0o{body}"),
        body => format!("{sign}{body}"),
    }
}

/// Gives the subtree at `path` as one list, which the caller releases with one `asdf_free`.
///
/// Scalars have the types that Python gives them, and one with a tag that is not YAML's own or
/// `core/complex` is a string. Merge keys are applied, and the root's tag is left out.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_flatten(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*mut asdfx_flat_t>,
) -> asdf_value_err_t {
    deliver(file, out, |file| {
        let (tree, path) = (file.tree()?, path.named("path")?);
        tree.lookup(tree.root(), path)
            .map(|top| Flattening::run(file, top)?.hand_over())
            .transpose()
    })
}

/// As `asdfx_flatten`, for the node with a number from `asdfx_flat_nodes`.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_flatten_node(
    file: Ref<asdf_file_t>,
    node: u32,
    out: Out<*mut asdfx_flat_t>,
) -> asdf_value_err_t {
    deliver(file, out, |file| {
        let top = file.tree()?.node_at(node as usize);
        top.map(|top| Flattening::run(file, top)?.hand_over()).transpose()
    })
}

/// As `asdfx_flatten`, for a sequence that describes `path` itself, for a binding that follows it
/// through values of its own. Each component has three items: its text, the value of a key that is
/// spelled so, and the number of the node that it leads to, or null. A malformed path is not found.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_flatten_path(
    file: Ref<asdf_file_t>,
    path: Text,
    out: Out<*mut asdfx_flat_t>,
) -> asdf_value_err_t {
    deliver(file, out, |file| {
        let (tree, path) = (file.tree()?, path.named("path")?);
        let Ok(steps) = split_path(path) else { return Ok(None) };
        let mut node = Some(tree.root());
        let mut describe = |own: &mut Tree, step: &str| {
            node = node.and_then(|node| match tree.kind(node) {
                Kind::Mapping => tree.get(node, step),
                _ => tree.lookup(node, step).filter(|&item| item != node),
            });
            let number = node.map_or(Scalar::Null, |node| Scalar::Int(node.index() as i128));
            [own.add_scalar(Scalar::Str(step)), own.add_plain(step), own.add_scalar(number)]
        };
        list_of(|own| steps.iter().flat_map(|step| describe(own, step)).collect()).map(Some)
    })
}

/// The list of a sequence of the nodes that `make` makes in a tree of their own.
pub(super) fn list_of(make: impl FnOnce(&mut Tree) -> Vec<NodeId>) -> Result<*mut asdfx_flat_t> {
    let mut file = File::new();
    let tree = file.tree_mut()?;
    let list = tree.add_sequence();
    make(tree).into_iter().for_each(|item| tree.push(list, item));
    Flattening::run(&file, list)?.hand_over()
}

/// Gives C the list that `make` makes, if it finds something to make one of.
pub(super) fn deliver(
    file: Ref<asdf_file_t>,
    out: Out<*mut asdfx_flat_t>,
    make: impl FnOnce(&File) -> Result<Option<*mut asdfx_flat_t>>,
) -> asdf_value_err_t {
    let flatten = || {
        let (file, out) = (
            file.ok_or_else(|| null_argument("file"))?.file()?,
            out.ok_or_else(|| null_argument("out"))?,
        );
        Ok(make(file)?.map(|flat| _ = out.write(flat)).ok_or(ASDF_VALUE_ERR_NOT_FOUND))
    };
    status(|| recorded(file, flatten()).unwrap_or(Err(ASDF_VALUE_ERR_PARSE_FAILURE)))
}

/// The number of each item's node, in a list that this library made. Each opening of the same
/// bytes gives the same numbers. They belong to the list.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_flat_nodes(flat: Option<&asdfx_flat_t>) -> *const u32 {
    guard(|| flat.map_or(std::ptr::null(), |flat| flat.items.wrapping_add(flat.count).cast()))
}

/// Reads the array whose item, in a list from this file, has this `integer`. Each opening of the
/// same bytes gives the same numbers. Inline integers of no stated type are `int64`, as in Python.
/// The caller releases `*out` with `asdf_ndarray_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_ndarray_of_item(
    file: Ref<asdf_file_t>,
    integer: i64,
    out: Out<*mut asdf_ndarray_t>,
) -> asdf_ndarray_err_t {
    reported(file, || {
        let (file, out) =
            (file.ok_or_else(|| null_argument("file"))?, out.ok_or_else(|| null_argument("out"))?);
        let tree = file.file()?.tree()?;
        let node = tree.node_at(integer as usize).filter(|&node| ndarray::is_array(tree, node));
        let node = node.ok_or_else(|| invalid("no array has that number"))?;
        let array = file.file()?.array_in_standard_type(node)?;
        let value = asdf_value_t::new(file, node);
        out.write(allocated(|ndarray: &mut asdf_ndarray_t| ndarray.stand_for(&value, array))?);
        Ok(Fit::InRange)
    })
}
