#include "report/energy/program_energy.h"

#include <math.h>

#include "analysis/kernels/short_names.h"
#include "analysis/profiles/traced_joules.h"
#include "base/display.h"
#include "base/text.h"
#include "report/region_names.h"
#include "report/wording.h"

enum { MAX_DEVICES = 4 };
static const double MIN_SHOWN_SHARE = 0.001, NEARLY_ALL = 0.99;

static const char *const PART_TITLES[BREAKDOWN_PART_COUNT] = {
    [ENERGY_PART_CONSTANT] = "constant power",
    [ENERGY_PART_ARITHMETIC] = "arithmetic",
    [ENERGY_PART_INSTRUCTIONS] = "other instructions",
    [ENERGY_PART_SHARED] = "shared memory",
    [BREAKDOWN_UNEXPLAINED] = "not explained by the model",
    [BREAKDOWN_UNSPLIT] = "kernels and copies",
    [BREAKDOWN_IDLE] = "idle between kernels",
    [BREAKDOWN_OUTSIDE] = "before and after the work",
};

static const char *part_title(size_t part)
{
    return text_or(PART_TITLES[part], text_format("bytes from %s", breakdown_part_name(part)));
}

static const char *signed_text(const char *(*format)(double size), double value)
{
    return value < 0 ? join_texts("-", "", format(-value)) : format(value);
}

static const char *joules_text(double joules)
{
    return scaled_or_blank(joules, "J");
}

static const char *signed_joules(double joules)
{
    return signed_text(joules_text, joules);
}

static const char *signed_percent(double share)
{
    return signed_text(format_percent, share);
}

const char *joules_range(double low_joules, double high_joules)
{
    if (!(high_joules > 0))
        return "";
    const char *high = joules_text(high_joules);
    const char *low = low_joules > 0 ? joules_text(low_joules) : "0";
    if (text_equal(low, high))
        return high;
    bool has_same_unit = text_equal(strchr(low, ' '), strchr(high, ' '));
    return text_format("%.*s-%s", (int)(has_same_unit ? strcspn(low, " ") : strlen(low)), low,
                       high);
}

const char *ranked_joules(const struct verdict *verdict)
{
    if (!verdict->ranks_by_joules || isnan(verdict->saving_high_joules))
        return "";
    if (verdict->own_saving_high_seconds > 0 || !(verdict->saving_high_joules > 0))
        return text_or(
            joules_range(verdict->own_saving_low_joules, verdict->own_saving_high_joules), "0 J");
    return text_format("(%s)",
                       joules_range(verdict->saving_low_joules, verdict->saving_high_joules));
}

static void add_part(struct summary_table *table, const struct device_breakdown *device,
                     const char *title, double joules, const char *evidence)
{
    summary_add_label(table, "on", IMPORTANCE_HIGH, device->device);
    summary_add_label(table, "energy goes to", ESSENTIAL, title);
    summary_add_figure(table, (struct summary_column){"energy", ESSENTIAL, .format = signed_joules},
                       joules);
    summary_add_figure(table, (struct summary_column){"share", ESSENTIAL, .format = signed_percent},
                       joules / breakdown_total(device));
    summary_add_label(table, "from", IMPORTANCE_MEDIUM, evidence);
    table->row_count++;
}

static const char *evidence_of(size_t part)
{
    return part < ENERGY_PART_COUNT ? "model" : part == BREAKDOWN_UNEXPLAINED ? "" : "sensor";
}

static const char *coverage_remark(const struct device_breakdown *device)
{
    if (!(device->seconds > 0))
        return "";
    double share = (device->known_seconds + device->unpriced_seconds) / device->seconds;
    const char *whose =
        device_is_gpu(device->device) && !device->is_of_regions ? "its kernels' time" : "its time";
    const char *remark =
        share < NEARLY_ALL
            ? text_format("On %s the work of %s of %s is known; all other work is among what is "
                          "not explained.",
                          device->device, format_percent(share), whose)
            : "";
    bool is_rough = words_contain(device->work_sources, WORK_DECLARED) ||
                    words_contain(device->work_sources, WORK_ESTIMATED);
    return join_texts(remark, " ",
                      is_rough
                          ? "Work that is declared or estimated leaves out other instructions, "
                            "and bytes that are used again."
                          : "");
}

static const char *model_remark(const struct device_breakdown *device)
{
    if (device->misfit)
        return text_format("The result's energy model is not used for %s, since %s.",
                           device->device, device->misfit);
    double share = device->unpriced_seconds / device->seconds;
    return share > 1 - NEARLY_ALL
               ? text_format("The model lacks a term for the work of %s of the time on %s; "
                             "`ert show --table energy` says why.",
                             format_percent(share), device->device)
               : "";
}

static void add_remark_once(struct summary_table *table, const char *remark)
{
    ARRAY_EACH (known, &table->remarks)
        if (text_equal(*known, remark))
            return;
    if (*remark)
        summary_add_remark(table, remark);
}

