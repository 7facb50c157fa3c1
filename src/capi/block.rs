//! `asdf/block.h`: binary blocks, in a file or on their way into one.

use std::ffi::{c_char, c_int, c_uchar, c_void};
use std::mem::MaybeUninit;
use std::ptr::{NonNull, null, null_mut};
use std::sync::Arc;

use crate::block::{Block, Outgoing};
use crate::capi::buffer::Buffer;
use crate::capi::diagnostics::{recorded, required};
use crate::capi::ffi::guard;
use crate::capi::heap;
use crate::capi::pointers::{Out, Owned, Ref, Text, null_argument, put};
use crate::capi::types::asdf_error_code_t::ASDF_ERR_STREAM_READ_ONLY;
use crate::capi::types::asdf_file_t;
use crate::codec::Codec;
use crate::log::Level;
use crate::storage::{Bytes, Source};
use crate::{ErrorKind, Result};

/// A handle to a block: a view of one in a file, or a detached one that is still to be appended.
pub struct asdf_block_t {
    /// The block as the handle last saw it. This keeps the bytes that it has lent valid.
    outgoing: Outgoing,
    /// The buffer under the block, if the caller may fill it.
    buffer: Option<Arc<Buffer>>,
    home: Option<Home>,
    /// The compressor's name, terminated.
    name: [u8; 5],
}

struct Home {
    file: Arc<asdf_file_t>,
    number: usize,
}

/// Gives C the bytes from `offset` on: NULL and 0 for an empty block, or past the end of one.
pub(crate) fn lend_bytes(bytes: Option<&[u8]>, offset: usize, size: Out<usize>) -> *const c_void {
    let bytes = bytes.filter(|bytes| !bytes.is_empty()).and_then(|bytes| bytes.get(offset..));
    put(size, bytes.map_or(0, <[u8]>::len));
    bytes.map_or(null(), |bytes| bytes.as_ptr().cast())
}

impl asdf_block_t {
    fn new(outgoing: Outgoing, home: Option<Home>) -> Box<Self> {
        let mut handle = Box::new(Self { outgoing, buffer: None, home, name: [0; 5] });
        handle.rename();
        handle
    }

    pub(crate) fn view(file: &asdf_file_t, number: usize) -> Owned<Self> {
        let open = file.file().ok()?;
        let home = Home { file: file.share(), number };
        Some(Self::new(open.block(number).ok()?.clone(), Some(home)))
    }

    fn rename(&mut self) {
        let stored = &self.outgoing.block.header().compression;
        let name = self
            .outgoing
            .recode
            .map_or(&stored[..], |codec| codec.map_or("", Codec::name).as_bytes());
        self.name = [0; 5];
        self.name[..name.len()].copy_from_slice(name);
    }

    fn report<T>(&self, result: Result<T>) -> Option<T> {
        recorded(self.home.as_ref().map(|home| &*home.file), result)
    }

    fn read<'a, T>(&'a self, read: impl FnOnce(&'a Block) -> Result<T>) -> Option<T> {
        self.report(read(&self.outgoing.block))
    }

    /// Changes how the block is written, here and in its file.
    fn arrange(&mut self, change: impl Fn(&mut Outgoing)) -> Option<()> {
        if let Some(home) = &self.home {
            // SAFETY: a setter has the file to itself.
            self.report(unsafe {
                home.file.edit(|file| file.block_mut(home.number).map(&change))
            })?;
        }
        change(&mut self.outgoing);
        self.rename();
        Some(())
    }

    /// Gives the block other bytes, here and in its file.
    fn refill(&mut self, block: Block, buffer: Option<Arc<Buffer>>) -> Option<()> {
        let is_plain = !block.header().is_compressed();
        // New plain bytes are compressed as the old ones were to be.
        let wanted = self.outgoing.recode.or(self.outgoing.block.codec().ok());
        let recode = wanted.filter(|codec| is_plain && codec.is_some_and(Codec::can_encode));
        let outgoing = Outgoing { block: block.into(), recode, ..self.outgoing.clone() };
        if let Some(home) = &self.home {
            if home.file.is_read_only {
                home.file.diagnostics.record_code(ASDF_ERR_STREAM_READ_ONLY, "");
                return None;
            }
            let replace =
                |file: &mut crate::file::File| file.replace_block(home.number, outgoing.clone());
            // SAFETY: a setter has the file to itself.
            home.file.report(unsafe { home.file.edit(replace) })?;
        }
        (self.outgoing, self.buffer) = (outgoing, buffer);
        self.rename();
        Some(())
    }

