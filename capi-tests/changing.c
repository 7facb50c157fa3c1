// A file that is changed while it is open gives errors, and signals that are not ours pass on.
#define _GNU_SOURCE
#include "check.h"
#include <asdf.h>
#include <asdf/extra.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *path;
static asdf_file_t *file;
static asdf_ndarray_t *image;

static asdf_ndarray_err_t read_tile(uint64_t x, uint64_t y) {
    float tile[16 * 16];
    void *out = tile;
    return asdf_ndarray_read_tile_2d(image, x, y, 16, 16, NULL, ASDF_DATATYPE_FLOAT32, &out);
}

static asdf_ndarray_err_t read_all(void) {
    void *all = NULL;
    asdf_ndarray_err_t status = asdf_ndarray_read_all(image, ASDF_DATATYPE_FLOAT64, &all);
    free(all);
    return status;
}

// Every way to read fails once `command` has run.
static void changed_by(const char *command) {
    uint64_t handle, origin[2] = {500, 0}, shape[2] = {1, 1};
    asdfx_cube_t *cube = asdfx_cube_open(file, "image");
    asdfx_cube_stats_t stats;
    asdf_ndarray_err_t status;
    float value;
    CHECK(cube && asdfx_handle_open(image, &handle) == ASDF_NDARRAY_OK);
    CHECK(read_tile(0, 0) == ASDF_NDARRAY_OK);
    CHECK(system(command) == 0);
    CHECK(read_tile(0, 0) != ASDF_NDARRAY_OK && strstr(asdf_error(file), "has changed"));
    CHECK(read_tile(0, 500) != ASDF_NDARRAY_OK && read_all() != ASDF_NDARRAY_OK);
    asdf_ndarray_read_float32_at(image, origin, &status);
    CHECK(status != ASDF_NDARRAY_OK);
    CHECK(asdfx_handle_read_tile(handle, 2, origin, shape, ASDF_DATATYPE_FLOAT32, &value, 4));
    CHECK(asdfx_cube_stats(cube, 0, 0, &stats) != ASDF_NDARRAY_OK);
    CHECK(asdfx_check_unchanged(file) == -1 && asdf_write_to_file(file, "copy.asdf") == -1);
    CHECK(access("copy.asdf", F_OK) == -1);
    asdfx_handle_close(handle);
    asdfx_cube_close(cube);
}

static void *read_until_failure(void *is_whole) {
    for (uint64_t step = 0; (is_whole ? read_all() : read_tile(0, step * 37 % 900)) == 0; step++) {
    }
    return NULL;
}

static void cut_during_reads(void) {
    pthread_t threads[2];
    CHECK(!pthread_create(&threads[0], NULL, read_until_failure, NULL));
    CHECK(!pthread_create(&threads[1], NULL, read_until_failure, image));
    usleep(30000);
    CHECK(truncate(path, 5000) == 0);
    CHECK(!pthread_join(threads[0], NULL) && !pthread_join(threads[1], NULL));
}

static sigjmp_buf escape;

static void on_bus_error(int signal) {
    siglongjmp(escape, signal);
}

// The host's own handler gets a fault in the host's own code, unless that asked for a guard.
static void raw_pointer(void) {
    size_t size;
    CHECK(asdfx_ndarray_is_at_hand(image, false));
    const volatile char *data = asdf_ndarray_data(image, &size);
    CHECK(data && truncate(path, 5000) == 0);
    if (sigsetjmp(escape, 1) == 0) {
        (void)data[size / 2];
        CHECK(!"the fault was hidden");
    }
    asdfx_access_begin(image);
    (void)data[size / 2];
    CHECK(asdfx_access_end(image) == -1);
}

static atomic_bool is_done;

static void *decode_again_and_again(void *unused) {
    while (!is_done)
        CHECK(read_tile(0, 500) == ASDF_NDARRAY_OK);
    return unused;
}

