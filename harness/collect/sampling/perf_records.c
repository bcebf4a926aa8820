#include "collect/sampling/perf_records.h"

#include <math.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "base/os/file.h"
#include "collect/sampling/missed_ticks.h"

static const double SWEEP_INTERVAL_SECONDS = 0.025;

/* Reading the threads' delays pays only where much of the time is off the CPU. */
static const double DELAY_INTERVAL_SECONDS = 0.09, MIN_OFF_CPU_SHARE = 0.05;
enum { MAX_DELAYS_READ = 64 };

/* Older headers lack PERF_RECORD_MISC_SWITCH_OUT_PREEMPT. */
enum { SWITCH_OUT_PREEMPTED = 1 << 14 };

struct perf_task_record {
    struct perf_event_header header;
    uint32_t process, parent_process, thread, parent_thread;
};

struct perf_mapping_record {
    struct perf_event_header header;
    uint32_t process, thread;
    uint64_t start, length, offset;
    uint32_t device_major, device_minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[];
};

static const struct perf_event_header *header_at(const struct byte_list *bytes, size_t offset)
{
    return (const void *)(bytes->items + offset);
}

static const struct perf_origin *origin_of(const struct perf_event_header *header)
{
    if (header->type == PERF_RECORD_SAMPLE)
        return &((const struct perf_fault_sample *)header)->origin;
    return (const struct perf_origin *)((const char *)header + header->size) - 1;
}

bool perf_records_read(struct perf_records *records, const struct perf_ring *ring)
{
    size_t offset = records->bytes.count;
    if (!perf_ring_read(ring, &records->bytes))
        return false;
    bool is_full = perf_ring_is_full(ring, records->bytes.count - offset);
    while (offset < records->bytes.count) {
        const struct perf_event_header *header = header_at(&records->bytes, offset);
        if (header->size < sizeof *header + sizeof(struct perf_origin))
            break;
        struct queued_record queued = {origin_of(header)->nanoseconds, offset, ring->cpu,
                                       is_full && offset + header->size == records->bytes.count};
        if (!ARRAY_APPEND(&records->queue, queued))
            return false;
        offset += header->size;
    }
    return true;
}

bool perf_records_move(struct perf_records *records, struct perf_records *from)
{
    size_t offset = records->bytes.count;
    if (!byte_list_append(&records->bytes, from->bytes.items, from->bytes.count))
        return false;
    ARRAY_EACH (queued, &from->queue) {
        queued->offset += offset;
        while (records->running.count <= (size_t)queued->cpu)
            if (!ARRAY_APPEND(&records->running, 0))
                return false;
        if (!ARRAY_APPEND(&records->queue, *queued))
            return false;
    }
    from->bytes.count = from->queue.count = 0;
    return true;
}

