//! `core/integer`: an integer of any size, as a sign and 32-bit words, the lowest first.

use super::{has_tag, insert_scalar, required, text};
use crate::tree::{NodeId, Scalar};
use crate::{Array, ErrorKind, File, Placement, Result};

/// The tag of standard 1.6.0 and later.
pub const TAG: &str = "tag:stsci.edu:asdf/core/integer-1.1.0";
/// The tag of earlier standards.
pub const OLD_TAG: &str = "tag:stsci.edu:asdf/core/integer-1.0.0";

/// The integers that the standard lets a tree spell out.
pub const LITERALS: std::ops::RangeInclusive<i64> = i64::MIN + 2..=i64::MAX;

/// The value of a node with this tag, in hexadecimal as `-0x1f`; `None` for any other node.
pub fn read(file: &File, node: NodeId) -> Result<Option<String>> {
    let tree = file.tree()?;
    if !has_tag(tree, node, "core/integer") {
        return Ok(None);
    }
    let is_negative = text(tree, required(tree, node, "sign")?)? == "-";
    let words = file.array_at(required(tree, node, "words")?)?.read::<u32>()?;
    let digits: String = words.iter().rev().map(|word| format!("{word:08x}")).collect();
    Ok(Some(format!("{}0x0{digits}", if is_negative { "-" } else { "" })))
}

/// Makes a detached node of an integer in hexadecimal, as `-0x1f`.
pub fn write(file: &mut File, hexadecimal: &str) -> Result<NodeId> {
    let (sign, body) = hexadecimal.strip_prefix('-').map_or(("+", hexadecimal), |body| ("-", body));
    let word = |digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    let words: Option<Vec<_>> =
        body.strip_prefix("0x").and_then(|digits| digits.as_bytes().rchunks(8).map(word).collect());
    let words = words.ok_or_else(|| {
        ErrorKind::InvalidArgument.because(format_args!("{hexadecimal:?} is not hexadecimal"))
    })?;
    let words =
        file.add_array(&Array::from_vec([words.len() as u64], words)?, Placement::Inline)?;
    let tree = file.tree_mut()?;
    let node = tree.add_mapping();
    tree.set_tag(node, Some(TAG));
    insert_scalar(tree, node, "sign", Scalar::Str(sign));
    tree.insert(node, "words", words);
    file.suit_tag(node).map(|()| node)
}
