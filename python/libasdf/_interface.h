struct timespec { long tv_sec; long tv_nsec; };
struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};
typedef struct asdf_file asdf_file_t;
typedef struct asdf_value asdf_value_t;
typedef struct asdf_mapping asdf_mapping_t;
typedef struct asdf_sequence asdf_sequence_t;
typedef struct asdf_block asdf_block_t;
typedef struct asdf_parser asdf_parser_t;
typedef struct asdf_event asdf_event_t;
typedef struct asdf_block_info asdf_block_info_t;
typedef struct asdf_tree_info asdf_tree_info_t;
typedef struct asdf_extension asdf_extension_t;
void asdf_free(void *buffer);
typedef struct {
    const char *version;
    unsigned int major;
    unsigned int minor;
    unsigned int patch;
    const char *extra;
} asdf_version_t;
asdf_version_t *asdf_version_parse(const char *version);
asdf_version_t *asdf_version_copy(const asdf_version_t *version);
void asdf_version_destroy(asdf_version_t *version);
typedef enum {
    ASDF_ERR_NONE = 0,
    ASDF_ERR_UNKNOWN_STATE = 1,
    ASDF_ERR_STREAM_INIT_FAILED = 2,
    ASDF_ERR_STREAM_READ_ONLY = 3,
    ASDF_ERR_INVALID_ASDF_HEADER = 4,
    ASDF_ERR_UNEXPECTED_EOF = 5,
    ASDF_ERR_INVALID_BLOCK_HEADER = 6,
    ASDF_ERR_BLOCK_MAGIC_MISMATCH = 7,
    ASDF_ERR_YAML_PARSER_INIT_FAILED = 8,
    ASDF_ERR_YAML_PARSE_FAILED = 9,
    ASDF_ERR_OUT_OF_MEMORY = 10,
    ASDF_ERR_SYSTEM = 11,
    ASDF_ERR_INVALID_ARGUMENT = 12,
    ASDF_ERR_UNKNOWN_COMPRESSION = 13,
    ASDF_ERR_COMPRESSION_FAILED = 14,
    ASDF_ERR_EXTENSION_NOT_FOUND = 15,
    ASDF_ERR_OVER_LIMIT = 16,
} asdf_error_code_t;
void asdf_file_error_oom(asdf_file_t *file, const char *src_file, int lineno);
void asdf_value_error_oom(asdf_value_t *value, const char *src_file, int lineno);
void asdf_file_error_system(asdf_file_t *file,
                            int errnum,
                            const char *src_file,
                            int lineno);
void asdf_value_error_system(asdf_value_t *value,
                             int errnum,
                             const char *src_file,
                             int lineno);
void asdf_file_error_common(asdf_file_t *file, asdf_error_code_t code,
                                        const char *src_file, int lineno, ...);
void asdf_value_error_common(asdf_value_t *value, asdf_error_code_t code,
                                         const char *src_file, int lineno, ...);
typedef enum {
    ASDF_LOG_DEFAULT = 0,
    ASDF_LOG_TRACE = 1,
    ASDF_LOG_DEBUG = 2,
    ASDF_LOG_INFO = 3,
    ASDF_LOG_WARN = 4,
    ASDF_LOG_ERROR = 5,
    ASDF_LOG_FATAL = 6,
    ASDF_LOG_NONE = 7,
} asdf_log_level_t;
typedef enum {
    ASDF_LOG_FIELD_LEVEL = 1,
    ASDF_LOG_FIELD_PACKAGE = 2,
    ASDF_LOG_FIELD_FILE = 4,
    ASDF_LOG_FIELD_LINE = 8,
    ASDF_LOG_FIELD_MSG = 16,
} asdf_log_field_t;
typedef struct {
    asdf_log_level_t level;
    const char *package;
    const char *file;
    int lineno;
    const char *msg;
} asdf_log_rec_t;
typedef uint64_t asdf_log_fields_t;
typedef void (*asdf_log_handler_t)(const asdf_log_rec_t *rec, void *userdata);
typedef struct {
    FILE *stream;
    asdf_log_level_t level;
    asdf_log_fields_t fields;
    bool no_color;
    asdf_log_handler_t handler;
    void *handler_userdata;
    void *_reserved[4];
} asdf_log_cfg_t;
void asdf_log_default_handler(const asdf_log_rec_t *rec, void *userdata);
#define ASDF_LOG_FIELD_ALL 31
void asdf_file_log(const asdf_file_t *file, asdf_log_level_t level,
                               const char *src_file, int lineno, const char *format, ...);
typedef enum {
    ASDF_NONE_EVENT = 0,
    ASDF_BEGIN_EVENT = 1,
    ASDF_ASDF_VERSION_EVENT = 2,
    ASDF_STANDARD_VERSION_EVENT = 3,
    ASDF_COMMENT_EVENT = 4,
    ASDF_TREE_START_EVENT = 5,
    ASDF_YAML_EVENT = 6,
    ASDF_TREE_END_EVENT = 7,
    ASDF_BLOCK_EVENT = 8,
    ASDF_PADDING_EVENT = 9,
    ASDF_BLOCK_INDEX_EVENT = 10,
    ASDF_END_EVENT = 11,
    ASDF_EVENT_TYPE_COUNT = 12,
} asdf_event_type_t;
asdf_event_t *asdf_event_iterate(asdf_parser_t *parser);
void asdf_event_free(asdf_parser_t *parser, asdf_event_t *event);
asdf_event_type_t asdf_event_type(asdf_event_t *event);
const char *asdf_event_type_name(asdf_event_type_t event_type);
const char *asdf_event_comment(const asdf_event_t *event);
const asdf_tree_info_t *asdf_event_tree_info(const asdf_event_t *event);
const asdf_block_info_t *asdf_event_block_info(const asdf_event_t *event);
void asdf_event_print(const asdf_event_t *event, FILE *file, bool verbose);
typedef enum {
    ASDF_YAML_NONE_EVENT = 0,
    ASDF_YAML_STREAM_START_EVENT = 1,
    ASDF_YAML_STREAM_END_EVENT = 2,
    ASDF_YAML_DOCUMENT_START_EVENT = 3,
    ASDF_YAML_DOCUMENT_END_EVENT = 4,
    ASDF_YAML_MAPPING_START_EVENT = 5,
    ASDF_YAML_MAPPING_END_EVENT = 6,
    ASDF_YAML_SEQUENCE_START_EVENT = 7,
    ASDF_YAML_SEQUENCE_END_EVENT = 8,
    ASDF_YAML_SCALAR_EVENT = 9,
    ASDF_YAML_ALIAS_EVENT = 10,
} asdf_yaml_event_type_t;
typedef enum {
    ASDF_YAML_NODE_STYLE_AUTO = 0,
    ASDF_YAML_NODE_STYLE_FLOW = 1,
    ASDF_YAML_NODE_STYLE_BLOCK = 2,
} asdf_yaml_node_style_t;
typedef struct {
    const char *handle;
    const char *prefix;
} asdf_yaml_tag_handle_t;
asdf_yaml_event_type_t asdf_yaml_event_type(const asdf_event_t *event);
const char *asdf_yaml_event_type_text(const asdf_event_t *event);
const char *asdf_yaml_event_scalar_value(const asdf_event_t *event, size_t *lenp);
const char *asdf_yaml_event_tag(const asdf_event_t *event, size_t *lenp);
typedef enum {
    ASDF_EMITTER_OPT_DEFAULT = 1,
    ASDF_EMITTER_OPT_EMIT_EMPTY = 2,
    ASDF_EMITTER_OPT_NO_BLOCK_CHECKSUM = 4,
    ASDF_EMITTER_OPT_NO_BLOCK_INDEX = 8,
    ASDF_EMITTER_OPT_EMIT_EMPTY_TREE = 16,
    ASDF_EMITTER_OPT_NO_EMIT_EMPTY_TREE = 32,
    ASDF_EMITTER_OPT_NO_EMIT_ASDF_LIBRARY = 64,
    ASDF_EMITTER_OPT_LAST = 4611686018427387904,
} asdf_emitter_opt_t;
typedef enum {
    ASDF_ARRAY_STORAGE_DEFAULT = 0,
    ASDF_ARRAY_STORAGE_INLINE = 1,
    ASDF_ARRAY_STORAGE_INTERNAL = 2,
    ASDF_ARRAY_STORAGE_EXTERNAL = 3,
} asdf_array_storage_t;
typedef uint64_t asdf_emitter_optflags_t;
typedef struct asdf_emitter_cfg {
    asdf_emitter_optflags_t flags;
    asdf_yaml_tag_handle_t *tag_handles;
    size_t inline_ndarray_warning_thresh;
    asdf_array_storage_t array_storage;
    void *_reserved[4];
} asdf_emitter_cfg_t;
typedef enum {
    ASDF_PARSER_OPT_EMIT_YAML_EVENTS = 1,
    ASDF_PARSER_OPT_BUFFER_TREE = 2,
} asdf_parser_opt_t;
typedef uint64_t asdf_parser_optflags_t;
typedef struct asdf_parser_cfg {
    asdf_parser_optflags_t flags;
    asdf_log_cfg_t *log;
    void *_reserved[4];
} asdf_parser_cfg_t;
asdf_parser_t *asdf_parser_create(const asdf_parser_cfg_t *config);
void asdf_parser_destroy(asdf_parser_t *parser);
int asdf_parser_set_input_file(asdf_parser_t *parser, const char *filename);
int asdf_parser_set_input_fp(asdf_parser_t *parser, FILE *fp, const char *filename);
int asdf_parser_set_input_mem(asdf_parser_t *parser, const void *buf, size_t size);
asdf_event_t *asdf_parser_parse(asdf_parser_t *parser);
bool asdf_parser_has_error(const asdf_parser_t *parser);
const char *asdf_parser_get_error(const asdf_parser_t *parser);
asdf_error_code_t asdf_parser_error_code(const asdf_parser_t *parser);
int asdf_parser_error_errno(const asdf_parser_t *parser);
typedef enum {
    ASDF_VALUE_ERR_UNKNOWN = -2,
    ASDF_VALUE_ERR_NOT_FOUND = -1,
    ASDF_VALUE_OK = 0,
    ASDF_VALUE_ERR_TYPE_MISMATCH = 1,
    ASDF_VALUE_ERR_PARSE_FAILURE = 2,
    ASDF_VALUE_ERR_EMIT_FAILURE = 3,
    ASDF_VALUE_ERR_OVERFLOW = 4,
    ASDF_VALUE_ERR_OOM = 5,
    ASDF_VALUE_ERR_READ_ONLY = 6,
} asdf_value_err_t;
typedef enum {
    ASDF_VALUE_UNKNOWN = 0,
    ASDF_VALUE_SEQUENCE = 1,
    ASDF_VALUE_MAPPING = 2,
    ASDF_VALUE_SCALAR = 3,
    ASDF_VALUE_STRING = 4,
    ASDF_VALUE_BOOL = 5,
    ASDF_VALUE_NULL = 6,
    ASDF_VALUE_INT8 = 7,
    ASDF_VALUE_INT16 = 8,
    ASDF_VALUE_INT32 = 9,
    ASDF_VALUE_INT64 = 10,
    ASDF_VALUE_UINT8 = 11,
    ASDF_VALUE_UINT16 = 12,
    ASDF_VALUE_UINT32 = 13,
    ASDF_VALUE_UINT64 = 14,
    ASDF_VALUE_FLOAT = 15,
    ASDF_VALUE_DOUBLE = 16,
    ASDF_VALUE_EXTENSION = 17,
} asdf_value_type_t;
typedef bool (*asdf_value_pred_t)(asdf_value_t *value);
typedef int64_t asdf_depth_t;
typedef struct {
    asdf_value_t *value;
} asdf_find_iter_t;
typedef struct {
    const char *key;
    asdf_value_t *value;
} asdf_mapping_iter_t;
typedef struct {
    asdf_value_t *value;
    int index;
} asdf_sequence_iter_t;
typedef struct {
    const char *key;
    int index;
    asdf_value_t *value;
} asdf_container_iter_t;
asdf_value_err_t asdf_value_as_type(asdf_value_t *value,
                                    asdf_value_type_t type,
                                    void *out);
