/* Many threads on one file; the library's own threads, their cap, and fork(). */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arrays.h"

/* More than one 4 MiB chunk of lz4, and enough for a read to be shared out. */
enum { LENGTH = 1200000, READERS = 8 };

static atomic_int started;

/* Stands before the C library's function, to count the threads that libasdf starts. */
int pthread_create(
    pthread_t *thread, const pthread_attr_t *settings, void *(*run)(void *), void *argument) {
    int (*create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
    *(void **)&create = dlsym(RTLD_NEXT, "pthread_create");
    started++;
    return create(thread, settings, run, argument);
}

static asdf_file_t *shared_file;
static asdf_ndarray_t *shared_array;
static pthread_barrier_t start;

static void *read_here_and_there(void *argument) {
    uint64_t number = (uintptr_t)argument, length = 1000;
    pthread_barrier_wait(&start);
    asdf_ndarray_t *own = shared_array ? NULL : array_at(shared_file, "a");
    asdf_ndarray_t *array = own ? own : shared_array;
    if (number == 0)
        CHECK(is_ramp(array, LENGTH, 0));
    for (uint64_t step = 0; step < 20; step++) {
        uint64_t first = (number * 150001 + step * 770003) % (LENGTH - length);
        int64_t tile[1000];
        void *out = tile;
        CHECK_EQ(asdf_ndarray_read_tile_ndim(array, &first, &length, ASDF_DATATYPE_INT64, &out), 0);
        CHECK(tile[0] == (int64_t)first && tile[999] == (int64_t)first + 999);
        CHECK_EQ(asdf_ndarray_read_int32_at(array, &first, NULL), first);
    }
    CHECK(asdf_ndarray_data(array, NULL) && asdf_block_count(shared_file) == 1);
    CHECK(number != 1 || asdf_block_checksum_verify(asdf_ndarray_block(array), NULL));
    asdf_ndarray_destroy(own);
    return NULL;
}

static void threads_read_at_once(bool shares_array) {
    pthread_t readers[READERS];
    shared_file = open_path("large.asdf", "r");
    shared_array = shares_array ? array_at(shared_file, "a") : NULL;
    pthread_barrier_init(&start, NULL, READERS);
    for (uintptr_t at = 0; at < READERS; at++)
        CHECK_EQ(pthread_create(&readers[at], NULL, read_here_and_there, (void *)at), 0);
    for (int at = 0; at < READERS; at++)
        pthread_join(readers[at], NULL);
    pthread_barrier_destroy(&start);
    asdf_ndarray_destroy(shared_array);
    asdf_close(shared_file);
}

static int threads_for_a_write_and_a_read(const char *compression) {
    started = 0;
    asdf_file_t *file = new_file();
    set_ramp(file, "a", LENGTH, 0, compression);
    CHECK_EQ(asdf_write_to_file(file, "large.asdf"), 0);
    asdf_close(file);
    file = open_path("large.asdf", "r");
    CHECK(has_ramp(file, "a", LENGTH, 0));
    asdf_close(file);
    return started;
}

int main(int count, char **arguments) {
    if (count == 1) {
        threads_read_at_once(true);
        threads_read_at_once(false);
        return 0;
    }
    const char *compression = arguments[1];
    setenv("ASDF_NUM_THREADS", "1", 1);
    CHECK_EQ(threads_for_a_write_and_a_read(compression), 0);
    unsetenv("ASDF_NUM_THREADS");
    int uncapped = threads_for_a_write_and_a_read(compression), status = -1;
    cpu_set_t cores;
    CHECK(sched_getaffinity(0, sizeof cores, &cores) == 0);
    CHECK(uncapped > 0 || CPU_COUNT(&cores) == 1);
    if (fork() == 0) {
        alarm(120);
        _exit((threads_for_a_write_and_a_read(compression) > 0) != (uncapped > 0));
    }
    CHECK(wait(&status) > 0 && status == 0);
    return 0;
}
