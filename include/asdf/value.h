// The nodes of a tree: scalars, mappings, sequences, iterators and searches.
#ifndef ASDF_VALUE_H
#define ASDF_VALUE_H

#include <asdf/util.h>
#include <asdf/yaml.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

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

/// A test of a value during a search. It borrows the value and must not destroy it.
typedef bool (*asdf_value_pred_t)(asdf_value_t *value);

/// How many levels a search may descend; -1 sets no limit.
typedef int64_t asdf_depth_t;

/// A search that yields one match at a time. Only the library can make one.
typedef struct {
    /// The current value. The iterator owns it until the next step.
    asdf_value_t *value;
} asdf_find_iter_t;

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

/// Calls the `asdf_value_as_*` getter of `type`, with `out` pointing to what that one stores.
/// `ASDF_VALUE_UNKNOWN`, `ASDF_VALUE_MAPPING` and `ASDF_VALUE_SEQUENCE` store a new handle, which
/// the caller destroys.
ASDF_EXPORT
asdf_value_err_t asdf_value_as_type(asdf_value_t *value,
                                    asdf_value_type_t type,
                                    void *out);

/// Gives the same handle as a mapping. It is still one handle, to be destroyed once.
ASDF_EXPORT asdf_value_err_t asdf_value_as_mapping(asdf_value_t *value, asdf_mapping_t **out);

/// Gives the same handle as a sequence. It is still one handle, to be destroyed once.
ASDF_EXPORT asdf_value_err_t asdf_value_as_sequence(asdf_value_t *value, asdf_sequence_t **out);

/// Deserializes the value with `ext`. Each call gives a new object, which is the caller's.
ASDF_EXPORT
asdf_value_err_t asdf_value_as_extension_type(asdf_value_t *value,
                                              const asdf_extension_t *ext,
                                              void **out);

/// Reads the value as a boolean. The integers 0 and 1 are accepted.
ASDF_EXPORT asdf_value_err_t asdf_value_as_bool(asdf_value_t *value, bool *out);

/// Reads the value as an `int8_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_int8(asdf_value_t *value, int8_t *out);

/// Reads the value as an `int16_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_int16(asdf_value_t *value, int16_t *out);

/// Reads the value as an `int32_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_int32(asdf_value_t *value, int32_t *out);

/// Reads the value as an `int64_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_int64(asdf_value_t *value, int64_t *out);

/// Reads the value as a `uint8_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_uint8(asdf_value_t *value, uint8_t *out);

/// Reads the value as a `uint16_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_uint16(asdf_value_t *value, uint16_t *out);

/// Reads the value as a `uint32_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_uint32(asdf_value_t *value, uint32_t *out);

/// Reads the value as a `uint64_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_uint64(asdf_value_t *value, uint64_t *out);

/// Reads the value as a `float`. Integers are not accepted; a finite value beyond its range gives
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_float(asdf_value_t *value, float *out);

/// Reads the value as a `double`. Integers are accepted.
ASDF_EXPORT asdf_value_err_t asdf_value_as_double(asdf_value_t *value, double *out);

/// Reads the value as a string, and its length. It belongs to the tree and lasts until
/// `asdf_close`.
ASDF_EXPORT
asdf_value_err_t asdf_value_as_string(asdf_value_t *value,
                                      const char **out,
                                      size_t *len);

/// As `asdf_value_as_string`, without the length. The text is terminated.
ASDF_EXPORT asdf_value_err_t asdf_value_as_string0(asdf_value_t *value, const char **out);

/// Reads the text of the value, which may be any scalar, and its length. It belongs to the tree
/// and lasts until `asdf_close`.
ASDF_EXPORT
asdf_value_err_t asdf_value_as_scalar(asdf_value_t *value,
                                      const char **out,
                                      size_t *len);

/// As `asdf_value_as_scalar`, without the length. The text is terminated.
ASDF_EXPORT asdf_value_err_t asdf_value_as_scalar0(asdf_value_t *value, const char **out);

/// The number of entries or items; -1 if the value is a scalar.
ASDF_EXPORT int asdf_container_size(asdf_value_t *container);

/// A handle, which the caller destroys, to the first value that `pred` accepts; NULL if there is
/// none. The search tests `root` first and is breadth-first. A predicate borrows its argument.
ASDF_EXPORT asdf_value_t *asdf_value_find(asdf_value_t *root, asdf_value_pred_t pred);

