#include "report/gpu/trace_summary.h"

#include <math.h>

#include "analysis/kernels/kernel_kind.h"
#include "analysis/profiles/region_work.h"
#include "analysis/profiles/traced_joules.h"
#include "analysis/verdicts/gpu/gpu_time.h"
#include "base/display.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/export/document_tables.h"
#include "report/gpu/activity_summary.h"
#include "report/gpu/kind_summary.h"
#include "report/profile_summary.h"
#include "report/region_names.h"
#include "report/wording.h"

enum { PLACE_WIDTH = 32, MAX_INDENTS = 6 };
static const double MIN_IDLE_SHARE = 0.001, MIN_START_UP_SHARE = 0.05, MIN_BUSY_SHARE_OF_RUN = 0.5;

static const char *const CAUSE_TITLES[IDLE_CAUSE_COUNT] = {
    [IDLE_HOST] = "the host's code between launches",
    [IDLE_SYNCHRONISATION] = "a synchronisation",
    [IDLE_COPY] = "a copy",
    [IDLE_ALLOCATION] = "allocating or freeing memory",
    [IDLE_LOADING] = "loading kernels or graphs",
    [IDLE_LAUNCH] = "launch calls",
    [IDLE_QUEUED] = "work that was launched already",
    [IDLE_UNKNOWN] = "something that was not seen",
};

struct cause_total {
    enum idle_cause cause;
    double seconds, gaps;
    double repeated_seconds;
    const struct region *longest;
};

/* Summed over ranks and GPUs. */
struct idle_time {
    struct gpu_time all;
    struct cause_total causes[IDLE_CAUSE_COUNT]; /* the longest first */
};

static int by_falling_time(const void *left, const void *right)
{
    return compare_numbers(((const struct cause_total *)right)->seconds,
                           ((const struct cause_total *)left)->seconds);
}

/* Time that recurs tells more than that of start-up. */
static bool is_longer(const struct region *a, const struct region *b)
{
    int order = compare_numbers(idle_repeated_share(a) * region_rank_seconds(a),
                                idle_repeated_share(b) * region_rank_seconds(b));
    return order ? order > 0 : region_rank_seconds(a) > region_rank_seconds(b);
}

static struct idle_time idle_time_of(const struct profile_view *view)
{
    struct idle_time time = {0};
    if (view->is_filtered)
        return time;
    time.all = gpu_time_of(&view->traced.profile);
    ARRAY_EACH (row, &view->traced.profile.regions) {
        enum idle_cause cause = idle_cause_named(row->name);
        if (!text_equal(row->kind, REGION_IDLE) || !cause || cause >= IDLE_CAUSE_COUNT)
            continue;
        struct cause_total *total = &time.causes[cause];
        total->cause = cause;
        total->seconds += region_rank_seconds(row);
        total->repeated_seconds += idle_repeated_share(row) * region_rank_seconds(row);
        total->gaps += fmax(row->count, 0);
        if (!total->longest || is_longer(row, total->longest))
            total->longest = row;
    }
    qsort(time.causes, IDLE_CAUSE_COUNT, sizeof *time.causes, by_falling_time);
    return time;
}

const char *trace_finding(const struct profile_view *view)
{
    struct idle_time time = idle_time_of(view);
    if (!(time.all.busy_seconds > 0))
        return "";
    double span = time.all.busy_seconds + time.all.idle_seconds;
    const char *busy = text_format("%s busy for %s of the %s from its first work to its last.",
                                   time.all.gpus > 1 ? "The average GPU was" : "The GPU was",
                                   format_percent(time.all.busy_seconds / span),
                                   format_duration(span / time.all.gpus));
    if (time.all.idle_seconds < MIN_IDLE_SHARE * span)
        return busy;
    const char *finding =
        text_format("%s It waited longest for %s: %s.", busy, CAUSE_TITLES[time.causes->cause],
                    format_duration(time.causes->seconds / time.all.gpus));
    double once = time.all.idle_seconds - time.all.repeated_idle_seconds;
    if (once < MIN_START_UP_SHARE * span)
        return finding;
    return text_format("%s Without %s of start-up and single gaps, it was busy for %s.", finding,
                       format_duration(once / time.all.gpus),
                       format_percent(time.all.busy_seconds / (span - once)));
}

const char *trace_cpu_remark(const struct profile_view *view)
{
    struct idle_time time = idle_time_of(view);
    double run_seconds =
        fmax(view->sampled_seconds, profile_elapsed_seconds(&view->traced.profile));
    double busy_seconds = time.all.busy_seconds / time.all.gpus;
    if (!(busy_seconds >= MIN_BUSY_SHARE_OF_RUN * run_seconds && busy_seconds <= run_seconds))
        return "";
    return text_format("The GPU worked for %s of the run, so faster code on the CPU could save at "
                       "most %s.",
                       format_percent(busy_seconds / run_seconds),
                       format_duration(run_seconds - busy_seconds));
}

static const char *range_of(const struct profile *profile, const struct region *row)
{
    const char *name = region_parent_name(profile, row);
    return name ? display_name(name, PLACE_WIDTH) : "";
}

