// Reading a file as a series of events, without building its tree.
#ifndef ASDF_PARSER_H
#define ASDF_PARSER_H

#include <asdf/error.h>
#include <asdf/event.h>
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

/// A parser that has no input yet. `config` may be NULL and is copied.
///
/// The caller frees the result with `asdf_parser_destroy`.
ASDF_EXPORT asdf_parser_t *asdf_parser_create(const asdf_parser_cfg_t *config);

/// Frees a parser and the event that `asdf_event_iterate` gave last; NULL is ignored.
ASDF_EXPORT void asdf_parser_destroy(asdf_parser_t *parser);

/// Starts on the file at `filename`, which may be a pipe. Returns 0, or 1 if it cannot be read.
ASDF_EXPORT int asdf_parser_set_input_file(asdf_parser_t *parser, const char *filename);

/// Starts on the rest of a stream, which stays the caller's. `filename` may be NULL. Returns 0, or
/// 1 if the stream cannot be read.
ASDF_EXPORT int asdf_parser_set_input_fp(asdf_parser_t *parser, FILE *fp, const char *filename);

/// Starts on `size` bytes at `buf`, which are borrowed until the parser is destroyed. Returns 0, or
/// 1 if `buf` is NULL.
ASDF_EXPORT int asdf_parser_set_input_mem(asdf_parser_t *parser, const void *buf, size_t size);

/// The next event, or NULL at the end or after an error; `asdf_parser_has_error` tells which.
///
/// The caller frees the event with `asdf_event_free`.
ASDF_EXPORT asdf_event_t *asdf_parser_parse(asdf_parser_t *parser);

/// Whether an error has stopped the parser.
ASDF_EXPORT bool asdf_parser_has_error(const asdf_parser_t *parser);

/// The message of that error, or `""`. It belongs to the parser.
ASDF_EXPORT const char *asdf_parser_get_error(const asdf_parser_t *parser);

/// The code of that error, or `ASDF_ERR_NONE`.
ASDF_EXPORT asdf_error_code_t asdf_parser_error_code(const asdf_parser_t *parser);

/// The `errno` of that error if its code is `ASDF_ERR_SYSTEM`, or else 0.
ASDF_EXPORT int asdf_parser_error_errno(const asdf_parser_t *parser);

// END GENERATED

ASDF_END_DECLS

#endif
