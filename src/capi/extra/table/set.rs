//! Putting a table into a file.

use std::ffi::c_char;

use super::asdfx_column_t;
use crate::Result;
use crate::capi::builtin::Builtin;
use crate::capi::core::ndarray::read::invalid;
use crate::capi::pointers::{Ref, Text, null_argument, slice};
use crate::capi::types::*;
use crate::capi::value::store::{Bytes, Item, at_path};
use crate::ndarray::Array;
use crate::table::{Column, Heading, Table, TimeFormat};
use crate::tree::NodeId;

/// The array that a struct describes. It must have data, unless it has no elements.
///
/// # Safety
/// `ndarray` and its pointers are null or valid.
pub(super) unsafe fn array_of(ndarray: *const asdf_ndarray_t) -> Result<Array> {
    // SAFETY: the caller's promise is the one needed.
    unsafe {
        let ndarray = ndarray.as_ref().ok_or_else(|| null_argument("values"))?;
        let array = ndarray.with_private(|own| own.map(|own| ndarray.to_array(own)).transpose())?;
        let (has_data, form) = (array.is_some(), ndarray.form()?);
        if !has_data && form.packed_size() > 0 {
            return Err(invalid("the array has no data"));
        }
        Ok(array.unwrap_or_else(|| Array::new(form, Vec::new())))
    }
}

impl asdfx_column_t {
    /// # Safety
    /// The struct's pointers are null or valid.
    unsafe fn to_column(&self) -> Result<Column> {
        let text = |text: *const c_char| {
            // SAFETY: the caller's promise is the one needed.
            let bytes = (!text.is_null()).then(|| Bytes::from(unsafe { Text::new(text) }));
            bytes.map(|bytes| bytes.str().map(String::from)).transpose()
        };
        let time = TimeFormat { format: text(self.time_format)?, scale: text(self.time_scale)? };
        let heading = Heading {
            name: text(self.name)?.ok_or_else(|| null_argument("name"))?,
            unit: text(self.unit)?,
            description: text(self.description)?,
            time: (self.is_time || time != TimeFormat::default()).then_some(time),
        };
        // SAFETY: as above.
        let array = |ndarray| unsafe { array_of(ndarray) };
        let locate = |error: crate::Error| error.at(format_args!("column {:?}", heading.name));
        let offsets = (!self.offsets.is_null()).then(|| array(self.offsets)).transpose();
        let (values, offsets) = (array(self.values).map_err(locate)?, offsets.map_err(locate)?);
        Ok(Column { heading, values, offsets })
    }
}

/// Columns whose pointers are null or valid.
struct Columns<'a>(Option<&'a [asdfx_column_t]>);

impl Item for Columns<'_> {
    unsafe fn into_node(self, file: &asdf_file_t) -> Result<NodeId> {
        let given = self.0.ok_or_else(|| null_argument("columns"))?;
        // SAFETY: the type promises valid pointers, the caller has the file to itself, and the
        // texts are copied before it changes.
        unsafe {
            let columns = given.iter().map(|column| column.to_column());
            let table = Table::new(columns.collect::<Result<_>>()?)?;
            // All is checked first, so that the arrays keep their buffers if it fails.
            file.edit(|file| file.admit_table(&table))?;
            let arrays = given.iter().map(|column| asdf_ndarray_t::serialize(column.values, file));
            let arrays = arrays.collect::<Result<Vec<_>>>()?;
            file.edit(|file| file.add_table(&table, &arrays))
        }
    }
}

/// Sets `path` to a table of `count` columns, which astropy opens as a `QTable`. Its tags suit the
/// file's version of the standard.
///
/// The columns differ in name, agree in length and are not ragged. Their texts are copied, and
/// their arrays are taken as by `asdf_set_ndarray`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_table_set(
    file: Ref<asdf_file_t>,
    path: Text,
    columns: *const asdfx_column_t,
    count: usize,
) -> asdf_value_err_t {
    // SAFETY: C vouches for its list.
    at_path(file, path, Columns(unsafe { slice(columns, count) }))
}
