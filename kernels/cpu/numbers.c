#include "kernels/cpu/numbers.h"

#include <math.h>
#include <string.h>

struct short_float {
    unsigned fraction_bits;
    int bias;
};

static struct short_float short_float_of(enum cpu_number number)
{
    return number == NUMBER_FP16 ? (struct short_float){10, 15} : (struct short_float){7, 127};
}

static double decode(struct short_float format, uint16_t bits)
{
    unsigned one = 1U << format.fraction_bits;
    int exponent = (int)((bits & 0x7FFFU) >> format.fraction_bits);
    double fraction = (double)(bits & (one - 1)) / one;
    double size = exponent > 2 * format.bias ? INFINITY
                  : exponent                 ? ldexp(1 + fraction, exponent - format.bias)
                                             : ldexp(fraction, 1 - format.bias);
    return bits & 0x8000U ? -size : size;
}

static uint16_t encode(struct short_float format, double value)
{
    if (value == 0)
        return 0;
    int exponent = ilogb(value);
    /* A significand that rounds up to 2 carries into the exponent, as it should. */
    unsigned significand = (unsigned)rint(ldexp(fabs(value), (int)format.fraction_bits - exponent));
    unsigned bits = ((unsigned)(exponent + format.bias - 1) << format.fraction_bits) + significand;
    return (uint16_t)(value < 0 ? bits | 0x8000U : bits);
}

union element {
    double fp64;
    float fp32;
    uint16_t bits16;
    int8_t int8;
    int32_t int32;
};

double number_get(enum cpu_number number, const void *vector, size_t index)
{
    union element element = {0};
    size_t size = cpu_number_bytes(number);
    memcpy(&element, (const char *)vector + index * size, size);
    switch (number) {
    case NUMBER_FP64:
        return element.fp64;
    case NUMBER_FP32:
        return element.fp32;
    case NUMBER_INT8:
        return element.int8;
    case NUMBER_INT32:
        return element.int32;
    default:
        return decode(short_float_of(number), element.bits16);
    }
}

void number_set(enum cpu_number number, void *vector, size_t index, double value)
{
    union element element = {0};
    switch (number) {
    case NUMBER_FP64:
        element.fp64 = value;
        break;
    case NUMBER_FP32:
        element.fp32 = (float)value;
        break;
    case NUMBER_INT8:
        element.int8 = (int8_t)lrint(value);
        break;
    case NUMBER_INT32:
        element.int32 = (int32_t)(uint32_t)llrint(value);
        break;
    default:
        element.bits16 = encode(short_float_of(number), value);
    }
    size_t size = cpu_number_bytes(number);
    memcpy((char *)vector + index * size, &element, size);
}

double number_round(enum cpu_number number, double value)
{
    union element element;
    number_set(number, &element, 0, value);
    return number_get(number, &element, 0);
}

double number_multiply_add(enum cpu_number number, bool fused, double a, double b, double c)
{
    if (!fused)
        return number_round(number, number_round(number, a * b) + c);
    if (number == NUMBER_FP32)
        return fmaf((float)a, (float)b, (float)c);
    /* For narrower formats the double result is exact, so it is still rounded only once. */
    return number_round(number, fma(a, b, c));
}
