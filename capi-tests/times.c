/* times read FILE: prints each item of the list `times` as a line of JSON.
 * times write FILE [VALUE FORMAT SCALE LONGITUDE LATITUDE HEIGHT]...: adds such a list. */
#define _DEFAULT_SOURCE
#include "trees.h"

static const char *const SCALES[] = {"utc", "tai", "tcb", "tcg", "tdb", "tt", "ut1"};

static void print_time(asdf_time_t *time) {
    struct tm expected, *tm = &time->info.tm;
    gmtime_r(&time->info.ts.tv_sec, &expected);
    bool is_parsed = tm->tm_mday != 0;
#define AGREES(field) (tm->tm_##field == expected.tm_##field)
    CHECK(!is_parsed || (AGREES(year) && AGREES(mon) && AGREES(mday) && AGREES(hour) &&
                         AGREES(min) && AGREES(sec) && AGREES(wday) && AGREES(yday)));
    printf("{\"value\": \"%s\", \"format\": \"%s\", \"scale\": \"%s\", \"parsed\": %d, "
           "\"seconds\": %lld, \"nanos\": %ld, \"location\": [%.17g, %.17g, %.17g], ",
           time->value, asdf_time_format_string(time->format), SCALES[time->scale], is_parsed,
           (long long)time->info.ts.tv_sec, time->info.ts.tv_nsec, time->location.longitude,
           time->location.latitude, time->location.height);
    CHECK_EQ(asdf_time_parse(time), is_parsed ? 0 : -1);
    printf("\"reparsed\": %lld}\n", (long long)time->info.ts.tv_sec);
}

static void read_times(const char *name) {
    asdf_file_t *file = asdf_open(name, "r");
    asdf_sequence_t *times;
    OK(asdf_get_sequence(file, "times", &times));
    for (asdf_sequence_iter_t *it = asdf_sequence_iter_init(times); asdf_sequence_iter_next(&it);) {
        asdf_time_t *time = NULL;
        asdf_value_err_t status = asdf_value_as_time(it->value, &time);
        if (status == ASDF_VALUE_OK) {
            print_time(time);
        } else {
            CHECK(status == ASDF_VALUE_ERR_PARSE_FAILURE && asdf_value_is_time(it->value));
            puts("null");
        }
        asdf_time_destroy(time);
    }
    asdf_sequence_destroy(times);
    asdf_close(file);
}

static void write_times(const char *name, char **words) {
    asdf_file_t *file = asdf_open(name, "rw");
    asdf_sequence_t *times = asdf_sequence_create(file);
    for (; *words; words += 6) {
        asdf_time_t time = {words[0], .location = {atof(words[3]), atof(words[4]), atof(words[5])}};
        const char *format;
        while (!(format = asdf_time_format_string(time.format)) || strcmp(format, words[1]))
            CHECK(++time.format <= ASDF_TIME_FORMAT_DATETIME64);
        while (strcmp(SCALES[time.scale], words[2]))
            CHECK(++time.scale < COUNT(SCALES));
        OK(asdf_sequence_append(times, asdf_value_of_time(file, &time)));
    }
    OK(asdf_set_sequence(file, "times", times));
    asdf_close(reopened(file, name));
}

int main(int argc, char **argv) {
    CHECK(argc >= 3 && argc % 6 == 3);
    if (strcmp(argv[1], "write") == 0)
        write_times(argv[2], argv + 3);
    read_times(argv[2]);
    return 0;
}
