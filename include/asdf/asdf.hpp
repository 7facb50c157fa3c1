// The C++17 interface: owners of the C interface's handles, which throw where that gives a status.
//
// A copy of an object shares its handle, and each keeps alive what it was got from, so they may be
// destroyed in any order. `handle()` lends the C handle, for calls that have no method here.
#ifndef ASDF_ASDF_HPP
#define ASDF_ASDF_HPP

#include <complex>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <asdf/extra.h>

namespace asdf {

/// A failure. `what()` is the library's message.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string &message, asdf_error_code_t code = ASDF_ERR_INVALID_ARGUMENT,
                   int errnum = 0)
        : std::runtime_error(message), code_(code), errnum_(errnum) {}

    asdf_error_code_t code() const noexcept { return code_; }
    /// The `errno` if the code is `ASDF_ERR_SYSTEM`, or else 0.
    int errnum() const noexcept { return errnum_; }

private:
    asdf_error_code_t code_;
    int errnum_;
};

/// A length or an index for each axis, outermost first.
using Shape = std::vector<uint64_t>;

namespace detail {

[[noreturn]] inline void fail() {
    asdf_error_code_t code;
    int errnum;
    const char *message = asdfx_last_error(&code, &errnum);
    throw Error(message ? message : "unknown error", code, errnum);
}

/// Takes any of the C interface's statuses, of which 0 is success.
inline void check(int status) {
    if (status != 0)
        fail();
}

/// To C, clamped elements are a result with a status of its own, and so have no message.
inline void check(asdf_ndarray_err_t status) {
    if (status == ASDF_NDARRAY_ERR_OVERFLOW)
        throw Error("some elements do not fit in the type that was asked for");
    check(static_cast<int>(status));
}

template <class T> T *check(T *pointer) {
    if (!pointer)
        fail();
    return pointer;
}

/// C takes lists without their lengths, and so cannot check them.
inline void check_length(const char *name, size_t length, size_t needed) {
    if (length != needed)
        throw Error(std::string(name) + " has " + std::to_string(length) + " items, not " +
                    std::to_string(needed));
}

/// Owns `handle`, and keeps `parent` until that is released.
template <class T>
std::shared_ptr<T> own(T *handle, void (*release)(T *), std::shared_ptr<void> parent = nullptr) {
    return {check(handle), [release, parent = std::move(parent)](T *it) { release(it); }};
}

template <class T> using Freed = std::unique_ptr<T, void (*)(void *)>;

inline std::string take(char *text) { return Freed<char>(check(text), asdf_free).get(); }

inline const char *or_null(const std::string &text) { return text.empty() ? nullptr : text.c_str(); }

template <class T> constexpr asdf_scalar_datatype_t datatype_of() {
    if constexpr (std::is_same_v<T, float>) {
        return ASDF_DATATYPE_FLOAT32;
    } else if constexpr (std::is_same_v<T, double>) {
        return ASDF_DATATYPE_FLOAT64;
    } else if constexpr (std::is_same_v<T, std::complex<float>>) {
        return ASDF_DATATYPE_COMPLEX64;
    } else if constexpr (std::is_same_v<T, std::complex<double>>) {
        return ASDF_DATATYPE_COMPLEX128;
    } else {
        static_assert(std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8,
                      "an element is an integer, float, double or complex; use uint8_t for bool");
        constexpr bool is_signed = std::is_signed_v<T>;
        switch (sizeof(T)) {
        case 1: return is_signed ? ASDF_DATATYPE_INT8 : ASDF_DATATYPE_UINT8;
        case 2: return is_signed ? ASDF_DATATYPE_INT16 : ASDF_DATATYPE_UINT16;
        case 4: return is_signed ? ASDF_DATATYPE_INT32 : ASDF_DATATYPE_UINT32;
        default: return is_signed ? ASDF_DATATYPE_INT64 : ASDF_DATATYPE_UINT64;
        }
    }
}

template <class T> constexpr asdf_value_type_t value_type_of() {
    static_assert(std::is_integral_v<T> && sizeof(T) <= 8, "no value can be read as this type");
    constexpr bool is_signed = std::is_signed_v<T>;
    switch (sizeof(T)) {
    case 1: return is_signed ? ASDF_VALUE_INT8 : ASDF_VALUE_UINT8;
    case 2: return is_signed ? ASDF_VALUE_INT16 : ASDF_VALUE_UINT16;
    case 4: return is_signed ? ASDF_VALUE_INT32 : ASDF_VALUE_UINT32;
    default: return is_signed ? ASDF_VALUE_INT64 : ASDF_VALUE_UINT64;
    }
}

template <class T> inline constexpr bool is_vector = false;
template <class T> inline constexpr bool is_vector<std::vector<T>> = true;

/// Keeps an argument from deciding `T`, so that `read<float>(0)` and `read<float>(NAN)` both do.
template <class T> using Exactly = typename std::common_type<T>::type;

} // namespace detail

