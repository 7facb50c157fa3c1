/* Opening and writing by path, stream and memory; the emitter's settings; the errors. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <unistd.h>

#include "arrays.h"

/* Enough elements that their file is mapped. */
enum { MANY = 20000 };

static void failed_opens_set_the_process_wide_error(void) {
    CHECK(!asdf_open("missing.asdf", "r"));
    CHECK(asdf_error_code(NULL) == ASDF_ERR_SYSTEM && asdf_error_errno(NULL) == ENOENT);
    CHECK_STR(asdf_error(NULL), strerror(ENOENT));
    CHECK(!asdf_open(".", "r") && asdf_error_errno(NULL) == EISDIR);
    CHECK(!asdf_open("crlf.asdf", "a") && asdf_error_code(NULL) == ASDF_ERR_INVALID_ARGUMENT);
    CHECK(asdf_error_errno(NULL) == 0);
    CHECK(!asdf_open_file(NULL, "r") && !asdf_open_file("a", NULL) && !asdf_open_fp(NULL, NULL));
    asdf_close(NULL);
}

static void bad_content_shows_at_the_first_access(const char *text, asdf_error_code_t code) {
    asdf_file_t *file = open_text(text);
    CHECK(file && !asdf_error(file));
    CHECK_EQ(asdf_get_ndarray(file, "a", NULL), ASDF_VALUE_ERR_NOT_FOUND);
    CHECK_EQ(asdf_error_code(file), code);
    CHECK_HAS(asdf_error(file), code == ASDF_ERR_INVALID_ASDF_HEADER ? "ASDF header" : "line ");
    CHECK(asdf_write_to_file(file, "never.asdf") == -1 && access("never.asdf", F_OK) != 0);
    asdf_close(file);
}

static void modes_decide_what_may_change(void) {
    asdf_file_t *file = open_path("ignored.asdf", "W");
    set_ramp(file, "a", 4, 1, NULL);
    asdf_close(file);
    CHECK(access("ignored.asdf", F_OK) != 0);

    asdf_file_t *created = open_path("created.asdf", "Rw");
    CHECK(access("created.asdf", F_OK) == 0);
    set_ramp(created, "a", 4, 1, NULL);
    CHECK_EQ(asdf_write_to(created, "created.asdf"), 0);
    asdf_close(created);

    file = open_path("created.asdf", "r");
    CHECK_EQ(asdf_set_int8(file, "b", 1), ASDF_VALUE_ERR_READ_ONLY);
    file = reopened(file);
    CHECK(has_ramp(file, "a", 4, 1));
    CHECK(asdf_write_to_file(file, NULL) == -1 && asdf_write_to_fp(file, NULL) == -1);
    CHECK(asdf_write_to_mem(file, NULL, NULL) == -1 && asdf_write_to_file(NULL, "a") == -1);
    CHECK_EQ(asdf_error_code(file), ASDF_ERR_INVALID_ARGUMENT);
    CHECK(asdf_write_to_file(file, "missing/a.asdf") == -1 && asdf_error_errno(file) == ENOENT);
    CHECK(asdf_write_to_file(file, "a.asdf") == 0 && asdf_error_errno(file) == ENOENT);
    asdf_close(file);
}

static void every_destination_gets_the_same_bytes(const char *compression) {
    asdf_file_t *file = new_file();
    set_ramp(file, "a", MANY, 1, compression);
    void *bytes = NULL;
    size_t size = 0;
    CHECK_EQ(asdf_write_to(file, &bytes, &size), 0);
    CHECK(!memcmp(bytes, PREAMBLE "asdf_library:", strlen(PREAMBLE "asdf_library:")));
    CHECK(!memcmp((char *)bytes + size - 4, "...\n", 4));

    size_t room = size - 1;
    void *own = memset(malloc(size + 9), 1, size + 9);
    CHECK(asdf_write_to_mem(file, &own, &room) == -1 && asdf_error(file));
    room = size + 9;
    CHECK(asdf_write_to_mem(file, &own, &room) == 0 && !memcmp(own, bytes, size));
    CHECK(!memcmp((char *)own + size, "\0\0\0\0\0\0\0\0", 9));

    /* A file after other content, one that only appends, and a stream with no descriptor. */
    remove("appended");
    FILE *streams[] = {tmpfile(), fopen("appended", "a+"), fmemopen(NULL, size + 9, "w+")};
    for (size_t at = 0; at < COUNT(streams); at++) {
        FILE *stream = streams[at];
        CHECK(fputs("start", stream) >= 0 && asdf_write_to(file, stream) == 0);
        CHECK(fseek(stream, 5, SEEK_SET) == 0 && fread(own, 1, room, stream) == size);
        CHECK(!memcmp(own, bytes, size) && fseek(stream, 5, SEEK_SET) == 0);
        asdf_file_t *read = asdf_open_fp_ex(stream, NULL, NULL);
        CHECK(has_ramp(read, "a", MANY, 1));
        CHECK_EQ(asdf_set_int8(read, "b", 1), ASDF_VALUE_ERR_READ_ONLY);
        asdf_close(read);
        CHECK(fclose(stream) == 0);
    }
    FILE *read_only = fopen("crlf.asdf", "r");
    CHECK(asdf_write_to_fp(file, read_only) == -1 && asdf_error_errno(file) == EBADF);
    fclose(read_only);
    free(own);
    asdf_free(bytes);
    asdf_close(file);
}

