/* Plain C that says what each kernel should compute, written apart from the generator. */
#ifndef ERT_KERNELS_CPU_REFERENCE_H
#define ERT_KERNELS_CPU_REFERENCE_H

#include "kernels/cpu/kernel.h"

/* Does to the state and the arrays what kernel->run should. */
void cpu_reference_run(const struct cpu_kernel *kernel, const struct cpu_arguments *arguments);

/* Runs the kernel and the reference on the same operands, and compares all of their memory.
 * Returns NULL if they agree, and otherwise what went wrong. */
const char *cpu_kernel_check(const struct cpu_kernel *kernel, int streams, uint64_t loops);

#endif
