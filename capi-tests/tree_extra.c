/* The calls on the tree in asdf/extra.h, handles passed twice, and each failure's own message. */
#include <asdf/extra.h>

#include "trees.h"

static void tags_paths_and_text(void) {
    asdf_file_t *file = OPEN("meta:\n"
                             "  # in metres\n"
                             "  unit: !unit/unit-1.0.0 m # SI\n"
                             "  list: [1, 2, 3]\n");
    OK(asdf_set_string0(file, "meta/unit", "km"));
    asdf_value_t *meta = asdfx_find_value(file, "meta"), *list = asdf_get_value(file, "meta/list");
    OK(asdfx_value_set_tag(list, "asdf://example.org/row-1.0.0"));
    OK(asdfx_remove(file, "meta/list/-2"));
    char *text = asdfx_value_yaml(meta);
    CHECK_STR(text, "%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n---\n"
                    "# in metres\nunit: !unit/unit-1.0.0 km # SI\n"
                    "list: !<asdf://example.org/row-1.0.0> [1, 3]\n...\n");
    free(text);
    OK(asdfx_value_set_tag(list, NULL));
    CHECK(!asdf_value_tag(list));

    CHECK(!asdfx_find_value(file, "meta/lsit/0"));
    CHECK_HAS(asdf_error(file), "/meta has no key \"lsit\"; did you mean \"list\"?");
    FAILS(asdfx_remove(file, "meta/list/2"), NOT_FOUND);
    CHECK_HAS(asdf_error(file), "/meta/list has 2 items");
    FAILS(asdfx_remove(file, "/"), EMIT_FAILURE);
    CHECK(!asdfx_version_warnings(file));
    asdf_value_destroy(meta);
    asdf_value_destroy(list);
    asdf_close(file);

    file = OPEN("a: !core/complex-1.3.0 1j\n");
    CHECK_HAS(text = asdfx_version_warnings(file), "1.3.0 of the tag core/complex is newer");
    free(text);
    asdf_close(file);
}

static void containers_put_into_themselves(void) {
    asdf_file_t *file = OPEN("list: [1]\nmap: {a: 1}\n");
    asdf_sequence_t *list;
    asdf_mapping_t *map;
    OK(asdf_get_sequence(file, "list", &list));
    OK(asdf_sequence_append_sequence(list, list));
    OK(asdf_get_mapping(file, "map", &map));
    OK(asdf_mapping_set_mapping(map, "b", map));
    CHECK_STR(text_at(file, "list/1/0"), "1");
    CHECK_STR(text_at(file, "map/b/a"), "1");
    CHECK(size_at(file, "list/1") == 1 && size_at(file, "map/b") == 1);

    list = asdf_sequence_create(file);
    OK(asdf_sequence_append(list, asdf_value_of_sequence(list)));
    asdf_value_t *last = asdf_get_value(file, "map");
    asdf_close(file);
    FAILS(asdf_set_value(asdf_value_file(last), asdf_value_path(last), last), EMIT_FAILURE);
}

static void each_failure_has_its_message(void) {
    asdf_file_t *file = OPEN("b: !core/ndarray-1.1.0 [1, 2]\nc: 1\n");
    asdf_ndarray_t *array;
    OK(asdf_get_ndarray(file, "b", &array));
    void *out = NULL;
    FAILS(asdf_set_null(file, "c/d"), TYPE_MISMATCH);
    CHECK_HAS(asdf_error(file), "a scalar is in the way");
    CHECK_EQ(asdf_ndarray_read_tile_ndim(array, (uint64_t[]){1}, (uint64_t[]){5}, 0, &out),
             ASDF_NDARRAY_ERR_OUT_OF_BOUNDS);
    CHECK_HAS(asdf_error(file), "tile");
    CHECK_EQ(asdf_ndarray_read_all(array, 0, NULL), ASDF_NDARRAY_ERR_INVAL);
    CHECK_HAS(asdf_error(file), "dst");
    CHECK(!asdf_block_open(file, 3));
    CHECK_HAS(asdf_error(file), "no block 3");
    asdf_value_t *scalar = asdf_get_value(file, "c");
    FAILS(asdf_sequence_append_null((asdf_sequence_t *)scalar), TYPE_MISMATCH);
    CHECK_HAS(asdf_error(file), "not a sequence");
    FAILS(asdf_mapping_set_null(NULL, "a"), UNKNOWN);
    CHECK_HAS(asdf_error(NULL), "mapping");
    asdf_value_destroy(scalar);
    asdf_ndarray_destroy(array);

    file = reopened(file, "locked.asdf");
    FAILS(asdfx_remove(file, "c"), READ_ONLY);
    CHECK_EQ(asdf_error_code(file), ASDF_ERR_STREAM_READ_ONLY);
    asdf_close(file);

    CHECK(!asdf_open("locked.asdf/inside", "r"));
    CHECK_STR(asdf_error(NULL), "locked.asdf/inside: Not a directory");
    CHECK(!asdf_open("missing.asdf", "r"));
    CHECK_STR(asdf_error(NULL), "No such file or directory");
    CHECK_STR(asdfx_last_error(NULL, NULL), "missing.asdf: No such file or directory");
}

int main(void) {
    tags_paths_and_text();
    containers_put_into_themselves();
    each_failure_has_its_message();
    return 0;
}
