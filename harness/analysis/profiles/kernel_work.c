#include "analysis/profiles/kernel_work.h"

#include <math.h>

#include "analysis/profiles/traced_rows.h"
#include "base/text.h"

/* Of a kernel's time, or of the time of a range's kernels. */
static const double MAX_MADE_UP_SHARE = 0.1, MAX_UNFLAGGED_SHARE = 0.02, MIN_COUNTED_SHARE = 0.5;

static const enum flag INHERITED[] = {FLAG_PARTIAL_WORK, FLAG_UNCERTAIN_WORK, FLAG_RUNS_DIFFER};

static double *number_in(const struct field *field, const struct region *region)
{
    return field->type == FIELD_NUMBER ? field_in(field, region) : NULL;
}

static const char *counters_flags(const char *flags, const struct region *from)
{
    static const enum flag KEPT[] = {FLAG_PARTIAL_WORK, FLAG_UNCERTAIN_WORK, FLAG_RUNS_DIFFER,
                                     FLAG_FP16_CONSTANTS};
    for (size_t i = 0; i < COUNT_OF(KEPT); i++)
        flags = flags_with(flags, flags_have(from->flags, KEPT[i]) ? KEPT[i] : FLAG_NONE);
    return flags;
}

bool region_add_scaled_work(struct region *into, const struct region *from, double factor)
{
    struct region work = region_blank();
    bool ok = region_add_work(&work, from);
    work.joules = work.cpu_seconds = NAN;
    work.shares.count = 0;
    for (size_t i = 0; i < REGION_LAYOUT.field_count; i++) {
        double *number = number_in(&REGION_LAYOUT.fields[i], &work);
        if (number)
            *number *= factor;
    }
    ARRAY_EACH (metric, &work.metrics)
        *(metric->roll_up == ROLL_UP_SUM ? &metric->value : &metric->weight) *= factor;
    ok = ok && region_add_work(into, &work);
    into->flags = counters_flags(into->flags, from);
    region_free(&work);
    return ok;
}

void region_make_way_for(struct region *region, const struct region *counts)
{
    region->flops = region->flops_tensor = NAN;
    for (enum precision precision = PRECISION_FP64; precision < PRECISION_COUNT; precision++)
        region->vector_flops[precision] = region->tensor_flops[precision] = NAN;
    for (int level = 0; level < TRAFFIC_LEVEL_COUNT; level++)
        region->traffic_bytes[level] = NAN;
    region->bytes = text_equal(region->kind, REGION_COPY) ? region->bytes : NAN;
    region->work_source = "";
    region->flags = flags_without(region->flags, FLAG_PARTIAL_FLOPS);
    for (size_t i = 0; i < COUNT_OF(INHERITED); i++)
        region->flags = flags_without(region->flags, INHERITED[i]);
    struct region work = region_blank();
    (void)region_add_scaled_work(&work, counts, 1);
    for (size_t i = 0; i < REGION_LAYOUT.field_count; i++) {
        const struct field *field = &REGION_LAYOUT.fields[i];
        if (field->type == FIELD_NUMBER && !field_is_missing(field, &work))
            *number_in(field, region) = NAN;
    }
    ARRAY_KEEP_IF(metric, &region->metrics, !region_metric(counts, metric->name));
    region_free(&work);
}

int profile_command_row(const struct profile *profile)
{
    bool has_one =
        profile->regions.count && text_equal(profile->regions.items->kind, REGION_COMMAND);
    return has_one ? 0 : NO_REGION;
}

int *profile_match_rows(const struct profile *from, const struct profile *in)
{
    int *places = calloc(from->regions.count + 1, sizeof *places);
    int own_top = profile_command_row(from), top = profile_command_row(in);
    for (int i = 0; places && (size_t)i < from->regions.count; i++) {
        const struct region *row = &from->regions.items[i];
        bool is_at_top = row->parent == NO_REGION || row->parent == own_top;
        int parent = is_at_top ? top : places[row->parent];
        if (i == own_top || (!is_at_top && parent == NO_REGION))
            places[i] = parent;
        else
            places[i] = profile_find_counterpart(in, parent, row->name, row);
    }
    return places;
}

static bool is_traced_kernel(const struct region *row)
{
    return region_is_traced(row) && region_is_kernel(row);
}

