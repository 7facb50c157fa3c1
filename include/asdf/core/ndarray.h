// Arrays: reading tiles and single elements, and writing new arrays.
#ifndef ASDF_CORE_NDARRAY_H
#define ASDF_CORE_NDARRAY_H

#include <asdf/core/datatype.h>
#include <asdf/emitter.h>
#include <asdf/extension.h>
#include <asdf/util.h>

ASDF_BEGIN_DECLS

/// The tag that arrays are written with.
#define ASDF_CORE_NDARRAY_TAG ASDF_CORE_TAG_PREFIX "ndarray-1.1.0"

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// The result of reading from an array.
typedef enum {
    /// Success.
    ASDF_NDARRAY_OK = 0,
    /// The tile leaves the array, or the array leaves its block.
    ASDF_NDARRAY_ERR_OUT_OF_BOUNDS = 1,
    /// Memory could not be had.
    ASDF_NDARRAY_ERR_OOM = 2,
    /// An argument is unusable, or the data cannot be read.
    ASDF_NDARRAY_ERR_INVAL = 3,
    /// Some elements did not fit and were clamped. The output is complete, and yours to free.
    ASDF_NDARRAY_ERR_OVERFLOW = 4,
    /// There is no conversion between the two types.
    ASDF_NDARRAY_ERR_CONVERSION = 5,
} asdf_ndarray_err_t;

/// An array. Each read uses the fields as they then stand. To write a new array, start from a
/// zeroed struct.
typedef struct {
    /// The number of the block that holds the data.
    size_t source;
    /// The number of axes.
    uint32_t ndim;
    /// The length of each axis, outermost first.
    const uint64_t *shape;
    /// The type of an element.
    asdf_datatype_t datatype;
    /// The byte order of the stored elements.
    asdf_byteorder_t byteorder;
    /// The bytes from the start of the decompressed block to the first element.
    uint64_t offset;
    /// The bytes from one element to the next along each axis, or NULL for packed row-major order.
    const int64_t *strides;
    /// The link to the data. It belongs to the library; start it as NULL.
    void *_reserved;
} asdf_ndarray_t;

// END GENERATED

#ifdef ASDF_HAVE_FLOAT16
/// Reads one element as a `_Float16`, in the way of `asdf_ndarray_read_float32_at`.
__extension__ ASDF_EXPORT _Float16 asdf_ndarray_read_float16_at(asdf_ndarray_t *ndarray,
                                                                const uint64_t *indices,
                                                                asdf_ndarray_err_t *err);
#define ASDF_DETAIL_FLOAT16_READER , _Float16: asdf_ndarray_read_float16_at
#else
#define ASDF_DETAIL_FLOAT16_READER
#endif

#ifndef __cplusplus

/// `asdf_ndarray_at(ndarray, type, index...)` is the element at those indices, converted to the C
/// type `type`, or 0 on an error. C only; `ndarray` is evaluated twice.
#define asdf_ndarray_at(ndarray, type, ...) asdf_ndarray_at_err(ndarray, type, NULL, __VA_ARGS__)

/// Does the same, and stores the result code in `*err`. A count of indices other than `ndim` gives
/// `ASDF_NDARRAY_ERR_INVAL`.
#define asdf_ndarray_at_err(ndarray, type, err, ...)               \
    ASDF_DETAIL_READER(type)                                       \
    (ndarray,                                                      \
     asdf_detail_indices(ndarray, (const uint64_t[]){__VA_ARGS__}, \
                         sizeof(const uint64_t[]){__VA_ARGS__}),   \
     err)

#define ASDF_DETAIL_READER(type)               \
    (__extension__ _Generic((type)0,           \
        int8_t: asdf_ndarray_read_int8_at,     \
        int16_t: asdf_ndarray_read_int16_at,   \
        int32_t: asdf_ndarray_read_int32_at,   \
        int64_t: asdf_ndarray_read_int64_at,   \
        uint8_t: asdf_ndarray_read_uint8_at,   \
        uint16_t: asdf_ndarray_read_uint16_at, \
        uint32_t: asdf_ndarray_read_uint32_at, \
        uint64_t: asdf_ndarray_read_uint64_at, \
        float: asdf_ndarray_read_float32_at,   \
        double: asdf_ndarray_read_float64_at ASDF_DETAIL_FLOAT16_READER))

static inline const uint64_t *asdf_detail_indices(const asdf_ndarray_t *ndarray,
                                                  const uint64_t *indices, size_t size) {
    return ndarray && size == ndarray->ndim * sizeof *indices ? indices : NULL;
}

#endif

ASDF_END_DECLS

#endif
