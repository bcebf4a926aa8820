/* Sums and differences of the work in a profile's rows. */
#ifndef ERT_ANALYSIS_PROFILES_REGION_WORK_H
#define ERT_ANALYSIS_PROFILES_REGION_WORK_H

#include "model/region.h"

/* Whether it has FLOPs or bytes of any kind. */
bool region_has_work(const struct region *row);

/* Adds FLOPs, bytes and instructions, or with a negative factor takes them away. */
void add_scaled_work(struct region *into, const struct region *from, double factor);

/* The FLOPs and bytes that are no part of those of the rows under it. It must not be freed. */
struct region region_own_work(const struct region *row);

/* Its time, summed over ranks as its work and joules are. */
double region_rank_seconds(const struct region *row);

#endif
