/* What AMD SMI and ROCm SMI have in common: they show the same sensors, with the same faults. */
#ifndef ERT_METERS_AMD_GPU_H
#define ERT_METERS_AMD_GPU_H

#include <stdint.h>

#include "meters/vendor.h"

#define AMD_START_REMEDY "load the amdgpu driver, and ask to join the video and render groups"

/* The libraries pack a PCI address into `bdf`. */
struct channel amd_gpu_channel(int index, uint64_t bdf, size_t handle);

/* Adds the channels of these GPUs. It takes 30 ms to check their counters against their power,
 * since some cards scale the counter wrongly. */
void amd_gpus_add(struct meter *meter, const struct channel *gpus, size_t count);

/* NaN for 0, which is what the second die of an MI250 reports: the first has the whole card. */
double amd_counter_joules(uint64_t count, float resolution_microjoules);

/* Calls a library's init function, and returns its status. */
int amd_start(int (*init)(uint64_t flags), uint64_t flags);

/* Loads NAME.so under any of its versions, also from ROCM_PATH or /opt/rocm. */
void *amd_library(struct meter *meter, const char *name, const int *versions, size_t count);

#endif
