#include "analysis/verdicts/gpu/gpu_time.h"

#include <math.h>

#include "analysis/kernels/kernel_kind.h"
#include "analysis/profiles/region_work.h"
#include "base/text.h"

static const double LONG_SECONDS = 1, MIN_STEADY_SHARE = 0.5, MIN_OVERLAP = 1.1;

static double sum_of_squares(const struct region *row)
{
    return row->count * row->mean_seconds * row->mean_seconds +
           fmax((row->count - 1) * row->stddev_seconds * row->stddev_seconds, 0);
}

/* Whether, even without its longest gap, its time is that of a few gaps among many more. */
static bool is_few_uneven_gaps(const struct region *row)
{
    static const double FEW = 6, MIN_UNEVENNESS = 1.8;
    double ranks = fmax(row->ranks, 1);
    double rest = (row->count * row->mean_seconds) / ranks - row->max_seconds;
    double squares = sum_of_squares(row) / ranks - row->max_seconds * row->max_seconds;
    double like_gaps = rest * rest / squares;
    return squares > 0 && like_gaps < FEW && row->count / ranks - 1 > MIN_UNEVENNESS * like_gaps;
}

/* The time of a few gaps that dwarf the others, as far as the moments show it; of one rank. */
static double dwarfing_seconds(const struct region *row)
{
    static const double FEW = 3;
    double ranks = fmax(row->ranks, 1);
    /* The slowest rank has the longest gap whole, even if no other has one like it. */
    double longest_gaps = sum_of_squares(row) / ranks / (row->max_seconds * row->max_seconds);
    longest_gaps = longest_gaps < 1 ? 1 : longest_gaps;
    bool are_few = longest_gaps < 1.5 || (longest_gaps < FEW && row->count / ranks > 2 * FEW);
    return are_few ? longest_gaps * row->max_seconds : 0;
}

double idle_repeated_share(const struct region *row)
{
    static const double MIN_REST_SHARE = 0.1, MANY_GAPS = 200;
    bool are_few = row->count < MANY_GAPS * fmax(row->ranks, 1);
    if ((idle_cause_named(row->name) == IDLE_LOADING && are_few) || !(row->seconds > 0))
        return 0;
    double first = fmax(row->first_use_seconds, 0);
    double dwarfing = dwarfing_seconds(row);
    double once = row->max_seconds > first ? first + dwarfing : fmax(first, dwarfing);
    double rest = fmax(row->seconds - once, 0);
    /* Start-up has small gaps too, and only their number would tell a loop's from them. */
    bool is_all_once = (rest < MIN_REST_SHARE * once || is_few_uneven_gaps(row)) && are_few;
    return is_all_once ? 0 : rest / row->seconds;
}

static void add_traced_row(struct gpu_time *time, const struct region *row)
{
    double seconds = fmax(region_rank_seconds(row), 0);
    if (text_equal(row->kind, REGION_BUSY)) {
        time->busy_seconds += seconds;
        time->gpus += fmax(row->ranks, 1);
    } else if (text_equal(row->kind, REGION_IDLE)) {
        time->idle_seconds += seconds;
        time->repeated_idle_seconds += idle_repeated_share(row) * seconds;
    } else if (region_is_gpu_work(row)) {
        time->work_seconds += seconds;
    }
}

struct gpu_time gpu_time_of(const struct profile *profile)
{
    struct gpu_time time = {0};
    bool is_replay = text_equal(profile_setting(profile, SETTING_TIMES), TIMES_FROM_REPLAY);
    for (size_t i = 0; i < profile->regions.count; i++) {
        const struct region *row = &profile->regions.items[i];
        if (region_is_traced(row))
            add_traced_row(&time, row);
        else if (device_is_gpu(row->device) && !is_replay &&
                 !flags_have(row->flags, FLAG_REPLAY_TIME) &&
                 (row->parent == NO_REGION ||
                  !device_is_gpu(profile->regions.items[row->parent].device)))
            time.untraced_seconds += fmax(row->seconds, 0);
    }
    return time;
}

struct gpu_time gpu_time_on(const struct profile *profile, const char *device)
{
    struct gpu_time time = {0};
    ARRAY_EACH (row, &profile->regions)
        if (region_is_traced(row) && text_equal(row->device, device))
            add_traced_row(&time, row);
    return time.gpus ? time : gpu_time_of(profile);
}

bool gpu_streams_overlap(const struct gpu_time *time)
{
    return time->busy_seconds > 0 && time->work_seconds > MIN_OVERLAP * time->busy_seconds;
}

bool gpu_runs_long(const struct gpu_time *time, const struct region *row)
{
    /* A profiler lets the GPU rest between the launches that it replays. */
    if (flags_have(row->flags, FLAG_REPLAY_TIME) || !(time->gpus || time->untraced_seconds))
        return region_is_gpu_work(row) && row->mean_seconds >= LONG_SECONDS;
    if (!time->gpus)
        return time->untraced_seconds >= LONG_SECONDS;
    return time->busy_seconds >= LONG_SECONDS * time->gpus &&
           time->busy_seconds >=
               MIN_STEADY_SHARE * (time->busy_seconds + time->repeated_idle_seconds);
}
