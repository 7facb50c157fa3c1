// Binary blocks: their bytes, compression and checksums.
#ifndef ASDF_BLOCK_H
#define ASDF_BLOCK_H

#include <asdf/file.h>
#include <asdf/util.h>

ASDF_BEGIN_DECLS

/// The size in bytes of a block's MD5 checksum.
#define ASDF_BLOCK_CHECKSUM_DIGEST_SIZE 16

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// The number of blocks, those appended included. If the file is damaged, its error is set and
/// only the blocks before the damage count.
ASDF_EXPORT size_t asdf_block_count(asdf_file_t *file);

/// A view of the block at `index`, which the caller closes; NULL if there is none.
ASDF_EXPORT asdf_block_t *asdf_block_open(asdf_file_t *file, size_t index);

/// Releases a handle; NULL is ignored. A block that is in a file stays there.
ASDF_EXPORT void asdf_block_close(asdf_block_t *block);

/// The same as `asdf_block_close`.
ASDF_EXPORT void asdf_block_destroy(asdf_block_t *block);

/// A detached block, which the caller closes whether or not it is appended. It borrows `size`
/// bytes at `data` until the write; with NULL it has that many zeros of its own instead, which
/// `asdf_block_data_alloc` gives.
ASDF_EXPORT asdf_block_t *asdf_block_create(const void *data, size_t size);

/// Adds a detached block to the end of a file that is not read-only, and returns the same handle,
/// now a view; NULL on failure. The block keeps its number in written files.
ASDF_EXPORT asdf_block_t *asdf_block_append(asdf_file_t *file, asdf_block_t *block);

/// Gives the block a zeroed buffer of `size` bytes to fill, or the one of that size that it has.
/// The block owns it, and its file once it is appended. NULL on failure.
ASDF_EXPORT void *asdf_block_data_alloc(asdf_block_t *block, size_t size);

/// Makes `size` bytes at `data` the block's data. They are borrowed until the write. Returns 0 or
/// -1.
ASDF_EXPORT int asdf_block_data_set(asdf_block_t *block, const void *data, size_t size);

/// As `asdf_block_data_set`, for bytes that `compression` has made of `data_size` bytes. They are
/// written untouched.
ASDF_EXPORT
int asdf_block_data_set_compressed(asdf_block_t *block,
                                   const void *data,
                                   size_t size,
                                   uint64_t data_size,
                                   const char *compression);

/// Has the block padded with zeros to `allocated_size` bytes when it is written. Returns 0 or -1.
ASDF_EXPORT int asdf_block_allocated_size_set(asdf_block_t *block, uint64_t allocated_size);

/// Chooses the compressor that the block is written with: `"zlib"`, `"bzp2"`, `"lz4"`, `"zstd"`,
/// or NULL or `""` for none. Returns 0, or -1 for any other name.
ASDF_EXPORT int asdf_block_compression_set(asdf_block_t *block, const char *compression);

/// The name of the compressor that the block has or is to get; `""` for none. The string belongs
/// to the handle.
ASDF_EXPORT const char *asdf_block_compression(asdf_block_t *block);

/// The size of the block's data when decompressed.
ASDF_EXPORT size_t asdf_block_data_size(asdf_block_t *block);

/// The decompressed data, which belongs to the block; `size`, if not NULL, receives its length.
/// NULL, with size 0, if there is none, or if it is damaged: then the file's error says why.
ASDF_EXPORT const void *asdf_block_data(asdf_block_t *block, size_t *size);

/// As `asdf_block_data`, for the bytes as they are stored.
ASDF_EXPORT const void *asdf_block_data_raw(asdf_block_t *block, size_t *size);

/// The 16 bytes of the checksum in the block's header, all zero if it has none. They belong to
/// the handle.
ASDF_EXPORT const unsigned char *asdf_block_checksum(asdf_block_t *block);

/// Whether the block has no checksum, or one that matches the MD5 of its stored or of its
/// decompressed bytes. `computed`, if not NULL, receives the 16 bytes of the digest.
ASDF_EXPORT
bool asdf_block_checksum_verify(asdf_block_t *block,
                                uint8_t computed[ASDF_BLOCK_CHECKSUM_DIGEST_SIZE]);

// END GENERATED

ASDF_END_DECLS

#endif