asdf_value_err_t asdf_value_as_mapping(asdf_value_t *value, asdf_mapping_t **out);
asdf_value_err_t asdf_value_as_sequence(asdf_value_t *value, asdf_sequence_t **out);
asdf_value_err_t asdf_value_as_extension_type(asdf_value_t *value,
                                              const asdf_extension_t *ext,
                                              void **out);
asdf_value_err_t asdf_value_as_bool(asdf_value_t *value, bool *out);
asdf_value_err_t asdf_value_as_int8(asdf_value_t *value, int8_t *out);
asdf_value_err_t asdf_value_as_int16(asdf_value_t *value, int16_t *out);
asdf_value_err_t asdf_value_as_int32(asdf_value_t *value, int32_t *out);
asdf_value_err_t asdf_value_as_int64(asdf_value_t *value, int64_t *out);
asdf_value_err_t asdf_value_as_uint8(asdf_value_t *value, uint8_t *out);
asdf_value_err_t asdf_value_as_uint16(asdf_value_t *value, uint16_t *out);
asdf_value_err_t asdf_value_as_uint32(asdf_value_t *value, uint32_t *out);
asdf_value_err_t asdf_value_as_uint64(asdf_value_t *value, uint64_t *out);
asdf_value_err_t asdf_value_as_float(asdf_value_t *value, float *out);
asdf_value_err_t asdf_value_as_double(asdf_value_t *value, double *out);
asdf_value_err_t asdf_value_as_string(asdf_value_t *value,
                                      const char **out,
                                      size_t *len);
asdf_value_err_t asdf_value_as_string0(asdf_value_t *value, const char **out);
asdf_value_err_t asdf_value_as_scalar(asdf_value_t *value,
                                      const char **out,
                                      size_t *len);
asdf_value_err_t asdf_value_as_scalar0(asdf_value_t *value, const char **out);
int asdf_container_size(asdf_value_t *container);
asdf_value_t *asdf_value_find(asdf_value_t *root, asdf_value_pred_t pred);
asdf_value_t *asdf_value_find_ex(asdf_value_t *root,
                                 asdf_value_pred_t pred,
                                 bool depth_first,
                                 asdf_value_pred_t descend_pred,
                                 asdf_depth_t max_depth);
asdf_find_iter_t *asdf_find_iter_init(asdf_value_t *root, asdf_value_pred_t pred);
asdf_find_iter_t *asdf_find_iter_init_ex(asdf_value_t *root,
                                         asdf_value_pred_t pred,
                                         bool depth_first,
                                         asdf_value_pred_t descend_pred,
                                         asdf_depth_t max_depth);
bool asdf_value_find_iter_next(asdf_find_iter_t **iter);
void asdf_find_iter_destroy(asdf_find_iter_t *iter);
bool asdf_value_is_type(asdf_value_t *value, asdf_value_type_t type);
bool asdf_value_is_extension_type(asdf_value_t *value, const asdf_extension_t *ext);
bool asdf_value_is_container(asdf_value_t *value);
bool asdf_value_is_mapping(asdf_value_t *value);
bool asdf_value_is_sequence(asdf_value_t *value);
bool asdf_value_is_scalar(asdf_value_t *value);
bool asdf_value_is_string(asdf_value_t *value);
bool asdf_value_is_null(asdf_value_t *value);
bool asdf_value_is_bool(asdf_value_t *value);
bool asdf_value_is_int8(asdf_value_t *value);
bool asdf_value_is_int16(asdf_value_t *value);
bool asdf_value_is_int32(asdf_value_t *value);
bool asdf_value_is_int64(asdf_value_t *value);
bool asdf_value_is_uint8(asdf_value_t *value);
bool asdf_value_is_uint16(asdf_value_t *value);
bool asdf_value_is_uint32(asdf_value_t *value);
bool asdf_value_is_uint64(asdf_value_t *value);
bool asdf_value_is_float(asdf_value_t *value);
bool asdf_value_is_double(asdf_value_t *value);
bool asdf_value_is_int(asdf_value_t *value);
asdf_mapping_iter_t *asdf_mapping_iter_init(asdf_mapping_t *mapping);
asdf_mapping_iter_t *asdf_mapping_reverse_iter_init(asdf_mapping_t *mapping);
bool asdf_mapping_iter_next(asdf_mapping_iter_t **iter);
void asdf_mapping_iter_destroy(asdf_mapping_iter_t *iter);
asdf_sequence_iter_t *asdf_sequence_iter_init(asdf_sequence_t *sequence);
asdf_sequence_iter_t *asdf_sequence_reverse_iter_init(asdf_sequence_t *sequence);
bool asdf_sequence_iter_next(asdf_sequence_iter_t **iter);
void asdf_sequence_iter_destroy(asdf_sequence_iter_t *iter);
asdf_container_iter_t *asdf_container_iter_init(asdf_value_t *container);
asdf_container_iter_t *asdf_container_reverse_iter_init(asdf_value_t *container);
bool asdf_container_iter_next(asdf_container_iter_t **iter);
void asdf_container_iter_destroy(asdf_container_iter_t *iter);
asdf_mapping_t *asdf_mapping_create(asdf_file_t *file);
void asdf_mapping_destroy(asdf_mapping_t *mapping);
int asdf_mapping_size(asdf_mapping_t *mapping);
void asdf_mapping_set_style(asdf_mapping_t *mapping, asdf_yaml_node_style_t style);
asdf_mapping_t *asdf_mapping_copy(asdf_mapping_t *mapping);
asdf_value_t *asdf_mapping_get(asdf_mapping_t *mapping, const char *key);
asdf_value_t *asdf_mapping_pop(asdf_mapping_t *mapping, const char *key);
asdf_value_err_t asdf_mapping_update(asdf_mapping_t *mapping, asdf_mapping_t *update);
asdf_value_err_t asdf_mapping_set(asdf_mapping_t *mapping,
                                  const char *key,
                                  asdf_value_t *value);
asdf_value_err_t asdf_mapping_set_bool(asdf_mapping_t *mapping,
                                       const char *key,
                                       bool value);
asdf_value_err_t asdf_mapping_set_int8(asdf_mapping_t *mapping,
                                       const char *key,
                                       int8_t value);
asdf_value_err_t asdf_mapping_set_int16(asdf_mapping_t *mapping,
                                        const char *key,
                                        int16_t value);
asdf_value_err_t asdf_mapping_set_int32(asdf_mapping_t *mapping,
                                        const char *key,
                                        int32_t value);
asdf_value_err_t asdf_mapping_set_int64(asdf_mapping_t *mapping,
                                        const char *key,
                                        int64_t value);
asdf_value_err_t asdf_mapping_set_uint8(asdf_mapping_t *mapping,
                                        const char *key,
                                        uint8_t value);
