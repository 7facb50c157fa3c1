//! The header of a block.

use bytes::{Buf, BufMut};

use crate::{ErrorKind, Result};

/// The bytes that start every block.
pub const MAGIC: &[u8] = b"\xd3BLK";

/// The magic and `header_size`, which that size does not count.
const LEAD: usize = 6;
const FIELDS: u16 = 48;

/// The fields that follow a block's magic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The bytes of the header after this field.
    pub header_size: u16,
    /// A set of bits; see [`Header::STREAMED`].
    pub flags: u32,
    /// The name of the compressor, padded with NULs.
    pub compression: [u8; 4],
    /// The stored bytes and their padding.
    pub allocated_size: u64,
    /// The stored bytes.
    pub used_size: u64,
    /// The decoded bytes.
    pub data_size: u64,
    /// An MD5 digest, or all zeros for none.
    pub checksum: [u8; 16],
}

impl Header {
    /// The flag of a block that runs to the end of the file, whatever its sizes say.
    pub const STREAMED: u32 = 1;

    /// The length of the headers that are written, with their magic.
    pub const WRITTEN_LEN: usize = LEAD + FIELDS as usize;

    /// The header of a block without padding or checksum.
    pub(crate) fn new(compression: [u8; 4], used_size: u64, data_size: u64) -> Self {
        let (header_size, allocated_size) = (FIELDS, used_size);
        Self {
            header_size,
            flags: 0,
            compression,
            allocated_size,
            used_size,
            data_size,
            checksum: [0; 16],
        }
    }

    /// Reads the header at the start of `bytes`, without looking at its magic. The file has
    /// `available` bytes from there on.
    pub(super) fn parse(bytes: &[u8], available: u64) -> Result<Self> {
        let cut_off = || ErrorKind::Truncated.because("the file ends inside the block header");
        let mut fields = bytes.get(MAGIC.len()..Self::WRITTEN_LEN).ok_or_else(cut_off)?;
        let header = Self {
            header_size: fields.get_u16(),
            flags: fields.get_u32(),
            compression: fields.get_u32().to_be_bytes(),
            allocated_size: fields.get_u64(),
            used_size: fields.get_u64(),
            data_size: fields.get_u64(),
            checksum: fields.get_u128().to_be_bytes(),
        };
        let Self { header_size, allocated_size, used_size, .. } = header;
        if header_size < FIELDS {
            let cause = format_args!("the header size is {header_size}, less than {FIELDS}");
            return Err(ErrorKind::BlockHeader.because(cause));
        }
        if !header.is_streamed() && used_size > allocated_size {
            let cause = format_args!("{used_size} bytes are used of {allocated_size} allocated");
            return Err(ErrorKind::BlockHeader.because(cause));
        }
        if header.len() as u64 > available { Err(cut_off()) } else { Ok(header) }
    }

    /// The magic and the fields, in a header of the usual size.
    pub(crate) fn to_bytes(self) -> [u8; Self::WRITTEN_LEN] {
        let mut bytes = [0; Self::WRITTEN_LEN];
        let mut out = &mut bytes[..];
        out.put_slice(MAGIC);
        out.put_u16(FIELDS);
        out.put_u32(self.flags);
        out.put_slice(&self.compression);
        out.put_u64(self.allocated_size);
        out.put_u64(self.used_size);
        out.put_u64(self.data_size);
        out.put_slice(&self.checksum);
        bytes
    }

    /// The distance from the magic to the stored bytes.
    pub(crate) fn len(&self) -> usize {
        LEAD + usize::from(self.header_size)
    }

    /// Whether the block runs to the end of the file.
    pub fn is_streamed(&self) -> bool {
        self.flags & Self::STREAMED != 0
    }

    /// Whether the header names a compressor.
    pub fn is_compressed(&self) -> bool {
        self.compression != [0; 4]
    }

    /// The name of the compressor as it can be shown; empty for none.
    pub fn compression_name(&self) -> impl std::fmt::Display {
        self.compression.split(|&byte| byte == 0).next().unwrap_or_default().escape_ascii()
    }

    /// Whether the header holds a checksum. Some writers spell its absence in ASCII zeros.
    pub fn has_checksum(&self) -> bool {
        self.checksum != [0; 16] && self.checksum != [b'0'; 16]
    }
}
