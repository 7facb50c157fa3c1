// Opening, writing and closing a file, and getting and setting its values by path.
#ifndef ASDF_FILE_H
#define ASDF_FILE_H

#include <asdf/block.h>
#include <asdf/emitter.h>
#include <asdf/error.h>
#include <asdf/log.h>
#include <asdf/parser.h>
#include <asdf/util.h>
#include <asdf/value.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// When a compressed block is decoded. Every mode gives the same bytes.
typedef enum {
    /// The library chooses.
    ASDF_BLOCK_DECOMP_MODE_AUTO = 0,
    /// All of it, at the first access.
    ASDF_BLOCK_DECOMP_MODE_EAGER = 1,
    /// As late as possible, and never into a temporary file.
    ASDF_BLOCK_DECOMP_MODE_LAZY = 2,
} asdf_block_decomp_mode_t;

/// How compressed blocks are decoded. Zero fields mean defaults.
typedef struct {
    /// When to decode.
    asdf_block_decomp_mode_t mode;
    /// A block larger than this is decoded into a temporary file. 0 sets no limit.
    size_t max_memory_bytes;
    /// The same limit as a share of the machine's memory, from 0 to 1. The lesser one applies.
    double max_memory_threshold;
    /// A hint of how many bytes to decode at a time.
    size_t chunk_size;
    /// The folder for temporary files. NULL means `ASDF_TMPDIR`, `TMPDIR` or the system's.
    const char *tmp_dir;
    /// Room for later versions; leave it zero.
    void *_reserved[4];
} asdf_decomp_cfg_t;

/// The settings of a file, copied when it is opened. Zero fields mean defaults.
typedef struct {
    /// Reading.
    asdf_parser_cfg_t parser;
    /// Writing.
    asdf_emitter_cfg_t emitter;
    /// Messages.
    asdf_log_cfg_t log;
    /// Decompression.
    asdf_decomp_cfg_t decomp;
    /// Room for later versions; leave it zero.
    void *_reserved[4];
} asdf_config_t;

/// A handle, which the caller destroys, to the value at `path`; NULL if there is none.
///
/// Components are separated by `/`. A bare integer is a key under a mapping and an index under a
/// sequence, from the end if it is negative; `[n]` is always an index, and a quoted component
/// always a key. If the tree cannot be read, every path misses and the file's error says why.
ASDF_EXPORT asdf_value_t *asdf_get_value(asdf_file_t *file, const char *path);

/// Gives a handle, which the caller destroys, to the mapping at `path`.
ASDF_EXPORT
asdf_value_err_t asdf_get_mapping(asdf_file_t *file,
                                  const char *path,
                                  asdf_mapping_t **out);

/// Gives a handle, which the caller destroys, to the sequence at `path`.
ASDF_EXPORT
asdf_value_err_t asdf_get_sequence(asdf_file_t *file,
                                   const char *path,
                                   asdf_sequence_t **out);

/// Reads the value at `path` as a boolean. The integers 0 and 1 are accepted.
ASDF_EXPORT asdf_value_err_t asdf_get_bool(asdf_file_t *file, const char *path, bool *out);

/// Reads the value at `path` as an `int8_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_get_int8(asdf_file_t *file, const char *path, int8_t *out);

/// Reads the value at `path` as an `int16_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_get_int16(asdf_file_t *file, const char *path, int16_t *out);

/// Reads the value at `path` as an `int32_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_get_int32(asdf_file_t *file, const char *path, int32_t *out);

/// Reads the value at `path` as an `int64_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_get_int64(asdf_file_t *file, const char *path, int64_t *out);

/// Reads the value at `path` as a `uint8_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_get_uint8(asdf_file_t *file, const char *path, uint8_t *out);

/// Reads the value at `path` as a `uint16_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_get_uint16(asdf_file_t *file, const char *path, uint16_t *out);

/// Reads the value at `path` as a `uint32_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_get_uint32(asdf_file_t *file, const char *path, uint32_t *out);

/// Reads the value at `path` as a `uint64_t`. One that does not fit is stored wrapped, with
/// `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_get_uint64(asdf_file_t *file, const char *path, uint64_t *out);

/// Reads the value at `path` as a `float`. Integers are not accepted; a finite value beyond its
/// range gives `ASDF_VALUE_ERR_OVERFLOW`.
ASDF_EXPORT asdf_value_err_t asdf_get_float(asdf_file_t *file, const char *path, float *out);

