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

/// Gives the array a zeroed buffer of `asdf_ndarray_nbytes` bytes; NULL if that is 0 or too many.
/// A repeat gives the same buffer, unless the array has outgrown it. An array that was read from
/// a file keeps its mask, its compressor, its `offset` and its `strides`.
///
/// The struct owns the buffer until a set moves it to a file; after that, this call makes a new
/// one. If it is never set, `asdf_ndarray_data_dealloc` frees it.
ASDF_EXPORT void *asdf_ndarray_data_alloc(asdf_ndarray_t *ndarray);

/// As `asdf_ndarray_data_alloc`, but `file` owns the buffer from the start and frees it at
/// `asdf_close`. This suits a struct that is a local of a serializer.
ASDF_EXPORT void *asdf_ndarray_data_alloc_temp(asdf_file_t *file, asdf_ndarray_t *ndarray);

/// As `asdf_ndarray_data_alloc`, and fills the buffer from `src`, which stays the caller's.
ASDF_EXPORT asdf_ndarray_err_t asdf_ndarray_data_copy(asdf_ndarray_t *ndarray, const void *src);

/// Drops the struct's own hold on its data. It touches no file, and is harmless after a set,
/// after `asdf_close`, or twice.
ASDF_EXPORT void asdf_ndarray_data_dealloc(asdf_ndarray_t *ndarray);

/// The decompressed bytes of the array's block from `offset` on, in the stored byte order and
/// perhaps unaligned; strides are not applied. `size`, if not NULL, receives how many there are.
/// They belong to the array. NULL, with size 0, if there are none.
ASDF_EXPORT const void *asdf_ndarray_data(asdf_ndarray_t *ndarray, size_t *size);

/// As `asdf_ndarray_data`, but a compressed block gives all its stored bytes.
ASDF_EXPORT const void *asdf_ndarray_data_raw(asdf_ndarray_t *ndarray, size_t *size);

/// The block of an array that was read from one in its file, or else NULL. The handle belongs to
/// the array: do not close it.
ASDF_EXPORT asdf_block_t *asdf_ndarray_block(asdf_ndarray_t *ndarray);

/// Chooses the compressor for the next set: `"zlib"`, `"bzp2"`, `"lz4"`, `"zstd"`, or NULL or
/// `""` for none. Any other name makes that set fail. Returns 0, or -1 for a NULL array.
ASDF_EXPORT int asdf_ndarray_compression_set(asdf_ndarray_t *ndarray, const char *compression);

/// Where the array was read from or is to be stored: inline, or else in an internal block.
ASDF_EXPORT asdf_array_storage_t asdf_ndarray_storage(asdf_ndarray_t *ndarray);

/// Chooses where the next set stores the array. External storage is logged and ignored.
ASDF_EXPORT void asdf_ndarray_storage_set(asdf_ndarray_t *ndarray, asdf_array_storage_t storage);

/// The number of elements, saturating at `UINT64_MAX`. With `ndim` 0 it is 0 if `shape` is NULL,
/// and otherwise 1, as for an array read with `shape: []`.
ASDF_EXPORT uint64_t asdf_ndarray_size(const asdf_ndarray_t *ndarray);

/// The size in bytes of all elements when packed, saturating at `UINT64_MAX`.
ASDF_EXPORT uint64_t asdf_ndarray_nbytes(const asdf_ndarray_t *ndarray);

/// Whether the value at `path` is an array.
ASDF_EXPORT bool asdf_is_ndarray(asdf_file_t *file, const char *path);

/// Whether the value is an array.
ASDF_EXPORT bool asdf_value_is_ndarray(asdf_value_t *value);

/// Reads an array at `path`. The caller releases it with `asdf_ndarray_destroy`. It may outlive
/// the file, unless that was opened from memory or from a stream.
ASDF_EXPORT
asdf_value_err_t asdf_get_ndarray(asdf_file_t *file,
                                  const char *path,
                                  asdf_ndarray_t **out);

/// Reads the value as an array. The caller releases it with `asdf_ndarray_destroy`.
ASDF_EXPORT asdf_value_err_t asdf_value_as_ndarray(asdf_value_t *value, asdf_ndarray_t **out);

/// Sets `path` to an array. The struct stays the caller's. Its description is copied at once.
///
/// A buffer from `asdf_ndarray_data_alloc` moves to the file, which keeps it until `asdf_close`.
/// It may be filled until the write, unless the array is stored inline. An array that was read
/// from a file shares its block and brings its mask.
///
/// Once an array has been replaced, a later set may move its buffer from memory to a temporary
/// file. The address and the contents stay, but no thread may fill it during that call.
ASDF_EXPORT
asdf_value_err_t asdf_set_ndarray(asdf_file_t *file,
                                  const char *path,
                                  const asdf_ndarray_t *obj);

/// As `asdf_set_ndarray`, into a detached value that the caller inserts or destroys.
ASDF_EXPORT asdf_value_t *asdf_value_of_ndarray(asdf_file_t *file, const asdf_ndarray_t *obj);

/// A deep copy; NULL on failure. The caller releases it with `asdf_ndarray_destroy`. It has its
/// own buffer and keeps the compressor. An array whose checksum is wrong is not copied.
ASDF_EXPORT asdf_ndarray_t *asdf_ndarray_copy(asdf_file_t *file, const asdf_ndarray_t *src);

/// Makes a deep copy in `dst`, which the caller releases with `asdf_ndarray_deinit`.
ASDF_EXPORT
bool asdf_ndarray_copy_into(asdf_file_t *file,
                            const asdf_ndarray_t *src,
                            asdf_ndarray_t *dst);