asdf_value_err_t asdf_mapping_set_uint16(asdf_mapping_t *mapping,
                                         const char *key,
                                         uint16_t value);
asdf_value_err_t asdf_mapping_set_uint32(asdf_mapping_t *mapping,
                                         const char *key,
                                         uint32_t value);
asdf_value_err_t asdf_mapping_set_uint64(asdf_mapping_t *mapping,
                                         const char *key,
                                         uint64_t value);
asdf_value_err_t asdf_mapping_set_float(asdf_mapping_t *mapping,
                                        const char *key,
                                        float value);
asdf_value_err_t asdf_mapping_set_double(asdf_mapping_t *mapping,
                                         const char *key,
                                         double value);
asdf_value_err_t asdf_mapping_set_null(asdf_mapping_t *mapping, const char *key);
asdf_value_err_t asdf_mapping_set_string(asdf_mapping_t *mapping,
                                         const char *key,
                                         const char *value,
                                         size_t len);
asdf_value_err_t asdf_mapping_set_string0(asdf_mapping_t *mapping,
                                          const char *key,
                                          const char *value);
asdf_value_err_t asdf_mapping_set_mapping(asdf_mapping_t *mapping,
                                          const char *key,
                                          asdf_mapping_t *value);
asdf_value_err_t asdf_mapping_set_sequence(asdf_mapping_t *mapping,
                                           const char *key,
                                           asdf_sequence_t *value);
void asdf_value_destroy(asdf_value_t *value);
asdf_value_t *asdf_value_copy(asdf_value_t *value);
asdf_file_t *asdf_value_file(asdf_value_t *value);
asdf_value_t *asdf_value_parent(asdf_value_t *value);
const char *asdf_value_path(asdf_value_t *value);
const char *asdf_value_tag(asdf_value_t *value);
asdf_value_type_t asdf_value_get_type(asdf_value_t *value);
const char *asdf_value_type_string(asdf_value_type_t type);
asdf_value_t *asdf_value_of_bool(asdf_file_t *file, bool value);
asdf_value_t *asdf_value_of_int8(asdf_file_t *file, int8_t value);
asdf_value_t *asdf_value_of_int16(asdf_file_t *file, int16_t value);
asdf_value_t *asdf_value_of_int32(asdf_file_t *file, int32_t value);
asdf_value_t *asdf_value_of_int64(asdf_file_t *file, int64_t value);
asdf_value_t *asdf_value_of_uint8(asdf_file_t *file, uint8_t value);
asdf_value_t *asdf_value_of_uint16(asdf_file_t *file, uint16_t value);
asdf_value_t *asdf_value_of_uint32(asdf_file_t *file, uint32_t value);
asdf_value_t *asdf_value_of_uint64(asdf_file_t *file, uint64_t value);
asdf_value_t *asdf_value_of_float(asdf_file_t *file, float value);
asdf_value_t *asdf_value_of_double(asdf_file_t *file, double value);
asdf_value_t *asdf_value_of_null(asdf_file_t *file);
asdf_value_t *asdf_value_of_string(asdf_file_t *file, const char *value, size_t len);
asdf_value_t *asdf_value_of_string0(asdf_file_t *file, const char *value);
asdf_value_t *asdf_value_of_extension_type(asdf_file_t *file,
                                           const void *obj,
                                           const asdf_extension_t *ext);
asdf_value_t *asdf_value_of_mapping(asdf_mapping_t *mapping);
asdf_value_t *asdf_value_of_sequence(asdf_sequence_t *sequence);
asdf_sequence_t *asdf_sequence_create(asdf_file_t *file);
void asdf_sequence_destroy(asdf_sequence_t *sequence);
int asdf_sequence_size(asdf_sequence_t *sequence);
void asdf_sequence_set_style(asdf_sequence_t *sequence, asdf_yaml_node_style_t style);
asdf_value_t *asdf_sequence_get(asdf_sequence_t *sequence, int index);
asdf_value_t *asdf_sequence_pop(asdf_sequence_t *sequence, int index);
asdf_value_err_t asdf_sequence_append(asdf_sequence_t *sequence, asdf_value_t *value);
asdf_value_err_t asdf_sequence_append_bool(asdf_sequence_t *sequence, bool value);
asdf_value_err_t asdf_sequence_append_int8(asdf_sequence_t *sequence, int8_t value);
asdf_value_err_t asdf_sequence_append_int16(asdf_sequence_t *sequence, int16_t value);
asdf_value_err_t asdf_sequence_append_int32(asdf_sequence_t *sequence, int32_t value);
asdf_value_err_t asdf_sequence_append_int64(asdf_sequence_t *sequence, int64_t value);
asdf_value_err_t asdf_sequence_append_uint8(asdf_sequence_t *sequence, uint8_t value);
asdf_value_err_t asdf_sequence_append_uint16(asdf_sequence_t *sequence, uint16_t value);
asdf_value_err_t asdf_sequence_append_uint32(asdf_sequence_t *sequence, uint32_t value);
asdf_value_err_t asdf_sequence_append_uint64(asdf_sequence_t *sequence, uint64_t value);
asdf_value_err_t asdf_sequence_append_float(asdf_sequence_t *sequence, float value);
asdf_value_err_t asdf_sequence_append_double(asdf_sequence_t *sequence, double value);
asdf_value_err_t asdf_sequence_append_null(asdf_sequence_t *sequence);
asdf_value_err_t asdf_sequence_append_string(asdf_sequence_t *sequence,
                                             const char *value,
                                             size_t len);
asdf_value_err_t asdf_sequence_append_string0(asdf_sequence_t *sequence,
                                              const char *value);
asdf_value_err_t asdf_sequence_append_mapping(asdf_sequence_t *sequence,
                                              asdf_mapping_t *value);
asdf_value_err_t asdf_sequence_append_sequence(asdf_sequence_t *sequence,
                                               asdf_sequence_t *value);
asdf_sequence_t *asdf_sequence_of_bool(asdf_file_t *file, const bool *items, int size);
asdf_sequence_t *asdf_sequence_of_int8(asdf_file_t *file,
                                       const int8_t *items,
                                       int size);
asdf_sequence_t *asdf_sequence_of_int16(asdf_file_t *file,
                                        const int16_t *items,
                                        int size);
asdf_sequence_t *asdf_sequence_of_int32(asdf_file_t *file,
                                        const int32_t *items,
                                        int size);
asdf_sequence_t *asdf_sequence_of_int64(asdf_file_t *file,
                                        const int64_t *items,
                                        int size);
asdf_sequence_t *asdf_sequence_of_uint8(asdf_file_t *file,
                                        const uint8_t *items,
                                        int size);
asdf_sequence_t *asdf_sequence_of_uint16(asdf_file_t *file,
                                         const uint16_t *items,
                                         int size);
asdf_sequence_t *asdf_sequence_of_uint32(asdf_file_t *file,
                                         const uint32_t *items,
                                         int size);
asdf_sequence_t *asdf_sequence_of_uint64(asdf_file_t *file,
                                         const uint64_t *items,
                                         int size);
asdf_sequence_t *asdf_sequence_of_float(asdf_file_t *file,
                                        const float *items,
                                        int size);
asdf_sequence_t *asdf_sequence_of_double(asdf_file_t *file,
                                         const double *items,
                                         int size);
asdf_sequence_t *asdf_sequence_of_null(asdf_file_t *file, int size);
asdf_sequence_t *asdf_sequence_of_string(asdf_file_t *file,
                                         const char *const *items,
                                         const size_t *lens,
                                         int size);
asdf_sequence_t *asdf_sequence_of_string0(asdf_file_t *file,
                                          const char *const *items,
                                          int size);
#define ASDF_BLOCK_CHECKSUM_DIGEST_SIZE 16
size_t asdf_block_count(asdf_file_t *file);
asdf_block_t *asdf_block_open(asdf_file_t *file, size_t index);
void asdf_block_close(asdf_block_t *block);
void asdf_block_destroy(asdf_block_t *block);
asdf_block_t *asdf_block_create(const void *data, size_t size);
asdf_block_t *asdf_block_append(asdf_file_t *file, asdf_block_t *block);
void *asdf_block_data_alloc(asdf_block_t *block, size_t size);
int asdf_block_data_set(asdf_block_t *block, const void *data, size_t size);
int asdf_block_data_set_compressed(asdf_block_t *block,
                                   const void *data,
                                   size_t size,
                                   uint64_t data_size,
                                   const char *compression);
int asdf_block_allocated_size_set(asdf_block_t *block, uint64_t allocated_size);
int asdf_block_compression_set(asdf_block_t *block, const char *compression);
const char *asdf_block_compression(asdf_block_t *block);
size_t asdf_block_data_size(asdf_block_t *block);
const void *asdf_block_data(asdf_block_t *block, size_t *size);
const void *asdf_block_data_raw(asdf_block_t *block, size_t *size);
const unsigned char *asdf_block_checksum(asdf_block_t *block);
bool asdf_block_checksum_verify(asdf_block_t *block,
                                uint8_t computed[ASDF_BLOCK_CHECKSUM_DIGEST_SIZE]);