static void memory_may_be_written_onto_itself(void) {
    asdf_file_t *file = new_file();
    set_ramp(file, "a", 100, 1, NULL);
    size_t room = 2000;
    void *memory = malloc(room);
    CHECK_EQ(asdf_write_to_mem(file, &memory, &room), 0);
    asdf_close(file);
    for (int round = 0; round < 2; round++) {
        file = asdf_open_mem_ex(memory, room, NULL);
        CHECK_EQ(asdf_set_string0(file, round ? "c" : "b", "moves the block"), ASDF_VALUE_OK);
        CHECK(asdf_write_to_mem(file, &memory, &room) == 0 && has_ramp(file, "a", 100, 1));
        set_ramp(file, "too much", 1000, 1, NULL);
        CHECK(asdf_write_to_mem(file, &memory, &room) == -1 && has_ramp(file, "a", 100, 1));
        asdf_close(file);
    }
    free(memory);
}

/* The file's bytes as text, in which the zeros of its blocks have become spaces. */
static const char *written(asdf_file_t *file) {
    static char text[4000];
    void *bytes = NULL;
    size_t size = 0;
    CHECK(asdf_write_to_mem(file, &bytes, &size) == 0 && size < sizeof text);
    for (size_t at = 0; at < size; at++)
        text[at] = ((char *)bytes)[at] ? ((char *)bytes)[at] : ' ';
    text[size] = 0;
    free(bytes);
    asdf_close(file);
    return text;
}

static asdf_file_t *new_with_flags(asdf_emitter_optflags_t flags) {
    asdf_config_t config = ZERO;
    config.emitter.flags = flags;
    return asdf_open_mem_ex(NULL, 0, &config);
}

static void empty_files_follow_the_flags(void) {
    CHECK_STR(written(new_file()), "");
    CHECK_STR(written(new_with_flags(ASDF_EMITTER_OPT_EMIT_EMPTY)),
              "#ASDF 1.0.0\n#ASDF_STANDARD 1.6.0\n");
    CHECK_HAS(written(new_with_flags(ASDF_EMITTER_OPT_EMIT_EMPTY_TREE)), PREAMBLE);
    CHECK_HAS(written(open_text(PREAMBLE "{}\n...\n")), "%YAML");
    CHECK_STR(written(open_text("#ASDF 1.0.0\n#ASDF_STANDARD 1.5.0\n#a note\n")),
              "#ASDF 1.0.0\n#ASDF_STANDARD 1.5.0\n#a note\n");
}

static void flags_leave_parts_out(void) {
    const asdf_emitter_optflags_t flags[] = {
        ASDF_EMITTER_OPT_DEFAULT, ASDF_EMITTER_OPT_NO_BLOCK_INDEX,
        ASDF_EMITTER_OPT_NO_EMIT_ASDF_LIBRARY, ASDF_EMITTER_OPT_NO_BLOCK_CHECKSUM};
    for (size_t at = 0; at < COUNT(flags); at++) {
        asdf_file_t *file = new_with_flags(flags[at]);
        set_ramp(file, "a", 4, 1, NULL);
        const char *text = written(file);
        CHECK_EQ(!strstr(text, "#ASDF BLOCK INDEX"), at == 1);
        CHECK_EQ(!strstr(text, "asdf_library"), at == 2);
        CHECK_EQ(!memcmp(strstr(text, "BLK") + 37, "                ", 16), at == 3);
    }
}

