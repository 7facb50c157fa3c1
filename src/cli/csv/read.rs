//! Reading named columns from CSV, as people and spreadsheets save it.

use std::borrow::Cow;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use asdf::angle::Angle;
use asdf::{Error, Result};
use csv::StringRecord;

use super::FORMULA_STARTS;
use crate::cli::streams::{self, about, refusal};

const DELIMITERS: [u8; 4] = *b"\t;,|";
/// Titles and notes may stand above the header, for this many rows.
const MOST_ROWS_ABOVE: usize = 200;

/// A CSV file in which the wanted columns have been found.
pub struct Sheet {
    path: PathBuf,
    text: String,
    delimiter: u8,
    /// Empty if the file starts with its numbers.
    header: StringRecord,
    /// The header and the rows above it.
    skipped: usize,
    /// Where each wanted column stands.
    columns: Vec<usize>,
}

/// A row that is not blank. Its cells are numbered as the wanted columns are.
pub struct Row<'a> {
    sheet: &'a Sheet,
    cells: StringRecord,
}

impl Sheet {
    /// Reads a file, or standard input for `-`. Each entry of `wanted` has the names that one column
    /// may go by, best first; case, punctuation and a unit in brackets do not count. A file of
    /// just that many columns of numbers needs no header.
    pub fn open(path: &Path, wanted: &[&[&str]]) -> Result<Self> {
        let read = || {
            let bytes = std::fs::read(streams::or_device(path, "/dev/stdin"))?;
            let text = String::from_utf8(bytes).map_err(|error| {
                let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                let line = 1 + memchr::memchr_iter(b'\n', before).count();
                refusal(format_args!("line {line} is not UTF-8; save the file as CSV UTF-8"))
            })?;
            Self::find(path, text, wanted)
        };
        read().map_err(about(path))
    }

    fn find(path: &Path, text: String, wanted: &[&[&str]]) -> Result<Self> {
        for delimiter in DELIMITERS {
            let top: Vec<_> = records(&text, delimiter).take(MOST_ROWS_ABOVE).collect();
            for (above, header) in top.into_iter().enumerate() {
                let places = wanted.iter().map(|names| place(&header, names));
                if let Some(columns) = places.collect::<Result<Option<Vec<_>>>>()? {
                    let (path, skipped) = (path.into(), above + 1);
                    return Ok(Self { path, text, delimiter, header, skipped, columns });
                }
            }
        }
        let first = |delimiter| records(&text, delimiter).find(|row| !is_comment(row));
        let is_bare = |row: StringRecord| width(&row) == wanted.len() && is_numbers(&row);
        if let Some(delimiter) = DELIMITERS.into_iter().find(|&d| first(d).is_some_and(is_bare)) {
            let (header, columns) = (StringRecord::new(), (0..wanted.len()).collect());
            return Ok(Self { path: path.into(), text, delimiter, header, skipped: 0, columns });
        }
        let names: Vec<_> = wanted.iter().filter_map(|names| names.first().copied()).collect();
        let line = text.lines().find(|line| !line.trim().is_empty());
        let start: String = line.ok_or_else(|| refusal("it is empty"))?.chars().take(80).collect();
        Err(refusal(format_args!(
            "no row names the columns {}, parted by commas, semicolons or tabs; it starts {start:?}",
            names.join(" and ")
        )))
    }

    /// Wants one more column, if the file has it, and gives its number.
    pub fn also(&mut self, names: &[&str]) -> Result<Option<usize>> {
        let found = place(&self.header, names).map_err(about(&self.path))?;
        self.columns.extend(found);
        Ok(found.map(|_| self.columns.len() - 1))
    }

    /// A wanted column's heading as it is written, if there is a header.
    pub fn heading(&self, column: usize) -> Option<&str> {
        self.header.get(self.columns[column]).map(str::trim)
    }

    /// The rows, without blank ones, comments and repeats of the header.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>>> {
        let expected = self.header.len().max(self.columns.len());
        // A name may start with `#` too, but then the row has all its cells.
        let is_note = move |cells: &StringRecord| {
            is_comment(cells) && (self.columns.first() == Some(&0) || cells.len() < expected)
        };
        (records(&self.text, self.delimiter).skip(self.skipped))
            .filter(move |cells| !is_note(cells) && *cells != self.header)
            .map(move |cells| {
                let (found, row) = (width(&cells), Row { sheet: self, cells });
                if found > expected {
                    return Err(row.refusal(format_args!(
                        "{found} cells stand under {expected} columns; quote a cell with a {:?}",
                        char::from(self.delimiter)
                    )));
                }
                if row.cells.iter().any(|cell| self.swallows_a_row(cell, expected)) {
                    return Err(row.refusal("a quotation mark is not closed"));
                }
                Ok(row)
            })
    }

    /// Whether a cell runs over a line that has all the cells of a row.
    fn swallows_a_row(&self, cell: &str, columns: usize) -> bool {
        cell.lines().skip(1).any(|line| line.split(char::from(self.delimiter)).count() >= columns)
    }
}

