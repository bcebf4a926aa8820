/* One kernel's bandwidth over rising working sets, cleared of noise. */
#ifndef ERT_FIT_LADDER_H
#define ERT_FIT_LADDER_H

#include "fit/rates.h"

/* A plateau's ends differ by at most this factor; a lesser step does not separate two levels. */
#define FLAT_FACTOR 1.15
/* A plateau goes on until bandwidth has fallen by this factor. */
#define SAG_FACTOR 1.2
/* Without the topology's word, only such a step is a new level. TLB reach and page placement make
 * steps of up to 1.3 within DRAM. */
#define STEP_FACTOR 1.35

struct rung {
    double bytes;
    /* The best that this or any larger working set reached, outliers aside. Disturbances only slow
     * a kernel, and less data is never harder to hold, so this fills every dip. */
    double gbs;
};

struct ladder {
    struct rated_point *points; /* by rising working set; not owned */
    size_t point_count;
    struct rung *rungs; /* one for each size */
    size_t count;
};

/* Rungs from `start` up to, but without, `end`. */
struct span {
    size_t start, end;
};

/* Takes points that are sorted by working set, and marks their outliers. False when memory runs
 * out. The caller frees `rungs` either way. */
bool ladder_build(struct ladder *ladder, struct rated_point *points, size_t count);

/* The rungs from `least_bytes` to `most_bytes`, both included. */
struct span ladder_sizes(const struct ladder *ladder, double least_bytes, double most_bytes);

/* The part of `within` from `most_gbs` down to `least_gbs`. A NaN sets no limit. */
struct span ladder_speeds(const struct ladder *ladder, struct span within, double most_gbs,
                          double least_gbs);

/* The first stretch that stays flat while the working set doubles; empty if there is none. */
struct span ladder_first_flat(const struct ladder *ladder, struct span within);

/* NaN for an empty span. */
double ladder_median(const struct ladder *ladder, struct span span);

static inline bool span_empty(struct span span)
{
    return span.start >= span.end;
}

#endif
