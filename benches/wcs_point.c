/* A worker of wcs.py: `wcs_point ours|wcslib forward|backward SOURCE POINTS`.
 *
 * It converts the pairs of doubles in the file POINTS, with a call for each. SOURCE is an ASDF file
 * for us, and the cards of a FITS header for wcslib. The digest is the mean result. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <asdf/extra.h>
#include <wcslib/wcs.h>
#include <wcslib/wcshdr.h>

static double points[1 << 18];

static size_t load(const char *path, void *into, size_t room) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(1);
    }
    size_t size = fread(into, 1, room, file);
    fclose(file);
    return size;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static struct wcsprm *read_header(const char *path) {
    static char cards[1 << 16];
    int count = load(path, cards, sizeof cards) / 80, rejected, found;
    struct wcsprm *wcs;
    return wcspih(cards, count, WCSHDR_all, 0, &rejected, &found, &wcs) || wcsset(wcs) ? NULL : wcs;
}

/* FITS counts pixels from 1. */
static int with_wcslib(struct wcsprm *wcs, int is_forward, const double *in, double *out) {
    double plane[2], phi, theta;
    int status;
    if (is_forward) {
        return wcsp2s(wcs, 1, 2, (double[]){in[0] + 1, in[1] + 1}, plane, &phi, &theta, out, &status);
    }
    int failed = wcss2p(wcs, 1, 2, in, &phi, &theta, plane, out, &status);
    out[0]--;
    out[1]--;
    return failed;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        return 1;
    }
    int is_forward = strcmp(argv[2], "forward") == 0;
    asdfx_wcs_t *ours = strcmp(argv[1], "ours") ? NULL : asdfx_wcs_open(asdf_open(argv[3], "r"), NULL);
    struct wcsprm *theirs = strcmp(argv[1], "wcslib") ? NULL : read_header(argv[3]);
    size_t count = load(argv[4], points, sizeof points) / (2 * sizeof(double));
    if (!ours && !theirs) {
        return 1;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        double start = now(), sum = 0, out[2];
        for (const double *in = points; in < points + 2 * count; in += 2) {
            int failed = theirs       ? with_wcslib(theirs, is_forward, in, out)
                         : is_forward ? asdfx_wcs_pixel_to_world(ours, in, out, true)
                                      : asdfx_wcs_world_to_pixel(ours, in, out, true);
            if (failed) {
                return 1;
            }
            sum += out[0] + out[1];
        }
        printf("%.9f %.17g\n", now() - start, sum / count);
    }
}
