/* Views, records, masks, handles and flat lists. Runs in a folder where it may write. */
#include <asdf/extra.h>

#include "arrays.h"

#define OK(call) CHECK_EQ(call, 0)
#define INVALID(call, cause) \
    CHECK_EQ(call, ASDF_NDARRAY_ERR_INVAL); \
    CHECK_HAS(asdfx_last_error(NULL, NULL), cause)

static const char TEXT[] = PREAMBLE
    "grid: !core/ndarray-1.1.0\n"
    "  {data: [[0, 1, 2], [3, -999, 5]], datatype: int16, mask: -999}\n"
    "table: !core/ndarray-1.1.0\n"
    "  datatype:\n"
    "  - {name: id, datatype: int32}\n"
    "  - {name: name, datatype: [ascii, 3]}\n"
    "  - {name: flux, datatype: float32, shape: [2]}\n"
    "  - {name: at, datatype: [{name: x, datatype: uint8}]}\n"
    "  shape: [3]\n"
    "  data: [[1, abc, [1.5, 2], [7]], [2, d, [3, 4], [8]], [300, efg, [5, 6], [9]]]\n"
    "meta: &meta {list: [2.5, text, *meta]}\n...\n";

static void check_values(asdf_ndarray_t *array, const int32_t *expected, size_t count) {
    int32_t values[8];
    OK(asdfx_ndarray_read_into(array, ASDF_DATATYPE_INT32, values, count * sizeof *values));
    CHECK(!memcmp(values, expected, count * sizeof *values));
}

static void views(asdf_file_t *file) {
    asdf_ndarray_t *grid = array_at(file, "grid"), *ends, *turned, *flat, *none;
    const asdfx_slice_t slices[] = {{0, 2, 1}, {2, 2, -2}}, outside = {1, 2, 1}, still = {0, 1, 0};
    const uint64_t six = 6, origin[] = {0, 1}, shape[] = {2, 2};
    const uint32_t twice[] = {0, 0};
    OK(asdfx_ndarray_slice(grid, slices, 2, &ends));
    OK(asdfx_ndarray_transpose(grid, NULL, &turned));
    OK(asdfx_ndarray_reshape(grid, &six, 1, &flat));
    CHECK_EQ(asdfx_ndarray_slice(grid, &outside, 1, &none), ASDF_NDARRAY_ERR_OUT_OF_BOUNDS);
    CHECK(!none);
    CHECK_HAS(asdf_error(file), "axis 0");
    INVALID(asdfx_ndarray_slice(grid, &still, 1, &none), "zero");
    INVALID(asdfx_ndarray_transpose(grid, twice, &none), "order");
    INVALID(asdfx_ndarray_reshape(turned, &six, 1, &none), "copy");
    INVALID(asdfx_ndarray_slice(NULL, slices, 2, &none), "(null)");

    uint64_t position, indices[2];
    OK(asdfx_ndarray_position(grid, origin, ASDFX_COLUMN_MAJOR, &position));
    CHECK_EQ(position, 2);
    OK(asdfx_ndarray_indices(grid, 5, ASDFX_ROW_MAJOR, indices));
    CHECK(indices[0] == 1 && indices[1] == 2);
    CHECK_EQ(asdfx_ndarray_indices(grid, 6, ASDFX_ROW_MAJOR, indices), 1);
    CHECK_EQ(asdfx_ndarray_position(grid, shape, ASDFX_ROW_MAJOR, &position), 1);

    void *tile = NULL;
    OK(asdfx_ndarray_read_tile_column_major(grid, origin, shape, ASDF_DATATYPE_INT32, &tile));
    CHECK(!memcmp(tile, (int32_t[]){1, -999, 2, 5}, 16));
    free(tile);

    asdf_ndarray_destroy(grid);
    check_values(ends, (int32_t[]){2, 0, 5, 3}, 4);
    check_values(turned, (int32_t[]){0, 3, 1, -999, 2, 5}, 6);
    CHECK_EQ(flat->ndim, 1);

    /* A file gets a view's own elements, not the block that they were cut from. */
    asdf_file_t *copy = new_file();
    OK(asdf_set_ndarray(copy, "ends", ends));
    copy = reopened(copy);
    asdf_ndarray_t *back = array_at(copy, "ends");
    const void *bytes;
    size_t size;
    OK(asdfx_ndarray_bytes(back, false, &bytes, &size));
    CHECK(size == 8 && !memcmp(bytes, (int16_t[]){2, 0, 5, 3}, 8));
    asdf_close(copy);
    asdf_ndarray_t *all[] = {back, ends, turned, flat};
    for (size_t n = 0; n < COUNT(all); n++)
        asdf_ndarray_destroy(all[n]);
}