    fn allocate(&mut self, size: usize) -> Option<*mut c_void> {
        if self.buffer.as_ref().is_none_or(|buffer| buffer.memory.as_ref().len() != size) {
            let buffer = self.report(Buffer::zeroed(size as u64))?;
            self.refill(Block::new(buffer.bytes()), Some(buffer))?;
        }
        Some(self.buffer.as_ref()?.memory.pointer())
    }

    /// # Safety
    /// `data` is null, or has `size` bytes that last until the file is written.
    unsafe fn borrow(&self, data: *const c_void, size: usize) -> Option<Source> {
        // SAFETY: the caller's promise is the one needed.
        let bytes = NonNull::new(data.cast_mut()).map(|start| unsafe { heap::lent(start, size) });
        let bytes = bytes.or((size == 0).then(Bytes::new));
        self.report(bytes.map(Source::from_lent_bytes).ok_or_else(|| null_argument("data")))
    }
}

fn status(change: impl FnOnce() -> Option<()>) -> c_int {
    guard(|| change().map_or(-1, |()| 0))
}

/// The number of blocks, those appended included. If the file is damaged, its error is set and
/// only the blocks before the damage count.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_count(file: Ref<asdf_file_t>) -> usize {
    let count = |handle: &asdf_file_t| {
        let (count, damage) = handle.report(
            handle.file().and_then(|file| Ok((file.blocks()?.len(), file.damage()?.cloned()))),
        )?;
        damage.inspect(|damage| handle.diagnostics.record(damage));
        Some(count)
    };
    guard(|| required(file, "file").and_then(count).unwrap_or(0))
}

/// A view of the block at `index`, which the caller closes; NULL if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_open(file: Ref<asdf_file_t>, index: usize) -> Owned<asdf_block_t> {
    guard(|| {
        asdf_block_t::view(required(file, "file")?, index).or_else(|| {
            let before = file?.diagnostics.count();
            let count = asdf_block_count(file);
            let diagnostics = &file?.diagnostics;
            let error = ErrorKind::NotFound
                .because(format_args!("there is no block {index}: the file has {count}"));
            // If the count has found damage, that is the cause.
            if diagnostics.count() == before {
                diagnostics.note(&error);
            }
            diagnostics.log(Level::Warn, format_args!("{error}"));
            None
        })
    })
}

/// Releases a handle; NULL is ignored. A block that is in a file stays there.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_close(block: Owned<asdf_block_t>) {
    guard(|| drop(block))
}

/// The same as `asdf_block_close`.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_destroy(block: Owned<asdf_block_t>) {
    asdf_block_close(block)
}

/// A detached block, which the caller closes whether or not it is appended. It borrows `size`
/// bytes at `data` until the write; with NULL it has that many zeros of its own instead, which
/// `asdf_block_data_alloc` gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_block_create(
    data: *const c_void,
    size: usize,
) -> Owned<asdf_block_t> {
    guard(|| {
        let mut block = asdf_block_t::new(Arc::new(Block::new(Bytes::new())).into(), None);
        let is_filled = if data.is_null() {
            block.allocate(size).is_some()
        } else {
            // SAFETY: C vouches for its bytes.

            unsafe { asdf_block_data_set(Some(&mut block), data, size) == 0 }
        };
        is_filled.then_some(block)
    })
}

/// Adds a detached block to the end of a file that is not read-only, and returns the same handle,
/// now a view; NULL on failure. The block keeps its number in written files.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_append(
    file: Ref<asdf_file_t>,
    block: Option<&mut asdf_block_t>,
) -> *mut asdf_block_t {
    let append = || {
        let (file, block) = required(file.zip(block), "file or block")?;
        if file.is_read_only {
            file.diagnostics.record_code(ASDF_ERR_STREAM_READ_ONLY, "");
            return None;
        }
        let number = file.report(match block.home {
            Some(_) => Err(ErrorKind::InvalidArgument.because("the block is already in a file")),
            // SAFETY: this call has the file to itself.
            None => unsafe { file.edit(|file| file.append_block(block.outgoing.clone())) },
        })?;
        block.home = Some(Home { file: file.share(), number });
        Some(std::ptr::from_mut(block))
    };
    guard(|| append().unwrap_or(null_mut()))
}

/// Gives the block a zeroed buffer of `size` bytes to fill, or the one of that size that it has.
/// The block owns it, and its file once it is appended. NULL on failure.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_data_alloc(
    block: Option<&mut asdf_block_t>,
    size: usize,
) -> *mut c_void {
    guard(|| required(block, "block").and_then(|block| block.allocate(size)).unwrap_or(null_mut()))
}

