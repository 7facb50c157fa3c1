/* The type of the extension in spectrum_plugin.c. */
#include <asdf.h>

#define SPECTRUM_TAG "asdf://example.org/tags/spectrum-1.1.0"

typedef struct {
    char *target;
    double redshift;
    uint64_t length;
    float *flux;
} spectrum_t;

ASDF_DECLARE_EXTENSION(spectrum, spectrum_t);
