/* All the charts of some results and profiles, named and laid out. The first is the main one,
 * called "roofline": the regions if there is a profile, else the device, node or machines. */
#ifndef ERT_PLOT_GALLERY_H
#define ERT_PLOT_GALLERY_H

#include "plot/layout/page.h"
#include "plot/region_list.h"
#include "plot/survey.h"

#define MAIN_CHART "roofline"
enum { DEFAULT_NUMBERED_REGIONS = 15, MOST_NUMBERED_REGIONS = 200 };

struct gallery_request {
    const struct named_result *results;
    size_t result_count;
    const struct judged_profile *profiles;
    size_t profile_count;
    int numbered_regions; /* how many get a number and a row in the table under a chart */
};

struct figure {
    struct chart chart;
    struct page page;
};

struct gallery {
    struct gallery_request request;
    struct survey survey;
    ARRAY_OF(struct figure) figures;
    bool charts_regions; /* some region has a mark on a roofline */
};

/* What the request points to must outlast the gallery, which is to be freed even on failure. */
bool gallery_make(struct gallery *gallery, const struct gallery_request *request,
                  struct error *error);
void gallery_free(struct gallery *gallery);

#endif
