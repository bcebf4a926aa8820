#include "collect/launches/launch_groups.h"

#include <math.h>

#include "analysis/kernels/kernel_kind.h"
#include "base/text.h"
#include "binary/names/cxx_name.h"
#include "collect/launches/graph_shapes.h"

/* Splitting ends at this many picked kernels, or at half as many again as there were. */
enum { USUAL_PICKS = 62, TRIED_VALUES = 3 };

/* The share of their work by which launches are expected to differ if they do in this. */
static const double DOUBTS[BY_TIME] = {
    [BY_KEY] = 1, [BY_ARGUMENTS] = 0.3, [BY_RANGE] = 0.03, [BY_PREVIOUS] = 0.03};

/* The same work takes this much more or less. Beside other kernels, time is weak evidence. */
static const double NOISE_SHARE = 0.015, NOISE_SECONDS = 0.3e-6, OVERLAP_WEIGHT = 0.2;
/* Time says least of the work where shapes differ, so picks that are left over go there. */
static const double MIN_SCORE = 0.001, MIN_SCORE_OF_SHAPES = 0.0001;

/* Of the GPU's time: less is not worth a graph's kernel, nor a whole graph. */
static const double MIN_NODE_SHARE = 1e-4, MIN_GRAPH_SHARE = 0.01;

static uint64_t value_of(const struct logged_call *call, enum split_kind kind)
{
    /* All graphs of a GPU have one key. */
    const uint64_t values[BY_TIME] = {call->identity.key ^ call->shapes, call->identity.arguments,
                                      (uint64_t)call->kernels->row, call->previous_key};
    return values[kind];
}

static struct group_split split_by_value(const struct launch_group *group, enum split_kind kind,
                                         uint64_t value)
{
    double with = 0, without = 0;
    for (size_t i = 0; i < group->count; i++)
        *(value_of(&group->calls[i], kind) == value ? &with : &without) += group->calls[i].seconds;
    return (struct group_split){kind, value, DOUBTS[kind] * fmin(with, without)};
}

/* At the place that leaves the least variance, which is in a gap if there is one. */
static struct group_split split_by_time(const struct launch_group *group)
{
    struct group_split split = {BY_TIME, 0, 0};
    double count = (double)group->count, mean = group->seconds / count;
    double below = 0, best = 0;
    for (size_t i = 0; i < group->count; i++) {
        const struct logged_call *call = &group->calls[i];
        double explained = i ? below * below / ((double)i * (count - (double)i)) : 0;
        if (explained > best) {
            best = explained;
            split.value = i;
        }
        below += call->seconds - mean;
        double noise = NOISE_SHARE * mean + NOISE_SECONDS * call->kernel_count;
        split.score += (call->kernels->overlaps ? OVERLAP_WEIGHT : 1) *
                       fmax(fabs(call->seconds - mean) - noise, 0);
    }
    split.score = split.value ? split.score : 0;
    return split;
}

static bool has_several_shapes(const struct launch_group *group)
{
    for (size_t i = 1; i < group->count; i++)
        if (value_of(&group->calls[i], BY_KEY) != value_of(group->calls, BY_KEY))
            return true;
    return false;
}

/* The score weighs the doubt both against the program's time and against the kernel's own, so that
 * small kernels' rows come out right too. */
static void assess(struct launch_group *group, double total_seconds)
{
    group->seconds = 0;
    for (size_t i = 0; i < group->count; i++)
        group->seconds += group->calls[i].seconds;
    group->split = split_by_time(group);
    for (enum split_kind kind = BY_KEY; kind < BY_TIME; kind++) {
        for (size_t i = 1; i <= TRIED_VALUES; i++) {
            const struct logged_call *tried = &group->calls[group->count * i / (TRIED_VALUES + 1)];
            struct group_split split = split_by_value(group, kind, value_of(tried, kind));
            group->split = split.score > group->split.score ? split : group->split;
        }
    }
    group->split.score /=
        sqrt(total_seconds * group->signature_seconds * group->calls->kernel_count);
    if (!(group->split.score > (has_several_shapes(group) ? MIN_SCORE_OF_SHAPES : MIN_SCORE)))
        group->split.score = 0;
}

/* Moves one part to the front, keeping the order of both. Returns its size, or 0 without memory. */
static size_t partition(const struct launch_group *group)
{
    if (group->split.kind == BY_TIME)
        return group->split.value;
    struct logged_call *others = malloc(group->count * sizeof *others);
    if (!others)
        return 0;
    size_t front = 0, other_count = 0;
    for (size_t i = 0; i < group->count; i++) {
        if (value_of(&group->calls[i], group->split.kind) == group->split.value)
            group->calls[front++] = group->calls[i];
        else
            others[other_count++] = group->calls[i];
    }
    memcpy(group->calls + front, others, other_count * sizeof *others);
    free(others);
    return front;
}

