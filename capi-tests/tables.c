/* Tables, quantities and references. `tables write FILE`, `tables read FILE` or `tables resolve FILE`. */
#include <asdf/extra.h>

#include "arrays.h"

#define OK(call) CHECK_EQ(call, 0)

static const uint64_t THREE = 3;

static asdf_ndarray_t filled(asdf_scalar_datatype_t type, size_t size, const void *values) {
    asdf_ndarray_t array = described(type, 1, &THREE);
    array.datatype.size = size;
    memcpy(asdf_ndarray_data_alloc(&array), values, 3 * size);
    return array;
}

static void refused(asdf_file_t *file, asdfx_column_t one, asdfx_column_t other, const char *cause) {
    const asdfx_column_t columns[] = {one, other};
    CHECK_EQ(asdfx_table_set(file, "refused", columns, 2), ASDF_VALUE_ERR_EMIT_FAILURE);
    CHECK_HAS(asdf_error(file), cause);
}

static void write_all(const char *path) {
    asdf_file_t *file = open_path(path, "rw");
    asdf_ndarray_t flux = filled(ASDF_DATATYPE_FLOAT32, 4, (float[]){1.5f, 2.5f, 4}),
                   id = filled(ASDF_DATATYPE_INT16, 2, (int16_t[]){7, 8, 9}),
                   hide = filled(ASDF_DATATYPE_BOOL8, 1, (bool[]){false, true, false}),
                   name = filled(ASDF_DATATYPE_ASCII, 3, "M31M1\0\0\0\0"),
                   mjd = filled(ASDF_DATATYPE_FLOAT64, 8, (double[]){60000, 60000.5, 60001}),
                   speed = filled(ASDF_DATATYPE_FLOAT64, 8, (double[]){1, 2, 3}),
                   empty = described(ASDF_DATATYPE_INT8, 1, &THREE), *masked, *two;
    OK(asdfx_ndarray_with_mask(&id, &hide, &masked));
    OK(asdfx_ndarray_slice(&id, &(asdfx_slice_t){0, 2, 1}, 1, &two));
    const asdfx_column_t columns[] = {
        {.name = "flux", .values = &flux, .unit = "electron / s", .description = "a: #b"},
        {.name = "2", .values = masked},
        {.name = "name", .values = &name},
        {.name = "seen", .values = &mjd, .time_format = "mjd", .time_scale = "tai"},
    };
    refused(file, columns[0], columns[0], "the same name");
    refused(file, columns[0], (asdfx_column_t){.name = "b", .values = two}, "it has 2 rows");
    refused(file, columns[0], (asdfx_column_t){.name = "b", .values = &empty}, "no data");
    refused(file, columns[0], (asdfx_column_t){.values = &id}, "name");
    refused(file, columns[0], (asdfx_column_t){.name = "b", .values = &name, .unit = "m"}, "unit");
    refused(file, columns[0], (asdfx_column_t){.name = "b", .values = &id, .is_time = 1}, "format");
    CHECK_EQ(asdfx_quantity_set(file, "refused", &name, "m"), ASDF_VALUE_ERR_EMIT_FAILURE);
    CHECK_EQ(asdfx_quantity_set_double(file, "refused", 1, NULL), ASDF_VALUE_ERR_EMIT_FAILURE);

    OK(asdfx_table_set(file, "catalog", columns, COUNT(columns)));
    OK(asdfx_quantity_set(file, "speed", &speed, "km/s"));
    OK(asdfx_quantity_set_double(file, "exposure", 140.25, "s"));
    OK(asdf_write_to_file(file, path));
    asdf_ndarray_destroy(masked);
    asdf_ndarray_destroy(two);
    asdf_ndarray_data_dealloc(&id);
    asdf_ndarray_data_dealloc(&hide);
    asdf_close(file);
}

static void read_quantities(asdf_file_t *file) {
    asdf_ndarray_t *values;
    char *unit;
    double number;
    OK(asdfx_quantity_get_double(file, "angle", &number, &unit));
    CHECK_EQ(number, 2.5);
    CHECK_STR(unit, "deg");
    asdf_free(unit);
    OK(asdfx_quantity_get(file, "lengths", &values, &unit));
    CHECK(is_ramp(values, 2, 1) && asdfx_ndarray_has_mask(values));
    CHECK_STR(unit, "km");
    asdf_ndarray_destroy(values);
    asdf_free(unit);
    CHECK_EQ(asdfx_quantity_get_double(file, "lengths", &number, &unit), ASDF_VALUE_ERR_TYPE_MISMATCH);
    CHECK_EQ(asdfx_quantity_get(file, "table", &values, &unit), ASDF_VALUE_ERR_TYPE_MISMATCH);
    CHECK_EQ(asdfx_quantity_get(file, "nothing", &values, NULL), ASDF_VALUE_ERR_NOT_FOUND);
    CHECK(!values && !unit);
}

