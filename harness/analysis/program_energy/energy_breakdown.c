#include "analysis/program_energy/energy_breakdown.h"

#include <math.h>

#include "analysis/energy/energy_estimate.h"
#include "analysis/profiles/cards.h"
#include "analysis/profiles/region_work.h"
#include "analysis/profiles/traced_joules.h"
#include "analysis/program_energy/device_costs.h"
#include "analysis/program_energy/known_work.h"
#include "analysis/verdicts/verdict.h"
#include "base/text.h"

/* Regions or functions, with their verdicts. */
struct judged_rows {
    const struct profile *profile;
    struct verdict_list verdicts;
};

const char *breakdown_part_name(size_t part)
{
    static const char *const NAMES[] = {"unexplained", "work", "idle", "outside"};
    return part < ENERGY_PART_COUNT ? ENERGY_PART_NAMES[part] : NAMES[part - ENERGY_PART_COUNT];
}

double breakdown_total(const struct device_breakdown *device)
{
    double modelled = NAN;
    for (size_t part = 0; part < ENERGY_PART_COUNT; part++)
        add_measured(&modelled, device->parts[part]);
    return isnan(device->measured_joules) ? modelled : device->measured_joules;
}

static struct device_breakdown blank_breakdown(const char *device)
{
    struct device_breakdown sum = {device, .measured_joules = NAN};
    for (size_t part = 0; part < BREAKDOWN_PART_COUNT; part++)
        sum.parts[part] = NAN;
    return sum;
}

/* `work` is NULL where none is known. `busy_share` is below 1 where the time overlaps other time.
 */
static void add_stretch(struct device_breakdown *sum, const struct energy_costs *costs,
                        const struct region *work, double seconds, double busy_share)
{
    if (!(seconds > 0))
        return;
    struct energy_estimate estimate = {.joules = NAN};
    if (work)
        estimate = energy_estimate_of(costs, work, seconds);
    sum->seconds += busy_share * seconds;
    if (!work || isnan(estimate.joules)) {
        add_measured(&sum->parts[ENERGY_PART_CONSTANT],
                     costs->constant_watts * seconds * busy_share);
        sum->unpriced_seconds += work ? busy_share * seconds : 0;
        return;
    }
    estimate.parts[ENERGY_PART_CONSTANT] *= busy_share;
    for (size_t part = 0; part < ENERGY_PART_COUNT; part++)
        if (estimate.parts[part] > 0)
            add_measured(&sum->parts[part], estimate.parts[part]);
    sum->known_seconds += busy_share * seconds;
    sum->work_sources = words_united(sum->work_sources, work->work_source);
}

static bool finish(struct energy_breakdown *breakdown, struct device_breakdown sum)
{
    double explained = 0;
    for (size_t part = 0; part < BREAKDOWN_PART_COUNT; part++)
        explained += fmax(sum.parts[part], 0);
    sum.parts[sum.seconds > 0 ? BREAKDOWN_UNEXPLAINED : BREAKDOWN_UNSPLIT] =
        sum.measured_joules - explained;
    return !(breakdown_total(&sum) > 0) || ARRAY_APPEND(breakdown, sum);
}

/* Returns the summed time of the card's kernels and copies. */
static double add_measured_rows(struct device_breakdown *sum, const struct profile *profile)
{
    double seconds = 0;
    ARRAY_EACH (row, &profile->regions) {
        if (!text_equal(row->device, sum->device) || !region_is_traced(row))
            continue;
        add_measured(&sum->measured_joules, row->gpu_joules);
        seconds += region_is_traced_work(row) ? region_rank_seconds(row) : 0;
        if (text_equal(row->kind, REGION_IDLE))
            add_measured(&sum->parts[BREAKDOWN_IDLE], row->joules);
        else if (text_equal(row->kind, REGION_OUTSIDE))
            add_measured(&sum->parts[BREAKDOWN_OUTSIDE], row->joules);
    }
    return seconds;
}

