#include "analysis/verdicts/verdict.h"

#include <math.h>

#include "analysis/kernels/kernel_kind.h"
#include "analysis/loops/function_verdicts.h"
#include "analysis/loops/region_loops.h"
#include "analysis/profiles/region_work.h"
#include "analysis/profiles/traced_rows.h"
#include "analysis/program_energy/saving_joules.h"
#include "analysis/verdicts/gpu/kernel_verdict.h"
#include "analysis/verdicts/gpu/range_verdict.h"
#include "analysis/verdicts/gpu/traced_verdicts.h"
#include "analysis/verdicts/work_verdict.h"
#include "base/text.h"

/* A region beside the children that have work of their own. */
struct subtree {
    struct region whole, own; /* `own` is less those children */
    struct location location;
    double children_low_seconds, children_high_seconds;
};

static struct subtree subtree_of(const struct profile *profile, int index,
                                 const struct verdict *verdicts, const struct location *locations)
{
    const struct region *region = &profile->regions.items[index];
    struct subtree subtree = {.whole = region_blank()};
    subtree.whole.seconds = region->seconds;
    subtree.whole.working_set_bytes = region_host_working_set(region);
    add_scaled_work(&subtree.whole, region, 1);
    subtree.own = subtree.whole;
    for (int at = index + 1; at <= index + region->descendants;
         at += 1 + profile->regions.items[at].descendants) {
        const struct region *child = &profile->regions.items[at];
        if (!region_has_work(child) || !locations[at].region)
            continue;
        add_scaled_work(&subtree.own, child, -1);
        subtree.own.seconds -= child->seconds;
        subtree.children_low_seconds += fmax(verdicts[at].saving_low_seconds, 0);
        subtree.children_high_seconds += fmax(verdicts[at].saving_high_seconds, 0);
        add_location(&subtree.location, locations[at]);
    }
    const char *device = text_or(region->device, text_or(subtree.location.device, CPU_DEVICE));
    if (!subtree.location.region || region_has_work(&subtree.own))
        add_location(&subtree.location, (struct location){.device = device, .region = region});
    return subtree;
}

static double saving_low(const struct roofline_bound *bound, double seconds)
{
    /* What is not known may be what binds. */
    bool unsure = flags_have(bound->caveats, CAVEAT_FLOPS_UNKNOWN) ||
                  flags_have(bound->caveats, CAVEAT_BYTES_UNKNOWN);
    return unsure ? 0 : fmax(seconds - bound->load_seconds, 0);
}

static void set_savings(struct verdict *verdict, const struct subtree *subtree,
                        const struct placed_work *placed)
{
    struct region own = share_of(&subtree->own, verdict->copies);
    double low = 0;
    double high = 0;
    if (verdict->bound && region_has_work(&own) && own.seconds > 0) {
        struct roofline_bound bound =
            roofline_bound_of(&own, &placed->roofs, verdict->team.threads);
        /* Ranks that share a card may fill it already. */
        bool is_unsure = bound.missing_roof || are_cards_ambiguous(subtree->location);
        low = is_unsure ? 0 : saving_low(&bound, own.seconds);
        high = bound.missing_roof ? 0 : fmax(own.seconds - bound.best_seconds, 0);
    }
    if (!verdict->bound && !(subtree->children_high_seconds > 0))
        return;
    verdict->own_saving_low_seconds = low;
    verdict->own_saving_high_seconds = high;
    /* Children that ran side by side cannot save more than their parent took. */
    verdict->saving_low_seconds = fmin(low + subtree->children_low_seconds, subtree->whole.seconds);
    verdict->saving_high_seconds =
        fmin(high + subtree->children_high_seconds, subtree->whole.seconds);
}

static bool has_kernel_verdicts(const struct region *region, const struct verdict *verdict)
{
    for (int at = 1; at <= region->descendants; at++)
        if (verdict[at].judged_seconds > 0)
            return true;
    return false;
}

