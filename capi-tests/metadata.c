/* Versions, tags, software, history, times and the root's metadata, as objects.
 * With arguments IN OUT, it adds a history entry instead. */
#include "trees.h"

static const asdf_version_t VERSION = {.version = "2.5rc1"};
static asdf_software_t PIPELINE = {"pipeline", &VERSION, "Ada", "https://example.org"};
static const asdf_software_t *TOOLS[] = {&PIPELINE, &libasdf_software, NULL};
static const asdf_time_t NOON = {
    .value = "60000.5", .format = ASDF_TIME_FORMAT_MJD, .scale = ASDF_TIME_SCALE_TAI};
static const asdf_history_entry_t STEP = {"flat: fielded", &NOON, TOOLS};
static const asdf_history_entry_t *STEPS[] = {&STEP, NULL};
static asdf_extension_metadata_t PLUGIN = {"pipeline.Plugin", &PIPELINE, NULL};
static const asdf_extension_metadata_t *PLUGINS[] = {&PLUGIN, NULL};
static const asdf_meta_t META = {&PIPELINE, {PLUGINS, STEPS}};

static void check_software(const asdf_software_t *software) {
    CHECK_STR(software->name, "pipeline");
    CHECK_STR(software->version->extra, "rc1");
    CHECK_STR(software->author, "Ada");
    CHECK_STR(software->homepage, "https://example.org");
}

static void check_time(const asdf_time_t *time) {
    CHECK_STR(time->value, "60000.5");
    CHECK(time->format == ASDF_TIME_FORMAT_MJD && time->scale == ASDF_TIME_SCALE_TAI);
    CHECK(time->info.tm.tm_yday == 55 && time->info.tm.tm_hour == 12);
}

static void check_history_entry(const asdf_history_entry_t *entry) {
    CHECK_STR(entry->description, "flat: fielded");
    /* 2023-02-25 12:00:00 in TAI, which was 37 s ahead. */
    CHECK_EQ(entry->time->info.ts.tv_sec, 1677326400 - 37);
    check_software(entry->software[0]);
    CHECK_STR(entry->software[1]->name, libasdf_software.name);
    CHECK(!entry->software[2]);
}

static void check_extension_metadata(const asdf_extension_metadata_t *plugin) {
    CHECK_STR(plugin->extension_class, "pipeline.Plugin");
    check_software(plugin->package);
    CHECK(plugin->metadata);
}

static void check_meta(const asdf_meta_t *meta) {
    check_software(meta->asdf_library);
    check_extension_metadata(meta->history.extensions[0]);
    check_history_entry(meta->history.entries[0]);
    CHECK(!meta->history.extensions[1] && !meta->history.entries[1]);
}

