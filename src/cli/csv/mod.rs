//! The CSV that commands read and write.

mod read;
mod write;

pub use read::{Row, Sheet};
pub use write::Writer;

/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];
