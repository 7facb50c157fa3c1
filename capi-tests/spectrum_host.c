/* Loads the shared object in its argument, and uses the type in it. Leaves `spectrum.asdf`. */
#include <asdf/extension_util.h>
#include <dlfcn.h>

#include "spectrum.h"
#include "trees.h"

static float FLUX[] = {1.5f, -2.25f, 4};
static const spectrum_t QUASAR = {"3C 273", 0.158, COUNT(FLUX), FLUX};

static void check_quasar(const spectrum_t *spectrum) {
    CHECK_STR(spectrum->target, QUASAR.target);
    CHECK(spectrum->redshift == QUASAR.redshift && spectrum->length == QUASAR.length);
    CHECK(memcmp(spectrum->flux, FLUX, sizeof FLUX) == 0);
}

static void round_trip(asdf_extension_t *extension, void (*destroy)(void *)) {
    asdf_file_t *file = asdf_open(NULL);
    OK(asdf_set_extension_type(file, "a", &QUASAR, extension));
    OK(asdf_set_value(file, "b", asdf_value_of_extension_type(file, &QUASAR, extension)));
    FAILS(asdf_set_extension_type(file, "c", &(spectrum_t){0}, extension), EMIT_FAILURE);
    file = reopened(file, "spectrum.asdf");

    asdf_value_t *value = asdf_get_value(file, "b");
    CHECK_EQ(asdf_value_get_type(value), ASDF_VALUE_MAPPING);
    CHECK(asdf_is_extension_type(file, "a", extension));
    CHECK(asdf_value_is_extension_type(value, extension) && !asdf_value_is_ndarray(value));
    CHECK_EQ(asdf_value_get_type(value), ASDF_VALUE_EXTENSION);
    void *read[3] = {0};
    OK(asdf_get_extension_type(file, "a", extension, &read[0]));
    OK(asdf_value_as_extension_type(value, extension, &read[1]));
    OK(asdf_value_as_extension_type(value, extension, &read[2]));
    for (size_t i = 0; i < COUNT(read); i++) {
        check_quasar(read[i]);
        destroy(read[i]);
    }
    spectrum_t supplied;
    OK(asdf_value_as_extension_type(value, extension, &(void *){&supplied}));
    check_quasar(&supplied);
    extension->vtab->deinit(&supplied);
    asdf_value_destroy(value);
    asdf_close(file);
}

static void older_tags_and_bad_nodes(asdf_extension_t *extension, void (*destroy)(void *)) {
    asdf_file_t *file = OPEN("old: !<tag:example.org:spectrum-1.0.0>\n"
                             "  {target: Vega, flux: !core/ndarray-1.0.0 [1, 2]}\n"
                             "bad: !<" SPECTRUM_TAG "> {target: Vega, flux: [1, 2]}\n");
    void *old = NULL, *bad = NULL;
    OK(asdf_get_extension_type(file, "old", extension, &old));
    CHECK(((spectrum_t *)old)->redshift == 0 && ((spectrum_t *)old)->flux[1] == 2);
    FAILS(asdf_get_extension_type(file, "bad", extension, &bad), PARSE_FAILURE);
    FAILS(asdf_get_extension_type(file, "old/flux", extension, &bad), TYPE_MISMATCH);
    destroy(old);
    asdf_close(file);
}

static void the_first_registration_wins(const asdf_extension_t *first) {
    static const char *const tags[] = {SPECTRUM_TAG, ASDF_CORE_TIME_TAG, "example.org:free", NULL};
    static asdf_extension_t late = {.tags = tags};
    asdf_extension_register(&late);
    CHECK(asdf_extension_get(NULL, tags[0]) == first && asdf_extension_get(NULL, tags[1]) != &late);
    CHECK(asdf_extension_get(NULL, "tag:example.org:free") == &late);
    asdf_file_t *file = asdf_open(NULL);
    CHECK(!asdf_value_of_extension_type(file, &QUASAR, &late));
    CHECK_EQ(asdf_error_code(file), ASDF_ERR_EXTENSION_NOT_FOUND);
    asdf_close(file);
}

static void properties(void) {
    asdf_file_t *file = OPEN("count: 3\nlist: [1]\n");
    asdf_mapping_t *root;
    asdf_sequence_t *list;
    int64_t wide;
    double real;
    OK(asdf_get_mapping(file, "", &root));
    OK(asdf_get_required_property(root, "count", ASDF_VALUE_INT64, NULL, &wide));
    OK(asdf_get_optional_property(root, "count", ASDF_VALUE_DOUBLE, NULL, &real));
    OK(asdf_get_required_property(root, "list", ASDF_VALUE_SEQUENCE, NULL, &list));
    FAILS(asdf_get_required_property(root, "list", ASDF_VALUE_INT64, NULL, &wide), TYPE_MISMATCH);
    FAILS(asdf_get_optional_property(root, "none", ASDF_VALUE_INT64, NULL, &wide), NOT_FOUND);
    CHECK(wide == 3 && real == 3 && asdf_sequence_size(list) == 1);
    asdf_sequence_destroy(list);
    asdf_mapping_destroy(root);
    asdf_close(file);
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && !asdf_extension_get(NULL, SPECTRUM_TAG));
    void *plugin = dlopen(argv[1], RTLD_NOW);
    CHECK(plugin);
    void (*destroy)(void *);
    *(void **)&destroy = dlsym(plugin, "asdf_spectrum_destroy");
    asdf_extension_t *extension = (asdf_extension_t *)asdf_extension_get(NULL, SPECTRUM_TAG);
    CHECK(destroy && extension);
    round_trip(extension, destroy);
    older_tags_and_bad_nodes(extension, destroy);
    the_first_registration_wins(extension);
    properties();
    return 0;
}
