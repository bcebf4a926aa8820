/* How the jobs of a plan are timed. */
#ifndef ERT_SWEEP_SAMPLING_H
#define ERT_SWEEP_SAMPLING_H

#include "sweep/sweep.h"

/* How long the job should take in all. */
double sampling_planned_seconds(const struct job *job, enum effort effort);

/* Takes short samples of every burst job, in passes over the whole plan, so that a disturbance
 * spoils some samples of many points and not all samples of one. False if memory runs out. */
bool sample_bursts(struct sweep *sweep);

void sample_sustained(struct sweep *sweep);

#endif
