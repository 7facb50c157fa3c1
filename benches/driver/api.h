/* The contestant's library, reached through pointers so that one binary calls every library. */
#pragma once

#include <asdf.h>

/* Only calls that have the same signature in libasdf 0.1 and 0.3. */
#define API_CALLS(X)                                                                              \
    X(open_file_ex) X(open_fp_ex) X(open_mem_ex) X(write_to_file) X(close)                        \
    X(get_value) X(get_double) X(set_double) X(get_ndarray) X(set_ndarray)                        \
    X(value_destroy) X(value_get_type) X(value_find)                                              \
    X(value_as_bool) X(value_as_int64) X(value_as_double) X(value_as_string0)                     \
    X(container_iter_init) X(container_iter_next)                                                 \
    X(ndarray_read_all) X(ndarray_read_tile_2d) X(ndarray_read_tile_ndim)                         \
    X(ndarray_read_float32_at) X(ndarray_size) X(ndarray_nbytes) X(ndarray_destroy)               \
    X(ndarray_data_alloc) X(ndarray_data_dealloc) X(ndarray_compression_set)                      \
    X(block_count) X(block_open) X(block_checksum_verify) X(block_close)

#define API_FIELD(name) __typeof__(asdf_##name) *name;
extern struct api {
    API_CALLS(API_FIELD)
} api;

void api_load(const char *library);
