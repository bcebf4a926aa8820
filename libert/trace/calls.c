#include "libert/trace/calls.h"

#include <fnmatch.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "energy/attribution/gpu_numbers.h"
#include "libert/trace/cupti_library.h"
#include "libert/trace/launches/log_writer.h"
#include "libert/trace/rows.h"

enum { KEPT_CALLS = 1 << 18, LAUNCH_SLOTS = 1 << 20, MAX_CALLBACK_ID = 2048 };

_Static_assert(MAX_ROWS_IN_RANGES <= INT16_MAX, "a call keeps its rows in 16 bits");

/* The first that matches holds. Names outlast releases, and cover the calls that those add. */
static const struct call_family {
    const char *pattern;
    enum idle_cause cause;
    bool launches, blocks;
} FAMILIES[] = {
    {"cuLaunch*", IDLE_LAUNCH, true, false},
    {"cuGraphLaunch*", IDLE_LAUNCH, true, false},
    {"cuMemset*", IDLE_LAUNCH, true, false},
    {"cuMemcpy*Async*", IDLE_COPY, true, false},
    {"cuMemcpy*", IDLE_COPY, true, true},
    {"cu*Synchronize*", IDLE_SYNCHRONISATION, false, true},
    {"cuMem@(Alloc|Free|HostAlloc|HostRegister|HostUnregister)*", IDLE_ALLOCATION, false, false},
    {"cuMem@(Create|Release|Map|Unmap|SetAccess)", IDLE_ALLOCATION, false, false},
    {"cu@(ModuleLoad|ModuleGetFunction|LibraryLoad|LibraryGetModule|Link)*", IDLE_LOADING, false,
     false},
    {"cuGraph@(Instantiate|ExecUpdate|Upload)*", IDLE_LOADING, false, false},
};

static const struct call_family *families[MAX_CALLBACK_ID];
static struct driver_call calls[KEPT_CALLS];
static uint32_t launches[LAUNCH_SLOTS]; /* calls' numbers, by their correlation */
static uint32_t latest;
static uint64_t launch_count;
static uint32_t reused_correlation; /* by launches in different ranges, so it tells nothing */
static _Thread_local uint32_t own_latest;
static _Thread_local double cpu_seconds_at_entry;

static struct driver_call *call_numbered(uint32_t number)
{
    return number && latest - number < KEPT_CALLS ? &calls[number % KEPT_CALLS] : NULL;
}

const struct driver_call *calls_get(uint32_t number)
{
    return call_numbered(number);
}

uint32_t calls_find_launch(uint32_t correlation)
{
    uint32_t number = launches[correlation % LAUNCH_SLOTS];
    const struct driver_call *call = call_numbered(number);
    bool tells = correlation && correlation != reused_correlation;
    return tells && call && call->correlation == correlation ? number : 0;
}

uint64_t calls_launch_count(void)
{
    return launch_count;
}

static double thread_cpu_seconds(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* The driver answers neither while it starts nor at the exit. */
static void identify_gpus(void)
{
    static atomic_flag was_asked = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&was_asked))
        return;
    struct process_info asked = process_info_blank();
    record_gpu_numbers(&asked, false);
    trace_lock();
    ARRAY_EACH (setting, &asked.settings)
        process_set(trace_rows.processes.items, setting->key, setting->value);
    trace_unlock();
    process_info_free(&asked);
}

static void begin_call(const struct call_family *family, const struct callback_data *data,
                       uint64_t now_ns)
{
    if (family->blocks)
        cpu_seconds_at_entry = thread_cpu_seconds();
    if (family->launches)
        launch_log_add_call(data);
    trace_lock();
    struct launch_owner owner = ranges_owner();
    struct host_place before = ranges_host_place(owner.row);
    latest += latest == UINT32_MAX ? 2 : 1;
    calls[latest % KEPT_CALLS] = (struct driver_call){.begin_ns = now_ns,
                                                      .earlier = own_latest,
                                                      .correlation = data->correlation,
                                                      .row = (int16_t)owner.row,
                                                      .before = before,
                                                      .cause = family->cause,
                                                      .is_uncertain = owner.is_uncertain,
                                                      .blocks = family->blocks};
    if (family->launches) {
        const struct driver_call *twin = calls_get(calls_find_launch(data->correlation));
        if (twin && twin->row != owner.row)
            reused_correlation = data->correlation;
        launches[data->correlation % LAUNCH_SLOTS] = latest;
        launch_count++;
    }
    *data->kept = own_latest = latest;
    trace_unlock();
}

static void add_wait(const struct driver_call *call, double cpu_seconds)
{
    struct region *row = work_row(&trace_rows, call->row, GPU_WAIT_NAME, REGION_FENCE, CPU_DEVICE);
    if (!row || call->end_ns < call->begin_ns)
        return;
    region_add_calls(row, 1, (double)(call->end_ns - call->begin_ns) * 1e-9);
    add_measured(&row->cpu_seconds, cpu_seconds);
}

static void end_call(const struct call_family *family, const struct callback_data *data,
                     uint64_t now_ns)
{
    double cpu_seconds = family->blocks ? thread_cpu_seconds() - cpu_seconds_at_entry : 0;
    trace_lock();
    struct driver_call *call = call_numbered((uint32_t)*data->kept);
    if (call && !call->end_ns && call->correlation == data->correlation) {
        call->end_ns = now_ns;
        if (family->blocks)
            add_wait(call, cpu_seconds);
    }
    ranges_end_call();
    trace_unlock();
    if (family->launches)
        identify_gpus();
}

void calls_on_callback(void *user, uint32_t domain, uint32_t id, const void *data)
{
    (void)user;
    const struct callback_data *call = data;
    if (domain != DOMAIN_DRIVER || id >= MAX_CALLBACK_ID || !families[id])
        return;
    uint64_t now_ns = 0;
    cupti.get_timestamp(&now_ns);
    if (call->site == SITE_ENTER)
        begin_call(families[id], call, now_ns);
    else
        end_call(families[id], call, now_ns);
}

/* CUPTI may refuse a call that the driver no longer has. */
bool calls_follow(void *subscriber, struct error *error)
{
    bool follows_launches = false;
    for (uint32_t id = 1; id < MAX_CALLBACK_ID; id++) {
        const char *name = NULL;
        if (cupti.get_callback_name(DOMAIN_DRIVER, id, &name) != STATUS_OK || !name)
            continue;
        for (size_t i = 0; !families[id] && i < COUNT_OF(FAMILIES); i++)
            if (fnmatch(FAMILIES[i].pattern, name, FNM_EXTMATCH) == 0)
                families[id] = &FAMILIES[i];
        if (families[id] && cupti.enable_callback(1, subscriber, DOMAIN_DRIVER, id) == STATUS_OK)
            follows_launches |= families[id]->launches;
    }
    return follows_launches || error_set(error, ERROR_FAILED, "%s reports no launches", cupti.path);
}
