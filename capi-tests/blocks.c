/* Raw blocks: making, appending, changing, reading and verifying them. */
#include "arrays.h"

/* The MD5 of "abc", from RFC 1321, and "abc" as a zlib stream. */
#define ABC_DIGEST "\x90\x01\x50\x98\x3c\xd2\x4f\xb0\xd6\x96\x3f\x7d\x28\xe1\x7f\x72"
static const char ABC_ZLIB[] = "\x78\x9c\x4b\x4c\x4a\x06\x00\x02\x4d\x01\x27";

static void append(asdf_file_t *file, asdf_block_t *block) {
    CHECK(block && asdf_block_append(file, block) == block);
    CHECK(!asdf_block_append(file, block));
    asdf_block_close(block);
}

static bool holds(asdf_file_t *file, size_t index, const char *text, const char *compression) {
    asdf_block_t *block = asdf_block_open(file, index);
    size_t size = 99;
    const void *data = asdf_block_data(block, &size);
    bool is_right = block && size == strlen(text) && asdf_block_data_size(block) == size &&
                    (size ? memcmp(data, text, size) == 0 : !data) &&
                    strcmp(asdf_block_compression(block), compression) == 0 &&
                    asdf_block_checksum_verify(block, NULL);
    asdf_block_close(block);
    return is_right;
}

static asdf_file_t *file_with_each_kind_of_block(void) {
    asdf_file_t *file = new_file();
    append(file, asdf_block_create("abc", 3));

    asdf_block_t *block = asdf_block_create(NULL, 4);
    char *own = (char *)asdf_block_data_alloc(block, 4);
    CHECK(own && !own[0] && !own[3] && asdf_block_data(block, NULL) == own);
    CHECK_EQ(asdf_block_compression_set(block, "lz4"), 0);
    append(file, block);
    memcpy(own, "late", 4);

    block = asdf_block_create(NULL, 0);
    CHECK_EQ(asdf_block_data_set_compressed(block, ABC_ZLIB, sizeof ABC_ZLIB - 1, 3, "zlib"), 0);
    append(file, block);

    block = asdf_block_create(NULL, 0);
    CHECK_EQ(asdf_block_data_set(block, "padded", 6), 0);
    CHECK_EQ(asdf_block_allocated_size_set(block, 5000), 0);
    append(file, block);
    append(file, asdf_block_create(NULL, 0));
    CHECK_EQ(asdf_block_count(file), 5);
    return reopened(file);
}

static void blocks_read_back(asdf_file_t *file) {
    CHECK(asdf_block_count(file) == 5 && !asdf_block_open(file, 5));
    CHECK(holds(file, 0, "abc", "") && holds(file, 1, "late", "lz4"));
    CHECK(holds(file, 2, "abc", "zlib") && holds(file, 3, "padded", "") && holds(file, 4, "", ""));

    asdf_block_t *plain = asdf_block_open(file, 0), *packed = asdf_block_open(file, 2);
    uint8_t digest[ASDF_BLOCK_CHECKSUM_DIGEST_SIZE];
    CHECK(asdf_block_checksum_verify(plain, digest) && !memcmp(digest, ABC_DIGEST, 16));
    CHECK(!memcmp(asdf_block_checksum(plain), ABC_DIGEST, 16));
    CHECK(memcmp(asdf_block_checksum(packed), ABC_DIGEST, 16) != 0);
    size_t size = 0;
    const void *stored = asdf_block_data_raw(packed, &size);
    CHECK(size == sizeof ABC_ZLIB - 1 && !memcmp(stored, ABC_ZLIB, size));
    asdf_block_close(plain);
    asdf_block_destroy(packed);

    void *bytes = NULL;
    CHECK(asdf_write_to_mem(file, &bytes, &size) == 0 && size > 5000);
    free(bytes);
}

static asdf_file_t *views_change_the_file(asdf_file_t *file) {
    asdf_block_t *plain = asdf_block_open(file, 0), *packed = asdf_block_open(file, 1);
    asdf_block_t *unpacked = asdf_block_open(file, 2);
    CHECK_EQ(asdf_block_compression_set(plain, "bzp2"), 0);
    CHECK_EQ(asdf_block_compression_set(plain, "z"), -1);
    CHECK_EQ(asdf_error_code(file), ASDF_ERR_UNKNOWN_COMPRESSION);
    memcpy(asdf_block_data_alloc(packed, 5), "other", 5);
    CHECK_EQ(asdf_block_compression_set(unpacked, ""), 0);
    asdf_block_close(plain);
    asdf_block_close(packed);
    asdf_block_close(unpacked);
    file = reopened(file);
    CHECK(holds(file, 0, "abc", "bzp2") && holds(file, 1, "other", "lz4"));
    CHECK(holds(file, 2, "abc", ""));
    return file;
}

static void a_short_name_is_not_over_read(void) {
    asdf_block_t *block = asdf_block_create("abc", 3);
    char *name = (char *)memcpy(malloc(2), "l", 2);
    CHECK_EQ(asdf_block_compression_set(block, name), -1);
    CHECK_EQ(asdf_block_data_set_compressed(block, "abc", 3, 3, name), 0);
    CHECK_STR(asdf_block_compression(block), "l");
    CHECK(!asdf_block_data(block, NULL));
    CHECK_EQ(asdf_block_data_set_compressed(block, "abc", 3, 3, "too long"), -1);
    free(name);
    asdf_block_close(block);
}

static void every_checksum_convention_is_accepted(void) {
    asdf_file_t *file = open_path("checksum_conventions.asdf", "r");
    CHECK_EQ(asdf_block_count(file), 3);
    for (size_t index = 0; index < 3; index++) {
        asdf_block_t *block = asdf_block_open(file, index);
        CHECK(asdf_block_checksum_verify(block, NULL));
        CHECK_EQ(asdf_block_data_set(block, "abc", 3), -1);
        asdf_block_close(block);
    }
    asdf_block_t *block = asdf_block_create("abc", 3);
    CHECK(!asdf_block_append(file, block) && asdf_error_code(file) == ASDF_ERR_STREAM_READ_ONLY);
    asdf_block_destroy(block);
    asdf_close(file);
}

static void null_blocks_are_refused(void) {
    size_t size = 1;
    CHECK(!asdf_block_count(NULL) && !asdf_block_open(NULL, 0) && !asdf_block_append(NULL, NULL));
    CHECK(!asdf_block_data(NULL, &size) && size == 0 && !asdf_block_data_raw(NULL, NULL));
    CHECK(!asdf_block_data_alloc(NULL, 1) && !asdf_block_data_size(NULL));
    CHECK(!asdf_block_checksum(NULL) && !asdf_block_checksum_verify(NULL, NULL));
    CHECK(asdf_block_data_set(NULL, "", 0) && asdf_block_allocated_size_set(NULL, 1));
    CHECK(asdf_block_compression_set(NULL, "") && !asdf_block_create(NULL, SIZE_MAX));
    asdf_block_close(NULL);
}

int main(void) {
    asdf_file_t *file = file_with_each_kind_of_block();
    blocks_read_back(file);
    asdf_close(views_change_the_file(file));
    a_short_name_is_not_over_read();
    every_checksum_convention_is_accepted();
    null_blocks_are_refused();
    return 0;
}
