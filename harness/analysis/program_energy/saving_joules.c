#include "analysis/program_energy/saving_joules.h"

#include <math.h>

#include "analysis/energy/energy_estimate.h"
#include "analysis/profiles/region_work.h"
#include "analysis/program_energy/device_costs.h"
#include "base/text.h"

static const double ROUNDING = 1e-6;

/* A row before its fix. Its time is summed over its devices, as its work and joules are. */
struct priced_row {
    const struct region *row;
    const struct energy_costs *costs;
    double seconds;
    double joules;     /* as measured; or NaN */
    double mean_watts; /* of its card while that was busy; or NaN */
};

struct pricing {
    const struct profile *profile;
    struct device_costs costs;
    ARRAY_OF(const struct region *) busy_rows;
};

static const struct region *busy_row_of(const struct pricing *pricing, const char *device)
{
    ARRAY_EACH (busy, &pricing->busy_rows)
        if (text_equal((*busy)->device, device))
            return *busy;
    return NULL;
}

/* The time in which the cap lets the device draw what the work cost, at today's voltage. */
static double seconds_at_same_voltage(const struct priced_row *priced)
{
    const struct energy_costs *costs = priced->costs;
    double joules = priced->joules > 0
                        ? priced->joules
                        : energy_estimate_of(costs, priced->row, priced->seconds).joules;
    return (joules - costs->constant_watts * priced->seconds) /
           (costs->cap_watts - costs->constant_watts);
}

/* A lower voltage makes the work cheaper, and so it can end sooner. The cap holds only for the mean
 * power, which one kernel among others may exceed. */
static double seconds_at_best(const struct priced_row *priced, double wanted_seconds)
{
    const struct energy_costs *costs = priced->costs;
    double mean_watts = priced->mean_watts * priced->seconds / wanted_seconds;
    if (!(wanted_seconds > 0) || mean_watts < costs->cap_watts)
        return wanted_seconds;
    return energy_estimate_sustained(costs, priced->row, wanted_seconds).seconds;
}

/* Of the seconds that the verdict promises, the share that the cap leaves. */
static double share_left(const struct priced_row *priced, double saved_seconds,
                         double least_seconds)
{
    double allowed = priced->seconds - least_seconds;
    allowed = allowed > ROUNDING * priced->seconds ? allowed : 0;
    return least_seconds > 0 && allowed < saved_seconds ? allowed / saved_seconds : 1;
}

static void price_own_saving(const struct priced_row *priced, struct verdict *verdict,
                             double copies)
{
    double all_low = fmax(verdict->saving_low_seconds, verdict->own_saving_low_seconds);
    double all_high = fmax(verdict->saving_high_seconds, verdict->own_saving_high_seconds);
    double low = copies * fmax(all_low - verdict->shorter_seconds, 0);
    double high = copies * fmax(all_high - verdict->shorter_seconds, 0);
    /* An idle device draws less than one that waits inside a kernel. */
    double watts = copies * fmin(priced->costs->constant_watts, priced->joules / priced->seconds);
    bool is_idle = text_equal(priced->row->kind, REGION_IDLE);
    double low_share = is_idle ? 1 : share_left(priced, low, seconds_at_same_voltage(priced));
    double high_share = share_left(priced, high, seconds_at_best(priced, priced->seconds - high));
    /* The slowest rank's time is saved, and the others' cards have not worked for all of that. */
    low_share *= all_low > 0 ? low / copies / all_low : 1;
    high_share *= all_high > 0 ? high / copies / all_high : 1;
    verdict->own_saving_high_joules = watts * high_share * verdict->own_saving_high_seconds;
    verdict->own_saving_low_joules =
        fmin(watts * low_share * verdict->own_saving_low_seconds, verdict->own_saving_high_joules);
}

static void price_row(struct pricing *pricing, const struct region *row, struct verdict *verdict)
{
    double copies = verdict->copies > 0 ? verdict->copies : 1;
    bool by_gpu_time = verdict->device_seconds > 0;
    const struct region *busy = by_gpu_time ? busy_row_of(pricing, row->device) : NULL;
    struct priced_row priced = {
        row, device_costs_at(&pricing->costs, verdict->team.host, verdict->team.device),
        copies * (by_gpu_time ? verdict->device_seconds : row->seconds - verdict->shorter_seconds),
        verdict->measured_joules, busy ? busy->joules / region_rank_seconds(busy) : NAN};
    if (!priced.costs || !(priced.seconds > 0) ||
        (by_gpu_time && device_costs_misfit(priced.costs, row, busy)))
        return;
    /* No sensor tells functions apart. */
    if (profile_is_of_functions(pricing->profile) && region_has_work(row)) {
        struct energy_estimate energy = energy_estimate_of(priced.costs, row, priced.seconds);
        verdict->modelled_joules = energy.joules;
        verdict->modelled_low_joules = energy.low;
        verdict->modelled_high_joules = energy.high;
    }
    if (verdict->own_saving_high_seconds >= 0)
        price_own_saving(&priced, verdict, copies);
}

struct saving_sum {
    double seconds, joules;
};

/* Children that ran side by side save less time than their sum, and so fewer joules. */
static double whole_joules(struct saving_sum sum, double seconds)
{
    return isnan(seconds)          ? NAN
           : sum.seconds > seconds ? sum.joules * seconds / sum.seconds
                                   : sum.joules;
}

static void add_saving(struct saving_sum *sum, double seconds, double joules)
{
    sum->seconds += fmax(seconds, 0);
    add_measured(&sum->joules, joules);
}

/* The children have theirs already. */
static void add_up(const struct region *row, struct verdict *verdict)
{
    struct saving_sum low = {0, NAN};
    struct saving_sum high = {0, NAN};
    add_saving(&low, verdict->own_saving_low_seconds, verdict->own_saving_low_joules);
    add_saving(&high, verdict->own_saving_high_seconds, verdict->own_saving_high_joules);
    for (int at = 1; at <= row->descendants; at += 1 + row[at].descendants) {
        add_saving(&low, verdict[at].saving_low_seconds, verdict[at].saving_low_joules);
        add_saving(&high, verdict[at].saving_high_seconds, verdict[at].saving_high_joules);
    }
    verdict->saving_high_joules = whole_joules(high, verdict->saving_high_seconds);
    verdict->saving_low_joules = whole_joules(low, verdict->saving_low_seconds);
    if (verdict->saving_low_joules > verdict->saving_high_joules)
        verdict->saving_low_joules = verdict->saving_high_joules;
}

bool verdicts_add_joules(const struct result *result, const struct profile *profile,
                         struct verdict *verdicts)
{
    struct pricing pricing = {profile, .costs.result = result};
    bool ok = true;
    ARRAY_EACH (row, &profile->regions)
        ok = ok && (!text_equal(row->kind, REGION_BUSY) || ARRAY_APPEND(&pricing.busy_rows, row));
    for (size_t i = profile->regions.count; result->energy.count && i--;) {
        price_row(&pricing, &profile->regions.items[i], &verdicts[i]);
        add_up(&profile->regions.items[i], &verdicts[i]);
    }
    ARRAY_FREE(&pricing.costs.known);
    ARRAY_FREE(&pricing.busy_rows);
    return ok && !pricing.costs.out_of_memory;
}
