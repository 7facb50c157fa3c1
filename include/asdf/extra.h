// Calls that only this implementation of libasdf has. Their names start with `asdfx_`, and <asdf.h>
// leaves them out, so a program that does not include this header links with either library.
#ifndef ASDF_EXTRA_H
#define ASDF_EXTRA_H

#include <stddef.h>

#include <asdf.h>

ASDF_BEGIN_DECLS

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// In place of a channel's number: all channels together.
#define ASDFX_CUBE_ALL_CHANNELS -1

/// What an item is, and which of its fields count.
typedef enum {
    /// Null.
    ASDFX_KIND_NULL = 0,
    /// True if `integer` is not 0.
    ASDFX_KIND_BOOL = 1,
    /// The value `integer`.
    ASDFX_KIND_INTEGER = 2,
    /// The value `real`.
    ASDFX_KIND_FLOAT = 3,
    /// The value with the parts `real` and `imaginary`.
    ASDFX_KIND_COMPLEX = 4,
    /// The `size` bytes of UTF-8 at offset `integer` of the text.
    ASDFX_KIND_STRING = 5,
    /// As a string that spells an integer. To write, it starts with `0x` or `-0x`; one that was
    /// read may also be decimal, or have `0o` or `0b`.
    ASDFX_KIND_BIG_INTEGER = 6,
    /// As a string that spells a date, or a date and time, in ISO 8601.
    ASDFX_KIND_TIMESTAMP = 7,
    /// The `size` items from number `integer` on.
    ASDFX_KIND_SEQUENCE = 8,
    /// The `size` items from number `integer` on, which are keys and values in turn.
    ASDFX_KIND_MAPPING = 9,
    /// An array. When read, `integer` is for `asdfx_ndarray_of_item`; to write, it is a place in
    /// the list of arrays.
    ASDFX_KIND_NDARRAY = 10,
    /// The same node as the earlier item number `integer`.
    ASDFX_KIND_ALIAS = 11,
    /// Only to write: an array as `asdfx_set_pending` takes one, at place `integer` in the list of
    /// arrays. If `size` is 1, the next in that list is its mask, which is pending too.
    ASDFX_KIND_PENDING = 12,
} asdfx_kind_t;

/// The order in which elements are counted.
typedef enum {
    /// The last axis is the fastest, as in C and numpy.
    ASDFX_ROW_MAJOR = 0,
    /// The first axis is the fastest, as in Fortran and Julia.
    ASDFX_COLUMN_MAJOR = 1,
} asdfx_order_t;

/// What an axis measures.
typedef enum {
    /// None of the others, as a pixel axis.
    ASDFX_WCS_OTHER = 0,
    /// A celestial longitude, such as right ascension.
    ASDFX_WCS_LONGITUDE = 1,
    /// A celestial latitude.
    ASDFX_WCS_LATITUDE = 2,
    /// A wavelength, frequency, energy or velocity.
    ASDFX_WCS_SPECTRAL = 3,
    /// A time.
    ASDFX_WCS_TIME = 4,
    /// A Stokes parameter.
    ASDFX_WCS_STOKES = 5,
} asdfx_wcs_kind_t;

/// An image cube of an open file. Any number of threads may read it at once.
typedef struct asdfx_cube_t asdfx_cube_t;

/// What a validation found.
typedef struct asdfx_report_t asdfx_report_t;

/// Schemas, which are compiled as files need them. Threads that share it take turns.
typedef struct asdfx_schemas_t asdfx_schemas_t;

/// A streamed array on disk that takes rows. One thread at a time may use it.
typedef struct asdfx_stream_t asdfx_stream_t;

/// A table of an open file. Any number of threads may read it at once.
typedef struct asdfx_table_t asdfx_table_t;

/// A world coordinate system. Any number of threads may use it at once.
typedef struct asdfx_wcs_t asdfx_wcs_t;

/// A file that is being written. Any number of threads may give it bytes at once.
typedef struct asdfx_writer_t asdfx_writer_t;

/// One node of a flattened subtree.
typedef struct {
    /// What it is.
    asdfx_kind_t kind;
    /// The offset in the text of the terminated tag of a string or a container; 0 for none.
    uint32_t tag;
    /// See `asdfx_kind_t`, as for the fields below.
    uint64_t size;
    int64_t integer;
    double real;
    double imaginary;
} asdfx_item_t;

/// A flattened subtree. Its top is the first item, and children come after their container.
typedef struct {
    /// The items.
    const asdfx_item_t *items;
    /// How many there are.
    size_t count;
    /// The strings and tags that they refer to.
    const char *text;
    /// Its bytes.
    size_t text_size;
} asdfx_flat_t;

/// The node of an open file that an item stands for, or takes the place of.
typedef struct {
    /// The place of the file in a list, from 1; 0 for an item that is new.
    uint32_t file;
    /// The node's number, from `asdfx_flat_nodes`.
    uint32_t node;
    /// Whether the item is that node: a container then gets the item's tag and children, and any
    /// other item says nothing more. If not, the item takes over what a set would keep of the node.
    bool is_same;
} asdfx_origin_t;

/// What a cube is, and which derived data its reads use.
typedef struct {
    /// The number of axes, from 2 to 4.
    uint32_t ndim;
    /// The length of each of the `ndim` axes, outermost first.
    uint64_t shape[4];
    /// The type of the source's elements.
    asdf_scalar_datatype_t datatype;
    /// The type of a mipmap's elements: float32, or float64 if that could not hold the source's.
    asdf_scalar_datatype_t mipmap_datatype;
    /// The factor of the smallest mipmap that a build stores; 1 if the cube is too small for any.
    uint64_t top_factor;
    /// The number of bins in a histogram.
    uint64_t bins;
    /// Whether the source has a mask.
    bool is_masked;
    /// Whether a permuted copy is in use.
    bool has_permuted;
    /// Whether stored mipmaps are in use.
    bool has_mipmaps;
    /// Whether stored statistics of the channels and the cube are in use.
    bool has_statistics;
    /// Whether stored statistics of the Z profiles are in use.
    bool has_profile_statistics;
    /// Whether stored histograms are in use.
    bool has_histograms;
    /// Why the file's derived data is not used. NULL if it is, or if there is none.
    const char *fallback_reason;
    /// Which of the `ndim` axes is Stokes, Z, Y and X; -1 for one that the cube lacks.
    int32_t axes[4];
} asdfx_cube_info_t;

