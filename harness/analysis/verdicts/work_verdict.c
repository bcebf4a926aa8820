#include "analysis/verdicts/work_verdict.h"

#include <math.h>

#include "analysis/kernels/kernel_devices.h"
#include "analysis/profiles/region_work.h"
#include "base/text.h"
#include "base/units.h"

/* L2's own counter also has the hop between its partitions, which the roof's bytes have not. Where
 * the SMs got more than that, one read was multicast to several, and what L2 gave is not known. */
static double bytes_served_by_l2(const struct region *work)
{
    double served = work->bytes_l2_to_l1 + work->bytes_l1_to_l2;
    if (isnan(served))
        return work->traffic_bytes[TRAFFIC_L2];
    return work->bytes_bulk > 0 && served > work->traffic_bytes[TRAFFIC_L2] ? NAN : served;
}

struct region share_of(const struct region *work, double copies)
{
    struct region share = region_blank();
    share.seconds = work->seconds;
    share.working_set_bytes = work->working_set_bytes;
    add_scaled_work(&share, work, 1.0 / copies);
    share.traffic_bytes[TRAFFIC_L2] = bytes_served_by_l2(&share);
    return share;
}

static void add_mark(struct verdict *verdict, enum level level, double flops, double bytes)
{
    if (flops > 0 && bytes > 0) {
        verdict->marks[verdict->mark_count++] = (struct verdict_mark){level, flops / bytes};
        verdict->intensity = flops / bytes;
    }
}

static void place(struct verdict *verdict, const struct region *work)
{
    if (!(work->seconds > 0))
        return;
    verdict->gflops = work->flops / GIGA / work->seconds;
    if (isnan(work->traffic_bytes[TRAFFIC_L1]))
        add_mark(verdict, LEVEL_NONE, work->flops, work->bytes);
    for (size_t i = 0; i < TRAFFIC_LEVEL_COUNT; i++)
        add_mark(verdict, TRAFFIC_LEVELS[i], work->flops, work->traffic_bytes[i]);
}

bool place_work(struct known_devices *devices, const struct region *row, struct location location,
                const struct region *work, struct placed_work *placed, struct verdict *verdict)
{
    const char *device = location.device;
    const struct known_device *known = device_at(devices, location);
    if (!known)
        return false;
    verdict->copies = location.copies > 0 ? location.copies : copies_at(location);
    bool has_card_each = device_is_gpu(device) && row->ranks > 1 && verdict->copies == row->ranks;
    verdict->shorter_seconds = has_card_each && !(verdict->device_seconds > 0)
                                   ? fmax(row->seconds - row->rank_mean_seconds, 0)
                                   : 0;
    *placed = (struct placed_work){row, location, known, known->roofs,
                                   .work = share_of(work, verdict->copies)};
    /* A table does not say that its kernels ran one after another. */
    if (gpu_runs_long(&known->gpu_time, row) && !flags_have(row->flags, FLAG_RATES_ONLY) &&
        !profile_is_kernel_table(devices->profile))
        placed->roofs.sustained = known->sustained;
    const struct peak_roofs *peaks = known->roofs.teams;
    verdict->team = peaks && !text_equal(device, DEVICE_SEVERAL)
                        ? peaks->team
                        : (struct team){"", device, SCOPE_DEVICE, MODE_BURST, 0};
    verdict->team.threads =
        device_is_gpu(device) ? 0 : (int)ceil((double)row->threads / hosts_of(row));
    verdict->measured_joules = device_joules(devices->profile, row, location, known);
    place(verdict, &placed->work);
    return true;
}

static const struct demand *binding_demand(const struct roofline_bound *bound)
{
    bool by_memory = bound->memory.seconds > bound->compute_seconds;
    const struct demand *binding = by_memory ? &bound->memory : &bound->compute;
    double seconds = fmax(bound->memory.seconds, bound->compute_seconds);
    if (bound->shared.seconds > seconds && bound->shared.seconds >= bound->issue.seconds)
        return &bound->shared;
    /* A kernel of little but FMAs is near both limits, and it is their roof that says why. */
    static const double MIN_ISSUE_LEAD = 1.25;
    const struct roof *compute = bound->compute.scaled.roof;
    double lead = compute && !isa_is_matrix(compute->isa) ? MIN_ISSUE_LEAD : 1;
    return bound->issue.seconds > fmax(seconds, lead * bound->compute_seconds) ? &bound->issue
                                                                               : binding;
}

