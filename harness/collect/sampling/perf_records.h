/* Turns perf's records into samples. */
#ifndef ERT_COLLECT_SAMPLING_PERF_RECORDS_H
#define ERT_COLLECT_SAMPLING_PERF_RECORDS_H

#include "collect/sampling/perf_rings.h"
#include "collect/sampling/time_account.h"

struct queued_record {
    uint64_t nanoseconds;
    size_t offset;
    int cpu;
    bool fills_ring;
};

/* The rings are read one after another, so records wait here until no earlier one can come. */
struct perf_records {
    struct byte_list bytes, spare_bytes;
    ARRAY_OF(struct queued_record) queue;
    ARRAY_OF(pid_t) running; /* for each CPU, or 0 */
    double clock_offset_seconds;
    double swept_seconds, delays_read_seconds, off_cpu_seconds_then;
};

/* These return false when memory runs out. Records are read into one list, and then moved to the
 * one that is accounted for. */
bool perf_records_read(struct perf_records *records, const struct perf_ring *ring);
bool perf_records_move(struct perf_records *records, struct perf_records *from);

/* Adds those from before that time, in order. */
void perf_records_account(struct perf_records *records, struct time_account *account,
                          double until_seconds);

/* For the threads that outlive the command. */
void perf_records_finish(struct time_account *account, double end_seconds);
void perf_records_free(struct perf_records *records);

#endif