/// An array, or a view of one. Reads give elements in row-major order, converted to `T`, and throw
/// if one does not fit.
class Array {
public:
    explicit Array(std::shared_ptr<asdf_ndarray_t> handle) : handle_(std::move(handle)) {}

    /// A copy of `values`, which fill `shape` in row-major order.
    template <class T> Array(const std::vector<T> &values, const Shape &shape) {
        asdf_ndarray_t lent{};
        lent.ndim = static_cast<uint32_t>(shape.size());
        lent.shape = shape.data();
        lent.datatype.type = detail::datatype_of<T>();
        lent.byteorder =
            __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ASDF_BYTEORDER_BIG : ASDF_BYTEORDER_LITTLE;
        detail::check(asdfx_ndarray_borrow(&lent, values.data(), values.size() * sizeof(T)));
        asdf_ndarray_t *copy = asdf_ndarray_copy(nullptr, &lent);
        asdf_ndarray_data_dealloc(&lent);
        handle_ = detail::own(copy, asdf_ndarray_destroy);
        // A set would take the buffer away from the copy, but only shares that of a view.
        *this = slice({});
    }

    /// A copy of `values`, with one axis.
    template <class T>
    explicit Array(const std::vector<T> &values) : Array(values, Shape{values.size()}) {}

    asdf_ndarray_t *handle() const noexcept { return handle_.get(); }
    Shape shape() const { return Shape(handle_->shape, handle_->shape + handle_->ndim); }
    uint64_t size() const { return asdf_ndarray_size(handle()); }
    asdf_scalar_datatype_t datatype() const { return handle_->datatype.type; }

    /// All elements, masked ones too.
    template <class T> std::vector<T> read() const {
        std::vector<T> out(size());
        detail::check(asdfx_ndarray_read_into(handle(), detail::datatype_of<T>(), out.data(),
                                              out.size() * sizeof(T)));
        return out;
    }

    /// All elements, with `fill` in place of masked ones.
    template <class T> std::vector<T> read(detail::Exactly<T> fill) const {
        std::vector<T> out(size());
        T unused{};
        void *room = out.empty() ? &unused : out.data();
        detail::check(asdfx_ndarray_read_filled(handle(), detail::datatype_of<T>(), &fill, &room));
        return out;
    }

    /// The tile of `shape` at `origin`.
    template <class T> std::vector<T> tile(const Shape &origin, const Shape &shape) const {
        return region(origin, shape).template read<T>();
    }

    /// The same into `out`, which has room for it.
    template <class T> void tile_into(const Shape &origin, const Shape &shape, T *out) const {
        check_axes(origin, shape);
        if (!out)
            throw Error("a tile needs room to be read into");
        void *room = out;
        detail::check(asdf_ndarray_read_tile_ndim(handle(), origin.data(), shape.data(),
                                                  detail::datatype_of<T>(), &room));
    }

    /// One element.
    template <class T> T at(const Shape &indices) const {
        detail::check_length("the index", indices.size(), handle_->ndim);
        T out{};
        detail::check(asdf_ndarray_read_at(handle(), indices.data(), detail::datatype_of<T>(), &out));
        return out;
    }

