#include "analysis/program_energy/pool_split.h"

#include <math.h>

#include "analysis/energy/energy_estimate.h"
#include "analysis/kernels/kernel_kind.h"
#include "analysis/profiles/region_work.h"
#include "analysis/profiles/traced_joules.h"
#include "analysis/program_energy/device_costs.h"
#include "analysis/program_energy/known_work.h"
#include "base/text.h"

/* The time at each launch in which the GPU is filling or draining. */
static const double RAMP_SECONDS = 2e-6;
/* What work may cost beyond the model's figure, as a share of that: where all of it is counted,
 * where none of it is known, and at most. A kernel that is known to do little cannot hide much. */
static const double MIN_DOUBT = 0.05, KIND_DOUBT = 0.25, MAX_DOUBT = 3;
/* A byte's cost is measured on a kernel at DRAM's roof, and includes its instructions. The farther
 * one stays under that roof, the more likely it is to be busy with something else. */
static const double SHARE_AT_ROOF = 0.95, SHARE_UNDER_ROOF = 0.75;

/* One kernel or copy. */
struct pool_member {
    struct region *row;
    double constant_joules, work_joules;
    double doubt_joules; /* how much more its work may well have cost */
    bool is_by_time;
};

struct pool {
    ARRAY_OF(struct pool_member) members;
    const struct energy_costs *costs;
    double joules, seconds;
    double clock_ghz;  /* NaN if it is not known */
    double busy_share; /* of the kernels' summed time; below 1 where streams overlap */
};

static double constant_watts(const struct pool *pool)
{
    struct region none = region_blank();
    return energy_estimate_at_clock(pool->costs, &none, 1, pool->clock_ghz).joules;
}

static double dram_bytes_per_second(const struct pool *pool)
{
    return energy_costs_rate(pool->costs, &(struct work_item){WORK_LOADS, .level = LEVEL_DRAM});
}

static double streaming_watts(const struct pool *pool)
{
    struct region work = region_blank();
    work.traffic_bytes[TRAFFIC_DRAM] = dram_bytes_per_second(pool);
    return work.traffic_bytes[TRAFFIC_DRAM] > 0
               ? energy_estimate_at_clock(pool->costs, &work, 1, pool->clock_ghz).joules
               : NAN;
}

/* At full load; NaN where the kind says nothing. Libraries' products run at the power cap. */
static double watts_of_kind(const struct pool *pool, enum kernel_kind kind)
{
    switch (kind) {
    case KERNEL_GEMM:
    case KERNEL_ATTENTION:
        return pool->costs->cap_watts;
    case KERNEL_ELEMENTWISE:
    case KERNEL_REDUCTION:
    case KERNEL_COPY:
        return streaming_watts(pool);
    default:
        return NAN;
    }
}

static void guess_by_kind(const struct pool *pool, struct pool_member *member, double seconds)
{
    double watts = watts_of_kind(pool, kernel_kind_of(member->row));
    double loaded_seconds = fmax(seconds - fmax(member->row->count, 0) * RAMP_SECONDS, 0);
    member->is_by_time = isnan(watts);
    double joules = member->is_by_time
                        ? pool->joules * seconds / pool->seconds - member->constant_joules
                        : (watts - constant_watts(pool)) * loaded_seconds * pool->busy_share;
    member->work_joules = fmax(joules, 0);
    member->doubt_joules = KIND_DOUBT * member->work_joules;
}

/* From 0 to 1. */
static double room_for_more(const struct pool *pool, const struct region *work, double seconds)
{
    double bytes =
        isnan(work->traffic_bytes[TRAFFIC_DRAM]) ? work->bytes : work->traffic_bytes[TRAFFIC_DRAM];
    double share = fmax(bytes / seconds / dram_bytes_per_second(pool), 0);
    return fmin(fmax((SHARE_AT_ROOF - share) / (SHARE_AT_ROOF - SHARE_UNDER_ROOF), 0), 1);
}

static void estimate(const struct pool *pool, struct pool_member *member, const struct region *work)
{
    double seconds = region_rank_seconds(member->row);
    member->constant_joules = constant_watts(pool) * seconds * pool->busy_share;
    struct energy_estimate known = {.joules = NAN};
    if (work)
        known = energy_estimate_at_clock(pool->costs, work, seconds, pool->clock_ghz);
    /* Without its FLOPs, the bytes of a product say little. */
    enum kernel_kind kind = work && isnan(work->flops) ? kernel_kind_of(member->row) : KERNEL_NONE;
    if (!work || isnan(known.joules) || kind == KERNEL_GEMM || kind == KERNEL_ATTENTION) {
        guess_by_kind(pool, member, seconds);
        return;
    }
    member->work_joules = known.joules - known.parts[ENERGY_PART_CONSTANT];
    double most = fmin(known.high, pool->costs->cap_watts * seconds);
    double room = region_is_kernel(member->row) ? room_for_more(pool, work, seconds) : 0;
    member->doubt_joules = fmax(MIN_DOUBT * member->work_joules,
                                room * fmin(most - known.joules, MAX_DOUBT * member->work_joules));
}