typedef enum {
    ASDF_BLOCK_DECOMP_MODE_AUTO = 0,
    ASDF_BLOCK_DECOMP_MODE_EAGER = 1,
    ASDF_BLOCK_DECOMP_MODE_LAZY = 2,
} asdf_block_decomp_mode_t;
typedef struct {
    asdf_block_decomp_mode_t mode;
    size_t max_memory_bytes;
    double max_memory_threshold;
    size_t chunk_size;
    const char *tmp_dir;
    void *_reserved[4];
} asdf_decomp_cfg_t;
typedef struct {
    asdf_parser_cfg_t parser;
    asdf_emitter_cfg_t emitter;
    asdf_log_cfg_t log;
    asdf_decomp_cfg_t decomp;
    void *_reserved[4];
} asdf_config_t;
asdf_value_t *asdf_get_value(asdf_file_t *file, const char *path);
asdf_value_err_t asdf_get_mapping(asdf_file_t *file,
                                  const char *path,
                                  asdf_mapping_t **out);
asdf_value_err_t asdf_get_sequence(asdf_file_t *file,
                                   const char *path,
                                   asdf_sequence_t **out);
asdf_value_err_t asdf_get_bool(asdf_file_t *file, const char *path, bool *out);
asdf_value_err_t asdf_get_int8(asdf_file_t *file, const char *path, int8_t *out);
asdf_value_err_t asdf_get_int16(asdf_file_t *file, const char *path, int16_t *out);
asdf_value_err_t asdf_get_int32(asdf_file_t *file, const char *path, int32_t *out);
asdf_value_err_t asdf_get_int64(asdf_file_t *file, const char *path, int64_t *out);
asdf_value_err_t asdf_get_uint8(asdf_file_t *file, const char *path, uint8_t *out);
asdf_value_err_t asdf_get_uint16(asdf_file_t *file, const char *path, uint16_t *out);
asdf_value_err_t asdf_get_uint32(asdf_file_t *file, const char *path, uint32_t *out);
asdf_value_err_t asdf_get_uint64(asdf_file_t *file, const char *path, uint64_t *out);
asdf_value_err_t asdf_get_float(asdf_file_t *file, const char *path, float *out);
asdf_value_err_t asdf_get_double(asdf_file_t *file, const char *path, double *out);
asdf_value_err_t asdf_get_string(asdf_file_t *file,
                                 const char *path,
                                 const char **out,
                                 size_t *len);
asdf_value_err_t asdf_get_string0(asdf_file_t *file,
                                  const char *path,
                                  const char **out);
asdf_value_err_t asdf_get_scalar(asdf_file_t *file,
                                 const char *path,
                                 const char **out,
                                 size_t *len);
asdf_value_err_t asdf_get_scalar0(asdf_file_t *file,
                                  const char *path,
                                  const char **out);
asdf_value_err_t asdf_get_extension_type(asdf_file_t *file,
                                         const char *path,
                                         asdf_extension_t *ext,
                                         void **out);
asdf_value_t *asdf_file_find(asdf_file_t *file, asdf_value_pred_t pred);
asdf_value_t *asdf_file_find_ex(asdf_file_t *file,
                                asdf_value_pred_t pred,
                                bool depth_first,
                                asdf_value_pred_t descend_pred,
                                asdf_depth_t max_depth);
bool asdf_is_mapping(asdf_file_t *file, const char *path);
bool asdf_is_sequence(asdf_file_t *file, const char *path);
bool asdf_is_scalar(asdf_file_t *file, const char *path);
bool asdf_is_string(asdf_file_t *file, const char *path);
bool asdf_is_null(asdf_file_t *file, const char *path);
bool asdf_is_bool(asdf_file_t *file, const char *path);
bool asdf_is_int8(asdf_file_t *file, const char *path);
bool asdf_is_int16(asdf_file_t *file, const char *path);
bool asdf_is_int32(asdf_file_t *file, const char *path);
bool asdf_is_int64(asdf_file_t *file, const char *path);
bool asdf_is_uint8(asdf_file_t *file, const char *path);
bool asdf_is_uint16(asdf_file_t *file, const char *path);
bool asdf_is_uint32(asdf_file_t *file, const char *path);
bool asdf_is_uint64(asdf_file_t *file, const char *path);
bool asdf_is_float(asdf_file_t *file, const char *path);
bool asdf_is_double(asdf_file_t *file, const char *path);
bool asdf_is_int(asdf_file_t *file, const char *path);
bool asdf_is_extension_type(asdf_file_t *file, const char *path, asdf_extension_t *ext);
asdf_file_t *asdf_open_file_ex(const char *filename,
                               const char *mode,
                               asdf_config_t *config);
asdf_file_t *asdf_open_fp_ex(FILE *fp, const char *filename, asdf_config_t *config);
asdf_file_t *asdf_open_mem_ex(const void *buf, size_t size, asdf_config_t *config);
void asdf_close(asdf_file_t *file);
const char *asdf_error(asdf_file_t *file);
asdf_error_code_t asdf_error_code(asdf_file_t *file);
int asdf_error_errno(asdf_file_t *file);
asdf_value_err_t asdf_set_value(asdf_file_t *file,
                                const char *path,
                                asdf_value_t *value);
asdf_value_err_t asdf_set_bool(asdf_file_t *file, const char *path, bool value);
asdf_value_err_t asdf_set_int8(asdf_file_t *file, const char *path, int8_t value);
asdf_value_err_t asdf_set_int16(asdf_file_t *file, const char *path, int16_t value);
asdf_value_err_t asdf_set_int32(asdf_file_t *file, const char *path, int32_t value);
asdf_value_err_t asdf_set_int64(asdf_file_t *file, const char *path, int64_t value);
asdf_value_err_t asdf_set_uint8(asdf_file_t *file, const char *path, uint8_t value);
asdf_value_err_t asdf_set_uint16(asdf_file_t *file, const char *path, uint16_t value);
asdf_value_err_t asdf_set_uint32(asdf_file_t *file, const char *path, uint32_t value);
asdf_value_err_t asdf_set_uint64(asdf_file_t *file, const char *path, uint64_t value);
asdf_value_err_t asdf_set_float(asdf_file_t *file, const char *path, float value);
asdf_value_err_t asdf_set_double(asdf_file_t *file, const char *path, double value);
asdf_value_err_t asdf_set_null(asdf_file_t *file, const char *path);
asdf_value_err_t asdf_set_string(asdf_file_t *file,
                                 const char *path,
                                 const char *value,
                                 size_t len);
asdf_value_err_t asdf_set_string0(asdf_file_t *file,
                                  const char *path,
                                  const char *value);
asdf_value_err_t asdf_set_mapping(asdf_file_t *file,
                                  const char *path,
                                  asdf_mapping_t *value);
asdf_value_err_t asdf_set_sequence(asdf_file_t *file,
                                   const char *path,
                                   asdf_sequence_t *value);
asdf_value_err_t asdf_set_extension_type(asdf_file_t *file,
                                         const char *path,
                                         const void *obj,
                                         asdf_extension_t *ext);
int asdf_write_to_file(asdf_file_t *file, const char *filename);
int asdf_write_to_fp(asdf_file_t *file, FILE *fp);
int asdf_write_to_mem(asdf_file_t *file, void **buf, size_t *size);
#define ASDF_EXTENSION_VTAB_MAX_METHODS 8
#define ASDF_EXTENSION_VTAB_METHODS 4
typedef struct {
    const char *name;
    const asdf_version_t *version;
    const char *author;
    const char *homepage;
} asdf_software_t;
typedef asdf_value_t *(*asdf_extension_serialize_t)(asdf_file_t *file,
                                                    const void *obj,
                                                    const void *userdata);
typedef asdf_value_err_t (*asdf_extension_deserialize_t)(asdf_value_t *value,
                                                         const void *userdata,
                                                         void **out);
typedef bool (*asdf_extension_copy_t)(asdf_file_t *file, const void *src, void *dst);
typedef void (*asdf_extension_deinit_t)(void *obj);
typedef void (*asdf_extension_method_t)(void);
typedef struct {
    asdf_extension_serialize_t serialize;
    asdf_extension_deserialize_t deserialize;
    asdf_extension_copy_t copy;
    asdf_extension_deinit_t deinit;
    asdf_extension_method_t _reserved[4];
} asdf_extension_vtab_t;
struct asdf_extension {
    const char *const *tags;
    asdf_software_t *software;
    const asdf_extension_vtab_t *vtab;
    size_t size;
    void *userdata;
};
typedef struct {
    const char *name;
    const asdf_version_t *version;
} asdf_tag_t;
void asdf_extension_register(asdf_extension_t *ext);
const asdf_extension_t *asdf_extension_get(asdf_file_t *file, const char *tag);
asdf_tag_t *asdf_tag_parse(const char *tag);
void asdf_tag_destroy(asdf_tag_t *tag);
asdf_value_err_t asdf_get_required_property(asdf_mapping_t *mapping,
                                            const char *name,
                                            asdf_value_type_t type,
                                            const char *tag,
                                            void *out);
asdf_value_err_t asdf_get_optional_property(asdf_mapping_t *mapping,
                                            const char *name,
                                            asdf_value_type_t type,
                                            const char *tag,
                                            void *out);
void asdf_library_set(asdf_file_t *file, const asdf_software_t *software);
void asdf_library_set_version(asdf_file_t *file, const char *version);
bool asdf_is_software(asdf_file_t *file, const char *path);
bool asdf_value_is_software(asdf_value_t *value);
asdf_value_err_t asdf_get_software(asdf_file_t *file,
                                   const char *path,
                                   asdf_software_t **out);
asdf_value_err_t asdf_value_as_software(asdf_value_t *value, asdf_software_t **out);
asdf_value_err_t asdf_set_software(asdf_file_t *file,
                                   const char *path,
                                   const asdf_software_t *obj);
