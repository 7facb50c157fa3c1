//! Tables and quantities.
//!
//! One model serves the standard's tables, astropy's, arrays of records, mappings of arrays, and
//! FITS tables. Each column is a lazy [`Array`](crate::Array), so opening a table reads no block.
//! A FITS table with logical, ragged or ASCII columns is first surveyed once.
//!
//! ```
//! use asdf::table::{Column, Table};
//! use asdf::{Array, File, Placement};
//!
//! let mut flux = Column::new("flux", Array::from_vec([3], vec![1.5f32, 2.5, 4.0])?);
//! flux.heading.unit = Some("mJy".into());
//! let mut file = File::new();
//! file.set_table("catalog", &Table::new(vec![flux])?, Placement::Block)?;
//!
//! let table = Table::open(&File::from_bytes(file.to_bytes()?), "catalog")?;
//! let flux = table.column("flux")?;
//! assert_eq!((table.rows(), flux.heading.unit.as_deref()), (3, Some("mJy")));
//! assert_eq!(flux.rows(1, 2)?.read::<f64>()?, [2.5, 4.0]);
//! # Ok::<(), asdf::Error>(())
//! ```

#![forbid(unsafe_code)]

mod column;
mod header;
mod pass;
mod quantity;
mod read;
mod unit;
mod write;

use foldhash::HashMap;

pub use column::{Column, Heading, TimeFormat};
pub(crate) use header::column_keys;
pub(crate) use pass::evict_behind;
pub use quantity::Quantity;
pub(crate) use read::is_mapping_of_columns;

use crate::log::printable;
use crate::{ErrorKind, Result};

/// Named columns of one length.
#[derive(Clone, Debug, Default)]
pub struct Table {
    rows: u64,
    columns: Vec<Column>,
    places: HashMap<String, usize>,
}

impl Table {
    /// The most columns that a table may have.
    pub const MAX_COLUMNS: usize = 100_000;

    /// A table of columns that differ in name and agree in length.
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        let (mut rows, mut places) = (None, HashMap::default());
        for (place, column) in columns.iter().enumerate() {
            let (name, length) = (&column.heading.name, column.length()?);
            let refuse = |cause: String| Err(column.locate(ErrorKind::Schema.because(cause)));
            if places.insert(name.clone(), place).is_some() {
                return refuse("another column has the same name".into());
            }
            let rows = *rows.get_or_insert(length);
            if length != rows {
                let first = &columns[0].heading.name;
                return refuse(format!("it has {length} rows, but {first:?} has {rows}"));
            }
        }
        Ok(Self { rows: rows.unwrap_or(0), columns, places })
    }

    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column called `name`.
    pub fn column(&self, name: &str) -> Result<&Column> {
        Ok(&self.columns[self.position(name)?])
    }

    /// The place of the column called `name`. As in FITS, its case may differ, if that leaves no
    /// doubt.
    pub fn position(&self, name: &str) -> Result<usize> {
        const MOST_SHOWN: usize = 30;
        if let Some(&place) = self.places.get(name) {
            return Ok(place);
        }
        let names = || self.columns.iter().map(|column| &column.heading.name[..]);
        let mut alike = names().enumerate().filter(|(_, own)| own.eq_ignore_ascii_case(name));
        if let (Some((place, _)), None) = (alike.next(), alike.next()) {
            return Ok(place);
        }
        let shown = Vec::from_iter(names().take(MOST_SHOWN)).join(", ");
        let more = if self.columns.len() > MOST_SHOWN { ", ..." } else { "" };
        let cause = format_args!("no column {name:?} among {}{more}", printable(&shown, &[]));
        Err(ErrorKind::NotFound.because(cause))
    }
}
