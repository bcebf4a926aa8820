/* One HTML page with everything that a gallery was made from. It refers to no other file. */
#ifndef ERT_PLOT_REPORT_REPORT_H
#define ERT_PLOT_REPORT_REPORT_H

#include <stdio.h>

#include "plot/gallery.h"

/* False when memory runs out. A failure of the stream is left for its owner to report. */
bool write_report(FILE *stream, const struct gallery *gallery);

#endif
