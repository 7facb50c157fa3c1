//! Arrays: element types, layouts over flat storage, and reading tiles out of them.

mod array;
mod convert;
mod datatype;
mod element;
mod layout;
mod read;
mod swap;
#[cfg(test)]
mod tests;
mod transfer;

pub use array::{Array, Form, Mask, Numeric};
pub use datatype::{ByteOrder, Datatype, Field, Number};
pub(crate) use element::with_element;
pub use element::{Bool8, Element};
pub use layout::{Layout, MAX_DIMENSIONS, element_count};
pub use read::{Fit, Reader, TileRead};
