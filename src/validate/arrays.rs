//! What schemas ask of arrays, and whether an array fits its block.

use super::compile::Literal;
use super::value::{are_equal, own_tag};
use crate::ndarray::{ByteOrder, Datatype, Field, Number};
use crate::schema::{datatype, ndarray};
use crate::tree::{Kind, NodeId, Tree};
use crate::{ErrorKind, File, Result};

pub(super) fn is_array(tree: &Tree, node: NodeId) -> bool {
    own_tag(tree, node).is_some_and(|tag| tag.starts_with("tag:stsci.edu:asdf/core/ndarray-"))
}

pub(super) fn axes(tree: &Tree, node: NodeId) -> Option<u64> {
    let count = match tree.get(node, "shape") {
        Some(shape) => tree.len(shape),
        None => ndarray::read_inline(tree, node).ok()?.form.shape.len(),
    };
    Some(count as u64)
}

/// The type of the array's elements. Inline integers of no stated type have 64 bits.
pub(super) fn datatype_of(tree: &Tree, node: NodeId) -> Option<Datatype> {
    if let Some(stated) = tree.get(node, "datatype") {
        return datatype::read(tree, stated, ByteOrder::HOST).ok();
    }
    Some(match ndarray::read_inline(tree, node).ok()?.form.datatype {
        Datatype::Number(number) if number.is_integer() => Number::Int64.into(),
        other => other,
    })
}

/// Whether the node, if it is an array, has the `wanted` type, or one that becomes it without loss.
pub(super) fn has_datatype(tree: &Tree, node: NodeId, wanted: &Literal, is_exact: bool) -> bool {
    if !is_array(tree, node) {
        return true;
    }
    let Literal(own, wanted) = wanted;
    if let Some(stated) = tree.get(node, "datatype").filter(|_| is_exact) {
        return is_spelled_alike((tree, stated), (own, *wanted));
    }
    let types = datatype_of(tree, node).zip(datatype::read(own, *wanted, ByteOrder::HOST).ok());
    types.is_some_and(|(from, to)| from == to || !is_exact && widens(&from, &to))
}

/// A schema's fields may have remarks, such as a `description`.
fn is_spelled_alike((tree, stated): (&Tree, NodeId), (own, wanted): (&Tree, NodeId)) -> bool {
    let (fields, wanted_fields) = (tree.items(stated), own.items(wanted));
    if wanted_fields.first().is_none_or(|&field| own.kind(field) != Kind::Mapping) {
        return are_equal((tree, stated), (own, wanted));
    }
    let is_alike = |(&field, &wanted): (&NodeId, &NodeId)| {
        ["name", "datatype", "byteorder", "shape"].iter().all(|key| {
            match (tree.get(field, key), own.get(wanted, key)) {
                (Some(a), Some(b)) => are_equal((tree, a), (own, b)),
                (a, b) => a.is_none() && b.is_none(),
            }
        })
    };
    fields.len() == wanted_fields.len() && fields.iter().zip(wanted_fields).all(is_alike)
}

/// As numpy's "safe" casting.
fn widens(from: &Datatype, to: &Datatype) -> bool {
    use Datatype::{Ascii, Record, Ucs4};
    match (from, to) {
        (Datatype::Number(from), Datatype::Number(to)) => number_widens(*from, *to),
        (Ascii(from), Ascii(to) | Ucs4(to)) | (Ucs4(from), Ucs4(to)) => from <= to,
        (Record(from), Record(to)) => {
            let follows = |(from, to): (&Field, &Field)| {
                (from.shape.is_empty() || from.shape == to.shape)
                    && widens(&from.datatype, &to.datatype)
            };
            from.len() == to.len() && from.iter().zip(to).all(follows)
        }
        _ => false,
    }
}

fn number_widens(from: Number, to: Number) -> bool {
    let is_signed = |it| matches!(it, Number::Int8 | Number::Int16 | Number::Int32 | Number::Int64);
    match (from.is_integer(), to.is_integer()) {
        _ if from == Number::Bool8 || to == Number::Bool8 => from == Number::Bool8,
        (true, true) if is_signed(from) == is_signed(to) => from.size() <= to.size(),
        (true, true) => is_signed(to) && from.size() < to.size(),
        (true, false) => (2 * from.size()).min(8) <= to.part_size(),
        (false, true) => false,
        (false, false) => {
            from.part_size() <= to.part_size() && (to.is_complex() || !from.is_complex())
        }
    }
}

/// Why the array at `node`, if it has a block, cannot be read from it.
pub(super) fn overrun(file: &File, node: NodeId) -> Result<Option<String>> {
    if ndarray::source(file.tree()?, node).is_none() {
        return Ok(None);
    }
    let check = || {
        let array = file.array_at(node)?;
        let block = array.block?;
        if !block.is_pending() {
            block.stored()?;
        }
        array.form.layout().check(block.data_size())
    };
    match check() {
        Ok(()) => Ok(None),
        Err(error) => match error.kind() {
            ErrorKind::System(libc::ENOENT) | ErrorKind::InvalidArgument => {
                Ok(Some(error.to_string()))
            }
            kind if kind.is_fault_of_input() => Ok(Some(error.to_string())),
            _ => Err(error),
        },
    }
}
