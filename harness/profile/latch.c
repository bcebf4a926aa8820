#include "profile/latch.h"

#include <sched.h>

#include "base/clock.h"

enum { SPINS_BEFORE_YIELDING = 200 };
static const int64_t PATIENCE_NS = 5000000000;

bool latch_wait(struct latch *latch, enum latch_state role)
{
    int64_t deadline_ns = 0;
    for (int64_t spins = 0;; spins++) {
        enum latch_state seen = atomic_load_explicit(&latch->state, memory_order_relaxed);
        if (seen == LATCH_RETIRED || (seen == LATCH_OWNER && role == LATCH_OWNER))
            return false;
        if (seen == LATCH_FREE &&
            atomic_compare_exchange_weak_explicit(&latch->state, &seen, role, memory_order_acquire,
                                                  memory_order_relaxed))
            return true;
        /* Yields are counted too, since time also passes while the whole process is stopped. */
        if (spins == 10 * SPINS_BEFORE_YIELDING)
            deadline_ns = clock_nanoseconds() + PATIENCE_NS;
        if (deadline_ns && spins % 1000 == 0 && clock_nanoseconds() > deadline_ns)
            return false;
        if (spins > SPINS_BEFORE_YIELDING)
            sched_yield();
    }
}
