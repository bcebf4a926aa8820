#include "record/roofline_bound.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "record/energy_model.h"
#include "record/verdict.h"

/* A region may pass a roof by this much through noise alone. */
static const double NOISE_MARGIN = 1.05;

/* Arithmetic under this share may lack a roof: GPU compilers load constants with FP16 FMAs. */
static const double NEGLIGIBLE_SHARE = 0.1;

static struct demand demand_on(struct ceiling ceiling, double amount)
{
    return (struct demand){ceiling, amount, amount / GIGA / ceiling.value, NAN, NULL};
}

/* Judged by the measured roof, which is certain, and not by an interpolated one. */
static bool beats(struct ceiling ceiling, double amount, double seconds)
{
    return !ceiling.roof || amount / GIGA / seconds > NOISE_MARGIN * ceiling.roof->value;
}

static void add_caveat(struct roofline_bound *bound, const char *caveat)
{
    bound->caveats = words_add(bound->caveats, caveat);
}

struct subject {
    const struct region *work;
    const struct device_roofs *roofs;
    int threads;
};

static void add_arithmetic(struct roofline_bound *bound, const struct subject *subject,
                           const char *precision, bool matrix, double flops)
{
    if (!(flops > 0))
        return;
    const struct region *work = subject->work;
    struct ceiling ceiling = ceiling_of_fma(subject->roofs, precision, matrix, subject->threads);
    /* Declared work does not say which unit did it. */
    if (!matrix && isnan(work->flops_tensor) && beats(ceiling, flops, work->seconds)) {
        struct ceiling other = ceiling_of_fma(subject->roofs, precision, true, subject->threads);
        if (other.roof && precision) {
            ceiling = other;
            add_caveat(bound, CAVEAT_UNIT_ASSUMED);
        }
    }
    if (ceiling.roof)
        bound->arithmetic[bound->arithmetic_count++] = demand_on(ceiling, flops);
    else if (flops > NEGLIGIBLE_SHARE * work->flops)
        bound->missing_roof =
            text_format("%s%s", text_or(precision, "compute"), matrix ? " tensor" : "");
}

static void bound_arithmetic(struct roofline_bound *bound, const struct subject *subject)
{
    const struct region *work = subject->work;
    double unnamed = work->flops;
    for (size_t i = 0; i < WORK_PRECISION_COUNT; i++) {
        add_arithmetic(bound, subject, WORK_PRECISION_NAMES[i], false, work->vector_flops[i]);
        add_arithmetic(bound, subject, WORK_PRECISION_NAMES[i], true, work->tensor_flops[i]);
        unnamed -= fmax(work->vector_flops[i], 0) + fmax(work->tensor_flops[i], 0);
    }
    if (unnamed > NEGLIGIBLE_SHARE * work->flops) {
        add_arithmetic(bound, subject, NULL, work->flops_tensor >= unnamed, unnamed);
        add_caveat(bound, CAVEAT_PRECISION_ASSUMED);
    }
    /* A core's precisions take turns on the same pipes; a GPU has pipes for each. */
    double shared_pipe_seconds = 0;
    for (size_t i = 0; i < bound->arithmetic_count; i++) {
        const struct demand *demand = &bound->arithmetic[i];
        const struct roof *roof = demand->ceiling.roof;
        if (demand->seconds > bound->compute.seconds)
            bound->compute = *demand;
        if (!device_is_gpu(roof->device) && !isa_is_matrix(roof->isa))
            shared_pipe_seconds += demand->seconds;
    }
    bound->compute_seconds = fmax(bound->compute.seconds, shared_pipe_seconds);
}

static void add_traffic(struct roofline_bound *bound, const struct subject *subject,
                        const char *level, double bytes)
{
    struct demand demand =
        demand_on(ceiling_of_level(subject->roofs, level, subject->threads), bytes);
    if (!demand.ceiling.roof || !(bytes >= 0))
        return;
    demand.level = level;
    demand.load_gbs =
        fmin(ceiling_of_loads(subject->roofs, level, subject->threads).value, demand.ceiling.value);
    bound->traffic[bound->traffic_count++] = demand;
    if (demand.seconds > bound->memory.seconds)
        bound->memory = demand;
    bound->load_seconds = fmax(bound->load_seconds, bytes / GIGA / demand.load_gbs);
}

