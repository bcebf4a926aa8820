/* Order statistics, which a few disturbed samples cannot move. */
#ifndef ERT_BASE_STATISTICS_H
#define ERT_BASE_STATISTICS_H

#include <stddef.h>

/* Sorts upwards. The values must not be NaN. */
void sort_doubles(double *values, size_t count);

/* These take sorted values, and give NaN where there are too few. */
double sorted_quantile(const double *sorted, size_t count, double fraction);
double sorted_spread(const double *sorted, size_t count); /* interquartile range over median */

/* Sorts the values as a side effect. */
double median_in_place(double *values, size_t count);

#endif
