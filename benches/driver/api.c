#include "api.h"

#include <dlfcn.h>

#include "driver.h"

struct api api;

static void missing(void) { fail("the library lacks a function that this job calls"); }

void api_load(const char *library) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        fail("%s", dlerror());
#define API_LOAD(name) api.name = dlsym(handle, "asdf_" #name) ?: (void *)missing;
    API_CALLS(API_LOAD)
}