/// Statistics of the finite pixels of a cube, a channel or a Z profile.
typedef struct {
    /// The least value, or NaN if no pixel is finite.
    double min;
    /// The greatest value, or NaN.
    double max;
    /// The sum.
    double sum;
    /// The sum of squares.
    double sum_of_squares;
    /// The mean, or NaN.
    double mean;
    /// The standard deviation, or NaN.
    double stddev;
    /// How many pixels are finite.
    uint64_t finite;
    /// How many are NaN, infinite or masked.
    uint64_t non_finite;
} asdfx_cube_stats_t;

/// A stamp to cut, and the pixels that it got.
typedef struct {
    /// The file to write.
    const char *path;
    /// The right ascension in degrees.
    double ra;
    /// The declination in degrees.
    double dec;
    /// The columns that are wanted. Receives how many are on the image, or 0.
    uint64_t width;
    /// The same for the rows.
    uint64_t height;
    /// Receives the image's column at which the stamp starts, counted from 0.
    uint64_t x;
    /// Receives its row.
    uint64_t y;
} asdfx_stamp_t;

/// Says whether the call that is running is to stop.
typedef bool (*asdfx_should_stop_t)(void *data);

/// Where one field of a record goes in the caller's struct. `ASDFX_MEMBER` fills one in.
typedef struct {
    /// The field's name; `outer/inner` for a field of a field.
    const char *name;
    /// The member's numeric type, or `ASDF_DATATYPE_SOURCE` for the field's own.
    asdf_scalar_datatype_t type;
    /// The member's `offsetof`.
    size_t offset;
    /// The member's `sizeof`, which must be what the field comes to. One for a single string may
    /// be larger, and is filled up with zeros.
    size_t size;
} asdfx_member_t;

/// Bytes of a file that the library asks an `asdfx_read_t` for.
typedef struct {
    /// Where they start in the file.
    uint64_t offset;
    /// How many they are.
    size_t size;
    /// Where they go.
    void *buffer;
} asdfx_range_t;

/// Fills the buffers of all `count` ranges, which lie in the file, in order and apart. Returns 0,
/// or an `errno` value. Several threads may call it at once, the library's own among them. It must
/// not call the library on the same file.
typedef int (*asdfx_read_t)(void *userdata, const asdfx_range_t *ranges, size_t count);

/// One column of a table, to read or to write. Text is UTF-8, and NULL where there is none.
typedef struct {
    /// A part of a compound column, such as a sky coordinate, is called `whole.part`.
    const char *name;
    /// The values, with their mask. The first axis counts the rows, unless the column is ragged.
    asdf_ndarray_t *values;
    /// The unit, as the file spells it.
    const char *unit;
    /// Free text.
    const char *description;
    /// Whether the values are instants.
    bool is_time;
    /// How they are spelled, such as `mjd`. Dates as text need no format.
    const char *time_format;
    /// Such as `tdb`; NULL for the format's own scale.
    const char *time_scale;
    /// NULL unless the column is ragged. Row `n` then has the values from `offsets[n]` up to
    /// `offsets[n + 1]`.
    asdf_ndarray_t *offsets;
} asdfx_column_t;

/// Something that is wrong with a node.
typedef struct {
    /// The node's path in the tree.
    const char *path;
    /// Its line; 0 if it did not come from a file.
    size_t line;
    /// The `id` of the schema; "" for a rule of the format; for an unchecked tag, that tag.
    const char *schema;
    /// A short sentence.
    const char *message;
    /// How many nodes have an unchecked tag; otherwise 1.
    size_t count;
} asdfx_problem_t;

/// The indices `start`, `start + step` and so on along one axis.
typedef struct {
    /// The first index.
    uint64_t start;
    /// The number of indices.
    uint64_t count;
    /// The distance between them; negative to go backwards, never 0.
    int64_t step;
} asdfx_slice_t;

/// One axis of a frame. A text is empty, not NULL, where nothing is known.
typedef struct {
    /// Such as "lon".
    const char *name;
    /// Such as "deg".
    const char *unit;
    /// An IVOA content descriptor such as "pos.eq.ra", or a text that starts with "custom:".
    const char *physical_type;
    /// astropy's name for a celestial frame, such as "icrs", or for a time scale.
    const char *system;
    /// The equinox of a celestial frame, or the time that a time axis counts from.
    const char *epoch;
    /// What it measures.
    asdfx_wcs_kind_t kind;
} asdfx_wcs_axis_t;

/// A named set of axes.
typedef struct {
    /// Such as "detector".
    const char *name;
    /// The number of axes.
    uint32_t naxes;
    /// The axes, in the order of the coordinates.
    const asdfx_wcs_axis_t *axes;
} asdfx_wcs_frame_t;

/// What a WCS converts between.
typedef struct {
    /// The frame of pixel coordinates. They count from 0, x first, and are whole at a pixel's centre.
    const asdfx_wcs_frame_t *pixel;
    /// The frame of world coordinates.
    const asdfx_wcs_frame_t *world;
    /// The number of frames.
    uint32_t nframes;
    /// All frames, in order.
    const asdfx_wcs_frame_t *frames;
    /// The lowest and the highest coordinate of each pixel axis in turn; NULL if there is no box.
    const double *bounding_box;
    /// The length of each pixel axis; NULL if they are not stored.
    const uint64_t *pixel_shape;
    /// For each world axis, a bit for each pixel axis that it depends on, the first lowest.
    const uint64_t *dependence;
} asdfx_wcs_info_t;

/// Makes the tree of `file` that which `flat` lists, as `asdfx_unflatten` does, but out of the
/// nodes that `origins` names, one for each item. These keep their spelling, anchors, comments and
/// blocks, and an array all its keys.
///
/// `files` has `file_count` open files, which are only read. The first is NULL, or the one that
/// `file` has just been made from by `asdfx_reopen`. The nodes of the others are copied.
ASDF_EXPORT
asdf_value_err_t asdfx_assign(asdf_file_t *file,
                              const asdfx_flat_t *flat,
                              const asdf_ndarray_t *const *arrays,
                              size_t count,
                              const asdfx_origin_t *origins,
                              const asdf_file_t *const *files,
                              size_t file_count);

/// Opens again the bytes that `file` was opened from, as a file that may be changed and saved while
/// other threads read `file`. `config` may be NULL, and says how it logs and is written.
///
/// The caller closes the result with `asdf_close`; on failure it is NULL.
ASDF_EXPORT asdf_file_t *asdfx_reopen(asdf_file_t *file, asdf_config_t *config);

