#include "report/text/region_tree.h"

#include <math.h>

#include "analysis/kernels/short_names.h"
#include "base/display.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/export/document_tables.h"
#include "report/profile_summary.h"
#include "report/region_names.h"
#include "report/text/printing.h"
#include "report/text/remarks.h"
#include "report/wording.h"

enum {
    MAX_ROWS = 200,
    NAME_WIDTH_IN_LOGS = 48,
    MIN_INDENTS = 2,
    MAX_INDENTS = 12,
    PLACE_WIDTH = 24
};

static bool has_ranks(const struct profile *profile)
{
    ARRAY_EACH (process, &profile->processes)
        if (!isnan(process->rank))
            return true;
    return false;
}

/* What decides the optional columns. */
struct tree_facts {
    bool several_devices, threaded, has_ranks, counts_gpu;
    bool has_unmetered_top; /* the joules of its time are then among those outside the regions */
    int max_ranks;
    struct name_list metrics;
};

static struct tree_facts facts_of(const struct profile *profile)
{
    struct tree_facts facts = {.has_ranks = has_ranks(profile),
                               .counts_gpu = *profile_setting(profile, SETTING_GPU_COUNTERS)};
    const char *device = "";
    ARRAY_EACH (region, &profile->regions) {
        device = text_or(device, region->device);
        facts.several_devices |= !text_equal(device, text_or(region->device, device));
        facts.threaded |= region->threads > 1 && !device_is_gpu(region->device);
        facts.has_unmetered_top |= !region->depth && region->seconds > 0 && isnan(region->joules);
        facts.max_ranks = region->ranks > facts.max_ranks ? region->ranks : facts.max_ranks;
    }
    return facts;
}

/* Where there is little room, deep rows give their depth as a number. */
static const char *indent_of(const struct region *region, size_t width)
{
    int deepest = width > MIN_DISPLAY_WIDTH ? (int)(width - MIN_DISPLAY_WIDTH) / 2 : 0;
    deepest = deepest < MIN_INDENTS ? MIN_INDENTS : deepest > MAX_INDENTS ? MAX_INDENTS : deepest;
    if (region->depth <= deepest)
        return text_format("%*s", 2 * region->depth, "");
    return text_format("%*s(%d) ", 2 * deepest, "", region->depth);
}

static size_t room_after(const char *indent, size_t width)
{
    return strlen(indent) + MIN_DISPLAY_WIDTH < width ? width - strlen(indent) : MIN_DISPLAY_WIDTH;
}

static const char *indented_name(const struct region *region, size_t width)
{
    const char *indent = indent_of(region, width);
    return join_texts(indent, "", display_name(region_title(region), room_after(indent, width)));
}

/* The other columns decide how much room there is. Names that would look alike show where they
 * differ. */
static void fit_names(struct table *table, struct region_list *rows)
{
    if (table->out_of_memory)
        return;
    table_rank_columns(table,
                       (const char *[]){"time", "flags", "self", "GFLOP/s", "calls", "energy",
                                        "GB/s", "DRAM GB/s", "device", "min / mean / max of ranks",
                                        "min / mean / max of processes", "threads", "FLOP/byte",
                                        "watts", NULL},
                       1);
    table->columns.items->overflow = OVERFLOW_SHORTEN;
    table->columns.items->max_width = NAME_WIDTH_IN_LOGS;
    fit_inset(table);
    size_t width = table->columns.items->max_width;
    size_t least = room_after("", width);
    ARRAY_EACH (row, rows) {
        size_t room = room_after(indent_of(row->region, width), width);
        least = room < least && display_width(region_title(row->region)) > room ? room : least;
    }
    table->out_of_memory |= !name_regions(rows, MAX_ROWS, NULL, least);
    for (size_t i = 0; !table->out_of_memory && i < rows->count; i++) {
        const struct listed_region *row = &rows->items[i];
        const char *indent = indent_of(row->region, width);
        const char *name = indented_name(row->region, width);
        if (display_width(region_title(row->region)) > room_after(indent, width) &&
            row->name != display_name(region_title(row->region), least))
            name = join_texts(indent, "", row->name);
        table_set_text(table, i, 0, name);
    }
}

static const char *rate(double amount, double seconds)
{
    return amount > 0 ? figure_or_blank(amount / GIGA / seconds) : "";
}

/* A region that only some ranks ran must not look evenly spread over all. */
static const char *rank_range(const struct region *region, const struct tree_facts *facts)
{
    if (isnan(region->rank_mean_seconds))
        return "";
    const char *noun = facts->has_ranks ? "rank" : "process";
    const char *ranks = region->ranks < facts->max_ranks ? format_count(region->ranks, noun) : "";
    if (region->ranks == 1)
        return ranks;
    return join_texts(ranks, ": ",
                      text_format("%s / %s / %s", display_scaled(region->rank_min_seconds, "s"),
                                  display_scaled(region->rank_mean_seconds, "s"),
                                  display_scaled(region->rank_max_seconds, "s")));
}

static const char *launch_place(const struct region *region)
{
    if (text_empty(region->device_type))
        return "";
    const char *ids = join_texts(region->device_id, ":", region->instance_id);
    return display_name(join_texts(region->device_type, ":", ids), PLACE_WIDTH);
}

