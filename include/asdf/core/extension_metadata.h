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

// END GENERATED

ASDF_END_DECLS

#endif
