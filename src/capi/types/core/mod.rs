//! The types of the headers in `asdf/core/`.

mod asdf;
mod datatype;
mod extension_metadata;
mod history_entry;
mod ndarray;
mod time;

pub use self::asdf::*;
pub use self::datatype::*;
pub use self::extension_metadata::*;
pub use self::history_entry::*;
pub use self::ndarray::*;
pub use self::time::*;
