/* Runs gnuplot: directly, never through a shell, and on several pictures at once. */
#ifndef ERT_PLOT_DRAW_GNUPLOT_H
#define ERT_PLOT_DRAW_GNUPLOT_H

#include <stddef.h>

#include "base/error.h"

struct picture {
    const char *script_path, *path;
    const char *format; /* svg, png, pdf */
    bool drawn;
};

/* The interned path of the program, from PATH or else as the build found it; NULL for none. */
const char *gnuplot_find(void);

/* Each picture appears whole or not at all. Tries them all; the error is the first failure's. */
bool gnuplot_draw(const char *program, struct picture *pictures, size_t count, struct error *error);

#endif
