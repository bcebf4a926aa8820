/* A chart as an element of the report, with details to show on hover. It is drawn here, from the
 * same page as gnuplot's picture, because compute nodes often have no gnuplot, and because
 * gnuplot's own hover texts are pasted into JavaScript as they are. */
#ifndef ERT_PLOT_REPORT_INLINE_SVG_H
#define ERT_PLOT_REPORT_INLINE_SVG_H

#include <stdio.h>

#include "plot/layout/page.h"

void write_inline_svg(FILE *stream, const struct chart *chart, const struct page *page);

#endif
