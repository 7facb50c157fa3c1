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

// END GENERATED

ASDF_END_DECLS

#endif
