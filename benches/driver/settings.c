#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver.h"

char **settings;

const char *setting(const char *name) {
    size_t length = strlen(name);
    for (char **pair = settings; *pair; pair++)
        if (!strncmp(*pair, name, length) && (*pair)[length] == '=')
            return *pair + length + 1;
    return "";
}

size_t setting_number(const char *name) { return strtoull(setting(name), NULL, 10); }

uint32_t setting_shape(uint64_t shape[MAX_AXES]) {
    uint32_t ndim = 0;
    for (char *rest = (char *)setting("shape"); *rest && ndim < MAX_AXES; rest += *rest == 'x')
        shape[ndim++] = strtoull(rest, &rest, 10);
    return ndim;
}

type_t setting_type(void) {
    static const struct {
        const char *name;
        type_t type;
    } types[] = {
        {"", {ASDF_DATATYPE_SOURCE, 0}},         {"int16", {ASDF_DATATYPE_INT16, 2}},
        {"uint16", {ASDF_DATATYPE_UINT16, 2}},   {"float32", {ASDF_DATATYPE_FLOAT32, 4}},
        {"float64", {ASDF_DATATYPE_FLOAT64, 8}},
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (!strcmp(types[i].name, setting("type")))
            return types[i].type;
    fail("no type is called %s", setting("type"));
}

bytes_t setting_bytes(const char *name) {
    int descriptor = open(setting(name), O_RDONLY);
    REQUIRE(descriptor >= 0);
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
    REQUIRE(data != MAP_FAILED);
    close(descriptor);
    return (bytes_t){data, size};
}

void bytes_release(bytes_t bytes) { munmap(bytes.data, bytes.size); }

lines_t setting_lines(const char *name) {
    bytes_t bytes = setting_bytes(name);
    char *text = strndup(bytes.data, bytes.size);
    lines_t lines = {malloc(bytes.size * sizeof(char *)), 0};
    REQUIRE(text && lines.line);
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
        lines.line[lines.count++] = line;
    bytes_release(bytes);
    return lines;
}

void lines_release(lines_t lines) {
    free(lines.line[0]);
    free(lines.line);
}
