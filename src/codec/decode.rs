//! Decoding of stored bytes: by chunk, as a stream, or all at once.

use std::io::{self, Read};
use std::ops::Range;

use super::{Codec, blosc, bzip2, lz4, zlib, zstd};
use crate::storage::Bytes;
use crate::{Error, Result, parallel};

/// Fewer decoded bytes are not worth a thread.
const WORTH_THREADS: usize = 256 << 10;

/// What each thread decodes at a time when the output is only passed on.
const WINDOW: usize = 4 << 20;

/// Is given the stored bytes that the walk from chunk to chunk has left behind.
pub(crate) type Passed<'a> = &'a dyn Fn(&[u8]);

/// Bytes that decode without any others.
pub(super) struct Chunk {
    pub stored: Range<usize>,
    /// Which of the Blosc blocks in `stored` is meant.
    pub part: usize,
    pub size: usize,
}

/// Compressed bytes that can hold their declared size.
pub(crate) struct Decoder {
    codec: Codec,
    stored: Bytes,
    size: usize,
    chunks: Option<Vec<Chunk>>,
}

impl Decoder {
    /// Checks `size` against the stored bytes without decoding them.
    pub fn new(codec: Codec, stored: Bytes, size: u64, passed: Passed) -> Result<Self> {
        let most = (stored.len() as u64).saturating_mul(codec.greatest_ratio());
        let Some(size) = usize::try_from(size).ok().filter(|_| size <= most) else {
            let used = stored.len();
            return Err(codec.damaged(format_args!("{used} bytes cannot hold the {size} declared")));
        };
        let chunks = match codec {
            Codec::Lz4 => Some(lz4::chunks(&stored, passed)?),
            Codec::Blosc => Some(blosc::chunks(&stored, passed)?),
            _ => None,
        };
        let decoder = Self { codec, stored, size, chunks };
        if let Some(held) = decoder.chunk_sizes().map(Iterator::sum::<usize>) {
            expect_size(codec, held, size)?;
        } else if size == 0 && !decoder.stored.is_empty() {
            // No read will ever reach the end of this stream.
            decoder.stream().read(&mut [])?;
        }
        Ok(decoder)
    }

    /// The decoded size of each chunk, or `None` for a stream.
    pub fn chunk_sizes(&self) -> Option<impl Iterator<Item = usize>> {
        self.chunks.as_ref().map(|chunks| chunks.iter().map(|chunk| chunk.size))
    }

    /// Decodes one chunk into `out`, which has its size.
    pub fn decode_chunk(&self, index: usize, out: &mut [u8]) -> Result<()> {
        let chunk = &self.chunks.as_deref().unwrap_or_default()[index];
        let stored = &self.stored[chunk.stored.clone()];
        match self.codec {
            Codec::Blosc => blosc::decode(stored, chunk.part, out),
            _ => lz4::decode(stored, out),
        }
        .map_err(|error| error.at(format_args!("chunk {index}")))
    }

    /// Runs `work` on each of these chunks, on several threads if they are worth it.
    pub fn for_chunks<I>(
        &self,
        mut items: I,
        work: impl Fn(I::Item) -> Result<()> + Sync,
    ) -> Result<()>
    where
        I: ExactSizeIterator + Send,
    {
        let usual_size = self.size / self.chunks.as_ref().map_or(1, |chunks| chunks.len().max(1));
        match items.len() * usual_size {
            ..WORTH_THREADS => items.try_for_each(work),
            _ => parallel::for_each(items, work),
        }
    }

    /// A reader at the start of the decoded bytes, if they are not in chunks.
    pub fn stream(&self) -> Stream {
        let (codec, stored) = (self.codec, self.stored.clone());
        Stream { codec, stored, size: self.size, position: 0, reader: None, failure: None }
    }

    /// Decodes everything into `out`, which has the declared size.
    pub fn decode_into(&self, out: &mut [u8]) -> Result<()> {
        match &self.chunks {
            Some(chunks) => self.decode_chunks(0, chunks, out),
            None if out.is_empty() => Ok(()),
            None => self.stream().read(out),
        }
    }

    /// Decodes `chunks`, which are those from number `first` on, one after another into `out`.
    fn decode_chunks(&self, first: usize, chunks: &[Chunk], mut out: &mut [u8]) -> Result<()> {
        let outputs =
            chunks.iter().map(|chunk| out.split_off_mut(..chunk.size).unwrap_or_default());
        self.for_chunks(outputs.enumerate(), |(index, out)| self.decode_chunk(first + index, out))
    }