static bool split_groups(struct launch_groups *groups, double total_seconds)
{
    size_t limit = groups->picked_kernels * 3 / 2;
    while (groups->picked_kernels < limit || groups->picked_kernels < USUAL_PICKS) {
        struct launch_group *worst = NULL;
        ARRAY_EACH (group, &groups->list)
            if (group->split.score > (worst ? worst->split.score : 0))
                worst = group;
        if (!worst)
            return true;
        struct launch_group rest = *worst;
        worst->count = partition(worst);
        if (!worst->count)
            return false;
        rest.calls += worst->count;
        rest.count -= worst->count;
        assess(worst, total_seconds);
        assess(&rest, total_seconds);
        groups->picked_kernels += rest.calls->kernel_count;
        if (!ARRAY_APPEND(&groups->list, rest))
            return false;
    }
    return true;
}

/* If work goes with time, the launch of the mean time has the mean work. Of those that are as good,
 * the earliest is the surest to come again. But time rises in steps where shapes differ, and those
 * tend to grow or shrink as the program goes on, so then the one in the middle is taken. */
static const struct logged_call *pick_from(const struct launch_group *group)
{
    static const double TOLERANCE = 0.003;
    const struct logged_call *end = group->calls + group->count, *pick = NULL;
    double mean = group->seconds / (double)group->count, nearest = INFINITY, middle = 0;
    bool is_mixed = has_several_shapes(group);
    for (const struct logged_call *call = group->calls; call < end; call++) {
        nearest = fmin(nearest, fabs(call->seconds - mean));
        middle += call->correlation / (double)group->count;
    }
    double reach = nearest + (is_mixed ? NOISE_SHARE : TOLERANCE) * mean;
    double best = is_mixed ? middle : 0;
    for (const struct logged_call *call = group->calls; call < end; call++)
        if (fabs(call->seconds - mean) <= reach &&
            (!pick || fabs(call->correlation - best) < fabs(pick->correlation - best)))
            pick = call;
    return pick;
}

static bool give_pick(struct launch_group *group)
{
    group->pick = pick_from(group);
    for (size_t i = 0; i < group->count; i++)
        if (!graph_shapes_align(&group->calls[i], group->pick))
            return false;
    return true;
}

/* Replayed alone, such a kernel would wait for its peers for ever. */
static bool communicates(const struct logged_call *call)
{
    for (uint32_t i = 0; i < call->kernel_count; i++) {
        const char *name = call->kernels[i].name;
        if ((!i || name != call->kernels[i - 1].name) &&
            kernel_kind_of_name(text_or(cxx_demangled(name), name)) == KERNEL_COMMUNICATION)
            return true;
    }
    return false;
}

static bool admit(struct launch_groups *groups, const struct launch_group *group,
                  double total_seconds)
{
    size_t kernels = group->calls->kernel_count;
    if (communicates(group->calls)) {
        groups->has_communication = true;
        groups->has_communicating_graph |= kernels > 1;
        return false;
    }
    double min_share = fmin(MIN_NODE_SHARE * (double)kernels, MIN_GRAPH_SHARE);
    if (groups->picked_kernels + kernels > MAX_FIRST_PICKS ||
        (kernels > 1 && group->seconds < min_share * total_seconds)) {
        groups->is_over_limit = true;
        return false;
    }
    groups->picked_kernels += kernels;
    return true;
}

static int by_signature_and_time(const void *left, const void *right)
{
    const struct logged_call *a = left, *b = right;
    if (a->signature != b->signature)
        return a->signature < b->signature ? -1 : 1;
    int order = compare_numbers(a->seconds, b->seconds);
    return order ? order : compare_numbers(a->correlation, b->correlation);
}

static int by_falling_time(const void *left, const void *right)
{
    const struct launch_group *a = left, *b = right;
    int order = compare_numbers(b->seconds, a->seconds);
    return order ? order : compare_numbers(a->calls->correlation, b->calls->correlation);
}

bool launch_groups_make(struct launch_groups *groups, struct launch_log *log)
{
    *groups = (struct launch_groups){0};
    /* The rest is left for the groups of all other shapes, and for single kernels. */
    if (!graph_shapes_set_apart(log, MAX_FIRST_PICKS / 2))
        return false;
    double total_seconds = 0;
    ARRAY_SORT(&log->calls, by_signature_and_time);
    ARRAY_EACH (call, &log->calls) {
        if ((call == log->calls.items || call[-1].signature != call->signature) &&
            !ARRAY_APPEND(&groups->list, (struct launch_group){.calls = call}))
            return false;
        struct launch_group *group = &groups->list.items[groups->list.count - 1];
        group->count++;
        group->signature_seconds = group->seconds += call->seconds;
        total_seconds += call->seconds;
    }
    ARRAY_SORT(&groups->list, by_falling_time);
    ARRAY_KEEP_IF(group, &groups->list, admit(groups, group, total_seconds));
    ARRAY_EACH (group, &groups->list)
        assess(group, total_seconds);
    if (!split_groups(groups, total_seconds))
        return false;
    ARRAY_EACH (group, &groups->list)
        if (!give_pick(group))
            return false;
    return true;
}
