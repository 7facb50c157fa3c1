/* Every way to read an array, and the errors of each. */
#include "arrays.h"

static const uint64_t CUBE[] = {2, 3, 4};

static asdf_file_t *cube_file(const char *compression) {
    asdf_file_t *file = new_file();
    asdf_ndarray_t cube = described(ASDF_DATATYPE_INT32, 3, CUBE);
    ramp(asdf_ndarray_data_alloc(&cube), 24, 120);
    asdf_ndarray_compression_set(&cube, compression);
    CHECK_EQ(asdf_set_ndarray(file, "cube", &cube), ASDF_VALUE_OK);
    CHECK_EQ(asdf_set_int8(file, "other", 1), ASDF_VALUE_OK);
    return reopened(file);
}

static void arrays_are_found_and_described(asdf_file_t *file) {
    asdf_ndarray_t *cube = NULL;
    CHECK(asdf_is_ndarray(file, "cube") && !asdf_is_ndarray(file, "other"));
    CHECK_EQ(asdf_get_ndarray(file, "other", &cube), ASDF_VALUE_ERR_TYPE_MISMATCH);
    CHECK_EQ(asdf_get_ndarray(file, "none", &cube), ASDF_VALUE_ERR_NOT_FOUND);
    CHECK(!cube && !asdf_error(file));

    asdf_value_t *root = asdf_get_value(file, "");
    asdf_value_t *value = asdf_value_find(root, asdf_value_is_ndarray);
    CHECK_EQ(asdf_value_as_ndarray(value, &cube), ASDF_VALUE_OK);
    CHECK(cube->ndim == 3 && memcmp(cube->shape, CUBE, sizeof CUBE) == 0);
    CHECK(cube->source == 0 && cube->offset == 0 && !cube->strides);
    CHECK_EQ(cube->byteorder, ASDF_BYTEORDER_LITTLE);
    CHECK(asdf_ndarray_size(cube) == 24 && asdf_ndarray_nbytes(cube) == 96);
    CHECK_EQ(asdf_ndarray_storage(cube), ASDF_ARRAY_STORAGE_INTERNAL);
    asdf_ndarray_destroy(cube);
    asdf_value_destroy(value);
    asdf_value_destroy(root);
}

static void tiles_come_in_row_major_order(asdf_ndarray_t *cube) {
    const uint64_t origin[] = {1, 1, 2}, shape[] = {1, 2, 2}, plane[] = {1};
    double tile[4];
    void *out = tile;
    CHECK_EQ(asdf_ndarray_read_tile_ndim(cube, origin, shape, ASDF_DATATYPE_FLOAT64, &out), 0);
    CHECK(out == tile && tile[0] == 138 && tile[1] == 139 && tile[2] == 142 && tile[3] == 143);
    CHECK_EQ(asdf_ndarray_read_tile_2d(cube, 1, 2, 2, 1, plane, ASDF_DATATYPE_FLOAT64, &out), 0);
    CHECK(tile[0] == 141 && tile[1] == 142);
    CHECK_EQ(asdf_ndarray_read_tile_2d(cube, 3, 0, 1, 2, NULL, ASDF_DATATYPE_FLOAT64, &out), 0);
    CHECK(tile[0] == 123 && tile[1] == 127);

    out = NULL;
    CHECK_EQ(asdf_ndarray_read_tile_2d(cube, 4, 0, 0, 2, NULL, ASDF_DATATYPE_SOURCE, &out), 0);
    CHECK(out);
    asdf_free(out);
    CHECK(is_ramp(cube, 24, 120) && is_ramp(cube, 24, 120));
}

static void single_elements_come_in_every_type(asdf_ndarray_t *cube) {
    const uint64_t at[] = {1, 0, 1}, outside[] = {0, 3, 0};
    asdf_ndarray_err_t error = ASDF_NDARRAY_OK;
    CHECK_EQ(asdf_ndarray_read_int8_at(cube, at, &error), INT8_MAX);
    CHECK_EQ(error, ASDF_NDARRAY_ERR_OVERFLOW);
    CHECK_EQ(asdf_ndarray_read_uint8_at(cube, at, &error), 133);
    CHECK_EQ(error, ASDF_NDARRAY_OK);
    CHECK_EQ(asdf_ndarray_read_int16_at(cube, at, NULL), 133);
    CHECK_EQ(asdf_ndarray_read_uint16_at(cube, at, NULL), 133);
    CHECK_EQ(asdf_ndarray_read_int32_at(cube, at, NULL), 133);
    CHECK_EQ(asdf_ndarray_read_uint32_at(cube, at, NULL), 133);
    CHECK_EQ(asdf_ndarray_read_int64_at(cube, at, NULL), 133);
    CHECK_EQ(asdf_ndarray_read_uint64_at(cube, at, NULL), 133);
    CHECK_EQ(asdf_ndarray_read_float32_at(cube, at, NULL), 133);
    CHECK_EQ(asdf_ndarray_read_float64_at(cube, at, NULL), 133);
#ifdef ASDF_HAVE_FLOAT16
    CHECK_EQ(asdf_ndarray_read_float16_at(cube, at, NULL), 133);
#endif
    float complex_value[2];
    CHECK_EQ(asdf_ndarray_read_at(cube, at, ASDF_DATATYPE_COMPLEX64, complex_value), 0);
    CHECK(complex_value[0] == 133 && complex_value[1] == 0);

    CHECK_EQ(asdf_ndarray_read_int32_at(cube, outside, &error), 0);
    CHECK_EQ(error, ASDF_NDARRAY_ERR_OUT_OF_BOUNDS);
    CHECK_EQ(asdf_ndarray_read_int32_at(cube, NULL, &error), 0);
    CHECK_EQ(error, ASDF_NDARRAY_ERR_INVAL);
}

