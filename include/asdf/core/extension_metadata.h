// The extensions that a file's history names.
#ifndef ASDF_CORE_EXTENSION_METADATA_H
#define ASDF_CORE_EXTENSION_METADATA_H

#include <asdf/core/software.h>
#include <asdf/extension.h>
#include <asdf/value.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// An extension that was in use when a file was written.
typedef struct {
    /// The name of the extension in the software that wrote the file.
    const char *extension_class;
    /// The package that provides it, or NULL.
    const asdf_software_t *package;
    /// Further properties, or NULL.
    asdf_mapping_t *metadata;
} asdf_extension_metadata_t;

/// Whether the value at `path` is an extension's record.
ASDF_EXPORT bool asdf_is_extension_metadata(asdf_file_t *file, const char *path);

/// Whether the value is an extension's record.
ASDF_EXPORT bool asdf_value_is_extension_metadata(asdf_value_t *value);

/// Reads an extension's record at `path`. The caller releases it with `asdf_extension_metadata_destroy`.
ASDF_EXPORT
asdf_value_err_t asdf_get_extension_metadata(asdf_file_t *file,
                                             const char *path,
                                             asdf_extension_metadata_t **out);

/// Reads the value as an extension's record. The caller releases it with `asdf_extension_metadata_destroy`.
ASDF_EXPORT
asdf_value_err_t asdf_value_as_extension_metadata(asdf_value_t *value,
                                                  asdf_extension_metadata_t **out);

/// Sets `path` to an extension's record. The struct stays the caller's.
ASDF_EXPORT
asdf_value_err_t asdf_set_extension_metadata(asdf_file_t *file,
                                             const char *path,
                                             const asdf_extension_metadata_t *obj);

/// As `asdf_set_extension_metadata`, into a detached value that the caller inserts or destroys.
ASDF_EXPORT
asdf_value_t *asdf_value_of_extension_metadata(asdf_file_t *file,
                                               const asdf_extension_metadata_t *obj);

/// A deep copy for use with `file`; NULL on failure. If `metadata` is in the tree of `file`, the
/// copy's is a view of the same node. The caller releases it with `asdf_extension_metadata_destroy`.
ASDF_EXPORT
asdf_extension_metadata_t *asdf_extension_metadata_copy(asdf_file_t *file,
                                                        const asdf_extension_metadata_t *src);

/// Makes a deep copy in `dst`, which the caller releases with `asdf_extension_metadata_deinit`.
ASDF_EXPORT
bool asdf_extension_metadata_copy_into(asdf_file_t *file,
                                       const asdf_extension_metadata_t *src,
                                       asdf_extension_metadata_t *dst);

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
ASDF_EXPORT
asdf_extension_metadata_t **asdf_extension_metadata_array_copy(asdf_file_t *file,
                                                               const asdf_extension_metadata_t **src);

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
ASDF_EXPORT void asdf_extension_metadata_deinit(asdf_extension_metadata_t *obj);

/// As `asdf_extension_metadata_deinit`, and then frees the struct. NULL is ignored.
ASDF_EXPORT void asdf_extension_metadata_destroy(asdf_extension_metadata_t *obj);

// END GENERATED

ASDF_END_DECLS

#endif
