//! Prints an array as nested lists, a row to a line, reading it a part at a time.

use std::io::Write;

use asdf::ndarray::{Datatype, Value, Values, element_count};
use asdf::{Array, ErrorKind, Progress, Result, Scalar};

use super::{Format, json, print_raw};
use crate::cli::progress;
use crate::cli::streams::Out;

/// The bytes of the array that are held at once.
const PART: u64 = 4 << 20;
/// The most empty lists that an array without elements prints as. No data limits their number.
const MOST_EMPTY_LISTS: u64 = 10_000_000;

/// The values that are still to be printed, of an array or of one field of it.
enum Column {
    Plain {
        parts: Box<dyn Iterator<Item = Result<Array>>>,
        held: Option<Values>,
        next: usize,
    },
    /// The name, axes and values of each field.
    Record(Vec<(String, Vec<u64>, Column)>),
}

impl Column {
    /// `records` says how many elements of the whole array, of `axes` axes, make a part.
    fn new(array: Array, axes: usize, records: u64) -> Result<Self> {
        let shape = &array.form.shape;
        let empty = shape.iter().position(|&length| length == 0);
        if empty.is_some_and(|axis| element_count(&shape[..axis]) > MOST_EMPTY_LISTS) {
            let cause = format_args!("shape {shape:?} is more than {MOST_EMPTY_LISTS} empty lists");
            return Err(ErrorKind::OverLimit.because(cause));
        }
        let Datatype::Record(fields) = &array.form.datatype else {
            let most = records.saturating_mul(element_count(&shape[axes..]));
            return Ok(Self::Plain { parts: Box::new(array.parts(most)), held: None, next: 0 });
        };
        let columns = fields.iter().enumerate().map(|(index, field)| {
            let name = field.name.clone().unwrap_or_else(|| format!("f{index}"));
            Ok((name, field.shape.clone(), Self::new(array.field_at(index)?, axes, records)?))
        });
        columns.collect::<Result<_>>().map(Self::Record)
    }
}

pub fn print(out: &mut Out, array: Array, format: Format) -> Result<()> {
    let shape = array.form.shape.clone();
    let records = (PART / array.form.datatype.size().max(1)).max(1);
    let mut column = Column::new(array, shape.len(), records)?;
    if let (Format::Raw, [], Column::Plain { parts, .. }) = (format, &shape[..], &mut column)
        && let Some(part) = parts.next()
    {
        return match part?.values()?.get(0) {
            Value::Text(text) | Value::Garbled(text) => print_raw(out, &text),
            other => Ok(writeln!(out, "{other}")?),
        };
    }
    progress::while_printing("printing", |progress| {
        let total = element_count(&shape);
        let mut printer = Printer { out, format, progress, done: 0, total };
        printer.lists(&mut column, &shape, Some(0))
    })?;
    Ok(out.write_all(b"\n")?)
}

struct Printer<'a> {
    out: &'a mut Out,
    format: Format,
    progress: Progress<'a>,
    done: u64,
    total: u64,
}

impl Printer<'_> {
    /// `indent` is the number of lists that are open; inside a record, which has one line, `None`.
    fn lists(&mut self, column: &mut Column, shape: &[u64], indent: Option<usize>) -> Result<()> {
        let [length, inner @ ..] = shape else {
            self.done += u64::from(indent.is_some());
            if self.done.is_multiple_of(1 << 16) {
                (self.progress)(self.done, self.total);
            }
            return self.element(column);
        };
        let indent = indent.map(|open| open + 1);
        let has_rows = !inner.is_empty() || matches!(column, Column::Record(_));
        self.out.write_all(b"[")?;
        for index in 0..*length {
            match indent {
                _ if index == 0 => {}
                Some(indent) if has_rows => write!(self.out, ",\n{:indent$}", "")?,
                _ => self.out.write_all(b", ")?,
            }
            self.lists(column, inner, indent)?;
        }
        Ok(self.out.write_all(b"]")?)
    }

    fn element(&mut self, column: &mut Column) -> Result<()> {
        match column {
            Column::Plain { parts, held, next } => {
                if held.as_ref().is_none_or(|held| *next == held.count()) {
                    (*held, *next) = (parts.next().map(|part| part?.values()).transpose()?, 0);
                }
                *next += 1;
                match held.as_ref().expect("the parts fill the shape").get(*next - 1) {
                    Value::Scalar(scalar) => self.scalar(scalar),
                    Value::Text(text) | Value::Garbled(text) => self.scalar(Scalar::Str(&text)),
                    complex => self.scalar(Scalar::Str(&complex.to_string())),
                }
            }
            Column::Record(fields) => {
                self.out.write_all(b"{")?;
                for (index, (name, shape, column)) in fields.iter_mut().enumerate() {
                    self.out.write_all(if index == 0 { b"" } else { b", " })?;
                    self.scalar(Scalar::Str(name))?;
                    self.out.write_all(b": ")?;
                    self.lists(column, shape, None)?;
                }
                Ok(self.out.write_all(b"}")?)
            }
        }
    }

    fn scalar(&mut self, value: Scalar<'_>) -> Result<()> {
        if self.format == Format::Json {
            return json::scalar(self.out, value);
        }
        Ok(value.write_in_flow(self.out)?)
    }
}
