// The nodes of a tree: scalars, mappings, sequences, iterators and searches.
#ifndef ASDF_VALUE_H
#define ASDF_VALUE_H

#include <asdf/util.h>
#include <asdf/yaml.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// The type of a value. An integer has the narrowest type that holds it, unsigned if it can.
typedef enum {
    ASDF_VALUE_UNKNOWN = 0,
    ASDF_VALUE_SEQUENCE = 1,
    ASDF_VALUE_MAPPING = 2,
    ASDF_VALUE_SCALAR = 3,
    ASDF_VALUE_STRING = 4,
    ASDF_VALUE_BOOL = 5,
    ASDF_VALUE_NULL = 6,
    ASDF_VALUE_INT8 = 7,
    ASDF_VALUE_INT16 = 8,
    ASDF_VALUE_INT32 = 9,
    ASDF_VALUE_INT64 = 10,
    ASDF_VALUE_UINT8 = 11,
    ASDF_VALUE_UINT16 = 12,
    ASDF_VALUE_UINT32 = 13,
    ASDF_VALUE_UINT64 = 14,
    ASDF_VALUE_FLOAT = 15,
    ASDF_VALUE_DOUBLE = 16,
    ASDF_VALUE_EXTENSION = 17,
} asdf_value_type_t;

/// The result of getting or setting a value.
typedef enum {
    /// An argument is NULL, or the cause has no code of its own.
    ASDF_VALUE_ERR_UNKNOWN = -2,
    /// Nothing stands at the path. If the file itself is damaged, `asdf_error` says how.
    ASDF_VALUE_ERR_NOT_FOUND = -1,
    /// Success.
    ASDF_VALUE_OK = 0,
    /// The value has another type than the one asked for.
    ASDF_VALUE_ERR_TYPE_MISMATCH = 1,
    /// The value does not have the form that its tag promises.
    ASDF_VALUE_ERR_PARSE_FAILURE = 2,
    /// The object could not be turned into a value.
    ASDF_VALUE_ERR_EMIT_FAILURE = 3,
    /// The number does not fit the type asked for.
    ASDF_VALUE_ERR_OVERFLOW = 4,
    /// Memory could not be had.
    ASDF_VALUE_ERR_OOM = 5,
    /// The file was opened read-only.
    ASDF_VALUE_ERR_READ_ONLY = 6,
} asdf_value_err_t;

/// A walk over a mapping. Only the library can make one.
typedef struct {
    /// The current key.
    const char *key;
    /// The current value. The iterator owns it until the next step.
    asdf_value_t *value;
} asdf_mapping_iter_t;

/// A walk over a sequence. Only the library can make one.
typedef struct {
    /// The current value. The iterator owns it until the next step.
    asdf_value_t *value;
    /// Its position, from 0.
    int index;
} asdf_sequence_iter_t;

/// A walk over a mapping or a sequence. Only the library can make one.
typedef struct {
    /// The current key, or NULL in a sequence.
    const char *key;
    /// The current position, from 0.
    int index;
    /// The current value. The iterator owns it until the next step.
    asdf_value_t *value;
} asdf_container_iter_t;

/// A search that yields one match at a time. Only the library can make one.
typedef struct {
    /// The current value. The iterator owns it until the next step.
    asdf_value_t *value;
} asdf_find_iter_t;

/// A test of a value during a search. It borrows the value and must not destroy it.
typedef bool (*asdf_value_pred_t)(asdf_value_t *value);

/// How many levels a search may descend; -1 sets no limit.
typedef int64_t asdf_depth_t;

// END GENERATED

/// The two orders of a search, for its `depth_first` argument.
#define ASDF_DEPTH_FIRST true
#define ASDF_BREADTH_FIRST false

/// Lets a search enter every container.
#define asdf_find_descend_all ((asdf_value_pred_t)0)

/// Lets a search enter mappings, but not sequences.
static inline bool asdf_find_descend_mapping_only(asdf_value_t *container) {
    return asdf_value_is_mapping(container);
}

/// Lets a search enter sequences, but not mappings.
static inline bool asdf_find_descend_sequence_only(asdf_value_t *container) {
    return asdf_value_is_sequence(container);
}

ASDF_END_DECLS

#endif
