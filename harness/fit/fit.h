/* From points to roofs and an energy model. The run and `ert fit` share this, and it touches no
 * hardware and no file. */
#ifndef ERT_FIT_FIT_H
#define ERT_FIT_FIT_H

#include "record/result.h"

/* Replaces the roofs, energy terms and fitter's notes (topics `levels`, `limit`, `roofs` and
 * `energy_fit`) of every device that has points; other devices keep theirs. The order of the points
 * does not matter, and fitting again changes nothing. Fails only when memory runs out. */
bool fit_result(struct result *result, struct error *error);

/* Replaces the rows of scope `cluster` with each roof's total over the hosts. Call it on the merged
 * result. It does nothing more for a single host. */
bool fit_cluster_totals(struct result *result, struct error *error);

#endif
