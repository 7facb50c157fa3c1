/* tree_memory FILE: reads, searches, copies, grows and writes a tree, on a small stack. Prints how
 * far it came: under a cap on memory any step may fail, but only with an error. */
#include <pthread.h>

#include "trees.h"

static const char *use(asdf_file_t *file) {
    asdf_value_t *value = asdf_get_value(file, "a");
    if (!value)
        return "parse";
    CHECK(!asdf_value_find(value, asdf_value_is_null));
    if (asdf_set_value(file, "copy", value) != ASDF_VALUE_OK)
        return "copy";
    asdf_sequence_t *more = asdf_sequence_create(file);
    for (int number = 0; number < 50000; number++)
        if (!more || asdf_sequence_append_int32(more, number) != ASDF_VALUE_OK)
            return "append";
    return asdf_write_to_file(file, "/dev/null") ? "write" : NULL;
}

static void *run(void *name) {
    asdf_file_t *file = asdf_open_file(name, "rw");
    const char *step = file ? use(file) : "open";
    if (step && file)
        CHECK_EQ(asdf_error_code(file), ASDF_ERR_OUT_OF_MEMORY);
    puts(step ? step : "done");
    return NULL;
}

int main(int argc, char **argv) {
    pthread_attr_t small;
    pthread_t thread;
    CHECK(argc == 2 && !pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 128 << 10));
    CHECK(!pthread_create(&thread, &small, run, argv[1]) && !pthread_join(thread, NULL));
    return 0;
}
