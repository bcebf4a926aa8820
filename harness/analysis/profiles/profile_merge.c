#include "analysis/profiles/profile_merge.h"

#include <math.h>

#include "analysis/profiles/cards.h"
#include "analysis/profiles/region_work.h"
#include "analysis/profiles/shared_sensors.h"
#include "base/text.h"

static double end_of(const struct process_info *process)
{
    return process->start_epoch_seconds + process->seconds;
}

static int compare_missing_first(double a, double b)
{
    return isnan(a) || isnan(b) ? !isnan(a) - !isnan(b) : (a > b) - (a < b);
}

static int by_host_rank_and_start(const void *left, const void *right)
{
    const struct process_info *a = part_process(left);
    const struct process_info *b = part_process(right);
    int order = strverscmp(text_or(a->host, ""), text_or(b->host, ""));
    order = order ? order : compare_missing_first(a->rank, b->rank);
    order = order ? order : compare_missing_first(a->start_epoch_seconds, b->start_epoch_seconds);
    return order ? order : compare_missing_first(a->pid, b->pid);
}

typedef bool region_joiner(struct region *into, const struct region *from, void *context);

/* NULL if it uses none, or several. */
static const char *only_gpu_of(const struct profile *part)
{
    const char *gpu = NULL;
    ARRAY_EACH (region, &part->regions) {
        if (device_is_gpu(region->device) && gpu && !text_equal(gpu, region->device))
            return NULL;
        gpu = device_is_gpu(region->device) ? region->device : gpu;
    }
    return gpu;
}

/* The GPU whose busy time that of `device` will be added to; NULL if there is none yet. */
static const char *traced_gpu_for(const struct profile *into, const char *device)
{
    const char *found = NULL;
    ARRAY_EACH (row, &into->regions)
        if (text_equal(row->kind, REGION_BUSY) && (!found || text_equal(row->device, device)))
            found = row->device;
    return found;
}

/* Of two namesakes on different devices. Ranks that each have a GPU of their own run the same
 * kernels. And libert infers a region's device, where one rank may also declare work of the CPU. */
static bool belong_in_one_row(const struct region *a, const struct region *b, bool any_gpu)
{
    if (device_is_gpu(a->device) == device_is_gpu(b->device))
        return any_gpu && device_is_gpu(a->device);
    return text_equal(a->kind, REGION_PLAIN) && a->gpu_seconds > 0 && b->gpu_seconds > 0;
}

static int counterpart(struct profile *into, int parent, const struct region *region, bool any_gpu,
                       const char *traced_gpu)
{
    int same = profile_find_child(into, parent, region->name, region->kind, region->device);
    if (same == NO_REGION && into->regions.items) {
        int other = profile_find_child(into, parent, region->name, region->kind, NULL);
        struct region *found = other == NO_REGION ? NULL : &into->regions.items[other];
        if (found && belong_in_one_row(region, found, any_gpu)) {
            found->flags = flags_with(found->flags, FLAG_SEVERAL_DEVICES);
            return other;
        }
    }
    /* A kernel that only some ranks have must stay with their busy time and joules. */
    bool moves = same == NO_REGION && traced_gpu && region_is_traced(region) &&
                 device_is_gpu(region->device);
    return profile_child(into, parent, region->name, region->kind,
                         moves ? traced_gpu : region->device);
}

static bool is_counted_kernel(const struct region *row)
{
    return region_is_kernel(row) && region_is_traced(row) &&
           words_contain(row->work_source, WORK_COUNTED);
}

/* The work of the processes that were counted must not pass for that of all. The others are taken
 * to work at their rate. */
static void extend_counts(struct profile *into, int place, const struct region *from)
{
    struct region *row = &into->regions.items[place];
    if (is_counted_kernel(row) == is_counted_kernel(from))
        return;
    const struct region *counted = is_counted_kernel(row) ? row : from;
    double factor = region_rank_seconds(counted == row ? from : row) / region_rank_seconds(counted);
    if (!(factor > 0) || isinf(factor))
        return;
    add_scaled_work(row, counted, factor);
    row->flags = flags_with(row->flags, FLAG_UNCERTAIN_WORK);
    for (int at = row->parent; at != NO_REGION; at = into->regions.items[at].parent)
        into->regions.items[at].flags =
            flags_with(into->regions.items[at].flags, FLAG_PARTIAL_WORK);
}

