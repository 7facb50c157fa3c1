// The calls that choose by argument type, as macros in C and as overloads in C++.
#include <asdf.h>
#include <asdf/extension_util.h>
#include <assert.h>
#include <errno.h>

static void expect_answer_and_close(asdf_file_t *opened) {
    int64_t answer = 0;
    assert(ASDF_IS_OK(asdf_get_int(opened, "deep/answer", &answer)) && answer == 42);
    asdf_close(opened);
}

static void open_and_write(asdf_file_t *made) {
    char path[] = "macros.asdf";
    const char *constant_path = path;
    asdf_config_t config;
    memset(&config, 0, sizeof config);

    assert(asdf_write_to(made, path) == 0 && asdf_write_to(made, constant_path) == 0);
    expect_answer_and_close(asdf_open(path));
    expect_answer_and_close(asdf_open("macros.asdf"));
    expect_answer_and_close(asdf_open(constant_path, "r"));
    expect_answer_and_close(asdf_open_ex(path, "r", &config));

    FILE *stream = tmpfile();
    assert(asdf_write_to(made, stream) == 0);
    rewind(stream);
    expect_answer_and_close(asdf_open(stream));
    rewind(stream);
    expect_answer_and_close(asdf_open(stream, "name"));
    rewind(stream);
    expect_answer_and_close(asdf_open_ex(stream, NULL, &config));
    fclose(stream);

    void *bytes = NULL;
    size_t size = 0;
    assert(asdf_write_to(made, &bytes, &size) == 0);
    expect_answer_and_close(asdf_open(bytes, size));
    expect_answer_and_close(asdf_open((const void *)bytes, size));
    expect_answer_and_close(asdf_open_ex(bytes, size, NULL));
    free(bytes);

    asdf_file_t *empty = asdf_open_ex(NULL, 0, &config);
    assert(empty);
    asdf_close(empty);
}

static void expect_path_and_destroy(asdf_value_t *found, const char *path) {
    assert(found && strcmp(asdf_value_path(found), path) == 0);
    asdf_value_destroy(found);
}

static void find(asdf_file_t *made) {
    asdf_value_t *deep = asdf_get_value(made, "deep");
    asdf_value_pred_t is_int = asdf_value_is_int;
    expect_path_and_destroy(asdf_find(made, is_int), "/deep/answer");
    expect_path_and_destroy(asdf_find(deep, is_int), "/deep/answer");
    expect_path_and_destroy(
        asdf_find_ex(made, is_int, ASDF_DEPTH_FIRST, asdf_find_descend_mapping_only, -1),
        "/deep/answer");
    expect_path_and_destroy(
        asdf_find_ex(deep, is_int, ASDF_BREADTH_FIRST, asdf_find_descend_all, -1), "/deep/answer");
    assert(!asdf_find_ex(made, is_int, ASDF_DEPTH_FIRST, asdf_find_descend_sequence_only, -1));
    asdf_value_destroy(deep);
}

static void record_errors(asdf_file_t *made) {
    asdf_value_t *deep = asdf_get_value(made, "deep");
    ASDF_ERROR_COMMON(made, ASDF_ERR_YAML_PARSE_FAILED);
    assert(asdf_error_code(made) == ASDF_ERR_YAML_PARSE_FAILED);
    ASDF_ERROR_COMMON(deep, ASDF_ERR_INVALID_ARGUMENT, "width", "-1");
    assert(strcmp(asdf_error(made), "invalid argument for width: -1") == 0);
    ASDF_ERROR_OOM(deep);
    assert(asdf_error_code(made) == ASDF_ERR_OUT_OF_MEMORY);
    ASDF_ERROR_SYSTEM(deep, EPIPE);
    assert(asdf_error_errno(made) == EPIPE);
    ASDF_LOG(made, ASDF_LOG_DEBUG, "no arguments");
    asdf_value_destroy(deep);
}

#ifndef __cplusplus
static void read_elements(void) {
    const uint64_t shape[] = {2, 3};
    const int16_t elements[] = {1, 2, 3, 4, -5, 300};
    asdf_ndarray_t array = {.ndim = 2, .shape = shape, .datatype.type = ASDF_DATATYPE_INT16};
    asdf_file_t *file = asdf_open(NULL);
    assert(asdf_ndarray_data_copy(&array, elements) == ASDF_NDARRAY_OK);
    assert(asdf_set_ndarray(file, "array", &array) == ASDF_VALUE_OK);
    assert(asdf_write_to(file, "array.asdf") == 0);
    asdf_close(file);

    asdf_ndarray_t *read = NULL;
    asdf_ndarray_err_t err;
    file = asdf_open("array.asdf");
    assert(asdf_get_ndarray(file, "array", &read) == ASDF_VALUE_OK);
    assert(asdf_ndarray_at(read, double, 1, 1) == -5.0);
    assert(asdf_ndarray_at_err(read, uint8_t, &err, 1, 2) == 255);
    assert(err == ASDF_NDARRAY_ERR_OVERFLOW);
    assert(asdf_ndarray_at_err(read, int64_t, &err, 1) == 0 && err == ASDF_NDARRAY_ERR_INVAL);
#ifdef ASDF_HAVE_FLOAT16
    assert(asdf_ndarray_at(read, _Float16, 1, 2) == 300);
#endif
    asdf_ndarray_destroy(read);
    asdf_close(file);
}
#endif

int main(void) {
    assert(asdf_scalar_datatype_size(ASDF_DATATYPE_FLOAT16) == 2);
    assert(asdf_scalar_datatype_size(ASDF_DATATYPE_COMPLEX128) == 16);
    assert(asdf_scalar_datatype_size(ASDF_DATATYPE_BOOL8) == 1);
    assert(asdf_scalar_datatype_size(ASDF_DATATYPE_ASCII) == 0);
    assert(ASDF_IS_OPTIONAL_OK(ASDF_VALUE_ERR_NOT_FOUND) && ASDF_IS_ERR(ASDF_VALUE_ERR_NOT_FOUND));
    ASDF_STATIC_ASSERT(sizeof(asdf_emitter_opt_t) == 8, "the last option is 62 bits up");

    asdf_file_t *made = asdf_open(NULL);
    assert(asdf_set_int64(made, "deep/answer", 42) == ASDF_VALUE_OK);
    find(made);
    open_and_write(made);
    record_errors(made);
    asdf_close(made);
#ifndef __cplusplus
    read_elements();
#endif
    return 0;
}
