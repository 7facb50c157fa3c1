//! The bytes of a FITS file. They are read rather than mapped, so none stay resident.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use super::SIGNATURE;
use crate::block::DecodeLimits;
use crate::storage::{Bytes, Source};
use crate::{ErrorKind, Result, sys};

/// A FITS file to import.
#[derive(Debug)]
pub struct Input {
    pub(super) source: Source,
}

const GZIP: &[u8] = b"\x1f\x8b";
const BZIP2: &[u8] = b"BZh";

impl Input {
    /// Opens `path`. A pipe, or a gzip or bzip2 file, is first unpacked into a temporary file.
    pub fn open(path: &Path) -> Result<Self> {
        let file = fs::File::open(path)?;
        let (start, metadata) = (start_of(&file)?, file.metadata()?);
        let stream = start.chain(&file);
        if metadata.is_file() && !is_packed(&start) {
            Self::from_source(Source::unmapped(file)?)
        } else {
            Self::unpacked(&start, stream)
        }
    }

    /// Takes a FITS file that is in memory.
    pub fn from_bytes(bytes: impl Into<Bytes>) -> Result<Self> {
        Self::from_source(Source::from_bytes(bytes.into()))
    }

    /// Takes a FITS file from any source. It may be compressed by gzip or bzip2.
    pub fn from_source(source: Source) -> Result<Self> {
        let start = source.slice(0..SIGNATURE.len() as u64).with_bytes(|it| Ok(it.to_vec()))?;
        if is_packed(&start) {
            let packed = source.lendable(|| DecodeLimits::default().folder())?;
            return packed.with_bytes(|bytes| Self::unpacked(&start, bytes));
        }
        expect_signature(&start).map(|()| Self { source })
    }

    /// `stream` begins with `start`.
    fn unpacked(start: &[u8], stream: impl Read) -> Result<Self> {
        if start.starts_with(GZIP) {
            let unpacked = Self::spooled(flate2::read::MultiGzDecoder::new(stream));
            unpacked.map_err(|error| error.at("unpacking gzip"))
        } else if start.starts_with(BZIP2) {
            let unpacked = Self::spooled(bzip2::read::MultiBzDecoder::new(stream));
            unpacked.map_err(|error| error.at("unpacking bzip2"))
        } else {
            Self::spooled(stream)
        }
    }

    fn spooled(mut stream: impl Read) -> Result<Self> {
        let start = start_of(&mut stream)?;
        expect_signature(&start)?;
        let mut file = sys::temporary_file(&DecodeLimits::default().folder())?;
        let mut stream = io::BufReader::with_capacity(1 << 20, start.chain(stream));
        io::copy(&mut stream, &mut file)?;
        Self::from_source(Source::unmapped(file)?)
    }
}

fn is_packed(start: &[u8]) -> bool {
    start.starts_with(GZIP) || start.starts_with(BZIP2)
}

fn start_of(stream: impl Read) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    stream.take(SIGNATURE.len() as u64).read_to_end(&mut start)?;
    Ok(start)
}

fn expect_signature(start: &[u8]) -> Result<()> {
    if start.starts_with(SIGNATURE) {
        return Ok(());
    }
    Err(ErrorKind::Schema.because("not a FITS file: HDU 0 at offset 0 does not start with SIMPLE"))
}