typedef struct {
    char name[4];
    double flux[2];
    int8_t id;
    uint8_t untouched;
    int64_t x;
} star_t;

static void padded_structs(asdf_file_t *file) {
    typedef struct {
        char name[4];
        double flux;
        int32_t id;
    } row_t;
    const uint64_t three = 3;
    const asdf_datatype_t fields[] = {
        {.name = "id", .type = ASDF_DATATYPE_INT16, .byteorder = ASDF_BYTEORDER_BIG},
        {.name = "name", .type = ASDF_DATATYPE_ASCII, .size = 3},
        {.name = "flux", .type = ASDF_DATATYPE_FLOAT32, .byteorder = ASDF_BYTEORDER_LITTLE},
    };
    asdf_ndarray_t table = described(ASDF_DATATYPE_STRUCTURED, 1, &three);
    table.datatype.fields = fields;
    table.datatype.nfields = 3;
    asdfx_member_t members[] = {
        ASDFX_MEMBER(row_t, name, ASDF_DATATYPE_SOURCE),
        ASDFX_MEMBER(row_t, flux, ASDF_DATATYPE_FLOAT64),
        ASDFX_MEMBER(row_t, id, ASDF_DATATYPE_INT32),
    };
    row_t rows[3] = {{"abc", 1, 258}, {{'d', 0, 'x', 'x'}, -2, -1}, {"", 0, 1 << 20}};
    INVALID(asdfx_ndarray_borrow(&table, rows, sizeof rows), "asdfx_ndarray_write_records");
#define WRITE(array, first, count) \
    asdfx_ndarray_write_records(array, first, count, members, 3, sizeof *rows, rows + first)
    CHECK_EQ(WRITE(&table, 2, 1), ASDF_NDARRAY_ERR_OVERFLOW);
    OK(WRITE(&table, 0, 2));
    CHECK_EQ(WRITE(&table, 2, 2), ASDF_NDARRAY_ERR_OUT_OF_BOUNDS);
    rows[0].name[3] = '!';
    INVALID(WRITE(&table, 0, 1), "name: a string of 4 bytes does not fit in 3");
    const char packed[] = "\1\2abc\0\0\x80\x3f\xff\xff" "d\0\0\0\0\0\xc0\x7f\xff\0\0\0\0\0\0\0";
    CHECK(!memcmp(asdf_ndarray_data(&table, NULL), packed, 27));
    asdf_ndarray_data_dealloc(&table);

    asdf_ndarray_t *read = array_at(file, "table");
    INVALID(WRITE(read, 1, 1), "not its own");
    asdf_ndarray_destroy(read);
}

static void records(asdf_file_t *file) {
    asdf_ndarray_t *table = array_at(file, "table"), *flux, *id;
    asdfx_member_t members[] = {
        ASDFX_MEMBER(star_t, name, ASDF_DATATYPE_SOURCE),
        ASDFX_MEMBER(star_t, flux, ASDF_DATATYPE_FLOAT64),
        ASDFX_MEMBER(star_t, id, ASDF_DATATYPE_INT8),
        {"at/x", ASDF_DATATYPE_INT64, offsetof(star_t, x), sizeof(int64_t)},
    };
    star_t stars[2];
    memset(stars, 0x55, sizeof stars);
#define READ(first) asdfx_ndarray_read_records(table, first, 2, members, 4, sizeof *stars, stars)
    OK(READ(0));
    CHECK_STR(stars[0].name, "abc");
    CHECK(stars[0].flux[0] == 1.5 && stars[1].flux[1] == 4 && stars[1].id == 2);
    CHECK(stars[1].x == 8 && stars[0].untouched == 0x55);
    CHECK_EQ(READ(1), ASDF_NDARRAY_ERR_OVERFLOW);
    CHECK(stars[1].id == 127 && stars[1].x == 9);
    CHECK_EQ(READ(2), ASDF_NDARRAY_ERR_OUT_OF_BOUNDS);
    members[3].offset += 1;
    INVALID(READ(0), "within a struct");
    members[1].type = ASDF_DATATYPE_FLOAT32;
    INVALID(READ(0), "flux: the field comes to 8 bytes");
    members[0].name = "mass";
    INVALID(READ(0), "no field \"mass\"");

    OK(asdfx_ndarray_field(table, "flux", &flux));
    CHECK(flux->ndim == 2 && flux->shape[1] == 2);
    check_values(flux, (int32_t[]){1, 2, 3, 4, 5, 6}, 6);
    INVALID(asdfx_ndarray_field_at(table, 4, &id), "no field 4");
    OK(asdfx_ndarray_field_at(table, 0, &id));
    check_values(id, (int32_t[]){1, 2, 300}, 3);
    CHECK(!asdfx_ndarray_has_mask(id));
    asdf_ndarray_destroy(id);
    OK(asdfx_ndarray_mask(flux, &id));
    CHECK(!id);
    asdf_ndarray_destroy(flux);
    asdf_ndarray_destroy(table);
}

