/* CUPTI serves one client, and the first keeps it. The tracer starts with CUDA, so it would lock
 * out a profiler that the program starts later, such as torch.profiler. */
#ifndef ERT_LIBERT_TRACE_OTHER_CLIENTS_H
#define ERT_LIBERT_TRACE_OTHER_CLIENTS_H

#include "base/error.h"

/* False if the executable takes CUPTI's records without subscribing. It may have asked for them
 * already, which CUPTI does not tell. */
bool other_clients_check(struct error *error);

/* Has `leave` called before any other code subscribes to the loaded CUPTI or asks for its records.
 * A program with CUPTI linked in statically is not seen. */
void other_clients_watch(void (*leave)(void));

#endif