    /// The view of the tile of `shape` at `origin`. Like all views, it follows the mask.
    Array region(const Shape &origin, const Shape &shape) const {
        check_axes(origin, shape);
        std::vector<asdfx_slice_t> slices(shape.size());
        for (size_t axis = 0; axis < shape.size(); axis++)
            slices[axis] = {origin[axis], shape[axis], 1};
        return slice(slices);
    }

    /// The view with a `{start, count, step}` for each leading axis.
    Array slice(const std::vector<asdfx_slice_t> &slices) const {
        asdf_ndarray_t *view = nullptr;
        auto count = static_cast<uint32_t>(slices.size());
        detail::check(asdfx_ndarray_slice(handle(), slices.data(), count, &view));
        return derived(view);
    }

    /// The view of one field of each record.
    Array field(const std::string &name) const {
        asdf_ndarray_t *view = nullptr;
        detail::check(asdfx_ndarray_field(handle(), name.c_str(), &view));
        return derived(view);
    }

    /// Nonzero where an element is missing; nothing if the array has no mask.
    std::optional<Array> mask() const {
        asdf_ndarray_t *view = nullptr;
        detail::check(asdfx_ndarray_mask(handle(), &view));
        return view ? std::optional(derived(view)) : std::nullopt;
    }

    /// Chooses the compressor for the next set: "zlib", "bzp2", "lz4", "zstd", or "" for none.
    Array &compress(const std::string &compressor) {
        detail::check(asdf_ndarray_compression_set(handle(), compressor.c_str()));
        return *this;
    }

private:
    Array derived(asdf_ndarray_t *view) const {
        return Array(detail::own(view, asdf_ndarray_destroy, handle_));
    }

    void check_axes(const Shape &origin, const Shape &shape) const {
        detail::check_length("the origin", origin.size(), handle_->ndim);
        detail::check_length("the shape", shape.size(), handle_->ndim);
    }

    std::shared_ptr<asdf_ndarray_t> handle_;
};

/// A node of a tree. Range-for gives the values of a mapping or a sequence.
class Value {
public:
    template <class Item> class Iterator;
    class Items;

    /// Takes over `handle`, which is a value of `file`.
    Value(asdf_value_t *handle, const std::shared_ptr<asdf_file_t> &file)
        : file_(file), handle_(detail::own(handle, asdf_value_destroy)) {}

    asdf_value_t *handle() const noexcept { return handle_.get(); }
    asdf_value_type_t type() const { return asdf_value_get_type(handle()); }
    bool is_null() const { return asdf_value_is_null(handle()); }
    bool is_mapping() const { return asdf_value_is_mapping(handle()); }
    bool is_sequence() const { return asdf_value_is_sequence(handle()); }
    bool is_array() const { return asdf_value_is_ndarray(handle()); }

    /// The path from the root; empty if the value has left the tree.
    std::string path() const { return or_empty(asdf_value_path(handle())); }
    /// The tag in full; empty if there is none.
    std::string tag() const { return or_empty(asdf_value_tag(handle())); }
    /// The value and all that it holds, as a YAML document.
    std::string yaml() const { return detail::take(asdfx_value_yaml(handle())); }

    /// The number of entries or items.
    size_t size() const {
        check_container();
        return static_cast<size_t>(asdf_container_size(handle()));
    }

    /// The value at `path` below this one.
    Value operator[](const std::string &path) const {
        return {asdfx_find_below(handle(), path.c_str()), file_};
    }

    /// An item of a sequence, counted from the end if `index` is negative.
    template <class Index, class = std::enable_if_t<std::is_integral_v<Index>>>
    Value operator[](Index index) const {
        return (*this)[std::to_string(index)];
    }

