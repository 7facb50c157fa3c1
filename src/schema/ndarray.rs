//! `core/ndarray`: an array's description, and where its elements are.

use super::datatype::{self, read_axes, read_byteorder};
use super::{has_tag, inline, insert_integers, insert_scalar, integer, invalid, items, required};
use crate::Result;
use crate::ndarray::{Array, ByteOrder, Datatype, Form, Numeric, element_count};
use crate::tree::{Kind, NodeId, Scalar, Tree};

/// The tag of standard 1.6.0 and later.
pub const TAG: &str = "tag:stsci.edu:asdf/core/ndarray-1.1.0";
/// The tag of earlier standards. It has no `float16`.
pub const OLD_TAG: &str = "tag:stsci.edu:asdf/core/ndarray-1.0.0";

/// The keys of an array's node that give its elements, in the order in which they are written.
pub const STORAGE_KEYS: &[&str] =
    &["source", "data", "datatype", "shape", "byteorder", "offset", "strides", "mask"];

/// The block that an array's `source` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source<'a> {
    /// A block of the same file; negative numbers count from the end.
    Internal(i64),
    /// The first block of the file with this URI.
    External(&'a str),
}

/// Whether the node is tagged as an array.
pub fn is_array(tree: &Tree, node: NodeId) -> bool {
    has_tag(tree, node, "core/ndarray")
}

/// Whether the node is an array, by its tag or by its keys.
pub fn describes_array(tree: &Tree, node: NodeId) -> bool {
    tree.kind(node) != Kind::Scalar && (is_array(tree, node) || source(tree, node).is_some())
}

/// The block that `node` refers to, if it is an array in a block.
///
/// Schemas also embed arrays under other tags or none; those are known by their keys.
pub fn source(tree: &Tree, node: NodeId) -> Option<Source<'_>> {
    let source = tree.get(node, "source")?;
    let has_keys =
        || ["datatype", "byteorder", "shape"].iter().all(|key| tree.get(node, key).is_some());
    match tree.scalar(source)? {
        _ if !is_array(tree, node) && !has_keys() => None,
        Scalar::Int(number) => number.try_into().ok().map(Source::Internal),
        Scalar::Str(name) => Some(Source::External(name)),
        _ => None,
    }
}

/// Whether the array has as many rows as its block holds.
pub fn is_open_ended(tree: &Tree, node: NodeId) -> bool {
    tree.lookup(node, "shape/0").and_then(|first| tree.text(first)) == Some("*")
}

/// Reads the description of an array in a block of `block_size` bytes.
pub fn read_form(tree: &Tree, node: NodeId, block_size: u64) -> Result<Form> {
    let byteorder = read_byteorder(tree, required(tree, node, "byteorder")?)?;
    let datatype = datatype::read(tree, required(tree, node, "datatype")?, byteorder)?;
    let offset = tree.get(node, "offset").map_or(Ok(0), |offset| integer(tree, offset))?;
    let strides =
        tree.get(node, "strides").map(|n| read_axes(tree, items(tree, n)?)).transpose()?;
    let shape = match items(tree, required(tree, node, "shape")?)? {
        [first, rest @ ..] if tree.text(*first) == Some("*") => {
            datatype::check_dimensions(rest.len() + 1)?;
            let mut shape = read_axes(tree, rest)?;
            let packed = element_count(&shape).saturating_mul(datatype.size());
            let row = strides.iter().flatten().next().map_or(packed, |s: &i64| s.unsigned_abs());
            shape.insert(0, block_size.saturating_sub(offset).checked_div(row).unwrap_or(0));
            shape
        }
        axes => read_axes(tree, axes)?,
    };
    if strides.as_ref().is_some_and(|strides| strides.len() != shape.len()) {
        return Err(invalid(tree, node, "`strides` and `shape` differ in length"));
    }
    Ok(Form { datatype, byteorder, shape, strides, offset })
}