/// Reads the value at `path` as a `double`. Integers are accepted.
ASDF_EXPORT asdf_value_err_t asdf_get_double(asdf_file_t *file, const char *path, double *out);

/// Reads the value at `path` as a string, and its length. It belongs to the tree and lasts until
/// `asdf_close`.
ASDF_EXPORT
asdf_value_err_t asdf_get_string(asdf_file_t *file,
                                 const char *path,
                                 const char **out,
                                 size_t *len);

/// As `asdf_get_string`, without the length. The text is terminated.
ASDF_EXPORT
asdf_value_err_t asdf_get_string0(asdf_file_t *file,
                                  const char *path,
                                  const char **out);

/// Reads the text of the value at `path`, which may be any scalar, and its length. It belongs to
/// the tree and lasts until `asdf_close`.
ASDF_EXPORT
asdf_value_err_t asdf_get_scalar(asdf_file_t *file,
                                 const char *path,
                                 const char **out,
                                 size_t *len);

/// As `asdf_get_scalar`, without the length. The text is terminated.
ASDF_EXPORT
asdf_value_err_t asdf_get_scalar0(asdf_file_t *file,
                                  const char *path,
                                  const char **out);

/// Deserializes the value at `path` with `ext`. The new object is the caller's.
ASDF_EXPORT
asdf_value_err_t asdf_get_extension_type(asdf_file_t *file,
                                         const char *path,
                                         asdf_extension_t *ext,
                                         void **out);

/// As `asdf_value_find`, from the root. The caller destroys the result.
ASDF_EXPORT asdf_value_t *asdf_file_find(asdf_file_t *file, asdf_value_pred_t pred);

/// As `asdf_value_find_ex`, from the root. The caller destroys the result.
ASDF_EXPORT
asdf_value_t *asdf_file_find_ex(asdf_file_t *file,
                                asdf_value_pred_t pred,
                                bool depth_first,
                                asdf_value_pred_t descend_pred,
                                asdf_depth_t max_depth);

/// Whether the value at `path` is a mapping.
ASDF_EXPORT bool asdf_is_mapping(asdf_file_t *file, const char *path);

/// Whether the value at `path` is a sequence.
ASDF_EXPORT bool asdf_is_sequence(asdf_file_t *file, const char *path);

/// Whether the value at `path` is a scalar.
ASDF_EXPORT bool asdf_is_scalar(asdf_file_t *file, const char *path);

/// Whether the value at `path` is a string.
ASDF_EXPORT bool asdf_is_string(asdf_file_t *file, const char *path);

/// Whether the value at `path` is null.
ASDF_EXPORT bool asdf_is_null(asdf_file_t *file, const char *path);

/// Whether the value at `path` is a boolean, or the integer 0 or 1.
ASDF_EXPORT bool asdf_is_bool(asdf_file_t *file, const char *path);

/// Whether the value at `path` is an integer that an `int8_t` holds.
ASDF_EXPORT bool asdf_is_int8(asdf_file_t *file, const char *path);

/// Whether the value at `path` is an integer that an `int16_t` holds.
ASDF_EXPORT bool asdf_is_int16(asdf_file_t *file, const char *path);

/// Whether the value at `path` is an integer that an `int32_t` holds.
ASDF_EXPORT bool asdf_is_int32(asdf_file_t *file, const char *path);

/// Whether the value at `path` is an integer that an `int64_t` holds.
ASDF_EXPORT bool asdf_is_int64(asdf_file_t *file, const char *path);

/// Whether the value at `path` is an integer that a `uint8_t` holds.
ASDF_EXPORT bool asdf_is_uint8(asdf_file_t *file, const char *path);

/// Whether the value at `path` is an integer that a `uint16_t` holds.
ASDF_EXPORT bool asdf_is_uint16(asdf_file_t *file, const char *path);

/// Whether the value at `path` is an integer that a `uint32_t` holds.
ASDF_EXPORT bool asdf_is_uint32(asdf_file_t *file, const char *path);

/// Whether the value at `path` is an integer that a `uint64_t` holds.
ASDF_EXPORT bool asdf_is_uint64(asdf_file_t *file, const char *path);

/// Whether the value at `path` is a floating-point number.
ASDF_EXPORT bool asdf_is_float(asdf_file_t *file, const char *path);

/// Whether the value at `path` is a floating-point number.
ASDF_EXPORT bool asdf_is_double(asdf_file_t *file, const char *path);

