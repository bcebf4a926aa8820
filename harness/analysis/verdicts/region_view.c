#include "analysis/verdicts/region_view.h"

#include <math.h>

#include "analysis/profiles/traced_rows.h"
#include "analysis/verdicts/gpu/flat_verdicts.h"
#include "analysis/verdicts/path_pattern.h"
#include "base/text.h"

/* The whole tree, judged and matched, and where each of its regions went in the view. */
struct origin {
    const struct profile *profile;
    struct verdict_list verdicts;
    bool *matches;
    int *places;
};

static bool copy_region(struct profile *into, const struct region *region, int parent)
{
    struct region copy;
    bool ok = region_copy(&copy, region);
    copy.parent = parent;
    ok = ok && ARRAY_APPEND(&into->regions, copy);
    if (!ok)
        region_free(&copy);
    return ok;
}

static bool prune(struct region_view *view, struct origin *origin, struct error *error)
{
    const struct region *regions = origin->profile->regions.items;
    size_t count = origin->profile->regions.count;
    int *places = origin->places;
    for (size_t i = count; i-- > 0;) {
        places[i] = places[i] || origin->matches[i];
        if (places[i] && regions[i].parent != NO_REGION)
            places[regions[i].parent] = true;
    }
    for (size_t i = 0; i < count; i++) {
        if (!places[i])
            continue;
        places[i] = (int)view->profile.regions.count;
        int parent = regions[i].parent == NO_REGION ? NO_REGION : places[regions[i].parent];
        if (!copy_region(&view->profile, &regions[i], parent) ||
            !ARRAY_APPEND(&view->verdicts, origin->verdicts.items[i]) ||
            !ARRAY_APPEND(&view->matches, origin->matches[i]))
            return error_out_of_memory(error);
    }
    return profile_finish(&view->profile, error);
}

/* Without its children, a range would no longer show that its work ran on a GPU. */
static const char *flat_device(const struct origin *origin, size_t index)
{
    const struct verdict *verdict = &origin->verdicts.items[index];
    const char *device = origin->profile->regions.items[index].device;
    if (region_is_traced(&origin->profile->regions.items[index]))
        return device;
    return device_is_gpu(verdict->team.device) && !device_is_gpu(device) ? verdict->team.device
                                                                         : device;
}

/* An inner call of a recursion lies within the outer one's time and work. */
static bool is_inner_call(const struct origin *origin, size_t index)
{
    const struct region *regions = origin->profile->regions.items;
    for (int at = regions[index].parent; at != NO_REGION; at = regions[at].parent)
        if (origin->places[at] == origin->places[index])
            return true;
    return false;
}

static struct region calls_only(const struct region *region)
{
    struct region calls = region_blank();
    calls.count = region->count;
    calls.self_seconds = region->self_seconds;
    calls.mean_seconds = region->mean_seconds;
    calls.min_seconds = region->min_seconds;
    calls.max_seconds = region->max_seconds;
    calls.stddev_seconds = region->stddev_seconds;
    calls.flags = region->flags;
    return calls;
}

static bool find_flat_places(struct profile *flat, struct origin *origin)
{
    for (size_t i = 0; i < origin->profile->regions.count; i++) {
        const struct region *region = &origin->profile->regions.items[i];
        origin->places[i] = NO_REGION;
        if (!origin->matches[i])
            continue;
        origin->places[i] =
            profile_child(flat, NO_REGION, region->name, region->kind, flat_device(origin, i));
        if (origin->places[i] == NO_REGION)
            return false;
        flat->regions.items[origin->places[i]].short_name = region->short_name;
    }
    return true;
}

static int by_falling_self_time(const void *left, const void *right)
{
    const struct region *a = left;
    const struct region *b = right;
    double first = fmax(a->self_seconds, 0);
    double second = fmax(b->self_seconds, 0);
    return first != second ? (first < second) - (first > second) : name_compare(a->name, b->name);
}

/* The sum over some of the rows would pass for that of all. */
static void drop_partial_counts(struct profile *flat, const struct origin *origin)
{
    for (size_t i = 0; i < origin->profile->regions.count; i++) {
        const struct region *region = &origin->profile->regions.items[i];
        if (origin->places[i] != NO_REGION && region->flops > 0 &&
            !region_metric(region, METRIC_COUNTED_FLOPS))
            ARRAY_KEEP_IF(metric, &flat->regions.items[origin->places[i]].metrics,
                          !text_equal(metric->name, METRIC_COUNTED_FLOPS));
    }
}

/* A few doubtful launches at the start leave the sum of all launches sure. */
static bool drop_slight_doubts(struct profile *flat, const struct origin *origin)
{
    static const double MAX_SLIGHT_SHARE = 0.02;
    double *doubted_seconds = calloc(flat->regions.count + 1, sizeof *doubted_seconds);
    if (!doubted_seconds)
        return false;
    for (size_t i = 0; i < origin->profile->regions.count; i++) {
        const struct region *region = &origin->profile->regions.items[i];
        if (origin->places[i] != NO_REGION && flags_have(region->flags, FLAG_UNCERTAIN_WORK))
            doubted_seconds[origin->places[i]] += region->gpu_seconds;
    }
    ARRAY_EACH (row, &flat->regions)
        if (doubted_seconds[row - flat->regions.items] < MAX_SLIGHT_SHARE * row->gpu_seconds)
            row->flags = flags_without(row->flags, FLAG_UNCERTAIN_WORK);
    free(doubted_seconds);
    return true;
}

