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

// END GENERATED

ASDF_END_DECLS

#endif
