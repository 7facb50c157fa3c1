//! `ZCMPTYPE` and its parameters: from the bytes of one tile to its numbers.

use std::io::Read;

use super::{Keywords, rice};
use crate::fits::value::printable;
use crate::room::zeroed;
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Algorithm {
    Rice { block: usize, bytes: u32 },
    Gzip { is_shuffled: bool },
    Hcompress { is_smoothed: bool },
    Plio,
    None,
}

/// The numbers of a tile.
pub(super) enum Samples {
    Integers(Vec<i32>),
    /// Big-endian numbers of 1, 2, 4 or 8 bytes. The header says whether they are floats.
    Words(Vec<u8>),
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    ErrorKind::Compression.because(cause)
}

impl Algorithm {
    pub fn of(keywords: &Keywords<'_>) -> Result<Self> {
        let name = keywords.text("ZCMPTYPE")?.ok_or_else(|| keywords.unusable("ZCMPTYPE", ""))?;
        Ok(match name {
            "RICE_1" | "RICE_ONE" => {
                let block = keywords.parameter("BLOCKSIZE")?.unwrap_or(32);
                match (block, keywords.parameter("BYTEPIX")?.unwrap_or(4)) {
                    (1..=0xffff, bytes @ (1 | 2 | 4)) => {
                        Self::Rice { block: block as usize, bytes: bytes as u32 }
                    }
                    (_, bytes) => {
                        return Err(ErrorKind::UnknownCompression.because(format_args!(
                            "Rice with BLOCKSIZE {block} and BYTEPIX {bytes} is not supported"
                        )));
                    }
                }
            }
            "GZIP_1" => Self::Gzip { is_shuffled: false },
            "GZIP_2" => Self::Gzip { is_shuffled: true },
            "HCOMPRESS_1" => {
                Self::Hcompress { is_smoothed: keywords.parameter("SMOOTH")?.unwrap_or(0) != 0 }
            }
            "PLIO_1" => Self::Plio,
            "NOCOMPRESS" => Self::None,
            _ => {
                let cause = format_args!("ZCMPTYPE '{}' is not supported", printable(name));
                return Err(ErrorKind::UnknownCompression.because(cause));
            }
        })
    }

    /// The `count` numbers in `bytes`.
    pub fn decode(self, bytes: &[u8], count: usize) -> Result<Samples> {
        // PLIO and HCOMPRESS hold a flat tile of any size in a few bytes.
        let most = match self {
            Self::Rice { block, .. } => bytes.len().saturating_mul(3 * block),
            Self::Gzip { .. } => bytes.len().saturating_mul(1032),
            Self::None => bytes.len(),
            Self::Hcompress { .. } | Self::Plio => count,
        };
        if count > most {
            return Err(damaged(format_args!("{} bytes cannot hold {count} pixels", bytes.len())));
        }
        match self {
            Self::Rice { block, bytes: size } => {
                let decode = match size {
                    1 => rice::decode::<1>,
                    2 => rice::decode::<2>,
                    _ => rice::decode::<4>,
                };
                let mut pixels = zeroed(count)?;
                decode(bytes, block, &mut pixels).ok_or_else(|| damaged("damaged Rice codes"))?;
                Ok(Samples::Integers(pixels))
            }
            Self::Gzip { is_shuffled } => {
                let words = expect_words(gunzip(bytes, count)?, count)?;
                Ok(Samples::Words(if is_shuffled { unshuffle(&words, count)? } else { words }))
            }
            Self::Hcompress { is_smoothed } => {
                hcompress(bytes, count, is_smoothed).map(Samples::Integers)
            }
            Self::Plio => plio(bytes, count).map(Samples::Integers),
            Self::None => expect_words(bytes.into(), count).map(Samples::Words),
        }
    }
}

/// Writers differ in the width that they store, so only the size tells.
fn expect_words(bytes: Vec<u8>, count: usize) -> Result<Vec<u8>> {
    if [1, 2, 4, 8].iter().any(|size| size * count == bytes.len()) {
        return Ok(bytes);
    }
    Err(damaged(format_args!("its bytes are not those of {count} pixels")))
}

fn gunzip(bytes: &[u8], count: usize) -> Result<Vec<u8>> {
    // The trailer's size only spares the buffer from growing.
    let stated = bytes.last_chunk().map_or(0, |size| u32::from_le_bytes(*size) as usize);
    let mut words = zeroed(stated.min(8 * count))?;
    let mut stream = flate2::bufread::GzDecoder::new(bytes);
    let rest = (8 * count + 1 - words.len()) as u64;
    (stream.read_exact(&mut words))
        .and_then(|()| stream.take(rest).read_to_end(&mut words))
        .map_err(|error| damaged(format_args!("damaged gzip stream: {error}")))?;
    Ok(words)
}

/// Joins the first bytes of all numbers, which come first, to their second bytes, and so on.
fn unshuffle(planes: &[u8], count: usize) -> Result<Vec<u8>> {
    fn join<const SIZE: usize>(planes: &[u8], words: &mut [u8]) {
        let words = words.as_chunks_mut::<SIZE>().0;
        let count = words.len();
        let planes: [_; SIZE] = std::array::from_fn(|byte| &planes[byte * count..][..count]);
        for (index, word) in words.iter_mut().enumerate() {
            *word = std::array::from_fn(|byte| planes[byte][index]);
        }
    }
    let mut words = zeroed(planes.len())?;
    match planes.len() / count {
        1 => join::<1>(planes, &mut words),
        2 => join::<2>(planes, &mut words),
        4 => join::<4>(planes, &mut words),
        _ => join::<8>(planes, &mut words),
    }
    Ok(words)
}

fn hcompress(bytes: &[u8], count: usize, is_smoothed: bool) -> Result<Vec<i32>> {
    // The stream states its own two lengths, after a signature of two bytes.
    let length = |at: usize| Some(u64::from(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?)));
    if length(2).zip(length(6)).is_none_or(|(rows, columns)| rows * columns != count as u64) {
        return Err(damaged(format_args!("the HCOMPRESS stream does not have {count} pixels")));
    }
    // Sums over a large tile pass 32 bits even if the pixels have 16.
    let mut sums = zeroed::<i64>(count)?;
    (hcompress::read::HCDecoder::new().read64(bytes, is_smoothed.into(), &mut sums))
        .map_err(|error| damaged(format_args!("damaged HCOMPRESS stream: {error:?}")))?;
    // The decoder leaves 32-bit pixels at the front.
    let mut pixels = zeroed(count)?;
    pixels.copy_from_slice(&bytemuck::cast_slice(&sums)[..count]);
    Ok(pixels)
}

fn plio(bytes: &[u8], count: usize) -> Result<Vec<i32>> {
    let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| i16::from_be_bytes(word)).collect();
    // The decoder writes one pixel too many if the list is longer than the tile.
    let mut pixels = zeroed(count + 1)?;
    if pliocomp::pl_l2pi(&words, 1, &mut pixels, count) != Some(count) {
        return Err(damaged("damaged PLIO list"));
    }
    pixels.truncate(count);
    Ok(pixels)
}
