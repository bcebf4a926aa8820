/* What is known of a profile's runs as wholes: their times, and what the machine did to them. */
#ifndef ERT_ANALYSIS_COMPARE_PROFILES_RUN_CONDITIONS_H
#define ERT_ANALYSIS_COMPARE_PROFILES_RUN_CONDITIONS_H

#include "analysis/compare/comparison.h"
#include "analysis/compare/profiles/run_table.h"

enum side { SIDE_BASELINE, SIDE_NEW, SIDE_COUNT };

struct run_conditions {
    struct run_values seconds, joules; /* of the whole run; NaN under a replaying profiler */
    double cpu_seconds;                /* their median */

    /* These are 0 throughout where they are not to be allowed for. */
    struct run_values wait_share; /* of the run, in which other programs had the CPUs */
    struct run_values slowness;   /* of the CPUs: the logarithm of the speed probe's time */

    bool took_turns;  /* with the other side's runs, so that each has a partner */
    bool lacks_start; /* the joules outside its regions are of less time than the seconds */
};

/* Lists what differs in the set-up, and says in the comparison's remark what is allowed for. False
 * when memory runs out. */
bool find_run_conditions(struct run_conditions conditions[SIDE_COUNT],
                         const struct profile *const profiles[SIDE_COUNT],
                         struct comparison *comparison);

/* Why the new run is no measure of the program, or NULL. */
const char *run_failure(const struct profile *baseline, const struct profile *profile);

#endif