static bool join_trees(struct profile *into, const struct profile *from, region_joiner *join,
                       void *context)
{
    int *places = calloc(from->regions.count + 1, sizeof *places);
    const char *gpu = only_gpu_of(from);
    const char *traced_gpu = gpu ? traced_gpu_for(into, gpu) : NULL;
    bool ok = places != NULL;
    for (size_t i = 0; ok && i < from->regions.count; i++) {
        const struct region *region = &from->regions.items[i];
        int parent = region->parent == NO_REGION ? NO_REGION : places[region->parent];
        places[i] = counterpart(into, parent, region, gpu != NULL, traced_gpu);
        if (places[i] != NO_REGION)
            extend_counts(into, places[i], region);
        ok = places[i] != NO_REGION && join(&into->regions.items[places[i]], region, context);
    }
    free(places);
    return ok;
}

static bool join_later_process(struct region *into, const struct region *from, void *context)
{
    (void)context;
    return region_combine(into, from);
}

static void add_to_range(double value, int ranks, double *minimum, double *mean, double *maximum)
{
    if (isnan(value))
        return;
    *minimum = fmin(*minimum, value);
    *maximum = fmax(*maximum, value);
    *mean = isnan(*mean) ? value : *mean + (value - *mean) / ranks;
}

struct rank_join {
    const struct profile *merged;
    const struct process_info *process;
    int host_number;
    int pools_before, pool_count;      /* in the earlier ranks; and with this one */
    ARRAY_OF(struct host_cards) cards; /* for each merged region */
};

static bool count_card(struct rank_join *join, struct region *into, const char *device)
{
    size_t index = (size_t)(into - join->merged->regions.items);
    while (join->cards.count <= index)
        if (!ARRAY_APPEND(&join->cards, (struct host_cards){0}))
            return false;
    region_add_card(into, &join->cards.items[index], join->host_number, join->process, device);
    return true;
}

/* While merging, `descendants` holds the number of the last host that added to the region. */
static bool join_rank(struct region *into, const struct region *from, void *context)
{
    struct rank_join *join = context;
    struct region before = *into;
    if (!region_combine(into, from))
        return false;
    into->seconds = fmax(before.seconds, from->seconds);
    into->self_seconds = fmax(before.self_seconds, from->self_seconds);
    into->gpu_seconds = fmax(before.gpu_seconds, from->gpu_seconds);
    into->first_use_seconds = fmax(before.first_use_seconds, from->first_use_seconds);
    into->uncounted_seconds = fmax(before.uncounted_seconds, from->uncounted_seconds);
    into->threads = (int)fmin((double)before.threads + from->threads, 1e9);
    if (!before.ranks && from->energy_pool)
        into->energy_pool = join->pools_before + from->energy_pool;
    join->pool_count = (int)fmax(join->pool_count, into->energy_pool);
    into->ranks = before.ranks + 1;
    into->hosts = before.hosts + (into->descendants != join->host_number);
    into->descendants = join->host_number;
    add_to_range(from->seconds, into->ranks, &into->rank_min_seconds, &into->rank_mean_seconds,
                 &into->rank_max_seconds);
    add_to_range(from->flops, into->ranks, &into->rank_min_flops, &into->rank_mean_flops,
                 &into->rank_max_flops);
    add_to_range(from->joules, into->ranks, &into->rank_min_joules, &into->rank_mean_joules,
                 &into->rank_max_joules);
    return count_card(join, into, from->device);
}

static bool ran_after(const struct process_info *later, const struct process_info *earlier)
{
    return text_equal(later->host, earlier->host) &&
           !compare_missing_first(later->rank, earlier->rank) &&
           later->start_epoch_seconds >= end_of(earlier);
}

