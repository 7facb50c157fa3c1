// Helpers for reading the properties of a mapping in an extension.
#ifndef ASDF_EXTENSION_UTIL_H
#define ASDF_EXTENSION_UTIL_H

#include <asdf/util.h>
#include <asdf/value.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.
// END GENERATED

/// Whether an `asdf_value_err_t` is success.
#define ASDF_IS_OK(result) ((result) == ASDF_VALUE_OK)

/// Whether it is anything else.
#define ASDF_IS_ERR(result) ((result) != ASDF_VALUE_OK)

/// Whether it is acceptable for a property that may be absent.
#define ASDF_IS_OPTIONAL_OK(result) asdf_detail_is_optional_ok(result)

static inline bool asdf_detail_is_optional_ok(int result) {
    return result == ASDF_VALUE_OK || result == ASDF_VALUE_ERR_NOT_FOUND;
}

ASDF_END_DECLS

#endif
