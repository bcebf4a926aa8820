#include "analysis/verdicts/gpu/traced_verdicts.h"

#include <math.h>

#include "analysis/kernels/kernel_kind.h"
#include "analysis/profiles/region_work.h"
#include "analysis/profiles/traced_joules.h"
#include "analysis/verdicts/gpu/copy_verdict.h"
#include "analysis/verdicts/gpu/declared_verdict.h"
#include "analysis/verdicts/gpu/idle_verdict.h"
#include "analysis/verdicts/gpu/kernel_verdict.h"
#include "analysis/verdicts/gpu/range_verdict.h"
#include "base/text.h"

static const double MIN_COUNTED_SHARE = 0.9;

/* The traced work in a row. */
struct traced_work {
    struct location location;
    double seconds;         /* of kernels, and of copies that stay on the GPU */
    double rank_seconds;    /* the same, summed over ranks */
    double counted_seconds; /* of kernels whose work was counted */
    double copy_seconds;    /* of those copies */
    bool holds_gpu_rows;    /* they may all be of idle time */
};

struct judging {
    struct known_devices *devices;
    const struct region *rows;
    struct verdict *verdicts;
    struct traced_work *work;
};

#define EACH_CHILD(child, rows, index) \
    for (int child = (index) + 1; child <= (index) + (rows)[index].descendants; \
         child += 1 + (rows)[child].descendants)

static bool is_estimated(const struct region *row)
{
    return words_contain(row->work_source, WORK_ESTIMATED) && row->activity.seconds > 0;
}

/* A row above counted kernels has the sum of their work, unless the CPU's code was counted. */
static bool is_declared(const struct judging *judging, int index)
{
    const struct region *row = &judging->rows[index];
    bool is_sum = judging->work[index].counted_seconds > 0 &&
                  words_contain(row->work_source, WORK_COUNTED) && !(row->instructions > 0);
    return region_has_work(row) && !region_is_traced(row) && !is_estimated(row) && !is_sum;
}

static void start_anew(struct verdict *verdict)
{
    double run_share = verdict->run_share;
    row_clear(&VERDICT_LAYOUT, verdict);
    verdict->run_share = run_share;
}

/* A row's time is its slowest rank's, which is taken to work at the rate of all. */
static struct location location_of(const struct judging *judging, int index)
{
    const struct traced_work *work = &judging->work[index];
    struct location location = work->location;
    location.copies = work->seconds > 0
                          ? work->rank_seconds / work->seconds
                          : region_rank_seconds(location.region) / location.region->seconds;
    location.copies = location.copies > 0 ? location.copies : copies_at(location);
    return location;
}

static bool place(struct judging *judging, int index, struct region work, double seconds,
                  struct placed_work *placed)
{
    const struct region *row = &judging->rows[index];
    struct verdict *verdict = &judging->verdicts[index];
    start_anew(verdict);
    work.seconds = verdict->device_seconds = seconds;
    if (!place_work(judging->devices, row, location_of(judging, index), &work, placed, verdict))
        return false;
    /* A region's own joules are of the host's time. */
    verdict->measured_joules =
        isnan(row->gpu_joules) && region_is_traced(row) ? row->joules : region_work_joules(row);
    return true;
}

/* Activity's time is summed over GPUs, as its work is. */
static bool place_estimate(struct judging *judging, int index, struct placed_work *placed)
{
    const struct region *row = &judging->rows[index];
    return place(judging, index, *row, row->activity.seconds / location_of(judging, index).copies,
                 placed);
}

static bool judge_kernel(struct judging *judging, int index)
{
    const struct region *row = &judging->rows[index];
    struct verdict *verdict = &judging->verdicts[index];
    const struct result *result = judging->devices->result;
    struct placed_work placed;
    if (is_estimated(row)) {
        if (!place_estimate(judging, index, &placed))
            return false;
        if (judge_estimated(result, &placed, verdict))
            return true;
        struct verdict by_activity = *verdict;
        verdict->bound = BOUND_NONE;
        explain_kernel(&placed, verdict);
        *verdict = verdict->bound ? *verdict : by_activity;
        return true;
    }
    if (!place(judging, index, *row, row->seconds, &placed))
        return false;
    judging->work[index].counted_seconds = region_has_work(row) ? row->seconds : 0;
    classify_work(result, &placed, verdict);
    explain_kernel(&placed, verdict);
    return true;
}

