//! The shape and type of inline data that does not state them.

use super::read::read_number;
use crate::Result;
use crate::ndarray::{Datatype, MAX_DIMENSIONS, Number, Numeric};
use crate::schema::datatype::check_dimensions;
use crate::tree::{Kind, NodeId, Scalar, Tree};

/// The lengths of the first list at each level, less the levels that belong to an element.
pub fn shape(tree: &Tree, data: NodeId, datatype: Option<&Datatype>) -> Result<Vec<u64>> {
    let firsts = std::iter::successors(Some(data), |&list| tree.items(list).first().copied());
    let lists = firsts.take_while(|&node| tree.kind(node) == Kind::Sequence);
    let inner = datatype.map_or(0, levels);
    let mut shape: Vec<_> =
        lists.take(MAX_DIMENSIONS + 1 + inner).map(|list| tree.len(list) as u64).collect();
    if shape.last() != Some(&0) {
        shape.truncate(shape.len().saturating_sub(inner));
    }
    check_dimensions(shape.len())?;
    Ok(shape)
}

/// How many lists enclose the first scalar of one element.
fn levels(datatype: &Datatype) -> usize {
    let Datatype::Record(fields) = datatype else { return 0 };
    1 + fields.first().map_or(0, |first| first.shape.len() + levels(&first.datatype))
}

/// The narrowest type that holds every element.
pub fn datatype(tree: &Tree, data: NodeId) -> Result<Datatype> {
    let (mut has_text, mut has_float, mut has_complex) = (false, false, false);
    let (mut longest, mut range) = (0, None);
    for node in tree.descendants(data) {
        let Some(scalar) = tree.scalar(node).filter(|&scalar| scalar != Scalar::Null) else {
            continue;
        };
        longest = longest.max(tree.text(node).map_or(0, |text| text.chars().count()));
        match read_number(tree, node)? {
            _ if matches!(scalar, Scalar::Bool(_)) => {}
            Some(Numeric::Integer(value)) => {
                let (low, high) = range.unwrap_or((value, value));
                range = Some((value.min(low), value.max(high)));
            }
            Some(Numeric::Float(_)) => has_float = true,
            Some(Numeric::Complex(_)) => has_complex = true,
            None => has_text = true,
        }
    }
    Ok(match range {
        _ if has_text => Datatype::Ucs4(longest as u64),
        _ if has_complex => Number::Complex128.into(),
        _ if has_float => Number::Float64.into(),
        Some((low, high)) => narrowest_integer(low, high).into(),
        None => Number::Bool8.into(),
    })
}

fn narrowest_integer(low: i128, high: i128) -> Number {
    use Number::*;
    let is_signed = low < 0;
    let types =
        if is_signed { [Int8, Int16, Int32, Int64] } else { [Uint8, Uint16, Uint32, Uint64] };
    let holds =
        |number: &Number| high.max(!low) >> (8 * number.size() - usize::from(is_signed)) == 0;
    types.into_iter().find(holds).unwrap_or(Float64)
}
