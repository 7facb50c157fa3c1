/* replaced ROUNDS: sets an array of 4 MB at one key again and again. Prints the peak of memory in MB. */
#include "arrays.h"

int main(int count, char **arguments) {
    CHECK_EQ(count, 2);
    const uint64_t size = 1000000;
    const int rounds = atoi(arguments[1]);
    asdf_file_t *file = new_file();
    asdf_mapping_t *root;
    CHECK_EQ(asdf_get_mapping(file, "", &root), ASDF_VALUE_OK);

    asdf_ndarray_t first = described(ASDF_DATATYPE_INT32, 1, &size);
    int32_t *kept = asdf_ndarray_data_alloc(&first);
    ramp(kept, size, 7);
    CHECK_EQ(asdf_set_ndarray(file, "frame", &first), ASDF_VALUE_OK);
    for (int round = 0; round < rounds; round++) {
        asdf_ndarray_t next = described(ASDF_DATATYPE_INT32, 1, &size);
        memset(asdf_ndarray_data_alloc(&next), round, size * sizeof *kept);
        CHECK_EQ(round % 2 ? asdf_set_ndarray(file, "frame", &next)
                           : asdf_mapping_set(root, "frame", asdf_value_of_ndarray(file, &next)),
                 ASDF_VALUE_OK);
    }

    /* The first array's pointer and struct still work. */
    CHECK(kept[0] == 7 && kept[size / 2] == 7 + (int32_t)size / 2);
    ramp(kept, size, 9);
    CHECK_EQ(asdf_set_ndarray(file, "again", &first), ASDF_VALUE_OK);
    CHECK_EQ(asdf_write_to_file(file, "out.asdf"), 0);
    asdf_mapping_destroy(root);
    asdf_close(file);

    char line[100];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, "VmHWM:", 6))
            printf("%d", atoi(line + 6) / 1000);
    return fclose(status);
}
