//! The headers under `asdf/core/`: the standard's own types.

pub mod asdf;
pub mod datatype;
pub mod ndarray;