static void name_ceiling(struct verdict *verdict, const struct roofline_bound *bound,
                         const struct demand *binding, double flops)
{
    const struct roof *roof = binding->scaled.roof;
    verdict->roof = roof;
    if (binding == &bound->issue) {
        verdict->bound = BOUND_ISSUE;
        verdict->roof_name = OP_ISSUE;
        verdict->unit = "Ginstr/s";
    } else {
        verdict->bound = binding == &bound->compute ? BOUND_COMPUTE : BOUND_MEMORY;
        verdict->roof_name = text_or(roof->name, level_name(roof->level));
        verdict->unit = roof->unit;
    }
    if (binding == &bound->issue || binding == &bound->shared)
        verdict->ceiling =
            (struct verdict_ceiling){binding == &bound->issue ? "issue limit" : "shared memory",
                                     flops / GIGA / binding->seconds, NAN};
}

static void name_binding_roof(struct verdict *verdict, const struct roofline_bound *bound,
                              const struct region *work)
{
    const struct demand *binding = binding_demand(bound);
    name_ceiling(verdict, bound, binding, work->flops);
    verdict->compute_roof = bound->compute.scaled.roof;
    verdict->roof_mode = binding->scaled.roof->mode;
    verdict->achieved = binding->amount / GIGA / work->seconds;
    verdict->roof_value = binding->scaled.value;
    verdict->load_roof_value = binding->load_gbs;
    bool is_compute = binding == &bound->compute;
    verdict->share_low = (is_compute ? bound->compute_seconds : binding->seconds) / work->seconds;
    verdict->share_high =
        is_compute && bound->issue.seconds > bound->compute_seconds
            ? verdict->share_low
            : fmax(verdict->share_low, fmin(bound->load_seconds / work->seconds, 1));
    if (bound->memory.amount > 0)
        verdict->intensity = work->flops / bound->memory.amount;
    verdict->caveats = bound->caveats;
    if (binding->scaled.interpolated)
        verdict->caveats = flags_with(verdict->caveats, CAVEAT_INTERPOLATED);
    if (binding->scaled.beyond_measured)
        verdict->caveats = flags_with(verdict->caveats, CAVEAT_MORE_THREADS);
}

static const char *why_not_judged(const struct placed_work *placed)
{
    if (!region_has_work(&placed->work))
        return "no FLOPs or bytes are known";
    if (!(placed->work.seconds > 0))
        return "no time is known";
    if (text_equal(placed->row->kind, REGION_COPY) && !region_is_traced(placed->row))
        return "a transfer between memories";
    if (text_equal(placed->location.device, DEVICE_SEVERAL))
        return "its work ran on several devices";
    if (!placed->roofs.teams)
        return device_is_gpu(placed->location.device) ? "the result has no GPU"
                                                      : "the result has no CPU";
    return NULL;
}

static void add_modelled_joules(const struct result *result, const struct placed_work *placed,
                                struct roofline_bound *bound, struct verdict *verdict)
{
    struct region mean = placed->work;
    mean.seconds -= verdict->shorter_seconds;
    struct energy_estimate energy = roofline_bound_energy(bound, result, &placed->roofs, &mean);
    verdict->modelled_joules = verdict->copies * energy.joules;
    verdict->modelled_low_joules = verdict->copies * energy.low;
    verdict->modelled_high_joules = verdict->copies * energy.high;
}

void classify_work(const struct result *result, struct placed_work *placed, struct verdict *verdict)
{
    const struct region *work = &placed->work;
    verdict->reason = why_not_judged(placed);
    if (verdict->reason)
        return;
    struct roofline_bound bound = roofline_bound_of(work, &placed->roofs, verdict->team.threads);
    if (bound.missing_roof || !(bound.best_seconds > 0)) {
        verdict->reason =
            text_format("the result has no %s roof", text_or(bound.missing_roof, "fitting"));
        return;
    }
    if (!card_time_is_unknown(placed->location.region))
        add_modelled_joules(result, placed, &bound, verdict);
    placed->bound = bound;
    name_binding_roof(verdict, &bound, work);
    if (placed->known->is_other_machine)
        verdict->caveats = flags_with(verdict->caveats, CAVEAT_OTHER_MACHINE);
    if (are_cards_ambiguous(placed->location))
        verdict->caveats = flags_with(verdict->caveats, CAVEAT_GPUS_ASSUMED);
}
