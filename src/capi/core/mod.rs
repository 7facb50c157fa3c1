//! The headers under `asdf/core/`: the standard's own types.

pub mod asdf;
pub mod datatype;
pub mod extension_metadata;
pub mod history_entry;
pub mod ndarray;
mod parts;
pub mod software;
pub mod time;
