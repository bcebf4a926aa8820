#include "collect/sampling/command_sampler.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/os/startup_state.h"
#include "base/text.h"
#include "collect/sampling/perf_records.h"
#include "collect/sampling/timer_records.h"
#include "energy/placement.h"

/* Files are opened by then, so this is also how long one must stay after it is mapped. */
enum { READ_INTERVAL_MS = 50, MAX_CHANGES = 16, MAX_UNREAD_BYTES = 64 << 20 };
/* From a record's time stamp until it is in its ring. */
static const double MAX_RECORD_DELAY_SECONDS = 0.002;
static const double MIN_NOTED_SHARE = 0.05, MIN_NOTED_SECONDS = 0.05;

enum sampler_kind { SAMPLER_NONE, SAMPLER_PERF, SAMPLER_TIMER };

struct command_sampler {
    enum sampler_kind kind;
    bool may_use_perf, may_use_timer;
    const char *perf_problem, *problem;
    struct perf_rings rings;
    struct perf_records perf;
    struct timer_records timer;
    struct time_account account;

    pthread_t reader, drainer;
    bool has_reader, has_drainer;
    pthread_mutex_t rings_lock; /* guards the rings and these two */
    struct perf_records drained;
    bool drain_failed;
    int stop_event;
    ARRAY_OF(struct pollfd) awaited;

    bool has_samples, left_out_cpus, signal_was_taken;
    int process_count, cpu_count;
};

struct command_sampler *command_sampler_open(struct error *error)
{
    const char *choice = getenv(SAMPLER_VARIABLE);
    if (!text_empty(choice) && !text_equal(choice, "perf") && !text_equal(choice, "timer")) {
        error_record(error, ERROR_INPUT, SAMPLER_VARIABLE " must be perf or timer, not '%s'",
                     choice);
        return NULL;
    }
    struct command_sampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler) {
        (void)error_out_of_memory(error);
        return NULL;
    }
    raise_own_limit(RLIMIT_NOFILE); /* two for each CPU, and one for each module */
    sampler->may_use_perf = !text_equal(choice, "timer");
    sampler->may_use_timer = !text_equal(choice, "perf");
    sampler->perf.clock_offset_seconds = perf_clock_offset_seconds();
    sampler->stop_event = -1;
    pthread_mutex_init(&sampler->rings_lock, NULL);
    sampler->account.code.samples = &sampler->account.samples;
    return sampler;
}

static void drain_rings(struct command_sampler *sampler)
{
    ARRAY_EACH (ring, &sampler->rings.rings)
        sampler->drain_failed |= !perf_records_read(&sampler->drained, ring);
}

/* The reader may take seconds to open a large library, in which the rings would fill. */
static void *drain_until_stopped(void *context)
{
    struct command_sampler *sampler = context;
    while (poll(&(struct pollfd){sampler->stop_event, POLLIN, 0}, 1, READ_INTERVAL_MS) <= 0) {
        pthread_mutex_lock(&sampler->rings_lock);
        if (sampler->drained.bytes.count < MAX_UNREAD_BYTES)
            drain_rings(sampler);
        pthread_mutex_unlock(&sampler->rings_lock);
    }
    return NULL;
}

static void read_rings(struct command_sampler *sampler, double until_seconds)
{
    pthread_mutex_lock(&sampler->rings_lock);
    drain_rings(sampler);
    if (sampler->drain_failed || !perf_records_move(&sampler->perf, &sampler->drained))
        sampler->account.lacks_memory = true;
    pthread_mutex_unlock(&sampler->rings_lock);
    perf_records_account(&sampler->perf, &sampler->account, until_seconds);
}

static void *read_until_stopped(void *context)
{
    struct command_sampler *sampler = context;
    struct time_account *account = &sampler->account;
    while (!account->lacks_memory) {
        poll(sampler->awaited.items, sampler->awaited.count, READ_INTERVAL_MS);
        if (sampler->awaited.items[0].revents)
            break;
        ARRAY_EACH (awaited, &sampler->awaited)
            if (awaited->revents & POLLHUP)
                awaited->fd = -1;
        double now = clock_seconds() - account->begin_seconds;
        if (sampler->kind == SAMPLER_PERF)
            read_rings(sampler, now - MAX_RECORD_DELAY_SECONDS);
        else
            timer_records_account(&sampler->timer, account, now);
    }
    return NULL;
}