static void an_overflow_in_any_row_still_delivers_the_buffer(asdf_ndarray_t *cube) {
    const int64_t backwards[] = {-48, -16, -4};
    cube->strides = backwards;
    cube->offset = 92;
    void *out = NULL;
    CHECK_EQ(asdf_ndarray_read_tile_2d(cube, 0, 0, 4, 3, CUBE, ASDF_DATATYPE_INT8, &out),
             ASDF_NDARRAY_ERR_OUT_OF_BOUNDS);
    const uint64_t plane[] = {1};
    CHECK_EQ(asdf_ndarray_read_tile_2d(cube, 0, 0, 4, 3, plane, ASDF_DATATYPE_INT8, &out),
             ASDF_NDARRAY_ERR_OVERFLOW);
    CHECK(((int8_t *)out)[0] == 127 && ((int8_t *)out)[5] == 126 && ((int8_t *)out)[11] == 120);
    free(out);

    /* One element outside the block spoils every read. */
    cube->offset = 88;
    const uint64_t first[] = {0, 0, 0};
    int32_t value;
    CHECK_EQ(asdf_ndarray_read_at(cube, first, ASDF_DATATYPE_INT32, &value),
             ASDF_NDARRAY_ERR_OUT_OF_BOUNDS);
    cube->strides = NULL;
    cube->offset = 0;
}

static void bytes_are_lent_from_the_offset_on(asdf_ndarray_t *cube, bool is_compressed) {
    size_t size = 0;
    int32_t value;
    cube->offset = 8;
    for (int access = 0; access < 2; access++) {
        memcpy(&value, asdf_ndarray_data(cube, &size), sizeof value);
        CHECK(value == 122 && size == 88);
    }
    size_t stored_size = 0;
    const char *stored = (const char *)asdf_block_data_raw(asdf_ndarray_block(cube), &stored_size);
    size_t skipped = is_compressed ? 0 : 8;
    CHECK(asdf_ndarray_data_raw(cube, &size) == stored + skipped && size == stored_size - skipped);
    cube->offset = 96;
    CHECK(asdf_ndarray_data(cube, &size) && size == 0);
    cube->offset = 97;
    CHECK(!asdf_ndarray_data(cube, &size) && size == 0);
    cube->offset = 0;
}

static void errors_leave_the_destination_alone(asdf_ndarray_t *cube) {
    const uint64_t origin[] = {0, 0, 1}, huge[] = {1, 1, UINT64_MAX};
    const asdf_scalar_datatype_t own = ASDF_DATATYPE_SOURCE;
    void *out = NULL;
    CHECK_EQ(asdf_ndarray_read_tile_ndim(cube, origin, CUBE, own, &out), 1);
    CHECK_EQ(asdf_ndarray_read_tile_ndim(cube, origin, huge, own, &out), 1);
    CHECK_EQ(asdf_ndarray_read_tile_2d(cube, UINT64_MAX, 0, 2, 1, NULL, own, &out), 1);
    CHECK_EQ(asdf_ndarray_read_tile_ndim(cube, NULL, CUBE, own, &out), ASDF_NDARRAY_ERR_INVAL);
    CHECK_EQ(asdf_ndarray_read_tile_ndim(cube, origin, NULL, own, &out), ASDF_NDARRAY_ERR_INVAL);
    CHECK_EQ(asdf_ndarray_read_all(NULL, own, &out), ASDF_NDARRAY_ERR_INVAL);
    CHECK_EQ(asdf_ndarray_read_all(cube, own, NULL), ASDF_NDARRAY_ERR_INVAL);
    CHECK_EQ(asdf_ndarray_read_all(cube, ASDF_DATATYPE_ASCII, &out), ASDF_NDARRAY_ERR_INVAL);
    CHECK_EQ(asdf_ndarray_read_at(cube, origin, own, NULL), ASDF_NDARRAY_ERR_INVAL);

    /* The types are checked before the bounds. */
    cube->datatype.type = ASDF_DATATYPE_COMPLEX128;
    CHECK_EQ(asdf_ndarray_read_all(cube, ASDF_DATATYPE_INT8, &out), ASDF_NDARRAY_ERR_CONVERSION);
    cube->datatype.type = ASDF_DATATYPE_ASCII;
    cube->datatype.size = 100;
    CHECK_EQ(asdf_ndarray_read_all(cube, ASDF_DATATYPE_INT8, &out), ASDF_NDARRAY_ERR_INVAL);

    asdf_ndarray_t row = described(ASDF_DATATYPE_INT32, 1, CUBE);
    asdf_ndarray_data_alloc(&row);
    CHECK_EQ(asdf_ndarray_read_tile_2d(&row, 0, 0, 1, 1, NULL, own, &out), 1);
    const uint64_t endless[] = {(uint64_t)1 << 62};
    const int64_t standstill[] = {0};
    row.shape = endless;
    row.strides = standstill;
    CHECK_EQ(asdf_ndarray_read_all(&row, own, &out), ASDF_NDARRAY_ERR_OOM);
    asdf_ndarray_data_dealloc(&row);
    CHECK(!out);
}

