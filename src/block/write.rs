//! Writes the blocks of a file, with compression, hashing and output going on at once.

use std::sync::{Arc, Mutex, PoisonError};

use super::checksum::{Digest, WORTH_A_THREAD, digests, expect_all_intact};
use super::writer::pad;
use super::{Block, BlockWriter, Header, read_back};
use crate::codec::{Codec, Encoded, Piece};
use crate::storage::{Sink, Source};
use crate::{Result, interrupt, parallel};

/// For a smaller block, patching the checksum in costs more than hashing it beforehand.
const WORTH_A_PATCH: u64 = 32 << 10;

/// Compressing fewer bytes takes less time than starting a thread does.
const WORTH_COMPRESSING_APART: usize = 64 << 10;

/// Fewer bytes are not worth opening their file again for the kernel to copy them.
const WORTH_THE_KERNEL: u64 = 256 << 10;

/// The kernel copies this much between two reports of progress.
const KERNEL_PIECE: u64 = 64 << 20;

/// What holds for all blocks of a write.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    /// Without it, every block gets no checksum.
    pub checksums: bool,
    /// Whether a block must match its checksum to be encoded anew.
    pub checks_old: bool,
    /// Whether the last block may stay a streamed one.
    pub may_stream: bool,
}

/// A block, and how to write it.
#[derive(Clone, Debug)]
pub struct Outgoing {
    /// The block.
    pub block: Arc<Block>,
    /// `None` writes it as stored, with its checksum. `Some` decodes it and encodes it anew.
    pub recode: Option<Option<Codec>>,
    /// `None` keeps its own padding. `Some` pads it with zeros to this size, if it is smaller.
    pub allocated_size: Option<u64>,
}

impl From<Arc<Block>> for Outgoing {
    /// The block as it is stored.
    fn from(block: Arc<Block>) -> Self {
        Self { block, recode: None, allocated_size: None }
    }
}

impl Outgoing {
    /// The bytes that writing it reads, as [`Sink::advance`] counts them.
    pub(crate) fn work(&self) -> u64 {
        if self.recode.is_some() { self.block.data_size() } else { self.block.found().stored.len() }
    }

    fn allocate(&self, used: u64) -> u64 {
        self.allocated_size.map_or(used + self.block.found().padding, |size| size.max(used))
    }

    /// The header of the block when it is copied as stored, and does not stay streamed.
    pub(crate) fn copied_header(&self) -> Result<Header> {
        let header = Header { data_size: self.block.data_size(), ..*self.block.header() };
        Ok(self.sized(header, self.block.stored()?, false))
    }

    fn sized(&self, mut header: Header, stored: &Source, is_streamed: bool) -> Header {
        if is_streamed {
            header.flags |= Header::STREAMED;
            (header.allocated_size, header.used_size, header.data_size) = (0, 0, 0);
        } else {
            header.flags &= !Header::STREAMED;
            header.used_size = stored.len();
            header.allocated_size = self.allocate(header.used_size);
        }
        header
    }
}

