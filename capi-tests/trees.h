/* Files in memory, for the tests of the tree. */
#ifndef TREES_H
#define TREES_H

#include <asdf.h>

#include "check.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define OK(call) CHECK_EQ(call, ASDF_VALUE_OK)
/* `FAILS(call, OVERFLOW)` */
#define FAILS(call, error) CHECK_EQ(call, ASDF_VALUE_ERR_##error)

/* The text of a file whose root holds `body`, a literal of whole lines. */
#define DOCUMENT(body)                                                            \
    "#ASDF 1.0.0\n#ASDF_STANDARD 1.6.0\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n" \
    "--- !core/asdf-1.1.0\n" body "...\n"
#define OPEN(body) asdf_open_mem(DOCUMENT(body), sizeof DOCUMENT(body) - 1)

/* Writes and closes `file`, and opens what was written, read-only. */
static inline asdf_file_t *reopened(asdf_file_t *file, const char *name) {
    CHECK_EQ(asdf_write_to_file(file, name), 0);
    asdf_close(file);
    return asdf_open_file(name, "r");
}

/* The text of any scalar, or NULL. */
static inline const char *text_at(asdf_file_t *file, const char *path) {
    const char *text = NULL;
    asdf_get_scalar0(file, path, &text);
    return text;
}

/* The size of the container at `path`. */
static inline int size_at(asdf_file_t *file, const char *path) {
    asdf_value_t *value = asdf_get_value(file, path);
    int size = asdf_container_size(value);
    asdf_value_destroy(value);
    return size;
}

#endif