impl Row<'_> {
    /// The line on which the row starts, counted from 1.
    pub fn line(&self) -> u64 {
        let Some(position) = self.cells.position() else { return 0 };
        // The position is the end of the row before, so blank lines may come first.
        let rest = self.sheet.text.bytes().skip(position.byte() as usize);
        let blank = rest.take_while(|byte| b"\r\n".contains(byte)).filter(|&byte| byte == b'\n');
        position.line() + blank.count() as u64
    }

    /// A cell, without the apostrophe that keeps a spreadsheet from running it.
    pub fn text(&self, column: usize) -> &str {
        let cell = self.cells.get(self.sheet.columns[column]).unwrap_or_default().trim();
        let cell = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell);
        let is_guarded = |rest: &&str| rest.starts_with(FORMULA_STARTS) || starts_as_number(rest);
        cell.strip_prefix('\'').filter(is_guarded).unwrap_or(cell)
    }

    /// A cell as a number, with a decimal point or comma.
    pub fn number(&self, column: usize) -> Result<f64> {
        let text = self.filled(column)?;
        let may_be_thousands = |(whole, rest): (&str, &str)| {
            let whole = whole.trim_start_matches(['-', '+', '−']);
            rest.len() == 3 && whole.len() <= 3 && !whole.starts_with('0')
        };
        if self.sheet.delimiter != b';' && text.split_once(',').is_some_and(may_be_thousands) {
            let cause = format_args!("the comma of {text:?} may mark thousands or decimals");
            return Err(self.refusal_of(column, format_args!("{cause}; use a point, or no mark")));
        }
        (plain(text).parse())
            .map_err(|_| self.refusal_of(column, format_args!("{text:?} is not a number")))
    }

    /// A cell as an angle in degrees.
    pub fn angle(&self, column: usize, angle: Angle) -> Result<f64> {
        let text = plain(self.filled(column)?);
        let heading = self.sheet.heading(column).unwrap_or_default();
        let unit = heading.split_once(['(', '[']).map(|(_, unit)| simplified(unit));
        let text = match (text.parse::<f64>(), unit.as_deref()) {
            (Ok(hours), Some("h" | "hr" | "hrs" | "hour" | "hours" | "hourangle")) => {
                format!("{hours}h").into()
            }
            (Ok(radians), Some("rad" | "radian" | "radians")) => {
                radians.to_degrees().to_string().into()
            }
            _ => text,
        };
        angle.parse(&text).map_err(|error| self.refusal_of(column, error))
    }

    /// An error that names the file and the line.
    pub fn refusal(&self, cause: impl Display) -> Error {
        about(&self.sheet.path)(refusal(format_args!("line {}: {cause}", self.line())))
    }

    fn refusal_of(&self, column: usize, cause: impl Display) -> Error {
        match self.sheet.heading(column) {
            Some(heading) => self.refusal(format_args!("column {heading}: {cause}")),
            None => self.refusal(format_args!("column {}: {cause}", column + 1)),
        }
    }

    fn filled(&self, column: usize) -> Result<&str> {
        Some(self.text(column))
            .filter(|text| !text.is_empty())
            .ok_or_else(|| self.refusal_of(column, "the cell is empty"))
    }
}

/// The rows that are not blank. Text in memory, read with rows of any length, gives no errors.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut options = csv::ReaderBuilder::new();
    options.has_headers(false).flexible(true).delimiter(delimiter);
    options.from_reader(io::Cursor::new(text)).into_records().flatten().filter(|row| width(row) > 0)
}

/// The number of cells up to the last that is filled.
fn width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

fn is_comment(row: &StringRecord) -> bool {
    // Spreadsheets write their errors so, as in `#N/A` and `#REF!`.
    let is_error = |cell: &str| cell == "#N/A" || cell.ends_with(['!', '?']) && !cell.contains(' ');
    row.get(0).is_some_and(|cell| cell.starts_with('#') && !is_error(cell))
}

fn is_numbers(row: &StringRecord) -> bool {
    let is_number = |cell: &str| starts_as_number(cell) || cell.parse::<f64>().is_ok();
    row.iter().take(width(row)).all(|cell| is_number(cell.trim()))
}

fn starts_as_number(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+', '−', '.']).starts_with(|c: char| c.is_ascii_digit())
}

/// Where the column with the best of `names` stands.
fn place(header: &StringRecord, names: &[&str]) -> Result<Option<usize>> {
    for name in names {
        let key = simplified(name);
        let is_named =
            |cell: &str| simplified(cell.split(['(', '[']).next().unwrap_or(cell)) == key;
        let mut places = header.iter().enumerate().filter(|(_, cell)| is_named(cell));
        match (places.next(), places.next()) {
            _ if key.is_empty() => {}
            (Some((place, _)), None) => return Ok(Some(place)),
            (Some(_), Some(_)) => return Err(refusal(format!("two columns are named {name}"))),
            _ => {}
        }
    }
    Ok(None)
}

fn simplified(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// With a decimal point and an ASCII minus.
fn plain(text: &str) -> Cow<'_, str> {
    if text.contains([',', '−']) {
        text.replace(',', ".").replace('−', "-").into()
    } else {
        text.into()
    }
}
