#include "libert/trace/ranges.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "libert/trace/rows.h"
#include "protocol/gpu_trace.h"

enum { MAX_OPEN = 128 };

struct open_range {
    uintptr_t key;
    const void *region; /* libert's innermost when it was pushed */
    int timed_row;      /* NO_REGION if it got no row of its own */
    int parent, row;    /* for what it holds; they change if a range below it ends first */
    int64_t begin_ns;
};

/* A time that a thread spent in one range. */
struct stay {
    int row;
    int64_t begin_ns, end_ns;
};

struct range_stack {
    struct range_stack *next;
    bool is_main;
    clockid_t cpu_clock;
    int count, skipped;
    int64_t call_end_ns; /* of its latest call to the driver */
    struct stay stay;    /* its latest long one since then */
    struct open_range open[MAX_OPEN];
};

static struct range_stack *stacks;
static _Thread_local struct range_stack *own_stack;
static pthread_key_t exit_key;
static _Atomic(const struct region_source *) regions;
static atomic_bool is_stopped;
static int64_t latest_begin_ns[MAX_ROWS_IN_RANGES];

TRACE_EXPORT region_follower ert_trace_follow_regions;
void ert_trace_follow_regions(const struct region_source *source)
{
    regions = source;
}

static void remove_stack(void *stack)
{
    trace_lock();
    struct range_stack **link = &stacks;
    while (*link != stack)
        link = &(*link)->next;
    *link = (*link)->next;
    trace_unlock();
    own_stack = NULL;
    free(stack);
}

__attribute__((constructor)) static void make_exit_key(void)
{
    is_stopped = pthread_key_create(&exit_key, remove_stack) != 0;
}

static void identify_thread(struct range_stack *stack)
{
    stack->is_main = syscall(SYS_gettid) == getpid();
    pthread_getcpuclockid(pthread_self(), &stack->cpu_clock);
}

static struct range_stack *get_stack(void)
{
    if (own_stack)
        return own_stack;
    own_stack = calloc(1, sizeof *own_stack);
    if (!own_stack)
        return NULL;
    identify_thread(own_stack);
    own_stack->next = stacks;
    stacks = own_stack;
    pthread_setspecific(exit_key, own_stack);
    return own_stack;
}

static const void *current_region(void)
{
    const struct region_source *source = regions;
    return source ? source->current() : NULL;
}

static int row_of_region(const void *region)
{
    if (!region)
        return NO_REGION;
    struct region_label label = regions->describe(region);
    return range_row(row_of_region(label.parent), label.name, label.kind, label.device);
}

/* libert's rows keep their paths, so a range that was pushed outside the region does not count. */
static const struct open_range *innermost(const struct range_stack *stack, const void *region)
{
    const struct open_range *top = stack->count ? &stack->open[stack->count - 1] : NULL;
    return top && top->region == region ? top : NULL;
}

/* A thread's CPU clock stands still while it is off the CPUs. */
static bool is_waiting(const struct range_stack *stack)
{
    struct timespec first;
    struct timespec second;
    return clock_gettime(stack->cpu_clock, &first) == 0 &&
           clock_gettime(stack->cpu_clock, &second) == 0 && first.tv_nsec == second.tv_nsec;
}

/* Of the other threads' ranges: the latest among those that wait, or else the latest. */
static struct launch_owner borrowed_owner(const void *region)
{
    const struct open_range *best = NULL;
    bool best_waits = false;
    bool has_rival = false;
    for (const struct range_stack *other = stacks; other; other = other->next) {
        const struct open_range *range = innermost(other, region);
        bool waits = range && is_waiting(other);
        if (!range || waits < best_waits)
            continue;
        bool is_tie = best && waits == best_waits;
        const struct open_range *loser = best;
        if (is_tie && range->begin_ns < best->begin_ns)
            loser = range;
        else
            best = range;
        has_rival = is_tie && (has_rival || !row_is_within(best->row, loser->row));
        best_waits = waits;
    }
    return best ? (struct launch_owner){best->row, !best_waits || has_rival}
                : (struct launch_owner){row_of_region(region), false};
}

struct launch_owner ranges_owner(void)
{
    const struct range_stack *stack = get_stack();
    const void *region = current_region();
    const struct open_range *own = stack ? innermost(stack, region) : NULL;
    if (own)
        return (struct launch_owner){own->row, false};
    return stack && !stack->is_main ? borrowed_owner(region)
                                    : (struct launch_owner){row_of_region(region), false};
}

/* A range goes on with the stay before it if that was in the same range, or is nearly all of it. */
static void add_stay(struct range_stack *stack, int row, int64_t begin_ns, int64_t end_ns)
{
    struct stay *last = &stack->stay;
    begin_ns = begin_ns > stack->call_end_ns ? begin_ns : stack->call_end_ns;
    int64_t ns = end_ns - begin_ns;
    int64_t last_ns = last->end_ns - last->begin_ns;
    bool follows = last->row == row && begin_ns - last->end_ns <= tolerated_outside_ns(ns) / 2;
    bool holds = last->begin_ns >= begin_ns && ns - last_ns <= tolerated_outside_ns(ns) / 2;
    if (last_ns && (follows || holds))
        last->end_ns = end_ns;
    else if (ns > tolerated_outside_ns(last_ns))
        *last = (struct stay){row, begin_ns, end_ns};
}

