/* Paths, mappings, sequences, iterators and searches. Leaves `root.asdf`. */
#include "trees.h"

/* Checks the path of a handle, and destroys it. */
#define CHECK_AT(found, path)                     \
    do {                                          \
        asdf_value_t *handle = found;             \
        CHECK_STR(asdf_value_path(handle), path); \
        asdf_value_destroy(handle);               \
    } while (0)

static void paths(void) {
    asdf_file_t *file = OPEN("list: [a, b, c]\nmap: {0: zero, x/y: slash, two words: space}\n"
                             "base: &base {gain: 2}\nalias: *base\nchild: {<<: *base, bias: 3}\n");
    static const char *const rows[][2] = {
        {"list/1", "b"},      {"//list//[2]/", "c"},   {"list/-3", "a"},
        {"map/0", "zero"},    {"map/'x/y'", "slash"},  {"map/two words", "space"},
        {"alias/gain", "2"},  {"child/gain", "2"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        CHECK_STR(text_at(file, rows[i][0]), rows[i][1]);
    static const char *const misses[] = {"list/3", "list[1]", "list/'1'", "map/[0]", "list/..", "'"};
    for (size_t i = 0; i < COUNT(misses); i++)
        CHECK(!asdf_get_value(file, misses[i]));
    CHECK_EQ(size_at(file, "child"), 2);
    CHECK_EQ(size_at(file, "list/0"), -1);

    asdf_value_t *item = asdf_get_value(file, "list/-1"), *root = asdf_get_value(file, "");
    CHECK(asdf_value_file(item) == file && !asdf_value_tag(item) && !asdf_value_parent(root));
    CHECK_STR(asdf_value_tag(root), "tag:stsci.edu:asdf/core/asdf-1.1.0");
    CHECK(asdf_value_is_container(root) && !asdf_value_is_container(item));
    CHECK_AT(asdf_value_parent(item), "/list");
    CHECK_AT(item, "/list/2");
    CHECK_AT(root, "/");
    CHECK_AT(asdf_get_value(file, "map/two words"), "/map/\"two words\"");
    asdf_close(file);
}

static void setters_make_parents_and_replace_values(void) {
    asdf_file_t *file = asdf_open(NULL);
    OK(asdf_set_int8(file, "a/b/c", 1));
    OK(asdf_set_int8(file, "a/b/d", 2));
    OK(asdf_set_int8(file, "padded/[2]", 3));
    OK(asdf_set_int8(file, "keyed/2", 4));
    CHECK_EQ(size_at(file, "a/b"), 2);
    CHECK(asdf_is_sequence(file, "padded") && asdf_is_null(file, "padded/1"));
    CHECK(asdf_is_mapping(file, "keyed") && !asdf_is_sequence(file, "keyed"));

    for (int round = 0; round < 2; round++)
        OK(asdf_set_sequence(file, "pair", asdf_sequence_of_int8(file, (int8_t[]){1, 2}, 2)));
    CHECK_EQ(size_at(file, "pair"), 2);
    OK(asdf_set_mapping(file, "a/b", asdf_mapping_create(file)));
    CHECK_EQ(size_at(file, "a/b"), 0);

    asdf_mapping_t *root = asdf_mapping_create(file);
    OK(asdf_mapping_set_int8(root, "only", 5));
    CHECK_EQ(asdf_history_entry_add(file, "began again"), 0);
    OK(asdf_set_mapping(file, "/", root));
    asdf_close(reopened(file, "root.asdf"));
}

static void views_and_copies(void) {
    asdf_file_t *file = OPEN("map: {a: 1, b: 2}\nlist: [1, 2, 3]\n");
    asdf_mapping_t *map, *recast;
    asdf_sequence_t *list, *same;
    OK(asdf_get_mapping(file, "map", &map));
    OK(asdf_get_sequence(file, "list", &list));
    FAILS(asdf_get_mapping(file, "list", &recast), TYPE_MISMATCH);
    FAILS(asdf_value_as_sequence(asdf_value_of_mapping(map), &same), TYPE_MISMATCH);
    OK(asdf_value_as_sequence(asdf_value_of_sequence(list), &same));
    CHECK(same == list && asdf_value_is_sequence(asdf_value_of_sequence(list)));

    asdf_value_t *view = asdf_value_copy(asdf_value_of_mapping(map));
    asdf_mapping_t *deep = asdf_mapping_copy(map);
    CHECK(asdf_value_is_mapping(view));
    OK(asdf_value_as_mapping(view, &recast));
    OK(asdf_mapping_set(map, "last", asdf_sequence_pop(list, -1)));
    CHECK(asdf_mapping_size(recast) == 3 && asdf_mapping_size(deep) == 2);
    CHECK(asdf_sequence_size(list) == 2 && !asdf_sequence_get(list, 2));
    CHECK_AT(asdf_sequence_get(list, -1), "/list/1");
    CHECK_AT(asdf_mapping_get(map, "last"), "/map/last");

    OK(asdf_mapping_set_int8(deep, "a", 10));
    OK(asdf_mapping_set_sequence(deep, "inner", asdf_sequence_create(file)));
    OK(asdf_mapping_update(map, deep));
    CHECK_STR(text_at(file, "map/a"), "10");
    OK(asdf_sequence_append(list, asdf_mapping_pop(map, "b")));
    CHECK(!asdf_mapping_pop(map, "b") && !asdf_mapping_get(map, "b"));
    OK(asdf_mapping_set_mapping(deep, "empty", asdf_mapping_create(file)));
    OK(asdf_sequence_append_mapping(list, deep));
    OK(asdf_sequence_append_sequence(list, asdf_sequence_create(file)));

    asdf_mapping_set_style(map, ASDF_YAML_NODE_STYLE_BLOCK);
    asdf_sequence_set_style(list, ASDF_YAML_NODE_STYLE_FLOW);
    char text[1000];
    CHECK_EQ(asdf_write_to_mem(file, &(void *){text}, &(size_t){sizeof text}), 0);
    CHECK_HAS(text, "map:\n  a: 10\n  last: 3\n  inner: []\n"
                    "list: [1, 2, 2, {a: 10, b: 2, inner: [], empty: {}}, []]\n");
    asdf_value_destroy(view);
    asdf_mapping_destroy(map);
    asdf_sequence_destroy(list);
    asdf_close(file);
}

static void a_read_only_tree_does_not_change(void) {
    asdf_file_t *file = reopened(OPEN("map: {a: 1}\nlist: [1]\n"), "fixed.asdf");
    asdf_mapping_t *map, *detached = asdf_mapping_create(file);
    asdf_sequence_t *list;
    OK(asdf_get_mapping(file, "map", &map));
    OK(asdf_get_sequence(file, "list", &list));
    OK(asdf_mapping_set_int8(detached, "b", 2));
    FAILS(asdf_mapping_set_int8(map, "b", 2), READ_ONLY);
    FAILS(asdf_mapping_update(map, detached), READ_ONLY);
    FAILS(asdf_sequence_append_mapping(list, detached), READ_ONLY);
    CHECK(!asdf_mapping_pop(map, "a") && !asdf_sequence_pop(list, 0));
    CHECK(asdf_mapping_size(map) == 1 && asdf_sequence_size(list) == 1);
    asdf_mapping_destroy(map);
    asdf_sequence_destroy(list);
    asdf_close(file);
}

/* Runs an iterator to its end and compares its labels; then leaves another early. */
#define CHECK_WALK(kind, init, container, format, label, expected)      \
    do {                                                                \
        char seen[32] = "";                                             \
        asdf_##kind##_iter_t *it = asdf_##kind##_##init(container);     \
        while (asdf_##kind##_iter_next(&it)) {                          \
            const char *text;                                           \
            OK(asdf_value_as_scalar0(it->value, &text));                \
            sprintf(seen + strlen(seen), format "%s", it->label, text); \
        }                                                               \
        CHECK(!it);                                                     \
        CHECK_STR(seen, expected);                                      \
        it = asdf_##kind##_##init(container);                           \
        CHECK(asdf_##kind##_iter_next(&it));                            \
        asdf_##kind##_iter_destroy(it);                                 \
        asdf_##kind##_iter_destroy(NULL);                               \
    } while (0)

static void iterators(void) {
    asdf_file_t *file = OPEN("map: {z: 1, a: 2}\nlist: [p, q]\n");
    asdf_value_t *map = asdf_get_value(file, "map"), *list = asdf_get_value(file, "list");
    CHECK_WALK(mapping, iter_init, (asdf_mapping_t *)map, "%s", key, "z1a2");
    CHECK_WALK(mapping, reverse_iter_init, (asdf_mapping_t *)map, "%s", key, "a2z1");
    CHECK_WALK(sequence, iter_init, (asdf_sequence_t *)list, "%d", index, "0p1q");
    CHECK_WALK(sequence, reverse_iter_init, (asdf_sequence_t *)list, "%d", index, "1q0p");
    CHECK_WALK(container, iter_init, map, "%s", key, "z1a2");
    CHECK_WALK(container, reverse_iter_init, list, "%d", index, "1q0p");
    CHECK(!asdf_mapping_iter_init((asdf_mapping_t *)list));
    asdf_value_destroy(map);
    asdf_value_destroy(list);
    asdf_close(file);
}

static void check_matches(asdf_find_iter_t *it, const char *expected) {
    char seen[100] = "";
    while (asdf_value_find_iter_next(&it))
        strcat(strcat(seen, asdf_value_path(it->value)), " ");
    CHECK_STR(seen, expected);
}

static void searches(void) {
    asdf_file_t *file = OPEN("a: &loop {b: {c: 1}, again: *loop}\nd: [2]\ne: 3\n");
    asdf_value_t *root = asdf_get_value(file, "/");
    asdf_value_pred_t is_int = asdf_value_is_int;
    CHECK_AT(asdf_file_find(file, is_int), "/e");
    CHECK_AT(asdf_value_find(root, asdf_value_is_mapping), "/");
    CHECK_AT(asdf_file_find_ex(file, is_int, ASDF_DEPTH_FIRST, NULL, -1), "/a/b/c");
    CHECK_AT(asdf_value_find_ex(root, is_int, ASDF_DEPTH_FIRST, NULL, 1), "/d/0");
    CHECK(!asdf_value_find(root, asdf_value_is_string));
    CHECK(!asdf_value_find_ex(root, asdf_value_is_string, ASDF_DEPTH_FIRST, NULL, -1));
    CHECK_STR(text_at(file, "a/again/again/b/c"), "1");

    check_matches(asdf_find_iter_init(root, is_int), "/e /d/0 /a/b/c ");
    check_matches(asdf_find_iter_init_ex(root, is_int, true, NULL, 0), "/e ");
    check_matches(asdf_find_iter_init_ex(root, is_int, true, asdf_find_descend_mapping_only, -1),
                  "/a/b/c /e ");
    asdf_find_iter_t *it = asdf_find_iter_init(root, is_int);
    CHECK(asdf_value_find_iter_next(&it));
    asdf_find_iter_destroy(it);
    asdf_value_destroy(root);
    asdf_close(file);
}

static void handles_outlive_their_file(void) {
    asdf_file_t *file = OPEN("a: 1\n");
    asdf_value_t *root = asdf_get_value(file, ""), *item = asdf_get_value(file, "a");
    asdf_mapping_t *detached = asdf_mapping_create(file);
    asdf_container_iter_t *walk = asdf_container_iter_init(root);
    asdf_find_iter_t *search = asdf_find_iter_init(root, asdf_value_is_int);
    CHECK(asdf_container_iter_next(&walk));
    asdf_close(file);
    CHECK(asdf_value_as_int8(item, &(int8_t){0}) != ASDF_VALUE_OK);
    CHECK(asdf_mapping_set_null(detached, "a") != ASDF_VALUE_OK);
    CHECK(!asdf_value_find_iter_next(&search));
    asdf_container_iter_destroy(walk);
    asdf_mapping_destroy(detached);
    asdf_value_destroy(item);
    asdf_value_destroy(root);
}

int main(void) {
    paths();
    setters_make_parents_and_replace_values();
    views_and_copies();
    a_read_only_tree_does_not_change();
    iterators();
    searches();
    handles_outlive_their_file();
    return 0;
}
