// Reading a file as a series of events, without building its tree.
#ifndef ASDF_PARSER_H
#define ASDF_PARSER_H

#include <asdf/error.h>
#include <asdf/log.h>
#include <asdf/util.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// Bits for the `flags` of `asdf_parser_cfg_t`.
typedef enum {
    /// Report each step through the tree as an `ASDF_YAML_EVENT`.
    ASDF_PARSER_OPT_EMIT_YAML_EVENTS = 1,
    /// Keep the text of the tree, for `asdf_event_print` to show.
    ASDF_PARSER_OPT_BUFFER_TREE = 2,
} asdf_parser_opt_t;

/// A set of `asdf_parser_opt_t` bits.
typedef uint64_t asdf_parser_optflags_t;

/// How a parser works. Zero fields mean defaults.
typedef struct asdf_parser_cfg {
    /// Any of the `ASDF_PARSER_OPT_*` bits.
    asdf_parser_optflags_t flags;
    /// Where the parser's messages go. May be NULL.
    asdf_log_cfg_t *log;
    /// Room for later versions; leave it zero.
    void *_reserved[4];
} asdf_parser_cfg_t;

// END GENERATED

ASDF_END_DECLS

#endif
