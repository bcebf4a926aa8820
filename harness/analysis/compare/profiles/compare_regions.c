/* Regions and GPU kernels, the time outside them, and those that only one side has. */
#include <math.h>

#include "analysis/compare/profiles/tree_pair.h"
#include "analysis/kernels/short_names.h"
#include "base/text.h"

static const double MIN_OUTSIDE_SECONDS = 1e-6;

bool row_is_part_of_parent(const struct region *row)
{
    return !region_is_traced(row) && !words_contain(REGION_SECTION " " REGION_OUTSIDE, row->kind);
}

static bool is_traced_work(const struct region *row)
{
    return region_is_traced(row) && words_contain(REGION_KERNEL " " REGION_COPY, row->kind);
}

static const char *work_remark(const struct region *baseline, const struct region *region)
{
    if (fabs(region->count - baseline->count) > 0)
        return text_format("calls %.0f -> %.0f", baseline->count, region->count);
    if (baseline->threads && region->threads && baseline->threads != region->threads)
        return text_format("threads %d -> %d", baseline->threads, region->threads);
    if (fabs(region->flops / baseline->flops - 1) > 0.01)
        return text_format("FLOPs %.3g -> %.3g", baseline->flops, region->flops);
    return "";
}

/* As `ert show` has it. NULL when memory runs out. */
static const char *path_in(const struct run_table *table, int index)
{
    char *path = profile_path(&table->rows, index);
    bool is_under_command = region_is_traced(&table->rows.regions.items[index]);
    const char *whole =
        path ? join_texts(is_under_command ? table->command_name : "", "/", text_intern(path))
             : NULL;
    free(path);
    return whole;
}

static const char *title_in(const struct run_table *table, int index)
{
    const struct region *row = &table->rows.regions.items[index];
    if (!region_is_traced(row))
        return path_in(table, index);
    return join_texts(row->parent == NO_REGION ? "" : title_in(table, row->parent), "/",
                      is_traced_work(row) ? region_title(row) : row->name);
}

static const char *part_of(const struct region *row)
{
    if (text_equal(row->kind, REGION_BUSY))
        return PART_GPU;
    return is_traced_work(row) ? PART_KERNEL : PART_REGION;
}

/* Whether a parent's partner is the partner's parent. */
static bool has_stayed(const struct tree_pair *trees, enum side side, int index)
{
    int partner = partner_of(trees, side, index), parent = row_in(trees, side, index)->parent;
    if (partner == NO_REGION)
        return false;
    int other_parent = row_in(trees, side == SIDE_NEW ? SIDE_BASELINE : SIDE_NEW, partner)->parent;
    return parent == NO_REGION
               ? other_parent == NO_REGION
               : other_parent != NO_REGION && partner_of(trees, side, parent) == other_parent;
}

static bool compare_row(const struct compared_runs *pair, const struct tree_pair *trees,
                        enum side side, int index)
{
    const struct region *region = row_in(trees, side, index);
    const int indexes[SIDE_COUNT] = {side == SIDE_NEW ? partner_of(trees, side, index) : index,
                                     side == SIDE_NEW ? index : NO_REGION};
    struct timed_row row =
        timed_row_of(part_of(region), path_in(&trees->tables[side], index), region->device);
    row.change.title = title_in(&trees->tables[side], index);
    row.change.threads = region->threads;
    /* Its device may be that of its work, but its time is the host's. */
    row.launches_gpu_work = text_equal(row.change.part, PART_REGION) && region->gpu_seconds > 0;
    if (row.launches_gpu_work) {
        row.figure.includes_waiting = true;
        row.figure.cpu_share = 1;
    }
    row.change.is_peak = region->depth <= 1 ? TRISTATE_YES : TRISTATE_NO;
    struct run_values joules[SIDE_COUNT];
    for (enum side at = SIDE_BASELINE; at < SIDE_COUNT; at++) {
        row.figure.values[at] = run_table_seconds(&trees->tables[at], indexes[at]);
        joules[at] = run_table_joules(&trees->tables[at], indexes[at]);
    }
    const char *flags = region->flags;
    if (side == SIDE_NEW && indexes[SIDE_BASELINE] != NO_REGION) {
        const struct region *before = row_in(trees, SIDE_BASELINE, indexes[SIDE_BASELINE]);
        row.change.remark = join_texts(has_stayed(trees, side, index) ? "" : "moved", "; ",
                                       work_remark(before, region));
        row.figure.single_run_noise = single_run_noise(before, region);
        double waited = pair->conditions[SIDE_BASELINE].wait_share.of[0];
        row.figure.cpu_share *= fmin(before->cpu_utilisation / (1 - waited), 1);
        flags = words_united(flags, before->flags);
    }
    return row.change.name && judge_seconds(pair, &row) && judge_joules(pair, &row, joules, flags);
}

