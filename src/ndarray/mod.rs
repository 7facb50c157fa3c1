//! Arrays: element types, layouts over flat storage, and reading tiles out of them.

mod array;
mod convert;
mod datatype;
mod element;
mod gather;
mod layout;
mod mask;
mod order;
mod pack;
mod padded;
mod piecewise;
mod read;
mod records;
mod region;
mod swap;
#[cfg(test)]
mod tests;
mod transfer;
mod values;
mod view;

pub use array::{Array, Form, Mask, Numeric};
pub use datatype::{ByteOrder, Datatype, Field, Number};
pub(crate) use element::with_element;
pub use element::{Bool8, Element};
pub use layout::{Layout, MAX_DIMENSIONS, element_count};
pub use order::Order;
pub use piecewise::prefetch;
pub use read::{Fit, Reader, TileRead};
pub use records::Member;
pub(crate) use region::{Region, regions};
pub use values::{Value, Values};
pub use view::Slice;
