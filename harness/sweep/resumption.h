/* Gives the jobs of a plan what an unfinished run of the same plan had measured. */
#ifndef ERT_SWEEP_RESUMPTION_H
#define ERT_SWEEP_RESUMPTION_H

#include "sweep/sweep.h"

/* A point that stopped for one of these still has samples to come. */
#define STOPPED_INTERRUPTED "interrupted"
#define STOPPED_TIME_LIMIT "time limit"

/* Sets each point's plan_entry, from what is known before a device refines the point. */
void resumption_name_jobs(struct plan *plan);

/* Copies the earlier points of the sweep's device. Points that had failed get another try. Refuses
 * if the device is another model, or if a point has no job, since then it is not the same plan. */
bool resumption_adopt(struct sweep *sweep, const struct result *earlier, struct error *error);

/* Call it once the job is prepared. Its earlier samples count only if it still has their shape. */
void resumption_continue_job(struct job *job);

#endif