/// The version of the standard that the file follows, such as `1.6.0`, in `size` bytes at `out`.
/// Returns 0, or -1 if it cannot be read or does not fit.
ASDF_EXPORT int asdfx_standard_version(asdf_file_t *file, char *out, size_t size);

/// Has the next write store every block with `compression`, or plain if that is empty. External
/// blocks are brought in. Returns 0, or -1 if a block to be decoded has a wrong checksum.
ASDF_EXPORT int asdfx_recompress(asdf_file_t *file, const char *compression);

/// Opens the array at `path` as a cube, or gives NULL. Close it with `asdfx_cube_close`.
///
/// The array has 2 to 4 axes of real numbers. They have the roles that a build was given, or else
/// those of its FITS header, or else they are the last so many of Stokes, Z, Y and X.
///
/// Derived data from `asdf cube build` is used if it
/// still matches; if not, a warning says why, and reads get the same answers from the source.
/// `asdf_error(file)` has the cause when this or any other cube call fails.
ASDF_EXPORT asdfx_cube_t *asdfx_cube_open(asdf_file_t *file, const char *path);

/// As `asdfx_cube_open`, with the roles of the axes named outermost first, as in `"z,stokes,y,x"`.
/// NULL names none.
ASDF_EXPORT asdfx_cube_t *asdfx_cube_open_as(asdf_file_t *file, const char *path, const char *axes);

/// Frees a cube, before or after its file is closed. NULL is allowed.
ASDF_EXPORT void asdfx_cube_close(asdfx_cube_t *cube);

/// Describes the cube. The result belongs to it.
ASDF_EXPORT const asdfx_cube_info_t *asdfx_cube_info(const asdfx_cube_t *cube);

/// Reads `shape` pixels from `origin` on, `step` apart, from whichever copy costs less.
///
/// Each list has a value for each of the cube's axes; `step` may be NULL for neighbours. The output
/// is row-major in the source's axis order, of type `dst_t`, or of the source's own type for
/// `ASDF_DATATYPE_SOURCE`. Masked pixels are NaN if that is a float type. If `*dst` is NULL it gets
/// a new buffer, which you `free`; otherwise it must have room.
///
/// Requires:
/// The lists and `*dst` have the sizes given above.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_cube_read_region(const asdfx_cube_t *cube,
                                          const uint64_t *origin,
                                          const uint64_t *shape,
                                          const uint64_t *step,
                                          asdf_scalar_datatype_t dst_t,
                                          void **dst);

/// Reads the whole plane of two axes, `row_axis < column_axis`, that goes through `position`.
///
/// `position` has a value for each axis; those of the two are ignored. `dst_t` and `dst` are as for
/// `asdfx_cube_read_region`.
///
/// Requires:
/// As for `asdfx_cube_read_region`.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_cube_read_slice(const asdfx_cube_t *cube,
                                         uint32_t row_axis,
                                         uint32_t column_axis,
                                         const uint64_t *position,
                                         asdf_scalar_datatype_t dst_t,
                                         void **dst);

/// Reads the whole line along `axis` that goes through `position`, as `asdfx_cube_read_slice` does.
///
/// Requires:
/// As for `asdfx_cube_read_region`.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_cube_read_profile(const asdfx_cube_t *cube,
                                           uint32_t axis,
                                           const uint64_t *position,
                                           asdf_scalar_datatype_t dst_t,
                                           void **dst);

/// As `asdfx_cube_read_region`, but reads a tile of the mipmap of `factor`, a power of two.
///
/// Its Y and X are the source's divided by `factor` and rounded up, and each pixel is the mean of
/// the finite source pixels under it, or NaN. `ASDF_DATATYPE_SOURCE` gives the `mipmap_datatype`.
///
/// Requires:
/// As for `asdfx_cube_read_region`.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_cube_read_mipmap(const asdfx_cube_t *cube,
                                          uint64_t factor,
                                          const uint64_t *origin,
                                          const uint64_t *shape,
                                          const uint64_t *step,
                                          asdf_scalar_datatype_t dst_t,
                                          void **dst);

/// Gets the statistics of a channel, or of `ASDFX_CUBE_ALL_CHANNELS`, of one Stokes parameter.
///
/// Here and below, the index of an axis that the cube lacks is 0.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_cube_stats(const asdfx_cube_t *cube,
                                    uint64_t stokes,
                                    int64_t channel,
                                    asdfx_cube_stats_t *stats);

/// Gets the statistics of the Z profile at one pixel.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_cube_profile_stats(const asdfx_cube_t *cube,
                                            uint64_t stokes,
                                            uint64_t y,
                                            uint64_t x,
                                            asdfx_cube_stats_t *stats);

/// Gets the histogram of a channel, or of `ASDFX_CUBE_ALL_CHANNELS`, over its finite range.
///
/// `counts` receives `bins` values and `edges` one more. Either may be NULL.
///
/// Requires:
/// Both have that much room.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_cube_histogram(const asdfx_cube_t *cube,
                                        uint64_t stokes,
                                        int64_t channel,
                                        uint64_t *counts,
                                        double *edges);

/// For each of `count` `percents`, from 0 to 100, puts that percentile into `values`.
///
/// They are those of `numpy.percentile` for the finite pixels, or NaN if there are none. The pixels
/// are read, usually once or twice.
///
/// Requires:
/// Both lists have `count` values.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_cube_percentiles(const asdfx_cube_t *cube,
                                          uint64_t stokes,
                                          int64_t channel,
                                          const double *percents,
                                          size_t count,
                                          double *values);

/// As `asdfx_cube_percentiles`, but from the histogram alone, so each is right to within a bin.
///
/// Requires:
/// Both lists have `count` values.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_cube_estimate_percentiles(const asdfx_cube_t *cube,
                                                   uint64_t stokes,
                                                   int64_t channel,
                                                   const double *percents,
                                                   size_t count,
                                                   double *values);

/// For each channel, puts into `spectrum` the mean of the finite pixels in a box, or NaN.
///
/// Requires:
/// `spectrum` has room for a value for each channel.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_cube_mean_spectrum(const asdfx_cube_t *cube,
                                            uint64_t stokes,
                                            uint64_t y,
                                            uint64_t x,
                                            uint64_t height,
                                            uint64_t width,
                                            double *spectrum);

