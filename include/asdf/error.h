// Error codes, and how an extension records an error. <asdf/file.h> has the calls that read one.
//
// Each file keeps its last error, which later success does not clear. Errors that have no file,
// such as a failure to open one, go to a process-wide slot, which a NULL file selects.
#ifndef ASDF_ERROR_H
#define ASDF_ERROR_H

#include <asdf/util.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// The cause of the last error of a file or parser.
typedef enum {
    /// No error has been recorded.
    ASDF_ERR_NONE = 0,
    /// The library reached a state that it has no name for.
    ASDF_ERR_UNKNOWN_STATE = 1,
    /// The input or output could not be set up.
    ASDF_ERR_STREAM_INIT_FAILED = 2,
    /// A change was asked of a read-only file.
    ASDF_ERR_STREAM_READ_ONLY = 3,
    /// The input does not start as an ASDF file does.
    ASDF_ERR_INVALID_ASDF_HEADER = 4,
    /// The input ends before something that it declares.
    ASDF_ERR_UNEXPECTED_EOF = 5,
    /// A block header contradicts itself.
    ASDF_ERR_INVALID_BLOCK_HEADER = 6,
    /// Something else stands where a block must start.
    ASDF_ERR_BLOCK_MAGIC_MISMATCH = 7,
    /// The YAML parser could not be set up.
    ASDF_ERR_YAML_PARSER_INIT_FAILED = 8,
    /// The tree is malformed.
    ASDF_ERR_YAML_PARSE_FAILED = 9,
    /// Memory could not be had.
    ASDF_ERR_OUT_OF_MEMORY = 10,
    /// The operating system refused; `asdf_error_errno` says why.
    ASDF_ERR_SYSTEM = 11,
    /// An argument is unusable. `ASDF_ERROR_COMMON` takes two strings: its name and its value.
    ASDF_ERR_INVALID_ARGUMENT = 12,
    /// A compressor is not supported. `ASDF_ERROR_COMMON` takes one string: its name.
    ASDF_ERR_UNKNOWN_COMPRESSION = 13,
    /// Bytes could not be compressed or decompressed. `ASDF_ERROR_COMMON` takes one string: the
    /// reason.
    ASDF_ERR_COMPRESSION_FAILED = 14,
    /// An extension cannot write its type. `ASDF_ERROR_COMMON` takes one string: its tag.
    ASDF_ERR_EXTENSION_NOT_FOUND = 15,
    /// The input is past a documented limit. `ASDF_ERROR_COMMON` takes one string: which limit.
    ASDF_ERR_OVER_LIMIT = 16,
} asdf_error_code_t;

/// Records and logs `ASDF_ERR_OUT_OF_MEMORY` on `file`, or in the process-wide slot if it is NULL.
/// `ASDF_ERROR_OOM` fills in the source position, which is not kept.
///
/// Requires:
/// Each pointer is NULL or valid.
ASDF_EXPORT void asdf_file_error_oom(asdf_file_t *file, const char *src_file, int lineno);

/// Does as `asdf_file_error_oom`, on the file that `value` belongs to.
///
/// Requires:
/// Each pointer is NULL or valid.
ASDF_EXPORT void asdf_value_error_oom(asdf_value_t *value, const char *src_file, int lineno);

/// Records and logs `ASDF_ERR_SYSTEM`, with `errnum` and its `strerror` text, on `file`, or in the
/// process-wide slot if it is NULL. `ASDF_ERROR_SYSTEM` fills in the source position, which is not
/// kept.
///
/// Requires:
/// Each pointer is NULL or valid.
ASDF_EXPORT
void asdf_file_error_system(asdf_file_t *file,
                            int errnum,
                            const char *src_file,
                            int lineno);

/// Does as `asdf_file_error_system`, on the file that `value` belongs to.
///
/// Requires:
/// Each pointer is NULL or valid.
ASDF_EXPORT
void asdf_value_error_system(asdf_value_t *value,
                             int errnum,
                             const char *src_file,
                             int lineno);

// END GENERATED

/// Records and logs an error on `file`, or in the process-wide slot if it is NULL.
///
/// There is no format: after `lineno` come the strings that `asdf_error_code_t` lists for `code`,
/// if any. They are copied. `ASDF_ERR_NONE` clears the error.
ASDF_EXPORT void asdf_file_error_common(asdf_file_t *file, asdf_error_code_t code,
                                        const char *src_file, int lineno, ...);

/// Does as `asdf_file_error_common`, on the file that `value` belongs to.
ASDF_EXPORT void asdf_value_error_common(asdf_value_t *value, asdf_error_code_t code,
                                         const char *src_file, int lineno, ...);

/// `ASDF_ERROR_COMMON(owner, code, string...)` records an error on a file or a value, with the
/// place of the call.
#define ASDF_ERROR_COMMON(owner, ...) \
    ASDF_DETAIL_ERROR(owner, __VA_ARGS__, (const char *)0, (const char *)0)

// The null strings keep the list from being empty, which ISO C forbids, and stand in for any
// that the caller forgot.
#define ASDF_DETAIL_ERROR(owner, code, ...)                                      \
    ASDF_DETAIL_BY_OWNER(owner, asdf_file_error_common, asdf_value_error_common) \
    (owner, code, __FILE__, __LINE__, __VA_ARGS__)

/// Records a lack of memory on a file or a value.
#define ASDF_ERROR_OOM(owner)                                              \
    ASDF_DETAIL_BY_OWNER(owner, asdf_file_error_oom, asdf_value_error_oom) \
    (owner, __FILE__, __LINE__)

/// Records the system error `errnum` on a file or a value.
#define ASDF_ERROR_SYSTEM(owner, errnum)                                         \
    ASDF_DETAIL_BY_OWNER(owner, asdf_file_error_system, asdf_value_error_system) \
    (owner, errnum, __FILE__, __LINE__)

ASDF_END_DECLS

#endif
