/* Runs a team's threads, pinned, and times them from a common start to the last finish. */
#ifndef ERT_SWEEP_CPU_CREW_H
#define ERT_SWEEP_CPU_CREW_H

#include "sweep/cpu/team.h"
#include "sweep/device.h"

struct thread_timing {
    _Alignas(128) int64_t start_nanoseconds;
    int64_t end_nanoseconds;
    double clock_ghz;
};

struct crew {
    const struct topology *topology;
    const struct team *team;
    struct thread_timing *timings; /* of the last crew_time() */
    double timer_nanoseconds;      /* what reading the time adds to an interval */
};

/* The CPUs that the process had before OMP_PROC_BIND narrowed its first thread to one place.
 * Leaves the list empty where OpenMP has bound nothing. */
bool crew_openmp_cpus(struct int_list *cpus);

/* Makes the team the current one. The caller is its thread 0, and stays pinned until dismissal. */
bool crew_muster(struct crew *crew, const struct team *team, struct error *error);
void crew_dismiss(struct crew *crew);

void crew_each(const struct crew *crew, thread_task *task, void *argument);

/* Sets the sample's seconds and clock. */
void crew_time(const struct crew *crew, thread_task *task, void *argument, struct sample *sample);

#endif
