/* Launches what a script says, by each of the ways that lead to the driver. Under the stand-in for
 * ncu it takes a second script, if there is one.
 *   direct|runtime|library|stream|helper|shared NAME GRID ARGUMENT MICROSECONDS FLOPS
 *   capture | captured | graph | push NAME | pop | region NAME | on_gpu | end NAME
 *   profile | exit STATUS
 */
#include <cuda.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ert.h"
#include "tests/collect/launches/programs/simulated_gpu.h"

struct command {
    const char *word, *name;
    unsigned grid;
    int argument;
    struct simulated_work work;
};

#define IS(text) (strcmp(command->word, text) == 0)

/* As the CUDA runtime does. */
static void *look_up(const char *name)
{
    __typeof__(&cuGetProcAddress) find =
        dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuGetProcAddress_v2");
    void *found;
    find("cuGetProcAddress", (void **)&find, CUDA_VERSION, 0, NULL);
    find(name, &found, CUDA_VERSION, 0, NULL);
    return found;
}

static void *launch(void *context)
{
    struct command *command = context;
    struct simulated_work *work = &command->work;
    /* As PyTorch's empty functors do, it differs from run to run. */
    char functor = getenv("STAND_IN_LAUNCHES") ? 'a' : 'b';
    void *arguments[] = {&command->argument, (void *)&work, &functor};
    CUfunction function = (CUfunction)command->name;
    CUlaunchConfig config = {command->grid, GRID_Y, GRID_Z, BLOCK_X, BLOCK_Y, 1, .hStream = NULL};
    __typeof__(&cuLaunchKernel) plain = cuLaunchKernel;
    /* As cuBLAS does, it gets around a tool's dlopen(). */
    if (IS("library"))
        plain = dlsym(dlmopen(LM_ID_BASE, "libcuda.so.1", RTLD_LAZY), "cuLaunchKernel");
    if (IS("runtime"))
        ((__typeof__(&cuLaunchKernelEx))look_up("cuLaunchKernelEx"))(&config, function, arguments,
                                                                     NULL);
    else
        plain(function, command->grid, GRID_Y, GRID_Z, BLOCK_X, BLOCK_Y, 1, IS("shared") ? 1024 : 0,
              IS("stream") ? CU_STREAM_PER_THREAD : NULL, arguments, NULL);
    return NULL;
}

static void play(struct command *command)
{
    static CUgraph graph;
    pthread_t helper;
    if (IS("helper") && pthread_create(&helper, NULL, launch, command) == 0)
        pthread_join(helper, NULL);
    else if (IS("capture"))
        cuStreamBeginCapture(NULL, CU_STREAM_CAPTURE_MODE_GLOBAL);
    else if (IS("captured"))
        cuStreamEndCapture(NULL, &graph);
    else if (IS("graph"))
        cuGraphLaunch((CUgraphExec)graph, NULL);
    else if (IS("push"))
        nvtxRangePushA(command->name);
    else if (IS("pop"))
        nvtxRangePop();
    else if (IS("region"))
        ert_region_begin(command->name), ert_region_work(ERT_FP64, 1, 1);
    else if (IS("on_gpu"))
        ert_region_gpu(0);
    else if (IS("end"))
        ert_region_end(command->name);
    else if (IS("profile"))
        ((CUresult(*)(void))look_up("cuProfilerStart"))();
    else if (IS("exit"))
        exit((int)strtol(command->name, NULL, 10));
    else
        launch(command);
}

int main(int count, char **arguments)
{
    static char *script; /* CUPTI's records point into it */
    FILE *file = fopen(arguments[getenv("STAND_IN_LAUNCHES") ? count - 1 : 1], "r");
    size_t size = 0;
    if (!file || getdelim(&script, &size, '\0', file) < 0)
        return 2;
    fclose(file);
    cuInit(0);
    puts("launching");
    for (char *rest = script, *line; (line = strsep(&rest, "\n")) && *line;) {
        struct command command = {.word = strsep(&line, " ")};
        command.name = strsep(&line, " ");
        if (line) {
            command.grid = (unsigned)strtoul(line, &line, 10);
            command.argument = (int)strtol(line, &line, 10);
            command.work.microseconds = strtod(line, &line);
            command.work.flops = strtod(line, &line);
        }
        play(&command);
    }
    return 0;
}
