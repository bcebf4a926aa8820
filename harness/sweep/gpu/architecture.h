/* What the vendors say one SM or compute unit can do in a cycle. These figures are only ever shown
 * beside a measurement, and catch one that is impossible. */
#ifndef ERT_SWEEP_GPU_ARCHITECTURE_H
#define ERT_SWEEP_GPU_ARCHITECTURE_H

#include <stdbool.h>

#include "kernels/gpu/kernel.h"

enum { GPU_PRECISION_COUNT = 7 };

/* fp64, fp32, tf32, fp16, bf16, fp8, int8 */
extern const char *const GPU_PRECISIONS[GPU_PRECISION_COUNT];

/* A 0 is a figure that is not known, or that differs between cards. */
struct gpu_architecture {
    const char *name;
    int l1_kib;
    int l1_bytes_per_cycle, shared_bytes_per_cycle;
    int vector_flops[GPU_PRECISION_COUNT]; /* with FMA */
    int matrix_flops[GPU_PRECISION_COUNT]; /* dense */
    /* The instruction that the matrix units need for their peak below FP64, if not the usual. */
    const char *fastest_matrix_instruction;
};

/* Never NULL: an unknown card gets no limits and a small L1. */
const struct gpu_architecture *gpu_architecture_find(const char *name);

/* FLOPs or bytes per SM and cycle; NaN where there is no such figure. */
double gpu_limit_per_cycle(const struct gpu_architecture *architecture, const gpu_kernel *kernel);

/* Whether the card has a faster matrix instruction than this kernel uses. */
bool gpu_has_faster_instruction(const struct gpu_architecture *architecture,
                                const gpu_kernel *kernel);

#endif