asdf_value_t *asdf_value_of_software(asdf_file_t *file, const asdf_software_t *obj);
asdf_software_t *asdf_software_copy(asdf_file_t *file, const asdf_software_t *src);
bool asdf_software_copy_into(asdf_file_t *file,
                             const asdf_software_t *src,
                             asdf_software_t *dst);
asdf_software_t **asdf_software_array_copy(asdf_file_t *file,
                                           const asdf_software_t **src);
void asdf_software_deinit(asdf_software_t *obj);
void asdf_software_destroy(asdf_software_t *obj);
#define ASDF_TIME_TIMESTR_MAXLEN 255
typedef enum {
    ASDF_TIME_FORMAT_ISO = 0,
    ASDF_TIME_FORMAT_YDAY = 1,
    ASDF_TIME_FORMAT_BYEAR = 2,
    ASDF_TIME_FORMAT_JYEAR = 3,
    ASDF_TIME_FORMAT_DECIMALYEAR = 4,
    ASDF_TIME_FORMAT_JD = 5,
    ASDF_TIME_FORMAT_MJD = 6,
    ASDF_TIME_FORMAT_GPS = 7,
    ASDF_TIME_FORMAT_UNIX = 8,
    ASDF_TIME_FORMAT_UTIME = 9,
    ASDF_TIME_FORMAT_TAI_SECONDS = 10,
    ASDF_TIME_FORMAT_CXCSEC = 11,
    ASDF_TIME_FORMAT_GALEXSEC = 12,
    ASDF_TIME_FORMAT_UNIX_TAI = 13,
    ASDF_TIME_FORMAT_RESERVED1 = 14,
    ASDF_TIME_FORMAT_BYEAR_STR = 15,
    ASDF_TIME_FORMAT_DATETIME = 16,
    ASDF_TIME_FORMAT_FITS = 17,
    ASDF_TIME_FORMAT_ISOT = 18,
    ASDF_TIME_FORMAT_JYEAR_STR = 19,
    ASDF_TIME_FORMAT_PLOT_DATE = 20,
    ASDF_TIME_FORMAT_YMDHMS = 21,
    ASDF_TIME_FORMAT_DATETIME64 = 22,
} asdf_time_format_t;
typedef enum {
    ASDF_TIME_SCALE_UTC = 0,
    ASDF_TIME_SCALE_TAI = 1,
    ASDF_TIME_SCALE_TCB = 2,
    ASDF_TIME_SCALE_TCG = 3,
    ASDF_TIME_SCALE_TDB = 4,
    ASDF_TIME_SCALE_TT = 5,
    ASDF_TIME_SCALE_UT1 = 6,
} asdf_time_scale_t;
typedef struct {
    struct timespec ts;
    struct tm tm;
} asdf_time_info_t;
typedef struct {
    double longitude;
    double latitude;
    double height;
} asdf_time_location_t;
typedef struct {
    char *value;
    asdf_time_info_t info;
    asdf_time_format_t format;
    asdf_time_scale_t scale;
    asdf_time_location_t location;
} asdf_time_t;
int asdf_time_parse(asdf_time_t *time);
const char *asdf_time_format_string(asdf_time_format_t format);
bool asdf_is_time(asdf_file_t *file, const char *path);
bool asdf_value_is_time(asdf_value_t *value);
asdf_value_err_t asdf_get_time(asdf_file_t *file, const char *path, asdf_time_t **out);
asdf_value_err_t asdf_value_as_time(asdf_value_t *value, asdf_time_t **out);
asdf_value_err_t asdf_set_time(asdf_file_t *file,
                               const char *path,
                               const asdf_time_t *obj);
asdf_value_t *asdf_value_of_time(asdf_file_t *file, const asdf_time_t *obj);
asdf_time_t *asdf_time_copy(asdf_file_t *file, const asdf_time_t *src);
bool asdf_time_copy_into(asdf_file_t *file, const asdf_time_t *src, asdf_time_t *dst);
asdf_time_t **asdf_time_array_copy(asdf_file_t *file, const asdf_time_t **src);
void asdf_time_deinit(asdf_time_t *obj);
void asdf_time_destroy(asdf_time_t *obj);
typedef struct {
    const char *extension_class;
    const asdf_software_t *package;
    asdf_mapping_t *metadata;
} asdf_extension_metadata_t;
bool asdf_is_extension_metadata(asdf_file_t *file, const char *path);
bool asdf_value_is_extension_metadata(asdf_value_t *value);
asdf_value_err_t asdf_get_extension_metadata(asdf_file_t *file,
                                             const char *path,
                                             asdf_extension_metadata_t **out);
asdf_value_err_t asdf_value_as_extension_metadata(asdf_value_t *value,
                                                  asdf_extension_metadata_t **out);
asdf_value_err_t asdf_set_extension_metadata(asdf_file_t *file,
                                             const char *path,
                                             const asdf_extension_metadata_t *obj);
asdf_value_t *asdf_value_of_extension_metadata(asdf_file_t *file,
                                               const asdf_extension_metadata_t *obj);
asdf_extension_metadata_t *asdf_extension_metadata_copy(asdf_file_t *file,
                                                        const asdf_extension_metadata_t *src);
bool asdf_extension_metadata_copy_into(asdf_file_t *file,
                                       const asdf_extension_metadata_t *src,
                                       asdf_extension_metadata_t *dst);
asdf_extension_metadata_t **asdf_extension_metadata_array_copy(asdf_file_t *file,
                                                               const asdf_extension_metadata_t **src);
void asdf_extension_metadata_deinit(asdf_extension_metadata_t *obj);
void asdf_extension_metadata_destroy(asdf_extension_metadata_t *obj);
typedef struct {
    const char *description;
    const asdf_time_t *time;
    const asdf_software_t **software;
} asdf_history_entry_t;
int asdf_history_entry_add(asdf_file_t *file, const char *description);
bool asdf_is_history_entry(asdf_file_t *file, const char *path);
bool asdf_value_is_history_entry(asdf_value_t *value);
asdf_value_err_t asdf_get_history_entry(asdf_file_t *file,
                                        const char *path,
                                        asdf_history_entry_t **out);
asdf_value_err_t asdf_value_as_history_entry(asdf_value_t *value,
                                             asdf_history_entry_t **out);
asdf_value_err_t asdf_set_history_entry(asdf_file_t *file,
                                        const char *path,
                                        const asdf_history_entry_t *obj);
asdf_value_t *asdf_value_of_history_entry(asdf_file_t *file,
                                          const asdf_history_entry_t *obj);
asdf_history_entry_t *asdf_history_entry_copy(asdf_file_t *file,
                                              const asdf_history_entry_t *src);
bool asdf_history_entry_copy_into(asdf_file_t *file,
                                  const asdf_history_entry_t *src,
                                  asdf_history_entry_t *dst);
asdf_history_entry_t **asdf_history_entry_array_copy(asdf_file_t *file,
                                                     const asdf_history_entry_t **src);
void asdf_history_entry_deinit(asdf_history_entry_t *obj);
void asdf_history_entry_destroy(asdf_history_entry_t *obj);
typedef struct {
    const asdf_extension_metadata_t **extensions;
    const asdf_history_entry_t **entries;
} asdf_meta_history_t;
typedef struct {
    asdf_software_t *asdf_library;
    asdf_meta_history_t history;
} asdf_meta_t;
extern asdf_version_t libasdf_version;
extern asdf_software_t libasdf_software;
bool asdf_is_meta(asdf_file_t *file, const char *path);
bool asdf_value_is_meta(asdf_value_t *value);
asdf_value_err_t asdf_get_meta(asdf_file_t *file, const char *path, asdf_meta_t **out);
asdf_value_err_t asdf_value_as_meta(asdf_value_t *value, asdf_meta_t **out);
asdf_value_err_t asdf_set_meta(asdf_file_t *file,
                               const char *path,
                               const asdf_meta_t *obj);
asdf_value_t *asdf_value_of_meta(asdf_file_t *file, const asdf_meta_t *obj);
asdf_meta_t *asdf_meta_copy(asdf_file_t *file, const asdf_meta_t *src);
bool asdf_meta_copy_into(asdf_file_t *file, const asdf_meta_t *src, asdf_meta_t *dst);
asdf_meta_t **asdf_meta_array_copy(asdf_file_t *file, const asdf_meta_t **src);
void asdf_meta_deinit(asdf_meta_t *obj);
void asdf_meta_destroy(asdf_meta_t *obj);
typedef struct asdf_datatype asdf_datatype_t;
typedef enum {
    ASDF_DATATYPE_UNKNOWN = 0,
    ASDF_DATATYPE_INT8 = 1,
    ASDF_DATATYPE_UINT8 = 2,
    ASDF_DATATYPE_INT16 = 3,
    ASDF_DATATYPE_UINT16 = 4,
    ASDF_DATATYPE_INT32 = 5,
    ASDF_DATATYPE_UINT32 = 6,
    ASDF_DATATYPE_INT64 = 7,
    ASDF_DATATYPE_UINT64 = 8,
    ASDF_DATATYPE_FLOAT16 = 9,
    ASDF_DATATYPE_FLOAT32 = 10,
    ASDF_DATATYPE_FLOAT64 = 11,
    ASDF_DATATYPE_COMPLEX64 = 12,
    ASDF_DATATYPE_COMPLEX128 = 13,
    ASDF_DATATYPE_BOOL8 = 14,
    ASDF_DATATYPE_ASCII = 15,
    ASDF_DATATYPE_UCS4 = 16,
    ASDF_DATATYPE_STRUCTURED = 17,
} asdf_scalar_datatype_t;
typedef enum {
    ASDF_BYTEORDER_INVALID = -1,
    ASDF_BYTEORDER_DEFAULT = 0,
    ASDF_BYTEORDER_BIG = 62,
    ASDF_BYTEORDER_LITTLE = 60,
} asdf_byteorder_t;
struct asdf_datatype {
    asdf_scalar_datatype_t type;
    uint64_t size;
    const char *name;
    asdf_byteorder_t byteorder;
    uint32_t ndim;
    const uint64_t *shape;
    uint32_t nfields;
    const asdf_datatype_t *fields;
};
asdf_scalar_datatype_t asdf_scalar_datatype_from_string(const char *name);
const char *asdf_scalar_datatype_to_string(asdf_scalar_datatype_t datatype);
uint64_t asdf_datatype_size(asdf_datatype_t *datatype);
bool asdf_is_datatype(asdf_file_t *file, const char *path);
bool asdf_value_is_datatype(asdf_value_t *value);
asdf_value_err_t asdf_get_datatype(asdf_file_t *file,
                                   const char *path,
                                   asdf_datatype_t **out);
