/* A profile's call tree on the terminal. */
#ifndef ERT_REPORT_TEXT_REGION_TREE_H
#define ERT_REPORT_TEXT_REGION_TREE_H

#include "analysis/verdicts/region_view.h"

/* Of a large tree it prints the regions that took longest, and says how many it left out. */
void print_region_tree(const struct region_view *view);

#endif
