// Calls that only this implementation of libasdf has. Their names start with `asdfx_`, and <asdf.h>
// leaves them out, so a program that does not include this header links with either library.
#ifndef ASDF_EXTRA_H
#define ASDF_EXTRA_H

#include <asdf.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.
// END GENERATED

ASDF_END_DECLS

#endif