asdf_value_err_t asdf_value_as_datatype(asdf_value_t *value, asdf_datatype_t **out);
asdf_value_err_t asdf_set_datatype(asdf_file_t *file,
                                   const char *path,
                                   const asdf_datatype_t *obj);
asdf_value_t *asdf_value_of_datatype(asdf_file_t *file, const asdf_datatype_t *obj);
asdf_datatype_t *asdf_datatype_copy(asdf_file_t *file, const asdf_datatype_t *src);
bool asdf_datatype_copy_into(asdf_file_t *file,
                             const asdf_datatype_t *src,
                             asdf_datatype_t *dst);
asdf_datatype_t **asdf_datatype_array_copy(asdf_file_t *file,
                                           const asdf_datatype_t **src);
void asdf_datatype_deinit(asdf_datatype_t *obj);
void asdf_datatype_destroy(asdf_datatype_t *obj);
typedef enum {
    ASDF_NDARRAY_OK = 0,
    ASDF_NDARRAY_ERR_OUT_OF_BOUNDS = 1,
    ASDF_NDARRAY_ERR_OOM = 2,
    ASDF_NDARRAY_ERR_INVAL = 3,
    ASDF_NDARRAY_ERR_OVERFLOW = 4,
    ASDF_NDARRAY_ERR_CONVERSION = 5,
} asdf_ndarray_err_t;
typedef struct {
    size_t source;
    uint32_t ndim;
    const uint64_t *shape;
    asdf_datatype_t datatype;
    asdf_byteorder_t byteorder;
    uint64_t offset;
    const int64_t *strides;
    void *_reserved;
} asdf_ndarray_t;
void *asdf_ndarray_data_alloc(asdf_ndarray_t *ndarray);
void *asdf_ndarray_data_alloc_temp(asdf_file_t *file, asdf_ndarray_t *ndarray);
asdf_ndarray_err_t asdf_ndarray_data_copy(asdf_ndarray_t *ndarray, const void *src);
void asdf_ndarray_data_dealloc(asdf_ndarray_t *ndarray);
const void *asdf_ndarray_data(asdf_ndarray_t *ndarray, size_t *size);
const void *asdf_ndarray_data_raw(asdf_ndarray_t *ndarray, size_t *size);
asdf_block_t *asdf_ndarray_block(asdf_ndarray_t *ndarray);
int asdf_ndarray_compression_set(asdf_ndarray_t *ndarray, const char *compression);
asdf_array_storage_t asdf_ndarray_storage(asdf_ndarray_t *ndarray);
void asdf_ndarray_storage_set(asdf_ndarray_t *ndarray, asdf_array_storage_t storage);
uint64_t asdf_ndarray_size(const asdf_ndarray_t *ndarray);
uint64_t asdf_ndarray_nbytes(const asdf_ndarray_t *ndarray);
bool asdf_is_ndarray(asdf_file_t *file, const char *path);
bool asdf_value_is_ndarray(asdf_value_t *value);
asdf_value_err_t asdf_get_ndarray(asdf_file_t *file,
                                  const char *path,
                                  asdf_ndarray_t **out);
asdf_value_err_t asdf_value_as_ndarray(asdf_value_t *value, asdf_ndarray_t **out);
asdf_value_err_t asdf_set_ndarray(asdf_file_t *file,
                                  const char *path,
                                  const asdf_ndarray_t *obj);
asdf_value_t *asdf_value_of_ndarray(asdf_file_t *file, const asdf_ndarray_t *obj);
asdf_ndarray_t *asdf_ndarray_copy(asdf_file_t *file, const asdf_ndarray_t *src);
bool asdf_ndarray_copy_into(asdf_file_t *file,
                            const asdf_ndarray_t *src,
                            asdf_ndarray_t *dst);
asdf_ndarray_t **asdf_ndarray_array_copy(asdf_file_t *file, const asdf_ndarray_t **src);
void asdf_ndarray_deinit(asdf_ndarray_t *obj);
void asdf_ndarray_destroy(asdf_ndarray_t *obj);
asdf_ndarray_err_t asdf_ndarray_read_all(asdf_ndarray_t *ndarray,
                                         asdf_scalar_datatype_t dst_t,
                                         void **dst);
asdf_ndarray_err_t asdf_ndarray_read_tile_ndim(asdf_ndarray_t *ndarray,
                                               const uint64_t *origin,
                                               const uint64_t *shape,
                                               asdf_scalar_datatype_t dst_t,
                                               void **dst);
asdf_ndarray_err_t asdf_ndarray_read_tile_2d(asdf_ndarray_t *ndarray,
                                             uint64_t x,
                                             uint64_t y,
                                             uint64_t width,
                                             uint64_t height,
                                             const uint64_t *plane_origin,
                                             asdf_scalar_datatype_t dst_t,
                                             void **dst);
asdf_ndarray_err_t asdf_ndarray_read_at(asdf_ndarray_t *ndarray,
                                        const uint64_t *indices,
                                        asdf_scalar_datatype_t dst_t,
                                        void *dst);
int8_t asdf_ndarray_read_int8_at(asdf_ndarray_t *ndarray,
                                 const uint64_t *indices,
                                 asdf_ndarray_err_t *err);
int16_t asdf_ndarray_read_int16_at(asdf_ndarray_t *ndarray,
                                   const uint64_t *indices,
                                   asdf_ndarray_err_t *err);
int32_t asdf_ndarray_read_int32_at(asdf_ndarray_t *ndarray,
                                   const uint64_t *indices,
                                   asdf_ndarray_err_t *err);
int64_t asdf_ndarray_read_int64_at(asdf_ndarray_t *ndarray,
                                   const uint64_t *indices,
                                   asdf_ndarray_err_t *err);
uint8_t asdf_ndarray_read_uint8_at(asdf_ndarray_t *ndarray,
                                   const uint64_t *indices,
                                   asdf_ndarray_err_t *err);
uint16_t asdf_ndarray_read_uint16_at(asdf_ndarray_t *ndarray,
                                     const uint64_t *indices,
                                     asdf_ndarray_err_t *err);
uint32_t asdf_ndarray_read_uint32_at(asdf_ndarray_t *ndarray,
                                     const uint64_t *indices,
                                     asdf_ndarray_err_t *err);
uint64_t asdf_ndarray_read_uint64_at(asdf_ndarray_t *ndarray,
                                     const uint64_t *indices,
                                     asdf_ndarray_err_t *err);
float asdf_ndarray_read_float32_at(asdf_ndarray_t *ndarray,
                                   const uint64_t *indices,
                                   asdf_ndarray_err_t *err);
double asdf_ndarray_read_float64_at(asdf_ndarray_t *ndarray,
                                    const uint64_t *indices,
                                    asdf_ndarray_err_t *err);
