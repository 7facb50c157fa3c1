// A user's program: writes a compressed array to memory, and prints an element read back from it.
#include <asdf.h>

// Stands for the program's own copy of a library that libasdf also holds.
int ZSTD_isError(void) {
    abort();
}

int main(void) {
    const uint64_t shape[] = {3};
    const double elements[] = {0.5, 1.5, 2.5};
    asdf_ndarray_t array = {.ndim = 1, .shape = shape, .datatype.type = ASDF_DATATYPE_FLOAT64};
    void *bytes = NULL;
    size_t size = 0;

    asdf_file_t *file = asdf_open(NULL);
    asdf_ndarray_data_copy(&array, elements);
    asdf_ndarray_compression_set(&array, "zstd");
    if (asdf_set_ndarray(file, "data", &array) || asdf_write_to(file, &bytes, &size))
        return 1;
    asdf_close(file);

    asdf_ndarray_t *read = NULL;
    file = asdf_open(bytes, size);
    if (asdf_get_ndarray(file, "data", &read))
        return 1;
    ASDF_LOG(file, ASDF_LOG_FATAL, "read %g", asdf_ndarray_at(read, double, 2));
    asdf_ndarray_destroy(read);
    asdf_close(file);
    free(bytes);
    return 0;
}
