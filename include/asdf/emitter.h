// The settings for writing a file.
#ifndef ASDF_EMITTER_H
#define ASDF_EMITTER_H

#include <asdf/util.h>
#include <asdf/yaml.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// Bits for the `flags` of `asdf_emitter_cfg_t`.
__extension__ typedef enum {
    /// No change from the defaults.
    ASDF_EMITTER_OPT_DEFAULT = 1,
    /// Write the header lines even if the file has no content.
    ASDF_EMITTER_OPT_EMIT_EMPTY = 2,
    /// Write zeros in place of block checksums.
    ASDF_EMITTER_OPT_NO_BLOCK_CHECKSUM = 4,
    /// Leave out the block index.
    ASDF_EMITTER_OPT_NO_BLOCK_INDEX = 8,
    /// Write the tree even if it is empty.
    ASDF_EMITTER_OPT_EMIT_EMPTY_TREE = 16,
    /// Leave out the tree if it is empty.
    ASDF_EMITTER_OPT_NO_EMIT_EMPTY_TREE = 32,
    /// Leave out the `asdf_library` entry.
    ASDF_EMITTER_OPT_NO_EMIT_ASDF_LIBRARY = 64,
    /// Not an option: it makes the type 64 bits wide.
    ASDF_EMITTER_OPT_LAST = 4611686018427387904,
} asdf_emitter_opt_t;

/// Where an array's elements are written.
typedef enum {
    /// No preference, which comes to a block.
    ASDF_ARRAY_STORAGE_DEFAULT = 0,
    /// As YAML, in the tree.
    ASDF_ARRAY_STORAGE_INLINE = 1,
    /// In a binary block of the same file.
    ASDF_ARRAY_STORAGE_INTERNAL = 2,
    /// In another file. Asking for this logs an error and changes nothing.
    ASDF_ARRAY_STORAGE_EXTERNAL = 3,
} asdf_array_storage_t;

/// A set of `asdf_emitter_opt_t` bits.
typedef uint64_t asdf_emitter_optflags_t;

/// How a file is written. Zero fields mean defaults.
typedef struct asdf_emitter_cfg {
    /// Any of the `ASDF_EMITTER_OPT_*` bits.
    asdf_emitter_optflags_t flags;
    /// Further tag shorthands, ended by an entry whose `handle` is NULL. May be NULL.
    asdf_yaml_tag_handle_t *tag_handles;
    /// Warn when an inline array has more elements than this. 0 means 1024.
    size_t inline_ndarray_warning_thresh;
    /// If not zero, overrides the choice made for each array.
    asdf_array_storage_t array_storage;
    /// Room for later versions; leave it zero.
    void *_reserved[4];
} asdf_emitter_cfg_t;

// END GENERATED

ASDF_END_DECLS

#endif