/* Adds to parts[first] those that ran one after another behind it, and marks them as absorbed. */
static bool absorb_successors(struct profile *parts, size_t count, size_t first, bool *absorbed)
{
    const struct process_info *last = part_process(&parts[first]);
    for (size_t i = first + 1; i < count; i++) {
        if (absorbed[i] || !ran_after(part_process(&parts[i]), last))
            continue;
        if (!join_trees(&parts[first], &parts[i], join_later_process, NULL))
            return false;
        absorbed[i] = true;
        last = part_process(&parts[i]);
    }
    return true;
}

static bool join_all_regions(struct profile *parts, size_t count, struct profile *merged)
{
    bool *absorbed = calloc(count, sizeof *absorbed);
    bool ok = absorbed != NULL;
    struct rank_join join = {.merged = merged};
    for (size_t i = 0; ok && i < count; i++) {
        join.process = part_process(&parts[i]);
        join.pools_before = join.pool_count;
        join.host_number +=
            i == 0 || !text_equal(part_process(&parts[i])->host, part_process(&parts[i - 1])->host);
        ok = absorbed[i] || (absorb_successors(parts, count, i, absorbed) &&
                             join_trees(merged, &parts[i], join_rank, &join));
    }
    ARRAY_FREE(&join.cards);
    free(absorbed);
    return ok;
}

static bool move_processes_and_notes(struct profile *part, struct profile *merged)
{
    ARRAY_EACH (note, &part->notes)
        profile_note(merged, note->topic, note->text);
    ARRAY_EACH (process, &part->processes) {
        if (!ARRAY_APPEND(&merged->processes, *process))
            return false;
        *process = process_info_blank();
    }
    return true;
}

static bool merge_functions(struct profile *parts, size_t count, struct profile *merged)
{
    ARRAY_OF(struct profile) trees = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = !parts[i].functions || ARRAY_APPEND(&trees, *parts[i].functions);
        if (ok && parts[i].functions)
            *parts[i].functions = (struct profile){0};
    }
    struct error error;
    merged->functions = ok && trees.count ? malloc(sizeof *merged->functions) : NULL;
    ok = merged->functions ? profile_merge(trees.items, trees.count, merged->functions, &error)
                           : ok && !trees.count;
    ARRAY_EACH (tree, &trees)
        profile_free(tree);
    ARRAY_FREE(&trees);
    return ok;
}

/* A run counts only if every rank has finished it. Of one rank's processes, one has the repeats. */
static bool merge_repeats(struct profile *parts, size_t count, struct profile *merged)
{
    size_t runs = PROFILE_RUN_LIMIT, holders = 0;
    for (size_t i = 0; i < count; i++) {
        bool holds = parts[i].repeats.count || *profile_setting(&parts[i], SETTING_EXIT_STATUS);
        runs = holds && parts[i].repeats.count < runs ? parts[i].repeats.count : runs;
        holders += holds;
    }
    struct profile *shares = calloc(count, sizeof *shares);
    bool ok = shares != NULL;
    struct error error;
    for (size_t run = 0; ok && holders && run < runs; run++) {
        size_t taken = 0;
        for (size_t i = 0; i < count; i++) {
            if (!parts[i].repeats.count)
                continue;
            shares[taken++] = parts[i].repeats.items[run];
            parts[i].repeats.items[run] = (struct profile){0};
        }
        struct profile whole;
        ok = profile_merge(shares, taken, &whole, &error) && ARRAY_APPEND(&merged->repeats, whole);
        if (!ok)
            profile_free(&whole);
    }
    free(shares);
    return ok;
}

bool profile_merge(struct profile *parts, size_t count, struct profile *merged, struct error *error)
{
    *merged = count == 1 ? parts[0] : (struct profile){0};
    if (count == 1)
        parts[0] = (struct profile){0};
    if (count <= 1)
        return true;
    qsort(parts, count, sizeof *parts, by_host_rank_and_start);
    bool ok = divide_shared_sensors(parts, count) && join_all_regions(parts, count, merged) &&
              merge_functions(parts, count, merged) && merge_repeats(parts, count, merged);
    for (size_t i = 0; i < count; i++) {
        ok = ok && move_processes_and_notes(&parts[i], merged);
        profile_free(&parts[i]);
    }
    ok = ok ? profile_finish(merged, error) : error_out_of_memory(error);
    if (!ok)
        profile_free(merged);
    return ok;
}