static void fork_during_reads(void) {
    pthread_t thread;
    asdfx_cache_limit_set(0);
    CHECK(!pthread_create(&thread, NULL, decode_again_and_again, NULL));
    for (int count = 0, status; count < 10; count++) {
        usleep(1000);
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            _exit(read_tile(0, 500));
        }
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    is_done = true;
    CHECK(!pthread_join(thread, NULL));
}

static void verified(void) {
    CHECK(asdfx_verify_reads(file) == -1 && read_tile(0, 0) == ASDF_NDARRAY_OK);
    asdf_ndarray_destroy(image);
    asdf_close(file);
    CHECK((file = asdf_open(path, "r")) && asdfx_verify_reads(file) == 0);
    CHECK(asdf_get_ndarray(file, "image", &image) == ASDF_VALUE_OK);
    CHECK(read_tile(0, 0) != ASDF_NDARRAY_OK && strstr(asdf_error(file), "checksum"));
    CHECK(!asdf_ndarray_data(image, NULL));
}

static void cached(void) {
    CHECK(asdfx_cache_limit() == 256 << 20 && asdfx_cache_size() == 0);
    CHECK(read_tile(0, 0) == ASDF_NDARRAY_OK && asdfx_cache_size() > 1 << 20);
    asdfx_cache_limit_set(1000);
    CHECK(asdfx_cache_limit() == 1000 && asdfx_cache_size() == 0);
    CHECK(read_tile(0, 500) == ASDF_NDARRAY_OK && asdfx_cache_size() == 0);
    CHECK(!asdfx_ndarray_is_at_hand(image, true));
}

// A handle and an array that outlive a borrowed buffer never read it.
static void borrowed(void) {
    uint64_t shape[1] = {4}, origin[1] = {0}, handle;
    int32_t *values = malloc(16), read[4];
    memcpy(values, (int32_t[]){1, 2, 3, 4}, 16);
    asdf_ndarray_t array = {.ndim = 1, .shape = shape, .datatype.type = ASDF_DATATYPE_INT32}, *got;
    asdf_file_t *holder = asdf_open(NULL);
    CHECK(asdfx_ndarray_borrow(&array, values, 16) == ASDF_NDARRAY_OK);
    CHECK(asdfx_handle_open(&array, &handle) == ASDF_NDARRAY_OK);
    CHECK(!asdf_set_ndarray(holder, "a", &array) && !asdf_get_ndarray(holder, "a", &got));
    asdf_ndarray_data_dealloc(&array);
    asdf_close(holder);
    free(values);
    CHECK(!asdfx_handle_read_tile(handle, 1, origin, shape, ASDF_DATATYPE_INT32, read, 16));
    CHECK(read[0] == 1 && read[3] == 4);
    CHECK(asdfx_ndarray_read_into(got, ASDF_DATATYPE_INT32, read, 16) == ASDF_NDARRAY_ERR_INVAL);
    asdf_ndarray_destroy(got);
    asdfx_handle_close(handle);
}

int main(int count, char **words) {
    CHECK(count >= 3);
    const char *job = words[1];
    if (!strcmp(job, "raw-pointer"))
        signal(SIGBUS, on_bus_error);
    CHECK((file = asdf_open(path = words[2], "r")));
    CHECK(asdf_get_ndarray(file, "image", &image) == ASDF_VALUE_OK);
    if (!strcmp(job, "changed-by"))
        changed_by(words[3]);
    else if (!strcmp(job, "unchanged-by"))
        CHECK(!read_tile(0, 0) && !system(words[3]) && !asdfx_check_unchanged(file) && !read_all());
    else if (!strcmp(job, "cut-during-reads"))
        cut_during_reads();
    else if (!strcmp(job, "raw-pointer"))
        raw_pointer();
    else if (!strcmp(job, "sent-signal"))
        raise(SIGBUS);
    else if (!strcmp(job, "fork"))
        fork_during_reads();
    else if (!strcmp(job, "verified"))
        verified();
    else if (!strcmp(job, "cached"))
        cached();
    else
        borrowed();
    asdf_ndarray_destroy(image);
    asdf_close(file);
    return 0;
}
