#include "fit/plateaus.h"

#include <math.h>

/* Close to the nearer cache, a size that is this much above the plateau still gets hits there. */
static const double HELPED_FACTOR = 1.04;
/* How far, in multiples of the nearer cache, such hits can matter. */
static const double CACHE_HELP_REACH = 4;
static const double DRAM_HELP_REACH = 8;
static const double CLIFF_FACTOR = 1.6;

static struct plateau no_plateau(enum plateau_state state)
{
    return (struct plateau){state, NAN, NAN, NAN, false, NAN};
}

static struct plateau plateau_over(const struct ladder *ladder, struct span span,
                                   double helped_until_bytes)
{
    struct plateau plateau = no_plateau(PLATEAU_CONFIRMED);
    plateau.gbs = ladder_median(ladder, span);
    while (ladder->rungs[span.start].bytes < helped_until_bytes &&
           ladder->rungs[span.start].gbs > HELPED_FACTOR * plateau.gbs)
        span.start++;
    plateau.first_bytes = ladder->rungs[span.start].bytes;
    plateau.last_bytes = ladder->rungs[span.end - 1].bytes;
    return plateau;
}

/* The speed at which the ladder ends, which a slow spell at the very end does not set. */
static double final_gbs(const struct ladder *ladder, struct span span)
{
    const struct rung *last = &ladder->rungs[span.end - 1];
    struct span tail = ladder_sizes(ladder, last->bytes / 4.2, INFINITY);
    tail.start = tail.start > span.start ? tail.start : span.start;
    double gbs = ladder_median(ladder, tail);
    bool is_cliff = !point_is_foreign(ladder->points->point) && gbs > CLIFF_FACTOR * last->gbs;
    return is_cliff ? last->gbs : gbs;
}

/* A machine that gets little of a shared cache is in DRAM long before that cache's size. */
static bool settled_within_cache(const struct ladder *ladder, const struct level_map *map)
{
    size_t dram = map->cache_count;
    const struct rung *last = &ladder->rungs[ladder->count - 1];
    struct span tail = ladder_sizes(ladder, last->bytes / 4.2, INFINITY);
    struct span cache = ladder_sizes(ladder, 2 * level_nearer_reach(map, dram - 1), INFINITY);
    return last->bytes > 1.2 * level_nearer_reach(map, dram) && tail.end - tail.start >= 3 &&
           !span_empty(cache) && ladder->rungs[tail.start].gbs <= FLAT_FACTOR * last->gbs &&
           ladder->rungs[cache.start].gbs >= STEP_FACTOR * last->gbs;
}

static struct plateau find_dram(const struct ladder *ladder, const struct level_map *map,
                                double largest_bytes)
{
    double cache_bytes = level_nearer_reach(map, map->cache_count);
    bool is_sure = largest_bytes >= DRAM_SURE_FACTOR * cache_bytes;
    double least_bytes = (is_sure ? DRAM_SURE_FACTOR : DRAM_LEAST_FACTOR) * cache_bytes;
    if (!is_sure && settled_within_cache(ladder, map)) {
        is_sure = true;
        least_bytes = cache_bytes;
    }
    struct span sizes = ladder_sizes(ladder, least_bytes, INFINITY);
    if (span_empty(sizes))
        return no_plateau(PLATEAU_UNREACHED);
    struct span span = ladder_speeds(ladder, sizes, STEP_FACTOR * final_gbs(ladder, sizes), NAN);
    struct span faster = {sizes.start, span.start};
    /* After a cache that nobody listed, the slope goes on for as long as after any other. */
    if (!span_empty(faster))
        cache_bytes = ladder->rungs[faster.end - 1].bytes;
    struct plateau plateau = plateau_over(ladder, span, DRAM_HELP_REACH * cache_bytes);
    if (!span_empty(ladder_first_flat(ladder, faster)))
        plateau.faster_until_bytes = cache_bytes;
    plateau.state = is_sure ? PLATEAU_CONFIRMED : PLATEAU_DOUBTFUL;
    return plateau;
}

static struct span cache_sizes(const struct ladder *ladder, const struct level_map *map,
                               size_t level)
{
    double nearer = level_nearer_reach(map, level);
    double reach = level_reach(map, level);
    return ladder_sizes(ladder, fmin(1.9 * nearer, sqrt(nearer * reach)), reach);
}

