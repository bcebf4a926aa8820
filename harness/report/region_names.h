/* Short names for regions that still tell them apart. */
#ifndef ERT_REPORT_REGION_NAMES_H
#define ERT_REPORT_REGION_NAMES_H

#include "report/region_list.h"

/* Sets the `name` of the first `count` regions, to at most `width` columns. Names that shorten to
 * the same text, as those of Kokkos kernels do, show the part where they differ. Unless `profile`
 * is NULL, equal names show where they stand, and no two rows look alike. False when memory runs
 * out. */
bool name_regions(struct region_list *list, size_t count, const struct profile *profile,
                  size_t width);

/* The name of the row that it stands under; NULL at the top, and under the command's row. */
const char *region_parent_name(const struct profile *profile, const struct region *row);

/* The name of the region at `index`, after as many of the enclosing names as fit in `width`. */
const char *region_short_path(const struct profile *profile, int index, const char *name,
                              size_t width);

/* The same, with its own name shortened to that width. */
const char *region_brief_path(const struct profile *profile, int index, size_t width);

#endif