/// Writes `count` stamps of the file's image, and fetches the bytes that they share once.
///
/// A stamp has every array of the image's shape, cut around the pixel nearest to its position and
/// trimmed at the edges, with the metadata and a WCS that fits. `image` and `wcs` are paths in the
/// tree, or NULL to have them found. `ASDF_NDARRAY_ERR_OUT_OF_BOUNDS` means that some stamps are
/// outside the image and have a `width` of 0; the others are written. `asdf_error(file)` has the
/// cause of any failure. Threads may share the file.
///
/// Requires:
/// `stamps` has `count` items.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_cutouts(asdf_file_t *file,
                                 const char *image,
                                 const char *wcs,
                                 asdfx_stamp_t *stamps,
                                 size_t count);

/// Writes one square stamp to `path`, as `asdfx_cutouts` does.
///
/// Requires:
/// `path` is a terminated string.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_cutout(asdf_file_t *file,
                                const char *path,
                                double ra,
                                double dec,
                                uint64_t size);

/// Reads a right ascension, or else a declination, as degrees. `text` is degrees, or sexagesimal
/// as in `17:59:55.2` and `-28d30m`. Gives false if it is neither; `asdf_error(NULL)` says why.
ASDF_EXPORT bool asdfx_parse_angle(const char *text, bool is_ra, double *degrees);

/// As `asdf_ndarray_read_tile_ndim`, but the tile may lie partly or wholly outside the array, and
/// `origin` may be negative. Elements outside it, and masked ones, get the `dst_t` element at `fill`.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_read_tile_filled(asdf_ndarray_t *ndarray,
                                                  const int64_t *origin,
                                                  const uint64_t *shape,
                                                  asdf_scalar_datatype_t dst_t,
                                                  const void *fill,
                                                  void **dst);

/// The message of the last error that this thread met, on any file; NULL if there was none. It
/// lasts until the thread's next error. `code` and `errnum` may be NULL; they receive what
/// `asdf_error_code` and `asdf_error_errno` would give. Every call that fails sets it. A getter's
/// miss, mismatch or overflow is an answer and sets none; `asdfx_value_explain` words the last two.
ASDF_EXPORT const char *asdfx_last_error(asdf_error_code_t *code, int *errnum);

/// Gives the subtree at `path` as one list, which the caller releases with one `asdf_free`.
///
/// Scalars have the types that Python gives them, and one with a tag that is not YAML's own or
/// `core/complex` is a string. Merge keys are applied, and the root's tag is left out.
ASDF_EXPORT asdf_value_err_t asdfx_flatten(asdf_file_t *file, const char *path, asdfx_flat_t **out);

/// As `asdfx_flatten`, for the node with a number from `asdfx_flat_nodes`.
ASDF_EXPORT
asdf_value_err_t asdfx_flatten_node(asdf_file_t *file,
                                    uint32_t node,
                                    asdfx_flat_t **out);

/// As `asdfx_flatten`, for a sequence that describes `path` itself, for a binding that follows it
/// through values of its own. Each component has three items: its text, the value of a key that is
/// spelled so, and the number of the node that it leads to, or null. A malformed path is not found.
ASDF_EXPORT
asdf_value_err_t asdfx_flatten_path(asdf_file_t *file,
                                    const char *path,
                                    asdfx_flat_t **out);

/// The number of each item's node, in a list that this library made. Each opening of the same
/// bytes gives the same numbers. They belong to the list.
ASDF_EXPORT const uint32_t *asdfx_flat_nodes(const asdfx_flat_t *flat);

/// Reads the array whose item, in a list from this file, has this `integer`. Each opening of the
/// same bytes gives the same numbers. Inline integers of no stated type are `int64`, as in Python.
/// The caller releases `*out` with `asdf_ndarray_destroy`.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_of_item(asdf_file_t *file,
                                         int64_t integer,
                                         asdf_ndarray_t **out);

/// Gives a positive integer that stands for the array as it is now, until `asdfx_handle_close`.
/// It may outlive the array and the file, and means nothing in another process.
ASDF_EXPORT asdf_ndarray_err_t asdfx_handle_open(asdf_ndarray_t *ndarray, uint64_t *handle);

/// Closes a handle; reads that are under way finish. A handle that is not open is ignored.
ASDF_EXPORT void asdfx_handle_close(uint64_t handle);

/// As `asdf_ndarray_read_tile_ndim`, into exactly `size` bytes at `dst`. The result is
/// `ASDF_NDARRAY_ERR_INVAL` if the handle is not open, or `ndim` is not the array's.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_handle_read_tile(uint64_t handle,
                                          uint32_t ndim,
                                          const uint64_t *origin,
                                          const uint64_t *shape,
                                          asdf_scalar_datatype_t dst_t,
                                          void *dst,
                                          size_t size);

/// Has this thread's long reads and writes call `should_stop(data)` some twenty times a second,
/// always on this thread. Once it has returned true they fail with `ECANCELED`, and a write leaves
/// its path as it was, until this is called again. NULL ends it. `should_stop` must not use the file
/// that is being read or written.
ASDF_EXPORT
void asdfx_interrupt_set(asdfx_should_stop_t should_stop,
                         void *data);

/// Whether the array has a mask of any kind.
ASDF_EXPORT bool asdfx_ndarray_has_mask(asdf_ndarray_t *ndarray);

/// Whether its mask is one value or NaN, so that working it out reads all elements.
ASDF_EXPORT bool asdfx_ndarray_has_value_mask(asdf_ndarray_t *ndarray);

/// Gives a `bool8` array of the same shape that is true where an element is missing, or NULL if
/// the array has no mask. The caller releases it with `asdf_ndarray_destroy`.
///
/// A mask that is one value or NaN is worked out now, so take the mask of a view to get a part.
/// A mask that flags each field of a record apart is an array of records.
ASDF_EXPORT asdf_ndarray_err_t asdfx_ndarray_mask(asdf_ndarray_t *ndarray, asdf_ndarray_t **out);

/// As `asdf_ndarray_read_all`, with the `dst_t` element at `fill` in place of each missing one.
/// Missing elements never count as an overflow.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_read_filled(asdf_ndarray_t *ndarray,
                                             asdf_scalar_datatype_t dst_t,
                                             const void *fill,
                                             void **dst);

/// Makes the view of an array whose missing elements are those where `mask`, broadcast to the
/// shape, is not zero. The view shares the data of both, and a set writes both. The caller
/// releases `*out` with `asdf_ndarray_destroy`.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_with_mask(asdf_ndarray_t *ndarray,
                                           asdf_ndarray_t *mask,
                                           asdf_ndarray_t **out);