    /// The value as a `bool`, a number, a `std::string`, an `Array`, or a `std::vector` of such.
    template <class T> T as() const {
        if constexpr (std::is_same_v<T, Array>) {
            asdf_ndarray_t *array = nullptr;
            check(asdf_value_as_ndarray(handle(), &array), "ndarray");
            return Array(detail::own(array, asdf_ndarray_destroy, file_));
        } else if constexpr (std::is_same_v<T, std::string>) {
            const char *text = nullptr;
            size_t length = 0;
            check(asdf_value_as_string(handle(), &text, &length), "string");
            return {text, length};
        } else if constexpr (detail::is_vector<T>) {
            check(asdf_value_as_sequence(handle(), nullptr), "sequence");
            return collect<typename T::value_type>();
        } else if constexpr (std::is_same_v<T, bool>) {
            return scalar<T>(ASDF_VALUE_BOOL);
        } else if constexpr (std::is_same_v<T, float>) {
            return scalar<T>(ASDF_VALUE_FLOAT);
        } else if constexpr (std::is_same_v<T, double>) {
            return scalar<T>(ASDF_VALUE_DOUBLE);
        } else {
            return scalar<T>(detail::value_type_of<T>());
        }
    }

    Iterator<Value> begin() const;
    Iterator<Value> end() const;
    /// The keys and values of a mapping, for `for (auto [key, value] : mapping.items())`.
    Items items() const;

private:
    static const char *or_empty(const char *text) { return text ? text : ""; }

    void check(asdf_value_err_t status, const char *wanted) const {
        if (status != ASDF_VALUE_OK)
            detail::check(asdfx_value_explain(handle(), status, wanted));
    }

    void check_container() const {
        if (!asdf_value_is_container(handle()))
            check(ASDF_VALUE_ERR_TYPE_MISMATCH, "mapping or sequence");
    }

    template <class T> T scalar(asdf_value_type_t type) const {
        T out{};
        check(asdf_value_as_type(handle(), type, &out), asdf_value_type_string(type));
        return out;
    }

    template <class T> std::vector<T> collect() const;

    std::shared_ptr<asdf_file_t> file_;
    std::shared_ptr<asdf_value_t> handle_;
};

/// One pass over a container. What it gives stays valid after the next step.
template <class Item> class Value::Iterator {
public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Item;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Item;

    /// The end.
    Iterator() = default;

    explicit Iterator(const Value &container) : walk_(std::make_shared<Walk>()) {
        container.check_container();
        walk_->file = container.file_;
        walk_->at = detail::check(asdf_container_iter_init(container.handle()));
        ++*this;
    }

    Item operator*() const {
        Value value(asdf_value_copy(walk_->at->value), walk_->file);
        if constexpr (std::is_same_v<Item, Value>)
            return value;
        else
            return {or_empty(walk_->at->key), std::move(value)};
    }

    Iterator &operator++() {
        asdf_container_iter_next(&walk_->at);
        return *this;
    }

    void operator++(int) { ++*this; }
    bool operator==(const Iterator &other) const { return at() == other.at(); }
    bool operator!=(const Iterator &other) const { return at() != other.at(); }

private:
    struct Walk {
        std::shared_ptr<asdf_file_t> file;
        asdf_container_iter_t *at = nullptr;
        ~Walk() { asdf_container_iter_destroy(at); }
    };

    asdf_container_iter_t *at() const { return walk_ ? walk_->at : nullptr; }

    std::shared_ptr<Walk> walk_;
};

/// The entries of a mapping.
class Value::Items {
public:
    using Entry = std::pair<std::string, Value>;

    explicit Items(Value mapping) : mapping_(std::move(mapping)) {
        mapping_.check(asdf_value_as_mapping(mapping_.handle(), nullptr), "mapping");
    }

    Iterator<Entry> begin() const { return Iterator<Entry>(mapping_); }
    Iterator<Entry> end() const { return {}; }

private:
    Value mapping_;
};

inline Value::Iterator<Value> Value::begin() const { return Iterator<Value>(*this); }
inline Value::Iterator<Value> Value::end() const { return {}; }
inline Value::Items Value::items() const { return Items(*this); }

template <class T> std::vector<T> Value::collect() const {
    std::vector<T> out;
    for (const Value &item : *this)
        out.push_back(item.template as<T>());
    return out;
}