static bool merge_equal_names(struct profile *flat, struct origin *origin, struct error *error)
{
    bool ok = find_flat_places(flat, origin);
    for (size_t i = 0; ok && i < origin->profile->regions.count; i++) {
        const struct region *region = &origin->profile->regions.items[i];
        if (origin->places[i] == NO_REGION)
            continue;
        struct region added = is_inner_call(origin, i) ? calls_only(region) : *region;
        ok = region_combine(&flat->regions.items[origin->places[i]], &added);
    }
    if (!ok || !drop_slight_doubts(flat, origin))
        return error_out_of_memory(error);
    drop_partial_counts(flat, origin);
    ARRAY_SORT(&flat->regions, by_falling_self_time);
    return profile_finish(flat, error) &&
           (find_flat_places(flat, origin) || error_out_of_memory(error));
}

/* Only the tree knows which savings are a region's own. */
static void sum_savings(struct verdict_list *verdicts, const struct origin *origin)
{
    ARRAY_EACH (verdict, verdicts) {
        verdict->saving_low_seconds = verdict->saving_high_seconds = NAN;
        verdict->own_saving_low_seconds = verdict->own_saving_high_seconds = NAN;
        verdict->saving_low_joules = verdict->saving_high_joules = NAN;
        verdict->own_saving_low_joules = verdict->own_saving_high_joules = NAN;
    }
    for (size_t i = 0; i < origin->verdicts.count; i++) {
        if (origin->places[i] == NO_REGION)
            continue;
        const struct verdict *part = &origin->verdicts.items[i];
        struct verdict *sum = &verdicts->items[origin->places[i]];
        if (!part->roof && sum->roof && !sum->device_seconds &&
            text_equal(part->team.device, DEVICE_SEVERAL))
            *sum = *part;
        else if (!is_inner_call(origin, i)) {
            add_measured(&sum->saving_low_seconds, part->saving_low_seconds);
            add_measured(&sum->saving_high_seconds, part->saving_high_seconds);
            add_measured(&sum->saving_low_joules, part->saving_low_joules);
            add_measured(&sum->saving_high_joules, part->saving_high_joules);
        }
        add_measured(&sum->own_saving_low_seconds, part->own_saving_low_seconds);
        add_measured(&sum->own_saving_high_seconds, part->own_saving_high_seconds);
        add_measured(&sum->own_saving_low_joules, part->own_saving_low_joules);
        add_measured(&sum->own_saving_high_joules, part->own_saving_high_joules);
    }
}

static bool flatten(struct region_view *view, const struct result *result, struct origin *origin,
                    struct error *error)
{
    if (!merge_equal_names(&view->profile, origin, error))
        return false;
    struct profile sampled = view->profile;
    sampled.functions = origin->profile->functions;
    if (!verdicts_of(result, &sampled, &view->verdicts, error))
        return false;
    if (profile_has_trace(origin->profile) &&
        !pool_gpu_verdicts(&view->verdicts, &origin->verdicts, origin->places))
        return error_out_of_memory(error);
    sum_savings(&view->verdicts, origin);
    while (view->matches.count < view->profile.regions.count)
        if (!ARRAY_APPEND(&view->matches, true))
            return error_out_of_memory(error);
    return true;
}

static void hide_trace(struct origin *origin)
{
    const struct region *rows = origin->profile->regions.items;
    for (size_t i = 0; i < origin->profile->regions.count; i++)
        if (region_is_traced(&rows[i])) {
            memset(&origin->matches[i], 0, (1 + (size_t)rows[i].descendants) * sizeof(bool));
            i += (size_t)rows[i].descendants;
        }
}

bool region_view_make(struct region_view *view, const struct result *result,
                      const struct profile *profile, struct view_request request,
                      struct error *error)
{
    *view = (struct region_view){0};
    struct origin origin = {
        .profile = profile,
        .matches = calloc(profile->regions.count + 1, sizeof *origin.matches),
        .places = calloc(profile->regions.count + 1, sizeof *origin.places),
    };
    bool ok =
        (origin.matches && origin.places && profile_copy_surroundings(&view->profile, profile)) ||
        error_out_of_memory(error);
    ok = ok && verdicts_of(result, profile, &origin.verdicts, error) &&
         path_pattern_select(text_or(request.pattern, "**"), profile, origin.matches, error);
    if (ok && request.without_trace)
        hide_trace(&origin);
    ok = ok && (request.flat ? flatten(view, result, &origin, error) : prune(view, &origin, error));
    ARRAY_EACH (verdict, &view->verdicts)
        verdict->ranks_by_joules = request.ranks_by_joules;
    ARRAY_FREE(&origin.verdicts);
    free(origin.matches);
    free(origin.places);
    return ok;
}

void region_view_free(struct region_view *view)
{
    profile_free(&view->profile);
    ARRAY_FREE(&view->verdicts);
    ARRAY_FREE(&view->matches);
}