/// Makes the `size` bytes at `data` the array's data, without a copy. Its fields say how they are
/// laid out; without `strides`, the elements must end where the bytes do. The bytes must last until the array, its views and each file that one of them was
/// set in are released. `asdf_ndarray_data_dealloc` releases the struct's hold on them.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_borrow(asdf_ndarray_t *ndarray,
                                        const void *data,
                                        size_t size);

/// Checks that the array's block holds all its elements, and lends the whole block: `offset` and
/// `strides` count from `*data`. The bytes belong to the array. Without `decompress`, `*data` is
/// NULL for a block that would have to be decompressed first.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_bytes(asdf_ndarray_t *ndarray,
                                       bool decompress,
                                       const void **data,
                                       size_t *size);

/// Returns 0, or -1 if the file is mapped into memory and has since been written in place, which
/// makes reading it unsafe. A file that was replaced, as this library does it, or deleted is safe.
ASDF_EXPORT int asdfx_check_unchanged(asdf_file_t *file);

/// As `asdf_ndarray_read_all`, into exactly `size` bytes at `dst`. Any other size is refused.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_read_into(asdf_ndarray_t *ndarray,
                                           asdf_scalar_datatype_t dst_t,
                                           void *dst,
                                           size_t size);

/// Sets `path` to an array whose bytes a writer will be given; until then it cannot be read, and
/// no other call can write the file. Only the type, the shape, the byte order and the compressor
/// of `ndarray` are used, and it stays the caller's.
ASDF_EXPORT
asdf_value_err_t asdfx_set_pending(asdf_file_t *file,
                                   const char *path,
                                   asdf_ndarray_t *ndarray);

/// Starts to write `file` to `filename`, which changes only at `asdfx_writer_finish`. The file
/// must stay open meanwhile, refuses changes, and gets the writer's errors.
///
/// The caller ends the result with `asdfx_writer_finish` or `asdfx_writer_abort`. On failure it
/// is NULL.
ASDF_EXPORT asdfx_writer_t *asdfx_writer_open(asdf_file_t *file, const char *filename);

/// Gives the next `size` bytes to the first pending array that is not yet whole, in the order in
/// which they were set. The bytes are in row-major order and the array's byte order.
///
/// Returns 0 or -1. A piece that runs past the end of its array is refused and changes nothing;
/// after any other failure the file cannot be finished.
ASDF_EXPORT int asdfx_writer_write(asdfx_writer_t *writer, const void *data, size_t size);

/// Gives the pending array at `path` the tile of `shape` at `origin`, which have an item for each
/// axis. The `size` bytes at `data` are its elements, in row-major order and the array's byte order.
/// Tiles of any size, and of any of the arrays, may come in any order and from any threads at once.
///
/// Returns 0 or -1. A tile that leaves its array, overlaps an earlier one or has another size is
/// refused and changes nothing; after any other failure the file cannot be finished.
ASDF_EXPORT
int asdfx_writer_write_tile(asdfx_writer_t *writer,
                            const char *path,
                            const uint64_t *origin,
                            const uint64_t *shape,
                            const void *data,
                            size_t size);

/// The bytes that the first array that is not whole lacks; 0 once all are.
ASDF_EXPORT uint64_t asdfx_writer_remaining(const asdfx_writer_t *writer);

/// Puts the file in place and releases the writer. Returns 0, or -1 if an array lacks bytes or a
/// write has failed; the path is then as it was.
ASDF_EXPORT int asdfx_writer_finish(asdfx_writer_t *writer);

/// Releases the writer and leaves the path as it was. NULL is ignored.
ASDF_EXPORT void asdfx_writer_abort(asdfx_writer_t *writer);

/// Reads `count` rows from row `first` on into the structs at `dst`, each `struct_size` bytes.
///
/// Rows run along the first axis, and each gives one struct for each of its records. Only the
/// fields that `members` names are read, and other bytes of the structs stay as they are. Masks
/// are not applied. As in `asdf_ndarray_read_all`, an overflow is not a failure.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_read_records(asdf_ndarray_t *ndarray,
                                              uint64_t first,
                                              uint64_t count,
                                              const asdfx_member_t *members,
                                              size_t member_count,
                                              size_t struct_size,
                                              void *dst);

/// Fills `count` rows from row `first` on from the structs at `src`, each `struct_size` bytes.
/// Use it for any struct with padding, since records are packed.
///
/// The rows go into the array's own buffer, which is made as by `asdf_ndarray_data_alloc` if it has
/// no data yet. An array that was read from a file, borrowed or set is refused. Fields that `members`
/// does not name stay as they are. A string ends at its first NUL, and is refused if it does not fit.
/// A number that does not fit is clamped, and the result is `ASDF_NDARRAY_ERR_OVERFLOW`.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_write_records(asdf_ndarray_t *ndarray,
                                               uint64_t first,
                                               uint64_t count,
                                               const asdfx_member_t *members,
                                               size_t member_count,
                                               size_t struct_size,
                                               const void *src);

/// Opens the file at an `http://`, `https://` or `s3://` URL, read-only. Every call that reads
/// works on it, and fetches what it needs. `config` may be NULL and is copied.
///
/// The caller closes the result with `asdf_close`. On failure it is NULL, and `asdf_error(NULL)`
/// says why. The `errno` is `ENOENT` for status 404, `EACCES` for 401 and 403, and `ETIMEDOUT`
/// for a server that stays silent.
ASDF_EXPORT asdf_file_t *asdfx_open_url(const char *url, asdf_config_t *config);

/// Opens a file of `size` bytes that `read` supplies, read-only. `read` is given `userdata`, and
/// is called whenever bytes are needed, until `asdf_close`. The bytes must not change. Such a file
/// has no folder, and so no external blocks. `config` may be NULL and is copied.
///
/// The caller closes the result with `asdf_close`. On failure it is NULL.
ASDF_EXPORT
asdf_file_t *asdfx_open_reader(asdfx_read_t read,
                               void *userdata,
                               uint64_t size,
                               asdf_config_t *config);

/// A text that differs between versions of a file from `asdfx_open_url`: its size, and its ETag or
/// time. With it, processes can check that they have opened the same one. NULL for any other file.
///
/// The caller frees the result with `asdf_free`.
ASDF_EXPORT char *asdfx_url_version(asdf_file_t *file);

