/* The GPUs' number formats in plain C, and random operands in them. */
#ifndef ERT_KERNELS_GPU_NUMBER_H
#define ERT_KERNELS_GPU_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

#include "kernels/gpu/kernel.h"

double gpu_decode(gpu_format format, uint64_t bits);

/* Rounds to the nearest, ties to even. The value must be within the format's range. */
uint64_t gpu_encode(gpu_format format, double value);

/* Element `index` of an array in this format. */
double gpu_element(gpu_format format, const void *array, size_t index);
void gpu_set_element(gpu_format format, void *array, size_t index, double value);

/* Random v in (-1.75, -1.5], for which x * x + v stays bounded and is never subnormal. */
void gpu_fill_addends(gpu_format format, void *array, size_t bytes);

size_t gpu_matrix_operand_bytes(const gpu_kernel *kernel);

/* Random A and B, none of them zero. With `cancelling`, the later slices of A are the negatives of
 * the earlier ones, so that D swings about zero however many steps there are. */
void gpu_fill_matrix_operands(const gpu_kernel *kernel, bool cancelling, void *array);

#endif
