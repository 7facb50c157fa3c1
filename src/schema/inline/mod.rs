//! Array elements as nested lists in the tree.

mod complex;
mod infer;
mod read;
mod write;

pub(crate) use complex::{parse as parse_complex, write as write_complex};
pub(super) use read::{read, read_number};
pub(super) use write::{check_size, write};
