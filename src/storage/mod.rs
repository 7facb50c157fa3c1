//! Where bytes come from and go to.

mod cache;
mod held;
mod local;
mod open;
mod reader;
mod revision;
mod sink;
mod source;

pub use bytes::Bytes;
pub(crate) use cache::{Charge, Shelf};
pub use cache::{cache_limit, cache_size, set_cache_limit};
pub(crate) use held::{Held, merge};
#[cfg(feature = "remote")]
pub(crate) use local::changed;
pub use reader::{PAGE, RangeReader, Request};
pub(crate) use revision::Revision;
pub(crate) use sink::Watched;
pub use sink::{FileSink, Sink};
pub use source::Source;
pub(crate) use source::{Tenure, Witness};
