//! Makes the HDU of a compressed image that of a plain one, in the tree.

use super::entry::Entry;
use super::header::Header;
use super::import::card_list;
use super::keywords;
use super::structure::{Kind, Structure, is_structural};
use super::tiled::Tiled;
use super::value::Value;
use crate::Result;
use crate::file::File;
use crate::schema::insert_scalar;
use crate::tree::{NodeId, Scalar};

/// Drops the tiles that go with `header`, if it has any, and gives the header that its pixels then
/// have.
pub(crate) fn without_tiles(file: &mut File, header: NodeId) -> Result<NodeId> {
    let tree = file.tree()?;
    let Some(item) = tree.parent(header).filter(|&item| tree.get(item, "opaque_bytes").is_some())
    else {
        return Ok(header);
    };
    let mut entry = Entry::read(file, item)?;
    let (Some(data), Some(structure @ Structure { kind: Kind::CompressedImage, .. })) =
        (entry.data, &entry.imported)
    else {
        return Ok(header);
    };
    if let Some(tiled) = Tiled::of(&entry.header, structure)? {
        tiled.unpack(&mut entry.header)?;
    }
    let (shape, mut plain) = (file.array_at(data)?.form.shape, Header::default());
    plain.set("XTENSION", &Value::Text("IMAGE".into()))?;
    plain.set("BITPIX", entry.header.get("BITPIX").unwrap_or(&Value::Integer(8)))?;
    plain.set("NAXIS", &Value::Integer(shape.len() as i128))?;
    for (&length, number) in shape.iter().rev().zip(1..) {
        plain.set(&format!("NAXIS{number}"), &Value::Integer(length.into()))?;
    }
    plain.set("PCOUNT", &Value::Integer(0))?;
    plain.set("GCOUNT", &Value::Integer(1))?;
    plain.cards.extend(entry.header.cards.into_iter().filter(|card| !is_structural(&card.keyword)));

    let tree = file.tree_mut()?;
    let (header, cards) = (keywords::write(tree, &plain), card_list(tree, &plain));
    tree.insert(item, "header", header);
    tree.insert(item, "cards", cards);
    insert_scalar(tree, item, "kind", Scalar::Str("image"));
    ["opaque_bytes", "padding", "ending"].into_iter().for_each(|key| _ = tree.remove(item, key));
    Ok(header)
}
