//! The types that C sees only through pointers.

/// An open file.
pub struct asdf_file_t;

/// A node of a file's tree.
pub struct asdf_value_t;

/// A value known to be a mapping.
pub type asdf_mapping_t = asdf_value_t;

/// A value known to be a sequence.
pub type asdf_sequence_t = asdf_value_t;
