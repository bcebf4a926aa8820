#include "libert/trace_link.h"

#include <dlfcn.h>

#include "base/text.h"
#include "libert/report/report.h"
#include "libert/tree/thread_tree.h"
#include "protocol/gpu_trace.h"

static _Atomic(const struct session *) traced_session;

static const struct path *without_links(const struct path *path)
{
    while (path && path->key.kind == CALL_LINK)
        path = path->key.parent;
    return path;
}

/* A thread with no region of its own works for the main thread's. */
static const void *current_region(void)
{
    const struct tally *open = own_tree ? own_tree->open : NULL;
    const struct session *session = traced_session;
    return without_links(open ? open->path : atomic_load(&session->anchor));
}

static struct region_label describe_region(const void *region)
{
    const struct path_key *key = &((const struct path *)region)->key;
    return (struct region_label){without_links(key->parent), key->name, report_kind_name(key->kind),
                                 report_device_name(key->gpu)};
}

static int64_t begin_of_region(const void *region)
{
    for (const struct tally *open = own_tree ? own_tree->open : NULL; open; open = open->outer)
        if (open->path == region)
            return open->begin_ns;
    return RELAXED(((const struct path *)region)->call_ns); /* the main thread's */
}

void trace_link_start(const struct session *session)
{
    static const struct region_source SOURCE = {current_region, describe_region, begin_of_region};
    /* The driver's tracer, which may be of another installation than this library. */
    const char *path = secure_getenv(TRACER_VARIABLE);
    if (text_empty(secure_getenv(TRACE_FOLDER_VARIABLE)) || text_empty(path))
        return;
    void *tracer = dlopen(path, RTLD_NOW);
    region_follower *follow =
        tracer ? (region_follower *)dlsym(tracer, TRACE_FOLLOW_REGIONS) : NULL;
    traced_session = session;
    if (follow)
        follow(&SOURCE);
}
