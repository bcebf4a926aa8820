/* Adds what either sampler sees to the samples, and at the end makes their times add up. */
#ifndef ERT_COLLECT_SAMPLING_TIME_ACCOUNT_H
#define ERT_COLLECT_SAMPLING_TIME_ACCOUNT_H

#include "collect/sampling/tasks.h"

/* Where time goes that is at no site. */
enum { PLACE_KERNEL = -1, PLACE_PAGE_FAULTS = -2, PLACE_UNSAMPLED = -3, PLACES_WITHOUT_SITE = 3 };

struct time_account {
    struct samples samples;
    struct code_map code;
    struct tasks tasks;
    double begin_seconds; /* by clock_seconds(); all other times count from this */
    double switches;
    bool has_lost_records; /* the kernel may tell of only a few of them, so they are not counted */
    double waiting_kernel_seconds; /* CPU time in the kernel that went to waits */
    struct sampled_time unsampled; /* on a CPU, but between ticks or out of the sampler's sight */
    bool lacks_memory;             /* and nothing more may be added */

    /* Private. */
    ARRAY_OF(bool) is_parallel;    /* for each function */
    ARRAY_OF(double) team_seconds; /* for each place: those in which an OpenMP team ran */
    double discounted_seconds;
    /* For each kind of wait: of all threads, and of the average one. */
    double wait_cpu_seconds[CATEGORY_COUNT], wait_mean_seconds[CATEGORY_COUNT];
};

/* A thread's registers, when it was interrupted or returned from the kernel. */
struct interruption {
    pid_t process, thread;
    double seconds;
    uint64_t address;
    uint64_t return_address;   /* if the function has no frame; else anything */
    const uint64_t *registers; /* GENERAL_REGISTERS of them, or NULL */
    bool is_in_system_call;    /* as far as is known; time_account_sample() may set it */
};

/* The site of an address; negative when memory runs out. */
int time_account_site(struct time_account *account, pid_t process, uint64_t address);

/* The same for a sample, whose registers are kept. A call that a runtime waits in has the site of
 * that wait. `earlier_site` is that of the thread's sample before, or negative. */
int time_account_sample(struct time_account *account, struct interruption *at, int earlier_site);

bool time_account_is_wait(const struct time_account *account, int place);

/* From now on the thread is taken to do what is done there. */
void time_account_move(struct time_account *account, struct sampled_thread *thread, int place);

void time_account_add(struct time_account *account, const struct sampled_thread *thread, int place,
                      struct time_shares shares, double samples);

/* What the kernel says of the whole command. */
struct command_times {
    double seconds, user_seconds, system_seconds, page_faults;
};

/* `infers_kernel_time` if that was not seen, but taken from the ticks that had no sample. */
void time_account_finish(struct time_account *account, const struct command_times *times,
                         bool infers_kernel_time);

/* Frees all but the samples. */
void time_account_free(struct time_account *account);

#endif
