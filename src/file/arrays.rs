//! Joins array nodes to their blocks, and adds arrays to a file.

use std::sync::Arc;

use super::File;
use crate::block::Block;
use crate::codec::Codec;
use crate::ndarray::{Array, Datatype, Fit, Mask, Number};
use crate::schema::ndarray::{self as schema, Source};
use crate::schema::{datatype::check_dimensions, insert_scalar, located};
use crate::tree::{Kind, NodeId, Scalar};
use crate::{Error, ErrorKind, Result};

/// Where an array's elements go when it is put into a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Placement {
    /// In a block, compressed as it already is.
    #[default]
    Block,
    /// In a block with this compressor, or with none.
    Compressed(Option<Codec>),
    /// In the tree. An array with no axes has no inline form and goes to a block.
    Inline,
}

impl File {
    /// The array at `path`.
    pub fn array(&self, path: &str) -> Result<Array> {
        let node = self.node(path)?;
        if !schema::is_array(self.tree()?, node) {
            return Err(ErrorKind::TypeMismatch.because(format_args!("{path:?} is not an array")));
        }
        self.array_at(node)
    }

    /// The array that `node` describes, whatever its tag.
    pub fn array_at(&self, node: NodeId) -> Result<Array> {
        let tree = self.tree()?;
        let mut array = self.unmasked_array_at(node)?;
        if let Some(mask) = tree.get(node, "mask") {
            array.mask = match tree.kind(mask) {
                Kind::Scalar if tree.scalar(mask) == Some(Scalar::Null) => array.mask,
                Kind::Scalar => Some(Mask::Equal(schema::read_sentinel(tree, mask)?)),
                _ => Some(Mask::Where(self.unmasked_array_at(mask)?.into())),
            };
        }
        Ok(array)
    }

    pub(super) fn unmasked_array_at(&self, node: NodeId) -> Result<Array> {
        let tree = self.tree()?;
        // Other errors name the very node that is wrong.
        let locate = |error: Error| match error.kind() {
            ErrorKind::OverLimit => located(tree, node, error),
            _ => error,
        };
        let Some(source) = schema::source(tree, node) else {
            return schema::read_inline(tree, node).map_err(locate);
        };
        let block = self.block_of(node, source);
        if matches!(source, Source::External(_)) {
            super::shared(&block)?;
        }
        // Only an open-ended array needs its block to have a shape.
        let size = match schema::is_open_ended(tree, node) {
            true => super::shared(&block).and_then(|it| it.stored().map(|_| it.data_size()))?,
            false => 0,
        };
        let form = schema::read_form(tree, node, size);
        Ok(Array { form: form.map_err(locate)?, block, mask: None, is_view: false })
    }

    /// As [`File::array_at`], in the type that [`File::in_standard_type`] gives.
    pub(crate) fn array_in_standard_type(&self, node: NodeId) -> Result<Array> {
        self.in_standard_type(node, self.array_at(node)?)
    }

    /// `array`, which is that of `node`, in the type that the standard gives it. Integers with no
    /// stated type are `int64` there, while libasdf reads them as the narrowest type that suits.
    pub(super) fn in_standard_type(&self, node: NodeId, array: Array) -> Result<Array> {
        let is_integer = matches!(array.form.datatype, Datatype::Number(it) if it.is_integer());
        if !is_integer || self.tree()?.get(node, "datatype").is_some() {
            return Ok(array);
        }
        let (values, fit) = array.reader()?.all(Some(Number::Int64))?.to_vec::<i64>()?;
        if fit == Fit::Overflow {
            return Ok(array);
        }
        Ok(Array { mask: array.mask, ..Array::from_vec(array.form.shape, values)? })
    }

    /// The number of the block of this file that holds the array at `node`, if one does.
    pub fn block_number(&self, node: NodeId) -> Option<usize> {
        match schema::source(self.tree().ok()?, node)? {
            Source::Internal(source) => self.resolve(node, source).ok(),
            Source::External(_) => None,
        }
    }

    /// The compressor, or none, that the block of the array at `node` is to get instead of its own.
    pub fn chosen_codec(&self, node: NodeId) -> Option<Option<Codec>> {
        // No choice is made before the blocks are listed.
        self.table.get()?;
        self.block(self.block_number(node)?).ok()?.recode
    }