/* The rows of one kind that only one side has under a parent, and the time that the parent's other
 * parts have given up. */
struct replacement {
    struct run_values seconds[SIDE_COUNT];
    size_t counts[SIDE_COUNT];
    const char *device;
    double moved_seconds;
};

static void add_unpaired(struct replacement *found, const struct tree_pair *trees, enum side side,
                         int index, bool of_gpu)
{
    const struct region *row = row_in(trees, side, index);
    for (int at = index; at <= index + (of_gpu ? row->descendants : 0); at++) {
        const struct region *part = row_in(trees, side, at);
        if (of_gpu
                ? !is_traced_work(part) || partner_of(trees, side, at) != NO_REGION
                : is_traced_work(part) || words_contain(REGION_BUSY " " REGION_OUTSIDE, part->kind))
            continue;
        struct run_values seconds = run_table_seconds(&trees->tables[side], at);
        run_values_add(&found->seconds[side], &seconds, 1);
        found->counts[side]++;
        found->device = part->device;
    }
}

/* Returns the time of all its children that is a part of its own. */
static double add_children(struct replacement *found, const struct tree_pair *trees, enum side side,
                           int parent, bool of_gpu)
{
    int end = parent == NO_REGION ? row_count_in(trees, side)
                                  : parent + 1 + row_in(trees, side, parent)->descendants;
    double seconds = 0;
    for (int at = parent + 1; at < end; at += 1 + row_in(trees, side, at)->descendants) {
        const struct region *row = row_in(trees, side, at);
        int partner = partner_of(trees, side, at);
        seconds += text_equal(row->kind, REGION_PLAIN) || row_is_part_of_parent(row)
                       ? seconds_in(trees, side, at)
                       : 0;
        if (of_gpu ? partner == NO_REGION : !has_stayed(trees, side, at))
            add_unpaired(found, trees, side, at, of_gpu);
        else if (side == SIDE_NEW && partner != NO_REGION && is_traced_work(row) == of_gpu &&
                 row->count < row_in(trees, SIDE_BASELINE, partner)->count)
            found->moved_seconds +=
                fmax(seconds_in(trees, SIDE_BASELINE, partner) - seconds_in(trees, side, at), 0);
    }
    return seconds;
}

/* A row that is renamed, split or fused meets no other, so their sums meet. */
static bool compare_replaced(const struct compared_runs *pair, const struct tree_pair *trees,
                             int parent, bool of_gpu)
{
    const int parents[SIDE_COUNT] = {
        parent == NO_REGION ? NO_REGION : partner_of(trees, SIDE_NEW, parent), parent};
    struct replacement found = {0};
    double own_seconds[SIDE_COUNT];
    for (enum side side = SIDE_BASELINE; side < SIDE_COUNT; side++) {
        found.seconds[side] = run_values_of(trees->tables[side].runs, 0);
        own_seconds[side] =
            (parent == NO_REGION ? run_values_median(&pair->conditions[side].seconds)
                                 : seconds_in(trees, side, parents[side])) -
            add_children(&found, trees, side, parents[side], of_gpu);
    }
    if (!found.counts[SIDE_BASELINE] || !found.counts[SIDE_NEW])
        return true;
    const char *path = parent == NO_REGION ? "" : path_in(&trees->tables[SIDE_NEW], parent);
    const char *name = of_gpu ? "(replaced kernels)" : "(replaced regions)";
    struct timed_row row =
        timed_row_of(of_gpu ? PART_KERNEL : PART_REGION, join_texts(path, "/", name), found.device);
    memcpy(row.figure.values, found.seconds, sizeof found.seconds);
    row.change.remark =
        text_format("%zu gone, %zu new", found.counts[SIDE_BASELINE], found.counts[SIDE_NEW]);
    row.moved_seconds = found.moved_seconds +
                        (of_gpu ? 0 : fmax(own_seconds[SIDE_BASELINE] - own_seconds[SIDE_NEW], 0));
    row.move_remark = "the new rows may hold time that was elsewhere";
    row.move_is_judged = row.is_only_for_loss = true;
    return path && judge_seconds(pair, &row);
}