static void start_reader(struct command_sampler *sampler)
{
    sampler->stop_event = eventfd(0, EFD_CLOEXEC);
    int code = sampler->stop_event < 0 ? errno : 0;
    bool ok = ARRAY_APPEND(&sampler->awaited, (struct pollfd){sampler->stop_event, POLLIN, 0});
    ARRAY_EACH (ring, &sampler->rings.rings)
        ok = ok && ARRAY_APPEND(&sampler->awaited, (struct pollfd){ring->clock, POLLIN, 0});
    sampler->account.begin_seconds = clock_seconds();
    if (!code)
        code = ok ? pthread_create(&sampler->reader, NULL, read_until_stopped, sampler) : ENOMEM;
    sampler->has_reader = !code;
    sampler->has_drainer =
        sampler->has_reader && sampler->kind == SAMPLER_PERF &&
        pthread_create(&sampler->drainer, NULL, drain_until_stopped, sampler) == 0;
    if (code)
        sampler->problem = text_format("cannot start a thread: %s", strerror(code));
}

static void stop_reader(struct command_sampler *sampler)
{
    if (sampler->has_reader) {
        eventfd_write(sampler->stop_event, 1);
        pthread_join(sampler->reader, NULL);
    }
    if (sampler->has_drainer)
        pthread_join(sampler->drainer, NULL);
    sampler->has_reader = sampler->has_drainer = false;
}

static bool prepare_for_timer(struct command_sampler *sampler, struct child *child,
                              char *const *command, const char *const *changes, struct error *error)
{
    struct error why;
    if (!sampler->may_use_timer)
        sampler->problem = sampler->perf_problem;
    else if (!timer_records_open(&sampler->timer, &why))
        sampler->problem = join_texts(sampler->perf_problem, ", and ", why.message);
    else
        sampler->kind = SAMPLER_TIMER;
    const char *all[MAX_CHANGES + COUNT_OF(sampler->timer.changes)] = {0};
    size_t count = 0;
    for (; changes && changes[count] && count < MAX_CHANGES; count++)
        all[count] = changes[count];
    memcpy((void *)&all[count], (const void *)sampler->timer.changes,
           sizeof sampler->timer.changes);
    return child_prepare(child, command, all, error);
}

bool command_sampler_prepare(struct command_sampler *sampler, struct child *child,
                             char *const *command, const char *const *changes, struct error *error)
{
    struct error why = {0};
    if (sampler->may_use_perf && perf_can_sample(&why)) {
        if (!child_prepare(child, command, changes, error))
            return false;
        if (perf_rings_open(&sampler->rings, child->pid, &why))
            sampler->kind = SAMPLER_PERF;
        else
            child_discard(child); /* the timer needs another environment */
        sampler->account.samples.period_seconds = sampler->rings.period_seconds;
    }
    if (sampler->kind != SAMPLER_PERF) {
        sampler->perf_problem = text_intern(why.message);
        if (!prepare_for_timer(sampler, child, command, changes, error))
            return false;
    }
    if (sampler->kind != SAMPLER_NONE)
        start_reader(sampler);
    return true;
}

static void finish_account(struct command_sampler *sampler, const struct child *child,
                           double begin_seconds, double end_seconds)
{
    struct time_account *account = &sampler->account;
    struct command_times times = {end_seconds - account->begin_seconds,
                                  child->cpu_seconds - child->system_seconds, child->system_seconds,
                                  child->page_faults};
    if (sampler->kind == SAMPLER_PERF) {
        read_rings(sampler, times.seconds);
        perf_records_finish(account, times.seconds);
    } else {
        timer_records_finish(&sampler->timer, account, times.seconds);
        sampler->signal_was_taken = sampler->timer.buffer->signal_was_taken;
    }
    /* The meters were started in between, while the command was held. */
    tasks_advance(&account->tasks, times.seconds);
    account->tasks.off_cpu_seconds =
        fmax(0, account->tasks.off_cpu_seconds - (begin_seconds - account->begin_seconds));
    if (!account->lacks_memory)
        time_account_finish(account, &times, sampler->kind == SAMPLER_PERF);
}

static void release_sources(struct command_sampler *sampler)
{
    perf_rings_close(&sampler->rings);
    perf_records_free(&sampler->perf);
    perf_records_free(&sampler->drained);
    timer_records_close(&sampler->timer);
    time_account_free(&sampler->account);
}