/* The children have their verdicts already. */
static bool judge(struct known_devices *devices, const struct profile *profile, int index,
                  struct verdict *verdicts, struct location *locations)
{
    const struct region *region = &profile->regions.items[index];
    struct verdict *verdict = &verdicts[index];
    struct subtree subtree = subtree_of(profile, index, verdicts, locations);
    locations[index] = subtree.location;
    struct placed_work placed;
    if (!place_work(devices, region, subtree.location, &subtree.whole, &placed, verdict))
        return false;
    classify_work(devices->result, &placed, verdict);
    set_savings(verdict, &subtree, &placed);
    bool is_counted = words_contain(region->work_source, WORK_COUNTED);
    if (verdict->bound && region_is_gpu_work(region) &&
        (is_counted || region->warp_instructions > 0))
        explain_kernel(&placed, verdict);
    /* Kernels of many kinds together are near no ceiling, though each may be near its own. */
    else if (device_is_gpu(subtree.location.device) && verdict->share_high < GPU_NEAR_SHARE &&
             !region_has_work(&subtree.own) && has_kernel_verdicts(region, verdict))
        sum_up_range(region, verdict);
    return true;
}

static bool judge_regions(struct known_devices *devices, const struct profile *profile,
                          struct verdict *verdicts)
{
    size_t count = profile->regions.count;
    struct location *locations = calloc(count + 1, sizeof *locations);
    bool ok = locations != NULL;
    for (size_t i = count; ok && i-- > 0;)
        ok = judge(devices, profile, (int)i, verdicts, locations);
    free(locations);
    return ok;
}

static bool judge_by_loops(struct known_devices *devices, const struct profile *profile,
                           struct verdict *verdicts)
{
    struct region anywhere = region_blank();
    const struct known_device *known =
        device_at(devices, (struct location){.device = CPU_DEVICE, .region = &anywhere});
    if (!known)
        return false;
    struct cpu_roofs cpu = {&known->roofs, known->latency,
                            known->is_other_machine ? flag_name(CAVEAT_OTHER_MACHINE) : ""};
    return profile_is_of_functions(profile) ? function_verdicts(&cpu, profile, verdicts)
                                            : revise_region_verdicts(&cpu, profile, verdicts);
}

/* NULL when memory runs out. */
static struct verdict *blank_verdicts(const struct profile *profile)
{
    struct verdict *verdicts = calloc(profile->regions.count + 1, sizeof *verdicts);
    double run_seconds = profile_run_seconds(profile);
    for (size_t i = 0; verdicts && i < profile->regions.count; i++) {
        row_clear(&VERDICT_LAYOUT, &verdicts[i]);
        verdicts[i].run_share =
            run_seconds > 0 ? profile->regions.items[i].seconds / run_seconds : NAN;
    }
    return verdicts;
}

static bool judge_host_tree(struct known_devices *devices, const struct profile *profile,
                            struct verdict *verdicts)
{
    bool has_loops = profile_is_of_functions(profile);
    return (has_loops || judge_regions(devices, profile, verdicts)) &&
           (!(has_loops || profile->functions) || judge_by_loops(devices, profile, verdicts));
}

/* The host's rows are judged as if there were no trace, and then those whose work was a GPU's. */
static bool judge_traced_tree(struct known_devices *devices, struct verdict *verdicts,
                              struct error *error)
{
    const struct profile *profile = devices->profile;
    struct profile bare;
    bool ok = profile_copy_without_trace(&bare, profile, error);
    ARRAY_EACH (row, &bare.regions)
        region_drop_estimate(row);
    struct verdict *of_host = ok ? blank_verdicts(&bare) : NULL;
    bare.functions = profile->functions;
    ok = of_host && judge_host_tree(devices, &bare, of_host);
    for (size_t i = 0, kept = 0; ok && i < profile->regions.count; i++) {
        if (region_is_traced(&profile->regions.items[i]))
            i += (size_t)profile->regions.items[i].descendants;
        else
            verdicts[i] = of_host[kept++];
    }
    free(of_host);
    bare.functions = NULL;
    profile_free(&bare);
    return ok && judge_traced_rows(devices, verdicts);
}

bool verdicts_of(const struct result *result, const struct profile *profile,
                 struct verdict_list *verdicts, struct error *error)
{
    size_t count = profile->regions.count;
    *verdicts = (struct verdict_list){blank_verdicts(profile), count, count + 1};
    struct known_devices devices;
    bool ok = known_devices_open(&devices, result, profile, error) && verdicts->items &&
              (profile_has_trace(profile) ? judge_traced_tree(&devices, verdicts->items, error)
                                          : judge_host_tree(&devices, profile, verdicts->items));
    known_devices_free(&devices);
    ok = ok && verdicts_add_joules(result, profile, verdicts->items);
    if (!ok)
        ARRAY_FREE(verdicts);
    return ok || error_out_of_memory(error);
}
