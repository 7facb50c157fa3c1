//! Files at `http://`, `https://` and `s3://` URLs. Nothing else in the library uses the network.

#[cfg(feature = "remote")]
mod client;
#[cfg(feature = "remote")]
mod failure;
mod name;
#[cfg(feature = "remote")]
mod network;
#[cfg(feature = "remote")]
mod object;
#[cfg(feature = "remote")]
mod plan;
#[cfg(feature = "remote")]
mod s3;

pub use name::{is_url, without_secrets};

use crate::storage::Source;
use crate::{ErrorKind, File, Result};

impl Source {
    /// Opens the object at `url`, in one round trip. Its other bytes are fetched when they are read.
    pub fn open_url(url: &str) -> Result<Self> {
        let refuse = |cause| Err(ErrorKind::InvalidArgument.because(cause));
        if !is_url(url) {
            return refuse("a URL must start with http://, https:// or s3://");
        }
        #[cfg(feature = "remote")]
        return object::Object::open(client::Client::new(url)?);
        #[cfg(not(feature = "remote"))]
        refuse("this libasdf opens no URLs: it was built without the Cargo feature `remote`")
    }
}

impl File {
    /// Opens the file at an `http://`, `https://` or `s3://` URL. Reads fetch what they need.
    ///
    /// ```no_run
    /// let file = asdf::File::open_url("s3://bucket/image.asdf")?;
    /// let tile = file.array("roman/data")?.read_tile::<f32>(&[2000, 2000], &[64, 64])?;
    /// # Ok::<(), asdf::Error>(())
    /// ```
    pub fn open_url(url: &str) -> Result<Self> {
        Source::open_url(url).map(Self::from_source)
    }
}
