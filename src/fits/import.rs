//! FITS to ASDF. The tree comes first in the output, so all that it says is found out beforehand.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::checksum::{Sums, has_checksums};
use super::encoding::{Encoding, STEP};
use super::scan::{Hdu, scan};
use super::structure::Kind;
use super::{CARD, Input, LAYOUT_VERSION, Observer, keywords, padding_size, to_latin1, trimmed};
use crate::block::{BlockWriter, write_index};
use crate::file::{File, Placement};
use crate::ndarray::{Array, Form, Mask, Number};
use crate::schema::insert_scalar;
use crate::storage::{Bytes, Sink};
use crate::tree::{NodeId, Scalar};
use crate::{ErrorKind, Result, parallel};

/// The bytes of input that a thread checks at a time.
const SURVEY_PIECE: u64 = 256 << 10;
/// The bytes of input that are converted while the last ones are hashed and written.
const WRITE_PIECE: u64 = 4 << 20;

/// Writes `input` as an ASDF file to `sink`, which must be able to patch.
pub fn import(input: &Input, sink: &mut dyn Sink, observer: &mut dyn Observer) -> Result<()> {
    if !sink.can_patch() {
        return Err(ErrorKind::InvalidArgument.because("the output must be a file, not a pipe"));
    }
    let (hdus, trailer) = scan(input)?;
    let mut import = Import { input, file: File::new(), parts: Vec::new(), has_image: false };
    let list = import.file.tree_mut()?.add_sequence();
    for (number, hdu) in hdus.iter().enumerate() {
        let node =
            import.add_hdu(hdu, &mut |note| observer.note(format!("HDU {number}: {note}")))?;
        import.file.tree_mut()?.push(list, node);
    }
    if !import.has_image {
        observer.note("no plain image was found, so there is nothing at `data`".into());
    }
    import.file.set_scalar("fits/version", Scalar::Int(LAYOUT_VERSION))?;
    import.file.set("fits/hdus", list)?;
    if !trailer.is_empty() {
        let (offset, size) = (trailer.start, trailer.end - trailer.start);
        observer.note(format!(
            "the {size} bytes from offset {offset} on are no HDU; they are kept at `fits/trailer`"
        ));
        let node = import.add_bytes(trailer)?;
        import.file.set("fits/trailer", node)?;
    }
    import.write(sink, observer)
}

struct Import<'a> {
    input: &'a Input,
    /// Its arrays have empty blocks, which stand for `parts`.
    file: File,
    parts: Vec<Part>,
    has_image: bool,
}

/// A block to be.
struct Part {
    source: Range<u64>,
    conversion: Conversion,
}

#[derive(Clone, Copy)]
enum Conversion {
    Values(Encoding),
    Mask(Encoding),
}

impl Conversion {
    /// Replaces what `out` holds with the conversion of `source`.
    fn run(self, input: &Input, source: Range<u64>, out: &mut Vec<u8>) -> Result<()> {
        out.clear();
        for piece in pieces(source, STEP as u64) {
            let raw = input.read(piece)?;
            out.append(&mut match self {
                Self::Values(encoding) => encoding.decode(raw),
                Self::Mask(encoding) => encoding.mask(&raw),
            });
        }
        Ok(())
    }
}

fn pieces(range: Range<u64>, size: u64) -> impl Iterator<Item = Range<u64>> {
    let end = range.end;
    range.step_by(size as usize).map(move |start| start..end.min(start + size))
}

