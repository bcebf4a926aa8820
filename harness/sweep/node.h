/* The ranks of one node, which meet in shared memory. Each has a seat and offers its CPUs and GPUs.
 * The first leads: it plans and samples the CPU, and the others carry out its orders.
 * No wait is endless. */
#ifndef ERT_SWEEP_NODE_H
#define ERT_SWEEP_NODE_H

#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "sweep/device.h"

enum { NODE_MOST_CPUS = 8192, LEADING_SEAT = 0 };

struct node_order {
    size_t recipe;
    uint64_t amount; /* 0 to prepare the recipe */
    double top_speed;
};

struct node_answer {
    struct error error; /* ERROR_NONE if the order was carried out */
    struct sample sample;
    int64_t start_nanoseconds, end_nanoseconds;
    double top_speed;
};

struct node_seat {
    _Alignas(128) atomic_bool has_offered, has_left;
    bool is_member; /* it offered in time */
    int rank;
    cpu_set_t cpus[NODE_MOST_CPUS / CPU_SETSIZE];
    char gpus[2048]; /* as gpu_addresses() lists them */
    double free_memory_bytes;
    sem_t called, answered;
    struct node_answer answer;
};

/* It starts as zeros. */
struct node_board {
    atomic_bool members_are_known;
    bool sustained;
    uint64_t plan_digest;
    atomic_uint orders_given;
    struct node_order order;
    _Alignas(128) atomic_int arrived; /* threads at the start of a sample */
    struct node_seat seats[];
};

struct node {
    struct node_board *board;
    int rank, seat, seats;
    double patience_seconds;
    struct error why_no_gpu;
};

/* Offers what this rank has, and returns when the members are known. */
bool node_meet(struct node *node, bool offer_gpus, struct error *error);

/* Tells the others not to count on this rank any more. From the leader, it ends their service. */
void node_leave(const struct node *node);

bool node_seat_has_cpu(const struct node *node, int seat, int os_index);

/* Waits spin for a moment first if `keep_awake`, so that a core does not doze between samples and
 * lose its caches. Otherwise they sleep. A seat that fails to answer counts as having left. */
bool node_await_answer(const struct node *node, int seat, bool keep_awake, struct error *error);

/* False when the leader has left, or with an error when it has gone silent or given this rank up.
 */
bool node_await_order(const struct node *node, bool keep_awake, struct error *error);

/* gpu_open() for this rank's share. The node's GPUs are numbered by PCI address, and options->gpus
 * chooses by those numbers. `own` gets the options of the devices; free its list of GPUs. */
bool node_open_gpus(const struct sweep_options *options, struct sweep_options *own,
                    struct device_list *devices, struct error *error);

#endif
