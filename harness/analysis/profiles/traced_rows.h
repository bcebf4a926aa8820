/* A GPU trace's rows are no part of their parents' time or work, so verdicts and joins go by the
 * tree without them. */
#ifndef ERT_ANALYSIS_PROFILES_TRACED_ROWS_H
#define ERT_ANALYSIS_PROFILES_TRACED_ROWS_H

#include "model/profile.h"

bool profile_has_trace(const struct profile *profile);

/* The child of `parent` that stands for a row of another tree, or NO_REGION. The tracer knows a
 * region by how it began, and libert may have put it on a GPU since. */
int profile_find_counterpart(const struct profile *profile, int parent, const char *name,
                             const struct region *row);

/* Of a finished profile, which stays finished. */
bool profile_drop_trace(struct profile *profile, struct error *error);

/* Fills in a profile to be freed whatever the outcome. It has no functions. */
bool profile_copy_without_trace(struct profile *copy, const struct profile *profile,
                                struct error *error);

#endif
