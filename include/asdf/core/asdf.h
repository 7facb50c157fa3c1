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

/// Whether the value at `path` is a file's metadata.
ASDF_EXPORT bool asdf_is_meta(asdf_file_t *file, const char *path);

/// Whether the value is a file's metadata.
ASDF_EXPORT bool asdf_value_is_meta(asdf_value_t *value);

/// Reads a file's metadata at `path`. The caller releases it with `asdf_meta_destroy`.
ASDF_EXPORT asdf_value_err_t asdf_get_meta(asdf_file_t *file, const char *path, asdf_meta_t **out);

/// Reads the value as a file's metadata. The caller releases it with `asdf_meta_destroy`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_meta(asdf_value_t *value, asdf_meta_t **out);

/// Sets `path` to a file's metadata. The struct stays the caller's. At the root, only
/// `asdf_library` and `history` are replaced, each if the struct has it.
ASDF_EXPORT
asdf_value_err_t asdf_set_meta(asdf_file_t *file,
                               const char *path,
                               const asdf_meta_t *obj);

/// As `asdf_set_meta`, into a detached value that the caller inserts or destroys.
ASDF_EXPORT asdf_value_t *asdf_value_of_meta(asdf_file_t *file, const asdf_meta_t *obj);

/// A deep copy; NULL on failure. The caller releases it with `asdf_meta_destroy`.
ASDF_EXPORT asdf_meta_t *asdf_meta_copy(asdf_file_t *file, const asdf_meta_t *src);

/// Makes a deep copy in `dst`, which the caller releases with `asdf_meta_deinit`.
ASDF_EXPORT bool asdf_meta_copy_into(asdf_file_t *file, const asdf_meta_t *src, asdf_meta_t *dst);

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
ASDF_EXPORT asdf_meta_t **asdf_meta_array_copy(asdf_file_t *file, const asdf_meta_t **src);

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
ASDF_EXPORT void asdf_meta_deinit(asdf_meta_t *obj);

/// As `asdf_meta_deinit`, and then frees the struct. NULL is ignored.
ASDF_EXPORT void asdf_meta_destroy(asdf_meta_t *obj);

// END GENERATED

ASDF_END_DECLS

#endif
