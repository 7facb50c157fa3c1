//! One item of `fits/hdus`, read back from a tree that the user may have edited.

use super::checksum::Failed;
use super::header::Header;
use super::keywords::{self, Edits};
use super::structure::Structure;
use super::table::{Encoded, is_table};
use super::{CARD, LAYOUT_VERSION, from_latin1};
use crate::Result;
use crate::file::File;
use crate::ndarray::Array;
use crate::schema::ndarray::is_array;
use crate::schema::{integer, invalid, items, optional, required, text};
use crate::tree::{Kind, NodeId, Scalar, Tree};

#[derive(Default)]
pub(super) struct Entry {
    /// The imported cards, with the edits of the `header` mapping.
    pub header: Header,
    pub edits: Edits,
    /// What the imported cards declared; `None` for an HDU that never was FITS.
    pub imported: Option<Structure>,
    pub data: Option<NodeId>,
    /// The node of its `data`, if that is a table and no image.
    pub table: Option<NodeId>,
    pub table_crc: Option<u32>,
    /// The table, if it is written anew.
    pub new_table: Option<Encoded>,
    pub unscaled: Option<NodeId>,
    pub opaque: Option<NodeId>,
    /// What takes the place of the opaque bytes.
    pub new_bytes: Option<Array>,
    pub ending: Option<Vec<u8>>,
    pub padding: Option<Vec<u8>>,
    pub crc: Option<u32>,
    /// The checksum that was wrong when the HDU was imported.
    pub failed: Option<Failed>,
    /// The imported cards of a table, which say what its columns were called.
    pub table_cards: Header,
    /// The imported cards, in layout 1, which does not say that.
    pub unchecked: Option<Header>,
    /// Whether it is an `ASDF` HDU whose tree stands at the root.
    pub has_tree: bool,
}

/// The node `fits`, if it is an import's. A tree may use that key for something else.
pub(super) fn layout(tree: &Tree) -> Result<Option<NodeId>> {
    let fits = tree.get(tree.root(), "fits");
    let has = |fits, key| tree.get(fits, key).is_some();
    let Some(fits) = fits.filter(|&fits| has(fits, "version") && has(fits, "hdus")) else {
        return Ok(None);
    };
    let node = required(tree, fits, "version")?;
    match integer::<i128>(tree, node)? {
        1..=LAYOUT_VERSION => Ok(Some(fits)),
        other => {
            let cause =
                format_args!("this program knows layouts up to {LAYOUT_VERSION}, not {other}");
            Err(invalid(tree, node, cause))
        }
    }
}

/// The node of the image or the table of an item of `fits/hdus`.
pub(super) fn data_of(file: &File, item: NodeId) -> Result<Option<NodeId>> {
    let tree = file.tree()?;
    Ok(match (optional(tree, item, "data"), optional(tree, item, "data_path")) {
        (Some(_), Some(_)) => {
            return Err(invalid(tree, item, "an HDU has either `data` or `data_path`, not both"));
        }
        (None, Some(path)) => {
            Some(file.node(text(tree, path)?).map_err(|error| invalid(tree, path, error))?)
        }
        (data, None) => data,
    })
}

fn bytes(tree: &Tree, node: NodeId) -> Result<Vec<u8>> {
    from_latin1(text(tree, node)?).ok_or_else(|| {
        invalid(tree, node, "expected the text of a FITS file; edit `header` instead")
    })
}

impl Entry {
    /// An HDU that has only the image or the table at `node`.
    pub fn of_data(file: &File, node: NodeId) -> Result<Self> {
        match file.tree()? {
            _ if is_table(file, node) => Ok(Self { table: Some(node), ..Self::default() }),
            tree if is_array(tree, node) => Ok(Self { data: Some(node), ..Self::default() }),
            tree => Err(invalid(tree, node, "expected an array or a table")),
        }
    }

    pub fn read(file: &File, item: NodeId) -> Result<Self> {
        let tree = file.tree()?;
        if tree.kind(item) != Kind::Mapping {
            return Err(invalid(tree, item, "expected a mapping"));
        }
        let get = |key| optional(tree, item, key);
        let failed = |node| {
            text(tree, node)?
                .parse()
                .map_err(|_| invalid(tree, node, "expected DATASUM or CHECKSUM"))
        };
        let data = data_of(file, item)?.map(|node| Self::of_data(file, node));
        let mut entry = Self {
            table_crc: get("data_crc32").map(|node| integer(tree, node)).transpose()?,
            unscaled: get("unscaled"),
            opaque: get("opaque_bytes"),
            ending: get("ending").map(|node| bytes(tree, node)).transpose()?,
            padding: get("padding").map(|node| bytes(tree, node)).transpose()?,
            crc: get("crc32").map(|node| integer(tree, node)).transpose()?,
            failed: get("failed_checksum").map(failed).transpose()?,
            has_tree: get("tree_path").is_some(),
            ..data.transpose()?.unwrap_or_default()
        };
        if let Some(cards) = get("cards") {
            let mut images = Vec::new();
            for &card in items(tree, cards)? {
                let mut image = bytes(tree, card)?;
                if image.len() > CARD || super::card::is_end(&image) {
                    let cause =
                        "a card has at most 80 characters and is not END; edit `header` instead";
                    return Err(invalid(tree, card, cause));
                }
                image.resize(CARD, b' ');
                images.append(&mut image);
            }
            entry.header = Header::parse(&images);
            let is_first_layout = file.scalar("fits/version") == Ok(Scalar::Int(1));
            entry.unchecked = is_first_layout.then(|| entry.header.clone());
            if entry.table.is_some() {
                entry.table_cards = entry.header.clone();
            }
            let imported = Structure::of(&entry.header);
            entry.imported = Some(imported.map_err(|error| invalid(tree, cards, error))?);
        }
        if let Some(mapping) = get("header") {
            entry.edits = keywords::apply(tree, mapping, &mut entry.header)?;
        }
        Ok(entry)
    }
}
