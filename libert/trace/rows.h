/* The process's trace so far, as a tree of bounded size, and the one lock of this library. */
#ifndef ERT_LIBERT_TRACE_ROWS_H
#define ERT_LIBERT_TRACE_ROWS_H

#include "model/profile.h"

/* For what the library's users call. */
#define TRACE_EXPORT __attribute__((visibility("default")))

/* Never finished, so that its indexes hold. */
extern struct profile trace_rows;

/* It guards the rows, the ranges, the calls and the idle times. CUPTI and CUDA have locks of their
 * own and call back, so they are never called under it. */
void trace_lock(void);
void trace_unlock(void);

enum { MAX_ROWS_IN_RANGES = 8192 };

/* The row of a range, or `parent` once there are too many. */
int range_row(int parent, const char *name, const char *kind, const char *device);

/* A row of work or of idle time. Once there are too many, it stands at the top, and later still it
 * has no name of its own. NULL when memory runs out; valid until the next row is added. */
struct region *work_row(struct profile *rows, int parent, const char *name, const char *kind,
                        const char *device);

bool row_is_within(int row, int outer);

/* Interned, and without the cost of formatting. */
const char *traced_gpu_name(unsigned device);

#endif
