//! `asdf/core/ndarray.h`: arrays.

mod data;
mod fields;
mod object;
pub(crate) mod private;
pub(crate) mod read;
