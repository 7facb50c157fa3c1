// What the root of a file says about the file itself, and this library's own version.
#ifndef ASDF_CORE_ASDF_H
#define ASDF_CORE_ASDF_H

#include <asdf/core/extension_metadata.h>
#include <asdf/core/history_entry.h>
#include <asdf/core/software.h>
#include <asdf/core/time.h>
#include <asdf/extension.h>
#include <asdf/util.h>
#include <asdf/version.h>

ASDF_BEGIN_DECLS

/// How the tags of the ASDF standard start, and those of its core module.
#define ASDF_STANDARD_TAG_PREFIX "tag:stsci.edu:asdf/"
#define ASDF_CORE_TAG_PREFIX ASDF_STANDARD_TAG_PREFIX "core/"

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// The `history` entry of a file.
typedef struct {
    /// The extensions used: a list ended by NULL, or NULL.
    const asdf_extension_metadata_t **extensions;
    /// The steps taken: a list ended by NULL, or NULL.
    const asdf_history_entry_t **entries;
} asdf_meta_history_t;

/// What the root of a file says about the file itself.
typedef struct {
    /// The software that wrote it, or NULL.
    asdf_software_t *asdf_library;
    /// Its history.
    asdf_meta_history_t history;
} asdf_meta_t;

/// The version of this library.
ASDF_EXPORT extern asdf_version_t libasdf_version;

/// This library, as written files name it in `asdf_library`.
ASDF_EXPORT extern asdf_software_t libasdf_software;

// END GENERATED

ASDF_END_DECLS

#endif
