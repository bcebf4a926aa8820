/* The kinds of picture that a chart can be drawn as. A set of them is their bits or-ed together. */
#ifndef ERT_PLOT_IMAGE_FORMAT_H
#define ERT_PLOT_IMAGE_FORMAT_H

enum image_format { IMAGE_SVG = 1, IMAGE_PNG = 2, IMAGE_PDF = 4 };

#endif
