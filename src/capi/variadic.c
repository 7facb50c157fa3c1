// The C half of the variadic exports: only C can take an argument list apart. See variadic.rs.
#define _GNU_SOURCE
#include <stdarg.h>
#include <stdio.h>

// Hidden here means hidden in the linked library, for the functions that Rust defines too.
#pragma GCC visibility push(hidden)

void asdf_shim_on_log(const void *file, int level, const char *src_file, int lineno,
                      const char *format, va_list *rest);
void asdf_shim_on_file_error(void *file, int code, const char *src_file, int lineno, va_list *rest);
void asdf_shim_on_value_error(void *value, int code, const char *src_file, int lineno,
                              va_list *rest);

#define WITH_REST(last, call) \
    va_list rest;             \
    va_start(rest, last);     \
    call;                     \
    va_end(rest)

void asdf_shim_log(const void *file, int level, const char *src_file, int lineno,
                   const char *format, ...) {
    WITH_REST(format, asdf_shim_on_log(file, level, src_file, lineno, format, &rest));
}

void asdf_shim_file_error(void *file, int code, const char *src_file, int lineno, ...) {
    WITH_REST(lineno, asdf_shim_on_file_error(file, code, src_file, lineno, &rest));
}

void asdf_shim_value_error(void *value, int code, const char *src_file, int lineno, ...) {
    WITH_REST(lineno, asdf_shim_on_value_error(value, code, src_file, lineno, &rest));
}

const char *asdf_shim_next_string(va_list *rest) {
    return va_arg(*rest, const char *);
}

// Returns memory from malloc, or NULL.
char *asdf_shim_format(const char *format, va_list *rest) {
    char *text;
    return vasprintf(&text, format, *rest) < 0 ? NULL : text;
}

#pragma GCC visibility pop
