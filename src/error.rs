//! The one error type of the library.

use std::{fmt, io};

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for callers that act on the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system refused; holds `errno`.
    System(i32),
    /// The input does not start as an ASDF file does.
    NotAsdf,
    /// The input has no bytes at all.
    Empty,
    /// The input starts as an ASDF file does, but its header lines are wrong.
    Header,
    /// The format, the standard or a core tag has a major version that is not known.
    UnknownVersion,
    /// The input ends before something that it declares.
    Truncated,
    /// A block header contradicts itself.
    BlockHeader,
    /// Something else stands where a block must start.
    BlockMagic,
    /// The tree is not well-formed YAML.
    Yaml,
    /// A node does not have the form that its tag promises.
    Schema,
    /// A block names a compressor that is not supported.
    UnknownCompression,
    /// Compressed bytes are damaged.
    Compression,
    /// A block does not match its checksum.
    Checksum,
    /// The file or object was written while it was open.
    Changed,
    /// The input is past one of the documented limits.
    OverLimit,
    /// Memory could not be had.
    OutOfMemory,
    /// The caller passed something unusable.
    InvalidArgument,
    /// Nothing stands at a path.
    NotFound,
    /// A node has another type than the one asked for.
    TypeMismatch,
    /// A tile leaves its array, or an array its block.
    OutOfBounds,
    /// There is no conversion between two element types.
    Conversion,
}

impl ErrorKind {
    /// Whether the bytes that were read are to blame, so that reading them again would not help.
    pub(crate) fn is_fault_of_input(self) -> bool {
        !matches!(self, Self::System(_) | Self::OutOfMemory | Self::Changed | Self::InvalidArgument)
    }

    /// An error of this kind. The message names the cause and the place, in lower case.
    #[cold]
    pub fn because(self, message: impl fmt::Display) -> Error {
        Error(Box::new((self, message.to_string())))
    }
}

/// A kind and a message that gains context on its way up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// Puts a place, such as a file, a block or a path, before the message.
    #[cold]
    #[must_use]
    pub fn at(self, place: impl fmt::Display) -> Self {
        self.kind().because(format_args!("{place}: {self}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    #[cold]
    fn from(error: io::Error) -> Self {
        let text = error.to_string();
        // C callers expect exactly the text of `strerror`.
        let text = text.split(" (os error").next().unwrap_or_default();
        match error.kind() {
            io::ErrorKind::OutOfMemory => ErrorKind::OutOfMemory.because(text),
            _ => ErrorKind::System(error.raw_os_error().unwrap_or(libc::EIO)).because(text),
        }
    }
}