/* Without counters, the slowest level that could have kept up promises the least. */
static const char *assumed_level(const struct subject *subject)
{
    const char *level = NULL;
    for (size_t i = TRAFFIC_LEVEL_COUNT; i-- > 0;) {
        struct ceiling ceiling =
            ceiling_of_level(subject->roofs, TRAFFIC_LEVEL_NAMES[i], subject->threads);
        level = ceiling.roof ? TRAFFIC_LEVEL_NAMES[i] : level;
        if (!beats(ceiling, subject->work->bytes, subject->work->seconds))
            break;
    }
    return level;
}

static void bound_traffic(struct roofline_bound *bound, const struct subject *subject)
{
    const struct region *work = subject->work;
    bool counted_beyond_l1 = false;
    for (size_t i = TRAFFIC_L2; i < TRAFFIC_LEVEL_COUNT; i++)
        counted_beyond_l1 = counted_beyond_l1 || !isnan(work->traffic_bytes[i]);
    double nearest =
        isnan(work->traffic_bytes[TRAFFIC_L1]) ? work->bytes : work->traffic_bytes[TRAFFIC_L1];
    if (counted_beyond_l1 || !isnan(work->traffic_bytes[TRAFFIC_L1])) {
        for (size_t i = 0; i < TRAFFIC_LEVEL_COUNT; i++)
            add_traffic(bound, subject, TRAFFIC_LEVEL_NAMES[i],
                        i == TRAFFIC_L1 ? nearest : work->traffic_bytes[i]);
    } else if (work->bytes > 0 && assumed_level(subject)) {
        add_traffic(bound, subject, assumed_level(subject), work->bytes);
        add_caveat(bound, CAVEAT_LEVEL_ASSUMED);
    }
    if (!counted_beyond_l1 && isnan(nearest))
        add_caveat(bound, CAVEAT_BYTES_UNKNOWN);
    else if (!bound->traffic_count && (counted_beyond_l1 || nearest > 0))
        bound->missing_roof = "memory";
}

struct roofline_bound roofline_bound_of(const struct region *work, const struct device_roofs *roofs,
                                        int threads)
{
    struct subject subject = {work, roofs, threads};
    struct roofline_bound bound = {.caveats = isnan(work->flops) ? CAVEAT_FLOPS_UNKNOWN : ""};
    bound_arithmetic(&bound, &subject);
    bound_traffic(&bound, &subject);
    bound.best_seconds = fmax(bound.compute_seconds, bound.memory.seconds);
    bound.load_seconds = fmax(bound.compute_seconds, bound.load_seconds);
    if (bound.best_seconds > NOISE_MARGIN * work->seconds)
        add_caveat(&bound, CAVEAT_ABOVE_ROOF);
    return bound;
}

struct bill {
    const struct result *result;
    const struct energy_term *constant;
    double joules;
    bool partial;
};

static void charge(struct bill *bill, const char *name, double amount, bool is_main)
{
    const struct energy_term *constant = bill->constant;
    const struct energy_term *term =
        energy_term_find(bill->result, constant->host, constant->device, constant->covers, name);
    if (term && isfinite(term->value))
        bill->joules += amount * term->value * 1e-12;
    else if (amount > 0 && is_main)
        bill->joules = NAN;
    else if (amount > 0)
        bill->partial = true;
}

double roofline_bound_joules(struct roofline_bound *bound, const struct result *result,
                             const struct team *team, double seconds)
{
    struct bill bill = {.result = result};
    bill.constant = energy_term_find(result, team->host, team->device, NULL, TERM_CONSTANT);
    if (!bill.constant || words_contain(bound->caveats, CAVEAT_FLOPS_UNKNOWN) ||
        words_contain(bound->caveats, CAVEAT_BYTES_UNKNOWN))
        return NAN;
    bill.joules = bill.constant->value * seconds;
    for (size_t i = 0; i < bound->arithmetic_count; i++) {
        const struct demand *demand = &bound->arithmetic[i];
        const struct roof *roof = demand->ceiling.roof;
        charge(&bill, energy_flop_term(roof->precision, roof->isa), demand->amount,
               roof == bound->compute.ceiling.roof);
    }
    /* A level's term covers the whole way to the core, so it is paid only for what it supplied. */
    double charged_bytes = 0;
    for (size_t i = bound->traffic_count; i-- > 0;) {
        const struct demand *demand = &bound->traffic[i];
        charge(&bill, energy_byte_term(demand->level), fmax(demand->amount - charged_bytes, 0),
               demand->level == bound->memory.level && demand->seconds > bound->compute_seconds);
        charged_bytes = fmax(charged_bytes, demand->amount);
    }
    if (bill.partial && !isnan(bill.joules))
        add_caveat(bound, CAVEAT_PARTIAL_MODEL);
    return bill.joules;
}
