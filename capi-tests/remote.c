/* Reads one file by URL and through a callback, and saves each. Arguments: URL, path. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include <asdf.h>
#include <asdf/extra.h>

#include "check.h"

enum { WIDTH = 500 };

typedef struct {
    int descriptor;
    int failure;
} input_t;

static int read_ranges(void *userdata, const asdfx_range_t *ranges, size_t count) {
    const input_t *input = userdata;
    for (const asdfx_range_t *range = ranges; range < ranges + count; range++)
        CHECK_EQ(pread(input->descriptor, range->buffer, range->size, range->offset), range->size);
    return input->failure;
}

static asdf_ndarray_err_t read_row(asdf_ndarray_t *array, uint64_t row) {
    double values[2];
    void *out = values;
    const uint64_t origin[] = {row, 7}, shape[] = {1, 2};
    asdf_ndarray_err_t status =
        asdf_ndarray_read_tile_ndim(array, origin, shape, ASDF_DATATYPE_FLOAT64, &out);
    CHECK(status != ASDF_NDARRAY_OK || values[1] == (double)(row * WIDTH + 8));
    return status;
}

static void use(asdf_file_t *file, const char *copy) {
    asdf_ndarray_t *array = NULL;
    CHECK_EQ(asdf_get_ndarray(file, "data", &array), ASDF_VALUE_OK);
    CHECK_EQ(read_row(array, 300), ASDF_NDARRAY_OK);
    size_t size = 0;
    const int32_t *all = asdf_ndarray_data(array, &size);
    CHECK(all && size == 4 * WIDTH * WIDTH && all[123456] == 123456);
    CHECK_EQ(asdf_block_count(file), 1);
    CHECK_EQ(asdf_write_to_file(file, copy), 0);
    asdf_ndarray_destroy(array);
    asdf_close(file);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 3);
    asdf_file_t *file = asdfx_open_url(argv[1], NULL);
    char *text = asdfx_url_version(file);
    CHECK_HAS(text, "\"");
    asdf_free(text);
    use(file, "from_url.asdf");

    CHECK(!asdfx_open_url(NULL, NULL) && !asdfx_open_url(argv[2], NULL));
    CHECK_HAS(asdf_error(NULL), "must start with http://");
    text = asdfx_url_without_secrets("https://ada:word@example.org/a.asdf?signature=1");
    CHECK_STR(text, "https://example.org/a.asdf");
    asdf_free(text);

    input_t input = {open(argv[2], O_RDONLY), 0};
    uint64_t size = (uint64_t)lseek(input.descriptor, 0, SEEK_END);
    CHECK(!asdfx_open_reader(NULL, &input, size, NULL));
    use(asdfx_open_reader(read_ranges, &input, size, NULL), "from_reader.asdf");

    /* An error comes through and passes. After the close, the callback is left alone. */
    file = asdfx_open_reader(read_ranges, &input, size, NULL);
    CHECK(!asdfx_url_version(file));
    asdf_ndarray_t *array = NULL;
    CHECK_EQ(asdf_get_ndarray(file, "data", &array), ASDF_VALUE_OK);
    input.failure = ENOLINK;
    CHECK(read_row(array, 300) != ASDF_NDARRAY_OK);
    CHECK_EQ(asdf_error_errno(file), ENOLINK);
    input.failure = 0;
    CHECK_EQ(read_row(array, 300), ASDF_NDARRAY_OK);
    asdf_close(file);
    close(input.descriptor);
    CHECK(read_row(array, 400) != ASDF_NDARRAY_OK);
    asdf_ndarray_destroy(array);
    return 0;
}
