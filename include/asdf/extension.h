// Extensions, which map tagged nodes of a tree to C types of your own.
#ifndef ASDF_EXTENSION_H
#define ASDF_EXTENSION_H

#include <assert.h>

#include <asdf/error.h>
#include <asdf/file.h>
#include <asdf/util.h>
#include <asdf/value.h>
#include <asdf/version.h>

ASDF_BEGIN_DECLS

/// The number of slots in `asdf_extension_vtab_t`, and how many of them are in use.
#define ASDF_EXTENSION_VTAB_MAX_METHODS 8
#define ASDF_EXTENSION_VTAB_METHODS 4

// BEGIN GENERATED: `make headers` rewrites this part from the Rust source.

/// A program or library, as a file names it.
typedef struct {
    /// Its name.
    const char *name;
    /// Its version.
    const asdf_version_t *version;
    /// Who wrote it, or NULL.
    const char *author;
    /// Its web address, or NULL.
    const char *homepage;
} asdf_software_t;

/// Builds a new value of `file` from `obj`, which the library then owns. Returns NULL on failure.
typedef asdf_value_t *(*asdf_extension_serialize_t)(asdf_file_t *file,
                                                    const void *obj,
                                                    const void *userdata);

/// Builds an object from the borrowed `value`, in memory from `malloc`, and stores it in `*out`.
typedef asdf_value_err_t (*asdf_extension_deserialize_t)(asdf_value_t *value,
                                                         const void *userdata,
                                                         void **out);

/// Fills the zeroed `dst` with a deep copy of `src`. Returns false on failure.
typedef bool (*asdf_extension_copy_t)(asdf_file_t *file, const void *src, void *dst);

/// Frees what `obj` owns, but not `obj` itself, which may be only partly filled.
typedef void (*asdf_extension_deinit_t)(void *obj);

/// The type of an unused slot of `asdf_extension_vtab_t`.
typedef void (*asdf_extension_method_t)(void);

/// The functions of an extension type. Any may be NULL.
typedef struct {
    /// Object to value. Without it the type cannot be written.
    asdf_extension_serialize_t serialize;
    /// Value to object. Without it the type cannot be read.
    asdf_extension_deserialize_t deserialize;
    /// Without it, objects are copied byte for byte.
    asdf_extension_copy_t copy;
    /// Without it, objects are taken to own nothing.
    asdf_extension_deinit_t deinit;
    /// Room for later versions; leave it zero.
    asdf_extension_method_t _reserved[4];
} asdf_extension_vtab_t;

/// Ties tags to a C type. Once registered, it must last as long as the process.
struct asdf_extension {
    /// The tags that it reads, ended by NULL. New values get the first.
    const char *const *tags;
    /// The software that defines it.
    asdf_software_t *software;
    /// Its functions.
    const asdf_extension_vtab_t *vtab;
    /// The size of the C type in bytes.
    size_t size;
    /// Passed to `serialize` and `deserialize`.
    void *userdata;
};

/// A tag, split at its first `-`.
typedef struct {
    /// The text before the `-`.
    const char *name;
    /// The version after it, or NULL.
    const asdf_version_t *version;
} asdf_tag_t;

/// Registers an extension for all its tags; `ASDF_REGISTER_EXTENSION` calls this at load time.
///
/// The descriptor is borrowed for the rest of the process. A tag that is taken keeps its first
/// extension, with a warning.
ASDF_EXPORT void asdf_extension_register(asdf_extension_t *ext);

/// The extension registered for `tag`, or NULL. It is not the caller's to free. `file` is unused.
ASDF_EXPORT const asdf_extension_t *asdf_extension_get(asdf_file_t *file, const char *tag);

/// Splits a tag at its first `-` into a name and a version. Gives NULL for NULL. The caller
/// releases the result with `asdf_tag_destroy`.
ASDF_EXPORT asdf_tag_t *asdf_tag_parse(const char *tag);

/// Frees a tag and its parts. NULL is ignored.
ASDF_EXPORT void asdf_tag_destroy(asdf_tag_t *tag);

// END GENERATED

