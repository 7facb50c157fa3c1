//! The bytes of a FITS file. They are read rather than mapped, so none stay resident.

use std::fs;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use crate::block::DecodeLimits;
use crate::storage::{Bytes, Source};
use crate::{ErrorKind, Result, sys};

/// A FITS file to import.
#[derive(Debug)]
pub struct Input {
    pub(super) source: Source,
    pub(super) size: u64,
}

const SIGNATURE: &[u8] = b"SIMPLE  =";
const GZIP: &[u8] = b"\x1f\x8b";

impl Input {
    /// Opens `path`. A pipe or a gzip file is first unpacked into a temporary file.
    pub fn open(path: &Path) -> Result<Self> {
        let file = fs::File::open(path)?;
        let (start, metadata) = (start_of(&file)?, file.metadata()?);
        let stream = start.chain(&file);
        if start.starts_with(GZIP) {
            Self::unpacked(stream)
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
        Ok(Self { size: source.len(), source })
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

    /// The bytes of a range that lies in the file.
    pub(super) fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.source.read_into(range.start, &mut bytes).map(|()| bytes)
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
