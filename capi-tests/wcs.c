/* `wcs FILE RA DEC`: the asdfx_wcs_ calls on a Roman WCS, whose pixel (100, 200) is at RA and DEC. */
#include <math.h>
#include <pthread.h>

#include <asdf/extra.h>

#include "check.h"

enum { COUNT = 100, THREADS = 4 };

static asdfx_wcs_t *wcs;
static double sky[2];

static void check_near(const double *got, double first, double second, double tolerance) {
    CHECK(fabs(got[0] - first) < tolerance && fabs(got[1] - second) < tolerance);
}

static void *there_and_back(void *unused) {
    double x[COUNT], y[COUNT];
    for (int n = 0; n < COUNT; n++) {
        x[n] = 100 + n;
        y[n] = 200 - 3 * n;
    }
    const double *in[] = {x, y};
    double *out[] = {y, x};
    CHECK_EQ(asdfx_wcs_pixels_to_world(wcs, COUNT, in, out, true), 0);
    check_near(sky, y[0], x[0], 1e-11);
    CHECK(isnan(x[COUNT - 1]));

    double point[] = {y[1], x[1]};
    CHECK_EQ(asdfx_wcs_world_to_pixel(wcs, point, point, true), 0);
    check_near(point, 101, 197, 0.1);
    CHECK_EQ(asdfx_wcs_world_to_pixels(wcs, COUNT, (const double *[]){y, x}, out, true), 0);
    check_near(point, y[1], x[1], 1e-9);
    return unused;
}

static void check_description(void) {
    const asdfx_wcs_info_t *info = asdfx_wcs_info(wcs);
    CHECK(info->pixel == &info->frames[0] && info->world == &info->frames[info->nframes - 1]);
    CHECK_STR(info->pixel->name, "detector");
    CHECK_EQ(info->world->naxes, 2);
    const asdfx_wcs_axis_t *dec = &info->world->axes[1];
    CHECK_STR(dec->unit, "deg");
    CHECK_STR(dec->physical_type, "pos.eq.dec");
    CHECK_STR(dec->system, "icrs");
    CHECK_EQ(dec->kind, ASDFX_WCS_LATITUDE);
    check_near(&info->bounding_box[2], -0.5, 4087.5, 1e-12);
    CHECK_EQ(info->dependence[0], 3);
}

static void check_frames_and_handles(void) {
    double v2v3[2], world[2];
    asdfx_wcs_t *first = asdfx_wcs_between(wcs, "detector", "v2v3");
    asdfx_wcs_t *rest = asdfx_wcs_between(wcs, "v2v3", "world");
    uint64_t handle;
    CHECK_EQ(asdfx_wcs_handle_open(rest, &handle), 0);
    asdfx_wcs_close(rest);
    CHECK_EQ(asdfx_wcs_pixel_to_world(first, (double[]){100, 200}, v2v3, true), 0);
    CHECK_EQ(asdfx_wcs_handle_convert(handle, false, v2v3, 2, world, 2, true), 0);
    check_near(world, sky[0], sky[1], 1e-11);
    CHECK_EQ(asdfx_wcs_handle_convert(handle, true, world, 2, v2v3, 1, true), -1);
    asdfx_handle_close(handle);
    CHECK_EQ(asdfx_wcs_handle_convert(handle, true, world, 2, v2v3, 2, true), -1);
    asdfx_wcs_close(first);
}

static void check_bad_calls(asdf_file_t *file) {
    double values[2] = {0};
    CHECK(!asdfx_wcs_open(file, "roman"));
    CHECK_HAS(asdf_error(file), "not a WCS");
    CHECK(!asdfx_wcs_open(NULL, NULL) && !asdfx_wcs_info(NULL));
    CHECK(!asdfx_wcs_between(wcs, "detector", "sky"));
    CHECK_HAS(asdfx_last_error(NULL, NULL), "no frame \"sky\"");
    CHECK_EQ(asdfx_wcs_pixel_to_world(NULL, values, values, true), -1);
    CHECK_EQ(asdfx_wcs_pixel_to_world(wcs, values, NULL, true), -1);
    const double *in[] = {values, values};
    CHECK_EQ(asdfx_wcs_pixels_to_world(wcs, 2, in, (double *[]){values, values}, true), -1);
    CHECK_HAS(asdfx_last_error(NULL, NULL), "overlap");
    CHECK_EQ(asdfx_wcs_pixels_to_world(wcs, 0, NULL, NULL, true), 0);
    asdfx_wcs_close(NULL);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 4);
    sky[0] = atof(argv[2]);
    sky[1] = atof(argv[3]);
    asdf_file_t *file = asdf_open(argv[1], "r");
    asdfx_wcs_close(asdfx_wcs_open(file, NULL));
    CHECK(wcs = asdfx_wcs_open(file, "roman/meta/wcs"));
    check_bad_calls(file);
    asdf_close(file);

    pthread_t threads[THREADS];
    for (int n = 0; n < THREADS; n++) {
        CHECK_EQ(pthread_create(&threads[n], NULL, there_and_back, NULL), 0);
    }
    for (int n = 0; n < THREADS; n++) {
        CHECK_EQ(pthread_join(threads[n], NULL), 0);
    }
    check_description();
    check_frames_and_handles();
    asdfx_wcs_close(wcs);
}
