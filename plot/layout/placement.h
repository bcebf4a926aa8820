/* Gives all of a chart's labels a place inside the frame. */
#ifndef ERT_PLOT_LAYOUT_PLACEMENT_H
#define ERT_PLOT_LAYOUT_PLACEMENT_H

#include "plot/layout/page.h"

/* Adds captions, leaders and displaced labels to a page that has its frame. Returns how far the
 * labels are from their best places: 0 if not at all, about 1 for a label that had to slide. */
double place_labels(struct page *page, const struct chart *chart);

#endif
