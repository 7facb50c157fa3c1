/* Who owns an array's bytes, from the allocation to after the close. Valgrind sees the rest. */
#define _POSIX_C_SOURCE 200809L
#include <unistd.h>

#include "arrays.h"

static const uint64_t FOUR[] = {4}, NONE[] = {0};
/* Enough elements that their file is mapped. */
enum { MANY = 20000 };

static asdf_ndarray_t four_from(int32_t first) {
    asdf_ndarray_t array = described(ASDF_DATATYPE_INT32, 1, FOUR);
    ramp(asdf_ndarray_data_alloc(&array), 4, first);
    return array;
}

static void a_buffer_is_zeroed_and_never_moves(void) {
    asdf_ndarray_t array = described(ASDF_DATATYPE_INT32, 1, FOUR);
    int32_t *data = (int32_t *)asdf_ndarray_data_alloc(&array), source[4];
    CHECK(data && !data[0] && !data[3] && asdf_ndarray_data_alloc(&array) == data);
    CHECK_EQ(asdf_ndarray_storage(&array), ASDF_ARRAY_STORAGE_INTERNAL);
    CHECK_EQ(asdf_ndarray_data_copy(&array, ramp(source, 4, 1)), ASDF_NDARRAY_OK);
    CHECK(asdf_ndarray_data(&array, NULL) == data && is_ramp(&array, 4, 1));
    asdf_ndarray_data_dealloc(&array);
    array.shape = NONE;
    CHECK(!asdf_ndarray_data_alloc(&array));
}

static void a_set_moves_the_buffer_to_the_file_for_all_writes(void) {
    asdf_file_t *file = new_file();
    asdf_ndarray_t set = four_from(1), made = four_from(5);
    CHECK_EQ(asdf_set_ndarray(file, "set", &set), ASDF_VALUE_OK);
    CHECK_EQ(asdf_set_value(file, "made", asdf_value_of_ndarray(file, &made)), ASDF_VALUE_OK);
    CHECK_EQ(asdf_write_to_file(file, "first.asdf"), 0);
    file = reopened(file);
    CHECK(has_ramp(file, "set", 4, 1) && has_ramp(file, "made", 4, 5));
    asdf_close(file);
}

static void a_failed_set_leaves_the_buffer_with_the_struct(void) {
    asdf_file_t *file = new_file(), *read_only = open_path("crlf.asdf", "r");
    asdf_ndarray_t array = four_from(1);
    void *data = asdf_ndarray_data_alloc(&array);
    CHECK_EQ(asdf_set_ndarray(read_only, "a", &array), ASDF_VALUE_ERR_READ_ONLY);
    CHECK_EQ(asdf_ndarray_compression_set(&array, "nope"), 0);
    CHECK_EQ(asdf_set_ndarray(file, "a", &array), ASDF_VALUE_ERR_EMIT_FAILURE);
    CHECK_EQ(asdf_error_code(file), ASDF_ERR_UNKNOWN_COMPRESSION);
    CHECK(!asdf_is_ndarray(file, "a") && asdf_block_count(file) == 0);
    asdf_close(file);
    asdf_close(read_only);
    CHECK(asdf_ndarray_data_alloc(&array) == data && is_ramp(&array, 4, 1));
    asdf_ndarray_data_dealloc(&array);
}

static void the_file_forgets_the_struct_and_its_shape(void) {
    asdf_file_t *file = new_file();
    uint64_t *shape = (uint64_t *)malloc(sizeof *shape);
    asdf_ndarray_t *array = (asdf_ndarray_t *)malloc(sizeof *array);
    *shape = 4;
    *array = described(ASDF_DATATYPE_INT32, 1, shape);
    ramp(asdf_ndarray_data_alloc(array), 4, 1);
    CHECK_EQ(asdf_set_ndarray(file, "a", array), ASDF_VALUE_OK);
    free(shape);
    free(array);
    file = reopened(file);
    CHECK(has_ramp(file, "a", 4, 1));
    asdf_close(file);
}

