/* A chart as a gnuplot script that holds its own data. */
#ifndef ERT_PLOT_DRAW_SCRIPT_H
#define ERT_PLOT_DRAW_SCRIPT_H

#include <stdio.h>

#include "plot/layout/page.h"

/* A failure of the stream is left for its owner to report. */
void write_script(FILE *stream, const struct chart *chart, const struct page *page);

#endif
