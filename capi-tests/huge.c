/* Writes a block of over 4 GiB to a stream that skips its untouched zeros, and reads it back. */
#define _GNU_SOURCE
#include <sys/mman.h>

#include "arrays.h"

static const size_t SIZE = ((size_t)4 << 30) + (3 << 20);
static char *bytes;

/* Leaves a hole in the file for what comes straight from the middle of the block. */
static ssize_t write_sparsely(void *out, const char *data, size_t size) {
    bool is_from_block = (uintptr_t)data - (uintptr_t)bytes < SIZE;
    size_t hole = is_from_block ? size - 1 : 0;
    CHECK(fseeko(out, (off_t)hole, SEEK_CUR) == 0);
    return (ssize_t)(hole + fwrite(data + hole, 1, size - hole, out));
}

int main(void) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    bytes = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, flags, -1, 0);
    CHECK(bytes != MAP_FAILED);
    bytes[SIZE - 1] = 7;
    asdf_config_t config = {.emitter.flags = ASDF_EMITTER_OPT_NO_BLOCK_CHECKSUM};
    asdf_file_t *file = asdf_open_mem_ex(NULL, 0, &config);
    asdf_block_close(asdf_block_append(file, asdf_block_create(bytes, SIZE)));
    set_ramp(file, "after", 4, 1, "zlib");

    FILE *out = tmpfile();
    FILE *sparse = fopencookie(out, "w", (cookie_io_functions_t){.write = write_sparsely});
    CHECK(asdf_write_to_fp(file, sparse) == 0 && fclose(sparse) == 0);
    asdf_close(file);

    rewind(out);
    file = asdf_open_fp(out, NULL);
    asdf_block_t *block = asdf_block_open(file, 0);
    size_t size = 0;
    const char *read = asdf_block_data(block, &size);
    CHECK(size == SIZE && read[SIZE - 1] == 7 && has_ramp(file, "after", 4, 1));
    asdf_block_close(block);
    asdf_close(file);
    return fclose(out);
}
