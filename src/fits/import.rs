//! FITS to ASDF: builds a file whose blocks are computed from the input as they are written.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::checksum::{Sums, has_checksums};
use super::container::{Container, form_of};
use super::embedded::{self, DISPLACED};
use super::encoding::Encoding;
use super::header::Header;
use super::physical::Pixels;
use super::scan::{Hdu, scan};
use super::structure::Kind;
use super::{
    CARD, Input, LAYOUT_VERSION, Observer, keywords, padding_size, table, to_latin1, trimmed,
};
use crate::block::Block;
use crate::file::{File, Placement};
use crate::ndarray::{Array, Form, Number};
use crate::progress::Meter;
use crate::schema::insert_scalar;
use crate::schema::ndarray::is_array;
use crate::storage::{Sink, Source, Watched};
use crate::tree::{NodeId, Scalar, Tree};
use crate::{Result, parallel};

/// The bytes of input that a thread checks at a time.
const SURVEY_PIECE: u64 = 256 << 10;

/// Writes `input` as an ASDF file to `sink`.
pub fn import(input: &Input, sink: &mut dyn Sink, observer: &mut dyn Observer) -> Result<()> {
    let (hdus, trailer) = scan(&input.source)?;
    let mut import = Import::begin(input, &hdus, observer)?;
    let layout = import.file.tree_mut()?.add_mapping();
    import.put_at_root("fits", layout, layout)?;
    let list = import.file.tree_mut()?.add_sequence();
    for hdu in &hdus {
        let note = &mut |note: &str| observer.note(format!("HDU {}: {note}", hdu.position));
        let node = import.add_hdu(hdu, layout, note)?;
        import.file.tree_mut()?.push(list, node);
    }
    if !import.has_image {
        observer.note("no image was found, so there is none at `data`".into());
    }
    let tree = import.file.tree_mut()?;
    insert_scalar(tree, layout, "version", Scalar::Int(LAYOUT_VERSION));
    tree.insert(layout, "hdus", list);
    for key in ["data", "fits"] {
        if tree.get(layout, DISPLACED).is_some_and(|keys| tree.get(keys, key).is_some()) {
            observer
                .note(format!("the embedded tree's own `{key}` is at `fits/{DISPLACED}/{key}`"));
        }
    }
    if !trailer.is_empty() {
        let (offset, size) = (input.source.len() - trailer.len(), trailer.len());
        observer.note(format!(
            "the {size} bytes from offset {offset} on are no HDU; they are kept at `fits/trailer`"
        ));
        let node = import.add_bytes(&trailer)?;
        import.file.tree_mut()?.insert(layout, "trailer", node);
    }
    let mut file = import.file;
    let total = file.blocks()?.map(|it| it.block.data_size()).fold(0, u64::saturating_add);
    let observer = Mutex::new(observer);
    let progress =
        |done, total| observer.lock().unwrap_or_else(PoisonError::into_inner).progress(done, total);
    file.write_to(&mut Watched { sink, meter: Meter::new(&progress, total) })
}

struct Import {
    /// It starts as the embedded ASDF file, if there is one.
    file: File,
    /// The position of that file's HDU.
    embedded: Option<usize>,
    /// For each HDU, the arrays of the embedded tree that name it.
    links: Vec<Vec<NodeId>>,
    has_image: bool,
}

fn pieces(size: u64) -> impl Iterator<Item = Range<u64>> {
    (0..size).step_by(SURVEY_PIECE as usize).map(move |start| start..size.min(start + SURVEY_PIECE))
}

