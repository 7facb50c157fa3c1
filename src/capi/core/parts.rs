//! What the standard's small types share on their way between C and the core.

use std::ffi::c_char;

use crate::Result;
use crate::capi::pointers::{Text, null_argument};
use crate::capi::types::asdf_value_t;
use crate::capi::value::store::Bytes;
use crate::log::Level;
use crate::schema::Warnings;
use crate::tree::{NodeId, Tree};

/// Reads the node of `value`, fills a struct with the result, and logs what either left out.
pub fn read<T>(
    value: &asdf_value_t,
    read: fn(&Tree, NodeId, &mut Warnings) -> Result<T>,
    fill: impl FnOnce(&T) -> Result<()>,
) -> Result<()> {
    let mut warnings = Warnings::default();
    fill(&read(value.file.file()?.tree()?, value.node, &mut warnings)?)?;
    for warning in warnings.0 {
        value.file.diagnostics.log(Level::Warn, format_args!("ignored: {warning}"));
    }
    Ok(())
}

/// A copy of a string field, unless it is null or empty.
///
/// # Safety
/// `field` is null or terminated.
pub unsafe fn optional_text(field: *const c_char) -> Result<Option<String>> {
    // SAFETY: the caller's promise is the one needed.
    let text = unsafe { Text::new(field) };
    let is_set = text.bytes().is_some_and(|bytes| !bytes.is_empty());
    is_set.then(|| Bytes::from(text).str().map(String::from)).transpose()
}

/// A copy of the string field `name`, which must not be null.
///
/// # Safety
/// As for [`optional_text`].
pub unsafe fn required_text(field: *const c_char, name: &str) -> Result<String> {
    if field.is_null() {
        return Err(null_argument(name));
    }
    // SAFETY: the caller's promise is the one needed.
    unsafe { optional_text(field) }.map(Option::unwrap_or_default)
}
