//! What stands behind an array's `_reserved` word.
//!
//! The word is null, or points to a [`Private`] that the struct owns, or is a ticket. A ticket
//! owns nothing, so a struct on the stack needs no clean-up once a file has its buffer.

use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

use strum::VariantArray;

use crate::capi::block::asdf_block_t;
use crate::capi::buffer::Buffer;
use crate::capi::types::{asdf_array_storage_t, asdf_file_t, asdf_ndarray_t};
use crate::codec::Codec;
use crate::ndarray::{Array, Form, Mask, Number};
use crate::{ErrorKind, Result};

/// How the caller wants the next set to store the array.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Choices {
    /// 0 for no choice, or a position in [`COMPRESSORS`] from 1, or [`UNKNOWN_COMPRESSOR`].
    compressor: u8,
    storage: u8,
}

const COMPRESSORS: [Option<Codec>; 5] =
    [None, Some(Codec::Zlib), Some(Codec::Bzip2), Some(Codec::Lz4), Some(Codec::Zstd)];
const UNKNOWN_COMPRESSOR: u8 = u8::MAX;

impl Choices {
    pub fn set_compressor(&mut self, codec: Result<Option<Codec>>) {
        let position = COMPRESSORS.iter().position(|known| codec.as_ref() == Ok(known));
        self.compressor = position.map_or(UNKNOWN_COMPRESSOR, |position| position as u8 + 1);
    }

    /// The compressor or its absence, if the caller has chosen.
    pub fn compressor(self) -> Result<Option<Option<Codec>>> {
        let cause =
            "unknown compression type: asdf_ndarray_compression_set takes zlib, bzp2, lz4 or zstd";
        match self.compressor {
            UNKNOWN_COMPRESSOR => Err(ErrorKind::UnknownCompression.because(cause)),
            number => Ok(number.checked_sub(1).map(|position| COMPRESSORS[usize::from(position)])),
        }
    }

    pub fn set_storage(&mut self, storage: asdf_array_storage_t) {
        self.storage = storage as u8;
    }

    pub fn storage(self) -> asdf_array_storage_t {
        asdf_array_storage_t::VARIANTS[usize::from(self.storage)]
    }
}

/// An array's bytes, and where they came from.
pub struct Private {
    /// The block and the mask. Its form is as it was read; the struct's own fields overrule it.
    pub array: Array,
    /// The buffer under the block, if the caller may fill it.
    pub buffer: Option<Arc<Buffer>>,
    pub origin: Option<Origin>,
    pub choices: Choices,
    /// The handle that `asdf_ndarray_block` lends.
    pub block_handle: OnceLock<Option<Box<asdf_block_t>>>,
}

/// The file that an array was read from.
#[derive(Clone)]
pub struct Origin {
    pub file: Arc<asdf_file_t>,
    pub block_number: Option<usize>,
}

impl Private {
    pub fn new(array: Array, origin: Option<Origin>) -> Self {
        Self {
            array,
            buffer: None,
            origin,
            choices: Choices::default(),
            block_handle: OnceLock::new(),
        }
    }

    pub fn over(buffer: Arc<Buffer>, choices: Choices) -> Self {
        let array = Array::new(Form::packed(Number::Uint8, [0]), buffer.bytes());
        Self { buffer: Some(buffer), choices, ..Self::new(array, None) }
    }

    /// The same mask, choices and compressor, over other bytes.
    pub fn with_buffer(&self, buffer: Arc<Buffer>) -> Result<Self> {
        let mut new = Self::over(buffer, self.choices);
        if self.array.mask.is_some() {
            new.array.form = self.array.form.clone();
            new.array.mask = self.array.mask.as_ref().map(Mask::owned).transpose()?;
        }
        let own = self.array.block.as_ref().ok().and_then(|block| block.codec().ok()?);
        if let (Ok(None), Some(codec)) = (self.choices.compressor(), own) {
            let codec = if codec.can_encode() { codec } else { Codec::Zlib };
            new.choices.set_compressor(Ok(Some(codec)));
        }
        Ok(new)
    }

    pub fn file(&self) -> Option<&asdf_file_t> {
        self.origin.as_ref().map(|origin| &*origin.file)
    }
}

/// The word, decoded.
pub enum Reserved<'a> {
    Owner(&'a Private),
    /// The number is 0 if the struct has never had a buffer.
    Ticket(usize, Choices),
}

/// From the lowest byte up, a ticket has this bit and the storage, the compressor, the number.
const TICKET_BIT: usize = 1;

/// The unsafe methods all need `_reserved` to be zero or as this library left it.
impl asdf_ndarray_t {
    #[inline]
    pub(crate) unsafe fn reserved(&self) -> Reserved<'_> {
        let word = self._reserved.addr();
        if word == 0 || word & TICKET_BIT != 0 {
            return Reserved::Ticket(
                word >> 16,
                Choices { compressor: (word >> 8) as u8, storage: word as u8 >> 1 },
            );
        }
        // SAFETY: any other word is from `Private::into_word`, and the struct still owns it.
        Reserved::Owner(unsafe { &*self._reserved.cast() })
    }

    pub(crate) unsafe fn choices(&self) -> Choices {
        // SAFETY: the caller's promise is the one needed.
        match unsafe { self.reserved() } {
            Reserved::Owner(private) => private.choices,
            Reserved::Ticket(_, choices) => choices,
        }
    }

    pub(super) unsafe fn choose(&mut self, change: impl FnOnce(&mut Choices)) {
        // SAFETY: the caller vouches for the word, and has the struct to itself.
        unsafe {
            match self.reserved() {
                Reserved::Owner(_) => change(&mut (*self._reserved.cast::<Private>()).choices),
                Reserved::Ticket(number, mut choices) => {
                    change(&mut choices);
                    self._reserved = ticket(number, choices);
                }
            }
        }
    }

    /// Puts `word` in place of the present one, and drops what that owned.
    pub(crate) unsafe fn replace_reserved(&mut self, word: *mut c_void) {
        // SAFETY: the caller vouches for the word, so an owner is a `Box` that no one else has.
        unsafe {
            let is_owner = matches!(self.reserved(), Reserved::Owner(_));
            let old = std::mem::replace(&mut self._reserved, word);
            drop(is_owner.then(|| Box::from_raw(old.cast::<Private>())));
        }
    }

    /// Runs `work` on the array's bytes, or on `None` if it has none.
    #[inline(always)]
    pub(crate) unsafe fn with_private<T>(&self, work: impl FnOnce(Option<&Private>) -> T) -> T {
        let found;
        // SAFETY: the caller's promise is the one needed.
        work(match unsafe { self.reserved() } {
            Reserved::Owner(private) => Some(private),
            Reserved::Ticket(number, choices) => {
                found = redeem(number, choices);
                found.as_deref()
            }
        })
    }
}

#[cold]
fn redeem(number: usize, choices: Choices) -> Option<Box<Private>> {
    Buffer::find(number).map(|buffer| Private::over(buffer, choices).into())
}

pub fn ticket(number: usize, choices: Choices) -> *mut c_void {
    let choices = usize::from(choices.compressor) << 8 | usize::from(choices.storage) << 1;
    std::ptr::without_provenance_mut(number << 16 | choices | TICKET_BIT)
}

impl Private {
    pub fn into_word(self) -> *mut c_void {
        Box::into_raw(Box::new(self)).cast()
    }
}
