/* Shares a time limit out among devices that are measured one after another. */
#ifndef ERT_SWEEP_TIME_SHARE_H
#define ERT_SWEEP_TIME_SHARE_H

#include "sweep/sweep.h"

/* The first sweep's part of `seconds`. The bursts of all come before the sustained points of any.
 */
double time_share_seconds(const struct sweep *sweeps, size_t count, double seconds);

#endif
