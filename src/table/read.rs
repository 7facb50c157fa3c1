//! Finds the columns in each of the ways that a tree can spell a table.

use super::{Column, Heading, Table, TimeFormat, header, unit};
use crate::file::File;
use crate::ndarray::{Array, Datatype};
use crate::schema::ndarray::{Source, describes_array, source};
use crate::schema::{has_tag, invalid, items, located, optional, text};
use crate::tree::{Kind, NodeId, Tree};
use crate::{ErrorKind, Result};

/// How deep the parts of a compound column may lie. It also ends any cycle of aliases.
const DEEPEST_PART: usize = 4;
/// The most nodes that are looked at, however often aliases repeat them.
const MOST_VISITS: usize = 40 * Table::MAX_COLUMNS;

impl Table {
    /// The table at `path`.
    pub fn open(file: &File, path: &str) -> Result<Self> {
        Self::at(file, file.node(path)?)
    }

    /// The table that `node` describes, whatever its tag: a mapping with a list of `columns`, an
    /// array of records, or a mapping of names to arrays.
    pub fn at(file: &File, node: NodeId) -> Result<Self> {
        let tree = file.tree()?;
        let mut columns = Self::columns_at(file, node)?;
        if is_mapping_of_columns(tree, node) {
            header::apply(tree, node, &mut columns);
        }
        Self::new(columns).map_err(|error| located(tree, node, error))
    }

    /// The columns of the table at `node`, without what a FITS header beside it adds.
    pub(crate) fn columns_at(file: &File, node: NodeId) -> Result<Vec<Column>> {
        let tree = file.tree()?;
        let mut finder = Finder { file, tree, table: node, columns: Vec::new(), visits: 0 };
        match listed_columns(tree, node) {
            Some(list) => finder.add_listed(list)?,
            None if is_mapping_of_columns(tree, node) => finder.add_entries()?,
            None if describes_array(tree, node) => finder.add_records()?,
            None => return Err(finder.no_table("it has no columns")),
        }
        Ok(finder.columns)
    }
}

fn listed_columns(tree: &Tree, node: NodeId) -> Option<NodeId> {
    let is_list = |&list: &NodeId| tree.kind(list) == Kind::Sequence && tree.tag(list).is_none();
    tree.get(node, "columns").filter(is_list)
}

/// Whether the table at `node` names its columns by keys, whose order means nothing.
pub(crate) fn is_mapping_of_columns(tree: &Tree, node: NodeId) -> bool {
    tree.kind(node) == Kind::Mapping
        && !describes_array(tree, node)
        && listed_columns(tree, node).is_none()
}

/// What a node is as a column.
enum Found {
    Column(Box<Column>),
    /// A mapping, such as a sky coordinate, whose entries may be columns.
    Compound,
    Nothing,
}

struct Finder<'a> {
    file: &'a File,
    tree: &'a Tree,
    table: NodeId,
    columns: Vec<Column>,
    visits: usize,
}

