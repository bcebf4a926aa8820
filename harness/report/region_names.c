#include "report/region_names.h"

#include <ctype.h>

#include "analysis/kernels/short_names.h"
#include "base/display.h"
#include "base/distinct_names.h"
#include "base/text.h"

enum { MIN_WIDTH = MIN_DISPLAY_WIDTH };

static bool is_first_of_its_name(const struct shown_name *names, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (text_equal(names[i].whole, names[index].whole))
            return false;
    return true;
}

/* How many steps above `a` its path parts from that of `b`; 0 if it has no row there. */
static int steps_to_parting(const struct region *rows, const struct region *a,
                            const struct region *b)
{
    int steps = 0;
    for (; a != b && text_equal(a->name, b->name); steps++) {
        if (a->parent == NO_REGION)
            return 0;
        if (b->parent == NO_REGION)
            return steps + 1;
        a = &rows[a->parent];
        b = &rows[b->parent];
    }
    return a == b ? 0 : steps;
}

/* "layers.0" of "layers.0 (Block)", but all of "step (2)" */
static const char *without_remark(const char *name)
{
    const char *remark = strstr(name, " (");
    return remark && isupper((unsigned char)remark[2]) && name[strlen(name) - 1] == ')'
               ? text_intern_span(name, (size_t)(remark - name))
               : name;
}

/* The rows above it at which its path parts from a namesake's, as a path; or else its parent. */
static const char *telling_ancestors(const struct region_list *list, size_t count,
                                     const struct profile *profile, size_t index)
{
    const struct region *rows = profile->regions.items;
    const struct region *own = list->items[index].region;
    if (own->parent == NO_REGION)
        return "";
    bool tells[PROFILE_DEPTH_LIMIT + 1] = {false};
    for (size_t i = 0; i < count; i++)
        tells[steps_to_parting(rows, own, list->items[i].region)] = true;
    const char *path = "";
    const struct region *above = own;
    for (int steps = 1; above->parent != NO_REGION; steps++) {
        above = &rows[above->parent];
        if (!tells[steps])
            continue;
        path = join_texts(without_remark(region_title(above)), "/", path);
    }
    return text_or(path, region_title(&rows[own->parent]));
}

/* "mm" of "aten::mm"; a name with more in it than identifiers stays. */
static const char *without_namespaces(const char *name)
{
    const char *last = strrchr(name, ':');
    return last && last > name && last[-1] == ':' && last[1] && !strpbrk(name, " <([") ? last + 1
                                                                                       : name;
}

/* For the row at `first` and its namesakes. Their ancestors get what the name leaves of the width,
 * and at least half. */
static bool add_ancestors(struct shown_name *names, const struct region_list *list, size_t count,
                          const struct profile *profile, size_t first, size_t width)
{
    struct shown_name *ancestors = calloc(count, sizeof *ancestors);
    if (!ancestors)
        return false;
    size_t found = 0;
    size_t widest = 0;
    for (size_t i = first; i < count; i++) {
        if (!text_equal(names[i].whole, names[first].whole))
            continue;
        ancestors[found].whole = telling_ancestors(list, count, profile, i);
        size_t used = display_width(ancestors[found++].whole);
        widest = used > widest ? used : widest;
    }
    const char *name = names[first].shown;
    if (widest + 1 + display_width(name) > width && name == display_name(names[first].whole, width))
        name = without_namespaces(names[first].whole);
    size_t own = display_width(name);
    size_t room = own + 1 + width / 2 < width ? width - own - 1 : width / 2;
    bool ok = shorten_names(ancestors, found, room);
    const struct shown_name *ancestor = ancestors;
    for (size_t i = first; ok && found > 1 && i < count; i++) {
        if (!text_equal(names[i].whole, names[first].whole))
            continue;
        const char *above = ancestor++->shown;
        size_t left = width - display_width(above) - 1;
        if (*above)
            names[i].shown = text_format("%s/%s", above, display_name(name, left));
    }
    free(ancestors);
    return ok;
}

bool name_regions(struct region_list *list, size_t count, const struct profile *profile,
                  size_t width)
{
    count = count < list->count ? count : list->count;
    struct shown_name *names = calloc(count + 1, sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        names[i].whole = region_title(list->items[i].region);
    bool ok = names && shorten_names(names, count, width);
    for (size_t i = 0; ok && profile && i < count; i++)
        ok =
            !is_first_of_its_name(names, i) || add_ancestors(names, list, count, profile, i, width);
    /* Rows that still look alike are numbered in the list's order. */
    for (size_t i = 0; ok && profile && i < count; i++)
        names[i].whole = text_format("%06zu", i);
    ok = ok && number_lookalikes(names, count, width);
    for (size_t i = 0; ok && i < count; i++)
        list->items[i].name = names[i].shown;
    free(names);
    return ok;
}

const char *region_parent_name(const struct profile *profile, const struct region *row)
{
    const struct region *parent =
        row->parent == NO_REGION ? NULL : &profile->regions.items[row->parent];
    return parent && !text_equal(parent->kind, REGION_COMMAND) ? parent->name : NULL;
}

const char *region_short_path(const struct profile *profile, int index, const char *name,
                              size_t width)
{
    static const char CUT[] = ".../";
    const char *path = name;
    const struct region *region = &profile->regions.items[index];
    while (region->parent != NO_REGION) {
        region = &profile->regions.items[region->parent];
        size_t used = display_width(path) + 1 + (region->parent == NO_REGION ? 0 : strlen(CUT));
        size_t room = used < width ? width - used : 0;
        const char *parent =
            display_name(region_title(region), room < MIN_WIDTH ? MIN_WIDTH : room);
        if (display_width(parent) > room)
            return join_texts(display_width(path) + strlen(CUT) <= width ? CUT : "", "", path);
        path = text_format("%s/%s", parent, path);
    }
    return path;
}

const char *region_brief_path(const struct profile *profile, int index, size_t width)
{
    const char *name = region_title(&profile->regions.items[index]);
    return region_short_path(profile, index, display_name(name, width), width);
}
