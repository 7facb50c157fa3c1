//! FITS files into ASDF and back, in memory that does not grow with the data; and ASDF in FITS.
//!
//! An imported file holds physical values and typed header values, and also what it takes to
//! give the FITS file back byte for byte. `docs/fits.md` describes the layout.

#![forbid(unsafe_code)]

mod card;
mod checksum;
mod container;
mod describing;
mod elements;
mod embedded;
mod encoding;
mod entry;
mod export;
mod header;
mod image;
mod import;
mod input;
mod keywords;
mod physical;
mod plain;
mod scan;
mod structure;
mod table;
#[cfg(test)]
mod tests;
mod tiled;
mod value;

pub(crate) use container::Container;
pub(crate) use describing::{has_coordinates, header_beside, header_of, imported_images, keyword};
pub use export::export;
pub use import::import;
pub use input::Input;
pub(crate) use plain::without_tiles;
pub(crate) use scan::SIGNATURE;

/// The version of the layout under `fits`. Earlier ones are read too.
pub const LAYOUT_VERSION: i128 = 2;
/// The most cards that one header may have.
pub const MAX_CARDS: usize = 1_000_000;
/// The most pixels that one tile of a compressed image may have.
pub const MAX_TILE_PIXELS: u64 = 1 << 28;

/// The bytes of a card.
const CARD: usize = 80;
/// Headers and data each fill a whole number of these.
const RECORD: usize = 2880;

/// Hears how a conversion goes.
pub trait Observer: Send {
    /// `done` parts of `total` are written.
    fn progress(&mut self, _done: u64, _total: u64) {}

    /// The result differs from what the user may expect, in the way that `message` says.
    fn note(&mut self, message: String);
}

/// Collects the notes.
impl Observer for Vec<String> {
    fn note(&mut self, message: String) {
        self.push(message);
    }
}

/// The bytes that fill the last record after `size` bytes.
fn padding_size(size: u64) -> usize {
    (RECORD - (size % RECORD as u64) as usize) % RECORD
}

/// Bytes as text in which each is the character of its number, so that any of them come back.
fn to_latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

fn from_latin1(text: &str) -> Option<Vec<u8>> {
    text.chars().map(|character| character.try_into().ok()).collect()
}

/// As [`to_latin1`], without the spaces at the end.
fn trimmed(bytes: &[u8]) -> String {
    to_latin1(&bytes[..bytes.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1)])
}
