//! A table that was edited, or never was FITS, as a binary table.

use foldhash::HashMap;

use super::binary::MAX_FIELDS;
use super::coding::Conversion;
use super::layout::{Layout, keys};
use super::outgoing::Outgoing;
use super::{BATCH, cards};
use crate::fits::card::Card;
use crate::fits::header::Header;
use crate::fits::structure::{Kind, Structure, is_structural};
use crate::fits::value::{Value, printable};
use crate::table::{Column, Table};
use crate::{ErrorKind, Result, parallel};

/// The keywords that would be wrong in a table that is written anew.
const DROPPED: [&str; 6] = ["TFIELDS", "THEAP", "EXTEND", "BSCALE", "BZERO", "BLANK"];

/// The data of a binary table, made as they are written.
pub(in crate::fits) struct Encoded {
    table: Table,
    columns: Vec<Outgoing>,
    /// The bytes of a descriptor.
    descriptor: usize,
}

/// For each name in the tree, the number of the column in `header` and the name that it has there.
/// A column that the header has renamed since it was `imported` is known by either name.
fn numbers(header: &Header, imported: &Header) -> HashMap<String, (usize, String)> {
    let (now, before) = (keys(header).unwrap_or_default(), keys(imported).unwrap_or_default());
    let pairs = before.iter().zip(&now).zip(1..).chain(now.iter().zip(&now).zip(1..));
    pairs.map(|((key, name), number)| (key.clone(), (number, name.clone()))).collect()
}

impl Encoded {
    /// Chooses how each column is stored, and makes `header` say so. Unless the columns are
    /// `ordered`, they take the order that they have in the header.
    pub fn new(
        mut columns: Vec<Column>,
        is_ordered: bool,
        header: &mut Header,
        imported: &Header,
        note: &mut dyn FnMut(String),
    ) -> Result<Self> {
        if columns.len() > MAX_FIELDS {
            let cause = format_args!("FITS allows {MAX_FIELDS} columns, not {}", columns.len());
            return Err(ErrorKind::OverLimit.because(cause));
        }
        let structure = Structure::of(header).ok();
        if structure.as_ref().is_some_and(|structure| structure.kind == Kind::AsciiTable) {
            note("the edited ASCII table is written as a binary one, which loses no digits".into());
        }
        let layout = structure.and_then(|structure| Layout::of(header, &structure).ok());
        let declared = |number: usize| Some(&layout.as_ref()?.columns.get(number - 1)?.coding);
        let known = numbers(header, imported);
        if !is_ordered {
            columns.sort_by_key(|it| known.get(&it.heading.name).map_or(usize::MAX, |old| old.0));
        }
        let (mut olds, mut outgoing) = (Vec::new(), Vec::new());
        for (column, number) in columns.iter_mut().zip(1..) {
            let old = known.get(&column.heading.name);
            old.inspect(|(_, name)| column.heading.name.clone_from(name));
            // A header that lists no columns can only mean them by their place.
            let old = old.map(|old| old.0).or(known.is_empty().then_some(number));
            let made = Outgoing::new(column, old.and_then(declared));
            outgoing.push(made.map_err(|error| column.locate(error))?);
            olds.push(old);
        }
        let table = Table::new(columns)?;
        let (ragged, fixed): (Vec<_>, _) = outgoing.iter_mut().partition(|it| it.ragged.is_some());
        Outgoing::settle(fixed)?;
        ragged.into_iter().try_for_each(|column| Outgoing::settle(vec![column]))?;

        let mut this = Self { table, columns: outgoing, descriptor: 8 };
        if this.heap_size() > i32::MAX as u64 {
            this.descriptor = 16;
        }
        let (mut old_cards, mut cards) = (cards::take_columns(header), this.first_cards(header)?);
        for ((column, old), number) in this.columns.iter().zip(olds).zip(1..) {
            let own = old.and_then(|old| old_cards.remove(&old)).unwrap_or_default();
            let (declared, letter) = (old.and_then(declared), ['P', 'Q'][this.descriptor / 16]);
            cards.append(&mut cards::of_column(column, number, (own, declared), letter)?);
            let is_scaled = |conversion| matches!(conversion, Conversion::Scale(..));
            let is_unscaled = declared.is_some_and(|it| is_scaled(it.conversion))
                && !is_scaled(column.coding.conversion);
            remarks(column, is_unscaled).for_each(&mut *note);
        }
        header
            .cards
            .retain(|it| !is_structural(&it.keyword) && !DROPPED.contains(&&it.keyword[..]));
        header.cards.splice(..0, cards);
        Ok(this)
    }

