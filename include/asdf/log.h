// Log messages: levels, settings and handlers.
#ifndef ASDF_LOG_H
#define ASDF_LOG_H

#include <asdf/util.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// How much a message matters. As a threshold, the least that is shown.
typedef enum {
    /// As a threshold: use `ASDF_LOG_LEVEL` from the environment, or else `ASDF_LOG_WARN`.
    ASDF_LOG_DEFAULT = 0,
    /// Each step taken.
    ASDF_LOG_TRACE = 1,
    /// Help in finding a fault.
    ASDF_LOG_DEBUG = 2,
    /// Normal progress.
    ASDF_LOG_INFO = 3,
    /// Something is odd, but the call goes on.
    ASDF_LOG_WARN = 4,
    /// A call failed.
    ASDF_LOG_ERROR = 5,
    /// The library cannot do its work.
    ASDF_LOG_FATAL = 6,
    /// As a threshold: show nothing.
    ASDF_LOG_NONE = 7,
} asdf_log_level_t;

/// The parts of the line `[WARN ] (libasdf)file.c:12: text`.
typedef enum {
    /// The level, in brackets.
    ASDF_LOG_FIELD_LEVEL = 1,
    /// The package, in parentheses.
    ASDF_LOG_FIELD_PACKAGE = 2,
    /// The source file.
    ASDF_LOG_FIELD_FILE = 4,
    /// The source line.
    ASDF_LOG_FIELD_LINE = 8,
    /// The text.
    ASDF_LOG_FIELD_MSG = 16,
} asdf_log_field_t;

/// One message. It and its strings last only until the handler returns.
typedef struct {
    /// From `ASDF_LOG_TRACE` to `ASDF_LOG_FATAL`.
    asdf_log_level_t level;
    /// The name of the package that logged it.
    const char *package;
    /// The source file that logged it.
    const char *file;
    /// The line in that file.
    int lineno;
    /// The whole text, without a final newline.
    const char *msg;
} asdf_log_rec_t;

/// A set of `asdf_log_field_t` bits.
typedef uint64_t asdf_log_fields_t;

/// Receives each message that reaches the threshold, on the thread that logs it. It may call the
/// library, and log too.
typedef void (*asdf_log_handler_t)(const asdf_log_rec_t *rec, void *userdata);

/// Where messages go, and which. Zero fields mean defaults.
typedef struct {
    /// Where the default handler writes; NULL means `stderr`. Keep it open as long as the file.
    FILE *stream;
    /// The threshold.
    asdf_log_level_t level;
    /// The parts of a line that the default handler writes; 0 means all.
    asdf_log_fields_t fields;
    /// Never use colour, even on a terminal.
    bool no_color;
    /// Replaces the default handler, unless NULL.
    asdf_log_handler_t handler;
    /// The second argument of `handler`.
    void *handler_userdata;
    /// Room for later versions; leave it zero.
    void *_reserved[4];
} asdf_log_cfg_t;

/// Writes a message as one line, and flushes the stream. A custom handler may call it to pass a
/// message on.
///
/// `userdata` is an `asdf_log_cfg_t *`, of which `stream`, `fields` and `no_color` are used, or
/// NULL for the defaults. Colour is used if `ASDF_LOG_COLOR` is `1` in the environment, or if it is
/// not `0` and the stream is a terminal. Control characters other than newline and tab are
/// written as escapes. Nothing is kept, and `errno` is unchanged.
///
/// Requires:
/// Each pointer is NULL or valid.
ASDF_EXPORT void asdf_log_default_handler(const asdf_log_rec_t *rec, void *userdata);

// END GENERATED

/// One more than the highest level that a message can have.
#define ASDF_LOG_NUM_LEVELS (ASDF_LOG_FATAL + 1)

/// Every part of a log line.
#define ASDF_LOG_FIELD_ALL 31

/// Expands to `X(enumerator, bit number)` for each part of a log line.
#define ASDF_LOG_FIELDS(X)       \
    X(ASDF_LOG_FIELD_LEVEL, 0)   \
    X(ASDF_LOG_FIELD_PACKAGE, 1) \
    X(ASDF_LOG_FIELD_FILE, 2)    \
    X(ASDF_LOG_FIELD_LINE, 3)    \
    X(ASDF_LOG_FIELD_MSG, 4)

/// Logs a `printf` message with the settings of `file`, or with the defaults if it is NULL.
///
/// A level below the threshold, or outside `ASDF_LOG_TRACE` to `ASDF_LOG_FATAL`, logs nothing.
/// No argument is kept, and `errno` is unchanged.
ASDF_EXPORT void asdf_file_log(const asdf_file_t *file, asdf_log_level_t level,
                               const char *src_file, int lineno, const char *format, ...);

/// `ASDF_LOG(file, level, format, ...)` logs a message with the place of the call.
#ifdef ASDF_LOG_ENABLED
#define ASDF_LOG(file, level, ...) asdf_file_log(file, level, __FILE__, __LINE__, __VA_ARGS__)
#else
#define ASDF_LOG(file, level, ...) ((void)0)
#endif

ASDF_END_DECLS

#endif
