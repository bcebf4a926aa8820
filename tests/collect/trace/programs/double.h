/* How the replay program makes the doubles of CUPTI and of the driver act. */
#ifndef ERT_TESTS_COLLECT_TRACE_PROGRAMS_DOUBLE_H
#define ERT_TESTS_COLLECT_TRACE_PROGRAMS_DOUBLE_H

#include <stdint.h>

/* `detail` is a kernel's grid and block size, or a copy's bytes, direction and kind of memory. */
struct scripted_work {
    const char *what; /* kernel, copy, peer or memset */
    const char *name;
    uint64_t correlation, device, start_ns, end_ns, detail[3];
};

/* It sleeps within the call for as long as it is told. */
typedef void call_player(const char *function, uint64_t correlation, uint64_t begin_ns,
                         uint64_t end_ns, unsigned sleep_us);
typedef void work_player(const struct scripted_work *work);

work_player double_work;

void driver_spin(double cpu_seconds);

/* A profiler of the program's own. */
int client_subscribe(void);
int client_record(void);
int client_has_records(void);

#endif
