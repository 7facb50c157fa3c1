//! ASDF to FITS. Each header is settled before it is written, so the output may be a pipe.

use super::card::Card;
use super::checksum::{Sums, has_checksums};
use super::elements::Elements;
use super::embedded::{self, Edited};
use super::encoding::Encoding;
use super::entry::{Entry, data_of, layout};
use super::header::Header;
use super::image::Image;
use super::physical::{Pixels, bytes_of};
use super::structure::{Kind, Structure, is_numbered, is_structural};
use super::table::{self, Encoded};
use super::tiled::Tiled;
use super::value::Value;
use super::{Observer, padding_size};
use crate::file::File;
use crate::ndarray::{Array, Form, Number, element_count};
use crate::schema::{invalid, items, optional, required};
use crate::storage::Sink;
use crate::table::{Table, is_mapping_of_columns};
use crate::tree::NodeId;
use crate::{ErrorKind, Result, diff};

/// Writes `file` as FITS to `sink`.
///
/// With no `path`, that is all HDUs of an imported file, or else the array or the table at `data`.
/// With one, it is the array, the table or the HDU there alone, with its header if it was imported.
/// The `EXTNAME` of an HDU will do for its path.
pub fn export(
    file: &File,
    path: Option<&str>,
    sink: &mut dyn Sink,
    observer: &mut dyn Observer,
) -> Result<()> {
    let tree = file.tree()?;
    let fits = layout(tree)?;
    let listed = fits.map_or(Ok(&[][..]), |fits| items(tree, required(tree, fits, "hdus")?))?;
    let whole = fits.filter(|_| path.is_none());
    let (mut entries, mut rewritten) = (Vec::new(), None);
    if let Some(fits) = whole {
        entries = listed.iter().map(|&item| Entry::read(file, item)).collect::<Result<_>>()?;
        if entries.is_empty() {
            return Err(invalid(tree, fits, "`hdus` is empty"));
        }
        let holder = entries.iter().position(|entry| entry.has_tree && entry.opaque.is_some());
        if let Some(position) = holder {
            let edited = Edited { file, entries: &entries };
            let note = &mut |note| observer.note(format!("HDU {position}: {note}"));
            rewritten = edited.rewrite(position, note)?.map(|bytes| (position, bytes));
        } else if let Some(data) = tree.get(tree.root(), "data")
            && entries.iter().all(|entry| entry.data.or(entry.table) != Some(data))
        {
            observer.note("no item of `fits/hdus` names `data`, so it is left out".into());
        }
    } else {
        let path = path.unwrap_or("data");
        let named = fits.and_then(|fits| tree.lookup(tree.get(fits, "hdus")?, path));
        let node = file.node(path).or_else(|error| named.ok_or(error))?;
        let has_it = |&&item: &&NodeId| item == node || data_of(file, item) == Ok(Some(node));
        entries.push(match listed.iter().find(has_it) {
            Some(&item) => Entry::read(file, item)?,
            None => Entry::of_data(file, node)?,
        });
    }
    if let Some((position, bytes)) = rewritten {
        embedded::resize(&mut entries[position].header, bytes.len())?;
        let form = Form::packed(Number::Uint8, [bytes.len() as u64]);
        entries[position].new_bytes = Some(Array::new(form, bytes));
    }
    for (number, entry) in entries.iter_mut().enumerate() {
        let at_hdu = |error: crate::Error| error.at(format_args!("HDU {number}"));
        let note = &mut |note| observer.note(format!("HDU {number}: {note}"));
        encode_if_edited(file, entry, note).map_err(at_hdu)?;
        if unpack_if_edited(file, entry, number, whole.is_none()).map_err(at_hdu)? {
            observer.note(format!(
                "HDU {number}: its pixels were changed, so it is written without compression"
            ));
        }
    }
    if !is_image(&entries[0]) && !entries[0].imported.as_ref().is_some_and(|first| first.is_primary)
    {
        entries.insert(0, Entry::default());
    }
    let trailer = whole.and_then(|fits| optional(tree, fits, "trailer"));
    let nodes = entries.iter().filter_map(|entry| entry.data.or(entry.opaque)).chain(trailer);
    let arrays = nodes.filter_map(|node| file.array_at(node).ok());
    let tables = entries.iter().filter_map(|entry| Some(entry.new_table.as_ref()?.size()));
    let sizes = arrays.map(|array| element_count(&array.form.shape)).chain(tables);
    let total = sizes.fold(0, u64::saturating_add);

    let mut export = Export { file, sink, observer, number: 0, done: 0, total };
    let count = entries.len();
    for (number, entry) in entries.into_iter().enumerate() {
        export.number = number;
        let place = Place { has_next: number + 1 < count, has_trailer: trailer.is_some() };
        export.write_hdu(entry, place).map_err(|error| error.at(format_args!("HDU {number}")))?;
    }
    trailer.map_or(Ok(()), |node| export.write_data(&export.bytes_at(node)?.0))
}

