#include "fit/ladder.h"

#include <math.h>

#include "base/statistics.h"

static const double OCTAVE = 1.9; /* sizes are rounded to whole loop trips */
static const double REPEAT_OUTLIER = 1.3;
static const double COARSE_SPIKE = 1.5;
enum { MOST_RADIUS = 3 };

static double size_of(const struct rated_point *point)
{
    return point->point->working_set_bytes;
}

/* `rates` are those of one size, and get sorted. */
static double best_repeat(double *rates, size_t count, bool foreign)
{
    double median = median_in_place(rates, count);
    while (foreign && rates[count - 1] > REPEAT_OUTLIER * median)
        count--;
    return rates[count - 1];
}

static double median_around(const struct rung *rungs, size_t start, size_t count)
{
    double values[2 * MOST_RADIUS + 1];
    for (size_t i = 0; i < count; i++)
        values[i] = rungs[start + i].gbs;
    return median_in_place(values, count);
}

/* A running median leaves steps and slopes as they are. It widens where sizes lie close. */
static double without_spike(const struct ladder *ladder, size_t at)
{
    const struct rung *rungs = ladder->rungs;
    double gbs = rungs[at].gbs;
    if (ladder->count < 3)
        return gbs;
    size_t after = ladder->count - 1 - at;
    double step = at ? rungs[at].bytes / rungs[at - 1].bytes : rungs[1].bytes / rungs[0].bytes;
    if (step > 2.1) {
        double neighbours = at ? fmax(rungs[at - 1].gbs, after ? rungs[at + 1].gbs : 0) : gbs;
        return step < 4.2 && gbs > COARSE_SPIKE * neighbours ? neighbours : gbs;
    }
    size_t radius = step > 1.5 ? 1 : step > 1.2 ? 2 : MOST_RADIUS;
    radius = 2 * radius < ladder->count ? radius : (ladder->count - 1) / 2;
    size_t width = 2 * radius + 1;
    if (at >= radius && after >= radius)
        return median_around(rungs, at - radius, width);
    /* A spike at the very end would lift the whole ladder. */
    if (at >= radius) {
        width = width <= at ? width : at + 1;
        return fmin(gbs, median_around(rungs, at + 1 - width, width));
    }
    /* The first size of a coarse ladder may be the only one in its level. */
    double median = median_around(rungs, 0, width);
    return radius > 1 && gbs > COARSE_SPIKE * median ? median : gbs;
}

static bool agree(double a, double b)
{
    return a <= FLAT_FACTOR * b && b <= FLAT_FACTOR * a;
}

/* `scratch` has room for twice the points. */
static void gather_rungs(struct ladder *ladder, double *scratch, bool foreign)
{
    const struct rated_point *points = ladder->points;
    double *tops = scratch + ladder->point_count;
    for (size_t start = 0, end = 0; start < ladder->point_count; start = end) {
        for (; end < ladder->point_count && size_of(&points[end]) == size_of(&points[start]); end++)
            scratch[end - start] = points[end].gbs;
        ladder->rungs[ladder->count] =
            (struct rung){size_of(&points[start]), best_repeat(scratch, end - start, foreign)};
        tops[ladder->count++] = scratch[end - start - 1];
    }
    /* What is fastest by far at three sizes in a row is no outlier, but a better kernel. */
    for (size_t i = 1; i + 1 < ladder->count; i++)
        if (agree(tops[i - 1], tops[i]) && agree(tops[i], tops[i + 1]))
            for (size_t j = i - 1; j <= i + 1; j++)
                ladder->rungs[j].gbs = tops[j];
}

bool ladder_build(struct ladder *ladder, struct rated_point *points, size_t count)
{
    *ladder = (struct ladder){points, count, calloc(count + 1, sizeof(struct rung)), 0};
    double *scratch = calloc(count + 1, 2 * sizeof *scratch);
    if (!ladder->rungs || !scratch) {
        free(scratch);
        return false;
    }
    bool foreign = point_is_foreign(points[0].point);
    gather_rungs(ladder, scratch, foreign);
    for (size_t i = 0; i < ladder->count; i++)
        scratch[i] = foreign ? without_spike(ladder, i) : ladder->rungs[i].gbs;
    double best = 0;
    for (size_t i = ladder->count; i--;)
        ladder->rungs[i].gbs = best = fmax(best, scratch[i]);
    for (size_t i = 0, rung = 0; i < count; i++) {
        rung += size_of(&points[i]) != ladder->rungs[rung].bytes;
        points[i].outlier = points[i].gbs > FLAT_FACTOR * ladder->rungs[rung].gbs;
    }
    free(scratch);
    return true;
}

struct span ladder_sizes(const struct ladder *ladder, double least_bytes, double most_bytes)
{
    struct span span = {0, ladder->count};
    while (span.start < span.end && ladder->rungs[span.start].bytes < least_bytes)
        span.start++;
    while (span.start < span.end && ladder->rungs[span.end - 1].bytes > most_bytes)
        span.end--;
    return span;
}

struct span ladder_speeds(const struct ladder *ladder, struct span within, double most_gbs,
                          double least_gbs)
{
    while (within.start < within.end && ladder->rungs[within.start].gbs > most_gbs)
        within.start++;
    while (within.start < within.end && ladder->rungs[within.end - 1].gbs < least_gbs)
        within.end--;
    return within;
}

struct span ladder_first_flat(const struct ladder *ladder, struct span within)
{
    const struct rung *rungs = ladder->rungs;
    for (size_t first = within.start, last = first; first < within.end; first++) {
        while (last < within.end && rungs[last].bytes < OCTAVE * rungs[first].bytes)
            last++;
        if (last < within.end && rungs[first].gbs <= FLAT_FACTOR * rungs[last].gbs)
            return (struct span){first, last + 1};
    }
    return (struct span){0, 0};
}

double ladder_median(const struct ladder *ladder, struct span span)
{
    /* The rungs never rise, so they are sorted already. */
    return span_empty(span) ? NAN : ladder->rungs[(span.start + span.end) / 2].gbs;
}