/// Whether the value at `path` is an integer of at most 64 bits.
ASDF_EXPORT bool asdf_is_int(asdf_file_t *file, const char *path);

/// Whether `ext` is the extension registered for the tag of the value at `path`.
ASDF_EXPORT bool asdf_is_extension_type(asdf_file_t *file, const char *path, asdf_extension_t *ext);

/// Opens the file at `filename`, which may be a pipe. Nothing is parsed until it is needed.
///
/// `mode` is `"r"` (read-only), `"rw"` (the tree may be changed; a missing file is created) or
/// `"w"` (a new, empty file; `filename` is ignored). Changes reach the disk only through
/// `asdf_write_to_file`. `config` may be NULL and is copied.
///
/// The caller closes the result with `asdf_close`. On failure it is NULL, and `asdf_error(NULL)`
/// says why and names the file. For a missing one it is the bare text of `strerror`, as in libasdf,
/// and the log has the name.
ASDF_EXPORT
asdf_file_t *asdf_open_file_ex(const char *filename,
                               const char *mode,
                               asdf_config_t *config);

/// Opens the rest of a stream, read-only. The stream stays the caller's, and may be closed at
/// once. `filename` may be NULL; external blocks are looked for beside it.
///
/// The caller closes the result with `asdf_close`.
ASDF_EXPORT asdf_file_t *asdf_open_fp_ex(FILE *fp, const char *filename, asdf_config_t *config);

/// Opens `size` bytes at `buf`, which are borrowed until `asdf_close` and never written. The tree
/// may be changed. A NULL `buf` gives a new, empty file.
///
/// The caller closes the result with `asdf_close`.
ASDF_EXPORT asdf_file_t *asdf_open_mem_ex(const void *buf, size_t size, asdf_config_t *config);

/// Closes a file without writing it; NULL is ignored. Strings from its tree become invalid.
///
/// Its values, iterators, blocks and arrays must still be destroyed, before or afterwards.
ASDF_EXPORT void asdf_close(asdf_file_t *file);

/// The message of the file's last error, or NULL. It belongs to the file and lasts until the next
/// error or the close. Success does not clear it. A NULL `file` gives the error of a failed open.
ASDF_EXPORT const char *asdf_error(asdf_file_t *file);

/// The code of the error that `asdf_error` describes.
ASDF_EXPORT asdf_error_code_t asdf_error_code(asdf_file_t *file);

/// The `errno` of that error if its code is `ASDF_ERR_SYSTEM`, or else 0.
ASDF_EXPORT int asdf_error_errno(asdf_file_t *file);

/// Sets `path` to a value. Its handle is consumed, on failure too. A value that is already in a
/// container, or belongs to another file, is copied with its arrays.
///
/// Like all setters, it makes missing parents, replaces what was there, and gives
/// `ASDF_VALUE_ERR_READ_ONLY` for a read-only file.
ASDF_EXPORT
asdf_value_err_t asdf_set_value(asdf_file_t *file,
                                const char *path,
                                asdf_value_t *value);

/// Sets `path` to a `bool`.
ASDF_EXPORT asdf_value_err_t asdf_set_bool(asdf_file_t *file, const char *path, bool value);

/// Sets `path` to an `int8_t`.
ASDF_EXPORT asdf_value_err_t asdf_set_int8(asdf_file_t *file, const char *path, int8_t value);

/// Sets `path` to an `int16_t`.
ASDF_EXPORT asdf_value_err_t asdf_set_int16(asdf_file_t *file, const char *path, int16_t value);

/// Sets `path` to an `int32_t`.
ASDF_EXPORT asdf_value_err_t asdf_set_int32(asdf_file_t *file, const char *path, int32_t value);

/// Sets `path` to an `int64_t`.
ASDF_EXPORT asdf_value_err_t asdf_set_int64(asdf_file_t *file, const char *path, int64_t value);

/// Sets `path` to a `uint8_t`.
ASDF_EXPORT asdf_value_err_t asdf_set_uint8(asdf_file_t *file, const char *path, uint8_t value);

/// Sets `path` to a `uint16_t`.
ASDF_EXPORT asdf_value_err_t asdf_set_uint16(asdf_file_t *file, const char *path, uint16_t value);

/// Sets `path` to a `uint32_t`.
ASDF_EXPORT asdf_value_err_t asdf_set_uint32(asdf_file_t *file, const char *path, uint32_t value);