void command_sampler_stop(struct command_sampler *sampler, const struct child *child,
                          double begin_seconds, double end_seconds)
{
    if (!sampler->has_reader)
        return;
    stop_reader(sampler);
    if (!sampler->account.lacks_memory)
        finish_account(sampler, child, begin_seconds, end_seconds);
    sampler->has_samples = !sampler->account.lacks_memory;
    sampler->problem = sampler->has_samples ? NULL : "out of memory";
    sampler->left_out_cpus = sampler->rings.leaves_out_cpus;
    sampler->account.samples.max_resident_bytes = child->max_resident_bytes;
    sampler->process_count = tasks_count_busy_processes(&sampler->account.tasks);
    /* A launcher may give its ranks CPUs that it has not got itself. */
    struct int_list allowed = {0};
    add_own_cpus(&allowed);
    ARRAY_EACH (cpu, &sampler->account.samples.cpus)
        int_list_add(&allowed, *cpu);
    sampler->cpu_count = (int)allowed.count;
    ARRAY_FREE(&allowed);
    release_sources(sampler);
}

const struct samples *command_sampler_samples(const struct command_sampler *sampler)
{
    return sampler->has_samples ? &sampler->account.samples : NULL;
}

static const char *cause_of_unsampled_time(const struct command_sampler *sampler)
{
    if (sampler->account.has_lost_records)
        return "samples were lost";
    if (sampler->signal_was_taken)
        return "a process uses SIGURG, the timer's signal";
    if (sampler->kind == SAMPLER_TIMER)
        return "the timer misses threads that run for a few milliseconds only, and programs that "
               "are static, set-user-ID or started without LD_PRELOAD";
    if (sampler->left_out_cpus)
        return "there was locked memory (ulimit -l) only for the CPUs that ert was started on";
    return "perf misses threads that run for less than its period, and set-user-ID programs";
}

/* Ranks that write the same note get one between them, so these have few figures. */
static void add_notes(const struct command_sampler *sampler, struct profile *profile)
{
    const struct time_account *account = &sampler->account;
    if (sampler->kind == SAMPLER_TIMER && !text_empty(sampler->perf_problem))
        profile_note(profile, TOPIC_SAMPLING,
                     text_format("a timer took the samples, since %s", sampler->perf_problem));
    if (account->has_lost_records)
        profile_note(
            profile, TOPIC_SAMPLING,
            "some records were lost, as ert could not read them in time; the shares of time are "
            "less sure");
    double unsampled = account->unsampled.cpu_seconds;
    if (unsampled > MIN_NOTED_SECONDS && unsampled > MIN_NOTED_SHARE * account->tasks.cpu_seconds)
        profile_note(profile, TOPIC_SAMPLING,
                     text_format("some CPU time has no samples, and is shown as " NOT_SAMPLED
                                 ": %s",
                                 cause_of_unsampled_time(sampler)));
}

static const char *format_cpus(const struct int_list *cpus)
{
    const char *text = "";
    for (size_t first = 0, last = 0; first < cpus->count; first = ++last) {
        while (last + 1 < cpus->count && cpus->items[last + 1] == cpus->items[last] + 1)
            last++;
        const char *end = last > first ? text_format("-%d", cpus->items[last]) : "";
        text = join_texts(text, ",", text_format("%d%s", cpus->items[first], end));
    }
    return text;
}

static bool set_number(struct process_info *process, const char *key, double value)
{
    return !isfinite(value) || process_set(process, key, text_format("%.0f", value));
}

bool command_sampler_describe(const struct command_sampler *sampler, struct profile *profile,
                              struct process_info *process)
{
    const struct samples *samples = command_sampler_samples(sampler);
    if (!samples) {
        profile_note(profile, TOPIC_SAMPLING,
                     text_format("nothing was sampled: %s", sampler->problem));
        return true;
    }
    add_notes(sampler, profile);
    return process_set(process, SETTING_SAMPLER,
                       sampler->kind == SAMPLER_PERF ? "perf" : "timer") &&
           set_number(process, SETTING_SAMPLE_HZ, 1 / samples->period_seconds) &&
           set_number(process, SETTING_MAX_RESIDENT_BYTES, samples->max_resident_bytes) &&
           set_number(process, SETTING_PROCESS_COUNT, sampler->process_count) &&
           set_number(process, SETTING_CPU_COUNT, sampler->cpu_count) &&
           (!samples->cpus.count ||
            process_set(process, SETTING_CPUS, format_cpus(&samples->cpus)));
}

void command_sampler_close(struct command_sampler *sampler)
{
    if (!sampler)
        return;
    stop_reader(sampler);
    release_sources(sampler);
    samples_free(&sampler->account.samples);
    ARRAY_FREE(&sampler->awaited);
    if (sampler->stop_event >= 0)
        close(sampler->stop_event);
    free(sampler);
}
