#include "collect/sampling/timer_records.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/os/file.h"
#include "base/os/module.h"
#include "base/text.h"

enum { MIN_TICK_SLOTS = 4096, TICK_SLOTS_PER_CPU = 128 };
/* A tick tells of the time before it, so the threads' states are followed this far behind. */
static const double LAG_SECONDS = 0.25;
static const double SWEEP_INTERVAL_SECONDS = 1, MAX_IDLE_SECONDS = 10;

/* A tick's CPU time is taken to have been spent in one piece, just before it. */
struct state_change {
    double seconds;
    uint64_t order;
    pid_t process, thread;
    enum thread_state state;
    double start_seconds, cpu_seconds, kernel_seconds;
    int place, kernel_place;
};

const char *timer_library_path(struct error *error)
{
    const char *path = installed_path("lib/ert/timer.so");
    if (!path_exists(path))
        error_record(error, ERROR_FAILED, "%s is missing", path);
    else if (strpbrk(path, " :"))
        error_record(error, ERROR_FAILED, "LD_PRELOAD cannot hold the space or colon of %s", path);
    else
        return path;
    return NULL;
}

static size_t buffer_bytes(const struct timer_records *records)
{
    return sizeof *records->buffer + records->tick_slots * sizeof *records->buffer->ticks;
}

bool timer_records_open(struct timer_records *records, struct error *error)
{
    const char *library = timer_library_path(error);
    if (!library)
        return false;
    const char *name = text_format("ert-samples-%llx", (long long)clock_nanoseconds());
    records->tick_slots =
        (uint32_t)fmax(MIN_TICK_SLOTS, TICK_SLOTS_PER_CPU * (double)sysconf(_SC_NPROCESSORS_ONLN));
    records->descriptor = memfd_create(name, MFD_CLOEXEC);
    void *memory = MAP_FAILED;
    if (records->descriptor >= 0 &&
        ftruncate(records->descriptor, (off_t)buffer_bytes(records)) == 0)
        memory = mmap(NULL, buffer_bytes(records), PROT_READ | PROT_WRITE, MAP_SHARED,
                      records->descriptor, 0);
    if (memory == MAP_FAILED)
        return error_set(error, ERROR_FAILED, "cannot share memory with the command: %s",
                         strerror(errno));
    records->buffer = memory;
    records->buffer->tick_slots = records->tick_slots;
    records->changes[0] =
        text_format("LD_PRELOAD=%s", join_texts(getenv("LD_PRELOAD"), ":", library));
    records->changes[1] = text_format(TIMER_BUFFER_VARIABLE "=%s /proc/%d/fd/%d", name, getpid(),
                                      records->descriptor);
    return true;
}

/* The slots of the last reading are gone over again, as some were still being written. */
static uint64_t first_to_read(uint64_t *read, uint64_t *seen, uint64_t next, uint64_t slots)
{
    uint64_t first = next - *read > slots ? next - slots : *read;
    *read = *seen;
    *seen = next;
    return first;
}

/* Ticks come first, so that the mappings of all of them are there. */
static bool empty_slots(struct timer_records *records)
{
    struct timer_buffer *buffer = records->buffer;
    for (uint64_t at = first_to_read(&records->read_ticks, &records->seen_ticks, buffer->next_tick,
                                     records->tick_slots);
         at != records->seen_ticks; at++) {
        struct timer_tick_slot *slot = &buffer->ticks[at % records->tick_slots];
        if (slot->state != TIMER_SLOT_FULL)
            continue;
        if (!ARRAY_APPEND(&records->ticks, slot->tick))
            return false;
        slot->state = TIMER_SLOT_FREE;
    }
    /* A writer may be long over a mapping, so all their slots in use are looked at. */
    uint64_t used = buffer->next_mapping;
    for (uint64_t at = 0; at < used && at < TIMER_MAPPING_SLOTS; at++) {
        struct timer_mapping_slot *slot = &buffer->mappings[at];
        if (slot->state != TIMER_SLOT_FULL)
            continue;
        if (!ARRAY_APPEND(&records->mappings, slot->mapping))
            return false;
        slot->state = TIMER_SLOT_FREE;
    }
    return true;
}

static bool add_mapping(struct time_account *account, struct timer_mapping *mapping)
{
    struct sampled_process *process = tasks_process(&account->tasks, mapping->process);
    mapping->line[sizeof mapping->line - 1] = '\0';
    return process && code_map_add_line(&account->code, &process->space, mapping->line);
}

static bool queue_change(struct timer_records *records, struct state_change change, double seconds,
                         enum thread_state state)
{
    change.seconds = seconds;
    change.state = state;
    change.order = records->next_order++;
    return ARRAY_APPEND(&records->changes_of_state, change);
}

