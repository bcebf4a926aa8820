#include "report/gpu/gpu_finding.h"

#include <ctype.h>
#include <math.h>

#include "analysis/kernels/kernel_kind.h"
#include "analysis/kernels/short_names.h"
#include "analysis/verdicts/gpu/gpu_time.h"
#include "analysis/verdicts/gpu/idle_verdict.h"
#include "base/display.h"
#include "base/text.h"
#include "report/profile_summary.h"
#include "report/region_names.h"
#include "report/wording.h"

enum { NAME_WIDTH = 48 };
static const double MIN_LISTED_SHARE = 0.005, MIN_WORTHWHILE_SHARE = 0.02, MIN_UNKNOWN_SHARE = 0.1;
static const double MIN_OVERHEAD_SHARE = 0.1;

/* Of the average GPU, and of the slowest rank. */
struct gpu_totals {
    int devices;
    double seconds; /* of work, and of idle time that a longer run would repeat */
    double launches, work_seconds;
    double launch_saving, host_launch_saving; /* the second is the part that a graph would save */
    double unknown_seconds, unjudged_seconds; /* of kernels without counts; without a verdict */
};

static bool is_idle(const struct region *row)
{
    return text_equal(row->kind, REGION_IDLE);
}

static int count_devices(const struct profile *by_name)
{
    int count = 0;
    const char *seen = "";
    ARRAY_EACH (row, &by_name->regions)
        if (region_is_traced(row) && region_is_gpu_work(row) && !words_contain(seen, row->device)) {
            seen = words_add(seen, row->device);
            count++;
        }
    return count;
}

static bool is_declared_above(const struct judged_profile *tree, const struct region *row)
{
    const struct region *parent =
        row->parent == NO_REGION ? NULL : &tree->profile->regions.items[row->parent];
    return parent && device_is_gpu(parent->device) &&
           words_contain(parent->work_source, WORK_DECLARED);
}

/* From the tree, where each part of a row has a verdict of its own. */
static struct gpu_totals totals_of(const struct judged_profile *tree)
{
    struct gpu_totals totals = {.devices = count_devices(tree->profile)};
    double each = 1.0 / fmax(totals.devices, 1);
    for (int i = 0; (size_t)i < tree->profile->regions.count; i++) {
        const struct region *row = &tree->profile->regions.items[i];
        const struct verdict *verdict = &tree->verdicts->items[i];
        if (!region_is_selected(tree, i) || !(verdict->device_seconds > 0))
            continue;
        double saving = each * fmax(verdict->own_saving_high_seconds, 0);
        double of_launches = verdict->bound == BOUND_LAUNCH ? saving : 0;
        totals.launch_saving += of_launches;
        if (is_idle(row) && idle_cause_named(row->name) != IDLE_QUEUED)
            totals.host_launch_saving += of_launches;
        totals.seconds += is_idle(row) ? saving : 0;
        if (!region_is_traced(row) || !region_is_gpu_work(row))
            continue;
        totals.seconds += each * row->seconds;
        totals.work_seconds += each * row->seconds;
        totals.launches += row->mean_seconds > 0 ? each * row->seconds / row->mean_seconds : 0;
        if (is_judged(verdict) || !(verdict->judged_seconds > 0))
            continue;
        totals.unjudged_seconds += each * row->seconds;
        if (region_is_kernel(row) && text_empty(row->work_source) && !is_declared_above(tree, row))
            totals.unknown_seconds += each * row->seconds;
    }
    return totals;
}

bool list_gpu_fixes(struct region_list *list, const struct judged_profile *regions)
{
    struct judged_profile flat = judged_by_name(regions);
    double least_seconds = MIN_LISTED_SHARE * totals_of(regions).seconds;
    int *order = verdicts_ranked(flat.profile, flat.verdicts);
    bool ok = order != NULL;
    *list = (struct region_list){0};
    for (size_t i = 0; ok && i < flat.verdicts->count; i++) {
        struct listed_region listed = {&flat.profile->regions.items[order[i]],
                                       &flat.verdicts->items[order[i]], order[i],
                                       .profile = flat.profile};
        const struct verdict *verdict = listed.verdict;
        double seconds =
            is_idle(listed.region) ? verdict->own_saving_high_seconds : verdict->device_seconds;
        bool says_nothing = (verdict->bound == BOUND_UNEXPLAINED ||
                             verdict->bound == BOUND_LAUNCH || verdict->bound == BOUND_LATENCY) &&
                            !(verdict->own_saving_high_seconds > least_seconds);
        if (is_judged(verdict) && !verdict->is_summary && !says_nothing && seconds > least_seconds)
            ok = ARRAY_APPEND(list, listed);
    }
    free(order);
    return ok;
}