impl Import {
    fn begin(input: &Input, hdus: &[Hdu], observer: &mut dyn Observer) -> Result<Self> {
        let links = vec![Vec::new(); hdus.len()];
        let mut import = Self { file: File::new(), embedded: None, links, has_image: false };
        let Some(container) = Container::of(hdus.to_vec())? else { return Ok(import) };
        let file = File::from_source(input.source.clone());
        match embedded::check(&file) {
            Ok(()) => {
                for (node, source) in embedded::links(file.tree()?) {
                    import.links[container.find(&source)?].push(node);
                }
                (import.file, import.embedded) = (file, Some(container.position));
            }
            Err(error) if error.kind().is_fault_of_input() => observer.note(format!(
                "HDU {}: its ASDF tree is carried as opaque bytes: {error}",
                container.position
            )),
            Err(error) => return Err(error),
        }
        Ok(import)
    }

    /// Sets a root key. What the embedded tree has there moves under `layout`.
    fn put_at_root(&mut self, key: &str, node: NodeId, layout: NodeId) -> Result<()> {
        let tree = self.file.tree_mut()?;
        let root = tree.root();
        if let Some(own) = tree.remove(root, key) {
            let keys = tree.get(layout, DISPLACED).unwrap_or_else(|| tree.add_mapping());
            tree.insert(keys, key, own);
            tree.insert(layout, DISPLACED, keys);
        }
        tree.insert(root, key, node);
        Ok(())
    }

    fn add_hdu(&mut self, hdu: &Hdu, layout: NodeId, note: &mut dyn FnMut(&str)) -> Result<NodeId> {
        let Hdu { header, structure, .. } = hdu;
        let has_tree = self.embedded == Some(hdu.position);
        let pixels = if has_tree { Ok(None) } else { Pixels::of(hdu) };
        let pixels = pixels.unwrap_or_else(|error| {
            note(&format!("{error}, so the image is carried as opaque bytes"));
            None
        });
        let plain = pixels.as_ref().filter(|_| structure.kind == Kind::Image);
        let is_opaque_image = structure.kind == Kind::Image && plain.is_none();
        let kind = if is_opaque_image { Kind::Other } else { structure.kind };
        let odd_ending = (hdu.ending != header.ending()).then(|| trimmed(&hdu.ending));
        let is_padded = hdu.padding == vec![structure.kind.filler(); padding_size(structure.size)];
        let odd_padding = (!is_padded).then(|| to_latin1(&hdu.padding));
        let needs_crc = has_checksums(header) || odd_ending.is_some() || odd_padding.is_some();
        let (sums, is_restorable) = survey(hdu, plain.map(|it| it.encoding), needs_crc)?;
        let failed = sums.failed(header, &hdu.ending, &hdu.padding);
        if let Some(keyword) = failed {
            note(&format!("its {keyword} is wrong: it is damaged, or was edited in place"));
        }
        // A new checksum would vouch for the damage.
        self.file.options.checksums &= failed.is_none();

        let tree = self.file.tree_mut()?;
        let node = tree.add_mapping();
        insert_scalar(tree, node, "kind", Scalar::Str(kind.into()));
        let values = keywords::write(tree, header);
        tree.insert(node, "header", values);
        if has_tree {
            insert_scalar(tree, node, "tree_path", Scalar::Str("/"));
        }
        if let Some(pixels) = &pixels {
            self.add_image(node, hdu.position, &pixels.values()?, layout)?;
        }
        if let Some(pixels) = plain.filter(|_| !is_restorable) {
            let unscaled = self.file.add_array(&pixels.unscaled()?, Placement::Block)?;
            self.file.tree_mut()?.insert(node, "unscaled", unscaled);
        }
        let is_table = matches!(kind, Kind::AsciiTable | Kind::BinaryTable) && !has_tree;
        let table = is_table.then(|| table::add(&mut self.file, node, hdu));
        match &table {
            Some(Err(error)) if !error.kind().is_fault_of_input() => return Err(error.clone()),
            Some(Err(error)) => note(&format!("{error}, so the table is carried as opaque bytes")),
            _ => {}
        }
        if plain.is_none() && !hdu.data.is_empty() && table != Some(Ok(())) {
            let bytes = self.add_bytes(&hdu.data)?;
            self.file.tree_mut()?.insert(node, "opaque_bytes", bytes);
        }
        let tree = self.file.tree_mut()?;
        let cards = card_list(tree, header);
        tree.insert(node, "cards", cards);
        let failed = ("failed_checksum", failed.map(|keyword| keyword.to_string()));
        for (key, text) in [("ending", odd_ending), ("padding", odd_padding), failed] {
            text.inspect(|text| insert_scalar(tree, node, key, Scalar::Str(text)));
        }
        if needs_crc {
            insert_scalar(tree, node, "crc32", Scalar::Int(sums.crc_after(header).into()));
        }
        Ok(node)
    }

