//! The compressors of binary blocks, behind one interface.
//!
//! Stored bytes are either independent chunks (`lz4`, `blsc`) or one stream. Encoding cuts the
//! input into pieces that threads compress on their own, and joins those into what a plain
//! decoder expects.

mod blosc;
mod bzip2;
mod chunks;
mod decode;
mod encode;
mod huffman;
mod lz4;
mod zlib;
mod zstd;

use std::fmt;

pub(crate) use decode::Decoder;
pub(crate) use encode::{Encoded, HISTORY, Joiner, Piece};
pub(crate) use zlib::Restart;

use crate::{Error, ErrorKind, Result};

/// A compressor that a block can name.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Codec {
    /// `zlib`; gzip streams are read too.
    Zlib,
    /// `bzp2`.
    Bzip2,
    /// `lz4`: raw LZ4 blocks, each behind its two lengths.
    Lz4,
    /// `lz4f`: the LZ4 frame format. Read only.
    Lz4Frame,
    /// `zstd`.
    Zstd,
    /// `blsc`: one Blosc chunk, or several behind their lengths. Read only.
    Blosc,
}

impl Codec {
    /// Every compressor.
    pub const ALL: [Self; 6] =
        [Self::Zlib, Self::Bzip2, Self::Lz4, Self::Lz4Frame, Self::Zstd, Self::Blosc];

    /// The compressor of this name, or `None` for an empty name. Trailing NULs are ignored.
    pub fn from_name(name: &[u8]) -> Result<Option<Self>> {
        let name = &name[..name.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        match Self::ALL.into_iter().find(|codec| codec.name().as_bytes() == name) {
            None if !name.is_empty() => Err(ErrorKind::UnknownCompression
                .because(format_args!("unknown compression type: {}", name.escape_ascii()))),
            found => Ok(found),
        }
    }

    /// The name in a block header, without padding.
    pub fn name(self) -> &'static str {
        match self {
            Self::Zlib => "zlib",
            Self::Bzip2 => "bzp2",
            Self::Lz4 => "lz4",
            Self::Lz4Frame => "lz4f",
            Self::Zstd => "zstd",
            Self::Blosc => "blsc",
        }
    }

    /// The `compression` field of a block header.
    pub fn field(codec: Option<Self>) -> [u8; 4] {
        let name = codec.map_or("", Self::name).as_bytes();
        std::array::from_fn(|index| name.get(index).copied().unwrap_or(0))
    }

    /// Passes a choice of compressor, unless that one can only be read.
    pub fn for_writing(codec: Option<Self>) -> Result<Option<Self>> {
        codec.map_or(Ok(()), Self::expect_encoder).map(|()| codec)
    }

    /// Whether blocks can be written with it.
    pub fn can_encode(self) -> bool {
        !matches!(self, Self::Lz4Frame | Self::Blosc)
    }

    /// The most bytes that one stored byte can stand for.
    fn greatest_ratio(self) -> u64 {
        match self {
            Self::Zlib => 1032,
            // A block takes over 20 bytes and holds under 46 MB.
            Self::Bzip2 => 2_300_000,
            Self::Lz4 | Self::Lz4Frame => 255,
            // Four bytes make a run of 128 KiB. Blosc can hold zstd.
            Self::Zstd | Self::Blosc => 32 << 10,
        }
    }

    #[cold]
    fn damaged(self, cause: impl fmt::Display) -> Error {
        ErrorKind::Compression.because(format_args!("damaged {} data: {cause}", self.name()))
    }
}
