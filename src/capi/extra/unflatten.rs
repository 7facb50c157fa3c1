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
use crate::codec::Codec;
use crate::ndarray::Form;
use crate::schema::{integer, write_complex};
use crate::tree::{Kind, NodeId, Scalar, Style, Tree, no_room};
use crate::{File, Result};

pub(super) struct Flat<'a> {
    pub items: &'a [asdfx_item_t],
    text: &'a [u8],
    arrays: Vec<Given>,
}

/// An array of the caller's, as far as it is known before the file is changed.
enum Given {
    Added(NodeId),
    Pending(Form, Option<Codec>),
}

/// The `size` entries of `list` from `integer` on.
pub(super) fn part<'a, T>(list: &'a [T], item: &asdfx_item_t) -> Result<&'a [T]> {
    let part = list.get(item.integer as usize..).and_then(|rest| rest.get(..item.size as usize));
    part.ok_or_else(|| invalid("an item reaches outside the list or its text"))
}

pub(super) fn node_of(nodes: &[NodeId], item: &asdfx_item_t) -> Result<NodeId> {
    let node = nodes.get(item.integer as usize).copied();
    node.ok_or_else(|| invalid("the list is empty, or an item names no earlier one"))
}

impl<'a> Flat<'a> {
    /// # Safety
    /// The lists are null or valid.
    pub unsafe fn new(flat: Option<&'a asdfx_flat_t>) -> Result<Self> {
        let flat = flat.ok_or_else(|| null_argument("flat"))?;
        // SAFETY: the caller's promise is the one needed.
        let lists =
            unsafe { slice(flat.items, flat.count).zip(slice(flat.text.cast(), flat.text_size)) };
        let (items, text) = lists.ok_or_else(|| null_argument("items or text"))?;
        Ok(Self { items, text, arrays: Vec::new() })
    }

    /// Takes the caller's arrays, and adds those that have their data to `file`.
    ///
    /// # Safety
    /// The list and its arrays are null or valid, and the caller has the file to itself.
    pub unsafe fn take_arrays(
        &mut self,
        file: &asdf_file_t,
        arrays: *const *const asdf_ndarray_t,
        count: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise is the one needed.
        unsafe {
            let arrays =
                slice(arrays, count).filter(|arrays| arrays.iter().all(|array| !array.is_null()));
            let arrays = arrays.ok_or_else(|| null_argument("arrays"))?;
            let mut is_pending = vec![false; count];
            for item in self.items.iter().filter(|item| item.kind.get() == Some(ASDFX_KIND_PENDING))
            {
                let places = is_pending.iter_mut().skip(item.integer as usize);
                places.take(if item.size == 1 { 2 } else { 1 }).for_each(|flag| *flag = true);
            }
            let take = |(&array, is_pending): (&*const asdf_ndarray_t, bool)| match is_pending {
                true => {
                    Ok(Given::Pending((*array).form()?, (*array).choices().compressor()?.flatten()))
                }
                false => asdf_ndarray_t::serialize(array, file).map(Given::Added),
            };
            self.arrays = arrays.iter().zip(is_pending).map(take).collect::<Result<_>>()?;
            Ok(())
        }
    }

    fn set(&self, file: &mut File, path: &str) -> Result<()> {
        let mut nodes = self.make_room(file)?;
        for item in self.items {
            nodes.push(self.tagged_node(file, item, &nodes)?);
        }
        let (tree, top) = (file.tree_mut()?, node_of(&nodes, &Default::default())?);
        for (item, &node) in self.items.iter().zip(&nodes) {
            if item.is_container() {
                fill(tree, node, part(&nodes, item)?)?;
            }
        }
        if tree.lookup(tree.root(), path) == Some(tree.root()) && tree.tag(top).is_none() {
            let tag = tree.tag(tree.root()).map(str::to_owned);
            tree.set_tag(top, tag.as_deref());
        }
        file.set(path, top)
    }

    /// Makes room in `file` for the items, and gives an empty list with room for their nodes.
    pub fn make_room(&self, file: &mut File) -> Result<Vec<NodeId>> {
        // A number has no text yet.
        const LONGEST_NUMBER: usize = 24;
        let (count, mut nodes) = (self.items.len(), Vec::new());
        file.tree_mut()?.reserve(count, self.text.len() + LONGEST_NUMBER * count)?;
        nodes.try_reserve_exact(count).map_err(no_room).map(|()| nodes)
    }

    pub fn tag(&self, item: &asdfx_item_t) -> Result<Option<&'a str>> {
        let text = self.text.get(item.tag as usize..).map(CStr::from_bytes_until_nul);
        let tag = || text?.ok()?.to_str().ok();
        (item.tag > 0).then(|| tag().ok_or_else(|| invalid("a tag is not text"))).transpose()
    }

    /// The node of `item`, with its tag but without children.
    pub fn tagged_node(
        &self,
        file: &mut File,
        item: &asdfx_item_t,
        earlier: &[NodeId],
    ) -> Result<NodeId> {
        let node = self.node(file, item, earlier)?;
        if let Some(tag) = self.tag(item)? {
            file.tree_mut()?.set_tag(node, Some(tag));
        }
        Ok(node)
    }

    fn array(&self, file: &mut File, place: i64) -> Result<NodeId> {
        match self.arrays.get(place as usize).ok_or_else(|| invalid("an item names no array"))? {
            Given::Added(node) => Ok(*node),
            Given::Pending(form, codec) => file.add_pending(form, *codec),
        }
    }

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
            ASDFX_KIND_PENDING if item.size == 1 => {
                let node = self.array(file, item.integer)?;
                let mask = self.array(file, item.integer + 1)?;
                file.tree_mut()?.insert(node, "mask", mask);
                node
            }
            ASDFX_KIND_NDARRAY | ASDFX_KIND_PENDING => self.array(file, item.integer)?,
            ASDFX_KIND_ALIAS => node_of(earlier, item)?,
        })
    }
}

pub(super) fn fill(tree: &mut Tree, container: NodeId, children: &[NodeId]) -> Result<()> {
    tree.reserve_in(container, children.len(), 0)?;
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
        let (path, mut flat) = (Bytes::from(path), Flat::new(flat)?);
        flat.take_arrays(file, arrays, count)?;
        file.edit(|file| flat.set(file, path.str()?))
    };
    status(|| writable(file).and_then(|file| emitted(file, set(file))))
}
