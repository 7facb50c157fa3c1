//! Turns packed, host-endian elements into nested lists.

use super::complex;
use crate::ndarray::{Datatype, Value};
use crate::tree::{NodeId, Scalar, Style, Tree};
use crate::{ErrorKind, Result};

/// The most values and lists that are made for one array.
const MAX_NODES: u64 = 100_000_000;

/// Refuses an array whose lists would not fit in memory. Even one without bytes can have many.
pub fn check_size(datatype: &Datatype, shape: &[u64]) -> Result<()> {
    if node_count(datatype, shape) <= MAX_NODES {
        return Ok(());
    }
    let cause = format_args!("at most {MAX_NODES} values and lists are written inline");
    Err(ErrorKind::OverLimit.because(cause))
}

fn node_count(datatype: &Datatype, shape: &[u64]) -> u64 {
    let fields = if let Datatype::Record(fields) = datatype { &fields[..] } else { &[] };
    let parts = fields.iter().map(|field| node_count(&field.datatype, &field.shape));
    let element = parts.fold(1, u64::saturating_add);
    shape.iter().rev().fold(element, |item, &length| item.saturating_mul(length).saturating_add(1))
}

/// Makes the lists for `bytes`.
pub fn write(
    tree: &mut Tree,
    datatype: &Datatype,
    shape: &[u64],
    mut bytes: &[u8],
) -> Result<NodeId> {
    lists(tree, datatype, shape, &mut bytes)
}

fn lists(tree: &mut Tree, datatype: &Datatype, shape: &[u64], bytes: &mut &[u8]) -> Result<NodeId> {
    match (shape, datatype) {
        ([length, inner @ ..], _) => {
            list(tree, 0..*length, |tree, _| lists(tree, datatype, inner, bytes))
        }
        ([], Datatype::Record(fields)) => {
            list(tree, fields, |tree, field| lists(tree, &field.datatype, &field.shape, bytes))
        }
        ([], _) => {
            let element =
                bytes.split_off(..datatype.size() as usize).expect("bytes fill the shape");
            match Value::decode(datatype, element) {
                Value::Scalar(scalar) => Ok(tree.add_scalar(scalar)),
                Value::Complex(parts) => Ok(complex::write(tree, parts)),
                Value::Text(text) => Ok(tree.add_scalar(Scalar::Str(&text))),
                Value::Garbled(_) => Err(ErrorKind::InvalidArgument.because(
                    "an element is not text of its datatype, so only a block can hold it",
                )),
            }
        }
    }
}

fn list<T>(
    tree: &mut Tree,
    parts: impl IntoIterator<Item = T>,
    mut item: impl FnMut(&mut Tree, T) -> Result<NodeId>,
) -> Result<NodeId> {
    let list = tree.add_sequence();
    tree.set_style(list, Style::Flow);
    for part in parts {
        let node = item(tree, part)?;
        tree.push(list, node);
    }
    Ok(list)
}
