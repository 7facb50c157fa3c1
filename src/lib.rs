//! Read and write ASDF files: a YAML tree followed by binary array blocks.

pub mod block;
#[doc(hidden)]
pub mod capi;
pub mod codec;
pub mod error;
pub mod file;
pub mod framing;
pub mod log;
pub mod ndarray;
pub mod parallel;
pub mod schema;
pub mod storage;
pub mod sys;
pub mod tree;

pub use error::{Error, ErrorKind, Result};