/* What the model lacks goes to the kernels that leave the most room for it. What it has too much
 * comes off all work alike, as it does when the voltage falls. */
static void share_total(const struct pool *pool)
{
    double constant = 0, work = 0, doubt = 0;
    bool is_by_time = true;
    ARRAY_EACH (member, &pool->members) {
        constant += member->constant_joules;
        work += member->work_joules;
        doubt += member->doubt_joules;
        is_by_time &= member->is_by_time;
    }
    if (is_by_time || !(work > 0) || !(constant > 0))
        return;
    double missing = pool->joules - constant - work;
    ARRAY_EACH (member, &pool->members) {
        struct region *row = member->row;
        row->joules =
            member->constant_joules + member->work_joules +
            missing * (missing > 0 ? member->doubt_joules / doubt : member->work_joules / work);
        if (pool->joules < constant)
            row->joules = member->constant_joules * pool->joules / constant;
        row->flags =
            flags_with(flags_without(row->flags, FLAG_ENERGY_ESTIMATE), FLAG_ENERGY_MODELLED);
    }
}

static void describe_card(struct pool *pool, const struct profile *profile, const char *device)
{
    double work_seconds = 0;
    double busy_seconds = NAN;
    ARRAY_EACH (row, &profile->regions) {
        if (!text_equal(row->device, device))
            continue;
        work_seconds += region_is_traced_work(row) ? region_rank_seconds(row) : 0;
        if (text_equal(row->kind, REGION_BUSY)) {
            busy_seconds = region_rank_seconds(row);
            pool->clock_ghz = row->activity.clock_ghz;
        }
    }
    pool->busy_share = fmin(busy_seconds / work_seconds, 1);
}

/* From its first row on. Marks its rows as done. Rows of other ranks are of other cards. */
static bool gather(struct pool *pool, struct profile *profile, size_t first, bool *is_done)
{
    struct region *rows = profile->regions.items;
    for (size_t i = first; i < profile->regions.count; i++) {
        if (rows[i].energy_pool != rows[first].energy_pool || rows[i].ranks != rows[first].ranks ||
            !(rows[i].joules > 0) || !(rows[i].seconds > 0) ||
            !text_equal(rows[i].device, rows[first].device) || !region_is_traced_work(&rows[i]))
            continue;
        is_done[i] = true;
        pool->joules += rows[i].joules;
        pool->seconds += region_rank_seconds(&rows[i]);
        if (!ARRAY_APPEND(&pool->members, (struct pool_member){.row = &rows[i]}))
            return false;
    }
    return true;
}

static void split(struct pool *pool, const struct profile *profile,
                  const struct kernel_sources *sources)
{
    describe_card(pool, profile, pool->members.items->row->device);
    ARRAY_EACH (member, &pool->members) {
        struct region work;
        int index = (int)(member->row - profile->regions.items);
        estimate(pool, member, kernel_work_of(sources, profile, index, &work) ? &work : NULL);
    }
    share_total(pool);
}

static bool has_pools(const struct profile *profile)
{
    ARRAY_EACH (row, &profile->regions)
        if (row->energy_pool)
            return true;
    return false;
}

bool split_pooled_joules(struct profile *profile, const struct result *result, struct error *error)
{
    if (!has_pools(profile) || !result->energy.count)
        return true;
    struct verdict_list verdicts;
    if (!verdicts_of(result, profile, &verdicts, error))
        return false;
    struct device_costs costs = {.result = result};
    struct kernel_sources sources = {0};
    bool *is_done = calloc(profile->regions.count, sizeof *is_done);
    bool ok = is_done && kernel_sources_find(&sources, profile, &verdicts);
    for (size_t i = 0; ok && i < profile->regions.count; i++) {
        const struct region *row = &profile->regions.items[i];
        if (is_done[i] || !row->energy_pool)
            continue;
        const char *misfit;
        struct pool pool = {.costs = device_costs_of_row(&costs, profile, row, &misfit),
                            .clock_ghz = NAN};
        ok = gather(&pool, profile, i, is_done);
        if (ok && pool.costs && pool.members.count > 1)
            split(&pool, profile, &sources);
        ARRAY_FREE(&pool.members);
    }
    free(is_done);
    ARRAY_FREE(&verdicts);
    ARRAY_FREE(&sources);
    ARRAY_FREE(&costs.known);
    return (ok && !costs.out_of_memory && traced_joules_sum(profile)) || error_out_of_memory(error);
}
