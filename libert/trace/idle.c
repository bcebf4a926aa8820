#include "libert/trace/idle.h"

#include <string.h>

#include "energy/attribution/gpu_numbers.h"
#include "libert/trace/calls.h"
#include "libert/trace/rows.h"

enum { MAX_PENDING = 1 << 15 };
/* After a wait the queue is empty, so the next launch is not hidden. A usual one takes no more. */
enum { USUAL_LAUNCH_NS = 20000 };

struct gpu_progress {
    uint64_t busy_until_ns; /* 0 before its first work */
    uint64_t last_gap_end_ns;
};

static struct work_span pending[MAX_PENDING];
static size_t pending_count;
static struct gpu_progress settled[MAX_GPUS];

static uint64_t earlier_of(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t clamped(uint64_t ns, uint64_t low, uint64_t high)
{
    return ns < low ? low : earlier_of(ns, high);
}

/* Goes back through the calls of the thread that ended the gap. */
static void divide_gap(const struct driver_call *launch, uint64_t start, uint64_t end, uint64_t *ns)
{
    if (!launch || (launch->end_ns && launch->end_ns <= start)) {
        ns[launch ? IDLE_QUEUED : IDLE_UNKNOWN] = end - start;
        return;
    }
    uint64_t rest = clamped(launch->begin_ns, start, end);
    uint64_t returned = launch->end_ns ? clamped(launch->end_ns, rest, end) : end;
    uint64_t latency = earlier_of(end - returned, USUAL_LAUNCH_NS);
    uint64_t launching = returned - rest + latency;
    ns[IDLE_QUEUED] = end - returned - latency;
    enum idle_cause drained_by = launch->cause;
    const struct driver_call *call = launch;
    while (rest > start && call->earlier) {
        call = calls_get(call->earlier);
        if (!call)
            break;
        uint64_t begin = clamped(call->begin_ns, start, rest);
        uint64_t finish = call->end_ns ? clamped(call->end_ns, begin, rest) : rest;
        ns[IDLE_HOST] += rest - finish;
        ns[call->cause] += finish - begin;
        if (finish > start && (call->blocks || call->cause == IDLE_COPY))
            drained_by = call->cause;
        rest = begin;
    }
    ns[call ? IDLE_HOST : IDLE_UNKNOWN] += rest - start;
    uint64_t exposed = earlier_of(launching, USUAL_LAUNCH_NS);
    ns[drained_by] += exposed;
    ns[launch->cause] += launching - exposed;
}

struct gap_place {
    int row;
    uint64_t outside_ns; /* of the gap, in which the thread was not in that range */
    int longest_row;     /* where it was for the longest stretch */
    uint64_t longest_ns;
};

static void add_stretch(struct gap_place *place, int row, uint64_t ns)
{
    place->outside_ns += row_is_within(row, place->row) ? 0 : ns;
    if (ns > place->longest_ns) {
        place->longest_row = row;
        place->longest_ns = ns;
    }
}

/* The host's time up to `end`, which lies before the call. */
static void add_host_time(struct gap_place *place, const struct driver_call *call, uint64_t start,
                          uint64_t end)
{
    const struct host_place *host = &call->before;
    uint64_t from = call->begin_ns - earlier_of(1000ULL * host->last_begin_us, call->begin_ns);
    uint64_t to = call->begin_ns - earlier_of(1000ULL * host->last_end_us, call->begin_ns);
    uint64_t last_ns = clamped(to, start, end) - clamped(from, start, end);
    if (last_ns)
        add_stretch(place, host->last_row, last_ns);
    add_stretch(place, host->row, end - start - last_ns);
}

static struct gap_place place_gap(int row, const struct driver_call *launch, uint64_t start,
                                  uint64_t end)
{
    struct gap_place place = {.row = row};
    for (const struct driver_call *call = launch, *earlier; call && end > start; call = earlier) {
        uint64_t begin = clamped(call->begin_ns, start, end);
        add_stretch(&place, call->row, end - begin);
        earlier = calls_get(call->earlier);
        end = clamped(earlier ? earlier->end_ns : start, start, begin);
        add_host_time(&place, call, end, begin);
    }
    return place;
}

/* The innermost range that the thread was in for nearly all of the gap. Where that may be the
 * launch's or another, as in a short gap, it is the launch's. */
static int row_of_gap(const struct driver_call *launch, uint64_t start, uint64_t end)
{
    uint64_t tolerated_ns = (uint64_t)tolerated_outside_ns((int64_t)(end - start));
    struct gap_place place = place_gap(launch->row, launch, start, end);
    int row = place.longest_row;
    if (end - start <= tolerated_ns ||
        (place.outside_ns <= tolerated_ns && !row_is_within(row, launch->row)))
        return launch->row;
    while (place_gap(row, launch, start, end).outside_ns > tolerated_ns)
        row = trace_rows.regions.items[row].parent;
    return row;
}

static void add_gap(struct profile *rows, const struct work_span *next, uint64_t start_ns)
{
    const struct driver_call *launch = calls_get(next->launch);
    uint64_t ns[IDLE_CAUSE_COUNT] = {0};
    divide_gap(launch, start_ns, next->start_ns, ns);
    int range = launch ? row_of_gap(launch, start_ns, next->start_ns) : NO_REGION;
    for (enum idle_cause cause = IDLE_HOST; cause < IDLE_CAUSE_COUNT; cause++) {
        struct region *row = ns[cause] ? work_row(rows, range, idle_cause_name(cause), REGION_IDLE,
                                                  traced_gpu_name(next->device))
                                       : NULL;
        if (!row)
            continue;
        region_add_calls(row, 1, (double)ns[cause] * 1e-9);
        add_measured(&row->first_use_seconds, next->is_first ? (double)ns[cause] * 1e-9 : 0);
    }
}

static void add_span(struct profile *rows, struct gpu_progress *gpu, const struct work_span *span)
{
    if (span->start_ns < gpu->last_gap_end_ns)
        profile_note(rows, TOPIC_TRACE,
                     "some of the GPU's work was reported very late, as a kernel that outlasts "
                     "thousands of others is, so its idle time reads high");
    if (gpu->busy_until_ns && span->start_ns > gpu->busy_until_ns) {
        add_gap(rows, span, gpu->busy_until_ns);
        gpu->last_gap_end_ns = span->start_ns;
    }
    if (span->end_ns <= gpu->busy_until_ns)
        return;
    uint64_t from_ns = clamped(gpu->busy_until_ns, span->start_ns, span->end_ns);
    gpu->busy_until_ns = span->end_ns;
    struct region *busy =
        work_row(rows, NO_REGION, GPU_BUSY_NAME, REGION_BUSY, traced_gpu_name(span->device));
    if (busy)
        add_measured(&busy->seconds, (double)(span->end_ns - from_ns) * 1e-9);
}

static int by_start(const void *left, const void *right)
{
    const struct work_span *a = left;
    const struct work_span *b = right;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* The lock is taken for each, so that no launch waits for long. */
static void add_earliest(struct profile *rows, struct gpu_progress *gpus, size_t count)
{
    qsort(pending, pending_count, sizeof *pending, by_start);
    for (size_t i = 0; i < count; i++) {
        trace_lock();
        add_span(rows, &gpus[pending[i].device], &pending[i]);
        trace_unlock();
    }
}

void idle_add_work(struct work_span span)
{
    if (pending_count == MAX_PENDING) {
        size_t count = MAX_PENDING / 4;
        add_earliest(&trace_rows, settled, count);
        pending_count -= count;
        memmove(pending, pending + count, pending_count * sizeof *pending);
    }
    pending[pending_count++] = span;
}

void idle_add_pending(struct profile *copy)
{
    struct gpu_progress gpus[MAX_GPUS];
    memcpy(gpus, settled, sizeof gpus);
    add_earliest(copy, gpus, pending_count);
}