static void read_ragged(asdf_file_t *file) {
    asdfx_table_t *table = asdfx_table_open(file, "ragged");
    asdf_ndarray_t *cell;
    int32_t room[3], *hits = room;
    CHECK(asdfx_table_column(table, "hits")->offsets);
    OK(asdfx_table_cell(table, "hits", 1, &cell));
    CHECK(is_ramp(cell, 3, 6));
    asdf_ndarray_destroy(cell);
    OK(asdfx_table_read(table, "hits", 1, 1, ASDF_DATATYPE_INT32, (void **)&hits));
    CHECK(room[0] == 6 && room[2] == 8);
    CHECK_EQ(asdfx_table_cell(table, "broken", 1, &cell), ASDF_NDARRAY_ERR_INVAL);
    CHECK_HAS(asdf_error(file), "`offsets` must rise");
    CHECK(!cell);
    asdfx_table_close(table);
}

static void read_all(const char *path) {
    asdf_file_t *file = open_path(path, "r");
    read_quantities(file);
    read_ragged(file);
    CHECK(!asdfx_table_open(file, "angle"));
    CHECK_HAS(asdf_error(file), "not a table");
    asdfx_table_t *table = asdfx_table_open(file, "table");
    CHECK(!asdfx_table_column(table, "nothing"));
    CHECK_HAS(asdf_error(file), "no column \"nothing\" among id, name");

    asdf_file_t *copy = new_file();
    size_t count = asdfx_table_column_count(table);
    OK(asdfx_table_set(copy, "table", asdfx_table_column_at(table, 0), count));
    OK(asdf_write_to_file(copy, "copy.asdf"));
    asdf_close(copy);
    asdf_close(file);

    CHECK(asdfx_table_row_count(table) == 3 && count == 5 && !asdfx_table_column_at(table, 5));
    const asdfx_column_t *id = asdfx_table_column(table, "ID"), *at = asdfx_table_column_at(table, 2);
    CHECK(!id->unit && !id->is_time && !id->offsets && asdfx_ndarray_has_mask(id->values));
    CHECK_STR(id->description, "a number");
    CHECK(at->is_time);
    CHECK_STR(at->time_format, "mjd");
    CHECK_STR(at->time_scale, "tt");
    CHECK_STR(asdfx_table_column(table, "sky.ra")->unit, "deg");

    double *ra = NULL;
    OK(asdfx_table_read(table, "sky.ra", 1, 2, ASDF_DATATYPE_FLOAT64, (void **)&ra));
    CHECK(ra[0] == 20 && ra[1] == 30);
    CHECK_EQ(asdfx_table_read(table, "sky.ra", 2, 2, ASDF_DATATYPE_FLOAT64, (void **)&ra),
             ASDF_NDARRAY_ERR_OUT_OF_BOUNDS);
    asdf_free(ra);
    char **names;
    OK(asdfx_table_read_text(table, "name", 0, 3, &names));
    CHECK_STR(names[0], "\xce\xb1 Cen");
    CHECK(!names[1]);
    CHECK_STR(names[2], "");
    asdf_free(names);
    CHECK_EQ(asdfx_table_read_text(table, "id", 0, 3, &names), ASDF_NDARRAY_ERR_CONVERSION);
    CHECK_EQ(asdfx_table_read_text(NULL, "id", 0, 3, &names), ASDF_NDARRAY_ERR_INVAL);
    asdfx_table_close(table);
}

static void resolve(const char *path) {
    asdf_file_t *file = open_path(path, "r");
    asdf_value_t *gain, *table, *none;
    double number;
    OK(asdfx_resolve(file, "link/gain", &gain));
    OK(asdfx_resolve(file, "link/table", &table));
    CHECK_EQ(asdfx_resolve(file, "link/nothing", &none), ASDF_VALUE_ERR_NOT_FOUND);
    CHECK_EQ(asdfx_resolve(file, "loop", &none), ASDF_VALUE_ERR_PARSE_FAILURE);
    CHECK_HAS(asdf_error(file), "cycle");
    CHECK(!none);
    asdf_close(file);
    OK(asdf_value_as_double(gain, &number));
    CHECK_EQ(number, 2.5);
    asdfx_table_t *opened = asdfx_table_open(asdf_value_file(table), asdf_value_path(table));
    asdf_value_destroy(gain);
    asdf_value_destroy(table);
    CHECK(is_ramp(asdfx_table_column(opened, "a")->values, 3, 0));
    asdfx_table_close(opened);
}

int main(int count, char **arguments) {
    CHECK_EQ(count, 3);
    (arguments[1][0] == 'w' ? write_all : arguments[1][2] == 'a' ? read_all : resolve)(arguments[2]);
    return 0;
}
