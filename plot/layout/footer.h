/* What stands under the axes: the key, the table and the footnotes. */
#ifndef ERT_PLOT_LAYOUT_FOOTER_H
#define ERT_PLOT_LAYOUT_FOOTER_H

#include "plot/layout/page.h"

/* Starts at `top` on the page, and returns where it ends. */
double lay_out_footer(struct page *page, const struct chart *chart, double top);

#endif
