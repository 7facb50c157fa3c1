//! The types that C sees only through pointers.

pub use crate::capi::file::asdf_file_t;
pub use crate::capi::value::{asdf_mapping_t, asdf_sequence_t, asdf_value_t};
