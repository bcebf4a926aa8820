#include "kernels/gpu/number.h"

#include <math.h>
#include <string.h>

static uint64_t low_bits(uint64_t word, int count)
{
    return word & UINT64_MAX >> (64 - count);
}

static int unused_bits(gpu_format format)
{
    return format.bits - 1 - format.exponent_bits - format.mantissa_bits;
}

double gpu_decode(gpu_format format, uint64_t bits)
{
    const bool negative = bits >> (format.bits - 1) & 1;
    bits = low_bits(bits, format.bits - 1) >> unused_bits(format);
    if (format.exponent_bits == 0)
        return (double)bits - (negative ? ldexp(1, format.bits - 1) : 0);
    const int exponent = (int)(bits >> format.mantissa_bits);
    const uint64_t leading_one = (uint64_t)(exponent != 0) << format.mantissa_bits;
    const double size =
        ldexp((double)(leading_one | low_bits(bits, format.mantissa_bits)),
              (exponent ? exponent : 1) - format.exponent_bias - format.mantissa_bits);
    return negative ? -size : size;
}

uint64_t gpu_encode(gpu_format format, double value)
{
    if (format.exponent_bits == 0)
        return low_bits((uint64_t)llrint(value), format.bits);
    int exponent = value == 0 ? 1 : ilogb(value) + format.exponent_bias;
    if (exponent < 1)
        exponent = 1;
    /* The leading one, and any carry from rounding, go into the exponent. */
    const uint64_t digits =
        (uint64_t)rint(ldexp(fabs(value), format.mantissa_bits + format.exponent_bias - exponent));
    const uint64_t size = ((uint64_t)(exponent - 1) << format.mantissa_bits) + digits;
    return (uint64_t)(signbit(value) != 0) << (format.bits - 1) | size << unused_bits(format);
}

/* GPUs and their hosts are little-endian. */
double gpu_element(gpu_format format, const void *array, size_t index)
{
    const size_t bytes = (size_t)format.bits / 8;
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array + index * bytes, bytes);
    return gpu_decode(format, bits);
}

void gpu_set_element(gpu_format format, void *array, size_t index, double value)
{
    const size_t bytes = (size_t)format.bits / 8;
    const uint64_t bits = gpu_encode(format, value);
    memcpy((char *)array + index * bytes, &bits, bytes);
}

/* The top bits of a linear congruential generator. */
static uint64_t random_bits(uint64_t *state, int count)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *state >> (64 - count);
}

/* In wider formats x * x + v is a multiple of a normal number, and all but never zero. */
static bool can_cancel(gpu_format format, double addend)
{
    if (format.bits > 16)
        return false;
    const double root = gpu_decode(format, gpu_encode(format, sqrt(-addend)));
    return fabs(root * root + addend) < ldexp(1, 1 - format.exponent_bias);
}

void gpu_fill_addends(gpu_format format, void *array, size_t bytes)
{
    uint64_t state = 1;
    const double spacing = ldexp(1, -format.mantissa_bits);
    for (size_t i = 0; i < bytes * 8 / (size_t)format.bits; i++) {
        double addend = 0;
        do
            addend = -1.5 - spacing * (double)random_bits(&state, format.mantissa_bits - 2);
        while (can_cancel(format, addend));
        gpu_set_element(format, array, i, addend);
    }
}

static size_t a_elements(const gpu_kernel *kernel)
{
    return (size_t)GPU_MATRIX_A_SLICES * (size_t)kernel->matrix.m * (size_t)kernel->matrix.k;
}

static size_t b_elements(const gpu_kernel *kernel)
{
    return (size_t)GPU_MATRIX_B_SLICES * (size_t)kernel->matrix.n * (size_t)kernel->matrix.k;
}

size_t gpu_matrix_operand_bytes(const gpu_kernel *kernel)
{
    return (a_elements(kernel) + b_elements(kernel)) * (size_t)kernel->format.bits / 8;
}

/* Of either sign: an integer from 1 to 127, or a number from 1/8 to 2. */
static double random_operand(gpu_format format, uint64_t *state)
{
    const double sign = random_bits(state, 1) ? -1 : 1;
    if (format.exponent_bits == 0)
        return sign * (double)(1 + random_bits(state, 32) % 127);
    const double fraction =
        ldexp((double)random_bits(state, format.mantissa_bits), -format.mantissa_bits);
    return ldexp(sign * (1 + fraction), -(int)random_bits(state, 2));
}

void gpu_fill_matrix_operands(const gpu_kernel *kernel, bool cancelling, void *array)
{
    const gpu_format format = kernel->format;
    const size_t half = a_elements(kernel) / 2;
    uint64_t state = 1;
    for (size_t i = 0; i < a_elements(kernel) + b_elements(kernel); i++) {
        const bool mirrored = cancelling && i >= half && i < 2 * half;
        gpu_set_element(format, array, i,
                        mirrored ? -gpu_element(format, array, i - half)
                                 : random_operand(format, &state));
    }
}
