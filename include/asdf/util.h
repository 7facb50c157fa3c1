// What every other header needs: compiler marks, the handle types and `asdf_free`.
#ifndef ASDF_UTIL_H
#define ASDF_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include <asdf/config.h>

/// Makes a symbol visible outside its shared object.
#define ASDF_EXPORT __attribute__((visibility("default")))

/// Keeps a symbol inside its shared object.
#define ASDF_LOCAL __attribute__((visibility("hidden")))

/// Runs a function when its program or shared object is loaded.
#define ASDF_CONSTRUCTOR __attribute__((constructor))

/// Runs a function when its program or shared object is unloaded.
#define ASDF_DESTRUCTOR __attribute__((destructor))

/// C linkage for the declarations between the first two, and a compile-time check, in C and C++.
#ifdef __cplusplus
#define ASDF_BEGIN_DECLS extern "C" {
#define ASDF_END_DECLS }
#define ASDF_STATIC_ASSERT(condition, message) static_assert(condition, message)
#else
#define ASDF_BEGIN_DECLS
#define ASDF_END_DECLS
#define ASDF_STATIC_ASSERT(condition, message) _Static_assert(condition, message)
#endif

ASDF_BEGIN_DECLS

/// An open file. Release it with `asdf_close`.
typedef struct asdf_file asdf_file_t;

/// A handle on a node of a file's tree. Release it with `asdf_value_destroy`.
typedef struct asdf_value asdf_value_t;

/// A value that is a mapping. The pointer may be cast to `asdf_value_t *`.
typedef struct asdf_mapping asdf_mapping_t;

/// A value that is a sequence. The pointer may be cast to `asdf_value_t *`.
typedef struct asdf_sequence asdf_sequence_t;

/// A handle on a binary block. Release it with `asdf_block_close`.
typedef struct asdf_block asdf_block_t;

/// A reader that reports a file as a series of events. Release it with `asdf_parser_destroy`.
typedef struct asdf_parser asdf_parser_t;

/// One report of a parser.
typedef struct asdf_event asdf_event_t;

/// The details of a block event, which `asdf_event_print` shows.
typedef struct asdf_block_info asdf_block_info_t;

/// The details of a tree event, which `asdf_event_print` shows.
typedef struct asdf_tree_info asdf_tree_info_t;

/// Ties tags to a C type; <asdf/extension.h> has its fields.
typedef struct asdf_extension asdf_extension_t;

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// Frees a buffer that the library allocated for the caller. It is the same as `free`.
ASDF_EXPORT void asdf_free(void *buffer);

// END GENERATED

ASDF_END_DECLS

// Picks one of two functions by whether `owner` is a file or a value, without evaluating it.
#ifdef __cplusplus
extern "C++" {
template <class F, class V> constexpr F asdf_detail_by_owner(asdf_file_t *, F for_file, V) {
    return for_file;
}
template <class F, class V> constexpr V asdf_detail_by_owner(asdf_value_t *, F, V for_value) {
    return for_value;
}
}
#define ASDF_DETAIL_BY_OWNER(owner, for_file, for_value) \
    asdf_detail_by_owner(static_cast<decltype(+(owner))>(nullptr), for_file, for_value)
#else
#define ASDF_DETAIL_BY_OWNER(owner, for_file, for_value) \
    _Generic((owner), asdf_file_t *: for_file, asdf_value_t *: for_value)
#endif

#endif
