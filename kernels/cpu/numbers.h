/* Vectors of any number format, read and written one element at a time as doubles. */
#ifndef ERT_KERNELS_CPU_NUMBERS_H
#define ERT_KERNELS_CPU_NUMBERS_H

#include "kernels/cpu/kernel.h"

double number_get(enum cpu_number number, const void *vector, size_t index);

/* Rounds to nearest. A 16-bit value must be zero or normal; a 32-bit integer wraps. */
void number_set(enum cpu_number number, void *vector, size_t index, double value);

double number_round(enum cpu_number number, double value);

/* a * b + c, rounded once if `fused` and twice if not. */
double number_multiply_add(enum cpu_number number, bool fused, double a, double b, double c);

#endif
