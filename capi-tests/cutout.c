/* Stamps of examples/roman_l2.asdf, and tiles that leave their array. */
#include <asdf.h>
#include <asdf/extra.h>
#include <math.h>
#include <stdint.h>

#include "check.h"

static void check_tile(asdf_ndarray_t *data, int64_t y, int64_t x, uint64_t height, uint64_t width) {
    const double fill = -7;
    double *tile = NULL, *all = NULL;
    CHECK(!asdf_ndarray_read_all(data, ASDF_DATATYPE_FLOAT64, (void **)&all));
    CHECK(!asdfx_ndarray_read_tile_filled(data, (int64_t[]){y, x}, (uint64_t[]){height, width},
                                          ASDF_DATATYPE_FLOAT64, &fill, (void **)&tile));
    for (uint64_t n = 0; n < height * width; n++) {
        uint64_t row = (uint64_t)y + n / width, column = (uint64_t)x + n % width;
        CHECK_EQ(tile[n], row < 96 && column < 96 ? all[row * 96 + column] : fill);
    }
    free(tile);
    free(all);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 4); /* the file, and the position of column 2, row 50 */
    asdf_file_t *file = asdf_open(argv[1], "r");
    double ra, dec;
    CHECK(asdfx_parse_angle(argv[2], true, &ra) && asdfx_parse_angle(argv[3], false, &dec));
    CHECK(!asdfx_parse_angle("91:00:00", false, NULL));
    CHECK_HAS(asdf_error(NULL), "-90 to 90");

    CHECK_EQ(asdfx_cutout(file, "one.asdf", ra, dec, 5), ASDF_NDARRAY_OK);
    CHECK_EQ(asdfx_cutout(file, NULL, ra, dec, 5), ASDF_NDARRAY_ERR_INVAL);
    CHECK_EQ(asdfx_cutout(file, "none.asdf", NAN, dec, 5), ASDF_NDARRAY_ERR_INVAL);
    asdfx_stamp_t stamps[] = {{"far.asdf", ra, -dec, 9, 9, 0, 0}, {"edge.asdf", ra, dec, 9, 3, 0, 0}};
    CHECK_EQ(asdfx_cutouts(file, "roman/dq", "roman/meta/wcs", stamps, 2),
             ASDF_NDARRAY_ERR_OUT_OF_BOUNDS);
    CHECK_HAS(asdf_error(file), "outside the image");
    CHECK_EQ(stamps[0].width, 0);
    CHECK(stamps[1].x == 0 && stamps[1].y == 49 && stamps[1].width == 7 && stamps[1].height == 3);

    asdf_ndarray_t *data = NULL;
    CHECK(!asdf_get_ndarray(file, "roman/data", &data));
    const int64_t starts[] = {INT64_MIN, -5, -2, 0, 40, 94, 96, INT64_MAX - 9};
    for (int n = 0; n < 64; n++)
        check_tile(data, starts[n / 8], starts[n % 8], 4, 5);
    check_tile(data, -1, -2, 99, 100);
    asdf_ndarray_destroy(data);
    asdf_close(file);
    return 0;
}