static void null_arrays_are_refused(void) {
    size_t size = 1;
    CHECK(!asdf_ndarray_data(NULL, &size) && size == 0 && !asdf_ndarray_data_raw(NULL, NULL));
    CHECK(!asdf_ndarray_data_alloc(NULL) && !asdf_ndarray_data_alloc_temp(NULL, NULL));
    CHECK(!asdf_ndarray_block(NULL) && !asdf_ndarray_size(NULL) && !asdf_ndarray_nbytes(NULL));
    CHECK(!asdf_ndarray_copy(NULL, NULL) && !asdf_ndarray_copy_into(NULL, NULL, NULL));
    CHECK(!asdf_is_ndarray(NULL, "a") && !asdf_value_is_ndarray(NULL));
    CHECK(!asdf_value_of_ndarray(NULL, NULL) && !asdf_ndarray_array_copy(NULL, NULL));
    CHECK_EQ(asdf_ndarray_data_copy(NULL, &size), ASDF_NDARRAY_ERR_INVAL);
    CHECK_EQ(asdf_ndarray_compression_set(NULL, "zlib"), -1);
    asdf_ndarray_storage_set(NULL, ASDF_ARRAY_STORAGE_INLINE);
    asdf_ndarray_data_dealloc(NULL);
    asdf_ndarray_deinit(NULL);
    asdf_ndarray_destroy(NULL);
}

static void sizes_saturate(void) {
    const uint64_t shape[] = {(uint64_t)1 << 32, (uint64_t)1 << 31, 2};
    asdf_ndarray_t array = described(ASDF_DATATYPE_INT16, 3, shape);
    CHECK(asdf_ndarray_size(&array) == UINT64_MAX && !asdf_ndarray_data_alloc(&array));
    array.ndim = 2;
    CHECK(asdf_ndarray_size(&array) == (uint64_t)1 << 63);
    CHECK(asdf_ndarray_nbytes(&array) == UINT64_MAX);
    CHECK_EQ(asdf_ndarray_data_copy(&array, shape), ASDF_NDARRAY_ERR_OOM);
    array = described(ASDF_DATATYPE_INT16, 0, NULL);
    CHECK_EQ(asdf_ndarray_size(&array), 0);
}

static void an_array_without_axes_has_one_element(void) {
    asdf_file_t *file = open_path("zero_dim.asdf", "r");
    asdf_value_t *value = asdf_file_find(file, asdf_value_is_ndarray);
    asdf_ndarray_t *array = NULL;
    CHECK_EQ(asdf_value_as_ndarray(value, &array), ASDF_VALUE_OK);
    CHECK(array->ndim == 0 && asdf_ndarray_size(array) == 1);
    double whole = 0;
    void *out = &whole;
    CHECK_EQ(asdf_ndarray_read_all(array, ASDF_DATATYPE_FLOAT64, &out), ASDF_NDARRAY_OK);
    CHECK(whole != 0 && asdf_ndarray_read_float64_at(array, CUBE, NULL) == whole);
    asdf_ndarray_destroy(array);
    asdf_value_destroy(value);
    asdf_close(file);
}

int main(void) {
    const char *compressors[] = {"", "zlib", "bzp2", "lz4", "zstd"};
    for (size_t at = 0; at < COUNT(compressors); at++) {
        asdf_file_t *file = cube_file(compressors[at]);
        arrays_are_found_and_described(file);
        asdf_ndarray_t *cube = array_at(file, "cube");
        tiles_come_in_row_major_order(cube);
        single_elements_come_in_every_type(cube);
        an_overflow_in_any_row_still_delivers_the_buffer(cube);
        bytes_are_lent_from_the_offset_on(cube, at > 0);
        errors_leave_the_destination_alone(cube);
        asdf_ndarray_destroy(cube);
        asdf_close(file);
    }
    null_arrays_are_refused();
    sizes_saturate();
    an_array_without_axes_has_one_element();
    return 0;
}
