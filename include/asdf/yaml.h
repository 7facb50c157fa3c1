// YAML styles and tag shorthands, and the details of YAML events.
#ifndef ASDF_YAML_H
#define ASDF_YAML_H

#include <asdf/event.h>
#include <asdf/util.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// The kind of step that an `ASDF_YAML_EVENT` stands for.
typedef enum {
    ASDF_YAML_NONE_EVENT = 0,
    ASDF_YAML_STREAM_START_EVENT = 1,
    ASDF_YAML_STREAM_END_EVENT = 2,
    ASDF_YAML_DOCUMENT_START_EVENT = 3,
    ASDF_YAML_DOCUMENT_END_EVENT = 4,
    ASDF_YAML_MAPPING_START_EVENT = 5,
    ASDF_YAML_MAPPING_END_EVENT = 6,
    ASDF_YAML_SEQUENCE_START_EVENT = 7,
    ASDF_YAML_SEQUENCE_END_EVENT = 8,
    ASDF_YAML_SCALAR_EVENT = 9,
    ASDF_YAML_ALIAS_EVENT = 10,
} asdf_yaml_event_type_t;

/// How a mapping or sequence is laid out when written.
typedef enum {
    /// The library chooses.
    ASDF_YAML_NODE_STYLE_AUTO = 0,
    /// In brackets or braces, with commas.
    ASDF_YAML_NODE_STYLE_FLOW = 1,
    /// One item to a line.
    ASDF_YAML_NODE_STYLE_BLOCK = 2,
} asdf_yaml_node_style_t;

/// A `%TAG` directive: a shorthand for the start of a tag.
typedef struct {
    /// The shorthand, such as `!` or `!wcs!`.
    const char *handle;
    /// The text that it stands for.
    const char *prefix;
} asdf_yaml_tag_handle_t;

/// The kind of step; `ASDF_YAML_NONE_EVENT` unless the event is an `ASDF_YAML_EVENT`.
ASDF_EXPORT asdf_yaml_event_type_t asdf_yaml_event_type(const asdf_event_t *event);

/// The kind of step as a static string: `+STR`, `+DOC`, `+MAP`, `+SEQ`, the same with `-`, `=VAL`
/// or `=ALI`. It is `""` for other events.
ASDF_EXPORT const char *asdf_yaml_event_type_text(const asdf_event_t *event);

/// The text of a scalar, or else NULL. It belongs to the event and is not terminated: `lenp`
/// receives its length.
ASDF_EXPORT const char *asdf_yaml_event_scalar_value(const asdf_event_t *event, size_t *lenp);

/// The expanded tag of a step: `""` if it has none, and NULL for other events. It belongs to the
/// event and is not terminated: `lenp` receives its length.
ASDF_EXPORT const char *asdf_yaml_event_tag(const asdf_event_t *event, size_t *lenp);

// END GENERATED

ASDF_END_DECLS

#endif
