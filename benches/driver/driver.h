/* What the jobs share. Each job has a twin of the same name in python_asdf.py. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "api.h"

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define REQUIRE(condition)                                                                        \
    do {                                                                                          \
        if (!(condition))                                                                         \
            fail("failed: %s", #condition);                                                       \
    } while (0)

static inline asdf_file_t *open_path(const char *path, const char *mode) {
    asdf_file_t *file = api.open_file_ex(path, mode, NULL);
    REQUIRE(file);
    return file;
}

/* settings.c: the job's NAME=VALUE arguments and the files that they name. */

#define MAX_AXES 8

typedef struct {
    void *data;
    size_t size;
} bytes_t;

typedef struct {
    char **line;
    size_t count;
} lines_t;

typedef struct {
    asdf_scalar_datatype_t code;
    size_t size; /* 0 for the array's own type */
} type_t;

extern char **settings;
const char *setting(const char *name); /* "" if not given */
size_t setting_number(const char *name);
uint32_t setting_shape(uint64_t shape[MAX_AXES]);
type_t setting_type(void);
bytes_t setting_bytes(const char *name); /* mapped, and already paged in */
void bytes_release(bytes_t bytes);
lines_t setting_lines(const char *name);
void lines_release(lines_t lines);

/* trial.c: a stopwatch, and a CRC-32 of the answers that is computed while it is stopped. */

void trial_start(void);
void trial_stop(void);
void trial_report(void);
void answer(const void *data, size_t size);

#define ANSWER_BATCH (64 << 10)
#define ANSWER_ROOM_MAX (1 << 20)
extern unsigned char answer_batch[ANSWER_BATCH + ANSWER_ROOM_MAX];
extern size_t answer_used;

/* Room for a small answer. These are digested in batches, as stopping the clock costs more than
 * the call that is being timed. */
static inline void *answer_room(size_t size) {
    if (answer_used >= ANSWER_BATCH)
        answer(NULL, 0);
    answer_used += size;
    return answer_batch + answer_used - size;
}

/* Jobs, in trees.c and arrays.c. Each sets up, calls trial_start, and is timed until it returns or
 * calls trial_stop. `output` is a path that does not exist yet. */

#define JOBS(X)                                                                                   \
    X(open_get) X(lookups) X(walk) X(find) X(set_keys) X(edit)                                    \
    X(read_all) X(read_listed) X(tiles) X(elements) X(verify) X(write_arrays)

#define JOB_DECLARE(name) void job_##name(const char *output);
JOBS(JOB_DECLARE)