/* A kernel, a copy, or a GPU's busy or idle time. */
static bool judge_leaf(struct judging *judging, int index)
{
    const struct region *row = &judging->rows[index];
    struct verdict *verdict = &judging->verdicts[index];
    struct traced_work *work = &judging->work[index];
    bool is_busy = text_equal(row->kind, REGION_BUSY);
    work->location = (struct location){.device = row->device, .region = row};
    work->copy_seconds = is_copy_on_device(row) ? row->seconds : 0;
    work->seconds = region_is_kernel(row) ? row->seconds : work->copy_seconds;
    work->rank_seconds = work->seconds > 0 ? region_rank_seconds(row) : 0;
    struct placed_work placed;
    if (region_is_kernel(row) ? !judge_kernel(judging, index)
        : is_estimated(row)   ? !place_estimate(judging, index, &placed)
                              : !place(judging, index, *row, row->seconds, &placed))
        return false;
    if (text_equal(row->kind, REGION_COPY))
        judge_copy(judging->devices->result, &placed, verdict);
    else if (text_equal(row->kind, REGION_IDLE))
        judge_idle(judging->devices->profile, row, verdict);
    else if (is_busy && is_estimated(row))
        judge_estimated(judging->devices->result, &placed, verdict);
    else if (!region_is_kernel(row))
        verdict->reason = "it is no work of the GPU's";
    if (region_is_gpu_work(row) || text_equal(row->kind, REGION_IDLE))
        verdict->judged_seconds = row->seconds;
    return true;
}

static struct traced_work work_in(const struct judging *judging, int index)
{
    struct traced_work all = {0};
    EACH_CHILD (child, judging->rows, index) {
        const struct traced_work *part = &judging->work[child];
        if (!part->location.region || !(judging->rows[child].gpu_seconds > 0))
            continue;
        add_location(&all.location, part->location);
        all.seconds += part->seconds;
        all.rank_seconds += part->rank_seconds;
        all.counted_seconds += part->counted_seconds;
        all.copy_seconds += part->copy_seconds;
    }
    return all;
}

static struct region counted_work_in(const struct region *range)
{
    struct region work = region_blank();
    for (const struct region *row = range + 1; row <= range + range->descendants; row++)
        if (region_is_kernel(row) && region_is_traced(row) && !is_estimated(row))
            add_scaled_work(&work, row, 1);
    return work;
}

/* Less the work and the kernels of the regions inside it that declare theirs. */
static struct region own_declared_work(const struct judging *judging, int index)
{
    struct region own = region_blank();
    add_scaled_work(&own, &judging->rows[index], 1);
    own.seconds = judging->work[index].seconds;
    EACH_CHILD (child, judging->rows, index) {
        if (!is_declared(judging, child))
            continue;
        add_scaled_work(&own, &judging->rows[child], -1);
        own.seconds -= judging->work[child].seconds;
    }
    return own;
}

/* A region that does not say where it works is the CPU's, unless the CPU cannot have done it. */
static bool is_work_of_host(const struct judging *judging, int index)
{
    const struct region *row = &judging->rows[index];
    const struct verdict *by_host_time = &judging->verdicts[index];
    return is_declared(judging, index) && !device_is_gpu(by_host_time->team.device) &&
           !device_is_gpu(row->device) && !flags_have(by_host_time->caveats, CAVEAT_ABOVE_ROOF);
}

/* Where an estimate names no cause, the rows inside may, as when the range is mostly idle. */
static void prefer_cause_inside(const struct region *row, struct verdict *verdict)
{
    struct verdict by_activity = *verdict;
    if (verdict->bound == BOUND_UNEXPLAINED)
        sum_up_range(row, verdict);
    if (verdict->bound == BOUND_UNEXPLAINED)
        *verdict = by_activity;
}

/* As a range does that holds one long kernel. */
static bool repeats_estimate_inside(const struct region *row)
{
    static const double SAME_TIME = 0.99;
    for (const struct region *inner = row + 1; inner <= row + row->descendants; inner++)
        if (is_estimated(inner) && !text_equal(inner->kind, REGION_BUSY) &&
            inner->activity.seconds >= SAME_TIME * row->activity.seconds)
            return true;
    return false;
}