#define ASDFX_CUBE_ALL_CHANNELS -1
typedef enum {
    ASDFX_KIND_NULL = 0,
    ASDFX_KIND_BOOL = 1,
    ASDFX_KIND_INTEGER = 2,
    ASDFX_KIND_FLOAT = 3,
    ASDFX_KIND_COMPLEX = 4,
    ASDFX_KIND_STRING = 5,
    ASDFX_KIND_BIG_INTEGER = 6,
    ASDFX_KIND_TIMESTAMP = 7,
    ASDFX_KIND_SEQUENCE = 8,
    ASDFX_KIND_MAPPING = 9,
    ASDFX_KIND_NDARRAY = 10,
    ASDFX_KIND_ALIAS = 11,
    ASDFX_KIND_PENDING = 12,
} asdfx_kind_t;
typedef enum {
    ASDFX_ROW_MAJOR = 0,
    ASDFX_COLUMN_MAJOR = 1,
} asdfx_order_t;
typedef enum {
    ASDFX_WCS_OTHER = 0,
    ASDFX_WCS_LONGITUDE = 1,
    ASDFX_WCS_LATITUDE = 2,
    ASDFX_WCS_SPECTRAL = 3,
    ASDFX_WCS_TIME = 4,
    ASDFX_WCS_STOKES = 5,
} asdfx_wcs_kind_t;
typedef struct asdfx_cube_t asdfx_cube_t;
typedef struct asdfx_report_t asdfx_report_t;
typedef struct asdfx_schemas_t asdfx_schemas_t;
typedef struct asdfx_stream_t asdfx_stream_t;
typedef struct asdfx_table_t asdfx_table_t;
typedef struct asdfx_wcs_t asdfx_wcs_t;
typedef struct asdfx_writer_t asdfx_writer_t;
typedef struct {
    asdfx_kind_t kind;
    uint32_t tag;
    uint64_t size;
    int64_t integer;
    double real;
    double imaginary;
} asdfx_item_t;
typedef struct {
    const asdfx_item_t *items;
    size_t count;
    const char *text;
    size_t text_size;
} asdfx_flat_t;
typedef struct {
    uint32_t file;
    uint32_t node;
    bool is_same;
} asdfx_origin_t;
typedef struct {
    uint32_t ndim;
    uint64_t shape[4];
    asdf_scalar_datatype_t datatype;
    asdf_scalar_datatype_t mipmap_datatype;
    uint64_t top_factor;
    uint64_t bins;
    bool is_masked;
    bool has_permuted;
    bool has_mipmaps;
    bool has_statistics;
    bool has_profile_statistics;
    bool has_histograms;
    const char *fallback_reason;
    int32_t axes[4];
} asdfx_cube_info_t;
typedef struct {
    double min;
    double max;
    double sum;
    double sum_of_squares;
    double mean;
    double stddev;
    uint64_t finite;
    uint64_t non_finite;
} asdfx_cube_stats_t;
typedef struct {
    const char *path;
    double ra;
    double dec;
    uint64_t width;
    uint64_t height;
    uint64_t x;
    uint64_t y;
} asdfx_stamp_t;
typedef bool (*asdfx_should_stop_t)(void *data);
typedef struct {
    const char *name;
    asdf_scalar_datatype_t type;
    size_t offset;
    size_t size;
} asdfx_member_t;
typedef struct {
    uint64_t offset;
    size_t size;
    void *buffer;
} asdfx_range_t;
typedef int (*asdfx_read_t)(void *userdata, const asdfx_range_t *ranges, size_t count);
typedef struct {
    const char *name;
    asdf_ndarray_t *values;
    const char *unit;
    const char *description;
    bool is_time;
    const char *time_format;
    const char *time_scale;
    asdf_ndarray_t *offsets;
} asdfx_column_t;
typedef struct {
    const char *path;
    size_t line;
    const char *schema;
    const char *message;
    size_t count;
} asdfx_problem_t;
typedef struct {
    uint64_t start;
    uint64_t count;
    int64_t step;
} asdfx_slice_t;
typedef struct {
    const char *name;
    const char *unit;
    const char *physical_type;
    const char *system;
    const char *epoch;
    asdfx_wcs_kind_t kind;
} asdfx_wcs_axis_t;
typedef struct {
    const char *name;
    uint32_t naxes;
    const asdfx_wcs_axis_t *axes;
} asdfx_wcs_frame_t;
typedef struct {
    const asdfx_wcs_frame_t *pixel;
    const asdfx_wcs_frame_t *world;
    uint32_t nframes;
    const asdfx_wcs_frame_t *frames;
    const double *bounding_box;
    const uint64_t *pixel_shape;
    const uint64_t *dependence;
} asdfx_wcs_info_t;
asdf_value_err_t asdfx_assign(asdf_file_t *file,
                              const asdfx_flat_t *flat,
                              const asdf_ndarray_t *const *arrays,
                              size_t count,
                              const asdfx_origin_t *origins,
                              const asdf_file_t *const *files,
                              size_t file_count);
asdf_file_t *asdfx_reopen(asdf_file_t *file, asdf_config_t *config);
int asdfx_standard_version(asdf_file_t *file, char *out, size_t size);
int asdfx_recompress(asdf_file_t *file, const char *compression);
asdfx_cube_t *asdfx_cube_open(asdf_file_t *file, const char *path);
asdfx_cube_t *asdfx_cube_open_as(asdf_file_t *file, const char *path, const char *axes);
void asdfx_cube_close(asdfx_cube_t *cube);
const asdfx_cube_info_t *asdfx_cube_info(const asdfx_cube_t *cube);
asdf_ndarray_err_t asdfx_cube_read_region(const asdfx_cube_t *cube,
                                          const uint64_t *origin,
                                          const uint64_t *shape,
                                          const uint64_t *step,
                                          asdf_scalar_datatype_t dst_t,
                                          void **dst);
asdf_ndarray_err_t asdfx_cube_read_slice(const asdfx_cube_t *cube,
                                         uint32_t row_axis,
                                         uint32_t column_axis,
                                         const uint64_t *position,
                                         asdf_scalar_datatype_t dst_t,
                                         void **dst);
asdf_ndarray_err_t asdfx_cube_read_profile(const asdfx_cube_t *cube,
                                           uint32_t axis,
                                           const uint64_t *position,
                                           asdf_scalar_datatype_t dst_t,
                                           void **dst);
asdf_ndarray_err_t asdfx_cube_read_mipmap(const asdfx_cube_t *cube,
                                          uint64_t factor,
                                          const uint64_t *origin,
                                          const uint64_t *shape,
                                          const uint64_t *step,
                                          asdf_scalar_datatype_t dst_t,
                                          void **dst);
asdf_ndarray_err_t asdfx_cube_stats(const asdfx_cube_t *cube,
                                    uint64_t stokes,
                                    int64_t channel,
                                    asdfx_cube_stats_t *stats);
asdf_ndarray_err_t asdfx_cube_profile_stats(const asdfx_cube_t *cube,
                                            uint64_t stokes,
                                            uint64_t y,
                                            uint64_t x,
                                            asdfx_cube_stats_t *stats);
asdf_ndarray_err_t asdfx_cube_histogram(const asdfx_cube_t *cube,
                                        uint64_t stokes,
                                        int64_t channel,
                                        uint64_t *counts,
                                        double *edges);
asdf_ndarray_err_t asdfx_cube_percentiles(const asdfx_cube_t *cube,
                                          uint64_t stokes,
                                          int64_t channel,
                                          const double *percents,
                                          size_t count,
                                          double *values);
asdf_ndarray_err_t asdfx_cube_estimate_percentiles(const asdfx_cube_t *cube,
                                                   uint64_t stokes,
                                                   int64_t channel,
                                                   const double *percents,
                                                   size_t count,
                                                   double *values);
asdf_ndarray_err_t asdfx_cube_mean_spectrum(const asdfx_cube_t *cube,
                                            uint64_t stokes,
                                            uint64_t y,
                                            uint64_t x,
                                            uint64_t height,
                                            uint64_t width,
                                            double *spectrum);
asdf_ndarray_err_t asdfx_cutouts(asdf_file_t *file,
                                 const char *image,
                                 const char *wcs,
                                 asdfx_stamp_t *stamps,
                                 size_t count);
asdf_ndarray_err_t asdfx_cutout(asdf_file_t *file,
                                const char *path,
                                double ra,
                                double dec,
                                uint64_t size);
bool asdfx_parse_angle(const char *text, bool is_ra, double *degrees);
asdf_ndarray_err_t asdfx_ndarray_read_tile_filled(asdf_ndarray_t *ndarray,
                                                  const int64_t *origin,
                                                  const uint64_t *shape,
                                                  asdf_scalar_datatype_t dst_t,
                                                  const void *fill,
                                                  void **dst);
const char *asdfx_last_error(asdf_error_code_t *code, int *errnum);
asdf_value_err_t asdfx_flatten(asdf_file_t *file, const char *path, asdfx_flat_t **out);
asdf_value_err_t asdfx_flatten_node(asdf_file_t *file,
                                    uint32_t node,
                                    asdfx_flat_t **out);
asdf_value_err_t asdfx_flatten_path(asdf_file_t *file,
                                    const char *path,
                                    asdfx_flat_t **out);
const uint32_t *asdfx_flat_nodes(const asdfx_flat_t *flat);
asdf_ndarray_err_t asdfx_ndarray_of_item(asdf_file_t *file,
                                         int64_t integer,
                                         asdf_ndarray_t **out);
asdf_ndarray_err_t asdfx_handle_open(asdf_ndarray_t *ndarray, uint64_t *handle);
void asdfx_handle_close(uint64_t handle);
asdf_ndarray_err_t asdfx_handle_read_tile(uint64_t handle,
                                          uint32_t ndim,
                                          const uint64_t *origin,
                                          const uint64_t *shape,
                                          asdf_scalar_datatype_t dst_t,
                                          void *dst,
                                          size_t size);
void asdfx_interrupt_set(asdfx_should_stop_t should_stop,
                         void *data);
bool asdfx_ndarray_has_mask(asdf_ndarray_t *ndarray);
bool asdfx_ndarray_has_value_mask(asdf_ndarray_t *ndarray);
asdf_ndarray_err_t asdfx_ndarray_mask(asdf_ndarray_t *ndarray, asdf_ndarray_t **out);
asdf_ndarray_err_t asdfx_ndarray_read_filled(asdf_ndarray_t *ndarray,
                                             asdf_scalar_datatype_t dst_t,
                                             const void *fill,
                                             void **dst);
asdf_ndarray_err_t asdfx_ndarray_with_mask(asdf_ndarray_t *ndarray,
                                           asdf_ndarray_t *mask,
                                           asdf_ndarray_t **out);
asdf_ndarray_err_t asdfx_ndarray_borrow(asdf_ndarray_t *ndarray,
                                        const void *data,
                                        size_t size);
asdf_ndarray_err_t asdfx_ndarray_bytes(asdf_ndarray_t *ndarray,
                                       bool decompress,
                                       const void **data,
                                       size_t *size);