/* The estimate of the whole run stands in unless most kernels have work of their own. */
static bool add_traced_card(struct energy_breakdown *breakdown, struct device_costs *all_costs,
                            const struct profile *profile, const struct kernel_sources *sources,
                            const struct region *busy)
{
    struct device_breakdown by_kernel = blank_breakdown(busy->device);
    double busy_seconds = region_rank_seconds(busy);
    double busy_share = fmin(busy_seconds / add_measured_rows(&by_kernel, profile), 1);
    const struct energy_costs *costs =
        device_costs_of_row(all_costs, profile, busy, &by_kernel.misfit);
    struct device_breakdown as_whole = by_kernel;
    for (size_t i = 0; costs && i < profile->regions.count; i++) {
        const struct region *row = &profile->regions.items[i];
        struct region work;
        if (text_equal(row->device, busy->device) && region_is_traced_work(row))
            add_stretch(&by_kernel, costs,
                        kernel_work_of(sources, profile, (int)i, &work) ? &work : NULL,
                        region_rank_seconds(row), busy_share);
    }
    if (costs && region_has_work(busy))
        add_stretch(&as_whole, costs, busy, busy_seconds, 1);
    return finish(breakdown,
                  by_kernel.known_seconds < as_whole.known_seconds / 2 ? as_whole : by_kernel);
}

static bool add_traced_cards(struct energy_breakdown *breakdown, struct device_costs *costs,
                             const struct judged_rows *regions, bool *has_any)
{
    const struct profile *profile = regions->profile;
    struct kernel_sources sources = {0};
    bool ok =
        !regions->verdicts.count || kernel_sources_find(&sources, profile, &regions->verdicts);
    ARRAY_EACH (row, &profile->regions) {
        if (ok && text_equal(row->kind, REGION_BUSY)) {
            ok = add_traced_card(breakdown, costs, profile, &sources, row);
            *has_any = true;
        }
    }
    ARRAY_FREE(&sources);
    return ok;
}

static bool works_on(const struct judged_rows *tree, size_t index, const char *device)
{
    const struct region *row = &tree->profile->regions.items[index];
    return text_equal(tree->verdicts.items[index].team.device, device) && region_has_work(row) &&
           !region_is_traced(row) && !text_equal(row->kind, REGION_SECTION) &&
           !text_equal(row->kind, REGION_COPY);
}

static double own_seconds(const struct region *row)
{
    double seconds = row->seconds;
    for (int at = 1; at <= row->descendants; at += 1 + row[at].descendants)
        if (!region_is_traced(row + at) && region_has_work(row + at))
            seconds -= row[at].seconds;
    return fmax(seconds, 0);
}

/* Returns the costs of the device, if any row worked on it. */
static const struct energy_costs *add_rows(struct device_breakdown *sum,
                                           struct device_costs *all_costs,
                                           const struct judged_rows *tree)
{
    const struct energy_costs *costs = NULL;
    for (size_t i = 0; i < tree->verdicts.count; i++) {
        const struct verdict *verdict = &tree->verdicts.items[i];
        const struct region *row = &tree->profile->regions.items[i];
        if (!works_on(tree, i, sum->device))
            continue;
        costs = device_costs_at(all_costs, verdict->team.host, verdict->team.device);
        if (row->parent == NO_REGION || !works_on(tree, (size_t)row->parent, sum->device))
            add_measured(&sum->measured_joules, verdict->measured_joules);
        struct region work = region_own_work(row);
        if (verdict->bound == BOUND_MEMORY && verdict->roof)
            work.level = text_or(work.level, level_name(verdict->roof->level));
        if (costs)
            add_stretch(sum, costs, region_has_work(&work) ? &work : NULL,
                        own_seconds(row) * (1 - verdict->shorter_seconds / row->seconds) *
                            verdict->copies,
                        1);
    }
    return costs;
}

static bool has_device(const struct energy_breakdown *breakdown, const char *device)
{
    ARRAY_EACH (known, breakdown)
        if (text_equal(known->device, device))
            return true;
    return false;
}

/* Between its regions a card may sleep, which the model does not know. */
static bool add_untraced_cards(struct energy_breakdown *breakdown, struct device_costs *costs,
                               const struct judged_rows *regions)
{
    const char *tried = "";
    ARRAY_EACH (verdict, &regions->verdicts) {
        const char *device = verdict->team.device;
        if (!device_is_gpu(device) || words_contain(tried, device) || has_device(breakdown, device))
            continue;
        tried = words_add(tried, device);
        struct device_breakdown sum = blank_breakdown(device);
        sum.is_of_regions = true;
        if (add_rows(&sum, costs, regions) && sum.known_seconds > 0 && !finish(breakdown, sum))
            return false;
    }
    return true;
}

