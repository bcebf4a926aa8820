#include "analysis/profiles/traced_rows.h"

#include "base/text.h"

int profile_find_counterpart(const struct profile *profile, int parent, const char *name,
                             const struct region *row)
{
    int index = profile_find_child(profile, parent, name, row->kind, row->device);
    return index == NO_REGION && text_equal(row->kind, REGION_PLAIN)
               ? profile_find_child(profile, parent, name, row->kind, NULL)
               : index;
}

bool profile_has_trace(const struct profile *profile)
{
    ARRAY_EACH (row, &profile->regions)
        if (region_is_traced(row))
            return true;
    return false;
}

bool profile_drop_trace(struct profile *profile, struct error *error)
{
    struct region *rows = profile->regions.items;
    int *places = calloc(profile->regions.count + 1, sizeof *places);
    if (!places)
        return error_out_of_memory(error);
    size_t kept = 0;
    for (size_t i = 0; i < profile->regions.count; i++) {
        int parent = rows[i].parent == NO_REGION ? NO_REGION : places[rows[i].parent];
        /* Among ranks, one may have a region where another has only a range. */
        bool is_orphan = rows[i].parent != NO_REGION && parent == NO_REGION;
        places[i] = region_is_traced(&rows[i]) || is_orphan ? NO_REGION : (int)kept;
        rows[i].parent = parent;
        if (places[i] == NO_REGION)
            region_free(&rows[i]);
        else
            rows[kept++] = rows[i];
    }
    profile->regions.count = kept;
    free(places);
    return profile_finish(profile, error);
}

bool profile_copy_without_trace(struct profile *copy, const struct profile *profile,
                                struct error *error)
{
    *copy = (struct profile){.path = profile->path};
    bool ok = profile_copy_surroundings(copy, profile);
    ARRAY_EACH (row, &profile->regions)
        ok = ok && ARRAY_APPEND(&copy->regions, region_blank()) &&
             region_copy(&copy->regions.items[copy->regions.count - 1], row);
    return ok ? profile_drop_trace(copy, error) : error_out_of_memory(error);
}