/// A world coordinate system. Pixels count from 0, x first.
class Wcs {
public:
    /// A coordinate for each axis.
    using Point = std::vector<double>;
    /// For each axis, that coordinate of every point.
    using Columns = std::vector<std::vector<double>>;

    /// Takes over `handle`.
    explicit Wcs(asdfx_wcs_t *handle) : handle_(detail::own(handle, asdfx_wcs_close)) {}

    asdfx_wcs_t *handle() const noexcept { return handle_.get(); }
    /// Its frames, axes and bounding box, which last as long as it does.
    const asdfx_wcs_info_t &info() const { return *detail::check(asdfx_wcs_info(handle())); }

    /// The WCS from one of its frames to another.
    Wcs between(const std::string &from, const std::string &to) const {
        return Wcs(asdfx_wcs_between(handle(), from.c_str(), to.c_str()));
    }

    /// With `with_bounding_box`, here and below, what is outside the box becomes NaN.
    Point pixel_to_world(const Point &pixel, bool with_bounding_box = true) const {
        return one(asdfx_wcs_pixel_to_world, *info().pixel, *info().world, pixel, with_bounding_box);
    }

    Point world_to_pixel(const Point &world, bool with_bounding_box = true) const {
        return one(asdfx_wcs_world_to_pixel, *info().world, *info().pixel, world, with_bounding_box);
    }

    Columns pixels_to_world(const Columns &pixel, bool with_bounding_box = true) const {
        return many(asdfx_wcs_pixels_to_world, *info().pixel, *info().world, pixel, with_bounding_box);
    }

    Columns world_to_pixels(const Columns &world, bool with_bounding_box = true) const {
        return many(asdfx_wcs_world_to_pixels, *info().world, *info().pixel, world, with_bounding_box);
    }

private:
    using Frame = asdfx_wcs_frame_t;

    Point one(decltype(asdfx_wcs_pixel_to_world) convert, const Frame &from, const Frame &to,
              const Point &in, bool with_box) const {
        detail::check_length("the point", in.size(), from.naxes);
        Point out(to.naxes);
        detail::check(convert(handle(), in.data(), out.data(), with_box));
        return out;
    }

    Columns many(decltype(asdfx_wcs_pixels_to_world) convert, const Frame &from, const Frame &to,
                 const Columns &in, bool with_box) const {
        detail::check_length("the list of columns", in.size(), from.naxes);
        size_t count = in.empty() ? 0 : in.front().size();
        Columns out(to.naxes);
        std::vector<const double *> sources;
        std::vector<double *> targets;
        for (const auto &column : in) {
            detail::check_length("a column", column.size(), count);
            sources.push_back(column.data());
        }
        for (auto &column : out) {
            column.resize(count);
            targets.push_back(column.data());
        }
        detail::check(convert(handle(), count, sources.data(), targets.data(), with_box));
        return out;
    }

    std::shared_ptr<asdfx_wcs_t> handle_;
};

/// A table. Range-for gives the `asdfx_column_t` of each column.
class Table {
public:
    explicit Table(std::shared_ptr<asdfx_table_t> handle) : handle_(std::move(handle)) {}

    asdfx_table_t *handle() const noexcept { return handle_.get(); }
    uint64_t rows() const { return asdfx_table_row_count(handle()); }
    const asdfx_column_t *begin() const { return asdfx_table_column_at(handle(), 0); }
    const asdfx_column_t *end() const { return begin() + asdfx_table_column_count(handle()); }

    /// The name, unit and so on of a column, which last as long as the table.
    const asdfx_column_t &column(const std::string &name) const {
        return *detail::check(asdfx_table_column(handle(), name.c_str()));
    }

    /// The values of a column. Those of a ragged one's rows follow each other.
    Array operator[](const std::string &name) const {
        return Array(std::shared_ptr<asdf_ndarray_t>(handle_, column(name).values)).slice({});
    }