    /// Gives the image one home, which `item` holds or points to.
    fn add_image(
        &mut self,
        item: NodeId,
        position: usize,
        values: &Array,
        layout: NodeId,
    ) -> Result<()> {
        let mut homes = Vec::new();
        for link in std::mem::take(&mut self.links[position]) {
            let tree = self.file.tree()?;
            let form = form_of(tree, link, &values.form)?;
            // A mask that the tree gives is none of the HDU's.
            let has_own_mask = tree.get(link, "mask").is_some() && values.mask.is_none();
            let is_whole = form == values.form;
            homes.extend((is_whole && !has_own_mask && is_array(tree, link)).then_some(link));
            let mask = values.mask.clone().filter(|_| is_whole);
            let array = Array { form, mask, ..values.clone() };
            let described = self.file.add_array(&array, Placement::Block)?;
            self.file.tree_mut()?.update(link, described);
        }
        let tree = self.file.tree()?;
        let path = if std::mem::replace(&mut self.has_image, true) {
            homes.first().and_then(|&home| tree.path_of(home, true))
        } else {
            if tree.get(tree.root(), "data").is_none_or(|own| !homes.contains(&own)) {
                let node = self.file.add_array(values, Placement::Block)?;
                self.put_at_root("data", node, layout)?;
            }
            Some("/data".into())
        };
        match path {
            // An alias would go on naming the old array once that is replaced.
            Some(path) => {
                insert_scalar(self.file.tree_mut()?, item, "data_path", Scalar::Str(&path));
            }
            None => {
                let node = self.file.add_array(values, Placement::Block)?;
                self.file.tree_mut()?.insert(item, "data", node);
            }
        }
        Ok(())
    }

    fn add_bytes(&mut self, bytes: &Source) -> Result<NodeId> {
        let form = Form::packed(Number::Uint8, [bytes.len()]);
        self.file.add_array(&Array::over(form, Block::new(bytes.clone()).into()), Placement::Block)
    }
}

/// The sums of the data if they are needed, and whether the stored numbers can be had back from
/// the physical values. Most files need no reading for either.
fn survey(hdu: &Hdu, encoding: Option<Encoding>, needs_sums: bool) -> Result<(Sums, bool)> {
    let is_large = hdu.structure.size > SURVEY_PIECE;
    let doubtful = encoding.filter(|e| e.is_scaled() && !(is_large && e.restores_all()));
    let (mut sums, mut is_restorable) = (Sums::default(), true);
    if !needs_sums && doubtful.is_none() {
        return Ok((sums, true));
    }
    let check = |piece| {
        hdu.data.slice(piece).with_bytes(|raw| {
            let restores = doubtful.is_none_or(|encoding| encoding.restores(raw));
            Ok((Sums::of(if needs_sums { raw } else { &[] }), restores))
        })
    };
    parallel::in_order(pieces(hdu.data.len()), check, |(piece, restores)| {
        sums.append(&piece);
        is_restorable &= restores;
        Ok(())
    })?;
    Ok((sums, is_restorable))
}

/// Makes the list that an HDU has under `cards`.
pub(super) fn card_list(tree: &mut Tree, header: &Header) -> NodeId {
    let cards = tree.add_sequence();
    for image in header.to_bytes().chunks(CARD) {
        let card = tree.add_scalar(Scalar::Str(&trimmed(image)));
        tree.push(cards, card);
    }
    cards
}
