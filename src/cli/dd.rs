//! `asdf dd`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use asdf::block::Block;
use asdf::storage::Sink;
use asdf::{ErrorKind, File, Progress, Result};

use super::progress;
use super::streams::{self, about, advise, refusal};
use super::target::{Format, Overwrite};

/// Large enough to make system calls cheap, and small enough for their pages to stay in cache.
const CHUNK: usize = 1 << 20;

/// Copy the bytes of a block to a file
///
/// The bytes are the whole block's, in the byte order and layout that the file has them in. For
/// the values of an array, use `get`.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub struct Args {
    /// The ASDF file; - for standard input
    input: PathBuf,
    /// The file to write; - for standard output
    output: PathBuf,
    /// Take block N, counting from 0
    #[arg(short, long, value_name = "N", group = "which")]
    block: Option<usize>,
    /// Take the block of the array at PATH
    #[arg(short, long, value_name = "PATH", group = "which")]
    ndarray: Option<String>,
    /// Do not decompress
    #[arg(short, long)]
    raw: bool,
    /// Write N bytes at a time
    #[arg(short, long, value_name = "N")]
    chunk_size: Option<usize>,
    /// Has no effect: a block is always decompressed as it is written
    #[arg(long)]
    no_lazy_decompression: bool,
    #[command(flatten)]
    overwrite: Overwrite,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let file = streams::open(&self.input)?;
        streams::expect_apart(&self.input, &self.output)?;
        let block = self.choose(&file).map_err(about(&self.input))?;
        let target = self.overwrite.allow(&self.output, Format::Unknown)?;
        let undecodable = [ErrorKind::UnknownCompression, ErrorKind::Compression];
        streams::write_binary(target, |sink| {
            if streams::is_standard(&self.output) {
                progress::while_printing("copying", |progress| self.copy(&block, sink, progress))
            } else {
                progress::during("copying", |progress| self.copy(&block, sink, progress))
            }
        })
        .map_err(advise(
            !self.raw,
            &undecodable,
            "--raw copies the block as it is stored",
        ))?;
        Ok(ExitCode::SUCCESS)
    }

    fn choose(&self, file: &File) -> Result<Arc<Block>> {
        let Some(path) = &self.ndarray else {
            let (number, count) = (self.block.unwrap_or(0), file.blocks()?.len());
            if number >= count {
                file.check_whole()?;
                let cause =
                    format!("block index {number} not found (file contains {count} blocks)");
                return Err(refusal(cause));
            }
            return Ok(file.block(number)?.block.clone());
        };
        let array = file.array(path)?;
        streams::expect_apart_from_block(file, file.node(path)?, &self.output)?;
        array.block
    }

    fn copy(&self, block: &Block, sink: &mut dyn Sink, progress: Progress) -> Result<()> {
        let size = self.chunk_size.filter(|&size| size > 0).unwrap_or(CHUNK);
        let stored = block.stored().map_err(about(&self.input))?;
        let is_stored = self.raw || !block.header().is_compressed();
        let total = if is_stored { stored.len() } else { block.data_size() };
        // What has gone into a pipe cannot be taken back when the stream's own check fails.
        if !is_stored && block.chunk_size().is_none() && !sink.can_patch() {
            block.visit(|_| Ok(())).map_err(about(&self.input))?;
        }
        let mut culprit = &self.input;
        let write = |bytes: &[u8]| {
            bytes.chunks(size).try_for_each(|chunk| {
                progress(sink.position(), total);
                sink.write(chunk).inspect_err(|_| culprit = &self.output)
            })
        };
        if self.raw { stored.visit(write) } else { block.visit(write) }.map_err(about(culprit))
    }
}
