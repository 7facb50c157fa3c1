//! `asdf/core/ndarray.h`: arrays.

pub(crate) mod data;
mod fields;
mod object;
pub(crate) mod private;
pub(crate) mod read;
