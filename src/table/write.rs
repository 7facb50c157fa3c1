//! Puts a table into a file as astropy's `QTable`. The standard's own tag has no place for times.

use strum::VariantArray;

use super::{Column, Heading, Table, TimeFormat, unit};
use crate::file::{File, Placement};
use crate::ndarray::Datatype;
use crate::schema::time::{Format, Scale};
use crate::schema::{Standard, flow_list, insert_scalar};
use crate::tree::{NodeId, Scalar, Tree};
use crate::{ErrorKind, Result};

const TAG: &str = "tag:astropy.org:astropy/table/table-1.3.0";
/// The tag under standards before 1.6.0.
const OLD_TAG: &str = "tag:astropy.org:astropy/table/table-1.1.0";

impl File {
    /// Puts a table at `path`, with the tags of this file's standard. Blocks are shared, not copied.
    pub fn set_table(&mut self, path: &str, table: &Table, placement: Placement) -> Result<()> {
        self.admit_table(table)?;
        let arrays = table.columns().iter().map(|column| self.add_array(&column.values, placement));
        let arrays = arrays.collect::<Result<Vec<_>>>()?;
        let node = self.add_table(table, &arrays)?;
        self.set(path, node)
    }

    /// Makes sure that this file can hold `table`, and that astropy will read it.
    pub(crate) fn admit_table(&mut self, table: &Table) -> Result<()> {
        for column in table.columns() {
            if let Some(cause) = objection(column) {
                return Err(column.locate(ErrorKind::InvalidArgument.because(cause)));
            }
            self.admit(&column.values.form.datatype)?;
        }
        // astropy's tag and that of quantities both came after standard 1.0.0.
        self.tag_for("quantity").map(drop)
    }

    /// Makes a detached table, given a node for the values of each column.
    pub(crate) fn add_table(&mut self, table: &Table, arrays: &[NodeId]) -> Result<NodeId> {
        let table_tag = if self.standard()? < Standard::LATEST { OLD_TAG } else { TAG };
        let (column_tag, time_tag) = (self.tag_for("column")?, self.tag_for("time")?);
        let tree = self.tree_mut()?;
        let (node, list) = (tree.add_mapping(), tree.add_sequence());
        for (Column { heading, .. }, &array) in table.columns().iter().zip(arrays) {
            let (column, tag) = match &heading.time {
                Some(time) => (time_node(tree, time, array), &time_tag),
                None => (column_node(tree, heading, array), &column_tag),
            };
            tree.set_tag(column, Some(tag));
            tree.push(list, column);
        }
        let names = table.columns().iter().map(|column| Scalar::Str(&column.heading.name));
        let names = flow_list(tree, names);
        tree.set_tag(node, Some(table_tag));
        tree.insert(node, "colnames", names);
        tree.insert(node, "columns", list);
        insert_scalar(tree, node, "qtable", Scalar::Bool(true));
        Ok(node)
    }
}

/// Why astropy's table cannot have this column.
fn objection(column: &Column) -> Option<&'static str> {
    let Heading { name, unit, description, time } = &column.heading;
    let is_number = matches!(column.values.form.datatype, Datatype::Number(_));
    // The schema allows the later formats only as `base_format`.
    let formats = Format::VARIANTS.iter().filter(|&&format| format < Format::ByearStr);
    let is_format = |name: &str| formats.clone().any(|format| format.name() == name);
    Some(match time {
        _ if name.is_empty() => "a column needs a name",
        _ if column.offsets.is_some() => "astropy's tables have no ragged columns",
        None if unit.is_some() && !is_number => "only numbers can have a unit",
        Some(_) if unit.is_some() || description.is_some() => {
            "astropy's times have neither a unit nor a description"
        }
        Some(TimeFormat { format: None, .. }) if !column.is_text() => {
            "times that are numbers need a format, such as mjd"
        }
        Some(TimeFormat { format: Some(format), .. }) if !is_format(format) => {
            "the time format is unknown; dates as text need none"
        }
        Some(TimeFormat { scale: Some(scale), .. }) if scale.parse::<Scale>().is_err() => {
            "the time scale is unknown"
        }
        _ => return None,
    })
}

fn column_node(tree: &mut Tree, heading: &Heading, array: NodeId) -> NodeId {
    let (node, name) = (tree.add_mapping(), &heading.name);
    // The schema wants a letter or `_` somewhere in this name. That in `colnames` overrules it.
    let is_allowed = name.contains(|c: char| c.is_ascii_alphabetic() || c == '_');
    let name = if is_allowed { name } else { &format!("_{name}") };
    insert_scalar(tree, node, "name", Scalar::Str(name));
    tree.insert(node, "data", array);
    if let Some(unit) = &heading.unit {
        let unit = unit::write(tree, unit);
        tree.insert(node, "unit", unit);
    }
    if let Some(description) = &heading.description {
        insert_scalar(tree, node, "description", Scalar::Str(description));
    }
    node
}

fn time_node(tree: &mut Tree, time: &TimeFormat, array: NodeId) -> NodeId {
    let node = tree.add_mapping();
    tree.insert(node, "value", array);
    for (key, name) in [("format", &time.format), ("scale", &time.scale)] {
        name.as_ref().inspect(|name| insert_scalar(tree, node, key, Scalar::Str(name)));
    }
    node
}
