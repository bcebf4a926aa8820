#include "cli/cluster/launcher.h"

#include <unistd.h>

#include "base/file.h"
#include "base/module.h"
#include "base/text.h"
#include "profile/job.h"

/* Each is known by a variable of its own. Those that may run inside another come first. */
static const struct launcher {
    const char *variable, *whole_node_options;
} LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "mpirun --bind-to none"},
    {"MPI_LOCALRANKID", "mpiexec -bind-to none"},
    {"PALS_RANKID", "mpiexec --cpu-bind none"},
    {"FLUX_TASK_RANK", "flux run --exclusive -o cpu-affinity=off"},
    {"SLURM_STEP_NUM_TASKS", "srun --cpu-bind=none in a job that is --exclusive"},
};

bool launcher_started_several(void)
{
    /* `srun --pty` gives a shell the variables of a job whose other tasks do nothing. */
    if (text_equal(getenv("ERT_MPI"), "none") || (getenv("SLURM_PTY_PORT") && isatty(STDIN_FILENO)))
        return false;
    struct job_place place = job_place();
    /* These two need not tell the size, which leaves it to MPI. */
    bool untold = !place.size && (getenv("PALS_RANKID") || getenv("PMIX_RANK"));
    return place.size > 1 ||
           (untold && (place.rank > 0 || mpi_family_is_built(launcher_mpi_family())));
}

const char *launcher_whole_node_options(void)
{
    for (size_t i = 0; i < COUNT_OF(LAUNCHERS); i++)
        if (getenv(LAUNCHERS[i].variable))
            return LAUNCHERS[i].whole_node_options;
    return job_place().size > 1 ? "the launcher's option for no CPU binding" : NULL;
}

const char *launcher_mpi_family(void)
{
    bool speaks_pmix =
        getenv("OMPI_COMM_WORLD_RANK") || (getenv("PMIX_RANK") && !getenv("PMI_RANK"));
    const char *likely = speaks_pmix ? "openmpi" : "mpich";
    const char *other = speaks_pmix ? "mpich" : "openmpi";
    return text_or(getenv("ERT_MPI"), mpi_family_is_built(likely) ? likely : other);
}

bool mpi_family_is_built(const char *family)
{
    return path_exists(installed_path(text_format("lib/ert/%s.so", family)));
}

const struct mpi_functions *mpi_family_load(const char *family, struct error *error)
{
    return module_load(family, MPI_FUNCTIONS_SYMBOL, error);
}