static void add_idle_table(struct summary_tables *tables, const struct profile_view *view)
{
    struct idle_time time = idle_time_of(view);
    double span = time.all.busy_seconds + time.all.idle_seconds;
    struct summary_table table = {0};
    for (size_t i = 0; time.causes[i].longest && time.causes[i].seconds >= MIN_IDLE_SHARE * span;
         i++) {
        const struct cause_total *total = &time.causes[i];
        summary_add_label(&table, "idle, waiting for", ESSENTIAL, CAUSE_TITLES[total->cause]);
        summary_add_number(&table, "time", ESSENTIAL, format_duration,
                           total->seconds / time.all.gpus);
        summary_add_number(&table, "share", IMPORTANCE_HIGH, format_percent, total->seconds / span);
        summary_add_number(&table, "repeated", IMPORTANCE_MEDIUM, format_duration,
                           total->repeated_seconds > 0 ? total->repeated_seconds / time.all.gpus
                                                       : NAN);
        summary_add_count(&table, "gaps", IMPORTANCE_LOW, total->gaps);
        summary_add_label(&table, "most in", IMPORTANCE_MEDIUM,
                          range_of(&view->traced.profile, total->longest));
        table.row_count++;
    }
    summary_tables_add(tables, &table);
}

static int by_falling_gpu_time(const void *left, const void *right)
{
    const struct listed_region *a = left;
    const struct listed_region *b = right;
    int order = compare_numbers(b->region->gpu_seconds, a->region->gpu_seconds);
    return order ? order : a->index - b->index;
}

/* Siblings by falling time, each followed by the rows under it. */
static bool add_in_tree_order(struct region_list *ordered, const struct region_list *chosen,
                              int parent)
{
    ARRAY_EACH (row, chosen)
        if (row->region->parent == parent &&
            !(ARRAY_APPEND(ordered, *row) && add_in_tree_order(ordered, chosen, row->index)))
            return false;
    return true;
}

/* No row has more of the GPU's time than its parent, so the longest rows form a tree. */
static bool list_work(struct region_list *ordered, const struct region_view *view, size_t max_rows,
                      size_t *left_out)
{
    const struct profile *profile = &view->profile;
    struct region_list chosen = {0};
    bool ok = true;
    for (int i = 0; ok && (size_t)i < profile->regions.count; i++)
        if (profile->regions.items[i].gpu_seconds > 0)
            ok =
                ARRAY_APPEND(&chosen, (struct listed_region){&profile->regions.items[i],
                                                             &view->verdicts.items[i], .index = i});
    ARRAY_SORT(&chosen, by_falling_gpu_time);
    size_t count = chosen.count;
    chosen.count = count < max_rows ? count : max_rows;
    ok = ok && add_in_tree_order(ordered, &chosen, NO_REGION);
    *left_out = count - ordered->count;
    ARRAY_FREE(&chosen);
    return ok;
}

struct work_layout {
    double total_seconds;
    int max_indents;
    bool has_several_gpus;
    bool has_roofs; /* then its verdicts tell of a row's rates, and leave less room for them */
    struct name_list metrics;
};

static const char *joules_of(const struct region *row)
{
    const char *joules = scaled_or_blank(row->gpu_joules, "J");
    return *joules && region_gpu_joules_are_shared_out(row) ? text_format("~%s", joules) : joules;
}

static const char *doubts_of(const struct region *row)
{
    static const enum flag DOUBTS[] = {FLAG_UNCERTAIN_OWNER, FLAG_UNCERTAIN_WORK, FLAG_RUNS_DIFFER};
    const char *words = "";
    for (size_t i = 0; region_is_traced(row) && region_is_gpu_work(row) && i < COUNT_OF(DOUBTS);
         i++)
        words = flags_have(row->flags, DOUBTS[i]) ? flags_with(words, DOUBTS[i]) : words;
    return words;
}

/* Estimates have a table of their own. */
static void add_rates(struct summary_table *table, const struct listed_region *listed,
                      const struct work_layout *layout)
{
    const struct region *row = listed->region;
    const struct verdict *verdict = listed->verdict;
    bool is_known = verdict->device_seconds > 0 && !flags_have(row->flags, FLAG_ESTIMATED);
    double per_second = is_known ? 1 / GIGA / verdict->copies / verdict->device_seconds : NAN;
    double dram_bytes = row->traffic_bytes[TRAFFIC_DRAM];
    double intensity = row->flops / (dram_bytes > 0 ? dram_bytes : row->bytes);
    enum importance importance = layout->has_roofs ? IMPORTANCE_LOW : IMPORTANCE_HIGH;
    summary_add_plain(table, "GFLOP/s", importance,
                      is_known && verdict->gflops > 0 ? verdict->gflops : NAN);
    summary_add_plain(table, "DRAM GB/s", importance, dram_bytes * per_second);
    summary_add_plain(table, "GB/s", IMPORTANCE_LOW, row->bytes * per_second);
    summary_add_plain(table, "FLOP/byte", IMPORTANCE_LOW,
                      is_known && intensity > 0 ? intensity : NAN);
    ARRAY_EACH (name, &layout->metrics) {
        const struct metric *metric = region_metric(row, *name);
        summary_add_plain(table, *name, IMPORTANCE_HIGH, metric ? metric->value : NAN);
    }
}