    /// Passes all decoded bytes to `visit`, in order, holding only a few megabytes at a time.
    pub fn visit(&self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let window = WINDOW * parallel::threads();
        let mut buffer = Vec::new();
        let Some(chunks) = &self.chunks else {
            let mut stream = self.stream();
            while stream.position < self.size {
                buffer.resize(window.min(self.size - stream.position), 0);
                stream.read(&mut buffer)?;
                visit(&buffer)?;
            }
            return Ok(());
        };
        let largest = chunks.iter().map(|chunk| chunk.size).max().unwrap_or(1);
        let count = window.div_ceil(largest);
        for (number, batch) in chunks.chunks(count).enumerate() {
            super::resize(&mut buffer, batch.iter().map(|chunk| chunk.size).sum())?;
            self.decode_chunks(number * count, batch, &mut buffer)?;
            visit(&buffer)?;
        }
        Ok(())
    }
}

/// Decodes a stream from front to back, in as many steps as the caller likes.
pub(crate) struct Stream {
    codec: Codec,
    stored: Bytes,
    size: usize,
    position: usize,
    reader: Option<Box<dyn Read + Send>>,
    /// A reader cannot go on after an error, so later calls repeat it.
    failure: Option<Error>,
}

impl Stream {
    /// Fills `out` with the next bytes. With the last of them, checks that the stream ends there.
    pub fn read(&mut self, out: &mut [u8]) -> Result<()> {
        if self.failure.is_none() {
            self.failure = self.advance(out).err();
        }
        if self.failure.is_some() || self.position == self.size {
            self.reader = None;
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn advance(&mut self, mut out: &mut [u8]) -> Result<()> {
        let codec = self.codec;
        if out.len() == self.size && matches!(codec, Codec::Zlib | Codec::Zstd) {
            // In one go, the output serves as the decoder's window, which spares a copy.
            let decode = if codec == Codec::Zlib { zlib::decode } else { zstd::decode };
            self.position = self.size;
            return decode(&self.stored, out);
        }
        let damaged = |error: io::Error| codec.damaged(error);
        let reader = match &mut self.reader {
            Some(reader) => reader,
            empty => empty.insert(match codec {
                Codec::Zlib => Box::new(zlib::reader(self.stored.clone())),
                Codec::Bzip2 => Box::new(bzip2::Reader::new(self.stored.clone())),
                Codec::Zstd => Box::new(zstd::reader(self.stored.clone())?),
                _ => Box::new(lz4::FrameReader::new(self.stored.clone())),
            }),
        };
        while !out.is_empty() {
            let count = reader.read(out).map_err(damaged)?;
            if count == 0 {
                return expect_size(codec, self.position, self.size);
            }
            self.position += count;
            out = &mut out[count..];
        }
        if self.position == self.size && reader.read(&mut [0]).map_err(damaged)? > 0 {
            return Err(too_long(codec, self.size));
        }
        Ok(())
    }
}

/// Fails unless the data held as many bytes as were declared.
pub(super) fn expect_size(codec: Codec, held: usize, declared: usize) -> Result<()> {
    if held == declared {
        return Ok(());
    }
    Err(codec.damaged(format_args!("it holds {held} bytes, not the {declared} declared")))
}

pub(super) fn too_long(codec: Codec, declared: usize) -> Error {
    codec.damaged(format_args!("it holds more than the {declared} bytes declared"))
}

/// The range of each chunk in `stored`, where a big-endian 32-bit length stands before each.
pub(super) fn length_prefixed(
    codec: Codec,
    stored: &[u8],
    passed: Passed,
) -> impl Iterator<Item = Result<Range<usize>>> {
    let (mut at, mut next) = (0, 0);
    std::iter::from_fn(move || {
        passed(stored.get(at..next)?);
        at = next;
        let rest = stored.get(at..).filter(|rest| !rest.is_empty())?;
        let length = rest.first_chunk().map_or(0, |&length| u32::from_be_bytes(length));
        next = (at + 4).saturating_add(length as usize);
        Some(if next <= stored.len() {
            Ok(at + 4..next)
        } else {
            Err(codec.damaged(format_args!("the chunk at byte {at} runs past the end")))
        })
    })
}