/// Defines and registers the extension `name` for the C type `type`. Use it once, at file scope;
/// it needs no semicolon.
///
/// `software`, `vtab` and `userdata` fill the fields of `asdf_extension_t`, and one or more tags
/// follow. Registration happens when the program or shared object is loaded. You get the functions
/// that `ASDF_DECLARE_EXTENSION` lists.
#define ASDF_REGISTER_EXTENSION(name, type, software, vtab, userdata, ...) \
    ASDF_EXT_DEFINE(name, type, software, vtab, userdata, __VA_ARGS__);    \
    ASDF_CONSTRUCTOR static void asdf_detail_register_##name(void) {       \
        asdf_extension_register(&ASDF_EXT_STATIC_NAME(name));              \
    }                                                                      \
    ASDF_EXT_DEFINE_IS_TYPE(name, type)                                    \
    ASDF_EXT_DEFINE_GET(name, type)                                        \
    ASDF_EXT_DEFINE_SET(name, type)                                        \
    ASDF_EXT_DEFINE_VALUE_IS_TYPE(name)                                    \
    ASDF_EXT_DEFINE_VALUE_AS_TYPE(name, type)                              \
    ASDF_EXT_DEFINE_VALUE_OF_TYPE(name, type)                              \
    ASDF_EXT_DEFINE_DEINIT(name, type)                                     \
    ASDF_EXT_DEFINE_DESTROY(name, type)                                    \
    ASDF_EXT_DEFINE_COPY_INTO(name, type)                                  \
    ASDF_EXT_DEFINE_COPY(name, type)                                       \
    ASDF_EXT_DEFINE_ARRAY_COPY(name, type)

/// Declares the functions of an extension, for its header. Follow it with a semicolon.
///
///     asdf_is_NAME, asdf_value_is_NAME    whether a path or a value has one of its tags
///     asdf_get_NAME, asdf_value_as_NAME   read a new object, which you destroy
///     asdf_set_NAME                       write an object, which stays yours, at a path
///     asdf_value_of_NAME                  make a new value of it, which you insert or destroy
///     asdf_NAME_deinit                    free what an object owns
///     asdf_NAME_destroy                   free that and the object; both accept NULL
///     asdf_NAME_copy_into                 copy an object into memory of yours
///     asdf_NAME_copy                      copy it into a new object, which you destroy
///     asdf_NAME_array_copy                copy a list ended by NULL; destroy each, free the list
#define ASDF_DECLARE_EXTENSION(name, type)                                                   \
    ASDF_EXPORT bool asdf_is_##name(asdf_file_t *, const char *);                            \
    ASDF_EXPORT asdf_value_err_t asdf_get_##name(asdf_file_t *, const char *, type **);      \
    ASDF_EXPORT asdf_value_err_t asdf_set_##name(asdf_file_t *, const char *, const type *); \
    ASDF_EXPORT bool asdf_value_is_##name(asdf_value_t *);                                   \
    ASDF_EXPORT asdf_value_err_t asdf_value_as_##name(asdf_value_t *, type **);              \
    ASDF_EXPORT asdf_value_t *asdf_value_of_##name(asdf_file_t *, const type *);             \
    ASDF_EXPORT void asdf_##name##_deinit(type *);                                           \
    ASDF_EXPORT void asdf_##name##_destroy(type *);                                          \
    ASDF_EXPORT bool asdf_##name##_copy_into(asdf_file_t *, const type *, type *);           \
    ASDF_EXPORT type *asdf_##name##_copy(asdf_file_t *, const type *);                       \
    ASDF_EXPORT type **asdf_##name##_array_copy(asdf_file_t *, const type **)

// The pieces of `ASDF_REGISTER_EXTENSION`, for an extension that writes some functions itself.

/// Joins two tokens: as they are written, or after expanding them.
#define ASDF_PASTE(left, right) left##right
#define ASDF_EXPAND(left, right) ASDF_PASTE(left, right)

/// The identifiers of an extension's descriptor and of its list of tags, and how both start.
#define ASDF_EXT_STATIC_NAME(name) ASDF_EXPAND(ASDF_EXT_PREFIX, _##name##_extension)
#define ASDF_EXT_TAGS_NAME(name) ASDF_EXPAND(ASDF_EXT_STATIC_NAME(name), _tags)
#define ASDF_EXT_PREFIX asdf

/// Defines that list and that descriptor. Follow it with a semicolon.
#define ASDF_EXT_DEFINE(name, type, software, vtab, userdata, ...)             \
    static const char *const ASDF_EXT_TAGS_NAME(name)[] = {__VA_ARGS__, NULL}; \
    static asdf_extension_t ASDF_EXT_STATIC_NAME(name) = {                     \
        ASDF_EXT_TAGS_NAME(name), software, vtab, sizeof(type), userdata}

#define ASDF_EXT_DEFINE_IS_TYPE(name, type)                                 \
    ASDF_EXPORT bool asdf_is_##name(asdf_file_t *in, const char *at) {      \
        return asdf_is_extension_type(in, at, &ASDF_EXT_STATIC_NAME(name)); \
    }

