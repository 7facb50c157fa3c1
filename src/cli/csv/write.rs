//! Writing CSV whose text stays text, in a spreadsheet and on a terminal.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use asdf::log::printable;
use asdf::{Error, Result};

use super::FORMULA_STARTS;

/// Writes cell by cell. Rows must be of one length.
pub struct Writer<W: Write> {
    out: csv::Writer<W>,
    spelling: String,
}

impl<W: Write> Writer<W> {
    /// Starts with a row of column names.
    pub fn new(out: W, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut writer = Self { out: csv::Writer::from_writer(out), spelling: String::new() };
        names.into_iter().try_for_each(|name| writer.text(name.as_ref()))?;
        writer.end_row()?;
        Ok(writer)
    }

    /// A cell of text. What a spreadsheet would run as a formula gets an apostrophe before it.
    pub fn text(&mut self, text: &str) -> Result<()> {
        let is_formula = text.trim_start_matches(' ').starts_with(FORMULA_STARTS)
            && !text.parse().is_ok_and(f64::is_finite);
        let guard = if is_formula { "'" } else { "" };
        self.number(format_args!("{guard}{}", printable(text, &['\n', '\t'])))
    }

    /// A cell that is written as it displays.
    pub fn number(&mut self, value: impl Display) -> Result<()> {
        self.spelling.clear();
        write!(self.spelling, "{value}").map_err(io::Error::other)?;
        self.out.write_field(&self.spelling).map_err(failure)
    }

    /// A float, in the fewest digits that give it back.
    pub fn float(&mut self, value: f64) -> Result<()> {
        self.out.write_field(zmij::Buffer::new().format(value)).map_err(failure)
    }

    pub fn end_row(&mut self) -> Result<()> {
        self.out.write_record(None::<&[u8]>).map_err(failure)
    }

    /// Writes what is still buffered.
    pub fn finish(mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}

/// Keeps the `errno`, by which a closed pipe is known.
fn failure(error: csv::Error) -> Error {
    let message = error.to_string();
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        _ => io::Error::other(message).into(),
    }
}
