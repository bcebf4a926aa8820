/* What ert, libert and the tracing library (lib/ert/trace.so) agree on. */
#ifndef ERT_PROTOCOL_GPU_TRACE_H
#define ERT_PROTOCOL_GPU_TRACE_H

#include <stdint.h>

#define TRACE_MODULE "trace"

/* The folder in which each traced process keeps a profile of its own. The first one makes it. */
#define TRACE_FOLDER_VARIABLE "ERT_TRACE"
#define TRACER_VARIABLE "CUDA_INJECTION64_PATH"

struct region_label {
    const void *parent; /* NULL at the top */
    const char *name, *kind, *device;
};

/* The tracer asks libert at each launch, so regions cost no more for being traced. */
struct region_source {
    const void *(*current)(void); /* of the calling thread, or NULL; regions are never freed */
    struct region_label (*describe)(const void *region);
    int64_t (*begin_ns)(const void *region); /* of the current region or one around it */
};

typedef void region_follower(const struct region_source *source);
#define TRACE_FOLLOW_REGIONS "ert_trace_follow_regions"

#endif
