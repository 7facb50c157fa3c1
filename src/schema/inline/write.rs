//! Turns packed, host-endian elements into nested lists.

use bytemuck::pod_read_unaligned;

use super::complex;
use crate::ndarray::{Datatype, Element, Number, with_element};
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
            match *datatype {
                Datatype::Number(number) => {
                    Ok(with_element!(number, T => self::number::<T>(tree, element)))
                }
                _ => Ok(tree.add_scalar(Scalar::Str(&text(datatype, element)?))),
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

fn number<T: Element>(tree: &mut Tree, element: &[u8]) -> NodeId {
    let value: T = pod_read_unaligned(element);
    tree.add_scalar(match T::NUMBER {
        Number::Complex64 | Number::Complex128 => return complex::write(tree, value.cast().0),
        Number::Bool8 => Scalar::Bool(element[0] != 0),
        Number::Float16 | Number::Float32 => Scalar::Float32(value.cast().0),
        Number::Float64 => Scalar::Float(value.cast().0),
        Number::Uint64 => Scalar::Int(value.cast::<u64>().0.into()),
        _ => Scalar::Int(value.cast::<i64>().0.into()),
    })
}

fn text(datatype: &Datatype, element: &[u8]) -> Result<String> {
    let text: Option<String> = match datatype {
        Datatype::Ascii(_) => {
            element.iter().map(|&byte| byte.is_ascii().then_some(char::from(byte))).collect()
        }
        _ => element
            .as_chunks()
            .0
            .iter()
            .map(|&unit| char::from_u32(u32::from_ne_bytes(unit)))
            .collect(),
    };
    let cause = "an element is not text of its datatype, so only a block can hold it";
    let text = text.ok_or_else(|| ErrorKind::InvalidArgument.because(cause))?;
    Ok(text.trim_end_matches('\0').into())
}
