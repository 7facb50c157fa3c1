// Validates a file as it is built, with the schemas in the folder that is given.
#include "check.h"
#include <asdf.h>
#include <asdf/extra.h>

int main(int count, char **words) {
    const char *missing = "no such folder";
    CHECK(count == 2 && !asdfx_schemas_open(&missing, 1));
    CHECK_HAS(asdf_error(NULL), missing);
    asdfx_schemas_t *schemas = asdfx_schemas_open((const char *const *)words + 1, 1);
    asdf_file_t *file = asdf_open(NULL);
    CHECK(schemas && !asdf_set_int32(file, "history", 5) && !asdf_set_int32(file, "mine", 1));
    asdf_value_t *mine = asdf_get_value(file, "mine");
    CHECK(!asdfx_value_set_tag(mine, "asdf://example.org/mine-1.0.0"));
    asdf_value_destroy(mine);

    size_t found;
    asdfx_report_t *report = asdfx_validate(file, schemas, NULL, false);
    const asdfx_problem_t *problems = asdfx_report_problems(report, &found);
    CHECK(report && found == 1 && problems[0].line == 0);
    CHECK_STR(problems[0].path, "/history");
    CHECK_STR(problems[0].schema, "http://stsci.edu/schemas/asdf/core/asdf-1.1.0");
    CHECK_HAS(problems[0].message, "5 is not of type");
    problems = asdfx_report_unchecked(report, &found);
    CHECK(found == 1 && problems[0].count == 1);
    CHECK_STR(problems[0].schema, "asdf://example.org/mine-1.0.0");
    asdfx_report_free(report);

    CHECK(!asdfx_remove(file, "history"));
    for (size_t strict = 0; strict < 2; strict++) {
        report = asdfx_validate(file, strict ? NULL : schemas, NULL, strict);
        asdfx_report_problems(report, &found);
        CHECK(report && found == strict);
        asdfx_report_free(report);
    }
    CHECK(!asdfx_validate(file, schemas, "no such schema.yaml", false));
    CHECK_HAS(asdf_error(file), "no such schema.yaml");
    asdfx_schemas_close(schemas);
    asdf_close(file);
    return 0;
}