/// As `asdf_value_find`. A container that `descend_pred` refuses, or that lies deeper than
/// `max_depth` (-1 for no limit), is skipped whole. One that aliases share is entered once.
ASDF_EXPORT
asdf_value_t *asdf_value_find_ex(asdf_value_t *root,
                                 asdf_value_pred_t pred,
                                 bool depth_first,
                                 asdf_value_pred_t descend_pred,
                                 asdf_depth_t max_depth);

/// An iterator over all that `asdf_value_find` could give; NULL if `root` is not a container.
/// The caller runs it to its end or destroys it.
ASDF_EXPORT asdf_find_iter_t *asdf_find_iter_init(asdf_value_t *root, asdf_value_pred_t pred);

/// As `asdf_find_iter_init`, with the choices of `asdf_value_find_ex`.
ASDF_EXPORT
asdf_find_iter_t *asdf_find_iter_init_ex(asdf_value_t *root,
                                         asdf_value_pred_t pred,
                                         bool depth_first,
                                         asdf_value_pred_t descend_pred,
                                         asdf_depth_t max_depth);

/// Moves to the next match, whose handle belongs to the iterator until the next step. At the end
/// it destroys the iterator, sets `*iter` to NULL and returns false.
ASDF_EXPORT bool asdf_value_find_iter_next(asdf_find_iter_t **iter);

/// Destroys an iterator that has not reached its end; NULL is ignored.
ASDF_EXPORT void asdf_find_iter_destroy(asdf_find_iter_t *iter);

/// Makes the `asdf_value_is_*` test of `type`. `ASDF_VALUE_EXTENSION` asks whether the value's tag
/// is registered.
ASDF_EXPORT bool asdf_value_is_type(asdf_value_t *value, asdf_value_type_t type);

/// Whether `ext` is the extension registered for the value's tag.
ASDF_EXPORT bool asdf_value_is_extension_type(asdf_value_t *value, const asdf_extension_t *ext);

/// Whether the value is a mapping or a sequence.
ASDF_EXPORT bool asdf_value_is_container(asdf_value_t *value);

/// Whether the value is a mapping.
ASDF_EXPORT bool asdf_value_is_mapping(asdf_value_t *value);

/// Whether the value is a sequence.
ASDF_EXPORT bool asdf_value_is_sequence(asdf_value_t *value);

/// Whether the value is a scalar.
ASDF_EXPORT bool asdf_value_is_scalar(asdf_value_t *value);

/// Whether the value is a string.
ASDF_EXPORT bool asdf_value_is_string(asdf_value_t *value);

/// Whether the value is null.
ASDF_EXPORT bool asdf_value_is_null(asdf_value_t *value);

/// Whether the value is a boolean, or the integer 0 or 1.
ASDF_EXPORT bool asdf_value_is_bool(asdf_value_t *value);

/// Whether the value is an integer that an `int8_t` holds.
ASDF_EXPORT bool asdf_value_is_int8(asdf_value_t *value);

/// Whether the value is an integer that an `int16_t` holds.
ASDF_EXPORT bool asdf_value_is_int16(asdf_value_t *value);

/// Whether the value is an integer that an `int32_t` holds.
ASDF_EXPORT bool asdf_value_is_int32(asdf_value_t *value);

/// Whether the value is an integer that an `int64_t` holds.
ASDF_EXPORT bool asdf_value_is_int64(asdf_value_t *value);

/// Whether the value is an integer that a `uint8_t` holds.
ASDF_EXPORT bool asdf_value_is_uint8(asdf_value_t *value);

/// Whether the value is an integer that a `uint16_t` holds.
ASDF_EXPORT bool asdf_value_is_uint16(asdf_value_t *value);

/// Whether the value is an integer that a `uint32_t` holds.
ASDF_EXPORT bool asdf_value_is_uint32(asdf_value_t *value);

/// Whether the value is an integer that a `uint64_t` holds.
ASDF_EXPORT bool asdf_value_is_uint64(asdf_value_t *value);

/// Whether the value is a floating-point number.
ASDF_EXPORT bool asdf_value_is_float(asdf_value_t *value);

/// Whether the value is a floating-point number.
ASDF_EXPORT bool asdf_value_is_double(asdf_value_t *value);