    /// The bytes that a column takes in each row.
    fn width(&self, column: &Outgoing) -> u64 {
        if column.ragged.is_some() { self.descriptor as u64 } else { column.cell_size() }
    }

    fn row_size(&self) -> u64 {
        self.columns.iter().map(|column| self.width(column)).fold(0, u64::saturating_add)
    }

    fn heap_size(&self) -> u64 {
        self.columns.iter().map(size_in_heap).fold(0, u64::saturating_add)
    }

    /// The bytes of the rows and the heap.
    pub fn size(&self) -> u64 {
        self.row_size().saturating_mul(self.table.rows()).saturating_add(self.heap_size())
    }

    /// The mandatory cards, with the comments that they had.
    fn first_cards(&self, header: &Header) -> Result<Vec<Card>> {
        let counts = [
            ("BITPIX", 8),
            ("NAXIS", 2),
            ("NAXIS1", self.row_size()),
            ("NAXIS2", self.table.rows()),
            ("PCOUNT", self.heap_size()),
            ("GCOUNT", 1),
            ("TFIELDS", self.columns.len() as u64),
        ];
        let counts = counts.map(|(keyword, count)| (keyword, Value::Integer(count.into())));
        let wanted = [("XTENSION", Value::Text("BINTABLE".into()))].into_iter().chain(counts);
        wanted.map(|(keyword, value)| header.card_for(keyword, &value)).collect()
    }

    /// Passes on the rows and then the heap, piece by piece.
    pub fn visit(&self, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        if self.row_size() > 0 {
            let rows = |(first, count)| self.rows(first, count);
            parallel::in_order(self.table.batches(BATCH), rows, |rows| take(&rows))?;
        }
        for column in self.columns.iter().filter(|column| size_in_heap(column) > 0) {
            let batches = Table::new(vec![column.flat.clone()])?.batches(BATCH);
            let cells = |(first, count)| column.cells(first, count);
            parallel::in_order(batches, cells, |cells| take(&cells))?;
        }
        Ok(())
    }

    fn rows(&self, first: u64, count: u64) -> Result<Vec<u8>> {
        let row_size = self.row_size() as usize;
        let size = row_size.saturating_mul(count as usize);
        let mut rows = crate::room::zeroed(size)?;
        let (mut offset, mut heap) = (0, 0);
        for column in self.columns.iter().filter(|column| self.width(column) > 0) {
            let cells = match &column.ragged {
                None => column.cells(first, count)?,
                Some(ragged) => {
                    let bounds = ragged.column.bounds(first, count)?;
                    let numbers = bounds.windows(2).flat_map(|row| {
                        let start = row[0].saturating_sub(ragged.start) * column.cell_size();
                        [(row[1] - row[0]) * column.repeat(), heap + start]
                    });
                    let unused = 8 - self.descriptor / 2;
                    numbers.flat_map(|it| it.to_be_bytes().into_iter().skip(unused)).collect()
                }
            };
            let width = self.width(column) as usize;
            for (row, cell) in rows.chunks_exact_mut(row_size).zip(cells.chunks_exact(width)) {
                row[offset..][..width].copy_from_slice(cell);
            }
            (offset, heap) = (offset + width, heap + size_in_heap(column));
        }
        Ok(rows)
    }
}

fn size_in_heap(column: &Outgoing) -> u64 {
    let count = column.ragged.as_ref().map_or(0, |_| column.flat.values.form.shape[0]);
    count.saturating_mul(column.cell_size())
}

/// How a column differs from what the user may expect.
fn remarks(column: &Outgoing, is_unscaled: bool) -> impl Iterator<Item = String> {
    let heading = &column.flat.heading;
    let labels = [Some(&heading.name), heading.unit.as_ref(), heading.description.as_ref()];
    let is_escaped = labels.into_iter().flatten().any(|label| printable(label) != *label);
    let remarks = [
        (is_unscaled, "TSCALn and TZEROn do not hold its values exactly, so they are dropped"),
        (column.is_unicode, "its text is written as UTF-8, though FITS allows only ASCII"),
        (is_escaped, "FITS text is printable ASCII, so its cards have escapes"),
    ];
    let remarks = remarks.into_iter().filter(|remark| remark.0);
    remarks.map(|(_, remark)| format!("column {:?}: {remark}", heading.name))
}
