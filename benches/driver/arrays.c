/* Jobs on arrays and blocks. The arrays of a file are called a0, a1 and so on. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "driver.h"

#define HUGE_PAGE (2 << 20)

static const char *array_name(size_t index) {
    static char name[24];
    snprintf(name, sizeof name, "a%zu", index);
    return name;
}

static asdf_ndarray_t *get_array(asdf_file_t *file, const char *path) {
    asdf_ndarray_t *array = NULL;
    REQUIRE(api.get_ndarray(file, path, &array) == ASDF_VALUE_OK);
    return array;
}

/* Memory that is already paged in, on huge pages as numpy's is. */
static void *existing_buffer(size_t size) {
    size_t rounded = (size / HUGE_PAGE + 1) * HUGE_PAGE;
    void *buffer = aligned_alloc(HUGE_PAGE, rounded);
    REQUIRE(buffer);
    madvise(buffer, rounded, MADV_HUGEPAGE);
    return memset(buffer, 1, size);
}

/* With a NULL `buffer` the library allocates the output. */
static void read_whole(asdf_file_t *file, const char *path, type_t type, void *buffer) {
    asdf_ndarray_t *array = get_array(file, path);
    void *values = buffer;
    REQUIRE(api.ndarray_read_all(array, type.code, &values) == ASDF_NDARRAY_OK);
    answer(values, type.size ? api.ndarray_size(array) * type.size : api.ndarray_nbytes(array));
    if (!buffer)
        free(values);
    api.ndarray_destroy(array);
}

void job_read_all(const char *output) {
    const char *name = setting("file"), *source = setting("source");
    size_t arrays = setting_number("arrays"), buffer_size = setting_number("buffer");
    type_t type = setting_type();
    void *buffer = buffer_size ? existing_buffer(buffer_size) : NULL;
    bytes_t memory = strcmp(source, "memory") ? (bytes_t){0} : setting_bytes("file");
    trial_start();
    FILE *stream = strcmp(source, "stream") ? NULL : fopen(name, "rb");
    asdf_file_t *file = stream        ? api.open_fp_ex(stream, name, NULL)
                        : memory.data ? api.open_mem_ex(memory.data, memory.size, NULL)
                                      : open_path(name, "r");
    REQUIRE(file);
    for (size_t i = 0; i < arrays; i++)
        read_whole(file, array_name(i), type, buffer);
    api.close(file);
    if (stream)
        fclose(stream);
    trial_stop();
    if (memory.data)
        bytes_release(memory);
    free(buffer);
}

/* Each line of the list is a file's name and the paths of its arrays, with tabs between. */
void job_read_listed(const char *output) {
    lines_t list = setting_lines("list");
    type_t type = setting_type();
    trial_start();
    for (size_t i = 0; i < list.count; i++) {
        char *rest = list.line[i];
        asdf_file_t *file = open_path(strsep(&rest, "\t"), "r");
        asdf_value_t *root = api.get_value(file, "/");
        REQUIRE(root);
        api.value_destroy(root);
        while (rest)
            read_whole(file, strsep(&rest, "\t"), type, NULL);
        api.close(file);
    }
    trial_stop();
    lines_release(list);
}

static void cut(asdf_ndarray_t *array, uint32_t ndim, const uint32_t *corner, const uint64_t *shape,
                type_t type, void *tile) {
    if (ndim == 2) {
        REQUIRE(api.ndarray_read_tile_2d(array, corner[1], corner[0], shape[1], shape[0], NULL,
                                         type.code, &tile) == ASDF_NDARRAY_OK);
        return;
    }
    uint64_t origin[MAX_AXES];
    for (uint32_t axis = 0; axis < ndim; axis++)
        origin[axis] = corner[axis];
    REQUIRE(api.ndarray_read_tile_ndim(array, origin, shape, type.code, &tile) == ASDF_NDARRAY_OK);
}

/* Cuts a tile at each corner; with `reopen`, from a newly opened file each time. */
void job_tiles(const char *output) {
    const char *name = setting("file");
    uint64_t shape[MAX_AXES];
    uint32_t ndim = setting_shape(shape);
    type_t type = setting_type();
    size_t tile_size = type.size;
    for (uint32_t axis = 0; axis < ndim; axis++)
        tile_size *= shape[axis];
    REQUIRE(tile_size <= ANSWER_ROOM_MAX);
    bytes_t corners = setting_bytes("corners");
    const uint32_t *corner = corners.data, *end = corner + corners.size / sizeof *corner;
    bool reopen = setting_number("reopen");
    trial_start();
    while (corner < end) {
        asdf_file_t *file = open_path(name, "r");
        asdf_ndarray_t *array = get_array(file, "a0");
        do {
            cut(array, ndim, corner, shape, type, answer_room(tile_size));
            corner += ndim;
        } while (corner < end && !reopen);
        api.ndarray_destroy(array);
        api.close(file);
    }
    trial_stop();
    bytes_release(corners);
}

void job_elements(const char *output) {
    bytes_t corners = setting_bytes("corners");
    const uint32_t *corner = corners.data, *end = corner + corners.size / sizeof *corner;
    trial_start();
    asdf_file_t *file = open_path(setting("file"), "r");
    asdf_ndarray_t *array = get_array(file, "a0");
    for (; corner < end; corner += 2) {
        uint64_t position[] = {corner[0], corner[1]};
        float *value = answer_room(sizeof *value);
        *value = api.ndarray_read_float32_at(array, position, NULL);
    }
    api.ndarray_destroy(array);
    api.close(file);
    trial_stop();
    bytes_release(corners);
}

void job_verify(const char *output) {
    trial_start();
    asdf_file_t *file = open_path(setting("file"), "r");
    for (size_t i = 0, count = api.block_count(file); i < count; i++) {
        asdf_block_t *block = api.block_open(file, i);
        REQUIRE(block && api.block_checksum_verify(block, answer_room(16)));
        api.block_close(block);
    }
    api.close(file);
}

void job_write_arrays(const char *output) {
    uint64_t shape[MAX_AXES];
    uint32_t ndim = setting_shape(shape);
    size_t count = setting_number("arrays");
    const char *codec = setting("codec");
    bytes_t values = setting_bytes("values");
    size_t size = values.size / count;
    asdf_ndarray_t *arrays = calloc(count, sizeof *arrays);
    REQUIRE(arrays);
    for (size_t i = 0; i < count; i++) {
        arrays[i] = (asdf_ndarray_t){.ndim = ndim,
                                     .shape = shape,
                                     .datatype = {.type = setting_type().code},
                                     .byteorder = ASDF_BYTEORDER_LITTLE};
        void *data = api.ndarray_data_alloc(&arrays[i]);
        REQUIRE(data);
        memcpy(data, (char *)values.data + i * size, size);
    }
    bytes_release(values);
    trial_start();
    asdf_file_t *file = api.open_mem_ex(NULL, 0, NULL);
    REQUIRE(file);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(!*codec || api.ndarray_compression_set(&arrays[i], codec) == 0);
        REQUIRE(api.set_ndarray(file, array_name(i), &arrays[i]) == ASDF_VALUE_OK);
    }
    REQUIRE(api.write_to_file(file, output) == 0);
    /* libasdf 0.3 frees the arrays in the close and 0.1 in the dealloc, so neither is timed. */
    trial_stop();
    api.close(file);
    for (size_t i = 0; i < count; i++)
        api.ndarray_data_dealloc(&arrays[i]);
    free(arrays);
}
