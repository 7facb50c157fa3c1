//! Validating a file against schemas.

use std::ffi::{CString, c_char};
use std::path::PathBuf;
use std::ptr::null;
use std::sync::{Mutex, PoisonError};

use crate::Result;
use crate::capi::diagnostics::{c_text, recorded, required};
use crate::capi::ffi::guard;
use crate::capi::pointers::{Out, Owned, Ref, Text, null_argument, put, slice};
use crate::capi::types::asdf_file_t;
use crate::validate::{Options, Problem, Schemas};

/// Schemas, which are compiled as files need them. Threads that share it take turns.
pub struct asdfx_schemas_t(Mutex<Schemas>);

/// What a validation found.
pub struct asdfx_report_t {
    problems: Vec<asdfx_problem_t>,
    unchecked: Vec<asdfx_problem_t>,
    /// What those point to.
    _texts: Vec<CString>,
}

/// Something that is wrong with a node.
#[repr(C)]
pub struct asdfx_problem_t {
    /// The node's path in the tree.
    pub path: *const c_char,
    /// Its line; 0 if it did not come from a file.
    pub line: usize,
    /// The `id` of the schema; "" for a rule of the format; for an unchecked tag, that tag.
    pub schema: *const c_char,
    /// A short sentence.
    pub message: *const c_char,
    /// How many nodes have an unchecked tag; otherwise 1.
    pub count: usize,
}

/// The schemas under `count` folders, then under those in `ASDF_SCHEMA_PATH`, then where Debian
/// installs them. Close it with `asdfx_schemas_close`. On failure it is NULL, and
/// `asdf_error(NULL)` says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdfx_schemas_open(
    folders: *const *const c_char,
    count: usize,
) -> Owned<asdfx_schemas_t> {
    let open = || {
        // SAFETY: there are `count` pointers, each to a terminated string, for this call.
        let path = |&folder| unsafe { Text::new(folder) }.path().map(PathBuf::from);
        // SAFETY: as above.
        let folders =
            unsafe { slice(folders, count) }.and_then(|all| all.iter().map(path).collect());
        let folders: Vec<_> = folders.ok_or_else(|| null_argument("folders"))?;
        Ok(Box::new(asdfx_schemas_t(Schemas::find(&folders)?.into())))
    };
    guard(|| recorded(None, open()))
}

/// Frees them. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_schemas_close(schemas: Owned<asdfx_schemas_t>) {
    guard(|| drop(schemas));
}

/// Holds the file, as it now is, to the schemas of its tags, and reads no array data.
///
/// With NULL for `schemas`, they are looked for anew, as by `asdfx_schemas_open(NULL, 0)`. `schema`,
/// if not NULL, is the path or the `id` of one more, for the whole tree. With `strict`, a tag that
/// cannot be checked is a problem.
///
/// Free the result with `asdfx_report_free`. It is NULL if there is no verdict; the file's error
/// then says why.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_validate(
    file: Ref<asdf_file_t>,
    schemas: Ref<asdfx_schemas_t>,
    schema: Text,
    strict: bool,
) -> Owned<asdfx_report_t> {
    let validate = || -> Result<_> {
        let file = file.ok_or_else(|| null_argument("file"))?.file()?;
        let schema = schema.bytes().map(String::from_utf8_lossy);
        let options = Options { schema: schema.as_deref(), strict };
        let report = match schemas {
            Some(kept) => {
                kept.0.lock().unwrap_or_else(PoisonError::into_inner).validate(file, options)
            }
            None => Schemas::find(&[])?.validate(file, options),
        }?;
        let mut texts = Vec::new();
        let mut keep = |text: &str| {
            texts.push(c_text(text));
            texts.last().map_or(null(), |text| text.as_ptr())
        };
        let mut convert = |Problem { path, line, schema, message, count }: &Problem| {
            let (path, schema, message) = (keep(path), keep(schema), keep(message));
            asdfx_problem_t { path, line: line.unwrap_or(0), schema, message, count: *count }
        };
        let problems = report.problems.iter().map(&mut convert).collect();
        let unchecked = report.unchecked.iter().map(convert).collect();
        Ok(Box::new(asdfx_report_t { problems, unchecked, _texts: texts }))
    };
    guard(|| recorded(file, validate()))
}

fn lend(list: Option<&[asdfx_problem_t]>, count: Out<usize>) -> *const asdfx_problem_t {
    put(count, list.map_or(0, <[_]>::len));
    list.map_or(null(), <[_]>::as_ptr)
}

/// The problems, which belong to the report. The file is valid if `*count` is 0.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_report_problems(
    report: Option<&asdfx_report_t>,
    count: Out<usize>,
) -> *const asdfx_problem_t {
    lend(required(report, "report").map(|report| &report.problems[..]), count)
}

/// An entry for each tag that has no usable schema, at the first node that has it.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_report_unchecked(
    report: Option<&asdfx_report_t>,
    count: Out<usize>,
) -> *const asdfx_problem_t {
    lend(required(report, "report").map(|report| &report.unchecked[..]), count)
}

/// Frees a report. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn asdfx_report_free(report: Owned<asdfx_report_t>) {
    guard(|| drop(report));
}
