// Recording errors and logging. With an argument, logs one message at each level to stderr.
#include <asdf.h>
#include <assert.h>
#include <errno.h>

static bool same(const char *left, const char *right) {
    return left && strcmp(left, right) == 0;
}

static asdf_file_t *open_with(asdf_log_cfg_t log) {
    return asdf_open_mem_ex(NULL, 0, &(asdf_config_t){.log = log});
}

typedef struct {
    asdf_file_t *file;
    int calls;
    asdf_log_level_t level;
    char text[6000];
} heard_t;

static void listen(const asdf_log_rec_t *rec, void *userdata) {
    heard_t *heard = userdata;
    if (same(rec->msg, "echo"))
        ASDF_ERROR_OOM(heard->file);
    assert(same(rec->package, "libasdf") && same(rec->file, __FILE__) && rec->lineno > 0);
    heard->calls++;
    heard->level = rec->level;
    strcpy(heard->text, rec->msg);
    errno = EDOM;
}

static void errors_are_kept_and_logged(heard_t *heard) {
    asdf_file_t *file = heard->file;
    assert(!asdf_error(file) && asdf_error_code(file) == ASDF_ERR_NONE);

    ASDF_ERROR_SYSTEM(file, ENOENT);
    assert(same(asdf_error(file), strerror(ENOENT)) && asdf_error_errno(file) == ENOENT);
    assert(heard->level == ASDF_LOG_ERROR && same(heard->text, asdf_error(file)));
    assert(!asdf_error(NULL));

    ASDF_ERROR_COMMON(file, ASDF_ERR_EXTENSION_NOT_FOUND, "wcs");
    assert(heard->level == ASDF_LOG_WARN && strstr(heard->text, "wcs") && !asdf_error_errno(file));
    ASDF_ERROR_COMMON(file, ASDF_ERR_UNKNOWN_COMPRESSION, "\033[2J");
    assert(same(asdf_error(file), "unknown compression type: \\u{1b}[2J"));
    ASDF_ERROR_COMMON(file, (asdf_error_code_t)999);
    assert(asdf_error_code(file) == ASDF_ERR_UNKNOWN_STATE);

    heard->calls = 0;
    ASDF_ERROR_COMMON(file, ASDF_ERR_NONE);
    assert(!asdf_error(file) && asdf_error_code(file) == ASDF_ERR_NONE && heard->calls == 0);

    ASDF_ERROR_OOM((asdf_value_t *)NULL);
    assert(same(asdf_error(NULL), "out of memory") && heard->calls == 0);
}

static void a_handler_gets_whole_messages_and_may_reenter(heard_t *heard) {
    errno = EINTR;
    ASDF_LOG(heard->file, ASDF_LOG_INFO, "%s %d %d %d %.2f %5000s", "a", 1, 2, 3, 0.25, "z");
    assert(errno == EINTR && strlen(heard->text) == 5013);
    assert(strncmp(heard->text, "a 1 2 3 0.25  ", 14) == 0);

    heard->calls = 0;
    ASDF_LOG(heard->file, ASDF_LOG_DEBUG, "below the threshold");
    ASDF_LOG(heard->file, ASDF_LOG_NONE, "not a level");
    assert(heard->calls == 0);
    ASDF_LOG(heard->file, ASDF_LOG_INFO, "echo");
    assert(heard->calls == 2 && asdf_error_code(heard->file) == ASDF_ERR_OUT_OF_MEMORY);
}

static void the_default_handler_writes_the_chosen_fields(void) {
    asdf_log_cfg_t log = {
        .stream = tmpfile(),
        .level = ASDF_LOG_WARN,
        .no_color = true,
        .handler = asdf_log_default_handler,
        .handler_userdata = "ignored",
    };
    asdf_file_t *file = open_with(log);
    asdf_file_log(file, ASDF_LOG_WARN, "file.c", 12, "%s", "text");
    asdf_close(file);
    log.fields = ASDF_LOG_FIELD_LINE | ASDF_LOG_FIELD_MSG;
    asdf_log_default_handler(&(asdf_log_rec_t){ASDF_LOG_INFO, "mine", "f.c", 3, "\a"}, &log);

    char written[100] = "";
    rewind(log.stream);
    assert(fread(written, 1, sizeof written - 1, log.stream) > 0);
    assert(same(written, "[WARN ] (libasdf)file.c:12: text\n3: \\u{7}\n"));
    fclose(log.stream);
}

int main(int count, char **arguments) {
    if (count > 1) {
        asdf_file_t *file = open_with((asdf_log_cfg_t){.level = atoi(arguments[1])});
        for (int level = ASDF_LOG_TRACE; level <= ASDF_LOG_FATAL; level++)
            ASDF_LOG(file, level, "%d", level);
        asdf_close(file);
        return 0;
    }
    static heard_t heard;
    asdf_log_cfg_t log = {.level = ASDF_LOG_INFO, .handler = listen, .handler_userdata = &heard};
    heard.file = open_with(log);
    errors_are_kept_and_logged(&heard);
    a_handler_gets_whole_messages_and_may_reenter(&heard);
    asdf_close(heard.file);
    the_default_handler_writes_the_chosen_fields();
    return 0;
}