    pub(super) fn resolve(&self, node: NodeId, source: i64) -> Result<usize> {
        if self.early_block(source).is_some() {
            return Ok(source as usize);
        }
        let (document, table) = (self.document()?, self.table()?);
        // What the source file said can mean only that file's blocks, never one added since.
        let is_parsed =
            document.tree.get(node, "source").is_some_and(|n| n.index() < document.parsed_nodes);
        let count = if is_parsed { table.stored } else { table.entries.len() };
        let number = match usize::try_from(source) {
            Ok(number) => Some(number),
            Err(_) if table.damage.is_some() => None,
            Err(_) => table.stored.checked_add_signed(source as isize),
        };
        number.filter(|&number| number < count).ok_or_else(|| table.missing(source))
    }

    fn block_of(&self, node: NodeId, source: Source<'_>) -> Result<Arc<Block>> {
        match source {
            Source::External(name) => self.external_block(name),
            Source::Internal(source) => match self.early_block(source) {
                Some(block) => Ok(block.clone()),
                None => Ok(self.block(self.resolve(node, source)?)?.block.clone()),
            },
        }
    }

    /// Puts an array at `path`. Its block is shared, not copied.
    pub fn set_array(&mut self, path: &str, array: &Array, placement: Placement) -> Result<()> {
        self.shelve_replaced(|_, _| false);
        let node = self.add_array(array, placement)?;
        self.set(path, node)
    }

    /// Makes a detached node for an array and its mask. Only if the node is in the tree at a
    /// write is the block written.
    pub fn add_array(&mut self, array: &Array, placement: Placement) -> Result<NodeId> {
        let form = &array.form;
        check_dimensions(form.shape.len())?;
        let recode = match placement {
            Placement::Compressed(codec) => Some(Codec::for_writing(codec)?),
            _ => None,
        };
        let tag = self.admit(&form.datatype)?;
        let is_inline = placement == Placement::Inline && !form.shape.is_empty();
        if (is_inline || !array.can_share_block()) && !self.options.ignore_checksums {
            array.expect_intact()?;
        }
        let node = if is_inline {
            schema::write_inline(self.tree_mut()?, array)?
        } else if !array.can_share_block() {
            let packed = Array { mask: array.mask.clone(), ..array.packed()? };
            return self.add_array(&packed, placement);
        } else {
            self.tree()?;
            let number = self.adopt(super::shared(&array.block)?, recode)?;
            schema::write_form(self.tree_mut()?, form, number)
        };
        let mask = match &array.mask {
            Some(Mask::Where(_)) => {
                array.standard_mask()?.map(|mask| self.add_array(&mask, placement)).transpose()?
            }
            Some(Mask::Equal(value)) => Some(schema::write_sentinel(self.tree_mut()?, *value)),
            None => None,
        };
        let tree = self.tree_mut()?;
        tree.set_tag(node, Some(tag));
        if let Some(mask) = mask {
            tree.insert(node, "mask", mask);
        }
        Ok(node)
    }

    /// Makes a detached, deep copy of a node of another file, with the blocks of its arrays.
    pub fn import(&mut self, other: &Self, node: NodeId) -> Result<NodeId> {
        let from = other.tree()?;
        // All are fetched first, so that a failure leaves no block behind.
        let mut blocks = Vec::new();
        for original in from.descendants(node) {
            let block =
                schema::source(from, original).map(|source| other.block_of(original, source));
            let block = block.transpose()?;
            block.as_ref().map(|block| block.stored()).transpose()?;
            blocks.push((block, other.chosen_codec(original)));
        }
        self.tree_mut()?.reserve_copy(Some(from), node)?;
        self.admit_subtree(other, node)?;
        self.adopt_numbered_blocks(other, node)?;
        let copy = self.tree_mut()?.import(from, node);
        for (node, (block, recode)) in self.tree()?.descendants(copy).into_iter().zip(blocks) {
            if let Some(block) = block {
                let number = self.adopt(&block, recode)?;
                insert_scalar(self.tree_mut()?, node, "source", Scalar::Int(number as i128));
            }
        }
        self.settle_subtree(other, copy).map(|()| copy)
    }
}