/// How a block gets to the sink.
enum Route<'a> {
    /// The stored bytes are at hand. `needs_digest` says that the header lacks its checksum.
    Copy { header: Header, stored: &'a Source, needs_digest: bool },
    /// The data is at hand.
    Compress(Codec, &'a Source),
    /// The data must be decoded or asked for, and passes by once.
    Transcode,
}

impl<'a> Route<'a> {
    fn choose(
        outgoing: &'a Outgoing,
        is_last: bool,
        checksums: bool,
        can_patch: bool,
    ) -> Result<Self> {
        let block = &outgoing.block;
        if let Some(codec) = outgoing.recode {
            codec.map_or(Ok(()), Codec::expect_encoder)?;
            block.check()?;
        }
        let (header, stored, is_fresh) = match (outgoing.recode, block.direct()) {
            (None, _) => (
                Header { data_size: block.data_size(), ..*block.header() },
                block.stored()?,
                block.is_fresh,
            ),
            (Some(None), Some(data)) => (Header::new([0; 4], 0, data.len()), data, true),
            (Some(Some(codec)), Some(data)) => return Ok(Self::Compress(codec, data)),
            (Some(_), None) => return Ok(Self::Transcode),
        };
        let stays_streamed = block.is_streamed() && is_last;
        let mut header = outgoing.sized(header, stored, stays_streamed);
        if !checksums {
            header.checksum = [0; 16];
        }
        // A streamed block may still grow, so it gets its checksum when it becomes an ordinary one.
        let is_due = !stays_streamed && (is_fresh || block.is_streamed());
        let needs_digest = is_due && checksums && !block.is_doubted && !header.has_checksum();
        if needs_digest && can_patch && !stored.can_lend() && !header.is_compressed() {
            return Ok(Self::Transcode);
        }
        Ok(Self::Copy { header, stored, needs_digest })
    }

    fn to_compress(&self) -> Option<(Codec, &'a [u8])> {
        if let Self::Compress(codec, data) = *self { Some((codec, data.exposed()?)) } else { None }
    }

    fn to_hash(&self) -> Option<&'a Source> {
        if let Self::Copy { stored, needs_digest: true, .. } = *self { Some(stored) } else { None }
    }

    /// Puts the checksum into the header, and gives that.
    fn seal(&mut self, digest: Digest) -> Option<Header> {
        let Self::Copy { header, .. } = self else { return None };
        header.checksum = digest;
        Some(*header)
    }
}

/// Writes `blocks` and gives their offsets. Without `checksums`, every block gets none.
///
/// A streamed block stays streamed if it is last and is not to be compressed. Then no index may
/// follow. If the sink cannot patch, each block that is encoded is held in memory until its end.
/// A block whose checksum is wrong is copied as it is, but not encoded anew.
pub fn write_all(sink: &mut dyn Sink, blocks: &[Outgoing], checksums: bool) -> Result<Vec<u64>> {
    write_some(sink, &[], blocks, Rules { checksums, checks_old: true, may_stream: true })
}

