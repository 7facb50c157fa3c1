//! What commands read and where they print. The path `-` is standard input or output.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::Path;

use asdf::{Error, ErrorKind, File, Result};

/// Buffered standard output.
pub type Out = BufWriter<StdoutLock<'static>>;

/// Whether `path` stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Opens an ASDF file and checks its header.
pub fn open(path: &Path) -> Result<File> {
    let file = if is_standard(path) {
        File::from_source(asdf::file::Source::from_stream(io::stdin().lock())?)
    } else {
        File::open(path)?
    };
    file.framing().map_err(about(path))?;
    Ok(file)
}

/// Names the file in an error, for `map_err`.
pub fn about(path: &Path) -> impl Fn(Error) -> Error {
    move |error| error.at(path.display())
}

/// Lends standard output to `write`, and flushes it. The program ends quietly when the reader has
/// gone: pass the error on.
pub fn print<T>(write: impl FnOnce(&mut Out) -> Result<T>) -> Result<T> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let value = write(&mut out)?;
    out.flush()?;
    Ok(value)
}

/// Whether `error` says only that nobody reads the output any more.
pub fn is_closed_pipe(error: &Error) -> bool {
    error.kind() == ErrorKind::System(libc::EPIPE)
}