    /// What a column has in one row.
    Array cell(const std::string &name, uint64_t row) const {
        asdf_ndarray_t *view = nullptr;
        detail::check(asdfx_table_cell(handle(), name.c_str(), row, &view));
        return Array(detail::own(view, asdf_ndarray_destroy, handle_));
    }

    /// `count` rows of a column that has one string in each, as UTF-8; nothing for a masked one.
    std::vector<std::optional<std::string>> text(const std::string &name, uint64_t first,
                                                 uint64_t count) const {
        const asdfx_column_t &found = column(name);
        const asdf_datatype_t &type = found.values->datatype;
        bool is_letter = type.size == (type.type == ASDF_DATATYPE_UCS4 ? 4u : 1u);
        if (found.values->ndim != 1 || (found.offsets && !is_letter))
            throw Error("column \"" + name + "\" does not have one string in each row");
        char **strings = nullptr;
        detail::check(asdfx_table_read_text(handle(), name.c_str(), first, count, &strings));
        detail::Freed<char *> owner(strings, asdf_free);
        std::vector<std::optional<std::string>> out(count);
        for (size_t row = 0; row < count; row++)
            if (strings[row])
                out[row] = strings[row];
        return out;
    }

    std::vector<std::optional<std::string>> text(const std::string &name) const {
        return text(name, 0, rows());
    }

private:
    std::shared_ptr<asdfx_table_t> handle_;
};

/// Numbers with a unit. A single number is an array without axes.
struct Quantity {
    Array values;
    std::string unit;
};

/// A column for `File::set_table`. An empty unit is none.
struct Column {
    std::string name;
    Array values;
    std::string unit = {};
};

/// A file, whose tree is read when it is opened. Changes reach the disk only through `save`.
class File {
public:
    /// A new, empty file.
    File() : File(asdf_open_mem(nullptr, 0)) {}

    /// Opens the file at `path`, read-only or, in mode "rw", to be changed.
    explicit File(const std::string &path, const char *mode = "r", asdf_config_t *config = nullptr)
        : File(asdf_open_file_ex(path.c_str(), mode, config)) {}

    /// Takes over `handle`, from any of the C calls that open a file.
    explicit File(asdf_file_t *handle) : handle_(detail::own(handle, asdf_close)) { root(); }

    /// Opens an `http://`, `https://` or `s3://` URL, read-only.
    static File from_url(const std::string &url, asdf_config_t *config = nullptr) {
        return File(asdfx_open_url(url.c_str(), config));
    }

    asdf_file_t *handle() const noexcept { return handle_.get(); }
    Value root() const { return (*this)["/"]; }

    /// The value at `path`, such as "meta/exposure/start_time".
    Value operator[](const std::string &path) const {
        return {asdfx_find_value(handle(), path.c_str()), handle_};
    }

    /// The same, or nothing if there is none.
    std::optional<Value> find(const std::string &path) const {
        asdf_value_t *found = asdf_get_value(handle(), path.c_str());
        return found ? std::optional(Value(found, handle_)) : std::nullopt;
    }

    /// The value at `path`, as `Value::as` gives it.
    template <class T> T get(const std::string &path) const { return (*this)[path].as<T>(); }

    /// The same, or `otherwise` if there is none. One of another type still throws.
    template <class T> T get(const std::string &path, detail::Exactly<T> otherwise) const {
        auto found = find(path);
        return found ? found->as<T>() : otherwise;
    }

    Array array(const std::string &path) const { return get<Array>(path); }

    Table table(const std::string &path) const {
        asdfx_table_t *table = asdfx_table_open(handle(), path.c_str());
        return Table(detail::own(table, asdfx_table_close, handle_));
    }

    Quantity quantity(const std::string &path) const {
        asdf_ndarray_t *values = nullptr;
        char *unit = nullptr;
        Value value = (*this)[path];
        auto status = asdfx_quantity_get(handle(), path.c_str(), &values, &unit);
        detail::check(asdfx_value_explain(value.handle(), status, "quantity"));
        detail::Freed<char> text(unit, asdf_free);
        return {Array(detail::own(values, asdf_ndarray_destroy, handle_)), text.get()};
    }