/// Sets `path` to a `uint64_t`.
ASDF_EXPORT asdf_value_err_t asdf_set_uint64(asdf_file_t *file, const char *path, uint64_t value);

/// Sets `path` to a `float`.
ASDF_EXPORT asdf_value_err_t asdf_set_float(asdf_file_t *file, const char *path, float value);

/// Sets `path` to a `double`.
ASDF_EXPORT asdf_value_err_t asdf_set_double(asdf_file_t *file, const char *path, double value);

/// Sets `path` to null.
ASDF_EXPORT asdf_value_err_t asdf_set_null(asdf_file_t *file, const char *path);

/// Sets `path` to a copy of `len` bytes of UTF-8 text.
ASDF_EXPORT
asdf_value_err_t asdf_set_string(asdf_file_t *file,
                                 const char *path,
                                 const char *value,
                                 size_t len);

/// Sets `path` to a copy of terminated UTF-8 text.
ASDF_EXPORT
asdf_value_err_t asdf_set_string0(asdf_file_t *file,
                                  const char *path,
                                  const char *value);

/// Sets `path` to a mapping. Its handle is consumed, on failure too.
ASDF_EXPORT
asdf_value_err_t asdf_set_mapping(asdf_file_t *file,
                                  const char *path,
                                  asdf_mapping_t *value);

/// Sets `path` to a sequence. Its handle is consumed, on failure too.
ASDF_EXPORT
asdf_value_err_t asdf_set_sequence(asdf_file_t *file,
                                   const char *path,
                                   asdf_sequence_t *value);

/// Serializes `obj` with `ext` and sets `path` to the result. The object stays the caller's.
ASDF_EXPORT
asdf_value_err_t asdf_set_extension_type(asdf_file_t *file,
                                         const char *path,
                                         const void *obj,
                                         asdf_extension_t *ext);

/// Writes the file to `filename`, all or nothing: after a failure or a kill, a file that was there
/// is whole. It may be the file that was opened, whose handles stay valid. Symbolic links are
/// followed and permissions kept; a pipe or a device is written directly.
///
/// No other writer's work is undone: it fails with `ESTALE` if this file was opened from `filename`
/// and another has changed that since, and with `EWOULDBLOCK` while rows are appended to it.
///
/// Returns 0, or -1 with the file's error set.
ASDF_EXPORT int asdf_write_to_file(asdf_file_t *file, const char *filename);

/// Writes the file to a stream, from its position, and flushes it. The stream stays the caller's.
/// If it leads to the file that was opened, that ends where the output does.
///
/// Returns 0, or -1 with the file's error set.
ASDF_EXPORT int asdf_write_to_fp(asdf_file_t *file, FILE *fp);

/// Writes the file to memory.
///
/// If `*buf` is NULL, it receives a buffer that the caller frees, and `*size` the file's length.
/// A NUL follows the file there, which `*size` does not count.
/// Otherwise `*size` is the room at `*buf`; what the file leaves of it is zeroed.
///
/// Returns 0, or -1 with the file's error set, as when the room is too small.
ASDF_EXPORT int asdf_write_to_mem(asdf_file_t *file, void **buf, size_t *size);

// END GENERATED

/// `asdf_open_file_ex` with the default settings.
static inline asdf_file_t *asdf_open_file(const char *path, const char *mode) {
    return asdf_open_file_ex(path, mode, NULL);
}

/// `asdf_open_fp_ex` with the default settings.
static inline asdf_file_t *asdf_open_fp(FILE *stream, const char *name) {
    return asdf_open_fp_ex(stream, name, NULL);
}

/// `asdf_open_mem_ex` with the default settings.
static inline asdf_file_t *asdf_open_mem(const void *bytes, size_t size) {
    return asdf_open_mem_ex(bytes, size, NULL);
}

/// Gets an integer of any width.
#define asdf_get_int asdf_get_int64

/// `asdf_file_find` or `asdf_value_find`, by the type of `root`.
#define asdf_find(root, pred) \
    ASDF_DETAIL_BY_OWNER(root, asdf_file_find, asdf_value_find)(root, pred)

/// `asdf_file_find_ex` or `asdf_value_find_ex`, by the type of `root`.
#define asdf_find_ex(root, pred, depth_first, descend_pred, max_depth) \
    ASDF_DETAIL_BY_OWNER(root, asdf_file_find_ex, asdf_value_find_ex)  \
    (root, pred, depth_first, descend_pred, max_depth)