struct sensor_sum {
    double joules;
    double seconds; /* in which any process of a host ran, summed over hosts */
};

struct process_span {
    const char *host;
    double begin, end;
};

static int by_host_and_begin(const void *left, const void *right)
{
    const struct process_span *a = left, *b = right;
    int order = strcmp(a->host, b->host);
    return order ? order : compare_numbers(a->begin, b->begin);
}

/* Each process of a merged profile has only its share of a sensor. False when memory runs out. */
static bool sum_cpu_sensors(const struct profile *profile, struct sensor_sum *sum)
{
    ARRAY_OF(struct process_span) spans = {0};
    bool ok = true;
    ARRAY_EACH (process, &profile->processes) {
        ARRAY_EACH (sensor, &process->sensors)
            if (text_equal(sensor->device, CPU_DEVICE))
                add_measured(&sum->joules, sensor->joules);
        double begin = fmax(process->start_epoch_seconds, 0);
        struct process_span span = {text_or(process->host, ""), begin, begin + process->seconds};
        ok = ok && ARRAY_APPEND(&spans, span);
    }
    ARRAY_SORT(&spans, by_host_and_begin);
    double covered_until = 0;
    ARRAY_EACH (span, &spans) {
        covered_until =
            span > spans.items && text_equal(span->host, span[-1].host) ? covered_until : 0;
        sum->seconds += fmax(span->end - fmax(span->begin, covered_until), 0);
        covered_until = fmax(covered_until, span->end);
    }
    ARRAY_FREE(&spans);
    return ok;
}

/* The CPU draws its constant power for the whole run. Its work is that of the better known tree. */
static bool add_cpu(struct energy_breakdown *breakdown, struct device_costs *all_costs,
                    const struct judged_rows *regions, const struct judged_rows *functions)
{
    struct sensor_sum sensors = {NAN, 0};
    if (!sum_cpu_sensors(regions->profile, &sensors))
        return false;
    struct device_identity identity = region_device_identity(
        regions->profile, &(struct region){.device = CPU_DEVICE}, CPU_DEVICE);
    const struct device_info *info = result_device_like(all_costs->result, &identity);
    if (!(sensors.joules > 0) || !info || !device_costs_at(all_costs, info->host, info->device))
        return true;
    struct device_breakdown sum = blank_breakdown(CPU_DEVICE);
    struct device_breakdown of_functions = sum;
    add_rows(&sum, all_costs, regions);
    add_rows(&of_functions, all_costs, functions);
    sum = of_functions.known_seconds > sum.known_seconds ? of_functions : sum;
    const struct energy_costs *costs = device_costs_at(all_costs, info->host, info->device);
    sum.parts[ENERGY_PART_CONSTANT] = fmax(sum.parts[ENERGY_PART_CONSTANT], 0) +
                                      costs->constant_watts * (sensors.seconds - sum.seconds);
    sum.measured_joules = sensors.joules;
    sum.seconds = sensors.seconds;
    sum.known_seconds = fmin(sum.known_seconds, sum.seconds);
    return finish(breakdown, sum);
}

bool energy_breakdown_of(struct energy_breakdown *breakdown, const struct result *result,
                         const struct profile *profile, struct error *error)
{
    *breakdown = (struct energy_breakdown){0};
    struct device_costs costs = {.result = result};
    struct judged_rows regions = {.profile = profile};
    struct judged_rows functions = {.profile = profile->functions};
    bool has_model = result->energy.count > 0;
    bool is_traced = false;
    if (has_model && (!verdicts_of(result, profile, &regions.verdicts, error) ||
                      (profile->functions &&
                       !verdicts_of(result, profile->functions, &functions.verdicts, error)))) {
        ARRAY_FREE(&regions.verdicts);
        return false;
    }
    bool ok = add_traced_cards(breakdown, &costs, &regions, &is_traced) &&
              (is_traced || add_untraced_cards(breakdown, &costs, &regions)) &&
              (!has_model || add_cpu(breakdown, &costs, &regions, &functions));
    ARRAY_FREE(&regions.verdicts);
    ARRAY_FREE(&functions.verdicts);
    ARRAY_FREE(&costs.known);
    return (ok && !costs.out_of_memory) || error_out_of_memory(error);
}