const char *gpu_fix_title(const struct listed_region *listed, const char *name)
{
    return count_devices(listed->profile) > 1 ? join_texts(listed->verdict->team.device, " ", name)
                                              : name;
}

static const char *saving_text(double low, double high, const struct gpu_totals *totals)
{
    const char *time =
        low > 0 ? time_range(low, high) : text_format("up to %s", format_duration(high));
    double share = high / totals->seconds;
    return share <= 1 ? text_format("%s (%s of the GPU's time)", time,
                                    low > 0 ? share_range(low / totals->seconds, share)
                                            : format_percent(share))
                      : time;
}

static const char *title_of(const struct listed_region *listed)
{
    return gpu_fix_title(listed, display_name(region_title(listed->region), NAME_WIDTH));
}

static const char *as_sentence(const char *advice)
{
    return text_empty(advice) ? ""
                              : text_format(" %c%s.", toupper((unsigned char)*advice), advice + 1);
}

/* Where one range has most of what a flat idle row could save. */
static const char *place_of_idling(const struct judged_profile *tree,
                                   const struct listed_region *flat)
{
    for (size_t i = 0; i < tree->profile->regions.count; i++) {
        const struct region *row = &tree->profile->regions.items[i];
        const char *range = region_parent_name(tree->profile, row);
        if (range && text_equal(row->name, flat->region->name) &&
            tree->verdicts->items[i].own_saving_high_seconds >
                flat->verdict->own_saving_high_seconds / 2)
            return text_format(", mostly in %s", display_name(range, NAME_WIDTH));
    }
    return "";
}

static const char *row_finding(const struct judged_profile *tree,
                               const struct listed_region *listed, const struct gpu_totals *totals)
{
    const struct verdict *verdict = listed->verdict;
    const char *saving =
        saving_text(verdict->own_saving_low_seconds, verdict->own_saving_high_seconds, totals);
    if (is_idle(listed->region))
        return text_format("its idle time%s, which could save %s.%s", place_of_idling(tree, listed),
                           saving, as_sentence(verdict->advice));
    return text_format("%s %s, and could save %s.%s", title_of(listed), describe_standing(verdict),
                       saving, as_sentence(verdict->advice));
}

static const char *launch_finding(const struct gpu_totals *totals)
{
    static const double MIN_HOST_SHARE = 0.2;
    bool host_lags = totals->host_launch_saving >= MIN_HOST_SHARE * totals->launch_saving;
    return text_format("launch overhead, which could save %s. Its %.0f "
                       "kernels and copies take %s on average; %s.",
                       saving_text(0, totals->launch_saving, totals), totals->launches,
                       format_duration(totals->work_seconds / totals->launches),
                       host_lags ? FEWER_LAUNCHES : FEWER_KERNELS);
}

static bool is_in_loop(const struct profile *tree, const struct region *row)
{
    while (row->parent != NO_REGION) {
        row = &tree->regions.items[row->parent];
        if (row->count > fmax(row->ranks, 1))
            return true;
    }
    return false;
}

/* Whether the row's work lies outside the repeated ranges that hold most of the GPU's. */
static bool is_set_up(const struct profile *tree, const struct region *flat_row)
{
    static const double MIN_LOOP_SHARE = 0.8;
    double seconds[2] = {0, 0};
    ARRAY_EACH (row, &tree->regions) {
        if (!region_is_traced(row) || !region_is_gpu_work(row))
            continue;
        bool in_loop = is_in_loop(tree, row);
        if (in_loop && text_equal(row->name, flat_row->name))
            return false;
        seconds[in_loop] += row->seconds;
    }
    return region_is_traced(flat_row) && region_is_gpu_work(flat_row) &&
           seconds[true] >= MIN_LOOP_SHARE * (seconds[false] + seconds[true]);
}

/* A GPU that is idle for a few percent is bound by its kernels. */
static const struct listed_region *first_to_fix(const struct region_list *fixes,
                                                const struct profile *tree, double seconds)
{
    ARRAY_EACH (listed, fixes) {
        bool is_overhead = is_idle(listed->region) || listed->verdict->bound == BOUND_LAUNCH;
        double least = seconds * (is_overhead ? MIN_OVERHEAD_SHARE : MIN_WORTHWHILE_SHARE);
        if (has_gpu_remedy(listed->verdict) && listed->verdict->own_saving_high_seconds >= least &&
            !is_set_up(tree, listed->region))
            return listed;
    }
    return NULL;
}

static const struct listed_region *first_unexplained(const struct region_list *fixes)
{
    ARRAY_EACH (listed, fixes)
        if (listed->verdict->bound == BOUND_UNEXPLAINED)
            return listed;
    return NULL;
}

