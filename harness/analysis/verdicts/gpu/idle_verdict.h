/* What to do about the time in which a traced GPU had no work. */
#ifndef ERT_ANALYSIS_VERDICTS_GPU_IDLE_VERDICT_H
#define ERT_ANALYSIS_VERDICTS_GPU_IDLE_VERDICT_H

#include "analysis/verdicts/verdict.h"

#define START_UP_NAME "start-up" /* the `roof` of idle time that does not recur */
/* The program may use graphs already. */
#define FEWER_LAUNCHES "use fewer and longer kernels, or launch more of them in one CUDA graph"
#define FEWER_KERNELS "only fewer and longer kernels would help"

/* For an idle row of the profile. It takes no roofs. */
void judge_idle(const struct profile *profile, const struct region *row, struct verdict *verdict);

#endif
