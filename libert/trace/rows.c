#include "libert/trace/rows.h"

#include <pthread.h>
#include <string.h>

#include "energy/attribution/gpu_numbers.h"

enum { MAX_NAMED_ROWS = 12288, MAX_DEPTH = 512 };

struct profile trace_rows;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void trace_lock(void)
{
    pthread_mutex_lock(&lock);
}

void trace_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void note_limit(struct profile *rows)
{
    profile_note(rows, TOPIC_TRACE,
                 "the GPU trace has too many different ranges and kernels, so later ones stand "
                 "higher in the tree; leave step numbers out of the names of ranges");
}

int range_row(int parent, const char *name, const char *kind, const char *device)
{
    int row = profile_find_child(&trace_rows, parent, name, kind, device);
    if (row != NO_REGION)
        return row;
    if (trace_rows.regions.count < MAX_ROWS_IN_RANGES &&
        (parent == NO_REGION || trace_rows.regions.items[parent].depth < MAX_DEPTH))
        row = profile_child(&trace_rows, parent, name, kind, device);
    else
        note_limit(&trace_rows);
    return row == NO_REGION ? parent : row;
}

struct region *work_row(struct profile *rows, int parent, const char *name, const char *kind,
                        const char *device)
{
    if (rows->regions.count >= MAX_ROWS_IN_RANGES &&
        profile_find_child(rows, parent, name, kind, device) == NO_REGION) {
        note_limit(rows);
        parent = NO_REGION;
        bool is_own_name = !strcmp(kind, REGION_IDLE) || !strcmp(kind, REGION_BUSY);
        if (rows->regions.count >= MAX_NAMED_ROWS && !is_own_name &&
            profile_find_child(rows, parent, name, kind, device) == NO_REGION)
            name = "(others)";
    }
    int row = profile_child(rows, parent, name, kind, device);
    return row == NO_REGION ? NULL : &rows->regions.items[row];
}

bool row_is_within(int row, int outer)
{
    while (row != outer && row != NO_REGION)
        row = trace_rows.regions.items[row].parent;
    return row == outer;
}

const char *traced_gpu_name(unsigned device)
{
    static const char *names[MAX_GPUS];
    if (!names[device])
        names[device] = gpu_device_name((int)device);
    return names[device];
}
