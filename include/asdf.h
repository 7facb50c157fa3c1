// libasdf reads and writes ASDF files. This header brings in the whole portable interface;
// <asdf/extra.h> adds the calls that only this implementation has.
//
// Build with the flags of `pkg-config --cflags --libs libasdf`. The comment on each function says
// who owns what it takes and returns. Names that start with `asdf_detail_` or `ASDF_DETAIL_` serve
// the macros and are not part of the interface.
#ifndef ASDF_H
#define ASDF_H

#include <asdf/block.h>
#include <asdf/core/asdf.h>
#include <asdf/core/ndarray.h>
#include <asdf/error.h>
#include <asdf/file.h>
#include <asdf/value.h>

#endif
