//! `asdf rewrite`.

use std::path::PathBuf;
use std::process::ExitCode;

use asdf::file::{Arrays, Repack};
use asdf::{Codec, ErrorKind, Result};

use super::progress;
use super::streams::{self, about, advise, refusal};
use super::target::{Format, Overwrite};

/// Write a file again, storing its arrays another way
///
/// Padding is dropped and external blocks are brought in. The tree keeps its tags, anchors and
/// other keys. OUTPUT is replaced all or nothing, and may be INPUT.
#[derive(clap::Args)]
pub struct Args {
    /// The ASDF file; - for standard input
    input: PathBuf,
    /// The file to write; - for standard output
    output: PathBuf,
    /// Compress every block this way [default: each as it is]
    #[arg(short, long, value_name = "CODEC")]
    compress: Option<Compression>,
    /// Move arrays into the tree: all, or those of at most N elements
    #[arg(long, value_name = "N", require_equals = true)]
    inline: Option<Option<u64>>,
    /// Move inline arrays into blocks
    #[arg(long, conflicts_with = "inline")]
    blocks: bool,
    /// Put each block into a file beside OUTPUT: those of a.asdf are a0000.asdf, a0001.asdf and so
    /// on, passing over names that are taken
    #[arg(long)]
    explode: bool,
    /// Leave external blocks in their files, if OUTPUT is in the same folder
    #[arg(long)]
    keep_external: bool,
    /// Decode blocks even if their checksums are wrong
    #[arg(long)]
    ignore_checksums: bool,
    #[command(flatten)]
    overwrite: Overwrite,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Compression {
    None,
    Zlib,
    #[value(alias = "bzip2")]
    Bzp2,
    Lz4,
    Zstd,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let options = Repack {
            compression: self.compress.map(|choice| match choice {
                Compression::None => None,
                Compression::Zlib => Some(Codec::Zlib),
                Compression::Bzp2 => Some(Codec::Bzip2),
                Compression::Lz4 => Some(Codec::Lz4),
                Compression::Zstd => Some(Codec::Zstd),
            }),
            arrays: match self.inline {
                Some(most) => Arrays::Inline(most.unwrap_or(u64::MAX)),
                None if self.blocks => Arrays::Blocks,
                None => Arrays::Unmoved,
            },
            keep_external: self.keep_external,
            ignore_checksums: self.ignore_checksums,
        };
        let checksums = "--ignore-checksums takes the data as it is";
        let checksums = advise(!streams::verifies_reads(), &[ErrorKind::Checksum], checksums);
        self.rewrite(&options).map_err(checksums).map(|()| ExitCode::SUCCESS)
    }

    fn rewrite(&self, options: &Repack) -> Result<()> {
        if self.explode && streams::is_standard(&self.output) {
            return Err(refusal("--explode needs an OUTPUT that is in a folder"));
        }
        let mut file = streams::open(&self.input)?;
        let target = self.overwrite.allow(&self.output, Format::Asdf)?;
        let tree = file.tree().map_err(about(&self.input))?;
        for node in tree.descendants(tree.root()) {
            streams::expect_apart_from_block(&file, node, &self.output)?;
        }
        let fewer = "--inline=N moves only the arrays of at most N elements";
        let keep = "--keep-external leaves it outside";
        progress::during("checking", |progress| file.repack(options, progress))
            .map_err(advise(self.inline.is_some(), &[ErrorKind::OverLimit], fewer))
            .map_err(advise(!self.keep_external, &[ErrorKind::System(libc::ENOENT)], keep))
            .map_err(about(&self.input))?;
        if self.explode {
            progress::during("writing", |progress| file.save_exploded(target.path(), progress))
        } else {
            streams::save(&mut file, target)
        }
    }
}
