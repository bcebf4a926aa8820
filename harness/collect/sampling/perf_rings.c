#include "collect/sampling/perf_rings.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/os/file.h"
#include "base/os/process.h"
#include "base/os/startup_state.h"
#include "base/statistics.h"
#include "base/text.h"
#include "counters/pmu.h"
#include "energy/placement.h"
#include "machine/launcher.h"

enum { MAX_RING_BYTES = 256 << 10, MAX_OWN_LOCKED_BYTES = 4 << 20, MAX_CPUS = 8192 };
/* Other CPUs get rings only if those of ert's own can be this large. */
enum { MIN_OWN_PAGES = 4 };

/* No round number, so that samples do not keep step with a program's own timers. */
static const double MIN_PERIOD_SECONDS = 1.003e-3;
static const double MAX_PERIOD_MULTIPLE = 4, MAX_TICK_SHARE = 0.012;
/* Ticks that are far apart find the caches cold. */
static const double COLD_TICK_FACTOR = 2;
enum { TRIAL_TICKS = 9, TRIAL_PERIOD_NANOSECONDS = 200000 };

static struct perf_event_attr software_event(uint64_t config, uint64_t period)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = config,
        .sample_period = period,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .disabled = 1,
        .enable_on_exec = 1,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

static struct perf_event_attr clock_event(double period_seconds, size_t data_bytes)
{
    struct perf_event_attr event =
        software_event(PERF_COUNT_SW_CPU_CLOCK, (uint64_t)(period_seconds * 1e9));
    event.sample_type |= PERF_SAMPLE_REGS_USER | (PERF_STACK_BYTES ? PERF_SAMPLE_STACK_USER : 0);
    event.sample_regs_user = PERF_REGISTER_MASK;
    event.sample_stack_user = PERF_STACK_BYTES;
    event.mmap = event.mmap2 = event.comm = event.comm_exec = event.task = 1;
    event.context_switch = 1;
    event.watermark = 1;
    event.wakeup_watermark = (uint32_t)(data_bytes / 4);
    return event;
}

