/* test_events FILE: walks the file that test_events.py makes, from every kind of input. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <unistd.h>

#include <asdf.h>
#include <asdf/event.h>
#include <asdf/parser.h>
#include <asdf/yaml.h>

#include "check.h"

static char content[4096];
static size_t size;

static asdf_parser_t *create(asdf_parser_optflags_t flags) {
    asdf_log_cfg_t quiet = {.level = ASDF_LOG_NONE};
    asdf_parser_cfg_t config = {.flags = flags, .log = &quiet};
    asdf_parser_t *parser = asdf_parser_create(&config);
    CHECK(parser);
    return parser;
}

static asdf_event_t *expect(asdf_parser_t *parser, asdf_event_type_t type) {
    asdf_event_t *event = asdf_event_iterate(parser);
    CHECK_EQ(asdf_event_type(event), type);
    CHECK_EQ(asdf_event_comment(event) != NULL, type == ASDF_COMMENT_EVENT);
    CHECK_EQ(asdf_event_block_info(event) != NULL, type == ASDF_BLOCK_EVENT);
    CHECK_EQ(
        asdf_event_tree_info(event) != NULL,
        type == ASDF_TREE_START_EVENT || type == ASDF_TREE_END_EVENT);
    CHECK_EQ(asdf_yaml_event_type(event) != ASDF_YAML_NONE_EVENT, type == ASDF_YAML_EVENT);
    return event;
}

static bool is_text(const char *got, size_t length, const char *wanted) {
    return wanted ? got && length == strlen(wanted) && !memcmp(got, wanted, length) : !got && !length;
}

static void expect_steps(asdf_parser_t *parser) {
    static const struct {
        asdf_yaml_event_type_t type;
        const char *symbol, *tag, *value;
    } steps[] = {
        {ASDF_YAML_STREAM_START_EVENT, "+STR", "", NULL},
        {ASDF_YAML_DOCUMENT_START_EVENT, "+DOC", "", NULL},
        {ASDF_YAML_MAPPING_START_EVENT, "+MAP", "tag:stsci.edu:asdf/core/asdf-1.1.0", NULL},
        {ASDF_YAML_SCALAR_EVENT, "=VAL", "", "list"},
        {ASDF_YAML_SEQUENCE_START_EVENT, "+SEQ", "", NULL},
        {ASDF_YAML_SCALAR_EVENT, "=VAL", "tag:yaml.org,2002:str", "é\033"},
        {ASDF_YAML_ALIAS_EVENT, "=ALI", "", NULL},
        {ASDF_YAML_SCALAR_EVENT, "=VAL", "", ""},
        {ASDF_YAML_SEQUENCE_END_EVENT, "-SEQ", "", NULL},
        {ASDF_YAML_MAPPING_END_EVENT, "-MAP", "", NULL},
        {ASDF_YAML_DOCUMENT_END_EVENT, "-DOC", "", NULL},
        {ASDF_YAML_STREAM_END_EVENT, "-STR", "", NULL},
    };
    for (size_t at = 0; at < sizeof steps / sizeof *steps; at++) {
        asdf_event_t *event = expect(parser, ASDF_YAML_EVENT);
        CHECK_EQ(asdf_yaml_event_type(event), steps[at].type);
        CHECK_STR(asdf_yaml_event_type_text(event), steps[at].symbol);
        size_t length = 99;
        const char *text = asdf_yaml_event_tag(event, &length);
        CHECK(is_text(text, length, steps[at].tag));
        text = asdf_yaml_event_scalar_value(event, &length);
        CHECK(is_text(text, length, steps[at].value));
    }
}

static void walk(asdf_parser_t *parser, bool has_index, bool has_steps) {
    expect(parser, ASDF_ASDF_VERSION_EVENT);
    expect(parser, ASDF_STANDARD_VERSION_EVENT);
    CHECK_STR(asdf_event_comment(expect(parser, ASDF_COMMENT_EVENT)), " a note");
    if (has_index)
        expect(parser, ASDF_BLOCK_INDEX_EVENT);
    expect(parser, ASDF_TREE_START_EVENT);
    if (has_steps)
        expect_steps(parser);
    expect(parser, ASDF_TREE_END_EVENT);
    expect(parser, ASDF_BLOCK_EVENT);
    /* Programs free the last event that they were lent. */
    asdf_event_free(parser, expect(parser, ASDF_END_EVENT));
    CHECK(!asdf_event_iterate(parser) && !asdf_parser_parse(parser));
    CHECK(!asdf_parser_has_error(parser));
    CHECK_STR(asdf_parser_get_error(parser), "");
    asdf_parser_destroy(parser);
}

