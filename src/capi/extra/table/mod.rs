//! Tables: the handle, and reading its columns.

mod quantity;
mod set;

use std::ffi::{CString, c_char, c_void};
use std::ptr;
use std::sync::Arc;

use super::arrays::reported;
use crate::capi::builtin::{allocated, destroy};
use crate::capi::core::ndarray::private::{Origin, Private};
use crate::capi::core::ndarray::read::{deliver, target};
use crate::capi::diagnostics::required;
use crate::capi::ffi::guard;
use crate::capi::heap::Malloced;
use crate::capi::pointers::{Out, Owned, Ref, Text, null_argument};
use crate::capi::types::*;
use crate::ndarray::{Array, Fit};
use crate::table::{Column, Table};
use crate::{ErrorKind, Result};

/// A table of an open file. Any number of threads may read it at once.
pub struct asdfx_table_t {
    table: Table,
    columns: Vec<asdfx_column_t>,
    /// What `columns` point to.
    texts: Vec<CString>,
    arrays: Vec<*mut asdf_ndarray_t>,
    file: Arc<asdf_file_t>,
}

/// One column of a table, to read or to write. Text is UTF-8, and NULL where there is none.
#[repr(C)]
pub struct asdfx_column_t {
    /// A part of a compound column, such as a sky coordinate, is called `whole.part`.
    pub name: *const c_char,
    /// The values, with their mask. The first axis counts the rows, unless the column is ragged.
    pub values: *mut asdf_ndarray_t,
    /// The unit, as the file spells it.
    pub unit: *const c_char,
    /// Free text.
    pub description: *const c_char,
    /// Whether the values are instants.
    pub is_time: bool,
    /// How they are spelled, such as `mjd`. Dates as text need no format.
    pub time_format: *const c_char,
    /// Such as `tdb`; NULL for the format's own scale.
    pub time_scale: *const c_char,
    /// NULL unless the column is ragged. Row `n` then has the values from `offsets[n]` up to
    /// `offsets[n + 1]`.
    pub offsets: *mut asdf_ndarray_t,
}

/// A struct for `array`, which is from `file`. The caller destroys it.
fn struct_of(array: Array, file: &asdf_file_t) -> Result<*mut asdf_ndarray_t> {
    let private = Private::new(array, Some(Origin { file: file.share(), block_number: None }));
    allocated(|ndarray: &mut asdf_ndarray_t| ndarray.describe(private))
}

impl asdfx_table_t {
    fn open(file: &asdf_file_t, path: Text) -> Result<Self> {
        let table = Table::open(file.file()?, path.named("path")?)?;
        let (columns, texts, arrays) = Default::default();
        let mut this = Self { table: Table::default(), columns, texts, arrays, file: file.share() };
        for Column { heading, values, offsets } in table.columns() {
            let time = heading.time.clone().unwrap_or_default();
            let column = asdfx_column_t {
                name: this.keep_text(Some(&heading.name)),
                values: this.keep_array(Some(values))?,
                unit: this.keep_text(heading.unit.as_deref()),
                description: this.keep_text(heading.description.as_deref()),
                is_time: heading.time.is_some(),
                time_format: this.keep_text(time.format.as_deref()),
                time_scale: this.keep_text(time.scale.as_deref()),
                offsets: this.keep_array(offsets.as_ref())?,
            };
            this.columns.push(column);
        }
        this.table = table;
        Ok(this)
    }

    fn keep_text(&mut self, text: Option<&str>) -> *const c_char {
        let Some(text) = text else { return ptr::null() };
        self.texts.push(CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default());
        self.texts[self.texts.len() - 1].as_ptr()
    }

    fn keep_array(&mut self, array: Option<&Array>) -> Result<*mut asdf_ndarray_t> {
        let Some(array) = array else { return Ok(ptr::null_mut()) };
        self.arrays.push(struct_of(array.clone(), &self.file)?);
        Ok(self.arrays[self.arrays.len() - 1])
    }

    fn position(&self, name: Text) -> Result<usize> {
        self.table.position(name.named("name")?)
    }
}

impl Drop for asdfx_table_t {
    fn drop(&mut self) {
        // SAFETY: each is from `struct_of`, and C has only borrowed it.
        self.arrays.iter().for_each(|&array| unsafe { destroy(array) });
    }
}

/// Runs `work` on a column and gives its status. The cause of a failure is recorded on the file.
fn with_column(
    table: Ref<asdfx_table_t>,
    name: Text,
    work: impl FnOnce(&asdfx_table_t, &Column, &asdfx_column_t) -> Result<Fit>,
) -> asdf_ndarray_err_t {
    reported(table.map(|table| &*table.file), || {
        let table = table.ok_or_else(|| null_argument("table"))?;
        let place = table.position(name)?;
        work(table, &table.table.columns()[place], &table.columns[place])
    })
}

