/* The one clock that samples, sensors and regions share. */
#ifndef ERT_BASE_CLOCK_H
#define ERT_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t clock_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline double clock_seconds(void)
{
    return (double)clock_nanoseconds() * 1e-9;
}

/* Sleeps for the whole time, even if signals arrive. */
void clock_sleep(double seconds);

/* The date and time now, interned, such as 2026-01-31T12:00:00Z. */
const char *clock_date(void);

#endif
