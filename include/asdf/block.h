// Binary blocks: their bytes, compression and checksums.
#ifndef ASDF_BLOCK_H
#define ASDF_BLOCK_H

#include <asdf/file.h>
#include <asdf/util.h>

ASDF_BEGIN_DECLS

/// The size in bytes of a block's MD5 checksum.
#define ASDF_BLOCK_CHECKSUM_DIGEST_SIZE 16

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.
// END GENERATED

ASDF_END_DECLS

#endif
