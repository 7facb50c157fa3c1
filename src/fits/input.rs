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
        if start.starts_with(GZIP) {
            Self::unpacked(stream)
        } else if start.starts_with(BZIP2) {
            let unpacked = Self::spooled(bzip2::read::MultiBzDecoder::new(stream));
            unpacked.map_err(|error| error.at("unpacking bzip2"))
        } else if metadata.is_file() {
            Self::from_source(Source::unmapped(file)?)
        } else {
            Self::spooled(stream)
        }
    }

    /// Takes a FITS file that is in memory.
    pub fn from_bytes(bytes: impl Into<Bytes>) -> Result<Self> {
        Self::from_source(Source::from_bytes(bytes.into()))
    }

    /// Takes a FITS file from any source. It may be gzip-compressed.
    pub fn from_source(source: Source) -> Result<Self> {
        if source.slice(0..GZIP.len() as u64).with_bytes(|start| Ok(start == GZIP))? {
            let packed = source.lendable(|| DecodeLimits::default().folder())?;
            return packed.with_bytes(|bytes| Self::unpacked(bytes));
        }
        source.slice(0..SIGNATURE.len() as u64).with_bytes(expect_signature)?;
        Ok(Self { source })
    }

    fn unpacked(stream: impl Read) -> Result<Self> {
        let unpacked = Self::spooled(flate2::read::MultiGzDecoder::new(stream));
        unpacked.map_err(|error| error.at("unpacking gzip"))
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
