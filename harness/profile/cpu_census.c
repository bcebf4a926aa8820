#include "profile/cpu_census.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

#define THREAD_FOLDER "/proc/self/task"
static const double BUSY_SHARE = 0.4;

int64_t cpu_clock_nanoseconds(clockid_t clock)
{
    struct timespec used = {0};
    clock_gettime(clock, &used);
    return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

/* The kernel's encoding, as in pthread_getcpuclockid. */
static clockid_t clock_of(pid_t thread)
{
    return (clockid_t)(~(unsigned)thread << 3U | 6U);
}

static int by_id(const void *left, const void *right)
{
    return ((const struct thread_cpu_time *)left)->thread -
           ((const struct thread_cpu_time *)right)->thread;
}

static void list_threads(struct cpu_census *census)
{
    census->threads.count = 0;
    DIR *listing = opendir(THREAD_FOLDER);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct thread_cpu_time listed = {(pid_t)strtol(entry->d_name, NULL, 10), 0};
        if (listed.thread > 0)
            (void)ARRAY_APPEND(&census->threads, listed);
    }
    closedir(listing);
    if (census->threads.count)
        qsort(census->threads.items, census->threads.count, sizeof *census->threads.items, by_id);
}

/* False if a thread has gone. */
static bool read_threads(struct cpu_census *census, clockid_t ignored)
{
    bool all_there = true;
    int64_t ignored_ns = 0;
    ARRAY_EACH (listed, &census->threads) {
        int64_t ns = cpu_clock_nanoseconds(clock_of(listed->thread));
        all_there &= ns > 0;
        listed->ns = clock_of(listed->thread) == ignored ? 0 : ns;
        ignored_ns += ns - listed->ns;
    }
    census->others_ns = cpu_clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - ignored_ns;
    census->others_ns -= cpu_clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    return all_there;
}

void cpu_census_take(struct cpu_census *census, clockid_t ignored)
{
    /* The folder has a link for each thread, and two of its own. */
    struct stat status;
    bool as_many =
        stat(THREAD_FOLDER, &status) == 0 && status.st_nlink == census->threads.count + 2;
    if (as_many && read_threads(census, ignored))
        return;
    list_threads(census);
    read_threads(census, ignored);
}

void cpu_census_copy(struct cpu_census *copy, const struct cpu_census *census)
{
    copy->others_ns = census->others_ns;
    copy->threads.count = 0;
    ARRAY_EACH (listed, &census->threads)
        (void)ARRAY_APPEND(&copy->threads, *listed);
}

static int64_t used_since(const struct cpu_census *before, const struct thread_cpu_time *now)
{
    const struct thread_cpu_time *then =
        before->threads.count
            ? bsearch(now, before->threads.items, before->threads.count, sizeof *now, by_id)
            : NULL;
    return now->ns - (then ? then->ns : 0);
}

int cpu_census_busy_threads(const struct cpu_census *before, const struct cpu_census *after)
{
    int64_t most_ns = 1;
    ARRAY_EACH (listed, &after->threads) {
        int64_t ns = used_since(before, listed);
        most_ns = ns > most_ns ? ns : most_ns;
    }
    int busy = 0;
    ARRAY_EACH (listed, &after->threads)
        busy += (double)used_since(before, listed) >= BUSY_SHARE * (double)most_ns;
    return busy;
}

bool main_thread_has_ended(void)
{
    char status[512];
    const char *name_end =
        read_small_file("/proc/self/stat", status, sizeof status) ? strrchr(status, ')') : NULL;
    return name_end && strncmp(name_end, ") Z", 3) == 0;
}
