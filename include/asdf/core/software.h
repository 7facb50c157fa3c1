// The software that a file names.
#ifndef ASDF_CORE_SOFTWARE_H
#define ASDF_CORE_SOFTWARE_H

#include <asdf/extension.h>
#include <asdf/file.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// Makes writes of `file` name a copy of `software` in `asdf_library`, in place of
/// `libasdf_software`. Without a name and a version it is refused, and the file's error is set.
ASDF_EXPORT void asdf_library_set(asdf_file_t *file, const asdf_software_t *software);

/// As `asdf_library_set`, for the version alone.
ASDF_EXPORT void asdf_library_set_version(asdf_file_t *file, const char *version);

/// Whether the value at `path` is a software record.
ASDF_EXPORT bool asdf_is_software(asdf_file_t *file, const char *path);

/// Whether the value is a software record.
ASDF_EXPORT bool asdf_value_is_software(asdf_value_t *value);

/// Reads a software record at `path`. The caller releases it with `asdf_software_destroy`.
ASDF_EXPORT
asdf_value_err_t asdf_get_software(asdf_file_t *file,
                                   const char *path,
                                   asdf_software_t **out);

/// Reads the value as a software record. The caller releases it with `asdf_software_destroy`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_software(asdf_value_t *value, asdf_software_t **out);

/// Sets `path` to a software record. The struct stays the caller's.
ASDF_EXPORT
asdf_value_err_t asdf_set_software(asdf_file_t *file,
                                   const char *path,
                                   const asdf_software_t *obj);

/// As `asdf_set_software`, into a detached value that the caller inserts or destroys.
ASDF_EXPORT asdf_value_t *asdf_value_of_software(asdf_file_t *file, const asdf_software_t *obj);

/// A deep copy; NULL on failure. The caller releases it with `asdf_software_destroy`.
ASDF_EXPORT asdf_software_t *asdf_software_copy(asdf_file_t *file, const asdf_software_t *src);

/// Makes a deep copy in `dst`, which the caller releases with `asdf_software_deinit`.
ASDF_EXPORT
bool asdf_software_copy_into(asdf_file_t *file,
                             const asdf_software_t *src,
                             asdf_software_t *dst);

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
ASDF_EXPORT
asdf_software_t **asdf_software_array_copy(asdf_file_t *file,
                                           const asdf_software_t **src);

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
ASDF_EXPORT void asdf_software_deinit(asdf_software_t *obj);

/// As `asdf_software_deinit`, and then frees the struct. NULL is ignored.
ASDF_EXPORT void asdf_software_destroy(asdf_software_t *obj);

// END GENERATED

ASDF_END_DECLS

#endif
