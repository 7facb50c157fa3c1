#include <stdbool.h>
#include <stdio.h>
#include <time.h>

#include "driver.h"

/* From zlib; declared here so that its development package is not needed. */
unsigned long crc32_z(unsigned long crc, const unsigned char *data, size_t size);

_Alignas(64) unsigned char answer_batch[ANSWER_BATCH + ANSWER_ROOM_MAX];
size_t answer_used;

static unsigned long digest;
static double elapsed, started;
static bool running;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void trial_start(void) {
    running = true;
    started = now();
}

void trial_stop(void) {
    if (running)
        elapsed += now() - started;
    running = false;
}

void answer(const void *data, size_t size) {
    trial_stop();
    digest = crc32_z(digest, answer_batch, answer_used);
    answer_used = 0;
    if (size)
        digest = crc32_z(digest, data, size);
    trial_start();
}

void trial_report(void) {
    trial_stop();
    double seconds = elapsed;
    answer(NULL, 0);
    printf("%.9f %08lx\n", seconds, digest);
    running = false;
    elapsed = 0;
    digest = 0;
}
