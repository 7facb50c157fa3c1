//! Decoding of stored bytes: by chunk, as a stream, or all at once.

use std::io::{self, Read};
use std::path::PathBuf;

use super::chunks::Chunk;
use super::zlib::Restart;
use super::{Codec, blosc, bzip2, lz4, zlib, zstd};
use crate::room::resize;
use crate::storage::{Bytes, Held, Source};
use crate::sys::{Buffer, Lazy};
use crate::{Error, Result, interrupt, parallel};

/// Fewer decoded bytes are not worth a thread.
const WORTH_THREADS: usize = 256 << 10;

/// What each thread decodes at a time when the output is only passed on.
const WINDOW: usize = 4 << 20;

/// The decoded size of the chunks that are fetched together.
const FETCHED_TOGETHER: usize = 64 << 20;

/// Compressed bytes that can hold their declared size.
pub(crate) struct Decoder {
    codec: Codec,
    stored: Source,
    size: usize,
    chunks: Option<Vec<Chunk>>,
    /// A stream is read from end to end, so one that has no address is copied, if need be to a
    /// file in this folder.
    spool: (Lazy<Source>, Option<PathBuf>),
}

impl Decoder {
    /// Checks `size` against the stored bytes without decoding them.
    pub fn new(
        mut codec: Codec,
        mut stored: Source,
        size: u64,
        folder: impl Fn() -> PathBuf,
    ) -> Result<Self> {
        let most = stored.len().saturating_mul(codec.greatest_ratio());
        let Some(size) = usize::try_from(size).ok().filter(|_| size <= most) else {
            let used = stored.len();
            return Err(codec.damaged(format_args!("{used} bytes cannot hold the {size} declared")));
        };
        let chunks = match codec {
            Codec::Lz4 => match lz4::chunks(&stored, size) {
                // ASDF.jl writes frames under this name.
                Err(_) if lz4::is_frame(&stored)? => {
                    codec = Codec::Lz4Frame;
                    None
                }
                chunks => Some(chunks?),
            },
            Codec::Blosc => {
                stored = stored.lendable(&folder)?;
                Some(blosc::chunks(&stored, size)?)
            }
            _ => None,
        };
        let spool = (Lazy::default(), (!stored.can_lend()).then(folder));
        let decoder = Self { codec, stored, size, chunks, spool };
        if let Some(held) = decoder.chunk_sizes().map(Iterator::sum::<usize>) {
            expect_size(codec, held, size)?;
        } else if size == 0 && !decoder.stored.is_empty() {
            // No read will ever reach the end of this stream.
            decoder.stream()?.read(&mut [])?;
        }
        Ok(decoder)
    }

    /// The decoded size of each chunk, or `None` for a stream.
    pub fn chunk_sizes(&self) -> Option<impl Iterator<Item = usize>> {
        self.chunks.as_ref().map(|chunks| chunks.iter().map(|chunk| chunk.size))
    }

    fn chunk(&self, index: usize) -> &Chunk {
        &self.chunks.as_deref().unwrap_or_default()[index]
    }

    /// The stored bytes of these chunks, if they must be fetched.
    pub fn fetch(&self, indices: impl Iterator<Item = usize>) -> Result<Held> {
        if self.chunks.is_none() || self.stored.can_lend() {
            return Ok(Held::default());
        }
        self.stored.hold(indices.map(|index| self.chunk(index).stored.clone()).collect(), false)
    }

    /// Decodes one chunk that was part of a [`Decoder::fetch`] into `out`, which has its size.
    pub fn decode_chunk(&self, index: usize, fetched: &Held, out: &mut [u8]) -> Result<()> {
        let Chunk { stored: range, part, .. } = self.chunk(index);
        let mut decode = |stored: &[u8]| {
            let outcome = match self.codec {
                Codec::Blosc => blosc::decode(stored, *part, out),
                _ => lz4::decode(stored, out),
            };
            outcome.map_err(|error| error.at(format_args!("chunk {index}")))
        };
        match fetched.get(range.clone()) {
            _ if self.stored.can_lend() => self.stored.slice(range.clone()).with_bytes(decode),
            Some(stored) => decode(stored),
            None => {
                let mut joined = Buffer::zeroed((range.end - range.start) as usize)?;
                fetched.copy(range.start, joined.as_mut());
                decode(joined.as_ref())
            }
        }
    }

    /// Takes the stored bytes of a large chunk out of resident memory.
    pub fn evict_chunk(&self, index: usize) {
        if self.chunk(index).size >= WORTH_THREADS {
            self.stored.slice(self.chunk(index).stored.clone()).evict();
        }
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
        match items.len().saturating_mul(usual_size) {
            ..WORTH_THREADS => items.try_for_each(work),
            _ => parallel::for_each(items, work),
        }
    }

    fn lendable(&self) -> Result<&Source> {
        match &self.spool {
            (copy, Some(folder)) => copy.get_or_make(|| self.stored.lendable(|| folder.clone())),
            _ => Ok(&self.stored),
        }
    }

    /// Checks a whole zlib stream, and gives a way to start again every `step` decoded bytes.
    /// `None` for other compressors.
    pub fn restarts(&self, step: usize) -> Result<Option<Vec<Restart>>> {
        let survey = || zlib::survey(self.lendable()?, self.size, step);
        (self.codec == Codec::Zlib).then(survey).transpose()
    }