/// Makes `size` bytes at `data` the block's data. They are borrowed until the write. Returns 0 or
/// -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_block_data_set(
    block: Option<&mut asdf_block_t>,
    data: *const c_void,
    size: usize,
) -> c_int {
    status(|| {
        let block = required(block, "block")?;
        // SAFETY: C vouches for its bytes.
        let bytes = unsafe { block.borrow(data, size) }?;
        block.refill(Block::new(bytes), None)
    })
}

/// As `asdf_block_data_set`, for bytes that `compression` has made of `data_size` bytes. They are
/// written untouched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_block_data_set_compressed(
    block: Option<&mut asdf_block_t>,
    data: *const c_void,
    size: usize,
    data_size: u64,
    compression: Text,
) -> c_int {
    status(|| {
        let (block, name, mut label) =
            (required(block, "block")?, compression.bytes().unwrap_or_default(), [0; 4]);
        let too_long =
            || ErrorKind::UnknownCompression.because("a compressor's name has at most 4 bytes");
        block.report(label.get_mut(..name.len()).ok_or_else(too_long))?.copy_from_slice(name);
        // SAFETY: C vouches for its bytes.
        let bytes = unsafe { block.borrow(data, size) }?;
        block.refill(Block::precompressed(bytes, data_size, label), None)?;
        block.arrange(|outgoing| outgoing.recode = None)
    })
}

/// Has the block padded with zeros to `allocated_size` bytes when it is written. Returns 0 or -1.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_allocated_size_set(
    block: Option<&mut asdf_block_t>,
    allocated_size: u64,
) -> c_int {
    status(|| {
        required(block, "block")?.arrange(|outgoing| outgoing.allocated_size = Some(allocated_size))
    })
}

/// Chooses the compressor that the block is written with: `"zlib"`, `"bzp2"`, `"lz4"`, `"zstd"`,
/// or NULL or `""` for none. Returns 0, or -1 for any other name.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_compression_set(
    block: Option<&mut asdf_block_t>,
    compression: Text,
) -> c_int {
    status(|| {
        let block = required(block, "block")?;
        let codec = block.report(
            Codec::from_name(compression.bytes().unwrap_or_default()).and_then(Codec::for_writing),
        )?;
        block.arrange(|outgoing| {
            outgoing.recode =
                Some(codec).filter(|codec| outgoing.block.codec().as_ref() != Ok(codec))
        })
    })
}

/// The name of the compressor that the block has or is to get; `""` for none. The string belongs
/// to the handle.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_compression(block: Ref<asdf_block_t>) -> *const c_char {
    block.map_or(c"".as_ptr(), |block| block.name.as_ptr().cast())
}

/// The size of the block's data when decompressed.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_data_size(block: Ref<asdf_block_t>) -> usize {
    block.map_or(0, |block| block.outgoing.block.data_size() as usize)
}

/// The decompressed data, which belongs to the block; `size`, if not NULL, receives its length.
/// NULL, with size 0, if there is none, or if it is damaged: then the file's error says why.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_data(block: Ref<asdf_block_t>, size: Out<usize>) -> *const c_void {
    guard(|| {
        lend_bytes(required(block, "block").and_then(|block| block.read(Block::data)), 0, size)
    })
}

/// As `asdf_block_data`, for the bytes as they are stored.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_data_raw(block: Ref<asdf_block_t>, size: Out<usize>) -> *const c_void {
    guard(|| {
        lend_bytes(
            required(block, "block").and_then(|block| block.read(Block::stored_data)),
            0,
            size,
        )
    })
}

/// The 16 bytes of the checksum in the block's header, all zero if it has none. They belong to
/// the handle.
#[unsafe(no_mangle)]
pub extern "C" fn asdf_block_checksum(block: Ref<asdf_block_t>) -> *const c_uchar {
    required(block, "block").map_or(null(), |block| block.outgoing.block.header().checksum.as_ptr())
}

/// Whether the block has no checksum, or one that matches the MD5 of its stored or of its
/// decompressed bytes. `computed`, if not NULL, receives the 16 bytes of the digest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asdf_block_checksum_verify(
    block: Ref<asdf_block_t>,
    computed: *mut u8,
) -> bool {
    guard(|| {
        let Some(verification) =
            required(block, "block").and_then(|block| block.read(Block::verify))
        else {
            return false;
        };
        // SAFETY: C passes null or room for a digest.
        put(unsafe { computed.cast::<MaybeUninit<_>>().as_mut() }, verification.computed);
        verification.is_valid
    })
}
