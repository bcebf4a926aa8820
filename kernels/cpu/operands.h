/* Random operands that stay random, finite and normal, however long any kernel runs on them. */
#ifndef ERT_KERNELS_CPU_OPERANDS_H
#define ERT_KERNELS_CPU_OPERANDS_H

#include "kernels/cpu/kernel.h"

enum operand_use {
    OPERANDS_FOR_TIMING,  /* steps up and down cancel, so sums stay where they are */
    OPERANDS_FOR_CHECKING /* they do not, so that each one shows in the output */
};

/* `state` has CPU_STATE_BYTES. */
void cpu_fill_state(const struct cpu_kernel *kernel, enum operand_use use, uint64_t seed,
                    void *state);

/* Kernels with the same data kind can take turns on the same memory without a refill. */
enum data_kind { DATA_NONE, DATA_FP64, DATA_FP32, DATA_ROTATED_FP64, DATA_ROTATED_FP32 };

enum data_kind cpu_data_kind(const struct cpu_kernel *kernel);

/* `bytes` is a multiple of 8. Runs at about the speed of memory. */
void cpu_fill_data(enum data_kind kind, uint64_t seed, void *memory, size_t bytes);

#endif
