// The steps in a file's history.
#ifndef ASDF_CORE_HISTORY_ENTRY_H
#define ASDF_CORE_HISTORY_ENTRY_H

#include <asdf/core/software.h>
#include <asdf/core/time.h>
#include <asdf/extension.h>
#include <asdf/file.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// One step in the history of a file.
typedef struct {
    /// What was done.
    const char *description;
    /// When, or NULL.
    const asdf_time_t *time;
    /// With what: a list ended by NULL, or NULL.
    const asdf_software_t **software;
} asdf_history_entry_t;

/// Appends an entry to the file's history, with the software that `asdf_library` is to name. The
/// entries that are there stay as they are. A read-only file takes one too, for a write elsewhere.
///
/// Returns 0, or -1 with the file's error set, as when `history` holds something else.
ASDF_EXPORT int asdf_history_entry_add(asdf_file_t *file, const char *description);

/// Whether the value at `path` is a history entry.
ASDF_EXPORT bool asdf_is_history_entry(asdf_file_t *file, const char *path);

/// Whether the value is a history entry.
ASDF_EXPORT bool asdf_value_is_history_entry(asdf_value_t *value);

/// Reads a history entry at `path`. The caller releases it with `asdf_history_entry_destroy`.
ASDF_EXPORT
asdf_value_err_t asdf_get_history_entry(asdf_file_t *file,
                                        const char *path,
                                        asdf_history_entry_t **out);

/// Reads the value as a history entry. The caller releases it with `asdf_history_entry_destroy`.
ASDF_EXPORT
asdf_value_err_t asdf_value_as_history_entry(asdf_value_t *value,
                                             asdf_history_entry_t **out);

/// Sets `path` to a history entry. The struct stays the caller's.
ASDF_EXPORT
asdf_value_err_t asdf_set_history_entry(asdf_file_t *file,
                                        const char *path,
                                        const asdf_history_entry_t *obj);

/// As `asdf_set_history_entry`, into a detached value that the caller inserts or destroys.
ASDF_EXPORT
asdf_value_t *asdf_value_of_history_entry(asdf_file_t *file,
                                          const asdf_history_entry_t *obj);

/// A deep copy; NULL on failure. The caller releases it with `asdf_history_entry_destroy`.
ASDF_EXPORT
asdf_history_entry_t *asdf_history_entry_copy(asdf_file_t *file,
                                              const asdf_history_entry_t *src);

/// Makes a deep copy in `dst`, which the caller releases with `asdf_history_entry_deinit`.
ASDF_EXPORT
bool asdf_history_entry_copy_into(asdf_file_t *file,
                                  const asdf_history_entry_t *src,
                                  asdf_history_entry_t *dst);

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
ASDF_EXPORT
asdf_history_entry_t **asdf_history_entry_array_copy(asdf_file_t *file,
                                                     const asdf_history_entry_t **src);

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
ASDF_EXPORT void asdf_history_entry_deinit(asdf_history_entry_t *obj);

/// As `asdf_history_entry_deinit`, and then frees the struct. NULL is ignored.
ASDF_EXPORT void asdf_history_entry_destroy(asdf_history_entry_t *obj);

// END GENERATED

ASDF_END_DECLS

#endif
