/* A GPU that draws what its kernels make it, and the NVML that reads it. As on Hopper, the counter
 * steps every 100 ms, shows each step 20 ms late, and takes 3 ms to read. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "tests/bench/gpu_load.h"

#define ADDRESS "0000:1B:00.0"
enum { STEP_NS = 100000000, DELAY_NS = 20000000, READ_NS = 3000000, KERNEL_NS = 1000000, KEPT = 4 };
enum { IDLE_WATTS = 120 };
static const double LOAD_WATTS[LOAD_COUNT] = {460, 330, 170};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double watts = IDLE_WATTS, joules, joules_at_step[KEPT];
static int64_t integrated_ns;

/* Brings the counter up to now, and returns what it shows. A power of 0 leaves that as it is. */
static double advance(double new_watts)
{
    pthread_mutex_lock(&lock);
    int64_t now_ns = clock_nanoseconds();
    integrated_ns = integrated_ns ? integrated_ns : now_ns - 2 * (int64_t)STEP_NS;
    while (integrated_ns < now_ns) {
        int64_t step = integrated_ns / STEP_NS + 1;
        int64_t until_ns = step * STEP_NS < now_ns ? step * STEP_NS : now_ns;
        joules += watts * (double)(until_ns - integrated_ns) * 1e-9;
        joules_at_step[step % KEPT] = joules;
        integrated_ns = until_ns;
    }
    watts = new_watts ? new_watts : watts;
    double shown = joules_at_step[(now_ns - DELAY_NS) / STEP_NS % KEPT];
    pthread_mutex_unlock(&lock);
    return shown;
}

const char *gpu_load_open(void)
{
    return ADDRESS;
}

void gpu_load_run(enum gpu_load load)
{
    advance(LOAD_WATTS[load]);
    nanosleep(&(struct timespec){.tv_nsec = KERNEL_NS}, NULL);
    advance(IDLE_WATTS);
}

int nvmlInit_v2(void)
{
    return 0;
}

int nvmlShutdown(void)
{
    return 0;
}

const char *nvmlErrorString(int status)
{
    return status ? "Unknown Error" : "Success";
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = 1;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **gpu)
{
    *gpu = &lock;
    return index != 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **gpu)
{
    return nvmlDeviceGetHandleByIndex_v2(strcmp(address, ADDRESS) != 0, gpu);
}

int nvmlDeviceGetPciInfo_v3(const void *gpu, char *info)
{
    memset(info, 0, 68);
    snprintf(info + 36, 32, "0000" ADDRESS);
    return !gpu;
}

int nvmlDeviceGetTotalEnergyConsumption(const void *gpu, unsigned long long *millijoules)
{
    nanosleep(&(struct timespec){.tv_nsec = READ_NS}, NULL);
    *millijoules = (unsigned long long)(advance(0) * 1e3);
    return !gpu;
}