static void add_device(struct summary_table *table, const struct device_breakdown *device)
{
    double total = breakdown_total(device);
    for (size_t part = 0; part < BREAKDOWN_PART_COUNT; part++)
        if (fabs(device->parts[part]) >= MIN_SHOWN_SHARE * total)
            add_part(table, device, part_title(part), device->parts[part], evidence_of(part));
    add_part(table, device, device->is_of_regions ? "all regions with work" : "the whole run",
             total, isnan(device->measured_joules) ? "model" : "sensor");
    add_remark_once(table, coverage_remark(device));
    add_remark_once(table, model_remark(device));
}

static const char *split_remark(const struct profile_view *view)
{
    const struct profile *traced = &view->traced.profile;
    bool has_model = false;
    ARRAY_EACH (device, &view->energy)
        has_model |= device_is_gpu(device->device) && !isnan(device->parts[BREAKDOWN_UNEXPLAINED]);
    double joules = 0, modelled = 0, by_time = 0;
    ARRAY_EACH (row, &traced->regions) {
        if (!region_is_traced_work(row) || !(row->joules > 0))
            continue;
        joules += row->joules;
        modelled += flags_have(row->flags, FLAG_ENERGY_MODELLED) ? row->joules : 0;
        by_time += flags_have(row->flags, FLAG_ENERGY_ESTIMATE) ? row->joules : 0;
    }
    if (!(fmax(modelled, by_time) > (1 - NEARLY_ALL) * joules))
        return "";
    return text_format(
        "The sensor cannot tell apart the kernels that have %s of the work's joules. "
        "Their sum is measured, and %s.",
        format_percent((modelled + by_time) / joules),
        modelled > by_time
            ? "its split among them is modelled. The power cap holds for their mean, "
              "so a short kernel may draw more"
        : has_model ? "is split by time"
                    : "is split by time; beside a result of this GPU that has "
                      "an energy model, that model splits it");
}

static void add_parts_table(struct summary_tables *tables, const struct profile_view *view)
{
    struct summary_table table = {0};
    for (size_t i = 0; i < view->energy.count && i < MAX_DEVICES; i++)
        add_device(&table, &view->energy.items[i]);
    if (view->energy.count > MAX_DEVICES)
        summary_add_remark(&table,
                           text_format("Left out: %s. `ert show --table energy_parts` has all.",
                                       format_count(view->energy.count - MAX_DEVICES, "device")));
    add_remark_once(&table, split_remark(view));
    summary_tables_add(tables, &table);
}

static int by_falling_saving(const void *left, const void *right)
{
    const struct listed_region *a = left;
    const struct listed_region *b = right;
    int order = verdict_compare_joules(a->verdict, b->verdict);
    return order ? order : a->index - b->index;
}

static bool list_savings(struct region_list *list, const struct region_view *tree)
{
    bool ok = true;
    for (size_t i = 0; ok && i < tree->verdicts.count; i++) {
        struct listed_region listed = {&tree->profile.regions.items[i], &tree->verdicts.items[i],
                                       (int)i, .profile = &tree->profile};
        ok = !(listed.verdict->own_saving_high_joules > 0) || ARRAY_APPEND(list, listed);
    }
    return ok;
}

static void add_saving(struct summary_table *table, const struct listed_region *listed,
                       size_t name_width)
{
    const struct verdict *verdict = listed->verdict;
    const char *name = display_name(region_title(listed->region), name_width);
    summary_add_label(table, "fix", ESSENTIAL,
                      region_short_path(listed->profile, listed->index, name, name_width));
    summary_add_label(table, "bound by", IMPORTANCE_MEDIUM, cause_name(verdict));
    summary_add_figure(table,
                       (struct summary_column){"energy", IMPORTANCE_HIGH, .format = joules_text},
                       verdict->measured_joules);
    summary_add_label(
        table, "could save", ESSENTIAL,
        joules_range(verdict->own_saving_low_joules, verdict->own_saving_high_joules));
    table->row_count++;
}

/* Regions and functions share the CPU's time between them, so only one of those trees is listed. */
static void add_savings_table(struct summary_tables *tables, const struct profile_view *view,
                              size_t max_rows, size_t name_width)
{
    struct region_list list = {0};
    struct summary_table table = {0};
    table.out_of_memory = !list_savings(&list, view->has_trace ? &view->by_name : &view->regions) ||
                          (!list.count && !list_savings(&list, &view->functions));
    ARRAY_SORT(&list, by_falling_saving);
    for (size_t i = 0; i < list.count && i < max_rows; i++)
        add_saving(&table, &list.items[i], name_width);
    summary_add_remark(&table, "Going faster saves the device's constant power for that time. The "
                               "same work costs the same, so only less work saves more.");
    summary_tables_add(tables, &table);
    ARRAY_FREE(&list);
}

void summarise_program_energy(struct summary_tables *tables, const struct profile_view *view,
                              size_t max_rows, size_t name_width)
{
    if (view->is_filtered)
        return;
    add_parts_table(tables, view);
    add_savings_table(tables, view, max_rows, name_width);
}