/* A tick in a page fault is delivered at the instruction that faulted. */
static bool place_tick(struct time_account *account, const struct timer_tick *tick,
                       struct state_change *change)
{
    struct sampled_thread *thread = tasks_thread(&account->tasks, tick->process, tick->thread);
    if (!thread)
        return false;
    thread->seen_seconds = change->seconds;
    thread->unplaced_faults += (double)tick->page_faults;
    if (tick->is_last)
        return true;
    struct interruption at = {.process = tick->process,
                              .thread = tick->thread,
                              .seconds = change->seconds,
                              .address = tick->has_mapping ? tick->address : 0,
                              .return_address = tick->return_address,
                              .registers = tick->has_registers ? tick->registers : NULL};
    int site = time_account_sample(account, &at, thread->site);
    if (site < 0)
        return false;
    thread->site = change->place = site;
    change->kernel_seconds = fmin(change->cpu_seconds, (double)tick->kernel_nanoseconds * 1e-9);
    change->kernel_place = time_account_is_wait(account, site) ? site : PLACE_KERNEL;
    if (change->kernel_seconds > 0 && tick->page_faults > 0 && !tick->is_after_system_call) {
        change->kernel_place = PLACE_PAGE_FAULTS;
        account->samples.sites.items[site].time.page_faults += thread->unplaced_faults;
        thread->unplaced_faults = 0;
    }
    return tick->cpu < 0 || int_list_add(&account->samples.cpus, tick->cpu);
}

static bool add_tick(struct timer_records *records, struct time_account *account,
                     const struct timer_tick *tick)
{
    double seconds = (double)tick->nanoseconds * 1e-9 - account->begin_seconds;
    double earlier = (double)tick->earlier_nanoseconds * 1e-9 - account->begin_seconds;
    double cpu_seconds = fmax(0, (double)tick->cpu_nanoseconds * 1e-9);
    struct state_change change = {.seconds = seconds,
                                  .process = tick->process,
                                  .thread = tick->thread,
                                  .start_seconds = fmax(earlier, seconds - cpu_seconds),
                                  .cpu_seconds = cpu_seconds,
                                  .place = PLACE_UNSAMPLED,
                                  .kernel_place = PLACE_KERNEL};
    records->tick_count += !tick->is_last;
    records->tick_seconds += tick->is_last ? 0 : cpu_seconds;
    return place_tick(account, tick, &change) &&
           (tick->slept || queue_change(records, change, earlier, THREAD_READY)) &&
           queue_change(records, change, change.start_seconds, THREAD_RUNNING) &&
           queue_change(records, change, seconds, THREAD_ASLEEP);
}

static int by_tick_time(const void *left, const void *right)
{
    const struct timer_tick *a = left, *b = right;
    return (a->nanoseconds > b->nanoseconds) - (a->nanoseconds < b->nanoseconds);
}

static int by_mapping_time(const void *left, const void *right)
{
    const struct timer_mapping *a = left, *b = right;
    return (a->nanoseconds > b->nanoseconds) - (a->nanoseconds < b->nanoseconds);
}

static bool read_buffer(struct timer_records *records, struct time_account *account)
{
    bool ok = empty_slots(records);
    ARRAY_SORT(&records->ticks, by_tick_time);
    ARRAY_SORT(&records->mappings, by_mapping_time);
    size_t mapped = 0;
    ARRAY_EACH (tick, &records->ticks) {
        while (ok && mapped < records->mappings.count &&
               records->mappings.items[mapped].nanoseconds <= tick->nanoseconds)
            ok = add_mapping(account, &records->mappings.items[mapped++]);
        ok = ok && add_tick(records, account, tick);
    }
    while (ok && mapped < records->mappings.count)
        ok = add_mapping(account, &records->mappings.items[mapped++]);
    records->ticks.count = records->mappings.count = 0;
    return ok;
}

/* A long system call, or a long wait for a CPU, is heard of only when it is over. What has been
 * taken for time off the CPU meanwhile is moved, and returned. */
static double take_back_off_cpu(struct tasks *tasks, const struct sampled_thread *thread,
                                double seconds, double *into)
{
    double taken = fmax(0, fmin(seconds, tasks->off_cpu_seconds - thread->off_cpu_seconds));
    tasks->off_cpu_seconds -= taken;
    *into += taken;
    return taken;
}

