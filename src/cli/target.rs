//! The files that commands may write. A slip in a name must not destroy a file of another kind.

use std::fs;
use std::io::Read;
use std::path::Path;

use asdf::Result;

use super::streams::{about, expect_local, is_standard, refusal};

/// What a command writes, or what a file holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Asdf,
    Fits,
    Png,
    /// One that no command writes, by its name.
    Foreign(&'static str),
    /// Bytes with no signature that we know.
    Unknown,
}

const SIGNATURES: [(&[u8], Format); 7] = [
    (b"#ASDF", Format::Asdf),
    (b"SIMPLE  =", Format::Fits),
    (b"\x89PNG\r\n", Format::Png),
    (b"\x1f\x8b\x08", Format::Foreign("a gzip file")),
    (b"\x89HDF\r\n", Format::Foreign("an HDF5 file")),
    (b"\x93NUMPY", Format::Foreign("a numpy file")),
    (b"PK\x03\x04", Format::Foreign("a zip file")),
];

impl Format {
    /// That of the file at `path`; `None` if writing there destroys nothing.
    fn of(path: &Path) -> Result<Option<Self>> {
        if !path.metadata().is_ok_and(|old| old.is_file() && old.len() > 0) {
            return Ok(None);
        }
        let mut start = Vec::new();
        fs::File::open(path)?.take(16).read_to_end(&mut start)?;
        let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
        let known = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature));
        Ok(Some(known.map_or(Self::Unknown, |&(_, format)| format)))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Asdf => "an ASDF file",
            Self::Fits => "a FITS file",
            Self::Png => "a PNG file",
            Self::Foreign(name) => name,
            Self::Unknown => "other data",
        }
    }
}

/// The option of every command that has an output.
#[derive(clap::Args)]
pub struct Overwrite {
    /// Replace OUTPUT even if it is a file of another format
    #[arg(long)]
    force: bool,
}

/// An output that may be written. Only [`Overwrite::allow`] makes one.
#[derive(Clone, Copy)]
pub struct Target<'a>(&'a Path);

impl Overwrite {
    /// Lets `path` get an output of `format`, unless a file of another format is there.
    pub fn allow<'a>(&self, path: &'a Path, format: Format) -> Result<Target<'a>> {
        expect_local(path)?;
        if self.force || is_standard(path) {
            return Ok(Target(path));
        }
        match Format::of(path).map_err(about(path))? {
            Some(old) if old != format => Err(about(path)(refusal(format_args!(
                "it holds {}, which {} would replace; --force allows it",
                old.name(),
                format.name()
            )))),
            _ => Ok(Target(path)),
        }
    }
}

impl<'a> Target<'a> {
    pub fn path(self) -> &'a Path {
        self.0
    }
}