static void a_set_struct_finds_its_buffer_until_the_close(void) {
    asdf_file_t *file = new_file(), *other = new_file(), *late = new_file();
    asdf_ndarray_t array = four_from(1);
    const void *data = asdf_ndarray_data(&array, NULL);
    CHECK_EQ(asdf_set_ndarray(file, "a", &array), ASDF_VALUE_OK);
    CHECK(asdf_ndarray_data(&array, NULL) == data && is_ramp(&array, 4, 1));
    CHECK_EQ(asdf_set_ndarray(file, "again", &array), ASDF_VALUE_OK);
    CHECK_EQ(asdf_set_ndarray(other, "a", &array), ASDF_VALUE_OK);
    file = reopened(file);
    CHECK(has_ramp(file, "a", 4, 1) && has_ramp(file, "again", 4, 1));
    other = reopened(other);
    CHECK(has_ramp(other, "a", 4, 1));

    set_ramp(late, "newer", 4, 9, NULL);
    CHECK(!asdf_ndarray_data(&array, NULL) && !is_ramp(&array, 4, 1));
    CHECK_EQ(asdf_set_ndarray(late, "a", &array), ASDF_VALUE_ERR_EMIT_FAILURE);
    asdf_close(file);
    asdf_close(other);
    asdf_close(late);
}

static void choices_allocate_nothing_and_reach_only_the_next_set(void) {
    asdf_ndarray_t unused = described(ASDF_DATATYPE_INT32, 1, FOUR), array = unused;
    asdf_ndarray_compression_set(&unused, "lz4");
    asdf_ndarray_storage_set(&unused, ASDF_ARRAY_STORAGE_INLINE);
    asdf_ndarray_storage_set(&unused, ASDF_ARRAY_STORAGE_EXTERNAL);
    CHECK_EQ(asdf_ndarray_storage(&unused), ASDF_ARRAY_STORAGE_INLINE);

    asdf_file_t *file = new_file();
    asdf_ndarray_compression_set(&array, "zlib");
    void *first = ramp(asdf_ndarray_data_alloc(&array), 4, 1);
    CHECK_EQ(asdf_set_ndarray(file, "zlib", &array), ASDF_VALUE_OK);
    const uint64_t six[] = {6};
    array.shape = six;
    CHECK(ramp(asdf_ndarray_data_alloc(&array), 6, 10) != first);
    CHECK_EQ(asdf_set_ndarray(file, "plain", &array), ASDF_VALUE_OK);
    asdf_ndarray_compression_set(&array, "bzp2");
    array.datatype.type = ASDF_DATATYPE_FLOAT64;
    ((double *)asdf_ndarray_data_alloc(&array))[5] = 1;
    CHECK_EQ(asdf_set_ndarray(file, "bzp2", &array), ASDF_VALUE_OK);

    array = described(ASDF_DATATYPE_INT32, 1, NONE);
    asdf_ndarray_storage_set(&array, ASDF_ARRAY_STORAGE_INLINE);
    CHECK_EQ(asdf_set_ndarray(file, "empty", &array), ASDF_VALUE_OK);
    CHECK_EQ(asdf_ndarray_storage(&array), ASDF_ARRAY_STORAGE_INTERNAL);

    file = reopened(file);
    CHECK(has_ramp(file, "zlib", 4, 1) && is_compressed_with(file, "zlib", "zlib"));
    CHECK(has_ramp(file, "plain", 6, 10) && is_compressed_with(file, "plain", ""));
    CHECK(is_compressed_with(file, "bzp2", "bzp2"));
    asdf_close(file);
}

static void a_block_may_be_filled_after_the_set(void) {
    asdf_file_t *file = new_file();
    asdf_ndarray_t block = four_from(1), in_tree = four_from(1);
    void *block_data = asdf_ndarray_data_alloc(&block);
    void *tree_data = asdf_ndarray_data_alloc(&in_tree);
    asdf_ndarray_compression_set(&block, "lz4");
    asdf_ndarray_storage_set(&in_tree, ASDF_ARRAY_STORAGE_INLINE);
    CHECK_EQ(asdf_set_ndarray(file, "block", &block), ASDF_VALUE_OK);
    CHECK_EQ(asdf_set_ndarray(file, "inline", &in_tree), ASDF_VALUE_OK);
    CHECK_EQ(asdf_write_to_file(file, "first.asdf"), 0);
    ramp(block_data, 4, 50);
    ramp(tree_data, 4, 50);
    file = reopened(file);
    CHECK(has_ramp(file, "block", 4, 50) && has_ramp(file, "inline", 4, 1));
    asdf_block_t *stored = asdf_block_open(file, 0);
    CHECK(asdf_block_checksum_verify(stored, NULL));
    asdf_block_close(stored);
    asdf_close(file);
}