static void the_settings_are_copied_at_the_open(void) {
    heard_t heard = ZERO;
    asdf_config_t config = heard_by(&heard);
    char *prefix = strdup("tag:stsci.edu:asdf/core/");
    asdf_yaml_tag_handle_t handles[] = {{"!core!", prefix}, {NULL, NULL}};
    config.emitter.tag_handles = handles;
    config.emitter.array_storage = ASDF_ARRAY_STORAGE_INLINE;
    config.emitter.inline_ndarray_warning_thresh = 3;
    asdf_file_t *file = asdf_open_file_ex(NULL, "w", &config);
    free(prefix);
    memset(&config, 0, sizeof config);
    set_ramp(file, "a", 3, 1, NULL);
    CHECK_EQ(heard.count, 0);
    set_ramp(file, "b", 4, 1, NULL);
    CHECK(heard.count == 1 && heard.level == ASDF_LOG_WARN);
    const char *text = written(file);
    CHECK_HAS(text, "%TAG !core! tag:stsci.edu:asdf/core/\n");
    CHECK_HAS(text, "data: [1, 2, 3, 4]");
    file = open_text(text);
    CHECK(has_ramp(file, "b", 4, 1));
    asdf_close(file);
}

static void unusable_settings_are_logged_and_ignored(void) {
    heard_t heard = ZERO;
    asdf_config_t config = heard_by(&heard);
    config.emitter.array_storage = ASDF_ARRAY_STORAGE_EXTERNAL;
    config.decomp.max_memory_threshold = 1.5;
    asdf_file_t *file = asdf_open_mem_ex(NULL, 0, &config);
    set_ramp(file, "a", 4, 1, NULL);
    CHECK(heard.count == 2 && heard.level == ASDF_LOG_ERROR);
    CHECK_HAS(written(file), "source: 0");
}

static void data_that_contradicts_its_shape_is_warned_about(void) {
    heard_t heard = ZERO;
    asdf_config_t config = heard_by(&heard);
    const char *text = PREAMBLE "a: !core/ndarray-1.1.0 {data: [1, 2, 3], shape: [2]}\n"
                                "b: !core/ndarray-1.1.0 {data: [1, 2, 3], shape: [3]}\n...\n";
    asdf_file_t *file = asdf_open_mem_ex(text, strlen(text), &config);
    CHECK(has_ramp(file, "b", 3, 1) && heard.count == 0);
    CHECK(has_ramp(file, "a", 3, 1) && heard.count == 1);
    CHECK_HAS(heard.last, "/a: the data has shape [3]");
    asdf_close(file);
}

static void callers_record_errors_through_files_and_values(void) {
    heard_t heard = ZERO;
    asdf_config_t config = heard_by(&heard);
    asdf_file_t *file = asdf_open_file_ex("crlf.asdf", "r", &config);
    asdf_value_t *root = asdf_get_value(file, "");
    asdf_value_error_common(root, ASDF_ERR_INVALID_ARGUMENT, "a.c", 1, "width", "-1");
    CHECK_STR(asdf_error(file), "invalid argument for width: -1");
    asdf_file_error_common(file, ASDF_ERR_OVER_LIMIT, "a.c", 1, "too wide");
    CHECK_HAS(heard.last, "too wide");
    asdf_value_error_system(root, EIO, "a.c", 1);
    CHECK_EQ(asdf_error_errno(file), EIO);
    asdf_file_error_system(file, EPIPE, "a.c", 1);
    CHECK_STR(heard.last, strerror(EPIPE));
    asdf_value_error_oom(root, "a.c", 1);
    asdf_file_error_oom(file, "a.c", 1);
    CHECK(heard.level == ASDF_LOG_FATAL && asdf_error_code(file) == ASDF_ERR_OUT_OF_MEMORY);
    asdf_file_log(file, ASDF_LOG_WARN, "a.c", 1, "%d %.1f %s", 1, 2.5, "three");
    CHECK(heard.count == 7 && strcmp(heard.last, "1 2.5 three") == 0);
    asdf_value_destroy(root);
    asdf_close(file);
}

int main(void) {
    failed_opens_set_the_process_wide_error();
    bad_content_shows_at_the_first_access("SIMPLE  = T", ASDF_ERR_INVALID_ASDF_HEADER);
    bad_content_shows_at_the_first_access(PREAMBLE "a: [1\n...\n", ASDF_ERR_YAML_PARSE_FAILED);
    bad_content_shows_at_the_first_access(PREAMBLE "a: 1\n", ASDF_ERR_UNEXPECTED_EOF);
    modes_decide_what_may_change();
    every_destination_gets_the_same_bytes("");
    every_destination_gets_the_same_bytes("lz4");
    memory_may_be_written_onto_itself();
    empty_files_follow_the_flags();
    flags_leave_parts_out();
    the_settings_are_copied_at_the_open();
    unusable_settings_are_logged_and_ignored();
    data_that_contradicts_its_shape_is_warned_about();
    callers_record_errors_through_files_and_values();
    return 0;
}