/* What follows "Fix first", or "" if nothing is worth it. */
struct gpu_fix {
    const char *text, *more_room;
    double saving_seconds;
};

static struct gpu_fix best_fix(const struct judged_profile *regions,
                               const struct gpu_totals *totals)
{
    struct gpu_fix fix = {"", "", 0};
    struct region_list fixes = {0};
    if (!(totals->seconds > 0) || !list_gpu_fixes(&fixes, regions))
        fixes.count = 0;
    const struct listed_region *first = first_to_fix(&fixes, regions->profile, totals->seconds);
    if (first)
        fix = (struct gpu_fix){row_finding(regions, first, totals), "",
                               first->verdict->own_saving_high_seconds};
    /* Its parts are spread over many rows, and one change removes them all. */
    if (totals->launch_saving >= fmax(fix.saving_seconds, MIN_OVERHEAD_SHARE * totals->seconds) &&
        totals->launches > 0)
        fix = (struct gpu_fix){launch_finding(totals), "", totals->launch_saving};
    const struct listed_region *unexplained = first_unexplained(&fixes);
    double room = unexplained ? unexplained->verdict->own_saving_high_seconds : 0;
    if (unexplained && room > fmax(fix.saving_seconds, MIN_WORTHWHILE_SHARE * totals->seconds))
        fix.more_room =
            text_format("There is more room in %s, %s, but no ceiling explains its time.",
                        title_of(unexplained), saving_text(0, room, totals));
    ARRAY_FREE(&fixes);
    return fix;
}

static double largest_saving_on_cpu(const struct region_view *tree)
{
    double largest = 0;
    ARRAY_EACH (verdict, &tree->verdicts)
        if (!(verdict->device_seconds > 0))
            largest = fmax(largest, verdict->own_saving_high_seconds);
    return largest;
}

/* After start-up the GPU then sets the pace, and the CPU's savings are those of start-up. */
static bool is_paced_by_gpu(const struct profile_view *view)
{
    struct gpu_time time = gpu_time_of(&view->traced.profile);
    double span = (time.busy_seconds + time.idle_seconds) / time.gpus;
    return time.busy_seconds >= time.repeated_idle_seconds &&
           span >= profile_elapsed_seconds(&view->traced.profile) / 2;
}

static bool comes_before_cpu(const struct profile_view *view, const struct gpu_fix *fix)
{
    return *fix->text && (is_paced_by_gpu(view) ||
                          fix->saving_seconds >= fmax(largest_saving_on_cpu(&view->traced),
                                                      largest_saving_on_cpu(&view->functions)));
}

const char *gpu_finding(const struct judged_profile *regions)
{
    struct gpu_totals totals = totals_of(regions);
    struct gpu_fix fix = best_fix(regions, &totals);
    if (!(totals.seconds > 0))
        return "";
    const char *finding =
        "Little to gain on the GPU: its work is near its roofs, or no cause is known.";
    if (*fix.text)
        finding = join_texts(comes_before_cpu(regions->view, &fix) ? "Fix first on the GPU"
                                                                   : "On the GPU",
                             ": ", fix.text);
    else if (totals.unjudged_seconds > totals.seconds / 2)
        finding = "The GPU's times alone show little to fix.";
    return join_texts(finding, " ", fix.more_room);
}

const char *beside_gpu_finding(const struct profile_view *view, const char *cpu_finding)
{
    static const char FIRST[] = "Fix first";
    if (!view->has_trace || !text_starts_with(cpu_finding, FIRST))
        return cpu_finding;
    struct judged_profile regions = judged_regions("", view, NULL);
    struct gpu_totals totals = totals_of(&regions);
    struct gpu_fix fix = best_fix(&regions, &totals);
    return comes_before_cpu(view, &fix) ? text_format("On the CPU%s", cpu_finding + strlen(FIRST))
                                        : cpu_finding;
}

const char *gpu_coverage_remark(const struct judged_profile *regions)
{
    struct gpu_totals totals = totals_of(regions);
    if (!has_roofs(regions) && totals.unknown_seconds < totals.unjudged_seconds / 2)
        return "To hold its work against roofs, give `ert show` a result too.";
    if (!(totals.unknown_seconds > MIN_UNKNOWN_SHARE * totals.work_seconds))
        return "";
    return text_format("Kernels with %s of the GPU's work have no verdict, since only their time "
                       "is known%s.",
                       format_percent(totals.unknown_seconds / totals.work_seconds),
                       *profile_setting(regions->profile, SETTING_GPU_COUNTERS)
                           ? ""
                           : "; `ert profile --gpu-counters` counts what they do");
}
