#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_doubles(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare_doubles);
}

double sorted_quantile(const double *sorted, size_t count, double fraction)
{
    if (!count)
        return NAN;
    double position = fraction * (double)(count - 1);
    size_t below = (size_t)position;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (position - (double)below) * (sorted[below + 1] - sorted[below]);
}

double sorted_spread(const double *sorted, size_t count)
{
    if (count < 2)
        return NAN;
    return (sorted_quantile(sorted, count, 0.75) - sorted_quantile(sorted, count, 0.25)) /
           sorted_quantile(sorted, count, 0.5);
}

double median_in_place(double *values, size_t count)
{
    sort_doubles(values, count);
    return sorted_quantile(values, count, 0.5);
}
