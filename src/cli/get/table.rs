//! Prints a table as CSV, reading it a batch of rows at a time.

use std::fmt::Write;

use asdf::ndarray::{Slice, Value, Values, element_count};
use asdf::table::{Column, Table};
use asdf::{Array, Result, Scalar};

use super::slice::Selection;
use crate::cli::csv::Writer;
use crate::cli::progress;
use crate::cli::streams::{Out, refusal};

/// The bytes of values that are held at once.
const BATCH: u64 = 1 << 20;
/// The most elements that one cell may have.
const WIDEST: u64 = 1 << 24;

/// A plain array as a table: of one column called `name`, or of one for each index of its second
/// axis.
pub fn of_array(array: Array, name: &str) -> Result<Table> {
    let columns = match array.form.shape[..] {
        [] => vec![Column::new(name, array.reshape(&[1])?)],
        [rows, count] if count <= Table::MAX_COLUMNS as u64 => (0..count)
            .map(|index| {
                let values = array.slice(&[Slice::run(0, rows), Slice::run(index, 1)])?;
                Ok(Column::new(index.to_string(), values.reshape(&[rows])?))
            })
            .collect::<Result<_>>()?,
        _ => vec![Column::new(name, array)],
    };
    Table::new(columns)
}

/// The columns with these names, or else all. A name may be a list with commas.
fn chosen(table: &Table, names: &[String]) -> Result<Vec<Column>> {
    let names = names.iter().flat_map(|name| match table.position(name) {
        Ok(_) => vec![&name[..]],
        Err(_) => name.split(',').map(str::trim).collect(),
    });
    let columns = names.map(|name| table.column(name).cloned()).collect::<Result<Vec<_>>>()?;
    Ok(if columns.is_empty() { table.columns().into() } else { columns })
}

pub fn print(out: &mut Out, table: &Table, names: &[String], rows: &[Selection]) -> Result<()> {
    let columns = chosen(table, names)?;
    let mut all = Slice::run(0, table.rows());
    for selection in rows {
        let Slice { start, count, step } = selection.along(all.count)?;
        let start = all.start.wrapping_add_signed(all.step.wrapping_mul(start as i64));
        all = Slice { start, count, step: if count > 1 { all.step * step } else { 1 } };
    }
    for column in &columns {
        column.values.reader()?.check().map_err(|error| column.locate(error))?;
        let within = column.values.form.shape[1..].iter().map(|&length| length.max(1));
        if element_count(&Vec::from_iter(within)) > WIDEST {
            return Err(column.locate(refusal(format_args!("a cell holds over {WIDEST} values"))));
        }
    }
    let mut writer = Writer::new(out, columns.iter().map(|column| &column.heading.name))?;
    // Only rows that are neighbours lie together in a ragged column.
    let is_scattered = all.step != 1 && columns.iter().any(|column| column.offsets.is_some());
    let step = if is_scattered { 1 } else { table.batches(BATCH).next().map_or(1, |it| it.1) };
    progress::while_printing("printing", |progress| {
        for done in (0..all.count).step_by(step as usize) {
            let start = all.start.wrapping_add_signed(all.step * done as i64);
            let rows = Slice { start, count: step.min(all.count - done), step: all.step };
            let read = |column: &Column| Cells::read(column, rows).map_err(|e| column.locate(e));
            let batch = columns.iter().map(read).collect::<Result<Vec<_>>>()?;
            for row in 0..rows.count as usize {
                batch.iter().try_for_each(|cells| cells.write(row, &mut writer))?;
                writer.end_row()?;
            }
            progress(done + rows.count, all.count);
        }
        Ok::<_, asdf::Error>(())
    })?;
    writer.finish()
}

/// A batch of one column.
struct Cells {
    elements: Elements,
    /// The axes of what each row has; in a ragged column, those after the first.
    shape: Vec<u64>,
    /// In a ragged column, where each row starts and the last one ends.
    bounds: Option<Vec<u64>>,
}

enum Elements {
    Numbers(Values),
    Strings(Vec<Option<String>>),
}

impl Cells {
    fn read(column: &Column, rows: Slice) -> Result<Self> {
        let (part, first) = match column.offsets {
            Some(_) => (column.clone(), rows.start),
            None => (Column::new("", column.values.slice(&[rows])?), 0),
        };
        let values = part.rows(first, rows.count)?;
        let elements = if part.is_text() {
            let mut strings = Vec::new();
            part.visit_text(first, rows.count, |text| {
                strings.push(text.map(String::from));
                Ok(())
            })?;
            Elements::Strings(strings)
        } else {
            Elements::Numbers(values.values()?)
        };
        values.evict_behind();
        let is_ragged = part.offsets.is_some() && !part.has_ragged_strings();
        let bounds = is_ragged.then(|| part.bounds(first, rows.count)).transpose()?;
        Ok(Self { elements, shape: values.form.shape[1..].into(), bounds })
    }

    fn write(&self, row: usize, writer: &mut Writer<&mut Out>) -> Result<()> {
        let size = element_count(&self.shape);
        let (start, shape) = match (&self.bounds, &self.elements) {
            (Some(bounds), _) => {
                let length = bounds[row + 1] - bounds[row];
                (bounds[row] - bounds[0], [&[length], &self.shape[..]].concat())
            }
            _ if !self.shape.is_empty() => (row as u64, self.shape.clone()),
            (_, Elements::Strings(strings)) => {
                return writer.text(strings[row].as_deref().unwrap_or_default());
            }
            (_, Elements::Numbers(values)) => return write_number(&values.get(row), writer),
        };
        let mut list = String::new();
        self.spell_list(&shape, (start * size) as usize, &mut list);
        writer.text(&list)
    }

    /// The elements from `start` on as nested lists, in JSON as Python spells it.
    fn spell_list(&self, shape: &[u64], start: usize, out: &mut String) {
        let [length, inner @ ..] = shape else {
            let spelled = match &self.elements {
                Elements::Strings(strings) => serde_json::json!(strings[start]).to_string(),
                Elements::Numbers(values) => match values.get(start) {
                    Value::Scalar(scalar) => spell(scalar),
                    complex => format!("\"{complex}\""),
                },
            };
            return out.push_str(&spelled);
        };
        out.push('[');
        for index in 0..*length as usize {
            let _ = out.write_str(if index == 0 { "" } else { ", " });
            self.spell_list(inner, start + index * element_count(inner) as usize, out);
        }
        out.push(']');
    }
}

fn write_number(value: &Value, writer: &mut Writer<&mut Out>) -> Result<()> {
    match *value {
        Value::Scalar(Scalar::Null) => writer.text(""),
        Value::Scalar(Scalar::Int(number)) => writer.number(number),
        Value::Scalar(Scalar::Float(number)) if number.is_finite() => writer.float(number),
        Value::Scalar(scalar) => writer.number(spell(scalar)),
        _ => writer.number(value),
    }
}

fn spell(scalar: Scalar<'_>) -> String {
    let number = match scalar {
        Scalar::Float(number) => number,
        Scalar::Float32(number) => number.into(),
        _ => 0.0,
    };
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => scalar.to_string(),
    }
}
