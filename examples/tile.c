// Cuts a tile out of an array in an ASDF file.
//
//   tile                writes image.asdf and reads a tile back
//   tile FILE [ARRAY]   cuts one from the array at that path, or from the file's first image

#include <asdf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_AXES = 64, TILE_ROWS = 4, TILE_COLUMNS = 6 };

static int fail(const char *name, const char *cause) {
    fprintf(stderr, "error: %s: %s\n", name, cause);
    return 1;
}

static int write_image(const char *name) {
    const uint64_t shape[] = {480, 640};
    asdf_ndarray_t image = {.ndim = 2, .shape = shape, .datatype = {.type = ASDF_DATATYPE_FLOAT32}};
    float *pixels = asdf_ndarray_data_alloc(&image);
    if (!pixels)
        return fail(name, asdf_error(NULL));
    for (uint64_t y = 0; y < shape[0]; y++)
        for (uint64_t x = 0; x < shape[1]; x++)
            pixels[y * shape[1] + x] = (float)(1000 * y + x);

    asdf_file_t *file = asdf_open(NULL);
    asdf_set_string0(file, "meta/target", "M31");
    asdf_ndarray_compression_set(&image, "lz4");
    asdf_set_ndarray(file, "data", &image); // The file now owns the pixels.
    int status = asdf_write_to(file, name) == 0 ? 0 : fail(name, asdf_error(file));
    asdf_close(file);
    return status;
}

static bool has_numbers(asdf_value_t *value, uint32_t least_axes) {
    asdf_ndarray_t *array = NULL;
    bool has = asdf_value_as_ndarray(value, &array) == ASDF_VALUE_OK && array->ndim >= least_axes &&
               asdf_ndarray_size(array) > 0 && array->datatype.type <= ASDF_DATATYPE_FLOAT64;
    asdf_ndarray_destroy(array);
    return has;
}

static bool is_image(asdf_value_t *value) { return has_numbers(value, 2); }

static bool is_series(asdf_value_t *value) { return has_numbers(value, 1); }

// Prints the middle of the array. Whatever type and byte order it has, it arrives as doubles.
static asdf_ndarray_err_t print_tile(const char *path, asdf_ndarray_t *array) {
    uint64_t origin[MAX_AXES], shape[MAX_AXES], count = 1, columns = 1;
    for (uint32_t axis = 0; axis < array->ndim; axis++) {
        uint32_t from_last = array->ndim - 1 - axis;
        uint64_t wanted = from_last == 0 ? TILE_COLUMNS : from_last == 1 ? TILE_ROWS : 1;
        columns = shape[axis] = wanted < array->shape[axis] ? wanted : array->shape[axis];
        origin[axis] = (array->shape[axis] - shape[axis]) / 2;
        count *= shape[axis];
    }
    void *tile = NULL;
    asdf_ndarray_err_t status =
        asdf_ndarray_read_tile_ndim(array, origin, shape, ASDF_DATATYPE_FLOAT64, &tile);
    if (status != ASDF_NDARRAY_OK)
        return status;

    printf("%s: %s[", path, asdf_scalar_datatype_to_string(array->datatype.type));
    for (uint32_t axis = 0; axis < array->ndim; axis++)
        printf("%s%" PRIu64 ":%" PRIu64 " of %" PRIu64, axis ? ", " : "", origin[axis],
               origin[axis] + shape[axis], array->shape[axis]);
    printf("]\n");
    for (uint64_t i = 0; i < count; i++)
        printf(" %13.7g%s", ((double *)tile)[i], (i + 1) % columns ? "" : "\n");
    free(tile);
    return status;
}

static int cut_tile(const char *name, const char *path) {
    asdf_config_t quiet = {.log = {.level = ASDF_LOG_NONE}}; // We print the errors ourselves.
    asdf_file_t *file = asdf_open_ex(name, "r", &quiet);
    if (!file)
        return fail(name, asdf_error(NULL));

    asdf_value_t *value = path ? asdf_get_value(file, path) : asdf_find(file, is_image);
    if (!value && !path)
        value = asdf_find(file, is_series);

    asdf_ndarray_t *array = NULL;
    const char *problem = NULL;
    if (!value || asdf_value_as_ndarray(value, &array) != ASDF_VALUE_OK)
        problem = path ? "there is no array at that path" : "it has no array of real numbers";
    else if (print_tile(asdf_value_path(value), array) != ASDF_NDARRAY_OK)
        problem = "the array does not hold real numbers";

    int status = problem ? fail(name, asdf_error(file) ? asdf_error(file) : problem) : 0;
    asdf_ndarray_destroy(array);
    asdf_value_destroy(value);
    asdf_close(file);
    return status;
}

int main(int argc, char **argv) {
    if (argc > 1)
        return cut_tile(argv[1], argc > 2 ? argv[2] : NULL);
    return write_image("image.asdf") || cut_tile("image.asdf", NULL);
}
