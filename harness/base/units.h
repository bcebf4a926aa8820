/* Sizes, counts and lists as users type and read them. */
#ifndef ERT_BASE_UNITS_H
#define ERT_BASE_UNITS_H

#include <stdbool.h>

#include "base/array.h"
#include "base/error.h"

#define KIB 1024.0
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define GIGA 1e9

struct int_list {
    int *items;
    size_t count, capacity;
};

/* A positive size such as 4096, 32K, 1.5M or 2GiB, in powers of 1024. */
bool parse_size(const char *text, double *bytes, struct error *error);

/* A whole decimal number from `minimum` to `maximum`. */
bool parse_int(const char *text, int minimum, int maximum, int *value, struct error *error);

/* Replaces `list` with one such as 1,2,4-8: ascending and without repeats. */
bool parse_int_list(const char *text, int minimum, int maximum, struct int_list *list,
                    struct error *error);

/* Inserts in order, unless the value is there. False when memory runs out. */
bool int_list_add(struct int_list *list, int value);
bool int_list_contains(const struct int_list *list, int value);

/* Interned texts for people: "32 KiB"; and three digits or more with no exponent, "-" for NaN. */
const char *format_size(double bytes);
const char *format_figure(double value);

#endif
