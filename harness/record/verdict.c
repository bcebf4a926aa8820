#include "record/verdict.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "record/profile_join.h"
#include "record/roofline_bound.h"

/* clang-format off */
#define ROW struct verdict
static const struct field VERDICT_FIELDS[] = {
    FIELD(ROW, gflops), FIELD(ROW, intensity), FIELD(ROW, bound),
    {"roof", FIELD_TEXT, offsetof(ROW, roof_name), false},
    FIELD(ROW, achieved), FIELD(ROW, roof_value), FIELD(ROW, load_roof_value), FIELD(ROW, unit),
    FIELD(ROW, share_low), FIELD(ROW, share_high),
    FIELD(ROW, saving_low_seconds), FIELD(ROW, saving_high_seconds),
    FIELD(ROW, own_saving_low_seconds), FIELD(ROW, own_saving_high_seconds),
    FIELD(ROW, measured_joules), FIELD(ROW, modelled_joules), FIELD(ROW, caveats), FIELD(ROW, reason),
};
const struct row_layout VERDICT_LAYOUT = ROW_LAYOUT(ROW, VERDICT_FIELDS);
#undef ROW
/* clang-format on */

/* What is left of a region's work after its children's is rounding, below this share. */
static const double LEFTOVER_SHARE = 1e-6;

struct known_device {
    const char *device;
    struct device_roofs roofs;
};

struct court {
    const struct result *result;
    const struct profile *profile;
    const char *host;
    struct headline_list headlines;
    ARRAY_OF(struct known_device) devices;
};

/* Valid until the next call; NULL when memory runs out. */
static const struct device_roofs *roofs_of(struct court *court, const char *device)
{
    ARRAY_EACH (known, &court->devices)
        if (text_equal(known->device, device))
            return &known->roofs;
    struct known_device known = {.device = device};
    if (device_roofs_find(&known.roofs, court->result, &court->headlines, court->host, device) &&
        ARRAY_APPEND(&court->devices, known))
        return &court->devices.items[court->devices.count - 1].roofs;
    device_roofs_free(&known.roofs);
    return NULL;
}

static bool has_work(const struct region *region)
{
    bool found = region->flops > 0 || region->bytes > 0;
    for (size_t i = 0; i < TRAFFIC_LEVEL_COUNT; i++)
        found = found || region->traffic_bytes[i] > 0;
    return found;
}

static void add_scaled(double *total, double value, double factor)
{
    if (isnan(value) || (factor < 0 && isnan(*total)))
        return;
    double sum = (isnan(*total) ? 0 : *total) + factor * value;
    *total = sum > LEFTOVER_SHARE * fabs(factor) * value ? sum : 0;
}

static void add_scaled_work(struct region *into, const struct region *from, double factor)
{
    add_scaled(&into->flops, from->flops, factor);
    add_scaled(&into->flops_tensor, from->flops_tensor, factor);
    add_scaled(&into->bytes, from->bytes, factor);
    for (size_t i = 0; i < WORK_PRECISION_COUNT; i++) {
        add_scaled(&into->vector_flops[i], from->vector_flops[i], factor);
        add_scaled(&into->tensor_flops[i], from->tensor_flops[i], factor);
    }
    for (size_t i = 0; i < TRAFFIC_LEVEL_COUNT; i++)
        add_scaled(&into->traffic_bytes[i], from->traffic_bytes[i], factor);
}

/* A region beside the children that have work of their own. */
struct family {
    struct region whole, own; /* the work of one host or GPU; `own` is less those children */
    const char *device;       /* that did the work */
    bool has_working_children;
    double children_low_seconds, children_high_seconds;
};

static struct family family_of(const struct profile *profile, int index, int copies,
                               const struct verdict *verdicts, const char *const *devices)
{
    const struct region *region = &profile->regions.items[index];
    struct family family = {.whole = region_blank()};
    family.whole.seconds = region->seconds;
    add_scaled_work(&family.whole, region, 1.0 / copies);
    family.own = family.whole;
    for (int at = index + 1; at <= index + region->descendants;
         at += 1 + profile->regions.items[at].descendants) {
        const struct region *child = &profile->regions.items[at];
        if (!has_work(child))
            continue;
        add_scaled_work(&family.own, child, -1.0 / copies);
        family.own.seconds -= child->seconds;
        family.children_low_seconds += fmax(verdicts[at].saving_low_seconds, 0);
        family.children_high_seconds += fmax(verdicts[at].saving_high_seconds, 0);
        family.has_working_children = true;
        family.device =
            !family.device || text_equal(family.device, devices[at]) ? devices[at] : DEVICE_SEVERAL;
    }
    const char *device = text_or(region->device, text_or(family.device, "cpu"));
    if (!family.device || has_work(&family.own))
        family.device =
            !family.device || text_equal(family.device, device) ? device : DEVICE_SEVERAL;
    return family;
}

