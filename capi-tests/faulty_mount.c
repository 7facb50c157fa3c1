/* Preloaded, this makes regular files behave as those of the file system that FAULT names.
 *
 *   quota    Closing a file that was written reports EDQUOT, as NFS does.
 *   chmod    Permissions cannot be changed, as on FAT.
 *   folder   Syncing a folder fails.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int has_fault(const char *name, int descriptor, mode_t type) {
    struct stat status;
    return !strcmp(getenv("FAULT"), name) && !fstat(descriptor, &status) &&
           (status.st_mode & S_IFMT) == type;
}

static int failure(int number) {
    errno = number;
    return -1;
}

int close(int descriptor) {
    int fails = has_fault("quota", descriptor, S_IFREG) &&
                (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
    int status = (int)syscall(SYS_close, descriptor);
    return fails ? failure(EDQUOT) : status;
}

int fchmod(int descriptor, mode_t mode) {
    return has_fault("chmod", descriptor, S_IFREG) ? failure(EPERM)
                                                   : (int)syscall(SYS_fchmod, descriptor, mode);
}

int fsync(int descriptor) {
    return has_fault("folder", descriptor, S_IFDIR) ? failure(EIO)
                                                    : (int)syscall(SYS_fsync, descriptor);
}