/// `url` without its user, password and query, for a message or a log. NULL on failure.
///
/// The caller frees the result with `asdf_free`.
ASDF_EXPORT char *asdfx_url_without_secrets(const char *url);

/// Gives the value at `path` with its target in place of each `$ref`: on the way to it, at it and
/// within it. A reference may name a file in the folder of its own file, or below that. One that
/// leads elsewhere, nowhere or in a cycle is `ASDF_VALUE_ERR_PARSE_FAILURE`, and `asdf_error(file)`
/// says why.
///
/// The value is a read-only copy that shares the blocks of its arrays. It lies in a file of its own,
/// so calls that take a file and a path get `asdf_value_file` and `asdf_value_path` of it. The
/// caller releases `*out` with `asdf_value_destroy`, before or after `file` is closed.
ASDF_EXPORT
asdf_value_err_t asdfx_resolve(asdf_file_t *file,
                               const char *path,
                               asdf_value_t **out);

/// The most bytes of decompressed and downloaded data that the process keeps for later reads. At
/// first it is the number in `ASDF_CACHE_BYTES`, or else 256 MiB.
ASDF_EXPORT uint64_t asdfx_cache_limit(void);

/// Changes that limit, and drops what is over it.
ASDF_EXPORT void asdfx_cache_limit_set(uint64_t bytes);

/// The bytes that the cache holds now.
ASDF_EXPORT uint64_t asdfx_cache_size(void);

/// Has the first read of each of the file's blocks check its checksum; if that is wrong, every
/// read of the block fails. Call it before getting any array or block. Returns 0 or -1.
ASDF_EXPORT int asdfx_verify_reads(asdf_file_t *file);

/// Whether `asdfx_ndarray_bytes` can lend the blocks of the array and its mask at no cost. With
/// `may_decompress`, it first makes that so if they fit in half of the cache, which then counts them.
ASDF_EXPORT
bool asdfx_ndarray_is_at_hand(asdf_ndarray_t *ndarray,
                              bool may_decompress);

/// Lets this thread read the lent bytes of the array and its mask without crashing if their file
/// is cut short, until `asdfx_access_end`. A thread has one such access at a time.
ASDF_EXPORT void asdfx_access_begin(asdf_ndarray_t *ndarray);

/// Ends that access. Returns 0, or -1 if what was read is void: the file has changed or failed.
ASDF_EXPORT int asdfx_access_end(asdf_ndarray_t *ndarray);

/// Sets `path` to a streamed array with no rows. `row` gives the type, shape and byte order of
/// each row, and stays the caller's; with no axes, a row is one element. Write the file, and then
/// add rows through `asdfx_stream_open`. A file has one such array, which is not compressed.
ASDF_EXPORT
asdf_value_err_t asdfx_set_streamed(asdf_file_t *file,
                                    const char *path,
                                    asdf_ndarray_t *row);

/// Opens the streamed array at `path` in the file at `filename`, to add rows. Only one stream may
/// be open on a file. If the file ends inside a row, the next row takes that one's place.
///
/// The caller closes the result with `asdfx_stream_close`. On failure it is NULL.
ASDF_EXPORT asdfx_stream_t *asdfx_stream_open(const char *filename, const char *path);

/// Adds the `size` bytes at `rows`: whole rows, packed and in the host's byte order. Returns 0, or
/// -1 with none of them added.
ASDF_EXPORT int asdfx_stream_append(asdfx_stream_t *stream, const void *rows, size_t size);

/// The number of rows that the array has.
ASDF_EXPORT uint64_t asdfx_stream_rows(const asdfx_stream_t *stream);

/// The bytes of one row.
ASDF_EXPORT uint64_t asdfx_stream_row_size(const asdfx_stream_t *stream);

/// Waits until the rows are on disk, and releases the stream; NULL is ignored. Returns 0, or -1
/// if they could not be stored, or the file was replaced or deleted meanwhile.
ASDF_EXPORT int asdfx_stream_close(asdfx_stream_t *stream);

/// Draws the subtree at `path` as `asdf info` does, down to `depth` levels, or all if that is 0.
///
/// The caller frees the result with `asdf_free`. On failure it is NULL.
ASDF_EXPORT char *asdfx_info(asdf_file_t *file, const char *path, size_t depth);

/// Lists the paths of the nodes that match, as `asdf search` finds them: as `asdfx_flatten` would
/// give a sequence of strings. Each pattern is a regular expression, or NULL to take any node;
/// `any` is for the key, the value or the tag.
ASDF_EXPORT
asdf_value_err_t asdfx_search(asdf_file_t *file,
                              const char *any,
                              const char *key,
                              const char *value,
                              const char *tag,
                              bool ignore_case,
                              asdfx_flat_t **out);

/// Opens the table at `path`, or gives NULL. Close it with `asdfx_table_close`.
///
/// It may be the standard's table, astropy's, an array of records, a mapping of names to arrays,
/// or the `data` of a FITS table. `asdf_error(file)` has the cause when a table call fails.
ASDF_EXPORT asdfx_table_t *asdfx_table_open(asdf_file_t *file, const char *path);

/// Frees a table and its columns, before or after its file is closed. NULL is allowed.
ASDF_EXPORT void asdfx_table_close(asdfx_table_t *table);

/// The number of rows.
ASDF_EXPORT uint64_t asdfx_table_row_count(const asdfx_table_t *table);

/// The number of columns.
ASDF_EXPORT size_t asdfx_table_column_count(const asdfx_table_t *table);

/// The column at `index`, or NULL past the last. All columns follow each other, so the first
/// stands for their list. They and their arrays belong to the table, and must not be changed.
ASDF_EXPORT const asdfx_column_t *asdfx_table_column_at(const asdfx_table_t *table, size_t index);

/// The column called `name`, or NULL. As in FITS, the case may differ if that leaves no doubt.
ASDF_EXPORT const asdfx_column_t *asdfx_table_column(const asdfx_table_t *table, const char *name);

/// As `asdf_ndarray_read_all`, for `count` rows of a column from `first` on. The values of a ragged
/// column's rows follow each other. However long the table is, little of it stays in memory.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_table_read(asdfx_table_t *table,
                                    const char *name,
                                    uint64_t first,
                                    uint64_t count,
                                    asdf_scalar_datatype_t dst_t,
                                    void **dst);

