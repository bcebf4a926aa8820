/* The tracer's life: the CUDA driver starts it, a thread stores what it has, and it ends with the
 * process or when another profiler wants CUPTI. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "libert/trace/calls.h"
#include "libert/trace/cupti_library.h"
#include "libert/trace/other_clients.h"
#include "libert/trace/ranges.h"
#include "libert/trace/records.h"
#include "libert/trace/rows.h"
#include "libert/trace/snapshot.h"

static const double FLUSH_SECONDS = 0.25, SNAPSHOT_SECONDS = 1, MAX_SNAPSHOT_SHARE = 0.02;

/* Held while CUPTI is flushed or the file is written. Taken before all other locks. */
static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pid_t traced_process; /* 0 before and after */
static void *subscriber;

static void *store_regularly(void *unused)
{
    size_t stored = SIZE_MAX;
    double due_seconds = 0;
    while (traced_process) {
        clock_sleep(FLUSH_SECONDS);
        pthread_mutex_lock(&life_lock);
        if (traced_process)
            cupti.flush(FLUSH_COMPLETE);
        double now = clock_seconds();
        if (traced_process && now >= due_seconds && records_progress() != stored) {
            stored = records_progress();
            snapshot_store(false);
            due_seconds = now + fmax(SNAPSHOT_SECONDS - FLUSH_SECONDS / 2,
                                     (clock_seconds() - now) / MAX_SNAPSHOT_SHARE);
        }
        pthread_mutex_unlock(&life_lock);
    }
    return unused;
}

/* The program's signals are for its own threads. */
static void start_thread(void)
{
    sigset_t all;
    sigset_t earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    pthread_t thread;
    if (pthread_create(&thread, NULL, store_regularly, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
}

static void add_note(const char *text)
{
    trace_lock();
    profile_note(&trace_rows, TOPIC_TRACE, text);
    trace_unlock();
}

static void stop(bool makes_way)
{
    if (traced_process != getpid())
        return;
    int earlier_errno = errno;
    pthread_mutex_lock(&life_lock);
    if (atomic_exchange(&traced_process, 0)) {
        ranges_stop();
        if (makes_way) {
            records_stop();
            cupti.unsubscribe(subscriber);
            add_note("the GPU was traced only until the program started a profiler of its own, "
                     "since CUPTI serves one at a time");
        } else {
            cupti.flush(FLUSH_FORCED);
        }
        snapshot_store(true);
    }
    pthread_mutex_unlock(&life_lock);
    errno = earlier_errno;
}

static void stop_at_exit(void)
{
    stop(false);
}

static void make_way(void)
{
    stop(true);
}

static bool start(struct error *error)
{
    if (!cupti_load(error) || !other_clients_check(error) ||
        !cupti_check(cupti.subscribe(&subscriber, calls_on_callback, NULL), error))
        return false;
    if (calls_follow(subscriber, error) && records_start(error))
        return true;
    records_stop();
    cupti.unsubscribe(subscriber);
    return false;
}

/* CUDA does not survive a fork. A child of a process that has not started it may start its own. */
static void after_fork_in_child(void)
{
    if (trace_rows.processes.count)
        ranges_stop();
    ranges_forget_other_threads();
    ARRAY_EACH (row, &trace_rows.regions)
        row->count = row->seconds = row->mean_seconds = row->min_seconds = row->max_seconds =
            row->stddev_seconds = NAN;
    trace_unlock();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(trace_lock, trace_unlock, after_fork_in_child);
}

/* Called within cuInit. It never fails, so that the program runs on. */
TRACE_EXPORT int InitializeInjection(void);
int InitializeInjection(void)
{
    static atomic_flag was_called = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&was_called) || !snapshot_prepare())
        return 1;
    struct error error;
    if (!start(&error)) {
        ranges_stop();
        add_note(text_format("the GPU was not traced: %s", error.message));
        snapshot_store(true);
        return 1;
    }
    trace_lock();
    process_set(trace_rows.processes.items, SETTING_CUPTI, cupti.path);
    trace_unlock();
    snapshot_store(false);
    traced_process = getpid();
    other_clients_watch(make_way);
    atexit(stop_at_exit);
    start_thread();
    return 1;
}
