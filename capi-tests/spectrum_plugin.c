/* An extension in a shared object of its own, whose type holds an array. */
#define _POSIX_C_SOURCE 200809L
#include <asdf/extension_util.h>
#include <stdlib.h>
#include <string.h>

#include "spectrum.h"

static asdf_value_t *serialize(asdf_file_t *file, const void *object, const void *userdata) {
    const spectrum_t *spectrum = object;
    if (!spectrum->target)
        return NULL;
    asdf_ndarray_t flux = {
        .datatype = {.type = ASDF_DATATYPE_FLOAT32}, .ndim = 1, .shape = &spectrum->length};
    memcpy(asdf_ndarray_data_alloc(&flux), spectrum->flux, spectrum->length * sizeof(float));
    asdf_mapping_t *map = asdf_mapping_create(file);
    asdf_mapping_set_string0(map, "target", spectrum->target);
    asdf_mapping_set_string0(map, "unit", userdata);
    asdf_mapping_set_double(map, "redshift", spectrum->redshift);
    asdf_mapping_set(map, "flux", asdf_value_of_ndarray(file, &flux));
    return asdf_value_of_mapping(map);
}

static asdf_value_err_t deserialize(asdf_value_t *value, const void *userdata, void **out) {
    (void)userdata;
    asdf_mapping_t *map;
    asdf_ndarray_t *flux;
    const char *target;
    double redshift = 0;
    if (asdf_value_as_mapping(value, &map) ||
        asdf_get_required_property(map, "target", ASDF_VALUE_STRING, NULL, &target) ||
        asdf_get_optional_property(map, "redshift", ASDF_VALUE_DOUBLE, NULL, &redshift) > 0 ||
        asdf_get_required_property(map, "flux", ASDF_VALUE_EXTENSION, ASDF_CORE_NDARRAY_TAG, &flux))
        return ASDF_VALUE_ERR_PARSE_FAILURE;
    /* Like some real extensions, it fills an object that its caller supplies. */
    spectrum_t *spectrum = *out ? *out : malloc(sizeof *spectrum);
    void *values = NULL;
    asdf_ndarray_read_all(flux, ASDF_DATATYPE_FLOAT32, &values);
    *spectrum = (spectrum_t){strdup(target), redshift, asdf_ndarray_size(flux), values};
    asdf_ndarray_destroy(flux);
    *out = spectrum;
    return ASDF_VALUE_OK;
}

static void deinit(void *object) {
    spectrum_t *spectrum = object;
    free(spectrum->target);
    free(spectrum->flux);
}

static const asdf_extension_vtab_t vtab = {serialize, deserialize, .deinit = deinit};

ASDF_REGISTER_EXTENSION(spectrum, spectrum_t, &libasdf_software, &vtab, "Jy", SPECTRUM_TAG,
                        "example.org:spectrum-1.0.0")
