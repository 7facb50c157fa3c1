//! The types that C sees only through pointers.

pub use crate::capi::event::asdf_event_t;
pub use crate::capi::file::asdf_file_t;
pub use crate::capi::parser::asdf_parser_t;
pub use crate::capi::value::{asdf_mapping_t, asdf_sequence_t, asdf_value_t};
pub use crate::event::{BlockInfo as asdf_block_info_t, TreeInfo as asdf_tree_info_t};