/// Opens the table at `path`, or gives NULL. Close it with `asdfx_table_close`.
///
/// It may be the standard's table, astropy's, an array of records, a mapping of names to arrays,
/// or the `data` of a FITS table. `asdf_error(file)` has the cause when a table call fails.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_table_open(file: Ref<asdf_file_t>, path: Text) -> Owned<asdfx_table_t> {
    guard(|| required(file, "file")?.report(asdfx_table_t::open(file?, path)).map(Box::new))
}

/// Frees a table and its columns, before or after its file is closed. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_table_close(table: Owned<asdfx_table_t>) {
    guard(|| drop(table));
}

/// The number of rows.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_table_row_count(table: Option<&asdfx_table_t>) -> u64 {
    required(table, "table").map_or(0, |table| table.table.rows())
}

/// The number of columns.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_table_column_count(table: Option<&asdfx_table_t>) -> usize {
    required(table, "table").map_or(0, |table| table.columns.len())
}

/// The column at `index`, or NULL past the last. All columns follow each other, so the first
/// stands for their list. They and their arrays belong to the table, and must not be changed.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_table_column_at(
    table: Option<&asdfx_table_t>,
    index: usize,
) -> *const asdfx_column_t {
    let rest = required(table, "table").and_then(|table| table.columns.get(index..));
    rest.filter(|rest| !rest.is_empty()).map_or(ptr::null(), <[_]>::as_ptr)
}

/// The column called `name`, or NULL. As in FITS, the case may differ if that leaves no doubt.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_table_column(
    table: Option<&asdfx_table_t>,
    name: Text,
) -> *const asdfx_column_t {
    let find = |table: &asdfx_table_t| table.file.report(table.position(name));
    guard(|| {
        required(table, "table")
            .and_then(find)
            .map_or(ptr::null(), |index| asdfx_table_column_at(table, index))
    })
}

/// As `asdf_ndarray_read_all`, for `count` rows of a column from `first` on. The values of a ragged
/// column's rows follow each other. However long the table is, little of it stays in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_table_read(
    table: Ref<asdfx_table_t>,
    name: Text,
    first: u64,
    count: u64,
    dst_t: Unchecked<asdf_scalar_datatype_t>,
    dst: Option<&mut *mut c_void>,
) -> asdf_ndarray_err_t {
    // SAFETY: the table owns its arrays, and C vouches for its buffer.
    with_column(table, name, |_, column, own| unsafe {
        let to = target(own.values.as_ref(), dst_t)?;
        let size = column.rows(first, count)?.reader()?.all(to)?.size();
        deliver(size, dst, |out| column.read_into(first, count, to, out))
    })
}

/// Gives the strings of `count` rows of a text column as UTF-8, with NULL for each that is masked.
/// The caller releases the list and its strings with one `asdf_free`.
///
/// A column with further axes has several strings in each row. A ragged column of characters has one.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_table_read_text(
    table: Ref<asdfx_table_t>,
    name: Text,
    first: u64,
    count: u64,
    out: Out<*mut *mut c_char>,
) -> asdf_ndarray_err_t {
    let out = out.map(|out| out.write(ptr::null_mut()));
    with_column(table, name, |_, column, _| {
        let out = out.ok_or_else(|| null_argument("out"))?;
        let (mut starts, mut text) = (Vec::new(), Vec::new());
        column.visit_text(first, count, |string| {
            let room = starts.try_reserve(1).and(text.try_reserve(string.map_or(0, str::len) + 1));
            room.map_err(|error| ErrorKind::OutOfMemory.because(error))?;
            starts.push(string.map(|_| text.len()));
            text.extend(string.unwrap_or_default().bytes().chain([0]));
            Ok(())
        })?;
        let list_size = starts.len() * size_of::<*mut c_char>();
        let mut block = Malloced::new(list_size + text.len())?;
        block.as_mut()[list_size..].copy_from_slice(&text);
        let (strings, list) =
            (block.pointer::<c_char>().wrapping_add(list_size), block.hand_over());
        *out = list;
        for (index, start) in starts.into_iter().enumerate() {
            let string = start.map_or(ptr::null_mut(), |start| strings.wrapping_add(start));
            // SAFETY: the block starts with room for a pointer to each string.
            unsafe { list.add(index).write(string) };
        }
        Ok(Fit::InRange)
    })
}

/// Makes the view of one row of a column, which is how to get the array that a ragged column has
/// there. The caller releases `*out` with `asdf_ndarray_destroy`. After a failure it is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_table_cell(
    table: Ref<asdfx_table_t>,
    name: Text,
    row: u64,
    out: Out<*mut asdf_ndarray_t>,
) -> asdf_ndarray_err_t {
    let out = out.map(|out| out.write(ptr::null_mut()));
    with_column(table, name, |table, column, _| {
        let out = out.ok_or_else(|| null_argument("out"))?;
        *out = struct_of(column.row(row)?, &table.file)?;
        Ok(Fit::InRange)
    })
}