static void masks(asdf_file_t *file) {
    asdf_ndarray_t *grid = array_at(file, "grid"), *mask, *masked;
    CHECK(asdfx_ndarray_has_mask(grid) && asdfx_ndarray_has_value_mask(grid));
    OK(asdfx_ndarray_mask(grid, &mask));
    CHECK_EQ(mask->datatype.type, ASDF_DATATYPE_BOOL8);
    check_values(mask, (int32_t[]){0, 0, 0, 0, 1, 0}, 6);
    uint8_t fill = 77, values[6];
    void *room = values;
    OK(asdfx_ndarray_read_filled(grid, ASDF_DATATYPE_UINT8, &fill, &room));
    CHECK(!memcmp(values, (uint8_t[]){0, 1, 2, 3, 77, 5}, 6));

    const uint64_t three = 3;
    const bool columns[] = {true, false, false};
    asdf_ndarray_t flags = described(ASDF_DATATYPE_BOOL8, 1, &three);
    CHECK_EQ(asdfx_ndarray_borrow(&flags, columns, 2), ASDF_NDARRAY_ERR_OUT_OF_BOUNDS);
    OK(asdfx_ndarray_borrow(&flags, columns, 3));
    CHECK(asdf_ndarray_data(&flags, NULL) == columns);
    INVALID(asdfx_ndarray_with_mask(&flags, grid, &masked), "does not suit");
    OK(asdfx_ndarray_with_mask(grid, &flags, &masked));
    asdf_ndarray_data_dealloc(&flags);
    CHECK(asdfx_ndarray_has_mask(masked) && !asdfx_ndarray_has_value_mask(masked));
    CHECK_EQ(asdfx_ndarray_read_filled(masked, ASDF_DATATYPE_UINT8, &fill, &room), 4);
    CHECK(!memcmp(values, (uint8_t[]){77, 1, 2, 77, 0, 5}, 6));
    asdf_ndarray_destroy(masked);
    asdf_ndarray_destroy(mask);
    asdf_ndarray_destroy(grid);
}

static void flat_lists(asdf_file_t *file) {
    asdfx_flat_t *flat;
    asdf_ndarray_t *grid;
    CHECK_EQ(asdfx_flatten(file, "absent", &flat), ASDF_VALUE_ERR_NOT_FOUND);
    OK(asdfx_flatten(file, "grid", &flat));
    CHECK(flat->count == 1 && flat->items->kind == ASDFX_KIND_NDARRAY);
    OK(asdfx_ndarray_of_item(file, flat->items->integer, &grid));
    CHECK_EQ(asdf_ndarray_size(grid), 6);
    asdf_ndarray_destroy(grid);
    INVALID(asdfx_ndarray_of_item(file, -1, &grid), "no array");
    asdf_free(flat);

    OK(asdfx_flatten(file, "meta", &flat));
    CHECK(flat->count == 6 && flat->items[3].real == 2.5);
    CHECK(flat->items[5].kind == ASDFX_KIND_ALIAS && flat->items[5].integer == 0);
    asdf_file_t *copy = new_file();
    OK(asdfx_unflatten(copy, "copy", flat, NULL, 0));
    flat->count = 4;
    CHECK_EQ(asdfx_unflatten(copy, "short", flat, NULL, 0), ASDF_VALUE_ERR_EMIT_FAILURE);
    asdf_free(flat);
    copy = reopened(copy);
    const char *text;
    OK(asdf_get_string0(copy, "copy/list/2/list/1", &text));
    CHECK_STR(text, "text");
    asdf_close(copy);
}

int main(void) {
    CHECK(!asdfx_last_error(NULL, NULL));
    asdf_file_t *file = open_text(TEXT);
    OK(asdfx_check_unchanged(file));
    views(file);
    records(file);
    padded_structs(file);
    masks(file);
    flat_lists(file);

    asdf_ndarray_t *grid = array_at(file, "grid");
    uint64_t handle, origin[] = {1, 2}, shape[] = {1, 1};
    double value;
    OK(asdfx_handle_open(grid, &handle));
    asdf_ndarray_destroy(grid);
    asdf_close(file);
#define TILE(size) asdfx_handle_read_tile(handle, 2, origin, shape, ASDF_DATATYPE_FLOAT64, &value, size)
    OK(TILE(8));
    CHECK_EQ(value, 5);
    CHECK_EQ(TILE(4), ASDF_NDARRAY_ERR_INVAL);
    asdfx_handle_close(handle);
    asdfx_handle_close(handle);
    CHECK_EQ(TILE(8), ASDF_NDARRAY_ERR_INVAL);
    return 0;
}