static void every_input(const char *path) {
    asdf_parser_t *parser = asdf_parser_create(NULL);
    CHECK_EQ(asdf_parser_set_input_file(parser, path), 0);
    walk(parser, true, false);

    parser = create(ASDF_PARSER_OPT_EMIT_YAML_EVENTS);
    CHECK_EQ(asdf_parser_set_input_mem(parser, content, size), 0);
    walk(parser, true, true);

    int ends[2];
    CHECK(pipe(ends) == 0 && write(ends[1], content, size) == (ssize_t)size && !close(ends[1]));
    FILE *streams[] = {fopen(path, "rb"), fdopen(ends[0], "rb")};
    for (int at = 0; at < 2; at++) {
        parser = create(ASDF_PARSER_OPT_EMIT_YAML_EVENTS | ASDF_PARSER_OPT_BUFFER_TREE);
        CHECK_EQ(asdf_parser_set_input_fp(parser, streams[at], NULL), 0);
        walk(parser, at == 0, true);
        CHECK_EQ(fclose(streams[at]), 0);
    }
}

/* Events from asdf_parser_parse last until they are freed, whatever follows them. */
static void print_all(void) {
    asdf_parser_t *parser = create(ASDF_PARSER_OPT_BUFFER_TREE);
    CHECK_EQ(asdf_parser_set_input_mem(parser, content, size), 0);
    asdf_event_t *events[16];
    int count = 0;
    while ((events[count] = asdf_parser_parse(parser)))
        count++;
    asdf_event_print(events[0], stdout, false);
    for (int at = 0; at < count; at++) {
        asdf_event_print(events[at], stdout, true);
        asdf_event_free(parser, events[at]);
    }
    asdf_parser_destroy(parser);
}

static void fails(const char *text, size_t length, asdf_error_code_t code, const char *cause) {
    asdf_parser_t *parser = create(ASDF_PARSER_OPT_EMIT_YAML_EVENTS);
    CHECK_EQ(asdf_parser_set_input_mem(parser, text, length ? length : strlen(text)), 0);
    for (asdf_event_t *event; (event = asdf_event_iterate(parser));)
        CHECK(asdf_event_type(event) != ASDF_END_EVENT);
    CHECK(asdf_parser_has_error(parser) && !asdf_event_iterate(parser));
    CHECK_EQ(asdf_parser_error_code(parser), code);
    CHECK_EQ(asdf_parser_error_errno(parser), 0);
    CHECK_HAS(asdf_parser_get_error(parser), cause);
    asdf_parser_destroy(parser);
}

static void errors(void) {
    fails("SIMPLE  = T", 0, ASDF_ERR_INVALID_ASDF_HEADER, "invalid ASDF header");
    fails("#ASDF 1.0.0\n%YAML 1.1\n---\na: ]\n...\n", 0, ASDF_ERR_YAML_PARSE_FAILED, "line 4");
    size_t block = (size_t)(strstr(content, "\xd3" "BLK") - content);
    fails(content, block + 56, ASDF_ERR_UNEXPECTED_EOF, "block 0");

    asdf_parser_t *parser = create(0);
    CHECK(!asdf_event_iterate(parser));
    CHECK_EQ(asdf_parser_error_code(parser), ASDF_ERR_INVALID_ARGUMENT);
    CHECK(asdf_parser_set_input_file(parser, NULL) && asdf_parser_set_input_fp(parser, NULL, NULL));
    CHECK(asdf_parser_set_input_mem(parser, NULL, 1));
    CHECK(asdf_parser_set_input_file(parser, "missing.asdf") && !asdf_parser_parse(parser));
    CHECK_EQ(asdf_parser_error_code(parser), ASDF_ERR_SYSTEM);
    CHECK_EQ(asdf_parser_error_errno(parser), ENOENT);

    /* A new input starts afresh, and the parser may go while it has lent an event. */
    CHECK_EQ(asdf_parser_set_input_mem(parser, content, size), 0);
    CHECK(asdf_event_iterate(parser) && !asdf_parser_has_error(parser));
    asdf_parser_destroy(parser);
}

static void names_and_nulls(void) {
#define CHECK_NAME(type) CHECK_STR(asdf_event_type_name(type), #type);
    ASDF_EVENT_TYPES(CHECK_NAME)
    CHECK_STR(asdf_event_type_name(ASDF_EVENT_TYPE_COUNT), "ASDF_UNKNOWN_EVENT");
    CHECK_STR(asdf_event_type_name((asdf_event_type_t)-1), "ASDF_UNKNOWN_EVENT");
    expect(NULL, ASDF_NONE_EVENT);
    CHECK_STR(asdf_yaml_event_type_text(NULL), "");
    CHECK(!asdf_yaml_event_tag(NULL, NULL) && !asdf_yaml_event_scalar_value(NULL, NULL));
    CHECK(!asdf_parser_parse(NULL) && !asdf_parser_has_error(NULL));
    CHECK(asdf_parser_set_input_mem(NULL, content, size));
    asdf_event_print(NULL, stdout, true);
    asdf_event_free(NULL, NULL);
    asdf_parser_destroy(NULL);
}

int main(int count, char **arguments) {
    CHECK_EQ(count, 2);
    FILE *file = fopen(arguments[1], "rb");
    CHECK(file && (size = fread(content, 1, sizeof content - 1, file)) && !fclose(file));
    every_input(arguments[1]);
    print_all();
    errors();
    names_and_nulls();
    return 0;
}