int asdfx_check_unchanged(asdf_file_t *file);
asdf_ndarray_err_t asdfx_ndarray_read_into(asdf_ndarray_t *ndarray,
                                           asdf_scalar_datatype_t dst_t,
                                           void *dst,
                                           size_t size);
asdf_value_err_t asdfx_set_pending(asdf_file_t *file,
                                   const char *path,
                                   asdf_ndarray_t *ndarray);
asdfx_writer_t *asdfx_writer_open(asdf_file_t *file, const char *filename);
int asdfx_writer_write(asdfx_writer_t *writer, const void *data, size_t size);
int asdfx_writer_write_tile(asdfx_writer_t *writer,
                            const char *path,
                            const uint64_t *origin,
                            const uint64_t *shape,
                            const void *data,
                            size_t size);
uint64_t asdfx_writer_remaining(const asdfx_writer_t *writer);
int asdfx_writer_finish(asdfx_writer_t *writer);
void asdfx_writer_abort(asdfx_writer_t *writer);
asdf_ndarray_err_t asdfx_ndarray_read_records(asdf_ndarray_t *ndarray,
                                              uint64_t first,
                                              uint64_t count,
                                              const asdfx_member_t *members,
                                              size_t member_count,
                                              size_t struct_size,
                                              void *dst);
asdf_ndarray_err_t asdfx_ndarray_write_records(asdf_ndarray_t *ndarray,
                                               uint64_t first,
                                               uint64_t count,
                                               const asdfx_member_t *members,
                                               size_t member_count,
                                               size_t struct_size,
                                               const void *src);
asdf_file_t *asdfx_open_url(const char *url, asdf_config_t *config);
asdf_file_t *asdfx_open_reader(asdfx_read_t read,
                               void *userdata,
                               uint64_t size,
                               asdf_config_t *config);
char *asdfx_url_version(asdf_file_t *file);
char *asdfx_url_without_secrets(const char *url);
asdf_value_err_t asdfx_resolve(asdf_file_t *file,
                               const char *path,
                               asdf_value_t **out);
uint64_t asdfx_cache_limit(void);
void asdfx_cache_limit_set(uint64_t bytes);
uint64_t asdfx_cache_size(void);
int asdfx_verify_reads(asdf_file_t *file);
bool asdfx_ndarray_is_at_hand(asdf_ndarray_t *ndarray,
                              bool may_decompress);
void asdfx_access_begin(asdf_ndarray_t *ndarray);
int asdfx_access_end(asdf_ndarray_t *ndarray);
asdf_value_err_t asdfx_set_streamed(asdf_file_t *file,
                                    const char *path,
                                    asdf_ndarray_t *row);
asdfx_stream_t *asdfx_stream_open(const char *filename, const char *path);
int asdfx_stream_append(asdfx_stream_t *stream, const void *rows, size_t size);
uint64_t asdfx_stream_rows(const asdfx_stream_t *stream);
uint64_t asdfx_stream_row_size(const asdfx_stream_t *stream);
int asdfx_stream_close(asdfx_stream_t *stream);
char *asdfx_info(asdf_file_t *file, const char *path, size_t depth);
asdf_value_err_t asdfx_search(asdf_file_t *file,
                              const char *any,
                              const char *key,
                              const char *value,
                              const char *tag,
                              bool ignore_case,
                              asdfx_flat_t **out);
asdfx_table_t *asdfx_table_open(asdf_file_t *file, const char *path);
void asdfx_table_close(asdfx_table_t *table);
uint64_t asdfx_table_row_count(const asdfx_table_t *table);
size_t asdfx_table_column_count(const asdfx_table_t *table);
const asdfx_column_t *asdfx_table_column_at(const asdfx_table_t *table, size_t index);
const asdfx_column_t *asdfx_table_column(const asdfx_table_t *table, const char *name);
asdf_ndarray_err_t asdfx_table_read(asdfx_table_t *table,
                                    const char *name,
                                    uint64_t first,
                                    uint64_t count,
                                    asdf_scalar_datatype_t dst_t,
                                    void **dst);
asdf_ndarray_err_t asdfx_table_read_text(asdfx_table_t *table,
                                         const char *name,
                                         uint64_t first,
                                         uint64_t count,
                                         char ***out);
asdf_ndarray_err_t asdfx_table_cell(asdfx_table_t *table,
                                    const char *name,
                                    uint64_t row,
                                    asdf_ndarray_t **out);
asdf_value_err_t asdfx_quantity_get(asdf_file_t *file,
                                    const char *path,
                                    asdf_ndarray_t **values,
                                    char **unit);
asdf_value_err_t asdfx_quantity_get_double(asdf_file_t *file,
                                           const char *path,
                                           double *value,
                                           char **unit);
asdf_value_err_t asdfx_quantity_set(asdf_file_t *file,
                                    const char *path,
                                    const asdf_ndarray_t *values,
                                    const char *unit);
asdf_value_err_t asdfx_quantity_set_double(asdf_file_t *file,
                                           const char *path,
                                           double value,
                                           const char *unit);
asdf_value_err_t asdfx_table_set(asdf_file_t *file,
                                 const char *path,
                                 const asdfx_column_t *columns,
                                 size_t count);
asdf_value_t *asdfx_find_value(asdf_file_t *file, const char *path);
asdf_value_t *asdfx_find_below(asdf_value_t *value, const char *path);
asdf_value_err_t asdfx_value_explain(asdf_value_t *value,
                                     asdf_value_err_t status,
                                     const char *wanted);
asdf_value_err_t asdfx_remove(asdf_file_t *file, const char *path);
asdf_value_err_t asdfx_value_set_tag(asdf_value_t *value, const char *tag);
char *asdfx_value_yaml(asdf_value_t *value);
char *asdfx_version_warnings(asdf_file_t *file);
asdf_value_err_t asdfx_unflatten(asdf_file_t *file,
                                 const char *path,
                                 const asdfx_flat_t *flat,
                                 const asdf_ndarray_t *const *arrays,
                                 size_t count);
asdfx_schemas_t *asdfx_schemas_open(const char *const *folders, size_t count);
void asdfx_schemas_close(asdfx_schemas_t *schemas);
asdfx_report_t *asdfx_validate(asdf_file_t *file,
                               asdfx_schemas_t *schemas,
                               const char *schema,
                               bool strict);
const asdfx_problem_t *asdfx_report_problems(const asdfx_report_t *report,
                                             size_t *count);
const asdfx_problem_t *asdfx_report_unchecked(const asdfx_report_t *report,
                                              size_t *count);
void asdfx_report_free(asdfx_report_t *report);
asdf_ndarray_err_t asdfx_ndarray_slice(asdf_ndarray_t *ndarray,
                                       const asdfx_slice_t *slices,
                                       uint32_t count,
                                       asdf_ndarray_t **out);
asdf_ndarray_err_t asdfx_ndarray_transpose(asdf_ndarray_t *ndarray,
                                           const uint32_t *axes,
                                           asdf_ndarray_t **out);
asdf_ndarray_err_t asdfx_ndarray_reshape(asdf_ndarray_t *ndarray,
                                         const uint64_t *shape,
                                         uint32_t ndim,
                                         asdf_ndarray_t **out);
asdf_ndarray_err_t asdfx_ndarray_field(asdf_ndarray_t *ndarray,
                                       const char *name,
                                       asdf_ndarray_t **out);
asdf_ndarray_err_t asdfx_ndarray_field_at(asdf_ndarray_t *ndarray,
                                          uint32_t index,
                                          asdf_ndarray_t **out);
asdf_ndarray_err_t asdfx_ndarray_position(asdf_ndarray_t *ndarray,
                                          const uint64_t *indices,
                                          asdfx_order_t order,
                                          uint64_t *position);
asdf_ndarray_err_t asdfx_ndarray_indices(asdf_ndarray_t *ndarray,
                                         uint64_t position,
                                         asdfx_order_t order,
                                         uint64_t *indices);
asdf_ndarray_err_t asdfx_ndarray_read_tile_column_major(asdf_ndarray_t *ndarray,
                                                        const uint64_t *origin,
                                                        const uint64_t *shape,
                                                        asdf_scalar_datatype_t dst_t,
                                                        void **dst);
asdfx_wcs_t *asdfx_wcs_open(asdf_file_t *file, const char *path);
asdfx_wcs_t *asdfx_wcs_between(const asdfx_wcs_t *wcs,
                               const char *from,
                               const char *to);
void asdfx_wcs_close(asdfx_wcs_t *wcs);
const asdfx_wcs_info_t *asdfx_wcs_info(const asdfx_wcs_t *wcs);
int asdfx_wcs_pixel_to_world(const asdfx_wcs_t *wcs,
                             const double *pixel,
                             double *world,
                             bool with_bounding_box);
int asdfx_wcs_world_to_pixel(const asdfx_wcs_t *wcs,
                             const double *world,
                             double *pixel,
                             bool with_bounding_box);
int asdfx_wcs_pixels_to_world(const asdfx_wcs_t *wcs,
                              size_t count,
                              const double *const *pixel,
                              double *const *world,
                              bool with_bounding_box);
int asdfx_wcs_world_to_pixels(const asdfx_wcs_t *wcs,
                              size_t count,
                              const double *const *world,
                              double *const *pixel,
                              bool with_bounding_box);
int asdfx_wcs_handle_open(const asdfx_wcs_t *wcs, uint64_t *handle);
int asdfx_wcs_handle_convert(uint64_t handle,
                             bool to_pixel,
                             const double *input,
                             size_t ninput,
                             double *output,
                             size_t noutput,
                             bool with_bounding_box);
