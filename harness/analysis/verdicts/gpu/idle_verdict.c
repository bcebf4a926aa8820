#include "analysis/verdicts/gpu/idle_verdict.h"

#include <math.h>

#include "analysis/verdicts/gpu/gpu_time.h"
#include "analysis/verdicts/gpu/kernel_verdict.h"
#include "base/display.h"
#include "base/text.h"

/* A framework takes up to this long to reach its next launch, and a GPU to start queued work. */
static const double MAX_DISPATCH_SECONDS = 100e-6, MAX_START_SECONDS = 10e-6;
static const double NEARLY_ALL = 0.9;

struct idle_advice {
    enum bound bound;
    const char *before, *after; /* the length of a gap goes between them */
};

static const struct idle_advice ADVICE[IDLE_CAUSE_COUNT] = {
    [IDLE_HOST] = {BOUND_IDLE, "the host's own code takes",
                   "at a time while the GPU has nothing queued; speed it up, or launch before it"},
    [IDLE_SYNCHRONISATION] = {BOUND_IDLE, "each synchronisation leaves the GPU empty for",
                              "; wait less often, or queue the next work first"},
    [IDLE_COPY] = {BOUND_IDLE, "each copy leaves the GPU empty for",
                   "; copy less often, or asynchronously from pinned memory"},
    [IDLE_ALLOCATION] = {BOUND_IDLE, "allocating or freeing stops the GPU for",
                         "at a time; keep the buffers, or use a pool (cudaMallocAsync)"},
    [IDLE_LOADING] = {BOUND_IDLE, "loading kernels or making a graph ready stops the GPU for",
                      "at a time; keep what is ready, or prepare it while the GPU works"},
    [IDLE_LAUNCH] = {BOUND_LAUNCH, "the GPU waits", "for each launch; " FEWER_LAUNCHES},
    [IDLE_QUEUED] = {BOUND_LAUNCH, "the GPU takes",
                     "from one piece of work to the next; " FEWER_KERNELS},
};

static const struct idle_advice DISPATCH = {BOUND_LAUNCH, "the host falls",
                                            "behind from one launch to the next; " FEWER_LAUNCHES};
static const struct idle_advice AFTER_WAIT = {
    BOUND_IDLE, "after each wait for the GPU the host's code takes",
    "before it launches again; wait less often, or queue the next work first"};
static const struct idle_advice HELD_UP = {BOUND_IDLE, "work that was launched waits",
                                           "at a time for an event or another process"};
static const struct idle_advice SLOW_LAUNCH = {
    BOUND_IDLE, "launch calls take",
    "at a time, as when they load their kernel or wait for another thread"};

static double gaps_beside(const struct profile *profile, const struct region *row,
                          enum idle_cause cause)
{
    int found =
        profile_find_child(profile, row->parent, idle_cause_name(cause), REGION_IDLE, row->device);
    return found == NO_REGION ? 0 : fmax(profile->regions.items[found].count, 0);
}

static double count_waits(const struct profile *profile)
{
    double waits = 0;
    ARRAY_EACH (row, &profile->regions)
        waits += region_is_traced(row) && text_equal(row->name, GPU_WAIT_NAME) ? row->count : 0;
    return waits;
}

/* Whether about as many gaps of the same range began with the host waiting. A gap has time in a
 * copy also if that only ends it. */
static bool follows_waits(const struct profile *profile, const struct region *row)
{
    double lacking = row->count / 2 - gaps_beside(profile, row, IDLE_SYNCHRONISATION);
    return lacking <= 0 ||
           (gaps_beside(profile, row, IDLE_COPY) >= lacking && count_waits(profile) >= lacking);
}

/* Whether, without the waits, the GPU has enough work to hide half of the host's time. */
static bool could_be_hidden(const struct profile *profile, const struct region *row,
                            double gap_seconds)
{
    return gap_seconds <= MAX_DISPATCH_SECONDS ||
           gap_seconds * row->count <= 2 * gpu_time_on(profile, row->device).busy_seconds;
}

static const struct idle_advice *advice_for(const struct profile *profile, const struct region *row,
                                            enum idle_cause cause, double gap_seconds)
{
    if (cause == IDLE_HOST && follows_waits(profile, row) &&
        could_be_hidden(profile, row, gap_seconds))
        return &AFTER_WAIT;
    if (cause == IDLE_HOST && gap_seconds <= MAX_DISPATCH_SECONDS)
        return &DISPATCH;
    if (cause == IDLE_LAUNCH && gap_seconds > MAX_DISPATCH_SECONDS)
        return &SLOW_LAUNCH;
    return cause == IDLE_QUEUED && gap_seconds > MAX_START_SECONDS ? &HELD_UP : &ADVICE[cause];
}

void judge_idle(const struct profile *profile, const struct region *row, struct verdict *verdict)
{
    static const struct gpu_facts NO_OVERLAP = {0};
    enum idle_cause cause = idle_cause_named(row->name);
    if (!cause || cause >= IDLE_UNKNOWN) {
        verdict->reason = "what the GPU waited for was not seen";
        return;
    }
    if (flags_have(row->flags, FLAG_SHARED_GPU)) {
        verdict->reason = "other ranks may have used the card meanwhile";
        return;
    }
    double repeated = idle_repeated_share(row);
    if (!(repeated > 0)) {
        name_gpu_cause(
            verdict, BOUND_IDLE, START_UP_NAME,
            cause == IDLE_LOADING
                ? "kernels are loaded once, so a longer run does not repeat it"
                : "nearly all of it came in a few long gaps, or before work that ran for "
                  "the first time, as at start-up");
        set_gpu_saving(verdict, &NO_OVERLAP, 0, 0);
        return;
    }
    double gap_seconds = repeated * row->mean_seconds;
    const struct idle_advice *advice = advice_for(profile, row, cause, gap_seconds);
    const char *text = text_format("%s %s%s%s", advice->before, display_scaled(gap_seconds, "s"),
                                   *advice->after == ';' ? "" : " ", advice->after);
    name_gpu_cause(verdict, advice->bound, NULL,
                   repeated < NEARLY_ALL ? text_format("%s (start-up is left out)", text) : text);
    bool is_known = advice != &HELD_UP && advice != &SLOW_LAUNCH;
    set_gpu_saving(verdict, &NO_OVERLAP, 0, is_known ? repeated * row->seconds : 0);
}
