// The functions that ASDF_REGISTER_EXTENSION defines, in C and in C++.
#include <asdf/extension.h>

// A counter on the heap. A negative one refuses to be copied.
typedef struct {
    int64_t *count;
} tally_t;

static bool fill(void *object, int64_t count) {
    tally_t *tally = (tally_t *)object;
    tally->count = (int64_t *)malloc(sizeof count);
    *tally->count = count;
    return count >= 0;
}

static asdf_value_t *serialize(asdf_file_t *file, const void *object, const void *userdata) {
    (void)userdata;
    return asdf_value_of_int64(file, *((const tally_t *)object)->count);
}

static asdf_value_err_t deserialize(asdf_value_t *value, const void *userdata, void **out) {
    const char *text = NULL;
    (void)userdata;
    assert(asdf_value_as_scalar0(value, &text) == ASDF_VALUE_OK);
    *out = malloc(sizeof(tally_t));
    fill(*out, atoi(text));
    return ASDF_VALUE_OK;
}

static bool copy(asdf_file_t *file, const void *from, void *to) {
    (void)file;
    return fill(to, *((const tally_t *)from)->count);
}

static void deinit(void *object) {
    free(((tally_t *)object)->count);
}

static asdf_software_t software = {"tests", NULL, NULL, NULL};
static const asdf_extension_vtab_t vtab = {serialize, deserialize, copy, deinit, {NULL}};

ASDF_DECLARE_EXTENSION(tally, tally_t);
ASDF_REGISTER_EXTENSION(tally, tally_t, &software, &vtab, NULL, "example.org:tally-1.0.0")
ASDF_REGISTER_EXTENSION(bare, double, &software, NULL, NULL, "example.org:a", "example.org:b")

static void write_and_read(asdf_file_t *file, const tally_t *seven) {
    tally_t *read = NULL;
    assert(asdf_set_tally(file, "seven", seven) == ASDF_VALUE_OK);
    assert(asdf_is_tally(file, "seven") && !asdf_is_bare(file, "seven"));
    assert(asdf_get_tally(file, "seven", &read) == ASDF_VALUE_OK && *read->count == 7);
    asdf_tally_destroy(read);

    asdf_value_t *value = asdf_value_of_tally(file, seven);
    assert(asdf_value_is_tally(value));
    assert(asdf_value_as_tally(value, &read) == ASDF_VALUE_OK && *read->count == 7);
    asdf_tally_destroy(read);
    asdf_value_destroy(value);
}

int main(void) {
    asdf_file_t *file = asdf_open(NULL);
    int64_t counts[] = {7, -1};
    const tally_t seven = {&counts[0]}, stubborn = {&counts[1]};
    assert(asdf_extension_get(file, "tag:example.org:b") == &ASDF_EXT_STATIC_NAME(bare));
    write_and_read(file, &seven);

    const tally_t *list[] = {&seven, NULL, NULL};
    tally_t **copies = asdf_tally_array_copy(file, list);
    assert(copies[0]->count != seven.count && *copies[0]->count == 7 && !copies[1]);
    asdf_tally_destroy(copies[0]);
    asdf_tally_destroy(NULL);
    free(copies);

    list[1] = &stubborn;
    assert(!asdf_tally_array_copy(file, list));
    assert(asdf_error_code(file) == ASDF_ERR_OUT_OF_MEMORY);

    double from = 2.5, to = 0;
    assert(asdf_bare_copy_into(file, &from, &to) && to == 2.5 && !asdf_bare_copy(file, NULL));
    asdf_close(file);
    return 0;
}
