//! Finds the HDUs of a FITS file.

use std::ops::Range;

use super::card::is_end;
use super::header::Header;
use super::structure::Structure;
use super::{CARD, Input, MAX_CARDS, RECORD, padding_size};
use crate::{ErrorKind, Result};

/// A header, and the place of its data.
pub(super) struct Hdu {
    pub header: Header,
    pub structure: Structure,
    /// The `END` card and the rest of its record.
    pub ending: Vec<u8>,
    pub data: Range<u64>,
    /// What follows the data in their last record. The end of the file may cut it short.
    pub padding: Vec<u8>,
}

/// All HDUs, and the bytes after the last one.
pub(super) fn scan(input: &Input) -> Result<(Vec<Hdu>, Range<u64>)> {
    const EXTENSION: &[u8] = b"XTENSION";
    let (mut hdus, mut offset) = (Vec::new(), 0);
    loop {
        let place = || format!("HDU {} at offset {offset}", hdus.len());
        let hdu = read_hdu(input, offset).map_err(|error| error.at(place()))?;
        offset = hdu.data.end + hdu.padding.len() as u64;
        hdus.push(hdu);
        let next = input.read(offset..input.size.min(offset + EXTENSION.len() as u64))?;
        if next.is_empty() || !EXTENSION.starts_with(&next) {
            return Ok((hdus, offset..input.size));
        }
    }
}

fn read_hdu(input: &Input, offset: u64) -> Result<Hdu> {
    let (images, ending) = read_header(input, offset)?;
    let header = Header::parse(&images);
    let structure = Structure::of(&header)?;
    let (start, size) = (offset + (images.len() + ending.len()) as u64, structure.size);
    let held = input.size - start;
    if size > held {
        let size = if size == u64::MAX { "over 2^64".into() } else { size.to_string() };
        return Err(ErrorKind::Truncated.because(format_args!(
            "the header declares {size} bytes of data at offset {start}, but the file ends after \
             {held} of them"
        )));
    }
    let end = start + size;
    let padding = input.read(end..input.size.min(end + padding_size(size) as u64))?;
    Ok(Hdu { header, structure, ending, data: start..end, padding })
}

/// The card images before `END`, and the rest of the header.
fn read_header(input: &Input, offset: u64) -> Result<(Vec<u8>, Vec<u8>)> {
    let mut images = Vec::new();
    while images.len() <= MAX_CARDS * CARD {
        let start = offset + images.len() as u64;
        if input.size - start < RECORD as u64 {
            let cause = format_args!("the file ends inside the header, at offset {}", input.size);
            return Err(ErrorKind::Truncated.because(cause));
        }
        let mut record = input.read(start..start + RECORD as u64)?;
        let ending = record.chunks(CARD).position(is_end).map(|at| record.split_off(at * CARD));
        // Without this, a header that lost its END would swallow its data and the next header.
        if !images.is_empty() && record.starts_with(b"XTENSION=") {
            let cause =
                format_args!("the header has no END card before the next, at offset {start}");
            return Err(ErrorKind::Schema.because(cause));
        }
        images.append(&mut record);
        if let Some(ending) = ending {
            return Ok((images, ending));
        }
    }
    Err(ErrorKind::OverLimit.because(format_args!("no END card among the first {MAX_CARDS} cards")))
}
