/* Reads a 5 x 20 x 300 cube whose pixels are 10000 z + 300 y + x, with NaN at (4, 0, 0): from a
 * plain file, from one with derived data, and from one whose derived data is stale. */
#include <asdf/extra.h>
#include <math.h>

#include "check.h"

#define OK(call) CHECK_EQ(call, ASDF_NDARRAY_OK)
#define AXES(...) ((const uint64_t[]){__VA_ARGS__})

static void check_pixels(const asdfx_cube_t *cube) {
    float *region = NULL;
    OK(asdfx_cube_read_region(
        cube, AXES(1, 2, 3), AXES(2, 2, 4), AXES(2, 1, 10), ASDF_DATATYPE_SOURCE, (void **)&region));
    CHECK_EQ(region[0], 10603);
    CHECK_EQ(region[15], 30933);
    free(region);

    double values[100];
    void *into = values;
    OK(asdfx_cube_read_slice(cube, 0, 1, AXES(99, 99, 7), ASDF_DATATYPE_FLOAT64, &into));
    for (int n = 0; n < 100; n++)
        CHECK_EQ(values[n], 10000 * (n / 20) + 300 * (n % 20) + 7);
    OK(asdfx_cube_read_profile(cube, 0, AXES(0, 19, 299), ASDF_DATATYPE_FLOAT64, &into));
    CHECK_EQ(values[3], 35999);
    OK(asdfx_cube_read_mipmap(
        cube, 2, AXES(4, 0, 0), AXES(1, 1, 2), NULL, ASDF_DATATYPE_FLOAT64, &into));
    CHECK_EQ(values[0], (float)((40001 + 40300 + 40301) / 3.0));
    CHECK_EQ(values[1], 40152.5);
    OK(asdfx_cube_mean_spectrum(cube, 0, 0, 0, 1, 3, values));
    CHECK_EQ(values[1], 10001);
    CHECK_EQ(values[4], 40001.5);
    CHECK_EQ(asdfx_cube_read_profile(cube, 0, AXES(0, 0, 1), ASDF_DATATYPE_INT16, &into),
             ASDF_NDARRAY_ERR_OVERFLOW);
}

static void check_statistics(const asdfx_cube_t *cube) {
    asdfx_cube_stats_t stats;
    OK(asdfx_cube_stats(cube, 0, ASDFX_CUBE_ALL_CHANNELS, &stats));
    CHECK(stats.min == 0 && stats.max == 45999 && stats.non_finite == 1 && stats.finite == 29999);
    OK(asdfx_cube_stats(cube, 0, 1, &stats));
    CHECK_EQ(stats.mean, 12999.5);
    CHECK(fabs(stats.stddev - sqrt((6000.0 * 6000 - 1) / 12)) < 1e-6);
    OK(asdfx_cube_profile_stats(cube, 0, 0, 0, &stats));
    CHECK(stats.sum == 60000 && stats.sum_of_squares == 14e8 && stats.non_finite == 1);

    uint64_t counts[77], total = 0;
    double edges[78], found[3];
    OK(asdfx_cube_histogram(cube, 0, 1, counts, edges));
    for (int bin = 0; bin < 77; bin++)
        total += counts[bin];
    CHECK(total == 6000 && edges[0] == 10000 && edges[77] == 15999);
    OK(asdfx_cube_percentiles(cube, 0, 1, (const double[]){0, 50, 100}, 3, found));
    CHECK(found[0] == 10000 && found[1] == 12999.5 && found[2] == 15999);
    OK(asdfx_cube_estimate_percentiles(cube, 0, 1, (const double[]){0, 50, 100}, 3, found));
    CHECK(found[0] == 10000 && fabs(found[1] - 12999.5) < 1 && found[2] == 15999);
}

static void check_refusals(const asdfx_cube_t *cube, asdf_file_t *file) {
    void *none = NULL;
    const asdf_scalar_datatype_t own = ASDF_DATATYPE_SOURCE;
    const uint64_t *zero = AXES(0, 0, 0), *one = AXES(1, 1, 1);
    CHECK_EQ(asdfx_cube_read_region(cube, zero, AXES(1, 1, 2), AXES(1, 1, UINT64_MAX), own, &none),
             ASDF_NDARRAY_ERR_OUT_OF_BOUNDS);
    CHECK_HAS(asdf_error(file), "does not fit");
    CHECK_EQ(asdfx_cube_stats(cube, 0, -2, NULL), ASDF_NDARRAY_ERR_OUT_OF_BOUNDS);
    CHECK_EQ(asdfx_cube_read_region(cube, zero, one, zero, own, &none), ASDF_NDARRAY_ERR_INVAL);
    CHECK_EQ(asdfx_cube_read_region(cube, NULL, one, NULL, own, &none), ASDF_NDARRAY_ERR_INVAL);
    CHECK_EQ(asdfx_cube_read_region(NULL, zero, one, NULL, own, &none), ASDF_NDARRAY_ERR_INVAL);
    CHECK_EQ(asdfx_cube_read_slice(cube, 1, 1, zero, own, &none), ASDF_NDARRAY_ERR_INVAL);
    CHECK_EQ(asdfx_cube_read_profile(cube, 3, zero, own, &none), ASDF_NDARRAY_ERR_INVAL);
    CHECK_EQ(asdfx_cube_read_mipmap(cube, 3, zero, one, NULL, own, &none), ASDF_NDARRAY_ERR_INVAL);
    CHECK(!none);
    CHECK(!asdfx_cube_open(file, "line"));
    CHECK_HAS(asdf_error(file), "2 to 4 axes");
    CHECK(!asdfx_cube_open(file, NULL) && !asdfx_cube_open(NULL, "data") && !asdfx_cube_info(NULL));
    asdfx_cube_close(NULL);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 4);
    for (int n = 1; n < argc; n++) {
        asdf_file_t *file = asdf_open(argv[n], "r");
        asdfx_cube_t *cube = asdfx_cube_open(file, "data");
        CHECK(cube);
        const asdfx_cube_info_t *info = asdfx_cube_info(cube);
        CHECK(info->ndim == 3 && info->shape[2] == 300 && info->top_factor == 4 && info->bins == 77);
        CHECK_EQ(info->datatype, ASDF_DATATYPE_FLOAT32);
        CHECK_EQ(info->has_permuted + info->has_mipmaps + info->has_statistics +
                     info->has_profile_statistics + info->has_histograms,
                 n == 2 ? 5 : 0);
        CHECK_EQ(info->fallback_reason != NULL, n == 3);
        CHECK(info->axes[0] == -1 && info->axes[1] == 0 && info->axes[3] == 2);
        asdfx_cube_t *turned = asdfx_cube_open_as(file, "data", "y,x,z");
        CHECK(turned && asdfx_cube_info(turned)->axes[1] == 2);
        asdfx_cube_close(turned);
        CHECK(!asdfx_cube_open_as(file, "data", "y,x"));
        CHECK(!asdfx_cube_open_as(file, "data", "y,x,\xff"));
        check_statistics(cube);
        check_refusals(cube, file);
        asdf_close(file);
        check_pixels(cube);
        asdfx_cube_close(cube);
    }
    return 0;
}
