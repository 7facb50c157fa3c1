// The software that a file names.
#ifndef ASDF_CORE_SOFTWARE_H
#define ASDF_CORE_SOFTWARE_H

#include <asdf/extension.h>
#include <asdf/file.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.
// END GENERATED

ASDF_END_DECLS

#endif