/// Whether the HDU is an image, with or without pixels, rather than opaque bytes.
fn is_image(entry: &Entry) -> bool {
    let was_image = |imported: &Structure| matches!(imported.kind, Kind::Image | Kind::Empty);
    entry.opaque.is_none() && entry.imported.as_ref().is_none_or(was_image)
}

/// Leaves a compressed image either its tiles or its pixels: the tiles if they still give those,
/// unless it is exported `alone`. Says whether the pixels were edited.
fn unpack_if_edited(file: &File, entry: &mut Entry, number: usize, alone: bool) -> Result<bool> {
    let (Some(data), Some(Structure { kind: Kind::CompressedImage, .. })) =
        (entry.data, &entry.imported)
    else {
        return Ok(false);
    };
    expect_same_layout(entry)?;
    let structure = Structure::of(&entry.header)?;
    let tiled = Tiled::of(&entry.header, &structure)?
        .ok_or_else(|| ErrorKind::Schema.because("it has no pixels, so it cannot have `data`"))?;
    if let Some(opaque) = entry.opaque.filter(|_| !alone) {
        let stored = Pixels::tiled(tiled.clone(), bytes_of(file.array_at(opaque)?)?, number);
        if diff::are_equal([stored.values()?, file.array_in_standard_type(data)?])? {
            entry.data = None;
            return Ok(false);
        }
    }
    tiled.unpack(&mut entry.header)?;
    let was_packed = entry.opaque.take().is_some();
    (entry.imported, entry.crc) = (None, None);
    Ok(was_packed && !alone)
}

/// Gives a table new bytes and cards, unless its columns are those that its opaque bytes gave.
fn encode_if_edited(file: &File, entry: &mut Entry, note: &mut dyn FnMut(String)) -> Result<()> {
    let Some(node) = entry.table else { return Ok(()) };
    let columns = Table::columns_at(file, node)?;
    let imported = entry.imported.as_ref();
    let has_bytes = entry.opaque.is_some() || imported.is_some_and(|imported| imported.size == 0);
    if let Some(crc) = entry.table_crc.filter(|_| has_bytes)
        && table::is_unedited(&columns, crc)?
    {
        return Ok(());
    }
    match imported.map(|imported| imported.kind) {
        Some(Kind::AsciiTable | Kind::BinaryTable) => expect_same_layout(entry)?,
        None | Some(Kind::Image | Kind::Empty) => {}
        Some(_) => return Err(ErrorKind::Schema.because("its `data` cannot be a table")),
    }
    let is_ordered = !is_mapping_of_columns(file.tree()?, node);
    let table = Encoded::new(columns, is_ordered, &mut entry.header, &entry.table_cards, note)?;
    (entry.new_table, entry.imported) = (Some(table), Some(Structure::of(&entry.header)?));
    (entry.opaque, entry.crc) = (None, None);
    Ok(())
}

/// Refuses an edit of a keyword that describes opaque bytes.
fn expect_same_layout(entry: &Entry) -> Result<()> {
    entry.edits.keywords.iter().filter(|keyword| is_layout(keyword)).min().map_or(
        Ok(()),
        |keyword| {
            let cause =
                format_args!("{keyword} describes the opaque bytes, so it cannot be edited");
            Err(ErrorKind::Schema.because(cause))
        },
    )
}

/// Whether the keyword says how the bytes of a table or a compressed image are to be cut up.
fn is_layout(keyword: &str) -> bool {
    const FIXED: [&str; 6] = ["TFIELDS", "THEAP", "ZIMAGE", "ZCMPTYPE", "ZBITPIX", "ZNAXIS"];
    const NUMBERED: [&str; 4] = ["TFORM", "TBCOL", "ZNAXIS", "ZTILE"];
    // Rows and groups may be added or removed, if the bytes are too.
    is_structural(keyword) && !matches!(keyword, "NAXIS2" | "PCOUNT" | "GCOUNT")
        || FIXED.contains(&keyword)
        || NUMBERED.iter().any(|stem| is_numbered(keyword, stem))
}

/// What follows an HDU.
#[derive(Clone, Copy)]
struct Place {
    has_next: bool,
    has_trailer: bool,
}

