/* The kernel's sampling events for a process and all that it starts. Such events can only be read
 * through a ring for each CPU, and rings are locked memory, of which a user has little. */
#ifndef ERT_COLLECT_SAMPLING_PERF_RINGS_H
#define ERT_COLLECT_SAMPLING_PERF_RINGS_H

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/units.h"

/* A prime, so that samples do not keep step with a program's arrays. */
enum { FAULTS_PER_SAMPLE = 17 };

/* What every record but a sample ends with, and what a sample has after its address. */
struct perf_origin {
    uint32_t process, thread;
    uint64_t nanoseconds;
};

struct perf_fault_sample {
    struct perf_event_header header;
    uint64_t address;
    struct perf_origin origin;
    uint64_t data_address;
};

struct perf_lost_record {
    struct perf_event_header header;
    uint64_t event, count;
};

#if defined(__x86_64__)
/* ax, bx, cx, dx, si, di, bp, sp and r8 to r15; then the size of the stack's top, and that. */
enum { PERF_REGISTERS = 16, PERF_RETURN_ADDRESS = PERF_REGISTERS + 1, PERF_STACK_BYTES = 8 };
#define PERF_REGISTER_MASK 0xff00ffU
#elif defined(__aarch64__)
/* The link register. */
enum { PERF_REGISTERS = 1, PERF_RETURN_ADDRESS = 0, PERF_STACK_BYTES = 0 };
#define PERF_REGISTER_MASK (1U << 30U)
#else
/* The first register, only so that the records have the same form. */
enum { PERF_REGISTERS = 1, PERF_RETURN_ADDRESS = 0, PERF_STACK_BYTES = 0 };
#define PERF_REGISTER_MASK 1U
#endif

/* It ends early if the kernel has no registers or stack to give. */
struct perf_clock_sample {
    struct perf_event_header header;
    uint64_t address;
    struct perf_origin origin;
    uint64_t abi;
    uint64_t words[PERF_REGISTERS + (PERF_STACK_BYTES ? 3 : 0)];
};

struct perf_ring {
    int cpu;
    int clock, faults; /* descriptors */
    struct perf_event_mmap_page *page;
    size_t data_bytes;
};

struct perf_rings {
    ARRAY_OF(struct perf_ring) rings;
    double period_seconds;
    bool leaves_out_cpus; /* to which the process could move itself */
};

/* Whether this user may sample; if not, the error says why. */
bool perf_can_sample(struct error *error);

/* How far clock_seconds() is ahead of the records' clock, as it may be in a container. */
double perf_clock_offset_seconds(void);

/* The period between samples, given what a tick costs when they follow each other closely. */
double perf_choose_period(double tick_seconds);

/* The data pages of a ring on one of ert's own CPUs and on any other; 0 for no ring. */
struct ring_pages {
    size_t own, other;
};

struct ring_pages perf_plan_rings(size_t budget_pages, size_t own_cpus, size_t other_cpus);

/* The events begin when the process calls exec. */
bool perf_rings_open(struct perf_rings *rings, pid_t process, struct error *error);
void perf_rings_close(struct perf_rings *rings);

struct byte_list {
    unsigned char *items;
    size_t count, capacity;
};

bool byte_list_append(struct byte_list *bytes, const unsigned char *data, size_t size);

/* Whether so many unread bytes leave no room for a sample. */
bool perf_ring_is_full(const struct perf_ring *ring, size_t unread_bytes);

/* Moves the ring's records to the end of `bytes`. False when memory runs out. */
bool perf_ring_read(const struct perf_ring *ring, struct byte_list *bytes);

#endif
