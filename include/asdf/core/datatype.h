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

// END GENERATED

/// The bytes in one number or boolean of this kind; 0 for strings, records and unknown kinds.
static inline size_t asdf_scalar_datatype_size(asdf_scalar_datatype_t kind) {
    // In the order of the enumerators, up to ASDF_DATATYPE_BOOL8.
    static const unsigned char sizes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 8, 16, 1};
    return (size_t)kind < sizeof sizes ? sizes[kind] : 0;
}

ASDF_END_DECLS

#endif