bool compare_regions(const struct compared_runs *pair, const struct tree_pair *regions)
{
    bool ok = true;
    for (int i = 0; ok && i < row_count_in(regions, SIDE_NEW); i++)
        if (!text_equal(row_in(regions, SIDE_NEW, i)->kind, REGION_OUTSIDE))
            ok = compare_row(pair, regions, SIDE_NEW, i);
    for (int i = 0; ok && i < row_count_in(regions, SIDE_BASELINE); i++)
        if (partner_of(regions, SIDE_BASELINE, i) == NO_REGION &&
            !text_equal(row_in(regions, SIDE_BASELINE, i)->kind, REGION_OUTSIDE))
            ok = compare_row(pair, regions, SIDE_BASELINE, i);
    for (int i = NO_REGION; ok && i < row_count_in(regions, SIDE_NEW); i++)
        if (i == NO_REGION || (row_in(regions, SIDE_NEW, i)->descendants &&
                               partner_of(regions, SIDE_NEW, i) != NO_REGION))
            ok = compare_replaced(pair, regions, i, false) &&
                 compare_replaced(pair, regions, i, true);
    return ok;
}

/* A region that only one side has counts as outside on both, so that adding or removing one is no
 * loss, and hides none. Each row has its slowest rank's time, so only the means add up. */
bool compare_outside(const struct compared_runs *pair, const struct tree_pair *regions)
{
    struct timed_row row = timed_row_of(PART_OUTSIDE, OUTSIDE_NAME, "");
    struct run_values joules[SIDE_COUNT];
    const char *flags = "";
    size_t shared = 0, unshared = 0;
    for (enum side side = SIDE_BASELINE; side < SIDE_COUNT; side++) {
        const struct run_table *table = &regions->tables[side];
        row.figure.values[side] = pair->conditions[side].seconds;
        joules[side] = run_table_joules(table, NO_REGION);
        for (int i = 0; i < row_count_in(regions, side);
             i += 1 + row_in(regions, side, i)->descendants) {
            const struct region *top = row_in(regions, side, i);
            if (text_equal(top->kind, REGION_OUTSIDE) && !pair->conditions[side].lacks_start) {
                joules[side] = run_table_joules(table, i);
                flags = words_united(flags, top->flags);
            }
            if (!row_is_part_of_parent(top))
                continue;
            struct run_values seconds = run_table_mean_seconds(table, i);
            bool is_shared = has_stayed(regions, side, i);
            run_values_add(&row.figure.values[side], &seconds, is_shared ? -1 : 0);
            shared += is_shared;
            unshared += !is_shared;
        }
        /* Regions of several threads may add up to more than the run. */
        for (size_t run = 0; run < table->runs; run++)
            if (row.figure.values[side].of[run] < MIN_OUTSIDE_SECONDS)
                row.figure.values[side].of[run] = MIN_OUTSIDE_SECONDS;
    }
    row.change.is_peak = TRISTATE_YES;
    if (unshared)
        row.change.remark =
            text_format("with %s that only one side has there", format_count(unshared, "region"));
    return !shared ||
           (judge_seconds(pair, &row) && (unshared || judge_joules(pair, &row, joules, flags)));
}
