/* driver LIBRARY JOB [NAME=VALUE...]: a worker, as timing.py describes it, for a C library. */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

typedef void job_t(const char *output);

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _Exit(1);
}

static job_t *job_named(const char *wanted) {
#define JOB_MATCH(name)                                                                           \
    if (!strcmp(wanted, #name))                                                                   \
        return job_##name;
    JOBS(JOB_MATCH)
    fail("no job is called %s", wanted);
}

int main(int argc, char **argv) {
    if (argc < 3)
        fail("usage: driver LIBRARY JOB [NAME=VALUE...]");
    api_load(argv[1]);
    job_t *job = job_named(argv[2]);
    settings = argv + 3;
    memset(answer_batch, 0, sizeof answer_batch);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    for (char output[PATH_MAX]; fgets(output, sizeof output, stdin);) {
        output[strcspn(output, "\n")] = '\0';
        job(output);
        trial_report();
    }
    return 0;
}
