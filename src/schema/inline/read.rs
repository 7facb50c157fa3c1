//! Turns nested lists into packed, host-endian elements.

use bytemuck::bytes_of;

use super::{complex, infer};
use crate::ndarray::{Array, Bool8, Datatype, Element, Form, Mask, Numeric};
use crate::ndarray::{element_count, with_element};
use crate::schema::{has_tag, invalid, items};
use crate::tree::{NodeId, Scalar, Tree};
use crate::{Error, ErrorKind, Result};

/// How many more values than the tree has nodes an array may get out of aliases.
const MAX_REPEATED_VALUES: u64 = 1 << 22;
/// How many bytes an array may have beyond [`BYTES_PER_NODE`] for each node of the tree.
const MAX_PADDING: u64 = 256 << 20;
const BYTES_PER_NODE: u64 = 1024;
const BYTES_PER_STEP: u64 = 128;

/// Reads the lists at `data`, inferring what is not given.
pub fn read(
    tree: &Tree,
    data: NodeId,
    datatype: Option<Datatype>,
    shape: Option<Vec<u64>>,
) -> Result<Array> {
    let found = infer::shape(tree, data, datatype.as_ref())?;
    // Below an empty list the data cannot tell the shape. Elsewhere it wins: people add elements
    // by hand and leave `shape` as it was.
    let is_empty = found.last() == Some(&0);
    let is_record = matches!(datatype, Some(Datatype::Record(_)));
    let agrees =
        |shape: &Vec<u64>| shape.starts_with(&found) || is_record && found.starts_with(shape);
    let shape = shape.filter(|shape| is_empty && agrees(shape)).unwrap_or(found);
    let form = Form::packed(datatype.map_or_else(|| infer::datatype(tree, data), Ok)?, shape);

    let nodes = tree.node_count() as u64;
    let steps = nodes + MAX_REPEATED_VALUES;
    if element_count(&form.shape) > steps
        || form.packed_size() > nodes * BYTES_PER_NODE + MAX_PADDING
    {
        return Err(too_large());
    }
    let mut out = Vec::new();
    out.try_reserve_exact(form.packed_size() as usize)
        .map_err(|error| ErrorKind::OutOfMemory.because(error))?;
    let mut packer = Packer { tree, out, steps, nulls: Vec::new() };
    packer.lists(data, &form.shape, &form.datatype)?;

    let mask = (!packer.nulls.is_empty() && form.packed_size() > 0).then(|| {
        let mut mask = vec![Bool8(0); element_count(&form.shape) as usize];
        for position in &packer.nulls {
            if let Some(is_missing) = mask.get_mut(position / form.datatype.size() as usize) {
                *is_missing = Bool8(1);
            }
        }
        Array::from_vec(&form.shape[..], mask).map(|mask| Mask::Where(mask.into()))
    });
    Ok(Array { mask: mask.transpose()?, ..Array::new(form, packer.out) })
}

fn too_large() -> Error {
    ErrorKind::OverLimit.because(format_args!(
        "an inline array may repeat {MAX_REPEATED_VALUES} values through aliases and pad text by {} MiB",
        MAX_PADDING >> 20
    ))
}

/// The node as a number; `None` if it is something else.
#[inline]
pub fn read_number(tree: &Tree, node: NodeId) -> Result<Option<Numeric>> {
    if has_tag(tree, node, "core/complex") {
        let value = tree.text(node).and_then(complex::parse);
        return value
            .map(|v| Some(Numeric::Complex(v)))
            .ok_or_else(|| invalid(tree, node, "expected a complex number"));
    }
    Ok(match tree.scalar(node) {
        Some(Scalar::Bool(value)) => Some(Numeric::Integer(value.into())),
        Some(Scalar::Int(value)) => Some(Numeric::Integer(value)),
        Some(Scalar::Float(value) | Scalar::HugeInt(value)) => Some(Numeric::Float(value)),
        Some(Scalar::Float32(value)) => Some(Numeric::Float(value.into())),
        _ => None,
    })
}

struct Packer<'a> {
    tree: &'a Tree,
    out: Vec<u8>,
    /// How many more nodes may be visited.
    steps: u64,
    /// Where in `out` a `null` stood.
    nulls: Vec<usize>,
}

impl<'a> Packer<'a> {
    fn list(&mut self, node: NodeId, length: u64) -> Result<&'a [NodeId]> {
        let items = items(self.tree, node)?;
        if items.len() as u64 != length {
            return Err(invalid(
                self.tree,
                node,
                format_args!("expected {length} items, not {}", items.len()),
            ));
        }
        self.spend(length)?;
        Ok(items)
    }

    fn spend(&mut self, steps: u64) -> Result<()> {
        self.steps = self.steps.checked_sub(steps).ok_or_else(too_large)?;
        Ok(())
    }

    fn lists(&mut self, node: NodeId, shape: &[u64], datatype: &Datatype) -> Result<()> {
        match (shape, datatype) {
            ([], _) => self.element(node, datatype),
            (&[length], &Datatype::Number(number)) => {
                let items = self.list(node, length)?;
                with_element!(number, T => items.iter().try_for_each(|&item| self.number::<T>(item)))
            }
            ([length, inner @ ..], _) => self
                .list(node, *length)?
                .iter()
                .try_for_each(|&item| self.lists(item, inner, datatype)),
        }
    }

    fn element(&mut self, node: NodeId, datatype: &Datatype) -> Result<()> {
        let end = self.out.len() + datatype.size() as usize;
        match (datatype, self.tree.text(node)) {
            (&Datatype::Number(number), _) => with_element!(number, T => self.number::<T>(node))?,
            _ if self.tree.scalar(node) == Some(Scalar::Null) => self.nulls.push(self.out.len()),
            (Datatype::Record(fields), _) => {
                for (&item, field) in self.list(node, fields.len() as u64)?.iter().zip(fields) {
                    self.lists(item, &field.shape, &field.datatype)?;
                }
            }
            (Datatype::Ascii(_), Some(text)) => self.out.extend(text.bytes()),
            (_, Some(text)) => {
                self.out.extend(text.chars().flat_map(|c| u32::from(c).to_ne_bytes()))
            }
            (_, None) => return Err(invalid(self.tree, node, "expected text")),
        }
        if self.out.len() > end {
            return Err(invalid(self.tree, node, "the text is longer than its datatype"));
        }
        self.out.resize(end, 0);
        Ok(())
    }

    fn number<T: Element>(&mut self, node: NodeId) -> Result<()> {
        // Each use of an alias parses its text again, however long that is.
        self.spend(self.tree.text(node).map_or(0, |text| text.len() as u64 / BYTES_PER_STEP))?;
        let value = match read_number(self.tree, node)? {
            Some(number) => number.to_element::<T>(),
            None if self.tree.scalar(node) == Some(Scalar::Null) => {
                self.nulls.push(self.out.len());
                Some(T::zeroed())
            }
            None => None,
        };
        let unfit = || {
            let text = self.tree.text(node).unwrap_or("a list or mapping");
            invalid(
                self.tree,
                node,
                format_args!("{text:?} is not a value of {}", T::NUMBER.name()),
            )
        };
        self.out.extend_from_slice(bytes_of(&value.ok_or_else(unfit)?));
        Ok(())
    }
}