/* The kernel gives them in its own order, and only a 64-bit x86 process has them all. */
static const uint64_t *read_registers(const struct perf_clock_sample *sample, uint64_t *registers)
{
#if defined(__x86_64__)
    static const int PLACES[] = {0, 2, 3, 1, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    for (int i = 0; i < GENERAL_REGISTERS; i++)
        registers[i] = sample->words[PLACES[i]];
    return registers;
#else
    (void)sample, (void)registers;
    return NULL;
#endif
}

static void add_clock_sample(struct time_account *account, struct sampled_thread *thread,
                             const struct perf_clock_sample *sample)
{
    uint64_t registers[GENERAL_REGISTERS];
    struct interruption at = {.process = thread->process,
                              .thread = thread->id,
                              .seconds = account->tasks.now_seconds,
                              .address = sample->address};
    if (sample->header.size == sizeof *sample && sample->abi == PERF_SAMPLE_REGS_ABI_64) {
        at.return_address = sample->words[PERF_RETURN_ADDRESS];
        at.registers = read_registers(sample, registers);
        /* The instruction syscall leaves its return address in rcx. */
        at.is_in_system_call = at.registers && at.registers[1] == at.address;
    }
    int site = time_account_sample(account, &at, thread->site);
    if (site < 0)
        return;
    missed_ticks_at_sample(account, thread, site, at.is_in_system_call);
    thread->site = site;
    time_account_move(account, thread, site);
    time_account_add(account, thread, site,
                     tasks_shares_now(&account->tasks, account->samples.period_seconds), 1);
}

static void add_fault_sample(struct time_account *account, struct sampled_thread *thread,
                             const struct perf_fault_sample *sample)
{
    int site = time_account_site(account, thread->process, sample->address);
    if (site < 0)
        return;
    account->samples.sites.items[site].time.page_faults += FAULTS_PER_SAMPLE;
    missed_ticks_see_fault(account, thread, sample->data_address);
}

static void switch_out(struct time_account *account, struct sampled_thread *thread, bool is_ready)
{
    missed_ticks_see_switch(account, thread);
    thread->has_slept |= !is_ready;
    tasks_set_state(&account->tasks, thread, is_ready ? THREAD_READY : THREAD_ASLEEP);
}

static bool end_thread(struct time_account *account, struct sampled_thread *thread)
{
    missed_ticks_at_end(account, thread);
    struct sampled_process *process = tasks_process(&account->tasks, thread->process);
    tasks_remove_thread(&account->tasks, thread);
    if (process && !process->thread_count)
        tasks_remove_process(&account->tasks, process);
    return process;
}

static bool add_task(struct tasks *tasks, const struct perf_task_record *record)
{
    if (record->process != record->parent_process &&
        !tasks_fork(tasks, (pid_t)record->parent_process, (pid_t)record->process))
        return false;
    struct sampled_thread *thread =
        tasks_thread(tasks, (pid_t)record->process, (pid_t)record->thread);
    if (thread && thread->status.state == THREAD_ASLEEP)
        tasks_set_state(tasks, thread, THREAD_READY);
    return thread;
}

/* A thread that calls exec takes the id of its process, and the others end. */
static bool begin_program(struct time_account *account, pid_t process_id)
{
    struct tasks *tasks = &account->tasks;
    struct sampled_process *process = tasks_process(tasks, process_id);
    if (!process)
        return false;
    process->space.mappings.count = 0;
    for (size_t i = tasks->threads.count; process->thread_count > 1 && i--;) {
        struct sampled_thread *thread = &tasks->threads.items[i];
        if (thread->process == process_id && thread->id != process_id) {
            missed_ticks_at_end(account, thread);
            tasks_remove_thread(tasks, thread);
        }
    }
    return true;
}

static bool add_mapping(struct time_account *account, const struct perf_mapping_record *record)
{
    struct sampled_process *process = tasks_process(&account->tasks, (pid_t)record->process);
    struct mapping_report report = {
        record->start,  record->start + record->length,
        record->offset, makedev(record->device_major, record->device_minor),
        record->inode,  record->path};
    return process && code_map_add(&account->code, &process->space, &report);
}

/* A thread that writes a record is on that CPU, whatever records have been lost. */
static struct sampled_thread *thread_on_cpu(struct perf_records *records, struct tasks *tasks,
                                            const struct perf_origin *origin, int cpu)
{
    pid_t *running = &records->running.items[cpu];
    struct sampled_thread *other =
        *running && *running != (pid_t)origin->thread ? tasks_find_thread(tasks, *running) : NULL;
    if (other && other->cpu == cpu) {
        other->gaps.has_lost_records = true;
        tasks_set_state(tasks, other, THREAD_ASLEEP);
    }
    *running = (pid_t)origin->thread;
    struct sampled_thread *thread = tasks_thread(tasks, (pid_t)origin->process, *running);
    if (!thread)
        return NULL;
    thread->cpu = cpu;
    if (thread->status.state != THREAD_RUNNING)
        tasks_set_state(tasks, thread, THREAD_RUNNING);
    return thread;
}

static bool add_record(struct perf_records *records, struct time_account *account,
                       const struct perf_event_header *header, int cpu)
{
    /* The kernel has no ids for a task that is all but gone. */
    if ((pid_t)origin_of(header)->thread <= 0 || (pid_t)origin_of(header)->process <= 0)
        return true;
    struct sampled_thread *thread = thread_on_cpu(records, &account->tasks, origin_of(header), cpu);
    if (!thread)
        return false;
    switch (header->type) {
    case PERF_RECORD_SAMPLE:
        if (header->size == sizeof(struct perf_fault_sample))
            add_fault_sample(account, thread, (const struct perf_fault_sample *)header);
        else
            add_clock_sample(account, thread, (const struct perf_clock_sample *)header);
        return header->size == sizeof(struct perf_fault_sample) ||
               int_list_add(&account->samples.cpus, cpu);
    case PERF_RECORD_SWITCH:
        if (header->misc & PERF_RECORD_MISC_SWITCH_OUT) {
            records->running.items[cpu] = 0;
            switch_out(account, thread, header->misc & SWITCH_OUT_PREEMPTED);
        }
        return true;
    case PERF_RECORD_MMAP2:
        return add_mapping(account, (const struct perf_mapping_record *)header);
    case PERF_RECORD_COMM:
        return !(header->misc & PERF_RECORD_MISC_COMM_EXEC) ||
               begin_program(account, thread->process);
    case PERF_RECORD_FORK:
        return add_task(&account->tasks, (const struct perf_task_record *)header);
    case PERF_RECORD_EXIT:
        records->running.items[cpu] = 0;
        return end_thread(account, thread);
    case PERF_RECORD_LOST:
        account->has_lost_records = thread->gaps.has_lost_records = true;
        return true;
    case PERF_RECORD_UNTHROTTLE:
        thread->gaps.has_lost_records = true;
        return true;
    default:
        return true;
    }
}

/* The kernel tells of a loss with that CPU's next record, and the program may never return there.
 */
static void expect_loss(const struct perf_records *records, struct time_account *account, int cpu)
{
    struct sampled_thread *thread = tasks_find_thread(&account->tasks, records->running.items[cpu]);
    account->has_lost_records = true;
    if (thread)
        thread->gaps.has_lost_records = true;
}

/* What the thread has waited for a CPU since this was last asked, beyond its being preempted. */
static double read_wake_delay(struct tasks *tasks, struct sampled_thread *thread)
{
    char path[64], text[128];
    snprintf(path, sizeof path, "/proc/%d/task/%d/schedstat", thread->process, thread->id);
    const char *second_field = read_small_file(path, text, sizeof text) ? strchr(text, ' ') : NULL;
    if (!second_field)
        return 0;
    tasks_set_status(tasks, thread, thread->status);
    double total = strtod(second_field, NULL) * 1e-9 - thread->ready_seconds;
    double added = fmax(0, total - thread->wake_delay_seconds);
    thread->wake_delay_seconds += added;
    thread->has_slept = false;
    return added;
}

/* No record tells when a thread is woken, so on a crowded machine its wait would pass for sleep. */
static void count_wake_delays(struct perf_records *records, struct tasks *tasks)
{
    double interval = tasks->now_seconds - records->delays_read_seconds;
    if (interval < DELAY_INTERVAL_SECONDS)
        return;
    double off_cpu = tasks->off_cpu_seconds - records->off_cpu_seconds_then, delay = 0;
    int threads = 0;
    ARRAY_EACH (thread, &tasks->threads)
        if (off_cpu > MIN_OFF_CPU_SHARE * interval && thread->has_slept &&
            threads++ < MAX_DELAYS_READ)
            delay += read_wake_delay(tasks, thread);
    /* One of several may have waited while another ran. */
    double moved = fmin(off_cpu, threads > 1 ? delay * off_cpu / interval : delay);
    tasks->off_cpu_seconds -= moved;
    tasks->cpu_wait_seconds += moved;
    records->delays_read_seconds = tasks->now_seconds;
    records->off_cpu_seconds_then = tasks->off_cpu_seconds;
}

static int by_time(const void *left, const void *right)
{
    const struct queued_record *a = left, *b = right;
    if (a->nanoseconds != b->nanoseconds)
        return a->nanoseconds < b->nanoseconds ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static bool keep_from(struct perf_records *records, size_t first)
{
    struct byte_list kept = records->spare_bytes;
    if (kept.capacity < records->bytes.count) {
        kept.items = realloc(kept.items, records->bytes.capacity);
        if (!kept.items)
            return false;
        kept.capacity = records->bytes.capacity;
    }
    kept.count = 0;
    for (size_t i = first; i < records->queue.count; i++) {
        struct queued_record queued = records->queue.items[i];
        const struct perf_event_header *header = header_at(&records->bytes, queued.offset);
        memcpy(kept.items + kept.count, header, header->size);
        queued.offset = kept.count;
        kept.count += header->size;
        records->queue.items[i - first] = queued;
    }
    records->queue.count -= first;
    records->spare_bytes = records->bytes;
    records->bytes = kept;
    return true;
}

void perf_records_account(struct perf_records *records, struct time_account *account,
                          double until_seconds)
{
    ARRAY_SORT(&records->queue, by_time);
    size_t done = 0;
    for (; done < records->queue.count && !account->lacks_memory; done++) {
        const struct queued_record *queued = &records->queue.items[done];
        double seconds = (double)queued->nanoseconds * 1e-9 + records->clock_offset_seconds -
                         account->begin_seconds;
        if (seconds > until_seconds)
            break;
        tasks_advance(&account->tasks, seconds);
        if (seconds - records->swept_seconds > SWEEP_INTERVAL_SECONDS) {
            missed_ticks_end_long_waits(account);
            records->swept_seconds = seconds;
        }
        if (!add_record(records, account, header_at(&records->bytes, queued->offset), queued->cpu))
            account->lacks_memory = true;
        if (queued->fills_ring)
            expect_loss(records, account, queued->cpu);
    }
    account->lacks_memory |= !keep_from(records, done);
    count_wake_delays(records, &account->tasks);
}

void perf_records_finish(struct time_account *account, double end_seconds)
{
    tasks_advance(&account->tasks, end_seconds);
    ARRAY_EACH (thread, &account->tasks.threads)
        missed_ticks_at_end(account, thread);
}

void perf_records_free(struct perf_records *records)
{
    ARRAY_FREE(&records->bytes);
    ARRAY_FREE(&records->spare_bytes);
    ARRAY_FREE(&records->queue);
    ARRAY_FREE(&records->running);
}
