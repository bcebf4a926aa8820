#include "report/functions/coverage.h"

#include <math.h>

#include "base/text.h"
#include "report/wording.h"

enum { MAX_NAMED_CATEGORIES = 3 };
static const double MIN_NAMED_SHARE = 0.005;

static const char *const CATEGORY_TITLES[CATEGORY_COUNT] = {
    [CATEGORY_KERNEL] = "the kernel",          [CATEGORY_PAGE_FAULTS] = "page faults",
    [CATEGORY_OFF_CPU] = "sleep or I/O",       [CATEGORY_CPU_WAIT] = "waiting for a CPU",
    [CATEGORY_OPENMP_WAIT] = "OpenMP waiting", [CATEGORY_MPI] = "MPI",
    [CATEGORY_ALLOCATOR] = "malloc and free",  [CATEGORY_MATH] = "math functions",
    [CATEGORY_COPY] = "memcpy and memset",     [CATEGORY_INTERPRETER] = "the interpreter",
    [CATEGORY_GPU_WAIT] = "the CUDA driver",
};

struct time_coverage {
    double total_seconds, counted_seconds;
    double uncounted_seconds[CATEGORY_COUNT]; /* at CATEGORY_NONE, what is not accounted for */
};

static struct time_coverage coverage_of(const struct profile *functions)
{
    struct time_coverage coverage = {0};
    ARRAY_EACH (row, &functions->regions) {
        if (row->parent != NO_REGION || !(row->seconds > 0))
            continue;
        double uncounted = row->instructions > 0
                               ? fmin(fmax(row->uncounted_seconds, 0), row->seconds)
                               : row->seconds;
        enum category category = category_named(row->category);
        coverage.total_seconds += row->seconds;
        coverage.counted_seconds += row->seconds - uncounted;
        coverage.uncounted_seconds[category < CATEGORY_COUNT ? category : CATEGORY_NONE] +=
            uncounted;
    }
    return coverage;
}

static const char *largest_categories(struct time_coverage coverage)
{
    const char *text = "";
    double *seconds = coverage.uncounted_seconds;
    for (int named = 0; named < MAX_NAMED_CATEGORIES; named++) {
        int largest = CATEGORY_NONE + 1;
        for (int category = largest; category < CATEGORY_COUNT; category++)
            largest = seconds[category] > seconds[largest] ? category : largest;
        double share = seconds[largest] / coverage.total_seconds;
        if (share < MIN_NAMED_SHARE)
            break;
        text = join_texts(text, ", ",
                          text_format("%s in %s", format_percent(share), CATEGORY_TITLES[largest]));
        seconds[largest] = 0;
    }
    return text;
}

static bool was_counting_tried(const struct profile_view *view)
{
    ARRAY_EACH (note, &view->regions.profile.notes)
        if (note->topic == TOPIC_BLOCK_COUNTS)
            return true;
    return !text_empty(profile_setting(&view->functions.profile, SETTING_COUNTING_SECONDS));
}

const char *describe_coverage(const struct profile_view *view)
{
    const struct profile *functions = &view->functions.profile;
    struct time_coverage coverage = coverage_of(functions);
    double total = coverage.total_seconds;
    if (!(total > 0))
        return "";
    if (!has_block_counts(functions))
        return text_format(
            "No work%s was counted%s.", view->has_trace ? " of the CPU" : "",
            was_counting_tried(view)
                ? ""
                : "; that takes the second run of `ert analyze` or `ert profile --count`");
    const char *counted =
        text_format("%s in counted code", format_percent(coverage.counted_seconds / total));
    return text_format("%s of the time is accounted for: %s.",
                       format_percent(1 - coverage.uncounted_seconds[CATEGORY_NONE] / total),
                       join_texts(counted, ", ", largest_categories(coverage)));
}