/// As [`write_all`], after `head`. Unless the sink can be discarded, what is wrong with a block
/// shows before anything is written.
pub(crate) fn write_some(
    sink: &mut dyn Sink,
    head: &[u8],
    blocks: &[Outgoing],
    Rules { checksums, checks_old, may_stream }: Rules,
) -> Result<Vec<u64>> {
    let can_patch = sink.can_patch();
    let choose = |(index, block)| {
        Route::choose(block, may_stream && index + 1 == blocks.len(), checksums, can_patch)
    };
    let mut routes = blocks.iter().enumerate().map(choose).collect::<Result<Vec<_>>>()?;
    // A new checksum would vouch for damaged bytes. A witness is not written, so it speaks now.
    let mut witnessed = blocks.iter().filter(|it| checks_old && it.block.witness.is_some());
    witnessed.try_for_each(|outgoing| outgoing.block.expect_intact())?;
    let recoded = blocks.iter().filter(|outgoing| checks_old && outgoing.recode.is_some());
    let recoded = recoded.map(|outgoing| &outgoing.block);
    let encoded = blocks.iter().zip(&routes).filter(|it| !matches!(it.1, Route::Copy { .. }));
    let reads_back = checksums && sink.is_draft() && read_back::is_quicker(encoded.map(|it| it.0));
    if !reads_back {
        expect_all_intact(recoded.clone(), &|_, _| {})?;
    }
    sink.write(head)?;
    let known_size = |(route, outgoing): (&Route, &Outgoing)| match route {
        Route::Copy { header, stored, .. } => header.allocated_size.max(stored.len()),
        _ if outgoing.recode.flatten().is_none() => outgoing.block.data_size(),
        _ => 0,
    };
    let headers = (blocks.len() * Header::WRITTEN_LEN) as u64;
    sink.reserve(routes.iter().zip(blocks).map(known_size).fold(headers, u64::saturating_add));

    // Large blocks are hashed while they are written, and their headers patched afterwards.
    let unhashed =
        || routes.iter().enumerate().filter_map(|(index, route)| Some((index, route.to_hash()?)));
    let large_total: u64 =
        unhashed().map(|(_, stored)| stored.len()).filter(|&len| len >= WORTH_A_PATCH).sum();
    let threads = parallel::threads();
    let overlaps = can_patch && threads > 1 && large_total >= WORTH_A_THREAD as u64;
    let is_late = |(_, stored): &(usize, &Source)| overlaps && stored.len() >= WORTH_A_PATCH;
    let (late, late_bytes): (Vec<_>, Vec<_>) = unhashed().filter(is_late).unzip();
    let (early, early_bytes): (Vec<_>, Vec<_>) = unhashed().filter(|block| !is_late(block)).unzip();
    for (index, digest) in early.into_iter().zip(digests(&early_bytes, threads)?) {
        routes[index].seal(digest);
    }
    let offsets = Vec::with_capacity(blocks.len());
    let unsealed = reads_back.then(Vec::new);
    let mut run = Run { sink, checksums, offsets, open: None, unsealed };
    let mut write = || write_routes(&mut run, blocks, &routes);
    let (late_digests, outcome) = match late.is_empty() {
        true => (Ok(Vec::new()), write()),
        false => parallel::beside(|| digests(&late_bytes, threads - 1), write),
    };
    outcome?;
    let Run { sink, offsets, unsealed, .. } = run;
    if let Some(unsealed) = unsealed {
        let unchecked = recoded.map(|block| &**block).filter(|block| !block.is_trusted());
        read_back::seal(sink, &unsealed, &unchecked.collect::<Vec<_>>())?;
    }
    for (index, digest) in late.into_iter().zip(late_digests?) {
        if let Some(header) = routes[index].seal(digest) {
            sink.patch(offsets[index], &header.to_bytes())?;
        }
    }
    Ok(offsets)
}

fn write_routes(run: &mut Run, blocks: &[Outgoing], routes: &[Route]) -> Result<()> {
    let lent = routes.iter().filter_map(|route| match route {
        Route::Compress(_, data) => Some(*data),
        _ => None,
    });
    let lent: Vec<_> = lent.collect();
    Source::guard_all(&lent, || write_lent(run, blocks, routes))?
}

fn write_lent(run: &mut Run, blocks: &[Outgoing], routes: &[Route]) -> Result<()> {
    // Transcoding uses the threads itself. Between such blocks, they compress ahead of the sink.
    let is_alone = |route: &Route| matches!(route, Route::Transcode);
    for group in routes.chunk_by(|a, b| !is_alone(a) && !is_alone(b)) {
        let first = run.offsets.len();
        let to_compress = || {
            (first..).zip(group).filter_map(|(index, route)| Some((index, route.to_compress()?)))
        };
        let mut pieces = to_compress().flat_map(|(index, (codec, data))| {
            codec.cut(data, 0, true).map(move |piece| (index, piece))
        });
        let encode = |(index, piece)| Ok((index, Piece::encode(piece)?));
        let mut take = |(index, encoded): (usize, Encoded)| {
            run.write_until(index, blocks, routes)?;
            run.push(&blocks[index], &encoded)
        };
        if to_compress().map(|(_, (_, data))| data.len()).sum::<usize>() < WORTH_COMPRESSING_APART {
            pieces.try_for_each(|piece| take(encode(piece)?))?;
        } else {
            parallel::in_order(pieces, encode, take)?;
        }
        run.write_until(first + group.len(), blocks, routes)?;
    }
    Ok(())
}