/// Whether the value is an integer of at most 64 bits.
ASDF_EXPORT bool asdf_value_is_int(asdf_value_t *value);

/// An iterator that stands before the first item; NULL if the value is not a mapping. The caller
/// runs it to its end or destroys it.
ASDF_EXPORT asdf_mapping_iter_t *asdf_mapping_iter_init(asdf_mapping_t *mapping);

/// As `asdf_mapping_iter_init`, from the last item to the first.
ASDF_EXPORT asdf_mapping_iter_t *asdf_mapping_reverse_iter_init(asdf_mapping_t *mapping);

/// Moves to the next item, whose handle belongs to the iterator until the next step. At the end it
/// destroys the iterator, sets `*iter` to NULL and returns false.
ASDF_EXPORT bool asdf_mapping_iter_next(asdf_mapping_iter_t **iter);

/// Destroys an iterator that has not reached its end; NULL is ignored.
ASDF_EXPORT void asdf_mapping_iter_destroy(asdf_mapping_iter_t *iter);

/// An iterator that stands before the first item; NULL if the value is not a sequence. The caller
/// runs it to its end or destroys it.
ASDF_EXPORT asdf_sequence_iter_t *asdf_sequence_iter_init(asdf_sequence_t *sequence);

/// As `asdf_sequence_iter_init`, from the last item to the first.
ASDF_EXPORT asdf_sequence_iter_t *asdf_sequence_reverse_iter_init(asdf_sequence_t *sequence);

/// Moves to the next item, whose handle belongs to the iterator until the next step. At the end it
/// destroys the iterator, sets `*iter` to NULL and returns false.
ASDF_EXPORT bool asdf_sequence_iter_next(asdf_sequence_iter_t **iter);

/// Destroys an iterator that has not reached its end; NULL is ignored.
ASDF_EXPORT void asdf_sequence_iter_destroy(asdf_sequence_iter_t *iter);

/// An iterator that stands before the first item; NULL if the value is not a container. The caller
/// runs it to its end or destroys it.
ASDF_EXPORT asdf_container_iter_t *asdf_container_iter_init(asdf_value_t *container);

/// As `asdf_container_iter_init`, from the last item to the first.
ASDF_EXPORT asdf_container_iter_t *asdf_container_reverse_iter_init(asdf_value_t *container);

/// Moves to the next item, whose handle belongs to the iterator until the next step. At the end it
/// destroys the iterator, sets `*iter` to NULL and returns false.
ASDF_EXPORT bool asdf_container_iter_next(asdf_container_iter_t **iter);

/// Destroys an iterator that has not reached its end; NULL is ignored.
ASDF_EXPORT void asdf_container_iter_destroy(asdf_container_iter_t *iter);

/// A new, detached mapping. The caller inserts or destroys it.
ASDF_EXPORT asdf_mapping_t *asdf_mapping_create(asdf_file_t *file);

/// The same as `asdf_value_destroy`.
ASDF_EXPORT void asdf_mapping_destroy(asdf_mapping_t *mapping);

/// The number of entries, merged ones included; -1 if it is not a mapping.
ASDF_EXPORT int asdf_mapping_size(asdf_mapping_t *mapping);

/// Chooses how the mapping is written.
ASDF_EXPORT void asdf_mapping_set_style(asdf_mapping_t *mapping, asdf_yaml_node_style_t style);

/// A deep, detached copy. The caller inserts or destroys it.
ASDF_EXPORT asdf_mapping_t *asdf_mapping_copy(asdf_mapping_t *mapping);

/// A handle, which the caller destroys, to the value of `key`; NULL if there is none. The key is
/// not a path.
ASDF_EXPORT asdf_value_t *asdf_mapping_get(asdf_mapping_t *mapping, const char *key);

/// Removes `key` and gives its value, which the caller inserts or destroys; NULL if there is none,
/// or if the file is read-only.
ASDF_EXPORT asdf_value_t *asdf_mapping_pop(asdf_mapping_t *mapping, const char *key);

/// Copies every entry of `update` into `mapping`. Both handles stay the caller's.
ASDF_EXPORT asdf_value_err_t asdf_mapping_update(asdf_mapping_t *mapping, asdf_mapping_t *update);

/// Sets `key` to a value. Its handle is consumed, on failure too. A value that is already in a
/// container, or belongs to another file, is copied with its arrays.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set(asdf_mapping_t *mapping,
                                  const char *key,
                                  asdf_value_t *value);