/* Counted work beats declared work, and that beats estimates. */
static bool judge_range(struct judging *judging, int index)
{
    const struct region *row = &judging->rows[index];
    const struct traced_work *work = &judging->work[index];
    struct verdict *verdict = &judging->verdicts[index];
    const struct result *result = judging->devices->result;
    struct placed_work placed;
    double kernel_seconds = work->seconds - work->copy_seconds;
    bool is_counted =
        work->counted_seconds > 0 && work->counted_seconds >= MIN_COUNTED_SHARE * kernel_seconds;
    if (!is_counted && is_declared(judging, index) && work->seconds > 0) {
        struct region own = own_declared_work(judging, index);
        if (!place(judging, index, *row, work->seconds, &placed))
            return false;
        if (region_has_work(&own) && own.seconds > 0)
            judge_declared(result, &placed, &own, verdict);
        if (verdict->bound ||
            (verdict->reason && text_equal(work->location.device, DEVICE_SEVERAL)))
            return true;
    } else if (!is_counted && is_estimated(row)) {
        if (!place_estimate(judging, index, &placed))
            return false;
        if (judge_estimated(result, &placed, verdict) || verdict->bound) {
            prefer_cause_inside(row, verdict);
            verdict->is_summary = repeats_estimate_inside(row);
            return true;
        }
    } else if (!place(judging, index, is_counted ? counted_work_in(row) : region_blank(),
                      is_counted ? work->seconds : row->gpu_seconds, &placed)) {
        return false;
    }
    sum_up_range(row, verdict);
    return true;
}

static void add_savings_inside(struct judging *judging, int index)
{
    struct verdict *verdict = &judging->verdicts[index];
    verdict->saving_low_seconds = verdict->own_saving_low_seconds;
    verdict->saving_high_seconds = verdict->own_saving_high_seconds;
    EACH_CHILD (child, judging->rows, index) {
        add_measured(&verdict->saving_low_seconds, judging->verdicts[child].saving_low_seconds);
        add_measured(&verdict->saving_high_seconds, judging->verdicts[child].saving_high_seconds);
    }
}

static bool judge_row(struct judging *judging, int index)
{
    const struct region *row = &judging->rows[index];
    struct verdict *verdict = &judging->verdicts[index];
    if (region_is_traced(row) && device_is_gpu(row->device) && !row->descendants)
        return judge_leaf(judging, index);
    judging->work[index] = work_in(judging, index);
    if (judging->work[index].location.region)
        return is_work_of_host(judging, index) || judge_range(judging, index);
    if (region_is_traced(row)) {
        verdict->reason = "it gave the GPU no work";
        verdict->team = (struct team){"", CPU_DEVICE, SCOPE_DEVICE, MODE_BURST, 0};
    } else if (device_is_gpu(verdict->team.device) && region_has_work(row)) {
        /* By the host's time it would seem to have done its work at once. */
        struct team team = verdict->team;
        start_anew(verdict);
        verdict->team = team;
        verdict->reason = "the trace has no kernel of it";
    }
    return true;
}

bool judge_traced_rows(struct known_devices *devices, struct verdict *verdicts)
{
    const struct profile *profile = devices->profile;
    size_t count = profile->regions.count;
    struct judging judging = {devices, profile->regions.items, verdicts,
                              calloc(count + 1, sizeof *judging.work)};
    bool ok = judging.work != NULL;
    for (int i = (int)count; ok && i-- > 0;)
        ok = judge_row(&judging, i);
    double run_seconds = profile_run_seconds(profile);
    for (int i = (int)count; ok && i-- > 0;) {
        if (judging.work[i].location.region || judging.work[i].holds_gpu_rows) {
            add_savings_inside(&judging, i);
            if (judging.rows[i].parent != NO_REGION)
                judging.work[judging.rows[i].parent].holds_gpu_rows = true;
        }
        if (text_equal(judging.rows[i].kind, REGION_OUTSIDE) && region_is_traced(&judging.rows[i]))
            verdicts[i].run_share = NAN; /* it has the time before libert's first call too */
        else if (verdicts[i].device_seconds > 0 && run_seconds > 0)
            verdicts[i].run_share = verdicts[i].device_seconds / run_seconds;
    }
    free(judging.work);
    return ok;
}