/// Copies a list that ends with NULL. The caller destroys each copy and frees the list.
ASDF_EXPORT asdf_ndarray_t **asdf_ndarray_array_copy(asdf_file_t *file, const asdf_ndarray_t **src);

/// Frees all that the struct points to, which must come from `malloc`, and zeroes it.
ASDF_EXPORT void asdf_ndarray_deinit(asdf_ndarray_t *obj);

/// As `asdf_ndarray_deinit`, and then frees the struct. NULL is ignored.
ASDF_EXPORT void asdf_ndarray_destroy(asdf_ndarray_t *obj);

/// Reads all elements: packed, in row-major order and the host's byte order, as `dst_t`.
///
/// `ASDF_DATATYPE_SOURCE` keeps the array's own type, whatever it is. Masks are not applied. If
/// `*dst` is NULL it receives a buffer that the caller frees; otherwise it must have room.
///
/// `ASDF_NDARRAY_ERR_OVERFLOW` is not a failure: all elements are delivered, and those out of
/// range are clamped (integers) or infinite (floats). Any other error leaves `*dst` as it was. If
/// the block is missing or damaged, the result is `ASDF_NDARRAY_ERR_OUT_OF_BOUNDS` and the file's
/// error says why.
ASDF_EXPORT
asdf_ndarray_err_t asdf_ndarray_read_all(asdf_ndarray_t *ndarray,
                                         asdf_scalar_datatype_t dst_t,
                                         void **dst);

/// As `asdf_ndarray_read_all`, for the tile of `shape` at `origin`; each has `ndim` values.
ASDF_EXPORT
asdf_ndarray_err_t asdf_ndarray_read_tile_ndim(asdf_ndarray_t *ndarray,
                                               const uint64_t *origin,
                                               const uint64_t *shape,
                                               asdf_scalar_datatype_t dst_t,
                                               void **dst);

/// As `asdf_ndarray_read_all`, for a rectangle: `x` runs along the last axis and `y` along the
/// one before. `plane_origin` has an index for each axis before those, or is NULL for zeros.
ASDF_EXPORT
asdf_ndarray_err_t asdf_ndarray_read_tile_2d(asdf_ndarray_t *ndarray,
                                             uint64_t x,
                                             uint64_t y,
                                             uint64_t width,
                                             uint64_t height,
                                             const uint64_t *plane_origin,
                                             asdf_scalar_datatype_t dst_t,
                                             void **dst);

/// Reads the element at `indices`, as `dst_t`, into the caller's room at `dst`.
ASDF_EXPORT
asdf_ndarray_err_t asdf_ndarray_read_at(asdf_ndarray_t *ndarray,
                                        const uint64_t *indices,
                                        asdf_scalar_datatype_t dst_t,
                                        void *dst);

/// The element at `indices` as an `int8_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
ASDF_EXPORT
int8_t asdf_ndarray_read_int8_at(asdf_ndarray_t *ndarray,
                                 const uint64_t *indices,
                                 asdf_ndarray_err_t *err);

/// The element at `indices` as an `int16_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
ASDF_EXPORT
int16_t asdf_ndarray_read_int16_at(asdf_ndarray_t *ndarray,
                                   const uint64_t *indices,
                                   asdf_ndarray_err_t *err);

/// The element at `indices` as an `int32_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
ASDF_EXPORT
int32_t asdf_ndarray_read_int32_at(asdf_ndarray_t *ndarray,
                                   const uint64_t *indices,
                                   asdf_ndarray_err_t *err);

/// The element at `indices` as an `int64_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
ASDF_EXPORT
int64_t asdf_ndarray_read_int64_at(asdf_ndarray_t *ndarray,
                                   const uint64_t *indices,
                                   asdf_ndarray_err_t *err);

/// The element at `indices` as a `uint8_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
ASDF_EXPORT
uint8_t asdf_ndarray_read_uint8_at(asdf_ndarray_t *ndarray,
                                   const uint64_t *indices,
                                   asdf_ndarray_err_t *err);

/// The element at `indices` as a `uint16_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
ASDF_EXPORT
uint16_t asdf_ndarray_read_uint16_at(asdf_ndarray_t *ndarray,
                                     const uint64_t *indices,
                                     asdf_ndarray_err_t *err);

/// The element at `indices` as a `uint32_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
ASDF_EXPORT
uint32_t asdf_ndarray_read_uint32_at(asdf_ndarray_t *ndarray,
                                     const uint64_t *indices,
                                     asdf_ndarray_err_t *err);

/// The element at `indices` as a `uint64_t`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
ASDF_EXPORT
uint64_t asdf_ndarray_read_uint64_at(asdf_ndarray_t *ndarray,
                                     const uint64_t *indices,
                                     asdf_ndarray_err_t *err);

/// The element at `indices` as a `float`: clamped on overflow, and 0 on any other error. `err` may
/// be NULL.
ASDF_EXPORT
float asdf_ndarray_read_float32_at(asdf_ndarray_t *ndarray,
                                   const uint64_t *indices,
                                   asdf_ndarray_err_t *err);

/// The element at `indices` as a `double`: clamped on overflow, and 0 on any other error. `err`
/// may be NULL.
ASDF_EXPORT
double asdf_ndarray_read_float64_at(asdf_ndarray_t *ndarray,
                                    const uint64_t *indices,
                                    asdf_ndarray_err_t *err);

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