/// The data of an HDU, and what its header now declares.
struct Body<'a> {
    data: Option<Image<'a>>,
    structure: Structure,
    sums: Sums,
}

/// That of a table which is written anew, and makes its own data.
fn table_body<'a>(entry: &Entry, needs_sums: bool) -> Result<Body<'a>> {
    let mut sums = Sums::default();
    if let Some(table) = entry.new_table.as_ref().filter(|_| needs_sums) {
        table.visit(&mut |bytes| {
            sums.append(&Sums::of(bytes));
            Ok(())
        })?;
    }
    Ok(Body { data: None, structure: Structure::of(&entry.header)?, sums })
}

struct Export<'a> {
    file: &'a File,
    sink: &'a mut dyn Sink,
    observer: &'a mut dyn Observer,
    /// That of the HDU being written.
    number: usize,
    /// The elements that have been written.
    done: u64,
    total: u64,
}

impl<'a> Export<'a> {
    fn note(&mut self, message: impl std::fmt::Display) {
        self.observer.note(format!("HDU {}: {message}", self.number));
    }

    fn write_hdu(&mut self, mut entry: Entry, place: Place) -> Result<()> {
        for keyword in &entry.edits.escaped {
            self.note(format_args!("FITS text is printable ASCII, so {keyword} has escapes"));
        }
        let needs_sums = entry.crc.is_some() || has_checksums(&entry.header);
        let Body { data, structure, mut sums } = match is_image(&entry) {
            _ if entry.new_table.is_some() => table_body(&entry, needs_sums)?,
            true => self.image_body(&mut entry, place, needs_sums)?,
            false => self.opaque_body(&mut entry, needs_sums)?,
        };
        let mut header = entry.header;
        let mut ending = header.ending();
        let mut padding = vec![structure.kind.filler(); padding_size(structure.size)];
        if entry.crc == Some(sums.crc_after(&header)) {
            // Nothing was edited, so even what was wrong with the HDU comes back.
            if let Some(mut odd) = entry.ending.filter(|odd| super::card::is_end(odd)) {
                odd.resize(ending.len(), b' ');
                ending = odd;
            }
            let may_be_short = !place.has_next && !place.has_trailer;
            let fits = |odd: &Vec<u8>| {
                odd.len() == padding.len() || odd.len() < padding.len() && may_be_short
            };
            padding = entry.padding.filter(fits).unwrap_or(padding);
        } else {
            let has_same_data = |cards: &&Header| entry.crc == Some(sums.crc_after(cards));
            let failed = entry.failed.or_else(|| {
                let cards = entry.unchecked.as_ref().filter(has_same_data)?;
                let is_regular = entry.ending.is_none() && entry.padding.is_none();
                sums.failed(cards, &cards.ending(), &padding).filter(|_| is_regular)
            });
            if let Some(keyword) = failed.filter(|it| header.get(&it.to_string()).is_some()) {
                self.note(format_args!("its {keyword} was wrong in the original, and stays so"));
            }
            sums.append(&Sums::of(&padding));
            sums.restamp(&mut header, failed)?;
            ending = header.ending();
        }
        self.sink.write(&[header.to_bytes(), ending].concat())?;
        data.map_or(Ok(()), |image| self.write_data(&image))?;
        if let Some(table) = &entry.new_table {
            table.visit(&mut |bytes| self.write_piece(bytes, 1))?;
        }
        self.sink.write(&padding)
    }

    /// Chooses how an image is stored, and makes the header say so.
    fn image_body(
        &mut self,
        entry: &mut Entry,
        place: Place,
        needs_sums: bool,
    ) -> Result<Body<'a>> {
        let (file, tree, is_primary) = (self.file, self.file.tree()?, self.number == 0);
        let Entry { header, imported, edits, .. } = entry;
        let managed = |keyword: &&String| {
            is_structural(keyword) || ["BSCALE", "BZERO", "BLANK"].contains(&keyword.as_str())
        };
        let asked = edits.keywords.iter().filter(managed);
        let mut asked: Vec<_> = asked.filter_map(|k| Some((k, header.get(k)?.clone()))).collect();
        asked.sort_by_key(|asked| asked.0);
        let raw = Structure::raw_of(header).or(imported.as_ref().map(|imported| imported.raw));