static void end_run(struct time_account *account, struct sampled_thread *thread,
                    const struct state_change *change)
{
    struct tasks *tasks = &account->tasks;
    struct time_shares run = tasks_take_run(tasks, thread);
    double late = fmax(0, change->seconds - change->start_seconds - run.cpu_seconds);
    double alone = take_back_off_cpu(tasks, thread, late, &tasks->busy_seconds);
    struct time_shares beside_others = tasks_shares_now(tasks, late - alone);
    for (size_t i = 0; i < COUNT_OF(run.seconds); i++)
        run.seconds[i] += alone + beside_others.seconds[i];
    tasks->cpu_seconds += change->cpu_seconds - run.cpu_seconds;
    run.cpu_seconds = change->cpu_seconds;
    thread->off_cpu_seconds = tasks->off_cpu_seconds;

    double user_seconds = change->cpu_seconds - change->kernel_seconds;
    double samples = change->place != PLACE_UNSAMPLED;
    bool is_mostly_user = user_seconds >= change->kernel_seconds;
    time_account_add(account, thread, change->place, time_shares_scaled(run, user_seconds),
                     is_mostly_user ? samples : 0);
    time_account_add(account, thread, change->kernel_place,
                     time_shares_scaled(run, change->kernel_seconds), is_mostly_user ? 0 : samples);
    account->waiting_kernel_seconds += change->kernel_place >= 0 ? change->kernel_seconds : 0;
}

static bool apply_change(struct time_account *account, const struct state_change *change)
{
    struct tasks *tasks = &account->tasks;
    struct sampled_thread *thread = tasks_thread(tasks, change->process, change->thread);
    if (!thread)
        return false;
    tasks_advance(tasks, change->seconds);
    if (change->state == THREAD_READY)
        take_back_off_cpu(tasks, thread,
                          fmin(tasks->now_seconds, change->start_seconds) - change->seconds,
                          &tasks->cpu_wait_seconds);
    else if (change->state == THREAD_RUNNING)
        time_account_move(account, thread,
                          2 * change->kernel_seconds > change->cpu_seconds ? change->kernel_place
                                                                           : change->place);
    else
        end_run(account, thread, change);
    tasks_set_state(tasks, thread, change->state);
    return true;
}

static int by_change_time(const void *left, const void *right)
{
    const struct state_change *a = left, *b = right;
    int order = compare_numbers(a->seconds, b->seconds);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static bool apply_changes(struct timer_records *records, struct time_account *account,
                          double until_seconds)
{
    ARRAY_SORT(&records->changes_of_state, by_change_time);
    size_t kept = 0;
    ARRAY_EACH (change, &records->changes_of_state) {
        if (change->seconds > until_seconds)
            records->changes_of_state.items[kept++] = *change;
        else if (!apply_change(account, change))
            return false;
    }
    records->changes_of_state.count = kept;
    return true;
}

/* Nothing tells of a process that is killed. */
static void drop_ended_tasks(struct timer_records *records, struct tasks *tasks, double now_seconds)
{
    if (now_seconds - records->swept_seconds < SWEEP_INTERVAL_SECONDS)
        return;
    records->swept_seconds = now_seconds;
    for (size_t i = tasks->threads.count; i--;)
        if (tasks->threads.items[i].status.state == THREAD_ASLEEP &&
            now_seconds - tasks->threads.items[i].seen_seconds > MAX_IDLE_SECONDS)
            tasks_remove_thread(tasks, &tasks->threads.items[i]);
    for (size_t i = tasks->processes.count; i--;) {
        struct sampled_process *process = &tasks->processes.items[i];
        if (!process->thread_count && kill(process->space.process, 0) != 0 && errno == ESRCH)
            tasks_remove_process(tasks, process);
    }
}

void timer_records_account(struct timer_records *records, struct time_account *account,
                           double now_seconds)
{
    if (!read_buffer(records, account) ||
        !apply_changes(records, account, now_seconds - LAG_SECONDS))
        account->lacks_memory = true;
    drop_ended_tasks(records, &account->tasks, now_seconds);
}

void timer_records_finish(struct timer_records *records, struct time_account *account,
                          double end_seconds)
{
    if (!read_buffer(records, account) || !apply_changes(records, account, end_seconds))
        account->lacks_memory = true;
    account->has_lost_records = records->buffer->lost_ticks > 0;
    account->samples.period_seconds =
        records->tick_count ? records->tick_seconds / records->tick_count : NAN;
}

void timer_records_close(struct timer_records *records)
{
    if (records->buffer)
        munmap(records->buffer, buffer_bytes(records));
    if (records->descriptor > 0)
        close(records->descriptor);
    ARRAY_FREE(&records->ticks);
    ARRAY_FREE(&records->mappings);
    ARRAY_FREE(&records->changes_of_state);
    *records = (struct timer_records){0};
}
