// Helpers for reading the properties of a mapping in an extension.
#ifndef ASDF_EXTENSION_UTIL_H
#define ASDF_EXTENSION_UTIL_H

#include <asdf/util.h>
#include <asdf/value.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// Reads the entry `name` as `asdf_value_as_type` does, and warns if it is missing or has another
/// type. With `ASDF_VALUE_EXTENSION` it is deserialized by the extension of `tag`. A handle or an
/// object that is stored in `out` is the caller's; a string belongs to the tree.
ASDF_EXPORT
asdf_value_err_t asdf_get_required_property(asdf_mapping_t *mapping,
                                            const char *name,
                                            asdf_value_type_t type,
                                            const char *tag,
                                            void *out);

/// As `asdf_get_required_property`, but a missing entry is logged only for debugging.
ASDF_EXPORT
asdf_value_err_t asdf_get_optional_property(asdf_mapping_t *mapping,
                                            const char *name,
                                            asdf_value_type_t type,
                                            const char *tag,
                                            void *out);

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
