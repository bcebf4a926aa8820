/* A lock for the hot path: one atomic operation when free. Unlike a mutex it gives up, so that a
 * signal handler or a thread that died inside libert can cost figures but never hang the program.
 */
#ifndef ERT_PROFILE_LATCH_H
#define ERT_PROFILE_LATCH_H

#include <stdatomic.h>
#include <stdbool.h>

/* A thread takes its own latch as the owner: finding an owner there means it interrupted itself. */
enum latch_state { LATCH_FREE, LATCH_OWNER, LATCH_VISITOR, LATCH_RETIRED };

struct latch {
    _Atomic(enum latch_state) state;
};

bool latch_wait(struct latch *latch, enum latch_state role);

/* False if the latch is retired, held by the caller itself, or stays taken for seconds. */
static inline bool latch_take(struct latch *latch, enum latch_state role)
{
    enum latch_state expected = LATCH_FREE;
    return atomic_compare_exchange_strong_explicit(&latch->state, &expected, role,
                                                   memory_order_acquire, memory_order_relaxed) ||
           latch_wait(latch, role);
}

static inline void latch_release(struct latch *latch)
{
    atomic_store_explicit(&latch->state, LATCH_FREE, memory_order_release);
}

#endif