/* Takes `sample` through all eleven functions of its type, and leaves `name.asdf`. */
#define ROUND_TRIP(name, sample)                                                     \
    do {                                                                             \
        asdf_file_t *file = asdf_open(NULL);                                         \
        OK(asdf_set_##name(file, "a", &sample));                                     \
        OK(asdf_set_value(file, "b", asdf_value_of_##name(file, &sample)));          \
        FAILS(asdf_set_##name(file, "c", NULL), EMIT_FAILURE);                       \
        file = reopened(file, #name ".asdf");                                        \
        asdf_value_t *value = asdf_get_value(file, "b");                             \
        CHECK(asdf_is_##name(file, "a") && asdf_value_is_##name(value));             \
        CHECK(!asdf_is_##name(file, "asdf_library/name"));                           \
        asdf_##name##_t *read[3] = {0}, inner;                                       \
        FAILS(asdf_get_##name(file, "asdf_library/name", read), TYPE_MISMATCH);      \
        OK(asdf_get_##name(file, "a", &read[0]));                                    \
        OK(asdf_value_as_##name(value, &read[1]));                                   \
        CHECK(asdf_##name##_copy_into(file, read[0], &inner));                       \
        asdf_##name##_t *copy = asdf_##name##_copy(file, read[1]);                   \
        asdf_##name##_t **copies =                                                   \
            asdf_##name##_array_copy(file, (const asdf_##name##_t **)read);          \
        CHECK(!copies[2] && !asdf_##name##_copy(file, NULL));                        \
        asdf_value_destroy(value);                                                   \
        asdf_close(file);                                                            \
        asdf_##name##_t *all[] = {read[0], read[1], copy, copies[0], copies[1]};     \
        for (size_t i = 0; i < COUNT(all); i++) {                                    \
            check_##name(all[i]);                                                    \
            asdf_##name##_destroy(all[i]);                                           \
        }                                                                            \
        check_##name(&inner);                                                        \
        asdf_##name##_deinit(&inner);                                                \
        asdf_##name##_deinit(&inner);                                                \
        asdf_##name##_destroy(NULL);                                                 \
        free(copies);                                                                \
    } while (0)

static void versions_and_tags(void) {
    static const asdf_version_t rows[] = {
        {"4.12.7", 4, 12, 7, NULL},       {"4.12.7.dev3+g1", 4, 12, 7, "dev3+g1"},
        {"4.12.7-beta", 4, 12, 7, "beta"}, {"4.12b1", 4, 12, 0, "b1"},
        {"4.x", 4, 0, 0, "x"},            {"31-05", 31, 0, 0, "-05"},
        {"nightly", 0, 0, 0, NULL},       {"", 0, 0, 0, NULL},
    };
    for (const asdf_version_t *row = rows; row < rows + COUNT(rows); row++) {
        asdf_version_t *parsed = asdf_version_parse(row->version), *it = asdf_version_copy(parsed);
        asdf_version_destroy(parsed);
        CHECK_STR(it->version, row->version);
        CHECK(it->major == row->major && it->minor == row->minor && it->patch == row->patch);
        CHECK_STR(it->extra ? it->extra : "none", row->extra ? row->extra : "none");
        asdf_version_destroy(it);
    }
    asdf_tag_t *tag = asdf_tag_parse("tag:example.org:lamp-1.2.0-rc"), *bare = asdf_tag_parse("a");
    CHECK_STR(tag->name, "tag:example.org:lamp");
    CHECK_STR(tag->version->version, "1.2.0-rc");
    CHECK(tag->version->minor == 2 && !bare->version);
    CHECK(!asdf_tag_parse(NULL) && !asdf_version_parse(NULL) && !asdf_version_copy(NULL));
    asdf_tag_destroy(tag);
    asdf_tag_destroy(bare);
    asdf_tag_destroy(NULL);
    asdf_version_destroy(NULL);
}

static void check_signature(asdf_file_t *file, const char *name, const char *version) {
    CHECK_EQ(asdf_write_to_file(file, "signed.asdf"), 0);
    asdf_file_t *written = asdf_open("signed.asdf", "r");
    CHECK_STR(text_at(written, "asdf_library/name"), name);
    CHECK_STR(text_at(written, "asdf_library/version"), version);
    asdf_close(written);
}

static void the_writer_is_named(void) {
    asdf_file_t *file = OPEN("a: 1\n");
    const char *own = libasdf_software.name;
    CHECK(strcmp(own, "libasdf") != 0 && !strstr(libasdf_software.author, "libasdf Developers"));
    check_signature(file, own, libasdf_version.version);
    libasdf_software.name = "renamed";
    check_signature(file, "renamed", libasdf_version.version);
    libasdf_software.name = own;
    asdf_library_set_version(file, "9.9");
    check_signature(file, own, "9.9");
    asdf_library_set(file, &PIPELINE);
    asdf_library_set(file, &(asdf_software_t){.name = "no version"});
    CHECK_EQ(asdf_error_code(file), ASDF_ERR_INVALID_ARGUMENT);
    check_signature(file, "pipeline", "2.5rc1");
    CHECK_EQ(asdf_history_entry_add(file, "signed"), 0);
    CHECK_STR(text_at(file, "history/entries/0/software/name"), "pipeline");
    asdf_close(file);
}

static void metadata_moves_to_another_root_and_spares_the_rest(void) {
    asdf_file_t *from = OPEN("history:\n"
                             "  extensions: [{extension_class: A, uri: [kept]}, {broken: 1}]\n"
                             "  entries: [{description: old, time: 2031-05-06 07:08:09+02:00}]\n");
    asdf_file_t *to = OPEN("data: 1\n");
    asdf_meta_t *meta;
    OK(asdf_get_meta(from, "", &meta));
    CHECK(!meta->asdf_library && !meta->history.extensions[1]);
    asdf_meta_t *copy = asdf_meta_copy(to, meta);
    asdf_close(from);
    OK(asdf_set_meta(to, "/", copy));
    to = reopened(to, "moved.asdf");
    CHECK_STR(text_at(to, "data"), "1");
    CHECK_STR(text_at(to, "history/extensions/0/uri/0"), "kept");
    CHECK_STR(text_at(to, "history/entries/0/time"), "2031-05-06 07:08:09+02:00");
    asdf_meta_destroy(copy);
    asdf_meta_destroy(meta);
    asdf_close(to);
}

static void incomplete_objects_are_refused(void) {
    asdf_file_t *file = OPEN("software: !core/software-1.0.0 {name: a}\n"
                             "entry: !core/history_entry-1.0.0 {time: 2031-05-06}\n"
                             "plugin: !core/extension_metadata-1.0.0 [a]\n"
                             "history: some notes\n");
    FAILS(asdf_get_software(file, "software", &(asdf_software_t *){0}), PARSE_FAILURE);
    CHECK_HAS(asdf_error(file), "/software: `version` is missing");
    FAILS(asdf_get_history_entry(file, "entry", &(asdf_history_entry_t *){0}), PARSE_FAILURE);
    FAILS(asdf_get_extension_metadata(file, "plugin", NULL), PARSE_FAILURE);
    FAILS(asdf_set_software(file, "x", &(asdf_software_t){0}), EMIT_FAILURE);
    FAILS(asdf_set_extension_metadata(file, "x", &(asdf_extension_metadata_t){0}), EMIT_FAILURE);
    FAILS(asdf_set_time(file, "x", &(asdf_time_t){0}), EMIT_FAILURE);
    const asdf_time_t reserved = {.value = "1", .format = ASDF_TIME_FORMAT_RESERVED1};
    FAILS(asdf_set_time(file, "x", &reserved), EMIT_FAILURE);
    CHECK(!asdf_time_format_string(reserved.format) && !asdf_time_format_string(99));
    CHECK_EQ(asdf_time_parse(NULL), -1);
    CHECK_EQ(asdf_history_entry_add(file, NULL), -1);
    CHECK_EQ(asdf_history_entry_add(file, "more"), -1);
    CHECK_STR(text_at(file, "history"), "some notes");
    asdf_close(file);
}

/* Prints the descriptions that the new file has. */
static void add_history(const char *in, const char *out) {
    asdf_file_t *file = asdf_open(in, "r");
    CHECK_EQ(asdf_history_entry_add(file, "added: yes"), 0);
    file = reopened(file, out);
    asdf_meta_t *meta;
    OK(asdf_get_meta(file, "", &meta));
    for (const asdf_history_entry_t **entry = meta->history.entries; *entry; entry++)
        puts((*entry)->description);
    asdf_meta_destroy(meta);
    asdf_close(file);
}

int main(int argc, char **argv) {
    if (argc == 3) {
        add_history(argv[1], argv[2]);
        return 0;
    }
    ROUND_TRIP(software, PIPELINE);
    ROUND_TRIP(time, NOON);
    ROUND_TRIP(history_entry, STEP);
    ROUND_TRIP(extension_metadata, PLUGIN);
    ROUND_TRIP(meta, META);
    versions_and_tags();
    the_writer_is_named();
    metadata_moves_to_another_root_and_spares_the_rest();
    incomplete_objects_are_refused();
    return 0;
}
