/* pieces write COMPRESSOR | stream | append PATH: writes out.asdf, which the caller checks. */
#define _POSIX_C_SOURCE 200809L
#include <asdf/extra.h>
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "arrays.h"

#define OK(call) CHECK_EQ(call, 0)
#define FAILS(call, cause) \
    CHECK_EQ(call, -1); \
    CHECK_HAS(asdfx_last_error(NULL, NULL), cause)

static int32_t counting[30000];

/* Makes a write past `size` bytes of any file fail. */
static void limit_files(rlim_t size) {
    struct rlimit limit;
    signal(SIGXFSZ, SIG_IGN);
    OK(getrlimit(RLIMIT_FSIZE, &limit));
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    OK(setrlimit(RLIMIT_FSIZE, &limit));
}

/* A file with one array, which has its data. */
static asdf_file_t *started(void) {
    const uint64_t four = 4;
    asdf_file_t *file = new_file();
    asdf_ndarray_t small = described(ASDF_DATATYPE_INT32, 1, &four);
    OK(asdf_ndarray_data_copy(&small, counting));
    OK(asdf_set_ndarray(file, "small", &small));
    return file;
}

static void write_pieces(const char *compressor) {
    const uint64_t shape[] = {4, COUNT(counting)}, none = 0, three = 3;
    asdf_file_t *file = started();
    asdf_ndarray_t large = described(ASDF_DATATYPE_INT32, 2, shape);
    asdf_ndarray_t empty = described(ASDF_DATATYPE_INT32, 1, &none);
    asdf_ndarray_t big = described(ASDF_DATATYPE_UINT16, 1, &three);
    big.byteorder = ASDF_BYTEORDER_BIG;
    OK(asdf_ndarray_compression_set(&large, compressor));
    OK(asdfx_set_pending(file, "z/large", &large));
    OK(asdfx_set_pending(file, "empty", &empty));
    OK(asdfx_set_pending(file, "big", &big));
    FAILS(asdf_write_to_file(file, "out.asdf"), "declared without data");
    CHECK(!asdfx_writer_open(file, "absent/out.asdf"));

    asdfx_writer_abort(asdfx_writer_open(file, "out.asdf"));
    asdfx_writer_t *writer = asdfx_writer_open(file, "out.asdf");
    OK(asdfx_writer_write(writer, counting, sizeof counting));
    FAILS(asdfx_writer_finish(writer), "lacks 360000 bytes");

    /* A write that fails cannot be carried on, even once there is room again. */
    writer = asdfx_writer_open(file, "out.asdf");
    limit_files(1000);
    int failures = 0;
    for (int row = 0; row < 4; row++)
        failures += asdfx_writer_write(writer, counting, sizeof counting) != 0;
    if (failures)
        limit_files(RLIM_INFINITY);
    asdfx_writer_write(writer, "\0\1\0\2\1\0", 6);
    FAILS(asdfx_writer_finish(writer), "too large");
    limit_files(RLIM_INFINITY);
    CHECK(access("out.asdf", F_OK));

    writer = asdfx_writer_open(file, "tiles.asdf");
    CHECK_EQ(asdf_set_int32(file, "late", 1), ASDF_VALUE_ERR_EMIT_FAILURE);
    CHECK_HAS(asdf_error(file), "open writer");
    OK(asdfx_writer_write_tile(writer, "big", &none, &three, "\0\1\0\2\1\0", 6));
    FAILS(asdfx_writer_write_tile(writer, "small", &none, &three, counting, 12), "not pending");
    for (uint64_t half = 8; half--;) {
        const uint64_t origin[] = {half / 2, half % 2 * shape[1] / 2}, tile[] = {1, shape[1] / 2};
#define TILE(size) asdfx_writer_write_tile(writer, "z/large", origin, tile, counting + origin[1], size)
        FAILS(TILE(4), "not 4");
        OK(TILE(sizeof counting / 2));
        FAILS(TILE(sizeof counting / 2), "given before");
    }
    OK(asdfx_writer_finish(writer));

    writer = asdfx_writer_open(file, "out.asdf");
    for (int row = 0; row < 4; row++) {
        CHECK_EQ(asdfx_writer_remaining(writer), (4 - row) * sizeof counting);
        OK(asdfx_writer_write(writer, counting, 7));
        OK(asdfx_writer_write(writer, (char *)counting + 7, sizeof counting - 7));
    }
    FAILS(asdfx_writer_write(writer, counting, 7), "lacks only 6");
    OK(asdfx_writer_write(writer, "\0\1\0\2\1\0", 6));
    FAILS(asdfx_writer_write(writer, counting, 1), "lacks only 0");
    OK(asdfx_writer_finish(writer));

    writer = asdfx_writer_open(file, "out.asdf");
    asdf_close(file);
    FAILS(asdfx_writer_write(writer, counting, 4), "closed");
    asdfx_writer_abort(writer);
}

static void start_stream(void) {
    const uint64_t three = 3;
    asdf_file_t *file = new_file();
    asdf_ndarray_t row = described(ASDF_DATATYPE_INT32, 1, &three), later = row;
    row.byteorder = ASDF_BYTEORDER_BIG;
    OK(asdfx_set_streamed(file, "rows", &row));
    CHECK_EQ(asdfx_set_streamed(file, "more", &row), ASDF_VALUE_ERR_EMIT_FAILURE);
    OK(asdf_ndarray_data_copy(&later, counting));
    OK(asdf_set_ndarray(file, "small", &later));
    OK(asdf_write_to_file(file, "out.asdf"));
    asdf_close(file);
    CHECK(!asdfx_stream_open("out.asdf", "small"));
    CHECK_HAS(asdf_error(NULL), "not a streamed array");

    asdfx_stream_t *stream = asdfx_stream_open("out.asdf", "rows");
    FAILS(asdf_write_to_file(file = open_path("out.asdf", "r"), "out.asdf"), "appending");
    asdf_close(file);
    OK(asdfx_stream_close(stream));
}

/* Adds the rows 0 1 2 and 3 4 5, around some that fail. */
static void append(const char *path) {
    asdfx_stream_t *stream = asdfx_stream_open("out.asdf", path);
    CHECK_EQ(asdfx_stream_row_size(stream), 12);
    CHECK(!asdfx_stream_open("out.asdf", path));
    uint64_t before = asdfx_stream_rows(stream);
    OK(asdfx_stream_append(stream, counting, 12));
    FAILS(asdfx_stream_append(stream, counting, 13), "whole rows");
    limit_files(10001);
    FAILS(asdfx_stream_append(stream, counting, sizeof counting), "too large");
    int errnum;
    asdf_error_code_t code;
    asdfx_last_error(&code, &errnum);
    CHECK(code == ASDF_ERR_SYSTEM && errnum == EFBIG);
    OK(asdfx_stream_append(stream, counting + 3, 12));
    CHECK_EQ(asdfx_stream_rows(stream), before + 2);
    OK(asdfx_stream_close(stream));
}

int main(int argc, char **argv) {
    for (size_t n = 0; n < COUNT(counting); n++)
        counting[n] = (int32_t)n;
    if (argc == 2)
        start_stream();
    else if (!strcmp(argv[1], "write"))
        write_pieces(argv[2]);
    else
        append(argv[2]);
    return 0;
}
