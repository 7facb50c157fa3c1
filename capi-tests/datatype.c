/* Datatypes as C describes them: names, sizes, copies, and as values of the tree. */
#include "arrays.h"

static const uint64_t PAIR[] = {2};

static asdf_datatype_t field(const char *name, asdf_scalar_datatype_t type, uint64_t size) {
    asdf_datatype_t made = ZERO;
    made.name = name;
    made.type = type;
    made.size = size;
    return made;
}

static asdf_datatype_t record(const char *name, const asdf_datatype_t *fields, uint32_t count) {
    asdf_datatype_t made = field(name, ASDF_DATATYPE_STRUCTURED, 0);
    made.fields = fields;
    made.nfields = count;
    return made;
}

static void names_and_sizes(void) {
    const char *names[] = {"int8",    "uint8",     "int16",      "uint16",  "int32",
                           "uint32",  "int64",     "uint64",     "float16", "float32",
                           "float64", "complex64", "complex128", "bool8"};
    const size_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 8, 16, 1};
    for (size_t at = 0; at < COUNT(names); at++) {
        asdf_datatype_t type = field(NULL, asdf_scalar_datatype_from_string(names[at]), 0);
        CHECK_EQ(type.type, at + 1);
        CHECK_STR(asdf_scalar_datatype_to_string(type.type), names[at]);
        CHECK_EQ(asdf_scalar_datatype_size(type.type), sizes[at]);
        CHECK(asdf_datatype_size(&type) == sizes[at] && type.size == sizes[at]);
    }
    CHECK_EQ(asdf_scalar_datatype_from_string("int"), ASDF_DATATYPE_UNKNOWN);
    CHECK_EQ(asdf_scalar_datatype_from_string(NULL), ASDF_DATATYPE_UNKNOWN);
    CHECK_EQ(asdf_datatype_size(NULL), 0);

    const uint64_t vast[] = {(uint64_t)1 << 60};
    asdf_datatype_t halves[] = {field("a", ASDF_DATATYPE_INT64, 0), ZERO};
    halves[0].ndim = 1;
    halves[0].shape = vast;
    halves[1] = halves[0];
    asdf_datatype_t whole = record(NULL, halves, 2);
    CHECK(asdf_datatype_size(&whole) == UINT64_MAX);
}

static void check_star(const asdf_datatype_t *star) {
    CHECK(star->type == ASDF_DATATYPE_STRUCTURED && star->size == 12 + 2 * (4 + 3));
    CHECK_EQ(star->nfields, 2);
    const asdf_datatype_t *label = &star->fields[0], *bands = &star->fields[1];
    CHECK_STR(label->name, "label");
    CHECK(label->type == ASDF_DATATYPE_UCS4 && label->size == 12);
    CHECK(bands->ndim == 1 && bands->shape[0] == 2 && bands->nfields == 2);
    CHECK_EQ(bands->fields[0].byteorder, ASDF_BYTEORDER_BIG);
    CHECK_STR(bands->fields[1].name, "no");
}

static void records_are_written_read_and_copied(void) {
    asdf_datatype_t band[] = {field("flux", ASDF_DATATYPE_FLOAT32, 0),
                              field("no", ASDF_DATATYPE_ASCII, 3)};
    band[0].byteorder = ASDF_BYTEORDER_BIG;
    asdf_datatype_t fields[] = {field("label", ASDF_DATATYPE_UCS4, 12), record("bands", band, 2)};
    fields[1].ndim = 1;
    fields[1].shape = PAIR;
    asdf_datatype_t star = record(NULL, fields, 2), *read = NULL, on_stack;
    CHECK_EQ(asdf_datatype_size(&star), 26);

    asdf_file_t *file = new_file();
    CHECK_EQ(asdf_set_datatype(file, "star", &star), ASDF_VALUE_OK);
    CHECK_EQ(asdf_set_value(file, "text", asdf_value_of_datatype(file, fields)), ASDF_VALUE_OK);
    CHECK_EQ(asdf_set_string0(file, "plain", "int8"), ASDF_VALUE_OK);
    file = reopened(file);
    CHECK(asdf_is_datatype(file, "star") && !asdf_is_datatype(file, "plain"));
    CHECK_EQ(asdf_get_datatype(file, "plain", &read), ASDF_VALUE_ERR_TYPE_MISMATCH);

    asdf_value_t *value = asdf_get_value(file, "text");
    CHECK(asdf_value_is_datatype(value) && asdf_value_as_datatype(value, &read) == ASDF_VALUE_OK);
    CHECK(read->type == ASDF_DATATYPE_UCS4 && read->size == 12);
    asdf_datatype_destroy(read);
    asdf_value_destroy(value);

    CHECK_EQ(asdf_get_datatype(file, "star", &read), ASDF_VALUE_OK);
    const asdf_datatype_t *list[] = {read, NULL};
    asdf_datatype_t *copy = asdf_datatype_copy(file, read);
    asdf_datatype_t **copies = asdf_datatype_array_copy(file, list);
    CHECK(asdf_datatype_copy_into(file, &star, &on_stack) && !copies[1]);
    check_star(read);
    asdf_datatype_destroy(read);
    asdf_close(file);
    check_star(copy);
    check_star(copies[0]);
    check_star(&on_stack);
    asdf_datatype_destroy(copy);
    asdf_datatype_destroy(copies[0]);
    free(copies);
    asdf_datatype_deinit(&on_stack);
    CHECK(!on_stack.fields && !on_stack.nfields);
}

static void unusable_types_are_refused_with_their_cause(void) {
    asdf_file_t *file = new_file();
    asdf_datatype_t byte = field("a", ASDF_DATATYPE_INT8, 0), padded = record(NULL, &byte, 1);
    asdf_datatype_t own_field = record("a", &own_field, 1);
    padded.size = 8;
    const asdf_datatype_t types[] = {
        field(NULL, ASDF_DATATYPE_UNKNOWN, 0), field(NULL, ASDF_DATATYPE_UCS4, 5),
        record(NULL, NULL, 2), padded, own_field};
    const char *causes[] = {"unknown", "characters", "NULL", "packed", "nested"};
    for (size_t at = 0; at < COUNT(types); at++) {
        CHECK_EQ(asdf_set_datatype(file, "a", &types[at]), ASDF_VALUE_ERR_EMIT_FAILURE);
        CHECK_HAS(asdf_error(file), causes[at]);
    }
    CHECK(!asdf_datatype_copy(file, &own_field));
    asdf_close(file);
}

int main(void) {
    names_and_sizes();
    records_are_written_read_and_copied();
    unusable_types_are_refused_with_their_cause();
    return 0;
}
