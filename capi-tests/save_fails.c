/* Saves a file onto itself with a new array of 1 MB, in circumstances that make that fail.
 *
 *   save_fails kill|full|sync|user FILE      Prints the error's errno.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "arrays.h"

enum { NOBODY = 65534 };

/* Stands before the C library's function: a disk that fails to take the data. */
int fsync(int descriptor) {
    (void)descriptor;
    errno = EIO;
    return -1;
}

static void die(int signal_number) {
    (void)signal_number;
    raise(SIGKILL);
}

int main(int count, char **arguments) {
    CHECK_EQ(count, 3);
    asdf_file_t *file = open_path(arguments[2], "rw");
    set_ramp(file, "new", 250000, 0, NULL);
    if (strcmp(arguments[1], "user") == 0) {
        CHECK(geteuid() != 0 || setuid(NOBODY) == 0);
    } else if (strcmp(arguments[1], "sync") != 0) {
        /* The signal comes when half of the output has been written. */
        signal(SIGXFSZ, strcmp(arguments[1], "kill") == 0 ? die : SIG_IGN);
        CHECK_EQ(setrlimit(RLIMIT_FSIZE, &(struct rlimit){500000, 500000}), 0);
    }
    CHECK_EQ(asdf_write_to_file(file, arguments[2]), -1);
    CHECK_HAS(asdf_error(file), arguments[2]);
    printf("%d", asdf_error_errno(file));
    CHECK(has_ramp(file, "new", 250000, 0));
    asdf_close(file);
    return 0;
}