        let (mut data, mut sums) = (None, Sums::default());
        let structure = if let Some(node) = entry.data {
            let array = file.array_at(node)?;
            let locate =
                |error: crate::Error| error.at(tree.path_of(node, true).unwrap_or_default());
            let mut image = Image::new(file, &array).map_err(locate)?;
            // Setting BLANK for plain integers is a way to say which of them are missing.
            let is_plain = image.encoding.raw.is_integer() && array.mask.is_none();
            let in_range = |value: &&Value| matches!(value, Value::Integer(blank) if image.encoding.raw_range().contains(blank));
            let blank =
                header.get("BLANK").filter(|_| is_plain && edits.keywords.contains("BLANK"));
            let blank = blank.filter(in_range).cloned().inspect(|_| header.remove("BLANK"));
            let declared = Encoding::of(header, raw.unwrap_or(image.encoding.raw));
            let unscaled = entry.unscaled.map(|node| Elements::new(file, &file.array_at(node)?));
            sums = image.choose(declared, unscaled.transpose()?, needs_sums).map_err(locate)?;
            let encoding = image.encoding;
            if declared != Some(encoding) {
                if declared.is_some_and(|declared| declared.is_scaled()) {
                    self.note(format_args!(
                        "BITPIX, BSCALE, BZERO and BLANK do not hold the values exactly, so they \
                         are stored as {}",
                        encoding.physical.name()
                    ));
                }
                encoding.impose(header)?;
            }
            blank.map_or(Ok(()), |blank| header.set("BLANK", &blank))?;
            data = Some(image);
            Structure::of_image(is_primary, encoding.raw, &array.form.shape)
        } else {
            let empty = imported.as_ref().map(|imported| &imported.shape[..]);
            let shape = empty.filter(|shape| element_count(shape) == 0).unwrap_or_default();
            Structure::of_image(is_primary, raw.unwrap_or(Number::Uint8), shape)
        };
        if imported.as_ref() != Some(&structure) || !edits.keywords.is_empty() {
            structure.impose(header)?;
        }
        let was_primary = imported.as_ref().is_some_and(|imported| imported.is_primary);
        if is_primary && !was_primary && place.has_next {
            header.remove("EXTEND");
            let card = Card::new("EXTEND", &Value::Logical(true), "")?;
            header.cards.insert(3 + structure.shape.len(), card);
        }
        for (keyword, value) in asked {
            if header.get(keyword) != Some(&value) {
                self.note(format_args!("{keyword} follows the array, and not its edit"));
            }
        }
        Ok(Body { data, structure, sums })
    }

    /// Checks that the header still describes bytes that are passed on as they are.
    fn opaque_body(&mut self, entry: &mut Entry, needs_sums: bool) -> Result<Body<'a>> {
        let refuse = |cause: String| Err(ErrorKind::Schema.because(cause));
        if entry.data.is_some() {
            return refuse("it is not an image, so it cannot have `data`".into());
        }
        expect_same_layout(entry)?;
        let structure = Structure::of(&entry.header)?;
        if structure.is_primary != (self.number == 0) {
            return refuse("a primary HDU that is not an image must stay the first".into());
        }
        let (mut data, mut size, mut sums) = (None, 0, Sums::default());
        if let Some(node) = entry.opaque {
            let mut bytes;
            (bytes, size) = match &entry.new_bytes {
                Some(array) => (Image::new(self.file, array)?, array.form.packed_size()),
                None => self.bytes_at(node)?,
            };
            sums = bytes.choose(None, None, needs_sums)?;
            data = Some(bytes);
        }
        if size != structure.size {
            let declared = structure.size;
            return refuse(format!(
                "the header declares {declared} bytes, `opaque_bytes` has {size}"
            ));
        }
        if !entry.edits.keywords.is_empty() {
            // It covers the header that unpacking a compressed image would give.
            entry.header.remove("ZHECKSUM");
        }
        Ok(Body { data, structure, sums })
    }

    /// An array of bytes, and their number.
    fn bytes_at(&self, node: NodeId) -> Result<(Image<'a>, u64)> {
        let array = self.file.array_at(node)?;
        if array.form.datatype != Number::Uint8.into() || array.mask.is_some() {
            return Err(invalid(self.file.tree()?, node, "expected uint8 without a mask"));
        }
        Ok((Image::new(self.file, &array)?, array.form.packed_size()))
    }

    fn write_data(&mut self, image: &Image<'_>) -> Result<()> {
        let size = image.encoding.raw.size();
        image.map(std::convert::identity, |bytes| self.write_piece(&bytes, size))
    }

    fn write_piece(&mut self, bytes: &[u8], element_size: usize) -> Result<()> {
        self.done += (bytes.len() / element_size) as u64;
        self.observer.progress(self.done, self.total);
        self.sink.write(bytes)
    }
}