static void add_work_row(struct summary_table *table, const struct listed_region *listed,
                         const struct work_layout *layout)
{
    const struct region *row = listed->region;
    struct region_summary summary = summarise_region(row, listed->verdict);
    bool is_work = region_is_traced(row) && region_is_gpu_work(row);
    bool has_verdict = listed->verdict->device_seconds > 0;
    int indents = row->depth < layout->max_indents ? row->depth : layout->max_indents;
    summary_add_label(table, "range or kernel", ESSENTIAL,
                      text_format("%*s%s", 2 * indents, "", listed->name));
    summary_add_label(table, "on", IMPORTANCE_MEDIUM,
                      is_work && layout->has_several_gpus ? row->device : "");
    summary_add_count(table, "calls", IMPORTANCE_HIGH, row->count);
    summary_add_number(table, "GPU time", ESSENTIAL, format_duration, row->gpu_seconds);
    summary_add_number(table, "share", IMPORTANCE_HIGH, format_percent,
                       row->gpu_seconds / layout->total_seconds);
    summary_add_figures(table, "energy", IMPORTANCE_HIGH, joules_of(row));
    summary_add_label(table, "bound by", IMPORTANCE_MEDIUM, has_verdict ? summary.roof : "");
    summary_add_figures(table, "could save", IMPORTANCE_LOW,
                        has_verdict && listed->verdict->saving_high_seconds > 0 ? summary.saving
                                                                                : "");
    summary_add_number(table, "each", IMPORTANCE_LOW, format_duration,
                       is_work ? row->mean_seconds : NAN);
    add_rates(table, listed, layout);
    summary_add_number(table, "host time", IMPORTANCE_DETAIL, format_duration,
                       is_work ? NAN : row->seconds);
    summary_add_label(table, "flags", IMPORTANCE_HIGH, doubts_of(row));
    table->row_count++;
}

/* A flat view has each range beside its kernels, so the tops do not add up. */
static struct work_layout layout_of(const struct profile_view *view, size_t name_width)
{
    struct work_layout layout = {view->is_filtered ? NAN : 0, .max_indents = 0};
    const char *device = NULL;
    int max_indents = (int)(name_width - MIN_DISPLAY_WIDTH) / 4;
    ARRAY_EACH (row, &view->traced.profile.regions) {
        if (!region_is_traced(row) || !region_is_gpu_work(row))
            continue;
        layout.total_seconds += fmax(row->gpu_seconds, 0);
        layout.has_several_gpus |= device && !text_equal(device, row->device);
        layout.max_indents = row->depth > layout.max_indents ? row->depth : layout.max_indents;
        device = row->device;
    }
    ARRAY_EACH (verdict, &view->traced.verdicts)
        layout.has_roofs |= verdict->roof != NULL;
    max_indents = max_indents < MAX_INDENTS ? max_indents : MAX_INDENTS;
    layout.max_indents = layout.max_indents < max_indents ? layout.max_indents : max_indents;
    return layout;
}

static void explain_marks(struct summary_table *table, const struct region_list *rows)
{
    const char *doubts = "";
    bool is_shared_out = false;
    ARRAY_EACH (listed, rows) {
        doubts = words_united(doubts, doubts_of(listed->region));
        is_shared_out |= *joules_of(listed->region) == '~';
    }
    if (is_shared_out)
        summary_add_remark(table, "~: these joules are a share of what was measured, by time or by "
                                  "the energy model.");
    for (const char *word = words_next(&doubts); word; word = words_next(&doubts))
        summary_add_remark(table, text_format("%s: %s", word, remark_meaning(word)));
}

void summarise_trace(struct summary_tables *tables, const struct profile_view *view,
                     size_t max_rows, size_t name_width)
{
    summarise_kinds(tables, view);
    if (!view->has_trace)
        return;
    add_idle_table(tables, view);
    struct work_layout layout = layout_of(view, name_width);
    struct region_list rows = {0};
    size_t left_out = 0;
    struct summary_table table = {0};
    table.out_of_memory =
        !add_metric_names(&view->traced.profile, &layout.metrics) ||
        !list_work(&rows, &view->traced, max_rows, &left_out) ||
        !name_regions(&rows, max_rows, NULL, name_width - 2 * (size_t)layout.max_indents);
    for (size_t i = 0; !table.out_of_memory && i < rows.count; i++)
        add_work_row(&table, &rows.items[i], &layout);
    explain_marks(&table, &rows);
    if (left_out)
        summary_add_remark(&table, text_format("Left out: %s. `ert show --table regions` has all.",
                                               format_count(left_out, "shorter row")));
    summary_tables_add(tables, &table);
    ARRAY_FREE(&rows);
    ARRAY_FREE(&layout.metrics);
    summarise_activity(tables, &view->traced.profile, max_rows, name_width);
}
