// Calls that only this implementation of libasdf has. Their names start with `asdfx_`, and <asdf.h>
// leaves them out, so a program that does not include this header links with either library.
#ifndef ASDF_EXTRA_H
#define ASDF_EXTRA_H

#include <stddef.h>

#include <asdf.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.
// END GENERATED

/// The `asdfx_member_t` that reads the field called `member` into that member of `struct_type`.
#define ASDFX_MEMBER(struct_type, member, datatype) \
    {#member, datatype, offsetof(struct_type, member), sizeof(((struct_type *)0)->member)}

ASDF_END_DECLS

#endif