/// Sets `key` to a `bool`.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_bool(asdf_mapping_t *mapping,
                                       const char *key,
                                       bool value);

/// Sets `key` to an `int8_t`.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_int8(asdf_mapping_t *mapping,
                                       const char *key,
                                       int8_t value);

/// Sets `key` to an `int16_t`.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_int16(asdf_mapping_t *mapping,
                                        const char *key,
                                        int16_t value);

/// Sets `key` to an `int32_t`.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_int32(asdf_mapping_t *mapping,
                                        const char *key,
                                        int32_t value);

/// Sets `key` to an `int64_t`.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_int64(asdf_mapping_t *mapping,
                                        const char *key,
                                        int64_t value);

/// Sets `key` to a `uint8_t`.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_uint8(asdf_mapping_t *mapping,
                                        const char *key,
                                        uint8_t value);

/// Sets `key` to a `uint16_t`.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_uint16(asdf_mapping_t *mapping,
                                         const char *key,
                                         uint16_t value);

/// Sets `key` to a `uint32_t`.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_uint32(asdf_mapping_t *mapping,
                                         const char *key,
                                         uint32_t value);

/// Sets `key` to a `uint64_t`.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_uint64(asdf_mapping_t *mapping,
                                         const char *key,
                                         uint64_t value);

/// Sets `key` to a `float`.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_float(asdf_mapping_t *mapping,
                                        const char *key,
                                        float value);

/// Sets `key` to a `double`.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_double(asdf_mapping_t *mapping,
                                         const char *key,
                                         double value);

/// Sets `key` to null.
ASDF_EXPORT asdf_value_err_t asdf_mapping_set_null(asdf_mapping_t *mapping, const char *key);

/// Sets `key` to a copy of `len` bytes of UTF-8 text.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_string(asdf_mapping_t *mapping,
                                         const char *key,
                                         const char *value,
                                         size_t len);

/// Sets `key` to a copy of terminated UTF-8 text.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_string0(asdf_mapping_t *mapping,
                                          const char *key,
                                          const char *value);

/// Sets `key` to a mapping. Its handle is consumed, on failure too.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_mapping(asdf_mapping_t *mapping,
                                          const char *key,
                                          asdf_mapping_t *value);

/// Sets `key` to a sequence. Its handle is consumed, on failure too.
ASDF_EXPORT
asdf_value_err_t asdf_mapping_set_sequence(asdf_mapping_t *mapping,
                                           const char *key,
                                           asdf_sequence_t *value);

/// Releases a handle; NULL is ignored. A node that is in the tree stays there.
ASDF_EXPORT void asdf_value_destroy(asdf_value_t *value);

/// A new handle, which the caller destroys: to the same node if that is in a container, or else
/// to a deep copy of it.
ASDF_EXPORT asdf_value_t *asdf_value_copy(asdf_value_t *value);

/// The file that the value belongs to. It is not the caller's to close through this pointer.
ASDF_EXPORT asdf_file_t *asdf_value_file(asdf_value_t *value);

/// A handle, which the caller destroys, to the container of the value; NULL if it has none.
ASDF_EXPORT asdf_value_t *asdf_value_parent(asdf_value_t *value);

/// The absolute path of the value, such as `/meta/list/2`; NULL if it is not in the tree. The
/// string belongs to the handle.
ASDF_EXPORT const char *asdf_value_path(asdf_value_t *value);

/// The value's tag in full, or NULL if it has none. The string lasts until `asdf_close`.
ASDF_EXPORT const char *asdf_value_tag(asdf_value_t *value);

/// The type of the value. An integer has the narrowest unsigned type that holds it, or the
/// narrowest signed one if it is negative, or none beyond 64 bits. Once an extension test has
/// found its tag registered, the handle reports `ASDF_VALUE_EXTENSION`.
ASDF_EXPORT asdf_value_type_t asdf_value_get_type(asdf_value_t *value);

/// The name of a type, such as `"uint8"`. The string is static.
ASDF_EXPORT const char *asdf_value_type_string(asdf_value_type_t type);

/// A detached value that holds a `bool`. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_bool(asdf_file_t *file, bool value);

/// A detached value that holds an `int8_t`. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_int8(asdf_file_t *file, int8_t value);