static uint32_t microseconds(int64_t ns)
{
    return ns / 1000 < UINT32_MAX ? (uint32_t)(ns / 1000) : UINT32_MAX;
}

struct host_place ranges_host_place(int row)
{
    struct range_stack *stack = own_stack;
    int64_t now_ns = clock_nanoseconds();
    if (!stack || now_ns - stack->call_end_ns <= tolerated_outside_ns(0))
        return (struct host_place){.row = (int16_t)row};
    for (const void *region = current_region(); region; region = regions->describe(region).parent) {
        int region_row = row_of_region(region);
        if (region_row != NO_REGION)
            latest_begin_ns[region_row] = regions->begin_ns(region);
    }
    for (; row != NO_REGION && latest_begin_ns[row] - stack->call_end_ns > tolerated_outside_ns(0);
         row = trace_rows.regions.items[row].parent)
        add_stay(stack, row, latest_begin_ns[row], now_ns);
    const struct stay *stay = &stack->stay;
    return (struct host_place){(int16_t)row, (int16_t)stay->row,
                               microseconds(now_ns - stay->begin_ns),
                               microseconds(now_ns - stay->end_ns)};
}

void ranges_end_call(void)
{
    if (!own_stack)
        return;
    own_stack->call_end_ns = clock_nanoseconds();
    own_stack->stay = (struct stay){0};
}

/* A helper's outermost range lies within the range in which the main thread waits. */
static int parent_of_range(const struct range_stack *stack, const void *region)
{
    const struct open_range *outer = innermost(stack, region);
    for (const struct range_stack *other = stacks; other && !outer && !stack->is_main;
         other = other->next)
        if (other->is_main && innermost(other, region) && is_waiting(other))
            outer = innermost(other, region);
    return outer ? outer->row : row_of_region(region);
}

int ranges_push(const char *name, uintptr_t key)
{
    if (is_stopped)
        return -1;
    trace_lock();
    struct range_stack *stack = get_stack();
    int depth = stack ? stack->count + stack->skipped : -1;
    if (stack && stack->count == MAX_OPEN) {
        stack->skipped++;
    } else if (stack) {
        const void *region = current_region();
        int parent = parent_of_range(stack, region);
        int row = range_row(parent, name, REGION_PLAIN, CPU_DEVICE);
        int64_t now_ns = clock_nanoseconds();
        stack->open[stack->count++] =
            (struct open_range){key, region, row == parent ? NO_REGION : row, parent, row, now_ns};
        if (row != parent)
            latest_begin_ns[row] = now_ns;
    }
    trace_unlock();
    return depth;
}

static void time_range(struct range_stack *stack, const struct open_range *range)
{
    int64_t now_ns = clock_nanoseconds();
    region_add_calls(&trace_rows.regions.items[range->timed_row], 1,
                     (double)(now_ns - range->begin_ns) * 1e-9);
    add_stay(stack, range->timed_row, range->begin_ns, now_ns);
}

/* Ranges that overlap without nesting would otherwise make ever longer paths. */
static void remove_range(struct range_stack *stack, int depth)
{
    struct open_range closed = stack->open[depth];
    if (closed.timed_row != NO_REGION)
        time_range(stack, &closed);
    stack->count--;
    for (int parent = closed.parent; depth < stack->count; depth++) {
        struct open_range *range = &stack->open[depth];
        *range = range[1];
        if (range->region != closed.region)
            continue;
        range->parent = range->row = parent;
        if (range->timed_row != NO_REGION)
            range->row = range_row(parent, trace_rows.regions.items[range->timed_row].name,
                                   REGION_PLAIN, CPU_DEVICE);
        parent = range->row;
    }
}

static int close_latest(struct range_stack *stack, uintptr_t key)
{
    int depth = stack->count - 1;
    while (depth >= 0 && stack->open[depth].key != key)
        depth--;
    if (depth >= 0)
        remove_range(stack, depth);
    return depth;
}

int ranges_pop(uintptr_t key)
{
    struct range_stack *stack = own_stack;
    if (is_stopped || !stack)
        return -1;
    trace_lock();
    int depth = stack->skipped ? stack->count + --stack->skipped : close_latest(stack, key);
    trace_unlock();
    return depth;
}

void ranges_end(uintptr_t key)
{
    if (is_stopped)
        return;
    trace_lock();
    struct range_stack *stack = stacks;
    while (stack && close_latest(stack, key) < 0)
        stack = stack->next;
    if (!stack && own_stack && own_stack->skipped)
        own_stack->skipped--;
    trace_unlock();
}

void ranges_stop(void)
{
    is_stopped = true;
}

void ranges_forget_other_threads(void)
{
    for (struct range_stack *stack = stacks, *next; stack; stack = next) {
        next = stack->next;
        if (stack != own_stack)
            free(stack);
    }
    stacks = own_stack;
    if (own_stack) {
        own_stack->next = NULL;
        identify_thread(own_stack);
    }
}
