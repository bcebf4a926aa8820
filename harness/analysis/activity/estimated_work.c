#include "analysis/activity/estimated_work.h"

#include <math.h>

#include "analysis/activity/activity_calibration.h"
#include "analysis/activity/product_times.h"
#include "analysis/kernels/kernel_kind.h"
#include "analysis/profiles/cards.h"
#include "analysis/profiles/region_work.h"
#include "base/text.h"
#include "base/units.h"

/* A pipe whose FLOPs cannot be told may be left out if it has less of all pipes' activity. */
static const double NEGLIGIBLE_SHARE = 0.005;
/* Compilers load constants through the FP16 and tensor pipes. */
static const double MIN_FP16_ACTIVITY = 0.02, MIN_UNNAMED_TENSOR_ACTIVITY = 0.01;
static const double MIN_PRODUCT_ACTIVITY = 0.25;

/* The kernels and copies that a row's activity is of. */
struct work_within {
    struct product_times products;
    const struct region *first;
    bool is_counted, has_several_models;
};

struct estimate {
    struct region *row;
    double clock_ratio; /* of the true clock to the driver's */
    double unknown_activity;
    bool is_calibrated;
};

static const char *model_of(const struct profile *profile, const struct region *row)
{
    return region_device_identity(profile, row, row->device).model;
}

static void add_work(struct work_within *work, const struct profile *profile,
                     const struct region *row, struct tensor_use use)
{
    work->first = work->first ? work->first : row;
    work->has_several_models |=
        !text_equal(row->device, work->first->device) &&
        !models_are_equal(model_of(profile, row), model_of(profile, work->first));
    work->is_counted |= words_contain(row->work_source, WORK_COUNTED);
    if (use.is_likely)
        work->products.seconds[use.precision][use.instruction] += region_rank_seconds(row);
}

/* A GPU's busy time is of all the work on it, wherever that stands. */
static struct work_within work_of(const struct profile *profile, const struct region *row,
                                  const struct tensor_use *uses)
{
    bool is_whole = text_equal(row->kind, REGION_BUSY);
    bool is_of_any_gpu = !is_whole || flags_have(row->flags, FLAG_SEVERAL_DEVICES);
    const struct region *rows = profile->regions.items;
    const struct region *end =
        is_whole ? rows + profile->regions.count : row + row->descendants + 1;
    struct work_within work = {0};
    for (const struct region *at = is_whole ? rows : row; at < end; at++)
        if (region_is_gpu_work(at) && (is_of_any_gpu || text_equal(at->device, row->device)))
            add_work(&work, profile, at, uses[at - rows]);
    return work;
}

static void add_flops(struct estimate *estimate, double *flops, double share,
                      struct activity_factor factor)
{
    const struct gpu_activity *activity = &estimate->row->activity;
    if (share <= 0)
        return;
    if (isnan(share) || isnan(factor.value)) {
        estimate->unknown_activity += share;
        return;
    }
    add_measured(flops, share * activity->clock_ghz * GIGA * estimate->clock_ratio *
                            activity->seconds * factor.value);
    estimate->is_calibrated &= factor.is_calibrated;
}

/* The driver does not show that Hopper lowers its clock during a matrix product. */
static double clock_ratio(const struct activity_factors *factors,
                          const struct gpu_activity *activity, double narrow_seconds)
{
    double ratio =
        fmin(factors->tensor_clock_ratio, factors->max_tensor_clock_ghz / activity->clock_ghz);
    return 1 - (1 - ratio) * fmin(narrow_seconds / activity->seconds, 1);
}

static void add_tensor_flops(struct estimate *estimate, const struct product_times *products,
                             const struct activity_factors *factors)
{
    struct region *row = estimate->row;
    const double *shares = row->activity.shares;
    double fp64 = fmax(shares[ACTIVITY_TENSOR_FP64], 0);
    double integer = fmax(shares[ACTIVITY_TENSOR_INTEGER], 0);
    /* Vector FP16 runs in the tensor pipe, and counts for both. */
    double rest = shares[ACTIVITY_TENSOR] - fp64 - integer - fmax(shares[ACTIVITY_FP16], 0);
    struct product_kind floats = float_products(products, rest * row->activity.seconds);
    struct product_kind integers = integer_products(products, integer * row->activity.seconds);
    /* A product whose name says nothing may have done without the tensor pipe. */
    double narrow_seconds =
        fmin(floats.seconds + integers.seconds,
             (fmax(rest, 0) + integer) * row->activity.seconds / MIN_PRODUCT_ACTIVITY);
    estimate->clock_ratio = clock_ratio(factors, &row->activity, narrow_seconds);
    add_flops(estimate, &row->tensor_flops[PRECISION_FP64], fp64, factors->tensor[PRECISION_FP64]);
    add_flops(estimate, &row->tensor_flops[PRECISION_INT8], integer,
              product_factor(factors, integers));
    if (floats.precision || !(rest < MIN_UNNAMED_TENSOR_ACTIVITY))
        add_flops(estimate, &row->tensor_flops[floats.precision], rest,
                  product_factor(factors, floats));
}

