//! The `datatype`, `byteorder` and `shape` entries of an array.

use super::{flow_list, insert_integers, insert_scalar, integer, invalid, items, required, text};
use crate::ndarray::{ByteOrder, Datatype, Field, MAX_DIMENSIONS};
use crate::tree::{Kind, NodeId, Scalar, Style, Tree};
use crate::{ErrorKind, Result};

/// A name counts as one more field for each this many bytes.
const NAME_BYTES_PER_FIELD: usize = 256;

/// Reads a datatype whose fields default to `byteorder`.
pub fn read(tree: &Tree, node: NodeId, byteorder: ByteOrder) -> Result<Datatype> {
    Reading { tree, fields: 0 }.datatype(node, byteorder, 0)
}

struct Reading<'a> {
    tree: &'a Tree,
    /// How many there have been: aliases can declare any number in a few lines.
    fields: usize,
}

impl Reading<'_> {
    fn datatype(&mut self, node: NodeId, byteorder: ByteOrder, depth: usize) -> Result<Datatype> {
        let tree = self.tree;
        let unknown = |name| invalid(tree, node, format_args!("unknown datatype {name:?}"));
        if let Some(name) = tree.text(node) {
            return name.parse().map(Datatype::Number).map_err(|_| unknown(name));
        }
        match *items(tree, node)? {
            [name, length] if matches!(tree.scalar(length), Some(Scalar::Int(_))) => {
                match text(tree, name)? {
                    "ascii" => Ok(Datatype::Ascii(integer(tree, length)?)),
                    "ucs4" => Ok(Datatype::Ucs4(integer(tree, length)?)),
                    name => Err(unknown(name)),
                }
            }
            ref fields => {
                self.fields += fields.len();
                check_record_limits(depth, self.fields)?;
                let fields = fields.iter().map(|&field| self.field(field, byteorder, depth + 1));
                fields.collect::<Result<_>>().map(Datatype::Record)
            }
        }
    }

    fn field(&mut self, node: NodeId, byteorder: ByteOrder, depth: usize) -> Result<Field> {
        let tree = self.tree;
        let is_bare = tree.kind(node) != Kind::Mapping;
        let datatype = if is_bare { node } else { required(tree, node, "datatype")? };
        let byteorder =
            tree.get(node, "byteorder").map_or(Ok(byteorder), |n| read_byteorder(tree, n))?;
        let name = tree.get(node, "name").map(|name| text(tree, name)).transpose()?;
        // Through an alias, every field could have a copy of one enormous name.
        self.fields += name.map_or(0, str::len) / NAME_BYTES_PER_FIELD;
        check_record_limits(0, self.fields)?;
        Ok(Field {
            name: name.map(Into::into),
            datatype: self.datatype(datatype, byteorder, depth)?,
            byteorder,
            shape: tree
                .get(node, "shape")
                .map_or(Ok(Vec::new()), |shape| read_axes(tree, items(tree, shape)?))?,
        })
    }
}

/// Refuses a record that lies `depth` records deep, or that makes `fields` fields in all.
pub fn check_record_limits(depth: usize, fields: usize) -> Result<()> {
    if depth < Datatype::MAX_DEPTH && fields <= Datatype::MAX_FIELDS {
        return Ok(());
    }
    Err(ErrorKind::OverLimit.because(format_args!(
        "a datatype may have {} fields, nested {} deep",
        Datatype::MAX_FIELDS,
        Datatype::MAX_DEPTH
    )))
}

/// Refuses too many axes.
#[inline]
pub fn check_dimensions(count: usize) -> Result<()> {
    if count <= MAX_DIMENSIONS {
        return Ok(());
    }
    Err(ErrorKind::OverLimit
        .because(format_args!("an array may have {MAX_DIMENSIONS} axes, not {count}")))
}

pub(super) fn read_byteorder(tree: &Tree, node: NodeId) -> Result<ByteOrder> {
    text(tree, node)?.parse().map_err(|_| invalid(tree, node, "expected `big` or `little`"))
}

/// Reads one integer for each axis.
pub(super) fn read_axes<T: TryFrom<i128>>(tree: &Tree, axes: &[NodeId]) -> Result<Vec<T>> {
    check_dimensions(axes.len())?;
    axes.iter().map(|&axis| integer(tree, axis)).collect()
}

/// Makes an untagged node.
pub fn write(tree: &mut Tree, datatype: &Datatype) -> NodeId {
    let (name, length) = match datatype {
        Datatype::Number(number) => return tree.add_scalar(Scalar::Str(number.name())),
        Datatype::Ascii(length) => ("ascii", length),
        Datatype::Ucs4(length) => ("ucs4", length),
        Datatype::Record(fields) => {
            let list = tree.add_sequence();
            for field in fields {
                let node = write_field(tree, field);
                tree.push(list, node);
            }
            return list;
        }
    };
    flow_list(tree, [Scalar::Str(name), Scalar::Int((*length).into())])
}

fn write_field(tree: &mut Tree, field: &Field) -> NodeId {
    let node = tree.add_mapping();
    if let Some(name) = &field.name {
        insert_scalar(tree, node, "name", Scalar::Str(name));
    }
    let datatype = write(tree, &field.datatype);
    tree.insert(node, "datatype", datatype);
    insert_scalar(tree, node, "byteorder", Scalar::Str(field.byteorder.into()));
    if !field.shape.is_empty() {
        insert_integers(tree, node, "shape", &field.shape);
    } else if matches!(field.datatype, Datatype::Number(_)) {
        tree.set_style(node, Style::Flow);
    }
    node
}
