/* Reads a JWST product that stdatamodels saved as FITS, and prints the sky position of a pixel.
 *
 *   embedded FILE DQ     DQ is the flag at row 7, column 9.
 */
#include <asdf/extra.h>

#include "arrays.h"

static void arrays_are_the_hdus(asdf_file_t *file, double flag) {
    asdf_ndarray_t *data = NULL, *dq = NULL;
    CHECK_EQ(asdf_get_ndarray(file, "data", &data), ASDF_VALUE_OK);
    CHECK(data->ndim == 2 && data->shape[0] == 40 && data->shape[1] == 50);
    float tile[4];
    void *out = tile;
    CHECK_EQ(asdf_ndarray_read_tile_2d(data, 4, 2, 2, 2, NULL, ASDF_DATATYPE_FLOAT32, &out), 0);
    CHECK(tile[0] == 26 && tile[1] == 26.25 && tile[2] == 38.5 && tile[3] == 38.75);

    /* FITS stores these as signed numbers with an offset. */
    const uint64_t at[] = {7, 9};
    CHECK_EQ(asdf_get_ndarray(file, "dq", &dq), ASDF_VALUE_OK);
    CHECK_EQ(dq->datatype.type, ASDF_DATATYPE_UINT32);
    CHECK_EQ(asdf_ndarray_read_uint32_at(dq, at, NULL), flag);
    size_t size = 0;
    const uint32_t *flags = asdf_ndarray_data(dq, &size);
    CHECK(flags && size == 8000 && flags[7 * 50 + 9] == flag);
    asdf_ndarray_destroy(data);
    asdf_ndarray_destroy(dq);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 3);
    asdf_file_t *file = open_path(argv[1], "rw");
    const char *instrument = NULL;
    double seconds = 0;
    CHECK_EQ(asdf_get_string0(file, "meta/instrument/name", &instrument), ASDF_VALUE_OK);
    CHECK_STR(instrument, "NIRCAM");
    CHECK_EQ(asdf_get_double(file, "meta/exposure/exposure_time", &seconds), ASDF_VALUE_OK);
    CHECK_EQ(seconds, 10.5);
    arrays_are_the_hdus(file, atof(argv[2]));

    asdfx_wcs_t *wcs = asdfx_wcs_open(file, "meta/wcs");
    double pixel[] = {3, 4}, sky[2];
    CHECK_EQ(asdfx_wcs_pixel_to_world(wcs, pixel, sky, false), 0);
    printf("%.17g %.17g\n", sky[0], sky[1]);
    asdfx_wcs_close(wcs);

    CHECK(asdf_write_to_file(file, argv[1]) != 0);
    CHECK_HAS(asdf_error(file), "cannot replace the FITS file");
    CHECK_EQ(asdf_write_to_file(file, "saved.asdf"), 0);
    asdf_close(file);
    return 0;
}
