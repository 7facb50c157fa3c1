//! Integers of any size. Their words are an array, which may be in a block.

use super::{File, Placement};
use crate::schema::{has_tag, insert_scalar, required, text};
use crate::tree::{NodeId, Scalar};
use crate::{Array, ErrorKind, Result};

impl File {
    /// The value of a node tagged `core/integer`, in hexadecimal as `-0x1f`; `None` for any other node.
    pub fn large_integer(&self, node: NodeId) -> Result<Option<String>> {
        let tree = self.tree()?;
        if !has_tag(tree, node, "core/integer") {
            return Ok(None);
        }
        let is_negative = text(tree, required(tree, node, "sign")?)? == "-";
        let words = self.array_at(required(tree, node, "words")?)?.read::<u32>()?;
        let digits: String = words.iter().rev().map(|word| format!("{word:08x}")).collect();
        Ok(Some(format!("{}0x0{digits}", if is_negative { "-" } else { "" })))
    }

    /// Makes a detached node of an integer in hexadecimal, as `-0x1f`.
    pub fn add_large_integer(&mut self, hexadecimal: &str) -> Result<NodeId> {
        let (sign, body) =
            hexadecimal.strip_prefix('-').map_or(("+", hexadecimal), |body| ("-", body));
        let word = |digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
        let words: Option<Vec<_>> = body
            .strip_prefix("0x")
            .and_then(|digits| digits.as_bytes().rchunks(8).map(word).collect());
        let words = words.ok_or_else(|| {
            ErrorKind::InvalidArgument.because(format_args!("{hexadecimal:?} is not hexadecimal"))
        })?;
        let tag = self.tag_for("integer")?;
        let words =
            self.add_array(&Array::from_vec([words.len() as u64], words)?, Placement::Inline)?;
        let tree = self.tree_mut()?;
        let node = tree.add_mapping();
        tree.set_tag(node, Some(&tag));
        insert_scalar(tree, node, "sign", Scalar::Str(sign));
        tree.insert(node, "words", words);
        Ok(node)
    }
}
