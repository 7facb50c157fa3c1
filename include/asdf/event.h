// The events that a parser reports.
#ifndef ASDF_EVENT_H
#define ASDF_EVENT_H

#include <asdf/util.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// The parts of a file that a parser reports.
typedef enum {
    /// The type of a NULL event.
    ASDF_NONE_EVENT = 0,
    /// Never reported.
    ASDF_BEGIN_EVENT = 1,
    /// The `#ASDF` line.
    ASDF_ASDF_VERSION_EVENT = 2,
    /// The `#ASDF_STANDARD` line.
    ASDF_STANDARD_VERSION_EVENT = 3,
    /// Any other comment line before the tree.
    ASDF_COMMENT_EVENT = 4,
    /// The tree begins.
    ASDF_TREE_START_EVENT = 5,
    /// A step through the tree, if `ASDF_PARSER_OPT_EMIT_YAML_EVENTS` is set.
    ASDF_YAML_EVENT = 6,
    /// The tree has ended.
    ASDF_TREE_END_EVENT = 7,
    /// A binary block.
    ASDF_BLOCK_EVENT = 8,
    /// Never reported.
    ASDF_PADDING_EVENT = 9,
    /// The block index. It is reported before the tree, if the input can seek.
    ASDF_BLOCK_INDEX_EVENT = 10,
    /// The file has ended.
    ASDF_END_EVENT = 11,
    /// The number of event types; not itself a type.
    ASDF_EVENT_TYPE_COUNT = 12,
} asdf_event_type_t;

/// The next event, or NULL at the end or after an error; `asdf_parser_has_error` tells which.
///
/// The event belongs to the parser and lasts until the next call, or until the parser is destroyed.
ASDF_EXPORT asdf_event_t *asdf_event_iterate(asdf_parser_t *parser);

/// Frees an event from `asdf_parser_parse`. NULL, and the event that `asdf_event_iterate` last gave
/// for `parser`, are ignored.
ASDF_EXPORT void asdf_event_free(asdf_parser_t *parser, asdf_event_t *event);

/// The event's type; `ASDF_NONE_EVENT` for NULL.
ASDF_EXPORT asdf_event_type_t asdf_event_type(asdf_event_t *event);

/// The name of an enumerator, or `"ASDF_UNKNOWN_EVENT"`, as a static string.
ASDF_EXPORT const char *asdf_event_type_name(asdf_event_type_t event_type);

/// The text of a comment after its `#`; NULL for other events. It belongs to the event.
ASDF_EXPORT const char *asdf_event_comment(const asdf_event_t *event);

/// The details of a tree's start or end; NULL for other events. They belong to the event.
ASDF_EXPORT const asdf_tree_info_t *asdf_event_tree_info(const asdf_event_t *event);

/// The details of a block; NULL for other events. They belong to the event.
ASDF_EXPORT const asdf_block_info_t *asdf_event_block_info(const asdf_event_t *event);

/// Prints `Event: ` and the name of its type, then, if `verbose`, a line for each detail. Control
/// characters other than line feeds and tabs are escaped. `ferror` tells of a failed write.
ASDF_EXPORT void asdf_event_print(const asdf_event_t *event, FILE *file, bool verbose);

// END GENERATED

/// Expands to `X(enumerator)` for each event type, in order.
#define ASDF_EVENT_TYPES(X)        \
    X(ASDF_NONE_EVENT)             \
    X(ASDF_BEGIN_EVENT)            \
    X(ASDF_ASDF_VERSION_EVENT)     \
    X(ASDF_STANDARD_VERSION_EVENT) \
    X(ASDF_COMMENT_EVENT)          \
    X(ASDF_TREE_START_EVENT)       \
    X(ASDF_YAML_EVENT)             \
    X(ASDF_TREE_END_EVENT)         \
    X(ASDF_BLOCK_EVENT)            \
    X(ASDF_PADDING_EVENT)          \
    X(ASDF_BLOCK_INDEX_EVENT)      \
    X(ASDF_END_EVENT)

ASDF_END_DECLS

#endif
