#include "collect/trace/trace_rows.h"

#include <math.h>

#include "analysis/profiles/traced_joules.h"
#include "analysis/profiles/traced_rows.h"
#include "base/text.h"
#include "binary/names/cxx_name.h"

/* Ranges without work on the GPU show where the host's time went, so they stay too. */
static bool add_subtree(struct profile *profile, int parent, const struct region *row)
{
    const char *name = text_or(region_is_kernel(row) ? cxx_demangled(row->name) : NULL, row->name);
    int index = profile_find_counterpart(profile, parent, name, row);
    bool is_new = index == NO_REGION;
    if (is_new)
        index = profile_child(profile, parent, name, row->kind, row->device);
    if (index == NO_REGION)
        return false;
    struct region *place = &profile->regions.items[index];
    if (!is_new && !region_is_traced(place)) {
        add_measured(&place->gpu_seconds, row->gpu_seconds);
        activity_add(&place->activity, &row->activity);
    } else if (!region_combine(place, row)) {
        return false;
    }
    for (int at = 1; at <= row->descendants; at += row[at].descendants + 1)
        if (!add_subtree(profile, index, row + at))
            return false;
    return true;
}

/* What libert has recorded of its GPUs stays. */
static bool add_settings(struct profile *profile, const struct profile *trace)
{
    bool ok = true;
    ARRAY_EACH (process, &trace->processes) {
        ARRAY_EACH (setting, &process->settings) {
            const char *known = profile_setting(profile, setting->key);
            if ((text_starts_with(setting->key, "gpu") ||
                 text_equal(setting->key, SETTING_CUPTI)) &&
                (!*known || text_equal(known, GPU_ADDRESS_UNKNOWN)))
                ok = ok && process_set(profile->processes.items, setting->key, setting->value);
        }
    }
    return ok;
}

bool trace_rows_add(struct profile *profile, const struct profile *trace, struct error *error)
{
    bool has_command =
        profile->regions.count && text_equal(profile->regions.items->kind, REGION_COMMAND);
    bool ok = !profile->processes.count || add_settings(profile, trace);
    bool has_work = false;
    ARRAY_EACH (row, &trace->regions)
        has_work |= !isnan(row->gpu_seconds);
    ARRAY_EACH (row, &trace->regions) {
        if (!has_work || row->parent != NO_REGION)
            continue;
        ok = ok && add_subtree(profile, has_command ? 0 : NO_REGION, row);
        if (has_command)
            add_measured(&profile->regions.items->gpu_seconds, row->gpu_seconds);
    }
    ARRAY_EACH (note, &trace->notes)
        profile_note(profile, note->topic, note->text);
    ok = ok && traced_joules_sum(profile);
    return ok ? profile_finish(profile, error) : error_out_of_memory(error);
}
