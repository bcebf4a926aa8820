/* The latest calls to the CUDA driver that launch work or may hold it up. They tie a record to its
 * range, and tell what the host did while the GPU was idle. Recording all calls costs too much. */
#ifndef ERT_LIBERT_TRACE_CALLS_H
#define ERT_LIBERT_TRACE_CALLS_H

#include "base/error.h"
#include "libert/trace/cupti_interface.h"
#include "libert/trace/ranges.h"
#include "model/region.h"

struct driver_call {
    uint64_t begin_ns, end_ns; /* by CUPTI's clock; the end is 0 until it has returned */
    uint32_t earlier;          /* the number of its thread's call before, or 0 */
    uint32_t correlation;
    struct host_place before;
    int16_t row;
    uint8_t cause; /* an idle_cause: what the GPU waits for while the host is in this call */
    bool is_uncertain : 1, blocks : 1;
};

api_callback calls_on_callback;
bool calls_follow(void *subscriber, struct error *error);

/* Under the lock. Calls are numbered from 1. One that is not known, or no longer, is 0 or NULL. */
uint32_t calls_find_launch(uint32_t correlation);
const struct driver_call *calls_get(uint32_t number);
uint64_t calls_launch_count(void);

#endif
