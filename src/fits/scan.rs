//! Finds the HDUs of a FITS file.

use super::card::is_end;
use super::header::Header;
use super::structure::Structure;
use super::{CARD, MAX_CARDS, RECORD, padding_size};
use crate::storage::Source;
use crate::{ErrorKind, Result};

/// How every FITS file starts.
pub(crate) const SIGNATURE: &[u8] = b"SIMPLE  =";

/// A header and its data.
#[derive(Clone)]
pub(super) struct Hdu {
    /// From 0.
    pub position: usize,
    pub header: Header,
    pub structure: Structure,
    /// The `END` card and the rest of its record.
    pub ending: Vec<u8>,
    pub data: Source,
    /// What follows the data in their last record. The end of the file may cut it short.
    pub padding: Vec<u8>,
}

impl Hdu {
    /// One that stands in no file, so has no ending or padding.
    pub fn new(position: usize, header: Header, structure: Structure, data: Source) -> Self {
        Self { position, header, structure, ending: Vec::new(), data, padding: Vec::new() }
    }
}

pub(super) fn is_fits(input: &Source) -> Result<bool> {
    input.slice(0..SIGNATURE.len() as u64).with_bytes(|start| Ok(start == SIGNATURE))
}

/// As many as there are of `size` bytes from `offset` on.
fn read(input: &Source, offset: u64, size: usize) -> Result<Vec<u8>> {
    input.slice(offset..offset + size as u64).with_bytes(|bytes| Ok(bytes.into()))
}

/// All HDUs, and the bytes after the last one.
pub(super) fn scan(input: &Source) -> Result<(Vec<Hdu>, Source)> {
    const EXTENSION: &[u8] = b"XTENSION";
    let (mut hdus, mut offset) = (Vec::new(), 0);
    loop {
        let place = || format!("HDU {} at offset {offset}", hdus.len());
        let hdu;
        (hdu, offset) = read_hdu(input, offset, hdus.len()).map_err(|error| error.at(place()))?;
        hdus.push(hdu);
        let next = read(input, offset, EXTENSION.len())?;
        if next.is_empty() || !EXTENSION.starts_with(&next) {
            return Ok((hdus, input.slice(offset..input.len())));
        }
    }
}

/// An HDU, and the offset after it.
fn read_hdu(input: &Source, offset: u64, position: usize) -> Result<(Hdu, u64)> {
    let (images, ending) = read_header(input, offset)?;
    let header = Header::parse(&images);
    let structure = Structure::of(&header)?;
    let (start, size) = (offset + (images.len() + ending.len()) as u64, structure.size);
    let held = input.len() - start;
    if size > held {
        let size = if size == u64::MAX { "over 2^64".into() } else { size.to_string() };
        return Err(ErrorKind::Truncated.because(format_args!(
            "the header declares {size} bytes of data at offset {start}, but the file ends after \
             {held} of them"
        )));
    }
    let end = start + size;
    let padding = read(input, end, padding_size(size))?;
    let (data, next) = (input.slice(start..end), end + padding.len() as u64);
    Ok((Hdu { position, header, structure, ending, data, padding }, next))
}

/// The card images before `END`, and the rest of the header.
fn read_header(input: &Source, offset: u64) -> Result<(Vec<u8>, Vec<u8>)> {
    let mut images = Vec::new();
    while images.len() <= MAX_CARDS * CARD {
        let start = offset + images.len() as u64;
        if input.len() - start < RECORD as u64 {
            let cause = format_args!("the file ends inside the header, at offset {}", input.len());
            return Err(ErrorKind::Truncated.because(cause));
        }
        let mut record = read(input, start, RECORD)?;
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
