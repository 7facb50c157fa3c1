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
