/* Runs the user's command as if ert were not there: same input, output, signals and exit status. */
#ifndef ERT_CLI_CHILD_H
#define ERT_CLI_CHILD_H

#include <signal.h>
#include <sys/types.h>

#include "base/error.h"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL_BASE = 128 };

struct child {
    pid_t pid;
    int status;         /* as a shell reports it */
    int signal;         /* that ended it, or 0 */
    double cpu_seconds; /* with the processes that it waited for */

    /* Private. */
    const char *program;
    int gate;
    sigset_t awaited, earlier_mask;
    bool was_interrupted; /* from the terminal */
};

/* Forks a child that waits before its exec, so that meters can be attached to it. From here on,
 * signals are held for the child. Call it before starting any thread. */
bool child_prepare(struct child *child, char *const *command, struct error *error);

/* Lets it exec. If that fails the child has ended, with `status` set. */
bool child_release(struct child *child, struct error *error);

/* Passes signals on for at most this long. True once the child has ended. */
bool child_wait(struct child *child, double most_seconds);

/* Returns the status for ert to exit with. After Ctrl-C it dies of that signal as the child did,
 * since a shell stops its script only then. */
int child_final_status(const struct child *child);

#endif
