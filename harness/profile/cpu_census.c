#include "profile/cpu_census.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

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

static const struct thread_cpu_time *find_thread(const struct cpu_census *census, pid_t thread)
{
    struct thread_cpu_time key = {.thread = thread};
    return census->threads.count
               ? bsearch(&key, census->threads.items, census->threads.count, sizeof key, by_id)
               : NULL;
}

/* LDMS starts threads of its own, which bear the name of libert's until it gives them one. */
static bool has_helpers_name(pid_t thread)
{
    static const char *const STARTS[] = {"ert-sampler", "ert-ldms", "zap_",         "z_fi_io",
                                         "ugni:",       "ldms_",    "delete_thread"};
    char path[64];
    char name[32];
    snprintf(path, sizeof path, THREAD_FOLDER "/%d/comm", (int)thread);
    if (!read_small_file(path, name, sizeof name))
        return false;
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if (text_starts_with(name, STARTS[i]))
            return !text_starts_with(program_invocation_short_name, STARTS[i]);
    return false;
}

static void list_threads(struct cpu_census *census)
{
    struct cpu_census before = *census;
    memset(&census->threads, 0, sizeof census->threads);
    DIR *listing = opendir(THREAD_FOLDER);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct thread_cpu_time listed = {.thread = (pid_t)strtol(entry->d_name, NULL, 10)};
        if (listed.thread <= 0)
            continue;
        const struct thread_cpu_time *known = find_thread(&before, listed.thread);
        listed.is_helper = !known && has_helpers_name(listed.thread);
        (void)ARRAY_APPEND(&census->threads, known ? *known : listed);
    }
    if (listing)
        closedir(listing);
    if (census->threads.count)
        qsort(census->threads.items, census->threads.count, sizeof *census->threads.items, by_id);
    ARRAY_EACH (old, &before.threads)
        if (old->is_helper && !find_thread(census, old->thread))
            census->ended_helpers_ns += old->ns;
    ARRAY_FREE(&before.threads);
}

/* False if a thread has gone. */
static bool read_threads(struct cpu_census *census)
{
    bool all_there = true;
    int64_t helpers_ns = census->ended_helpers_ns;
    ARRAY_EACH (listed, &census->threads) {
        int64_t ns = cpu_clock_nanoseconds(clock_of(listed->thread));
        all_there &= ns > 0;
        listed->ns = ns > 0 ? ns : listed->ns;
        helpers_ns += listed->is_helper ? listed->ns : 0;
    }
    census->others_ns = cpu_clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - helpers_ns;
    census->others_ns -= cpu_clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    return all_there;
}

void cpu_census_take(struct cpu_census *census)
{
    /* The folder has a link for each thread, and two of its own. */
    struct stat status;
    bool as_many =
        stat(THREAD_FOLDER, &status) == 0 && status.st_nlink == census->threads.count + 2;
    if (as_many && read_threads(census))
        return;
    list_threads(census);
    read_threads(census);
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
    const struct thread_cpu_time *then = find_thread(before, now->thread);
    return now->is_helper ? 0 : now->ns - (then ? then->ns : 0);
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