/* A region need not wait for the kernels that do its work. */
static bool is_timed_by_gpu(const struct region *region, const struct tree_facts *facts)
{
    bool is_of_gpu = device_is_gpu(region->device) ||
                     (facts->counts_gpu && words_contain(region->work_source, WORK_COUNTED) &&
                      !(region->instructions > 0)) ||
                     flags_have(region->flags, FLAG_ESTIMATED);
    return is_of_gpu && region->gpu_seconds > 0;
}

/* As in the GPU's table, the rate is one rank's, and leaves out copies to and from the host. */
static double seconds_of_work(const struct listed_region *row, const struct tree_facts *facts)
{
    if (!is_timed_by_gpu(row->region, facts))
        return row->region->seconds;
    return row->verdict->device_seconds > 0
               ? row->verdict->device_seconds * fmax(row->verdict->copies, 1)
               : row->region->gpu_seconds;
}

static void add_row(struct table *table, const struct listed_region *row,
                    const struct tree_facts *facts, size_t width)
{
    const struct region *region = row->region;
    double work_seconds = seconds_of_work(row, facts);
    double dram_bytes = region->traffic_bytes[TRAFFIC_DRAM];
    double intensity = region->flops / (dram_bytes > 0 ? dram_bytes : region->bytes);
    table_add_text(table, indented_name(region, width));
    table_add_text(table, facts->several_devices ? region->device : "");
    table_add_text(table, launch_place(region));
    table_add_count(table, facts->threaded && !device_is_gpu(region->device) ? region->threads : 0);
    table_add_number(table, region->count);
    table_add_text(table, format_duration(region->seconds));
    table_add_text(table, format_duration(region->self_seconds));
    table_add_text(table, rank_range(region, facts));
    table_add_text(table, rate(region->flops, work_seconds));
    table_add_text(table, rate(region->bytes, work_seconds));
    table_add_text(table, rate(dram_bytes, work_seconds));
    table_add_text(table, intensity > 0 ? figure_or_blank(intensity) : "");
    /* The GPU's joules include its idle time, which `gpu_seconds` does not. */
    bool is_by_gpu = is_timed_by_gpu(region, facts) && region->gpu_joules > 0 &&
                     !text_equal(region->kind, REGION_COMMAND);
    table_add_text(table, scaled_or_blank(is_by_gpu ? region->gpu_joules : region->joules, "J"));
    bool is_of_other_time =
        is_by_gpu || (facts->has_unmetered_top && text_equal(region->kind, REGION_OUTSIDE));
    table_add_text(table,
                   is_of_other_time ? "" : figure_or_blank(region->joules / region->seconds));
    ARRAY_EACH (name, &facts->metrics) {
        const struct metric *metric = region_metric(region, *name);
        table_add_number(table, metric ? metric->value : NAN);
    }
    table_add_text(table, region->flags);
}

/* Marks up to MAX_ROWS regions: the longest of those whose parents are marked. */
static bool *choose_rows(const struct profile *profile)
{
    size_t count = profile->regions.count;
    bool *shown = calloc(count + 1, sizeof *shown);
    for (size_t round = 0; shown && round < MAX_ROWS && round < count; round++) {
        const struct region *regions = profile->regions.items;
        size_t longest = count;
        for (size_t i = 0; i < count; i += shown[i] ? 1 : 1 + (size_t)regions[i].descendants)
            if (!shown[i] && (longest == count || regions[i].seconds > regions[longest].seconds))
                longest = i;
        shown[longest] = true;
    }
    return shown;
}

void print_region_tree(const struct region_view *view)
{
    const struct profile *profile = &view->profile;
    struct tree_facts facts = facts_of(profile);
    bool *shown = choose_rows(profile);
    struct table table = {.out_of_memory = !shown || !add_metric_names(profile, &facts.metrics)};
    const char *range =
        facts.has_ranks ? ">min / mean / max of ranks" : ">min / mean / max of processes";
    add_headings(&table, (const char *[]){"region", "device", "type:id:instance", ">threads",
                                          ">calls", ">time", ">self", range, ">GFLOP/s", ">GB/s",
                                          ">DRAM GB/s", ">FLOP/byte", ">energy", ">watts", NULL});
    ARRAY_EACH (name, &facts.metrics)
        table_add_column(&table, *name, ALIGN_RIGHT);
    table_add_column(&table, "flags", ALIGN_BY_CONTENT);
    struct region_list rows = {0};
    for (size_t i = 0; shown && i < profile->regions.count; i++)
        if (shown[i])
            table.out_of_memory |=
                !ARRAY_APPEND(&rows, (struct listed_region){.region = &profile->regions.items[i],
                                                            .verdict = &view->verdicts.items[i]});
    ARRAY_EACH (row, &rows)
        add_row(&table, row, &facts, output_width());
    rank_metrics(&table, &facts.metrics);
    fit_names(&table, &rows);
    print_inset(&table);
    print_flag_meanings(&rows);
    if (profile->regions.count > MAX_ROWS) {
        putchar('\n');
        print_paragraph("  Left out: %s. See --filter, --flat and --table regions of ert show.",
                        format_count(profile->regions.count - MAX_ROWS, "shorter region"));
    }
    ARRAY_FREE(&rows);
    ARRAY_FREE(&facts.metrics);
    free(shown);
}
