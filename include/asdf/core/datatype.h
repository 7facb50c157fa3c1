// The types of array elements.
#ifndef ASDF_CORE_DATATYPE_H
#define ASDF_CORE_DATATYPE_H

#include <asdf/core/asdf.h>
#include <asdf/extension.h>

ASDF_BEGIN_DECLS

/// The tag that datatypes are written with.
#define ASDF_CORE_DATATYPE_TAG ASDF_CORE_TAG_PREFIX "datatype-1.0.0"

/// Asks a read for the array's own element type.
#define ASDF_DATATYPE_SOURCE ASDF_DATATYPE_UNKNOWN

typedef struct asdf_datatype asdf_datatype_t;

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// The kind of an array element.
typedef enum {
    ASDF_DATATYPE_UNKNOWN = 0,
    ASDF_DATATYPE_INT8 = 1,
    ASDF_DATATYPE_UINT8 = 2,
    ASDF_DATATYPE_INT16 = 3,
    ASDF_DATATYPE_UINT16 = 4,
    ASDF_DATATYPE_INT32 = 5,
    ASDF_DATATYPE_UINT32 = 6,
    ASDF_DATATYPE_INT64 = 7,
    ASDF_DATATYPE_UINT64 = 8,
    ASDF_DATATYPE_FLOAT16 = 9,
    ASDF_DATATYPE_FLOAT32 = 10,
    ASDF_DATATYPE_FLOAT64 = 11,
    ASDF_DATATYPE_COMPLEX64 = 12,
    ASDF_DATATYPE_COMPLEX128 = 13,
    ASDF_DATATYPE_BOOL8 = 14,
    ASDF_DATATYPE_ASCII = 15,
    ASDF_DATATYPE_UCS4 = 16,
    ASDF_DATATYPE_STRUCTURED = 17,
} asdf_scalar_datatype_t;

/// The order of the bytes in a stored number.
typedef enum {
    /// Not a byte order.
    ASDF_BYTEORDER_INVALID = -1,
    /// None was chosen, which comes to little-endian.
    ASDF_BYTEORDER_DEFAULT = 0,
    /// Most significant byte first; the character `>`.
    ASDF_BYTEORDER_BIG = 62,
    /// Least significant byte first; the character `<`.
    ASDF_BYTEORDER_LITTLE = 60,
} asdf_byteorder_t;

/// The type of an array element, or of one field of a record.
struct asdf_datatype {
    /// Its kind.
    asdf_scalar_datatype_t type;
    /// Its size in bytes. Set it for strings (four bytes to a UCS-4 character); for other kinds
    /// `asdf_datatype_size` fills it in.
    uint64_t size;
    /// The name of a field, or NULL.
    const char *name;
    /// The byte order of a field.
    asdf_byteorder_t byteorder;
    /// The number of axes of a field that is itself an array, or 0.
    uint32_t ndim;
    /// The length of each of those axes.
    const uint64_t *shape;
    /// The number of fields of a record, or 0.
    uint32_t nfields;
    /// Those fields, in stored order.
    const asdf_datatype_t *fields;
};

/// The numeric or boolean type with this name, such as `"float32"`; else `ASDF_DATATYPE_UNKNOWN`.
ASDF_EXPORT asdf_scalar_datatype_t asdf_scalar_datatype_from_string(const char *name);

/// The name of a type. The string is static.
ASDF_EXPORT const char *asdf_scalar_datatype_to_string(asdf_scalar_datatype_t datatype);

/// The size in bytes of one element, or of a whole field with its shape, saturating at
/// `UINT64_MAX`. If the struct's `size` is 0, the result is computed and stored there.
ASDF_EXPORT uint64_t asdf_datatype_size(asdf_datatype_t *datatype);

/// Whether the value at `path` is a datatype.
ASDF_EXPORT bool asdf_is_datatype(asdf_file_t *file, const char *path);

/// Whether the value is a datatype.
ASDF_EXPORT bool asdf_value_is_datatype(asdf_value_t *value);

/// Reads a datatype at `path`. The caller releases it with `asdf_datatype_destroy`.
ASDF_EXPORT
asdf_value_err_t asdf_get_datatype(asdf_file_t *file,
                                   const char *path,
                                   asdf_datatype_t **out);

/// Reads the value as a datatype. The caller releases it with `asdf_datatype_destroy`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_datatype(asdf_value_t *value, asdf_datatype_t **out);

/// Sets `path` to a datatype. The struct stays the caller's.
ASDF_EXPORT
asdf_value_err_t asdf_set_datatype(asdf_file_t *file,
                                   const char *path,
                                   const asdf_datatype_t *obj);

/// As `asdf_set_datatype`, into a detached value that the caller inserts or destroys.
ASDF_EXPORT asdf_value_t *asdf_value_of_datatype(asdf_file_t *file, const asdf_datatype_t *obj);

/// A deep copy; NULL on failure. The caller releases it with `asdf_datatype_destroy`.
ASDF_EXPORT asdf_datatype_t *asdf_datatype_copy(asdf_file_t *file, const asdf_datatype_t *src);

/// Makes a deep copy in `dst`, which the caller releases with `asdf_datatype_deinit`.
ASDF_EXPORT
bool asdf_datatype_copy_into(asdf_file_t *file,
                             const asdf_datatype_t *src,
                             asdf_datatype_t *dst);

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
ASDF_EXPORT
asdf_datatype_t **asdf_datatype_array_copy(asdf_file_t *file,
                                           const asdf_datatype_t **src);

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
ASDF_EXPORT void asdf_datatype_deinit(asdf_datatype_t *obj);

/// As `asdf_datatype_deinit`, and then frees the struct. NULL is ignored.
ASDF_EXPORT void asdf_datatype_destroy(asdf_datatype_t *obj);

// END GENERATED

/// The bytes in one number or boolean of this kind; 0 for strings, records and unknown kinds.
static inline size_t asdf_scalar_datatype_size(asdf_scalar_datatype_t kind) {
    // In the order of the enumerators, up to ASDF_DATATYPE_BOOL8.
    static const unsigned char sizes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 8, 16, 1};
    return (size_t)kind < sizeof sizes ? sizes[kind] : 0;
}

ASDF_END_DECLS

#endif
