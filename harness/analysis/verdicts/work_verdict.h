/* The roofline's verdict on an amount of work that took some time. */
#ifndef ERT_ANALYSIS_VERDICTS_WORK_VERDICT_H
#define ERT_ANALYSIS_VERDICTS_WORK_VERDICT_H

#include "analysis/verdicts/known_devices.h"
#include "analysis/verdicts/roofline_bound.h"
#include "analysis/verdicts/verdict.h"

/* The work of one of several hosts or cards, in the same time. */
struct region share_of(const struct region *work, double copies);

/* A row's work, as one device did it. */
struct placed_work {
    const struct region *row;
    struct location location;
    const struct known_device *known;
    struct device_roofs roofs; /* the device's, with the sustained ones if they apply */
    struct region work;
    struct roofline_bound bound; /* zeroed until the work is classified */
};

/* Sets the verdict's team, copies, joules, rate and marks. `work` is that of all copies. False when
 * memory runs out. Valid until the next call. */
bool place_work(struct known_devices *devices, const struct region *row, struct location location,
                const struct region *work, struct placed_work *placed, struct verdict *verdict);

/* Names the roof that needs the most time, or else sets the reason why there is none. */
void classify_work(const struct result *result, struct placed_work *placed,
                   struct verdict *verdict);

#endif