#define ASDF_EXT_DEFINE_GET(name, type)                                                         \
    ASDF_EXPORT asdf_value_err_t asdf_get_##name(asdf_file_t *in, const char *at, type **got) { \
        return asdf_get_extension_type(in, at, &ASDF_EXT_STATIC_NAME(name), (void **)got);      \
    }

#define ASDF_EXT_DEFINE_SET(name, type)                                           \
    ASDF_EXPORT asdf_value_err_t asdf_set_##name(asdf_file_t *in, const char *at, \
                                                 const type *it) {                \
        return asdf_set_extension_type(in, at, it, &ASDF_EXT_STATIC_NAME(name));  \
    }

#define ASDF_EXT_DEFINE_VALUE_IS_TYPE(name)                                     \
    ASDF_EXPORT bool asdf_value_is_##name(asdf_value_t *node) {                 \
        return asdf_value_is_extension_type(node, &ASDF_EXT_STATIC_NAME(name)); \
    }

#define ASDF_EXT_DEFINE_VALUE_AS_TYPE(name, type)                                             \
    ASDF_EXPORT asdf_value_err_t asdf_value_as_##name(asdf_value_t *node, type **got) {       \
        return asdf_value_as_extension_type(node, &ASDF_EXT_STATIC_NAME(name), (void **)got); \
    }

#define ASDF_EXT_DEFINE_VALUE_OF_TYPE(name, type)                                     \
    ASDF_EXPORT asdf_value_t *asdf_value_of_##name(asdf_file_t *in, const type *it) { \
        return asdf_value_of_extension_type(in, it, &ASDF_EXT_STATIC_NAME(name));     \
    }

#define ASDF_EXT_DEFINE_DEINIT(name, type)                   \
    ASDF_EXPORT void asdf_##name##_deinit(type *it) {        \
        asdf_detail_deinit(&ASDF_EXT_STATIC_NAME(name), it); \
    }

#define ASDF_EXT_DEFINE_DESTROY(name, type)            \
    ASDF_EXPORT void asdf_##name##_destroy(type *it) { \
        if (it)                                        \
            asdf_##name##_deinit(it);                  \
        free(it);                                      \
    }

#define ASDF_EXT_DEFINE_COPY_INTO(name, type)                                               \
    ASDF_EXPORT bool asdf_##name##_copy_into(asdf_file_t *in, const type *from, type *to) { \
        return asdf_detail_copy_into(&ASDF_EXT_STATIC_NAME(name), in, from, to);            \
    }

#define ASDF_EXT_DEFINE_COPY(name, type)                                      \
    ASDF_EXPORT type *asdf_##name##_copy(asdf_file_t *in, const type *from) { \
        type *to = from ? (type *)calloc(1, sizeof *to) : NULL;               \
        if (to && asdf_##name##_copy_into(in, from, to))                      \
            return to;                                                        \
        free(to);                                                             \
        return NULL;                                                          \
    }

#define ASDF_EXT_DEFINE_ARRAY_COPY(name, type)                                        \
    ASDF_EXPORT type **asdf_##name##_array_copy(asdf_file_t *in, const type **from) { \
        size_t count = 0, done = 0;                                                   \
        while (from && from[count])                                                   \
            count++;                                                                  \
        type **to = from ? (type **)calloc(count + 1, sizeof *to) : NULL;             \
        while (to && done < count && (to[done] = asdf_##name##_copy(in, from[done]))) \
            done++;                                                                   \
        if (done == count)                                                            \
            return to;                                                                \
        while (done)                                                                  \
            asdf_##name##_destroy(to[--done]);                                        \
        free(to);                                                                     \
        return NULL;                                                                  \
    }

static inline void asdf_detail_deinit(const asdf_extension_t *extension, void *object) {
    if (object && extension->vtab && extension->vtab->deinit)
        extension->vtab->deinit(object);
}

static inline bool asdf_detail_copy_into(const asdf_extension_t *extension, asdf_file_t *file,
                                         const void *from, void *to) {
    asdf_extension_copy_t deep_copy = extension->vtab ? extension->vtab->copy : NULL;
    if (!from || !to)
        return false;
    if (!deep_copy) {
        memmove(to, from, extension->size);
        return true;
    }
    if (deep_copy(file, from, memset(to, 0, extension->size)))
        return true;
    asdf_detail_deinit(extension, to);
    ASDF_ERROR_OOM(file);
    return false;
}

ASDF_END_DECLS

#endif