/// A detached value that holds an `int16_t`. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_int16(asdf_file_t *file, int16_t value);

/// A detached value that holds an `int32_t`. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_int32(asdf_file_t *file, int32_t value);

/// A detached value that holds an `int64_t`. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_int64(asdf_file_t *file, int64_t value);

/// A detached value that holds a `uint8_t`. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_uint8(asdf_file_t *file, uint8_t value);

/// A detached value that holds a `uint16_t`. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_uint16(asdf_file_t *file, uint16_t value);

/// A detached value that holds a `uint32_t`. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_uint32(asdf_file_t *file, uint32_t value);

/// A detached value that holds a `uint64_t`. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_uint64(asdf_file_t *file, uint64_t value);

/// A detached value that holds a `float`. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_float(asdf_file_t *file, float value);

/// A detached value that holds a `double`. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_double(asdf_file_t *file, double value);

/// A detached null. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_null(asdf_file_t *file);

/// A detached copy of `len` bytes of UTF-8 text. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_string(asdf_file_t *file, const char *value, size_t len);

/// A detached copy of terminated UTF-8 text. The caller inserts or destroys it.
ASDF_EXPORT asdf_value_t *asdf_value_of_string0(asdf_file_t *file, const char *value);

/// Serializes `obj` with `ext` into a detached, tagged value. The caller inserts or destroys it.
/// The object stays the caller's.
ASDF_EXPORT
asdf_value_t *asdf_value_of_extension_type(asdf_file_t *file,
                                           const void *obj,
                                           const asdf_extension_t *ext);

/// The same handle as a value. It is still one handle, to be inserted or destroyed once.
ASDF_EXPORT asdf_value_t *asdf_value_of_mapping(asdf_mapping_t *mapping);

/// The same handle as a value. It is still one handle, to be inserted or destroyed once.
ASDF_EXPORT asdf_value_t *asdf_value_of_sequence(asdf_sequence_t *sequence);

/// A new, detached sequence. The caller inserts or destroys it.
ASDF_EXPORT asdf_sequence_t *asdf_sequence_create(asdf_file_t *file);

/// The same as `asdf_value_destroy`.
ASDF_EXPORT void asdf_sequence_destroy(asdf_sequence_t *sequence);

/// The number of items; -1 if it is not a sequence.
ASDF_EXPORT int asdf_sequence_size(asdf_sequence_t *sequence);

/// Chooses how the sequence is written.
ASDF_EXPORT void asdf_sequence_set_style(asdf_sequence_t *sequence, asdf_yaml_node_style_t style);

/// A handle, which the caller destroys, to the item at `index`, counted from the end if it is
/// negative; NULL if there is none.
ASDF_EXPORT asdf_value_t *asdf_sequence_get(asdf_sequence_t *sequence, int index);

/// Removes the item at `index` and gives it; the caller inserts or destroys it. NULL if there is
/// none, or if the file is read-only.
ASDF_EXPORT asdf_value_t *asdf_sequence_pop(asdf_sequence_t *sequence, int index);

/// Appends a value. Its handle is consumed, on failure too. A value that is already in a
/// container, or belongs to another file, is copied with its arrays.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append(asdf_sequence_t *sequence, asdf_value_t *value);

/// Appends a `bool`.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append_bool(asdf_sequence_t *sequence, bool value);

/// Appends an `int8_t`.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append_int8(asdf_sequence_t *sequence, int8_t value);

/// Appends an `int16_t`.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append_int16(asdf_sequence_t *sequence, int16_t value);

/// Appends an `int32_t`.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append_int32(asdf_sequence_t *sequence, int32_t value);

/// Appends an `int64_t`.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append_int64(asdf_sequence_t *sequence, int64_t value);

/// Appends a `uint8_t`.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append_uint8(asdf_sequence_t *sequence, uint8_t value);

/// Appends a `uint16_t`.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append_uint16(asdf_sequence_t *sequence, uint16_t value);

/// Appends a `uint32_t`.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append_uint32(asdf_sequence_t *sequence, uint32_t value);

/// Appends a `uint64_t`.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append_uint64(asdf_sequence_t *sequence, uint64_t value);

/// Appends a `float`.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append_float(asdf_sequence_t *sequence, float value);

/// Appends a `double`.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append_double(asdf_sequence_t *sequence, double value);