/// As [`Block::visit`]. Plain bytes that must be asked for are, while the last ones are visited.
fn visit_ahead(block: &Block, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let stored = block.stored()?;
    if block.header().is_compressed() || stored.can_lend() {
        return block.visit(visit);
    }
    let (step, mut ready, next) = (stored.piece_size(), Vec::new(), Mutex::new(Vec::new()));
    let next = || next.lock().unwrap_or_else(PoisonError::into_inner);
    for start in (0..stored.len()).step_by(step as usize) {
        let read = || {
            let mut next = next();
            next.resize(step.min(stored.len() - start) as usize, 0);
            stored.read_into(start, &mut next)
        };
        let (read, visited) =
            if start == 0 { (read(), Ok(())) } else { parallel::beside(read, || visit(&ready)) };
        visited.and(read)?;
        std::mem::swap(&mut ready, &mut next());
    }
    visit(&ready)
}

/// How far a write has come.
struct Run<'a> {
    sink: &'a mut dyn Sink,
    checksums: bool,
    /// Of the blocks that were begun.
    offsets: Vec<u64>,
    /// The block whose compressed pieces are arriving.
    open: Option<BlockWriter>,
    /// The offset and header of each encoded block, if those get their checksums afterwards.
    unsealed: Option<Vec<(u64, Header)>>,
}

impl Run<'_> {
    /// Writes the blocks before number `end` that were not begun. None of them comes in pieces.
    fn write_until(&mut self, end: usize, blocks: &[Outgoing], routes: &[Route]) -> Result<()> {
        for index in self.offsets.len()..end {
            match routes[index] {
                Route::Copy { header, stored, .. } => {
                    self.offsets.push(self.sink.position());
                    self.sink.write(&header.to_bytes())?;
                    self.copy(stored)?;
                    pad(self.sink, &header)?;
                }
                _ => {
                    let outgoing = &blocks[index];
                    let mut writer = self.begin(outgoing)?;
                    visit_ahead(&outgoing.block, |bytes| {
                        self.sink.advance(bytes.len());
                        writer.write(self.sink, bytes)
                    })?;
                    self.end(outgoing, writer)?;
                }
            }
        }
        Ok(())
    }

    fn copy(&mut self, stored: &Source) -> Result<()> {
        let mut done = 0;
        let file = (stored.len() >= WORTH_THE_KERNEL).then(|| stored.local_file(0)).flatten();
        if let Some((file, start)) = file {
            while done < stored.len() {
                interrupt::check()?;
                let wanted = KERNEL_PIECE.min(stored.len() - done) as usize;
                let copied @ 1.. = self.sink.copy_from(&file, start + done, wanted)? else { break };
                self.sink.advance(copied);
                done += copied as u64;
            }
            stored.check()?;
        }
        stored.slice(done..stored.len()).visit(|piece| {
            self.sink.advance(piece.len());
            self.sink.write(piece)
        })
    }

    fn push(&mut self, outgoing: &Outgoing, encoded: &Encoded) -> Result<()> {
        let mut writer = self.open.take().map_or_else(|| self.begin(outgoing), Ok)?;
        writer.push(self.sink, encoded)?;
        self.sink.advance(encoded.piece.bytes().len());
        if encoded.piece.is_last {
            self.end(outgoing, writer)?;
        } else {
            self.open = Some(writer);
        }
        Ok(())
    }

    fn begin(&mut self, outgoing: &Outgoing) -> Result<BlockWriter> {
        self.offsets.push(self.sink.position());
        BlockWriter::new(
            outgoing.recode.flatten(),
            Some(outgoing.block.data_size()),
            self.checksums && !outgoing.block.is_doubted && self.unsealed.is_none(),
        )
    }

    fn end(&mut self, outgoing: &Outgoing, writer: BlockWriter) -> Result<()> {
        let header = writer.finish_padded(self.sink, |used| outgoing.allocate(used))?;
        if let Some(unsealed) = self.unsealed.as_mut().filter(|_| !outgoing.block.is_doubted) {
            unsealed.extend(self.offsets.last().map(|&offset| (offset, header)));
        }
        Ok(())
    }
}
