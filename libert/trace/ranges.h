/* Each thread's open ranges, and so the row under which its launches belong. */
#ifndef ERT_LIBERT_TRACE_RANGES_H
#define ERT_LIBERT_TRACE_RANGES_H

#include <stdbool.h>
#include <stdint.h>

/* These take the lock. A range ends with the latest one that has its `key`: on the calling thread
 * for a pop, and on any for an end. Push and pop return the range's depth, or -1. */
int ranges_push(const char *name, uintptr_t key);
int ranges_pop(uintptr_t key);
void ranges_end(uintptr_t key);

/* From here on nothing is recorded. */
void ranges_stop(void);

struct launch_owner {
    int row;
    bool is_uncertain; /* it is another thread's range, which was not seen to wait */
};

/* Under the lock. A thread that has no range of its own works for the one that waits. */
struct launch_owner ranges_owner(void);

/* How much of a time may lie outside a range that still holds it. A framework takes up to 100 us
 * to reach its next launch, which is that launch's cost. */
static inline int64_t tolerated_outside_ns(int64_t ns)
{
    return ns > 1000000 ? ns / 10 : 100000;
}

/* Where a thread was between two calls to the driver. */
struct host_place {
    int16_t row;      /* for all of that time */
    int16_t last_row; /* for its last long part, which began and ended so long before the call */
    uint32_t last_begin_us, last_end_us;
};

/* Under the lock: at the start of a call from within `row`, and at its end. */
struct host_place ranges_host_place(int row);
void ranges_end_call(void);

/* In a forked child, which has one thread. */
void ranges_forget_other_threads(void);

#endif