/// Appends null.
ASDF_EXPORT asdf_value_err_t asdf_sequence_append_null(asdf_sequence_t *sequence);

/// Appends a copy of `len` bytes of UTF-8 text.
ASDF_EXPORT
asdf_value_err_t asdf_sequence_append_string(asdf_sequence_t *sequence,
                                             const char *value,
                                             size_t len);

/// Appends a copy of terminated UTF-8 text.
ASDF_EXPORT
asdf_value_err_t asdf_sequence_append_string0(asdf_sequence_t *sequence,
                                              const char *value);

/// Appends a mapping. Its handle is consumed, on failure too.
ASDF_EXPORT
asdf_value_err_t asdf_sequence_append_mapping(asdf_sequence_t *sequence,
                                              asdf_mapping_t *value);

/// Appends a sequence. Its handle is consumed, on failure too.
ASDF_EXPORT
asdf_value_err_t asdf_sequence_append_sequence(asdf_sequence_t *sequence,
                                               asdf_sequence_t *value);

/// A detached sequence of `size` `bool` values. The caller inserts or destroys it.
ASDF_EXPORT asdf_sequence_t *asdf_sequence_of_bool(asdf_file_t *file, const bool *items, int size);

/// A detached sequence of `size` `int8_t` values. The caller inserts or destroys it.
ASDF_EXPORT
asdf_sequence_t *asdf_sequence_of_int8(asdf_file_t *file,
                                       const int8_t *items,
                                       int size);

/// A detached sequence of `size` `int16_t` values. The caller inserts or destroys it.
ASDF_EXPORT
asdf_sequence_t *asdf_sequence_of_int16(asdf_file_t *file,
                                        const int16_t *items,
                                        int size);

/// A detached sequence of `size` `int32_t` values. The caller inserts or destroys it.
ASDF_EXPORT
asdf_sequence_t *asdf_sequence_of_int32(asdf_file_t *file,
                                        const int32_t *items,
                                        int size);

/// A detached sequence of `size` `int64_t` values. The caller inserts or destroys it.
ASDF_EXPORT
asdf_sequence_t *asdf_sequence_of_int64(asdf_file_t *file,
                                        const int64_t *items,
                                        int size);

/// A detached sequence of `size` `uint8_t` values. The caller inserts or destroys it.
ASDF_EXPORT
asdf_sequence_t *asdf_sequence_of_uint8(asdf_file_t *file,
                                        const uint8_t *items,
                                        int size);

/// A detached sequence of `size` `uint16_t` values. The caller inserts or destroys it.
ASDF_EXPORT
asdf_sequence_t *asdf_sequence_of_uint16(asdf_file_t *file,
                                         const uint16_t *items,
                                         int size);

/// A detached sequence of `size` `uint32_t` values. The caller inserts or destroys it.
ASDF_EXPORT
asdf_sequence_t *asdf_sequence_of_uint32(asdf_file_t *file,
                                         const uint32_t *items,
                                         int size);

/// A detached sequence of `size` `uint64_t` values. The caller inserts or destroys it.
ASDF_EXPORT
asdf_sequence_t *asdf_sequence_of_uint64(asdf_file_t *file,
                                         const uint64_t *items,
                                         int size);

/// A detached sequence of `size` `float` values. The caller inserts or destroys it.
ASDF_EXPORT
asdf_sequence_t *asdf_sequence_of_float(asdf_file_t *file,
                                        const float *items,
                                        int size);

/// A detached sequence of `size` `double` values. The caller inserts or destroys it.
ASDF_EXPORT
asdf_sequence_t *asdf_sequence_of_double(asdf_file_t *file,
                                         const double *items,
                                         int size);

/// A detached sequence of `size` nulls. The caller inserts or destroys it.
ASDF_EXPORT asdf_sequence_t *asdf_sequence_of_null(asdf_file_t *file, int size);

/// A detached sequence of copies of `size` strings, whose lengths are in `lens`. The caller
/// inserts or destroys it.
ASDF_EXPORT
asdf_sequence_t *asdf_sequence_of_string(asdf_file_t *file,
                                         const char *const *items,
                                         const size_t *lens,
                                         int size);

/// A detached sequence of copies of `size` terminated strings. The caller inserts or destroys it.
ASDF_EXPORT
asdf_sequence_t *asdf_sequence_of_string0(asdf_file_t *file,
                                          const char *const *items,
                                          int size);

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
