// Instants, in the formats and scales that astropy writes.
#ifndef ASDF_CORE_TIME_H
#define ASDF_CORE_TIME_H

#include <sys/time.h>
#include <time.h>

#include <asdf/extension.h>

ASDF_BEGIN_DECLS

/// The tag that times are written with, and that tag without its version.
#define ASDF_CORE_TIME_TAG ASDF_CORE_TIME_TAG_BASE "1.4.0"
#define ASDF_CORE_TIME_TAG_BASE "tag:stsci.edu:asdf/time/time-"

/// The room that the text of a time needs, its terminator included.
#define ASDF_TIME_TIMESTR_MAXLEN 255

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// How the text of a time is to be read. The names are astropy's.
typedef enum {
    ASDF_TIME_FORMAT_ISO = 0,
    ASDF_TIME_FORMAT_YDAY = 1,
    ASDF_TIME_FORMAT_BYEAR = 2,
    ASDF_TIME_FORMAT_JYEAR = 3,
    ASDF_TIME_FORMAT_DECIMALYEAR = 4,
    ASDF_TIME_FORMAT_JD = 5,
    ASDF_TIME_FORMAT_MJD = 6,
    ASDF_TIME_FORMAT_GPS = 7,
    ASDF_TIME_FORMAT_UNIX = 8,
    ASDF_TIME_FORMAT_UTIME = 9,
    ASDF_TIME_FORMAT_TAI_SECONDS = 10,
    ASDF_TIME_FORMAT_CXCSEC = 11,
    ASDF_TIME_FORMAT_GALEXSEC = 12,
    ASDF_TIME_FORMAT_UNIX_TAI = 13,
    ASDF_TIME_FORMAT_RESERVED1 = 14,
    ASDF_TIME_FORMAT_BYEAR_STR = 15,
    ASDF_TIME_FORMAT_DATETIME = 16,
    ASDF_TIME_FORMAT_FITS = 17,
    ASDF_TIME_FORMAT_ISOT = 18,
    ASDF_TIME_FORMAT_JYEAR_STR = 19,
    ASDF_TIME_FORMAT_PLOT_DATE = 20,
    ASDF_TIME_FORMAT_YMDHMS = 21,
    ASDF_TIME_FORMAT_DATETIME64 = 22,
} asdf_time_format_t;

/// The time scale that a time is counted in.
typedef enum {
    ASDF_TIME_SCALE_UTC = 0,
    ASDF_TIME_SCALE_TAI = 1,
    ASDF_TIME_SCALE_TCB = 2,
    ASDF_TIME_SCALE_TCG = 3,
    ASDF_TIME_SCALE_TDB = 4,
    ASDF_TIME_SCALE_TT = 5,
    ASDF_TIME_SCALE_UT1 = 6,
} asdf_time_scale_t;

/// The calendar reading of a time in its own scale, without leap seconds.
typedef struct {
    /// Seconds and nanoseconds since the start of 1970.
    struct timespec ts;
    /// The same instant as a date and a time of day.
    struct tm tm;
} asdf_time_info_t;

/// Where on Earth a time was measured. All zeros means nowhere in particular.
typedef struct {
    /// Degrees east.
    double longitude;
    /// Degrees north.
    double latitude;
    /// Metres above the reference ellipsoid.
    double height;
} asdf_time_location_t;

/// An instant.
typedef struct {
    /// The text of the time, as the file has it.
    char *value;
    /// Derived from the other fields by a read or by `asdf_time_parse`; never written.
    asdf_time_info_t info;
    /// How to read `value`.
    asdf_time_format_t format;
    /// The scale of `value`.
    asdf_time_scale_t scale;
    /// Where it was measured.
    asdf_time_location_t location;
} asdf_time_t;

/// Fills `info` from `value`, `format` and `scale`. Returns 0, or -1 with `info` zeroed.
ASDF_EXPORT int asdf_time_parse(asdf_time_t *time);

/// The name of a format, such as `"mjd"`, or NULL if it has none. The string is static.
ASDF_EXPORT const char *asdf_time_format_string(asdf_time_format_t format);

/// Whether the value at `path` is a time.
ASDF_EXPORT bool asdf_is_time(asdf_file_t *file, const char *path);

/// Whether the value is a time.
ASDF_EXPORT bool asdf_value_is_time(asdf_value_t *value);

/// Reads a time at `path`. The caller releases it with `asdf_time_destroy`.
ASDF_EXPORT asdf_value_err_t asdf_get_time(asdf_file_t *file, const char *path, asdf_time_t **out);

/// Reads the value as a time. The caller releases it with `asdf_time_destroy`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_time(asdf_value_t *value, asdf_time_t **out);

/// Sets `path` to a time. The struct stays the caller's.
ASDF_EXPORT
asdf_value_err_t asdf_set_time(asdf_file_t *file,
                               const char *path,
                               const asdf_time_t *obj);

/// As `asdf_set_time`, into a detached value that the caller inserts or destroys.
ASDF_EXPORT asdf_value_t *asdf_value_of_time(asdf_file_t *file, const asdf_time_t *obj);

/// A deep copy; NULL on failure. The caller releases it with `asdf_time_destroy`.
ASDF_EXPORT asdf_time_t *asdf_time_copy(asdf_file_t *file, const asdf_time_t *src);

/// Makes a deep copy in `dst`, which the caller releases with `asdf_time_deinit`.
ASDF_EXPORT bool asdf_time_copy_into(asdf_file_t *file, const asdf_time_t *src, asdf_time_t *dst);

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
ASDF_EXPORT asdf_time_t **asdf_time_array_copy(asdf_file_t *file, const asdf_time_t **src);

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
ASDF_EXPORT void asdf_time_deinit(asdf_time_t *obj);

/// As `asdf_time_deinit`, and then frees the struct. NULL is ignored.
ASDF_EXPORT void asdf_time_destroy(asdf_time_t *obj);

// END GENERATED

ASDF_END_DECLS

#endif
