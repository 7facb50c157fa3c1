//! Where bytes come from and go to.

mod reader;
mod sink;

pub use bytes::Bytes;
pub use reader::{RangeReader, Request};
pub(crate) use sink::Watched;
pub use sink::{FileSink, Sink};
