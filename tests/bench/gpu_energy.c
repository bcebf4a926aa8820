/* gpu_energy MIXED_SECONDS ALONE_SECONDS: runs three kernels in a varying mix under libert, and
 * then each alone. It prints the watts of those, read from NVML without any of ert's code. */
#include <dlfcn.h>
#include <ert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"
#include "tests/bench/gpu_load.h"

enum { LONGEST_RUN = 100, SETTLING_MICROSECONDS = 300000, STATUS_NO_GPU = 77 };
static const char *const NAMES[LOAD_COUNT] = {"stream", "dense", "sparse"};

static int (*read_millijoules)(void *, unsigned long long *);
static void *gpu;
static double alone_seconds;
static _Atomic double alone_watts;

static void run_mix(double seconds)
{
    ERT_SCOPE("mixed");
    uint64_t seed = 1;
    for (double end = clock_seconds() + seconds; clock_seconds() < end;) {
        enum gpu_load load = random_bits(&seed) % LOAD_COUNT;
        for (uint64_t launches = 1 + random_bits(&seed) % LONGEST_RUN; launches--;) {
            ERT_SCOPE(NAMES[load]);
            ert_region_gpu(0);
            gpu_load_run(load);
        }
    }
}

/* Waits for the counter's next step, and gives its time. */
static double await_step(double *joules)
{
    unsigned long long first = 0;
    unsigned long long now = 0;
    double seconds = clock_seconds();
    double give_up_seconds = seconds + 2;
    read_millijoules(gpu, &first);
    do {
        usleep(500);
        seconds = clock_seconds();
    } while (read_millijoules(gpu, &now) == 0 && now == first && seconds < give_up_seconds);
    *joules = (double)now * 1e-3;
    return seconds;
}

static void *measure_alone(void *unused)
{
    double joules[2];
    usleep(SETTLING_MICROSECONDS);
    double start = await_step(&joules[0]);
    usleep((useconds_t)(alone_seconds * 1e6));
    double seconds = await_step(&joules[1]) - start;
    alone_watts = (joules[1] - joules[0]) / seconds;
    return unused;
}

static bool open_nvml(const char *address)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library)
        return false;
    int (*init)(void) = dlsym(library, "nvmlInit_v2");
    int (*find)(const char *, void **) = dlsym(library, "nvmlDeviceGetHandleByPciBusId_v2");
    read_millijoules = dlsym(library, "nvmlDeviceGetTotalEnergyConsumption");
    unsigned long long millijoules = 0;
    return init && find && read_millijoules && init() == 0 && find(address, &gpu) == 0 &&
           read_millijoules(gpu, &millijoules) == 0;
}

int main(int count, char **words)
{
    if (count != 3)
        return 2;
    const char *address = gpu_load_open();
    if (!address || !open_nvml(address))
        return STATUS_NO_GPU;
    run_mix(strtod(words[1], NULL));
    ert_finish();
    alone_seconds = strtod(words[2], NULL);
    for (enum gpu_load load = 0; alone_seconds > 0 && load < LOAD_COUNT; load++) {
        pthread_t meter;
        alone_watts = -1;
        if (pthread_create(&meter, NULL, measure_alone, NULL) != 0)
            return 1;
        while (alone_watts < 0)
            gpu_load_run(load);
        pthread_join(meter, NULL);
        printf("%s %.2f\n", NAMES[load], alone_watts);
    }
    return 0;
}