static void dealloc_is_harmless_at_any_time(void) {
    asdf_file_t *file = new_file();
    asdf_ndarray_t early = four_from(1), late = four_from(5);
    CHECK_EQ(asdf_set_ndarray(file, "early", &early), ASDF_VALUE_OK);
    CHECK_EQ(asdf_set_ndarray(file, "late", &late), ASDF_VALUE_OK);
    asdf_ndarray_data_dealloc(&early);
    asdf_ndarray_data_dealloc(&early);
    file = reopened(file);
    asdf_ndarray_data_dealloc(&late);
    CHECK(!early._reserved && !late._reserved && has_ramp(file, "early", 4, 1));
    asdf_close(file);
}

static void a_struct_without_data_is_written_empty_with_a_warning(void) {
    heard_t heard = ZERO;
    asdf_config_t config = heard_by(&heard);
    asdf_file_t *file = asdf_open_mem_ex(NULL, 0, &config);
    const asdf_ndarray_t array = described(ASDF_DATATYPE_INT32, 1, FOUR);
    CHECK_EQ(asdf_set_ndarray(file, "a", &array), ASDF_VALUE_OK);
    CHECK(heard.count == 1 && heard.level == ASDF_LOG_WARN);
    file = reopened(file);
    CHECK(asdf_is_sequence(file, "a/data") && !asdf_is_scalar(file, "a/data/0"));
    asdf_close(file);
}

static void a_temporary_buffer_belongs_to_the_file_from_the_start(void) {
    asdf_file_t *file = new_file();
    asdf_ndarray_t set = described(ASDF_DATATYPE_INT32, 1, FOUR), never_set = set;
    asdf_ndarray_compression_set(&set, "zlib");
    ramp(asdf_ndarray_data_alloc_temp(file, &set), 4, 1);
    CHECK(asdf_ndarray_data_alloc_temp(file, &never_set));
    CHECK_EQ(asdf_set_ndarray(file, "a", &set), ASDF_VALUE_OK);
    file = reopened(file);
    CHECK(has_ramp(file, "a", 4, 1) && is_compressed_with(file, "a", "zlib"));
    CHECK_EQ(asdf_block_count(file), 1);
    asdf_close(file);
}

static void copies_are_deep_and_keep_the_compressor(bool is_written_first) {
    asdf_file_t *file = new_file(), *other = new_file();
    set_ramp(file, "a", 4, 1, "bzp2");
    if (is_written_first)
        file = reopened(file);
    asdf_ndarray_t *original = array_at(file, "a"), on_stack;
    const asdf_ndarray_t *list[] = {original, original, NULL};
    asdf_ndarray_t *copy = asdf_ndarray_copy(file, original);
    asdf_ndarray_t **copies = asdf_ndarray_array_copy(file, list);
    CHECK(asdf_ndarray_copy_into(file, original, &on_stack) && !copies[2]);
    ramp(asdf_ndarray_data_alloc(copy), 4, 7);
    CHECK(is_ramp(original, 4, 1) && is_ramp(&on_stack, 4, 1) && is_ramp(copies[1], 4, 1));
    asdf_ndarray_destroy(original);
    asdf_close(file);

    CHECK_EQ(asdf_set_ndarray(other, "copy", copy), ASDF_VALUE_OK);
    asdf_ndarray_destroy(copy);
    asdf_ndarray_destroy(copies[0]);
    asdf_ndarray_destroy(copies[1]);
    free(copies);
    asdf_ndarray_deinit(&on_stack);
    CHECK(!on_stack.shape && !on_stack.ndim && !on_stack._reserved);
    other = reopened(other);
    CHECK(has_ramp(other, "copy", 4, 7) && is_compressed_with(other, "copy", "bzp2"));
    asdf_close(other);
}