/* How much of the kernel the work stands for; NaN if that is too little to go by. */
static double share_known(const struct region *kernel, const struct region *work)
{
    double by_time = work->seconds / kernel->seconds, by_calls = work->count / kernel->count;
    if (flags_have(work->flags, FLAG_OVERFLOW) && fabs(by_time / by_calls - 1) < MAX_MADE_UP_SHARE)
        return by_calls;
    if (by_calls == 1)
        return 1;
    return by_time >= 1 - MAX_MADE_UP_SHARE ? by_time : NAN;
}

static bool put_work(struct region *kernel, const struct region *work, enum work_origin origin)
{
    double share = origin == WORK_OF_THIS_RUN ? share_known(kernel, work) : 1;
    if (text_empty(work->work_source) || isnan(share)) {
        if (flags_have(work->flags, FLAG_RUNS_DIFFER))
            kernel->flags = flags_with(kernel->flags, FLAG_RUNS_DIFFER);
        return true;
    }
    region_make_way_for(kernel, work);
    if (fabs(share - 1) > MAX_UNFLAGGED_SHARE)
        kernel->flags = flags_with(kernel->flags, FLAG_UNCERTAIN_WORK);
    return region_add_scaled_work(kernel, work, 1 / share);
}

struct kernel_sums {
    struct region work;
    double seconds, counted_seconds, flagged_seconds[COUNT_OF(INHERITED)];
};

static bool add_kernel(struct kernel_sums *sums, const struct region *kernel)
{
    bool is_counted = !text_empty(kernel->work_source);
    sums->seconds += kernel->seconds;
    sums->counted_seconds += is_counted ? kernel->seconds : 0;
    for (size_t i = 0; i < COUNT_OF(INHERITED); i++)
        if (flags_have(kernel->flags, INHERITED[i]) ||
            (!is_counted && INHERITED[i] == FLAG_PARTIAL_WORK))
            sums->flagged_seconds[i] += kernel->seconds;
    if (!is_counted)
        return true;
    if (!text_empty(sums->work.device) && !text_equal(sums->work.device, kernel->device))
        sums->work.flags = flags_with(sums->work.flags, FLAG_SEVERAL_DEVICES);
    sums->work.device = kernel->device;
    return region_add_scaled_work(&sums->work, kernel, 1);
}

/* Counted instructions of the CPU stay, and so does any own work if most kernels have none. */
static bool take_sums(struct region *range, struct kernel_sums *sums)
{
    bool is_mostly_counted = sums->counted_seconds >= MIN_COUNTED_SHARE * sums->seconds;
    if (!(sums->counted_seconds > 0) || !isnan(range->instructions) ||
        (!is_mostly_counted && !text_empty(range->work_source)))
        return true;
    region_make_way_for(range, &sums->work);
    for (size_t i = 0; i < COUNT_OF(INHERITED); i++)
        if (sums->flagged_seconds[i] > MAX_UNFLAGGED_SHARE * sums->seconds)
            range->flags = flags_with(range->flags, INHERITED[i]);
    if (flags_have(sums->work.flags, FLAG_SEVERAL_DEVICES))
        range->flags = flags_with(range->flags, FLAG_SEVERAL_DEVICES);
    return region_add_work(range, &sums->work);
}

static bool sum_kernels_into(struct region *range)
{
    struct kernel_sums sums = {.work = region_blank()};
    bool ok = true;
    for (int at = 1; ok && at <= range->descendants; at++)
        ok = !is_traced_kernel(range + at) || add_kernel(&sums, range + at);
    ok = ok && take_sums(range, &sums);
    region_free(&sums.work);
    return ok;
}

bool kernel_work_add(struct profile *profile, const struct profile *work, enum work_origin origin,
                     struct error *error)
{
    int *places = profile_match_rows(work, profile);
    bool ok = places;
    for (size_t i = 0; ok && i < work->regions.count; i++)
        if (places[i] != NO_REGION && is_traced_kernel(&profile->regions.items[places[i]]))
            ok = put_work(&profile->regions.items[places[i]], &work->regions.items[i], origin);
    free(places);
    ARRAY_EACH (row, &profile->regions)
        ok = ok && (!row->descendants || sum_kernels_into(row));
    ARRAY_EACH (note, &work->notes)
        if (origin == WORK_OF_THIS_RUN || note->topic == TOPIC_LAUNCHES ||
            note->topic == TOPIC_COUNTERS)
            profile_note(profile, note->topic, note->text);
    return ok ? profile_finish(profile, error) : error_out_of_memory(error);
}
