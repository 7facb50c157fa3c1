//! All that decides the values of a source array, to tell whether derived data still matches it.

use super::Roles;
use crate::block::Block;
use crate::ndarray::{Array, Datatype, Mask, Numeric};
use crate::schema::{flow_list, ndarray::source};
use crate::tree::{Kind, NodeId, Scalar, Tree};

/// Gives the checksum that a block has in its file, if it has one.
pub(super) type Checksum<'a> = &'a dyn Fn(&Block) -> Option<[u8; 16]>;

/// The checksum in the block's header. A block that was set in memory has none.
pub(super) fn stored_checksum(block: &Block) -> Option<[u8; 16]> {
    // A streamed block can grow without its header changing.
    Some(*block.header()).filter(|it| it.has_checksum() && !it.is_streamed()).map(|it| it.checksum)
}

enum Fact {
    Text(String),
    Integer(i128),
    List(Vec<i128>),
}

/// Named facts about an array and its mask.
pub(super) struct Fingerprint(Vec<(String, Fact)>);

impl Fingerprint {
    /// The fingerprint of `array`, which stands at `node`, or why it has none.
    pub fn of(
        tree: &Tree,
        node: NodeId,
        array: &Array,
        checksum: Checksum,
    ) -> Result<Self, String> {
        let mut facts = Self(Vec::new());
        let is_in_block = |node: Option<NodeId>| node.and_then(|it| source(tree, it)).is_some();
        (facts.describe("", array, is_in_block(Some(node)), checksum))
            .ok_or("the source's block has no checksum to compare")?;
        match &array.mask {
            Some(Mask::Where(mask)) => facts
                .describe("mask_", mask, is_in_block(tree.get(node, "mask")), checksum)
                .ok_or("the block of the source's mask has no checksum to compare")?,
            Some(Mask::Equal(value)) => {
                let text = match value {
                    Numeric::Integer(value) => value.to_string(),
                    Numeric::Float(value) => format!("{value:e}"),
                    Numeric::Complex([real, imaginary]) => format!("{real:e} {imaginary:e}"),
                };
                facts.0.push(("mask_value".into(), Fact::Text(text)));
            }
            None => {}
        }
        Ok(facts)
    }

    /// Adds the axes' roles. The usual ones are recorded by their absence.
    pub fn with_roles(mut self, roles: Roles) -> Self {
        self.0.extend((!roles.is_usual()).then(|| ("axes".into(), Fact::Text(roles.to_string()))));
        self
    }

    fn describe(
        &mut self,
        prefix: &str,
        array: &Array,
        is_in_block: bool,
        checksum: Checksum,
    ) -> Option<()> {
        let (form, block) = (&array.form, array.block.as_ref().ok()?);
        let Datatype::Number(number) = form.datatype else { return None };
        let digest = if is_in_block { checksum(block)? } else { md5_many::md5(block.data().ok()?) };
        let strides = form.layout().explicit_strides();
        let facts = [
            ("shape", Fact::List(form.shape.iter().map(|&length| length.into()).collect())),
            ("datatype", Fact::Text(number.name().into())),
            ("byteorder", Fact::Text(<&str>::from(form.byteorder).into())),
            ("offset", Fact::Integer(form.offset.into())),
            ("strides", Fact::List(strides.into_iter().map(i128::from).collect())),
            ("checksum", Fact::Text(format!("md5-{:032x}", u128::from_be_bytes(digest)))),
        ];
        self.0.extend(facts.map(|(name, fact)| (format!("{prefix}{name}"), fact)));
        Some(())
    }

    /// Makes a detached mapping of the facts.
    pub fn write(&self, tree: &mut Tree) -> NodeId {
        let mapping = tree.add_mapping();
        for (name, fact) in &self.0 {
            let node = match fact {
                Fact::Text(text) => tree.add_scalar(Scalar::Str(text)),
                Fact::Integer(value) => tree.add_scalar(Scalar::Int(*value)),
                Fact::List(values) => flow_list(tree, values.iter().copied().map(Scalar::Int)),
            };
            tree.insert(mapping, name, node);
        }
        mapping
    }

    /// Says how the source differs from what `recorded` holds, if it does.
    pub fn compare(&self, tree: &Tree, recorded: NodeId) -> Result<(), String> {
        let is = |node, value: i128| tree.scalar(node) == Some(Scalar::Int(value));
        for (name, fact) in &self.0 {
            let agrees = tree.get(recorded, name).is_some_and(|node| match fact {
                Fact::Text(text) => tree.text(node) == Some(text),
                Fact::Integer(value) => is(node, *value),
                Fact::List(values) => {
                    (tree.kind(node), tree.len(node)) == (Kind::Sequence, values.len())
                        && tree
                            .items(node)
                            .iter()
                            .zip(values)
                            .all(|(&item, &value)| is(item, value))
                }
            });
            if !agrees {
                return Err(changed(&name.replace('_', " ")));
            }
        }
        if tree.len(recorded) == self.0.len() { Ok(()) } else { Err(changed("mask or axes")) }
    }
}

fn changed(what: &str) -> String {
    format!("the source has changed since the derived data was built (its {what})")
}
