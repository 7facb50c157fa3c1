/* What a binding needs to change a file, and to stop a long call. Runs in a folder where it may write. */
#include <asdf/extra.h>
#include <errno.h>
#include <unistd.h>

#include "arrays.h"

#define OK(call) CHECK_EQ(call, 0)

static const char TEXT[] = "#ASDF 1.0.0\n#ASDF_STANDARD 1.5.0\n%YAML 1.1\n"
                           "%TAG ! tag:stsci.edu:asdf/\n--- !core/asdf-1.1.0\n"
                           "meta: {mode: 0x1F, unit: !unit/unit-1.0.0 m}\n...\n";

static void paths_are_described(asdf_file_t *file) {
    asdfx_flat_t *path, *meta;
    CHECK_EQ(asdfx_flatten_path(file, "[", &path), ASDF_VALUE_ERR_NOT_FOUND);
    OK(asdfx_flatten_path(file, "meta/7", &path));
    CHECK(path->count == 7 && path->items[5].integer == 7 && path->items[6].kind == ASDFX_KIND_NULL);
    OK(asdfx_flatten_node(file, path->items[3].integer, &meta));
    CHECK(meta->count == 5 && meta->items[2].integer == 31);
    CHECK_EQ(asdfx_flat_nodes(meta)[0], path->items[3].integer);
    asdf_free(path);
    asdf_free(meta);
    CHECK_EQ(asdfx_flatten_node(file, 99, &meta), ASDF_VALUE_ERR_NOT_FOUND);
}

/* Replaces the unit by the text of its key, and keeps all else. */
static asdf_file_t *changed(asdf_file_t *file) {
    asdfx_flat_t *flat;
    asdfx_item_t items[7];
    asdfx_origin_t origins[7];
    OK(asdfx_flatten(file, "", &flat));
    CHECK_EQ(flat->count, 7);
    for (size_t n = 0; n < 7; n++) {
        items[n] = flat->items[n < 6 ? n : 5];
        origins[n] = (asdfx_origin_t){1, asdfx_flat_nodes(flat)[n], n < 6};
    }
    asdfx_flat_t wanted = {items, 7, flat->text, flat->text_size};
    asdf_file_t *draft = asdfx_reopen(file, NULL);
    const asdf_file_t *files[] = {file};
    CHECK_EQ(asdfx_assign(draft, &wanted, NULL, 0, origins, files, 0), ASDF_VALUE_ERR_EMIT_FAILURE);
    CHECK_HAS(asdf_error(draft), "names no file");
    OK(asdfx_assign(draft, &wanted, NULL, 0, origins, files, 1));
    asdf_free(flat);
    return draft;
}

static void the_tree_is_drawn_and_searched(asdf_file_t *file) {
    char *text = asdfx_info(file, "meta", 0);
    CHECK_HAS(text, "meta (mapping)\n├─mode (scalar): 0x1F\n");
    asdf_free(text);
    CHECK(!asdfx_info(file, "absent", 0));
    asdfx_flat_t *found;
    OK(asdfx_search(file, NULL, "^UN", NULL, "unit-1", true, &found));
    CHECK(found->count == 2 && !memcmp(found->text + found->items[1].integer, "/meta/unit", 10));
    asdf_free(found);
    CHECK(asdfx_search(file, "(", NULL, NULL, NULL, false, &found) != ASDF_VALUE_OK);
    CHECK_HAS(asdf_error(file), "the pattern");
}

static bool count_and_stop(void *calls) {
    return ++*(int *)calls;
}

int main(void) {
    asdf_file_t *file = open_text(TEXT);
    char version[6];
    OK(asdfx_standard_version(file, version, sizeof version));
    CHECK_STR(version, "1.5.0");
    CHECK_EQ(asdfx_standard_version(file, version, 5), -1);
    CHECK(!asdfx_reopen(NULL, NULL));
    paths_are_described(file);
    the_tree_is_drawn_and_searched(file);

    asdf_file_t *draft = changed(file);
    void *text = NULL;
    size_t size;
    OK(asdf_write_to_mem(draft, &text, &size));
    const char *line = "meta: {mode: 0x1F, unit: !unit/unit-1.0.0 unit}\n...\n";
    CHECK(!memcmp((char *)text + size - strlen(line), line, strlen(line)));
    free(text);

    int calls = 0, errnum;
    set_ramp(draft, "ramp", 4, 0, NULL);
    CHECK_EQ(asdfx_recompress(draft, "none such"), -1);
    OK(asdfx_recompress(draft, "zlib"));
    asdfx_interrupt_set(count_and_stop, &calls);
    CHECK_EQ(asdf_write_to_file(draft, "out.asdf"), -1);
    CHECK_HAS(asdfx_last_error(NULL, &errnum), "interrupted");
    CHECK(errnum == ECANCELED && calls == 1 && access("out.asdf", F_OK));
    asdfx_interrupt_set(NULL, NULL);
    draft = reopened(draft);
    CHECK(has_ramp(draft, "ramp", 4, 0) && is_compressed_with(draft, "ramp", "zlib"));
    asdf_close(draft);

    const char *unit;
    OK(asdf_get_string0(file, "meta/unit", &unit));
    CHECK_STR(unit, "m");
    asdf_close(file);
    return 0;
}