ASDF_END_DECLS

/// Three calls choose by the types of their arguments: as macros in C, as overloads in C++.
///
///     asdf_open(NULL)                      a new, empty file
///     asdf_open(path)                      asdf_open_file, in mode "r"
///     asdf_open(path, mode)                asdf_open_file
///     asdf_open(stream)                    asdf_open_fp, without a name
///     asdf_open(stream, name)              asdf_open_fp
///     asdf_open(bytes, size)               asdf_open_mem
///
///     asdf_open_ex(path, mode, config)     asdf_open_file_ex
///     asdf_open_ex(stream, name, config)   asdf_open_fp_ex
///     asdf_open_ex(bytes, size, config)    asdf_open_mem_ex
///
///     asdf_write_to(file, path)            asdf_write_to_file
///     asdf_write_to(file, stream)          asdf_write_to_fp
///     asdf_write_to(file, &bytes, &size)   asdf_write_to_mem
///
/// `bytes` is a pointer to `void`, since a pointer to `char` is taken for a path.
#ifdef __cplusplus
extern "C++" {

// NULL converts to every pointer. The path and stream overloads are templates so that they lose
// that tie, and NULL means an empty file as it does in C.
template <class = void> asdf_file_t *asdf_open(const char *path, const char *mode = "r") {
    return asdf_open_file(path, mode);
}
template <class = void> asdf_file_t *asdf_open(FILE *stream, const char *name = nullptr) {
    return asdf_open_fp(stream, name);
}
inline asdf_file_t *asdf_open(const void *bytes, size_t size) {
    return asdf_open_mem(bytes, size);
}
inline asdf_file_t *asdf_open(decltype(nullptr)) {
    return asdf_open_mem(nullptr, 0);
}

template <class = void>
asdf_file_t *asdf_open_ex(const char *path, const char *mode, asdf_config_t *config) {
    return asdf_open_file_ex(path, mode, config);
}
template <class = void>
asdf_file_t *asdf_open_ex(FILE *stream, const char *name, asdf_config_t *config) {
    return asdf_open_fp_ex(stream, name, config);
}
inline asdf_file_t *asdf_open_ex(const void *bytes, size_t size, asdf_config_t *config) {
    return asdf_open_mem_ex(bytes, size, config);
}

inline int asdf_write_to(asdf_file_t *file, const char *path) {
    return asdf_write_to_file(file, path);
}
inline int asdf_write_to(asdf_file_t *file, FILE *stream) {
    return asdf_write_to_fp(file, stream);
}
inline int asdf_write_to(asdf_file_t *file, void **bytes, size_t *size) {
    return asdf_write_to_mem(file, bytes, size);
}
}
#else

#define asdf_open(...) \
    ASDF_DETAIL_THIRD(__VA_ARGS__, ASDF_DETAIL_OPEN_2, ASDF_DETAIL_OPEN_1, )(__VA_ARGS__)

#define asdf_open_ex(source, ...)                                                       \
    ASDF_DETAIL_BY_SOURCE(source, asdf_open_file_ex, asdf_open_fp_ex, asdf_open_mem_ex) \
    (source, __VA_ARGS__)

#define asdf_write_to(file, ...)                 \
    _Generic((ASDF_DETAIL_FIRST(__VA_ARGS__, )), \
        char *: asdf_write_to_file,              \
        const char *: asdf_write_to_file,        \
        FILE *: asdf_write_to_fp,                \
        default: asdf_write_to_mem)(file, __VA_ARGS__)

#define ASDF_DETAIL_FIRST(first, ...) first
#define ASDF_DETAIL_THIRD(first, second, third, ...) third

#define ASDF_DETAIL_BY_SOURCE(source, for_path, for_stream, for_bytes) \
    _Generic((source),                                                 \
        char *: for_path,                                              \
        const char *: for_path,                                        \
        FILE *: for_stream,                                            \
        void *: for_bytes,                                             \
        const void *: for_bytes)

#define ASDF_DETAIL_OPEN_1(source) \
    ASDF_DETAIL_OPEN_2(source, ASDF_DETAIL_BY_SOURCE(source, "r", (const char *)0, 0))

#define ASDF_DETAIL_OPEN_2(source, second) \
    ASDF_DETAIL_BY_SOURCE(source, asdf_open_file, asdf_open_fp, asdf_open_mem)(source, second)

#endif

#endif
