//! The public C types: a file for each header, from which that header is generated.

mod core;
mod emitter;
mod error;
mod event;
mod extension;
mod file;
mod handles;
mod log;
mod parser;
mod unchecked;
mod value;
mod version;
mod yaml;

pub use self::core::*;
pub use self::emitter::*;
pub use self::error::*;
pub use self::event::*;
pub use self::extension::*;
pub use self::file::*;
pub use self::handles::*;
pub use self::log::*;
pub use self::parser::*;
pub use self::unchecked::*;
pub use self::value::*;
pub use self::version::*;
pub use self::yaml::*;