static void deinit_frees_parts_that_the_caller_allocated(void) {
    asdf_ndarray_t *array = (asdf_ndarray_t *)calloc(1, sizeof *array);
    asdf_datatype_t *field = (asdf_datatype_t *)calloc(1, sizeof *field);
    field->type = ASDF_DATATYPE_INT8;
    field->name = strdup("name");
    *array = described(ASDF_DATATYPE_STRUCTURED, 1, (uint64_t *)memcpy(malloc(8), FOUR, 8));
    array->strides = (int64_t *)memcpy(malloc(8), FOUR, 8);
    array->datatype.fields = field;
    array->datatype.nfields = 1;
    CHECK(asdf_ndarray_data_alloc(array));
    asdf_ndarray_destroy(array);
}

typedef enum { BY_PATH, BY_STREAM, BY_MEMORY } route_t;

static void handles_outlive_their_file_and_its_source(route_t route, const char *compression) {
    asdf_file_t *file = new_file(), *other = new_file();
    set_ramp(file, "first", 4, 0, NULL);
    set_ramp(file, "a", MANY, 1, compression);
    void *memory = NULL;
    size_t size = 0;
    FILE *stream = tmpfile();
    CHECK(!asdf_write_to_mem(file, &memory, &size) && !asdf_write_to_fp(file, stream));
    rewind(stream);
    file = reopened(file);
    if (route != BY_PATH) {
        asdf_close(file);
        file = route == BY_STREAM ? asdf_open_fp(stream, NULL) : asdf_open_mem(memory, size);
    }

    asdf_ndarray_t *array = array_at(file, "a"), *untouched = array_at(file, "a");
    asdf_block_t *block = asdf_block_open(file, 1);
    asdf_value_t *value = asdf_get_value(file, "a");
    CHECK_EQ(asdf_set_ndarray(other, "a", array), ASDF_VALUE_OK);
    CHECK_EQ(asdf_set_value(other, "b", asdf_get_value(file, "first")), ASDF_VALUE_OK);
    CHECK(is_ramp(array, MANY, 1) && array->source == 1);
    asdf_close(file);
    free(memory);
    CHECK(ftruncate(fileno(stream), 0) == 0 && fclose(stream) == 0);
    remove("reopened.asdf");

    bool is_readable = is_ramp(untouched, MANY, 1);
    CHECK(route == BY_PATH ? is_readable : route == BY_STREAM || !is_readable);
    CHECK((asdf_ndarray_data(array, NULL) != NULL) == is_readable);
    CHECK((asdf_block_data(block, NULL) != NULL) == is_readable);
    CHECK(asdf_block_checksum_verify(block, NULL) == is_readable);
    CHECK_EQ(asdf_block_compression_set(block, "zlib"), -1);
    CHECK(asdf_value_as_ndarray(value, NULL) != ASDF_VALUE_OK);
    asdf_value_destroy(value);
    asdf_block_close(block);
    asdf_ndarray_destroy(array);
    asdf_ndarray_destroy(untouched);

    other = reopened(other);
    CHECK(has_ramp(other, "a", MANY, 1) && is_compressed_with(other, "a", compression));
    CHECK(has_ramp(other, "b", 4, 0) && asdf_block_count(other) == 2);
    asdf_close(other);
}

int main(void) {
    a_buffer_is_zeroed_and_never_moves();
    a_set_moves_the_buffer_to_the_file_for_all_writes();
    a_failed_set_leaves_the_buffer_with_the_struct();
    the_file_forgets_the_struct_and_its_shape();
    a_set_struct_finds_its_buffer_until_the_close();
    choices_allocate_nothing_and_reach_only_the_next_set();
    a_block_may_be_filled_after_the_set();
    dealloc_is_harmless_at_any_time();
    a_struct_without_data_is_written_empty_with_a_warning();
    a_temporary_buffer_belongs_to_the_file_from_the_start();
    copies_are_deep_and_keep_the_compressor(false);
    copies_are_deep_and_keep_the_compressor(true);
    deinit_frees_parts_that_the_caller_allocated();
    handles_outlive_their_file_and_its_source(BY_PATH, "");
    handles_outlive_their_file_and_its_source(BY_STREAM, "");
    handles_outlive_their_file_and_its_source(BY_MEMORY, "");
    handles_outlive_their_file_and_its_source(BY_MEMORY, "lz4");
    return 0;
}