impl Finder<'_> {
    fn no_table(&self, why: impl std::fmt::Display) -> crate::Error {
        let error = ErrorKind::TypeMismatch.because(format_args!("not a table: {why}"));
        located(self.tree, self.table, error)
    }

    fn count(&mut self, visits: usize) -> Result<()> {
        self.visits += visits;
        if self.visits <= MOST_VISITS && self.columns.len() <= Table::MAX_COLUMNS {
            return Ok(());
        }
        let cause = format_args!("a table may have {} columns", Table::MAX_COLUMNS);
        Err(located(self.tree, self.table, ErrorKind::OverLimit.because(cause)))
    }

    fn add_listed(&mut self, list: NodeId) -> Result<()> {
        let (tree, nodes) = (self.tree, self.tree.items(list));
        let names = optional(tree, self.table, "colnames");
        let names = names.map(|names| items(tree, names)).transpose()?;
        if names.is_some_and(|names| names.len() != nodes.len()) {
            return Err(invalid(tree, self.table, "`colnames` and `columns` differ in length"));
        }
        for (place, &node) in nodes.iter().enumerate() {
            let name = names.map(|names| names[place]).or_else(|| tree.get(node, "name"));
            let name = name.map(|name| text(tree, name)).transpose()?;
            let name = name.map_or_else(|| format!("col{place}"), String::from);
            if !self.add(name, node, None, 0)? {
                return Err(invalid(tree, node, "expected a column, which holds an array"));
            }
        }
        Ok(())
    }

    fn add_entries(&mut self) -> Result<()> {
        for &(key, node) in self.tree.entries(self.table) {
            let name = text(self.tree, key)?;
            // Without a tag, nothing says that the arrays of a mapping belong together.
            let depth = if self.tree.tag(node).is_some() { 0 } else { DEEPEST_PART };
            if !self.add(name.into(), node, None, depth)? {
                return Err(self.no_table(format_args!("{name:?} is not a column")));
            }
        }
        Ok(())
    }

    fn add_records(&mut self) -> Result<()> {
        if let Some(columns) = self.columns_of_hdu()? {
            self.columns = columns;
            return Ok(());
        }
        let records = self.file.array_at(self.table)?;
        if !matches!(records.form.datatype, Datatype::Record(_)) {
            return Err(self.no_table("the array does not hold records"));
        }
        let is_single = records.form.shape.is_empty();
        self.add_fields(Column::new("", if is_single { records.reshape(&[1])? } else { records }))
    }

    /// For all of a table in the FITS file around this one, whose header says more than records can.
    fn columns_of_hdu(&self) -> Result<Option<Vec<Column>>> {
        let is_whole = ["offset", "strides", "mask"]
            .iter()
            .all(|key| self.tree.get(self.table, key).is_none());
        match source(self.tree, self.table) {
            Some(Source::External(name)) if is_whole => {
                let Some(container) = self.file.container_of(name) else { return Ok(None) };
                let columns = container.columns(name)?;
                columns.iter().flatten().try_for_each(|it| self.file.verify_hdu(&it.values))?;
                Ok(columns)
            }
            _ => Ok(None),
        }
    }

    /// Adds the column, or each field of its records as one.
    fn add_fields(&mut self, column: Column) -> Result<()> {
        let Datatype::Record(fields) = &column.values.form.datatype else {
            self.columns.push(column);
            return self.count(1);
        };
        self.count(fields.len())?;
        for (place, field) in fields.iter().enumerate() {
            let own = field.name.clone().unwrap_or_else(|| format!("f{place}"));
            let name = joined(&column.heading.name, &own);
            self.add_fields(Column {
                heading: Heading { name, ..column.heading.clone() },
                values: column.values.field_at(place)?,
                offsets: column.offsets.clone(),
            })?;
        }
        Ok(())
    }

    /// Adds the columns of `node`, and says whether it has any. A part of a compound column counts
    /// only if it has as many `rows` as the whole: the others describe all rows at once.
    fn add(&mut self, name: String, node: NodeId, rows: Option<u64>, depth: usize) -> Result<bool> {
        self.count(1)?;
        let (tree, before) = (self.tree, self.columns.len());
        match self.find(&name, node)? {
            Found::Column(column) if rows.is_none() || column.length().ok() == rows => {
                self.add_fields(*column)?;
                return Ok(true);
            }
            Found::Compound if depth < DEEPEST_PART => {
                let rows = rows.map_or_else(|| self.rows_of_parts(node), |rows| Ok(Some(rows)))?;
                for &(key, part) in tree.entries(node).iter().filter(|_| rows.is_some()) {
                    self.add(joined(&name, text(tree, key)?), part, rows, depth + 1)?;
                }
                // astropy keeps a span of time as two numbers of days, whose sum it is.
                if tree.get(node, "jd1").is_some() {
                    for part in &mut self.columns[before..] {
                        part.heading.unit.get_or_insert_with(|| "d".into());
                    }
                }
            }
            _ => {}
        }
        Ok(self.columns.len() > before)
    }

    /// The length of the columns so far, or else of the first array in a compound column.
    fn rows_of_parts(&mut self, compound: NodeId) -> Result<Option<u64>> {
        if let Some(first) = self.columns.first() {
            return Ok(first.length().ok());
        }
        let mut level = vec![compound];
        for _ in 0..DEEPEST_PART {
            let mut next = Vec::new();
            for &(_, part) in level.iter().flat_map(|&node| self.tree.entries(node)) {
                self.count(1)?;
                match self.find("", part)? {
                    Found::Column(column) if column.length().is_ok() => {
                        return column.length().map(Some);
                    }
                    Found::Compound => next.push(part),
                    _ => {}
                }
            }
            level = next;
        }
        Ok(None)
    }

    fn find(&self, name: &str, node: NodeId) -> Result<Found> {
        let tree = self.tree;
        let is_time = has_tag(tree, node, "time/time");
        let has_values =
            |&node: &NodeId| describes_array(tree, node) || tree.kind(node) == Kind::Sequence;
        let get = |key| tree.get(node, key).filter(has_values);
        let is_list_of_times = is_time && tree.kind(node) == Kind::Sequence;
        let (values, offsets) = match get("values").zip(get("offsets")) {
            _ if describes_array(tree, node) || is_list_of_times => (Some(node), None),
            Some((values, offsets)) => (Some(values), Some(offsets)),
            None => (["data", "value", "array"].into_iter().find_map(get), None),
        };
        let Some(values) = values else {
            let is_compound = tree.kind(node) == Kind::Mapping && !is_time;
            return Ok(if is_compound { Found::Compound } else { Found::Nothing });
        };
        let label = |key| {
            let label = optional(tree, node, key).map(|label| text(tree, label)).transpose()?;
            Ok::<_, crate::Error>(label.filter(|label| !label.is_empty()).map(String::from))
        };
        let time = match is_time {
            true => Some(TimeFormat { format: label("format")?, scale: label("scale")? }),
            false => None,
        };
        let heading = Heading {
            name: name.into(),
            unit: optional(tree, node, "unit").map(|node| unit::read(tree, node)).transpose()?,
            description: label("description")?,
            time,
        };
        let array = |node| -> Result<Array> { self.file.array_in_standard_type(node) };
        let (values, offsets) = (array(values)?, offsets.map(array).transpose()?);
        Ok(Found::Column(Column { heading, values, offsets }.into()))
    }
}

fn joined(whole: &str, part: &str) -> String {
    if whole.is_empty() { part.into() } else { format!("{whole}.{part}") }
}