impl Import<'_> {
    fn add_hdu(&mut self, hdu: &Hdu, note: &mut dyn FnMut(&str)) -> Result<NodeId> {
        let Hdu { header, structure, .. } = hdu;
        let encoding = (structure.kind == Kind::Image).then(|| Encoding::of(header, structure.raw));
        let kind = if encoding == Some(None) { Kind::Other } else { structure.kind };
        match kind {
            _ if encoding == Some(None) => {
                note("BSCALE or BZERO is no number, so the image is carried as opaque bytes");
            }
            Kind::CompressedImage => {
                note("a tile-compressed image is carried as opaque bytes; funpack unpacks it");
            }
            _ => {}
        }
        let encoding = encoding.flatten();
        let odd_ending = (hdu.ending != header.ending()).then(|| trimmed(&hdu.ending));
        let is_padded = hdu.padding == vec![structure.kind.filler(); padding_size(structure.size)];
        let odd_padding = (!is_padded).then(|| to_latin1(&hdu.padding));
        let needs_crc = has_checksums(header) || odd_ending.is_some() || odd_padding.is_some();
        let (sums, is_restorable) = self.survey(hdu, encoding, needs_crc)?;

        let tree = self.file.tree_mut()?;
        let node = tree.add_mapping();
        insert_scalar(tree, node, "kind", Scalar::Str(kind.into()));
        let values = keywords::write(tree, header);
        tree.insert(node, "header", values);
        match encoding {
            Some(encoding) => self.add_image(node, hdu, encoding, is_restorable)?,
            None if hdu.data.is_empty() => {}
            None => {
                let bytes = self.add_bytes(hdu.data.clone())?;
                self.file.tree_mut()?.insert(node, "opaque_bytes", bytes);
            }
        }
        let tree = self.file.tree_mut()?;
        let cards = tree.add_sequence();
        for image in header.to_bytes().chunks(CARD) {
            let card = tree.add_scalar(Scalar::Str(&trimmed(image)));
            tree.push(cards, card);
        }
        tree.insert(node, "cards", cards);
        for (key, text) in [("ending", odd_ending), ("padding", odd_padding)] {
            text.inspect(|text| insert_scalar(tree, node, key, Scalar::Str(text)));
        }
        if needs_crc {
            insert_scalar(tree, node, "crc32", Scalar::Int(sums.crc_after(header).into()));
        }
        Ok(node)
    }

    /// The sums of the data if they are needed, and whether the stored numbers can be had back
    /// from the physical values. Most files need no reading for either.
    fn survey(
        &self,
        hdu: &Hdu,
        encoding: Option<Encoding>,
        needs_sums: bool,
    ) -> Result<(Sums, bool)> {
        let is_large = hdu.structure.size > SURVEY_PIECE;
        let doubtful = encoding.filter(|e| e.is_scaled() && !(is_large && e.restores_all()));
        let (mut sums, mut is_restorable) = (Sums::default(), true);
        if !needs_sums && doubtful.is_none() {
            return Ok((sums, true));
        }
        let input = self.input;
        let check = |piece| {
            let raw = input.read(piece)?;
            let restores = doubtful.is_none_or(|encoding| encoding.restores(&raw));
            Ok((Sums::of(if needs_sums { &raw } else { &[] }), restores))
        };
        parallel::in_order(pieces(hdu.data.clone(), SURVEY_PIECE), check, |(piece, restores)| {
            sums.append(&piece);
            is_restorable &= restores;
            Ok(())
        })?;
        Ok((sums, is_restorable))
    }

    fn add_image(
        &mut self,
        node: NodeId,
        hdu: &Hdu,
        encoding: Encoding,
        is_restorable: bool,
    ) -> Result<()> {
        let array =
            |number| Array::new(Form::packed(number, &hdu.structure.shape[..]), Bytes::new());
        let part = |conversion| Part { source: hdu.data.clone(), conversion };
        let mut values = array(encoding.physical);
        self.parts.push(part(Conversion::Values(encoding)));
        if encoding.physical.is_integer() && encoding.blank.is_some() {
            values.mask = Some(Mask::Where(array(Number::Bool8).into()));
            self.parts.push(part(Conversion::Mask(encoding)));
        }
        let values = self.file.add_array(&values, Placement::Block)?;
        if std::mem::replace(&mut self.has_image, true) {
            self.file.tree_mut()?.insert(node, "data", values);
        } else {
            self.file.set("data", values)?;
            // An alias would go on naming the old array once `data` is replaced.
            insert_scalar(self.file.tree_mut()?, node, "data_path", Scalar::Str("/data"));
        }
        if !is_restorable {
            self.parts.push(part(Conversion::Values(Encoding::plain(encoding.raw))));
            let unscaled = self.file.add_array(&array(encoding.raw), Placement::Block)?;
            self.file.tree_mut()?.insert(node, "unscaled", unscaled);
        }
        Ok(())
    }

    fn add_bytes(&mut self, source: Range<u64>) -> Result<NodeId> {
        let form = Form::packed(Number::Uint8, [source.end - source.start]);
        let conversion = Conversion::Values(Encoding::plain(Number::Uint8));
        self.parts.push(Part { source, conversion });
        self.file.add_array(&Array::new(form, Bytes::new()), Placement::Block)
    }

    fn write(mut self, sink: &mut dyn Sink, observer: &mut dyn Observer) -> Result<()> {
        sink.write(&self.file.prepare(None)?.0)?;
        let total = self.parts.iter().map(|part| part.source.end - part.source.start).sum();
        let (input, mut done, mut offsets) = (self.input, 0, Vec::new());
        let (mut ready, next) = (Vec::new(), Mutex::new(Vec::new()));
        let next = || next.lock().unwrap_or_else(PoisonError::into_inner);
        for Part { source, conversion } in self.parts {
            offsets.push(sink.position());
            let mut writer = BlockWriter::begin(sink, None, true)?;
            ready.clear();
            for piece in pieces(source, WRITE_PIECE) {
                let convert = || conversion.run(input, piece.clone(), &mut next());
                let (converted, written) = match ready.is_empty() {
                    true => (convert(), Ok(())),
                    false => parallel::beside(convert, || writer.write(sink, &ready)),
                };
                written.and(converted)?;
                std::mem::swap(&mut ready, &mut next());
                done += piece.end - piece.start;
                observer.progress(done, total);
            }
            writer.write(sink, &ready)?;
            writer.finish(sink)?;
        }
        write_index(sink, &offsets)
    }
}
