/* Helpers for the programs that test arrays, blocks and files. Valid as C11 and as C++17. */
#ifndef ARRAYS_H
#define ARRAYS_H

#include <asdf.h>

#include "check.h"

#ifdef __cplusplus
#define ZERO {}
#else
#define ZERO {0}
#endif

#define COUNT(list) (sizeof(list) / sizeof *(list))

/* The start of a file whose root mapping follows. */
#define PREAMBLE \
    "#ASDF 1.0.0\n#ASDF_STANDARD 1.6.0\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n" \
    "--- !core/asdf-1.1.0\n"

static inline asdf_file_t *new_file(void) {
    asdf_file_t *file = asdf_open_mem(NULL, 0);
    CHECK(file);
    return file;
}

static inline asdf_file_t *open_path(const char *path, const char *mode) {
    asdf_file_t *file = asdf_open_file(path, mode);
    CHECK(file);
    return file;
}

static inline asdf_file_t *open_text(const char *text) {
    return asdf_open_mem(text, strlen(text));
}

/* Writes and closes `file`, and opens what it wrote. */
static inline asdf_file_t *reopened(asdf_file_t *file) {
    CHECK_EQ(asdf_write_to_file(file, "reopened.asdf"), 0);
    asdf_close(file);
    return open_path("reopened.asdf", "rw");
}

/* A struct for the stack, with no data yet. */
static inline asdf_ndarray_t
described(asdf_scalar_datatype_t type, uint32_t ndim, const uint64_t *shape) {
    asdf_ndarray_t array = ZERO;
    array.datatype.type = type;
    array.ndim = ndim;
    array.shape = shape;
    return array;
}

static inline asdf_ndarray_t *array_at(asdf_file_t *file, const char *path) {
    asdf_ndarray_t *array = NULL;
    CHECK_EQ(asdf_get_ndarray(file, path, &array), ASDF_VALUE_OK);
    return array;
}

/* Fills the int32 elements at `data` with first, first + 1 and so on. */
static inline int32_t *ramp(void *data, size_t count, int32_t first) {
    int32_t *values = (int32_t *)data;
    CHECK(values);
    for (size_t at = 0; at < count; at++)
        values[at] = first + (int32_t)at;
    return values;
}

static inline void set_ramp(
    asdf_file_t *file, const char *path, uint64_t count, int32_t first, const char *compression) {
    asdf_ndarray_t array = described(ASDF_DATATYPE_INT32, 1, &count);
    ramp(asdf_ndarray_data_alloc(&array), count, first);
    CHECK_EQ(asdf_ndarray_compression_set(&array, compression), 0);
    CHECK_EQ(asdf_set_ndarray(file, path, &array), ASDF_VALUE_OK);
}

static inline bool is_ramp(asdf_ndarray_t *array, size_t count, int32_t first) {
    void *data = NULL;
    bool holds = asdf_ndarray_size(array) == count &&
                 asdf_ndarray_read_all(array, ASDF_DATATYPE_INT32, &data) == ASDF_NDARRAY_OK;
    for (size_t at = 0; holds && at < count; at++)
        holds = ((int32_t *)data)[at] == first + (int32_t)at;
    free(data);
    return holds;
}

static inline bool has_ramp(asdf_file_t *file, const char *path, size_t count, int32_t first) {
    asdf_ndarray_t *array = array_at(file, path);
    bool holds = is_ramp(array, count, first);
    asdf_ndarray_destroy(array);
    return holds;
}

static inline bool is_compressed_with(asdf_file_t *file, const char *path, const char *name) {
    asdf_ndarray_t *array = array_at(file, path);
    asdf_block_t *block = asdf_ndarray_block(array);
    bool holds = block && strcmp(asdf_block_compression(block), name) == 0;
    asdf_ndarray_destroy(array);
    return holds;
}

/* What a file has logged. */
typedef struct {
    int count;
    asdf_log_level_t level;
    char last[512];
} heard_t;

static inline void hear(const asdf_log_rec_t *record, void *userdata) {
    heard_t *heard = (heard_t *)userdata;
    heard->count++;
    heard->level = record->level;
    snprintf(heard->last, sizeof heard->last, "%s", record->msg);
}

static inline asdf_config_t heard_by(heard_t *heard) {
    asdf_config_t config = ZERO;
    config.log.level = ASDF_LOG_WARN;
    config.log.handler = hear;
    config.log.handler_userdata = heard;
    return config;
}

#endif