/// Gives the strings of `count` rows of a text column as UTF-8, with NULL for each that is masked.
/// The caller releases the list and its strings with one `asdf_free`.
///
/// A column with further axes has several strings in each row. A ragged column of characters has one.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_table_read_text(asdfx_table_t *table,
                                         const char *name,
                                         uint64_t first,
                                         uint64_t count,
                                         char ***out);

/// Makes the view of one row of a column, which is how to get the array that a ragged column has
/// there. The caller releases `*out` with `asdf_ndarray_destroy`. After a failure it is NULL.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_table_cell(asdfx_table_t *table,
                                    const char *name,
                                    uint64_t row,
                                    asdf_ndarray_t **out);

/// Reads the quantity at `path`: anything with a `value` and a `unit`, such as an angle. A single
/// number gives an array without axes. The caller releases `*values` with `asdf_ndarray_destroy`
/// and `*unit` with `asdf_free`. Either pointer may be NULL; after a failure both results are.
ASDF_EXPORT
asdf_value_err_t asdfx_quantity_get(asdf_file_t *file,
                                    const char *path,
                                    asdf_ndarray_t **values,
                                    char **unit);

/// As `asdfx_quantity_get`, for one real number. That is NaN if it is masked.
ASDF_EXPORT
asdf_value_err_t asdfx_quantity_get_double(asdf_file_t *file,
                                           const char *path,
                                           double *value,
                                           char **unit);

/// Sets `path` to an array of numbers with a unit, which astropy opens as a `Quantity`. The unit is
/// in the syntax of VOUnits or astropy's, such as `km/s`. The array is taken as by
/// `asdf_set_ndarray`, and the tags suit the file's version of the standard.
ASDF_EXPORT
asdf_value_err_t asdfx_quantity_set(asdf_file_t *file,
                                    const char *path,
                                    const asdf_ndarray_t *values,
                                    const char *unit);

/// As `asdfx_quantity_set`, for one number.
ASDF_EXPORT
asdf_value_err_t asdfx_quantity_set_double(asdf_file_t *file,
                                           const char *path,
                                           double value,
                                           const char *unit);

/// Sets `path` to a table of `count` columns, which astropy opens as a `QTable`. Its tags suit the
/// file's version of the standard.
///
/// The columns differ in name, agree in length and are not ragged. Their texts are copied, and
/// their arrays are taken as by `asdf_set_ndarray`.
ASDF_EXPORT
asdf_value_err_t asdfx_table_set(asdf_file_t *file,
                                 const char *path,
                                 const asdfx_column_t *columns,
                                 size_t count);

/// As `asdf_get_value`, but a miss sets the file's error, which says which part of the path failed
/// and suggests the nearest key. The caller destroys the handle.
ASDF_EXPORT asdf_value_t *asdfx_find_value(asdf_file_t *file, const char *path);

/// As `asdfx_find_value`, for a path that starts at `value`.
ASDF_EXPORT asdf_value_t *asdfx_find_below(asdf_value_t *value, const char *path);

/// Gives back the `status` of a getter that was asked for `wanted`, such as `"uint8"`. If that is
/// a mismatch or an overflow, the file's error then says where the value is and what it holds.
ASDF_EXPORT
asdf_value_err_t asdfx_value_explain(asdf_value_t *value,
                                     asdf_value_err_t status,
                                     const char *wanted);

/// Takes what is at `path` out of its mapping or sequence. Handles to it stay valid, and are then
/// detached. The block of an array that leaves the tree is not written.
ASDF_EXPORT asdf_value_err_t asdfx_remove(asdf_file_t *file, const char *path);

/// Gives the value's node a tag, written in full, or takes its tag away if `tag` is NULL or empty.
/// Other handles that an extension test has been made on keep their answer.
ASDF_EXPORT asdf_value_err_t asdfx_value_set_tag(asdf_value_t *value, const char *tag);

/// The value and all that it holds as a YAML document, from `%YAML` to `...`, with its tags, anchors
/// and comments. Arrays show as their descriptions. The caller frees the text; NULL on failure.
ASDF_EXPORT
char *asdfx_value_yaml(asdf_value_t *value);

/// The warnings about versions in the file that are newer than this library, a line each. The
/// caller frees the text; NULL if there are none, or on failure.
ASDF_EXPORT char *asdfx_version_warnings(asdf_file_t *file);

/// Sets `path` to the subtree that `flat` lists. Its array items are places among the `count`
/// `arrays`, which are taken as `asdf_set_ndarray` takes one. All stays the caller's.
///
/// An integer that the standard does not let a tree spell out becomes a `core/integer`. An empty
/// `path` replaces the root, which keeps its tag unless the first item has one.
ASDF_EXPORT
asdf_value_err_t asdfx_unflatten(asdf_file_t *file,
                                 const char *path,
                                 const asdfx_flat_t *flat,
                                 const asdf_ndarray_t *const *arrays,
                                 size_t count);

/// The schemas under `count` folders, then under those in `ASDF_SCHEMA_PATH`, then where Debian
/// installs them. Close it with `asdfx_schemas_close`. On failure it is NULL, and
/// `asdf_error(NULL)` says why.
ASDF_EXPORT asdfx_schemas_t *asdfx_schemas_open(const char *const *folders, size_t count);

/// Frees them. NULL is allowed.
ASDF_EXPORT void asdfx_schemas_close(asdfx_schemas_t *schemas);

/// Holds the file, as it now is, to the schemas of its tags, and reads no array data.
///
/// With NULL for `schemas`, they are looked for anew, as by `asdfx_schemas_open(NULL, 0)`. `schema`,
/// if not NULL, is the path or the `id` of one more, for the whole tree. With `strict`, a tag that
/// cannot be checked is a problem.
///
/// Free the result with `asdfx_report_free`. It is NULL if there is no verdict; the file's error
/// then says why.
ASDF_EXPORT
asdfx_report_t *asdfx_validate(asdf_file_t *file,
                               asdfx_schemas_t *schemas,
                               const char *schema,
                               bool strict);

/// The problems, which belong to the report. The file is valid if `*count` is 0.
ASDF_EXPORT
const asdfx_problem_t *asdfx_report_problems(const asdfx_report_t *report,
                                             size_t *count);

/// An entry for each tag that has no usable schema, at the first node that has it.
ASDF_EXPORT
const asdfx_problem_t *asdfx_report_unchecked(const asdfx_report_t *report,
                                              size_t *count);

/// Frees a report. NULL is allowed.
ASDF_EXPORT void asdfx_report_free(asdfx_report_t *report);

