/* What is known of each traced kernel's work: its own counts or estimates, or else its share of
 * what the region around it has declared. */
#ifndef ERT_ANALYSIS_PROGRAM_ENERGY_KNOWN_WORK_H
#define ERT_ANALYSIS_PROGRAM_ENERGY_KNOWN_WORK_H

#include "analysis/verdicts/verdict.h"

/* One for each row. Free with ARRAY_FREE. */
struct kernel_sources {
    struct kernel_source *items;
    size_t count, capacity;
};

/* The verdicts say which regions work on a GPU. False when memory runs out. */
bool kernel_sources_find(struct kernel_sources *sources, const struct profile *profile,
                         const struct verdict_list *verdicts);

/* Fills in the work of a traced kernel or copy, which must not be freed. False if none is known. */
bool kernel_work_of(const struct kernel_sources *sources, const struct profile *profile, int index,
                    struct region *work);

#endif
