/* Who a process is: its host, and its place in an MPI or Slurm job, as the launcher's variables
 * tell. Nothing here calls MPI. */
#ifndef ERT_PROFILE_JOB_H
#define ERT_PROFILE_JOB_H

#include "record/profile.h"

struct job_place {
    int rank; /* -1 outside a job */
    int size; /* 0 if the launcher does not say */
};

struct job_place job_place(void);

/* A word that is the same in every rank of this launch, and differs between launches. */
const char *job_key(void);

/* The default folder of a launch's ranks. */
const char *job_folder(void);

double epoch_seconds(void);

/* This process, starting now. A NULL command stands for its own. */
struct process_info describe_process(const char *tool, char *const *command);

#endif
