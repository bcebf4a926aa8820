/* Stores the unfinished result again and again during a run, so that SIGKILL loses little. */
#ifndef ERT_CLI_CHECKPOINT_H
#define ERT_CLI_CHECKPOINT_H

#include "record/result.h"

struct checkpoint {
    const char *path; /* NULL stores nothing */
    double due_seconds;
    bool has_warned;
};

bool checkpoint_is_due(const struct checkpoint *checkpoint);

/* Fits and stores the result, which it frees. Trouble is one warning: the run may still end well.
 */
void checkpoint_store(struct checkpoint *checkpoint, struct result *result);

#endif
