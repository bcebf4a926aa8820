#include "analysis/program_energy/device_costs.h"

#include <math.h>

#include "analysis/profiles/cards.h"
#include "analysis/profiles/region_work.h"
#include "base/text.h"

static const double MAX_OVER_CAP = 1.1, MIN_STEADY_SECONDS = 1;

struct known_costs {
    const char *host, *device;
    struct energy_costs costs;
};

const struct energy_costs *device_costs_at(struct device_costs *costs, const char *host,
                                           const char *device)
{
    ARRAY_EACH (known, &costs->known)
        if (text_equal(known->host, host) && text_equal(known->device, device))
            return isnan(known->costs.constant_watts) ? NULL : &known->costs;
    struct known_costs added = {host, device, energy_costs_of(costs->result, host, device, NULL)};
    if (ARRAY_APPEND(&costs->known, added))
        return device_costs_at(costs, host, device);
    costs->out_of_memory = true;
    return NULL;
}

static const struct region *busy_row_of(const struct profile *profile, const char *device)
{
    ARRAY_EACH (row, &profile->regions)
        if (text_equal(row->kind, REGION_BUSY) && text_equal(row->device, device))
            return row;
    return NULL;
}

const char *device_costs_misfit(const struct energy_costs *costs, const struct region *row,
                                const struct region *busy)
{
    if (card_time_is_unknown(row))
        return "ranks share the card, and their times overlap";
    if (busy && busy->seconds >= MIN_STEADY_SECONDS &&
        busy->joules / region_rank_seconds(busy) > MAX_OVER_CAP * costs->cap_watts)
        return text_format("the card drew more than the %.0f W at which the result was capped",
                           costs->cap_watts);
    return NULL;
}

const struct energy_costs *device_costs_of_row(struct device_costs *costs,
                                               const struct profile *profile,
                                               const struct region *row, const char **misfit)
{
    struct device_identity identity = region_device_identity(profile, row, row->device);
    const struct device_info *info = result_device_like(costs->result, &identity);
    const struct energy_costs *found =
        info ? device_costs_at(costs, info->host, info->device) : NULL;
    *misfit = NULL;
    if (!found)
        return NULL;
    *misfit = device_model_differs(info, identity.model)
                  ? text_format("it is of %s, and the profile of %s", info->model, identity.model)
                  : device_costs_misfit(found, row, busy_row_of(profile, row->device));
    return *misfit ? NULL : found;
}