/// Reads an array whose elements are in the tree. `null` elements are zero, and masked.
pub fn read_inline(tree: &Tree, node: NodeId) -> Result<Array> {
    if tree.kind(node) == Kind::Sequence {
        return inline::read(tree, node, None, None);
    }
    let Some(data) = tree.get(node, "data") else {
        return Err(invalid(
            tree,
            node,
            "an array needs `data`, or a block number or file name as `source`",
        ));
    };
    let datatype = tree.get(node, "datatype").map(|n| datatype::read(tree, n, ByteOrder::HOST));
    let shape = tree.get(node, "shape").map(|shape| items(tree, shape)).transpose()?;
    // An open first axis leaves the shape to the data.
    let shape =
        shape.filter(|axes| axes.first().is_none_or(|&first| tree.text(first) != Some("*")));
    let shape = shape.map(|axes| read_axes(tree, axes)).transpose()?;
    inline::read(tree, data, datatype.transpose()?.map(|d| d.in_host_order()), shape)
}

/// The datatype of the array at `node`, if it is one and states a valid type.
pub fn stated_datatype(tree: &Tree, node: NodeId) -> Option<Datatype> {
    let stated = tree.get(node, "datatype").filter(|_| is_array(tree, node))?;
    datatype::read(tree, stated, ByteOrder::HOST).ok()
}

/// Whether the inline array at `node` states another `shape` than its data has.
pub fn contradicts(tree: &Tree, node: NodeId, shape: &[u64]) -> bool {
    let differs = |(&axis, &length): (&NodeId, &u64)| {
        tree.text(axis) != Some("*") && integer(tree, axis) != Ok(length)
    };
    let stated = tree.get(node, "shape").map(|axes| tree.items(axes));
    stated.is_some_and(|axes| axes.len() != shape.len() || axes.iter().zip(shape).any(differs))
}

/// Reads a `mask` that is one value.
pub fn read_sentinel(tree: &Tree, node: NodeId) -> Result<Numeric> {
    inline::read_number(tree, node)?
        .ok_or_else(|| invalid(tree, node, "expected a number or an array"))
}

/// Makes a `mask` that is one value.
pub fn write_sentinel(tree: &mut Tree, sentinel: Numeric) -> NodeId {
    match sentinel {
        Numeric::Integer(value) => tree.add_scalar(Scalar::Int(value)),
        Numeric::Float(value) => tree.add_scalar(Scalar::Float(value)),
        Numeric::Complex(value) => inline::write_complex(tree, value),
    }
}

/// Makes an untagged node for an array in block `source`.
pub fn write_form(tree: &mut Tree, form: &Form, source: usize) -> NodeId {
    let node = tree.add_mapping();
    insert_scalar(tree, node, "source", Scalar::Int(source as i128));
    insert_datatype(tree, node, &form.datatype);
    insert_integers(tree, node, "shape", &form.shape);
    insert_scalar(tree, node, "byteorder", Scalar::Str(form.byteorder.into()));
    if form.offset > 0 {
        insert_scalar(tree, node, "offset", Scalar::Int(form.offset.into()));
    }
    if let Some(strides) = form.strides.as_ref().filter(|_| !form.layout().is_packed()) {
        insert_integers(tree, node, "strides", strides);
    }
    node
}

/// Makes an untagged node that holds the elements of an array with at least one axis.
pub fn write_inline(tree: &mut Tree, array: &Array) -> Result<NodeId> {
    let datatype = array.form.datatype.in_host_order();
    inline::check_size(&datatype, &array.form.shape)?;
    let data = inline::write(tree, &datatype, &array.form.shape, &array.read_bytes()?)?;
    let node = with_data(tree, data, &datatype);
    insert_integers(tree, node, "shape", &array.form.shape);
    Ok(node)
}

/// Makes an untagged node with a type but neither elements nor a shape.
pub fn write_empty(tree: &mut Tree, datatype: &Datatype) -> NodeId {
    let data = super::flow_list(tree, []);
    with_data(tree, data, datatype)
}

fn with_data(tree: &mut Tree, data: NodeId, datatype: &Datatype) -> NodeId {
    let node = tree.add_mapping();
    tree.insert(node, "data", data);
    insert_datatype(tree, node, datatype);
    node
}

fn insert_datatype(tree: &mut Tree, node: NodeId, datatype: &Datatype) {
    let datatype = datatype::write(tree, datatype);
    tree.insert(node, "datatype", datatype);
}
