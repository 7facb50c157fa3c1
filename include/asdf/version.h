// Version numbers.
#ifndef ASDF_VERSION_H
#define ASDF_VERSION_H

#include <asdf/util.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// A version such as `1.2.3rc1`, whole and in parts.
typedef struct {
    /// The whole text.
    const char *version;
    /// The first number, or 0.
    unsigned int major;
    /// The second number, or 0.
    unsigned int minor;
    /// The third number, or 0.
    unsigned int patch;
    /// What follows the numbers, or NULL.
    const char *extra;
} asdf_version_t;

/// Keeps the text, reads up to three numbers from its start and puts the rest in `extra`. Gives
/// NULL for NULL. The caller releases the result with `asdf_version_destroy`.
ASDF_EXPORT asdf_version_t *asdf_version_parse(const char *version);

/// A deep copy; NULL on failure. The caller releases it with `asdf_version_destroy`.
ASDF_EXPORT asdf_version_t *asdf_version_copy(const asdf_version_t *version);

/// Frees a version and its strings. NULL is ignored.
ASDF_EXPORT void asdf_version_destroy(asdf_version_t *version);

// END GENERATED

ASDF_END_DECLS

#endif