static void add_mark(struct verdict *verdict, const char *level, double flops, double bytes)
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
        add_mark(verdict, "", work->flops, work->bytes);
    for (size_t i = 0; i < TRAFFIC_LEVEL_COUNT; i++)
        add_mark(verdict, TRAFFIC_LEVEL_NAMES[i], work->flops, work->traffic_bytes[i]);
}

static double saving_low(const struct roofline_bound *bound, double seconds)
{
    /* What is not known may be what binds. */
    bool unsure = words_contain(bound->caveats, CAVEAT_FLOPS_UNKNOWN) ||
                  words_contain(bound->caveats, CAVEAT_BYTES_UNKNOWN);
    return unsure ? 0 : fmax(seconds - bound->load_seconds, 0);
}

static void name_binding_roof(struct verdict *verdict, const struct roofline_bound *bound,
                              const struct region *work)
{
    bool by_memory = bound->memory.seconds > bound->compute_seconds;
    const struct demand *binding = by_memory ? &bound->memory : &bound->compute;
    verdict->roof = binding->ceiling.roof;
    verdict->compute_roof = bound->compute.ceiling.roof;
    verdict->bound = by_memory ? KIND_MEMORY : KIND_COMPUTE;
    verdict->roof_name = text_or(verdict->roof->name, verdict->roof->level);
    verdict->unit = verdict->roof->unit;
    verdict->achieved = binding->amount / GIGA / work->seconds;
    verdict->roof_value = binding->ceiling.value;
    verdict->load_roof_value = binding->load_gbs;
    verdict->share_low = bound->best_seconds / work->seconds;
    verdict->share_high = fmax(verdict->share_low, fmin(bound->load_seconds / work->seconds, 1));
    if (bound->memory.amount > 0)
        verdict->intensity = work->flops / bound->memory.amount;
    verdict->caveats = bound->caveats;
    if (binding->ceiling.interpolated)
        verdict->caveats = words_add(verdict->caveats, CAVEAT_INTERPOLATED);
    if (binding->ceiling.beyond_measured)
        verdict->caveats = words_add(verdict->caveats, CAVEAT_MORE_THREADS);
}

static void set_savings(struct verdict *verdict, const struct family *family,
                        const struct device_roofs *roofs)
{
    const struct region *own = &family->own;
    double low = 0;
    double high = 0;
    if (verdict->roof && has_work(own) && own->seconds > 0) {
        struct roofline_bound bound = roofline_bound_of(own, roofs, verdict->team.threads);
        low = bound.missing_roof ? 0 : saving_low(&bound, own->seconds);
        high = bound.missing_roof ? 0 : fmax(own->seconds - bound.best_seconds, 0);
    }
    if (!verdict->roof && !(family->children_high_seconds > 0))
        return;
    verdict->own_saving_low_seconds = low;
    verdict->own_saving_high_seconds = high;
    /* Children that ran side by side cannot save more than their parent took. */
    verdict->saving_low_seconds = fmin(low + family->children_low_seconds, family->whole.seconds);
    verdict->saving_high_seconds =
        fmin(high + family->children_high_seconds, family->whole.seconds);
}

static const char *why_not_judged(const struct region *region, const struct family *family,
                                  const struct device_roofs *roofs)
{
    if (!has_work(region))
        return "no FLOPs or bytes are known";
    if (!(region->seconds > 0))
        return "no time is known";
    if (text_equal(region->kind, REGION_COPY))
        return "a transfer between memories";
    if (text_equal(family->device, DEVICE_SEVERAL))
        return "its work ran on several devices";
    if (!roofs->teams)
        return device_is_gpu(family->device) ? "the result has no GPU" : "the result has no CPU";
    return NULL;
}

/* The model is of one device's sensor, so other sensors' joules would not compare. */
static double device_joules(const struct profile *profile, const struct region *region,
                            const char *device)
{
    double joules = NAN;
    if (profile->processes.count && !words_contain(region->flags, FLAG_SEVERAL_DEVICES))
        ARRAY_EACH (share, &region->shares)
            ARRAY_EACH (sensor, &profile->processes.items[0].sensors)
                if (text_equal(sensor->name, share->sensor) && text_equal(sensor->device, device))
                    add_measured(&joules, share->joules);
    return isnan(joules) ? region->joules : joules;
}

/* GPUs of one model are alike, so where the profile names its GPU, that decides and not the host.
 */
static bool is_same_machine(const struct court *court, const struct team *team)
{
    const struct device_info *info = result_device(court->result, team->host, team->device);
    const char *model = profile_setting(court->profile, SETTING_GPU_MODEL);
    if (device_is_gpu(team->device) && !text_empty(model) && info && !text_empty(info->model))
        return strstr(info->model, model) || strstr(model, info->model);
    return text_empty(court->host) || text_empty(team->host) || text_equal(court->host, team->host);
}

