/* Finds and loads CUPTI. */
#ifndef ERT_LIBERT_TRACE_CUPTI_LIBRARY_H
#define ERT_LIBERT_TRACE_CUPTI_LIBRARY_H

#include "base/error.h"
#include "libert/trace/cupti_interface.h"

#define CUPTI_MEMBER(member, symbol, ...) int (*member)(__VA_ARGS__);

struct cupti_library {
    void *handle;
    const char *path;
    uint32_t version;
    EACH_CUPTI_FUNCTION(CUPTI_MEMBER)
};

extern struct cupti_library cupti;

/* The copy that the process has; else the one beside its CUDA runtime, on the library path, or in
 * the toolkit. */
bool cupti_load(struct error *error);

/* Takes what a function of CUPTI returned. */
bool cupti_check(int status, struct error *error);

#endif