    /// The WCS at `path`, or else the file's only one.
    Wcs wcs(const std::string &path = "") const {
        return Wcs(asdfx_wcs_open(handle(), detail::or_null(path)));
    }

    /// Writes to `path` the square stamp of `size` pixels around a position in degrees.
    void cutout(const std::string &path, double ra, double dec, uint64_t size) const {
        detail::check(asdfx_cutout(handle(), path.c_str(), ra, dec, size));
    }

    /// Writes many stamps, as `asdfx_cutouts` does. If some are outside the image, it throws once
    /// the others are written, and those have a `width` of 0.
    void cutouts(std::vector<asdfx_stamp_t> &stamps, const std::string &image = "",
                 const std::string &wcs = "") const {
        detail::check(asdfx_cutouts(handle(), detail::or_null(image), detail::or_null(wcs),
                                    stamps.data(), stamps.size()));
    }

    /// Sets `path`, and makes its missing parents. `value` is `nullptr`, a `bool`, a number, a text,
    /// an `Array`, a `Value` of any file, or a `std::vector` of such, which becomes a sequence.
    template <class T> void set(const std::string &path, const T &value) {
        detail::check(asdf_set_value(handle(), path.c_str(), make(value)));
    }

    void set(const std::string &path, const Array &array) {
        detail::check(asdf_set_ndarray(handle(), path.c_str(), array.handle()));
    }

    void set(const std::string &path, const Quantity &quantity) {
        detail::check(asdfx_quantity_set(handle(), path.c_str(), quantity.values.handle(),
                                         quantity.unit.c_str()));
    }

    void set_table(const std::string &path, const std::vector<Column> &columns) {
        std::vector<asdfx_column_t> list(columns.size());
        for (size_t index = 0; index < columns.size(); index++) {
            list[index].name = columns[index].name.c_str();
            list[index].values = columns[index].values.handle();
            list[index].unit = detail::or_null(columns[index].unit);
        }
        detail::check(asdfx_table_set(handle(), path.c_str(), list.data(), list.size()));
    }

    void remove(const std::string &path) { detail::check(asdfx_remove(handle(), path.c_str())); }

    /// Writes the file to `path`, all or nothing. It may be the path that was opened.
    void save(const std::string &path) { detail::check(asdf_write_to_file(handle(), path.c_str())); }

private:
    /// A handle for a setter to consume.
    template <class T> asdf_value_t *make(const T &value) {
        if constexpr (std::is_null_pointer_v<T>) {
            return detail::check(asdf_value_of_null(handle()));
        } else if constexpr (std::is_same_v<T, bool>) {
            return detail::check(asdf_value_of_bool(handle(), value));
        } else if constexpr (std::is_same_v<T, float>) {
            return detail::check(asdf_value_of_float(handle(), value));
        } else if constexpr (std::is_same_v<T, double>) {
            return detail::check(asdf_value_of_double(handle(), value));
        } else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
            return detail::check(asdf_value_of_int64(handle(), value));
        } else if constexpr (std::is_integral_v<T>) {
            return detail::check(asdf_value_of_uint64(handle(), value));
        } else if constexpr (std::is_same_v<T, Value>) {
            return detail::check(asdf_value_copy(value.handle()));
        } else if constexpr (std::is_same_v<T, Array>) {
            return detail::check(asdf_value_of_ndarray(handle(), value.handle()));
        } else if constexpr (detail::is_vector<T>) {
            std::unique_ptr<asdf_sequence_t, void (*)(asdf_sequence_t *)> list(
                detail::check(asdf_sequence_create(handle())), asdf_sequence_destroy);
            for (const typename T::value_type &item : value)
                detail::check(asdf_sequence_append(list.get(), make(item)));
            return asdf_value_of_sequence(list.release());
        } else {
            std::string_view text = value;
            return detail::check(asdf_value_of_string(handle(), text.data(), text.size()));
        }
    }

    std::shared_ptr<asdf_file_t> handle_;
};

} // namespace asdf

#endif
