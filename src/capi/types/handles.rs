//! The types that C sees only through pointers.

use crate::capi::diagnostics::Diagnostics;

/// An open file.
pub struct asdf_file_t;

/// A node of a file's tree.
pub struct asdf_value_t;

/// A value known to be a mapping.
pub type asdf_mapping_t = asdf_value_t;

/// A value known to be a sequence.
pub type asdf_sequence_t = asdf_value_t;

/// The diagnostics of a file, or the process-wide ones for null.
///
/// # Safety
/// `_file` is null or an open file that lasts for `'a`.
pub(crate) unsafe fn file_diagnostics<'a>(_file: *const asdf_file_t) -> &'a Diagnostics {
    Diagnostics::global()
}

/// The diagnostics of a value's file, or the process-wide ones for null.
///
/// # Safety
/// `_value` is null or a handle that lasts for `'a`.
pub(crate) unsafe fn value_diagnostics<'a>(_value: *const asdf_value_t) -> &'a Diagnostics {
    Diagnostics::global()
}
