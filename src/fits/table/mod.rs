//! Binary and ASCII tables: their physical values as columns, and columns as a binary table.
//!
//! An imported table keeps its stored bytes. Most of its columns are views of them, and the others
//! are computed as they are read. Only if the columns were edited is the table written anew.

pub(super) mod binary;
mod cards;
mod coding;
mod computed;
mod decimal;
mod digest;
mod export;
mod layout;
mod outgoing;
mod physical;
mod stored;
#[cfg(test)]
mod tests;

pub(super) use coding::stored_real;
use digest::digest;
pub(super) use export::Encoded;
use physical::Physical;
pub(super) use physical::records;

use super::scan::Hdu;
use crate::Result;
use crate::file::{File, Placement};
use crate::ndarray::{Array, Datatype, Form, Number};
use crate::schema::insert_scalar;
use crate::schema::ndarray::is_array;
use crate::table::Column;
use crate::tree::{Kind, NodeId, Scalar};

/// The bytes of values in a batch of rows, for a pass over all columns.
const BATCH: u64 = 1 << 20;

/// The lazy columns of a table.
pub(super) fn columns(hdu: &Hdu) -> Result<Vec<Column>> {
    Physical::new(hdu, false)?.columns()
}

/// Gives `item`, which is one of `fits/hdus`, the columns and the stored bytes of `hdu`. If that is
/// no valid table, nothing is added.
pub(super) fn add(file: &mut File, item: NodeId, hdu: &Hdu) -> Result<()> {
    let (physical, size) = (Physical::new(hdu, true)?, hdu.data.len());
    // The units and descriptions stay in the header.
    let bare = |column: Column| Column {
        offsets: column.offsets,
        ..Column::new(column.heading.name, column.values)
    };
    let mut columns = Vec::from_iter(physical.columns()?.into_iter().map(bare));
    physical.compute_together(&mut columns, &file.limits.folder())?;
    let crc = digest(&columns, &|first, count| physical.stored.release(&(first..first + count)))?;

    let stored = Array::over(Form::packed(Number::Uint8, [size]), physical.block.clone());
    let stored = (size > 0).then(|| file.add_array(&stored, Placement::Block));
    let mapping = file.tree_mut()?.add_mapping();
    for Column { heading, values, offsets } in columns {
        let mut node = file.add_array(&values, Placement::Block)?;
        if let Some(offsets) = offsets {
            let (values, offsets) = (node, file.add_array(&offsets, Placement::Block)?);
            let tree = file.tree_mut()?;
            node = tree.add_mapping();
            tree.insert(node, "values", values);
            tree.insert(node, "offsets", offsets);
        }
        file.tree_mut()?.insert(mapping, &heading.name, node);
    }
    let (stored, tree) = (stored.transpose()?, file.tree_mut()?);
    tree.insert(item, "data", mapping);
    insert_scalar(tree, item, "data_crc32", Scalar::Int(crc.into()));
    stored.inspect(|&stored| tree.insert(item, "opaque_bytes", stored));
    Ok(())
}

/// Whether `node` must be a table rather than an image.
pub(super) fn is_table(file: &File, node: NodeId) -> bool {
    let has_records = |array: Array| matches!(array.form.datatype, Datatype::Record(_));
    file.tree().is_ok_and(|tree| match is_array(tree, node) {
        true => file.array_at(node).is_ok_and(has_records),
        false => tree.kind(node) == Kind::Mapping,
    })
}

/// Whether `columns` are those that an import gave this `data_crc32`.
pub(super) fn is_unedited(columns: &[Column], crc: u32) -> Result<bool> {
    Ok(digest(columns, &|_, _| {})? == crc)
}
