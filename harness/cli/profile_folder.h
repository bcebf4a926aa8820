/* The folder of `ert profile`. Under mpirun or srun each rank runs an ert of its own; without
 * talking they agree on one folder, and the last to finish prints the summary. A hidden folder that
 * is named after the job tells its files from an earlier run's, and counts the ranks that are done.
 */
#ifndef ERT_CLI_PROFILE_FOLDER_H
#define ERT_CLI_PROFILE_FOLDER_H

#include "cli/output_folder.h"
#include "profile/job.h"

struct profile_folder {
    struct output_folder output;
    const char *absolute_path;
    struct job_place place;
    bool is_replay;       /* a counted profile and a plain one may share a folder */
    const char *job_mark; /* NULL unless several ranks are known to share it */
};

/* `path` is that of -o, or NULL. With `force`, it deletes an earlier profile of the same sort,
 * which readers would merge with the new one. */
bool profile_folder_open(struct profile_folder *folder, const char *path, bool force,
                         bool is_replay, struct error *error);

/* Whether a process of this rank has written a profile there. */
bool profile_folder_has_own(const struct profile_folder *folder);

/* Tells that this rank is done. True for exactly one rank, which is to print the summary. */
bool profile_folder_leave(const struct profile_folder *folder);

#endif