/// Makes the view that takes one of the `count` slices of each leading axis, and all of the others.
///
/// A view shares the array's data and follows its mask. The caller releases `*out` with
/// `asdf_ndarray_destroy`, before or after the array. After a failure `*out` is NULL.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_slice(asdf_ndarray_t *ndarray,
                                       const asdfx_slice_t *slices,
                                       uint32_t count,
                                       asdf_ndarray_t **out);

/// As `asdfx_ndarray_slice`, for the view whose axis `n` is the array's `axes[n]`. A NULL `axes`
/// reverses them.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_transpose(asdf_ndarray_t *ndarray,
                                           const uint32_t *axes,
                                           asdf_ndarray_t **out);

/// As `asdfx_ndarray_slice`, for the same elements in row-major order under another shape. The
/// result is `ASDF_NDARRAY_ERR_INVAL` if that would take a copy.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_reshape(asdf_ndarray_t *ndarray,
                                         const uint64_t *shape,
                                         uint32_t ndim,
                                         asdf_ndarray_t **out);

/// As `asdfx_ndarray_slice`, for one field of each record. Its own axes follow the array's.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_field(asdf_ndarray_t *ndarray,
                                       const char *name,
                                       asdf_ndarray_t **out);

/// As `asdfx_ndarray_field`, by the field's place among `datatype.fields`.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_field_at(asdf_ndarray_t *ndarray,
                                          uint32_t index,
                                          asdf_ndarray_t **out);

/// Gives the number of elements that come, in `order`, before the one at `indices`.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_position(asdf_ndarray_t *ndarray,
                                          const uint64_t *indices,
                                          asdfx_order_t order,
                                          uint64_t *position);

/// The reverse of `asdfx_ndarray_position`. `indices` has room for `ndim` values.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_indices(asdf_ndarray_t *ndarray,
                                         uint64_t position,
                                         asdfx_order_t order,
                                         uint64_t *indices);

/// As `asdf_ndarray_read_tile_ndim`, but the first axis is the fastest in `*dst`. `origin` and
/// `shape` list the axes in the array's own order.
ASDF_EXPORT
asdf_ndarray_err_t asdfx_ndarray_read_tile_column_major(asdf_ndarray_t *ndarray,
                                                        const uint64_t *origin,
                                                        const uint64_t *shape,
                                                        asdf_scalar_datatype_t dst_t,
                                                        void **dst);

/// Compiles the gwcs at `path`, or the file's only one if `path` is NULL. Close it with
/// `asdfx_wcs_close`, before or after the file.
///
/// Gives NULL if the WCS is malformed or uses a transform that is not supported; `asdf_error(file)`
/// then names it.
ASDF_EXPORT asdfx_wcs_t *asdfx_wcs_open(asdf_file_t *file, const char *path);

/// Gives a WCS of its own, whose pixel frame is the one named `from` and whose world frame is `to`.
/// They may be in either order. Gives NULL if there is no such frame or no way between them.
ASDF_EXPORT
asdfx_wcs_t *asdfx_wcs_between(const asdfx_wcs_t *wcs,
                               const char *from,
                               const char *to);

/// Frees a WCS. NULL is allowed.
ASDF_EXPORT void asdfx_wcs_close(asdfx_wcs_t *wcs);

/// Describes the WCS. The result belongs to it.
ASDF_EXPORT const asdfx_wcs_info_t *asdfx_wcs_info(const asdfx_wcs_t *wcs);

/// Converts one point. Gives 0, or -1 with the cause in `asdfx_last_error`.
///
/// With `with_bounding_box`, a pixel outside the WCS's box gives NaN. A point that has no world
/// coordinates is NaN too, and is no error.
///
/// Requires:
/// `pixel` and `world` have a value for each axis of their frames. They may be the same memory.
ASDF_EXPORT
int asdfx_wcs_pixel_to_world(const asdfx_wcs_t *wcs,
                             const double *pixel,
                             double *world,
                             bool with_bounding_box);

/// The inverse of `asdfx_wcs_pixel_to_world`: the stored one, else the analytic one, else a
/// numerical one for two celestial axes. It fails if there is none of them.
///
/// With `with_bounding_box`, a pixel coordinate outside the box is NaN.
///
/// Requires:
/// As for `asdfx_wcs_pixel_to_world`.
ASDF_EXPORT
int asdfx_wcs_world_to_pixel(const asdfx_wcs_t *wcs,
                             const double *world,
                             double *pixel,
                             bool with_bounding_box);

/// As `asdfx_wcs_pixel_to_world` for `count` points, with vector instructions and threads.
///
/// Requires:
/// `pixel` and `world` have a column of `count` values for each axis of their frames. A column of
/// the result may be one of the input.
ASDF_EXPORT
int asdfx_wcs_pixels_to_world(const asdfx_wcs_t *wcs,
                              size_t count,
                              const double *const *pixel,
                              double *const *world,
                              bool with_bounding_box);

/// As `asdfx_wcs_world_to_pixel` for `count` points.
///
/// Requires:
/// As for `asdfx_wcs_pixels_to_world`.
ASDF_EXPORT
int asdfx_wcs_world_to_pixels(const asdfx_wcs_t *wcs,
                              size_t count,
                              const double *const *world,
                              double *const *pixel,
                              bool with_bounding_box);

/// Gives a positive integer that stands for the WCS until `asdfx_handle_close`, and may outlive it.
/// The result is 0, or -1 with the cause in `asdfx_last_error`.
ASDF_EXPORT int asdfx_wcs_handle_open(const asdfx_wcs_t *wcs, uint64_t *handle);

/// Converts one point with the WCS of a handle, from world to pixel if `to_pixel`. Gives 0, or -1 if
/// the handle is not that of a WCS, the counts are not those of its axes, or it has no inverse.
///
/// Requires:
/// `input` and `output` have `ninput` and `noutput` values.
ASDF_EXPORT
int asdfx_wcs_handle_convert(uint64_t handle,
                             bool to_pixel,
                             const double *input,
                             size_t ninput,
                             double *output,
                             size_t noutput,
                             bool with_bounding_box);

// END GENERATED

/// The `asdfx_member_t` that reads the field called `member` into that member of `struct_type`.
#define ASDFX_MEMBER(struct_type, member, datatype) \
    {#member, datatype, offsetof(struct_type, member), sizeof(((struct_type *)0)->member)}

ASDF_END_DECLS

#endif
