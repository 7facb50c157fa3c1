//! Files with no name, which go when they are closed.

use std::path::Path;
use std::{fs, io};

use crate::{Error, Result};

/// An empty one in `folder`.
pub fn temporary_file(folder: &Path) -> Result<fs::File> {
    tempfile::tempfile_in(folder).map_err(in_temporary_file(folder))
}

/// Names the folder in an error of such a file, for `map_err`: it may be on another disk than any
/// that the user has named.
pub fn in_temporary_file(folder: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::from(error).at(format_args!("temporary file in {}", folder.display()))
}
