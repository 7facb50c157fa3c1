/* Reads all that the named files hold, and prints a line for each array, failure and save.
 *
 *   survey [-s] FILE...     With -s, each file also gets a key and is saved in place.
 *
 * Lines are FILE, PATH, an error code (0 for none), and a message or the hash of the elements.
 */
#include "arrays.h"

static const char *name;
static asdf_file_t *file;

static void report(const char *path, bool has_failed, const char *result) {
    CHECK(!has_failed || asdf_error(file));
    printf("%s\t%s\t%d\t%s\n", name, path, has_failed ? (int)asdf_error_code(file) : 0,
           has_failed ? asdf_error(file) : result);
    asdf_file_error_common(file, ASDF_ERR_NONE, "", 0);
}

/* A predicate that never matches, so that a search visits every value. */
static bool read_if_array(asdf_value_t *value) {
    if (!asdf_value_is_ndarray(value))
        return false;
    asdf_ndarray_t *array = NULL;
    void *data = NULL;
    char hash[20] = "out of memory";
    bool has_failed = asdf_value_as_ndarray(value, &array) != ASDF_VALUE_OK;
    asdf_ndarray_err_t error = asdf_ndarray_read_all(array, ASDF_DATATYPE_SOURCE, &data);
    if (error == ASDF_NDARRAY_OK) {
        uint64_t sum = 0xcbf29ce484222325, size = asdf_ndarray_nbytes(array);
        for (uint64_t at = 0; at < size; at++)
            sum = (sum ^ ((uint8_t *)data)[at]) * 0x100000001b3;
        snprintf(hash, sizeof hash, "%016llx", (unsigned long long)sum);
    }
    has_failed |= error != ASDF_NDARRAY_OK && error != ASDF_NDARRAY_ERR_OOM;
    report(asdf_value_path(value), has_failed, hash);
    free(data);
    asdf_ndarray_destroy(array);
    return false;
}

static void survey(bool saves) {
    asdf_config_t config = {.log.level = ASDF_LOG_NONE};
    file = asdf_open_file_ex(name, "rw", &config);
    CHECK(file);
    asdf_value_t *root = asdf_get_value(file, "");
    report("(tree)", !root, "");
    if (root) {
        CHECK(!asdf_value_find(root, read_if_array));
        size_t count = asdf_block_count(file);
        bool are_valid = true, is_damaged = asdf_error(file);
        for (size_t index = 0; index < count && !is_damaged; index++) {
            asdf_block_t *block = asdf_block_open(file, index);
            are_valid &= asdf_block_checksum_verify(block, NULL);
            asdf_block_close(block);
        }
        report("(blocks)", is_damaged, are_valid ? "valid" : "mismatch");
    }
    if (saves) {
        asdf_set_string0(file, "surveyed", "a key that moves every block");
        report("(save)", asdf_write_to_file(file, name) != 0, "");
    }
    asdf_value_destroy(root);
    asdf_close(file);
}

int main(int count, char **arguments) {
    bool saves = count > 1 && strcmp(arguments[1], "-s") == 0;
    for (int at = 1 + saves; at < count; at++) {
        name = arguments[at];
        survey(saves);
        fflush(stdout);
    }
    /* A panic that was stopped at the boundary lands here. */
    CHECK(asdf_error_code(NULL) != ASDF_ERR_UNKNOWN_STATE);
    return 0;
}
