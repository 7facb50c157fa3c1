/* Scalars: every setter, getter and test, by path and by handle. Leaves `spelled.asdf`. */
#include <float.h>
#include <math.h>

#include "trees.h"

/* Name, C type, enumerator, and a value that no narrower type holds. */
#define INTEGERS(X)                       \
    X(int8, int8_t, INT8, INT8_MIN)       \
    X(int16, int16_t, INT16, INT16_MIN)   \
    X(int32, int32_t, INT32, INT32_MIN)   \
    X(int64, int64_t, INT64, INT64_MIN)   \
    X(uint8, uint8_t, UINT8, UINT8_MAX)   \
    X(uint16, uint16_t, UINT16, UINT16_MAX) \
    X(uint32, uint32_t, UINT32, UINT32_MAX) \
    X(uint64, uint64_t, UINT64, UINT64_MAX)
#define NUMBERS(X)                   \
    INTEGERS(X)                      \
    X(bool, bool, BOOL, true)        \
    X(float, float, FLOAT, 0.1f)     \
    X(double, double, DOUBLE, DBL_MAX)

/* Where the ways to store a scalar put it. */
static const char *const PLACES[] = {"path", "handle", "map/key", "list/0", "list/1", "many/1"};

/* `suffix` has its underscore, since `bool` alone is a macro. The arguments start with a comma. */
#define STORE_EVERY_WAY(suffix, items, ...)                                                  \
    asdf_file_t *file = asdf_open(NULL);                                                   \
    asdf_mapping_t *map = asdf_mapping_create(file);                                       \
    asdf_sequence_t *list = asdf_sequence_create(file);                                    \
    OK(asdf_set##suffix(file, "path" __VA_ARGS__));                                         \
    OK(asdf_set_value(file, "handle", asdf_value_of##suffix(file __VA_ARGS__)));            \
    OK(asdf_mapping_set##suffix(map, "key" __VA_ARGS__));                                   \
    OK(asdf_sequence_append##suffix(list __VA_ARGS__));                                     \
    OK(asdf_sequence_append(list, asdf_value_of##suffix(file __VA_ARGS__)));                \
    OK(asdf_set_mapping(file, "map", map));                                                \
    OK(asdf_set_sequence(file, "list", list));                                             \
    OK(asdf_set_sequence(file, "many", asdf_sequence_of##suffix items));                    \
    file = reopened(file, "scalars.asdf")

#define ROUND_TRIP(name, type, NAME, sample)                                       \
    static void round_trip_##NAME(void) {                                          \
        const type items[] = {0, sample};                                          \
        STORE_EVERY_WAY(_##name, (file, items, 2), , sample);                         \
        for (size_t i = 0; i < COUNT(PLACES); i++) {                               \
            type by_path = 0, by_handle = 0, by_type = 0;                          \
            asdf_value_t *value = asdf_get_value(file, PLACES[i]);                 \
            CHECK(asdf_is_##name(file, PLACES[i]) && asdf_value_is_##name(value)); \
            CHECK(asdf_value_is_type(value, ASDF_VALUE_##NAME));                   \
            OK(asdf_get_##name(file, PLACES[i], &by_path));                        \
            OK(asdf_value_as_##name(value, &by_handle));                           \
            OK(asdf_value_as_type(value, ASDF_VALUE_##NAME, &by_type));            \
            CHECK(by_path == sample && by_handle == sample && by_type == sample);  \
            asdf_value_destroy(value);                                             \
        }                                                                          \
        type untouched = sample;                                                   \
        FAILS(asdf_get_##name(file, "map", &untouched), TYPE_MISMATCH);            \
        FAILS(asdf_get_##name(file, "absent", &untouched), NOT_FOUND);             \
        FAILS(asdf_set_##name(file, "path", 0), READ_ONLY);                        \
        CHECK(untouched == sample && !asdf_is_##name(file, "absent"));             \
        CHECK_STR(asdf_value_type_string(ASDF_VALUE_##NAME), #name);               \
        asdf_close(file);                                                          \
    }
NUMBERS(ROUND_TRIP)

static void check_text_everywhere(asdf_file_t *file, const char *expected) {
    for (size_t i = 0; i < COUNT(PLACES); i++) {
        const char *place = PLACES[i], *texts[8];
        size_t lengths[4];
        asdf_value_t *value = asdf_get_value(file, place);
        CHECK(asdf_is_string(file, place) && asdf_value_is_string(value));
        CHECK(asdf_is_scalar(file, place) && asdf_value_is_scalar(value));
        OK(asdf_get_string(file, place, &texts[0], &lengths[0]));
        OK(asdf_get_scalar(file, place, &texts[1], &lengths[1]));
        OK(asdf_value_as_string(value, &texts[2], &lengths[2]));
        OK(asdf_value_as_scalar(value, &texts[3], &lengths[3]));
        OK(asdf_get_string0(file, place, &texts[4]));
        OK(asdf_get_scalar0(file, place, &texts[5]));
        OK(asdf_value_as_string0(value, &texts[6]));
        OK(asdf_value_as_scalar0(value, &texts[7]));
        asdf_value_destroy(value);
        for (size_t j = 0; j < COUNT(texts); j++) {
            CHECK_STR(texts[j], expected);
            CHECK_EQ(lengths[j % 4], strlen(expected));
        }
    }
    asdf_close(file);
}

static void counted_strings(void) {
    const char *items[] = {"", "123456"};
    const size_t lengths[] = {0, 3};
    STORE_EVERY_WAY(_string, (file, items, lengths, 2), , items[1], 3);
    check_text_everywhere(file, "123");
}

static void terminated_strings(void) {
    const char *items[] = {"", "Ångström: \"a\"\n# b "};
    STORE_EVERY_WAY(_string0, (file, items, 2), , items[1]);
    check_text_everywhere(file, items[1]);
}

static void nulls(void) {
    STORE_EVERY_WAY(_null, (file, 2), );
    for (size_t i = 0; i < COUNT(PLACES); i++) {
        asdf_value_t *value = asdf_get_value(file, PLACES[i]);
        CHECK(asdf_is_null(file, PLACES[i]) && asdf_value_is_null(value));
        asdf_value_destroy(value);
    }
    CHECK(!asdf_is_null(file, "absent") && !asdf_is_null(file, "map"));
    asdf_close(file);
}

static void the_spelling_decides_the_type(void) {
#define ROW(yaml, type, number) {DOCUMENT("x: " yaml "\n"), ASDF_VALUE_##type, number}
    static const struct {
        const char *text;
        asdf_value_type_t type;
        double number;
    } rows[] = {
        ROW("255", UINT8, 255),       ROW("256", UINT16, 256),      ROW("-129", INT16, -129),
        ROW("0x1_0000", UINT32, 65536), ROW("0b101", UINT8, 5),     ROW("017", UINT8, 15),
        ROW("1:30", UINT8, 90),       ROW("4294967296", UINT64, 0x1p32),
        ROW("1.", DOUBLE, 1),         ROW("1e-08", DOUBLE, 1e-8),   ROW("1:30.5", DOUBLE, 90.5),
        ROW("-.INF", DOUBLE, -INFINITY), ROW("!!float 3", DOUBLE, 3),
        ROW("inf", STRING, 0),        ROW("nan", STRING, 0),        ROW("-.nan", STRING, 0),
        ROW("0o17", STRING, 0),       ROW("089", STRING, 0),        ROW("0x1p3", STRING, 0),
        ROW("y", STRING, 0),          ROW("'7'", STRING, 0),        ROW("!!str 7", STRING, 0),
        ROW("2031-05-06", STRING, 0), ROW("Off", BOOL, 0),          ROW("~", NULL, 0),
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        asdf_file_t *file = asdf_open_mem(rows[i].text, strlen(rows[i].text));
        asdf_value_t *value = asdf_get_value(file, "x");
        double number = 0;
        CHECK_EQ(asdf_value_get_type(value), rows[i].type);
        CHECK_EQ(asdf_value_as_double(value, &number) == ASDF_VALUE_OK, rows[i].number != 0);
        CHECK(number == rows[i].number);
        asdf_value_destroy(value);
        asdf_close(file);
    }
}

static void what_does_not_fit(void) {
    asdf_file_t *file = OPEN("one: 1\ntwo: 2\nwide: 300\nhuge: 18446744073709551616\nfar: 1.0e+39\n"
                             "unclear: 1e-08\n");
    asdf_value_t *two = asdf_get_value(file, "two"), *huge = asdf_get_value(file, "huge");
    bool flag = false;
    FAILS(asdf_value_as_bool(two, &flag), TYPE_MISMATCH);
    CHECK(!flag && !asdf_value_is_bool(two));
    OK(asdf_get_bool(file, "one", &flag));
    CHECK(flag);

    uint8_t byte;
    uint64_t word;
    float single;
    const char *text;
    FAILS(asdf_get_uint8(file, "wide", &byte), OVERFLOW);
    CHECK_EQ(byte, 300 - 256);
    CHECK(asdf_is_int(file, "wide") && asdf_value_is_int(two) && !asdf_is_uint8(file, "wide"));
    FAILS(asdf_value_as_uint64(huge, &word), OVERFLOW);
    CHECK_EQ(asdf_value_get_type(huge), ASDF_VALUE_UNKNOWN);
    FAILS(asdf_get_float(file, "far", &single), OVERFLOW);
    FAILS(asdf_get_float(file, "two", &single), TYPE_MISMATCH);
    FAILS(asdf_get_string0(file, "two", &text), TYPE_MISMATCH);
    OK(asdf_get_string0(file, "unclear", &text));
    CHECK_STR(text, "1e-08");
    asdf_value_destroy(two);
    asdf_value_destroy(huge);
    asdf_close(file);
}

/* Each string is its own key too. */
static void write_what_a_reader_might_retype(int count, char **strings) {
    const double floats[] = {100, 1e-5, 1e16, 1e22, -0.0, 5e-324, INFINITY, -INFINITY, NAN};
    asdf_file_t *file = asdf_open(NULL);
    asdf_mapping_t *map = asdf_mapping_create(file);
    for (int i = 0; i < count; i++)
        OK(asdf_mapping_set_string0(map, strings[i], strings[i]));
    OK(asdf_set_mapping(file, "strings", map));
    OK(asdf_set_sequence(file, "floats", asdf_sequence_of_double(file, floats, COUNT(floats))));
    asdf_close(reopened(file, "spelled.asdf"));
}

int main(int argc, char **argv) {
#define RUN(name, type, NAME, sample) round_trip_##NAME();
    NUMBERS(RUN)
    counted_strings();
    terminated_strings();
    nulls();
    the_spelling_decides_the_type();
    what_does_not_fit();
    write_what_a_reader_might_retype(argc - 1, argv + 1);
    return 0;
}
