//! Turns a flat list into a subtree.

use std::ffi::CStr;

use super::flat::asdfx_kind_t::*;
use super::flat::{asdfx_flat_t, asdfx_item_t};
use crate::capi::builtin::Builtin;
use crate::capi::core::ndarray::read::invalid;
use crate::capi::pointers::{Ref, Text, null_argument, slice};
use crate::capi::types::*;
use crate::capi::value::read::status;
use crate::capi::value::store::{Bytes, emitted, writable};
use crate::schema::{integer, write_complex};
use crate::tree::{Kind, NodeId, Scalar, Style, Tree};
use crate::{File, Result};

struct Flat<'a> {
    items: &'a [asdfx_item_t],
    text: &'a [u8],
    arrays: Vec<NodeId>,
}

/// The `size` entries of `list` from `integer` on.
fn part<'a, T>(list: &'a [T], item: &asdfx_item_t) -> Result<&'a [T]> {
    let part = list.get(item.integer as usize..).and_then(|rest| rest.get(..item.size as usize));
    part.ok_or_else(|| invalid("an item reaches outside the list or its text"))
}

fn node_of(nodes: &[NodeId], item: &asdfx_item_t) -> Result<NodeId> {
    let node = nodes.get(item.integer as usize).copied();
    node.ok_or_else(|| invalid("an item names no earlier item, or no array"))
}

impl Flat<'_> {
    fn set(&self, file: &mut File, path: &str) -> Result<()> {
        let mut nodes = Vec::with_capacity(self.items.len());
        for item in self.items {
            let node = self.node(file, item, &nodes)?;
            if item.tag > 0 {
                let tag = self.text.get(item.tag as usize..).map(CStr::from_bytes_until_nul);
                let tag = tag.and_then(|tag| tag.ok()?.to_str().ok());
                file.tree_mut()?
                    .set_tag(node, Some(tag.ok_or_else(|| invalid("a tag is not text"))?));
            }
            nodes.push(node);
        }
        let (tree, top) =
            (file.tree_mut()?, *nodes.first().ok_or_else(|| invalid("the list is empty"))?);
        for (item, &node) in self.items.iter().zip(&nodes) {
            if matches!(item.kind.get(), Some(ASDFX_KIND_SEQUENCE | ASDFX_KIND_MAPPING)) {
                fill(tree, node, part(&nodes, item)?)?;
            }
        }
        if tree.lookup(tree.root(), path) == Some(tree.root()) && tree.tag(top).is_none() {
            let tag = tree.tag(tree.root()).map(str::to_owned);
            tree.set_tag(top, tag.as_deref());
        }
        file.set(path, top)
    }

    /// The node of `item`, without children.
    fn node(&self, file: &mut File, item: &asdfx_item_t, earlier: &[NodeId]) -> Result<NodeId> {
        let text =
            || str::from_utf8(part(self.text, item)?).map_err(|_| invalid("a string is not UTF-8"));
        let tree = file.tree_mut()?;
        Ok(match item.kind.get().ok_or_else(|| invalid("an item's kind is unknown"))? {
            ASDFX_KIND_NULL => tree.add_scalar(Scalar::Null),
            ASDFX_KIND_BOOL => tree.add_scalar(Scalar::Bool(item.integer != 0)),
            ASDFX_KIND_INTEGER if integer::LITERALS.contains(&item.integer) => {
                tree.add_scalar(Scalar::Int(item.integer.into()))
            }
            ASDFX_KIND_INTEGER => {
                file.add_large_integer(&format!("-{:#x}", item.integer.unsigned_abs()))?
            }
            ASDFX_KIND_BIG_INTEGER => file.add_large_integer(text()?)?,
            ASDFX_KIND_FLOAT => tree.add_scalar(Scalar::Float(item.real)),
            ASDFX_KIND_COMPLEX => write_complex(tree, [item.real, item.imaginary]),
            ASDFX_KIND_STRING => tree.add_scalar(Scalar::Str(text()?)),
            ASDFX_KIND_TIMESTAMP => {
                tree.add_timestamp(text()?).ok_or_else(|| invalid("a timestamp is malformed"))?
            }
            ASDFX_KIND_SEQUENCE => tree.add_sequence(),
            ASDFX_KIND_MAPPING => tree.add_mapping(),
            ASDFX_KIND_NDARRAY => node_of(&self.arrays, item)?,
            ASDFX_KIND_ALIAS => node_of(earlier, item)?,
        })
    }
}

fn fill(tree: &mut Tree, container: NodeId, children: &[NodeId]) -> Result<()> {
    if tree.kind(container) == Kind::Sequence {
        let is_simple =
            |&child: &_| tree.kind(child) == Kind::Scalar && tree.as_timestamp(child).is_none();
        if children.iter().all(is_simple) {
            tree.set_style(container, Style::Flow);
        }
        children.iter().for_each(|&child| tree.push(container, child));
        return Ok(());
    }
    children.chunks(2).try_for_each(|entry| match *entry {
        [key, value] if tree.kind(key) == Kind::Scalar => {
            tree.push_entry(container, key, value);
            Ok(())
        }
        _ => Err(invalid("each key needs a value, and must be a scalar of at most 64 bits")),
    })
}

/// Sets `path` to the subtree that `flat` lists. Its array items are places among the `count`
/// `arrays`, which are taken as `asdf_set_ndarray` takes one. All stays the caller's.
///
/// An integer that the standard does not let a tree spell out becomes a `core/integer`. An empty
/// `path` replaces the root, which keeps its tag unless the first item has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_unflatten(
    file: Ref<asdf_file_t>,
    path: Text,
    flat: Option<&asdfx_flat_t>,
    arrays: *const *const asdf_ndarray_t,
    count: usize,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its lists and its arrays. A set has the file to itself.
    let set = |file: &asdf_file_t| unsafe {
        let (flat, path) = (flat.ok_or_else(|| null_argument("flat"))?, Bytes::from(path));
        let lists = slice(flat.items, flat.count).zip(slice(flat.text.cast(), flat.text_size));
        let (items, text) = lists.ok_or_else(|| null_argument("items or text"))?;
        let arrays =
            slice(arrays, count).filter(|arrays| arrays.iter().all(|array| !array.is_null()));
        let arrays = arrays.ok_or_else(|| null_argument("arrays"))?.iter();
        let arrays =
            arrays.map(|&array| asdf_ndarray_t::serialize(array, file)).collect::<Result<_>>()?;
        file.edit(|file| Flat { items, text, arrays }.set(file, path.str()?))
    };
    status(|| writable(file).and_then(|file| emitted(file, set(file))))
}