    /// The `size` decoded bytes that follow `restart`.
    pub fn resume(&self, restart: &Restart, size: usize) -> Result<Bytes> {
        restart.resume(self.lendable()?, size)
    }

    /// A reader at the start of the decoded bytes, if they are not in chunks.
    fn stream(&self) -> Result<Stream<'_>> {
        let (codec, stored) = (self.codec, self.lendable()?);
        Ok(Stream { codec, stored, size: self.size, position: 0, reader: None })
    }

    /// Decodes everything into `out`, which has the declared size.
    pub fn decode_into(&self, mut out: &mut [u8]) -> Result<()> {
        let Some(chunks) = &self.chunks else {
            return if out.is_empty() { Ok(()) } else { self.stream()?.read(out) };
        };
        let most = if self.stored.can_lend() { usize::MAX } else { FETCHED_TOGETHER };
        batches(chunks, most).try_for_each(|(first, batch, size)| {
            self.decode_chunks(first, batch, out.split_off_mut(..size).unwrap_or_default())
        })
    }

    /// Decodes `chunks`, which are those from number `first` on, one after another into `out`.
    fn decode_chunks(&self, first: usize, chunks: &[Chunk], mut out: &mut [u8]) -> Result<()> {
        let fetched = self.fetch(first..first + chunks.len())?;
        let outputs =
            chunks.iter().map(|chunk| out.split_off_mut(..chunk.size).unwrap_or_default());
        let decode = |(index, out)| self.decode_chunk(first + index, &fetched, out);
        self.for_chunks(outputs.enumerate(), decode)
    }

    /// Passes all decoded bytes to `visit`, in order, holding only a few megabytes at a time. A
    /// stream's own check comes at its end, so an error voids what was passed on.
    pub fn visit(&self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let window = WINDOW * parallel::threads();
        let mut buffer = Vec::new();
        let Some(chunks) = &self.chunks else {
            let mut stream = self.stream()?;
            while stream.position < self.size {
                resize(&mut buffer, window.min(self.size - stream.position), 0)?;
                stream.read(&mut buffer)?;
                if self.size > window {
                    stream.stored.evict();
                }
                visit(&buffer)?;
            }
            return Ok(());
        };
        let window = window.max(self.stored.piece_size() as usize);
        batches(chunks, window).try_for_each(|(first, batch, size)| {
            resize(&mut buffer, size, 0)?;
            self.decode_chunks(first, batch, &mut buffer)?;
            if self.size > window {
                self.stored.slice(batch[0].stored.start..batch[batch.len() - 1].stored.end).evict();
            }
            visit(&buffer)
        })
    }
}

/// Runs of chunks that decode to about `most` bytes, each with its first number and decoded size.
fn batches(chunks: &[Chunk], most: usize) -> impl Iterator<Item = (usize, &[Chunk], usize)> {
    let count = most.div_ceil(chunks.iter().map(|chunk| chunk.size).max().unwrap_or(1));
    let size = |batch: &[Chunk]| batch.iter().map(|chunk| chunk.size).sum();
    chunks.chunks(count).enumerate().map(move |(n, batch)| (n * count, batch, size(batch)))
}

/// Decodes a stream from front to back, in as many steps as the caller likes.
struct Stream<'a> {
    codec: Codec,
    stored: &'a Source,
    size: usize,
    position: usize,
    reader: Option<Box<dyn Read + Send>>,
}

impl Stream<'_> {
    /// Fills `out` with the next bytes. With the last of them, checks that the stream ends there.
    fn read(&mut self, out: &mut [u8]) -> Result<()> {
        interrupt::check()?;
        self.stored.guard(out.len() as u64, || self.advance(out))?
    }

    fn advance(&mut self, mut out: &mut [u8]) -> Result<()> {
        let codec = self.codec;
        // What is decoded in about half a second. bzip2 asks between its own blocks.
        let step = match codec {
            _ if !interrupt::is_watched() => usize::MAX,
            Codec::Zlib => 128 << 20,
            Codec::Bzip2 => usize::MAX,
            _ => 512 << 20,
        };
        let is_whole = out.len() == self.size && self.size <= step;
        if is_whole && matches!(codec, Codec::Zlib | Codec::Zstd) {
            // In one go, the output serves as the decoder's window, which spares a copy.
            let decode = if codec == Codec::Zlib { zlib::decode } else { zstd::decode };
            self.position = self.size;
            return decode(self.stored.exposed().unwrap_or_default(), out);
        }
        let damaged = |error: io::Error| codec.damaged(error);
        let stored = || self.stored.shared().unwrap_or_default();
        let reader = match &mut self.reader {
            Some(reader) => reader,
            empty => empty.insert(match codec {
                Codec::Zlib => Box::new(zlib::reader(stored())),
                Codec::Bzip2 => Box::new(bzip2::Reader::new(stored())),
                Codec::Zstd => Box::new(zstd::reader(stored())?),
                _ => Box::new(lz4::FrameReader::new(stored())),
            }),
        };
        while !out.is_empty() {
            let most = out.len().min(step / 8);
            let outcome = reader.read(&mut out[..most]);
            interrupt::check()?;
            let count = outcome.map_err(damaged)?;
            if count == 0 {
                return expect_size(codec, self.position, self.size);
            }
            self.position += count;
            out = &mut out[count..];
        }
        if self.position == self.size {
            let outcome = reader.read(&mut [0]);
            interrupt::check()?;
            if outcome.map_err(damaged)? > 0 {
                return Err(too_long(codec, self.size));
            }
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