static struct plateau find_cache(const struct ladder *ladder, const struct level_map *map,
                                 size_t level, double nearer_gbs, double dram_gbs)
{
    struct span sizes = cache_sizes(ladder, map, level);
    if (span_empty(sizes))
        return no_plateau(PLATEAU_UNREACHED);
    struct span span = ladder_speeds(ladder, sizes, NAN, FLAT_FACTOR * dram_gbs);
    if (span_empty(span))
        return no_plateau(PLATEAU_ABSENT);
    double nearer_bytes = level_nearer_reach(map, level);
    double faster_until_bytes = NAN;
    /* The nearer cache may be larger than is claimed; or just no faster than this one. */
    struct span slower = ladder_speeds(ladder, span, nearer_gbs / FLAT_FACTOR, NAN);
    struct span flat = ladder_first_flat(ladder, slower);
    if (slower.start > span.start && ladder_median(ladder, flat) < nearer_gbs / STEP_FACTOR) {
        faster_until_bytes = nearer_bytes = ladder->rungs[slower.start - 1].bytes;
        span.start = flat.start;
    }
    flat = ladder_first_flat(ladder, span);
    /* Far below the first size, a flat stretch is the tail of a small cache and not its plateau. */
    double first_gbs = ladder->rungs[span.start].gbs;
    bool is_flat = ladder_median(ladder, flat) * CLIFF_FACTOR >= first_gbs;
    span.start = is_flat ? flat.start : span.start;
    double gbs = is_flat ? ladder_median(ladder, flat) : first_gbs;
    span = ladder_speeds(ladder, span, NAN, gbs / SAG_FACTOR);
    struct plateau plateau = plateau_over(ladder, span, CACHE_HELP_REACH * nearer_bytes);
    plateau.state = is_flat ? PLATEAU_CONFIRMED : PLATEAU_DOUBTFUL;
    plateau.faster_until_bytes = faster_until_bytes;
    plateau.ends_early = span.end < sizes.end && plateau.last_bytes <= map->bytes[level] / 4 &&
                         ladder->rungs[span.end].bytes <= map->bytes[level] / 2;
    return plateau;
}

void plateaus_find(struct plateaus *plateaus, const struct level_map *map, double largest_bytes)
{
    const struct ladder *ladder = &plateaus->ladder;
    struct plateau *levels = plateaus->levels;
    size_t dram = map->cache_count;
    levels[dram] = find_dram(ladder, map, largest_bytes);
    for (size_t level = 0; level < dram; level++)
        levels[level] =
            find_cache(ladder, map, level, level ? levels[level - 1].gbs : NAN, levels[dram].gbs);
    /* Until the ladder falls off it, the last cache's plateau could be DRAM's. */
    if (dram && levels[dram - 1].state == PLATEAU_CONFIRMED &&
        levels[dram].state == PLATEAU_UNREACHED &&
        ladder->rungs[ladder->count - 1].gbs * FLAT_FACTOR > levels[dram - 1].gbs)
        levels[dram - 1].state = PLATEAU_DOUBTFUL;
}

enum placement plateaus_place(const struct plateaus *plateaus, const struct level_map *map,
                              size_t level, double bytes)
{
    const struct ladder *ladder = &plateaus->ladder;
    const struct plateau *plateau = &plateaus->levels[level];
    if (plateau->state <= PLATEAU_ABSENT)
        return plateau->state == PLATEAU_ABSENT ? PLACED_FARTHER : PLACED_UNKNOWN;
    if (bytes >= plateau->first_bytes &&
        (bytes <= plateau->last_bytes || level == map->cache_count))
        return PLACED_ON_PLATEAU;
    /* A size between two rungs gets the benefit of the doubt, unless they are far apart. */
    size_t above = ladder_sizes(ladder, bytes, INFINITY).start;
    size_t up_to = ladder_sizes(ladder, 0, bytes).end;
    if (!up_to || above == ladder->count)
        return PLACED_UNKNOWN;
    const struct rung *smaller = &ladder->rungs[up_to - 1];
    const struct rung *larger = &ladder->rungs[above];
    double octaves = log2(larger->bytes / smaller->bytes);
    if (octaves > 1.6)
        return PLACED_UNKNOWN;
    double gbs = smaller->gbs * pow(larger->gbs / smaller->gbs,
                                    octaves > 0 ? log2(bytes / smaller->bytes) / octaves : 0);
    if (bytes < plateau->first_bytes)
        return gbs > SAG_FACTOR * plateau->gbs ? PLACED_NEARER : PLACED_ON_PLATEAU;
    if (gbs * SAG_FACTOR >= plateau->gbs)
        return PLACED_ON_PLATEAU;
    double farther_gbs =
        fmax(plateaus->levels[level + 1].gbs, plateaus->levels[map->cache_count].gbs);
    return gbs < FLAT_FACTOR * farther_gbs ? PLACED_FARTHER : PLACED_ON_SLOPE;
}
