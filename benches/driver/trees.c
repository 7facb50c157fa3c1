/* Jobs on the tree. */
#include <string.h>

#include "driver.h"

static void answer_bytes(const void *data, size_t size) { memcpy(answer_room(size), data, size); }

static void answer_double_at(asdf_file_t *file, const char *path) {
    REQUIRE(api.get_double(file, path, answer_room(sizeof(double))) == ASDF_VALUE_OK);
}

void job_open_get(const char *output) {
    const char *name = setting("file"), *path = setting("path");
    size_t count = setting_number("count");
    trial_start();
    while (count--) {
        asdf_file_t *file = open_path(name, "r");
        answer_double_at(file, path);
        api.close(file);
    }
}

/* Times `count` steps on a file whose tree has already been parsed. */
static void on_parsed_tree(void step(asdf_file_t *, asdf_value_t *, const void *),
                           const void *context) {
    asdf_file_t *file = open_path(setting("file"), "r");
    asdf_value_t *meta = api.get_value(file, "meta");
    REQUIRE(meta);
    size_t count = setting_number("count");
    trial_start();
    while (count--)
        step(file, meta, context);
    trial_stop();
    api.value_destroy(meta);
    api.close(file);
}

static void look_up(asdf_file_t *file, asdf_value_t *meta, const void *context) {
    const lines_t *paths = context;
    for (size_t i = 0; i < paths->count; i++)
        answer_double_at(file, paths->line[i]);
}

void job_lookups(const char *output) {
    lines_t paths = setting_lines("paths");
    on_parsed_tree(look_up, &paths);
    lines_release(paths);
}

static void walk(asdf_file_t *file, asdf_value_t *value, const void *context) {
    const char *text;
    int64_t integer;
    double real;
    switch (api.value_get_type(value)) {
    case ASDF_VALUE_MAPPING:
    case ASDF_VALUE_SEQUENCE:
        for (asdf_container_iter_t *item = api.container_iter_init(value);
             api.container_iter_next(&item);)
            walk(file, item->value, context);
        break;
    case ASDF_VALUE_STRING:
        REQUIRE(api.value_as_string0(value, &text) == ASDF_VALUE_OK);
        answer_bytes(text, strlen(text));
        break;
    case ASDF_VALUE_BOOL:
        REQUIRE(api.value_as_bool(value, answer_room(sizeof(bool))) == ASDF_VALUE_OK);
        break;
    case ASDF_VALUE_DOUBLE:
        REQUIRE(api.value_as_double(value, &real) == ASDF_VALUE_OK);
        answer_bytes(&real, sizeof real);
        break;
    default:
        REQUIRE(api.value_as_int64(value, &integer) == ASDF_VALUE_OK);
        answer_bytes(&integer, sizeof integer);
    }
}

void job_walk(const char *output) { on_parsed_tree(walk, NULL); }

static const char *wanted;

static bool is_wanted(asdf_value_t *value) {
    const char *text;
    return api.value_as_string0(value, &text) == ASDF_VALUE_OK && !strcmp(text, wanted);
}

static void find(asdf_file_t *file, asdf_value_t *meta, const void *context) {
    asdf_value_t *found = api.value_find(meta, is_wanted);
    REQUIRE(found);
    walk(file, found, context);
    api.value_destroy(found);
}

void job_find(const char *output) {
    wanted = setting("text");
    on_parsed_tree(find, NULL);
}

/* Sets the nth path to n + 0.5, writes the file and closes it. */
static void set_and_write(asdf_file_t *file, lines_t paths, const char *output) {
    REQUIRE(file);
    for (size_t i = 0; i < paths.count; i++)
        REQUIRE(api.set_double(file, paths.line[i], (double)i + 0.5) == ASDF_VALUE_OK);
    REQUIRE(api.write_to_file(file, output) == 0);
    api.close(file);
    trial_stop();
    lines_release(paths);
}

void job_set_keys(const char *output) {
    lines_t paths = setting_lines("paths");
    trial_start();
    set_and_write(api.open_mem_ex(NULL, 0, NULL), paths, output);
}

void job_edit(const char *output) {
    lines_t paths = setting_lines("paths");
    trial_start();
    set_and_write(open_path(setting("file"), "rw"), paths, output);
}