static void weigh(const struct court *court, const struct family *family,
                  const struct device_roofs *roofs, struct verdict *verdict)
{
    const struct region *work = &family->whole;
    struct roofline_bound bound = roofline_bound_of(work, roofs, verdict->team.threads);
    if (bound.missing_roof || !(bound.best_seconds > 0)) {
        verdict->reason =
            text_format("the result has no %s roof", text_or(bound.missing_roof, "fitting"));
        return;
    }
    verdict->modelled_joules =
        verdict->copies *
        roofline_bound_joules(&bound, court->result, &verdict->team, work->seconds);
    name_binding_roof(verdict, &bound, work);
    if (!is_same_machine(court, &verdict->team))
        verdict->caveats = words_add(verdict->caveats, CAVEAT_OTHER_MACHINE);
}

/* The children have their verdicts already. */
static bool judge(struct court *court, int index, struct verdict *verdicts, const char **devices)
{
    const struct region *region = &court->profile->regions.items[index];
    struct verdict *verdict = &verdicts[index];
    row_clear(&VERDICT_LAYOUT, verdict);
    int hosts = region->hosts > 0 ? region->hosts : 1;
    bool gpu_per_rank = words_contain(region->flags, FLAG_SEVERAL_DEVICES) && region->ranks > 0;
    verdict->copies = gpu_per_rank ? region->ranks : hosts;
    struct family family = family_of(court->profile, index, verdict->copies, verdicts, devices);
    devices[index] = family.device;
    const struct device_roofs *roofs = roofs_of(court, family.device);
    if (!roofs)
        return false;
    bool has_roofs = roofs->teams && !text_equal(family.device, DEVICE_SEVERAL);
    verdict->team = has_roofs ? roofs->teams->team
                              : (struct team){"", family.device, SCOPE_DEVICE, MODE_BURST, 0};
    verdict->team.threads =
        device_is_gpu(family.device) ? 0 : (int)ceil((double)region->threads / hosts);
    verdict->measured_joules = device_joules(court->profile, region, family.device);
    place(verdict, &family.whole);
    verdict->reason = why_not_judged(region, &family, roofs);
    if (!verdict->reason)
        weigh(court, &family, roofs, verdict);
    set_savings(verdict, &family, roofs);
    return true;
}

bool verdicts_of(const struct result *result, const struct profile *profile,
                 struct verdict_list *verdicts, struct error *error)
{
    *verdicts = (struct verdict_list){0};
    struct court court = {.result = result, .profile = profile};
    court.host = profile->processes.count ? profile->processes.items[0].host : "";
    if (!headlines_of(result, &court.headlines, error))
        return false;
    size_t count = profile->regions.count;
    *verdicts = (struct verdict_list){calloc(count + 1, sizeof *verdicts->items), count, count + 1};
    const char **devices = (const char **)calloc(count + 1, sizeof *devices);
    bool ok = verdicts->items && devices;
    for (size_t i = count; ok && i-- > 0;)
        ok = judge(&court, (int)i, verdicts->items, devices);
    free((void *)devices);
    ARRAY_EACH (known, &court.devices)
        device_roofs_free(&known->roofs);
    ARRAY_FREE(&court.devices);
    ARRAY_FREE(&court.headlines);
    if (!ok)
        ARRAY_FREE(verdicts);
    return ok || error_out_of_memory(error);
}

struct ranking {
    const struct region *regions;
    const struct verdict *verdicts;
};

static int falling(double a, double b)
{
    a = isnan(a) ? -1 : a;
    b = isnan(b) ? -1 : b;
    return (a < b) - (a > b);
}

static int by_worth(const void *left, const void *right, void *context)
{
    const struct ranking *ranking = context;
    int a = *(const int *)left;
    int b = *(const int *)right;
    const struct verdict *first = &ranking->verdicts[a];
    const struct verdict *second = &ranking->verdicts[b];
    int order = falling(first->own_saving_low_seconds, second->own_saving_low_seconds);
    order =
        order ? order : falling(first->own_saving_high_seconds, second->own_saving_high_seconds);
    order =
        order ? order : falling(ranking->regions[a].self_seconds, ranking->regions[b].self_seconds);
    return order ? order : a - b;
}

int *verdicts_ranked(const struct profile *profile, const struct verdict_list *verdicts)
{
    int *order = calloc(verdicts->count + 1, sizeof *order);
    if (!order)
        return NULL;
    for (size_t i = 0; i < verdicts->count; i++)
        order[i] = (int)i;
    struct ranking ranking = {profile->regions.items, verdicts->items};
    qsort_r(order, verdicts->count, sizeof *order, by_worth, &ranking);
    return order;
}

static const char *percent(double share)
{
    return text_format("%.*f", share < 0.00995 ? 2 : share < 0.0995 ? 1 : 0, 100 * share);
}

const char *verdict_share_text(const struct verdict *verdict)
{
    if (!verdict->roof)
        return "";
    const char *low = percent(verdict->share_low);
    const char *high = percent(verdict->share_high);
    return text_equal(low, high) ? text_format("%s%%", low) : text_format("%s-%s%%", low, high);
}
