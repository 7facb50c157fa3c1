/* Checks for the C and C++ test programs. A failed one prints its place and exits with 1. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check_true(int holds, const char *file, int line, const char *text) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
        exit(1);
    }
}

/* A long double holds every 64-bit integer and every double, so signs and widths may differ. */
static inline void
check_equal(long double a, long double b, const char *file, int line, const char *text) {
    if (a != b) {
        fprintf(stderr, "%s:%d: failed: %s: %.21Lg is not %.21Lg\n", file, line, text, a, b);
        exit(1);
    }
}

static inline void
check_text(int holds, const char *a, const char *b, const char *file, int line, const char *text) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
        fprintf(stderr, "  left:  %s\n  right: %s\n", a ? a : "(NULL)", b ? b : "(NULL)");
        exit(1);
    }
}

static inline void
check_same_text(const char *a, const char *b, const char *file, int line, const char *text) {
    check_text(a && b && strcmp(a, b) == 0, a, b, file, line, text);
}

static inline void
check_has_text(const char *a, const char *b, const char *file, int line, const char *text) {
    check_text(a && b && strstr(a, b), a, b, file, line, text);
}

#define CHECK(...) check_true(!!(__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)
/* Numbers and enums. Valgrind keeps only 53 bits of each: use CHECK(a == b) for wider integers. */
#define CHECK_EQ(a, b) \
    check_equal((long double)(a), (long double)(b), __FILE__, __LINE__, #a " == " #b)
/* NULL equals nothing. */
#define CHECK_STR(a, b) check_same_text(a, b, __FILE__, __LINE__, #a " is " #b)
#define CHECK_HAS(text, part) check_has_text(text, part, __FILE__, __LINE__, #text " has " #part)

#endif