static int open_event(struct perf_event_attr *event, pid_t process, int cpu)
{
    return (int)syscall(SYS_perf_event_open, event, process, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static int try_event(void)
{
    struct perf_event_attr event = clock_event(MIN_PERIOD_SECONDS, 0);
    int descriptor = open_event(&event, 0, -1);
    if (descriptor < 0)
        return errno;
    close(descriptor);
    return 0;
}

/* A filter of system calls may kill the caller, as systemd's do. */
static int try_event_in_child(void)
{
    pid_t child = fork();
    if (child < 0)
        return errno;
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        _exit(try_event());
    }
    int status = process_wait(child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : ENOSYS;
}

static bool explain(int code, struct error *error)
{
    double paranoid_level = read_number_file("/proc/sys/kernel/perf_event_paranoid");
    if (code == EACCES || code == EPERM || code == ENOSYS)
        return error_set(error, ERROR_FAILED, "%s", pmu_explain(code, paranoid_level).reason);
    return error_set(error, ERROR_FAILED, "perf_event_open fails: %s", strerror(code));
}

bool perf_can_sample(struct error *error)
{
    int code = prctl(PR_GET_SECCOMP) > 0 ? try_event_in_child() : try_event();
    return !code || explain(code, error);
}

double perf_clock_offset_seconds(void)
{
    char text[128], *rest = NULL;
    if (!read_small_file("/proc/self/timens_offsets", text, sizeof text) ||
        !text_starts_with(text, "monotonic"))
        return 0;
    double seconds = strtod(text + strlen("monotonic"), &rest);
    return seconds + strtod(rest, NULL) * 1e-9;
}

/* A few microseconds on bare metal, and many times that in some virtual machines. */
static double measure_tick_seconds(void)
{
    struct perf_event_attr event =
        software_event(PERF_COUNT_SW_CPU_CLOCK, TRIAL_PERIOD_NANOSECONDS);
    event.disabled = event.enable_on_exec = event.inherit = 0;
    int descriptor = open_event(&event, 0, -1);
    if (descriptor < 0)
        return 0;
    double longest_gaps[TRIAL_TICKS] = {0};
    for (int i = 0; i < TRIAL_TICKS; i++) {
        int64_t now = clock_nanoseconds();
        for (int64_t end = now + TRIAL_PERIOD_NANOSECONDS; now < end;) {
            int64_t before = now;
            now = clock_nanoseconds();
            longest_gaps[i] = fmax(longest_gaps[i], (double)(now - before) * 1e-9);
        }
    }
    close(descriptor);
    return median_in_place(longest_gaps, TRIAL_TICKS);
}

double perf_choose_period(double tick_seconds)
{
    double multiple = ceil(COLD_TICK_FACTOR * tick_seconds / MAX_TICK_SHARE / MIN_PERIOD_SECONDS);
    return MIN_PERIOD_SECONDS * fmin(fmax(multiple, 1), MAX_PERIOD_MULTIPLE);
}

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* A ring has a page of its own beside its data, which is a power of two of them. */
static size_t largest_ring(size_t budget_pages, size_t cpus, size_t most_pages)
{
    size_t pages = most_pages;
    while (pages && cpus * (pages + 1) > budget_pages)
        pages /= 2;
    return pages;
}

struct ring_pages perf_plan_rings(size_t budget_pages, size_t own_cpus, size_t other_cpus)
{
    size_t most = MAX_RING_BYTES > page_bytes() ? MAX_RING_BYTES / page_bytes() : 1;
    size_t least_for_others = 2 * other_cpus;
    size_t own = budget_pages > least_for_others
                     ? largest_ring(budget_pages - least_for_others, own_cpus, most)
                     : 0;
    if (own < MIN_OWN_PAGES && own < most)
        own = largest_ring(budget_pages, own_cpus, most);
    if (!own)
        return (struct ring_pages){1, 0};
    return (struct ring_pages){own,
                               largest_ring(budget_pages - own_cpus * (own + 1), other_cpus, own)};
}

/* The kernel charges a pool that all of a user's processes share, and then each process's own
 * limit. Whoever comes late finds the pool empty, so only one of the two can be counted on. */
static size_t budget_pages(void)
{
    double cpus = (double)sysconf(_SC_NPROCESSORS_ONLN);
    double pool = fmax(0, read_number_file("/proc/sys/kernel/perf_event_mlock_kb")) * KIB * cpus;
    struct job_place place = job_place();
    double ranks = place.rank < 0 ? 1 : place.size ? fmin(place.size, cpus) : cpus;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    double bytes = fmax(pool / ranks, fmin((double)limit.rlim_cur, MAX_OWN_LOCKED_BYTES));
    return (size_t)bytes / page_bytes();
}

/* It runs in a thread of its own, as it widens the caller's mask. */
static void *list_reachable_cpus(void *cpus)
{
    cpu_set_t all[MAX_CPUS / CPU_SETSIZE];
    memset(all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, all);
    add_own_cpus(cpus);
    return NULL;
}

/* Returns an error number. A ring that did not fit is ENOMEM. */
static int open_ring(struct perf_ring *ring, pid_t process, double period_seconds)
{
    struct perf_event_attr clock = clock_event(period_seconds, ring->data_bytes);
    ring->clock = open_event(&clock, process, ring->cpu);
    if (ring->clock < 0)
        return errno;
    void *page = mmap(NULL, page_bytes() + ring->data_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                      ring->clock, 0);
    if (page == MAP_FAILED)
        return errno == EPERM ? ENOMEM : errno;
    ring->page = page;
    struct perf_event_attr faults = software_event(PERF_COUNT_SW_PAGE_FAULTS, FAULTS_PER_SAMPLE);
    faults.sample_type |= PERF_SAMPLE_ADDR;
    ring->faults = open_event(&faults, process, ring->cpu);
    return ring->faults < 0 || ioctl(ring->faults, PERF_EVENT_IOC_SET_OUTPUT, ring->clock) != 0
               ? errno
               : 0;
}

static int open_rings(struct perf_rings *rings, pid_t process, const struct int_list *own,
                      const struct int_list *reachable, struct ring_pages pages)
{
    int code = 0;
    for (size_t i = 0; !code && i < reachable->count; i++) {
        int cpu = reachable->items[i];
        size_t data_pages = int_list_contains(own, cpu) ? pages.own : pages.other;
        struct perf_ring ring = {cpu, -1, -1, NULL, data_pages * page_bytes()};
        rings->leaves_out_cpus |= !data_pages;
        if (data_pages)
            code = ARRAY_APPEND(&rings->rings, ring)
                       ? open_ring(&rings->rings.items[rings->rings.count - 1], process,
                                   rings->period_seconds)
                       : ENOMEM;
    }
    if (code)
        perf_rings_close(rings);
    return code;
}

bool perf_rings_open(struct perf_rings *rings, pid_t process, struct error *error)
{
    raise_own_limit(RLIMIT_MEMLOCK);
    rings->period_seconds = perf_choose_period(measure_tick_seconds());
    struct int_list own = {0}, reachable = {0};
    pthread_t thread;
    if (pthread_create(&thread, NULL, list_reachable_cpus, &reachable) == 0)
        pthread_join(thread, NULL);
    int code = add_own_cpus(&own) && add_own_cpus(&reachable) ? ENOMEM : ENODEV;
    bool was_least = false;
    for (size_t budget = budget_pages(); !was_least && (code == ENOMEM || code == EMFILE);
         budget /= 2) {
        struct ring_pages pages = perf_plan_rings(budget, own.count, reachable.count - own.count);
        code = open_rings(rings, process, &own, &reachable, pages);
        was_least = budget < 2 * own.count;
    }
    ARRAY_FREE(&own);
    ARRAY_FREE(&reachable);
    if (code == ENOMEM)
        return error_set(error, ERROR_FAILED,
                         "perf's buffers exceed the limit on locked memory (ulimit -l)");
    return !code || explain(code, error);
}

void perf_rings_close(struct perf_rings *rings)
{
    ARRAY_EACH (ring, &rings->rings) {
        if (ring->faults >= 0)
            close(ring->faults);
        if (ring->page)
            munmap(ring->page, page_bytes() + ring->data_bytes);
        if (ring->clock >= 0)
            close(ring->clock);
    }
    ARRAY_FREE(&rings->rings);
    rings->leaves_out_cpus = false;
}

/* After a loss, a record goes in only together with the one that tells of the loss. */
bool perf_ring_is_full(const struct perf_ring *ring, size_t unread_bytes)
{
    return unread_bytes + sizeof(struct perf_clock_sample) + sizeof(struct perf_lost_record) +
               sizeof(struct perf_origin) >=
           ring->data_bytes;
}

bool byte_list_append(struct byte_list *bytes, const unsigned char *data, size_t size)
{
    if (!size)
        return true;
    if (bytes->count + size > bytes->capacity) {
        unsigned char *grown = realloc(bytes->items, 2 * (bytes->count + size));
        if (!grown)
            return false;
        *bytes = (struct byte_list){grown, bytes->count, 2 * (bytes->count + size)};
    }
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
    return true;
}

bool perf_ring_read(const struct perf_ring *ring, struct byte_list *bytes)
{
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    size_t size = head - ring->page->data_tail;
    const unsigned char *data = (const unsigned char *)ring->page + page_bytes();
    size_t start = ring->page->data_tail % ring->data_bytes;
    size_t before_wrap = size < ring->data_bytes - start ? size : ring->data_bytes - start;
    if (!byte_list_append(bytes, data + start, before_wrap) ||
        !byte_list_append(bytes, data, size - before_wrap))
        return false;
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
    return true;
}