static void add_vector_flops(struct estimate *estimate, const struct activity_factors *factors)
{
    struct region *row = estimate->row;
    const double *shares = row->activity.shares;
    for (enum precision precision = PRECISION_FP64; precision < PRECISION_COUNT; precision++) {
        enum activity_kind pipe = vector_pipe(precision);
        if (pipe != ACTIVITY_KIND_COUNT &&
            !(pipe == ACTIVITY_FP16 && shares[pipe] < MIN_FP16_ACTIVITY))
            add_flops(estimate, &row->vector_flops[precision], shares[pipe],
                      factors->vector[precision]);
    }
}

/* A part of the FLOPs must not pass for all. */
static bool has_all_flops(const struct estimate *estimate)
{
    const double *shares = estimate->row->activity.shares;
    return estimate->unknown_activity <=
           NEGLIGIBLE_SHARE * (shares[ACTIVITY_FP64] + shares[ACTIVITY_FP32] +
                               shares[ACTIVITY_FP16] + shares[ACTIVITY_TENSOR]);
}

static void estimate_row(struct region *row, const struct work_within *work,
                         const struct activity_factors *factors)
{
    struct estimate estimate = {.row = row, .is_calibrated = factors->dram.is_calibrated};
    row->work_source = WORK_ESTIMATED;
    add_tensor_flops(&estimate, &work->products, factors);
    add_vector_flops(&estimate, factors);
    if (!has_all_flops(&estimate))
        region_drop_estimate(row);
    row->traffic_bytes[TRAFFIC_DRAM] = row->activity.dram_bytes * factors->dram.value;
    region_derive(row);
    bool has_work = !isnan(row->flops) || !isnan(row->traffic_bytes[TRAFFIC_DRAM]);
    row->work_source = has_work ? WORK_ESTIMATED : "";
    row->flags = flags_with(row->flags, has_work ? FLAG_ESTIMATED : FLAG_NONE);
    row->flags =
        flags_with(row->flags, has_work && !estimate.is_calibrated ? FLAG_UNCALIBRATED : FLAG_NONE);
}

/* Another model has other SMs, so its factors would give wrong FLOPs. */
static const struct device_info *device_for(const struct result *result,
                                            const struct profile *profile,
                                            const struct work_within *work)
{
    if (!work->first || work->has_several_models)
        return NULL;
    struct device_identity identity =
        region_device_identity(profile, work->first, work->first->device);
    const struct device_info *device = result_device_like(result, &identity);
    return device && result_device_is_alike(result, device->host, device->device, &identity)
               ? device
               : NULL;
}

static bool wants_estimate(const struct region *row)
{
    return activity_is_known(&row->activity) && text_empty(row->work_source) && isnan(row->flops) &&
           isnan(row->traffic_bytes[TRAFFIC_DRAM]) && !text_equal(row->kind, REGION_COPY);
}

bool profile_estimate_work(struct profile *profile, const struct result *result,
                           struct error *error)
{
    bool wants_any = false;
    ARRAY_EACH (row, &profile->regions) {
        region_drop_estimate(row);
        wants_any |= wants_estimate(row);
    }
    if (!wants_any)
        return true;
    struct tensor_use *uses = calloc(profile->regions.count, sizeof *uses);
    if (!uses)
        return error_out_of_memory(error);
    ARRAY_EACH (row, &profile->regions)
        if (region_is_kernel(row) && region_is_gpu_work(row))
            uses[row - profile->regions.items] = tensor_use_of(row->name);
    ARRAY_EACH (row, &profile->regions) {
        if (!wants_estimate(row))
            continue;
        struct work_within work = work_of(profile, row, uses);
        struct activity_factors factors =
            activity_factors_of(result, device_for(result, profile, &work));
        if (!work.is_counted)
            estimate_row(row, &work, &factors);
    }
    free(uses);
    return true;
}
